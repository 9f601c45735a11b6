//! The color and texture code of each pixel, at one scale after another.

use crate::pixels::vector::{bin, sized};
use crate::pixels::{Canvas, Size, color, vectorized};

/// Levels of each of H, S and V.
const LEVELS: usize = 8;
pub(super) const COLOR_CODES: usize = LEVELS * LEVELS * LEVELS;
pub(super) const TEXTURE_CODES: usize = 81;

/// The weights of red, green and blue in the gray level of the authors' program.
const GRAY: [f32; 3] = [0.2989, 0.587, 0.114];

/// One scale of a crop, in buffers that are reused.
#[derive(Default)]
pub(super) struct Pyramid {
    size: Size,
    colors: Vec<u16>,
    gray: Vec<f32>,
    foreground: Vec<u8>,
    padded: Vec<f32>,
    textures: Vec<u16>,
}

/// The codes of one scale, and which pixels count.
pub(super) struct Codes<'a> {
    pub(super) codes: &'a [u16],
    pub(super) foreground: &'a [u8],
    pub(super) size: Size,
}

impl Pyramid {
    /// Starts at full size, with color from `rgb` and all else from `canvas`.
    pub(super) fn start(&mut self, canvas: &Canvas, [red, green, blue]: [&[u8]; 3]) {
        self.size = canvas.size();
        color::gray_levels(canvas, GRAY, &mut self.gray);
        canvas.foreground().clone_into(&mut self.foreground);
        let colors = sized(&mut self.colors, red.len());
        vectorized(
            #[inline(always)]
            || {
                for (((code, &r), &g), &b) in colors.iter_mut().zip(red).zip(green).zip(blue) {
                    let [h, s, v] = color::hsv_of([f32::from(r), f32::from(g), f32::from(b)]);
                    let level = |channel: f32| u16::from(bin(channel, LEVELS));
                    *code = level(h) | level(s) << 3 | level(v) << 6;
                }
            },
        );
    }

    /// Averages blocks of 2 × 2 pixels. Color levels are averaged after quantizing, and rounded
    /// down.
    pub(super) fn halve(&mut self) {
        halve(&mut self.colors, self.size, |[a, b, c, d]| {
            let mean =
                |field: u16| (((a & field) + (b & field) + (c & field) + (d & field)) / 4) & field;
            mean(0o7) | mean(0o70) | mean(0o700)
        });
        halve(&mut self.gray, self.size, |[a, b, c, d]| (a + b + c + d) / 4.0);
        halve(&mut self.foreground, self.size, |[a, b, c, d]| u8::from(a + b + c + d >= 2));
        self.size = Size::new(self.size.width / 2, self.size.height / 2);
    }

    /// The joint HSV bin of each pixel.
    pub(super) fn colors(&self) -> Codes<'_> {
        Codes { codes: &self.colors, foreground: &self.foreground, size: self.size }
    }

    /// The scale-invariant local ternary pattern (Liao et al. 2010) of each pixel: whether the
    /// neighbors at `radius` are 30% darker, 30% brighter or neither. Borders are replicated.
    pub(super) fn textures(&mut self, radius: usize) -> Codes<'_> {
        let Size { width, height } = self.size;
        let (gray, padded) = (&self.gray, sized(&mut self.padded, width + 2 * radius));
        let textures = sized(&mut self.textures, width * height);
        vectorized(
            #[inline(always)]
            || {
                let row = |y: usize| &gray[y.min(height - 1) * width..][..width];
                for (y, codes) in textures.chunks_exact_mut(width).enumerate() {
                    let (above, center, below) =
                        (row(y.saturating_sub(radius)), row(y), row(y + radius));
                    padded[..radius].fill(center[0]);
                    padded[radius..][..width].copy_from_slice(center);
                    padded[radius + width..].fill(center[width - 1]);
                    ternary_patterns(center, [&padded[2 * radius..], above, padded, below], codes);
                }
            },
        );
        Codes { codes: textures, foreground: &self.foreground, size: self.size }
    }
}

#[inline(always)]
fn ternary_patterns(center: &[f32], [right, above, left, below]: [&[f32]; 4], codes: &mut [u16]) {
    let neighbors = right.iter().zip(above).zip(left).zip(below);
    for ((code, center), (((&right, &above), &left), &below)) in
        codes.iter_mut().zip(center).zip(neighbors)
    {
        // Whole factors keep the comparisons exact.
        let (dark, bright) = (7.0 * center, 13.0 * center);
        let digit =
            |level: f32| u32::from(10.0 * level < dark) + 2 * u32::from(10.0 * level > bright);
        *code = (digit(right) + 3 * digit(above) + 9 * digit(left) + 27 * digit(below)) as u16;
    }
}

/// Replaces `plane` by the `merge` of each 2 × 2 block. An odd last row or column is dropped.
fn halve<T: Copy>(plane: &mut Vec<T>, size: Size, merge: impl Fn([T; 4]) -> T) {
    let mut halved = Vec::with_capacity(size.area() / 4);
    for rows in plane.chunks_exact(2 * size.width) {
        let (upper, lower) = rows.split_at(size.width);
        let blocks = upper.as_chunks::<2>().0.iter().zip(lower.as_chunks::<2>().0);
        halved.extend(blocks.map(|(&[a, b], &[c, d])| merge([a, b, c, d])));
    }
    plane.clone_from(&halved);
}
