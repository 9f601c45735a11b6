//! Times on the command line and in its output.

use std::time::SystemTime;

use chrono::DateTime;

/// A smaller number of seconds is unlikely to count from 1970.
const SINCE_1970: f64 = 1e8;

pub(crate) fn parse(text: &str) -> reid::Result<SystemTime> {
    reid::time_at(reid::data::parse_time(text)?)
}

/// In a form that [`parse`] reads.
pub(crate) fn show(seconds: f64) -> String {
    match DateTime::from_timestamp_micros((seconds * 1e6).round() as i64) {
        Some(date) if seconds >= SINCE_1970 => format!("{date:?}"),
        _ => seconds.to_string(),
    }
}
