use std::f64::consts::{FRAC_PI_2, PI, TAU};

use reid_core::Image;
use reid_features::StripeHistograms;

use super::{
    Grid, convolve, foreground, grid, histogram, hsv, map_pixels, mean_and_deviation, pixels_in,
    ycbcr,
};
use crate::{crops, describe, relative_error};

/// Scaling is left out, since responses are standardized.
fn kernels() -> Vec<Grid<f64>> {
    let mut kernels = Vec::new();
    for (sigma, most_rings) in [(2.0, 1), (4.0, 2), (6.0, 3), (8.0, 3), (10.0, 4)] {
        for tau in (1..=most_rings).map(f64::from) {
            let rings = grid(49, 49, |x, y| {
                let r = (x as f64 - 24.0).hypot(y as f64 - 24.0);
                (PI * tau * r / sigma).cos() * (-r * r / (2.0 * sigma * sigma)).exp()
            });
            let (mean, _) = mean_and_deviation(&rings.concat());
            kernels.push(grid(49, 49, |x, y| rings[y][x] - mean));
        }
    }
    let waves: [[f64; 3]; 4] = [[0.3, 4.0, 2.0], [0.3, 8.0, 2.0], [0.4, 4.0, 1.0], [0.4, 8.0, 2.0]];
    for [gamma, lambda, variance] in waves {
        for (sine, cosine) in [0.0, FRAC_PI_2].map(f64::sin_cos) {
            kernels.push(grid(31, 31, |x, y| {
                let (x, y, reach) = (x as f64 - 15.0, y as f64 - 15.0, 3.0 * variance.sqrt());
                let (u, v) = (x * cosine + y * sine, y * cosine - x * sine);
                if u.abs().round() > reach.ceil() || v.abs().round() > (reach / gamma).ceil() {
                    return 0.0;
                }
                (-(u * u + (gamma * v).powi(2)) / (2.0 * variance)).exp() * (TAU * u / lambda).cos()
            }));
        }
    }
    kernels
}

fn standardized(plane: Grid<f64>, span: f64) -> Grid<f64> {
    let (mean, deviation) = mean_and_deviation(&plane.concat());
    grid(48, 128, |x, y| ((plane[y][x] - mean) / deviation + span) / (2.0 * span))
}

fn zheng(image: &Image) -> Vec<f64> {
    let mut channels = Vec::new();
    channels.extend((0..3).map(|c| standardized(map_pixels(image, |rgb| rgb[c]), 2.0)));
    channels.extend((0..3).map(|c| map_pixels(image, |rgb| ycbcr(rgb)[c])));
    channels.extend((0..2).map(|c| map_pixels(image, |rgb| hsv(rgb)[c])));
    let gray = channels[3].clone();
    channels.extend(kernels().iter().map(|kernel| standardized(convolve(&gray, kernel), 5.0)));
    let (mask, mut all) = (foreground(image), Vec::new());
    for channel in channels {
        for top in (0..6).map(|stripe| 21 * stripe) {
            let bin = |(x, y): (usize, usize)| {
                (15.0 * channel[y][x].clamp(0.0, 1.0) + 1e-9).round() as usize
            };
            all.extend(histogram(16, pixels_in(&mask, 0..48, top..top + 21).into_iter().map(bin)));
        }
    }
    all
}

#[test]
fn zheng_and_schmid() {
    for seed in 0..2 {
        let image = crops::random(seed, 48, 128);
        let (ours, expected) = (describe(&StripeHistograms::zheng(), &image), zheng(&image));
        assert_eq!(ours.len(), expected.len());
        for (channel, (ours, expected)) in ours.chunks(96).zip(expected.chunks(96)).enumerate() {
            // A few pixels lie on the edge of a bin.
            let error = relative_error(ours, expected);
            assert!(error < 0.01, "seed {seed}, channel {channel}: {error}");
        }
        let schmid = describe(&StripeHistograms::schmid(), &image);
        assert!(relative_error(&schmid, &expected[8 * 96..21 * 96]) < 2e-3);
    }
}
