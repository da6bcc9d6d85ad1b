//! Building a program: constants are folded, repeats are shared, and logarithms undo exponentials.

use super::elementwise::{Binary, Unary};
use super::instruction::{Instruction, Slot, compute};
use super::scalar::ScalarFunction;
use std::collections::HashMap;
use std::sync::Arc;

/// Instructions on flat arrays. Operands come before the instructions that use them.
#[derive(Clone, Debug, Default)]
pub(crate) struct Program {
    pub(super) instructions: Vec<Instruction>,
    pub(super) lens: Vec<usize>,
    unaries: HashMap<(Unary, Slot), Slot>,
    binaries: HashMap<(Binary, Slot, Slot), Slot>,
}

impl Program {
    pub fn len_of(&self, slot: Slot) -> usize {
        self.lens[slot]
    }

    pub fn as_constant(&self, slot: Slot) -> Option<&Arc<[f64]>> {
        match &self.instructions[slot] {
            Instruction::Constant(values) => Some(values),
            _ => None,
        }
    }

    fn is_number(&self, slot: Slot, number: f64) -> bool {
        self.as_constant(slot).is_some_and(|values| **values == [number])
    }

    /// `x`, if `slot` holds `op(x)`.
    pub fn argument_of(&self, op: Unary, slot: Slot) -> Option<Slot> {
        match self.instructions[slot] {
            Instruction::Unary(applied, argument) if applied == op => Some(argument),
            _ => None,
        }
    }

    fn push(&mut self, mut instruction: Instruction, len: usize) -> Slot {
        let operands = instruction.operands();
        if !operands.is_empty()
            && operands.iter().all(|&operand| self.as_constant(operand).is_some())
        {
            let mut values = vec![0.0; len];
            compute(&instruction, &mut values, |slot| {
                self.as_constant(slot).map_or(&[], |values| values)
            });
            instruction = Instruction::Constant(values.into());
        }
        self.instructions.push(instruction);
        self.lens.push(len);
        self.lens.len() - 1
    }

    pub fn constant(&mut self, values: Arc<[f64]>) -> Slot {
        let len = values.len();
        self.push(Instruction::Constant(values), len)
    }

    pub fn number(&mut self, value: f64) -> Slot {
        self.constant([value].into())
    }

    pub fn input(&mut self, len: usize) -> Slot {
        self.push(Instruction::Input, len)
    }

    pub fn unary(&mut self, op: Unary, a: Slot) -> Slot {
        if let Some(&slot) = self.unaries.get(&(op, a)) {
            return slot;
        }
        let slot = self
            .rewrite(op, a)
            .unwrap_or_else(|| self.push(Instruction::Unary(op, a), self.lens[a]));
        self.unaries.insert((op, a), slot);
        slot
    }

    /// Forms that are faster, and stay finite in tails where the inner function overflows or rounds to 0 or 1.
    fn rewrite(&mut self, op: Unary, a: Slot) -> Option<Slot> {
        Some(match (op, self.instructions[a].clone()) {
            (Unary::Log, Instruction::Unary(Unary::Exp, x))
            | (Unary::Neg, Instruction::Unary(Unary::Neg, x)) => x,
            (Unary::Log, Instruction::Unary(Unary::Sigmoid, x)) => {
                self.chain(x, [Unary::Neg, Unary::Softplus, Unary::Neg])
            }
            (Unary::Log, Instruction::Unary(Unary::NormalCdf, x)) => {
                self.unary(Unary::LogNormalCdf, x)
            }
            (Unary::Log, Instruction::Unary(Unary::InverseCloglog, x)) => {
                self.unary(Unary::LogInverseCloglog, x)
            }
            (Unary::Log, Instruction::Softmax(x, classes)) => self.log_softmax(x, classes),
            (Unary::Recip, Instruction::Unary(Unary::Exp, x)) => {
                self.chain(x, [Unary::Neg, Unary::Exp])
            }
            (Unary::Log, Instruction::Binary(op @ (Binary::Mul | Binary::Div), x, y))
                if self.is_positive(x) || self.is_positive(y) =>
            {
                let (x, y) = (self.log(x), self.log(y));
                self.binary(if op == Binary::Mul { Binary::Add } else { Binary::Sub }, x, y)
            }
            (Unary::Log, Instruction::Gather(x, positions)) if self.is_positive(x) => {
                let x = self.log(x);
                self.gather(x, positions)
            }
            _ => return None,
        })
    }

    /// One minus an inverse link, without the subtraction that would round it to zero.
    fn complement(&mut self, slot: Slot) -> Option<Slot> {
        match self.instructions[slot].clone() {
            Instruction::Unary(symmetric @ (Unary::Sigmoid | Unary::NormalCdf), x) => {
                Some(self.chain(x, [Unary::Neg, symmetric]))
            }
            Instruction::Unary(Unary::InverseCloglog, x) => {
                Some(self.chain(x, [Unary::Exp, Unary::Neg, Unary::Exp]))
            }
            Instruction::Gather(source, positions) => {
                let rest = self.complement(source)?;
                Some(self.gather(rest, positions))
            }
            _ => None,
        }
    }

    fn is_positive(&self, mut slot: Slot) -> bool {
        while let Instruction::Gather(source, _) = self.instructions[slot] {
            slot = source;
        }
        matches!(
            self.instructions[slot],
            Instruction::Unary(
                Unary::Exp | Unary::Sigmoid | Unary::NormalCdf | Unary::InverseCloglog,
                _
            ) | Instruction::Softmax(..)
        )
    }

    /// Applies the functions in order.
    pub fn chain<const N: usize>(&mut self, a: Slot, ops: [Unary; N]) -> Slot {
        ops.into_iter().fold(a, |a, op| self.unary(op, a))
    }

