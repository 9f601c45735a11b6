//! Calibrates a metric that was fitted on everyone.
//!
//! Its training people lie farther apart than strangers will, so they cannot stand in for those. The
//! learner is therefore fitted once more, with the same settings and without some of the people. The
//! distances among those are then scaled by the ratio of the two metrics on people that both know.

use std::collections::BTreeMap;

use reid_core::{
    Context, Error, ErrorKind, Event, Matrix, Metric, MetricLearner, Result, TrainingSet,
};

use super::examples::{Examples, Lineup};
use crate::calibration::{Calibration, Measurements, Passage, distances_among};

pub(super) const UNCALIBRATED: &str =
    "the model can rank but not identify, as it is not calibrated";

/// Fewer people give too few pairs.
const FEWEST_PEOPLE: usize = 12;

/// The people on whom the two metrics are compared.
const KNOWN_PEOPLE: usize = 100;

pub(super) fn calibrate(
    metric: &dyn Metric,
    learner: &dyn MetricLearner,
    data: &TrainingSet<'_>,
    lineup: &Lineup,
    share: f64,
    cx: &Context,
) -> Result<Calibration> {
    let [staying, held_out] = lineup.divide(share);
    if held_out.person_count() < FEWEST_PEOPLE {
        let (needed, people) = ((FEWEST_PEOPLE as f64 / share).ceil(), lineup.person_count());
        return Err(Error::input(format!("that takes {needed} people, and there are {people}")));
    }
    cx.progress("calibrating", 0, 1)?;
    let cx = &cx.silent();
    let (twin, scale) = twin(metric, learner, data, &staying, cx)?;
    let (examples, rows) = part(data, &held_out.glimpses(usize::MAX))?;
    let distances =
        distances_among(&*twin, &examples.samples(&rows, data.samples().layout())?, cx)?;
    let mut passages = BTreeMap::new();
    for (frame, (&person, &camera)) in examples.people.iter().zip(&examples.cameras).enumerate() {
        let new = || Passage { frames: Vec::new(), camera, person };
        passages.entry((person, camera)).or_insert_with(new).frames.push(frame);
    }
    let passages = Vec::from_iter(passages.into_values());
    let mut measured = Measurements::default();
    measured.add(&distances, &passages, |a, b| passages[a].person != passages[b].person);
    Calibration::fit(&measured.scaled(scale))
}

/// A metric that knows only the people who are `staying`, and what its distances must be multiplied
/// by to match those of `metric`.
pub(super) fn twin(
    metric: &dyn Metric,
    learner: &dyn MetricLearner,
    data: &TrainingSet<'_>,
    staying: &Lineup,
    cx: &Context,
) -> Result<(Box<dyn Metric>, f32)> {
    let layout = data.samples().layout();
    let (examples, rows) = part(data, &staying.sample(usize::MAX))?;
    let twin = learner.fit(&examples.training_set(&rows, layout)?, cx)?;

    let (known, rows) = part(data, &staying.glimpses(KNOWN_PEOPLE))?;
    let size = |metric| -> Result<f64> {
        let distances = distances_among(metric, &known.samples(&rows, layout)?, cx)?;
        let strangers = distances.iter().zip(&known.people).flat_map(|(row, own)| {
            row.iter().zip(&known.people).filter(move |(_, other)| *other != own)
        });
        Ok(strangers.map(|(distance, _)| f64::from(distance.abs())).sum())
    };
    let scale = (size(metric)? / size(&*twin)?) as f32;
    Ok((twin, scale))
}

/// A model ranks without a calibration, so a failure to make one is only a warning.
pub(super) fn or_warn(
    outcome: Result<Option<Calibration>>,
    consequence: &str,
    cx: &Context,
) -> Result<Option<Calibration>> {
    outcome.or_else(|error| {
        if error.kind() == ErrorKind::Cancelled {
            return Err(error);
        }
        cx.emit(&Event::Warning(&format!("{consequence}: {error}")));
        Ok(None)
    })
}

/// The examples and the rows at `places`.
pub(super) fn part(data: &TrainingSet<'_>, places: &[usize]) -> Result<(Examples, Matrix)> {
    let (samples, people) = (data.samples(), data.people()?);
    let people = Vec::from_iter(places.iter().map(|&place| people[place]));
    let cameras = Vec::from_iter(places.iter().map(|&place| samples.sample(place).camera()));
    Ok((Examples::new(places, &people, &cameras), samples.rows().select(places)))
}
