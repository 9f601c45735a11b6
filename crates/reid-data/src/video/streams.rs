//! Live cameras, each read by an ffmpeg that is started again whenever it fails.

use std::collections::VecDeque;
use std::io::{BufRead, BufReader};
use std::path::Path;
use std::sync::mpsc::{RecvTimeoutError, channel};
use std::sync::{Arc, Condvar, Mutex, MutexGuard, PoisonError};
use std::thread::JoinHandle;
use std::time::{Duration, Instant, SystemTime};

use reid_core::{CancelToken, Error, Image, Result, Time};

use super::ffmpeg::{self, Ffmpeg};
use super::stream::Stream;
use crate::codec::check_size;

/// Each camera's frames wait for up to this many seconds. Older ones are dropped.
const BACKLOG_SECONDS: f64 = 1.5;

/// A stream that sends no frame for this long is opened anew, after that pause.
const LONGEST_SILENCE: Duration = Duration::from_secs(15);
const RETRY_PAUSE: Duration = Duration::from_secs(2);

/// How soon a thread notices that it should stop.
const TICK: Duration = Duration::from_millis(100);

/// A frame that is this many seconds late shows that the camera's clock is slow.
const LONGEST_DELAY: f64 = 2.0;

/// What has happened to a stream.
#[derive(Debug, Clone)]
pub enum StreamEvent {
    /// A frame, and when it was taken, on this computer's clock.
    Frame(Time, Image),
    /// Frames are coming.
    Connected,
    /// None are coming, for this reason. It is tried again until they do.
    Disconnected(String),
    /// This many frames were dropped, as they were not taken in time.
    Dropped(usize),
    /// It was a file, and has ended.
    Ended,
}

#[derive(Debug, Default)]
struct Inbox {
    /// Each with the place of its stream.
    events: Mutex<VecDeque<(usize, StreamEvent)>>,
    arrival: Condvar,
}

impl Inbox {
    fn events(&self) -> MutexGuard<'_, VecDeque<(usize, StreamEvent)>> {
        self.events.lock().unwrap_or_else(PoisonError::into_inner)
    }

    /// Adds an event. Beyond `backlog` frames of its stream, the oldest makes room.
    fn post(&self, place: usize, event: StreamEvent, backlog: usize) {
        let mut events = self.events();
        events.push_back((place, event));
        let is_frame =
            |own: &(usize, StreamEvent)| own.0 == place && matches!(own.1, StreamEvent::Frame(..));
        if events.iter().filter(|own| is_frame(own)).count() > backlog
            && let Some(oldest) = events.iter().position(is_frame)
        {
            match events
                .iter_mut()
                .find(|own| own.0 == place && matches!(own.1, StreamEvent::Dropped(_)))
            {
                Some((_, StreamEvent::Dropped(count))) => {
                    *count += 1;
                    events.remove(oldest);
                }
                _ => events[oldest].1 = StreamEvent::Dropped(1),
            }
        }
        self.arrival.notify_one();
    }
}

/// Reads streams side by side, until it is dropped. It needs the program `ffmpeg`.
#[derive(Debug)]
pub struct Streams {
    inbox: Arc<Inbox>,
    stop: CancelToken,
    threads: Vec<JoinHandle<()>>,
}

impl Streams {
    /// Starts to read `per_second` frames in a second of each.
    pub fn open(streams: &[Stream], per_second: f64) -> Result<Self> {
        if !(per_second.is_normal() && per_second > 0.0) {
            return Err(Error::parameter(
                "per_second",
                format!("must be above 0, not {per_second}"),
            ));
        }
        let mut all = Self { inbox: Arc::default(), stop: CancelToken::new(), threads: Vec::new() };
        for (place, stream) in streams.iter().enumerate() {
            let camera = stream.camera();
            if streams[..place].iter().any(|own| own.camera() == camera) {
                return Err(Error::input(format!(
                    "two streams are named `{camera}`; write each as CAMERA=URL"
                )));
            }
        }
        for (place, stream) in streams.iter().cloned().enumerate() {
            let reader = Reader {
                stream,
                place,
                per_second,
                inbox: all.inbox.clone(),
                stop: all.stop.clone(),
            };
            let first = reader.start()?;
            all.threads.push(std::thread::spawn(move || reader.run(first)));
        }
        Ok(all)
    }

    /// The next event and the place of its stream, unless none comes within `patience`.
    pub fn next(&self, patience: Duration) -> Option<(usize, StreamEvent)> {
        let waited = self
            .inbox
            .arrival
            .wait_timeout_while(self.inbox.events(), patience, |own| own.is_empty());
        waited.unwrap_or_else(PoisonError::into_inner).0.pop_front()
    }
}

impl Drop for Streams {
    fn drop(&mut self) {
        self.stop.cancel();
        self.threads.drain(..).for_each(|thread| _ = thread.join());
    }
}

