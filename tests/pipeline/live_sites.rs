//! The algorithm of live linking on simulated sites. Refits are run at once.

use std::collections::HashMap;

use reid::track::live::{Answer, Detection, Frame, LiveLinker, Merge};
use reid::{BoundingBox, Context, Correction, Stretch, Time};

use crate::visitors::noise;

const DIM: usize = 64;

fn time(seconds: f64) -> Time {
    Time::default().shifted(seconds)
}

#[derive(Default)]
struct Run {
    linker: LiveLinker,
    answers: Vec<Answer>,
    merges: Vec<Merge>,
    frame_count: u64,
    /// Added to each code.
    light: f32,
}

impl Run {
    /// Each of `seen` is a detection, and whom it looks like if it is described.
    fn show(
        &mut self,
        camera: &str,
        seconds: f64,
        seen: &[(Detection, Option<u64>)],
    ) -> Vec<usize> {
        self.frame_count += 1;
        let code = |person: u64| {
            let pose = |column| 0.3 * noise((person, self.frame_count, column));
            (0..DIM).map(|at| noise((person, at)) + pose(at) + self.light * noise(at)).collect()
        };
        let (detections, codes): (Vec<_>, Vec<_>) =
            seen.iter().map(|own| (own.0, own.1.map(code))).unzip();
        let frame = Frame::new(camera, time(seconds), &detections);
        let people = self.linker.update(&frame, &codes, &mut ()).unwrap();
        if let Some(refit) = self.linker.refit() {
            self.linker.adopt(refit.run(&Context::new()).unwrap(), &mut ()).unwrap();
        }
        self.hear();
        people
    }

    fn see(&mut self, camera: &str, seconds: f64, track: u64, person: u64) -> usize {
        self.show(camera, seconds, &[(Detection::without_box(track), Some(person))])[0]
    }

    fn hear(&mut self) {
        let (answers, merges) = self.linker.take_news();
        self.answers.extend(answers.into_iter().filter(Answer::is_final));
        self.merges.extend(merges);
    }

    fn finish(&mut self) {
        self.linker.finish(&mut ()).unwrap();
        self.hear();
    }

    /// A walker sets out every two seconds, and is on the second camera from their third second on. It
    /// gives the share of those in the last 20 seconds who had one number on both two seconds later.
    fn walk(&mut self, seconds: std::ops::Range<u32>, shift: f32, clock: f64) -> f32 {
        let mut agreed = Vec::new();
        for frame in 5 * seconds.start..5 * seconds.end {
            let walkers = Vec::from_iter(((frame / 10).saturating_sub(3)..=frame / 10).rev());
            let boxes = |is_second: bool| {
                let present = walkers.iter().filter(|&own| !is_second || frame - 10 * own >= 10);
                Vec::from_iter(present.map(|&walker| {
                    let age = (frame - 10 * walker) as f32 / 5.0;
                    let [x, y, across, down] = [(0, 200.0), (1, 200.0), (2, 50.0), (3, 50.0)]
                        .map(|(part, scale)| scale * noise((walker, part)));
                    let [x, y] = [x + age * (across + 30.0_f32.copysign(across)), y + age * down];
                    let [x, y] = if is_second { [shift - y, x + 0.2 * y] } else { [x, y] };
                    (
                        Detection::new(
                            walker.into(),
                            BoundingBox::new(x - 20.0, y - 100.0, 40.0, 100.0),
                        ),
                        None,
                    )
                }))
            };
            let first = self.show("a", f64::from(frame) / 5.0, &boxes(false));
            let second = self.show("b", f64::from(frame) / 5.0 + clock, &boxes(true));
            if frame % 10 == 9 && frame >= 5 * (seconds.end - 20) {
                agreed.push(f32::from(first[1] == second[0]));
            }
        }
        agreed.iter().sum::<f32>() / agreed.len() as f32
    }
}

#[test]
fn the_floor_is_learned_and_outlasts_a_silence_a_jump_of_a_clock_and_a_moved_camera() {
    let mut run = Run::default();
    assert!(run.walk(0..100, 0.0, 3.0) >= 0.9);
    for frame in 0..720 {
        run.show("a", 100.0 + 5.0 * f64::from(frame), &[]);
    }
    assert!(run.walk(3700..3724, 0.0, 3.0) >= 0.9);
    assert!(run.walk(3724..3748, 0.0, 3.0 - 3600.0) >= 0.8);
    assert!(run.walk(3748..3772, 300.0, 3.0 - 3600.0) < 0.5);
    assert!(run.walk(3772..4100, 300.0, 3.0 - 3600.0) >= 0.9);
}

