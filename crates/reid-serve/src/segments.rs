//! A video in short pieces, each of which is quick to turn into something that browsers play.

use std::ops::RangeInclusive;
use std::path::Path;

use reid::data::Video;
use reid::{Context, Error, ErrorKind, Result, Span};

const SEGMENT_SECONDS: f64 = 10.0;

/// Segments count from 0, and hold the same number of frames. All times are the video's own.
pub(crate) struct Segments<'a> {
    video: &'a Video,
    frames_in_each: u64,
}

impl<'a> Segments<'a> {
    pub(crate) fn of(video: &'a Video) -> Self {
        Self { video, frames_in_each: (SEGMENT_SECONDS * video.fps()).round().max(1.0) as u64 }
    }

    /// Those that show `span`, each with the time from its first frame to that of the next segment.
    pub(crate) fn during(&self, span: Span) -> impl Iterator<Item = (u64, Span)> {
        let index_at = |time| self.video.number_at(time).saturating_sub(1) / self.frames_in_each;
        (index_at(span.start())..=index_at(span.end())).map(|index| {
            let frames = self.frames(index);
            (index, self.between(*frames.start(), frames.end() + 1))
        })
    }

    pub(crate) fn write(&self, index: u64, path: &Path, cx: &Context) -> Result<()> {
        if index >= self.video.frame_count().div_ceil(self.frames_in_each) {
            let problem = format!("the video ends before segment {index}");
            return Err(Error::new(ErrorKind::NotFound, problem));
        }
        let (first, last) = self.frames(index).into_inner();
        self.video.write_clip(path, self.between(first, last), &[], cx)
    }

    fn frames(&self, index: u64) -> RangeInclusive<u64> {
        let before = index * self.frames_in_each;
        before + 1..=(before + self.frames_in_each).min(self.video.frame_count())
    }

    fn between(&self, frame: u64, other: u64) -> Span {
        Span::between(self.video.time_of(frame), self.video.time_of(other))
    }
}
