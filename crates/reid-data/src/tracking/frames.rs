//! A recording's frames, one at a time.

use std::collections::BTreeMap;
use std::path::PathBuf;

use reid_core::{Context, Error, Event, Image, ImageView, Result};

use super::decoder::Decoder;
use super::recording::Recording;
use super::{fit, image_folder};
use crate::codec::read_image;

/// A picture, with the tracker's rows for it.
#[derive(Debug, Clone)]
pub struct Frame {
    number: u64,
    image: Image,
    rows: Vec<usize>,
}

impl Frame {
    /// The frame's number, counted from 1.
    pub fn number(&self) -> u64 {
        self.number
    }

    /// The whole picture.
    pub fn image(&self) -> ImageView<'_> {
        self.image.view()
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
    source: Source,
    /// The rows of each frame that is still to come.
    waiting: BTreeMap<u64, Vec<usize>>,
    size: Option<[usize; 2]>,
    cx: Context,
}

#[derive(Debug)]
enum Source {
    Files(BTreeMap<u64, PathBuf>),
    Video(Decoder),
}

impl Recording {
    /// The frames that have rows, in order. A video is streamed once, and never held whole.
    ///
    /// It fails, here or on the way, if `ffmpeg` is missing, if the frames end before the tracks,
    /// or if the boxes are for another frame size. The observer hears of lesser doubts.
    pub fn frames(&self, cx: &Context) -> Result<Frames<'_>> {
        let mut waiting = BTreeMap::<_, Vec<_>>::new();
        for (at, row) in self.rows().iter().enumerate() {
            waiting.entry(row.frame()).or_default().push(at);
        }
        let path = self.frames_path();
        let source = match path.is_dir() {
            true => Source::Files(image_folder::files_of(
                path,
                &Vec::from_iter(waiting.keys().copied()),
            )?),
            false => Source::Video(Decoder::start(path)?),
        };
        Ok(Frames { recording: self, source, waiting, size: None, cx: cx.clone() })
    }
}

impl Frames<'_> {
    fn read(&mut self, number: u64) -> Result<Image> {
        self.cx.check_cancelled()?;
        let last = self.waiting.last_key_value().map_or(number, |(&last, _)| last);
        let image = match &mut self.source {
            Source::Files(files) => read_image(&files[&number])?,
            Source::Video(decoder) => decoder.frame(number, last)?,
        };
        self.check_size([image.width(), image.height()], number)?;
        if let (true, Source::Video(decoder)) = (number == last, &mut self.source)
            && let Some(complaint) = decoder.stop().lines().next()
        {
            let video = self.recording.frames_path().display();
            self.cx.emit(&Event::Warning(&format!(
                "{video} is damaged, so its frames may not fit the tracks (ffmpeg says: {complaint})"
            )));
        }
        Ok(image)
    }

    fn check_size(&mut self, size: [usize; 2], number: u64) -> Result<()> {
        let tracks = self.recording.tracks_path().unwrap_or(self.recording.frames_path()).display();
        match self.size.replace(size) {
            Some(before) if before == size => {}
            Some([width, height]) => {
                let problem =
                    format!("frame {number} is not {width} × {height}, like those before");
                return Err(Error::input(problem).at(self.recording.frames_path().display()));
            }
            None => {
                let doubt = fit::check(self.recording.rows(), size).map_err(|e| e.at(&tracks))?;
                if let Some(doubt) = doubt {
                    self.cx.emit(&Event::Warning(&format!("{tracks}: {doubt}")));
                }
            }
        }
        Ok(())
    }
}

impl Iterator for Frames<'_> {
    type Item = Result<Frame>;

    fn next(&mut self) -> Option<Self::Item> {
        let (number, rows) = self.waiting.pop_first()?;
        let image = self.read(number).inspect_err(|_| self.waiting.clear());
        Some(image.map(|image| Frame { number, image, rows }))
    }
}
