//! A metric for each pair of cameras (Hirzer 2014, chapter 4), shrunk toward a shared one.

pub(super) mod metric;

use std::collections::BTreeMap;
use std::sync::Arc;

use metric::{PairMetric, Transition};
use reid_core::{
    CameraId, Component, Context, Error, ErrorKind, Geometry, Metric, MetricLearner, Needs, Result,
    Samples, Side, TrainingSet,
};
use reid_linalg::{Mat, distance_matrix};

use super::{Fold, Person, beats};
use crate::Chain;

/// Pairs adjust the shared metric along this many axes: those on which matches differ most.
const ADJUSTED_AXES: usize = 32;

const LONGEST_CODE: usize = 2048;

/// The values of `κ` that cross-validation tries, in people.
const PRIORS: [f64; 4] = [1024.0, 256.0, 64.0, 16.0];

/// A mean has far fewer unknowns than a covariance, so its prior is this much weaker.
const MEAN_PRIOR_SHARE: f64 = 1.0 / 16.0;

/// Adjusts a learner's metric for each pair of cameras.
///
/// The learner first fits one shared metric, which must be squared Euclidean. Each pair of cameras
/// that saw `n` of the same people then gets the distance `|L (q - g - m)|²` on the shared codes.
/// `m` is the pair's mean difference, and `L` undoes the way in which its differences scatter
/// unlike those of all pairs. Both are shrunk toward the shared metric, the scatter by
/// `n / (n + κ)`. `κ` is chosen by cross-validation over people, and if no value clearly helps, the
/// shared metric is returned as it is.
///
/// Other pairs, and rows from unknown cameras, use the shared metric. An adjusted metric is
/// [opaque](Geometry::Opaque), because it reads the cameras.
///
/// ```
/// use reid_core::{CameraId, Context, Geometry, Matrix, Samples, TrainingSet};
/// use reid_metric::{CameraPairs, Euclidean, MetricLearner};
///
/// // The second camera adds 5 to everything.
/// let rows = Matrix::from_fn(80, 1, |row, _| (row / 2 + row % 2 * 5) as f32);
/// let people: Vec<_> = (0..80).map(|row| row / 2).collect();
/// let cameras: Vec<_> = (0..80).map(|row| Some(CameraId::named(["a", "b"][row % 2]))).collect();
/// let data = TrainingSet::new(Samples::new(&rows).with_cameras(&cameras)?, &people)?;
/// let metric = CameraPairs::new(Euclidean::new()).fit(&data, &Context::new())?;
/// assert_eq!(metric.geometry(), Geometry::Opaque);
/// # Ok::<(), reid_core::Error>(())
/// ```
#[derive(Debug, Clone)]
pub struct CameraPairs {
    shared: Arc<dyn MetricLearner>,
    min_people: usize,
}

impl CameraPairs {
    /// Adjusts the metric of `shared` for pairs of cameras that saw at least 5 of the same people.
    pub fn new(shared: impl MetricLearner) -> Self {
        Self { shared: Arc::new(shared), min_people: 5 }
    }

    /// Sets how many people a pair needs to get a metric of its own.
    #[must_use]
    pub fn with_min_people(self, min_people: usize) -> Self {
        Self { min_people, ..self }
    }

    fn around(&self, shared: Box<dyn MetricLearner>) -> Box<dyn MetricLearner> {
        Box::new(Self { shared: shared.into(), ..*self })
    }

    /// The prior that ranks held-out people best, if one beats the shared metric.
    fn choose_prior(
        &self,
        codes: &TrainingSet<'_>,
        people: &[Person],
        cx: &Context,
    ) -> Result<Option<f64>> {
        let (samples, folds) = (codes.samples(), Fold::all_of(people, codes, cx.seed()));
        let priors = [None].into_iter().chain(PRIORS.map(Some));
        let mut trials: Vec<(Option<f64>, Vec<f64>)> =
            priors.map(|prior| (prior, vec![])).collect();
        for fold in &folds {
            let statistics =
                Statistics::of(samples, fold.training.iter().map(|&who| &people[who]))?;
            let rows = samples.rows().select(&fold.held_out);
            let cameras: Vec<_> =
                fold.held_out.iter().map(|&row| samples.sample(row).camera()).collect();
            let held_out = Samples::new(&rows).with_cameras(&cameras)?;
            for (prior, costs) in &mut trials {
                let metric = statistics.metric(*prior, self.min_people)?;
                let rotated = metric.encode(&held_out, Side::Gallery, cx)?;
                let rotated = held_out.mapped(&rotated, metric.code_layout())?;
                costs.extend(fold.costs(&distance_matrix(&metric, &rotated, &rotated, cx)?));
            }
        }
        let keep_better = |best: (_, Vec<f64>), next: (_, Vec<f64>)| {
            if beats(&next.1, &best.1) { next } else { best }
        };
        Ok(trials.into_iter().reduce(keep_better).and_then(|(prior, _)| prior))
    }
}

impl Component for CameraPairs {}

impl MetricLearner for CameraPairs {
    fn needs(&self) -> Needs {
        self.shared.needs().and(Needs::new())
    }

