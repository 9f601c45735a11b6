use std::io::Cursor;

use image::codecs::jpeg::JpegEncoder;
use image::{DynamicImage, GrayImage, ImageEncoder, ImageFormat, Rgb, RgbImage, RgbaImage};
use proptest::prelude::*;
use reid_core::ErrorKind::{Cancelled, Damaged, InvalidInput, Io, LimitExceeded, Unsupported};
use reid_core::{CancelToken, Context, Image, Label};

use super::{Folder, assert_fails, mutations, seeded};
use crate::{Dataset, Scene, decode_image, encode_png, read_image, write_png};

const LOSSLESS: [ImageFormat; 5] =
    [ImageFormat::Png, ImageFormat::Bmp, ImageFormat::WebP, ImageFormat::Tiff, ImageFormat::Pnm];

fn picture() -> RgbImage {
    RgbImage::from_fn(16, 24, |x, y| Rgb([15 * x as u8, 10 * y as u8, 90]))
}

fn encode(image: impl Into<DynamicImage>, format: ImageFormat) -> Vec<u8> {
    let mut file = Cursor::new(Vec::new());
    image.into().write_to(&mut file, format).unwrap();
    file.into_inner()
}

#[test]
fn formats_are_recognized_by_content() {
    let folder = Folder::new();
    for (format, name) in LOSSLESS.into_iter().zip(["a.jpg", "b.PNG", "c", "d.dat", "e.bmp"]) {
        let path = folder.write(&format!("ann/{name}"), encode(picture(), format));
        assert_eq!(read_image(path).unwrap().rgb(), picture().as_raw(), "{format:?}");
    }
    folder.write("ann/notes.txt", "BMX riders, P1 to P6");
    assert_eq!(Dataset::open(folder.path("")).unwrap().len(), LOSSLESS.len());
}

#[test]
fn gray_deep_palette_and_alpha_files_look_as_in_a_viewer() {
    let pixels = |file: Vec<u8>| decode_image(&file).unwrap().rgb().to_vec();
    let gray = GrayImage::from_raw(2, 1, vec![10, 200]).unwrap();
    assert_eq!(pixels(encode(gray, ImageFormat::Png)), [10, 10, 10, 200, 200, 200]);

    let deep = DynamicImage::from(picture()).into_rgb16();
    assert_eq!(pixels(encode(deep, ImageFormat::Png)), picture().into_raw());

    let mut indexed = Vec::new();
    image::codecs::bmp::BmpEncoder::new(&mut indexed)
        .encode_with_palette(
            &[1, 0],
            2,
            1,
            image::ExtendedColorType::L8,
            Some(&[[1, 2, 3], [9, 8, 7]]),
        )
        .unwrap();
    assert_eq!(pixels(indexed), [9, 8, 7, 1, 2, 3]);

    let alpha = RgbaImage::from_raw(3, 1, vec![9, 8, 7, 255, 9, 8, 7, 0, 0, 55, 255, 51]).unwrap();
    assert_eq!(pixels(encode(alpha, ImageFormat::Png)), [9, 8, 7, 255, 255, 255, 204, 215, 255]);
}

#[test]
fn an_exif_rotation_is_applied() {
    // One tag, the orientation, which says: turn a quarter clockwise.
    let exif = b"MM\0\x2A\0\0\0\x08\0\x01\x01\x12\0\x03\0\0\0\x01\0\x06\0\0\0\0\0\0";
    let mut file = Vec::new();
    let mut encoder = JpegEncoder::new_with_quality(&mut file, 100);
    encoder.set_exif_metadata(exif.to_vec()).unwrap();
    image::imageops::rotate270(&picture()).write_with_encoder(encoder).unwrap();

    let upright = decode_image(&file).unwrap();
    assert_eq!((upright.width(), upright.height()), (16, 24));
    assert!(upright.rgb().iter().zip(picture().iter()).all(|(a, b)| a.abs_diff(*b) < 6));
}

