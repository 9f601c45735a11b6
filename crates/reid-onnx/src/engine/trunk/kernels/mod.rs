//! The work of one step.
//!
//! Whatever uses vector instructions must be inlined into [`WithSimd::with_simd`], which alone is
//! compiled for them. So there are plain loops here, and no closures.

mod dense;
mod elementwise;
mod sliding;

use pulp::{Arch, Simd, WithSimd};

use super::view::View;
pub(super) use dense::Dense;
pub(super) use elementwise::{Activation, Arithmetic};
pub(super) use sliding::{Depthwise, Sliding};

/// The pixels that are computed together. With two vectors each, they fill AVX2's registers.
const TILE: usize = 6;

pub(super) enum Kernel {
    Fill(f32),
    Copy {
        from: View,
        to: View,
    },
    Dense(Dense),
    Depthwise(Depthwise),
    MaxPool(Sliding),
    Mean,
    Combine(Arithmetic),
    /// Changes the output in place.
    Activate(Activation),
}

impl Kernel {
    pub(super) fn run(&self, arch: Arch, inputs: [&[f32]; 2], output: &mut [f32]) {
        arch.dispatch(Call { kernel: self, inputs, output });
    }
}

struct Call<'a> {
    kernel: &'a Kernel,
    inputs: [&'a [f32]; 2],
    output: &'a mut [f32],
}

impl WithSimd for Call<'_> {
    type Output = ();

    #[inline(always)]
    fn with_simd<S: Simd>(self, simd: S) {
        let Self { kernel, inputs: [input, other], output } = self;
        let (first, second) = (S::as_simd_f32s(input).0, S::as_simd_f32s(other).0);
        let vectors = S::as_mut_simd_f32s(output).0;
        match kernel {
            Kernel::Fill(level) => output.fill(*level),
            Kernel::Copy { from, to } => from.copy(input, to, output),
            Kernel::Dense(dense) => dense.run(simd, input, vectors),
            Kernel::Depthwise(depthwise) => depthwise.run(simd, first, vectors),
            Kernel::MaxPool(sliding) => sliding.maximum(simd, first, vectors),
            Kernel::Mean => elementwise::mean(simd, first, vectors),
            Kernel::Combine(arithmetic) => arithmetic.run(simd, first, second, vectors),
            Kernel::Activate(activation) => activation.run(simd, vectors),
        }
    }
}

/// The origins of the windows, a tile at a time. The last tile is filled up with the first window.
fn tiles(origins: impl Iterator<Item = usize>) -> Vec<[usize; TILE]> {
    let mut origins = Vec::from_iter(origins);
    origins.resize(origins.len().next_multiple_of(TILE), origins[0]);
    origins.as_chunks().0.to_vec()
}
