//! Crops a second from pixels to codes, on one core: `cargo bench -p reid-workspace --bench presets`.

use std::time::Duration;

use criterion::{Criterion, Throughput, criterion_group, criterion_main};
use reid::data::Scene;
use reid::{Context, Image, Pipeline, Preset};

/// As many as train on VIPeR, so that the codes have their usual length.
const PEOPLE: usize = 316;

fn embedding(criterion: &mut Criterion) {
    let dataset = Scene::new().with_people(PEOPLE).dataset().unwrap();
    let images = dataset.load(&Vec::from_iter(0..64), &Context::new()).unwrap();
    let crops: Vec<_> = images.iter().map(Image::view).collect();
    let one_core = rayon::ThreadPoolBuilder::new().num_threads(1).build().unwrap();

    let mut group = criterion.benchmark_group("presets");
    group.sample_size(10).warm_up_time(Duration::from_millis(500));
    group.measurement_time(Duration::from_secs(3));
    for preset in [Preset::Fast, Preset::Balanced, Preset::Accurate] {
        let model = Pipeline::preset(preset).train(&dataset).unwrap();
        for batch in [&crops[..], &crops[..1]] {
            group.throughput(Throughput::Elements(batch.len() as u64));
            group.bench_function(format!("{preset}/batch of {}", batch.len()), |bencher| {
                bencher.iter(|| one_core.install(|| model.embed(batch).unwrap()));
            });
        }
    }
    group.finish();
}

criterion_group!(benches, embedding);
criterion_main!(benches);
