//! The images that train, and samples that stand in for all of them.

use std::collections::{BTreeMap, HashMap};

use reid_core::{CameraId, Labels, Layout, Matrix, Result, Samples, TrainingSet};
use reid_linalg::Rng;

/// A sample takes this many images of a person before it goes on to the next.
const IMAGES_PER_TURN: usize = 4;

/// Some images of a data set, each with its person and camera.
#[derive(Debug, Clone)]
pub struct Examples {
    /// The images' numbers in the data set.
    pub indices: Vec<usize>,
    /// Each one's person.
    pub people: Vec<usize>,
    /// Each one's camera.
    pub cameras: Vec<Option<CameraId>>,
}

impl Examples {
    /// The images at `indices` of a data set that has `labels`.
    pub fn of(labels: &Labels, indices: &[usize]) -> Self {
        let (people, cameras) = (pick(labels.people(), indices), pick(labels.cameras(), indices));
        Self { indices: indices.to_vec(), people, cameras }
    }

    /// Those at `places`.
    #[must_use]
    pub fn select(&self, places: &[usize]) -> Self {
        Self {
            indices: pick(&self.indices, places),
            people: pick(&self.people, places),
            cameras: pick(&self.cameras, places),
        }
    }

    /// Those that are not among the ascending `images`, or all if that would leave none.
    #[must_use]
    pub fn without(&self, images: &[usize]) -> Self {
        let is_kept = |&place: &usize| images.binary_search(&self.indices[place]).is_err();
        let places = Vec::from_iter((0..self.len()).filter(is_kept));
        if places.is_empty() { self.clone() } else { self.select(&places) }
    }

    /// Joins `rows`, one for each image, with their layout and cameras.
    pub fn samples<'a>(&'a self, rows: &'a Matrix, layout: &Layout) -> Result<Samples<'a>> {
        Samples::new(rows).with_layout(layout)?.with_cameras(&self.cameras)
    }

    /// The same, with their people.
    pub fn training_set<'a>(
        &'a self,
        rows: &'a Matrix,
        layout: &Layout,
    ) -> Result<TrainingSet<'a>> {
        TrainingSet::new(self.samples(rows, layout)?, &self.people)
    }

    /// The places of each person's images, in a random order that suits sampling from the front:
    /// people with several images come first, and a person's cameras take turns.
    pub fn lineup(&self, seed: u64) -> Vec<Vec<usize>> {
        let mut rng = Rng::new(seed);
        let mut places = Vec::from_iter(0..self.len());
        rng.shuffle(&mut places);
        let (mut turns, mut people) = (HashMap::new(), BTreeMap::<_, Vec<_>>::new());
        for place in places {
            let turn = turns.entry((self.people[place], self.cameras[place])).or_insert(0);
            people.entry(self.people[place]).or_default().push((*turn, place));
            *turn += 1;
        }
        let in_turns = |mut own: Vec<(usize, usize)>| {
            own.sort_by_key(|&(turn, _)| turn);
            own.into_iter().map(|(_, place)| place).collect::<Vec<_>>()
        };
        let mut people: Vec<_> = people.into_values().map(in_turns).collect();
        rng.shuffle(&mut people);
        people.sort_by_key(|own| own.len() < 2);
        people
    }

    pub(super) fn len(&self) -> usize {
        self.indices.len()
    }

    /// The ascending places of a few images of many people: up to `count` of them, and more where a
    /// camera would have under `per_camera`.
    pub(super) fn sample(&self, count: usize, per_camera: usize, seed: u64) -> Vec<usize> {
        let lineup = self.lineup(seed);
        let turns = lineup.iter().flat_map(|own| own.chunks(IMAGES_PER_TURN).enumerate());
        let mut turns = Vec::from_iter(turns);
        turns.sort_by_key(|&(turn, _)| turn);
        let mut places = Vec::from_iter(turns.iter().flat_map(|own| own.1).copied().take(count));

        let mut counts = HashMap::new();
        let first_turns = turns.iter().take(lineup.len()).flat_map(|own| own.1).copied();
        places.extend(first_turns.filter(|&place| {
            let count = counts.entry(self.cameras[place]).or_insert(0);
            *count += 1;
            *count <= per_camera
        }));
        places.sort_unstable();
        places.dedup();
        places
    }
}

fn pick<T: Copy>(values: &[T], places: &[usize]) -> Vec<T> {
    places.iter().map(|&place| values[place]).collect()
}
