//! Times as seconds, for `serde`.

use reid::{Span, Time};
use serde::de::Error as _;
use serde::{Deserialize, Deserializer, Serialize, Serializer};

#[derive(Serialize)]
struct Seconds {
    start: f64,
    end: f64,
}

pub(crate) fn write<S: Serializer>(time: &Time, to: S) -> Result<S::Ok, S::Error> {
    time.seconds().serialize(to)
}

pub(crate) fn write_span<S: Serializer>(
    span: &(impl Into<Option<Span>> + Copy),
    to: S,
) -> Result<S::Ok, S::Error> {
    let seconds = |span: Span| Seconds { start: span.start().seconds(), end: span.end().seconds() };
    (*span).into().map(seconds).serialize(to)
}

pub(crate) fn read<'de, D: Deserializer<'de>>(from: D) -> Result<Time, D::Error> {
    Time::from_seconds(f64::deserialize(from)?).map_err(D::Error::custom)
}

pub(crate) fn read_optional<'de, D: Deserializer<'de>>(from: D) -> Result<Option<Time>, D::Error> {
    Option::deserialize(from)?.map(Time::from_seconds).transpose().map_err(D::Error::custom)
}
