//! A column of times, in which the clear cells settle how the others are meant.

use std::ops::Range;

use reid_core::{Error, Time};

use super::calendar::{self, CLEAR, DAY_FIRST, MONTH_FIRST, Reading};
use super::number;

/// As seconds since 1970 this is the year 5138, and as milliseconds 1973.
const TOO_MANY_SECONDS: f64 = 1e11;

/// A number from here up counts from 1970, as dates do.
const SINCE_1970: f64 = 1e8;

/// The years 2015 to 2039, in the days since 1900 that spreadsheets keep dates in.
const SPREADSHEET_DAYS: Range<f64> = 42_005.0..51_136.0;

/// A whole table that passes in fewer seconds than this more likely spans as many days.
const SHORTEST_TABLE: f64 = 14.0;

const UNREADABLE: &str =
    "cannot be read; write seconds, or YYYY-MM-DD hh:mm:ss with a zone such as +01:00";
const FRACTION_OR_THOUSANDS: &str =
    "may have a decimal mark or a thousands mark; write it as 1234 or as 1.2340";
const DAY_OR_MONTH: &str =
    "may have the day or the month first; write it as YYYY-MM-DD hh:mm:ss, with the year first";
const HOURS_OR_MINUTES: &str = "may be hours and minutes, or minutes and seconds; write hh:mm:ss";
const CLOCK_OR_SECONDS: &str =
    "may be a time of day or seconds; write hh:mm:ss, or seconds without a leading zero";
const DAYS_OR_SECONDS: &str = "may be seconds, or a date as a spreadsheet counts days; write \
                               YYYY-MM-DD hh:mm:ss, or hh:mm:ss for seconds since midnight";
const TOO_LARGE: &str = "is too large for seconds; if it is milliseconds since 1970, divide by \
                         1000, or write it as YYYY-MM-DD hh:mm:ss";
const ROUNDED: &str = "has lost digits in a spreadsheet; save it with all of them";

/// The times of one column.
pub(crate) struct Times {
    pub(crate) times: Vec<Time>,
    /// The seconds by which the first date's zone is ahead of UTC, or `None` if there is no date.
    pub(crate) utc_offset: Option<i32>,
    /// Whether that date names no zone.
    pub(crate) lacks_zone: bool,
}

/// An error, with the place of its cell.
type Fault = (usize, Error);

#[derive(Clone, Copy, PartialEq)]
enum Kind {
    Number,
    Date,
    TimeOfDay,
}

/// What a cell means under each of two customs: with a decimal point and with a decimal comma, or
/// with the day first and with the month first.
struct Cell<'a> {
    text: &'a str,
    kind: Kind,
    readings: [Option<Reading>; 2],
}

/// Reads when things were seen. `favors_comma` says that `1,234` is likely a fraction.
pub(crate) fn read_times(texts: &[&str], favors_comma: bool) -> Result<Times, Fault> {
    let cells = cells_of(texts)?;
    refuse(&cells, Cell::lacks_seconds, HOURS_OR_MINUTES)?;
    let column = settle(&cells, favors_comma)?;
    let (first, last) = (column.times.iter().min(), column.times.iter().max());
    let span = first.zip(last).map_or(0.0, |(&first, &last)| last - first);
    // Seconds this close together would seldom need more decimals than a millisecond has.
    let is_fine = |time: &Time| time.micros() % 1000 != 0;
    if 0.0 < span && span < SHORTEST_TABLE && column.times.iter().any(is_fine) {
        refuse_spreadsheet_days(&cells, &column)?;
    }
    Ok(column)
}

/// Reads when recordings began. Those are typed by hand, and mostly as a clock showed them.
pub(crate) fn read_starts(texts: &[&str], favors_comma: bool) -> Result<Times, Fault> {
    let cells = cells_of(texts)?;
    let is_padded = |cell: &Cell<'_>| {
        let is_whole = cell.text.bytes().all(|byte| byte.is_ascii_digit());
        is_whole && cell.text.len() >= 4 && cell.text.starts_with('0') && !cell.is_zero()
    };
    refuse(&cells, is_padded, CLOCK_OR_SECONDS)?;
    if texts.iter().all(|text| text.trim_start_matches('0').starts_with(':') || *text == "0") {
        refuse(&cells, |cell| cell.lacks_seconds() && !cell.is_zero(), HOURS_OR_MINUTES)?;
    }
    let column = settle(&cells, favors_comma)?;
    refuse_spreadsheet_days(&cells, &column)?;
    Ok(column)
}

fn cells_of<'a>(texts: &[&'a str]) -> Result<Vec<Cell<'a>>, Fault> {
    // One number may look like 20260314 by chance, but not a whole column of them.
    let packed_dates = texts.iter().map(|text| Cell::packed_date(text));
    if let Some(dates) = packed_dates.collect() {
        return Ok(dates);
    }
    let cell =
        |(at, text): (usize, &&'a str)| Cell::of(text).ok_or_else(|| fault(at, text, UNREADABLE));
    texts.iter().enumerate().map(cell).collect()
}

