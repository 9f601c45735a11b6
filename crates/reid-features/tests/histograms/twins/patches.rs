use std::f64::consts::TAU;

use reid_core::Image;
use reid_features::{Dch, Dense};
use reid_linalg::Rng;

use super::{Grid, bin, foreground, grid, histogram, hsv, map_pixels, pixels_in, ycbcr};
use crate::{crops, describe, relative_error};

/// The foreground of each patch of `width` × 8 pixels.
fn patches(image: &Image, width: usize) -> Vec<Vec<(usize, usize)>> {
    let (mask, mut all) = (foreground(image), Vec::new());
    for top in (0..=image.height() - 8).step_by(4) {
        for left in (0..=image.width() - width).step_by(width / 2) {
            all.push(pixels_in(&mask, left..left + width, top..top + 8));
        }
    }
    all
}

/// Two crops of the usual size, and others down to a single patch.
fn cases(least_width: usize) -> impl Iterator<Item = Image> {
    let mut rng = Rng::new(0);
    (0..24).map(move |seed| match seed {
        0 | 1 => crops::random(seed, 48, 128),
        2 => crops::random(seed, least_width, 8),
        _ => crops::random(seed, least_width + rng.below(50), 8 + rng.below(60)),
    })
}

#[test]
fn dch_and_msch() {
    let rgb = |levels: [f64; 3]| levels.map(|level| level / 255.0);
    for image in cases(24) {
        let space = |convert: fn([f64; 3]) -> [f64; 3]| -> Vec<f64> {
            let colors = map_pixels(&image, convert);
            let channels = |patch: Vec<(usize, usize)>| {
                [0, 1, 2].map(|c| histogram(8, patch.iter().map(|&(x, y)| bin(colors[y][x][c], 8))))
            };
            patches(&image, 24).into_iter().flat_map(channels).flatten().collect()
        };
        let ours =
            |dch: Dch| describe(&dch.with_size(image.width(), image.height()).unwrap(), &image);
        let expected = [space(rgb), space(hsv)].concat();
        assert!(relative_error(&ours(Dch::new()), &expected) < 1e-6, "{image:?}");
        let roots: Vec<f64> = expected.iter().map(|share| share.sqrt()).collect();
        assert!(relative_error(&ours(Dch::new().with_square_root(true)), &roots) < 1e-6);
        let expected = [space(rgb), space(ycbcr), space(hsv)].concat();
        assert!(relative_error(&ours(Dch::msch()), &expected) < 1e-3, "{image:?}");
    }
}

fn lab(levels: [f64; 3]) -> [f64; 3] {
    let [r, g, b] = levels.map(|level| match level / 255.0 {
        dark @ ..=0.04045 => dark / 12.92,
        value => ((value + 0.055) / 1.055).powf(2.4),
    });
    let relative = [
        (0.412453 * r + 0.357580 * g + 0.180423 * b) / 0.95047,
        0.212671 * r + 0.715160 * g + 0.072169 * b,
        (0.019334 * r + 0.119193 * g + 0.950227 * b) / 1.08883,
    ];
    let [x, y, z] =
        relative.map(|t| if t > 0.008856 { t.cbrt() } else { 7.787 * t + 16.0 / 116.0 });
    [116.0 * y - 16.0, 500.0 * (x - y), 200.0 * (y - z)]
}

fn lbp_bin(gray: &Grid<f64>, x: usize, y: usize) -> usize {
    let neighbor = |step: usize| {
        let (sine, cosine) = (TAU * step as f64 / 8.0).sin_cos();
        let mut level = 0.0;
        for (dx, dy) in (-1..=1).flat_map(|dx| (-1..=1).map(move |dy| (dx, dy))) {
            let near = |offset: isize, to: f64| (1.0 - (offset as f64 - to).abs()).max(0.0);
            let row = gray.get(y.wrapping_add_signed(dy));
            let pixel = row.and_then(|row| row.get(x.wrapping_add_signed(dx))).unwrap_or(&0.0);
            level += near(dx, cosine) * near(dy, -sine) * pixel;
        }
        level
    };
    let bits: [bool; 8] = std::array::from_fn(|step| neighbor(step) >= gray[y][x] - 1e-9);
    let starts: Vec<usize> = (0..8).filter(|&step| bits[step] && !bits[(step + 7) % 8]).collect();
    match (bits.iter().filter(|&&bit| bit).count(), &starts[..]) {
        (0, _) => 0,
        (8, _) => 57,
        (ones, [start]) => 1 + 8 * (ones - 1) + (8 - start) % 8,
        _ => 58,
    }
}

#[test]
fn dense() {
    for image in cases(16) {
        let (width, height) = (image.width(), image.height());
        let colors = map_pixels(&image, |rgb| {
            let ([h, s, v], [l, a, b]) = (hsv(rgb), lab(rgb));
            [h, s, v, l / 100.0, a / 40.0, b / 40.0]
        });
        // In `f32`, as a level that ends in .5 must round the same way.
        let gray = map_pixels(&image, |rgb| {
            let [r, g, b] = rgb.map(|level| level as f32);
            f64::from((0.2125 * r + 0.7154 * g + 0.0721 * b).round_ties_even())
        });
        let patterns = grid(width, height, |x, y| lbp_bin(&gray, x, y));
        let ours = |dense: Dense| describe(&dense.with_size(width, height).unwrap(), &image);
        let (full, color_only, patches) =
            (ours(Dense::new()), ours(Dense::color()), patches(&image, 16));
        assert_eq!((full.len(), color_only.len()), (65 * patches.len(), 6 * patches.len()));
        for ((patch, full), color_only) in
            patches.iter().zip(full.chunks(65)).zip(color_only.chunks(6))
        {
            assert_eq!(full[..6], *color_only);
            for (channel, &rounded) in color_only.iter().enumerate() {
                let sum: f64 = patch.iter().map(|&(x, y)| colors[y][x][channel]).sum();
                let exact = 40.0 * sum / patch.len().max(1) as f64;
                assert!(rounded.fract() == 0.0 && (f64::from(rounded) - exact).abs() < 0.501);
            }
            let shares = histogram(59, patch.iter().map(|&(x, y)| patterns[y][x]));
            for (&ours, share) in full[6..].iter().zip(shares) {
                assert!((f64::from(ours) - 30.0 * share.sqrt()).abs() < 1e-4, "{image:?}");
            }
        }
    }
}
