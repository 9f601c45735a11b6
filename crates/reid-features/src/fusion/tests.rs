use reid_core::Image;

use super::*;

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
