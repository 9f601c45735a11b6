//! The memory that a trunk runs in. Buffers whose lives do not overlap share a slot of it, so that
//! the work stays in the processor's cache.

use std::ops::{Deref, DerefMut};

use super::builder::Step;
use super::view::View;

const CACHE_LINE: usize = 64;

/// Numbers that start on a cache line, so that no vector lies across two.
#[derive(Default)]
pub(super) struct Aligned {
    numbers: Vec<f32>,
    start: usize,
}

impl Aligned {
    pub(super) fn zeros(length: usize) -> Self {
        let spare = CACHE_LINE / size_of::<f32>();
        let mut numbers = vec![0.0; length + spare];
        let start = numbers.as_ptr().align_offset(CACHE_LINE).min(spare);
        numbers.truncate(start + length);
        Self { numbers, start }
    }
}

impl Deref for Aligned {
    type Target = [f32];

    fn deref(&self) -> &[f32] {
        &self.numbers[self.start..]
    }
}

impl DerefMut for Aligned {
    fn deref_mut(&mut self) -> &mut [f32] {
        &mut self.numbers[self.start..]
    }
}

/// One thread's slots, kept from run to run.
#[derive(Default)]
pub(crate) struct Memory(Vec<Aligned>);

pub(super) struct Slots {
    of_buffer: Vec<usize>,
    lengths: Vec<usize>,
}

impl Slots {
    /// `lengths` are the buffers'. The first is the input, which is written before any step.
    pub(super) fn assign(steps: &[Step], lengths: &[usize], outputs: &[View]) -> Self {
        let mut last_use = vec![None; lengths.len()];
        for (number, step) in steps.iter().enumerate() {
            step.buffers().for_each(|buffer| last_use[buffer] = Some(number));
        }
        outputs.iter().for_each(|output| last_use[output.buffer] = None);

        let (mut of_buffer, mut sizes, mut free) =
            (vec![None; lengths.len()], vec![lengths[0]], vec![]);
        of_buffer[0] = Some(0);
        for (number, step) in steps.iter().enumerate() {
            let slot = *of_buffer[step.writes].get_or_insert_with(|| {
                free.pop().unwrap_or_else(|| {
                    sizes.push(0);
                    sizes.len() - 1
                })
            });
            sizes[slot] = sizes[slot].max(lengths[step.writes]);
            for buffer in step.buffers() {
                if last_use[buffer].take_if(|last| *last == number).is_some() {
                    free.extend(of_buffer[buffer]);
                }
            }
        }
        Self {
            of_buffer: of_buffer.into_iter().map(Option::unwrap_or_default).collect(),
            lengths: sizes,
        }
    }

    pub(super) fn of(&self, buffer: usize) -> usize {
        self.of_buffer[buffer]
    }

    pub(super) fn fit<'a>(&self, memory: &'a mut Memory) -> &'a mut [Aligned] {
        if memory.0.is_empty() {
            memory.0.extend(self.lengths.iter().copied().map(Aligned::zeros));
        }
        &mut memory.0
    }
}
