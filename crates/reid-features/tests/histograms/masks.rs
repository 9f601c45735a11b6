//! A mask leaves the background out.

use reid_core::Image;
use reid_features::Whsv;

use crate::{NAMES, crops, describe, named, relative_error};

/// One person in columns 16 to 31, before a background that changes from 8 columns further out.
fn before_background(seed: u64) -> Image {
    let (person, background) = (crops::patchwork(0, 48, 128), crops::patchwork(seed, 48, 128));
    let source = |x| if (8..40).contains(&x) { &person } else { &background };
    Image::from_fn(48, 128, |x, y| crops::pixel(source(x), x, y)).unwrap()
}

fn with_mask(image: Image) -> Image {
    crops::masked(image, |x, _| (16..32).contains(&x))
}

#[test]
fn local_descriptors_ignore_the_background() {
    let [first, second] = [1, 2].map(before_background);
    let masked = [first.clone(), second.clone()].map(with_mask);
    // LOMO's patterns reach 20 pixels at its smallest scale, so only its colors are local.
    for (name, local) in [
        ("dense", 10_075),
        ("dense-color", 1302),
        ("dch", 4464),
        ("msch", 6696),
        ("lomo-plain", 20_480),
    ] {
        let extractor = named(name);
        let start = |image| describe(&extractor, image)[..local].to_vec();
        assert!(start(&first) != start(&second), "{name}");
        assert!(start(&masked[0]) == start(&masked[1]), "{name}");
    }
}

#[test]
fn a_mask_that_is_full_or_empty_counts_as_none() {
    let image = crops::patchwork(3, 50, 110);
    for (name, extractor) in NAMES.map(|name| (name, named(name))) {
        let plain = describe(&extractor, &image);
        for everywhere in [false, true] {
            let masked = crops::masked(image.clone(), |_, _| everywhere);
            assert!(describe(&extractor, &masked) == plain, "{name}");
        }
        let half = crops::masked(image.clone(), |x, _| x < 25);
        assert!(relative_error(&describe(&extractor, &half), &plain) > 0.02, "{name}");
    }
}

#[test]
fn whsv_finds_the_parts_of_a_person_who_stands_to_one_side() {
    let [green, red, blue, yellow] = [[0, 200, 0], [200, 0, 0], [0, 0, 200], [200, 200, 0]];
    let is_person =
        |x: usize, y: usize| if y < 32 { (16..20).contains(&x) } else { (8..28).contains(&x) };
    let color = |x, y| match y {
        _ if !is_person(x, y) => green,
        ..32 => yellow,
        32..80 => red,
        _ => blue,
    };
    let image = crops::masked(Image::from_fn(48, 128, color).unwrap(), is_person);
    let row = describe(&Whsv::new(), &image);
    let hues = |part: usize| (0..16).filter(|bin| row[36 * part + bin] > 0.0).collect::<Vec<_>>();
    assert_eq!((hues(0), hues(1)), (vec![0], vec![10]), "a red torso and blue legs");
    assert!((row[0] - row[36 + 10]).abs() < 1e-6, "both parts have 48 rows and one axis");
}
