//! Views, labels and the registry, as another crate uses them.

use reid_core::*;

fn picture() -> Image {
    Image::from_fn(7, 5, |x, y| [x as u8, 10 * y as u8, 200]).unwrap()
}

#[test]
fn every_pixel_format_and_stride_gives_the_same_picture() {
    let picture = picture();
    let formats: [(PixelFormat, &[usize]); 4] = [
        (PixelFormat::Rgb, &[0, 1, 2]),
        (PixelFormat::Bgr, &[2, 1, 0]),
        (PixelFormat::Rgba, &[0, 1, 2, 0]),
        (PixelFormat::Bgra, &[2, 1, 0, 1]),
    ];
    for (format, channels) in formats {
        let mut bytes = Vec::new();
        for row in picture.rgb().chunks(21) {
            bytes.extend(row.chunks(3).flat_map(|pixel| channels.iter().map(|&at| pixel[at])));
            bytes.extend([255; 5]);
        }
        let view = ImageView::with_stride(&bytes, 7, 5, format, 7 * channels.len() + 5).unwrap();
        assert_eq!(view.to_image(), picture, "{format:?}");
    }
}

#[test]
fn a_buffer_of_the_wrong_size_is_refused() {
    let bytes = [0; 24];
    assert!(ImageView::new(&bytes, 2, 4, PixelFormat::Rgb).is_ok());
    assert!(ImageView::new(&bytes, 2, 3, PixelFormat::Rgb).is_err());
    assert!(ImageView::new(&bytes, 2, 4, PixelFormat::Rgba).is_err());
    assert!(ImageView::new(&bytes, 0, 4, PixelFormat::Rgb).is_err());
    assert!(ImageView::new(&bytes, usize::MAX, usize::MAX, PixelFormat::Rgb).is_err());
    assert!(ImageView::with_stride(&bytes, 2, 4, PixelFormat::Rgb, 5).is_err());
    assert!(picture().with_mask(vec![1; 34]).is_err());
}

#[test]
fn a_crop_is_clipped_to_the_frame_and_takes_the_mask_along() {
    let picture = picture().with_mask((0..35).collect()).unwrap();
    let crop = picture.view().crop(BoundingBox::new(5.0, -2.0, 10.0, 4.0)).unwrap().to_image();
    assert_eq!(crop.rgb(), [5, 0, 200, 6, 0, 200, 5, 10, 200, 6, 10, 200]);
    assert_eq!(crop.mask().unwrap(), [5, 6, 12, 13]);
    assert_eq!(crop.mirrored().mask().unwrap(), [6, 5, 13, 12]);
}

#[test]
fn a_bad_box_is_an_error_that_says_why() {
    let boxes = [
        (BoundingBox::new(20.0, 0.0, 4.0, 4.0), "less than 2 × 2"),
        (BoundingBox::new(-9.0, -9.0, 4.0, 4.0), "less than 2 × 2"),
        (BoundingBox::new(1.0, 1.0, 3.0, 1.0), "less than 2 × 2"),
        (BoundingBox::from_corners(4.0, 4.0, 1.0, 1.0), "inverted"),
        (BoundingBox::new(1.0, 1.0, 0.0, 3.0), "empty"),
        (BoundingBox::new(f32::NAN, 1.0, 3.0, 3.0), "not finite"),
    ];
    for (region, cause) in boxes {
        let message = picture().view().crop(region).unwrap_err().to_string();
        assert!(message.contains(cause), "{message}");
    }
}

#[test]
fn training_data_must_be_finite_and_labeled_row_by_row() {
    let rows = Rows::new(&[0.0, 1.0, 2.0, f32::NAN], 2).unwrap();
    let error = TrainingSet::new(Samples::new(rows), &[0, 0]).unwrap_err();
    assert!(error.to_string().contains("row 1 holds NaN in column 1"), "{error}");
    let first = || Samples::new(rows.slice(0..1));
    assert!(TrainingSet::new(first(), &[0, 0]).is_err());
    assert!(TrainingSet::from_pairs(first(), &[(0, 1)], &[]).is_err());
}

#[test]
fn camera_ids_are_the_published_fnv_1a_hashes() {
    assert_eq!(CameraId::named("a").to_value(), Value::Count(0xaf63_dc4c_8601_ec8c));
    assert_eq!(CameraId::named("foobar").to_value(), Value::Count(0x8594_4171_f739_67e8));
}

#[test]
fn a_layout_survives_saving() {
    let stripe = Block::spd(6).with_group("lab").with_extent(0.25..0.5).with_centered_length(1.0);
    let layout = Layout::new([stripe, Block::vector(3)]);
    assert_eq!(Layout::from_value(&layout.to_value()), Some(layout));
}

#[derive(Debug)]
struct Idle;

impl Component for Idle {}

impl MetricLearner for Idle {
    fn fit(&self, _: &TrainingSet<'_>, _: &Context) -> Result<Box<dyn Metric>> {
        Err(Error::input("idle"))
    }
}

#[test]
fn the_registry_explains_wrong_names_settings_and_versions() {
    let mut registry = Registry::new();
    registry.add_learner("idle", |options| {
        options.take::<usize>("rounds")?;
        Ok(Box::new(Idle))
    });
    registry.add_metric_loader("idle", 2, |state, _| Err(state.damaged("empty")));

    let refusal = |name, options| registry.learner(name, &options).unwrap_err().to_string();
    assert!(registry.learner("idle", &Options::new().with("rounds", 3)).is_ok());
    assert!(refusal("idel", Options::new()).contains("did you mean `idle`"));
    assert!(refusal("idle", Options::new().with("round", 3)).contains("did you mean `rounds`"));
    assert!(refusal("idle", Options::new().with("rounds", -1)).contains("`rounds` cannot be `-1`"));

    let failure = |kind, version| registry.load_metric(&State::new(kind, version)).unwrap_err();
    assert_eq!(failure("idle", 2).kind(), ErrorKind::Damaged);
    assert_eq!(failure("idle", 3).kind(), ErrorKind::NewerVersion);
    assert_eq!(failure("other", 1).kind(), ErrorKind::Unsupported);
}
