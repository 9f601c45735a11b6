use super::{at, visits};
use crate::{Counting, TimeZone};

/// 28 March 2026 at noon in UTC. Vienna puts its clocks forward that night.
const NOON: f64 = 1_774_699_200.0;

#[test]
fn offsets_are_read_as_people_write_them_and_as_they_are_shown() {
    for text in ["+05:30", "+0530", "UTC+5:30", " gmt+05:30 "] {
        let zone: TimeZone = text.parse().unwrap();
        assert_eq!(zone.exact(at(NOON + 0.25)), "2026-03-28T17:30:00.25+05:30");
        assert_eq!(zone.to_string(), "UTC+05:30");
    }
    assert_eq!("UTC-8".parse::<TimeZone>().unwrap().show(at(NOON)), "28 Mar 2026, 04:00:00");
    assert_eq!("utc".parse::<TimeZone>().unwrap().exact(at(NOON)), "2026-03-28T12:00:00Z");
    assert_eq!(TimeZone::of_offset(3600).unwrap().exact(at(12.5)), "12.5");
    assert!(["", "Mars/Olympus", "+99", "+é"].iter().all(|text| text.parse::<TimeZone>().is_err()));
}

#[test]
fn days_start_at_midnight_when_the_clocks_change() {
    let zone: TimeZone = "Europe/Vienna".parse().unwrap();
    let counting = Counting::new().with_time_zone(zone.clone()).with_every(86400.0);
    let counts = counting.count(&visits(&[("1", "a", NOON, NOON + 2.0 * 86400.0)])).unwrap();
    let days = counts.periods().iter().map(|day| (zone.exact(day.start()), day.seconds() / 3600.0));
    let expected = [
        ("2026-03-28T00:00:00+01:00", 24.0),
        ("2026-03-29T00:00:00+01:00", 23.0),
        ("2026-03-30T00:00:00+02:00", 24.0),
    ];
    assert_eq!(Vec::from_iter(days), expected.map(|(day, hours)| (day.to_owned(), hours)));
}
