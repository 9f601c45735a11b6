//! How alike two people look, each known by some tracks.

use reid_core::{CameraId, Metric, Result, Rows, Sample, Samples, Tracklet};
use reid_linalg::dot;

use crate::codes::{camera_of, if_opaque};

/// A track of this many clear seconds shows half of what any one track can.
const TELLING_SECONDS: f32 = 1.0;

/// After this share of a visit, half of a mean code is the person and half is chance.
const HALF_RELIABLE: f32 = 0.05;

/// Fisher's transform is taken as if cosines reached this, so that equal codes stay finite.
const CEILING: f32 = 1.05;

/// A metric that is not Euclidean compares up to this many tracks of each person.
const MOST_COMPARED: usize = 6;

/// Compares the gallery codes of one metric: by their cosine if they are points in space, and
/// otherwise by the metric's own distance, negated.
#[derive(Debug, Clone, Copy)]
pub(crate) struct Likeness<'a> {
    opaque: Option<&'a dyn Metric>,
}

/// What some tracks look like together.
#[derive(Debug, Clone, Default)]
pub(crate) struct Profile {
    /// The weighted mean of their codes, each at unit length, and its length.
    mean: Vec<f32>,
    length: f32,
    /// For a metric that is not Euclidean, the tracks themselves.
    tracks: Vec<Tracklet>,
    tail: [f32; 2],
    /// Each camera's share of the weight.
    cameras: Vec<(CameraId, f32)>,
    /// The number of tracks, of which short or covered ones count less.
    pub(crate) visits: f32,
}

/// Two profiles, compared.
#[derive(Debug, Clone, Copy)]
pub(crate) struct Compared {
    /// The likeness of their means.
    pub(super) of_means: f32,
    /// The mean likeness of their tracks.
    pub(super) of_tracks: f32,
    /// The mean level and scale of their tracks' rivals.
    pub(super) tail: [f32; 2],
    /// From 0 to 1: how much of a true likeness shows through the noise.
    pub(super) reliability: f32,
    /// The share of the pairs of their tracks that are on two cameras.
    pub(super) across: f32,
}

impl Compared {
    pub(crate) fn likeness(self) -> f32 {
        self.of_means
    }
}

impl<'a> Likeness<'a> {
    pub(crate) fn of(metric: Option<&'a dyn Metric>) -> Self {
        Self { opaque: metric.and_then(if_opaque) }
    }

    pub(crate) fn opaque(self) -> Option<&'a dyn Metric> {
        self.opaque
    }

    /// Fisher's transform takes the ceiling off a cosine, so that it spreads alike at any height.
    pub(super) fn stretched(self, likeness: f32) -> f32 {
        match self.opaque {
            Some(_) => likeness,
            None => CEILING * (likeness.clamp(-1.0, 1.0) / CEILING).atanh(),
        }
    }

    /// `tracks` come with the clearest first, and `tail` gives the level and scale of each one's rivals.
    pub(crate) fn profile(
        self,
        tracks: &[&Tracklet],
        tail: impl Fn(&Tracklet) -> [f32; 2],
    ) -> Profile {
        let (mut profile, mut total) = (Profile::default(), 0.0);
        for &track in tracks.iter().filter(|track| !track.code().is_empty()) {
            let (code, seconds) = (track.code(), track.clear_seconds().max(1e-3));
            // The frames of a long track are much alike, so they count less than in full.
            let weight = seconds.min(seconds.sqrt());
            profile.visits += seconds / (seconds + TELLING_SECONDS);
            profile.tail.iter_mut().zip(tail(track)).for_each(|(sum, own)| *sum += weight * own);
            total += weight;
            match profile.cameras.iter_mut().find(|own| own.0 == track.camera_id()) {
                Some(own) => own.1 += weight,
                None => profile.cameras.push((track.camera_id(), weight)),
            }
            if self.opaque.is_none() {
                let share = weight / dot(code, code).sqrt().max(1e-20);
                profile.mean.resize(code.len(), 0.0);
                profile.mean.iter_mut().zip(code).for_each(|(sum, own)| *sum += share * own);
            } else if profile.tracks.len() < MOST_COMPARED {
                profile.tracks.push(track.clone());
            }
        }
        profile.mean.iter_mut().for_each(|sum| *sum /= total);
        profile.cameras.iter_mut().for_each(|own| own.1 /= total);
        profile.length = dot(&profile.mean, &profile.mean).sqrt();
        profile.tail = profile.tail.map(|sum| sum / total);
        profile
    }

    /// The likeness of two means, not yet stretched. It is the least there is if either has no code.
    pub(crate) fn of_means(self, a: &Profile, b: &Profile) -> Result<f32> {
        Ok(match self.opaque {
            _ if a.visits == 0.0 || b.visits == 0.0 => f32::NEG_INFINITY,
            None => dot(&a.mean, &b.mean) / (a.length * b.length).max(1e-20),
            Some(metric) => -mean_distance(metric, &a.tracks, &b.tracks)?,
        })
    }

    /// `None` if either has no code.
    pub(crate) fn compare(self, a: &Profile, b: &Profile) -> Result<Option<Compared>> {
        if a.visits == 0.0 || b.visits == 0.0 {
            return Ok(None);
        }
        let (of_tracks, lengths) = match self.opaque {
            None => (dot(&a.mean, &b.mean), (a.length * b.length).max(1e-20)),
            Some(metric) => (-mean_distance(metric, &a.tracks, &b.tracks)?, 1.0),
        };
        let reliable = |own: &Profile| own.visits / (own.visits + HALF_RELIABLE);
        let within = a.cameras.iter().filter_map(|&(camera, share)| {
            Some(share * b.cameras.iter().find(|other| other.0 == camera)?.1)
        });
        Ok(Some(Compared {
            across: 1.0 - within.sum::<f32>(),
            of_means: self.stretched(of_tracks / lengths),
            of_tracks: self.stretched(of_tracks),
            tail: [0, 1].map(|at| a.tail[at].midpoint(b.tail[at])),
            reliability: (reliable(a) * reliable(b)).sqrt(),
        }))
    }
}

/// Both ways, as a distance need not be symmetric.
fn mean_distance(metric: &dyn Metric, a: &[Tracklet], b: &[Tracklet]) -> Result<f32> {
    let distance = |query: &Tracklet, item: &Tracklet| {
        let (cameras, mut distance) = ([camera_of(item)], [0.0]);
        let gallery = Samples::new(Rows::single(item.code())).with_layout(metric.code_layout())?;
        let query = Sample::new(query.code()).with_camera(camera_of(query));
        metric.distances(query, &gallery.with_cameras(&cameras)?, &mut distance)?;
        Ok(distance[0])
    };
    let pairs = a.iter().flat_map(|a| b.iter().map(move |b| (a, b)));
    let total = pairs.map(|(a, b)| Ok(distance(a, b)? + distance(b, a)?)).sum::<Result<f32>>()?;
    Ok(total / (2 * a.len() * b.len()) as f32)
}
