//! Plays files through a [`Linker`], as if they were live.

use std::cmp::Reverse;
use std::collections::{BTreeMap, HashMap, HashSet};

use reid_core::{CameraId, Context, Error, FittedCue, Labels, Result, Rows, Span, Time};
use reid_data::Dataset;
use reid_track::live::{Answer, Detection, Frame};

use super::draft::Draft;
use super::links::{Leg, Link, Links};
use super::material::key_of;
use super::online::Linker;
use crate::model::Appearance;
use crate::pipeline::Input;

/// Images read at a time.
const BATCH: usize = 256;

/// A crop this many seconds after the last of its track is sure to be described.
const DESCRIBED_PAUSE: f64 = 1.0;

/// The frames of a track, or of a leg.
#[derive(Debug, Default)]
pub(super) struct Frames {
    /// The time and the place of each row.
    pub(super) rows: Vec<(Time, usize)>,
    /// Likewise the images that may stand for it.
    pub(super) images: Vec<(Time, usize)>,
}

/// Gathers final answers into a result.
#[derive(Debug, Default)]
pub(super) struct Replay {
    /// What has no final answer yet, by camera and track.
    tracks: HashMap<(String, u64), Frames>,
    legs: Vec<(Answer, Frames)>,
    /// The person who took over each retired number.
    merges: HashMap<usize, usize>,
}

impl Replay {
    pub(super) fn track(&mut self, camera: &str, track: u64) -> &mut Frames {
        self.tracks.entry((camera.to_owned(), track)).or_default()
    }

    pub(super) fn hear(&mut self, linker: &Linker) {
        for answer in linker.answers().iter().filter(|answer| answer.is_final()) {
            let own = self.track(answer.camera(), answer.track());
            let [rows, images] = [&mut own.rows, &mut own.images].map(|list| {
                let count = list.partition_point(|&(time, _)| time <= answer.span().end());
                list.drain(..count).collect()
            });
            if !answer.is_nobody() {
                self.legs.push((answer.clone(), Frames { rows, images }));
            }
        }
        self.merges.extend(linker.merges().iter().map(|own| (own.retired(), own.person())));
    }

    pub(super) fn finish(
        mut self,
        linker: &mut Linker,
        input: Input<'_>,
        row_count: usize,
    ) -> Result<Links> {
        linker.finish()?;
        self.hear(linker);
        let (mut draft, mut names) = (Draft::new(row_count), BTreeMap::new());
        let (mut last_legs, mut assigned) = (HashMap::new(), HashSet::new());
        self.drop_duplicates();
        for (answer, Frames { rows, images }) in &self.legs {
            let Some(span) = Span::of(rows.iter().map(|own| own.0)) else { continue };
            let (person, leg) = (self.person(answer), draft.legs.len());
            rows.iter().for_each(|&(_, row)| draft.people[row] = Some(person));
            let confidence = answer.confidence().unwrap_or(0.5);
            let link = |last| Link { legs: [last, leg], confidence, evidence: None };
            draft.links.extend(last_legs.insert(person, leg).map(link));
            names.extend(
                linker.name_of(person).or(answer.name()).map(|own| (person, own.to_owned())),
            );
            assigned.insert((answer.camera(), answer.track()));
            draft.legs.push(Leg {
                person,
                camera: answer.camera().to_owned(),
                track: linker.keeper.tracks.name(answer.track()),
                span: Some(span),
                views: images.iter().map(|own| own.1).collect(),
            });
        }
        draft.track_count = self.tracks.len();
        let model = linker.model();
        let group =
            |(&person, name)| Some((person, linker.keeper.groups.get::<String>(name)?.clone()));
        Ok(Links {
            groups: names.iter().filter_map(group).collect(),
            names,
            unassigned_track_count: self.tracks.len() - assigned.len(),
            findings: model.cues().flat_map(FittedCue::findings).collect(),
            ..Links::of_draft(model.clone(), input, draft)
        })
    }

    /// Whom an answer's person has become.
    fn person(&self, answer: &Answer) -> usize {
        let all = std::iter::successors(Some(answer.person()), |own| self.merges.get(own).copied());
        all.last().unwrap_or(answer.person())
    }

    /// A person has one box in a frame: that of their longest leg.
    fn drop_duplicates(&mut self) {
        let mut order = Vec::from_iter(0..self.legs.len());
        order.sort_by_key(|&at| Reverse(self.legs[at].1.rows.len()));
        let mut taken = HashMap::new();
        for at in order {
            let (person, (answer, frames)) = (self.person(&self.legs[at].0), &mut self.legs[at]);
            let camera = CameraId::named(answer.camera());
            frames.rows.retain(|own| *taken.entry((person, camera, own.0)).or_insert(at) == at);
        }
    }
}

impl Linker {
    /// Plays the crops of `dataset` in order of time, and gives the final answers after all merges,
    /// with the linker's own numbers. Every row needs a camera and a time. People that it names are not used.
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

        self.replaying(|linker| {
            let (mut replay, mut described) = (Replay::default(), HashMap::new());
            for (done, batch) in moments.chunks(BATCH).enumerate() {
                let places = Vec::from_iter(batch.iter().map(|moment| moment.3));
                let crops;
                let looks: Vec<Appearance<'_>> = match input {
                    Input::Images(dataset) => {
                        crops = dataset.load(&places, cx)?;
                        crops.iter().map(Into::into).collect()
                    }
                    Input::Embeddings(rows, _) => {
                        places.iter().map(|&row| rows.row(row).into()).collect()
                    }
                };
                // Describing many crops at once is several times as fast.
                let due = batch.iter().zip(&looks).map(|(&(time, camera, _, row), &look)| {
                    let last = described.entry(labels.tracks()[row]).or_insert(Time::MIN);
                    let is_due = time - *last >= DESCRIBED_PAUSE;
                    *last = if is_due { time } else { *last };
                    is_due.then_some((camera, look))
                });
                let codes = linker.codes(&Vec::from_iter(due))?;
                for ((&(time, camera, name, row), look), code) in batch.iter().zip(looks).zip(codes)
                {
                    let name = name.map_or_else(|| key_of(input, row), str::to_owned);
                    let detections = [Detection::without_box(linker.keeper.tracks.number(&name))];
                    linker.observe(
                        Frame::new(camera, time, &detections),
                        &[Some(look)],
                        vec![code],
                    )?;
                    replay.hear(linker);
                    let own = replay.track(camera, detections[0].track());
                    own.rows.push((time, row));
                    own.images.push((time, row));
                }
                cx.progress("linking", done * BATCH + batch.len(), rows.len())?;
            }
            replay.finish(linker, input, rows.len())
        })
    }

    pub(super) fn replaying(
        &mut self,
        play: impl FnOnce(&mut Self) -> Result<Links>,
    ) -> Result<Links> {
        self.is_replaying = true;
        let links = play(self);
        self.is_replaying = false;
        links
    }
}
