//! Putting a recording's rows onto its video.

use std::collections::BTreeMap;

use reid_core::{Context, Error, Event, Result};

use super::fit::{Question, Stride};
use super::recording::Recording;
use crate::video::Video;

impl Recording {
    /// The video, turned as the tracker saw it. It is probed now, unless it is open.
    pub fn video(&self) -> Result<Video> {
        if let Some(video) = &self.video {
            return Ok(video.clone());
        }
        let stride = self.stated_stride();
        let frames =
            Vec::from_iter(self.rows().iter().map(|row| stride.frame_in_video(row.frame())));
        let video = Video::open(&self.frames_path, self.stated.fps)?.numbered_for(frames)?;
        match self.clock.count {
            0 => Ok(video.seen_with_stride(stride.length)),
            _ => video.restored(&self.clock, self.turn),
        }
    }

    /// Probes the video for its times, without decoding it. Fails if it ends before the tracks.
    pub fn open_video(&mut self) -> Result<()> {
        self.video().map(|video| self.keep(video))
    }

    /// Opens the video, and puts the rows into its frames and pixels.
    ///
    /// It tests on a few frames that boxes which move lie on pixels which change. If the tracker saw
    /// the frames scaled or turned, or only some of them, that is put right, and the observer hears
    /// of it. Boxes that fit in no such way are refused. A second call changes nothing.
    pub fn align(&mut self, cx: &Context) -> Result<()> {
        self.align_and_tell(cx)?.iter().for_each(|note| cx.emit(&Event::Warning(note)));
        Ok(())
    }

    pub(super) fn align_and_tell(&mut self, cx: &Context) -> Result<Vec<String>> {
        self.open_video()?;
        if self.is_aligned || self.rows().is_empty() {
            return Ok(Vec::new());
        }
        let (video, mut stride) = (self.video()?, self.stated_stride());
        let file = self.tracks_path().unwrap_or(self.frames_path()).display().to_string();
        // Where the frame size changes, a tracker's boxes may change with it.
        let sizes = video.stored_sizes()?;
        let mut parts = BTreeMap::<_, Vec<_>>::new();
        for (at, row) in self.rows().iter().enumerate() {
            let later =
                sizes.partition_point(|&(first, _)| first <= stride.frame_in_video(row.frame()));
            parts.entry(sizes[later.saturating_sub(1)].1).or_default().push(at);
        }
        let (mut fits, mut notes) = (Vec::new(), Vec::new());
        for (&stored_size, places) in &parts {
            let question = Question {
                video: &video,
                rows: places.iter().map(|&at| self.rows()[at]).collect(),
                stored_size,
                tracker_size: self.tracker_frame_size(),
                stride,
                is_stride_known: self.stated.stride.is_some() || parts.len() > 1,
            };
            let fit = question.fit(cx).map_err(|error| error.at(&file))?;
            notes.extend(fit.notes.iter().map(|note| format!("{file}: {note}")));
            fits.push(fit.geometry);
            stride = fit.stride;
        }
        if fits.iter().any(|geometry| geometry.turn != fits[0].turn) {
            return Err(Error::input("the boxes are turned in only a part of the video").at(file));
        }
        let video = video.with_turn(fits[0].turn).seen_with_stride(stride.length);
        let size = video.size().map(|side| side as f64);
        for (geometry, places) in fits.into_iter().zip(parts.into_values()) {
            for at in places {
                let row = &mut self.tracks.rows[at];
                *row = row
                    .placed(stride.frame_in_video(row.frame()), geometry.place(row.bounds(), size));
            }
        }
        self.is_aligned = true;
        self.keep(video);
        Ok(notes)
    }

    fn keep(&mut self, video: Video) {
        (self.clock, self.turn) = (video.clock().clone(), video.turn());
        self.video = Some(video);
    }

    /// The stride that is still to be applied to the rows, as far as is known.
    fn stated_stride(&self) -> Stride {
        let length = self.stated.stride.filter(|_| !self.is_aligned).unwrap_or(1);
        Stride { length, sees_last: self.tracks.sees_last_of_stride }
    }
}
