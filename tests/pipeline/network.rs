//! A network beside the descriptor. Other extractors stand in for networks.

use reid::data::Site;
use reid::features::{Dense, Fusion};
use reid::metric::{BandedXqda, Euclidean};
use reid::{
    Comparison, Component, Context, Extractor, ImageView, Layout, Matrix, Model, Pipeline, Preset,
    Result,
};

use crate::visitors::noise;
use crate::{images, people, views, with_warnings};

/// Numbers that depend on the pixels and say nothing of the person.
#[derive(Debug)]
struct Useless(Layout);

fn useless() -> Useless {
    Useless(Layout::vector(32))
}

impl Component for Useless {}

impl Extractor for Useless {
    fn layout(&self) -> &Layout {
        &self.0
    }

    fn extract(&self, images: &[ImageView<'_>], _: &Context) -> Result<Matrix> {
        Ok(Matrix::from_fn(images.len(), 32, |row, column| noise((images[row].row(40), column))))
    }
}

#[test]
fn whichever_part_is_useless_gets_no_weight() {
    let dataset = Site::new().with_people(300).with_cameras(2).with_frames(1).dataset().unwrap();
    for ignores_labels in [false, true] {
        let run = |pipeline: Pipeline| {
            let pipeline = if ignores_labels { pipeline.without_labels() } else { pipeline };
            let comparison = Comparison::new(&dataset).with_trials(1).without_baseline();
            let run =
                |cx| comparison.with_context(cx).run(&[pipeline.with_camera_means()]).unwrap();
            let (scores, warnings) = with_warnings(run);
            (scores.first().map().mean(), warnings.contains("does far worse"))
        };
        let good = || Pipeline::new(Fusion::light(), BandedXqda::new());
        let (alone, _) = run(good());
        let (beside_useless, warns) = run(good().with_network(useless()));
        assert!(beside_useless >= alone - 0.01 && warns, "{beside_useless} and {alone}");

        let (joined, warns) =
            run(Pipeline::new(useless(), BandedXqda::new()).with_network(Fusion::light()));
        assert!(joined >= 0.8 * alone && !warns, "{joined} and {alone}");
    }
}

#[test]
fn presets_take_a_network_and_are_saved_with_it() {
    let (dataset, crops) = (people(24), images(&people(2)));
    for preset in [Preset::Descriptive, Preset::Thesis, Preset::Fast] {
        let model = Pipeline::preset(preset).with_network(Dense::color()).train(&dataset).unwrap();
        assert_eq!(model.has_camera_means(), preset != Preset::Descriptive);
        let loaded = Model::from_bytes(&model.to_bytes().unwrap(), &reid::registry()).unwrap();
        assert!(loaded.embed(&views(&crops)).unwrap() == model.embed(&views(&crops)).unwrap());
    }
}

#[test]
fn alone_with_the_plain_distance_the_codes_are_the_networks_output() {
    let pipeline = Pipeline::for_embeddings(Euclidean::new()).with_network(useless());
    let (model, crops) = (pipeline.train(&people(4)).unwrap(), images(&people(2)));
    let output = useless().extract(&views(&crops), &Context::new()).unwrap();
    assert!(model.embed(&views(&crops)).unwrap() == output);
}
