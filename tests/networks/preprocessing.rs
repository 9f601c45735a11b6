//! What reaches the network, seen through one that gives its input back.

use reid::{Context, Extractor, Image, ImageView, NetworkOptions, PixelFormat, Preprocessing};

use crate::tiny::Tiny;
use crate::{assert_close, embed};

fn input_of(shape: &[i64], preprocessing: &str, crop: Image) -> Vec<f32> {
    let network = Tiny::echo(shape).open(&NetworkOptions::new()).unwrap();
    embed(&network.with_preprocessing(preprocessing.parse().unwrap()), &[crop]).into_vec()
}

fn two_pixels() -> Image {
    Image::new(vec![255, 0, 51, 0, 102, 255], 2, 1).unwrap()
}

#[test]
fn each_preprocessing_gives_its_frameworks_numbers() {
    for (name, expected) in [
        ("torchreid", [2.2489, -2.1179, -2.0357, -0.25, -0.9156, 2.64]),
        ("fast-reid", [255.0, 0.0, 0.0, 102.0, 51.0, 255.0]),
        ("clip", [1.9303, -1.7923, -1.7521, -0.2213, -0.755, 2.1459]),
        ("0.5/0.5", [1.0, -1.0, -1.0, -0.2, -0.6, 1.0]),
        ("1,0,0/1,0.5,0.1/bgr", [2.0, 10.0, 0.0, 0.8, 0.0, -1.0]),
    ] {
        assert_close(&input_of(&[1, 3, 1, 2], name, two_pixels()), &expected);
    }
}

#[test]
fn channels_may_come_last() {
    let input = input_of(&[1, 1, 2, 3], "fast-reid", two_pixels());
    assert_close(&input, &[255.0, 0.0, 51.0, 0.0, 102.0, 255.0]);
}

/// The expected levels are those of Pillow's `Image.resize`.
#[test]
fn crops_are_scaled_as_pillow_scales_them() {
    let crop = || Image::from_fn(4, 1, |x, _| [[10, 200, 40, 120][x]; 3]).unwrap();
    let cases: [(&str, &[f32]); 3] = [
        ("0/1", &[10.0, 78.0, 186.0, 120.0, 46.0, 91.0, 120.0]),
        ("0/1", &[96.0, 97.0]),
        ("0/1/bicubic", &[0.0, 73.0, 196.0, 127.0, 39.0, 90.0, 126.0]),
    ];
    for (name, expected) in cases {
        let input = input_of(&[1, 3, 1, expected.len() as i64], name, crop());
        let is_near = |(level, expected): (&f32, &f32)| (255.0 * level - expected).abs() < 1.01;
        assert!(input.iter().zip(expected).all(is_near), "{name}: {input:?}");
    }
}

#[test]
fn the_width_is_scaled_and_rounded_first_as_in_pillow() {
    let crop = Image::from_fn(2, 2, |x, y| [[[10, 200], [47, 121]][y][x]; 3]).unwrap();
    let input = input_of(&[1, 3, 4, 4], "0/1", crop);
    let levels = Vec::from_iter(input[..16].iter().map(|level| (255.0 * level).round() as u8));
    assert_eq!(levels, [10, 58, 153, 200, 19, 60, 141, 180, 38, 64, 116, 141, 47, 66, 103, 121]);
}

#[test]
fn the_callers_pixel_format_does_not_matter() {
    let network = Tiny::echo(&[1, 3, 1, 2]).open(&NetworkOptions::new()).unwrap();
    let bgra = ImageView::new(&[51, 0, 255, 9, 255, 102, 0, 0], 2, 1, PixelFormat::Bgra).unwrap();
    assert_eq!(
        network.extract(&[bgra], &Context::new()).unwrap(),
        embed(&network, &[two_pixels()])
    );
}

#[test]
fn numbers_that_would_be_misread_are_refused() {
    for (text, cause) in [
        ("123.675,116.28,103.53/58.395,57.12,57.375", "divide"),
        ("0.5/58", "divide"),
        ("0.5/0", "above 0"),
        ("nan/1", "mean"),
        ("0.5,0.5/1", "must look like"),
        ("torchreid/rgb", "must look like"),
        ("fastreid", "did you mean `fast-reid`"),
    ] {
        let error = text.parse::<Preprocessing>().unwrap_err().to_string();
        assert!(error.contains(cause), "{text}: {error}");
    }
}