#[test]
fn no_fault_of_a_clock_forgets_anybody() {
    const YEAR: f64 = 3e7;
    // What is added to the door's time in one frame and from then on, and to the hall's.
    for faults in [[YEAR, 0.0, 0.0], [YEAR; 3], [YEAR, YEAR, 0.0], [-YEAR; 3], [3600.0, 0.0, 0.0]] {
        let mut run = Run::default();
        assert_eq!([1, 2].map(|own| run.see("door", 30.0 * own as f64, own, own)), [1, 2]);
        run.see("hall", 89.0, 1, 3);
        run.show("door", 90.0 + faults[0], &[]);
        run.show("hall", 91.0 + faults[2], &[]);
        assert_eq!(run.see("door", 120.0 + faults[1], 3, 1), 1, "{faults:?}");
        assert_eq!(run.see("hall", 150.0 + faults[2], 3, 2), 2, "{faults:?}");
        run.finish();
        let ends = Vec::from_iter(run.answers.iter().map(Answer::end));
        assert_eq!(ends, [30.0, 60.0, 89.0, 120.0 + faults[1], 150.0 + faults[2]]);
        let [door, hall] =
            ["door", "hall"].map(|own| run.linker.clock_offsets(own).unwrap().jumps());
        assert!((door - hall - (faults[1] - faults[2])).abs() < 3.0, "{faults:?}: {door} {hall}");
    }
}

#[test]
fn a_pause_that_really_passed_forgets() {
    let mut run = Run::default();
    run.see("door", 0.0, 1, 1);
    let frame = Frame::new("door", time(2e5), &[]).with_pause(2e5);
    run.linker.update(&frame, &[], &mut ()).unwrap();
    assert_eq!(run.see("door", 2e5, 2, 1), 2);
}

#[test]
fn it_follows_the_light() {
    let mut run = Run::default();
    for visitor in 0..600 {
        // In the end, most of each code is the light.
        run.light = (visitor as f32 / 200.0 - 1.0).max(0.0);
        run.see("door", 60.0 * visitor as f64, visitor, visitor);
        if visitor % 3 == 0 {
            run.see("door", 60.0 * visitor as f64 + 30.0, 1000 + visitor, visitor);
        }
    }
    assert!(run.linker.person_count().abs_diff(600) <= 10, "{}", run.linker.person_count());
    let first =
        HashMap::<_, _>::from_iter(run.answers.iter().map(|own| (own.track(), own.person())));
    let known = (0..20)
        .filter(|&own| run.see("door", 36e3 + 60.0 * own as f64, 900 + own, own) == first[&own]);
    assert!(known.count() >= 18);
}

#[test]
fn furniture_and_scraps_are_nobody() {
    let mut run = Run::default();
    for frame in 0..300 {
        let at = |track, left| {
            (Detection::new(track, BoundingBox::new(left, 0.0, 40.0, 100.0)), Some(track))
        };
        let all = [at(1, -500.0), at(2, 5.0 * frame as f32), at(3, -900.0)];
        run.show(
            "door",
            f64::from(frame) / 10.0,
            &all[..if (50..53).contains(&frame) { 3 } else { 2 }],
        );
    }
    run.finish();
    let nobody = Vec::from_iter(run.answers.iter().map(|own| (own.track(), own.is_nobody())));
    assert_eq!(
        (&nobody[..], run.linker.person_count()),
        (&[(3, true), (1, true), (2, false)][..], 1)
    );
}

#[test]
fn corrections_hold_for_the_past_and_the_future() {
    let (mut run, track) = (Run::default(), |camera| Stretch::new(camera, ""));
    let correct = |run: &mut Run, correction, tracks: &[u64]| {
        run.linker.correct(&correction, tracks, &mut ()).unwrap();
        run.hear();
    };
    assert_eq!([1, 2, 3].map(|own| run.see("door", 30.0 * own as f64, own, own)), [1, 2, 3]);
    correct(&mut run, Correction::same(track("door"), track("door")), &[1, 2]);
    assert!(run.merges.iter().map(|own| (own.retired(), own.person())).eq([(2, 1)]));

    correct(&mut run, Correction::name(track("door"), "ann"), &[3]);
    correct(&mut run, Correction::name(track("hall").since(time(125.0)), "ann"), &[1]);
    correct(&mut run, Correction::name(track("hall").until(time(125.0)), "bob"), &[1]);
    correct(&mut run, Correction::different(track("door"), track("hall")), &[3, 2]);
    correct(&mut run, Correction::nobody(track("hall")), &[3]);
    assert_eq!([120.0, 125.0].map(|seconds| run.see("hall", seconds, 1, 9)), [4, 3]);
    assert_eq!([2, 3].map(|own| run.see("hall", 90.0 * own as f64, own, 3)), [5, 6]);
    run.finish();
    let last = Vec::from_iter(run.answers[2..].iter().map(|own| (own.name(), own.is_nobody())));
    let ann = (Some("ann"), false);
    assert_eq!(last, [ann, (Some("bob"), false), ann, (None, false), (None, true)]);
}
