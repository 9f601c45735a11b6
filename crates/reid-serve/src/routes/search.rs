//! Searching by a picture, by a box on a frame, or by a visit.

use axum::Json;
use axum::body::{Body, Bytes, HttpBody};
use axum::extract::{Query, State};
use axum::response::IntoResponse;
use reid::data::image_size;
use reid::{Context, Error, ErrorKind};
use reid_desk::{Desk, Hit, SearchOptions, Sought, VisitId};
use serde::{Deserialize, Serialize};

use crate::app::{Queue, Shared};
use crate::parameters::{List, time};
use crate::refusal::Result;

const MOST_MEBIBYTES: usize = 25;
const MOST_MEGAPIXELS: usize = 50;

#[derive(Default, Deserialize)]
#[serde(default, deny_unknown_fields)]
pub(super) struct SearchQuery {
    visit: Option<VisitId>,
    frame: Option<String>,
    time: Option<String>,
    #[serde(rename = "box")]
    bounds: Option<List<f32>>,
    camera: Option<String>,
    since: Option<String>,
    before: Option<String>,
    like: List<VisitId>,
    unlike: List<VisitId>,
    refine: bool,
    limit: Option<usize>,
}

#[derive(Serialize)]
struct Hits {
    hits: Vec<Hit>,
}

pub(super) async fn search(
    State(app): Shared,
    Query(query): Query<SearchQuery>,
    body: Body,
) -> Result {
    let upload = read(body).await?;
    let hits = app.run_in(Queue::Searches, move |app, cx| find(&app.desk, query, &upload, cx));
    Ok(Json(Hits { hits: hits.await? }).into_response())
}

/// A body that states too great a length is refused before it comes.
async fn read(body: Body) -> reid::Result<Bytes> {
    let most = MOST_MEBIBYTES << 20;
    let too_large = || too_large(&format!("{MOST_MEBIBYTES} MiB"));
    if body.size_hint().lower() > most as u64 {
        return Err(too_large());
    }
    axum::body::to_bytes(body, most).await.map_err(|cause| too_large().with_source(cause))
}

fn find(desk: &Desk, query: SearchQuery, upload: &[u8], cx: &Context) -> reid::Result<Vec<Hit>> {
    let bounds = query.bounds.map(|List(numbers)| <[f32; 4]>::try_from(numbers)).transpose();
    let bounds = bounds.map_err(|_| Error::parameter("box", "must be LEFT,TOP,WIDTH,HEIGHT"))?;
    let moment = time(desk, "time", query.time)?;
    let sought = match (&query.visit, &query.frame, moment, bounds, upload) {
        (Some(visit), None, None, None, []) => Sought::Visit(visit),
        (None, Some(camera), Some(time), Some(bounds), []) => {
            Sought::Frame { camera, time, bounds }
        }
        (None, None, None, bounds, [_, ..]) => Sought::Picture { file: checked(upload)?, bounds },
        _ => {
            return Err(Error::input(
                "say who is sought with one of: a picture as the body; `visit`; or `frame`, `time` and `box`",
            ));
        }
    };
    let options = SearchOptions {
        camera: query.camera,
        since: time(desk, "since", query.since)?,
        before: time(desk, "before", query.before)?,
        like: query.like.0,
        unlike: query.unlike.0,
        refine: query.refine,
        limit: query.limit,
    };
    desk.search(&sought, &options, cx)
}

/// A small file can unpack into gigabytes.
fn checked(picture: &[u8]) -> reid::Result<&[u8]> {
    let [width, height] = image_size(picture).map_err(|error| match error.kind() {
        ErrorKind::LimitExceeded => error,
        _ => Error::input(error.to_string()),
    })?;
    match width.saturating_mul(height) <= MOST_MEGAPIXELS * 1_000_000 {
        true => Ok(picture),
        false => Err(too_large(&format!("{MOST_MEGAPIXELS} million pixels"))),
    }
}

fn too_large(limit: &str) -> Error {
    let problem =
        format!("the picture has more than {limit}; cut out the person, or make it smaller");
    Error::new(ErrorKind::LimitExceeded, problem)
}
