//! Tracks as the linker takes them, wherever they came from.

use std::collections::HashMap;

use reid_core::{Context, Matrix, Result, Samples, Side};
use reid_track::{Look, Motion, Shot, Span, microseconds};

use crate::model::Model;
use crate::pipeline::{Input, Timeline, Tracked};

/// Images encoded at a time.
const BATCH: usize = 640;

/// What a frame counts for if somebody covers a part of it.
const COVERED_WEIGHT: f32 = 0.1;

/// A [`Shot`] before it is encoded.
#[derive(Debug, Clone)]
pub(super) struct Take {
    pub(super) track: usize,
    /// The rows of the user's data that it stands for.
    pub(super) rows: Vec<usize>,
    /// The images that show it.
    pub(super) images: Vec<usize>,
    pub(super) is_clear: bool,
    pub(super) span: Option<Span>,
    pub(super) motion: Option<Motion>,
}

#[derive(Debug, Clone)]
pub(super) struct Material {
    /// Its frames are not used.
    pub(super) timeline: Timeline,
    /// For each track, its name and its person's, if that is given.
    pub(super) names: Vec<(String, Option<String>)>,
    /// Track after track, in order of time.
    pub(super) takes: Vec<Take>,
    pub(super) row_count: usize,
}

impl Material {
    /// Each of a track's few frames is a take, which also stands for the other frames near it in time.
    pub(super) fn of_labels(input: Input<'_>, cx: &Context) -> Result<Self> {
        let (labels, rows) = (input.labels(), input.labels().as_slice());
        let Tracked { timeline, examples } =
            Tracked::new(input, &Vec::from_iter(0..rows.len()), labels, cx)?;
        let mut rows_of = HashMap::<_, Vec<_>>::new();
        labels
            .tracks()
            .iter()
            .enumerate()
            .for_each(|(row, track)| rows_of.entry(track).or_default().push(row));
        let time = |row: usize| rows[row].time().map_or(0, microseconds);

        let (mut names, mut takes) = (Vec::new(), Vec::new());
        for (track, frames) in timeline.frames.iter().enumerate() {
            let images = Vec::from_iter(frames.iter().map(|&frame| examples.indices[frame]));
            let own = &rows_of[&labels.tracks()[images[0]]];
            let mut stood_for = Vec::from_iter(images.iter().map(|&image| vec![image]));
            for &row in own.iter().filter(|row| !images.contains(row)) {
                let nearest =
                    (0..images.len()).min_by_key(|&at| time(images[at]).abs_diff(time(row)));
                stood_for[nearest.unwrap_or(0)].push(row);
            }
            takes.extend(images.iter().zip(stood_for).map(|(&image, own)| {
                let span = Span::of(own.iter().filter_map(|&row| rows[row].time()));
                Take { track, rows: own, images: vec![image], is_clear: true, span, motion: None }
            }));
            let name =
                rows[images[0]].track().map_or_else(|| key_of(input, images[0]), str::to_owned);
            names.push((
                name,
                own.iter().find_map(|&row| rows[row].known_person()).map(str::to_owned),
            ));
        }
        Ok(Self { timeline, names, takes, row_count: rows.len() })
    }

    pub(super) fn camera(&self, track: usize) -> &str {
        &self.timeline.cameras[self.timeline.tracks[track].camera]
    }

    pub(super) fn shots(&self, model: &Model, input: Input<'_>, cx: &Context) -> Result<Vec<Shot>> {
        let mut shots = Vec::with_capacity(self.takes.len());
        for takes in self.takes.chunks(BATCH) {
            let images = Vec::from_iter(takes.iter().flat_map(|take| take.images.iter().copied()));
            let codes = codes_at(model, input, &images, &cx.silent())?;
            let mut codes = codes.iter();
            shots.extend(takes.iter().map(|take| {
                let (mut look, weight) =
                    (Look::default(), if take.is_clear { 1.0 } else { COVERED_WEIGHT });
                let own = codes.by_ref().take(take.images.len());
                own.for_each(|code| look.absorb(&Look::of(code).with_weight(weight)));
                Shot { track: take.track, span: take.span, look, motion: take.motion }
            }));
            cx.progress("embedding", shots.len(), self.takes.len())?;
        }
        Ok(shots)
    }
}

/// An image's key, or an embedding's row.
pub(super) fn key_of(input: Input<'_>, index: usize) -> String {
    match input {
        Input::Images(dataset) => dataset.key(index).to_owned(),
        Input::Embeddings(..) => format!("row {index}"),
    }
}

fn codes_at(model: &Model, input: Input<'_>, indices: &[usize], cx: &Context) -> Result<Matrix> {
    let cameras = Vec::from_iter(indices.iter().map(|&at| input.labels().cameras()[at]));
    match input {
        Input::Images(dataset) => {
            model.encoder().embed_dataset(dataset, indices, &cameras, Side::Gallery, cx)
        }
        Input::Embeddings(rows, _) => {
            model.check_appearance(rows.row(indices[0]).into())?;
            model.encode(
                &Samples::new(&rows.select(indices)).with_cameras(&cameras)?,
                Side::Gallery,
                cx,
            )
        }
    }
}
