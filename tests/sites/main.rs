//! Linking real sites, with the default pipeline and no network.

mod counting;
mod operator;
mod scoring;
mod site;

use std::ops::RangeInclusive;

use reid::{Linking, Links};

use operator::Operator;
use scoring::{found_people, idf1};
use site::RealSite;

/// Each site's least IDF1 in percent, and how many people may be found.
const FLOORS: [(&str, f64, RangeInclusive<usize>); 6] = [
    ("terrace", 92.0, 9..=11),
    ("terrace-apart", 75.0, 8..=13),
    ("pets09", 90.0, 9..=12),
    ("stadtmitte", 96.0, 9..=11),
    ("mall", 90.0, 34..=46),
    ("grid", 88.0, 923..=1127),
];

fn check(name: &str) -> (RealSite, Links) {
    let (_, floor, people) = FLOORS.into_iter().find(|own| own.0 == name).unwrap();
    let site = RealSite::open(name).unwrap();
    let links = site.link(&Linking::default()).unwrap();
    let (linked, unlinked) = (idf1(&site.truth, links.people()), site.idf1_unlinked());
    let found = found_people(&site.truth, links.people());
    let figures = format!("{name}: IDF1 {linked:.1} ({unlinked:.1} not linked), {found} people");
    println!("{figures}");
    assert!(linked >= floor.max(unlinked) && people.contains(&found), "{figures}");

    let sure = Vec::from_iter(site.verdicts(&links).into_iter().filter(|own| own.0 >= 0.9));
    let right = sure.iter().filter(|own| own.1).count();
    assert!(5 * right >= 4 * sure.len(), "{right} of {} sure links are right", sure.len());
    if ["terrace", "pets09"].contains(&name) {
        counting::check(&site, &links);
    }
    (site, links)
}

#[test]
fn nobody_is_a_miss_and_rows_of_nobody_known_do_not_count() {
    let truth = [Some(0), Some(0), Some(0), Some(1), Some(1), None, None];
    let given = [Some(7), Some(7), None, Some(7), Some(8), Some(8), Some(9)];
    assert_eq!((idf1(&truth, &given), found_people(&truth, &given)), (600.0 / 9.0, 1));
}

#[test]
#[cfg_attr(not(real_data), ignore = "set REID_DATA to the benchmark images")]
fn terrace() {
    check("terrace");
}

#[test]
#[cfg_attr(not(real_data), ignore = "set REID_DATA to the benchmark images")]
fn terrace_apart() {
    check("terrace-apart");
}

#[test]
#[cfg_attr(not(real_data), ignore = "set REID_DATA to the benchmark images")]
fn twenty_answers_gain_more_to_the_best_questions_than_to_any() {
    let site = RealSite::open("terrace-apart").unwrap();
    // A few large people decide each score, so one linking alone would tell little.
    let gains = [0.0, 1.0, 2.0].map(|caution| {
        let links = site.link(&Linking::default().with_caution(caution)).unwrap();
        let operator = Operator::new(&site, links.proposal().unwrap(), links.people());
        let scores = operator.answer(20, |_| 0).unwrap();
        let at_random = [7, 11, 13, 17, 19].map(|step: usize| {
            let mut state = 0;
            let scores = operator.answer(20, |count| {
                state += step;
                state * state % count
            });
            scores.unwrap()[20]
        });
        let figures = format!("best first: {scores:.1?}; at random: {at_random:.1?}");
        println!("caution {caution}, {figures}");
        assert!(scores.iter().all(|&own| own >= scores[0]) && scores[20] > 80.0, "{figures}");
        [scores[20], at_random.iter().sum::<f64>() / 5.0].map(|own| own - scores[0])
    });
    let [best_first, at_random] = [0, 1].map(|at| gains.iter().map(|own| own[at]).sum::<f64>());
    assert!(best_first > (2.0 * at_random).max(5.0), "{gains:.1?}");
}

#[test]
#[cfg_attr(not(real_data), ignore = "set REID_DATA to the benchmark images")]
fn pets09() {
    check("pets09");
}

#[test]
#[cfg_attr(not(real_data), ignore = "set REID_DATA to the benchmark images")]
fn stadtmitte() {
    check("stadtmitte");
}

#[test]
#[cfg_attr(not(real_data), ignore = "set REID_DATA to the benchmark images")]
fn mall() {
    check("mall");
}

#[test]
#[cfg_attr(not(real_data), ignore = "set REID_DATA to the benchmark images")]
fn grid() {
    check("grid");
}
