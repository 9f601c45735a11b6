//! Runs a network's trunk, the convolutions from its input on, with vector kernels of our own.
//!
//! RTen keeps each channel of a map as a plane, which suits neither depthwise convolutions nor the
//! thin layers of light networks. Here a pixel's channels lie together, in whole vectors. The trunk
//! ends where an operator is not handled here, and RTen runs the rest of the graph.

mod builder;
mod kernels;
mod lowering;
mod memory;
mod view;
mod window;

use std::mem;

use pulp::{Arch, Simd, WithSimd};

use crate::graph::{Graph, Input};
use builder::{Builder, Step};
use lowering::Lowering;
pub(super) use memory::Memory;
use memory::{Aligned, Slots};
use view::View;

pub(super) struct Trunk {
    arch: Arch,
    steps: Vec<Step>,
    /// The numbers in each buffer. The first buffer is the input.
    lengths: Vec<usize>,
    slots: Slots,
    outputs: Vec<View>,
}

impl Trunk {
    /// The trunk of `graph`, and the rest, which takes the trunk's outputs.
    pub(super) fn split(graph: &Graph, input: &Input) -> Option<(Self, Graph)> {
        let (arch, [batch, shape @ ..]) = (Arch::new(), input.shape());
        let lanes = arch.dispatch(CountLanes);
        if batch != 1 || lanes == 1 {
            return None;
        }
        let (builder, images) = Builder::new(lanes, shape);
        let lowered = Lowering::new(graph, builder, images)?.run();
        let (Builder { steps, lengths, .. }, maps) = (lowered.builder, lowered.outputs);
        if steps.is_empty() {
            return None;
        }
        let shapes = Vec::from_iter(maps.iter().map(|(name, map)| (*name, map.batch_shape())));
        let outputs = Vec::from_iter(maps.iter().map(|(_, map)| *map));
        let slots = Slots::assign(&steps, &lengths, &outputs);
        Some((Self { arch, steps, lengths, slots, outputs }, graph.tail(&lowered.done, &shapes)))
    }

    pub(super) fn output_shapes(&self) -> Vec<[usize; 4]> {
        self.outputs.iter().map(View::batch_shape).collect()
    }

    /// The outputs, in ONNX's order of axes.
    pub(super) fn run(&self, input: &[f32], memory: &mut Memory) -> Vec<Vec<f32>> {
        let (memory, slot) = (self.slots.fit(memory), |buffer| self.slots.of(buffer));
        memory[slot(0)][..input.len()].copy_from_slice(input);
        for Step { kernel, reads, writes } in &self.steps {
            let mut output: Aligned = mem::take(&mut memory[slot(*writes)]);
            let inputs = [0, 1].map(|at| match reads.get(at) {
                Some(&buffer) => &memory[slot(buffer)][..self.lengths[buffer]],
                None => &[],
            });
            kernel.run(self.arch, inputs, &mut output[..self.lengths[*writes]]);
            memory[slot(*writes)] = output;
        }
        self.outputs.iter().map(|map| map.planes(&memory[slot(map.buffer)])).collect()
    }
}

struct CountLanes;

impl WithSimd for CountLanes {
    type Output = usize;

    fn with_simd<S: Simd>(self, _: S) -> usize {
        S::F32_LANES
    }
}
