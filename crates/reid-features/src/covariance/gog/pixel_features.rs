//! The numbers that describe one pixel: its row, its gradient and its color.

use std::f32::consts::FRAC_2_PI;

use reid_core::{Parameter, Value};

use super::grid::{SIZE, SPLIT_PLANE, split};
use crate::pixels::vector::sized;
use crate::pixels::{Canvas, Planes, color, vectorized};

/// The row and four gradient directions.
const SHAPE_DIM: usize = 5;

/// From full-range luma to `(Y - 16) / 235`, with `Y` from 16 to 235 as in video.
const LUMA_SCALE: f32 = 219.0 / 255.0 / 235.0;

/// A color space of [`Gog`](super::Gog).
#[derive(Debug, Clone, Copy, PartialEq, Eq)]
#[non_exhaustive]
pub enum GogColor {
    /// Red, green and blue: 7,567 numbers.
    Rgb,
    /// CIE L\*a\*b\*: 7,567 numbers.
    Lab,
    /// Hue, saturation and value: 7,567 numbers.
    Hsv,
    /// Red and green as shares of `R + G + B`: 4,921 numbers.
    NormalizedRg,
}

impl GogColor {
    pub(super) const ALL: [Self; 4] = [Self::Rgb, Self::Lab, Self::Hsv, Self::NormalizedRg];

    pub(super) fn name(self) -> &'static str {
        match self {
            Self::Rgb => "rgb",
            Self::Lab => "lab",
            Self::Hsv => "hsv",
            Self::NormalizedRg => "nrg",
        }
    }

    pub(super) fn pixel_dim(self) -> usize {
        SHAPE_DIM + if self == Self::NormalizedRg { 2 } else { 3 }
    }
}

impl Parameter for GogColor {
    fn to_value(&self) -> Value {
        Value::Text(self.name().to_owned())
    }

    fn from_value(value: &Value) -> Option<Self> {
        Self::ALL.into_iter().find(|color| color.to_value() == *value)
    }
}

/// Split planes: one of ones that tells the image from its border, then one for each feature.
#[derive(Debug, Default)]
pub(super) struct PixelFeatures {
    split_planes: Vec<f32>,
    planes: Planes,
    directions: Vec<f32>,
    padded_luma: Vec<f32>,
}

impl PixelFeatures {
    /// Computes the features that all color spaces share.
    pub(super) fn set_shape(&mut self, canvas: &Canvas) {
        let stride = SIZE.width + 2;
        // Nothing ever writes to the borders of these two, which start as zeros.
        let padded = sized(&mut self.padded_luma, stride * (SIZE.height + 2));
        let split_planes = sized(&mut self.split_planes, (1 + SHAPE_DIM + 3) * SPLIT_PLANE);
        let luma = &mut self.planes[0];
        color::gray(canvas, color::LUMA_601.map(|weight| weight * LUMA_SCALE), luma);
        for (padded, row) in padded[stride..].chunks_mut(stride).zip(luma.chunks(SIZE.width)) {
            padded[1..=SIZE.width].copy_from_slice(row);
        }
        let heights = luma;
        for (y, row) in heights.chunks_mut(SIZE.width).enumerate() {
            row.fill((y + 1) as f32 / SIZE.height as f32);
        }
        let directions = sized(&mut self.directions, 4 * SIZE.area());
        vectorized(
            #[inline(always)]
            || {
                split_gradients(padded, directions);
                split(heights, split_planes, |_| 1.0);
                let planes = [&heights[..]].into_iter().chain(directions.chunks(SIZE.area()));
                for (plane, out) in planes.zip(split_planes.chunks_mut(SPLIT_PLANE).skip(1)) {
                    split(plane, out, |value| value);
                }
            },
        );
    }

    /// The split planes for one color space, after [`set_shape`](Self::set_shape).
    pub(super) fn with_color(&mut self, canvas: &Canvas, space: GogColor) -> &[f32] {
        match space {
            GogColor::Rgb => color::rgb(canvas, &mut self.planes),
            GogColor::Lab => color::lab(canvas, &mut self.planes),
            GogColor::Hsv => color::hsv(canvas, &mut self.planes),
            GogColor::NormalizedRg => {
                color::convert(canvas.rgb(), &mut self.planes, |[r, g, b]| {
                    [r, g, b].map(|level| level / (r + g + b).max(1.0))
                })
            }
        }
        let (scale, offsets) =
            if space == GogColor::Lab { (0.01, [0.0, 0.5, 0.5]) } else { (1.0, [0.0; 3]) };
        let outputs = self.split_planes.chunks_mut(SPLIT_PLANE).skip(1 + SHAPE_DIM);
        vectorized(
            #[inline(always)]
            || {
                for ((plane, out), offset) in self.planes.iter().zip(outputs).zip(offsets) {
                    split(plane, out, |value| value * scale + offset);
                }
            },
        );
        &self.split_planes[..(1 + space.pixel_dim()) * SPLIT_PLANE]
    }
}

/// Shares each gradient's length, linearly in its angle, between the two nearest of down, left, up
/// and right, and writes a plane for each of those.
#[inline(always)]
fn split_gradients(padded: &[f32], out: &mut [f32]) {
    const WIDTH: usize = SIZE.width;
    for y in 0..SIZE.height {
        let line = |row: usize, column: usize| &padded[(y + row) * (WIDTH + 2) + column..][..WIDTH];
        let (above, left, right, below) = (line(0, 1), line(1, 0), line(1, 2), line(2, 1));
        let mut shares = [[0.0; WIDTH]; 4];
        for x in 0..WIDTH {
            let (across, upward) = (right[x] - left[x], above[x] - below[x]);
            let length = (across * across + upward * upward).sqrt();
            let level = length * quarter_turns(across.abs(), upward.abs());
            shares[0][x] = if upward < 0.0 { length - level } else { 0.0 };
            shares[1][x] = if across < 0.0 { level } else { 0.0 };
            shares[2][x] = if upward < 0.0 { 0.0 } else { length - level };
            shares[3][x] = if across < 0.0 { 0.0 } else { level };
        }
        for (plane, shares) in out.chunks_mut(SIZE.area()).zip(&shares) {
            plane[y * WIDTH..][..WIDTH].copy_from_slice(shares);
        }
    }
}

/// `atan2(opposite, adjacent)` in right angles, for sides from 0 up, in a form that vectorizes.
#[inline(always)]
fn quarter_turns(opposite: f32, adjacent: f32) -> f32 {
    // Measured from the diagonal, the tangent is within ±1. Halving the angle brings it within
    // ±0.42, where six terms of the Taylor series are right to 1e-6.
    let (rise, run) = (opposite - adjacent, opposite + adjacent);
    let tangent = rise / (run + (rise * rise + run * run).sqrt() + f32::MIN_POSITIVE);
    let mut series = 0.0;
    for denominator in [11.0, 9.0, 7.0, 5.0, 3.0, 1.0] {
        series = 1.0 / denominator - tangent * tangent * series;
    }
    0.5 + 2.0 * FRAC_2_PI * tangent * series
}
