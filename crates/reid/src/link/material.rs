//! Tracks as the linker takes them, wherever they came from.

use std::collections::HashMap;

use reid_core::{Context, Matrix, Result, Side, Span, Tracklet};

use crate::model::Model;
use crate::pipeline::{Input, Timeline, Tracked, time_of};

/// Images encoded at a time.
const BATCH: usize = 640;

/// What a tracklet stands for in the user's data.
#[derive(Debug, Clone)]
pub(super) struct Source {
    /// Its rows, which on a video go with its sightings.
    pub(super) rows: Vec<usize>,
    /// The images that show it.
    pub(super) images: Vec<usize>,
    /// From the first row to the last.
    pub(super) span: Option<Span>,
}

#[derive(Debug, Clone)]
pub(super) struct Material {
    /// Its frames are not used.
    pub(super) timeline: Timeline,
    /// For each track, its name and its person's, if that is given.
    pub(super) names: Vec<(String, Option<String>)>,
    /// Track after track, in order of time. They have no codes yet.
    pub(super) tracklets: Vec<Tracklet>,
    pub(super) sources: Vec<Source>,
    pub(super) row_count: usize,
    /// Where its looks are kept, if it comes from recordings.
    #[cfg(feature = "images")]
    pub(super) kept: Option<super::kept_looks::KeptLooks>,
}

impl Material {
    /// Each of a track's few frames is a tracklet, which also stands for the other frames near it in time.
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
        let time = |row: usize| time_of(&rows[row]).unwrap_or_default();

        let (mut names, mut tracklets, mut sources) = (Vec::new(), Vec::new(), Vec::new());
        for (track, frames) in timeline.frames.iter().enumerate() {
            let images = Vec::from_iter(frames.iter().map(|&frame| examples.indices[frame]));
            let own = &rows_of[&labels.tracks()[images[0]]];
            let mut stood_for = Vec::from_iter(images.iter().map(|&image| vec![image]));
            for &row in own.iter().filter(|row| !images.contains(row)) {
                let nearest = (0..images.len())
                    .min_by_key(|&at| time(images[at]).micros().abs_diff(time(row).micros()));
                stood_for[nearest.unwrap_or(0)].push(row);
            }
            let own_sources = Vec::from_iter(images.iter().zip(stood_for).map(|(&image, own)| {
                let span = Span::of(own.iter().filter_map(|&row| time_of(&rows[row])));
                Source { rows: own, images: vec![image], span }
            }));
            let camera = &timeline.cameras[timeline.tracks[track].camera];
            tracklets.extend(own_sources.iter().enumerate().map(|(place, source)| {
                // The person stays in view until the track's next frame.
                let next = own_sources.get(place + 1).and_then(|next| next.span);
                let span = source
                    .span
                    .map(|span| next.map_or(span, |next| span.with(next.start().into())));
                Tracklet::new(camera, track)
                    .with_place(place)
                    .with_span(span)
                    .with_code(Vec::new(), 1.0)
            }));
            sources.extend(own_sources);
            let name =
                rows[images[0]].track().map_or_else(|| key_of(input, images[0]), str::to_owned);
            names.push((
                name,
                own.iter().find_map(|&row| rows[row].known_person()).map(str::to_owned),
            ));
        }
        Ok(Self {
            timeline,
            names,
            tracklets,
            sources,
            row_count: rows.len(),
            #[cfg(feature = "images")]
            kept: None,
        })
    }

    pub(super) fn camera(&self, track: usize) -> &str {
        &self.timeline.cameras[self.timeline.tracks[track].camera]
    }

    /// The images of all tracklets, in order.
    pub(super) fn images(&self) -> Vec<usize> {
        self.sources.iter().flat_map(|source| &source.images).copied().collect()
    }

    /// What `model` makes of [those](Self::images).
    pub(super) fn codes(&self, model: &Model, input: Input<'_>, cx: &Context) -> Result<Matrix> {
        let (images, mut codes) = (self.images(), Matrix::zeros(0, model.code_dim()));
        for batch in images.chunks(BATCH) {
            codes.append(model.embed_rows(input, batch, Side::Gallery, &cx.silent())?.view())?;
            cx.progress("embedding", codes.nrows(), images.len())?;
        }
        Ok(codes)
    }

    /// The tracklets, each with the mean of its images' `codes`.
    pub(super) fn described(&self, codes: &Matrix) -> Vec<Tracklet> {
        let mut codes = codes.iter();
        let describe = |(tracklet, source): (&Tracklet, &Source)| {
            let (mut mean, count) = (Vec::new(), source.images.len());
            for code in codes.by_ref().take(count) {
                mean.resize(code.len(), 0.0);
                mean.iter_mut().zip(code).for_each(|(mean, own)| *mean += own / count as f32);
            }
            tracklet.clone().with_code(mean, tracklet.clear_seconds())
        };
        self.tracklets.iter().zip(&self.sources).map(describe).collect()
    }
}

/// An image's key, or an embedding's row.
pub(super) fn key_of(input: Input<'_>, index: usize) -> String {
    match input {
        Input::Images(dataset) => dataset.key(index).to_owned(),
        Input::Embeddings(..) => format!("row {index}"),
    }
}
