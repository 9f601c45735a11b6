//! The random choices of a scene.

use std::ops::Range;

use reid_linalg::Rng;

use super::canvas::{Color, color, lit};

/// What a run of choices is about. Each subject has its own stream, so a person looks the same
/// whatever else is drawn.
#[derive(Debug, Clone, Copy)]
pub(super) enum Subject {
    Site,
    Person,
    Camera,
    Sighting,
    Frame,
    PasserBy,
}

pub(super) struct Dice(Rng);

impl Dice {
    pub(super) fn new(seed: u64, subject: Subject, numbers: &[usize]) -> Self {
        let absorb = |hash: u64, &number: &usize| {
            (hash.rotate_left(23) ^ number as u64).wrapping_mul(0x9E37_79B9_7F4A_7C15)
        };
        let start = absorb(1, &(subject as usize));
        Self(Rng::stream(seed, numbers.iter().fold(start, absorb)))
    }

    pub(super) fn bits(&mut self) -> u64 {
        self.0.bits()
    }

    pub(super) fn between(&mut self, range: Range<f32>) -> f32 {
        self.0.uniform(range.start.into()..range.end.into()) as f32
    }

    /// A number within `reach` of 0, more often near it.
    pub(super) fn spread(&mut self, reach: f32) -> f32 {
        self.between(0.0..reach) - self.between(0.0..reach)
    }

    pub(super) fn chance(&mut self, probability: f64) -> bool {
        self.0.chance(probability)
    }

    pub(super) fn pick<T: Copy>(&mut self, choices: &[T]) -> T {
        choices[self.0.below(choices.len())]
    }

    /// One of the colors, a little lighter or darker and a little off its hue.
    pub(super) fn dye(&mut self, palette: &[u32]) -> Color {
        let mut dye = lit(color(self.pick(palette)), 1.0 + self.spread(0.25));
        for level in &mut dye[..3] {
            *level *= 1.0 + self.spread(0.08);
        }
        dye
    }
}
