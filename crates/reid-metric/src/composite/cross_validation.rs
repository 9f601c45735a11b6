//! Chooses among learners, or among descriptions of the images, without touching test data.

use std::sync::Arc;

use reid_core::{Context, Error, Matrix, MetricLearner, Result, Samples, Side, TrainingSet};
use reid_linalg::distance_matrix;

use super::{Fold, Person, beats};

/// The place in `candidates` of the learner and training set that best rank held-out people.
///
/// The people are cut into three folds. Each candidate learns from two and is scored on the third,
/// by the mean logarithm of the matches' ranks. A candidate displaces an earlier one only by a clear
/// gain, so put the usual choice first; with fewer than 12 matched people, it is the answer. All
/// training sets must describe the same images.
///
/// ```
/// use reid_core::{Context, Matrix, Samples, TrainingSet};
/// use reid_metric::{Euclidean, Xqda, cross_validate};
///
/// // The first number tells people apart, and the second is loud noise.
/// let people: Vec<usize> = (0..60).map(|row| row / 2).collect();
/// let rows = Matrix::from_fn(60, 2, |row, column| [row / 2, row * row * 37 % 101][column] as f32);
/// let data = TrainingSet::new(Samples::new(&rows), &people)?;
/// let best = cross_validate(&[(&Euclidean::new(), &data), (&Xqda::new(), &data)], &Context::new())?;
/// assert_eq!(best, 1);
/// # Ok::<(), reid_core::Error>(())
/// ```
pub fn cross_validate(
    candidates: &[(&dyn MetricLearner, &TrainingSet<'_>)],
    cx: &Context,
) -> Result<usize> {
    let (_, first) = candidates.first().ok_or_else(|| Error::input("there is no candidate"))?;
    let people = Person::all_of(first)?;
    let folds = Fold::all_of(&people, first, cx.seed());
    let mut best = (0, Vec::new());
    for (index, &(learner, data)) in candidates.iter().enumerate() {
        if data.people()? != first.people()? {
            return Err(Error::input(format!("candidate {index} has other people than the first")));
        }
        let mut costs = Vec::new();
        for fold in &folds {
            let training = fold.training.iter().flat_map(|&person| people[person].rows());
            let training: Vec<usize> = training.collect();
            let distances = held_out_distances(learner, data, &training, &fold.held_out, cx)?;
            costs.extend(fold.costs(&distances));
        }
        if index == 0 || beats(&costs, &best.1) {
            best = (index, costs);
        }
        cx.progress("cross-validating", index + 1, candidates.len())?;
    }
    Ok(best.0)
}

/// The best of `alternatives`, and `learner` as [`MetricLearner::tune`] leaves it.
pub(crate) fn tuned(
    learner: &Arc<dyn MetricLearner>,
    alternatives: &[TrainingSet<'_>],
    cx: &Context,
) -> Result<(usize, Arc<dyn MetricLearner>)> {
    if let Some((best, tuned)) = learner.tune(alternatives, cx)? {
        return Ok((best, tuned.into()));
    }
    if alternatives.len() < 2 || !learner.needs().tuning() {
        return Ok((0, learner.clone()));
    }
    let candidates: Vec<_> = alternatives.iter().map(|data| (&**learner, data)).collect();
    Ok((cross_validate(&candidates, cx)?, learner.clone()))
}

fn held_out_distances(
    learner: &dyn MetricLearner,
    data: &TrainingSet<'_>,
    training: &[usize],
    held_out: &[usize],
    cx: &Context,
) -> Result<Matrix> {
    let (all, everyone, cx) = (data.samples(), data.people()?, &cx.silent());
    let order = [training, held_out].concat();
    let rows = all.rows().select(&order);
    let cameras: Vec<_> = order.iter().map(|&row| all.sample(row).camera()).collect();
    let people: Vec<_> = training.iter().map(|&row| everyone[row]).collect();
    let samples = Samples::new(&rows).with_layout(all.layout())?.with_cameras(&cameras)?;

    let metric = learner.fit(&TrainingSet::new(samples.slice(0..training.len()), &people)?, cx)?;
    let (held_out, layout) = (samples.slice(training.len()..order.len()), metric.code_layout());
    let queries = metric.encode(&held_out, Side::Query, cx)?;
    let gallery = metric.encode(&held_out, Side::Gallery, cx)?;
    let (queries, gallery) =
        (held_out.mapped(&queries, layout)?, held_out.mapped(&gallery, layout)?);
    distance_matrix(&*metric, &queries, &gallery, cx)
}
