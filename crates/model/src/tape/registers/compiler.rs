//! From a plan to steps on registers.

use super::Registers;
use super::array::Array;
use super::step::{Call, Step};
use crate::tape::elementwise::{Binary, Unary};
use crate::tape::instruction::{Instruction, Slot};
use crate::tape::{Plan, Program, Term, entry};
use arboleda_simd::LANES;
use std::collections::HashMap;

/// On longer arrays a machine's loops are about as quick.
const LONGEST: usize = 64;

struct Compiler<'p> {
    program: &'p Program,
    plan: &'p Plan,
    arrays: HashMap<Slot, Array>,
    registers: Registers,
}

impl Registers {
    /// Compiles `plan`, unless it has a long array or an instruction that has no step.
    pub fn new(program: &Program, plan: &Plan) -> Option<Self> {
        let (arrays, registers) = (HashMap::new(), Self::default());
        let mut compiler = Compiler { program, plan, arrays, registers };
        for &slot in &plan.arguments {
            let array = compiler.allocate(compiler.short_len(slot)?);
            compiler.arrays.insert(slot, array);
            compiler.registers.arguments.push(array);
        }
        let summands = plan.terms.iter().map(|&term| compiler.summand(term));
        let summands = summands.collect::<Option<Vec<_>>>()?;
        let needed = program.needed_for(summands.iter().map(|&(slot, _)| slot));
        for &slot in plan.varying.iter().filter(|&&slot| needed[slot]) {
            let array = compiler.compile(slot)?;
            compiler.arrays.insert(slot, array);
        }
        for (slot, weights) in &summands {
            compiler.registers.summands.extend(compiler.arrays[slot].weighted(weights));
        }
        Some(compiler.registers)
    }
}

impl Compiler<'_> {
    fn short_len(&self, slot: Slot) -> Option<usize> {
        Some(self.program.lens[slot]).filter(|len| (1..=LONGEST).contains(len))
    }

    /// A `term` as a weighted sum of the entries of a slot. The weights take over the sums and the
    /// constant factors that it ends with, which then need no steps.
    fn summand(&self, term: Term) -> Option<(Slot, Vec<f64>)> {
        let (mut slot, mut weights) = (term.slot, vec![term.weight]);
        while !self.plan.arguments.contains(&slot) {
            match self.program.instructions[slot] {
                Instruction::Sum(a) => (slot, weights) = (a, vec![weights[0]; self.short_len(a)?]),
                Instruction::Binary(Binary::Mul, a, b) => {
                    let (factor, other) = if self.plan.varies[a] { (b, a) } else { (a, b) };
                    let keeps_len = self.program.lens[other] == weights.len();
                    let Some(factors) = self.program.as_constant(factor).filter(|_| keeps_len)
                    else {
                        break;
                    };
                    (0..weights.len()).for_each(|i| weights[i] *= entry(factors, i));
                    slot = other;
                }
                _ => break,
            }
        }
        Some((slot, weights))
    }

    fn compile(&mut self, slot: Slot) -> Option<Array> {
        let len = self.short_len(slot)?;
        Some(match self.program.instructions[slot] {
            Instruction::Unary(op, a) => {
                let a = self.operand(a)?;
                match op {
                    Unary::Square => self.multiply(a, a),
                    Unary::Exp if len == 1 => self.push(1, |out| Step::Exp([out.first, a.first])),
                    _ => self.push(len, |out| Step::Call(out, Call::Unary(op, a))),
                }
            }
            Instruction::Binary(op, first, second) => {
                let (a, b) = (self.operand(first)?, self.operand(second)?);
                let operands = [(a, self.plan.varies[first]), (b, self.plan.varies[second])];
                match op {
                    Binary::Add => self.add_scaled(a, 1.0, b),
                    Binary::Sub => self.add_scaled(a, -1.0, b),
                    Binary::Mul => self.multiply(a, b),
                    _ => self.push(len, |out| Step::Call(out, Call::Binary(op, operands))),
                }
            }
            Instruction::Sum(a) => {
                let a = self.operand(a)?;
                self.sum(a)
            }
            Instruction::Gather(a, ref positions) => {
                let a = self.operand(a)?;
                self.push(len, |out| Step::Call(out, Call::Gather(a, positions.clone())))
            }
            _ => return None,
        })
    }

    fn operand(&mut self, slot: Slot) -> Option<Array> {
        if let Some(&array) = self.arrays.get(&slot) {
            return Some(array);
        }
        let len = self.short_len(slot)?;
        if let Some(values) = self.program.as_constant(slot) {
            return Some(self.constant(values));
        }
        let array = self.allocate(len);
        self.arrays.insert(slot, array);
        self.registers.fixed.push((slot, array));
        Some(array)
    }

    /// Its values start as zeros.
    fn allocate(&mut self, len: usize) -> Array {
        let first = self.registers.values.len() / LANES;
        self.registers.values.resize(first * LANES + len.next_multiple_of(LANES));
        Array { first, len }
    }

    /// Each use has its own, so that no step waits for another's write to its adjoint.
    fn constant(&mut self, values: &[f64]) -> Array {
        let array = self.allocate(values.len());
        array.set(&mut self.registers.values, values);
        array
    }

    fn push(&mut self, len: usize, step: impl FnOnce(Array) -> Step) -> Array {
        let out = self.allocate(len);
        self.registers.steps.push(step(out));
        out
    }

    fn multiply_add(&mut self, a: Array, b: Array, c: Array) -> Array {
        let out = self.allocate(a.len.max(b.len).max(c.len));
        let step = |index| Step::MultiplyAdd([out, a, b, c].map(|array| array.register(index)));
        self.registers.steps.extend((0..out.len.div_ceil(LANES)).map(step));
        out
    }

    fn multiply(&mut self, a: Array, b: Array) -> Array {
        // Adding a positive zero would change the sign of a negative one.
        let zero = self.constant(&[-0.0]);
        self.multiply_add(a, b, zero)
    }

    fn add_scaled(&mut self, sum: Array, scale: f64, a: Array) -> Array {
        let scale = self.constant(&[scale]);
        self.multiply_add(a, scale, sum)
    }

    fn sum(&mut self, a: Array) -> Array {
        let mut lanes = self.allocate(LANES);
        for (first, weights) in a.weighted(&vec![1.0; a.len]) {
            let weights = self.constant(&weights);
            lanes = self.multiply_add(Array { first, len: LANES }, weights, lanes);
        }
        self.push(1, |out| Step::Total([out.first, lanes.first]))
    }
}