fn settle(cells: &[Cell<'_>], favors_comma: bool) -> Result<Times, Fault> {
    let witnesses = |kind| {
        [1, 0].map(|other| {
            cells.iter().position(|cell| cell.kind == kind && cell.readings[other].is_none())
        })
    };
    let (numbers, dates) = (witnesses(Kind::Number), witnesses(Kind::Date));
    let mut readings = Vec::with_capacity(cells.len());
    for (at, cell) in cells.iter().enumerate() {
        let witnesses = if cell.kind == Kind::Number { numbers } else { dates };
        let reading = cell.meant(witnesses.map(|witness| witness.is_some()), favors_comma);
        readings.push(reading.map_err(|problem| fault(at, cell.text, problem))?);
    }
    let unlike = |at: usize, other: usize, how: &str| {
        let problem = format!("{how} {:?}; write all alike", cells[other].text);
        Err(fault(at, cells[at].text, &problem))
    };
    if let [Some(one), Some(other)] = dates {
        return unlike(one.max(other), one.min(other), "has day and month in another order than");
    }
    let is_dated = |at: usize| cells[at].kind == Kind::Date || readings[at].shown >= SINCE_1970;
    let is_mixed = |&at: &usize| cells[at].kind != cells[0].kind && is_dated(at) != is_dated(0);
    if let Some(at) = (0..cells.len()).find(is_mixed) {
        return unlike(at, 0, "counts from another start than");
    }
    let first_with = |has_zone: bool| {
        (0..cells.len()).find(|&at| {
            cells[at].kind != Kind::Number && readings[at].utc_offset.is_some() == has_zone
        })
    };
    if let (Some(bare), Some(zoned)) = (first_with(false), first_with(true)) {
        return unlike(bare, zoned, "has no zone, unlike");
    }
    let time =
        |own: &Reading| Time::default().shifted(own.shown - f64::from(own.utc_offset.unwrap_or(0)));
    let first_date = cells.iter().position(|cell| cell.kind == Kind::Date);
    Ok(Times {
        times: readings.iter().map(time).collect(),
        utc_offset: first_date.map(|at| readings[at].utc_offset.unwrap_or(0)),
        lacks_zone: first_date.is_some_and(|at| readings[at].utc_offset.is_none()),
    })
}

fn refuse_spreadsheet_days(cells: &[Cell<'_>], column: &Times) -> Result<(), Fault> {
    let are_days = column.times.iter().all(|time| SPREADSHEET_DAYS.contains(&time.seconds()));
    refuse(cells, |cell| are_days && cell.kind == Kind::Number, DAYS_OR_SECONDS)
}

fn refuse<'a>(
    cells: &[Cell<'a>],
    is_doubtful: impl Fn(&Cell<'a>) -> bool,
    problem: &str,
) -> Result<(), Fault> {
    cells.iter().position(is_doubtful).map_or(Ok(()), |at| Err(fault(at, cells[at].text, problem)))
}

fn fault(at: usize, text: &str, problem: &str) -> Fault {
    (at, Error::input(format!("the time {text:?} {problem}")))
}

impl<'a> Cell<'a> {
    fn of(text: &'a str) -> Option<Self> {
        let of = |kind, readings| (readings != [None; 2]).then_some(Self { text, kind, readings });
        let seconds = |mark| Some(Reading { shown: number::read(text, mark)?, utc_offset: None });
        let date = |spellings| calendar::read_date(text, spellings);
        of(Kind::Number, ['.', ','].map(seconds))
            .or_else(|| of(Kind::Date, [date(CLEAR); 2]))
            .or_else(|| of(Kind::Date, [DAY_FIRST, MONTH_FIRST].map(date)))
            .or_else(|| of(Kind::TimeOfDay, [calendar::read_clock(text); 2]))
    }

    /// `20260314`, `202603140900` or `20260314090000`.
    fn packed_date(text: &'a str) -> Option<Self> {
        let is_packed = [8, 12, 14].contains(&text.len())
            && text.starts_with("20")
            && text.bytes().all(|byte| byte.is_ascii_digit());
        let (date, clock) = is_packed.then(|| text.split_at(8))?;
        let reading = calendar::read_date(format!("{date} {clock}").trim_end(), CLEAR)?;
        Some(Self { text, kind: Kind::Date, readings: [Some(reading); 2] })
    }

    /// `is_used` tells for each custom whether some cell of the column allows no other.
    fn meant(&self, is_used: [bool; 2], favors_comma: bool) -> Result<Reading, &'static str> {
        let is_number = self.kind == Kind::Number;
        let reading = match (self.readings, is_used) {
            ([Some(first), Some(second)], _) if first == second => first,
            ([Some(only), None] | [None, Some(only)], _) => only,
            ([Some(first), _], [true, false]) => first,
            ([_, Some(second)], [false, true]) => second,
            ([Some(point), _], [false, false]) if is_number && !self.text.contains(',') => point,
            ([_, Some(comma)], [false, false]) if is_number && favors_comma => comma,
            _ => return Err(if is_number { FRACTION_OR_THOUSANDS } else { DAY_OR_MONTH }),
        };
        match reading.shown {
            seconds if seconds.abs() >= TOO_MANY_SECONDS => Err(TOO_LARGE),
            seconds if is_number && number::is_rounded(self.text, seconds) => Err(ROUNDED),
            _ => Ok(reading),
        }
    }

    /// As in `12:30`.
    fn lacks_seconds(&self) -> bool {
        let is_digits = |text: &str| text.bytes().all(|byte| byte.is_ascii_digit());
        self.text.split_once(':').is_some_and(|(left, right)| is_digits(left) && is_digits(right))
    }

    fn is_zero(&self) -> bool {
        self.readings[0].is_some_and(|reading| reading.shown == 0.0)
    }
}
