//! Linking while the cameras run, on synthetic embeddings.

use std::collections::{BTreeSet, HashMap};
use std::time::Duration;

use reid::link::Answer;
use reid::{
    BoundingBox, Context, Detection, Filter, Gallery, Image, Linker, Linking, Matrix, Model,
    Pipeline, Preset, time_at,
};

use crate::visitors::{Visitors, earlier_days_model, learning, noise, site};

fn plain() -> Model {
    Model::for_embeddings("network", 64).unwrap()
}

fn looks(person: usize) -> Vec<f32> {
    (0..64).map(|column| noise((person, column))).collect()
}

fn see(linker: &mut Linker, camera: &str, seconds: f64, track: u64, person: usize) -> usize {
    linker.update_with(camera, seconds, [(track, &looks(person))]).unwrap()[0]
}

fn wait(linker: &mut Linker, seconds: f64) -> Vec<Answer> {
    linker.update_with("door", seconds, [(0, &[0.0]); 0]).unwrap();
    linker.answers().to_vec()
}

#[test]
fn it_comes_near_batch_linking_and_leaves_strangers_apart() {
    let (visitors, model, cx) = (Visitors::of(site()), earlier_days_model(), Context::new());
    let batch =
        Linking::new(model.clone()).link_embeddings(&visitors.rows, &visitors.tracks).unwrap();
    let online = Linker::new(model.clone())
        .replay_embeddings(&visitors.rows, &visitors.tracks, &cx)
        .unwrap();
    let scores = [visitors.idf1(&online), visitors.idf1(&batch)];
    assert!(scores[0] > scores[1] - 6.0, "{scores:?}");

    let strangers = Visitors::of(site().with_crossing_share(0.0));
    let links =
        Linker::new(model).replay_embeddings(&strangers.rows, &strangers.tracks, &cx).unwrap();
    assert!(links.person_count() >= 380, "{}", links.person_count());
}

#[test]
fn without_a_model_it_learns_one() {
    let (visitors, cx) = (Visitors::of(site()), Context::new());
    let mut linker = Linker::learning(learning()).unwrap();
    let links = linker.replay_embeddings(&visitors.rows, &visitors.tracks, &cx).unwrap();
    assert!(visitors.idf1(&links) > 80.0, "{}", visitors.idf1(&links));

    let saved = Model::from_bytes(&linker.model().to_bytes().unwrap(), &reid::registry()).unwrap();
    assert!(saved.travel_times().is_some() && Visitors::strangers().rank_1(&saved, false) > 80.0);
}

#[test]
fn people_who_are_plain_to_see_are_neither_merged_nor_split() {
    let labels = Visitors::of(site().with_people(250));
    let rows = Matrix::from_fn(labels.truth.len(), 64, |row, column| {
        noise((labels.truth.people()[row], column)) + 0.4 * noise((row, column, 0))
    });
    let links =
        Linker::new(plain()).replay_embeddings(&rows, &labels.tracks, &Context::new()).unwrap();
    assert!(
        labels.idf1(&links) > 99.0 && links.person_count().abs_diff(250) <= 2,
        "{}",
        links.person_count()
    );
}

#[test]
fn answers_owe_nothing_to_the_future_or_to_the_pace_of_refits() {
    let (visitors, model) = (Visitors::of(site()), earlier_days_model());
    let (labels, tracks) = (visitors.tracks.as_slice(), visitors.tracks.tracks());
    let mut order =
        Vec::from_iter((0..labels.len()).filter(|&row| labels[row].time() < Some(400.0)));
    order.sort_by_key(|&row| (time_at(labels[row].time().unwrap()).unwrap(), labels[row].camera()));
    let (mut linker, mut told) = (Linker::new(model.clone()), Vec::new());
    for row in order {
        let (camera, seconds) = (labels[row].camera().unwrap(), labels[row].time().unwrap());
        linker
            .update_with(camera, seconds, [(tracks[row] as u64, visitors.rows.row(row))])
            .unwrap();
        told.extend(linker.answers().iter().filter(|own| own.is_final()).cloned());
    }

    // Later frames may only merge people.
    let links =
        Linker::new(model).replay_embeddings(&visitors.rows, &visitors.tracks, &Context::new());
    let (links, mut became) = (links.unwrap(), HashMap::new());
    assert!(told.len() > 200);
    for own in told {
        let moment = (own.camera(), Some(own.start()), Some(own.end()));
        let leg = links.legs().iter().find(|leg| (leg.camera(), leg.start(), leg.end()) == moment);
        let person = leg.unwrap().person();
        assert!(*became.entry(own.person()).or_insert(person) == person && person <= own.person());
    }
}

