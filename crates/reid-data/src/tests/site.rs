use std::collections::{BTreeMap, BTreeSet};

use reid_core::ErrorKind::{InvalidParameter, LimitExceeded};
use reid_core::Label;

use super::assert_fails;
use crate::Site;

/// The frames under each camera and track name.
fn tracks(site: Site) -> BTreeMap<(String, usize), Vec<Label>> {
    let mut tracks = BTreeMap::<_, Vec<_>>::new();
    for label in site.dataset().unwrap().labels().as_slice() {
        let name = (label.camera().unwrap().to_owned(), label.track().unwrap().parse().unwrap());
        tracks.entry(name).or_default().push(label.clone());
    }
    tracks
}

#[test]
fn rows_come_in_time_and_tracks_count_from_1_on_each_camera() {
    let site = Site::new().with_broken_share(0.2).with_swapped_share(0.2);
    let (named, unnamed) = (site.dataset().unwrap(), site.unlabeled().unwrap());
    assert!(named.labels().as_slice().is_sorted_by_key(|label| label.time().unwrap()));
    assert_eq!(
        (named.labels().person_count(), named.image(9).unwrap()),
        (200, unnamed.image(9).unwrap())
    );
    let tracks = tracks(site);
    assert_eq!(unnamed.labels().person_count(), tracks.len());
    assert!(
        tracks.keys().all(|(camera, n)| *n == 1 || tracks.contains_key(&(camera.clone(), n - 1)))
    );
    assert_eq!(
        (0..named.len()).map(|at| named.key(at)).collect::<BTreeSet<_>>().len(),
        named.len()
    );
}

#[test]
fn the_shares_are_kept() {
    let site = Site::new().with_people(1000).with_cameras(2).with_crossing_share(0.1);
    let clean = tracks(site).len();
    assert!((1070..1130).contains(&clean), "{clean}");
    assert_eq!(tracks(site.with_crossing_share(0.0)).len(), 1000);
    assert!(tracks(site.with_broken_share(0.1)).len().abs_diff(clean + clean / 10) <= 1);

    let swapped = tracks(site.with_swapped_share(0.1));
    let jumps = |frames: &&Vec<Label>| frames.iter().any(|one| one.person() != frames[0].person());
    assert_eq!(swapped.len(), clean);
    assert!(swapped.values().filter(jumps).count().abs_diff(clean / 10) <= 1);
}

#[test]
fn other_visitors_take_the_same_time_between_cameras() {
    let site = Site::new().with_cameras(2).with_crossing_share(1.0);
    for seed in [0, 1] {
        let mut times = BTreeMap::<_, Vec<f64>>::new();
        for label in site.with_seed(seed).dataset().unwrap().labels().as_slice() {
            times.entry(label.person().to_owned()).or_default().extend(label.time());
        }
        let mean = times.values().map(|times| times[4] - times[3]).sum::<f64>() / 200.0;
        assert!((mean / site.travel_seconds(1, 0) - 1.0).abs() < 0.04, "{mean}");
    }
    assert_ne!(site.travel_seconds(0, 1), site.with_place(1).travel_seconds(0, 1));
}

#[test]
fn more_people_make_a_longer_day_and_no_denser_one() {
    for people in [500, 5000] {
        let tracks = tracks(Site::new().with_people(people));
        let span = |frames: &Vec<Label>| (frames[0].time().unwrap(), frames[3].time().unwrap());
        let day = tracks.values().map(|frames| span(frames).1).fold(0.0, f64::max);
        let in_view = tracks.values().map(span).map(|(start, end)| end - start).sum::<f64>() / day;
        assert!((3.0..5.0).contains(&(in_view / 3.0)), "{in_view} on three cameras");
    }
}

#[test]
fn impossible_sites_are_refused() {
    let site = Site::new();
    assert_fails(site.with_cameras(0).dataset(), InvalidParameter, &["cameras"]);
    assert_fails(site.with_swapped_share(f64::NAN).dataset(), InvalidParameter, &["swapped"]);
    assert_fails(
        site.with_frames(1).with_broken_share(0.1).dataset(),
        InvalidParameter,
        &["frames"],
    );
    assert_fails(site.with_people(usize::MAX).dataset(), LimitExceeded, &["images"]);
}
