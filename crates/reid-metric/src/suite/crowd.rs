//! Generated descriptors with known people.

use reid_core::{
    CameraId, Context, Matrix, Metric, MetricLearner, Result, Samples, Side, TrainingSet,
};
use reid_linalg::{Rng, distance_matrix};

/// Positive rows, so that learners for histograms can take them too.
#[derive(Debug, Clone)]
pub(crate) struct Crowd {
    pub(crate) rows: Matrix,
    pub(crate) people: Vec<usize>,
    pub(crate) cameras: Vec<Option<CameraId>>,
}

impl Crowd {
    /// Person `p` is in rows `2p` and `2p + 1`, one for each camera. People differ by about 1 in
    /// each column, and the images of one person by `noise(column)`.
    pub(crate) fn new(people: usize, dim: usize, noise: impl Fn(usize) -> f64, seed: u64) -> Self {
        let mut rng = Rng::new(seed);
        let looks = Matrix::from_fn(people, dim, |_, _| rng.normal() as f32);
        let rows = Matrix::from_fn(2 * people, dim, |row, column| {
            (12.0 + looks.row(row / 2)[column] + (noise(column) * rng.normal()) as f32).max(0.0)
        });
        let cameras = (0..2 * people).map(|row| Some(CameraId::named(["a", "b"][row % 2])));
        Self {
            rows,
            people: (0..2 * people).map(|row| row / 2).collect(),
            cameras: cameras.collect(),
        }
    }

    /// Twelve columns, of which a third are mostly noise.
    pub(crate) fn noisy(people: usize, seed: u64) -> Self {
        Self::new(people, 12, |column| if column % 3 == 2 { 0.9 } else { 0.15 }, seed)
    }

    /// The same people with each row replaced by `change(row)`.
    pub(crate) fn mapped(&self, change: impl Fn(&[f32]) -> Vec<f32>) -> Self {
        let rows: Vec<Vec<f32>> = self.rows.iter().map(change).collect();
        let rows = Matrix::from_fn(rows.len(), rows[0].len(), |row, column| rows[row][column]);
        Self { rows, ..self.clone() }
    }

    /// The rows at `indices`.
    pub(crate) fn select(&self, indices: &[usize]) -> Self {
        Self {
            rows: self.rows.view().select(indices),
            people: indices.iter().map(|&row| self.people[row]).collect(),
            cameras: indices.iter().map(|&row| self.cameras[row]).collect(),
        }
    }

    pub(crate) fn samples(&self) -> Result<Samples<'_>> {
        Samples::new(&self.rows).with_cameras(&self.cameras)
    }

    pub(crate) fn training_set(&self) -> Result<TrainingSet<'_>> {
        TrainingSet::new(self.samples()?, &self.people)
    }

    pub(crate) fn fit(&self, learner: &dyn MetricLearner) -> Result<Box<dyn Metric>> {
        learner.fit(&self.training_set()?, &Context::new())
    }

    /// From each person's first image to each person's second.
    pub(crate) fn distances(&self, metric: &dyn Metric) -> Result<Matrix> {
        let cx = Context::new();
        let [queries, gallery] = [0, 1]
            .map(|first| self.select(&(first..self.people.len()).step_by(2).collect::<Vec<_>>()));
        let (queries, gallery) = (queries.samples()?, gallery.samples()?);
        let query_codes = metric.encode(&queries, Side::Query, &cx)?;
        let gallery_codes = metric.encode(&gallery, Side::Gallery, &cx)?;
        let distances = distance_matrix(
            metric,
            &queries.mapped(&query_codes, metric.code_layout())?,
            &gallery.mapped(&gallery_codes, metric.code_layout())?,
            &cx,
        )?;
        distances.view().check_finite().map_err(|error| error.at("distances"))?;
        Ok(distances)
    }

    /// The share of people whose match comes first. A tie counts against it.
    pub(crate) fn rank_one(&self, metric: &dyn Metric) -> Result<f64> {
        let distances = self.distances(metric)?;
        let is_first = |(person, row): &(usize, &[f32])| {
            row.iter().filter(|&&distance| distance <= row[*person]).count() == 1
        };
        Ok(distances.iter().enumerate().filter(is_first).count() as f64 / distances.nrows() as f64)
    }
}