    pub fn log(&mut self, a: Slot) -> Slot {
        self.unary(Unary::Log, a)
    }

    pub fn binary(&mut self, op: Binary, a: Slot, b: Slot) -> Slot {
        match op {
            Binary::Add if self.is_number(a, 0.0) => return b,
            Binary::Mul | Binary::Times if self.is_number(a, 1.0) => return b,
            Binary::Add | Binary::Sub if self.is_number(b, 0.0) => return a,
            Binary::Mul | Binary::Div if self.is_number(b, 1.0) => return a,
            Binary::Sub if self.is_number(a, 1.0) => {
                if let Some(rest) = self.complement(b) {
                    return rest;
                }
            }
            _ => {}
        }
        if let Some(&slot) = self.binaries.get(&(op, a, b)) {
            return slot;
        }
        let slot = self.push(Instruction::Binary(op, a, b), self.lens[a].max(self.lens[b]));
        self.binaries.insert((op, a, b), slot);
        slot
    }

    /// The sum of all entries, arranged so that a scalar parameter meets as few rows as possible.
    pub fn sum(&mut self, a: Slot) -> Slot {
        match self.instructions[a] {
            _ if self.lens[a] == 1 => return a,
            Instruction::Binary(Binary::Mul, x, y) if self.lens[x].min(self.lens[y]) == 1 => {
                let [x, y] = [x, y].map(|factor| match self.lens[factor] {
                    1 => factor,
                    _ => self.push(Instruction::Sum(factor), 1),
                });
                return self.binary(Binary::Mul, x, y);
            }
            Instruction::Binary(Binary::LnRising, x, counts) if self.lens[x] == 1 => {
                if let Some(counts) = self.as_constant(counts) {
                    let mut sorted = counts.to_vec();
                    sorted.sort_unstable_by(f64::total_cmp);
                    let runs = sorted.chunk_by(|a, b| a == b);
                    let distinct = self.constant(runs.clone().map(|run| run[0]).collect());
                    let repeats = self.constant(runs.map(|run| run.len() as f64).collect());
                    let each = self.binary(Binary::LnRising, x, distinct);
                    let weighted = self.binary(Binary::Mul, repeats, each);
                    return self.push(Instruction::Sum(weighted), 1);
                }
            }
            _ => {}
        }
        self.push(Instruction::Sum(a), 1)
    }

    /// The sum of `a`, which may be a single value, times constant `weights`; arranged as a
    /// [`sum`](Self::sum) is.
    pub fn weighted_sum(&mut self, weights: Slot, a: Slot) -> Slot {
        let (factor, rows) = match self.instructions[a] {
            _ if self.lens[a] == 1 => (a, weights),
            Instruction::Binary(Binary::Mul, x, y) if self.lens[x].min(self.lens[y]) == 1 => {
                let (factor, rows) = if self.lens[x] == 1 { (x, y) } else { (y, x) };
                (factor, self.binary(Binary::Times, weights, rows))
            }
            _ => (self.number(1.0), self.binary(Binary::Times, weights, a)),
        };
        let sum = self.push(Instruction::Sum(rows), 1);
        self.binary(Binary::Mul, factor, sum)
    }

    pub fn gather(&mut self, a: Slot, positions: Arc<[u32]>) -> Slot {
        let len = positions.len();
        self.push(Instruction::Gather(a, positions), len)
    }

    /// Like [`gather`](Self::gather), but a single value stands for all entries, and stays one.
    pub fn select(&mut self, a: Slot, positions: &Arc<[u32]>) -> Slot {
        if self.lens[a] == 1 { a } else { self.gather(a, positions.clone()) }
    }

    pub fn scalar(&mut self, function: impl ScalarFunction + 'static, operands: Vec<Slot>) -> Slot {
        let len = operands.iter().map(|&operand| self.lens[operand]).max().unwrap_or(1);
        self.push(Instruction::Scalar(Arc::new(function), operands), len)
    }

    pub fn scatter(&mut self, a: Slot, positions: Arc<[u32]>, len: usize) -> Slot {
        self.push(Instruction::Scatter(a, positions), len)
    }

    /// Part `index` of `a`, cut into parts of length `len`.
    pub fn part(&mut self, a: Slot, index: usize, len: usize) -> Slot {
        match &self.instructions[a] {
            Instruction::Concat(parts) if self.lens[parts[0]] == len => parts[index],
            _ if self.lens[a] == len => a,
            _ => self.gather(a, (index * len..(index + 1) * len).map(|i| i as u32).collect()),
        }
    }

    /// Joins parts of equal length.
    pub fn concat(&mut self, parts: Vec<Slot>) -> Slot {
        match parts[..] {
            [whole] => whole,
            _ => {
                let len = parts.len() * self.lens[parts[0]];
                self.push(Instruction::Concat(parts), len)
            }
        }
    }

    pub fn mat_vec(&mut self, columns: Slot, vector: Slot) -> Slot {
        self.push(Instruction::MatVec(columns, vector), self.lens[columns] / self.lens[vector])
    }

    /// The softmax of `a` over its `classes` parts.
    pub fn softmax(&mut self, a: Slot, classes: usize) -> Slot {
        self.push(Instruction::Softmax(a, classes), self.lens[a])
    }

    /// The logarithms of the softmax of `a` over its `classes` parts.
    pub fn log_softmax(&mut self, a: Slot, classes: usize) -> Slot {
        match self.instructions[a] {
            Instruction::LogSoftmax(_, same) if same == classes => a,
            _ => self.push(Instruction::LogSoftmax(a, classes), self.lens[a]),
        }
    }
}
