//! A twin that looks at every second in turn.

use std::collections::BTreeMap;

use proptest::prelude::*;
use proptest::test_runner::RngSeed;

use super::{at, flows, span};
use crate::{Counting, Counts, Place, Visits};

const SECONDS: usize = 200;
const CAMERAS: [&str; 3] = ["a", "b", "c"];
const ABSENCE: usize = 30;

/// A person, a camera, a start and a length, which is too long for a scrap.
type Row = (usize, usize, usize, usize);

/// Whether something holds in each second.
type Line = Vec<bool>;

fn filled(line: &Line, gap: usize) -> Line {
    let is_in_short_gap = |second: usize| {
        let before = (0..second).rev().find(|&own| line[own]);
        let after = (second..SECONDS).find(|&own| line[own]);
        before.zip(after).is_some_and(|(before, after)| after - before - 1 <= gap)
    };
    (0..SECONDS).map(|second| line[second] || is_in_short_gap(second)).collect()
}

fn runs(line: &Line) -> Vec<[usize; 2]> {
    let starts = (0..SECONDS).filter(|&own| line[own] && (own == 0 || !line[own - 1]));
    starts.map(|start| [start, (start..SECONDS).find(|&own| !line[own]).unwrap()]).collect()
}

/// A walk leaves the presence that ends last among the earlier ones.
fn walks(views: &[Line], stays: &Line) -> Vec<([usize; 2], [usize; 2])> {
    let all = views.iter().enumerate();
    let all = all.flat_map(|(camera, line)| runs(line).into_iter().map(move |run| (run, camera)));
    let all = Vec::from_iter(all);
    let walk = |&(to, camera): &([usize; 2], usize)| {
        let earlier = all.iter().filter(|&&own| own < (to, camera));
        let &(from, other) = earlier.min_by_key(|&&own| (SECONDS - own.0[1], own))?;
        let in_both = from[1].saturating_sub(to[0]);
        let is_longer_alone = from[0] + in_both < to[0] && from[1] + in_both < to[1];
        let is_one_stay = (from[1]..to[0]).all(|second| stays[second]);
        (other != camera && in_both < 5 && is_longer_alone && is_one_stay)
            .then_some(([other, camera], [from[1].min(to[0]), to[0]]))
    };
    all.iter().filter_map(walk).collect()
}

fn count(rows: &[Row], [since, before]: [usize; 2], every: usize) -> Counts {
    let mut visits = Visits::new();
    for &(person, camera, start, length) in rows {
        let span = span(start as f64, (start + length) as f64);
        visits.add(&person.to_string(), CAMERAS[camera], span);
    }
    let counting = Counting::new().with_since(at(since as f64)).with_before(at(before as f64));
    counting.with_every(every as f64).with_absence(ABSENCE as f64).count(&visits).unwrap()
}

/// Compares a place with each person's presence in it, and with the dwells there.
fn check(counts: &Counts, place: &Place, people: &[Line], mut dwells: Vec<f64>) {
    for (period, own) in counts.periods().iter().zip(place.occupancy()) {
        let seconds = period.start().seconds() as usize..period.end().seconds() as usize;
        let level = |second: usize| people.iter().filter(|line| line[second]).count();
        let levels = Vec::from_iter(seconds.clone().map(level));
        let visitors = people.iter().filter(|line| line[seconds.clone()].contains(&true));
        assert_eq!(own.peak(), *levels.iter().max().unwrap());
        assert_eq!(own.visitors(), visitors.count());
        assert!(
            (own.mean() * levels.len() as f64 - levels.iter().sum::<usize>() as f64).abs() < 1e-9
        );
    }
    dwells.sort_by(f64::total_cmp);
    assert_eq!(place.dwells(), dwells);
}

proptest! {
    #![proptest_config(ProptestConfig { cases: 200, rng_seed: RngSeed::Fixed(1), ..Default::default() })]

    #[test]
    fn every_figure_is_that_of_the_twin(
        rows in prop::collection::vec((0..4_usize, 0..3_usize, 0..160_usize, 5..16_usize), 0..24),
        since in 0..80_usize,
        length in 1..120_usize,
        every in 1..40_usize,
    ) {
        let (window, bounds) = (since..since + length, [since, since + length]);
        let counts = count(&rows, bounds, every);
        prop_assert_eq!(&counts, &count(&Vec::from_iter(rows.iter().rev().copied()), bounds, every));

        // The cameras, and then the site.
        let (mut lines, mut dwells) = (vec![Vec::new(); 4], vec![Vec::new(); 4]);
        let mut walk_counts = BTreeMap::<_, usize>::new();
        for person in 0..4 {
            let mut own = Vec::from_iter((0..3).map(|camera| {
                let own = rows.iter().filter(|row| (row.0, row.1) == (person, camera));
                let is_seen = |at| own.clone().any(|row| (row.2..row.2 + row.3).contains(&at));
                filled(&(0..SECONDS).map(is_seen).collect(), 5)
            }));
            let mut present: Line = (0..SECONDS).map(|at| own.iter().any(|line| line[at])).collect();
            let stays = filled(&present, ABSENCE);
            for (cameras, [left, arrived]) in walks(&own, &stays) {
                present[left..arrived].fill(true);
                if window.contains(&arrived) {
                    *walk_counts.entry(cameras.map(|own| CAMERAS[own])).or_default() += 1;
                }
            }
            own.push(filled(&present, 5));
            for (place, line) in own.into_iter().enumerate() {
                for [start, end] in runs(&stays) {
                    let chosen = start.max(window.start)..end.min(window.end);
                    let there = chosen.clone().filter(|&at| line[at]).count();
                    let dwell = if place == 3 { chosen.len() } else { there };
                    dwells[place].extend((there > 0).then_some(dwell as f64));
                }
                lines[place].push(line);
            }
        }
        for place in counts.places().iter().chain([counts.site()]) {
            let index = CAMERAS.iter().position(|&name| name == place.name()).unwrap_or(3);
            let came = lines[index].iter().filter(|line| line[window.clone()].contains(&true));
            prop_assert_eq!(place.visitor_count(), came.count());
            check(&counts, place, &lines[index], dwells[index].clone());
        }
        let flows = flows(&counts).into_iter().map(|(from, to, walks, _)| ([from, to], walks));
        prop_assert_eq!(BTreeMap::from_iter(flows), walk_counts);
    }
}
