//! The traits through which the crates meet.

use std::any::Any;
use std::fmt::Debug;

use crate::{
    CameraId, Context, Error, ErrorKind, ImageView, Layout, Matrix, Needs, Result, Sample, Samples,
    State, TrainingSet,
};

/// What every part of a pipeline has in common.
pub trait Component: Any + Debug + Send + Sync {
    /// Everything needed to rebuild this part through a [`Registry`](crate::Registry).
    fn to_state(&self) -> Result<State> {
        let name = std::any::type_name::<Self>();
        let message = format!("{name} cannot be saved: it does not implement `to_state`");
        Err(Error::new(ErrorKind::Unsupported, message))
    }
}

/// Turns crops into descriptors.
///
/// The output is a stored format: galleries hold what was made from it. An extractor that changes
/// its numbers takes a new [`State`] version and keeps the old one.
pub trait Extractor: Component {
    /// What the numbers of a descriptor mean.
    fn layout(&self) -> &Layout;

    /// One row for each image. A row does not depend on the other images.
    fn extract(&self, images: &[ImageView<'_>], cx: &Context) -> Result<Matrix>;

    /// If mirroring a crop only reorders its descriptor: for each column, the column that takes its
    /// place. Columns stay or swap in pairs. Pipelines then mirror without extracting twice.
    fn mirrored_columns(&self) -> Option<&[usize]> {
        None
    }
}

/// An extractor with many features, one for each block, of which a few will be chosen.
pub trait FeaturePool: Extractor {
    /// An extractor that computes only `blocks`, in that order.
    fn select(&self, blocks: &[usize]) -> Result<Box<dyn Extractor>>;
}

/// Holds a method's parameters, and fits a [`Metric`] with them.
pub trait MetricLearner: Component {
    /// Validates the parameters and learns from `data`.
    fn fit(&self, data: &TrainingSet<'_>, cx: &Context) -> Result<Box<dyn Metric>>;

    /// What the learner asks of a pipeline.
    fn needs(&self) -> Needs {
        Needs::new()
    }

    /// Chooses the learner's open settings, if it [needs tuning](Needs::with_tuning).
    ///
    /// The alternatives describe the same images, of which there may be fewer than will train: with
    /// and without mirroring, say. It gives the number of the best one, and a learner whose settings
    /// are fixed. By default it gives `None`, and the alternatives are cross-validated for it.
    fn tune(
        &self,
        _alternatives: &[TrainingSet<'_>],
        _cx: &Context,
    ) -> Result<Option<(usize, Box<dyn MetricLearner>)>> {
        Ok(None)
    }

    /// The learner with settings that suit guessed people, many of whom are wrong. Tuning cannot
    /// find those, as it believes the guesses. By default the learner stays as it is.
    fn for_guesses(&self) -> Option<Box<dyn MetricLearner>> {
        None
    }

    /// The learner with settings that suit sure groups: each is one person, but so are many of them
    /// together. By default it is the one [for guesses](Self::for_guesses).
    fn for_sure_groups(&self) -> Option<Box<dyn MetricLearner>> {
        self.for_guesses()
    }

    /// A step that shortens the descriptors of a large training set without labels. A pipeline fits
    /// it on a sample and applies it as images are described, so long descriptors never pile up.
    fn reduction(&self) -> Option<Box<dyn MetricLearner>> {
        None
    }
}

/// Which side of a comparison a code is made for. Most metrics treat both alike.
#[derive(Debug, Clone, Copy, PartialEq, Eq)]
#[non_exhaustive]
pub enum Side {
    /// The image searched for.
    Query,
    /// The images searched through.
    Gallery,
}

/// What callers may assume about a metric's distance.
#[derive(Debug, Clone, Copy, PartialEq, Eq)]
#[non_exhaustive]
pub enum Geometry {
    /// Nothing: only [`Metric::distances`] can compare codes.
    Opaque,
    /// The distance is `|q - g|²` on codes, so matrix products and vector indexes apply.
    SquaredEuclidean,
}

/// A fitted way to compare descriptors: encode each once, then compare codes.
///
/// Lower is closer. Distances are finite, and may be negative or asymmetric. Two gallery codes can
/// be compared too. A row's result does not depend on the rest of its batch, beyond rounding.
pub trait Metric: Component {
    /// The length of the descriptors that it takes.
    fn input_dim(&self) -> usize;

    /// What the numbers of a code mean.
    fn code_layout(&self) -> &Layout;

    /// One code for each descriptor. By default the code is the descriptor.
    fn encode(&self, descriptors: &Samples<'_>, _side: Side, _cx: &Context) -> Result<Matrix> {
        descriptors.check_dim(self.input_dim())?;
        descriptors.rows().check_finite()?;
        Ok(descriptors.rows().to_matrix())
    }

    /// Writes the distance from the code `query` to each code of `gallery` into `out`.
    fn distances(&self, query: Sample<'_>, gallery: &Samples<'_>, out: &mut [f32]) -> Result<()>;

    /// What callers may assume about the distance.
    fn geometry(&self) -> Geometry {
        Geometry::Opaque
    }

    /// The cameras for which the metric holds a mean, or `None` if codes do not depend on one.
    fn centered_cameras(&self) -> Option<&[CameraId]> {
        None
    }

    /// The same metric with means for the cameras of `descriptors` that have none yet. The codes of
    /// all other cameras stay as they are.
    fn with_camera_means(&self, _descriptors: &TrainingSet<'_>) -> Result<Box<dyn Metric>> {
        Err(Error::new(ErrorKind::Unsupported, "the metric holds no camera means"))
    }
}

impl dyn Metric {
    /// The concrete metric, if it is a `T`.
    pub fn downcast_ref<T: Metric>(&self) -> Option<&T> {
        (self as &dyn Any).downcast_ref()
    }
}

/// Examples of one person and of others, in one layout.
#[derive(Debug, Clone)]
pub struct Feedback<'a> {
    positives: Samples<'a>,
    negatives: Samples<'a>,
}

impl<'a> Feedback<'a> {
    /// Fails unless both sides have finite rows of one length.
    pub fn new(positives: Samples<'a>, negatives: Samples<'a>) -> Result<Self> {
        negatives.check_dim(positives.dim())?;
        for (side, samples) in [("positive", &positives), ("negative", &negatives)] {
            if samples.is_empty() {
                return Err(Error::input(format!("refining needs at least one {side} example")));
            }
            samples.rows().check_finite().map_err(|error| error.at(format!("{side} examples")))?;
        }
        Ok(Self { positives, negatives })
    }

    /// Examples of the person searched for.
    pub fn positives(&self) -> &Samples<'a> {
        &self.positives
    }

    /// Examples of other people.
    pub fn negatives(&self) -> &Samples<'a> {
        &self.negatives
    }
}

/// Learns a model of one person from feedback.
pub trait Refiner: Component {
    /// Fits a scorer that prefers the positives to the negatives.
    fn refine(&self, feedback: &Feedback<'_>, cx: &Context) -> Result<Box<dyn Scorer>>;
}

/// A model of one person.
pub trait Scorer: Component {
    /// One cost for each candidate, in the layout of the feedback. Lower is more alike.
    fn costs(&self, candidates: &Samples<'_>, cx: &Context) -> Result<Vec<f32>>;
}
