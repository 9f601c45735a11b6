//! Each descriptor against its definition, written pixel by pixel in `f64`.

mod lomo;
mod patches;
mod stripes;
mod whsv;

use std::ops::Range;

use reid_core::Image;

use crate::crops::pixel;

type Grid<T> = Vec<Vec<T>>;

fn grid<T>(width: usize, height: usize, at: impl Fn(usize, usize) -> T) -> Grid<T> {
    (0..height).map(|y| (0..width).map(|x| at(x, y)).collect()).collect()
}

fn map_pixels<T>(image: &Image, convert: impl Fn([f64; 3]) -> T) -> Grid<T> {
    grid(image.width(), image.height(), |x, y| convert(pixel(image, x, y).map(f64::from)))
}

fn foreground(image: &Image) -> Grid<bool> {
    let width = image.width();
    grid(width, image.height(), |x, y| image.mask().is_none_or(|mask| mask[y * width + x] > 0))
}

/// The x and y of each foreground pixel in a rectangle.
fn pixels_in(mask: &Grid<bool>, columns: Range<usize>, rows: Range<usize>) -> Vec<(usize, usize)> {
    let all = rows.flat_map(|y| columns.clone().map(move |x| (x, y)));
    all.filter(|&(x, y)| mask[y][x]).collect()
}

/// The share of `items` in each bin, or zeros if there are none.
fn histogram(bins: usize, items: impl ExactSizeIterator<Item = usize>) -> Vec<f64> {
    let (mut shares, share) = (vec![0.0; bins], 1.0 / items.len() as f64);
    items.for_each(|bin| shares[bin] += share);
    shares
}

/// A value on the edge of two bins belongs to the upper one, whatever the rounding.
fn bin(value: f64, bins: usize) -> usize {
    ((value * bins as f64 + 1e-9) as usize).min(bins - 1)
}

fn hsv([r, g, b]: [f64; 3]) -> [f64; 3] {
    let value = r.max(g).max(b);
    let chroma = value - r.min(g).min(b);
    let sixths = match value {
        _ if chroma == 0.0 => return [0.0, 0.0, value / 255.0],
        _ if value == r => (g - b) / chroma,
        _ if value == g => 2.0 + (b - r) / chroma,
        _ => 4.0 + (r - g) / chroma,
    };
    [(sixths / 6.0).rem_euclid(1.0), chroma / value, value / 255.0]
}

fn ycbcr([r, g, b]: [f64; 3]) -> [f64; 3] {
    let y = 0.299 * r + 0.587 * g + 0.114 * b;
    [y / 255.0, 0.5 + (b - y) / 1.772 / 255.0, 0.5 + (r - y) / 1.402 / 255.0]
}

/// Convolves with `kernel`, whose sides are odd, and reflects the borders.
fn convolve(plane: &Grid<f64>, kernel: &Grid<f64>) -> Grid<f64> {
    let (width, height) = (plane[0].len(), plane.len());
    let reflected = |at: usize, reach: usize, len: usize| {
        let phase = (at as isize - reach as isize).rem_euclid(2 * len as isize) as usize;
        phase.min(2 * len - 1 - phase)
    };
    let (across, down) = (kernel[0].len() / 2, kernel.len() / 2);
    let padded = grid(width + 2 * across, height + 2 * down, |x, y| {
        plane[reflected(y, down, height)][reflected(x, across, width)]
    });
    grid(width, height, |x, y| {
        let dot = |(weights, row): (&Vec<f64>, &Vec<f64>)| -> f64 {
            weights.iter().zip(&row[x..]).map(|(weight, value)| weight * value).sum()
        };
        kernel.iter().zip(&padded[y..]).map(dot).sum()
    })
}

fn mean_and_deviation(values: &[f64]) -> (f64, f64) {
    let count = values.len() as f64;
    let mean = values.iter().sum::<f64>() / count;
    (mean, (values.iter().map(|value| (value - mean).powi(2)).sum::<f64>() / count).sqrt())
}
