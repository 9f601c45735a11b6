//! Times as people write them.

mod calendar;
mod column;
mod number;

use reid_core::{Result, Time};

pub(crate) use column::{Times, read_starts, read_times};

/// Reads a time: a number of seconds, since 1970 or any other start, or a date and time.
///
/// A date may be in RFC 3339, with a space for the `T`, or in any common spelling that can be read
/// in only one way. With no zone it is UTC. A time of day alone counts from midnight. Fails on
/// `01/02/2026`, `12:30` and `1,234`, which have two meanings, and on milliseconds since 1970.
///
/// ```
/// use reid_data::parse_time;
///
/// assert_eq!(parse_time("12.5")?.seconds(), 12.5);
/// assert_eq!(parse_time("1970-01-02 01:00:00+01:00")?.seconds(), 86_400.0);
/// assert!(parse_time("01/02/2026 10:00").is_err());
/// # Ok::<(), reid_core::Error>(())
/// ```
pub fn parse_time(text: &str) -> Result<Time> {
    let column = read_times(&[text.trim()], false).map_err(|(_, error)| error)?;
    Ok(column.times[0])
}

/// Whether `text` is a date that names no zone, and which [`parse_time`] therefore reads in UTC.
pub fn lacks_zone(text: &str) -> bool {
    read_times(&[text.trim()], false).is_ok_and(|column| column.lacks_zone)
}
