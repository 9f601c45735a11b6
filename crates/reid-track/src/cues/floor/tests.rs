use std::f64::consts::{PI, TAU};

use reid_core::{BoundingBox, CancelToken, ErrorKind, Sighting, Time};
use reid_linalg::Rng;

use super::homography::times;
use super::*;

/// A pinhole camera four metres up. It looks at `target` from nine metres away.
#[derive(Clone, Copy)]
struct Camera {
    name: &'static str,
    target: [f64; 2],
    heading: f64,
    rate: f64,
    clock: f64,
}

const A: Camera = Camera { name: "a", target: [0.0; 2], heading: 0.0, rate: 10.0, clock: 0.0 };
const B: Camera = Camera { name: "b", target: [1.0; 2], heading: 2.0, clock: 12.4, ..A };
const C: Camera = Camera { name: "c", heading: 4.0, rate: 2.0, clock: -77.7, ..A };
const MOVED: Camera = Camera { target: [2.5, 0.0], heading: 2.3, ..B };

impl Camera {
    fn project(&self, [x, y]: [f64; 2], height: f64) -> [f64; 2] {
        let (x, y, down) = (x - self.target[0], y - self.target[1], 4.0 - height);
        let ((sin, cos), tilt) = (self.heading.sin_cos(), 0.35_f64);
        let (right, ahead) = (x * cos - y * sin, x * sin + y * cos + 9.0);
        let depth = (ahead * tilt.cos() + down * tilt.sin()).max(1e-3);
        let below = down * tilt.cos() - ahead * tilt.sin();
        [320.0 + 600.0 * right / depth, 240.0 + 600.0 * below / depth]
    }

    fn sight(&self, seconds: f64, place: [f64; 2], noise: [f64; 2]) -> Option<Sighting> {
        let ([x, y], [_, top]) = (self.project(place, 0.0), self.project(place, 1.7));
        let height = y - top;
        let bounds = [x + (noise[0] - 0.2) * height, top + noise[1] * height, 0.4 * height, height];
        let [left, top, width, height] = bounds.map(|value| value as f32);
        let time = Time::from_seconds(seconds + self.clock).unwrap();
        let is_inside = (0.0..640.0).contains(&x) && (0.0..480.0).contains(&y);
        is_inside.then(|| Sighting::new(time, BoundingBox::new(left, top, width, height)))
    }

    /// Somebody who stands at `place` for a second.
    fn standing(&self, seconds: f64, place: [f64; 2]) -> Tracklet {
        let sight = |i| self.sight(seconds + f64::from(i) / 10.0, place, [0.0; 2]).unwrap();
        Tracklet::new(self.name, 0).with_sightings((0..10).map(sight).collect())
    }

    /// The tracklets of `walks`, with the walk's index in the last three digits of the track.
    fn film(&self, walks: &[Walk], noise: f64) -> Vec<Tracklet> {
        let id = usize::from(self.name.as_bytes()[0]);
        let (mut rng, mut tracklets) = (Rng::new(id as u64), Vec::new());
        for (person, walk) in walks.iter().enumerate() {
            let frames = (walk.start * self.rate) as usize
                ..((walk.start + walk.seconds) * self.rate) as usize;
            let sight = |frame| {
                let seconds = frame as f64 / self.rate;
                self.sight(seconds, walk.at(seconds), [(); 2].map(|()| noise * rng.normal()))
            };
            let boxes: Vec<_> = frames.filter_map(sight).collect();
            let runs = boxes.chunk_by(|a, b| b.time() - a.time() <= 0.3);
            let tracklet = |boxes: &[_]| {
                Tracklet::new(self.name, 1000 * id + person).with_sightings(boxes.to_vec())
            };
            tracklets.extend(runs.flat_map(|run| run.chunks(self.rate as usize)).map(tracklet));
        }
        tracklets
    }
}

/// A walk that passes `middle` halfway through, swaying from side to side.
#[derive(Clone, Copy)]
struct Walk {
    start: f64,
    seconds: f64,
    middle: [f64; 2],
    heading: f64,
    speed: f64,
    sway: f64,
}

