//! XQDA for each band of the body, tuned by cross-validation: the learner behind the presets.

pub(super) mod cohort;
mod contrasts;
mod problem;
mod reduction;
mod scatters;
mod tuning;
mod workspace;

use contrasts::Contrasts;
use reduction::StripReduction;
use reid_core::{
    Component, Context, Error, Metric, MetricLearner, Needs, Options, Result, TrainingSet,
};
pub use tuning::Tuning;
use tuning::{Search, solve_all};
use workspace::{Solution, Workspace};

use super::xqda::check_settings;
use crate::Chain;
use crate::composite::{Fold, Person};

/// Where the search for the ridge starts. Guessed people cannot tune it, so for them it stays.
pub(super) const FIRST_RIDGE: f64 = 0.1;

/// A sure group shows only a part of how its person varies, so its scatter needs a wider ridge.
const SURE_GROUPS_RIDGE: f64 = 0.3;

/// One [`Xqda`](crate::Xqda) for each band of the body, with settings that it chooses itself.
///
/// 1. Blocks go to seven strips by their [extent](reid_core::Block::extent). The bands are each
///    strip, the upper half, the lower half and the whole, as in Chen et al. (CVPR 2016). Rows
///    without extents, such as embeddings, make one band.
/// 2. Each band solves `Σ_B w = μ (Σ_I + ρ I) w`, with `Σ_B` the scatter of people's means and
///    `Σ_I` that of matching pairs. This is XQDA with `λ = 2μ + 1/2`, in a form whose size is the
///    number of people. The bands' codes are joined.
/// 3. The training people serve as a *cohort*: a code is scaled to unit length, damped along the
///    directions that many people share, and lengthened if it lies in a crowd. This has much of the
///    effect of re-ranking, yet needs no other queries and keeps the squared Euclidean distance.
///    **The metric then holds one code for each training person**, which is personal data.
///
/// The ridge, the dimension and whether to take step 3 are chosen by three-fold cross-validation
/// over people, unless they are set. A setting moves only for a clear gain. With fewer than 12
/// matched people nothing is tuned, and step 3 is left out. Each strip's Gram matrix is computed
/// once, so tuning costs only small eigenproblems.
///
/// A pipeline averages descriptors with their mirror images for it, unless labels show that this
/// clearly hurts. There it is tuned on a sample of the images and gets shortened descriptors where
/// they are many, so its cost grows with their number and no faster. Fitted directly, or inside a
/// [`Chain`], an [`Ensemble`](crate::Ensemble) or a [`PerBand`](crate::PerBand), it refuses data with
/// more than 6,000 of both rows and columns. It needs person labels.
///
/// ```
/// use reid_core::{Context, Rows, Samples, Side, TrainingSet};
/// use reid_metric::{BandedXqda, MetricLearner};
///
/// // The first number tells people apart, and the second is noise.
/// let rows = Rows::new(&[0.0, 3.0, 0.0, -3.0, 1.0, -2.0, 1.0, 2.0, 2.0, 1.0, 2.0, -1.0], 2)?;
/// let data = TrainingSet::new(Samples::new(rows), &[0, 0, 1, 1, 2, 2])?;
/// let metric = BandedXqda::new().fit(&data, &Context::new())?;
/// let codes = metric.encode(data.samples(), Side::Gallery, &Context::new())?;
/// assert!((codes.row(0)[0] - codes.row(1)[0]).abs() < 1e-3);
/// # Ok::<(), reid_core::Error>(())
/// ```
#[derive(Debug, Clone)]
pub struct BandedXqda {
    strips: usize,
    max_dim: usize,
    ridge: Option<f64>,
    cohort: Option<bool>,
    band_dim: Option<usize>,
    is_tuned: bool,
}

impl BandedXqda {
    /// Seven strips, codes of at most 512 numbers, and everything else tuned.
    pub fn new() -> Self {
        Self { strips: 7, max_dim: 512, ridge: None, cohort: None, band_dim: None, is_tuned: false }
    }

    /// Sets the number of strips, from 1 to 64. One gives a single self-tuning XQDA.
    #[must_use]
    pub fn with_strips(self, strips: usize) -> Self {
        Self { strips, ..self }
    }

    /// Sets the greatest length of a code. The bands share it evenly, and each gets at least one.
    #[must_use]
    pub fn with_max_dim(self, max_dim: usize) -> Self {
        Self { max_dim, ..self }
    }

    /// Fixes the ridge: `ρ` is `ridge` times the trace of `Σ_I`, over the number of people.
    #[must_use]
    pub fn with_ridge(self, ridge: f64) -> Self {
        Self { ridge: Some(ridge), ..self }
    }

    /// Fixes whether codes are normalized against the training people.
    #[must_use]
    pub fn with_cohort(self, cohort: bool) -> Self {
        Self { cohort: Some(cohort), ..self }
    }

    /// The number of strips.
    pub fn strips(&self) -> usize {
        self.strips
    }

