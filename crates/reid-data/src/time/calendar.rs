//! Dates and times of day.

use chrono::format::{Parsed, StrftimeItems, parse, parse_and_remainder};
use chrono::{Datelike, NaiveDate, NaiveTime, Timelike};

/// Spellings that leave no doubt. Nobody puts the month first between dots.
const CLEAR: [&str; 13] = [
    "%Y-%m-%d",
    "%Y/%m/%d",
    "%Y.%m.%d",
    "%Y:%m:%d",
    "%d.%m.%Y",
    "%d.%m.%y",
    "%d %B %Y",
    "%d-%B-%Y",
    "%d-%B-%y",
    "%B %d, %Y",
    "%B %d %Y",
    "%A, %d %B %Y",
    "%Y%m%d",
];
pub(super) const DAY_FIRST: [&str; 3] = ["%d/%m/%Y", "%d-%m-%Y", "%d/%m/%y"];
pub(super) const MONTH_FIRST: [&str; 3] = ["%m/%d/%Y", "%m-%d-%Y", "%m/%d/%y"];

const CLOCKS: [&str; 5] = ["%I:%M:%S%.f %p", "%H:%M:%S%.f", "%I:%M %p", "%H:%M", "%H%M%S%.f"];

/// The seconds since 1970 of a date with or without a time of day. `order` is [`DAY_FIRST`] or
/// [`MONTH_FIRST`].
pub(super) fn read(text: &str, order: [&str; 3]) -> Option<f64> {
    CLEAR.iter().chain(&order).find_map(|format| {
        let (date, rest) = NaiveDate::parse_and_remainder(text, format).ok()?;
        // `%Y` would take the 26 of 01/02/26 for a year of antiquity.
        let midnight = Some(date).filter(|date| date.year() >= 1000)?.and_time(NaiveTime::MIN);
        let since_midnight = match rest {
            "" => 0.0,
            _ => clock(rest.strip_prefix(['T', 't', ' ', '_', ','])?.trim_start(), &CLOCKS)?,
        };
        Some(midnight.and_utc().timestamp() as f64 + since_midnight)
    })
}

/// The seconds since midnight of a time with no date. It needs its seconds, since `12:30` may be
/// minutes or hours.
pub(super) fn read_time_of_day(text: &str) -> Option<f64> {
    clock(text, &CLOCKS[..3])
}

fn clock(text: &str, formats: &[&str]) -> Option<f64> {
    let text = text.replace(',', ".");
    formats.iter().find_map(|format| {
        let mut parsed = Parsed::new();
        let zone = parse_and_remainder(&mut parsed, &text, StrftimeItems::new(format)).ok()?.trim();
        let offset = zone.strip_prefix("UTC").or(zone.strip_prefix("GMT")).unwrap_or(zone);
        if !offset.is_empty() {
            parse(&mut parsed, offset, StrftimeItems::new("%#z")).ok()?;
        }
        let time = parsed.to_naive_time().ok()?;
        let whole = f64::from(time.num_seconds_from_midnight());
        Some(whole + f64::from(time.nanosecond()) / 1e9 - f64::from(parsed.offset().unwrap_or(0)))
    })
}
