//! Writing a video again, with people's boxes and numbers.

use std::iter::Peekable;
use std::ops::RangeInclusive;
use std::path::Path;
use std::vec;

use reid_core::{BoundingBox, Context, Error, Result, Span, Time};

use super::decoder::Layout;
use super::encoder::{Encoder, Pace};
use super::overlay::Overlay;
use super::planes::Matrix;
use super::{Source, Video};

/// A box glides to the person's next one if that comes within this time.
const LONGEST_GLIDE_SECONDS: f64 = 1.0;

/// A person's box at one moment of a [`Video`].
#[derive(Debug, Clone, Copy, PartialEq)]
pub struct Mark {
    person: usize,
    time: Time,
    bounds: BoundingBox,
}

impl Mark {
    /// `time` counts from the video's first frame. The number `person` is shown, and sets the colour.
    pub fn new(person: usize, time: Time, bounds: BoundingBox) -> Self {
        Self { person, time, bounds }
    }
}

impl Video {
    /// Writes every frame with its marks, as H.264 in an mp4 file that browsers play.
    ///
    /// Frames keep their times. A person's boxes may lie up to a second apart, and the frames between
    /// them are filled in. Only its owner may read the file, and a failure leaves an older one as it was.
    pub fn write_marked(&self, path: impl AsRef<Path>, marks: &[Mark], cx: &Context) -> Result<()> {
        self.write_frames(path.as_ref(), 1..=self.frame_count(), marks, cx)
    }

    /// Like [`write_marked`](Self::write_marked), but only as much of `span` as the video has.
    pub fn write_clip(
        &self,
        path: impl AsRef<Path>,
        span: Span,
        marks: &[Mark],
        cx: &Context,
    ) -> Result<()> {
        let (start, end, seconds) = (span.start(), span.end(), self.seconds());
        if end.seconds() < 0.0 || start.seconds() > seconds {
            let problem = format!("the video of {seconds} s has nothing from {start} to {end} s");
            return Err(Error::input(problem).at(self.path.display()));
        }
        self.write_frames(path.as_ref(), self.number_at(start)..=self.number_at(end), marks, cx)
    }

    fn write_frames(
        &self,
        path: &Path,
        numbers: RangeInclusive<u64>,
        marks: &[Mark],
        cx: &Context,
    ) -> Result<()> {
        if path
            .canonicalize()
            .is_ok_and(|path| self.path.canonicalize().is_ok_and(|own| own == path))
        {
            return Err(Error::io(path, "a video cannot be written over itself"));
        }
        // Colour is held for blocks of two pixels by two.
        let size = self.size().map(|side| side.next_multiple_of(2));
        let scale = [0, 1].map(|axis| size[axis] as f32 / self.size()[axis] as f32);
        let matrix = match &*self.source {
            Source::File(file) if file.stream.is_bt709 => Matrix::BT709,
            _ => Matrix::BT601,
        };
        let pace = Pace { fps: self.fps(), is_steady: self.clock.is_steady() };
        let mut encoder = Encoder::start(path, size, matrix, pace)?;
        let (first, mut glides) = (self.time_of(*numbers.start()), Glides::of(marks, self));
        let mut frames = self.select(numbers, cx).sized(size);
        let total = frames.remaining();
        while let Some((number, mut planes)) = frames.next_as(Layout::I420).transpose()? {
            let mut overlay = Overlay::new(&mut planes, size, matrix);
            let boxes = glides.at(number).map(|(person, bounds)| {
                (person, [0, 1, 2, 3].map(|at| bounds[at] * scale[at % 2]))
            });
            overlay.draw(&Vec::from_iter(boxes));
            encoder.write(&planes, self.time_of(number) - first)?;
            if frames.remaining().is_multiple_of(32) {
                cx.progress("writing video", total - frames.remaining(), total)?;
            }
        }
        encoder.finish()
    }
}

/// A box on its way from one frame to just before another.
struct Glide {
    person: usize,
    frames: [u64; 2],
    bounds: [[f32; 4]; 2],
}

struct Glides {
    coming: Peekable<vec::IntoIter<Glide>>,
    under_way: Vec<Glide>,
}

impl Glides {
    fn of(marks: &[Mark], video: &Video) -> Self {
        let length = Span::between(
            video.time_of(1).shifted(-0.5 / video.fps()),
            video.time_of(video.frame_count() + 1),
        );
        let marks = marks.iter().filter(|mark| length.overlaps(mark.time.into()));
        let mut marks = Vec::from_iter(marks.map(|mark| (video.number_at(mark.time), mark)));
        marks.sort_by_key(|&(frame, mark)| (mark.person, frame));
        marks.dedup_by_key(|&mut (frame, mark)| (mark.person, frame));
        let glide = |at: usize| {
            let (frame, mark) = marks[at];
            let next = marks.get(at + 1).filter(|(_, next)| {
                next.person == mark.person && next.time - mark.time <= LONGEST_GLIDE_SECONDS
            });
            let (end, goal) = next.copied().unwrap_or((frame + 1, mark));
            let bounds = [mark, goal].map(|mark| mark.bounds.bounds());
            Glide { person: mark.person, frames: [frame, end], bounds }
        };
        let mut glides = Vec::from_iter((0..marks.len()).map(glide));
        glides.sort_by_key(|glide| glide.frames[0]);
        Self { coming: glides.into_iter().peekable(), under_way: Vec::new() }
    }

    /// Each person's box in a frame, which lies after those that were asked for.
    fn at(&mut self, frame: u64) -> impl Iterator<Item = (usize, [f32; 4])> {
        while let Some(glide) = self.coming.next_if(|glide| glide.frames[0] <= frame) {
            self.under_way.push(glide);
        }
        self.under_way.retain(|glide| frame < glide.frames[1]);
        self.under_way.sort_by_key(|glide| glide.person);
        self.under_way.iter().map(
            move |&Glide { person, frames: [start, end], bounds: [from, to] }| {
                let share = (frame - start) as f32 / (end - start) as f32;
                (person, [0, 1, 2, 3].map(|at| from[at] + share * (to[at] - from[at])))
            },
        )
    }
}
