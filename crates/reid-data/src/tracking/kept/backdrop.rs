//! A picture of a camera's scene, without the people.

use reid_core::{BoundingBox, Image, ImageView};

/// The frames that are held, which lie evenly over all that were seen.
const MOST_FRAMES: usize = 16;

const LONGEST_SIDE: usize = 960;

/// A box is widened by this share of its size on each side, to cover stray hands and feet.
const MARGIN: f32 = 0.1;

/// What shows where every frame has a box.
const GRAY: [u8; 3] = [128; 3];

/// The median of each pixel over the frames in which no box covers it.
#[derive(Debug, Default)]
pub(super) struct Backdrop {
    /// A pixel that is covered is `None`.
    frames: Vec<Vec<Option<[u8; 3]>>>,
    size: [usize; 2],
    seen: usize,
    /// One frame in 2 to this power is held.
    halvings: u32,
}

impl Backdrop {
    /// All frames have one size.
    pub(super) fn add(&mut self, frame: ImageView<'_>, boxes: &[BoundingBox]) {
        if self.seen.is_multiple_of(1 << self.halvings) {
            let step = frame.width().max(frame.height()).div_ceil(LONGEST_SIDE);
            self.size = [frame.width(), frame.height()].map(|side| side.div_ceil(step));
            self.frames.push(self.uncovered(&frame.to_image(), boxes, step));
        }
        self.seen += 1;
        if self.frames.len() > MOST_FRAMES {
            self.frames = std::mem::take(&mut self.frames).into_iter().step_by(2).collect();
            self.halvings += 1;
        }
    }

    /// `None` if there was no frame.
    pub(super) fn picture(&self) -> Option<Image> {
        let ([width, height], mut colors) = (self.size, Vec::new());
        let median = |x: usize, y: usize| {
            colors.clear();
            colors.extend(self.frames.iter().filter_map(|frame| *frame.get(y * width + x)?));
            colors.sort_unstable_by_key(|color: &[u8; 3]| color.map(u16::from).iter().sum::<u16>());
            colors.get(colors.len() / 2).copied().unwrap_or(GRAY)
        };
        Image::from_fn(width, height, median).ok()
    }

    fn uncovered(&self, frame: &Image, boxes: &[BoundingBox], step: usize) -> Vec<Option<[u8; 3]>> {
        let rows = frame.rgb().as_chunks().0.chunks(frame.width()).step_by(step);
        let mut pixels =
            Vec::from_iter(rows.flat_map(|row| row.iter().step_by(step).copied().map(Some)));
        for bounds in boxes.iter().map(|own| own.bounds()) {
            let [columns, rows] = [0, 1].map(|axis| {
                let place = |share: f32| (bounds[axis] + share * bounds[axis + 2]) / step as f32;
                let end = (place(1.0 + MARGIN).ceil() as usize).min(self.size[axis]);
                (place(-MARGIN) as usize).min(end)..end
            });
            rows.for_each(|y| pixels[y * self.size[0]..][columns.clone()].fill(None));
        }
        pixels
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn neither_who_walks_nor_who_stands_is_in_the_picture() {
        let mut backdrop = Backdrop::default();
        for walker in 0..90 {
            let is_person = |x: usize| (walker..walker + 10).contains(&x) || x >= 110;
            let frame = Image::from_fn(120, 8, |x, _| [if is_person(x) { 255 } else { 20 }; 3]);
            let boxes = [walker as f32, 110.0].map(|left| BoundingBox::new(left, 0.0, 10.0, 8.0));
            backdrop.add(frame.unwrap().view(), &boxes);
        }
        let expected = Image::from_fn(120, 8, |x, _| if x >= 109 { GRAY } else { [20; 3] });
        assert_eq!(backdrop.picture().unwrap().rgb(), expected.unwrap().rgb());
    }
}
