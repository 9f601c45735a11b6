//! What every descriptor makes of the many ways to hand it a crop.

use reid_core::{BoundingBox, Context, ErrorKind, Extractor, Image, ImageView, PixelFormat};
use reid_features::{Concat, Dch, Dense, Lomo};

use crate::{NAMES, crops, describe, describe_view, named, relative_error};

/// The bytes of `image` with its channels in `order`, where 3 is alpha, and `padding` after rows.
fn repacked(image: &Image, order: &[usize], padding: usize) -> Vec<u8> {
    let mut bytes = Vec::new();
    for row in image.rgb().as_chunks::<3>().0.chunks(image.width()) {
        for &[r, g, b] in row {
            bytes.extend(order.iter().map(|&channel| [r, g, b, r ^ b][channel]));
        }
        bytes.extend(vec![0xa5; padding]);
    }
    bytes
}

#[test]
fn pixel_formats_and_padding_change_nothing() {
    let formats: [(_, &[usize]); 4] = [
        (PixelFormat::Rgb, &[0, 1, 2]),
        (PixelFormat::Bgr, &[2, 1, 0]),
        (PixelFormat::Rgba, &[0, 1, 2, 3]),
        (PixelFormat::Bgra, &[2, 1, 0, 3]),
    ];
    for (name, extractor) in NAMES.map(|name| (name, named(name))) {
        for (width, height, padding) in [(48, 128, 0), (48, 128, 7), (61, 97, 3)] {
            let image = crops::patchwork(1, width, height);
            let expected = describe(&extractor, &image);
            for (format, order) in formats {
                let (bytes, stride) =
                    (repacked(&image, order, padding), width * order.len() + padding);
                let view = ImageView::with_stride(&bytes, width, height, format, stride).unwrap();
                assert!(describe_view(&extractor, view) == expected, "{name}, {format:?}");
            }
        }
    }
}

#[test]
fn gray_bytes_are_three_equal_channels() {
    let levels = repacked(&crops::patchwork(2, 40, 90), &[1], 0);
    let gray = ImageView::new(&levels, 40, 90, PixelFormat::Gray).unwrap();
    let rgb = Image::from_fn(40, 90, |x, y| [levels[40 * y + x]; 3]).unwrap();
    for (name, extractor) in NAMES.map(|name| (name, named(name))) {
        assert!(describe_view(&extractor, gray) == describe(&extractor, &rgb), "{name}");
    }
}

#[test]
fn a_box_in_a_frame_is_described_like_its_copy() {
    let frame = crops::random(3, 200, 150);
    let person = frame.view().crop(BoundingBox::new(31.0, 12.0, 45.0, 120.0)).unwrap();
    for (name, extractor) in NAMES.map(|name| (name, named(name))) {
        let copy = describe(&extractor, &person.to_image());
        assert!(describe_view(&extractor, person) == copy, "{name}");
    }
}

#[test]
fn flat_tiny_and_thin_crops_give_finite_numbers() {
    let flat = [[0; 3], [128; 3], [255; 3], [255, 0, 0]];
    let mut images = flat.map(|color| Image::from_fn(48, 128, |_, _| color).unwrap()).to_vec();
    for (width, height) in [(1, 1), (2, 2), (1, 300), (700, 1)] {
        images.push(crops::patchwork(4, width, height));
    }
    images.push(Image::from_fn(48, 128, |x, y| [255 * u8::from(x + y == 0); 3]).unwrap());
    images.push(crops::masked(crops::patchwork(5, 48, 128), |x, y| x + y == 0));
    for (name, extractor) in NAMES.map(|name| (name, named(name))) {
        for (index, image) in images.iter().enumerate() {
            let row = describe(&extractor, image);
            assert_eq!(row.len(), extractor.layout().dim(), "{name}");
            assert!(row.iter().all(|value| value.is_finite()), "{name}, image {index}");
        }
    }
}

#[test]
fn a_row_depends_on_neither_its_batch_nor_the_threads() {
    let images: Vec<_> = (0..12).map(|n| crops::random(n as u64, 30 + 6 * n, 128)).collect();
    let views: Vec<_> = images.iter().map(Image::view).collect();
    for (name, extractor) in NAMES.map(|name| (name, named(name))) {
        let alone: Vec<f32> = images.iter().flat_map(|image| describe(&extractor, image)).collect();
        for threads in [1, 3] {
            let pool = rayon::ThreadPoolBuilder::new().num_threads(threads).build().unwrap();
            let together = pool.install(|| extractor.extract(&views, &Context::new())).unwrap();
            assert!(together.as_slice() == alone, "{name}, {threads} threads");
        }
        assert_eq!(extractor.extract(&[], &Context::new()).unwrap().nrows(), 0);
    }
}

#[test]
fn mirrored_columns_equal_the_descriptor_of_the_mirrored_crop() {
    let both = Concat::new().with(Dch::new(), 1.0).with(Dense::new(), 2.0);
    let extractors = ["dense", "dense-color", "dch", "msch"].map(named);
    for extractor in extractors.iter().map(|boxed| &**boxed).chain([&both as &dyn Extractor]) {
        for seed in 0..4 {
            let image = crops::random(seed, 48, 128);
            let row = describe(extractor, &image);
            let moved: Vec<f32> =
                extractor.mirrored_columns().unwrap().iter().map(|&column| row[column]).collect();
            let mirrored = describe(extractor, &image.mirrored());
            assert!(relative_error(&moved, &mirrored) < 2e-3, "{extractor:?}, seed {seed}");
        }
    }
}

#[test]
fn a_grid_that_is_not_symmetric_offers_no_mirrored_columns() {
    assert!(Dch::new().with_size(50, 128).unwrap().mirrored_columns().is_none());
    assert!(Dense::new().with_size(50, 128).unwrap().mirrored_columns().is_none());
    assert!(Concat::new().with(Lomo::plain(), 1.0).mirrored_columns().is_none());
}

#[test]
fn a_part_that_cannot_be_mirrored_keeps_its_place_beside_one_that_can() {
    let both = Concat::new().with(Lomo::plain(), 1.0).with(Dch::new(), 1.0);
    let (image, first) = (crops::random(0, 48, 128), Lomo::plain().layout().dim());
    let row = describe(&both, &image);
    let moved = Vec::from_iter(both.mirrored_columns().unwrap().iter().map(|&column| row[column]));
    assert_eq!(moved[..first], row[..first]);
    assert!(relative_error(&moved[first..], &describe(&both, &image.mirrored())[first..]) < 2e-3);
}

#[test]
fn impossible_sizes_are_refused_by_name() {
    assert!(Dense::new().with_size(15, 128).unwrap_err().to_string().contains("width"));
    assert!(Dch::new().with_size(48, 5000).unwrap_err().to_string().contains("height"));
    assert!(Lomo::new().with_size(39, 128).unwrap_err().to_string().contains("width"));

    let images = [crops::patchwork(0, 4, 4), crops::patchwork(0, 70_000, 1)];
    let error =
        Dch::new().extract(&images.each_ref().map(Image::view), &Context::new()).unwrap_err();
    assert_eq!(error.kind(), ErrorKind::LimitExceeded);
    assert!(error.to_string().contains("image 1"), "{error}");
}
