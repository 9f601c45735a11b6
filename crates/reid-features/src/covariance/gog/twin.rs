//! GOG by its definition, pixel by pixel in `f64`.

use std::f64::consts::{FRAC_PI_2, PI, SQRT_2};

use reid_core::Image;
use reid_linalg::Mat;

use super::{GogColor, SIZE};
use crate::pixels::{Canvas, Planes, color};

pub(crate) fn drawn(image: &Image) -> Canvas {
    let mut canvas = Canvas::default();
    canvas.draw(image.view(), SIZE).unwrap();
    canvas
}

fn naive_pixels(canvas: &Canvas, space: GogColor) -> Vec<Vec<f64>> {
    let rgb = |at: usize| canvas.rgb().map(|plane| f64::from(plane[at]));
    let luma = |x: usize, y: usize| {
        let [r, g, b] = if x < 48 && y < 128 { rgb(48 * y + x) } else { [0.0; 3] };
        (65.481 * r + 128.553 * g + 24.966 * b) / 255.0 / 235.0
    };
    let (mut lab, mut hsv) = (Planes::default(), Planes::default());
    color::lab(canvas, &mut lab);
    color::hsv(canvas, &mut hsv);
    let pixel = |at: usize| {
        let (x, y, [r, g, b]) = (at % 48, at / 48, rgb(at));
        let gx = luma(x + 1, y) - luma(x.wrapping_sub(1), y);
        let gy = luma(x, y.wrapping_sub(1)) - luma(x, y + 1);
        let turns = (gx.atan2(gy) + PI) / FRAC_PI_2;
        let mut features = vec![(y + 1) as f64 / 128.0, 0.0, 0.0, 0.0, 0.0];
        features[1 + turns as usize % 4] = (1.0 - turns.fract()) * gx.hypot(gy);
        features[1 + (turns as usize + 1) % 4] = turns.fract() * gx.hypot(gy);
        let lab = |k: usize, offset: f64| (f64::from(lab[k][at]) + offset) / 100.0;
        features.extend(match space {
            GogColor::Rgb => vec![r / 255.0, g / 255.0, b / 255.0],
            GogColor::Lab => vec![lab(0, 0.0), lab(1, 50.0), lab(2, 50.0)],
            GogColor::Hsv => hsv.iter().map(|plane| plane[at].into()).collect(),
            GogColor::NormalizedRg => [r, g].map(|level| level / (r + g + b).max(1.0)).to_vec(),
        });
        features
    };
    (0..48 * 128).map(pixel).collect()
}

/// The embedded Gaussian of weighted points. The divisor is the total weight less `correction`.
fn naive_embedding(points: &[(&Vec<f64>, f64)], correction: f64) -> Vec<f64> {
    let (dim, total) = (points[0].0.len(), points.iter().map(|point| point.1).sum::<f64>());
    let mean = |i: usize| points.iter().map(|(point, weight)| point[i] * weight).sum::<f64>();
    let mean: Vec<f64> = (0..dim).map(|i| mean(i) / total).chain([1.0]).collect();
    let deviations =
        Mat::from_fn(points.len(), dim, |k, i| (points[k].0[i] - mean[i]) * points[k].1.sqrt());
    let covariance = deviations.scatter() * (total - correction).recip();
    let ridge = 1e-3 * covariance.trace().max(0.01);
    let covariance = covariance.plus_diagonal(ridge);
    let block = Mat::from_fn(dim + 1, dim + 1, |i, j| {
        mean[i] * mean[j] + if i.max(j) < dim { covariance[(i, j)] } else { 0.0 }
    });
    let logarithm = block.eigen().unwrap().map(f64::ln);
    let shift = logarithm.trace() / (dim + 1) as f64;
    let upper = (0..=dim).flat_map(|i| (i..=dim).map(move |j| (i, j)));
    upper
        .map(|(i, j)| if i == j { logarithm[(i, i)] - shift } else { SQRT_2 * logarithm[(i, j)] })
        .collect()
}

/// The seven strips of one color space. A patch has the `weight` of its center's x and y.
pub(crate) fn naive(
    canvas: &Canvas,
    space: GogColor,
    weight: impl Fn(usize, usize) -> f64,
) -> Vec<f64> {
    naive_from_column(0, canvas, space, weight)
}

/// The same with patches centered on every second column from `first`.
pub(super) fn naive_from_column(
    first: usize,
    canvas: &Canvas,
    space: GogColor,
    weight: impl Fn(usize, usize) -> f64,
) -> Vec<f64> {
    let pixels = naive_pixels(canvas, space);
    let centers = || (0..64).flat_map(|y| (0..24).map(move |x| (first + 2 * x, 2 * y)));
    let patch = |(x, y): (usize, usize)| {
        let around = |at: usize, len: usize| at.saturating_sub(2)..(at + 3).min(len);
        let inside = around(y, 128).flat_map(|y| around(x, 48).map(move |x| 48 * y + x));
        naive_embedding(&inside.map(|at| (&pixels[at], 1.0)).collect::<Vec<_>>(), 1.0)
    };
    let patches: Vec<_> = centers().map(patch).collect();
    let weighted: Vec<_> = patches.iter().zip(centers().map(|(x, y)| weight(x, y))).collect();
    (0..7).flat_map(|strip| naive_embedding(&weighted[8 * 24 * strip..][..16 * 24], 0.0)).collect()
}

pub(crate) fn largest_error(found: &[f32], expected: &[f64]) -> f64 {
    assert!(found.len() == expected.len() && found.iter().all(|value| value.is_finite()));
    found.iter().zip(expected).map(|(&a, b)| (f64::from(a) - b).abs()).fold(0.0, f64::max)
}
