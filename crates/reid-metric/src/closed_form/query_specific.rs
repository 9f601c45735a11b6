//! EIML, solved again for each query.

use reid_core::{
    Component, Context, Layout, Matrix, Metric, MetricLearner, Registry, Result, Rows, Sample,
    Samples, State, TrainingSet,
};
use reid_linalg::{Mat, multiply, squared_distances};

use super::impostors::Neighborhoods;
use super::settings::output_dim;
use crate::Chain;
use crate::pairs::{Groups, Pairs};
use crate::span::Span;

/// [`Eiml`](crate::Eiml) with more weight on the training people who look like the query (Hirzer
/// 2014, section 5.4.2.1).
///
/// A person's terms weigh `exp(-d / median d)`, where `d` is the distance from the query to their
/// nearest image under plain EIML. The thesis gives no weights; these were chosen on VIPeR.
///
/// Each query costs as much as training EIML once. It needs person labels, and **the metric keeps
/// the training rows**, which are personal data.
///
/// ```
/// use reid_core::{Context, Rows, Samples, Side, TrainingSet};
/// use reid_metric::{MetricLearner, QuerySpecificEiml};
///
/// // The first number tells people apart, and the second is noise.
/// let rows = Rows::new(&[0.0, 3.0, 0.0, -3.0, 1.0, -2.0, 1.0, 2.0, 2.0, 1.0, 2.0, -1.0], 2)?;
/// let data = TrainingSet::new(Samples::new(rows), &[0, 0, 1, 1, 2, 2])?;
/// let metric = QuerySpecificEiml::new().fit(&data, &Context::new())?;
///
/// let codes = metric.encode(data.samples(), Side::Gallery, &Context::new())?;
/// let (codes, mut distances) = (Samples::new(&codes), [0.0; 6]);
/// metric.distances(codes.sample(0), &codes, &mut distances)?;
/// assert!(distances[1] < distances[3]);
/// # Ok::<(), reid_core::Error>(())
/// ```
#[derive(Debug, Clone)]
pub struct QuerySpecificEiml {
    dim: Option<usize>,
}

impl QuerySpecificEiml {
    /// The learner with its defaults.
    pub fn new() -> Self {
        Self { dim: None }
    }

    /// The number of directions to keep. The default is half of those in the data.
    #[must_use]
    pub fn with_dim(mut self, dim: usize) -> Self {
        self.dim = Some(dim);
        self
    }
}

impl Default for QuerySpecificEiml {
    fn default() -> Self {
        Self::new()
    }
}

impl Component for QuerySpecificEiml {}

impl MetricLearner for QuerySpecificEiml {
    fn fit(&self, data: &TrainingSet<'_>, cx: &Context) -> Result<Box<dyn Metric>> {
        let people = data.people()?;
        // Fails early, and reports identical rows.
        Pairs::of(data, cx)?;
        let span = Span::of(data.samples().rows())?;
        let dim = output_dim(self.dim, span.dim())?;
        let groups = Groups::new(people, data.samples());
        let metric = PerQuery::new(span.coordinates().to_matrix(), groups, dim)?;
        Chain::join(span.metric(&Mat::identity(span.dim()))?, Box::new(metric))
    }
}

#[derive(Debug)]
pub(crate) struct PerQuery {
    rows: Matrix,
    groups: Groups,
    coordinates: Mat,
    pairs: Pairs,
    pub(crate) global_axes: Matrix,
    global_codes: Matrix,
    dim: usize,
    layout: Layout,
}

impl PerQuery {
    pub(crate) const KIND: &str = "query-specific-eiml";

    fn new(rows: Matrix, groups: Groups, dim: usize) -> Result<Self> {
        let coordinates = Mat::from_rows(rows.view());
        let pairs = Pairs::of_groups(rows.view(), groups.clone())?;
        let global_axes = Neighborhoods::new(&coordinates, &pairs, 0.0)
            .axes(&vec![1.0; rows.nrows()], dim, &Context::new())?
            .to_matrix();
        let global_codes = multiply(rows.view(), global_axes.view());
        let layout = Layout::vector(rows.ncols());
        Ok(Self { rows, groups, coordinates, pairs, global_axes, global_codes, dim, layout })
    }

    pub(super) fn load(state: &State, _: &Registry) -> Result<Box<dyn Metric>> {
        Ok(Box::new(Self::from_state(state)?))
    }

    pub(crate) fn from_state(state: &State) -> Result<Self> {
        let (rows, dim) = (state.tensor("rows")?, state.parameter("dim")?);
        let groups =
            Groups { people: state.parameter("people")?, views: state.parameter("views")? };
        let fits = |labels: &[usize]| {
            labels.len() == rows.nrows() && labels.iter().all(|&label| label < rows.nrows())
        };
        if !(fits(&groups.people) && fits(&groups.views) && (1..=rows.ncols()).contains(&dim)) {
            return Err(state.damaged("the labels or the dimension do not fit the rows"));
        }
        Self::new(rows.clone(), groups, dim)
    }

    /// For each training row, how much its person looks like `query`.
    fn weights(&self, query: &[f32]) -> Vec<f32> {
        let code = multiply(Rows::single(query), self.global_axes.view());
        let mut distances = vec![0.0; self.rows.nrows()];
        squared_distances(code.row(0), self.global_codes.view(), &mut distances);

        let people = &self.groups.people;
        let mut nearest = vec![f32::MAX; people.iter().max().map_or(0, |last| last + 1)];
        for (&person, distance) in people.iter().zip(distances) {
            nearest[person] = nearest[person].min(distance);
        }
        let mut sorted = nearest.clone();
        sorted.sort_by(f32::total_cmp);
        let median = sorted[sorted.len() / 2].max(f32::MIN_POSITIVE);
        // The floor keeps some weight on pairs when only people without one are near.
        people.iter().map(|&person| (-nearest[person] / median).exp().max(1e-6)).collect()
    }
}

impl Component for PerQuery {
    fn to_state(&self) -> Result<State> {
        Ok(State::new(Self::KIND, 1)
            .with_parameter("dim", self.dim)
            .with_parameter("people", self.groups.people.clone())
            .with_parameter("views", self.groups.views.clone())
            .with_tensor("rows", self.rows.clone()))
    }
}

impl Metric for PerQuery {
    fn input_dim(&self) -> usize {
        self.layout.dim()
    }

    fn code_layout(&self) -> &Layout {
        &self.layout
    }

    fn distances(&self, query: Sample<'_>, gallery: &Samples<'_>, out: &mut [f32]) -> Result<()> {
        gallery.check_comparable(query, self.layout.dim(), out)?;
        let axes = Neighborhoods::new(&self.coordinates, &self.pairs, 0.0)
            .axes(&self.weights(query.values()), self.dim, &Context::new())?
            .to_matrix();
        let query = query.values();
        let differences = Matrix::from_fn(gallery.len(), query.len(), |row, column| {
            gallery.rows().row(row)[column] - query[column]
        });
        let projected = multiply(differences.view(), axes.view());
        squared_distances(&vec![0.0; axes.ncols()], projected.view(), out);
        Ok(())
    }
}
