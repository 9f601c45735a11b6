//! Moments, and the spans between them.

use std::fmt;
use std::ops::Sub;
use std::time::{Duration, SystemTime, UNIX_EPOCH};

use crate::{Error, Result};

/// About 31,000 years in microseconds: beyond any date, and no sum of two times overflows.
const LATEST: i64 = 1_000_000_000_000_000_000;

/// A moment, to the microsecond: since 1970 in UTC, or since any start that a site's cameras share.
///
/// It is a whole number, so shifting a clock changes no gap, not even by rounding. The difference of
/// two times is in seconds, and a time is displayed as its seconds.
///
/// ```
/// use reid_core::Time;
///
/// let arrival = Time::from_seconds(60.25)?;
/// assert_eq!(arrival.shifted(4.5) - arrival, 4.5);
/// assert_eq!(format!("{arrival:.0}"), "60");
/// assert!(Time::from_seconds(f64::NAN).is_err());
/// # Ok::<(), reid_core::Error>(())
/// ```
#[derive(Debug, Clone, Copy, Default, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub struct Time(i64);

impl Time {
    /// Earlier than every other time.
    pub const MIN: Self = Self(-LATEST);

    /// Later than every other time.
    pub const MAX: Self = Self(LATEST);

    /// Fails if `seconds` is no number, or lies beyond any date.
    pub fn from_seconds(seconds: f64) -> Result<Self> {
        let micros = Some((seconds * 1e6).round()).filter(|micros| micros.abs() <= LATEST as f64);
        let out_of_range = || Error::input(format!("the time {seconds} is out of range"));
        micros.map(|micros| Self(micros as i64)).ok_or_else(out_of_range)
    }

    /// The stored form. A count beyond any date is clamped.
    pub fn from_micros(micros: i64) -> Self {
        Self(micros.clamp(-LATEST, LATEST))
    }

    /// The seconds since the start.
    pub fn seconds(self) -> f64 {
        self.0 as f64 / 1e6
    }

    /// The microseconds since the start.
    pub fn micros(self) -> i64 {
        self.0
    }

    /// This many seconds later, or earlier if they are negative.
    #[must_use]
    pub fn shifted(self, seconds: f64) -> Self {
        Self::from_micros(self.0.saturating_add((seconds * 1e6).round() as i64))
    }
}

impl Sub for Time {
    type Output = f64;

    fn sub(self, earlier: Self) -> f64 {
        (self.0 - earlier.0) as f64 / 1e6
    }
}

impl fmt::Display for Time {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        self.seconds().fmt(f)
    }
}

impl From<SystemTime> for Time {
    fn from(time: SystemTime) -> Self {
        let micros = |span: Duration| i64::try_from(span.as_micros()).unwrap_or(i64::MAX);
        let since = time.duration_since(UNIX_EPOCH);
        Self::from_micros(since.map_or_else(|before| -micros(before.duration()), micros))
    }
}

/// From one moment to another, both included.
#[derive(Debug, Clone, Copy, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub struct Span {
    start: Time,
    end: Time,
}

impl Span {
    /// From the earlier of two times to the later.
    pub fn between(a: Time, b: Time) -> Self {
        Self { start: a.min(b), end: a.max(b) }
    }

    /// From the earliest to the latest of `times`, if there are any.
    pub fn of(times: impl IntoIterator<Item = Time>) -> Option<Self> {
        times.into_iter().map(Self::from).reduce(Self::with)
    }

    /// The first moment.
    pub fn start(self) -> Time {
        self.start
    }

    /// The last moment.
    pub fn end(self) -> Time {
        self.end
    }

    /// The moment halfway through.
    pub fn middle(self) -> Time {
        Time(self.start.0.midpoint(self.end.0))
    }

    /// Its length.
    pub fn seconds(self) -> f64 {
        self.end - self.start
    }

    /// From the earlier start to the later end.
    #[must_use]
    pub fn with(self, other: Self) -> Self {
        Self { start: self.start.min(other.start), end: self.end.max(other.end) }
    }

    /// This many seconds later, or earlier if they are negative.
    #[must_use]
    pub fn shifted(self, seconds: f64) -> Self {
        Self { start: self.start.shifted(seconds), end: self.end.shifted(seconds) }
    }

    /// Whether the two share a moment.
    pub fn overlaps(self, other: Self) -> bool {
        self.start <= other.end && other.start <= self.end
    }
}

impl From<Time> for Span {
    fn from(time: Time) -> Self {
        Self { start: time, end: time }
    }
}
