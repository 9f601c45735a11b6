//! Visits as videos to keep.

use std::fs::File;
use std::io::{self, Write};
use std::path::Path;

use axum::extract::{Query, Request, State};
use reid::{Context, Error, ErrorKind};
use reid_desk::VisitId;
use serde::Deserialize;
use zip::write::SimpleFileOptions;
use zip::{CompressionMethod, ZipWriter};

use crate::app::{App, Queue, Shared};
use crate::parameters::List;
use crate::refusal::Result;
use crate::replies::{self, download};

const MOST_CLIPS: usize = 200;

#[derive(Deserialize)]
#[serde(deny_unknown_fields)]
pub(super) struct ClipQuery {
    visit: VisitId,
}

pub(super) async fn one(
    State(app): Shared,
    Query(query): Query<ClipQuery>,
    request: Request,
) -> Result {
    let encoding = app.run_in(Queue::Exports, move |app, cx| {
        let clip = app.scratch.file("mp4")?;
        app.desk.write_clip(&query.visit, &clip, cx)?;
        Ok((app.desk.clip_name(&query.visit)?, clip))
    });
    let (name, clip) = encoding.await?;
    Ok(download(&name, replies::file(&clip, request).await?))
}

#[derive(Deserialize)]
#[serde(deny_unknown_fields)]
pub(super) struct ClipsQuery {
    visits: List<VisitId>,
}

pub(super) async fn several(
    State(app): Shared,
    Query(ClipsQuery { visits: List(visits) }): Query<ClipsQuery>,
    request: Request,
) -> Result {
    if !(1..=MOST_CLIPS).contains(&visits.len()) {
        return Err(
            Error::parameter("visits", format!("must list 1 to {MOST_CLIPS} visits")).into()
        );
    }
    let packing = app.run_in(Queue::Exports, move |app, cx| {
        let archive = app.scratch.file("zip")?;
        pack(app, &visits, &archive, cx).map(|()| archive)
    });
    let archive = packing.await?;
    Ok(download("clips.zip", replies::file(&archive, request).await?))
}

/// Numbers keep the clips in the order of `visits`. `missing.txt` says why any is left out.
fn pack(app: &App, visits: &[VisitId], path: &Path, cx: &Context) -> reid::Result<()> {
    let unwritten = |cause: io::Error| Error::io(path, cause);
    let (mut archive, mut missing) =
        (ZipWriter::new(File::create(path).map_err(unwritten)?), Vec::new());
    for (number, visit) in (1..).zip(visits) {
        let (name, clip) =
            (format!("{number:03}-{}", app.desk.clip_name(visit)?), app.scratch.file("mp4")?);
        match app.desk.write_clip(visit, &clip, cx) {
            Ok(()) => add(&mut archive, &name, &clip).map_err(unwritten)?,
            Err(error) if error.kind() == ErrorKind::NotFound => missing.push((name, error)),
            Err(error) => return Err(error),
        }
    }
    if missing.len() == visits.len() {
        return Err(missing.swap_remove(0).1);
    }
    finish(archive, &missing).map_err(unwritten)
}

fn add(archive: &mut ZipWriter<File>, name: &str, clip: &Path) -> io::Result<()> {
    let mut clip = File::open(clip)?;
    archive.start_file(name, options().large_file(clip.metadata()?.len() >= u32::MAX.into()))?;
    io::copy(&mut clip, archive).map(drop)
}

fn finish(mut archive: ZipWriter<File>, missing: &[(String, Error)]) -> io::Result<()> {
    if !missing.is_empty() {
        archive.start_file("missing.txt", options())?;
        missing.iter().try_for_each(|(name, error)| writeln!(archive, "{name}: {error}"))?;
    }
    Ok(archive.finish().map(drop)?)
}

/// Video does not compress any further. Unpacked, it is for its owner only.
fn options() -> SimpleFileOptions {
    SimpleFileOptions::default()
        .compression_method(CompressionMethod::Stored)
        .unix_permissions(0o600)
}
