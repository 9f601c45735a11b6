//! Frames, boxes and tracks.

use reid::data::Scene;
use reid::features::Dense;
use reid::metric::Euclidean;
use reid::{BoundingBox, ErrorKind, Gallery, Image, ImageView, Pipeline, PixelFormat, Query};

use crate::support::{euclidean, keys};

fn empty_gallery() -> Gallery {
    Gallery::in_memory(Pipeline::new(Dense::color(), Euclidean::new()).untrained().unwrap())
        .unwrap()
}

#[test]
fn a_bad_box_fails_alone() {
    let picture = Scene::new().draw(0, 0, 0).unwrap();
    let boxes = [
        BoundingBox::new(0.0, 0.0, 30.0, 60.0),
        BoundingBox::new(900.0, 0.0, 30.0, 60.0),
        BoundingBox::from_corners(30.0, 60.0, 0.0, 0.0),
        BoundingBox::new(-20.0, 50.0, 60.0, 900.0),
        BoundingBox::new(5.0, 5.0, 0.0, 0.0),
        BoundingBox::new(f32::NAN, 0.0, 30.0, 60.0),
        BoundingBox::new(10.0, 20.0, 30.0, 60.0),
    ];
    let is_good = [true, false, false, true, false, false, true];
    let gallery = empty_gallery();
    let detections = (0..).map(|key: usize| key.to_string()).zip(boxes);
    let added = gallery.add_frame(picture.view(), detections).unwrap();
    assert!(added.iter().map(Result::is_ok).eq(is_good));
    assert_eq!(keys(&gallery), ["0", "3", "6"]);

    let found = gallery.search_frame(picture.view(), Some("door"), &boxes, 1).unwrap();
    assert!(found.iter().map(Result::is_ok).eq(is_good));
    assert!(found.iter().flatten().map(|hits| hits[0].key()).eq(["0", "3", "6"]));

    let sliver = BoundingBox::new(5.0, 5.0, 3.0, 1.0);
    let added = gallery.add_frame(picture.view(), [("", boxes[0]), ("7", sliver), ("8", boxes[0])]);
    assert!(matches!(added.unwrap()[..], [Err(_), _, Ok(())]));
    assert!(gallery.search_frame(picture.view(), None, &boxes[1..3], 1).is_ok());
}

#[test]
fn every_pixel_format_finds_the_same_item() {
    let picture = Scene::new().draw(0, 0, 0).unwrap();
    let (width, height) = (picture.width(), picture.height());
    let gallery = empty_gallery();
    gallery.add("rgb", &picture).unwrap();
    for (format, order) in [
        (PixelFormat::Bgr, &[2, 1, 0][..]),
        (PixelFormat::Rgba, &[0, 1, 2, 0]),
        (PixelFormat::Bgra, &[2, 1, 0, 1]),
    ] {
        let mut bytes = Vec::new();
        for row in picture.rgb().chunks(3 * width) {
            bytes.extend(row.chunks(3).flat_map(|pixel| order.iter().map(|&at| pixel[at])));
            bytes.extend([255; 7]);
        }
        let stride = bytes.len() / height;
        let frame = ImageView::with_stride(&bytes, width, height, format, stride).unwrap();
        assert_eq!(gallery.search(frame, 1).unwrap()[0].distance(), 0.0, "{format:?}");
    }
}

#[test]
fn a_track_is_at_the_mean_distance_of_its_frames() {
    let scene = Scene::new().with_tracks(true);
    let gallery = empty_gallery();
    gallery.add("other", &scene.draw(1, 0, 0).unwrap()).unwrap();
    let frames: Vec<Image> = (0..3).map(|moment| scene.draw(0, 1, moment).unwrap()).collect();
    let singly = gallery.search_all(&frames, 1).unwrap();
    let mean = singly.iter().map(|hits| hits[0].distance()).sum::<f32>() / 3.0;
    let together = gallery.search(Query::track(&frames), 1).unwrap()[0].distance();
    approx::assert_relative_eq!(together, mean, max_relative = 1e-4);
}

#[test]
fn a_model_takes_crops_or_embeddings_but_not_both() {
    let crop = Scene::new().draw(0, 0, 0).unwrap();
    let for_embeddings = Gallery::in_memory(euclidean(2)).unwrap();
    assert_eq!(for_embeddings.add("crop", &crop).unwrap_err().kind(), ErrorKind::Unsupported);
    assert_eq!(empty_gallery().search(&[0.0], 1).unwrap_err().kind(), ErrorKind::Unsupported);
}
