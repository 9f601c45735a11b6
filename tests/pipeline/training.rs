use reid::{
    CancelToken, Comparison, Context, ErrorKind, Labels, Model, Pipeline, Preset, Role, Samples,
    Side,
};

use crate::{images, people, views, with_warnings};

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

#[test]
fn training_saves_the_model_that_evaluation_measured() {
    let dataset = people(100);
    let labels = dataset.labels();
    let role = |image: usize| match labels.people()[image] {
        ..60 => Role::Train,
        _ if labels.cameras()[image] == labels.cameras()[0] => Role::Query,
        _ => Role::Gallery,
    };
    let with_role = |image: usize| labels.as_slice()[image].clone().with_role(role(image));
    let split = dataset.clone().with_labels((0..labels.len()).map(with_role).collect()).unwrap();
    let pipeline = Pipeline::preset(Preset::Fast);
    let model = pipeline.train(&split).unwrap();
    assert!(model.calibration().is_some());
    let uncalibrated = pipeline.clone().with_calibration_share(0.0).train(&split).unwrap();
    assert_eq!(model.fingerprint(), uncalibrated.fingerprint());

    let cx = Context::new();
    let [queries, gallery] = [Role::Query, Role::Gallery].map(|wanted| {
        let part =
            dataset.select(&Vec::from_iter((0..labels.len()).filter(|&at| role(at) == wanted)));
        model.embed_dataset(&part, Side::Gallery, &cx).unwrap()
    });
    let distances = model.distances(&Samples::new(&queries), &Samples::new(&gallery), &cx).unwrap();
    let precisions = distances.iter().enumerate().map(|(person, row)| {
        1.0 / row.iter().filter(|&&distance| distance <= row[person]).count() as f64
    });
    let scores = Comparison::new(&split).without_baseline().run(&[pipeline]).unwrap();
    let measured = scores.entries()[0].evaluation().map().mean();
    assert!(measured < 1.0);
    approx::assert_abs_diff_eq!(precisions.sum::<f64>() / 40.0, measured, epsilon = 1e-6);
}

#[test]
fn a_skipped_calibration_is_said() {
    let train = |cx| Pipeline::preset(Preset::Thesis).with_context(cx).train(&people(20)).unwrap();
    assert!(with_warnings(train).1.contains("takes 60 people, and there are 20"));
}

#[test]
fn many_repeated_frames_rank_as_well_as_one_of_each() {
    let dataset = people(30);
    let repeated = dataset.select(&Vec::from_iter((0..20 * 60).map(|row| row % 60)));
    let strangers = images(&reid::data::Scene::new().with_people(90).dataset().unwrap());
    let found = |training| {
        let model = Pipeline::preset(Preset::Fast).train(training).unwrap();
        let codes = model.embed(&views(&strangers[60..])).unwrap();
        let codes = Samples::new(&codes);
        let distances = model.distances(&codes, &codes, &Context::new()).unwrap();
        let is_first = |&query: &usize| {
            let row = distances.row(query);
            (1..120).step_by(2).all(|other| row[other] >= row[query + 1])
        };
        (0..120).step_by(2).filter(is_first).count()
    };
    let (once, often) = (found(&dataset), found(&repeated));
    assert!(once > 15 && often + 4 >= once, "{once} and {often}");
}
