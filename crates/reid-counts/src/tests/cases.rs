use reid_core::ErrorKind;

use super::{at, flows, span, visits};
use crate::{Counting, Counts, Person, Visits, Zone};

fn count(rows: &[(&str, &str, f64, f64)]) -> Counts {
    Counting::new().count(&visits(rows)).unwrap()
}

#[test]
fn somebody_in_two_cameras_counts_once_and_has_walked_nowhere() {
    let counts = count(&[
        ("1", "a", 0.0, 20.0),
        ("1", "b", 0.2, 10.0),
        // Each camera loses them briefly while the other does not.
        ("1", "b", 14.0, 21.0),
        ("1", "a", 23.0, 40.0),
        ("1", "b", 25.0, 40.2),
    ]);
    assert_eq!((counts.visitor_count(), counts.peak_occupancy()), (1, 1));
    assert_eq!((counts.median_dwell(), flows(&counts)), (Some(40.2), vec![]));
}

#[test]
fn a_walk_may_cross_adjoining_views_or_a_gap_in_which_one_is_present() {
    let counts = count(&[
        ("1", "a", 0.0, 10.0),
        ("1", "b", 9.0, 20.0),
        ("1", "c", 50.0, 60.0),
        ("2", "a", 30.0, 40.0),
    ]);
    assert_eq!(flows(&counts), [("a", "b", 1, 0.0), ("b", "c", 1, 30.0)]);
    assert_eq!(counts.peak_occupancy(), 2);
}

#[test]
fn a_track_that_is_handed_over_makes_no_peak() {
    assert_eq!(count(&[("1", "a", 0.0, 200.6), ("2", "a", 200.5, 400.0)]).peak_occupancy(), 1);
    assert_eq!(count(&[("1", "a", 0.0, 201.6), ("2", "a", 200.5, 400.0)]).peak_occupancy(), 2);
}

#[test]
fn clocks_are_aligned_along_a_chain() {
    let mut visits = visits(&[("1", "c", 50.0, 60.0), ("1", "a", 0.0, 10.0)]);
    visits.align_clocks([(["b", "c"], 80.0), (["b", "a"], 30.0)]);
    let counts = Counting::new().count(&visits).unwrap();
    assert_eq!((counts.span(), flows(&counts)), (Some(span(0.0, 10.0)), vec![]));
}

#[test]
fn a_scrap_moves_no_arrival_but_a_cameras_usual_short_visit_does() {
    let others = [("2", "hall", 0.0, 30.0), ("2", "door", 40.0, 41.5)];
    let stay = |camera| {
        let own =
            [("1", camera, 5.0, 6.5), ("1", "hall", 70.0, 130.0), ("1", "hall", 190.0, 190.1)];
        let counts = count(&[&others[..], &[("3", "hall", 300.0, 330.0)], &own].concat());
        counts.people().iter().find(|own| own.person().id() == "1").unwrap().stays().to_vec()
    };
    assert_eq!([stay("hall"), stay("door")], [[span(70.0, 130.0)], [span(5.0, 130.0)]]);
    assert_eq!(count(&[("1", "a", 0.0, 0.0), ("1", "b", 9.0, 9.1)]).median_dwell(), Some(9.1));
}

#[test]
fn a_stay_of_scraps_makes_a_visitor_but_no_dwell_unlike_a_brief_one() {
    let long = ["1", "2", "3"].map(|person| (person, "a", 0.0, 100.0));
    let short = [("4", "a", 20.0, 22.0), ("4", "a", 41.0, 41.5), ("5", "a", 50.0, 52.0)];
    let counts = count(&[long, short].concat());
    assert_eq!(
        (counts.visitor_count(), counts.site().dwells()),
        (5, &[2.0, 100.0, 100.0, 100.0][..])
    );
}

#[test]
fn staff_are_listed_and_in_no_figure() {
    let mut visits = visits(&[("1", "a", 0.0, 10.0), ("1", "b", 20.0, 90.0), ("2", "a", 5.0, 9.0)]);
    visits.describe(Person::new("1").with_group("Staff").with_returning(true));
    let counts = Counting::new().count(&visits).unwrap();
    assert_eq!([counts.visitor_count(), counts.staff_count(), counts.returning_count()], [1, 1, 0]);
    assert_eq!((counts.peak_occupancy(), counts.median_dwell()), (1, Some(4.0)));
    assert_eq!((counts.people()[0].dwell(), flows(&counts)), (Some(90.0), vec![]));
}