#[test]
fn an_answer_comes_at_once_changes_with_an_event_and_is_final_soon() {
    let mut linker = Linker::new(plain());
    assert_eq!(see(&mut linker, "door", 0.0, 7, 1), 1);
    // Somebody else covers half of the first crop.
    let covered =
        Vec::from_iter(looks(1).iter().zip(looks(9)).map(|(own, other)| own + 0.85 * other));
    assert_eq!(linker.update_with("hall", 5.0, [(7, &covered)]).unwrap(), [2]);
    assert!(wait(&mut linker, 9.0).is_empty());
    let [first] = &wait(&mut linker, 11.0)[..] else { panic!() };
    assert_eq!(
        (first.camera(), first.person(), first.is_final(), first.confidence()),
        ("door", 1, true, None)
    );

    assert_eq!(see(&mut linker, "hall", 12.0, 7, 1), 1);
    let [change] = linker.answers() else { panic!() };
    assert_eq!((change.previous(), change.person(), change.is_final()), (2, 1, false));
    let [last] = &wait(&mut linker, 23.0)[..] else { panic!() };
    assert_eq!((last.person(), last.start(), last.end(), last.is_final()), (1, 5.0, 12.0, true));
}

#[test]
fn a_track_that_jumps_starts_anew_and_one_odd_frame_changes_nothing_final() {
    let (mut linker, mut answers) = (Linker::new(plain()), Vec::new());
    for (person, step) in [1, 1, 1, 9, 1, 1, 2, 2, 2].into_iter().zip(0..) {
        see(&mut linker, "door", 3.0 * f64::from(step), 1, person);
        answers.extend_from_slice(linker.answers());
    }
    answers.extend_from_slice(linker.finish().unwrap());
    let legs =
        answers.iter().filter(|own| own.is_final()).map(|own| (own.person() == 1, own.start()));
    assert_eq!(Vec::from_iter(legs), [(true, 0.0), (false, 18.0)]);
}

#[test]
fn it_forgets_so_that_its_memory_is_flat() {
    let mut linker = Linker::new(plain()).with_memory(Duration::from_secs(3000));
    for person in 0..1000 {
        see(&mut linker, "door", 60.0 * person as f64, person as u64, person);
        assert!(linker.person_count() <= 51);
    }
    assert!(linker.person_count() >= 45);
    assert!(
        see(&mut linker, "hall", 6e4, 1, 990) < 1000 && see(&mut linker, "hall", 6e4, 2, 5) > 950
    );
}

#[test]
fn it_resumes_from_a_gallery_and_erasure_and_expiry_reach_it() {
    let folder = tempfile::tempdir().unwrap();
    let path = folder.path().join("site.reid");
    let mut linker =
        Linker::with_gallery(Gallery::create(&path, plain()).unwrap().with_cap(2)).unwrap();
    for (track, person) in [1, 2, 3, 3, 3, 3, 4].into_iter().enumerate() {
        assert_eq!(see(&mut linker, "door", 60.0 * track as f64, track as u64, person), person);
    }
    // As after a kill: nothing is finished or closed, and person 4 is still in view.
    std::mem::forget(linker);

    let gallery = Gallery::open(&path).unwrap();
    let third = Filter::new().with_person("3");
    assert_eq!((gallery.count(&third).unwrap(), gallery.visits(&third).unwrap().len()), (2, 4));
    let mut linker = Linker::with_gallery(gallery.clone()).unwrap();
    assert_eq!([3, 4].map(|person| see(&mut linker, "hall", 500.0, person as u64, person)), [3, 5]);

    gallery.expire(time_at(30.0).unwrap()).unwrap();
    gallery.remove_person("2").unwrap();
    linker.remove_person(3).unwrap();
    assert_eq!(
        [1, 2, 3].map(|person| see(&mut linker, "hall", 600.0, 10 + person as u64, person)),
        [6, 7, 8]
    );
    assert!(gallery.visits(&Filter::new()).unwrap().iter().all(|visit| visit.person() == "5"));
}

