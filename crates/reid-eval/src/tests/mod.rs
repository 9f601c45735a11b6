//! Tests through the public API, with the fixtures that they share.

#[cfg(feature = "idf1")]
mod identity;
mod protocols;
mod reranking;
mod scoring;

use std::fmt::Debug;

use reid_core::{Component, Geometry, Label, Labels, Layout, Metric, Result, Sample, Samples};

/// The squared Euclidean distance plus an offset, which may hide its geometry.
#[derive(Debug)]
struct Plain {
    layout: Layout,
    geometry: Geometry,
    offset: f32,
}

impl Plain {
    fn new(dim: usize) -> Self {
        Self { layout: Layout::vector(dim), geometry: Geometry::SquaredEuclidean, offset: 0.0 }
    }

    fn opaque(dim: usize, offset: f32) -> Self {
        Self { geometry: Geometry::Opaque, offset, ..Self::new(dim) }
    }
}

impl Component for Plain {}

impl Metric for Plain {
    fn input_dim(&self) -> usize {
        self.layout.dim()
    }

    fn code_layout(&self) -> &Layout {
        &self.layout
    }

    fn distances(&self, query: Sample<'_>, gallery: &Samples<'_>, out: &mut [f32]) -> Result<()> {
        reid_linalg::squared_distances(query.values(), gallery.rows(), out);
        out.iter_mut().for_each(|distance| *distance += self.offset);
        Ok(())
    }

    fn geometry(&self) -> Geometry {
        self.geometry
    }
}

/// `shots` images of each of `people` from each of `cameras`.
fn grid(people: usize, cameras: &[&str], shots: usize) -> Labels {
    let label = |image: usize| {
        let person = Label::new(format!("p{:03}", image / (cameras.len() * shots)));
        person.with_camera(cameras[image / shots % cameras.len()])
    };
    (0..people * cameras.len() * shots).map(label).collect()
}

/// Labels from words of the form `person` or `person@camera`.
fn labels(words: &str) -> Labels {
    let label = |word: &str| match word.split_once('@') {
        Some((person, camera)) => Label::new(person).with_camera(camera),
        None => Label::new(word),
    };
    words.split_whitespace().map(label).collect()
}

#[track_caller]
fn assert_fails<T: Debug>(result: Result<T>, words: &str) {
    let message = result.unwrap_err().to_string();
    assert!(message.contains(words), "`{message}` lacks `{words}`");
}

fn on_threads<T: Send>(threads: usize, work: impl FnOnce() -> T + Send) -> T {
    rayon::ThreadPoolBuilder::new().num_threads(threads).build().unwrap().install(work)
}
