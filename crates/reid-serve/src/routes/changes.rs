//! Questions, corrections and erasure.

use axum::Json;
use axum::extract::{Query, State};
use axum::response::IntoResponse;
use reid::Context;
use reid_desk::{Change, VisitId};
use serde::Deserialize;
use serde_json::json;

use crate::app::Shared;
use crate::parameters::List;
use crate::refusal::Result;

#[derive(Default, Deserialize)]
#[serde(default, deny_unknown_fields)]
pub(super) struct ReviewQuery {
    skipped: List<String>,
}

pub(super) async fn review(State(app): Shared, Query(query): Query<ReviewQuery>) -> Result {
    app.reply(move |desk| desk.review(&query.skipped.0).map(Json)).await
}

pub(super) async fn change(State(app): Shared, Json(change): Json<Change>) -> Result {
    app.reply(move |desk| desk.change(&change).map(Json)).await
}

#[derive(Deserialize)]
#[serde(deny_unknown_fields)]
pub(super) struct Undo {
    change: Option<String>,
}

pub(super) async fn undo(State(app): Shared, Json(undo): Json<Undo>) -> Result {
    app.reply(move |desk| desk.undo(undo.change.as_deref()).map(Json)).await
}

#[derive(Deserialize)]
#[serde(deny_unknown_fields)]
pub(super) struct Erasure {
    person: VisitId,
    visit_count: usize,
}

pub(super) async fn erase(State(app): Shared, Json(erasure): Json<Erasure>) -> Result {
    let erasing = app.run(move |app| {
        let erased = app.desk.erase(&erasure.person, erasure.visit_count, &Context::new());
        // Any segment may show the person, and a failure may have come halfway.
        app.cache.clear();
        erased
    });
    Ok(Json(json!({"erased_visits": erasing.await?})).into_response())
}
