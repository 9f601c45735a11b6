//! Takes some of many, without chance.

use reid_core::{Context, Matrix, Metric, Result, Samples, Side};

use crate::distance_matrix;

/// Up to `count` of `values`: the middle one of each of that many equal parts.
pub fn evenly<T>(values: &[T], count: usize) -> impl Iterator<Item = &T> + Clone {
    let count = count.min(values.len());
    (0..count).map(move |part| &values[(2 * part + 1) * values.len() / (2 * count)])
}

/// Up to `count` of the places under `len`: the first of each of that many equal parts.
pub fn part_starts(len: usize, count: usize) -> impl Iterator<Item = usize> {
    let count = count.min(len);
    (0..count).map(move |part| part * len / count)
}

/// Up to `count` of `values`, evenly spaced, with the first and the last among them.
pub fn first_to_last<T: Copy>(values: &[T], count: usize) -> Vec<T> {
    let count = count.min(values.len());
    let gaps = count.saturating_sub(1).max(1);
    (0..count).map(|step| values[(step * (values.len() - 1) + gaps / 2) / gaps]).collect()
}

/// Up to `count` of `values`, from the first on, at the shortest stride that allows it.
pub fn strided<I: ExactSizeIterator>(values: I, count: usize) -> std::iter::StepBy<I> {
    let stride = values.len().div_ceil(count).max(1);
    values.step_by(stride)
}

/// Hands a copy of some `rows` of `all` to `work`, with their layout and cameras.
pub fn with_rows<T>(
    all: &Samples<'_>,
    rows: &[usize],
    work: impl FnOnce(Samples<'_>) -> Result<T>,
) -> Result<T> {
    let cameras = Vec::from_iter(rows.iter().map(|&row| all.sample(row).camera()));
    work(Samples::new(&all.rows().select(rows)).with_layout(all.layout())?.with_cameras(&cameras)?)
}

/// The distance from each of the `descriptors` at `rows` to each.
pub fn distances_among(
    metric: &dyn Metric,
    descriptors: &Samples<'_>,
    rows: &[usize],
    cx: &Context,
) -> Result<Matrix> {
    with_rows(descriptors, rows, |chosen| {
        let codes = |side| metric.encode(&chosen, side, cx);
        let (queries, gallery) = (codes(Side::Query)?, codes(Side::Gallery)?);
        let [queries, gallery] =
            [&queries, &gallery].map(|own| chosen.mapped(own, metric.code_layout()));
        distance_matrix(metric, &queries?, &gallery?, cx)
    })
}