impl Walk {
    fn at(&self, seconds: f64) -> [f64; 2] {
        let along = (seconds - self.start - self.seconds / 2.0) * self.speed;
        let (aside, (sin, cos)) = (self.sway * (along / 2.0).sin(), self.heading.sin_cos());
        [self.middle[0] + along * cos - aside * sin, self.middle[1] + along * sin + aside * cos]
    }
}

fn walks(seed: u64, count: usize, seconds: f64) -> Vec<Walk> {
    let mut rng = Rng::new(seed);
    let walk = |_| Walk {
        start: rng.uniform(0.0..seconds),
        seconds: 12.0,
        middle: [rng.uniform(-3.0..3.0), rng.uniform(-3.0..3.0)],
        heading: rng.uniform(0.0..TAU),
        speed: rng.uniform(0.8..1.5),
        sway: rng.uniform(-1.0..1.0),
    };
    (0..count).map(walk).collect()
}

fn film(cameras: &[Camera], walks: &[Walk]) -> Vec<Tracklet> {
    cameras.iter().flat_map(|camera| camera.film(walks, 0.02)).collect()
}

fn fit(tracklets: &[Tracklet]) -> SharedFloors {
    let cue = Floor::new().fit(tracklets, &Context::new()).unwrap();
    cue.downcast_ref::<SharedFloors>().unwrap().clone()
}

fn refit(cue: &SharedFloors, tracklets: &[Tracklet]) -> SharedFloors {
    let cue = cue.refit(tracklets, &Context::new()).unwrap().unwrap();
    cue.downcast_ref::<SharedFloors>().unwrap().clone()
}

fn two_cameras() -> Vec<Tracklet> {
    film(&[A, B], &walks(1, 25, 90.0))
}

#[track_caller]
fn assert_offsets(cue: &SharedFloors, expected: &[([&str; 2], f64)]) {
    assert_eq!(cue.overlaps().len(), expected.len(), "{:?}", cue.findings());
    for (overlap, (cameras, offset)) in cue.overlaps().iter().zip(expected) {
        assert_eq!(overlap.cameras(), *cameras);
        assert!((overlap.clock_offset() - offset).abs() < 0.04, "{overlap:?}");
    }
}

#[test]
fn finds_which_cameras_overlap_and_their_clocks() {
    let mut tracklets = film(&[A, B, C], &walks(1, 25, 90.0));
    tracklets.extend(film(&[Camera { name: "d", ..A }], &walks(2, 25, 90.0)));
    let cue = fit(&tracklets);
    assert_offsets(&cue, &[(["a", "b"], 12.4), (["a", "c"], -77.7), (["b", "c"], -90.1)]);

    let overlap = &cue.overlaps()[0];
    let ([x, y], there) = (A.project([2.0, -1.0], 0.0), B.project([2.0, -1.0], 0.0));
    let [x, y, depth] = times(&overlap.homography(), [x, y, 1.0]);
    assert!((x / depth - there[0]).hypot(y / depth - there[1]) < 3.0);
    let percent = 100.0 * overlap.explained_share();
    assert!(percent > 70.0);
    let sentence = format!(
        "a and b share a floor, which explains {percent:.0}% of their boxes; \
         the clock of b is 12.4 s ahead"
    );
    assert_eq!(cue.findings()[0], sentence);
}

#[test]
fn pairs_hold_all_the_evidence_and_it_tells_people_apart() {
    let tracklets = film(&[A, B, C], &walks(1, 25, 90.0));
    let cue = fit(&tracklets);
    assert_eq!(cue.overlaps().len(), 3);
    let mut pairs = cue.pairs(&tracklets).unwrap();
    pairs.sort_unstable();
    assert!(pairs.is_sorted_by(|a, b| a < b));
    let (mut right, mut wrong) = ([0; 2], [0; 2]);
    for (i, a) in tracklets.iter().enumerate() {
        for (j, b) in tracklets.iter().enumerate().skip(i + 1) {
            let odds = cue.log_odds(a, b).unwrap();
            if odds != 0.0 {
                assert_eq!(odds, cue.log_odds(b, a).unwrap());
                assert!(pairs.binary_search(&[i, j]).is_ok() && (-5.01..=3.01).contains(&odds));
                let is_one = a.track() % 1000 == b.track() % 1000;
                let tally = if is_one == (odds > 0.0) { &mut right } else { &mut wrong };
                tally[usize::from(is_one)] += 1;
            }
        }
    }
    assert!(right[0] > 20 * wrong[0] && right[1] > 20 * wrong[1], "{right:?} {wrong:?}");
}

