//! Calibrates a metric that was fitted on everyone.
//!
//! A metric keeps its training people farther apart than it will keep strangers, so their distances
//! would set too loose a threshold. The learner is therefore fitted again without some people, and
//! those are measured under this *refit*. Their distances are then scaled by the ratio of the two
//! metrics on people that both have learned.

use std::collections::BTreeMap;

use reid_core::{Context, Error, Metric, MetricLearner, Result, Samples, TrainingSet};
use reid_linalg::{distances_among, with_rows};

use crate::Calibration;
use crate::measurements::{Measurements, Observation};

/// Fewer held-out people give too few pairs, and more add little.
const FEWEST_PEOPLE: usize = 12;
const MOST_PEOPLE: usize = 300;

/// The people on whom the two metrics are compared.
const COMPARED_PEOPLE: usize = 100;

/// The images of each person that are measured.
const IMAGES_PER_PERSON: usize = 4;

/// How a metric was fitted to some descriptors, so that it can be fitted again without some people.
#[derive(Debug, Clone, Copy)]
pub struct Training<'a> {
    /// The learner, with its settings fixed.
    pub learner: &'a dyn MetricLearner,
    /// The descriptors' row for each training example.
    pub rows: &'a [usize],
    /// The person of each example.
    pub people: &'a [usize],
    /// The examples of each person. Where only some people or examples are needed, the first count.
    pub lineup: &'a [Vec<usize>],
}

impl Calibration {
    /// Measures `share` of the people whom `metric` has learned from `descriptors`, under a second
    /// fit without them. Fails if that is under 12 people.
    pub fn of_people(
        metric: &dyn Metric,
        descriptors: &Samples<'_>,
        training: &Training<'_>,
        share: f64,
        cx: &Context,
    ) -> Result<Self> {
        let held_before = |rank: usize| ((share * rank as f64) as usize).min(MOST_PEOPLE);
        let [mut staying, mut held_out] = [Vec::new(), Vec::new()];
        for (rank, own) in training.lineup.iter().enumerate() {
            let is_held = held_before(rank + 1) > held_before(rank);
            if is_held { held_out.push(own) } else { staying.push(own) }
        }
        if held_out.len() < FEWEST_PEOPLE {
            let (needed, people) = ((FEWEST_PEOPLE as f64 / share).ceil(), training.lineup.len());
            return Err(Error::input(format!(
                "that takes {needed} people, and there are {people}"
            )));
        }
        cx.progress("calibrating", 0, 1)?;
        let cx = &cx.silent();
        let (refit, scale) = training.refit(metric, descriptors, &staying, cx)?;

        let (rows, people) = training.first_images(&held_out);
        let mut frames = BTreeMap::<_, Vec<_>>::new();
        for (frame, (&row, &person)) in rows.iter().zip(&people).enumerate() {
            frames.entry((person, descriptors.sample(row).camera())).or_default().push(frame);
        }
        let observation = |((person, camera), own)| Observation::of_person(person, camera, own);
        let crowd = Vec::from_iter(frames.into_iter().map(observation));
        let mut measured = Measurements::default();
        measured.add(&distances_among(&*refit, descriptors, &rows, cx)?, &crowd);
        Self::fit(&measured.scaled(scale))
    }
}

impl Training<'_> {
    /// A metric that has learned only the people who are `staying`, and the factor that brings its
    /// distances to the scale of `metric`.
    pub(crate) fn refit(
        &self,
        metric: &dyn Metric,
        descriptors: &Samples<'_>,
        staying: &[&Vec<usize>],
        cx: &Context,
    ) -> Result<(Box<dyn Metric>, f32)> {
        let mut examples = Vec::from_iter(staying.iter().copied().flatten());
        examples.sort_unstable();
        let (rows, people) = self.rows_and_people(examples);
        let fit = |samples: Samples<'_>| self.learner.fit(&TrainingSet::new(samples, &people)?, cx);
        let refit = with_rows(descriptors, &rows, fit)?;

        let (rows, people) = self.first_images(&staying[..staying.len().min(COMPARED_PEOPLE)]);
        let total = |metric| -> Result<f64> {
            let distances = distances_among(metric, descriptors, &rows, cx)?;
            let strangers = distances.iter().zip(&people).flat_map(|(row, own)| {
                row.iter().zip(&people).filter(move |(_, other)| *other != own)
            });
            Ok(strangers.map(|(distance, _)| f64::from(distance.abs())).sum())
        };
        let scale = (total(metric)? / total(&*refit)?) as f32;
        Ok((refit, scale))
    }

    fn first_images(&self, people: &[&Vec<usize>]) -> (Vec<usize>, Vec<usize>) {
        self.rows_and_people(people.iter().flat_map(|own| own.iter().take(IMAGES_PER_PERSON)))
    }

    fn rows_and_people<'e>(
        &self,
        examples: impl IntoIterator<Item = &'e usize>,
    ) -> (Vec<usize>, Vec<usize>) {
        examples.into_iter().map(|&at| (self.rows[at], self.people[at])).unzip()
    }
}
