//! Distances between people who are known to differ, from which a calibration is fitted.

use std::collections::BTreeMap;

use reid_core::{CameraId, Matrix, Span};
use reid_linalg::{Rng, strided};

use crate::ladder::Distances;

/// More queries from one crowd add little.
const MOST_QUERIES: usize = 400;

/// Some frames of one person on one camera.
#[derive(Debug, Clone)]
pub struct Observation {
    /// The numbers of their rows.
    pub frames: Vec<usize>,
    /// The camera, if it has a name.
    pub camera: Option<CameraId>,
    /// When, if that is known.
    pub span: Option<Span>,
    /// Who, if that is certain.
    pub person: Option<usize>,
}

impl Observation {
    pub(crate) fn of_person(person: usize, camera: Option<CameraId>, frames: Vec<usize>) -> Self {
        Self { frames, camera, span: None, person: Some(person) }
    }

    /// Whether one camera sees both at once.
    pub(crate) fn is_beside(&self, other: &Self) -> bool {
        self.camera == other.camera && self.span.zip(other.span).is_some_and(|(a, b)| a.overlaps(b))
    }

    fn surely_differs_from(&self, other: &Self) -> bool {
        self.person.zip(other.person).map_or_else(|| self.is_beside(other), |(a, b)| a != b)
    }
}

#[derive(Debug, Default)]
pub(crate) struct Measurements {
    /// One distance for each pair of frames.
    pub(crate) across_cameras: Vec<f32>,
    pub(crate) within_camera: Vec<f32>,
    /// Searches among all other people, and among those of other cameras: each with one frame, and
    /// with several.
    pub(crate) lookups: [[Vec<Distances>; 2]; 2],
}

impl Measurements {
    /// Adds a `crowd`, given the `distances` among its frames.
    pub(crate) fn add(&mut self, distances: &Matrix, crowd: &[Observation]) {
        for (query, own) in crowd.iter().enumerate() {
            for other in crowd[..query].iter().filter(|other| own.surely_differs_from(other)) {
                let shares_camera = own.camera.is_some() && own.camera == other.camera;
                let kind =
                    if shares_camera { &mut self.within_camera } else { &mut self.across_cameras };
                for &frame in &own.frames {
                    kind.extend(other.frames.iter().map(|&item| distances.row(frame)[item]));
                }
            }
        }
        let mut rng = Rng::new(self.lookups[0][0].len() as u64);
        for (query, own) in strided(crowd.iter().enumerate(), MOST_QUERIES) {
            let mut gallery = one_of_each_other(crowd, query);
            rng.shuffle(&mut gallery);
            let is_elsewhere = |&&at: &&usize| crowd[at].camera != own.camera;
            let elsewhere = gallery.iter().filter(is_elsewhere).copied().collect();
            for (gallery, [frames, tracks]) in [gallery, elsewhere].iter().zip(&mut self.lookups) {
                let lookup = |frames: &[usize]| {
                    let entry = |&other: &usize| {
                        let each =
                            frames.iter().map(|&at| distances.row(at)[crowd[other].frames[0]]);
                        (
                            each.sum::<f32>() / frames.len() as f32,
                            own.surely_differs_from(&crowd[other]),
                        )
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

/// One observation of each other person, from another camera where there is one. An unnamed
/// observation counts as a person of its own.
fn one_of_each_other(crowd: &[Observation], query: usize) -> Vec<usize> {
    let person = |at: usize| crowd[at].person.map_or(at, |person| crowd.len() + person);
    let mut chosen = BTreeMap::new();
    for at in (0..crowd.len()).filter(|&at| person(at) != person(query)) {
        let held = chosen.entry(person(at)).or_insert(at);
        if crowd[*held].camera == crowd[query].camera {
            *held = at;
        }
    }
    chosen.into_values().collect()
}
