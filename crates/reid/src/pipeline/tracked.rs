//! Images gathered into tracks, in an order that owes nothing to rows or file names.

use std::collections::HashMap;

use rayon::prelude::*;
use reid_core::{CameraId, Context, Error, ErrorKind, Label, Labels, Result, Span, Time};
use reid_track::Track;

use super::examples::Examples;
use super::input::Input;

/// Frames of one track are so alike that more would only cost time.
const MOST_FRAMES: usize = 10;

/// Learning has stopped gaining long before this many tracks and images.
const MOST_TRAINING_TRACKS: usize = 20_000;
const MOST_TRAINING_IMAGES: usize = 40_000;

const MOST_CAMERAS: usize = 1000;

/// The tracks of some labels.
#[derive(Debug, Clone)]
pub(crate) struct Timeline {
    /// Sorted. Images that name no camera share the empty name.
    pub(crate) cameras: Vec<String>,
    pub(crate) tracks: Vec<Track>,
    /// For each track, the places of its images among the labels.
    pub(crate) frames: Vec<Vec<usize>>,
}

impl Timeline {
    pub(crate) fn of(labels: &Labels) -> Result<Self> {
        let rows = labels.as_slice();
        let camera_of = |row: usize| rows[row].camera().unwrap_or_default();
        let mut cameras = Vec::from_iter((0..rows.len()).map(camera_of));
        cameras.sort_unstable();
        cameras.dedup();
        if cameras.len() > MOST_CAMERAS {
            let message = format!("{} cameras are over the limit of {MOST_CAMERAS}", cameras.len());
            return Err(Error::new(ErrorKind::LimitExceeded, message));
        }
        let mut frames = vec![Vec::new(); labels.tracks().iter().max().map_or(0, |last| last + 1)];
        labels.tracks().iter().enumerate().for_each(|(row, &track)| frames[track].push(row));
        let track = |own: &Vec<usize>| Track {
            camera: cameras.partition_point(|&camera| camera < camera_of(own[0])),
            span: Span::of(own.iter().filter_map(|&row| time_of(&rows[row]))),
            person: (own.iter().find(|&&row| rows[row].known_person().is_some()))
                .map(|&row| labels.people()[row]),
        };
        let tracks = frames.iter().map(track).collect();
        Ok(Self { cameras: cameras.into_iter().map(str::to_owned).collect(), tracks, frames })
    }

    pub(crate) fn camera_id(&self, track: usize) -> Option<CameraId> {
        let name = &self.cameras[self.tracks[track].camera];
        (!name.is_empty()).then(|| CameraId::named(name))
    }
}

/// A few frames of each track.
#[derive(Debug)]
pub(crate) struct Tracked {
    /// Its frames are places among the examples.
    pub(crate) timeline: Timeline,
    /// Track after track, each as a person of its own.
    pub(crate) examples: Examples,
}

impl Tracked {
    /// `labels` belong to the images of `input` at `indices`. Tracks are put in order of camera and
    /// time, and where those tie, of their contents.
    pub(crate) fn new(
        input: Input<'_>,
        indices: &[usize],
        labels: &Labels,
        cx: &Context,
    ) -> Result<Self> {
        let mut timeline = Timeline::of(labels)?;
        let time = |row: usize| time_of(&labels.as_slice()[row]);
        for own in &mut timeline.frames {
            own.sort_by_key(|&row| time(row));
            if own.windows(2).all(|pair| time(pair[0]) != time(pair[1])) {
                thin(own, MOST_FRAMES);
            }
        }
        let tied = tied_rows(timeline.frames.concat(), labels.as_slice());
        let digest = |&row: &usize| {
            cx.check_cancelled()?;
            Ok((row, input.digest(indices[row])?))
        };
        let digests: HashMap<_, _> = tied.par_iter().map(digest).collect::<Result<_>>()?;
        let key = |&row: &usize| (time(row), digests.get(&row));
        for own in &mut timeline.frames {
            own.sort_by_key(key);
            thin(own, MOST_FRAMES);
        }
        let mut order = Vec::from_iter(timeline.tracks.into_iter().zip(timeline.frames));
        order
            .sort_by_cached_key(|(track, own)| (track.camera, Vec::from_iter(own.iter().map(key))));

        let mut examples = Examples::new(&[], &[], &[]);
        (timeline.tracks, timeline.frames) = (Vec::new(), Vec::new());
        for (number, (track, rows)) in order.into_iter().enumerate() {
            timeline.tracks.push(track);
            timeline.frames.push((examples.len()..examples.len() + rows.len()).collect());
            examples.indices.extend(rows.iter().map(|&row| indices[row]));
            examples.cameras.extend(rows.iter().map(|&row| labels.cameras()[row]));
            examples.people.resize(examples.indices.len(), number);
        }
        Ok(Self { timeline, examples })
    }

    /// As much as is worth learning from: the earliest tracks of each camera, with fewer frames.
    pub(super) fn for_training(self) -> Self {
        let Self { timeline: Timeline { cameras, tracks, frames }, examples } = self;
        let share = (MOST_TRAINING_TRACKS as f64 / tracks.len() as f64).min(1.0);
        let all = Vec::from_iter(tracks.into_iter().zip(frames));
        let kept = all.chunk_by(|a, b| a.0.camera == b.0.camera);
        let kept = kept.flat_map(|own| &own[..(share * own.len() as f64).ceil() as usize]);
        let (tracks, mut frames): (Vec<_>, Vec<_>) = kept.cloned().unzip();
        let images =
            |most: usize| frames.iter().map(|own: &Vec<_>| own.len().min(most)).sum::<usize>();
        let most =
            (1..=MOST_FRAMES).rfind(|&most| images(most) <= MOST_TRAINING_IMAGES).unwrap_or(1);

        let (mut places, mut people) = (Vec::new(), Vec::new());
        for (track, own) in frames.iter_mut().enumerate() {
            thin(own, most);
            places.append(own);
            own.extend(people.len()..places.len());
            people.resize(places.len(), track);
        }
        let examples = Examples { people, ..examples.select(&places) };
        Self { timeline: Timeline { cameras, tracks, frames }, examples }
    }
}

/// A label's time. One beyond any date counts as the last that there is.
pub(crate) fn time_of(label: &Label) -> Option<Time> {
    label.time().map(|seconds| Time::default().shifted(seconds))
}

/// Keeps evenly spaced frames.
fn thin(frames: &mut Vec<usize>, most: usize) {
    if frames.len() > most {
        *frames =
            (0..most).map(|part| frames[(2 * part + 1) * frames.len() / (2 * most)]).collect();
    }
}

/// Those of `rows` that share their camera and time with another.
fn tied_rows(mut rows: Vec<usize>, labels: &[Label]) -> Vec<usize> {
    let moment = |&row: &usize| (labels[row].camera(), time_of(&labels[row]));
    rows.sort_by_key(moment);
    let ties = rows.chunk_by(|a, b| moment(a) == moment(b)).filter(|tie| tie.len() > 1);
    ties.flatten().copied().collect()
}