    fn fit(&self, data: &TrainingSet<'_>, cx: &Context) -> Result<Box<dyn Metric>> {
        let people = Person::all_of(data)?;
        let shared = self.shared.fit(data, cx)?;
        if shared.geometry() != Geometry::SquaredEuclidean {
            return Err(Error::parameter("shared", "must learn a squared Euclidean metric"));
        }
        if people.iter().all(|person| person.views.len() < 2) {
            return Ok(shared);
        }
        let layout = shared.code_layout();
        if layout.dim() > LONGEST_CODE {
            let message = format!("camera pairs take codes of at most {LONGEST_CODE} numbers");
            return Err(Error::new(ErrorKind::LimitExceeded, message + "; apply PCA first"));
        }
        let codes = shared.encode(data.samples(), Side::Gallery, cx)?;
        let codes = data.mapped(&codes, layout)?;
        let Some(prior) = self.choose_prior(&codes, &people, cx)? else { return Ok(shared) };
        let statistics = Statistics::of(codes.samples(), people.iter())?;
        Chain::join(shared, Box::new(statistics.metric(Some(prior), self.min_people)?))
    }

    fn tune(
        &self,
        alternatives: &[TrainingSet<'_>],
        cx: &Context,
    ) -> Result<Option<(usize, Box<dyn MetricLearner>)>> {
        Ok(self.shared.tune(alternatives, cx)?.map(|(best, shared)| (best, self.around(shared))))
    }

    fn for_guesses(&self) -> Option<Box<dyn MetricLearner>> {
        self.shared.for_guesses().map(|shared| self.around(shared))
    }

    fn for_sure_groups(&self) -> Option<Box<dyn MetricLearner>> {
        self.shared.for_sure_groups().map(|shared| self.around(shared))
    }

    fn reduction(&self) -> Option<Box<dyn MetricLearner>> {
        self.shared.reduction()
    }
}

/// How people's codes change between cameras, along the adjusted axes.
struct Statistics {
    /// Orthonormal rows, the adjusted axes first.
    rotation: Mat,
    /// For each pair of cameras, one row for each person whom both saw.
    differences: BTreeMap<[CameraId; 2], Mat>,
    /// The mean square of all those rows along each axis.
    variances: Vec<f64>,
    /// The scatter of the codes themselves.
    spread: Mat,
}

impl Statistics {
    fn of<'p>(codes: &Samples<'_>, people: impl Iterator<Item = &'p Person>) -> Result<Self> {
        let mut views: Vec<&[usize]> = Vec::new();
        let mut pairs: BTreeMap<[CameraId; 2], Vec<[usize; 2]>> = BTreeMap::new();
        for person in people {
            let first = views.len();
            views.extend(person.views.iter().map(Vec::as_slice));
            for (a, b) in (first..views.len()).flat_map(|b| (first..b).map(move |a| (a, b))) {
                // A person's views are sorted by camera.
                if let [Some(from), Some(to)] = [a, b].map(|at| codes.sample(views[at][0]).camera())
                {
                    pairs.entry([from, to]).or_default().push([a, b]);
                }
            }
        }
        let means = Mat::from_fn(views.len(), codes.dim(), |view, column| {
            let values = views[view].iter().map(|&row| f64::from(codes.rows().row(row)[column]));
            values.sum::<f64>() / views[view].len() as f64
        });
        let gaps = |rows: &Mat, pairs: &[[usize; 2]]| {
            let gap =
                |at: usize, column| rows[(pairs[at][0], column)] - rows[(pairs[at][1], column)];
            Mat::from_fn(pairs.len(), rows.ncols(), gap)
        };
        let mut scatter = Mat::zeros(codes.dim(), codes.dim());
        pairs.values().for_each(|pairs| scatter.add_scaled(1.0, &gaps(&means, pairs).scatter()));
        let count = pairs.values().map(Vec::len).sum::<usize>().max(1);
        let axes = (scatter * (count as f64).recip()).eigen()?.above(f64::NEG_INFINITY);
        let moving = axes.values.iter().take(ADJUSTED_AXES);
        let variances: Vec<f64> =
            moving.copied().take_while(|&variance| variance > 1e-6 * axes.values[0]).collect();
        let adjusted = means.times(&axes.vectors.select_columns(0..variances.len()));
        Ok(Self {
            rotation: axes.vectors.transposed(),
            differences: pairs.iter().map(|(&key, pairs)| (key, gaps(&adjusted, pairs))).collect(),
            variances,
            spread: crate::rows::centered(adjusted).scatter(),
        })
    }

    /// Without a prior, the shared metric.
    fn metric(&self, prior: Option<f64>, min_people: usize) -> Result<PairMetric> {
        let mut transitions = BTreeMap::new();
        if let Some(prior) = prior.filter(|_| !self.variances.is_empty()) {
            for (&cameras, rows) in &self.differences {
                if rows.nrows() >= min_people {
                    transitions.insert(cameras, self.transition(rows, prior)?);
                }
            }
        }
        Ok(PairMetric::new(self.rotation.to_matrix(), transitions))
    }

    fn transition(&self, differences: &Mat, prior: f64) -> Result<Transition> {
        let (count, dim) = (differences.nrows(), differences.ncols());
        let share = 1.0 / (count as f64 + MEAN_PRIOR_SHARE * prior);
        let offset = Mat::from_fn(1, count, |_, _| share).times(differences);
        let standardized = Mat::from_fn(count, dim, |row, axis| {
            (differences[(row, axis)] - offset[(0, axis)]) / self.variances[axis].sqrt()
        });
        let map = standardized.scatter().plus_diagonal(prior).inverse_cholesky()?;
        // Strangers stay as far apart as before, so that galleries of several cameras rank fairly.
        let scale = (self.spread.trace() / map.times(&self.spread).inner(&map)).sqrt();
        Ok(Transition { offset: offset.to_matrix(), map: (map * scale).to_matrix() })
    }
}