#[test]
fn a_gallery_follows_merges_and_its_names_reach_the_linker() {
    let gallery = Gallery::in_memory(plain()).unwrap();
    let people = || {
        Vec::from_iter(
            gallery.visits(&Filter::new()).unwrap().iter().map(|own| own.person().to_owned()),
        )
    };
    let mut linker = Linker::with_gallery(gallery.clone()).unwrap();
    for person in 1..=3 {
        see(&mut linker, "door", 60.0 * person as f64, person as u64, person);
    }
    linker.finish().unwrap();
    linker.merge(2, 1).unwrap();
    assert_eq!(
        (linker.merges()[0].retired(), people()),
        (2, ["1", "1", "3"].map(String::from).into())
    );

    gallery.merge("3", "ann").unwrap();
    assert_eq!(see(&mut linker, "hall", 300.0, 1, 3), 3);
    assert_eq!(linker.finish().unwrap()[0].name(), Some("ann"));
    let mut linker = Linker::with_gallery(gallery.clone()).unwrap();
    assert_eq!((see(&mut linker, "hall", 400.0, 2, 3), linker.name_of(3)), (3, Some("ann")));
    linker.finish().unwrap();
    assert_eq!(people(), ["1", "1", "ann", "ann", "ann"]);
}

#[test]
fn a_restart_that_overlaps_stores_each_track_once_under_its_own_name() {
    let (visitors, cx) = (Visitors::of(site().with_people(100).with_frames(4)), Context::new());
    let gallery = Gallery::in_memory(earlier_days_model()).unwrap();
    for seconds in [f64::MIN..150.0, 80.0..f64::MAX] {
        let part = visitors.only(|label| seconds.contains(&label.time().unwrap()));
        let mut linker = Linker::with_gallery(gallery.clone()).unwrap();
        linker.replay_embeddings(&part.rows, &part.tracks, &cx).unwrap();
    }
    let visits = gallery.visits(&Filter::new()).unwrap();
    let mut stored = Vec::from_iter(visits.iter().map(|own| (own.camera(), own.track())));
    stored.sort_unstable();
    let tracks =
        visitors.tracks.as_slice().iter().map(|own| (own.camera().unwrap(), own.track().unwrap()));
    assert_eq!(stored, Vec::from_iter(BTreeSet::from_iter(tracks)));
}

#[test]
fn a_restart_keeps_the_offset_of_a_clock_that_was_never_set() {
    let gallery = Gallery::in_memory(plain()).unwrap();
    for start in [0.0, 600.0] {
        let mut linker = Linker::with_gallery(gallery.clone()).unwrap();
        assert_eq!(see(&mut linker, "door", 1.7e9 + start, 1, 1), 1);
        assert_eq!(see(&mut linker, "hall", 30.0 + start, 1, 2), 2);
        linker.finish().unwrap();
    }
}

#[test]
fn bad_frames_are_refused_and_change_nothing() {
    let mut linker = Linker::new(plain());
    see(&mut linker, "door", 5.0, 1, 1);
    let (good, short, broken) = (looks(1), vec![0.0], vec![f32::NAN; 64]);
    for (camera, seconds, tracks, cause) in [
        ("door", 4.0, vec![(1, &good)], "back in time"),
        ("door", f64::NAN, vec![], "no number"),
        ("", 6.0, vec![], "needs a name"),
        ("door", 6.0, vec![(2, &good), (2, &good)], "twice"),
        ("door", 6.0, vec![(2, &short)], "1 numbers"),
        ("door", 6.0, vec![(2, &broken)], "NaN"),
    ] {
        let error = linker.update_with(camera, seconds, tracks).unwrap_err();
        assert!(error.to_string().contains(cause), "{error}");
    }
    assert_eq!(linker.finish().unwrap().len(), 1);
}

#[test]
fn a_box_outside_the_frame_still_gets_a_person() {
    let mut linker = Linker::new(Pipeline::preset(Preset::Descriptive).untrained().unwrap());
    let frame = Image::from_fn(90, 90, |x, y| [x as u8, y as u8, 0]).unwrap();
    let boxes = [(1, -10.0), (2, 500.0)]
        .map(|(track, left)| Detection::new(track, BoundingBox::new(left, 0.0, 40.0, 80.0)));
    assert_eq!(linker.update("door", 0.0, frame.view(), &boxes).unwrap(), [1, 2]);
    assert_eq!(linker.finish().unwrap().len(), 2);
}
