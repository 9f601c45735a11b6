//! The mean code of some frames, and how alike two of those are.

use reid_core::{Geometry, Metric, Rows, Sample, Samples};
use reid_linalg::dot;

/// A weighted mean of codes.
#[derive(Debug, Clone, Default, PartialEq)]
pub struct Look {
    pub(crate) mean: Vec<f32>,
    pub(crate) weight: f32,
    length: f32,
    mean_square: f32,
}

impl Look {
    /// One frame.
    pub fn of(code: &[f32]) -> Self {
        let mean_square = dot(code, code);
        Self { mean: code.to_vec(), weight: 1.0, length: mean_square.sqrt(), mean_square }
    }

    /// The same look, counting as this many frames.
    #[must_use]
    pub fn with_weight(self, weight: f32) -> Self {
        Self { weight, ..self }
    }

    /// Takes in the frames of `other`.
    pub fn absorb(&mut self, other: &Self) {
        self.mean.resize(other.mean.len(), 0.0);
        self.weight += other.weight;
        let share = other.weight / self.weight;
        self.mean.iter_mut().zip(&other.mean).for_each(|(own, new)| *own += share * (new - *own));
        self.mean_square += share * (other.mean_square - self.mean_square);
        self.length = dot(&self.mean, &self.mean).sqrt();
    }

    pub(crate) fn pooled<'a>(looks: impl IntoIterator<Item = &'a Self>) -> Self {
        let mut pooled = Self::default();
        looks.into_iter().for_each(|look| pooled.absorb(look));
        pooled
    }
}

/// Compares the looks that one metric's codes make.
#[derive(Debug, Clone, Copy)]
pub struct Gauge<'a> {
    /// Where codes are not points in space, so that only their metric can compare them.
    pub(crate) opaque: Option<&'a dyn Metric>,
}

impl<'a> Gauge<'a> {
    /// The gauge for the gallery codes of `metric`.
    pub fn of(metric: &'a dyn Metric) -> Self {
        Self { opaque: Some(metric).filter(|own| own.geometry() != Geometry::SquaredEuclidean) }
    }

    /// The cosine, or else the negative distance. Only differences of likeness mean something.
    pub(crate) fn likeness(self, a: &Look, b: &Look) -> f32 {
        match self.opaque {
            None => dot(&a.mean, &b.mean) / (a.length * b.length).max(f32::MIN_POSITIVE),
            Some(_) => -self.distance(a, b),
        }
    }

    /// The model's distance between a frame of the one and a frame of the other, on average.
    pub(crate) fn distance(self, a: &Look, b: &Look) -> f32 {
        let Some(metric) = self.opaque else {
            return a.mean_square + b.mean_square - 2.0 * dot(&a.mean, &b.mean);
        };
        let (gallery, mut distance) = (Samples::new(Rows::single(&b.mean)), [0.0]);
        let gallery = gallery.with_layout(metric.code_layout());
        // Looks that their own metric cannot compare match nothing.
        let compared =
            gallery.and_then(|b| metric.distances(Sample::new(&a.mean), &b, &mut distance));
        compared.map_or(1e30, |()| distance[0])
    }

    /// A likeness on a scale without a ceiling, on which the nearest strangers thin out evenly.
    pub(crate) fn stretched(self, likeness: f32) -> f32 {
        if self.opaque.is_some() { likeness } else { -(1.001 - likeness).ln() }
    }
}

/// The mean and the skew of many likenesses, which are nearly all between strangers.
#[derive(Debug, Clone, Copy, Default)]
pub(crate) struct Bulk([f64; 4]);

impl Bulk {
    pub(crate) fn add(&mut self, likeness: f32) {
        let value = f64::from(likeness);
        let powers = [1.0, value, value * value, value * value * value];
        self.0.iter_mut().zip(powers).for_each(|(sum, power)| *sum += power);
    }

    pub(crate) fn mean(self) -> f32 {
        (self.0[1] / self.0[0].max(1.0)) as f32
    }

    pub(crate) fn skew(self) -> f32 {
        let [_, mean, square, cube] = self.0.map(|sum| sum / self.0[0].max(1.0));
        let variance = (square - mean * mean).max(f64::MIN_POSITIVE);
        ((cube - 3.0 * mean * variance - mean.powi(3)) / variance.powf(1.5)).clamp(-9.0, 9.0) as f32
    }
}

/// What frames of one track and what strangers typically reach, which puts likeness on a scale that
/// suits any model.
#[derive(Debug, Clone, Copy)]
pub(crate) struct Norms {
    pub(crate) stranger: f32,
    pub(crate) same_track: f32,
}

impl Norms {
    /// 0 for typical strangers, and 1 for neighbors within a track.
    pub(crate) fn sameness(self, likeness: f32) -> f32 {
        (likeness - self.stranger) / (self.same_track - self.stranger).max(1e-6)
    }
}

pub(crate) fn median(mut values: Vec<f32>) -> Option<f32> {
    let middle = values.len() / 2;
    (!values.is_empty()).then(|| *values.select_nth_unstable_by(middle, f32::total_cmp).1)
}
