//! The second stage of a search: one query against 316 prepared candidates.

use criterion::{Criterion, criterion_group, criterion_main};
use reid::data::Scene;
use reid::two_stage::TwoStage;
use reid::{Context, Image, Pipeline, Preset, Query};

const CANDIDATES: usize = 316;

fn refining(criterion: &mut Criterion) {
    let (scene, cx) = (Scene::new().with_tracks(true), Context::new());
    let draw = |person, camera, moment| scene.draw(person, camera, moment).unwrap();
    let crops: Vec<_> = (0..CANDIDATES).map(|person| draw(person, 1, 0)).collect();
    let track: Vec<_> = (0..32).map(|moment| draw(0, 0, moment)).collect();
    let model = Pipeline::preset(Preset::Descriptive).untrained().unwrap();
    let prepare = || {
        let keyed =
            crops.iter().enumerate().map(|(at, crop)| (at.to_string(), Query::new(crop.view())));
        TwoStage::new().prepare(&model, keyed, &cx).unwrap()
    };
    let candidates = prepare();
    let search = |frames: &[Image]| {
        let query = Query::track(frames);
        candidates.search(&query, &cx).unwrap()
    };

    let mut group = criterion.benchmark_group("316 candidates");
    group.sample_size(20);
    group.bench_function("prepare", |bencher| bencher.iter(prepare));
    group.bench_function("first stage", |bencher| bencher.iter(|| search(&track[..1])));
    for (name, search) in
        [("refine a crop", search(&track[..1])), ("refine a track", search(&track))]
    {
        group.bench_function(name, |bencher| bencher.iter(|| search.refine(&cx).unwrap()));
    }
    group.finish();
}

criterion_group!(benches, refining);
criterion_main!(benches);
