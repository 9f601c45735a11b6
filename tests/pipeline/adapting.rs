//! A camera that is added after training.

use reid::data::Scene;
use reid::{Context, ErrorKind, Gallery, Item, Label, Query};

use crate::visitors::{Visitors, learning, site};
use crate::with_warnings;

fn is_new(label: &Label) -> bool {
    label.camera() == Some(&Scene::camera_name(2))
}

#[test]
fn a_new_camera_gets_a_mean_and_the_others_keep_their_codes() {
    let (visitors, strangers) = (Visitors::of(site()), Visitors::strangers());
    let (new, known) = (visitors.only(is_new), strangers.only(|own| !is_new(own)));
    for pipeline in [learning(), learning().with_unit_length()] {
        let before = visitors.only(|own| !is_new(own)).teach(pipeline);
        let after =
            before.clone().adapted_to_embeddings(&new.rows, &new.tracks, &Context::new()).unwrap();
        assert_eq!(
            [&before, &after].map(|own| own.lacks_camera(&Scene::camera_name(2))),
            [true, false]
        );
        assert_eq!(after.fingerprint(), before.fingerprint());
        assert!(known.codes(&after) == known.codes(&before));
        assert!(strangers.rank_1(&after, false) > strangers.rank_1(&before, false) + 3.0);
    }
}

#[test]
fn a_gallery_warns_of_a_new_camera_and_never_keeps_stale_codes() {
    let (visitors, cx) = (Visitors::of(site()), Context::new());
    let (new, camera) = (visitors.only(is_new), Scene::camera_name(2));
    let model = visitors.only(|own| !is_new(own)).teach(learning());
    let adapted = model.clone().adapted_to_embeddings(&new.rows, &new.tracks, &cx).unwrap();
    let folder = tempfile::tempdir().unwrap();
    let path = folder.path().join("site.reid");
    let mut gallery = Gallery::create(&path, model).unwrap();

    let add = |cx| {
        gallery.clone().with_context(cx).add(Item::new("one").with_camera(&camera), new.rows.row(0))
    };
    assert!(with_warnings(add).1.contains("has not seen the camera"));
    let distance = |gallery: &Gallery| {
        gallery.search(Query::new(new.rows.row(0)).with_camera(&camera), 1).unwrap()[0].distance()
    };
    assert!(distance(&Gallery::open_or_create(&path, adapted.clone()).unwrap()) < 1e-5);
    assert_eq!(gallery.set_model(adapted).unwrap_err().kind(), ErrorKind::ModelMismatch);
    assert!(gallery.adapt_to_embeddings(&new.rows, &new.tracks, &cx).is_err());
    assert!(gallery.model().lacks_camera(&camera));

    gallery.remove("one").unwrap();
    assert_eq!(gallery.adapt_to_embeddings(&new.rows, &new.tracks, &cx).unwrap(), 0);
    assert!(!Gallery::open(&path).unwrap().model().lacks_camera(&camera));
}