#[test]
fn a_corridor_with_straight_walks_is_enough() {
    let straighten = |walk: Walk| Walk {
        heading: if walk.heading < PI { 0.0 } else { PI },
        middle: walk.middle.map(|value| value / 2.0),
        sway: 0.0,
        ..walk
    };
    let walks: Vec<_> = walks(3, 30, 120.0).into_iter().map(straighten).collect();
    assert_offsets(&fit(&film(&[A, B], &walks)), &[(["a", "b"], 12.4)]);
}

/// Everybody walks the same way, at a speed that varies by `deviation`.
fn one_way(seed: u64, deviation: f64) -> Vec<Walk> {
    let mut rng = Rng::new(seed);
    let align = |walk: Walk| Walk {
        seconds: 70.0,
        middle: [0.0, walk.middle[1] / 2.0],
        heading: 0.0,
        speed: 1.3 + deviation * rng.normal(),
        sway: 0.3 * walk.sway,
        ..walk
    };
    walks(seed, 60, 300.0).into_iter().map(align).collect()
}

#[test]
fn a_clock_in_another_zone_is_found() {
    let cue = fit(&film(&[A, Camera { clock: 3612.4, ..B }], &walks(1, 25, 90.0)));
    assert_offsets(&cue, &[(["a", "b"], 3612.4)]);
    let again = refit(&cue, &film(&[A, Camera { clock: -19_803.0, ..B }], &walks(5, 4, 10.0)));
    assert!((again.overlaps()[0].clock_offset() + 19_803.0).abs() < 0.2);
    let mut strangers = film(&[A], &walks(1, 25, 90.0));
    strangers.extend(film(&[Camera { clock: 3600.0, ..B }], &walks(2, 25, 90.0)));
    assert_offsets(&fit(&strangers), &[]);
}

#[test]
fn one_way_traffic_sets_the_clock_to_a_frame() {
    let cue = fit(&film(&[A, B], &one_way(1, 0.2)));
    assert!((cue.overlaps()[0].clock_offset() - B.clock).abs() < 1.0 / B.rate);
}

#[test]
fn cameras_in_a_row_share_no_floor() {
    let first = Camera { target: [-11.0, 0.0], ..A };
    let second = Camera { target: [11.0, 0.0], heading: 0.3, clock: 0.0, ..B };
    for seed in 0..8 {
        assert_offsets(&fit(&film(&[first, second], &one_way(seed, 0.08))), &[]);
    }
}

#[test]
fn a_long_recording_with_a_rhythm_is_sampled_in_all_its_phases() {
    let spot = homography::Spot { x: 0.0, y: 0.0, height: 1.0 };
    let step =
        |at: i64| view::Step { tick: at / 4, track: 0, spot, velocity: [0.0; 2], jitter: [0.0; 2] };
    let view = View { camera: "a", frame: 0.1, steps: (0..4 * 57_600).map(step).collect() };
    let sample = clock::sample(&view, &view, 0);
    assert!(sample.len() < view.steps.len() / 10);
    assert!((0..8).all(|phase| sample.iter().any(|step| step.tick / 30 % 8 == phase)));
}

#[test]
fn the_spread_is_learned() {
    let walks = walks(1, 25, 90.0);
    let odds = |noise| {
        let cue = fit(&[A.film(&walks, noise), B.film(&walks, noise)].concat());
        cue.log_odds(&A.standing(40.0, [0.0; 2]), &B.standing(40.0, [0.4, 0.2])).unwrap()
    };
    assert!(odds(0.005) < 0.0 && odds(0.07) > 0.0, "{} {}", odds(0.005), odds(0.07));
}

