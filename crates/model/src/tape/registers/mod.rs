//! Gradients of plans whose arrays are all short.
//!
//! There a [`Machine`] spends most of its time in getting from one instruction to the next. So such a
//! plan is [compiled](compiler) to [steps](step) on *registers* of a fixed width, in which nearly all
//! arithmetic is one kind of step.

mod array;
mod compiler;
mod step;

use super::instruction::Slot;
use super::machine::Machine;
use arboleda_simd::{self as simd, Aligned, LANES};
use array::{Array, Register, total};
use std::array::from_fn;
use step::Step;

/// A plan in that form, with its buffers.
#[derive(Debug, Default)]
pub(crate) struct Registers {
    steps: Vec<Step>,
    arguments: Vec<Array>,
    /// The slots that the steps read, and that neither vary nor are constant.
    fixed: Vec<(Slot, Array)>,
    /// The plan's sum is that of the lanes of these registers, with these weights.
    summands: Vec<(usize, Register)>,
    values: Aligned<f64>,
    adjoints: Aligned<f64>,
    scratch: Vec<f64>,
}

impl Registers {
    /// Takes what does not vary from a `machine` that has run the fixed part of the plan.
    pub fn hold(&mut self, machine: &Machine) {
        for &(slot, array) in &self.fixed {
            array.set(&mut self.values, machine.value(slot));
        }
    }

    /// The plan's sum at `point`.
    pub fn evaluate(&mut self, mut point: &[f64]) -> f64 {
        let values = &mut self.values[..];
        simd::compiled(
            #[inline(always)]
            || {
                for array in &self.arguments {
                    array.set(values, point.split_off(..array.len).unwrap_or_default());
                }
                for step in &self.steps {
                    step.forwards(values);
                }
                let mut sum = [0.0; LANES];
                for (register, weights) in &self.summands {
                    let values: Register = values.as_chunks().0[*register];
                    sum = from_fn(|lane| sum[lane] + weights[lane] * values[lane]);
                }
                total(sum)
            },
        )
    }

    /// The gradient at the point last [evaluated](Self::evaluate).
    pub fn differentiate(&mut self, mut gradient: &mut [f64]) {
        self.adjoints.reset(self.values.len());
        let (values, adjoints) = (&self.values[..], &mut self.adjoints[..]);
        simd::compiled(
            #[inline(always)]
            || {
                for (register, weights) in &self.summands {
                    let seeds: &mut Register = &mut adjoints.as_chunks_mut().0[*register];
                    *seeds = from_fn(|lane| seeds[lane] + weights[lane]);
                }
                for step in self.steps.iter().rev() {
                    step.backwards(values, adjoints, &mut self.scratch);
                }
                for array in &self.arguments {
                    match gradient.split_off_mut(..array.len).unwrap_or_default() {
                        [slope] => *slope = total(adjoints.as_chunks().0[array.first]),
                        slopes => slopes.copy_from_slice(&adjoints[array.lanes()]),
                    }
                }
            },
        );
    }
}
