use approx::assert_relative_eq;
use reid_core::{Context, ErrorKind, Extractor, Image, Matrix, Registry, Rows, State};
use reid_linalg::{Mat, Rng};

use super::{Channel, CovarianceStripes, Gog, GogColor, RegionCovariance};

/// Blocks of color with ramps, and noise in the lower half. A formula, so that other programs can
/// draw it too.
pub(super) fn textured(variant: usize) -> Image {
    let level = |x: usize, y: usize, channel: usize| {
        let block = (x / 13 * 67 + y / 23 * 101 + variant * 37) * (channel + 2) % 170;
        let noise = if y < 64 { 0 } else { (x * x * 7 + y * y * 13 + x * y * (channel + 3)) % 31 };
        (block + noise + x * channel / 2) as u8
    };
    Image::from_fn(48, 128, |x, y| [0, 1, 2].map(|channel| level(x, y, channel))).unwrap()
}

/// Black, white, one color, gray, and the strongest gradients.
pub(super) fn awkward_crops() -> [Image; 5] {
    let pixels: [fn(usize, usize) -> [u8; 3]; 5] = [
        |_, _| [0; 3],
        |_, _| [255; 3],
        |_, _| [255, 0, 255],
        |x, y| [(x * y % 256) as u8; 3],
        |x, y| [255 * ((x / 2 + y / 2) % 2) as u8; 3],
    ];
    pixels.map(|pixel| Image::from_fn(48, 128, pixel).unwrap())
}

fn extract(extractor: &dyn Extractor, image: &Image) -> Matrix {
    extractor.extract(&[image.view()], &Context::new()).unwrap()
}

const PLAIN: [Channel; 5] = [Channel::X, Channel::Y, Channel::Red, Channel::Green, Channel::Blue];

/// The mean and covariance of the channels [`PLAIN`], by direct sums.
fn direct(image: &Image, pixels: &[(usize, usize)]) -> (Vec<f64>, Mat) {
    let value = |(x, y): (usize, usize), i: usize| match i {
        0 | 1 => [x, y][i] as f64,
        _ => image.rgb()[3 * (y * image.width() + x) + i - 2].into(),
    };
    let count = pixels.len() as f64;
    let mean: Vec<f64> =
        (0..5).map(|i| pixels.iter().map(|&at| value(at, i)).sum::<f64>() / count).collect();
    let deviations = Mat::from_fn(pixels.len(), 5, |k, i| value(pixels[k], i) - mean[i]);
    (mean, deviations.scatter() * (count - 1.0).max(1.0).recip())
}

fn assert_near(found: &[f32], expected: &Mat) {
    let found = Mat::from_rows(Rows::new(found, expected.ncols()).unwrap());
    let error = (found - expected).norm();
    assert!(error <= 2e-6 * expected.norm() + 1e-5, "off by {error} from {expected:?}");
}

#[test]
fn integral_sums_equal_direct_sums() {
    let (image, mut rng) = (textured(0), Rng::new(0));
    let regions = RegionCovariance::new(image.view(), &PLAIN).unwrap();
    let mut span = |len: usize| {
        let start = rng.below(len);
        start..start + 1 + rng.below(len - start)
    };
    let random: Vec<_> = (0..100).map(|_| (span(48), span(128))).collect();
    for (columns, rows) in random.into_iter().chain([(0..48, 0..128), (47..48, 127..128)]) {
        let pixels = rows.clone().flat_map(|y| columns.clone().map(move |x| (x, y)));
        let (mean, covariance) = direct(&image, &pixels.collect::<Vec<_>>());
        let found = regions.mean(columns.clone(), rows.clone()).unwrap();
        assert_near(&found, &Mat::from_fn(1, 5, |_, i| mean[i]));
        assert_near(regions.covariance(columns, rows).unwrap().as_slice(), &covariance);
    }
}

#[test]
fn printed_stripes_are_region_covariances() {
    use Channel::*;
    let image = textured(1);
    let channels = [Y, Lightness, LabA, LabB, GradientX, GradientY];
    let regions = RegionCovariance::new(image.view(), &channels).unwrap();
    let found = extract(&CovarianceStripes::as_printed(), &image);
    for (found, cuts) in found.row(0).chunks(36).zip([0, 18, 37, 55, 73, 91, 110, 128].windows(2)) {
        let expected = regions.covariance(0..48, cuts[0]..cuts[1]).unwrap();
        assert_near(found, &Mat::from_rows(expected.view()));
    }
}

