//! Descriptors are a stored format. If one of these fails, saved models and galleries no longer fit
//! the code: keep the old numbers, and give the new ones a new state version.

use reid_core::Image;

use crate::{NAMES, crops, describe, length, named};

/// Enough for a few pixels to change bins, as other processors' rounding can make them.
const TOLERANCE: f64 = 0.005;

/// Each line has a name, `plain` or `masked`, and a [`sketch`].
const SKETCHES: &str = include_str!("golden.txt");

fn is_person(x: usize, y: usize) -> bool {
    match y {
        ..24 => x.abs_diff(27).pow(2) + y.abs_diff(14).pow(2) < 90,
        24..75 => (12..44).contains(&x),
        _ => (2..13).contains(&x.abs_diff(27)),
    }
}

/// A figure in a striped shirt, at a size that needs scaling.
fn figure() -> Image {
    let color = |x: usize, y: usize| {
        let base = match y {
            _ if !is_person(x, y) => [40 + 2 * x, 190 - y, 90 + (x * y) % 40],
            ..24 => [205, 160, 130],
            24..75 if (y + x / 4) % 9 < 4 => [180, 30, 45],
            24..75 => [225, 220, 200],
            _ => [25, 35, y - 10],
        };
        let grain = |channel: usize| (7 * x * x + 13 * y * y + x * y + 5 * channel * y) % 23;
        [0, 1, 2].map(|channel| (base[channel] + grain(channel)) as u8)
    };
    Image::from_fn(57, 139, color).unwrap()
}

/// The length of `row`, and 7 sums with scrambled signs. A change of length d in any columns moves
/// each sum by about d.
fn sketch(row: &[f32]) -> Vec<f64> {
    let signed_sum = |bit: u32| {
        let terms = row.iter().zip(1_u64..).map(|(&value, column)| {
            let hash = column.wrapping_mul(0x9e37_79b9_7f4a_7c15);
            let hash = (hash ^ (hash >> 31)).wrapping_mul(0xbf58_476d_1ce4_e5b9);
            f64::from(if (hash >> bit) & 1 == 1 { value } else { -value })
        });
        terms.sum::<f64>()
    };
    [length(row.iter().map(|&value| value.into()))]
        .into_iter()
        .chain((57..64).map(signed_sum))
        .collect()
}

#[test]
fn descriptors_are_what_they_were() {
    let mut changed = Vec::new();
    for name in NAMES.into_iter().chain(["gog", "fusion-full"]) {
        let extractor = named(name);
        for (variant, image) in
            [("plain", figure()), ("masked", crops::masked(figure(), is_person))]
        {
            let (label, now) =
                (format!("{name} {variant} "), sketch(&describe(&extractor, &image)));
            let line = SKETCHES.lines().find_map(|line| line.strip_prefix(&label));
            let stored = line
                .unwrap_or_default()
                .split_whitespace()
                .map(|text| text.parse::<f64>().unwrap());
            let agreeing =
                stored.zip(&now).filter(|(old, new)| (old - *new).abs() < TOLERANCE * now[0]);
            if agreeing.count() != now.len() {
                let numbers: Vec<_> = now.iter().map(|value| format!("{value:.5}")).collect();
                changed.push(label + &numbers.join(" "));
            }
        }
    }
    assert!(changed.is_empty(), "these are now:\n{}", changed.join("\n"));
}
