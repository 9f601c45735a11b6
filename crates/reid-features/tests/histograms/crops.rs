//! Pictures to describe.

use reid_core::Image;
use reid_linalg::Rng;

/// Rectangles of random colors, some of them noisy, so that there are edges, flat parts and ties.
pub(crate) fn patchwork(seed: u64, width: usize, height: usize) -> Image {
    let mut rng = Rng::new(seed);
    let (across, down) = (3 + rng.below(14), 3 + rng.below(20));
    let paints: Vec<([usize; 3], usize)> =
        (0..97).map(|_| ([0; 3].map(|_| rng.below(256)), [1, 4, 30, 120][rng.below(4)])).collect();
    let color = |x: usize, y: usize| {
        let (base, noise) = paints[(x / across + 13 * (y / down)) % paints.len()];
        base.map(|level| (level + rng.below(noise)).saturating_sub(noise / 2).min(255) as u8)
    };
    Image::from_fn(width, height, color).unwrap()
}

/// A [`patchwork`] that has an ellipse for a mask if the seed is odd.
pub(crate) fn random(seed: u64, width: usize, height: usize) -> Image {
    let image = patchwork(seed, width, height);
    if seed.is_multiple_of(2) {
        return image;
    }
    let mut rng = Rng::stream(seed, 1);
    let [center_x, center_y, radius] = [0; 3].map(|_| rng.uniform(0.35..0.55));
    masked(image, |x, y| {
        (x as f64 / width as f64 - center_x).hypot(y as f64 / height as f64 - center_y) < radius
    })
}

pub(crate) fn masked(image: Image, is_person: impl Fn(usize, usize) -> bool) -> Image {
    let (width, area) = (image.width(), image.width() * image.height());
    image
        .with_mask((0..area).map(|at| u8::from(is_person(at % width, at / width))).collect())
        .unwrap()
}

pub(crate) fn pixel(image: &Image, x: usize, y: usize) -> [u8; 3] {
    image.rgb().as_chunks().0[y * image.width() + x]
}
