//! Dates and times of day, in the spellings that `jiff` is asked to try.

use jiff::civil::{self, Date};
use jiff::fmt::strtime::BrokenDownTime;
use jiff::tz::Offset;

/// Spellings that leave no doubt. Nobody puts the month first between dots.
pub(super) const CLEAR: &str = "%Y-%m-%d|%Y/%m/%d|%Y.%m.%d|%Y:%m:%d|%d.%m.%Y|%d.%m.%y|%Y%m%d|\
    %d %b %Y|%d %B %Y|%d-%b-%Y|%d-%B-%Y|%d-%b-%y|%b %d, %Y|%B %d, %Y|%b %d %Y|%B %d %Y|\
    %a, %d %b %Y|%A, %d %B %Y|%A, %B %d, %Y";
pub(super) const DAY_FIRST: &str = "%d/%m/%Y|%d-%m-%Y|%d/%m/%y";
pub(super) const MONTH_FIRST: &str = "%m/%d/%Y|%m-%d-%Y|%m/%d/%y";

const CLOCKS: &str = "%H:%M:%S%.f|%H:%M|%I:%M:%S%.f %p|%I:%M %p|%I %p";
/// After a date, as in the names of recorders' files.
const PACKED_CLOCKS: &str = "%H%M%S%.f|%H%M|%H-%M-%S|%H.%M.%S";
const ZONES: &str = "%:z|%z|%:::z";

/// What a clock showed, in seconds, and how far its zone is ahead of UTC if the text says so.
#[derive(Clone, Copy, PartialEq)]
pub(super) struct Reading {
    pub(super) shown: f64,
    pub(super) utc_offset: Option<i32>,
}

/// A date in one of `spellings`, with or without a time of day. It counts from 1970.
pub(super) fn read_date(text: &str, spellings: &str) -> Option<Reading> {
    starts_of(text, spellings).find_map(|(fields, rest)| {
        // `%Y` would take the 26 of 01/02/26 for a year of antiquity.
        let date = fields.to_date().ok().filter(|date| date.year() >= 1000)?;
        let midnight = date.duration_since(Date::constant(1970, 1, 1)).as_secs_f64();
        if rest.is_empty() {
            return Some(Reading { shown: midnight, utc_offset: None });
        }
        let clock = rest.strip_prefix(['T', 't', ' ', '_', ',']).map(str::trim_start)?;
        let is_packed = [2, 4, 6].contains(&clock.bytes().take_while(u8::is_ascii_digit).count());
        let clock = read_clock(clock)
            .or_else(|| read_clock_as(clock, PACKED_CLOCKS).filter(|_| is_packed))?;
        Some(Reading { shown: midnight + clock.shown, ..clock })
    })
}

/// A time of day. It counts from midnight.
pub(super) fn read_clock(text: &str) -> Option<Reading> {
    read_clock_as(text, CLOCKS)
}

fn read_clock_as(text: &str, spellings: &str) -> Option<Reading> {
    starts_of(&text.replace(',', "."), spellings).find_map(|(fields, zone)| {
        let shown = fields.to_time().ok()?.duration_since(civil::Time::MIN).as_secs_f64();
        let utc_offset = match zone.trim() {
            "" => None,
            zone => Some(read_zone(zone)?.seconds()),
        };
        Some(Reading { shown, utc_offset })
    })
}

fn read_zone(text: &str) -> Option<Offset> {
    match ["UTC", "GMT", "Z", "z"].iter().find_map(|utc| text.strip_prefix(utc)).unwrap_or(text) {
        "" => Some(Offset::UTC),
        offset => starts_of(offset.trim(), ZONES).find(|(_, rest)| rest.is_empty())?.0.offset(),
    }
}

/// Each way to read the start of `text`, with what is left of it.
fn starts_of<'a>(
    text: &'a str,
    spellings: &str,
) -> impl Iterator<Item = (BrokenDownTime, &'a str)> {
    spellings.split('|').filter_map(move |spelling| {
        let (fields, length) = BrokenDownTime::parse_prefix(spelling, text).ok()?;
        Some((fields, text.get(length..)?))
    })
}
