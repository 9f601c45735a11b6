//! A video's frames, one at a time.

use std::vec;

use reid_core::{Context, Image, ImageView, Result, Time};

use super::decoder::{Decoder, Layout};
use super::{Source, Video};

/// A picture of a [`Video`], upright and with square pixels.
#[derive(Debug, Clone)]
pub struct VideoFrame {
    number: u64,
    time: Time,
    image: Image,
}

impl VideoFrame {
    /// The frame's number in the whole video, counted from 1.
    pub fn number(&self) -> u64 {
        self.number
    }

    /// The time since the video's first frame.
    pub fn time(&self) -> Time {
        self.time
    }

    /// The picture.
    pub fn image(&self) -> ImageView<'_> {
        self.image.view()
    }

    /// The picture, without a copy.
    pub fn into_image(self) -> Image {
        self.image
    }
}

/// Frames of a [`Video`], in order. It is streamed, and never held whole. They end after an error.
#[derive(Debug)]
pub struct VideoFrames {
    video: Video,
    wanted: vec::IntoIter<u64>,
    size: [usize; 2],
    /// It starts when the first frame is asked for.
    decoder: Option<Decoder>,
    cx: Context,
}

impl VideoFrames {
    pub(super) fn new(video: &Video, wanted: Vec<u64>, cx: &Context) -> Self {
        let (size, wanted) = (video.size(), wanted.into_iter());
        Self { video: video.clone(), wanted, size, decoder: None, cx: cx.clone() }
    }

    /// Shrinks the frames to fit into a width and height, keeping their shape.
    #[must_use]
    pub fn within(self, [width, height]: [usize; 2]) -> Self {
        let full = self.video.size().map(|side| side as f64);
        let scale = (width as f64 / full[0]).min(height as f64 / full[1]).min(1.0);
        self.sized(full.map(|side| ((side * scale).round() as usize).max(1)))
    }

    pub(super) fn sized(self, size: [usize; 2]) -> Self {
        Self { size, decoder: None, ..self }
    }

    /// The number of frames still to come.
    pub fn remaining(&self) -> usize {
        self.wanted.len()
    }

    /// The next frame's number and bytes.
    pub(super) fn next_as(&mut self, layout: Layout) -> Option<Result<(u64, Vec<u8>)>> {
        let number = *self.wanted.as_slice().first()?;
        let bytes = self.read(number, layout);
        self.wanted.next();
        if !matches!(bytes, Ok(Some(_))) {
            self.wanted = Vec::new().into_iter();
        }
        if let Some(mut decoder) = self.decoder.take_if(|_| self.wanted.len() == 0)
            && bytes.is_ok()
        {
            decoder.finish(&self.cx);
        }
        Some(bytes.transpose()?.map(|bytes| (number, bytes)))
    }

    fn read(&mut self, number: u64, layout: Layout) -> Result<Option<Vec<u8>>> {
        self.cx.check_cancelled()?;
        let (video, wanted) = (&self.video, self.wanted.as_slice());
        let file = match &*video.source {
            Source::File(file) => file,
            Source::Folder(folder) => return folder.read(number, self.size, layout).map(Some),
        };
        let decoder = match &mut self.decoder {
            Some(decoder) => decoder,
            none => none.insert(Decoder::start(
                video.path(),
                file,
                wanted,
                (video.turn, self.size),
                layout,
            )?),
        };
        if let Some(bytes) = decoder.read(number) {
            return Ok(Some(bytes));
        }
        // A recorder that was cut off leaves its last few frames incomplete.
        let is_at_end = video.time_of(video.frame_count()) - video.time_of(number) <= 1.0;
        decoder.failure(number, is_at_end).map_or(Ok(None), Err)
    }
}

impl Iterator for VideoFrames {
    type Item = Result<VideoFrame>;

    fn next(&mut self) -> Option<Self::Item> {
        Some(self.next_as(Layout::Rgb)?.and_then(|(number, rgb)| {
            let image = Image::new(rgb, self.size[0], self.size[1])?;
            Ok(VideoFrame { number, time: self.video.time_of(number), image })
        }))
    }
}
