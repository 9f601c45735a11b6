//! How likely each cell is to show the person.
//!
//! The guess starts from the outline of someone standing upright, or from the crop's mask. Each
//! place then takes the mean guess of the places at a similar height that have a similar color, so
//! that a sleeve joins its shirt and the gap between two legs joins the pavement.

use std::array::from_fn;
use std::sync::LazyLock;

use super::cells::{HEIGHT, Plane, WIDTH, shrink};
use crate::pixels::vector::mean_and_deviation;
use crate::pixels::{Canvas, Planes, color};

/// The estimate is made on places of 2 × 2 cells.
const COLUMNS: usize = WIDTH / 2;
const ROWS: usize = HEIGHT / 2;
const PLACES: usize = COLUMNS * ROWS;

/// The outline's half-width, as a share of the crop's width, at shares of its height.
const OUTLINE: [(f32, f32); 7] =
    [(0.0, 0.08), (0.05, 0.16), (0.13, 0.18), (0.22, 0.32), (0.5, 0.32), (0.7, 0.26), (1.0, 0.24)];

/// What counts as similar in L, a and b, in standard deviations of the crop.
const COLOR_BANDWIDTHS: [f32; 3] = [0.35, 0.5, 0.5];

/// What counts as a similar height, in rows, and how far the search goes.
const HEIGHT_BANDWIDTH: f32 = 0.15 * ROWS as f32;
const REACH: usize = 12;

const ROUNDS: usize = 2;

/// Every cell counts a little, so that no strip is ever empty.
const LEAST_WEIGHT: f32 = 0.02;

type Places = [f32; PLACES];

static UPRIGHT: LazyLock<Places> = LazyLock::new(|| {
    from_fn(|place| {
        let x = ((place % COLUMNS) as f32 + 0.5) / COLUMNS as f32 - 0.5;
        let y = ((place / COLUMNS) as f32 + 0.5) / ROWS as f32;
        let next = OUTLINE.partition_point(|&(height, _)| height < y);
        let ((top, above), (bottom, below)) = (OUTLINE[next - 1], OUTLINE[next]);
        let half_width = above + (below - above) * (y - top) / (bottom - top);
        1.0 / (1.0 + (x / half_width).powi(4))
    })
});

/// A positive weight for each cell, at most about 1.
#[inline(always)]
pub(super) fn estimate(canvas: &Canvas, lab: &mut Planes) -> Plane {
    let width = canvas.size().width;
    let outline = canvas.mask().map_or(*UPRIGHT, |mask| shrink::<4, PLACES>(mask, width));
    let prior = outline.map(|inside| 0.03 + 0.9 * inside);
    color::lab(canvas, lab);
    let colors: [Places; 3] = from_fn(|channel| {
        let means = shrink::<4, PLACES>(&lab[channel], width);
        let (mean, deviation) = mean_and_deviation(&means);
        let scale = (deviation.hypot(1.0) * COLOR_BANDWIDTHS[channel]).recip();
        means.map(|value| (value - mean) * scale)
    });
    let mut guess = prior;
    for _ in 0..ROUNDS {
        let votes = mean_over_similar(&colors, &guess);
        for ((guess, vote), prior) in guess.iter_mut().zip(votes).zip(prior) {
            let (person, background) = (vote * prior.sqrt(), (1.0 - vote) * (1.0 - prior).sqrt());
            *guess = person / (person + background);
        }
    }
    enlarge(&guess)
}

#[inline(always)]
fn mean_over_similar([l, a, b]: &[Places; 3], guess: &Places) -> Places {
    const LANES: usize = 16;
    let mut means = [0.0; PLACES];
    let heights: Places = from_fn(|place| (place / COLUMNS) as f32 / HEIGHT_BANDWIDTH);
    for (run, means) in means.as_chunks_mut::<LANES>().0.iter_mut().enumerate() {
        let [own_l, own_a, own_b, own_y] =
            [l, a, b, &heights].map(|channel| channel.as_chunks::<LANES>().0[run]);
        let first_row = (run * LANES / COLUMNS).saturating_sub(REACH);
        let last_row = (((run + 1) * LANES - 1) / COLUMNS + REACH).min(ROWS - 1);
        let (mut votes, mut totals) = ([0.0; LANES], [0.0; LANES]);
        for other in first_row * COLUMNS..(last_row + 1) * COLUMNS {
            let (l, a, b, y, guess) = (l[other], a[other], b[other], heights[other], guess[other]);
            for lane in 0..LANES {
                let [l, a, b, y] =
                    [own_l[lane] - l, own_a[lane] - a, own_b[lane] - b, own_y[lane] - y];
                let similarity = bell(l * l + a * a + b * b + y * y);
                votes[lane] += similarity * guess;
                totals[lane] += similarity;
            }
        }
        *means = from_fn(|lane| votes[lane] / totals[lane]);
    }
    means
}

/// Close to `exp(-square / 2)`. The floor keeps the result out of the slow subnormal range.
#[inline(always)]
fn bell(square: f32) -> f32 {
    let base = 1.0 - square * (1.0 / 32.0);
    let base = if base > 0.125 { base } else { 0.125 };
    let fourth = (base * base) * (base * base);
    (fourth * fourth) * (fourth * fourth)
}

/// Bilinear interpolation from places to cells.
#[inline(always)]
fn enlarge(guess: &Places) -> Plane {
    let nearest_two = |cell: usize, places: usize| {
        let own = cell / 2;
        (
            own,
            if cell.is_multiple_of(2) { own.saturating_sub(1) } else { (places - 1).min(own + 1) },
        )
    };
    from_fn(|cell| {
        let (column, next_column) = nearest_two(cell % WIDTH, COLUMNS);
        let (row, next_row) = nearest_two(cell / WIDTH, ROWS);
        let along = |row: usize| {
            0.75 * guess[row * COLUMNS + column] + 0.25 * guess[row * COLUMNS + next_column]
        };
        LEAST_WEIGHT + 0.75 * along(row) + 0.25 * along(next_row)
    })
}

#[cfg(test)]
mod tests {
    use reid_core::Image;

    use super::*;
    use crate::pixels::Size;

    fn weights_of(image: &Image) -> Plane {
        let mut canvas = Canvas::default();
        canvas.draw(image.view(), Size::STANDARD).unwrap();
        estimate(&canvas, &mut Planes::default())
    }

    #[test]
    fn color_overrules_the_outline() {
        // Someone who stands to the left of the middle.
        let paint = |x, _| if (8..28).contains(&x) { [200, 30, 30] } else { [90, 120, 90] };
        let weights = weights_of(&Image::from_fn(48, 128, paint).unwrap());
        let row = &weights[24 * WIDTH..][..WIDTH];
        assert!(row[6] > 1.5 * row[WIDTH - 1 - 6], "{row:?}");
    }

    #[test]
    fn a_mask_replaces_the_outline() {
        let mask = (0..48 * 128).map(|pixel| u8::from(pixel % 48 < 12)).collect();
        let image = Image::from_fn(48, 128, |_, _| [80; 3]).unwrap().with_mask(mask).unwrap();
        let weights = weights_of(&image);
        assert!(weights[24 * WIDTH + 1] > 5.0 * weights[24 * WIDTH + 12]);
    }

    #[test]
    fn the_bell_is_nearly_gaussian() {
        for square in [0.0_f32, 0.5, 2.0, 6.0, 20.0, 500.0] {
            assert!((bell(square) - (-square / 2.0).exp()).abs() < 0.02);
        }
    }
}
