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
        ("clip-reid", [1.0, -1.0, -1.0, -0.2, -0.6, 1.0]),
        ("0.5/0.5", [1.0, -1.0, -1.0, -0.2, -0.6, 1.0]),
        ("1,0,0/1,0.5,0.1/bgr", [2.0, 10.0, 0.0, 0.8, 0.0, -1.0]),
    ] {
        assert_close(&input_of(&[1, 3, 1, 2], name, two_pixels()), &expected);
        let preprocessing: Preprocessing = name.parse().unwrap();
        assert_eq!(preprocessing.to_string().parse::<Preprocessing>().unwrap(), preprocessing);
    }
}

#[test]
fn an_export_gets_the_preprocessing_of_its_makers() {
    let beginning = |operator, numbers: &[f32]| {
        Tiny::taking(&[1, 3, 8, 4])
            .weights("numbers", &[1, numbers.len() as i64, 1, 1], numbers.to_vec())
            .node(operator, &["images", "numbers"], "map", &[])
    };
    let quick_gelu = |width| {
        Tiny::taking(&[1, 3, 8, width])
            .weights("slope", &[], [1.702])
            .node("Mul", &["images", "slope"], "steep", &[])
            .node("Sigmoid", &["steep"], "gate", &[])
            .node("Mul", &["images", "gate"], "map", &[])
    };
    for (tiny, expected) in [
        (beginning("Sub", &[123.675, 116.28, 103.53]), "fast-reid"),
        (beginning("Div", &[255.0]), "fast-reid"),
        (beginning("Mul", &[1.0 / 255.0]), "fast-reid"),
        (beginning("Sub", &[0.485, 0.456, 0.406]), "0/1"),
        (beginning("Mul", &[0.5]), "torchreid"),
        (quick_gelu(4), "clip-reid"),
        (quick_gelu(8), "clip"),
    ] {
        let tiny = tiny.node("Flatten", &["map"], "flat", &[]).giving(&["flat"]);
        let network = tiny.open(&NetworkOptions::new()).unwrap();
        assert_eq!(network.preprocessing(), &expected.parse().unwrap(), "{expected}");
    }
}

#[test]
fn channels_may_come_last() {
    let input = input_of(&[1, 1, 2, 3], "fast-reid", two_pixels());
    assert_close(&input, &[255.0, 0.0, 51.0, 0.0, 102.0, 255.0]);
}

/// Each sum is that of Pillow's `Image.resize`, with level `n` counted `n % 1009 + 1` times.
#[test]
fn crops_are_scaled_as_pillow_scales_them() {
    let paint = |x: usize, y: usize| {
        [0, 90, 180].map(|start| (7 * x * x + 13 * y * y + 5 * x * y + start) as u8)
    };
    for (name, from, [width, height], expected) in [
        ("0/1", [48, 128], [126, 252], 6_115_868_743),
        ("0/1", [211, 97], [30, 40], 216_072_485),
        ("0/1/bicubic", [48, 128], [126, 252], 6_113_559_502),
        ("0/1/bicubic", [211, 97], [30, 40], 216_062_590),
    ] {
        let input = input_of(
            &[1, height, width, 3],
            name,
            Image::from_fn(from[0], from[1], paint).unwrap(),
        );
        let weighted =
            (0..).zip(input).map(|(n, level)| (n % 1009 + 1) * (255.0 * level).round() as u64);
        assert_eq!(weighted.sum::<u64>(), expected, "{name} from {from:?}");
    }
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
