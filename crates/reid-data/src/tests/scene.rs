use reid_core::ErrorKind::{InvalidInput, InvalidParameter, LimitExceeded};
use reid_core::{Context, Image, Label};

use super::assert_fails;
use crate::{Dataset, Scene};

fn difference(a: &Image, b: &Image) -> u64 {
    a.rgb().iter().zip(b.rgb()).map(|(a, b)| u64::from(a.abs_diff(*b))).sum()
}

#[test]
fn a_picture_depends_only_on_seed_person_camera_and_moment() {
    let small = Scene::new().with_people(3);
    let large = small.with_people(9).with_cameras(24).with_shots(2).dataset().unwrap();
    let index = (2 * 24 + 1) * 2;
    assert_eq!(large.labels().as_slice()[index], Label::new("0002").with_camera("cam01"));
    assert_eq!(large.image(index).unwrap(), small.dataset().unwrap().image(5).unwrap());
    assert_ne!(large.image(index).unwrap(), small.with_seed(1).draw(2, 1, 0).unwrap());
    assert_eq!(large.audit(&Context::new()).unwrap().duplicates(), []);
}

#[test]
fn frames_of_a_track_are_closer_than_separate_sightings() {
    let steps = |scene: Scene| -> u64 {
        let draw = |person, moment| scene.draw(person, 0, moment).unwrap();
        (0..20).map(|person| difference(&draw(person, 3), &draw(person, 4))).sum()
    };
    let (along_tracks, apart) = (steps(Scene::new().with_tracks(true)), steps(Scene::new()));
    assert!(0 < along_tracks && 2 * along_tracks < apart, "{along_tracks} against {apart}");
}

#[test]
fn a_mask_covers_the_person_and_changes_no_pixel() {
    let masked = Scene::new().with_people(20).with_masks(true).dataset().unwrap();
    let plain = masked.clone().without_masks();
    for index in 0..masked.len() {
        let image = masked.image(index).unwrap();
        let mask = image.mask().unwrap();
        let share = mask.iter().filter(|&&level| level > 0).count() as f64 / mask.len() as f64;
        assert!((0.15..0.6).contains(&share), "image {index} is {share} person");
        assert_eq!([mask[0], mask[47], mask[mask.len() - 1]], [0; 3]);
        let unmasked = Scene::new().draw(index / 2, index % 2, 0).unwrap();
        assert_eq!((image.rgb(), &plain.image(index).unwrap()), (unmasked.rgb(), &unmasked));
    }
}

#[test]
fn any_numbers_can_be_drawn() {
    let scene = Scene::new().with_seed(u64::MAX).with_tracks(true);
    assert_eq!(scene.draw(usize::MAX, usize::MAX, usize::MAX).unwrap().height(), 128);
}

#[test]
fn empty_and_oversized_scenes_are_refused() {
    assert_fails(Scene::new().with_cameras(0).dataset(), InvalidParameter, &["cameras"]);
    assert_fails(Scene::new().with_people(usize::MAX).dataset(), LimitExceeded, &["images"]);
}

#[test]
fn images_in_memory_keep_their_keys_when_selected() {
    let images: Vec<_> = (0..3).map(|person| Scene::new().draw(person, 0, 0).unwrap()).collect();
    let labels = |names: &[&str]| names.iter().copied().map(Label::new).collect();
    let dataset = Dataset::from_images(images.clone(), labels(&["a", "b", "c"])).unwrap();
    let last = dataset.select(&[2]);
    assert_eq!((last.key(0), last.labels()), ("2", &labels(&["c"])));
    assert_eq!(last.load(&[0], &Context::new()).unwrap(), images[2..]);
    assert_fails(last.load(&[1], &Context::new()), InvalidInput, &["no image 1"]);
    assert_fails(Dataset::from_images(images, labels(&["a"])), InvalidInput, &["3 images"]);
}
