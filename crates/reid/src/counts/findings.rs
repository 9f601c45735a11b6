//! What linking found out about a site, as far as counts need it.

use std::fs;
use std::io::ErrorKind::NotFound;
use std::ops::RangeInclusive;
use std::path::Path;

use reid_core::{Error, ErrorKind, Result};
use reid_counts::TimeZone;
use reid_track::cues::SharedFloors;
use serde_json::{Value, json};

use crate::model::Model;

const VERSION: u64 = 1;

/// What was found out about a site's cameras. It says nothing of any one person.
#[derive(Debug, Clone, Default, PartialEq)]
pub struct Findings {
    floors: Vec<([String; 2], f64)>,
    routes: Vec<([String; 2], f64)>,
    pub(super) count_range: Option<RangeInclusive<usize>>,
    pub(super) time_zone: Option<TimeZone>,
}

impl Findings {
    pub(crate) fn of(model: &Model, count_range: Option<RangeInclusive<usize>>) -> Self {
        let floors = model.cues().filter_map(|cue| cue.downcast_ref::<SharedFloors>());
        let floors = floors.flat_map(SharedFloors::overlaps);
        let routes = model.travel_times().into_iter().flat_map(|times| times.routes());
        let owned = |cameras: [&str; 2], seconds| (cameras.map(str::to_owned), seconds);
        Self {
            floors: floors.map(|own| owned(own.cameras(), own.clock_offset())).collect(),
            routes: routes.map(|own| owned(own.cameras(), own.likeliest_gap())).collect(),
            count_range,
            time_zone: None,
        }
    }

    /// The cameras that share a floor, each pair with the seconds by which the second is ahead.
    pub fn floors(&self) -> impl Iterator<Item = ([&str; 2], f64)> {
        borrowed(&self.floors)
    }

    /// The cameras whose travel times are known, each pair with its likeliest gap in seconds.
    pub fn routes(&self) -> impl Iterator<Item = ([&str; 2], f64)> {
        borrowed(&self.routes)
    }

    /// How many people there may have been in all, as [`Links::count_range`](crate::Links::count_range) says.
    pub fn count_range(&self) -> Option<RangeInclusive<usize>> {
        self.count_range.clone()
    }

    /// Nothing is known if there is no such file.
    pub(super) fn read(path: &Path) -> Result<Self> {
        let bytes = match fs::read(path) {
            Err(cause) if cause.kind() == NotFound => return Ok(Self::default()),
            read => read.map_err(|cause| Error::io(path, cause))?,
        };
        let fault = |kind, problem: String| Error::new(kind, problem).at(path.display());
        let damaged = |cause| fault(ErrorKind::Damaged, format!("the file is damaged: {cause}"));
        let mut all: serde_json::Map<_, _> = serde_json::from_slice(&bytes).map_err(damaged)?;
        let mut field = |name: &str| all.remove(name).unwrap_or(Value::Null);
        if serde_json::from_value::<u64>(field("version")).map_err(damaged)? > VERSION {
            return Err(fault(
                ErrorKind::NewerVersion,
                "a later release of reid wrote this".into(),
            ));
        }
        let range: Option<[usize; 2]> = serde_json::from_value(field("people")).map_err(damaged)?;
        let zone: Option<String> = serde_json::from_value(field("time_zone")).map_err(damaged)?;
        let zone = zone.map(|name| name.parse::<TimeZone>()).transpose();
        Ok(Self {
            floors: serde_json::from_value(field("floors")).map_err(damaged)?,
            routes: serde_json::from_value(field("routes")).map_err(damaged)?,
            count_range: range.map(|[fewest, most]| fewest..=most),
            time_zone: zone.map_err(|error| error.at(path.display()))?,
        })
    }

    pub(super) fn write(&self, path: &Path) -> Result<()> {
        let all = json!({
            "version": VERSION,
            "floors": self.floors,
            "routes": self.routes,
            "people": self.count_range().map(RangeInclusive::into_inner),
            "time_zone": self.time_zone.as_ref().map(TimeZone::to_string),
        });
        reid_data::write_atomically(path, |file| writeln!(file, "{all}"))
    }
}

fn borrowed(pairs: &[([String; 2], f64)]) -> impl Iterator<Item = ([&str; 2], f64)> {
    pairs.iter().map(|(cameras, seconds)| (cameras.each_ref().map(String::as_str), *seconds))
}
