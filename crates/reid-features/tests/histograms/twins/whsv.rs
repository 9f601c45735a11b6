use std::ops::Range;

use reid_core::Image;
use reid_features::Whsv;

use super::{Grid, bin, foreground, grid, hsv, map_pixels, pixels_in};
use crate::{crops, describe, relative_error};

/// Rows of pixels, to be cut between two rows.
struct Region(Grid<([f64; 3], bool)>);

impl Region {
    fn color_change(&self, cut: usize) -> f64 {
        let mut squares = Vec::new();
        for step in 0..self.0.len() / 4 {
            for ((a, _), (b, _)) in self.0[cut - 1 - step].iter().zip(&self.0[cut + step]) {
                squares.extend([0, 1, 2].map(|channel| (a[channel] - b[channel]).powi(2)));
            }
        }
        (squares.iter().sum::<f64>() / squares.len() as f64).sqrt()
    }

    fn area_change(&self, cut: usize) -> f64 {
        let band = self.0.len() / 4;
        let area =
            |rows: Range<usize>| self.0[rows].iter().flatten().filter(|pixel| pixel.1).count();
        let change = area(cut.saturating_sub(band)..cut).abs_diff(area(cut..cut + band));
        change as f64 / (band * self.0[0].len()) as f64
    }
}

fn cheapest(cuts: Range<usize>, cost: impl Fn(usize) -> f64) -> usize {
    cuts.min_by(|&a, &b| cost(a).total_cmp(&cost(b))).unwrap()
}

/// The rows and the axis of the torso and of the legs.
fn parts(colors: &Grid<[f64; 3]>, mask: &Grid<bool>) -> [(Range<usize>, usize); 2] {
    let body = Region(grid(48, 128, |x, y| (colors[y][x], mask[y][x])));
    let waist = cheapest(32..97, |y| 1.0 - body.color_change(y) + body.area_change(y));
    let neck = cheapest(5..waist, |y| -body.area_change(y));
    [neck..waist, waist..128].map(|rows| {
        let turned = Region(grid(rows.len(), 48, |y, x| body.0[rows.start + y][x]));
        (rows, cheapest(12..37, |x| turned.color_change(x) + turned.area_change(x)))
    })
}

fn whsv(image: &Image) -> Vec<f64> {
    let (colors, mask) = (map_pixels(image, hsv), foreground(image));
    let parts =
        if image.mask().is_some() { parts(&colors, &mask) } else { [(20..64, 24), (64..128, 24)] };
    let mut values: Vec<f64> = colors.iter().flatten().map(|color| color[2]).collect();
    values.sort_by(f64::total_cmp);
    let up_to = |value: f64| values.partition_point(|&other| other <= value) as f64;
    let darkest = up_to(values[0]);
    let equalized = |value| (255.0 * (up_to(value) - darkest) / (6144.0 - darkest)).round() / 255.0;
    let mut sums = [[0.0; 36]; 2];
    for ((rows, axis), sums) in parts.into_iter().zip(&mut sums) {
        for (x, y) in pixels_in(&mask, 0..48, rows) {
            let weight = (-0.5 * ((x as f64 + 0.5 - axis as f64) / 9.6).powi(2)).exp();
            let [h, s, v] = colors[y][x];
            for slot in [bin(h, 16), 16 + bin(s, 16), 32 + bin(equalized(v), 4)] {
                sums[slot] += weight;
            }
        }
    }
    let total: f64 = sums.as_flattened().iter().sum();
    sums.as_flattened().iter().map(|sum| sum / total).collect()
}

#[test]
fn with_fixed_and_with_found_axes() {
    for seed in 0..16 {
        let image = crops::random(seed, 48, 128);
        assert!(
            relative_error(&describe(&Whsv::new(), &image), &whsv(&image)) < 1e-5,
            "seed {seed}"
        );
    }
}
