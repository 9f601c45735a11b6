//! A file's frames, streamed from `ffmpeg` through a pipe.

use std::io::Read;
use std::path::{Path, PathBuf};
use std::vec;

use reid_core::{Context, Error, ErrorKind, Event, Result};

use super::ffmpeg::{self, Ffmpeg};
use super::probe::Stream;
use super::selection::Selection;
use super::stamps::Stamps;
use super::turn::Turn;

/// One thread decodes frames up to this size faster than they are used, and at the least cost.
const SMALL_FRAME_PIXELS: usize = 1280 * 720;

/// A video file, as probed.
#[derive(Debug)]
pub(super) struct VideoFile {
    pub(super) stream: Stream,
    pub(super) stamps: Stamps,
}

/// How the bytes of a frame are laid out.
#[derive(Debug, Clone, Copy)]
pub(super) enum Layout {
    Rgb,
    /// Planes of Y, Cb and Cr, as most codecs hold them. The width and height are even.
    I420,
}

#[derive(Debug)]
pub(super) struct Decoder {
    path: PathBuf,
    ffmpeg: Ffmpeg,
    /// The numbers of the frames that are still in the pipe.
    coming: vec::IntoIter<u64>,
    frame_bytes: usize,
    has_sought: bool,
    has_frames: bool,
}

impl Decoder {
    /// Starts on the frames `wanted`, which rise, to give them turned and in a size.
    pub(super) fn start(
        path: &Path,
        file: &VideoFile,
        wanted: &[u64],
        (turn, size): (Turn, [usize; 2]),
        layout: Layout,
    ) -> Result<Self> {
        let mut command = ffmpeg::command("ffmpeg");
        // New filters after a change of size would count frames from 0 again.
        command.args(["-nostdin", "-noautorotate", "-reinit_filter", "0", "-filter_threads", "1"]);
        if file.stream.stored_size.iter().product::<usize>() <= SMALL_FRAME_PIXELS {
            command.args(["-threads", "1"]);
        }
        let (mut filters, mut origin) = (Vec::new(), 1);
        let seek = file.seek(wanted[0]);
        if let Some([key, first]) = seek {
            command.args(["-copyts", "-noaccurate_seek", "-seek_timestamp", "1", "-ss"]);
            command.arg(format!("{key:.6}"));
            filters.push(format!("select='gte(t,{first:.6})'"));
            origin = wanted[0];
        }
        let selection = Selection::covering(wanted);
        let coming = Vec::from_iter(selection.frames());
        let [width, height] = turn.size(size);
        let (format, frame_bytes) = match layout {
            Layout::Rgb => (",format=rgb24", 3 * width * height),
            Layout::I420 => (":out_range=tv,format=yuv420p", 3 * width * height / 2),
        };
        filters.push(format!("select='{}'", selection.expression(origin)));
        filters.push(format!("scale={width}:{height}:flags=bilinear{format}"));
        filters.extend(turn.filters().map(str::to_owned));
        // Timestamps that repeat or go back would make ffmpeg complain, so it gets new ones.
        filters.push("settb=1,setpts=N".to_owned());
        command.arg("-i").arg(ffmpeg::file_argument(path));
        command.args(["-map", "0:V:0", "-vf", &filters.join(","), "-threads", "1"]);
        command.args([ffmpeg::sync_option(), "passthrough", "-enc_time_base", "1"]);
        command.args(["-frames:v", &coming.len().to_string(), "-f", "rawvideo", "-"]);
        Ok(Self {
            path: path.to_owned(),
            ffmpeg: Ffmpeg::start(&mut command, path)?,
            coming: coming.into_iter(),
            frame_bytes,
            has_sought: seek.is_some(),
            has_frames: false,
        })
    }

    /// The bytes of the wanted frame `number`, unless the video has ended.
    pub(super) fn read(&mut self, number: u64) -> Option<Vec<u8>> {
        let mut bytes = vec![0; self.frame_bytes];
        loop {
            let coming = self.coming.next()?;
            self.ffmpeg.output().read_exact(&mut bytes).ok()?;
            self.has_frames = true;
            if coming == number {
                return Some(bytes);
            }
        }
    }

    /// Ends ffmpeg, and warns of damage that it met.
    pub(super) fn finish(&mut self, cx: &Context) {
        // After a seek, a decoder misses the frames before it, and says so.
        if let (false, Some(complaint)) = (self.has_sought, self.ffmpeg.stop().lines().next()) {
            let video = self.path.display();
            cx.emit(&Event::Warning(&format!("{video} is damaged (ffmpeg says: {complaint})")));
        }
    }

    /// Why the frame `number` did not come. Nothing, if ffmpeg ended well and `may_end` holds.
    pub(super) fn failure(&mut self, number: u64, may_end: bool) -> Option<Error> {
        if self.ffmpeg.wait() && may_end && self.has_frames {
            return None;
        }
        let complaints = self.ffmpeg.stop();
        if !self.has_frames {
            return Some(ffmpeg::unreadable(&self.path, &complaints));
        }
        let cause = complaints.lines().next().map(|line| format!(" (ffmpeg says: {line})"));
        let problem = format!(
            "the video is damaged: its pictures end before frame {number}{}",
            cause.unwrap_or_default()
        );
        Some(Error::new(ErrorKind::Damaged, problem).at(self.path.display()))
    }
}

impl VideoFile {
    /// Where to seek for the frame `number`, and a timestamp between it and the one before.
    fn seek(&self, number: u64) -> Option<[f64; 2]> {
        let Stamps { seconds, key_seconds } = &self.stamps;
        let &[before, own] = seconds.get(number.checked_sub(2)? as usize..)?.first_chunk()?;
        let key = key_seconds.iter().copied().take_while(|&key| key <= own).skip(1).last()?;
        // Without an index, ffmpeg lands near the time, and not on the key frame before it.
        let has_index = ["mov", "matroska"].iter().any(|name| self.stream.format.starts_with(name));
        let key = if has_index { key + 1e-6 } else { key - 2.0 };
        (key > seconds[0]).then_some([key, before.midpoint(own)])
    }
}
