//! Distances between people who are known to differ, from which a calibration is fitted.

use std::collections::BTreeMap;

use reid_core::{CameraId, Context, Matrix, Metric, Result, Samples, Side};
use reid_linalg::{Rng, distance_matrix};

use super::ladder::Lookup;

/// More queries from one crowd add little.
const MOST_QUERIES: usize = 400;

/// Frames of one person on one camera.
#[derive(Debug, Clone)]
pub(crate) struct Passage {
    pub(crate) frames: Vec<usize>,
    pub(crate) camera: Option<CameraId>,
    /// Passages of different numbers are probably different people.
    pub(crate) person: usize,
}

#[derive(Debug, Default)]
pub(crate) struct Measurements {
    /// One distance for each pair of frames.
    pub(super) across_cameras: Vec<f32>,
    pub(super) within_camera: Vec<f32>,
    /// Searches among all other people, and among those of other cameras: each with one frame, and
    /// with several.
    pub(super) lookups: [[Vec<Lookup>; 2]; 2],
}

impl Measurements {
    /// Adds a crowd. `distances` are among its frames, and `differ` tells whether two of its
    /// `passages` surely show different people.
    pub(crate) fn add(
        &mut self,
        distances: &Matrix,
        passages: &[Passage],
        differ: impl Fn(usize, usize) -> bool,
    ) {
        for (query, own) in passages.iter().enumerate() {
            for other in (0..query).filter(|&other| differ(query, other)).map(|at| &passages[at]) {
                let shares_camera = own.camera.is_some() && own.camera == other.camera;
                let kind =
                    if shares_camera { &mut self.within_camera } else { &mut self.across_cameras };
                for &frame in &own.frames {
                    kind.extend(other.frames.iter().map(|&item| distances.row(frame)[item]));
                }
            }
        }
        let mut rng = Rng::new(self.lookups[0][0].len() as u64);
        let step = passages.len().div_ceil(MOST_QUERIES).max(1);
        for (query, own) in passages.iter().enumerate().step_by(step) {
            let mut gallery = one_of_each_other(passages, own);
            rng.shuffle(&mut gallery);
            let is_elsewhere = |&&at: &&usize| passages[at].camera != own.camera;
            let elsewhere = gallery.iter().filter(is_elsewhere).copied().collect();
            for (gallery, [frames, tracks]) in [gallery, elsewhere].iter().zip(&mut self.lookups) {
                let lookup = |frames: &[usize]| {
                    let entry = |&other: &usize| {
                        let each =
                            frames.iter().map(|&at| distances.row(at)[passages[other].frames[0]]);
                        (each.sum::<f32>() / frames.len() as f32, differ(query, other))
                    };
                    gallery.iter().map(entry).collect()
                };
                frames.push(lookup(&own.frames[..1]));
                tracks.extend((own.frames.len() > 1).then(|| lookup(&own.frames)));
            }
        }
    }

    /// Takes all distances as made within one camera.
    pub(crate) fn of_one_camera(mut self) -> Self {
        self.within_camera.append(&mut self.across_cameras);
        self
    }

    pub(crate) fn scaled(mut self, factor: f32) -> Self {
        let searched = self.lookups.iter_mut().flatten().flatten().flatten();
        let paired = self.across_cameras.iter_mut().chain(&mut self.within_camera);
        paired.chain(searched.map(|(distance, _)| distance)).for_each(|value| *value *= factor);
        self
    }
}

/// One passage of each other person, from another camera where there is one.
fn one_of_each_other(passages: &[Passage], own: &Passage) -> Vec<usize> {
    let mut chosen = BTreeMap::new();
    for (at, other) in passages.iter().enumerate().filter(|(_, other)| other.person != own.person) {
        let held = chosen.entry(other.person).or_insert(at);
        if passages[*held].camera == own.camera {
            *held = at;
        }
    }
    chosen.into_values().collect()
}

/// The distance from each of `descriptors` to each.
pub(crate) fn distances_among(
    metric: &dyn Metric,
    descriptors: &Samples<'_>,
    cx: &Context,
) -> Result<Matrix> {
    let codes = |side| metric.encode(descriptors, side, cx);
    let (queries, gallery, layout) =
        (codes(Side::Query)?, codes(Side::Gallery)?, metric.code_layout());
    let [queries, gallery] = [&queries, &gallery].map(|codes| descriptors.mapped(codes, layout));
    distance_matrix(metric, &queries?, &gallery?, cx)
}
