use std::ops::Range;

use approx::assert_relative_eq;
use proptest::prelude::*;
use proptest::test_runner::RngSeed;
use reid_core::{Component, Context, Extractor, FeaturePool, Image, Matrix, Registry, Rows};
use reid_linalg::Rng;

use super::virtual_samples::warp;
use super::{FeatureKind, Pool, PoolFeature, VirtualSamples, sigma_points};

const KINDS: [FeatureKind; 4] =
    [FeatureKind::Haar, FeatureKind::SigmaPoints, FeatureKind::Lbp, FeatureKind::Hog];

fn noise(seed: u64) -> Image {
    let mut rng = Rng::new(seed);
    let mut level = |most: usize| rng.below(most) as u8;
    let pixels = (0..48 * 128).flat_map(|at| [level(100) + (at / 48) as u8, level(256), level(60)]);
    Image::new(pixels.collect(), 48, 128).unwrap()
}

fn every_kind(count: usize) -> Pool {
    let pools = KINDS.into_iter().map(|kind| Pool::random(kind, count, 3).unwrap());
    pools.reduce(|all, next| all.join(next).unwrap()).unwrap()
}

fn describe(extractor: &dyn Extractor, crop: &Image) -> Vec<f32> {
    extractor.extract(&[crop.view()], &Context::new()).unwrap().into_vec()
}

fn colors(crop: &Image, columns: Range<usize>, rows: Range<usize>) -> Vec<Vec<f64>> {
    let color = |at: usize| crop.rgb()[3 * at..][..3].iter().map(|&level| level.into()).collect();
    rows.flat_map(|y| columns.clone().map(move |x| y * 48 + x)).map(color).collect()
}

/// The mean of `points`, and their scatter over `divisor`, row after row.
fn moments(points: &[Vec<f64>], divisor: f64) -> (Vec<f64>, Vec<f64>) {
    let dim = points[0].len();
    let mean: Vec<f64> =
        (0..dim).map(|i| points.iter().map(|p| p[i]).sum::<f64>() / points.len() as f64).collect();
    let scatter = |i: usize, j: usize| -> f64 {
        points.iter().map(|p| (p[i] - mean[i]) * (p[j] - mean[j])).sum()
    };
    let covariance = (0..dim * dim).map(|at| scatter(at / dim, at % dim) / divisor).collect();
    (mean, covariance)
}

fn moments_of_sigma_points(points: &[f32], dim: usize) -> (Vec<f64>, Vec<f64>) {
    let widened = points.chunks(dim).map(|point| point.iter().map(|&x| x.into()).collect());
    moments(&widened.collect::<Vec<_>>(), 4.0)
}

proptest! {
    #![proptest_config(ProptestConfig {
        cases: 32,
        rng_seed: RngSeed::Fixed(1),
        ..ProptestConfig::default()
    })]

    #[test]
    fn sigma_points_give_back_their_mean_and_covariance(
        seed in any::<u64>(),
        dim in 1..8_usize,
        count in 2..20_usize,
    ) {
        let mut rng = Rng::new(seed);
        let cloud: Vec<Vec<f64>> =
            (0..count).map(|_| (0..dim).map(|_| 1.0 + rng.normal()).collect()).collect();
        let (mean, covariance) = moments(&cloud, count as f64);
        let narrowed = |values: &[f64]| values.iter().map(|&x| x as f32).collect::<Vec<_>>();
        let matrix = Matrix::new(narrowed(&covariance), dim).unwrap();
        let points = sigma_points(&narrowed(&mean), matrix.view()).unwrap();
        prop_assert_eq!(points.nrows(), 2 * dim + 1);
        let back = moments_of_sigma_points(points.as_slice(), dim);
        assert_relative_eq!(back.0[..], mean[..], epsilon = 1e-5);
        assert_relative_eq!(back.1[..], covariance[..], epsilon = 1e-4);
    }

    #[test]
    fn haar_features_equal_direct_sums(seed in any::<u64>()) {
        let pool = Pool::random(FeatureKind::Haar, 5, seed).unwrap().with_raw_colors(true);
        let crop = noise(seed);
        for (feature, value) in pool.features().iter().zip(describe(&pool, &crop)) {
            let (columns, Range { start, end }) = (feature.columns(48), feature.rows(128));
            let brightness = |rows| {
                let levels = colors(&crop, columns.clone(), rows).concat();
                levels.iter().sum::<f64>() / levels.len() as f64
            };
            let middle = (start + end) / 2;
            let direct = brightness(start..middle) - brightness(middle..end);
            assert_relative_eq!(f64::from(value), direct, epsilon = 1e-4);
        }
    }

    #[test]
    fn sigma_features_hold_their_rectangles_moments(seed in any::<u64>()) {
        let pool = Pool::random(FeatureKind::SigmaPoints, 5, seed).unwrap().with_raw_colors(true);
        let crop = noise(seed);
        for (feature, points) in pool.features().iter().zip(describe(&pool, &crop).chunks(21)) {
            let pixels = colors(&crop, feature.columns(48), feature.rows(128));
            let (mean, mut covariance) = moments(&pixels, pixels.len() as f64);
            covariance.iter_mut().step_by(4).for_each(|variance| *variance += 1.0);
            let back = moments_of_sigma_points(points, 3);
            assert_relative_eq!(back.0[..], mean[..], epsilon = 1e-3);
            assert_relative_eq!(back.1[..], covariance[..], epsilon = 1e-2);
        }
    }
}

