//! Images gathered into tracks, in an order that owes nothing to rows or file names.

use std::collections::HashMap;

use rayon::prelude::*;
use reid_core::{CameraId, Context, Error, ErrorKind, Label, Labels, Result, Span, Time};

use crate::Track;
use crate::statistics::evenly;

/// Frames of one track are so alike that more would only cost time.
const MOST_FRAMES: usize = 10;

/// Learning has stopped gaining long before this many tracks and images.
const MOST_TRAINING_TRACKS: usize = 20_000;
const MOST_TRAINING_IMAGES: usize = 40_000;

const MOST_CAMERAS: usize = 1000;

/// The tracks of some labeled or unlabeled images.
#[derive(Debug, Clone)]
pub struct Timeline {
    /// The cameras' names, sorted. Images that name no camera share the empty name.
    pub cameras: Vec<String>,
    /// Each track's camera, time and person.
    pub tracks: Vec<Track>,
    /// The row numbers of each track's images.
    pub frames: Vec<Vec<usize>>,
}

impl Timeline {
    /// Every image of every track. Fails beyond 1,000 cameras.
    pub fn of(labels: &Labels) -> Result<Self> {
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

    /// A few frames of each track, with the tracks in order of camera and time. Where those tie, the
    /// `digest` of a row's contents decides, so that the order of rows changes nothing.
    pub fn sorted<D: Ord + Send>(
        labels: &Labels,
        digest: impl Fn(usize) -> Result<D> + Sync,
        cx: &Context,
    ) -> Result<Self> {
        let Self { cameras, tracks, mut frames } = Self::of(labels)?;
        let time = |row: usize| time_of(&labels.as_slice()[row]);
        // Frames that time alone can choose are thinned first, which saves reading the others.
        for own in &mut frames {
            own.sort_by_key(|&row| time(row));
            if own.windows(2).all(|pair| time(pair[0]) != time(pair[1])) {
                thin(own, MOST_FRAMES);
            }
        }
        let digests = tied_rows(frames.concat(), labels.as_slice()).into_par_iter().map(|row| {
            cx.check_cancelled()?;
            Ok((row, digest(row)?))
        });
        let digests: HashMap<_, _> = digests.collect::<Result<_>>()?;
        let key = |&row: &usize| (time(row), digests.get(&row));
        for own in &mut frames {
            own.sort_by_key(key);
            thin(own, MOST_FRAMES);
        }
        let mut all = Vec::from_iter(tracks.into_iter().zip(frames));
        all.sort_by_cached_key(|(track, own)| (track.camera, Vec::from_iter(own.iter().map(key))));
        let (tracks, frames) = all.into_iter().unzip();
        Ok(Self { cameras, tracks, frames })
    }

    /// As much of a [sorted](Self::sorted) timeline as is worth learning from: the earliest tracks of
    /// each camera, with fewer frames.
    #[must_use]
    pub fn for_training(self) -> Self {
        let Self { cameras, tracks, frames } = self;
        let share = (MOST_TRAINING_TRACKS as f64 / tracks.len() as f64).min(1.0);
        let all = Vec::from_iter(tracks.into_iter().zip(frames));
        let kept = all.chunk_by(|a, b| a.0.camera == b.0.camera);
        let kept = kept.flat_map(|own| &own[..(share * own.len() as f64).ceil() as usize]);
        let (tracks, mut frames): (Vec<_>, Vec<Vec<_>>) = kept.cloned().unzip();
        let images = |most: usize| frames.iter().map(|own| own.len().min(most)).sum::<usize>();
        let most =
            (1..=MOST_FRAMES).rfind(|&most| images(most) <= MOST_TRAINING_IMAGES).unwrap_or(1);
        frames.iter_mut().for_each(|own| thin(own, most));
        Self { cameras, tracks, frames }
    }

    /// Numbers the frames from 0, track after track. Gives the former number and the track of each.
    pub fn renumber(&mut self) -> (Vec<usize>, Vec<usize>) {
        let (mut rows, mut tracks) = (Vec::new(), Vec::new());
        for (track, own) in self.frames.iter_mut().enumerate() {
            rows.append(own);
            own.extend(tracks.len()..rows.len());
            tracks.resize(rows.len(), track);
        }
        (rows, tracks)
    }

    /// The camera of a track, if it has a name.
    pub fn camera_id(&self, track: usize) -> Option<CameraId> {
        let name = &self.cameras[self.tracks[track].camera];
        (!name.is_empty()).then(|| CameraId::named(name))
    }
}

/// A label's time. One beyond any date counts as the last that there is.
pub fn time_of(label: &Label) -> Option<Time> {
    label.time().map(|seconds| Time::default().shifted(seconds))
}

fn thin(frames: &mut Vec<usize>, most: usize) {
    *frames = evenly(frames, most).copied().collect();
}

/// Those of `rows` that share their camera and time with another.
fn tied_rows(mut rows: Vec<usize>, labels: &[Label]) -> Vec<usize> {
    let moment = |&row: &usize| (labels[row].camera(), time_of(&labels[row]));
    rows.sort_by_key(moment);
    let ties = rows.chunk_by(|a, b| moment(a) == moment(b)).filter(|tie| tie.len() > 1);
    ties.flatten().copied().collect()
}
