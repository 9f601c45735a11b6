use reid_linalg::Rng;

use super::{TRAVEL_SECONDS, cameras, true_people, walks};
use crate::{Track, TravelTimes};

fn learned(tracks: &[Track]) -> TravelTimes {
    TravelTimes::learn(&cameras(), tracks, &true_people(tracks.len() / 2)).with_weight(2.0)
}

#[test]
fn the_evidence_is_the_log_ratio_of_two_counted_densities() {
    let tracks = walks(250, &mut Rng::new(1));
    let seconds = |at: usize| tracks[at].span.unwrap().start().seconds();
    let gap = |from: usize, to: usize| seconds(2 * to + 1) - seconds(2 * from);
    let matches = Vec::from_iter((0..250).map(|person| gap(person, person)));
    let all = Vec::from_iter((0..250 * 250).map(|pair| gap(pair / 250, pair % 250)));
    let times = learned(&tracks);
    let [route] = times.routes() else { panic!("{times:?}") };
    for at in [40.0, 45.0, 50.0] {
        let share = |gaps: &[f64]| {
            gaps.iter().filter(|gap| (*gap - at).abs() <= 3.0).count() as f64 / gaps.len() as f64
        };
        let counted = (share(&matches) / share(&all)).ln() as f32;
        assert!((route.evidence(at) - counted).abs() < 0.4, "{} for {counted}", route.evidence(at));
    }
    assert!((route.likeliest_gap() - TRAVEL_SECONDS).abs() < 3.0);
    assert!((-2.31..-1.5).contains(&route.evidence(-TRAVEL_SECONDS)));
}

#[test]
fn costs_are_bounded_and_the_same_from_either_side() {
    let times = learned(&walks(2000, &mut Rng::new(2)));
    for gap in [-1e13, -45.0, 0.0, 44.0, 45.0, 1e13] {
        let cost = times.cost(("door", 0.0), ("hall", gap));
        assert_eq!(cost, times.cost(("hall", gap), ("door", 0.0)));
        assert!((times.least_cost()..5.0).contains(&cost), "{cost}");
    }
    assert_eq!(times.cost(("door", 0.0), ("hall", TRAVEL_SECONDS)), times.least_cost());
    assert_eq!(times.cost(("door", 0.0), ("yard", TRAVEL_SECONDS)), 0.0);
    assert_eq!(TravelTimes::from_state(&times.to_state()).unwrap(), times);
}

#[test]
fn a_shifted_clock_only_shifts_the_gaps() {
    let tracks = walks(100, &mut Rng::new(3));
    let shift = |track: &Track| Track {
        span: track.span.map(|span| span.shifted(600.0 * track.camera as f64)),
        ..*track
    };
    let (right, late) = (learned(&tracks), learned(&Vec::from_iter(tracks.iter().map(shift))));
    for gap in (-300..300).map(f64::from) {
        assert_eq!(right.routes()[0].evidence(gap), late.routes()[0].evidence(gap + 600.0));
    }
}

#[test]
fn shuffled_times_show_no_pattern() {
    for seed in 0..20 {
        let mut rng = Rng::new(seed);
        let mut tracks = walks(100, &mut rng);
        let mut spans = Vec::from_iter(tracks.iter().map(|track| track.span));
        rng.shuffle(&mut spans);
        tracks.iter_mut().zip(spans).for_each(|(track, span)| track.span = span);
        assert!(learned(&tracks).routes().is_empty(), "seed {seed}");
    }
}
