use reid::{CancelToken, Context, ErrorKind, Labels, Model, Pipeline, Preset, Role};

use crate::{images, people, views};

#[test]
fn one_seed_gives_the_same_model_on_any_number_of_threads() {
    let dataset = people(30);
    for preset in [Preset::Thesis, Preset::default()] {
        let on = |threads| {
            let pool = rayon::ThreadPoolBuilder::new().num_threads(threads).build().unwrap();
            pool.install(|| Pipeline::preset(preset).train(&dataset).unwrap().to_bytes().unwrap())
        };
        assert!(on(1) == on(3), "{preset}");
    }
}

#[test]
fn a_code_does_not_depend_on_its_batch() {
    let dataset = people(20);
    let model = Pipeline::preset(Preset::default()).train(&dataset).unwrap();
    let crops = images(&dataset);
    let together = model.embed(&views(&crops)).unwrap();
    let alone = model.embed(&[crops[7].view()]).unwrap();
    let largest = alone.as_slice().iter().fold(0.0, |largest, value| value.abs().max(largest));
    approx::assert_abs_diff_eq!(alone.row(0), together.row(7), epsilon = 1e-4 * largest);
}

#[test]
fn only_the_training_part_of_a_fixed_split_is_fitted() {
    let dataset = people(20);
    let trains = |image: &usize| dataset.labels().people()[*image] < 12;
    let role = |image| if trains(&image) { Role::Train } else { Role::Gallery };
    let labels = dataset.labels().as_slice().iter().enumerate();
    let labels: Labels =
        labels.map(|(image, label)| label.clone().with_role(role(image))).collect();
    let training: Vec<usize> = (0..dataset.len()).filter(trains).collect();

    let fingerprint = |data| Pipeline::preset(Preset::Thesis).train(&data).unwrap().fingerprint();
    let split = dataset.clone().with_labels(labels).unwrap();
    assert_eq!(fingerprint(split), fingerprint(dataset.select(&training)));
}

#[test]
fn training_can_be_cancelled() {
    let token = CancelToken::new();
    let cx = Context::new().with_cancel_token(token.clone()).with_observer(move |_| token.cancel());
    let error = Pipeline::preset(Preset::Thesis).with_context(cx).train(&people(20)).unwrap_err();
    assert_eq!(error.kind(), ErrorKind::Cancelled);
}

#[test]
fn a_pipeline_says_what_it_needs() {
    assert!(Pipeline::preset(Preset::Descriptive).untrained().is_ok());
    let error = Pipeline::preset(Preset::Thesis).untrained().unwrap_err();
    assert!(error.to_string().contains("must be trained"), "{error}");

    let crops = images(&people(2));
    let error = Model::for_embeddings("osnet", 8).unwrap().embed(&views(&crops)).unwrap_err();
    assert!(error.to_string().contains("cannot take images"), "{error}");
}
