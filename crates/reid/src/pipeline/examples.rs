//! The images that train, and the samples that stand in for all of them.

use std::collections::{BTreeMap, HashMap, HashSet};

use reid_core::{CameraId, Layout, Matrix, Result, Samples, TrainingSet};
use reid_linalg::Rng;

/// A sample takes this many images of a person before it goes on to the next.
const IMAGES_PER_TURN: usize = 4;

/// More people in a calibration add little.
const MOST_HELD_OUT: usize = 300;

/// Images of a data set, each with its person and camera.
#[derive(Debug, Clone)]
pub(crate) struct Examples {
    pub(crate) indices: Vec<usize>,
    pub(crate) people: Vec<usize>,
    pub(crate) cameras: Vec<Option<CameraId>>,
}

impl Examples {
    pub(super) fn new(indices: &[usize], people: &[usize], cameras: &[Option<CameraId>]) -> Self {
        Self { indices: indices.to_vec(), people: people.to_vec(), cameras: cameras.to_vec() }
    }

    pub(super) fn len(&self) -> usize {
        self.indices.len()
    }

    pub(super) fn select(&self, places: &[usize]) -> Self {
        fn pick<T: Copy>(values: &[T], places: &[usize]) -> Vec<T> {
            places.iter().map(|&place| values[place]).collect()
        }
        let Self { indices, people, cameras } = self;
        Self {
            indices: pick(indices, places),
            people: pick(people, places),
            cameras: pick(cameras, places),
        }
    }

    /// `rows` has one row for each image.
    pub(super) fn samples<'a>(&'a self, rows: &'a Matrix, layout: &Layout) -> Result<Samples<'a>> {
        Samples::new(rows).with_layout(layout)?.with_cameras(&self.cameras)
    }

    pub(super) fn training_set<'a>(
        &'a self,
        rows: &'a Matrix,
        layout: &Layout,
    ) -> Result<TrainingSet<'a>> {
        TrainingSet::new(self.samples(rows, layout)?, &self.people)
    }
}

/// The places of each person's images, in a seeded order. People who can be matched come first, and
/// a person's cameras take turns.
#[derive(Debug)]
pub(super) struct Lineup(Vec<Vec<usize>>);

impl Lineup {
    pub(super) fn of(examples: &Examples, seed: u64) -> Self {
        let mut rng = Rng::new(seed);
        let mut places = Vec::from_iter(0..examples.len());
        rng.shuffle(&mut places);
        let (mut turns, mut people) = (HashMap::new(), BTreeMap::<_, Vec<_>>::new());
        for place in places {
            let turn = turns.entry((examples.people[place], examples.cameras[place])).or_insert(0);
            people.entry(examples.people[place]).or_default().push((*turn, place));
            *turn += 1;
        }
        let in_turns = |mut own: Vec<(usize, usize)>| {
            own.sort_by_key(|&(turn, _)| turn);
            own.into_iter().map(|(_, place)| place).collect::<Vec<_>>()
        };
        let mut people: Vec<_> = people.into_values().map(in_turns).collect();
        rng.shuffle(&mut people);
        people.sort_by_key(|own| own.len() < 2);
        Self(people)
    }

    pub(super) fn person_count(&self) -> usize {
        self.0.len()
    }

    /// The people who stay when `share` of them is held out, and those who are held out.
    pub(super) fn divide(&self, share: f64) -> [Self; 2] {
        let held_before = |rank: usize| ((share * rank as f64) as usize).min(MOST_HELD_OUT);
        let mut parts = [Vec::new(), Vec::new()];
        for (rank, own) in self.0.iter().enumerate() {
            parts[held_before(rank + 1) - held_before(rank)].push(own.clone());
        }
        parts.map(Self)
    }

    /// The people of whom no place is among `places`.
    pub(super) fn without(&self, places: &HashSet<usize>) -> Self {
        let stays = |own: &&Vec<usize>| own.iter().all(|place| !places.contains(place));
        Self(self.0.iter().filter(stays).cloned().collect())
    }

    /// Up to `count` places in ascending order: a few images of many people.
    pub(super) fn sample(&self, count: usize) -> Vec<usize> {
        let turns = self.0.iter().flat_map(|own| own.chunks(IMAGES_PER_TURN).enumerate());
        let mut turns: Vec<_> = turns.collect();
        turns.sort_by_key(|&(turn, _)| turn);
        let places = turns.into_iter().flat_map(|(_, places)| places).copied();
        let mut places: Vec<_> = places.take(count).collect();
        places.sort_unstable();
        places
    }

    /// The places of the first few images of up to `people` people.
    pub(super) fn glimpses(&self, people: usize) -> Vec<usize> {
        self.0
            .iter()
            .take(people)
            .flat_map(|own| own.iter().take(IMAGES_PER_TURN))
            .copied()
            .collect()
    }
}