#[test]
fn another_day_is_another_stay_of_somebody_returning() {
    let day = 86400.0;
    let visits =
        visits(&[("1", "a", 0.0, 60.0), ("1", "b", day, day + 60.0), ("2", "a", day, day + 60.0)]);
    let figures = |counting: Counting| {
        let counts = counting.count(&visits).unwrap();
        assert_eq!((counts.median_dwell(), flows(&counts)), (Some(60.0), vec![]));
        [counts.visitor_count(), counts.returning_count()]
    };
    assert_eq!(figures(Counting::new()), [2, 1]);
    assert_eq!(figures(Counting::new().with_before(at(day))), [1, 0]);
    assert_eq!(figures(Counting::new().with_since(at(day))), [2, 1]);
}

#[test]
fn visits_without_times_make_visitors_only() {
    let mut visits = Visits::new();
    ["a", "b", "a"].into_iter().for_each(|camera| visits.add("1", camera, None));
    let counts = Counting::new().count(&visits).unwrap();
    assert_eq!((counts.visitor_count(), counts.places()[0].visitor_count()), (1, 1));
    assert_eq!((counts.median_dwell(), counts.periods()), (None, &[][..]));
    assert!(Counting::new().with_since(at(0.0)).count(&visits).is_err());
}

fn band(name: &str, left: f32, right: f32) -> Zone {
    Zone::new(name, "a", vec![[left, 0.0], [right, 0.0], [right, 100.0], [left, 100.0]]).unwrap()
}

#[test]
fn zones_are_places_and_ignored_ones_hide_people() {
    let mut visits = Visits::new();
    let walk = |seconds: u8| (0..seconds).map(|step| (at(step.into()), [f32::from(step), 50.0]));
    visits.add_path("1", "a", walk(100));
    visits.add_path("2", "a", walk(20));
    let zones = vec![
        band("street", 0.0, 20.0).ignored(),
        band("door", 10.0, 40.0),
        band("till", 70.0, 100.0),
    ];
    let counting = Counting::new().with_zones(zones);
    let counts = counting.count(&visits).unwrap();
    let dwells = Vec::from_iter(counts.places().iter().map(|own| (own.name(), own.dwells())));
    assert_eq!(dwells, [("a", &[79.0][..]), ("door", &[19.0]), ("till", &[29.0])]);
    assert_eq!((counts.visitor_count(), flows(&counts)), (1, vec![("door", "till", 1, 31.0)]));

    let map = counting.with_before(at(60.0)).heat_map(&visits, "a", [192, 96]).unwrap();
    let moment = |axis: fn(usize) -> usize| {
        map.seconds().iter().enumerate().map(|(cell, own)| axis(cell) as f32 * own).sum::<f32>()
    };
    let (seconds, column, row) = (moment(|_| 1), moment(|at| at % 96), moment(|at| at / 96));
    assert_eq!(map.size(), [96, 48]);
    assert_eq!([seconds, column / 4.0, row / 4.0].map(f32::round), [40.0, 195.0, 250.0]);
}

#[test]
fn a_concave_zone_has_an_outside_between_its_arms() {
    let corners = vec![[0.0, 0.0], [5.0, 8.0], [10.0, 0.0], [10.0, 10.0], [0.0, 10.0]];
    let zone = Zone::new("v", "a", corners).unwrap();
    let inside = [-1.0, 1.0, 5.0, 9.0, 11.0].map(|x| zone.contains([x, 4.0]));
    assert_eq!(inside, [false, true, false, true, false]);
}

#[test]
fn bad_settings_are_refused() {
    for corners in [vec![], vec![[0.0, 0.0], [1.0, 1.0], [2.0, 2.0]], vec![[f32::NAN, 0.0]; 3]] {
        assert!(Zone::new("z", "a", corners).is_err());
    }
    let kind =
        |counting: Counting| counting.count(&visits(&[("1", "a", 0.0, 1e7)])).unwrap_err().kind();
    assert_eq!(
        kind(Counting::new().with_zones(vec![band("z", 0.0, 9.0)])),
        ErrorKind::InvalidInput
    );
    assert_eq!(kind(Counting::new().with_every(1.0)), ErrorKind::LimitExceeded);
    for counting in [
        Counting::new().with_every(0.0),
        Counting::new().with_every(f64::NAN),
        Counting::new().with_absence(-1.0),
        Counting::new().with_since(at(5.0)).with_before(at(5.0)),
    ] {
        assert_eq!(kind(counting), ErrorKind::InvalidParameter);
    }
}
