mod twin;

use reid_core::Image;

use super::*;
use crate::covariance::gog::twin::{drawn, largest_error, naive};

/// Blotches of many colors, with no symmetry.
fn blotches() -> Image {
    let paint = |x: usize, y: usize| {
        let seed = (x / 5 * 31 + y / 7 * 17 + 3).pow(2);
        [seed % 251, seed * 7 % 241, (seed + x * y) % 239].map(|level| level as u8)
    };
    Image::from_fn(48, 128, paint).unwrap()
}

fn describe(fusion: &Fusion, image: &Image) -> Vec<f32> {
    fusion.extract(&[image.view()], &Context::new()).unwrap().into_vec()
}

fn gap(a: impl IntoIterator<Item = f32>, b: &[f32]) -> f32 {
    a.into_iter().zip(b).map(|(a, b)| (a - b).powi(2)).sum::<f32>().sqrt()
}

#[test]
fn every_group_matches_the_naive_descriptor() {
    let mask = (0..48 * 128).map(|at| u8::from(at % 48 > 6 + at / 48 / 5)).collect();
    let dim = |x: usize, y: usize| [(x * y % 23) as u8, (x + y / 3) as u8, (y % 17) as u8];
    let crops =
        [blotches(), blotches().with_mask(mask).unwrap(), Image::from_fn(48, 128, dim).unwrap()];
    for (number, image) in crops.iter().enumerate() {
        let (canvas, row) = (drawn(image), describe(&Fusion::full(), image));
        let weights = twin::weights(&canvas);
        let mut rest = &row[..];
        let mut check = |group: &str, expected: Vec<f64>, tolerance: f64| {
            let error = largest_error(rest.split_off(..expected.len()).unwrap(), &expected);
            assert!(error < tolerance, "{group} of crop {number} is off by {error}");
        };
        check("relative color", twin::relative_color(&canvas, &weights), 1e-3);
        check("HSV", twin::hsv_color(&canvas, &weights), 1e-3);
        check("tiles", twin::tiles(&canvas), 1e-4);
        check("texture", twin::texture(&canvas, &weights), 1e-3);
        for space in [GogColor::Rgb, GogColor::Lab, GogColor::Hsv, GogColor::NormalizedRg] {
            check("GOG", naive(&canvas, space, |x, y| weights[y / 2][x / 2]), 5e-3);
        }
        assert!(rest.is_empty());
    }
}

#[test]
fn mirroring_moves_each_strip_of_gog_within_itself() {
    let (fusion, image) = (Fusion::full(), blotches());
    let (row, mirrored) = (describe(&fusion, &image), describe(&fusion, &image.mirrored()));
    for (block, range) in
        fusion.layout().iter().filter(|(block, _)| block.group().starts_with("gog"))
    {
        let columns = &fusion.mirrored_columns().unwrap()[range.clone()];
        assert!(columns.iter().map(|column| column - range.start).eq(mirrored_strip(block.dim())));
        let reordered = gap(columns.iter().map(|&column| row[column]), &mirrored[range.clone()]);
        assert!(reordered < gap(row[range.clone()].to_vec(), &mirrored[range]), "{block:?}");
    }
}

#[test]
fn mirroring_reorders_the_columns() {
    let (fusion, image) = (Fusion::light(), blotches());
    let (row, mirrored) = (describe(&fusion, &image), describe(&fusion, &image.mirrored()));
    let reordered = fusion.mirrored_columns().unwrap().iter().map(|&column| row[column]);
    assert!(gap(reordered, &mirrored) < 0.01 * gap(row.clone(), &mirrored));
}

#[test]
fn flat_and_tiny_crops_give_finite_numbers() {
    for (side, level) in [(1, 0), (3, 255), (60, 128)] {
        let row =
            describe(&Fusion::light(), &Image::from_fn(side, side, |_, _| [level; 3]).unwrap());
        assert!(row.iter().all(|value| value.is_finite()));
    }
}
