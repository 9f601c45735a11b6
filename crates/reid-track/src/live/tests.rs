use reid_core::Span;
use reid_linalg::Rng;

use super::*;

const GAUGE: Gauge<'static> = Gauge { opaque: None };

fn look(person: u64, rng: &mut Rng) -> Look {
    let mut own = Rng::stream(7, person);
    Look::of(&Vec::from_iter((0..64).map(|_| (own.normal() + 0.5 * rng.normal()) as f32)), None)
}

fn time(seconds: f64) -> Time {
    Time::from_seconds(seconds).unwrap()
}

fn track(camera: usize, seconds: f64) -> Track {
    Track { camera, span: Span::of([seconds, seconds + 5.0].map(time)), person: None }
}

fn ask(memory: &Memory, track: Track, look: &Look, beside: &[usize]) -> Verdict {
    let timetable = &Timetable::default();
    memory
        .judge(&Question {
            track,
            look,
            beside,
            reach: usize::MAX,
            gauge: GAUGE,
            timetable,
            threshold: None,
            caution: 0.0,
        })
        .unwrap()
}

/// Person `n` passed camera 0 at `10 n` seconds.
fn after_strangers(count: usize, rng: &mut Rng) -> (Memory, usize) {
    let (mut memory, mut mistaken) = (Memory::default(), 0);
    for person in 0..count {
        let (track, look) = (track(0, 10.0 * person as f64), look(person as u64, rng));
        let verdict = ask(&memory, track, &look, &[]);
        mistaken += usize::from(verdict.person.is_some());
        memory.learn(verdict);
        memory.remember(person, track, (GAUGE, &look), time(person as f64));
    }
    (memory, mistaken)
}

#[test]
fn strangers_stay_apart_and_a_return_is_known() {
    let mut rng = Rng::new(1);
    let (memory, mistaken) = after_strangers(400, &mut rng);
    assert!(mistaken <= 8, "{mistaken}");
    for person in [3, 200, 399] {
        let verdict = ask(&memory, track(1, 9e3), &look(person as u64, &mut rng), &[]);
        assert_eq!(verdict.person.map(|found| found.0), Some(person));
    }
}

#[test]
fn nobody_matches_who_is_in_the_same_view_or_forgotten() {
    let mut rng = Rng::new(2);
    let (mut memory, look) = (after_strangers(100, &mut rng).0, look(50, &mut rng));
    let finds = |memory: &Memory, track, beside| {
        ask(memory, track, &look, beside).person.is_some_and(|found| found.0 == 50)
    };
    assert!(finds(&memory, track(1, 502.0), &[]) && finds(&memory, track(0, 506.0), &[]));
    assert!(!finds(&memory, track(0, 502.0), &[]) && !finds(&memory, track(1, 9e3), &[50]));

    memory.forget_before(time(50.0));
    assert!(memory.person_count() == 50 && finds(&memory, track(1, 9e3), &[]));
    memory.forget(50);
    assert!(memory.person_count() == 49 && !finds(&memory, track(1, 9e3), &[]));
}
