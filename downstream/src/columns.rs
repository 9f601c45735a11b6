//! A learner in a crate of its own.

use std::collections::BTreeMap;

use reid::metric::LinearMetric;
use reid::{Component, Context, Error, Matrix, Metric, MetricLearner, Result, TrainingSet};

/// Keeps the 100 columns that best tell people apart, each in units of its own noise.
#[derive(Debug)]
pub struct TellingColumns;

impl Component for TellingColumns {}

impl MetricLearner for TellingColumns {
    fn fit(&self, data: &TrainingSet<'_>, _: &Context) -> Result<Box<dyn Metric>> {
        let (rows, dim) = (data.samples().rows(), data.samples().dim());
        let (mut noise, mut spread, mut latest) = (vec![0.0; dim], vec![0.0; dim], BTreeMap::new());
        for (index, person) in data.people()?.iter().enumerate() {
            let (sums, other) = match latest.insert(person, index) {
                Some(same_person) => (&mut noise, same_person),
                None => (&mut spread, index.saturating_sub(1)),
            };
            for (sum, (a, b)) in sums.iter_mut().zip(rows.row(index).iter().zip(rows.row(other))) {
                *sum += (a - b).powi(2);
            }
        }
        // The ridge is relative, so the scale of the features does not matter.
        let ridge = 0.01 * noise.iter().sum::<f32>() / dim as f32;
        if ridge == 0.0 {
            return Err(Error::input("there is no matching pair to learn from"));
        }
        let merit = |column: usize| spread[column] / (noise[column] + ridge);
        let mut columns: Vec<usize> = (0..dim).collect();
        columns.sort_by(|&a, &b| merit(b).total_cmp(&merit(a)));
        let axes = Matrix::from_fn(dim.min(100), dim, |axis, column| {
            if column == columns[axis] { (noise[column] + ridge).sqrt().recip() } else { 0.0 }
        });
        Ok(Box::new(LinearMetric::new(axes)?))
    }
}
