//! What `ffprobe` tells about a video file.

use std::io::{BufRead, BufReader};
use std::path::Path;
use std::str::FromStr;

use reid_core::{Error, Result};

use super::clock::FASTEST_RATE;
use super::ffmpeg::{self, Ffmpeg};
use super::turn::Turn;
use crate::limits;

const STREAM: &str = "format=format_name:stream_side_data_list:stream=codec_name,width,height,\
                      sample_aspect_ratio,color_space,field_order,has_b_frames,time_base";
const PACKETS: &str = "packet=pts,dts,duration,flags";
/// Later releases call `pkt_duration` `duration`.
const FRAMES: &str = "frame=key_frame,best_effort_timestamp,pkt_duration,duration,width,height";

/// Formats without timestamps, for which ffmpeg assumes 25 frames a second unless the pictures say.
const BARE_FORMATS: [&str; 10] =
    ["h264", "hevc", "vvc", "mjpeg", "m4v", "mpegvideo", "h263", "vc1", "obu", "image2"];

/// No camera has this rate, so it shows when ffmpeg falls back on it.
const MARKER_RATE: &str = "1000";

/// A frame, or the packet that holds it. Times are in ticks of the stream's time base.
#[derive(Debug, Clone, Copy, Default)]
pub(super) struct Entry {
    pub(super) shown_at: Option<i64>,
    pub(super) decoded_at: Option<i64>,
    pub(super) duration: Option<i64>,
    pub(super) is_key: bool,
    /// Only decoding tells it.
    pub(super) size: Option<[u32; 2]>,
}

/// The first video stream of a file, other than a cover picture.
#[derive(Debug, Clone, Default)]
pub(super) struct Stream {
    pub(super) format: String,
    codec: String,
    is_interlaced: bool,
    pub(super) reorders_frames: bool,
    pub(super) is_bt709: bool,
    pub(super) stored_size: [usize; 2],
    /// A pixel's width over its height.
    pub(super) pixel_aspect: Option<f64>,
    pub(super) turn: Turn,
    /// The seconds of a tick, unless the times are made up.
    pub(super) tick: Option<f64>,
}

/// The stream, and an entry for each of its frames in the order of the file.
pub(super) fn probe(path: &Path) -> Result<(Stream, Vec<Entry>)> {
    let (mut stream, mut entries) = list(path, PACKETS, &[])?;
    let mut options: &[&str] = &[];
    if BARE_FORMATS.contains(&stream.format.as_str()) || stream.format.ends_with("_pipe") {
        options = &["-framerate", MARKER_RATE];
        (stream, entries) = list(path, PACKETS, options)?;
    }
    // A decoder drops what comes before the first key frame, and joins fields into frames.
    let first = entries[0];
    let starts_cleanly = first.is_key
        && entries.iter().take(32).all(|it| it.shown_at.is_none() || it.shown_at >= first.shown_at);
    if !starts_cleanly || (stream.is_interlaced && stream.codec == "h264") {
        (stream, entries) = list(path, FRAMES, options)?;
    }
    // An AVI file's tick is its frame. One that was copied from a stream of unknown rate claims 600.
    let is_made_up = |tick: f64| match stream.format.as_str() {
        "avi" => tick * FASTEST_RATE < 1.0,
        format => format == "mpjpeg",
    };
    stream.tick = stream.tick.filter(|&tick| !is_made_up(tick));
    Ok((stream, entries))
}

/// The first frame of each stored size, with that size. A size can change only at a key frame.
pub(super) fn sizes(path: &Path, stream: &Stream) -> Result<Vec<(u64, [usize; 2])>> {
    let changes = |options| -> Result<_> {
        let (_, frames) = list(path, FRAMES, options)?;
        let sizes = (1..).zip(frames).filter_map(|(number, frame)| Some((number, frame.size?)));
        let mut sizes =
            Vec::from_iter(sizes.map(|(number, size)| (number, size.map(|side| side as usize))));
        sizes.dedup_by_key(|(_, size)| *size);
        Ok(sizes)
    };
    // Some streams have no key frames, and are renewed bit by bit.
    match changes(&["-skip_frame", "nokey", "-skip_loop_filter", "all", "-skip_idct", "all"]) {
        Ok(sizes) if sizes.len() > 1 => changes(&["-skip_loop_filter", "all"]),
        _ => Ok(vec![(1, stream.stored_size)]),
    }
}