#[test]
fn stripes_describe_the_foreground_unless_there_is_too_little() {
    let inside = |x: usize, y: usize| x < 30 && y > 23;
    let mask = (0..48 * 128).map(|at| inside(at % 48, at / 48).into()).collect();
    let image = textured(2).with_mask(mask).unwrap();
    let found = extract(&CovarianceStripes::new().with_channels(&PLAIN).unwrap(), &image);
    for (stripe, found) in found.row(0).chunks(25).enumerate() {
        let pixels =
            (8 + 16 * stripe..24 + 16 * stripe).flat_map(|y| (12..36).map(move |x| (x, y)));
        let pixels: Vec<_> = pixels.filter(|&(x, y)| stripe == 0 || inside(x, y)).collect();
        let (mean, covariance) = direct(&image, &pixels);
        let color = Mat::from_fn(5, 1, |i, _| if i < 2 { 0.0 } else { mean[i] });
        assert_near(found, &(color.gram() + &covariance).plus_diagonal(1.0));
    }
}

#[test]
fn equalization_undoes_a_change_of_brightness() {
    let dim =
        Image::new(textured(3).rgb().iter().map(|level| level / 2).collect(), 48, 128).unwrap();
    let bright = Image::new(dim.rgb().iter().map(|level| level * 2).collect(), 48, 128).unwrap();
    for equalize in [false, true] {
        let stripes = CovarianceStripes::new().with_equalization(equalize);
        assert_eq!(extract(&stripes, &dim) == extract(&stripes, &bright), equalize);
    }
}

#[test]
fn flat_and_gray_crops_give_positive_definite_stripes() {
    for stripes in [CovarianceStripes::new(), CovarianceStripes::as_printed()] {
        for image in awkward_crops() {
            for matrix in extract(&stripes, &image).row(0).chunks(36) {
                assert!(Mat::from_rows(Rows::new(matrix, 6).unwrap()).cholesky().is_ok());
            }
        }
    }
}

/// The expected numbers come from separate programs in NumPy and scikit-image.
#[test]
fn golden_descriptors() {
    let check = |extractor: &dyn Extractor, step: usize, expected: [f32; 8], tolerance: f32| {
        let row = extract(extractor, &textured(0));
        for (&found, expected) in row.row(0).iter().step_by(step).zip(expected) {
            assert_relative_eq!(found, expected, epsilon = tolerance, max_relative = 1e-4);
        }
    };
    let expected = [22.305, -16.168, 0.0, -1.4824, 1.7399, 607.0, 5.3677, -79.637];
    check(&CovarianceStripes::new(), 33, expected, 2e-3);
    let expected = [26.949, 0.0, -6.1621, -5.8453, 1.9796, 512.41, -0.73227, -182.69];
    check(&CovarianceStripes::as_printed(), 33, expected, 2e-3);
    let expected = [1.5291, 0.022537, -5.1874, 0.091636, 0.22155, 0.10285, 0.5041, 1.5153];
    check(&Gog::new(), 3783, expected, 2e-3);
}

#[test]
fn saved_extractors_give_the_same_rows() {
    let mut registry = Registry::new();
    super::register(&mut registry);
    let stripes = CovarianceStripes::as_printed().with_channels(&PLAIN).unwrap();
    let gog = Gog::new().with_colors(&[GogColor::NormalizedRg, GogColor::Hsv]).unwrap();
    let all = [&stripes.with_equalization(true) as &dyn Extractor, &CovarianceStripes::new(), &gog];
    for extractor in all {
        let loaded = registry.load_extractor(&extractor.to_state().unwrap()).unwrap();
        assert_eq!(loaded.layout(), extractor.layout());
        assert_eq!(extract(&*loaded, &textured(4)), extract(extractor, &textured(4)));
    }
    let damaged = State::new("gog", 1).with_parameter("colors", Vec::<GogColor>::new());
    assert_eq!(registry.load_extractor(&damaged).unwrap_err().kind(), ErrorKind::Damaged);
}

#[test]
fn bad_settings_and_regions_are_refused() {
    let image = textured(0);
    assert!(CovarianceStripes::new().with_channels(&[]).is_err());
    assert!(Gog::new().with_colors(&[GogColor::Lab; 2]).is_err());
    assert!(RegionCovariance::new(image.view(), &[Channel::X; 2]).is_err());
    let regions = RegionCovariance::new(image.view(), &PLAIN).unwrap();
    for (columns, rows) in [(3..3, 0..9), (0..49, 0..9), (0..9, 120..129)] {
        let error = regions.covariance(columns, rows).unwrap_err();
        assert!(error.to_string().contains("48 × 128"), "{error}");
    }
}
