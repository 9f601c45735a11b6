use reid_linalg::Rng;

use crate::{IdentityScore, PersonBox};

/// The best of all ways to give the true people from `person` on one of the `free` given people.
fn brute_force(items: &[(usize, usize)], person: usize, free: u8) -> usize {
    if person == 5 {
        return 0;
    }
    let paired = (0..6).filter(|given| free >> given & 1 == 1).map(|given| {
        let right = items.iter().filter(|&&item| item == (person, given)).count();
        right + brute_force(items, person + 1, free ^ 1 << given)
    });
    paired.max().unwrap()
}

#[test]
fn the_pairing_is_the_best_of_all() {
    let mut rng = Rng::new(1);
    for case in 0..600 {
        let items: Vec<_> = (0..case % 60).map(|_| (rng.below(5), rng.below(6))).collect();
        let best = brute_force(&items, 0, 0b11_1111);
        assert_eq!(IdentityScore::of_items(items.clone()).true_positives(), best, "{items:?}");
        let swapped = items.iter().map(|&(real, given)| (given, real));
        assert_eq!(IdentityScore::of_items(swapped).true_positives(), best, "{items:?}");
    }
}

#[test]
fn a_hundred_thousand_tracks_in_one_tangle_are_scored() {
    // Everyone has three tracks under their own number, and one under a random other person's.
    let mut rng = Rng::new(2);
    let given = |track: usize| {
        if track.is_multiple_of(4) { (track / 4 + 1 + rng.below(99)) % 25_000 } else { track / 4 }
    };
    let items = (0..100_000).map(|track| track / 4).zip((0..100_000).map(given));
    assert_eq!(IdentityScore::of_items(items).idf1(), 0.75);
}

#[test]
fn boxes_agree_from_half_an_overlap_within_their_picture() {
    let at = |recording, frame, person, left| {
        PersonBox::new(recording, frame, person, [left, 0.0, 30.0, 80.0])
    };
    let truth = [at(0, 1, 7, 0.0), at(0, 2, 7, 0.0), at(0, 3, 7, 0.0), at(1, 1, 7, 100.0)];
    let given = [
        at(0, 1, 1, 10.0),
        at(0, 1, 1, 0.0),
        at(0, 2, 1, 10.0),
        at(0, 3, 1, 10.1),
        at(0, 3, 2, 0.0),
        at(0, 1, 1, 100.0),
    ];
    let score = IdentityScore::of_boxes(&truth, &given);
    assert_eq!([score.idp(), score.idr(), score.idf1()], [2.0 / 6.0, 0.5, 0.4]);
    assert_eq!(IdentityScore::of_boxes(&[], &[]).idf1(), 0.0);
}
