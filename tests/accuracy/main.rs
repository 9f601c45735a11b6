//! The accuracy of the presets and of the methods that they grew from.

mod benchmarks;
mod carry_over;
mod identity;

use reid::{Dataset, Entry, Preset, Role};

const PRESETS: [Preset; 3] = [Preset::Fast, Preset::Balanced, Preset::Accurate];

/// A fixed split of two cameras' images, in which only the first 20 people train.
fn twenty_train(dataset: &Dataset) -> Dataset {
    let labels = dataset.labels();
    let role = |index: usize| match labels.people()[index] {
        ..20 => Role::Train,
        _ if labels.cameras()[index] == labels.cameras()[0] => Role::Query,
        _ => Role::Gallery,
    };
    let label = |index: usize| labels.as_slice()[index].clone().with_role(role(index));
    dataset.clone().with_labels((0..labels.len()).map(label).collect()).unwrap()
}

/// Rank 1 in percent.
fn rank_1(entry: &Entry) -> f64 {
    100.0 * entry.evaluation().matching_rate(1).mean()
}

fn map(entry: &Entry) -> f64 {
    entry.evaluation().map().mean()
}
