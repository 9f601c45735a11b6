//! The texture filters of Gray and Tao (2008).

use std::f64::consts::{PI, TAU};

use crate::pixels::Kernel;

/// Each Schmid filter's σ and τ.
const SCHMID: [(u8, u8); 13] = [
    (2, 1),
    (4, 1),
    (4, 2),
    (6, 1),
    (6, 2),
    (6, 3),
    (8, 1),
    (8, 2),
    (8, 3),
    (10, 1),
    (10, 2),
    (10, 3),
    (10, 4),
];
const SCHMID_REACH: usize = 24;

/// Each pair of Gabor filters' aspect ratio γ, wavelength λ and variance σ².
const GABOR: [(f64, f64, f64); 4] =
    [(0.3, 4.0, 2.0), (0.3, 8.0, 2.0), (0.4, 4.0, 1.0), (0.4, 8.0, 2.0)];

/// 13 rings `cos(π τ r / σ) exp(-r² / 2σ²)`, with mean 0 and absolute values that sum to 1.
pub(super) fn schmid() -> impl Iterator<Item = Kernel> {
    SCHMID.into_iter().map(|(sigma, tau)| {
        let rings = Kernel::new(SCHMID_REACH, SCHMID_REACH, |x, y| {
            let radius = x.hypot(y) / f64::from(sigma);
            (PI * f64::from(tau) * radius).cos() * (-radius * radius / 2.0).exp()
        });
        let mean = rings.sum_of(|weight| weight) / rings.sum_of(|_| 1.0);
        let total = rings.sum_of(|weight| (weight - mean).abs());
        rings.map(|weight| (weight - mean) / total)
    })
}

/// 8 waves `exp(-(u² + γ² v²) / 2σ²) cos(2π u / λ)`, cut at 3 standard deviations. In each pair, u
/// runs across and then down.
pub(super) fn gabor() -> impl Iterator<Item = Kernel> {
    GABOR.into_iter().flat_map(|(aspect, wavelength, variance)| {
        let wave = |u: f64, v: f64| {
            let envelope = (-(u * u + aspect * aspect * v * v) / (2.0 * variance)).exp();
            envelope * (TAU * u / wavelength).cos()
        };
        let [short, long] =
            [1.0, aspect].map(|ratio| (3.0 * variance.sqrt() / ratio).ceil() as usize);
        [Kernel::new(short, long, wave), Kernel::new(long, short, |x, y| wave(y, x))]
    })
}
