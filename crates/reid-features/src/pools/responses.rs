//! The values of a pool's features on one crop.

use std::array;
use std::f32::consts::PI;
use std::ops::Range;
use std::sync::LazyLock;

use reid_core::Result;

use super::feature::{ORIENTATIONS, SIZE};
use super::sigma_points::write_sigma_points;
use super::summed_area::SummedArea;
use super::{FeatureKind, PoolFeature};
use crate::pixels::{Canvas, Lbp, color};

/// The standard deviation of evenly spread 8-bit levels, which standardized channels are given.
const SPREAD: f64 = 74.0;

/// Keeps the noise of a nearly flat crop from being stretched to [`SPREAD`].
const LEAST_LOG_VARIANCE: f64 = 1e-3;

/// One level of noise, which gives a flat rectangle a Cholesky factor.
const RIDGE: f64 = 1.0;

/// The offset keeps the noise of dark pixels from being magnified.
static LOG_LEVELS: LazyLock<[f64; 256]> =
    LazyLock::new(|| array::from_fn(|level| (level as f64 + 16.0).ln()));

/// What the features of one crop share. The buffers are reused for the next crop.
#[derive(Debug, Default)]
pub(super) struct Responses {
    raw_colors: bool,
    /// Three channels, then the lower triangle of their products.
    moments: SummedArea<9>,
    gradients: SummedArea<ORIENTATIONS>,
    gray: Vec<f32>,
    lbp: Lbp,
    patterns: Vec<u8>,
}

impl Responses {
    /// Computes what `features` need of `canvas`, and no more.
    pub(super) fn prepare(&mut self, canvas: &Canvas, features: &[PoolFeature], raw_colors: bool) {
        let needs = |kind| features.iter().any(|feature| feature.kind == kind);
        self.raw_colors = raw_colors;
        if needs(FeatureKind::Haar) || needs(FeatureKind::SigmaPoints) {
            self.sum_moments(canvas.rgb());
        }
        if needs(FeatureKind::Hog) {
            color::gray(canvas, color::LUMA_601, &mut self.gray);
            self.gradients.fill(|pixel| oriented_gradient(&self.gray, pixel));
        }
        if needs(FeatureKind::Lbp) {
            self.lbp.bins(canvas).clone_into(&mut self.patterns);
        }
    }

    fn sum_moments(&mut self, [red, green, blue]: [&[u8]; 3]) {
        let moments = |[a, b, c]: [f64; 3]| [a, b, c, a * a, b * a, b * b, c * a, c * b, c * c];
        if self.raw_colors {
            return self.moments.fill(|at| moments([red[at], green[at], blue[at]].map(f64::from)));
        }
        let [reds, greens, blues] = [red, green, blue].map(standardized_logs);
        self.moments.fill(
            #[inline(always)]
            |at| {
                let (r, g) = (reds[usize::from(red[at])], greens[usize::from(green[at])]);
                let b = blues[usize::from(blue[at])];
                moments([(r + g + b) * (1.0 / 3.0), 4.0 * (r - g), 2.0 * (r + g) - 4.0 * b])
            },
        );
    }

    /// Writes the values of one of the prepared features into `out`, which holds zeros.
    pub(super) fn write(&self, feature: &PoolFeature, out: &mut [f32]) -> Result<()> {
        let PoolFeature { kind, columns, rows } = feature;
        match kind {
            FeatureKind::Haar => {
                let [upper, lower] = halves(rows).map(|half| self.brightness(columns, &half));
                out[0] = (upper - lower) as f32;
            }
            FeatureKind::SigmaPoints => {
                let [a, b, c, aa, ba, bb, ca, cb, cc] = self.moments.mean(columns, rows);
                let mut covariance = [
                    [aa - a * a, 0.0, 0.0],
                    [ba - b * a, bb - b * b, 0.0],
                    [ca - c * a, cb - c * b, cc - c * c],
                ];
                write_sigma_points(&[a, b, c], covariance.as_flattened_mut(), RIDGE, out)?;
            }
            FeatureKind::Lbp => self.write_lbp(columns, rows, out),
            FeatureKind::Hog => self.write_hog(columns, rows, out),
        }
        Ok(())
    }

    fn brightness(&self, columns: &Range<usize>, rows: &Range<usize>) -> f64 {
        let [first, second, third, ..] = self.moments.mean(columns, rows);
        if self.raw_colors { (first + second + third) / 3.0 } else { first }
    }

    fn write_lbp(&self, columns: &Range<usize>, rows: &Range<usize>, out: &mut [f32]) {
        for y in rows.clone() {
            for &bin in &self.patterns[y * SIZE.width..][columns.clone()] {
                out[usize::from(bin)] += 1.0;
            }
        }
        let area = (columns.len() * rows.len()) as f32;
        out.iter_mut().for_each(|count| *count = (*count / area).sqrt());
    }

    fn write_hog(&self, columns: &Range<usize>, rows: &Range<usize>, out: &mut [f32]) {
        let cells =
            halves(rows).map(|rows| halves(columns).map(|x| self.gradients.mean(&x, &rows)));
        let bins = cells.as_flattened().as_flattened();
        // The small constant keeps a flat rectangle at 0.
        let length = (bins.iter().map(|bin| bin * bin).sum::<f64>() + 1e-2).sqrt();
        out.iter_mut().zip(bins).for_each(|(out, bin)| *out = (bin / length) as f32);
    }
}

fn halves(span: &Range<usize>) -> [Range<usize>; 2] {
    let middle = span.start.midpoint(span.end);
    [span.start..middle, middle..span.end]
}

/// The logarithm of each level, standardized over `plane`. This undoes a gain and a gamma.
fn standardized_logs(plane: &[u8]) -> [f64; 256] {
    let mut counts = [0_u32; 256];
    plane.iter().for_each(|&level| counts[usize::from(level)] += 1);
    let average = |terms: [f64; 256]| {
        let sum: f64 = terms.iter().zip(counts).map(|(term, count)| term * f64::from(count)).sum();
        sum / plane.len() as f64
    };
    let mean = average(*LOG_LEVELS);
    let offsets = LOG_LEVELS.map(|log| log - mean);
    let variance = average(offsets.map(|offset| offset * offset));
    let gain = SPREAD / (variance + LEAST_LOG_VARIANCE).sqrt();
    offsets.map(|offset| gain * offset)
}

/// The gradient's magnitude, shared between the two nearest of the orientations from 0° to 160°
/// (Dalal and Triggs 2005).
fn oriented_gradient(gray: &[f32], pixel: usize) -> [f64; ORIENTATIONS] {
    let (x, y) = (pixel % SIZE.width, pixel / SIZE.width);
    let at = |x: usize, y: usize| gray[y.min(SIZE.height - 1) * SIZE.width + x.min(SIZE.width - 1)];
    let across = at(x + 1, y) - at(x.saturating_sub(1), y);
    let down = at(x, y + 1) - at(x, y.saturating_sub(1));
    let magnitude = (across * across + down * down).sqrt();
    let position = (down.atan2(across) / PI + 1.0) * ORIENTATIONS as f32;
    let (bin, beyond) = (position as usize, position.fract());
    let mut bins = [0.0; ORIENTATIONS];
    bins[bin % ORIENTATIONS] = f64::from(magnitude * (1.0 - beyond));
    bins[(bin + 1) % ORIENTATIONS] = f64::from(magnitude * beyond);
    bins
}
