//! The cameras, their frames and their zones.

use axum::Json;
use axum::extract::{Query, State};
use reid_desk::Zone;
use serde::Deserialize;

use crate::app::{Queue, Shared};
use crate::parameters::time;
use crate::refusal::Result;
use crate::replies::typed;

pub(super) async fn list(State(app): Shared) -> Result {
    app.reply(|desk| desk.cameras().map(Json)).await
}

#[derive(Deserialize)]
#[serde(deny_unknown_fields)]
pub(super) struct FrameQuery {
    camera: String,
    time: Option<String>,
    #[serde(rename = "version")]
    _version: Option<String>,
}

pub(super) async fn frame(State(app): Shared, Query(query): Query<FrameQuery>) -> Result {
    let frame = app.run_in(Queue::Frames, move |app, _| {
        app.desk.frame(&query.camera, time(&app.desk, "time", query.time)?)
    });
    Ok(typed("image/jpeg", frame.await?))
}

#[derive(Deserialize)]
#[serde(deny_unknown_fields)]
pub(super) struct NewZones {
    camera: String,
    zones: Vec<Zone>,
    replaced: Vec<Zone>,
}

pub(super) async fn set_zones(State(app): Shared, Json(new): Json<NewZones>) -> Result {
    app.reply(move |desk| {
        desk.set_zones(&new.camera, &new.zones, &new.replaced)?;
        desk.cameras().map(Json)
    })
    .await
}
