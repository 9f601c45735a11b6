//! Runs many learners on one descriptor, sharing the extraction and each trial's PCA.

use reid::eval::{Evaluation, LearnerMethod, Method};
use reid::features::Concat;
use reid::metric::{Chain, Mcml, Mlr, Pca};
use reid::{
    Context, Dataset, Extractor, Image, Matrix, MetricLearner, Options, Result, Samples, Side,
    TrainingSet,
};

use super::data::Source;

/// The name under which MLR followed by MCML is run.
pub const REVERSED_CML: &str = "mlr, then mcml";

/// A descriptor and its reduction.
pub struct Setup {
    extractor: Box<dyn Extractor>,
    pca: Option<usize>,
}

impl Setup {
    pub fn new(extractor: impl Extractor, pca: Option<usize>) -> Self {
        Self { extractor: Box::new(extractor), pca }
    }

    /// Descriptors by their registered names. With `+` they are joined, each at unit length.
    pub fn named(features: &str, pca: Option<usize>) -> Result<Self> {
        let extractor = |name| reid::registry().extractor(name, &Options::new());
        Ok(match features.split_once('+') {
            Some((first, second)) => Self::new(
                Concat::new().with(extractor(first)?, 1.0).with(extractor(second)?, 1.0),
                pca,
            ),
            None => Self::new(extractor(features)?, pca),
        })
    }

    /// One evaluation for each of `learners`, with its default parameters.
    pub fn evaluate(&self, source: &Source<'_>, learners: &[&str]) -> Result<Vec<Evaluation>> {
        let cx = Context::new();
        let descriptors = self.describe(source.dataset, &cx)?;
        let all = Samples::new(&descriptors).with_layout(self.extractor.layout())?;
        let mut scores = vec![Vec::new(); learners.len()];
        for trial in source.plan().trials(source.dataset.labels(), &cx)? {
            let reduce = |dim| {
                let training = descriptors.view().select(trial.train().indices());
                let pca =
                    Pca::new(dim).fit(&TrainingSet::unlabeled(Samples::new(&training))?, &cx)?;
                pca.encode(&all, Side::Gallery, &cx)
            };
            let reduced = self.pca.map(reduce).transpose()?;
            let inputs = reduced.as_ref().map_or(all.clone(), Samples::new);
            for (&name, scores) in learners.iter().zip(&mut scores) {
                let outcome = LearnerMethod::new(inputs.clone(), &learner(name)?).run(&trial, &cx);
                scores.push(trial.score(&outcome.map_err(|error| error.at(name))?, &cx)?);
            }
        }
        scores.into_iter().map(|scores| Evaluation::new(source.protocol, scores)).collect()
    }

    fn describe(&self, dataset: &Dataset, cx: &Context) -> Result<Matrix> {
        let mut descriptors = Matrix::zeros(0, self.extractor.layout().dim());
        for batch in (0..dataset.len()).collect::<Vec<_>>().chunks(512) {
            let images = dataset.load(batch, cx)?;
            let views: Vec<_> = images.iter().map(Image::view).collect();
            descriptors.append(self.extractor.extract(&views, cx)?.view())?;
        }
        Ok(descriptors)
    }
}

fn learner(name: &str) -> Result<Box<dyn MetricLearner>> {
    match name {
        REVERSED_CML => Ok(Box::new(Chain::new(Mlr::new(), Mcml::new()))),
        _ => reid::registry().learner(name, &Options::new()),
    }
}