#[test]
fn sigma_points_refuse_what_is_no_covariance() {
    let refusal = |mean: &[f32], values: &[f32]| {
        sigma_points(mean, Rows::new(values, 2).unwrap()).unwrap_err().to_string()
    };
    assert!(refusal(&[0.0; 2], &[1.0, 2.0, 2.0, 1.0]).contains("negative eigenvalue"));
    assert!(refusal(&[0.0; 3], &[1.0, 0.0, 0.0, 1.0]).contains("3 numbers"));
    assert!(refusal(&[f32::NAN; 2], &[1.0, 0.0, 0.0, 1.0]).contains("mean"));
}

#[test]
fn hog_finds_the_direction_of_a_ramp() {
    let pool = Pool::random(FeatureKind::Hog, 1, 0).unwrap();
    let across = describe(&pool, &Image::from_fn(48, 128, |x, _| [5 * x as u8; 3]).unwrap());
    let down = describe(&pool, &Image::from_fn(48, 128, |_, y| [2 * y as u8; 3]).unwrap());
    // 0° is a bin's center, and 90° lies midway between two.
    let half = 0.125_f32.sqrt();
    let expected =
        [[0.5, 0., 0., 0., 0., 0., 0., 0., 0.], [0., 0., 0., 0., half, half, 0., 0., 0.]];
    assert_relative_eq!(across[..], expected[0].repeat(4)[..], epsilon = 1e-3);
    assert_relative_eq!(down[..], expected[1].repeat(4)[..], epsilon = 1e-3);
}

#[test]
fn lbp_sees_only_its_rectangle_and_has_unit_length() {
    let (pool, crop) = (Pool::random(FeatureKind::Lbp, 1, 0).unwrap(), noise(1));
    let rows = pool.features()[0].rows(128);
    let blanked = Image::from_fn(48, 128, |x, y| match y + 3 < rows.start || y > rows.end + 3 {
        true => [0; 3],
        false => crop.rgb().as_chunks().0[y * 48 + x],
    });
    let histogram = describe(&pool, &crop);
    assert_eq!(histogram, describe(&pool, &blanked.unwrap()));
    assert_ne!(histogram, describe(&pool, &noise(2)));
    assert_relative_eq!(histogram.iter().map(|x| x * x).sum::<f32>(), 1.0, epsilon = 1e-5);
}

#[test]
fn a_color_cast_moves_features_far_less_than_it_moves_raw_ones() {
    let crop = noise(1);
    let cast = crop.rgb().iter().zip([0.6, 0.9, 1.0].iter().cycle());
    let cast = Image::new(cast.map(|(&x, gain)| (f32::from(x) * gain) as u8).collect(), 48, 128);
    let cast = cast.unwrap();
    let change = |pool: Pool| {
        let pairs = describe(&pool, &crop).into_iter().zip(describe(&pool, &cast));
        pairs.map(|(before, after)| (before - after).abs()).sum::<f32>()
    };
    assert!(change(Pool::new()) < 0.25 * change(Pool::new().with_raw_colors(true)));
}

