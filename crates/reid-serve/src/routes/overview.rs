//! The site and its counts.

use std::ops::RangeInclusive;

use axum::Json;
use axum::extract::{Query, State};
use reid::counts::{Counts, Place, PlaceKind};
use reid::{Error, ErrorKind};
use reid_report::Chart;
use serde::Deserialize;
use serde_json::json;

use crate::app::Shared;
use crate::charts;
use crate::parameters::period;
use crate::refusal::Result;
use crate::replies::{download, typed};

pub(super) async fn site(State(app): Shared) -> Result {
    app.reply(|desk| desk.summary().map(Json)).await
}

pub(super) async fn version(State(app): Shared) -> Result {
    app.reply(|desk| Ok(Json(json!({"version": desk.version()?})))).await
}

#[derive(Deserialize)]
#[serde(deny_unknown_fields)]
pub(super) struct CountsQuery {
    since: Option<String>,
    before: Option<String>,
    every: Option<f64>,
}

pub(super) async fn counts(State(app): Shared, Query(query): Query<CountsQuery>) -> Result {
    app.reply(move |desk| {
        let counts = desk.counts(&period(desk, query.since, query.before, query.every)?)?;
        Ok(typed("application/json", counts.to_json_without_people()))
    })
    .await
}

pub(super) async fn report(State(app): Shared, Query(query): Query<CountsQuery>) -> Result {
    app.reply(move |desk| {
        let report = desk.report(&period(desk, query.since, query.before, query.every)?)?;
        Ok(download("visitors.html", typed("text/html; charset=utf-8", report)))
    })
    .await
}

#[derive(Deserialize)]
#[serde(deny_unknown_fields)]
pub(super) struct TableQuery {
    name: String,
    since: Option<String>,
    before: Option<String>,
    every: Option<f64>,
}

pub(super) async fn table(State(app): Shared, Query(query): Query<TableQuery>) -> Result {
    app.reply(move |desk| {
        let period = period(desk, query.since, query.before, query.every)?;
        let table = desk.table(query.name.parse()?, &period)?;
        Ok(download(&format!("{}.csv", query.name), typed("text/csv; charset=utf-8", table)))
    })
    .await
}

#[derive(Deserialize)]
#[serde(rename_all = "snake_case")]
enum ChartName {
    Occupancy,
    Dwell,
    Flows,
}

#[derive(Deserialize)]
#[serde(deny_unknown_fields)]
pub(super) struct ChartQuery {
    name: ChartName,
    width: Option<u32>,
    height: Option<u32>,
    camera: Option<String>,
    zone: Option<String>,
    since: Option<String>,
    before: Option<String>,
    every: Option<f64>,
    #[serde(rename = "version")]
    _version: Option<String>,
}

pub(super) async fn chart(State(app): Shared, Query(query): Query<ChartQuery>) -> Result {
    let size = [
        pixels("width", query.width.unwrap_or(720), 200..=4000)?,
        pixels("height", query.height.unwrap_or(240), 100..=2000)?,
    ];
    app.reply(move |desk| {
        let counts = desk.counts(&period(desk, query.since, query.before, query.every)?)?;
        let place = place(&counts, query.camera, query.zone)?;
        let svg = match query.name {
            ChartName::Occupancy => charts::of_chart(Chart::of_occupancy(&counts, place), size),
            ChartName::Dwell => charts::of_chart(Chart::of_dwells(place.dwells()), size),
            ChartName::Flows => charts::of_flows(&counts, place, size),
        };
        Ok(typed("image/svg+xml", svg?))
    })
    .await
}

fn pixels(name: &str, value: u32, range: RangeInclusive<u32>) -> reid::Result<u32> {
    let problem = format!("must be from {} to {}, not {value}", range.start(), range.end());
    range.contains(&value).then_some(value).ok_or_else(|| Error::parameter(name, problem))
}

fn place(counts: &Counts, camera: Option<String>, zone: Option<String>) -> reid::Result<&Place> {
    let (kind, name) = match (camera, zone) {
        (None, None) => return Ok(counts.site()),
        (Some(camera), None) => (PlaceKind::Camera, camera),
        (None, Some(zone)) => (PlaceKind::Zone, zone),
        (Some(_), Some(_)) => return Err(Error::input("give `camera` or `zone`, not both")),
    };
    let place = counts.places().iter().find(|own| own.kind() == kind && own.name() == name);
    place.ok_or_else(|| Error::new(ErrorKind::NotFound, format!("there is no {kind} {name:?}")))
}
