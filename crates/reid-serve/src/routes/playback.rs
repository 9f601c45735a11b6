//! Playing a visit.

use axum::Json;
use axum::extract::{Query, Request, State};
use reid::{Error, ErrorKind, Span, Time};
use reid_desk::{Desk, Playback, VisitId};
use serde::{Deserialize, Serialize};

use crate::app::{Queue, Shared};
use crate::cache::Key;
use crate::refusal::Result;
use crate::replies;
use crate::segments::Segments;

#[derive(Deserialize)]
#[serde(deny_unknown_fields)]
pub(super) struct VisitQuery {
    visit: VisitId,
}

#[derive(Serialize)]
struct Playlist {
    #[serde(flatten)]
    playback: Playback,
    segments: Vec<Segment>,
    size: Option<[usize; 2]>,
    /// Why there are no segments.
    problem: Option<String>,
}

/// Its times are the site's.
#[derive(Serialize)]
struct Segment {
    url: String,
    start: f64,
    end: f64,
}

pub(super) async fn of_visit(State(app): Shared, Query(query): Query<VisitQuery>) -> Result {
    app.reply(move |desk| {
        let playback = desk.playback(&query.visit)?;
        let (segments, size, problem) = match segments_of(desk, &playback) {
            Ok((segments, size)) => (segments, Some(size), None),
            Err(error) => (Vec::new(), None, Some(error.to_string())),
        };
        Ok(Json(Playlist { playback, segments, size, problem }))
    })
    .await
}

fn segments_of(desk: &Desk, playback: &Playback) -> reid::Result<(Vec<Segment>, [usize; 2])> {
    let (Some(recording), Some(visit)) = (&playback.recording, playback.visit.span) else {
        return Err(Error::new(ErrorKind::NotFound, "no video of this visit is known"));
    };
    let (video, start) = (desk.video(&recording.id)?, Time::default().shifted(playback.offset));
    let segments = Segments::of(&video);
    let shown = segments.during(Span::between(start, start.shifted(visit.seconds())));
    let shown = shown.map(|(index, span)| {
        let span = span.shifted(visit.start() - start);
        let url = format!("api/segment?recording={}&index={index}", recording.id);
        Segment { url, start: span.start().seconds(), end: span.end().seconds() }
    });
    Ok((shown.collect(), video.size()))
}

#[derive(Deserialize)]
#[serde(deny_unknown_fields)]
pub(super) struct SegmentQuery {
    recording: String,
    index: u64,
}

pub(super) async fn segment(
    State(app): Shared,
    Query(SegmentQuery { recording, index }): Query<SegmentQuery>,
    request: Request,
) -> Result {
    // The desk is asked every time, so that nothing of a deleted video is played from the cache.
    let finding = app.run(move |app| {
        let video = app.desk.video(&recording)?;
        let modified = video.path().metadata().and_then(|own| own.modified()).ok();
        Ok((video, Key { recording, modified, index }))
    });
    let (video, key) = finding.await?;
    let encoding = app.run_in(Queue::Segments, move |app, cx| {
        let file = app.scratch.file("mp4")?;
        Segments::of(&video).write(index, &file, cx).map(|()| file)
    });
    let file = app.cache.get(key, encoding).await?;
    replies::file(&file, request).await
}