#[test]
fn furniture_makes_no_floor_and_holds_no_clock() {
    let chair = |walk| Walk { start: 0.0, seconds: 100.0, speed: 0.0, ..walk };
    let chairs: Vec<_> = walks(4, 8, 1.0).into_iter().map(chair).collect();
    assert_offsets(&fit(&film(&[A, B], &chairs)), &[]);
    let with_chairs = |seed| [chairs.clone(), walks(seed, 20, 90.0)].concat();
    assert_offsets(&fit(&film(&[A, B], &with_chairs(1))), &[(["a", "b"], 12.4)]);
    assert_offsets(&fit(&[film(&[A], &with_chairs(1)), film(&[B], &with_chairs(2))].concat()), &[]);
}

#[test]
fn says_nothing_without_feet_or_far_from_the_matches() {
    let cue = fit(&two_cameras());
    let here = A.standing(40.0, [0.0; 2]);
    let odds = |other: &Tracklet| cue.log_odds(&here, other).unwrap();
    assert!((odds(&B.standing(40.0, [0.0; 2])) - 3.0).abs() < 0.01);
    let elsewhere = B.standing(40.0, [2.0, 2.0]);
    assert!((odds(&elsewhere) + 5.0).abs() < 0.01);
    let changed = |change: &dyn Fn(&Sighting) -> Sighting| {
        Tracklet::new("b", 0).with_sightings(elsewhere.sightings().iter().map(change).collect())
    };
    assert_eq!(odds(&changed(&|sighting| sighting.with_feet(false))), 0.0);
    for [left, top] in [[3000.0, 200.0], [300.0, -200.0], [f32::NAN, 0.0]] {
        let bounds = BoundingBox::new(left, top, 40.0, 100.0);
        assert_eq!(odds(&changed(&|sighting| Sighting::new(sighting.time(), bounds))), 0.0);
    }
    assert_eq!(odds(&Tracklet::new("b", 0).with_span(elsewhere.span())), 0.0);
}

#[test]
fn a_refit_sets_the_clock_from_a_few_walks() {
    let cue = fit(&two_cameras());
    let again = refit(&cue, &film(&[A, Camera { clock: -40.2, ..B }], &walks(5, 2, 10.0)));
    assert_offsets(&again, &[(["a", "b"], -40.2)]);
    assert_eq!(again.overlaps()[0].homography(), cue.overlaps()[0].homography());
}

#[test]
fn a_refit_drops_a_moved_camera_or_finds_it_anew() {
    let cue = fit(&two_cameras());
    assert_offsets(&refit(&cue, &film(&[A, MOVED], &walks(5, 1, 10.0))), &[]);
    let tracklets = film(&[A, MOVED], &walks(6, 25, 90.0));
    assert_offsets(&refit(&cue, &tracklets), &[(["a", "b"], 12.4)]);
    assert_eq!(refit(&cue, &tracklets), fit(&tracklets));
}

fn moved_midway() -> Vec<Tracklet> {
    let walks = walks(7, 45, 150.0);
    let is_early = |tracklet: &Tracklet| tracklet.span().unwrap().start().seconds() < 110.0;
    let mut tracklets = film(&[A], &walks);
    tracklets.extend(film(&[B], &walks).into_iter().filter(is_early));
    tracklets.extend(film(&[MOVED], &walks).into_iter().filter(|tracklet| !is_early(tracklet)));
    tracklets
}

#[test]
fn falls_silent_when_a_camera_is_moved_midway() {
    let tracklets = moved_midway();
    for cue in [fit(&tracklets), refit(&fit(&two_cameras()), &tracklets)] {
        let odds = |camera: Camera, seconds| {
            cue.log_odds(&A.standing(seconds, [0.0; 2]), &camera.standing(seconds, [0.0; 2]))
                .unwrap()
        };
        assert!(odds(B, 10.0) > 2.0 && odds(B, 85.0) > 2.0);
        assert_eq!([105.0, 140.0, 500.0].map(|seconds| odds(MOVED, seconds)), [0.0; 3]);
    }
}

