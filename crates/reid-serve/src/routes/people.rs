//! Everybody, and one person's journey.

use axum::Json;
use axum::extract::{Query, State};
use reid::Error;
use reid_desk::{Order, PeopleFilter, VisitId};
use serde::Deserialize;

use crate::app::Shared;
use crate::parameters::time;
use crate::refusal::Result;
use crate::replies::typed;

#[derive(Default, Deserialize)]
#[serde(default, deny_unknown_fields)]
pub(super) struct PeopleQuery {
    text: Option<String>,
    camera: Option<String>,
    group: Option<String>,
    since: Option<String>,
    before: Option<String>,
    order: Order,
    offset: usize,
    limit: Option<usize>,
}

pub(super) async fn list(State(app): Shared, Query(query): Query<PeopleQuery>) -> Result {
    app.reply(move |desk| {
        let PeopleQuery { text, camera, group, since, before, order, offset, limit } = query;
        let (since, before) = (time(desk, "since", since)?, time(desk, "before", before)?);
        desk.people(&PeopleFilter { text, camera, group, since, before, order, offset, limit })
            .map(Json)
    })
    .await
}

#[derive(Deserialize)]
#[serde(deny_unknown_fields)]
pub(super) struct JourneyQuery {
    person: Option<String>,
    visit: Option<VisitId>,
}

pub(super) async fn journey(State(app): Shared, Query(query): Query<JourneyQuery>) -> Result {
    app.reply(|desk| match (query.person, query.visit) {
        (Some(person), None) => desk.journey(&person).map(Json),
        (None, Some(visit)) => desk.journey_of(&visit).map(Json),
        _ => Err(Error::input("give either `person` or `visit`")),
    })
    .await
}

#[derive(Deserialize)]
#[serde(deny_unknown_fields)]
pub(super) struct PictureQuery {
    visit: VisitId,
    #[serde(rename = "version")]
    _version: Option<String>,
}

pub(super) async fn picture(State(app): Shared, Query(query): Query<PictureQuery>) -> Result {
    app.reply(move |desk| Ok(typed("image/jpeg", desk.picture(&query.visit)?))).await
}
