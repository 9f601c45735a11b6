//! Judges a pair by itself, where there are too few others to compare it with.

use reid_core::Result;

use super::look::{Gauge, Look, Norms};

/// The share of strangers that may match where a pair has to be judged by its distance alone.
pub const FALSE_MATCH_RATE: f64 = 0.05;

/// The sameness from which an uncalibrated model takes two looks for one person.
const PLAIN_SAMENESS: f32 = 0.85;

/// One unit of a margin, as a share of the threshold or of sameness.
const UNIT: f32 = 0.1;

/// What makes two looks plainly one person.
#[derive(Debug, Clone, Copy)]
pub(super) enum Plain {
    /// The model's calibration gives a distance.
    Within(f32),
    /// They are about as alike as frames of one track.
    AsOneTrack(Norms),
}

impl Plain {
    pub(super) fn of(threshold: Option<f32>, norms: Option<Norms>) -> Option<Self> {
        threshold.map(Self::Within).or(norms.map(Self::AsOneTrack))
    }

    /// Positive if they are, in about the units of time's evidence.
    pub(super) fn margin(self, gauge: Gauge<'_>, a: &Look, b: &Look) -> Result<f32> {
        let lead = match self {
            Self::Within(threshold) => {
                (threshold - gauge.distance(a, b)?) / threshold.abs().max(1e-9)
            }
            Self::AsOneTrack(norms) => norms.sameness(gauge.likeness(a, b)?) - PLAIN_SAMENESS,
        };
        Ok(lead / UNIT)
    }
}
