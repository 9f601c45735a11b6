//! Folds of training people, and how well a distance ranks those who are held out.

use std::collections::BTreeMap;

use rayon::prelude::*;
use reid_core::{CameraId, Error, Matrix, Result, TrainingSet};
use reid_linalg::Rng;

const FOLDS: usize = 3;

/// With fewer people who can be matched, held-out ranks say nothing.
const FEWEST_PEOPLE: usize = 4 * FOLDS;

/// These bound the work: more held-out images would hardly change a choice.
const PEOPLE_PER_FOLD: usize = 300;
const IMAGES_PER_PERSON: usize = 6;
const ENOUGH_IMAGES: usize = 1000;

/// A challenger must win by this many standard errors, so that noise seldom moves a setting.
const MARGIN: f64 = 0.7;

/// The rows of each person, by camera.
#[derive(Debug)]
pub(crate) struct Person {
    pub(crate) views: Vec<Vec<usize>>,
}

impl Person {
    pub(crate) fn all_of(data: &TrainingSet<'_>) -> Result<Vec<Self>> {
        let mut people: BTreeMap<usize, BTreeMap<Option<CameraId>, Vec<usize>>> = BTreeMap::new();
        for (row, (&person, sample)) in data.people()?.iter().zip(data.samples().iter()).enumerate()
        {
            people.entry(person).or_default().entry(sample.camera()).or_default().push(row);
        }
        let views = people.into_values().map(|views| views.into_values().collect());
        Ok(views.map(|views| Self { views }).collect())
    }

    /// Fails unless there are both matching and non-matching pairs.
    pub(crate) fn matched_in(data: &TrainingSet<'_>) -> Result<Vec<Self>> {
        let people = Self::all_of(data)?;
        if people.iter().all(|person| person.image_count() < 2) {
            return Err(Error::input("there is no matching pair: nobody has two images"));
        }
        if people.len() < 2 {
            return Err(Error::input("there is no non-matching pair: all images show one person"));
        }
        Ok(people)
    }

    pub(crate) fn rows(&self) -> impl Iterator<Item = usize> {
        self.views.iter().flatten().copied()
    }

    pub(crate) fn image_count(&self) -> usize {
        self.views.iter().map(Vec::len).sum()
    }

    /// A few rows, taking turns among the cameras.
    fn sample(&self, rng: &mut Rng) -> Vec<usize> {
        let mut turns = Vec::new();
        for view in &self.views {
            let mut view = view.clone();
            rng.shuffle(&mut view);
            turns.extend(view.into_iter().enumerate());
        }
        turns.sort_by_key(|&(turn, _)| turn);
        turns.into_iter().take(IMAGES_PER_PERSON).map(|(_, row)| row).collect()
    }
}

#[derive(Debug)]
pub(crate) struct Fold {
    /// The people who train, as places in the list of [`Person`]s.
    pub(crate) training: Vec<usize>,
    /// Rows of the other people, person after person.
    pub(crate) held_out: Vec<usize>,
    /// The person and the camera of each of those rows.
    labels: Vec<(usize, Option<CameraId>)>,
}

impl Fold {
    /// No folds if there are too few people.
    pub(crate) fn all_of(people: &[Person], data: &TrainingSet<'_>, seed: u64) -> Vec<Self> {
        let mut matched: Vec<usize> =
            (0..people.len()).filter(|&person| people[person].image_count() > 1).collect();
        if matched.len() < FEWEST_PEOPLE {
            return Vec::new();
        }
        let mut rng = Rng::new(seed);
        rng.shuffle(&mut matched);
        let mut folds: Vec<Self> = Vec::new();
        for own in matched.chunks(PEOPLE_PER_FOLD.min(matched.len().div_ceil(FOLDS))).take(FOLDS) {
            let training = (0..people.len()).filter(|person| !own.contains(person)).collect();
            let rows = own.iter().flat_map(|&person| {
                people[person].sample(&mut rng).into_iter().map(move |row| (row, person))
            });
            let (held_out, labels) =
                rows.map(|(row, who)| (row, (who, data.samples().sample(row).camera()))).unzip();
            folds.push(Self { training, held_out, labels });
            if folds.iter().map(|fold| fold.held_out.len()).sum::<usize>() >= ENOUGH_IMAGES {
                break;
            }
        }
        folds
    }

    /// For each held-out person, the mean logarithm of their matches' ranks, given the distances
    /// among the held-out rows. Someone seen by several cameras is searched for in the others.
    pub(crate) fn costs(&self, distances: &Matrix) -> Vec<f64> {
        let rows: Vec<usize> = (0..self.labels.len()).collect();
        let people: Vec<_> = rows.chunk_by(|&a, &b| self.labels[a].0 == self.labels[b].0).collect();
        people.par_iter().map(|own| self.cost_of_person(own, distances)).collect()
    }

    fn cost_of_person(&self, own: &[usize], distances: &Matrix) -> f64 {
        let (person, first_camera) = self.labels[own[0]];
        let across_cameras = own.iter().any(|&row| self.labels[row].1 != first_camera);
        let (mut total, mut pairs) = (0.0, 0.0);
        for &query in own {
            let distances = distances.row(query);
            let is_searched = |&row: &usize| {
                row != query && !(across_cameras && self.labels[row].1 == self.labels[query].1)
            };
            let strangers = (0..distances.len()).filter(|&row| self.labels[row].0 != person);
            let strangers: Vec<f32> =
                strangers.filter(is_searched).map(|row| distances[row]).collect();
            for matching in own.iter().copied().filter(is_searched) {
                let ahead = strangers.iter().filter(|&&other| other <= distances[matching]).count();
                total += (ahead as f64).ln_1p();
                pairs += 1.0;
            }
        }
        total / pairs
    }
}

/// Whether the costs of `challenger` are clearly below those of `holder`, on the same people.
pub(crate) fn beats(challenger: &[f64], holder: &[f64]) -> bool {
    let gains = holder.iter().zip(challenger).map(|(holder, challenger)| holder - challenger);
    let count = holder.len() as f64;
    let mean = gains.clone().sum::<f64>() / count;
    let variance = gains.map(|gain| (gain - mean).powi(2)).sum::<f64>() / (count - 1.0);
    mean > MARGIN * (variance / count).sqrt()
}
