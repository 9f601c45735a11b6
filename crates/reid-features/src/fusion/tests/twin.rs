//! The descriptor by its definition, cell by cell in `f64`. It shares no constant with the fast code.

use std::array::from_fn;

use crate::pixels::{Canvas, Planes, color};

/// A value for each of the 64 rows of 24 cells.
type Cells<T> = Vec<Vec<T>>;

fn cells<T>(at: impl Fn(usize, usize) -> T) -> Cells<T> {
    (0..64).map(|y| (0..24).map(|x| at(x, y)).collect()).collect()
}

fn mean(values: impl IntoIterator<Item = f64>) -> f64 {
    let values = Vec::from_iter(values);
    values.iter().sum::<f64>() / values.len() as f64
}

/// The mean of the square at `x` and `y` among a plane's squares of `side` pixels.
fn square(plane: &[impl Copy + Into<f64>], side: usize, x: usize, y: usize) -> f64 {
    mean(
        (0..side * side).map(|at| plane[(side * y + at / side) * 48 + side * x + at % side].into()),
    )
}

/// The share of a tent's peak that is left at `distance` from it.
fn tent(distance: f64) -> f64 {
    (1.0 - distance.abs()).max(0.0)
}

fn rgb(canvas: &Canvas) -> Cells<[f64; 3]> {
    cells(|x, y| canvas.rgb().map(|plane| square(plane, 2, x, y)))
}

fn opponents(canvas: &Canvas) -> Cells<[f64; 3]> {
    let rgb = rgb(canvas);
    cells(|x, y| {
        let [r, g, b] = rgb[y][x].map(|level| (level + 12.0).ln());
        [(r + g + b) / 3.0, r - g, (r + g) / 2.0 - b]
    })
}

fn upright(x: f64, y: f64) -> f64 {
    let heights = [0.0, 0.05, 0.13, 0.22, 0.5, 0.7, 1.0];
    let widths = [0.08, 0.16, 0.18, 0.32, 0.32, 0.26, 0.24];
    let k = heights.iter().rposition(|&height| height < y).unwrap();
    let share = (y - heights[k]) / (heights[k + 1] - heights[k]);
    1.0 / (1.0 + ((x - 0.5) / ((1.0 - share) * widths[k] + share * widths[k + 1])).powi(4))
}

/// How likely each cell is to show the person.
pub(super) fn weights(canvas: &Canvas) -> Cells<f64> {
    let places: Vec<(usize, usize)> = (0..32).flat_map(|y| (0..12).map(move |x| (x, y))).collect();
    let inside = |&(x, y): &(usize, usize)| match canvas.mask() {
        Some(mask) => square(mask, 4, x, y),
        None => upright((x as f64 + 0.5) / 12.0, (y as f64 + 0.5) / 32.0),
    };
    let prior: Vec<f64> = places.iter().map(|place| 0.03 + 0.9 * inside(place)).collect();
    let mut lab = Planes::default();
    color::lab(canvas, &mut lab);
    let colors: [Vec<f64>; 3] = from_fn(|channel| {
        let values: Vec<_> = places.iter().map(|&(x, y)| square(&lab[channel], 4, x, y)).collect();
        let center = mean(values.clone());
        let variance = mean(values.iter().map(|value| (value - center).powi(2)));
        let bandwidth = [0.35, 0.5, 0.5][channel] * (variance + 1.0).sqrt();
        values.iter().map(|value| value / bandwidth).collect()
    });
    let similarity = |own: usize, other: usize| {
        // Each run of 16 places looks 12 rows beyond its first and its last.
        let (first, row) = (own / 16 * 16, other / 12);
        if row + 12 < first / 12 || row > (first + 15) / 12 + 12 {
            return 0.0;
        }
        let color: f64 = colors.iter().map(|plane| (plane[own] - plane[other]).powi(2)).sum();
        let height = ((own / 12).abs_diff(row) as f64 / 4.8).powi(2);
        (1.0 - (color + height) / 32.0).max(0.125).powi(16)
    };
    let improved = |guess: &[f64]| -> Vec<f64> {
        let of_place = |own: usize| {
            let similarities = (0..guess.len()).map(|other| similarity(own, other));
            let votes: f64 = similarities.clone().zip(guess).map(|(s, guess)| s * guess).sum();
            let vote = votes / similarities.sum::<f64>();
            let odds = vote / (1.0 - vote) * (prior[own] / (1.0 - prior[own])).sqrt();
            odds / (1.0 + odds)
        };
        (0..guess.len()).map(of_place).collect()
    };
    let guess = improved(&improved(&prior));
    cells(|x, y| {
        let along = |cell: usize, last: f64| (cell as f64 / 2.0 - 0.25).clamp(0.0, last);
        let share = |&(i, j): &(usize, usize)| {
            tent(along(x, 11.0) - i as f64) * tent(along(y, 31.0) - j as f64)
        };
        0.02 + places.iter().zip(&guess).map(|(place, guess)| share(place) * guess).sum::<f64>()
    })
}

