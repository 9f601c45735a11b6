//! Evens out how crowded the space of codes is, with the training people as a guide.
//!
//! Someone in dark trousers and a dark coat is close to many queries, and so is often ranked first
//! by mistake. Re-ranking corrects this with the other queries. The training people can stand in
//! for those, as a cohort does in speaker verification, and then each code is corrected alone.

use rayon::prelude::*;
use reid_core::{
    Component, Context, Geometry, Layout, Matrix, Metric, Registry, Result, Sample, Samples, Side,
    State, TrainingSet,
};
use reid_linalg::{Mat, multiply, multiply_transposed, squared_distances, strided};

use super::problem::principal_axes;
use crate::composite::Person;
use crate::rows::{mean_row, normalize};

pub(crate) const KIND: &str = "cohort";

pub(super) const MOST_PEOPLE: usize = 1024;

/// A direction along which unit codes have variance `v` is scaled by `1 / √(1 + v / this)`.
const DAMPED_VARIANCE: f64 = 0.05;

/// A code's squared length is `1 + CROWDING s`, with `s` its mean cosine to the nearest few people.
const CROWDING: f32 = 3.0;
const NEIGHBORS: usize = 3;

#[derive(Debug)]
pub(super) struct Cohort {
    center: Matrix,
    /// Orthogonal rows. A code loses its dot product with each row, times that row.
    damping: Matrix,
    /// The direction of each person.
    people: Matrix,
    /// Above 0 only where it stands in for people who were [forgotten](crate::forgetting).
    least_crowding: f64,
    layout: Layout,
}

impl Cohort {
    /// `means` has the mean code of each person: at least one, and at most [`MOST_PEOPLE`].
    pub(super) fn fit(means: &Matrix) -> Result<Self> {
        let center = mean_row(means.view());
        let (count, mut people) = (means.nrows(), means.clone());
        directions_from(&center, &mut people);
        let axes = principal_axes(&(Mat::from_rows(people.view()) * (count as f64).powf(-0.5)))?;
        let loss = |variance: f64| 1.0 - (1.0 + variance / DAMPED_VARIANCE).powf(-0.5);
        let damping =
            axes.scaled_vectors(|variance| loss(variance).sqrt()).transposed().to_matrix();
        damp(&damping, &mut people);
        Ok(Self {
            layout: Layout::vector(center.ncols()),
            center,
            damping,
            people,
            least_crowding: 0.0,
        })
    }

    pub(super) fn apply(&self, mut codes: Matrix) -> Matrix {
        directions_from(&self.center, &mut codes);
        damp(&self.damping, &mut codes);
        let mut cosines = multiply_transposed(codes.view(), self.people.view());
        let cosines = cosines.as_mut_slice().par_chunks_mut(self.people.nrows());
        let rows = codes.as_mut_slice().par_chunks_mut(self.layout.dim());
        rows.zip(cosines).with_min_len(64).for_each(|(code, cosines)| {
            let length =
                (1.0 + CROWDING * crowding(cosines).max(self.least_crowding as f32)).sqrt();
            code.iter_mut().for_each(|value| *value *= length);
        });
        codes
    }
}

/// The mean of the highest few `cosines`, which it reorders.
pub(crate) fn crowding(cosines: &mut [f32]) -> f32 {
    let count = NEIGHBORS.min(cosines.len());
    if count == 0 {
        return 0.0;
    }
    cosines.select_nth_unstable_by(count - 1, |a, b| b.total_cmp(a));
    cosines[..count].iter().sum::<f32>() / count as f32
}

/// The correction alone, for rows that are codes already.
pub(crate) fn cohort_of(data: &TrainingSet<'_>) -> Result<Box<dyn Metric>> {
    let (people, rows) = (Person::all_of(data)?, data.samples().rows());
    let mut means = Matrix::zeros(0, rows.ncols());
    for person in strided(people.iter(), MOST_PEOPLE) {
        means.append(mean_row(rows.select(&Vec::from_iter(person.rows())).view()).view())?;
    }
    Ok(Box::new(Cohort::fit(&means)?))
}

fn directions_from(center: &Matrix, codes: &mut Matrix) {
    for code in codes.as_mut_slice().chunks_exact_mut(center.ncols()) {
        code.iter_mut().zip(center.row(0)).for_each(|(value, center)| *value -= center);
        normalize(code);
    }
}

fn damp(damping: &Matrix, codes: &mut Matrix) {
    let losses = multiply(multiply_transposed(codes.view(), damping.view()).view(), damping.view());
    for (code, loss) in codes.as_mut_slice().chunks_exact_mut(damping.ncols()).zip(losses.iter()) {
        code.iter_mut().zip(loss).for_each(|(value, loss)| *value -= loss);
        normalize(code);
    }
}

pub(crate) fn load(state: &State, _: &Registry) -> Result<Box<dyn Metric>> {
    let dim = state.tensor("center")?.ncols();
    let tensor = |name: &str, rows: std::ops::RangeInclusive<usize>| {
        let tensor = state.tensor(name)?;
        if dim == 0 || tensor.ncols() != dim || !rows.contains(&tensor.nrows()) {
            return Err(state.damaged(format!("`{name}` has the wrong shape")));
        }
        tensor.view().check_finite().map_err(|error| state.damaged(error))?;
        Ok(tensor.clone())
    };
    let least_crowding: f64 =
        if state.version() > 1 { state.parameter("least-crowding")? } else { 0.0 };
    Ok(Box::new(Cohort {
        least_crowding: least_crowding.clamp(0.0, 1.0),
        center: tensor("center", 1..=1)?,
        damping: tensor("damping", 0..=dim)?,
        people: tensor("people", 1..=MOST_PEOPLE)?,
        layout: Layout::vector(dim),
    }))
}

impl Component for Cohort {
    fn to_state(&self) -> Result<State> {
        let state = match self.least_crowding > 0.0 {
            true => State::new(KIND, 2).with_parameter("least-crowding", self.least_crowding),
            false => State::new(KIND, 1),
        };
        Ok(state
            .with_tensor("center", self.center.clone())
            .with_tensor("damping", self.damping.clone())
            .with_tensor("people", self.people.clone()))
    }
}

impl Metric for Cohort {
    fn input_dim(&self) -> usize {
        self.layout.dim()
    }

    fn code_layout(&self) -> &Layout {
        &self.layout
    }

    fn encode(&self, descriptors: &Samples<'_>, _side: Side, _cx: &Context) -> Result<Matrix> {
        descriptors.check_dim(self.input_dim())?;
        descriptors.rows().check_finite()?;
        Ok(self.apply(descriptors.rows().to_matrix()))
    }

    fn distances(&self, query: Sample<'_>, gallery: &Samples<'_>, out: &mut [f32]) -> Result<()> {
        gallery.check_comparable(query, self.input_dim(), out)?;
        squared_distances(query.values(), gallery.rows(), out);
        Ok(())
    }

    fn geometry(&self) -> Geometry {
        Geometry::SquaredEuclidean
    }
}