#[test]
fn a_seed_fixes_the_features_and_they_keep_off_the_border() {
    let of_seed = |seed| Pool::random(FeatureKind::Haar, 20, seed).unwrap().features().to_vec();
    assert_eq!(of_seed(1), of_seed(1));
    assert_ne!(of_seed(1), of_seed(2));
    let is_inside = |feature: &PoolFeature| {
        let (columns, rows) = (feature.columns(48), feature.rows(128));
        columns.start >= 8 && columns.end <= 40 && rows.start >= 8 && rows.end <= 120
    };
    assert!(every_kind(500).features().iter().all(is_inside));
}

#[test]
fn a_selection_gives_the_chosen_blocks_in_order() {
    let (pool, crop) = (every_kind(3), noise(1));
    let all = describe(&pool, &crop);
    for blocks in [&[10, 0, 4, 7][..], &[1], &[5], &[6], &[11]] {
        let expected: Vec<f32> =
            blocks.iter().flat_map(|&block| all[pool.layout().range(block)].to_vec()).collect();
        assert_eq!(describe(&*pool.select(blocks).unwrap(), &crop), expected);
    }
}

#[test]
fn a_saved_pool_gives_the_same_features() {
    let mut registry = Registry::new();
    super::register(&mut registry);
    let pool = every_kind(3).with_raw_colors(true);
    let loaded = registry.load_extractor(&pool.to_state().unwrap()).unwrap();
    assert_eq!(describe(&*loaded, &noise(1)), describe(&pool, &noise(1)));
}

#[test]
fn flat_gray_and_tiny_crops_give_finite_features() {
    let gray = Image::from_fn(48, 128, |x, y| [(x * y) as u8; 3]).unwrap();
    let flat = |level, side| Image::from_fn(side, side, |_, _| [level; 3]).unwrap();
    for crop in [gray, flat(0, 64), flat(255, 64), flat(9, 1)] {
        for raw_colors in [false, true] {
            let values = describe(&every_kind(20).with_raw_colors(raw_colors), &crop);
            assert!(values.iter().all(|value| value.is_finite()));
        }
    }
}

#[test]
fn bad_pools_are_refused() {
    assert!(Pool::random(FeatureKind::Haar, 0, 0).is_err());
    assert!(Pool::random(FeatureKind::Haar, usize::MAX, 0).is_err());
    assert!(Pool::new().join(Pool::new().with_raw_colors(true)).is_err());
    assert!(every_kind(1).select(&[4]).unwrap_err().to_string().contains("no feature 4"));
}

#[test]
fn a_warp_moves_pixels_and_mask_as_its_geometry_says() {
    let dot = |at: (usize, usize)| {
        let image = Image::from_fn(9, 9, |x, y| [255 * u8::from((x, y) == at); 3]).unwrap();
        let mask = image.rgb().iter().step_by(3).copied().collect();
        image.with_mask(mask).unwrap()
    };
    let moved = |shift, scale, angle| warp(&dot((6, 4)), shift, scale, angle).unwrap();
    assert_eq!(moved([0.0; 2], 1.0, 0.0), dot((6, 4)));
    assert_eq!(moved([1.0 / 9.0, -2.0 / 9.0], 1.0, 0.0), dot((7, 2)));
    assert_eq!(moved([0.0; 2], 0.5, 0.0), dot((5, 4)));
    assert_eq!(moved([0.0; 2], 1.0, std::f32::consts::FRAC_PI_2), dot((4, 6)));
}

#[test]
fn virtual_samples_follow_their_seed_and_settings() {
    let crop = noise(1);
    let copies = |settings: VirtualSamples, seed| -> Vec<Image> {
        settings.generate(crop.view(), seed).unwrap().take(4).collect()
    };
    let usual = VirtualSamples::new();
    assert_eq!(copies(usual, 1), copies(usual, 1));
    assert_ne!(copies(usual, 1)[2], copies(usual, 2)[2]);
    let still = usual.with_shift(0.0).with_scaling(0.0).with_rotation(0.0).with_mirroring(false);
    assert!(copies(still, 1).iter().all(|copy| *copy == crop));
    let error = usual.with_shift(f64::NAN).generate(crop.view(), 0).err().unwrap();
    assert!(error.to_string().contains("`shift`"));
}
