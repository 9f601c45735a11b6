//! Calibrates a metric that was fitted on everyone.
//!
//! Its training people lie farther apart than strangers will, so they cannot stand in for those. The
//! learner is therefore fitted once more, with the same settings and without some of the people. The
//! distances among those are then scaled by the ratio of the two metrics on people that both know.

use reid_core::{
    Context, Error, ErrorKind, Event, Matrix, Metric, MetricLearner, Result, Samples, Side,
    TrainingSet,
};
use reid_linalg::distance_matrix;

use super::examples::{Examples, Lineup};
use crate::calibration::Calibration;

pub(super) const DEFAULT_SHARE: f64 = 0.2;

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
    let (cx, layout) = (&cx.silent(), data.samples().layout());
    let (examples, rows) = part(data, &staying.sample(usize::MAX))?;
    let twin = learner.fit(&examples.training_set(&rows, layout)?, cx)?;

    let strangers = |metric: &dyn Metric, people: &Lineup, count| {
        let (examples, rows) = part(data, &people.glimpses(count))?;
        stranger_distances(metric, &examples.samples(&rows, layout)?, &examples.people, cx)
    };
    let size = |metric| -> Result<f64> {
        let distances = strangers(metric, &staying, KNOWN_PEOPLE)?.concat();
        Ok(distances.into_iter().map(|distance| f64::from(distance.abs())).sum())
    };
    let scale = (size(metric)? / size(&*twin)?) as f32;
    let mut distances = strangers(&*twin, &held_out, usize::MAX)?;
    distances.iter_mut().flatten().for_each(|distance| *distance *= scale);
    Calibration::fit(&distances[0], &distances[1])
}

/// A model ranks without a calibration, so a failure to make one is only a warning.
pub(super) fn or_warn(
    outcome: Result<Option<Calibration>>,
    cx: &Context,
) -> Result<Option<Calibration>> {
    outcome.or_else(|error| {
        if error.kind() == ErrorKind::Cancelled {
            return Err(error);
        }
        let warning =
            format!("the model can rank but not identify, as it is not calibrated: {error}");
        cx.emit(&Event::Warning(&warning));
        Ok(None)
    })
}

fn part(data: &TrainingSet<'_>, places: &[usize]) -> Result<(Examples, Matrix)> {
    let (samples, people) = (data.samples(), data.people()?);
    let people = Vec::from_iter(places.iter().map(|&place| people[place]));
    let cameras = Vec::from_iter(places.iter().map(|&place| samples.sample(place).camera()));
    Ok((Examples::new(places, &people, &cameras), samples.rows().select(places)))
}

/// The distances between different people across cameras, and those within one.
fn stranger_distances(
    metric: &dyn Metric,
    samples: &Samples<'_>,
    people: &[usize],
    cx: &Context,
) -> Result<[Vec<f32>; 2]> {
    let codes = |side| metric.encode(samples, side, cx);
    let (queries, gallery, layout) =
        (codes(Side::Query)?, codes(Side::Gallery)?, metric.code_layout());
    let distances = distance_matrix(
        metric,
        &samples.mapped(&queries, layout)?,
        &samples.mapped(&gallery, layout)?,
        cx,
    )?;
    let mut kinds = [Vec::new(), Vec::new()];
    for (query, distances) in distances.iter().enumerate() {
        let camera = samples.sample(query).camera();
        for item in (0..query).filter(|&item| people[item] != people[query]) {
            let shares_camera = camera.is_some() && samples.sample(item).camera() == camera;
            kinds[usize::from(shares_camera)].push(distances[item]);
        }
    }
    Ok(kinds)
}
