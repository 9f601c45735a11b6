//! The presets on generated people, in shapes of data that the benchmarks do not have.

use reid::data::Scene;
use reid::features::{Dense, Fusion};
use reid::metric::{BandedXqda, CameraPairs, Chain, Ensemble, Kissme, Pca, PerBand, UnitLength};
use reid::{
    Comparison, Context, Dataset, Extractor, Image, Label, MetricLearner, Model, Pipeline, Preset,
    Samples, TrainingSet,
};

use crate::{PRESETS, map, twenty_train};

/// Each preset must beat the plain distance between descriptors, which is the last entry.
fn assert_training_helps(dataset: &Dataset, presets: &[Preset]) {
    let pipelines: Vec<_> = presets.iter().copied().map(Pipeline::preset).collect();
    let scores = Comparison::new(dataset).with_trials(3).run(&pipelines).unwrap();
    let (baseline, trained) = scores.entries().split_last().unwrap();
    assert!(trained.iter().all(|entry| map(entry) > map(baseline)), "{scores}");
}

#[test]
fn twenty_training_people_are_enough() {
    assert_training_helps(
        &twenty_train(&Scene::new().with_people(220).dataset().unwrap()),
        &PRESETS,
    );
}

#[test]
fn one_camera_is_enough() {
    let scene = Scene::new().with_people(40).with_cameras(1).with_shots(3);
    assert_training_helps(&scene.dataset().unwrap(), &[Preset::Fast]);
}

#[test]
fn cameras_need_no_names() {
    let dataset = Scene::new().with_people(40).with_cameras(3).dataset().unwrap();
    let labels =
        dataset.labels().as_slice().iter().map(|label| Label::new(label.person())).collect();
    assert_training_helps(&dataset.with_labels(labels).unwrap(), &[Preset::Fast]);
}

#[test]
fn six_cameras_take_several_shots() {
    let scene = Scene::new().with_people(40).with_cameras(6).with_shots(2);
    assert_training_helps(&scene.dataset().unwrap(), &[Preset::Balanced]);
}

/// People in two colors, side by side. If `turns`, the second camera sees them from behind.
fn two_tone(turns: bool) -> Dataset {
    let color = |index: usize| [index % 2, index / 2 % 2, index / 4].map(|on| 40 + 170 * on as u8);
    let outfits = (0..8).flat_map(|left| (0..8).map(move |right| (left, right)));
    let outfits = outfits.filter(|&(left, right)| if turns { left < right } else { left != right });
    let (mut images, mut labels) = (Vec::new(), Vec::new());
    for (person, (left, right)) in outfits.enumerate() {
        for camera in 0..2 {
            let is_turned = turns && (person + camera).is_multiple_of(2);
            let paint = |x: usize, y: usize| {
                let noise = ((x * 7 + y * 13) * (person * 2 + camera + 3) % 17) as u8;
                color(if (x < 24) == is_turned { right } else { left }).map(|level| level + noise)
            };
            images.push(Image::from_fn(48, 128, paint).unwrap());
            labels.push(Label::new(person.to_string()).with_camera(camera.to_string()));
        }
    }
    Dataset::from_images(images, labels.into_iter().collect()).unwrap()
}

#[test]
fn mirroring_is_dropped_where_left_and_right_tell_people_apart() {
    let train = |turns| Pipeline::preset(Preset::Fast).train(&two_tone(turns)).unwrap();
    assert!(train(true).averages_mirror_image());
    assert!(!train(false).averages_mirror_image());
}

#[test]
fn a_wrapped_learner_drops_mirroring_too() {
    for turns in [true, false] {
        let learners: [Box<dyn MetricLearner>; 5] = [
            Box::new(CameraPairs::new(BandedXqda::new())),
            Box::new(Chain::new(Pca::new(40), BandedXqda::new())),
            Box::new(Chain::new(BandedXqda::new(), UnitLength::new())),
            Box::new(Ensemble::new().with_member(BandedXqda::new(), 1.0)),
            Box::new(PerBand::new(BandedXqda::new())),
        ];
        let dataset = two_tone(turns);
        let mirrors = learners.map(|learner| {
            Pipeline::new(Fusion::light(), learner).train(&dataset).unwrap().averages_mirror_image()
        });
        assert_eq!(mirrors, [turns; 5]);
    }
}

#[test]
fn training_on_descriptors_drops_mirroring_too() {
    for turns in [true, false] {
        let (dataset, fusion, cx) = (two_tone(turns), Fusion::light(), Context::new());
        let images = dataset.load(&Vec::from_iter(0..dataset.len()), &cx).unwrap();
        let rows = fusion.extract(&Vec::from_iter(images.iter().map(Image::view)), &cx).unwrap();
        let samples = Samples::new(&rows).with_layout(fusion.layout()).unwrap();
        let data = TrainingSet::new(samples, dataset.labels().people()).unwrap();
        let model = Pipeline::new(fusion, BandedXqda::new()).train_samples(&data).unwrap();
        assert_eq!(model.averages_mirror_image(), turns);
    }
}

#[test]
fn a_saved_preset_gives_the_same_codes_to_a_crop_and_its_mirror_image() {
    let dataset = two_tone(true);
    let model = Pipeline::preset(Preset::Fast).train(&dataset).unwrap();
    let folder = tempfile::tempdir().unwrap();
    model.save(folder.path().join("model")).unwrap();
    let loaded = Model::load(folder.path().join("model")).unwrap();

    let crop = Scene::new().draw(0, 0, 0).unwrap();
    let codes = loaded.embed(&[crop.view(), crop.clone().mirrored().view()]).unwrap();
    assert_eq!(codes, model.embed(&[crop.view(), crop.clone().mirrored().view()]).unwrap());
    assert!(codes.row(0).iter().zip(codes.row(1)).all(|(a, b)| (a - b).abs() < 0.01));
}

#[test]
fn camera_pairs_do_no_worse_than_a_shared_metric_under_24_cameras() {
    let dataset = Scene::new().with_people(60).with_cameras(24).dataset().unwrap();
    let pipelines = [
        Pipeline::new(Dense::color(), Kissme::new()).with_pca(40),
        Pipeline::new(Dense::color(), CameraPairs::new(Kissme::new())).with_pca(40),
        Pipeline::new(Fusion::light(), BandedXqda::new()),
        Pipeline::new(Fusion::light(), CameraPairs::new(BandedXqda::new())),
    ];
    let scores =
        Comparison::new(&dataset).with_trials(3).without_baseline().run(&pipelines).unwrap();
    let [weak, weak_paired, strong, strong_paired] = scores.entries() else { panic!("{scores}") };
    assert!(map(weak_paired) > map(weak) && map(strong_paired) >= map(strong), "{scores}");
}