struct Reader {
    stream: Stream,
    place: usize,
    per_second: f64,
    inbox: Arc<Inbox>,
    stop: CancelToken,
}

impl Reader {
    fn post(&self, event: StreamEvent) {
        self.inbox.post(self.place, event, (BACKLOG_SECONDS * self.per_second).ceil() as usize);
    }

    fn start(&self) -> Result<Ffmpeg> {
        let mut command = ffmpeg::command("ffmpeg");
        // With this variable, ffmpeg would write its arguments to a log.
        command.env_remove("FFREPORT").args(["-nostdin", "-analyzeduration", "1000000"]);
        command.args(self.stream.options()).args(["-i", self.stream.url(), "-map", "0:V:0"]);
        command.args(["-vf", &format!("fps={},scale=iw*sar:ih,format=rgb24", self.per_second)]);
        command.args([
            "-threads",
            "1",
            "-c:v",
            "ppm",
            "-f",
            "image2pipe",
            "-flush_packets",
            "1",
            "-",
        ]);
        Ffmpeg::start(&mut command, Path::new(self.stream.camera()))
    }

    fn run(self, first: Ffmpeg) {
        let (mut ffmpeg, mut is_reported) = (Ok(first), false);
        loop {
            let (frames, cause) =
                ffmpeg.map_or_else(|error: Error| (0, error.to_string()), |own| self.play(own));
            if self.stop.is_cancelled() {
                return;
            }
            if frames > 0 && self.stream.is_file() {
                return self.post(StreamEvent::Ended);
            }
            if frames > 0 || !is_reported {
                self.post(StreamEvent::Disconnected(cause));
            }
            is_reported = true;
            let start = Instant::now();
            while start.elapsed() < RETRY_PAUSE && !self.stop.is_cancelled() {
                std::thread::sleep(TICK);
            }
            ffmpeg = self.start();
        }
    }

    /// Posts frames for as long as they come. It gives their number, and why they ended.
    fn play(&self, mut ffmpeg: Ffmpeg) -> (usize, String) {
        let ((sender, frames), mut output) = (channel(), BufReader::new(ffmpeg.take_output()));
        // Reading blocks, so it has a thread of its own, which ends with ffmpeg.
        std::thread::spawn(move || {
            std::iter::from_fn(|| read_ppm(&mut output)).try_for_each(|own| sender.send(own).ok())
        });
        let (mut count, mut origin, mut last) = (0, Time::MAX, Instant::now());
        while !self.stop.is_cancelled() && last.elapsed() < LONGEST_SILENCE {
            let image = match frames.recv_timeout(TICK) {
                Ok(image) => image,
                Err(RecvTimeoutError::Timeout) => continue,
                Err(RecvTimeoutError::Disconnected) => break,
            };
            // Frames are evenly spaced, and the one that came soonest tells when they were taken.
            let since = count as f64 / self.per_second;
            let latest = Time::from(SystemTime::now()).shifted(-since);
            origin = if latest - origin > LONGEST_DELAY { latest } else { origin.min(latest) };
            if count == 0 {
                self.post(StreamEvent::Connected);
            }
            self.post(StreamEvent::Frame(origin.shifted(since), image));
            (count, last) = (count + 1, Instant::now());
        }
        let complaints = ffmpeg.stop();
        let cause = complaints.lines().next_back().map(|own| self.stream.censored(own));
        (
            count,
            cause
                .filter(|own| !own.is_empty())
                .unwrap_or_else(|| "no frames are coming".to_owned()),
        )
    }
}

/// The next picture as ffmpeg writes it: three lines of header, and the pixels.
fn read_ppm(input: &mut impl BufRead) -> Option<Image> {
    let mut header = String::new();
    (0..3).try_for_each(|_| input.read_line(&mut header).ok().map(drop))?;
    let mut numbers = header.strip_prefix("P6")?.split_whitespace().map(str::parse::<usize>);
    let (width, height) = (numbers.next()?.ok()?, numbers.next()?.ok()?);
    check_size(width as u64, height as u64).ok()?;
    let mut rgb = vec![0; 3 * width * height];
    input.read_exact(&mut rgb).ok()?;
    Image::new(rgb, width, height).ok()
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_backlog_loses_its_oldest_frames_and_counts_them() {
        let (inbox, image) = (Inbox::default(), Image::new(vec![0; 12], 2, 2).unwrap());
        for (place, micros) in [(1, 9)].into_iter().chain((0..6).map(|micros| (0, micros))) {
            inbox.post(place, StreamEvent::Frame(Time::from_micros(micros), image.clone()), 2);
        }
        let number = |own: &(usize, StreamEvent)| match own.1 {
            StreamEvent::Frame(time, _) => time.micros(),
            StreamEvent::Dropped(count) => -(count as i64),
            _ => unreachable!(),
        };
        assert!(inbox.events().iter().map(number).eq([9, -4, 4, 5]));
    }
}
