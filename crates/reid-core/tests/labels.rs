//! Tracks, times and unnamed people.

use reid_core::{Label, Labels};

/// Labels from words of the form `person/camera/track`, in which a part may be empty.
fn labels(words: &str) -> Labels {
    let label = |word: &str| {
        let parts: Vec<_> =
            word.split('/').map(|part| Some(part).filter(|p| !p.is_empty())).collect();
        let label = parts[0].map_or_else(Label::unnamed, Label::new);
        let label = parts[1].into_iter().fold(label, Label::with_camera);
        parts[2].into_iter().fold(label, Label::with_track)
    };
    words.split_whitespace().map(label).collect()
}

#[test]
fn a_track_is_a_name_within_its_camera_and_person() {
    let all = labels("/a/1 /b/1 ann/a/1 /a/ /a/ ann/b/2 bob/b/2 /b/2 /b/1 ann/a/");
    assert_eq!(all.tracks(), [0, 1, 0, 2, 3, 4, 5, 6, 1, 7]);
    assert_eq!(all.people(), [0, 1, 0, 2, 3, 0, 4, 5, 1, 0]);
    assert_eq!((all.person_count(), all.is_fully_named()), (6, false));
    assert!(labels("ann/a/1 bob//").is_fully_named());
}

#[test]
fn dropping_people_keeps_the_tracks_that_they_told_apart() {
    let named = labels("ann/a/0 bob/a/0 eve/a/0 ann/b/0 bob/b/0 ann/a/");
    let (unnamed, shared_names) = named.without_people();
    assert_eq!((unnamed.tracks(), shared_names), (named.tracks(), 2));
    assert_eq!(unnamed.select(&[0, 1]).tracks(), [0, 1]);
    assert!(unnamed.as_slice().iter().all(|label| label.known_person().is_none()));
}

#[test]
fn shuffled_people_leave_no_trace() {
    let frames = |person_of: fn(usize) -> usize| -> Labels {
        let label = |at| Label::new(person_of(at).to_string()).with_track((at / 4).to_string());
        (0..40).map(|at| label(at).with_time(at as f64)).collect()
    };
    let (honest, shuffled) = (frames(|at| at / 8), frames(|at| at * 17 % 40 / 8));
    assert_eq!(honest.without_people().0, shuffled.without_people().0);
}

#[test]
fn a_time_is_kept_to_the_microsecond() {
    let time = |seconds| Label::unnamed().with_time(seconds).time();
    assert_eq!(time(1_767_225_600.000_25), Some(1_767_225_600.000_25));
    assert_eq!([time(-0.04), time(f64::NAN), Label::new("a").time()], [Some(-0.04), None, None]);
}
