//! What query strings hold.

use std::fmt::Display;
use std::str::FromStr;

use reid::{Result, Time};
use reid_desk::{Desk, Period};
use serde::de::{Deserialize, Deserializer, Error};

/// Values between commas.
#[derive(Debug)]
pub(crate) struct List<T>(pub(crate) Vec<T>);

impl<T> Default for List<T> {
    fn default() -> Self {
        Self(Vec::new())
    }
}

impl<'de, T: FromStr<Err: Display>> Deserialize<'de> for List<T> {
    fn deserialize<D: Deserializer<'de>>(from: D) -> std::result::Result<Self, D::Error> {
        let text = String::deserialize(from)?;
        let items =
            text.split_terminator(',').map(|item| item.trim().parse().map_err(D::Error::custom));
        items.collect::<std::result::Result<_, _>>().map(Self)
    }
}

/// A time as seconds, or as people write it in the site's zone.
pub(crate) fn time(desk: &Desk, name: &str, text: Option<String>) -> Result<Option<Time>> {
    text.map(|text| desk.parse_time(&text).map_err(|error| error.at(name))).transpose()
}

pub(crate) fn period(
    desk: &Desk,
    since: Option<String>,
    before: Option<String>,
    every: Option<f64>,
) -> Result<Period> {
    Ok(Period { since: time(desk, "since", since)?, before: time(desk, "before", before)?, every })
}
