//! Chooses the shares under which held-out people rank best.

use reid_core::{Context, Event, Matrix, MetricLearner, Result, Samples, TrainingSet};

use super::parts::split;
use super::{BesideEmbedding, Shares};
use crate::Euclidean;
use crate::composite::{Fold, Person};

/// The even shares come first, so that they win ties.
const EMBEDDING_SHARES: [f64; 10] = [0.5, 0.4, 0.6, 0.3, 0.7, 0.2, 0.85, 0.1, 1.0, 0.0];
const UNLEARNED_SHARES: [f64; 3] = [0.5, 0.0, 1.0];

/// A network does far worse than a descriptor if the logarithm of its matches' ranks is this much
/// higher on average, before either has learned anything.
const FAR_WORSE: f64 = 0.4;

const WEAK_NETWORK: &str = "the network alone does far worse than the built-in descriptor; check that \
    it was trained on people, and that its preprocessing is the one it was trained with";

/// What one fold's held-out rows look like to each member, and to the plain columns of each part.
struct Distances {
    members: Vec<Matrix>,
    plain: Vec<Matrix>,
}

pub(super) fn best_shares(
    learner: &BesideEmbedding,
    data: &TrainingSet<'_>,
    cx: &Context,
) -> Result<Shares> {
    let people = Person::all_of(data)?;
    let folds = Fold::all_of(&people, data, cx.seed());
    if folds.is_empty() {
        return Ok(learner.shares);
    }
    let measured = folds.iter().map(|fold| measure(learner, data, &people, fold, &cx.silent()));
    let measured: Vec<_> = measured.collect::<Result<_>>()?;
    let mean_cost = |distances: &dyn Fn(&Distances) -> Matrix| {
        let costs = folds.iter().zip(&measured).flat_map(|(fold, own)| fold.costs(&distances(own)));
        let costs = Vec::from_iter(costs);
        costs.iter().sum::<f64>() / costs.len() as f64
    };

    let [descriptor, embedding] = [0, 1].map(|part| mean_cost(&|own| own.plain[part].clone()));
    if embedding > descriptor + FAR_WORSE {
        cx.emit(&Event::Warning(WEAK_NETWORK));
    }
    let unlearned = if learner.shares.unlearned > 0.0 { &UNLEARNED_SHARES[..] } else { &[0.0] };
    let grid = EMBEDDING_SHARES.into_iter().flat_map(|embedding| {
        unlearned.iter().map(move |&unlearned| Shares { embedding, unlearned })
    });
    let scored = grid.map(|shares| (shares, mean_cost(&|own| weighted_sum(&own.members, shares))));
    Ok(scored.min_by(|a, b| a.1.total_cmp(&b.1)).map_or(learner.shares, |(shares, _)| shares))
}

fn measure(
    learner: &BesideEmbedding,
    data: &TrainingSet<'_>,
    people: &[Person],
    fold: &Fold,
    cx: &Context,
) -> Result<Distances> {
    let (all, everyone) = (data.samples(), data.people()?);
    let training = Vec::from_iter(fold.training.iter().flat_map(|&person| people[person].rows()));
    let order = [&training[..], &fold.held_out].concat();
    let rows = all.rows().select(&order);
    let cameras = Vec::from_iter(order.iter().map(|&row| all.sample(row).camera()));
    let samples = Samples::new(&rows).with_layout(all.layout())?.with_cameras(&cameras)?;
    let names = Vec::from_iter(training.iter().map(|&row| everyone[row]));
    let known = TrainingSet::new(samples.slice(0..training.len()), &names)?;
    let held_out = samples.slice(training.len()..order.len());

    let parts = split(&known, learner.embedding_dim)?;
    let members = (0..3).map(|place| {
        let member = learner.member((place, 1.0), &parts, &known, cx)?;
        let mut distances = member.distances_among(&held_out, cx)?;
        distances.as_mut_slice().iter_mut().for_each(|distance| *distance *= member.weight);
        Ok(distances)
    });
    let plain = parts.iter().map(|part| {
        part.member(Euclidean::new().fit(&part.of(&known)?, cx)?).distances_among(&held_out, cx)
    });
    Ok(Distances { members: members.collect::<Result<_>>()?, plain: plain.collect::<Result<_>>()? })
}

fn weighted_sum(members: &[Matrix], shares: Shares) -> Matrix {
    let mut sum = Matrix::zeros(members[0].nrows(), members[0].ncols());
    for (member, share) in members.iter().zip(shares.of_members()) {
        let terms = sum.as_mut_slice().iter_mut().zip(member.as_slice());
        terms.for_each(|(sum, distance)| *sum += share as f32 * distance);
    }
    sum
}
