use reid_core::Image;
use reid_features::Lomo;
use reid_linalg::Rng;

use super::{
    Grid, bin, convolve, foreground, grid, hsv, map_pixels, mean_and_deviation, pixels_in,
};
use crate::{crops, describe, length, relative_error};

fn halved<T: Copy>(plane: &Grid<T>, merge: impl Fn([T; 4]) -> T) -> Grid<T> {
    grid(plane[0].len() / 2, plane.len() / 2, |x, y| {
        merge([0, 1, 2, 3].map(|corner| plane[2 * y + corner / 2][2 * x + corner % 2]))
    })
}

fn row_maxima(mask: &Grid<bool>, bins: usize, code: impl Fn(usize, usize) -> usize) -> Vec<f64> {
    let row = |top: usize| {
        let mut maxima = vec![0.0_f64; bins];
        for left in (0..=mask[0].len() - 10).step_by(5) {
            let mut counts = vec![0.0; bins];
            for (x, y) in pixels_in(mask, left..left + 10, top..top + 10) {
                counts[code(x, y)] += 1.0;
            }
            maxima.iter_mut().zip(counts).for_each(|(most, count)| *most = most.max(count));
        }
        maxima
    };
    (0..=mask.len() - 10).step_by(5).flat_map(row).collect()
}

fn siltp(gray: &Grid<f64>, x: usize, y: usize, radius: usize) -> usize {
    let (right, below) = ((x + radius).min(gray[0].len() - 1), (y + radius).min(gray.len() - 1));
    let (left, above) = (x.saturating_sub(radius), y.saturating_sub(radius));
    let digit = |level: f64| match level {
        _ if level < 0.7 * gray[y][x] - 1e-9 => 1,
        _ if level > 1.3 * gray[y][x] + 1e-9 => 2,
        _ => 0,
    };
    digit(gray[y][right])
        + 3 * digit(gray[above][x])
        + 9 * digit(gray[y][left])
        + 27 * digit(gray[below][x])
}

/// LOMO with color from `corrected`, and all else from `image`.
fn lomo(image: &Image, corrected: &Image) -> Vec<f64> {
    let mut levels = map_pixels(corrected, |rgb| hsv(rgb).map(|channel| bin(channel, 8)));
    // In `f32`, as a level that ends in .5 must round the same way.
    let mut gray = map_pixels(image, |rgb| {
        let [r, g, b] = rgb.map(|level| level as f32);
        f64::from((0.2989 * r + 0.587 * g + 0.114 * b).round_ties_even())
    });
    let (mut mask, mut groups) = (foreground(image), [vec![], vec![], vec![]]);
    for _ in 0..3 {
        let color = |[h, s, v]: [usize; 3]| h + 8 * s + 64 * v;
        groups[0].extend(row_maxima(&mask, 512, |x, y| color(levels[y][x])));
        groups[1].extend(row_maxima(&mask, 81, |x, y| siltp(&gray, x, y, 3)));
        groups[2].extend(row_maxima(&mask, 81, |x, y| siltp(&gray, x, y, 5)));
        levels =
            halved(&levels, |four| [0, 1, 2].map(|c| four.iter().map(|l| l[c]).sum::<usize>() / 4));
        gray = halved(&gray, |four| four.iter().sum::<f64>() / 4.0);
        mask = halved(&mask, |four| four.iter().filter(|&&inside| inside).count() >= 2);
    }
    let unit_logarithms = |counts: Vec<f64>| {
        let logarithms = counts.into_iter().map(f64::ln_1p);
        let length = length(logarithms.clone());
        logarithms.map(move |value| value / length)
    };
    groups.into_iter().flat_map(unit_logarithms).collect()
}

fn retinex(image: &Image) -> Image {
    let blurred = |plane: &Grid<f64>, sigma: usize| {
        let bell = |tap: usize| (-0.5 * (tap as f64 / sigma as f64 - 6.0).powi(2)).exp();
        let (taps, total) = (12 * sigma + 1, (0..=12 * sigma).map(bell).sum::<f64>());
        let across = convolve(plane, &grid(taps, 1, |x, _| bell(x) / total));
        convolve(&across, &grid(1, taps, |_, y| bell(y) / total))
    };
    let reflectance = [0, 1, 2].map(|channel| {
        let light = map_pixels(image, |rgb| rgb[channel] + 1.0);
        let (near, far) = (blurred(&light, 5), blurred(&light, 20));
        grid(image.width(), image.height(), |x, y| {
            light[y][x].ln() - (near[y][x].ln() + far[y][x].ln()) / 2.0
        })
    });
    let (mean, deviation) = mean_and_deviation(&reflectance.concat().concat());
    let level = |value: f64| (255.0 * (0.5 + (value - mean) / (5.0 * deviation))).round() as u8;
    let color = |x: usize, y: usize| {
        let seen = &image.rgb()[3 * (y * image.width() + x)..];
        [0, 1, 2].map(|channel| level(reflectance[channel][y][x]).midpoint(seen[channel]))
    };
    Image::from_fn(image.width(), image.height(), color).unwrap()
}

fn cases() -> impl Iterator<Item = Image> {
    let mut rng = Rng::new(0);
    (0..12).map(move |seed| match seed {
        0 | 1 => crops::random(seed, 48, 128),
        2 => crops::random(seed, 40, 40),
        _ => crops::random(seed, 40 + rng.below(45), 40 + rng.below(60)),
    })
}

#[test]
fn without_retinex() {
    for image in cases() {
        let ours =
            describe(&Lomo::plain().with_size(image.width(), image.height()).unwrap(), &image);
        assert!(relative_error(&ours, &lomo(&image, &image)) < 1e-5, "{image:?}");
    }
}

#[test]
fn with_retinex() {
    for image in cases() {
        let ours = describe(&Lomo::new().with_size(image.width(), image.height()).unwrap(), &image);
        // One pixel that rounds into an empty bin makes an error of about 0.01.
        let error = relative_error(&ours, &lomo(&image, &retinex(&image)));
        assert!(error < 0.02, "{image:?}: {error}");
    }
}

#[test]
fn retinex_leaves_a_flat_crop_alone() {
    for color in [[0; 3], [90; 3], [255, 20, 130]] {
        let flat = Image::from_fn(48, 128, |_, _| color).unwrap();
        assert!(describe(&Lomo::new(), &flat) == describe(&Lomo::plain(), &flat), "{color:?}");
    }
}
