//! Plays files through a [`Linker`], as if they were live.

use std::collections::HashMap;

use reid_core::{Context, Error, Labels, Result, Rows, Time};
use reid_data::Dataset;

use super::draft::Draft;
use super::links::{Leg, Link, Links};
use super::material::key_of;
use super::online::{Answer, Linker};
use crate::model::Appearance;
use crate::pipeline::Input;

/// Images read at a time.
const BATCH: usize = 256;

/// A track that is being played.
#[derive(Debug, Default)]
pub(super) struct Playing {
    pub(super) name: String,
    /// The time and the place of each row.
    pub(super) rows: Vec<(Time, usize)>,
    /// Likewise the images that may stand for it.
    pub(super) images: Vec<(Time, usize)>,
}

/// Gathers final answers into a result.
#[derive(Debug, Default)]
pub(super) struct Replay {
    /// By the number under which the linker knows each.
    pub(super) tracks: Vec<Playing>,
    draft: Draft,
    last_legs: HashMap<usize, usize>,
}

impl Replay {
    pub(super) fn new(row_count: usize) -> Self {
        Self { draft: Draft::new(row_count), ..Self::default() }
    }

    pub(super) fn hear(&mut self, answers: &[Answer]) {
        for answer in answers.iter().filter(|answer| answer.is_final()) {
            let (own, person) = (&mut self.tracks[answer.track() as usize], answer.person());
            let ended = |list: &mut Vec<(Time, usize)>| {
                let count = list.partition_point(|&(time, _)| time <= answer.span.end());
                Vec::from_iter(list.drain(..count).map(|(_, place)| place))
            };
            ended(&mut own.rows).into_iter().for_each(|row| self.draft.people[row] = Some(person));
            let leg = self.draft.legs.len();
            let link = self.last_legs.insert(person, leg).zip(answer.confidence());
            self.draft.links.extend(link.map(|(last, confidence)| Link {
                legs: [last, leg],
                confidence,
                evidence: None,
            }));
            let (camera, track, views) =
                (answer.camera().to_owned(), own.name.clone(), ended(&mut own.images));
            self.draft.legs.push(Leg { person, camera, track, span: Some(answer.span), views });
        }
    }

    pub(super) fn finish(mut self, linker: &mut Linker, input: Input<'_>) -> Result<Links> {
        self.hear(linker.finish()?);
        self.draft.track_count = self.tracks.len();
        Ok(Links::of_draft(linker.model().clone(), input, self.draft))
    }
}

impl Linker {
    /// Plays the crops of `dataset` in order of time, and gives the final answers, with the linker's
    /// own numbers. Every row needs a camera and a time. People that it names are not used.
    pub fn replay(&mut self, dataset: &Dataset, cx: &Context) -> Result<Links> {
        self.replay_input(Input::Images(dataset), cx)
    }

    /// As [`replay`](Self::replay), for embeddings: one row for each label.
    pub fn replay_embeddings<'a>(
        &mut self,
        embeddings: impl Into<Rows<'a>>,
        labels: &'a Labels,
        cx: &Context,
    ) -> Result<Links> {
        self.replay_input(Input::embeddings(embeddings.into(), labels)?, cx)
    }

    fn replay_input(&mut self, input: Input<'_>, cx: &Context) -> Result<Links> {
        let (labels, rows) = (input.labels(), input.labels().as_slice());
        let moments = rows.iter().enumerate().map(|(row, label)| {
            let lacks = || {
                Error::input(format!(
                    "{} needs a camera and a time to be replayed",
                    key_of(input, row)
                ))
            };
            let (camera, seconds) = label.camera().zip(label.time()).ok_or_else(lacks)?;
            Ok((Time::from_seconds(seconds)?, camera, label.track(), row))
        });
        let mut moments: Vec<_> = moments.collect::<Result<_>>()?;
        moments.sort_unstable();

        let (mut replay, mut numbers) = (Replay::new(rows.len()), HashMap::new());
        for (done, batch) in moments.chunks(BATCH).enumerate() {
            let places = Vec::from_iter(batch.iter().map(|moment| moment.3));
            let crops;
            let appearances: Vec<Appearance<'_>> = match input {
                Input::Images(dataset) => {
                    crops = dataset.load(&places, cx)?;
                    crops.iter().map(Into::into).collect()
                }
                Input::Embeddings(rows, _) => {
                    places.iter().map(|&row| rows.row(row).into()).collect()
                }
            };
            for (&(time, camera, name, row), appearance) in batch.iter().zip(appearances) {
                let number = *numbers.entry(labels.tracks()[row]).or_insert_with(|| {
                    let name = name.map_or_else(|| key_of(input, row), str::to_owned);
                    replay.tracks.push(Playing { name, ..Playing::default() });
                    replay.tracks.len() - 1
                });
                self.update_with(camera, time.seconds(), [(number as u64, appearance)])?;
                replay.hear(self.answers());
                replay.tracks[number].rows.push((time, row));
                replay.tracks[number].images.push((time, row));
            }
            cx.progress("linking", done * BATCH + batch.len(), rows.len())?;
        }
        replay.finish(self, input)
    }
}
