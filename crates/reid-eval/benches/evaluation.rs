//! Scoring and re-ranking at the size of Market-1501, on synthetic codes.

#![allow(missing_docs)]

use std::hint::black_box;
use std::time::Duration;

use criterion::{Criterion, SamplingMode, criterion_group, criterion_main};
use reid_core::{
    Component, Context, Geometry, Label, Labels, Layout, Matrix, Metric, Result, Sample, Samples,
};
use reid_eval::{Reranker, score_distances};
use reid_linalg::{Rng, distance_matrix, squared_distances};

const QUERIES: usize = 3368;
const GALLERY: usize = 15_913;
/// With six cameras, this leaves about 15 matches for each query.
const PEOPLE: usize = 883;
const DIM: usize = 128;

#[derive(Debug)]
struct Euclidean(Layout);

impl Component for Euclidean {}

impl Metric for Euclidean {
    fn input_dim(&self) -> usize {
        self.0.dim()
    }

    fn code_layout(&self) -> &Layout {
        &self.0
    }

    fn distances(&self, query: Sample<'_>, gallery: &Samples<'_>, out: &mut [f32]) -> Result<()> {
        squared_distances(query.values(), gallery.rows(), out);
        Ok(())
    }

    fn geometry(&self) -> Geometry {
        Geometry::SquaredEuclidean
    }
}

fn labels(count: usize) -> Labels {
    let label = |at| Label::new(format!("{}", at % PEOPLE)).with_camera(format!("{}", at % 6));
    (0..count).map(label).collect()
}

fn scoring(criterion: &mut Criterion) {
    let (queries, gallery, cx) = (labels(QUERIES), labels(GALLERY), Context::new());
    let mut group = criterion.benchmark_group("scoring");
    group.sampling_mode(SamplingMode::Flat);
    // Matches that rank anywhere are the worst case; a trained metric puts them near the front.
    for (name, reach) in [("matches anywhere", 1.0), ("matches in the first percent", 0.01)] {
        let mut distances = None;
        group.bench_function(name, |bencher| {
            let distances = &*distances.get_or_insert_with(|| {
                let mut rng = Rng::new(1);
                Matrix::from_fn(QUERIES, GALLERY, |query, image| {
                    let is_match = query % PEOPLE == image % PEOPLE;
                    rng.uniform(0.0..if is_match { reach } else { 1.0 }) as f32
                })
            });
            bencher
                .iter(|| score_distances(black_box(distances), &queries, &gallery, &cx).unwrap());
        });
    }
}

fn reranking(criterion: &mut Criterion) {
    let (metric, cx, mut rng) = (Euclidean(Layout::vector(DIM)), Context::new(), Rng::new(2));
    let centers = Matrix::from_fn(PEOPLE, DIM, |_, _| rng.normal() as f32);
    let codes = Matrix::from_fn(QUERIES + GALLERY, DIM, |row, column| {
        centers.row(row % PEOPLE)[column] + 1.6 * rng.normal() as f32
    });
    let all = Samples::new(&codes);
    let (queries, gallery) = (all.slice(0..QUERIES), all.slice(QUERIES..all.len()));
    let mut group = criterion.benchmark_group("re-ranking");
    group.sampling_mode(SamplingMode::Flat);
    let blocks = || (0..all.len()).step_by(192).map(|at| all.slice(at..all.len().min(at + 192)));
    group.bench_function("all pairs by the metric", |bencher| {
        let pass = |block| drop(black_box(distance_matrix(&metric, &block, &all, &cx)));
        bencher.iter(|| blocks().for_each(pass));
    });
    group.bench_function("all pairs as bare products", |bencher| {
        let product =
            |block: Samples<'_>| reid_linalg::multiply_transposed(block.rows(), all.rows());
        bencher.iter(|| blocks().for_each(|block| drop(black_box(product(block)))));
    });
    for reranker in Reranker::ALL {
        group.bench_function(reranker.name(), |bencher| {
            bencher.iter(|| reranker.rerank(&metric, &queries, &gallery, &cx).unwrap());
        });
    }
}

criterion_group! {
    name = benches;
    config = Criterion::default().sample_size(10).warm_up_time(Duration::from_millis(200));
    targets = scoring, reranking
}
criterion_main!(benches);
