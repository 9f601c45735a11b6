//! Times on the command line and in its output.

use jiff::Timestamp;
use reid::Time;

/// A smaller number of seconds is unlikely to count from 1970.
const SINCE_1970: f64 = 1e8;

pub(crate) fn parse(text: &str) -> reid::Result<Time> {
    reid::data::parse_time(text)
}

/// In a form that [`parse`] reads.
pub(crate) fn show(time: Time) -> String {
    match Timestamp::from_microsecond(time.micros()) {
        Ok(date) if time.seconds() >= SINCE_1970 => date.to_string(),
        _ => time.to_string(),
    }
}
