//! Uniform local binary patterns (Ojala, Pietikäinen and Mäenpää 2002).

use std::f32::consts::SQRT_2;

use super::vector::{look_up, sized, zeroed};
use super::{Canvas, color, vectorized};

/// The bin of each pattern: no bit set, runs of 1 to 7 bits in 8 rotations, all bits, the rest.
const BIN_OF_PATTERN: [u8; 256] = {
    let mut bins = [58; 256];
    (bins[0], bins[255]) = (0, 57);
    let mut run = 0;
    while run < 56 {
        let (length, rotation) = (run / 8 + 1, run % 8);
        bins[(u8::MAX >> (8 - length)).rotate_right(rotation) as usize] = 1 + run as u8;
        run += 1;
    }
    bins
};

/// Computes patterns of 8 neighbors at radius 1, in reused buffers.
///
/// A bit is set if the neighbor is at least as bright as the center. Diagonal neighbors are
/// interpolated, and all outside the canvas is black. Bins are numbered as in scikit-image's
/// `nri_uniform`.
#[derive(Debug, Default)]
pub(crate) struct Lbp {
    gray: Vec<f32>,
    padded: Vec<f32>,
    patterns: Vec<u8>,
    bins: Vec<u8>,
}

impl Lbp {
    /// The number of bins.
    pub(crate) const BINS: usize = 59;

    /// The bin that each bin becomes when left and right swap.
    pub(crate) fn mirrored_bins() -> [usize; Self::BINS] {
        let bin = |pattern: u8| usize::from(BIN_OF_PATTERN[usize::from(pattern)]);
        let mut mirrored = [0; Self::BINS];
        for pattern in 0..=u8::MAX {
            // Bits run anticlockwise from east, so bit k goes to 4 - k.
            mirrored[bin(pattern)] = bin(pattern.reverse_bits().rotate_right(3));
        }
        mirrored
    }

    /// The bin of each pixel of `canvas`.
    pub(crate) fn bins(&mut self, canvas: &Canvas) -> &[u8] {
        let (width, height) = (canvas.size().width, canvas.size().height);
        color::gray_levels(canvas, color::LUMA_709, &mut self.gray);
        let stride = width + 2;
        let padded = zeroed(&mut self.padded, stride * (height + 2) + 2);
        for (row, gray) in padded[stride..].chunks_mut(stride).zip(self.gray.chunks(width)) {
            row[1..=width].copy_from_slice(gray);
        }
        fill_patterns(padded, stride, sized(&mut self.patterns, stride * height));
        let bins = sized(&mut self.bins, width * height);
        for (bins, patterns) in bins.chunks_mut(width).zip(self.patterns.chunks(stride)) {
            look_up(&BIN_OF_PATTERN, &patterns[..width], bins);
        }
        &self.bins
    }
}

/// Treats the padded image as one long row. Two patterns at the end of each row are meaningless.
fn fill_patterns(padded: &[f32], stride: usize, patterns: &mut [u8]) {
    vectorized(
        #[inline(always)]
        || {
            let len = patterns.len();
            let shifted = |x: usize, y: usize| &padded[y * stride + x..][..len];
            let (north_west, north, north_east) = (shifted(0, 0), shifted(1, 0), shifted(2, 0));
            let (west, center, east) = (shifted(0, 1), shifted(1, 1), shifted(2, 1));
            let (south_west, south, south_east) = (shifted(0, 2), shifted(1, 2), shifted(2, 2));
            for at in 0..len {
                let rise = |neighbor: &[f32]| neighbor[at] - center[at];
                let (e, n, w, s) = (rise(east), rise(north), rise(west), rise(south));
                // Bilinear interpolation on the unit circle, up to a positive factor.
                let diagonal = |sides: f32, corner: &[f32]| sides + (1.0 + SQRT_2) * rise(corner);
                let bit = |rise: f32, place: u32| u32::from(rise >= 0.0) << place;
                let straight = bit(e, 0) | bit(n, 2) | bit(w, 4) | bit(s, 6);
                let upper =
                    bit(diagonal(e + n, north_east), 1) | bit(diagonal(n + w, north_west), 3);
                let lower =
                    bit(diagonal(w + s, south_west), 5) | bit(diagonal(s + e, south_east), 7);
                patterns[at] = (straight | upper | lower) as u8;
            }
        },
    );
}