#[test]
fn a_file_that_is_cut_short_is_refused() {
    for format in [ImageFormat::Jpeg, ImageFormat::Png, ImageFormat::Bmp, ImageFormat::Pnm] {
        let file = encode(picture(), format);
        assert_fails(decode_image(&file[..file.len() - 30]), Damaged, &["damaged"]);
    }
    let padded = [encode(picture(), ImageFormat::Jpeg), vec![0; 100]].concat();
    assert_eq!(decode_image(&padded).unwrap().height(), 24);
    assert_fails(decode_image(b""), Damaged, &["empty"]);
    assert_fails(decode_image(b"GIF89a and so on"), Damaged, &["JPEG, PNG"]);
}

#[test]
fn a_jpeg_that_was_closed_after_the_cut_is_refused_and_a_gray_one_is_not() {
    let crop = Scene::new().draw(0, 0, 0).unwrap();
    let file = encode(RgbImage::from_raw(48, 128, crop.rgb().into()).unwrap(), ImageFormat::Jpeg);
    for percent in [50, 70, 90] {
        let closed = [&file[..file.len() * percent / 100], &[0xFF, 0xD9]].concat();
        assert_fails(decode_image(&closed), Damaged, &["cut short"]);
    }
    let gray = encode(RgbImage::from_pixel(48, 128, Rgb([128; 3])), ImageFormat::Jpeg);
    assert_eq!(decode_image(&gray).unwrap().rgb()[..3], [128; 3]);
}

/// A BigTIFF of one pixel, whose samples are all 7.
fn big_tiff(photometric: u64, samples: u64) -> Vec<u8> {
    let tags = [
        (256_u16, 1),
        (257, 1),
        (258, 8),
        (262, photometric),
        (273, 16),
        (277, samples),
        (279, samples),
    ];
    let mut file =
        [*b"II+\0\x08\0\0\0", 24_u64.to_le_bytes(), [7; 8], 7_u64.to_le_bytes()].concat();
    for (tag, value) in tags {
        file.extend(
            [&tag.to_le_bytes()[..], &[3, 0], &1_u64.to_le_bytes(), &value.to_le_bytes()].concat(),
        );
    }
    [file, vec![0; 8]].concat()
}

#[test]
fn big_tiff_is_read_and_the_kinds_that_are_not_are_named() {
    assert_eq!(decode_image(&big_tiff(1, 1)).unwrap().rgb(), [7; 3]);
    for file in [big_tiff(3, 1), big_tiff(1, 2)] {
        assert_fails(decode_image(&file), Unsupported, &["palette", "gray with alpha", "PNG"]);
    }
}

#[test]
fn errors_keep_their_source() {
    use std::error::Error;

    let missing = read_image(Folder::new().path("absent.png")).unwrap_err();
    let cause = missing.source().unwrap().downcast_ref::<std::io::Error>();
    assert_eq!(cause.unwrap().kind(), std::io::ErrorKind::NotFound);
    let damaged = decode_image(&encode(picture(), ImageFormat::Png)[..60]).unwrap_err();
    assert!(damaged.source().unwrap().is::<image::ImageError>());
}

#[test]
fn oversized_images_are_refused() {
    let mut bmp = encode(picture(), ImageFormat::Bmp);
    bmp[18..26].copy_from_slice([30_000_u32.to_le_bytes(); 2].as_flattened());
    let mut jpeg = encode(picture(), ImageFormat::Jpeg);
    let frame = jpeg.windows(2).position(|marker| marker == [0xFF, 0xC0]).unwrap();
    jpeg[frame + 5..][..4].copy_from_slice([30_000_u16.to_be_bytes(); 2].as_flattened());
    for file in [bmp, jpeg, b"P6 30000 30000 255 ".to_vec()] {
        assert_fails(decode_image(&file), LimitExceeded, &["30000 × 30000", "limit"]);
    }
    assert_fails(decode_image(b"P5 1 70000 255 "), LimitExceeded, &["on a side"]);
}

#[test]
fn masks_follow_their_images() {
    let folder = Folder::new();
    folder.write("a.png", encode(picture(), ImageFormat::Png));
    let mask = |level| GrayImage::from_fn(16, 24, move |x, _| [level * u8::from(x > 4)].into());
    folder.write("ones.png", encode(mask(1), ImageFormat::Png));
    folder.write("lossy.jpg", encode(mask(255), ImageFormat::Jpeg));
    folder.write("small.png", encode(GrayImage::new(4, 4), ImageFormat::Png));
    let rows = "path,person,mask\na.png,1,ones.png\na.png,1,lossy.jpg\na.png,1,\na.png,1,small.png";
    let dataset = Dataset::open(folder.write("list.csv", rows)).unwrap();

    for index in [0, 1] {
        assert_eq!(dataset.image(index).unwrap().mask().unwrap(), mask(255).as_raw());
    }
    assert_eq!(dataset.image(2).unwrap().mask(), None);
    assert_fails(dataset.image(3), InvalidInput, &["list.csv, row 5", "small.png", "4 × 4"]);
    assert_eq!(dataset.without_masks().image(3).unwrap().mask(), None);
}