fn list(path: &Path, entries: &str, options: &[&str]) -> Result<(Stream, Vec<Entry>)> {
    let mut command = ffmpeg::command("ffprobe");
    command.args(options).args(["-select_streams", "V:0", "-show_entries"]);
    command.arg(format!("{entries}:{STREAM}")).arg("-i").arg(ffmpeg::file_argument(path));
    let mut ffprobe = Ffmpeg::start(&mut command, path)?;
    let mut listing = Listing::default();
    for line in BufReader::new(ffprobe.output()).split(b'\n') {
        let line = line.map_err(|cause| Error::io(path, cause))?;
        listing.read(String::from_utf8_lossy(&line).trim());
        limits::check(listing.entries.len() as u64, "frames", limits::VIDEO_FRAMES)
            .map_err(|error| error.at(path.display()))?;
    }
    let Listing { mut stream, entries, matrix, .. } = listing;
    // ffmpeg would play a text file as a terminal shows it.
    let is_video =
        !entries.is_empty() && !stream.stored_size.contains(&0) && stream.format != "tty";
    if !ffprobe.wait() || !is_video {
        return Err(ffmpeg::unreadable(path, &ffprobe.stop()));
    }
    if let [first, second, ..] = matrix[..] {
        stream.turn = Turn::of_matrix(first, second);
    }
    Ok((stream, entries))
}

/// ffprobe's output so far: sections in brackets, with a `key=value` on each line.
#[derive(Default)]
struct Listing {
    stream: Stream,
    /// The first two columns of the display matrix.
    matrix: Vec<[f64; 2]>,
    entries: Vec<Entry>,
    open: Option<Entry>,
}

impl Listing {
    fn read(&mut self, line: &str) {
        match (line, line.split_once('=')) {
            ("[PACKET]" | "[FRAME]", _) => self.open = Some(Entry::default()),
            ("[/PACKET]" | "[/FRAME]", _) => self.entries.extend(self.open.take()),
            // An edit list hides this frame.
            (_, Some(("flags", flags))) if flags.contains('D') => self.open = None,
            (_, Some((key, value))) => match &mut self.open {
                Some(entry) => entry.set(key, value),
                None => self.stream.set(key, value),
            },
            _ if self.open.is_none() && line.starts_with("0000000") => {
                let mut numbers = line.split_whitespace().skip(1).filter_map(number);
                self.matrix.extend(numbers.next().zip(numbers.next()).map(<[f64; 2]>::from));
            }
            _ => {}
        }
    }
}

impl Entry {
    fn set(&mut self, key: &str, value: &str) {
        match key {
            "pts" => self.shown_at = number(value),
            "dts" => self.decoded_at = number(value),
            "best_effort_timestamp" => [self.shown_at, self.decoded_at] = [number(value); 2],
            "duration" | "pkt_duration" => self.duration = number(value),
            "flags" => self.is_key = value.contains('K'),
            "key_frame" => self.is_key = value == "1",
            "width" => self.size.get_or_insert_default()[0] = number(value).unwrap_or(0),
            "height" => self.size.get_or_insert_default()[1] = number(value).unwrap_or(0),
            _ => {}
        }
    }
}

impl Stream {
    fn set(&mut self, key: &str, value: &str) {
        match key {
            "format_name" => self.format = value.to_owned(),
            "codec_name" => self.codec = value.to_owned(),
            "field_order" => self.is_interlaced = matches!(value, "tt" | "bb" | "tb" | "bt"),
            "has_b_frames" => self.reorders_frames = value != "0",
            "color_space" => self.is_bt709 = value == "bt709",
            "width" => self.stored_size[0] = number(value).unwrap_or(0),
            "height" => self.stored_size[1] = number(value).unwrap_or(0),
            "sample_aspect_ratio" => self.pixel_aspect = ratio(value),
            "time_base" => self.tick = ratio(value),
            _ => {}
        }
    }

    /// The size of a frame with square pixels, before it is turned.
    pub(super) fn square_size(&self) -> [usize; 2] {
        let [width, height] = self.stored_size;
        let width = (width as f64 * self.pixel_aspect.unwrap_or(1.0)).round();
        [(width as usize).max(1), height]
    }
}

fn number<T: FromStr>(text: &str) -> Option<T> {
    text.parse().ok()
}

fn ratio(text: &str) -> Option<f64> {
    let (above, below) = text.split_once([':', '/'])?;
    Some(number::<f64>(above)? / number::<f64>(below)?).filter(|it| it.is_normal() && *it > 0.0)
}
