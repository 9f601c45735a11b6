//! Times as people write them.

mod calendar;
mod number;

use reid_core::{Error, Result};

/// As seconds since 1970 this is the year 5138, and as milliseconds 1973.
const TOO_MANY_SECONDS: f64 = 1e11;

/// A number from here up counts from 1970, as dates do.
const SINCE_1970: f64 = 1e8;

/// Reads a time, in seconds: a number, since 1970 or any other start, or a date and time.
///
/// A date may be in RFC 3339, with a space for the `T`, or in any common spelling that can be read
/// in only one way. With no zone it is UTC. A time of day alone counts from midnight. Fails on
/// `01/02/2026` and `1,234`, which have two meanings, and on what looks like milliseconds since 1970.
///
/// ```
/// use reid_data::parse_time;
///
/// assert_eq!(parse_time("12.5")?, 12.5);
/// assert_eq!(parse_time("1970-01-02 01:00:00+01:00")?, 86_400.0);
/// assert!(parse_time("01/02/2026 10:00").is_err());
/// # Ok::<(), reid_core::Error>(())
/// ```
pub fn parse_time(text: &str) -> Result<f64> {
    let times = read_times(&[text.trim()], false).map_err(|(_, error)| error)?;
    Ok(times[0])
}

#[derive(Clone, Copy, PartialEq)]
enum Kind {
    Number,
    Date,
    TimeOfDay,
}

/// What a text means under each of two customs: with a decimal point and with a decimal comma, or
/// with the day first and with the month first.
struct Meanings {
    kind: Kind,
    seconds: [Option<f64>; 2],
}

/// Reads the times of one column, in which the clear ones settle how the others are meant. An
/// error comes with the place of its text. `favors_comma` says that `1,234` is likely a fraction.
pub(crate) fn read_times(texts: &[&str], favors_comma: bool) -> Result<Vec<f64>, (usize, Error)> {
    let fault = |at: usize, problem: &str| {
        (at, Error::input(format!("the time {:?} {problem}", texts[at])))
    };
    let all = texts.iter().enumerate().map(|(at, text)| meanings(text).map_err(|e| fault(at, e)));
    let all = all.collect::<Result<Vec<_>, _>>()?;
    let custom_of = |kind| {
        let only = |custom: usize| {
            all.iter().position(|one| one.kind == kind && one.seconds[1 - custom].is_none())
        };
        [only(0), only(1)]
    };
    let (numbers, dates) = (custom_of(Kind::Number), custom_of(Kind::Date));

    let mut times = Vec::with_capacity(all.len());
    for (at, one) in all.iter().enumerate() {
        let evidence = if one.kind == Kind::Number { numbers } else { dates };
        let seconds = match (one.seconds, evidence) {
            ([Some(first), Some(second)], _) if first == second => first,
            ([Some(only), None] | [None, Some(only)], _) => only,
            ([Some(first), _], [Some(_), None]) => first,
            ([_, Some(second)], [None, Some(_)]) => second,
            ([Some(point), Some(comma)], [None, None]) if one.kind == Kind::Number => {
                match texts[at].contains(',') {
                    false => point,
                    true if favors_comma => comma,
                    true => return Err(fault(at, FRACTION_OR_THOUSANDS)),
                }
            }
            _ if one.kind == Kind::Number => return Err(fault(at, FRACTION_OR_THOUSANDS)),
            _ => return Err(fault(at, DAY_OR_MONTH)),
        };
        if seconds.abs() >= TOO_MANY_SECONDS {
            return Err(fault(at, TOO_LARGE));
        }
        if one.kind == Kind::Number && number::is_rounded(texts[at], seconds) {
            return Err(fault(at, "has lost digits in a spreadsheet; save it with all of them"));
        }
        let is_dated = |kind, seconds| kind == Kind::Date || seconds >= SINCE_1970;
        if let Some(&first) = times.first()
            && one.kind != all[0].kind
            && is_dated(one.kind, seconds) != is_dated(all[0].kind, first)
        {
            let problem = format!("counts from another start than {:?}; write all alike", texts[0]);
            return Err(fault(at, &problem));
        }
        times.push(seconds);
    }
    Ok(times)
}

const FRACTION_OR_THOUSANDS: &str =
    "may have a decimal mark or a thousands mark; write it as 1234 or as 1.2340";
const DAY_OR_MONTH: &str =
    "may have the day or the month first; write it as YYYY-MM-DD hh:mm:ss, with the year first";
const TOO_LARGE: &str = "is too large for seconds; if it is milliseconds since 1970, divide by \
                         1000, or write it as YYYY-MM-DD hh:mm:ss";

fn meanings(text: &str) -> Result<Meanings, &'static str> {
    let of = |kind, seconds| Some(Meanings { kind, seconds }).filter(|_| seconds != [None; 2]);
    let orders = [calendar::DAY_FIRST, calendar::MONTH_FIRST];
    of(Kind::Number, ['.', ','].map(|mark| number::read(text, mark)))
        .or_else(|| of(Kind::Date, orders.map(|order| calendar::read(text, order))))
        .or_else(|| of(Kind::TimeOfDay, [calendar::read_time_of_day(text); 2]))
        .ok_or("cannot be read; write seconds, or YYYY-MM-DD hh:mm:ss with a zone such as +01:00")
}
