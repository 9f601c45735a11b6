//! Times as people read them.

use std::fmt;
use std::str::FromStr;

use jiff::fmt::temporal::DateTimeParser;
use jiff::tz::{self, Offset};
use jiff::{Timestamp, ZonedDateTime};
use reid_core::{Error, Result, Time};

/// A smaller number of seconds does not count from 1970, but from the start of a recording.
const SINCE_1970: f64 = 1e8;

const DAY: f64 = 86400.0;

/// The clock on which dates are shown. Times that count from the start of a recording are in no zone.
///
/// It is parsed from a name such as `Europe/Vienna`, an offset such as `+01:00`, `UTC` or `local`.
///
/// ```
/// use reid_core::Time;
/// use reid_counts::TimeZone;
///
/// let (zone, time): (TimeZone, _) = ("+01:00".parse()?, Time::from_seconds(1_773_475_200.0)?);
/// assert_eq!(zone.show(time), "14 Mar 2026, 09:00:00");
/// assert_eq!(zone.exact(time), "2026-03-14T09:00:00+01:00");
/// assert_eq!(zone.show(Time::from_seconds(65.0)?), "0:01:05");
/// # Ok::<(), reid_core::Error>(())
/// ```
#[derive(Debug, Clone, PartialEq, Eq)]
pub struct TimeZone(tz::TimeZone);

impl TimeZone {
    /// Coordinated Universal Time.
    pub const UTC: Self = Self(tz::TimeZone::UTC);

    /// The zone of this computer, or UTC if it has none.
    pub fn system() -> Self {
        tz::TimeZone::try_system().map_or(Self::UTC, Self)
    }

    /// The zone that is this many seconds ahead of UTC. Fails beyond 26 hours.
    pub fn of_offset(seconds: i32) -> Result<Self> {
        let offset = Offset::from_seconds(seconds)
            .map_err(|_| Error::input(format!("no time zone is {seconds} s from UTC")))?;
        Ok(Self(offset.to_time_zone()))
    }

    /// The date and the time to the second, or hours, minutes and seconds since the start.
    pub fn show(&self, time: Time) -> String {
        let clock = self.clock(time);
        self.date(time).map_or_else(|| clock.clone(), |date| format!("{date}, {clock}"))
    }

    /// Such as `14 Mar 2026`, unless the time counts from the start of a recording.
    pub fn date(&self, time: Time) -> Option<String> {
        self.zoned(time).map(|zoned| zoned.strftime("%-d %b %Y").to_string())
    }

    /// Such as `09:00:00`, or `0:01:05` since the start.
    pub fn clock(&self, time: Time) -> String {
        let since_start = || {
            let whole = time.seconds().abs() as u64;
            let sign = if time.seconds() <= -1.0 { "-" } else { "" };
            format!("{sign}{}:{:02}:{:02}", whole / 3600, whole / 60 % 60, whole % 60)
        };
        self.zoned(time).map_or_else(since_start, |zoned| zoned.strftime("%H:%M:%S").to_string())
    }

    /// For programs as well as people: RFC 3339, or the seconds since the start.
    pub fn exact(&self, time: Time) -> String {
        match self.zoned(time) {
            Some(zoned) if zoned.offset() == Offset::UTC => zoned.timestamp().to_string(),
            Some(zoned) => zoned.timestamp().display_with_offset(zoned.offset()).to_string(),
            None => time.to_string(),
        }
    }

    /// The time at which this zone's clock shows what a clock in UTC shows at `wall_clock`. Of an
    /// hour that comes twice, it is the first.
    pub fn time_when(&self, wall_clock: Time) -> Time {
        let time = Self::UTC.zoned(wall_clock).map(|utc| self.0.to_timestamp(utc.datetime()));
        time.and_then(Result::ok).map_or(wall_clock, |own| Time::from_micros(own.as_microsecond()))
    }

    /// The inverse of [`time_when`](Self::time_when).
    pub fn wall_clock(&self, time: Time) -> Time {
        time.shifted(self.zoned(time).map_or(0.0, |zoned| zoned.offset().seconds().into()))
    }

    pub(crate) fn midnight_before(&self, time: Time) -> Time {
        let days = (self.wall_clock(time).seconds() / DAY).floor();
        self.time_when(Time::default().shifted(days * DAY))
    }

    fn zoned(&self, time: Time) -> Option<ZonedDateTime> {
        let timestamp = Timestamp::from_microsecond(time.micros()).ok();
        Some(timestamp.filter(|_| time.seconds() >= SINCE_1970)?.to_zoned_datetime(self.0.clone()))
    }
}

impl FromStr for TimeZone {
    type Err = Error;

    fn from_str(text: &str) -> Result<Self> {
        let text = text.trim();
        let upper = text.to_uppercase();
        // As people write it, UTC+01:00 is ahead of UTC. As a POSIX rule it would be behind.
        let offset = upper.strip_prefix("UTC").or(upper.strip_prefix("GMT")).unwrap_or(&upper);
        let zone = match offset.as_bytes() {
            _ if upper == "LOCAL" => return Ok(Self::system()),
            b"" | b"Z" if !text.is_empty() => return Ok(Self::UTC),
            [b'+' | b'-', _] | [b'+' | b'-', _, b':', ..] => {
                DateTimeParser::new().parse_time_zone(format!("{}0{}", &offset[..1], &offset[1..]))
            }
            [b'+' | b'-', ..] => DateTimeParser::new().parse_time_zone(offset),
            _ => tz::TimeZone::get(text),
        };
        zone.map(Self).map_err(|_| {
            let advice = "give a name such as Europe/Vienna, or an offset such as +01:00";
            Error::input(format!("the time zone {text:?} is unknown; {advice}"))
        })
    }
}

/// Its name, or its offset as in `UTC+01:00`.
impl fmt::Display for TimeZone {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        match (self.0.iana_name(), self.0.to_fixed_offset()) {
            (Some(name), _) => f.write_str(name),
            (None, Ok(offset)) => {
                let zoned = Timestamp::UNIX_EPOCH.to_zoned_datetime(offset.to_time_zone());
                write!(f, "UTC{}", zoned.strftime("%:z"))
            }
            (None, Err(_)) => f.write_str("local"),
        }
    }
}
