//! The Bhattacharyya distance between histograms.

use reid_core::{
    Component, Context, Error, Layout, Matrix, Metric, MetricLearner, Needs, Registry, Result,
    Sample, Samples, Side, State, TrainingSet,
};

/// `sqrt(1 - Σ sqrt(p_k q_k))`, with each whole descriptor scaled to sum 1: the untrained baseline
/// of Li et al.'s comparison. It needs no labels, and refuses negative numbers.
///
/// ```
/// use reid_core::{Context, Rows, Samples, Side, TrainingSet};
/// use reid_metric::{Bhattacharyya, MetricLearner};
///
/// let rows = Samples::new(Rows::new(&[4.0, 0.0, 1.0, 0.0, 0.0, 2.0], 2)?);
/// let metric = Bhattacharyya::new().fit(&TrainingSet::unlabeled(rows.clone())?, &Context::new())?;
///
/// let codes = metric.encode(&rows, Side::Gallery, &Context::new())?;
/// let (codes, mut distances) = (Samples::new(&codes), [0.0; 3]);
/// metric.distances(codes.sample(0), &codes, &mut distances)?;
/// assert_eq!(distances, [0.0, 0.0, 1.0]);
/// # Ok::<(), reid_core::Error>(())
/// ```
#[derive(Debug, Clone, Default)]
#[non_exhaustive]
pub struct Bhattacharyya {}

impl Bhattacharyya {
    /// The learner.
    pub fn new() -> Self {
        Self {}
    }

    pub(super) fn load(state: &State, _: &Registry) -> Result<Box<dyn Metric>> {
        Ok(Box::new(RootHistograms(state.parameter("layout")?)))
    }
}

impl Component for Bhattacharyya {}

impl MetricLearner for Bhattacharyya {
    fn needs(&self) -> Needs {
        Needs::new().without_labels().with_raw_descriptors()
    }

    fn fit(&self, data: &TrainingSet<'_>, _: &Context) -> Result<Box<dyn Metric>> {
        data.samples().rows().iter().enumerate().try_for_each(check_histogram)?;
        Ok(Box::new(RootHistograms(data.samples().layout().clone())))
    }
}

fn check_histogram((row, histogram): (usize, &[f32])) -> Result<()> {
    match histogram.iter().position(|&value| value < 0.0) {
        None => Ok(()),
        Some(column) => Err(Error::input(format!(
            "row {row}, column {column} is negative; the Bhattacharyya distance needs histograms, \
             with no PCA before it"
        ))),
    }
}

/// Uses the equal form `|sqrt(p) - sqrt(q)| / sqrt(2)`, which is exactly 0 for equal rows.
#[derive(Debug)]
struct RootHistograms(Layout);

impl Component for RootHistograms {
    fn to_state(&self) -> Result<State> {
        Ok(State::new("bhattacharyya", 1).with_parameter("layout", self.0.clone()))
    }
}

impl Metric for RootHistograms {
    fn input_dim(&self) -> usize {
        self.0.dim()
    }

    fn code_layout(&self) -> &Layout {
        &self.0
    }

    fn encode(&self, descriptors: &Samples<'_>, _: Side, _: &Context) -> Result<Matrix> {
        descriptors.check_dim(self.input_dim())?;
        descriptors.rows().check_finite()?;
        let mut codes = descriptors.rows().to_matrix();
        for row in 0..codes.nrows() {
            let code = codes.row_mut(row);
            check_histogram((row, code))?;
            let total = code.iter().copied().map(f64::from).sum::<f64>().max(f64::MIN_POSITIVE);
            code.iter_mut().for_each(|value| *value = (f64::from(*value) / total).sqrt() as f32);
        }
        Ok(codes)
    }

    fn distances(&self, query: Sample<'_>, gallery: &Samples<'_>, out: &mut [f32]) -> Result<()> {
        gallery.check_comparable(query, self.0.dim(), out)?;
        reid_linalg::squared_distances(query.values(), gallery.rows(), out);
        out.iter_mut().for_each(|distance| *distance = (*distance / 2.0).sqrt());
        Ok(())
    }
}