    /// Fits whichever of `alternatives` ranks held-out people best, and tells what was chosen.
    ///
    /// The alternatives describe the same images: with and without mirroring, say.
    /// The first is kept unless another is clearly better.
    pub fn fit_best(
        &self,
        alternatives: &[TrainingSet<'_>],
        cx: &Context,
    ) -> Result<(Box<dyn Metric>, Tuning)> {
        let contrasts = self.contrasts(alternatives)?;
        let (workspace, tuning) = self.search(alternatives, &contrasts, cx)?;
        let everyone: Vec<usize> = (0..contrasts.people().len()).collect();
        let solutions = solve_all(&workspace.tasks(&everyone, &[], cx)?, tuning, cx)?;
        Solution::check_useful(&solutions)?;
        let mut metric = workspace.metric(&solutions, tuning.band_dim)?;
        if tuning.cohort {
            metric = Chain::join(metric, Box::new(Solution::cohort(&solutions, tuning.band_dim)?))?;
        }
        Ok((metric, tuning))
    }

    /// The best settings, and the workspace of the best alternative.
    fn search<'a>(
        &self,
        alternatives: &[TrainingSet<'a>],
        contrasts: &'a Contrasts,
        cx: &Context,
    ) -> Result<(Workspace<'a>, Tuning)> {
        let folds = Fold::all_of(contrasts.people(), &alternatives[0], cx.seed());
        let mut workspace = Workspace::new(&alternatives[0], self.strips, contrasts, cx)?;
        let tuning = Tuning {
            alternative: 0,
            ridge: self.ridge.unwrap_or(FIRST_RIDGE),
            band_dim: self.band_dim.unwrap_or((self.max_dim / workspace.band_count()).max(1)),
            cohort: self.cohort.unwrap_or(!folds.is_empty()),
        };
        if folds.is_empty() || self.is_tuned {
            return Ok((workspace, tuning));
        }

        let stages = alternatives.len() + 1;
        cx.progress("tuning", 0, stages)?;
        let mut search = Search::start(&workspace, &folds, tuning, cx)?;
        for (alternative, data) in alternatives.iter().enumerate().skip(1) {
            cx.progress("tuning", alternative, stages)?;
            let other = Workspace::new(data, self.strips, contrasts, cx)?;
            let rival = Search::start(&other, &folds, Tuning { alternative, ..tuning }, cx)?;
            if rival.beats(&search) {
                (workspace, search) = (other, rival);
            }
        }
        cx.progress("tuning", stages - 1, stages)?;
        if self.ridge.is_none() {
            search.tune_ridge()?;
        }
        if self.cohort.is_none() {
            search.tune_cohort()?;
        }
        search.tune_dim()?;
        cx.progress("tuning", stages, stages)?;
        Ok((workspace, search.best()))
    }

    pub(super) fn configure(options: &mut Options) -> Result<Box<dyn MetricLearner>> {
        let learner = options.apply("strips", Self::new(), Self::with_strips)?;
        let learner = options.apply("max-dim", learner, Self::with_max_dim)?;
        let learner = options.apply("ridge", learner, Self::with_ridge)?;
        Ok(Box::new(options.apply("cohort", learner, Self::with_cohort)?))
    }

    /// The people of the alternatives, once those and the settings are known to be valid.
    fn contrasts(&self, alternatives: &[TrainingSet<'_>]) -> Result<Contrasts> {
        check_settings(self.ridge, self.max_dim)?;
        let first = alternatives.first().ok_or_else(|| Error::input("there is no training set"))?;
        for other in alternatives {
            if other.people()? != first.people()? {
                return Err(Error::input("the alternatives must have the same people"));
            }
        }
        Ok(Contrasts::new(Person::matched_in(first)?))
    }
}

impl Default for BandedXqda {
    fn default() -> Self {
        Self::new()
    }
}

impl Component for BandedXqda {}

impl MetricLearner for BandedXqda {
    fn fit(&self, data: &TrainingSet<'_>, cx: &Context) -> Result<Box<dyn Metric>> {
        Ok(self.fit_best(std::slice::from_ref(data), cx)?.0)
    }

    fn needs(&self) -> Needs {
        Needs::new().with_mirroring().with_tuning()
    }

    fn tune(
        &self,
        alternatives: &[TrainingSet<'_>],
        cx: &Context,
    ) -> Result<Option<(usize, Box<dyn MetricLearner>)>> {
        let (_, best) = self.search(alternatives, &self.contrasts(alternatives)?, cx)?;
        let (ridge, cohort, band_dim) = (Some(best.ridge), Some(best.cohort), Some(best.band_dim));
        Ok(Some((
            best.alternative,
            Box::new(Self { ridge, cohort, band_dim, is_tuned: true, ..*self }),
        )))
    }

    fn for_guesses(&self) -> Option<Box<dyn MetricLearner>> {
        let ridge = self.ridge.or(Some(FIRST_RIDGE));
        Some(Box::new(Self { ridge, cohort: self.cohort.or(Some(true)), is_tuned: true, ..*self }))
    }

    /// A cohort damps what many training people share, which here would be the people themselves.
    fn for_sure_groups(&self) -> Option<Box<dyn MetricLearner>> {
        let (ridge, cohort) = (self.ridge.or(Some(SURE_GROUPS_RIDGE)), self.cohort.or(Some(false)));
        Self { ridge, cohort, ..*self }.for_guesses()
    }

    fn reduction(&self) -> Option<Box<dyn MetricLearner>> {
        Some(Box::new(StripReduction { strips: self.strips }))
    }
}
