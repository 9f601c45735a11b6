//! Crops per second for every registered descriptor, on one thread and on two.
//!
//! The crops are drawn people, scaled to VIPeR's 48 × 128 pixels beforehand.

use std::time::Duration;

use criterion::{Criterion, SamplingMode, Throughput, criterion_group, criterion_main};
use rayon::ThreadPoolBuilder;
use reid::data::Scene;
use reid::{Context, Image, Options};

const CROPS: usize = 64;

fn crop(scene: &Scene, person: usize) -> reid::Result<Image> {
    let drawn = scene.draw(person, 0, 0)?;
    let (width, height, pixels) = (drawn.width(), drawn.height(), drawn.rgb().as_chunks().0);
    Image::from_fn(48, 128, |x, y| pixels[y * height / 128 * width + x * width / 48])
}

fn extraction(criterion: &mut Criterion) {
    let scene = Scene::new().with_people(CROPS);
    let crops: Vec<_> = (0..CROPS).map(|person| crop(&scene, person).unwrap()).collect();
    let views: Vec<_> = crops.iter().map(Image::view).collect();
    let (registry, cx) = (reid::registry(), Context::new());

    let mut group = criterion.benchmark_group("extract");
    group.throughput(Throughput::Elements(CROPS as u64));
    group.sampling_mode(SamplingMode::Flat).sample_size(10);
    group.warm_up_time(Duration::from_millis(200)).measurement_time(Duration::from_secs(1));
    for name in registry.extractor_names() {
        let extractor = registry.extractor(name, &Options::new()).unwrap();
        for (label, threads) in [("one-thread", 1), ("two-threads", 2)] {
            let pool = ThreadPoolBuilder::new().num_threads(threads).build().unwrap();
            group.bench_function(format!("{name}/{label}"), |bencher| {
                bencher.iter(|| pool.install(|| extractor.extract(&views, &cx).unwrap()));
            });
        }
    }
    group.finish();
}

criterion_group!(benches, extraction);
criterion_main!(benches);
