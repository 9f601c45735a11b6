//! A component says what it needs through its trait, however it is wrapped or named.

use reid::features::{Dch, Fusion};
use reid::metric::{BandedXqda, Bhattacharyya, Euclidean};
use reid::{
    Block, Comparison, Component, Context, Extractor, ImageView, Layout, Matrix, Metric,
    MetricLearner, Needs, Pipeline, Result, TrainingSet,
};

use crate::people;

#[derive(Debug)]
struct Mirroring;

impl Component for Mirroring {}

impl MetricLearner for Mirroring {
    fn needs(&self) -> Needs {
        Needs::new().with_mirroring()
    }

    fn fit(&self, data: &TrainingSet<'_>, cx: &Context) -> Result<Box<dyn Metric>> {
        Euclidean::new().fit(data, cx)
    }
}

/// Three positive numbers that ask to be centered, with any claim about mirroring.
#[derive(Debug)]
struct Claims(Layout, Vec<usize>);

fn claims(columns: &[usize]) -> Claims {
    Claims(Layout::new([Block::vector(3).with_centered_length(1.0)]), columns.to_vec())
}

impl Component for Claims {}

impl Extractor for Claims {
    fn layout(&self) -> &Layout {
        &self.0
    }

    fn extract(&self, images: &[ImageView<'_>], _: &Context) -> Result<Matrix> {
        Ok(Matrix::from_fn(images.len(), 3, |row, column| (1 + row * column) as f32))
    }

    fn mirrored_columns(&self) -> Option<&[usize]> {
        Some(&self.1)
    }
}

#[test]
fn any_learner_can_mirror_with_or_without_pca() {
    let mirrors = |pipeline: Pipeline| pipeline.train(&people(10)).unwrap().averages_mirror_image();
    assert!(mirrors(Pipeline::new(Fusion::light(), Mirroring)));
    assert!(mirrors(Pipeline::new(Fusion::light(), BandedXqda::new()).with_pca(8)));
    assert!(!mirrors(Pipeline::new(Fusion::light(), Euclidean::new())));
}

#[test]
fn mirrored_columns_must_be_swaps_of_the_descriptors_own() {
    let train = |columns| Pipeline::new(claims(columns), Mirroring).train(&people(4));
    assert!(train(&[2, 1, 0]).is_ok());
    for columns in [&[][..], &[1, 0], &[0, 1, 7], &[1, 2, 0], &[0, 0, 2], &[0, 1, 2, 3]] {
        let error = train(columns).unwrap_err().to_string();
        assert!(error.contains("mirrored_columns"), "{error}");
    }
}

#[test]
fn histograms_stay_uncentered_for_a_boxed_learner_too() {
    let boxed: Box<dyn MetricLearner> = Box::new(Bhattacharyya::new());
    let state =
        |pipeline: Pipeline| pipeline.train(&people(4)).unwrap().metric().to_state().unwrap();
    assert_eq!(
        state(Pipeline::new(claims(&[0, 1, 2]), boxed)),
        state(Pipeline::new(claims(&[0, 1, 2]), Bhattacharyya::new()))
    );
}

#[test]
fn a_name_changes_no_result() {
    let pipeline = Pipeline::new(Dch::new(), Mirroring).with_name("boosted");
    let scores = Comparison::new(&people(8)).with_trials(1).run(&[pipeline]).unwrap();
    assert_eq!(
        Vec::from_iter(scores.entries().iter().map(|entry| entry.name())),
        ["boosted", "euclidean"]
    );
}
