//! Times on the command line and in its output.

use chrono::DateTime;
use reid::Time;

/// A smaller number of seconds is unlikely to count from 1970.
const SINCE_1970: f64 = 1e8;

pub(crate) fn parse(text: &str) -> reid::Result<Time> {
    Time::from_seconds(reid::data::parse_time(text)?)
}

/// In a form that [`parse`] reads.
pub(crate) fn show(time: Time) -> String {
    match DateTime::from_timestamp_micros(time.micros()) {
        Some(date) if time.seconds() >= SINCE_1970 => format!("{date:?}"),
        _ => time.to_string(),
    }
}
