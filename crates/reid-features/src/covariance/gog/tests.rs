use std::f64::consts::{FRAC_PI_2, PI, SQRT_2};

use pulp::Arch;
use reid_core::{Context, Extractor, Image};
use reid_linalg::Mat;

use super::{Gog, GogColor, GogScratch, SIZE};
use crate::covariance::tests::{awkward_crops, textured};
use crate::pixels::{Canvas, Planes, color};

fn drawn(image: &Image) -> Canvas {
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

fn naive(canvas: &Canvas, space: GogColor, weight: impl Fn(usize, usize) -> f64) -> Vec<f64> {
    let pixels = naive_pixels(canvas, space);
    let centers = || (0..64).flat_map(|y| (0..24).map(move |x| (2 * x, 2 * y)));
    let patch = |(x, y): (usize, usize)| {
        let around = |at: usize, len: usize| at.saturating_sub(2)..(at + 3).min(len);
        let inside = around(y, 128).flat_map(|y| around(x, 48).map(move |x| 48 * y + x));
        naive_embedding(&inside.map(|at| (&pixels[at], 1.0)).collect::<Vec<_>>(), 1.0)
    };
    let patches: Vec<_> = centers().map(patch).collect();
    let weighted: Vec<_> = patches.iter().zip(centers().map(|(x, y)| weight(x, y))).collect();
    (0..7).flat_map(|strip| naive_embedding(&weighted[8 * 24 * strip..][..16 * 24], 0.0)).collect()
}

fn bell(x: usize, _: usize) -> f64 {
    (-((x / 2 + 1) as f64 - 12.0).powi(2) / 72.0).exp()
}

fn largest_error(found: &[f32], expected: &[f64]) -> f64 {
    assert!(found.len() == expected.len() && found.iter().all(|value| value.is_finite()));
    found.iter().zip(expected).map(|(&a, b)| (f64::from(a) - b).abs()).fold(0.0, f64::max)
}

#[test]
fn each_instruction_set_matches_the_naive_descriptor() {
    let mut instruction_sets = vec![Arch::new(), Arch::Scalar];
    #[cfg(target_arch = "x86_64")]
    instruction_sets.extend(pulp::x86::V3::try_new().map(Arch::V3));
    let mut scratch = GogScratch::default();
    for (index, image) in awkward_crops().iter().chain(&[textured(1)]).enumerate() {
        let canvas = drawn(image);
        let expected = GogColor::ALL.map(|space| naive(&canvas, space, bell)).concat();
        for &arch in &instruction_sets {
            let mut found = vec![0.0; 27_622];
            Gog::new().describe_on(arch, &canvas, None, &mut scratch, &mut found);
            let error = largest_error(&found, &expected);
            assert!(error < 5e-3, "crop {index} on {arch:?} is off by {error}");
        }
    }
}

#[test]
fn masks_and_given_weights_reach_the_strips() {
    let gog = Gog::new().with_colors(&[GogColor::Lab]).unwrap();
    let inside = |x: usize, y: usize| x > 10 + y / 8;
    let mask: Vec<u8> = (0..48 * 128).map(|at| inside(at % 48, at / 48).into()).collect();
    let image = textured(2).with_mask(mask.clone()).unwrap();
    let canvas = drawn(&image);

    let masked = gog.extract(&[image.view()], &Context::new()).unwrap();
    let expected =
        naive(&canvas, GogColor::Lab, |x, y| bell(x, y) * if inside(x, y) { 1.0 } else { 0.1 });
    assert!(largest_error(masked.row(0), &expected) < 5e-3);

    let check = |weights: Vec<f32>, expected: Vec<f64>| {
        let mut found = vec![0.0; 7_567];
        gog.describe(&canvas, Some(&weights), &mut GogScratch::default(), &mut found);
        assert!(largest_error(&found, &expected) < 5e-3);
    };
    let weights = mask.iter().map(|&flag| flag.into()).collect();
    check(weights, naive(&canvas, GogColor::Lab, |x, y| inside(x, y).into()));
    check(vec![0.0; 48 * 128], naive(&canvas, GogColor::Lab, |_, _| 1.0));
}

#[test]
fn blocks_are_overlapping_strips_in_one_group_for_each_color() {
    let gog = Gog::new().with_colors(&[GogColor::NormalizedRg, GogColor::Rgb]).unwrap();
    let blocks = gog.layout().blocks();
    assert!(blocks.len() == 14 && blocks.iter().all(|block| block.centered_length() == Some(1.0)));
    assert_eq!(
        (blocks[1].group(), blocks[1].dim(), blocks[1].extent()),
        ("gog-nrg", 703, 0.125..0.375)
    );
    assert_eq!(
        (blocks[13].group(), blocks[13].dim(), blocks[13].extent()),
        ("gog-rgb", 1081, 0.75..1.0)
    );
}
