//! A video as a tracker saw it.

use std::sync::Arc;

use reid_core::{Error, Result};

use super::clock::{Clock, is_same_rate};
use super::{Source, Turn, Video, probe};

impl Video {
    pub(crate) fn clock(&self) -> &Clock {
        &self.clock
    }

    pub(crate) fn turn(&self) -> Turn {
        self.turn
    }

    /// The frames as stored get this turn, whatever the file asks for.
    pub(crate) fn with_turn(self, turn: Turn) -> Self {
        Self { turn, ..self }
    }

    /// With the times and the turn that it had when it was last open.
    pub(crate) fn restored(self, clock: &Clock, turn: Turn) -> Result<Self> {
        if self.frame_count() != clock.count {
            let (now, before) = (self.frame_count(), clock.count);
            let problem = format!("the video has changed: it has {now} frames, and had {before}");
            return Err(Error::input(problem).at(self.path.display()));
        }
        Ok(Self { clock: Arc::new(clock.clone()), turn, ..self })
    }

    /// The images of a folder are not turned.
    pub(crate) fn possible_turns(&self) -> impl Iterator<Item = Turn> {
        let is_file = matches!(*self.source, Source::File(_));
        Turn::all().filter(move |&turn| is_file || turn == Turn::default())
    }

    pub(crate) fn can_seek(&self) -> bool {
        match &*self.source {
            Source::File(file) => !file.stamps.key_seconds.is_empty(),
            Source::Folder(_) => true,
        }
    }

    /// The size of the first frame, before it is turned and its pixels are made square.
    pub(crate) fn stored_size(&self) -> [usize; 2] {
        match &*self.source {
            Source::File(file) => file.stream.stored_size,
            Source::Folder(folder) => folder.size,
        }
    }

    /// Each stored size, after the number of its first frame. It decodes the key frames.
    pub(crate) fn stored_sizes(&self) -> Result<Vec<(u64, [usize; 2])>> {
        match &*self.source {
            Source::File(file) => probe::sizes(&self.path, &file.stream),
            Source::Folder(folder) => Ok(vec![(1, folder.size)]),
        }
    }

    /// Fails unless the video has each of a tracker's `frames`.
    pub(crate) fn numbered_for(mut self, mut frames: Vec<u64>) -> Result<Self> {
        frames.sort_unstable();
        frames.dedup();
        let Some(&last) = frames.last() else { return Ok(self) };
        let mut noun = "video";
        if let Source::Folder(folder) = &*self.source {
            noun = "folder";
            if let Some(folder) = folder.numbered_for(&frames) {
                let count = folder.files.keys().next_back().copied().unwrap_or(1);
                self.clock = Arc::new(Clock::steady(count, self.fps()));
                self.source = Arc::new(Source::Folder(folder));
            }
        }
        let count = self.frame_count();
        let problem = match frames.into_iter().find(|&frame| !self.has(frame)) {
            None => return Ok(self),
            Some(frame) if frame < count => format!("frame {frame} has tracks and no image"),
            Some(_) => format!(
                "the {noun} is shorter than its tracks: it has {count} frames, and they go on to \
                 frame {last}"
            ),
        };
        Err(Error::input(problem).at(self.path.display()))
    }

    /// A stated rate that is the file's own over the stride is the tracker's, and corrects nothing.
    pub(crate) fn seen_with_stride(self, stride: u64) -> Self {
        match self.own_fps {
            Some(own) if stride > 1 && is_same_rate(self.fps() * stride as f64, own) => {
                Self { clock: Arc::new(self.clock.at_rate(own)), ..self }
            }
            _ => self,
        }
    }
}
