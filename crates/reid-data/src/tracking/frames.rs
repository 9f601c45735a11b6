//! A recording's frames, one at a time.

use std::collections::BTreeMap;

use reid_core::{Context, Error, ImageView, Result};

use super::recording::Recording;
use crate::video::{VideoFrame, VideoFrames};

/// A picture, with the tracker's rows for it.
#[derive(Debug, Clone)]
pub struct Frame {
    picture: VideoFrame,
    rows: Vec<usize>,
}

impl Frame {
    /// The frame's number, counted from 1.
    pub fn number(&self) -> u64 {
        self.picture.number()
    }

    /// The whole picture.
    pub fn image(&self) -> ImageView<'_> {
        self.picture.image()
    }

    /// The places of its boxes in [`Recording::rows`].
    pub fn rows(&self) -> &[usize] {
        &self.rows
    }
}

/// The iterator of [`Recording::frames`]. It ends after an error.
#[derive(Debug)]
pub struct Frames<'a> {
    recording: &'a Recording,
    pictures: VideoFrames,
    /// The rows of each frame that is still to come.
    waiting: BTreeMap<u64, Vec<usize>>,
}

impl Recording {
    /// The frames that have rows, in order. A video is streamed once, and never held whole.
    ///
    /// A recording from [`SiteFile::list`](crate::SiteFile::list) must be [aligned](Self::align) first.
    pub fn frames(&self, cx: &Context) -> Result<Frames<'_>> {
        if !self.is_aligned && !self.rows().is_empty() {
            return Err(Error::input("the rows are not yet aligned with the video"));
        }
        let mut waiting = BTreeMap::<_, Vec<_>>::new();
        for (at, row) in self.rows().iter().enumerate() {
            waiting.entry(row.frame()).or_default().push(at);
        }
        let pictures = self.video()?.select(waiting.keys().copied(), cx);
        Ok(Frames { recording: self, pictures, waiting })
    }
}

impl Iterator for Frames<'_> {
    type Item = Result<Frame>;

    fn next(&mut self) -> Option<Self::Item> {
        let (number, rows) = self.waiting.pop_first()?;
        let picture = self.pictures.next().unwrap_or_else(|| {
            let problem =
                format!("the video is shorter than its tracks: it ends before frame {number}");
            Err(Error::input(problem).at(self.recording.frames_path().display()))
        });
        Some(picture.inspect_err(|_| self.waiting.clear()).map(|picture| Frame { picture, rows }))
    }
}