#[test]
fn prid_450s_opens_with_its_masks() {
    let folder = Folder::new();
    let flat = |level| Image::from_fn(2, 2, |_, _| [level, 0, 0]).unwrap();
    for (name, level) in [("a/img", 1), ("a/man", 9), ("a/seg", 0), ("b/img", 2), ("b/seg", 0)] {
        folder.write(&format!("cam_{name}_0001.png"), encode_png(&flat(level)).unwrap());
    }
    let images = Dataset::open(folder.path("")).unwrap().load(&[0, 1], &Context::new()).unwrap();
    assert_eq!(images[0], flat(1).with_mask(vec![255; 4]).unwrap());
    assert_eq!(images[1], flat(2).with_mask(vec![0; 4]).unwrap());
}

#[test]
fn an_audit_names_bad_images_and_repeats() {
    let folder = Folder::new();
    folder.write("a/1.png", encode(picture(), ImageFormat::Png));
    folder.write("a/2.jpg", "<html>404</html>");
    folder.write("b/3.bmp", encode(picture(), ImageFormat::Bmp));
    write_png(folder.path("b/4.png"), &Scene::new().draw(0, 0, 0).unwrap()).unwrap();
    let (dataset, cx) = (Dataset::open(folder.path("")).unwrap(), Context::new());
    assert_fails(dataset.load(&[0, 1, 2], &cx), Damaged, &["2.jpg"]);

    let audit = dataset.audit(&cx).unwrap();
    let [(1, error)] = audit.unreadable() else { panic!("{audit:?}") };
    assert!(error.to_string().contains("2.jpg"));
    assert_eq!((audit.readable(), audit.duplicates()), (&[0, 2, 3][..], &[(0, 2)][..]));
    assert_eq!(dataset.select(audit.readable()).load(&[0, 1, 2], &cx).unwrap().len(), 3);

    let token = CancelToken::new();
    token.cancel();
    assert_fails(dataset.audit(&cx.with_cancel_token(token)), Cancelled, &[]);
}

#[test]
fn a_written_tree_opens_as_the_same_dataset() {
    let (folder, cx) = (Folder::new(), Context::new());
    let scene = Scene::new().with_people(2).with_shots(2).with_tracks(true);
    let dataset = scene.dataset().unwrap();
    let paths = dataset.write_tree(folder.path("tree"), &cx).unwrap();
    assert_eq!(paths[7], folder.path("tree/0001/cam01/0/0001.png"));

    let (opened, all) = (Dataset::open(folder.path("tree")).unwrap(), Vec::from_iter(0..8));
    assert_eq!(opened.labels(), dataset.labels());
    assert_eq!(opened.load(&all, &cx).unwrap(), dataset.load(&all, &cx).unwrap());

    assert_eq!(dataset.write_tree(folder.path("tree"), &cx).unwrap(), paths);
    let other = scene.with_seed(1).dataset().unwrap();
    assert_fails(other.write_tree(folder.path("tree"), &cx), Io, &["already there"]);
    let escaping = other.select(&[0]).with_labels([Label::new("../x")].into_iter().collect());
    assert_fails(escaping.unwrap().write_tree(folder.path("tree"), &cx), InvalidInput, &["../x"]);
}

proptest! {
    #![proptest_config(seeded(600))]

    #[test]
    fn a_mutated_image_is_read_or_named(
        bytes in proptest::sample::select([&LOSSLESS[..], &[ImageFormat::Jpeg]].concat())
            .prop_flat_map(|format| mutations(encode(picture(), format)))
    ) {
        if let Err(error) = read_image(Folder::new().write("crop", bytes)) {
            prop_assert!(error.to_string().contains("crop"));
        }
    }
}