/// The square roots of each strip's weighted mean of `votes`, which hold a share for each bin.
fn strips(votes: &Cells<Vec<f64>>, weights: &Cells<f64>) -> Vec<f64> {
    let strip = |top: usize| {
        let inside = || (top..top + 16).flat_map(|y| votes[y].iter().zip(&weights[y]));
        let total: f64 = inside().map(|(votes, weight)| weight * votes.iter().sum::<f64>()).sum();
        let count = |bin: usize| inside().map(|(votes, weight)| weight * votes[bin]).sum::<f64>();
        Vec::from_iter((0..votes[0][0].len()).map(|bin| (count(bin) / total).sqrt()))
    };
    (0..7).flat_map(|number| strip(8 * number)).collect()
}

/// The shares of `bins` centers from `first` to `last`. A value stops just short of the last.
fn shares(value: f64, bins: usize, first: f64, last: f64) -> Vec<f64> {
    let position = ((value - first) / (last - first)).clamp(0.0, 0.9999) * (bins - 1) as f64;
    (0..bins).map(|bin| tent(position - bin as f64)).collect()
}

fn joint(axes: [Vec<f64>; 3]) -> Vec<f64> {
    let outer =
        |a: Vec<f64>, b: Vec<f64>| a.iter().flat_map(|a| b.iter().map(move |b| a * b)).collect();
    axes.into_iter().reduce(outer).unwrap()
}

pub(super) fn relative_color(canvas: &Canvas, weights: &Cells<f64>) -> Vec<f64> {
    let opponents = opponents(canvas);
    let means: [f64; 3] = from_fn(|k| mean(opponents.iter().flatten().map(|color| color[k])));
    let votes = cells(|x, y| {
        let [light, red, yellow] = from_fn(|k| opponents[y][x][k] - means[k]);
        joint([
            shares(light, 6, -1.4, 1.4),
            shares(red, 11, -0.5, 0.5),
            shares(yellow, 11, -0.5, 0.5),
        ])
    });
    strips(&votes, weights)
}

pub(super) fn hsv_color(canvas: &Canvas, weights: &Cells<f64>) -> Vec<f64> {
    let rgb = rgb(canvas);
    let votes = cells(|x, y| {
        let [r, g, b] = rgb[y][x];
        let (value, chroma) = (r.max(g).max(b), r.max(g).max(b) - r.min(g).min(b));
        let sixths = match value {
            _ if chroma == 0.0 => 0.0,
            _ if value == r => (g - b) / chroma,
            _ if value == g => 2.0 + (b - r) / chroma,
            _ => 4.0 + (r - g) / chroma,
        };
        // The circle of hues ends where it began.
        let mut hue = shares(sixths.rem_euclid(6.0), 17, 0.0, 6.0);
        hue[0] += hue[16];
        hue.truncate(16);
        // A cell that is darker than the first level has less saturation.
        let saturation = chroma / value.max(1.0);
        joint([hue, shares(saturation, 6, 0.0, 1.0), shares(value, 6, 0.0, 255.0)])
    });
    strips(&votes, weights)
}

pub(super) fn tiles(canvas: &Canvas) -> Vec<f64> {
    let (opponents, mut values) = (opponents(canvas), Vec::new());
    for row in (0..7).flat_map(|strip| 2 * strip..2 * strip + 4) {
        for (channel, gain) in [1.0, 4.0, 4.0].into_iter().enumerate() {
            for (column, fade) in [0.2, 0.5, 0.85, 1.0, 1.0, 0.85, 0.5, 0.2].into_iter().enumerate()
            {
                let tile =
                    (0..12).map(|at| opponents[4 * row + at / 3][3 * column + at % 3][channel]);
                values.push(gain * fade * mean(tile));
            }
        }
    }
    values
}

pub(super) fn texture(canvas: &Canvas, weights: &Cells<f64>) -> Vec<f64> {
    let rgb = rgb(canvas);
    let gray = |x: isize, y: isize| {
        let [r, g, b] = rgb[y.clamp(0, 63) as usize][x.clamp(0, 23) as usize];
        0.299 * r + 0.587 * g + 0.114 * b + 4.0
    };
    let votes = cells(|x, y| {
        let (x, y, mut votes) = (x as isize, y as isize, Vec::new());
        for (radius, tolerance) in [1, 2, 4].into_iter().flat_map(|r| [(r, 0.08), (r, 0.3)]) {
            let digit = |dx: isize, dy: isize| match gray(x + dx * radius, y + dy * radius)
                / gray(x, y)
                - 1.0
            {
                change if change < -tolerance => 1,
                change if change > tolerance => 2,
                _ => 0,
            };
            let code = digit(1, 0) + 3 * digit(0, -1) + 9 * digit(-1, 0) + 27 * digit(0, 1);
            votes.extend((0..81).map(|bin| f64::from(bin == code)));
        }
        votes
    });
    strips(&votes, weights)
}
