//! Running a program forwards for values and backwards for gradients.

use super::elementwise::{Unary, accumulate};
use super::instruction::{Instruction, Slot, compute, scatter};
use super::plan::Plan;
use super::program::Program;
use super::scalar;
use arboleda_simd as simd;
use std::sync::Arc;

/// A program with its buffers. A buffer is allocated when it is first written.
#[derive(Clone, Debug)]
pub(crate) struct Machine {
    program: Arc<Program>,
    values: Vec<Vec<f64>>,
    adjoints: Vec<Vec<f64>>,
    scratch: Vec<f64>,
}

#[inline]
fn read<'a>(program: &'a Program, values: &'a [Vec<f64>], slot: Slot) -> &'a [f64] {
    match &values[slot][..] {
        [] => program.as_constant(slot).map_or(&[], |constant| constant),
        computed => computed,
    }
}

impl Machine {
    pub fn new(program: Arc<Program>) -> Self {
        let buffers = vec![Vec::new(); program.lens.len()];
        Self { program, values: buffers.clone(), adjoints: buffers, scratch: Vec::new() }
    }

    pub fn value(&self, slot: Slot) -> &[f64] {
        read(&self.program, &self.values, slot)
    }

    pub fn value_mut(&mut self, slot: Slot) -> &mut [f64] {
        self.values[slot].resize(self.program.lens[slot], 0.0);
        &mut self.values[slot]
    }

    /// Fills the slots, one after the other, from `values`.
    pub fn set(&mut self, slots: &[Slot], mut values: &[f64]) {
        for &slot in slots {
            let (head, rest) = values.split_at(self.program.lens[slot]);
            self.value_mut(slot).copy_from_slice(head);
            values = rest;
        }
    }

    pub fn run(&mut self, schedule: &[Slot]) {
        let program = &*self.program;
        for &slot in schedule {
            let (earlier, rest) = self.values.split_at_mut(slot);
            rest[0].resize(program.lens[slot], 0.0);
            compute(&program.instructions[slot], &mut rest[0], |operand| {
                read(program, earlier, operand)
            });
        }
    }

    /// The plan's sum at `point`. Its fixed part must have been run.
    pub fn evaluate(&mut self, plan: &Plan, point: &[f64]) -> f64 {
        self.set(&plan.arguments, point);
        self.run(&plan.varying);
        plan.terms.iter().map(|term| term.weight * self.values[term.slot][0]).sum()
    }

    /// The gradient at the point last [evaluated](Self::evaluate).
    pub fn differentiate(&mut self, plan: &Plan, mut gradient: &mut [f64]) {
        for &slot in plan.arguments.iter().chain(&plan.varying) {
            self.adjoints[slot].clear();
            self.adjoints[slot].resize(self.program.lens[slot], 0.0);
        }
        for term in &plan.terms {
            self.adjoints[term.slot][0] += term.weight;
        }
        for &slot in plan.varying.iter().rev() {
            self.pull_back(slot, &plan.varies);
        }
        for &slot in &plan.arguments {
            let (head, rest) = gradient.split_at_mut(self.program.lens[slot]);
            head.copy_from_slice(&self.adjoints[slot]);
            gradient = rest;
        }
    }

    /// Hands the adjoint of `slot` on to those of its operands that vary.
    #[inline]
    fn pull_back(&mut self, slot: Slot, varies: &[bool]) {
        let value = |slot| read(&self.program, &self.values, slot);
        let (adjoints, rest) = self.adjoints.split_at_mut(slot);
        let (seed, out, scratch) = (&rest[0][..], value(slot), &mut self.scratch);
        match self.program.instructions[slot] {
            Instruction::Constant(_) | Instruction::Input => {}
            Instruction::Unary(op, a) => op.pull_back(&mut adjoints[a], seed, value(a), out),
            Instruction::Binary(op, a, b) => {
                let arrays = [value(a), value(b), out];
                for (operand, is_first) in [(a, true), (b, false)] {
                    if varies[operand] {
                        op.pull_back(&mut adjoints[operand], is_first, seed, arrays, scratch);
                    }
                }
            }
            Instruction::Sum(a) => {
                let seed = seed[0];
                adjoints[a].iter_mut().for_each(|adjoint| *adjoint += seed);
            }
            Instruction::Gather(a, ref positions) => scatter(&mut adjoints[a], positions, seed),
            Instruction::Scatter(a, ref positions) => {
                adjoints[a]
                    .iter_mut()
                    .zip(&**positions)
                    .for_each(|(adjoint, &i)| *adjoint += seed[i as usize]);
            }
            Instruction::Concat(ref parts) => {
                for (&part, seed) in parts.iter().zip(seed.chunks(seed.len() / parts.len())) {
                    if varies[part] {
                        simd::add_scaled(&mut adjoints[part], 1.0, seed);
                    }
                }
            }
            Instruction::MatVec(columns, vector) => {
                if varies[vector] {
                    for (adjoint, column) in
                        adjoints[vector].iter_mut().zip(value(columns).chunks(seed.len()))
                    {
                        *adjoint += simd::dot(seed, column);
                    }
                }
                if varies[columns] {
                    for (adjoint, &weight) in
                        adjoints[columns].chunks_mut(seed.len()).zip(value(vector))
                    {
                        simd::add_scaled(adjoint, weight, seed);
                    }
                }
            }
            Instruction::Scalar(ref function, ref operands) => {
                let arrays = Vec::from_iter(operands.iter().map(|&a| value(a)));
                scratch.resize(seed.len(), 0.0);
                for (position, &a) in operands.iter().enumerate().filter(|&(_, &a)| varies[a]) {
                    scalar::slopes(&**function, (&arrays, position), scratch);
                    accumulate(&mut adjoints[a], seed, scratch);
                }
            }
            Instruction::Softmax(a, classes) => {
                let len = seed.len() / classes;
                scratch.clear();
                scratch.resize(len, 0.0);
                let parts = || seed.chunks(len).zip(out.chunks(len));
                parts().for_each(|(seed, out)| simd::add_product(scratch, seed, out));
                for (adjoint, (seed, out)) in adjoints[a].chunks_mut(len).zip(parts()) {
                    simd::update(adjoint, [seed, out, scratch], |sum, seed, share, mean| {
                        sum + share * (seed - mean)
                    });
                }
            }
            Instruction::LogSoftmax(a, classes) => {
                let len = seed.len() / classes;
                scratch.clear();
                scratch.resize(2 * len, 0.0);
                let (minus_total, probabilities) = scratch.split_at_mut(len);
                seed.chunks(len).for_each(|seed| simd::add_scaled(minus_total, -1.0, seed));
                simd::add_scaled(&mut adjoints[a], 1.0, seed);
                for (adjoint, out) in adjoints[a].chunks_mut(len).zip(out.chunks(len)) {
                    Unary::Exp.apply(probabilities, out);
                    simd::add_product(adjoint, probabilities, minus_total);
                }
            }
        }
    }
}