#[test]
fn loads_what_it_saved_and_rejects_damage() {
    let mut registry = Registry::new();
    SharedFloors::register(&mut registry);
    let cue = fit(&moved_midway());
    let state = cue.to_state().unwrap();
    assert_eq!(registry.load_cue(&state).unwrap().downcast_ref(), Some(&cue));

    let saved = || state.child(0).unwrap().clone();
    let holding = |count: usize| State::new(KIND, 1).with_parameter("overlaps", count);
    let damaged = [
        saved().with_parameter("homography", vec![0.0; 9]),
        saved().with_parameter("first_region", vec![1.0; 8]),
        saved().with_parameter("cameras", vec!["a".to_owned(); 2]),
        saved().with_parameter("offset", f64::NAN),
        saved().with_parameter("spread", 0.0),
        saved().with_parameter("frames", vec![0.1, -0.1]),
        saved().with_parameter("silences", vec![1.0]),
    ];
    let damaged = damaged.map(|child| holding(1).with_child(child));
    for state in
        damaged.into_iter().chain([holding(1), holding(2).with_child(saved()).with_child(saved())])
    {
        assert_eq!(registry.load_cue(&state).unwrap_err().kind(), ErrorKind::Damaged);
    }
}

#[test]
fn order_track_numbers_and_threads_change_nothing() {
    let tracklets = two_cameras();
    let renumber = |tracklet: &Tracklet| {
        Tracklet::new(tracklet.camera(), usize::MAX - tracklet.track())
            .with_sightings(tracklet.sightings().to_vec())
    };
    let reversed: Vec<_> = tracklets.iter().rev().map(renumber).collect();
    let pool = rayon::ThreadPoolBuilder::new().num_threads(3).build().unwrap();
    assert_eq!(pool.install(|| fit(&reversed)), fit(&tracklets));
}

#[test]
fn degenerate_boxes_are_harmless() {
    let mut junk = vec![Tracklet::new("a", 1), Tracklet::new("", 2)];
    for (track, value) in
        [0.0, -5.0, f32::NAN, f32::INFINITY, f32::MAX, 30.0].into_iter().enumerate()
    {
        let bounds = BoundingBox::new(value, value, value, value);
        let boxes = [Time::MIN, Time::default(), Time::default(), Time::MAX]
            .map(|time| Sighting::new(time, bounds));
        junk.push(Tracklet::new("a", 10 + track).with_sightings(boxes.to_vec()));
        junk.push(Tracklet::new("b", 20 + track).with_sightings(boxes[1..2].to_vec()));
    }
    assert_offsets(&fit(&[]), &[]);
    assert_offsets(&fit(&junk), &[]);
    let cue = fit(&[two_cameras(), junk.clone()].concat());
    assert_offsets(&cue, &[(["a", "b"], 12.4)]);
    assert!(junk.iter().all(|a| junk.iter().all(|b| cue.log_odds(a, b).unwrap().is_finite())));

    // Walks along one line determine nothing beside it.
    let align = |walk| Walk { middle: [0.0; 2], heading: 0.0, sway: 0.0, ..walk };
    let walks: Vec<_> = walks(8, 10, 90.0).into_iter().map(align).collect();
    for noise in [0.0, 0.02] {
        let cue = fit(&[A.film(&walks, noise), B.film(&walks, noise)].concat());
        let [a, b] = [A, B].map(|camera| camera.standing(40.0, [0.0, 3.0]));
        assert_eq!(cue.log_odds(&a, &b).unwrap(), 0.0);
    }
}

#[test]
fn can_be_cancelled() {
    let token = CancelToken::new();
    token.cancel();
    let error = Floor::new().fit(&two_cameras(), &Context::new().with_cancel_token(token));
    assert_eq!(error.unwrap_err().kind(), ErrorKind::Cancelled);
}
