//! The steps of a program, and the value of each.

use super::elementwise::{Binary, Unary};
use super::scalar::{self, ScalarFunction};
use super::softmax;
use arboleda_simd as simd;
use std::sync::Arc;

/// The position of an instruction, and of the array that it computes.
pub(crate) type Slot = usize;

#[derive(Clone, Debug)]
pub(super) enum Instruction {
    Constant(Arc<[f64]>),
    Input,
    Unary(Unary, Slot),
    /// The operands have the result's length, or length one.
    Binary(Binary, Slot, Slot),
    Sum(Slot),
    /// `out[i] = a[positions[i]]`.
    Gather(Slot, Arc<[u32]>),
    /// `out[positions[i]] += a[i]`.
    Scatter(Slot, Arc<[u32]>),
    Concat(Vec<Slot>),
    /// The matrix is stored column by column.
    MatVec(Slot, Slot),
    /// Over this many equal parts, position by position.
    LogSoftmax(Slot, usize),
    Softmax(Slot, usize),
    /// The operands have the result's length, or length one.
    Scalar(Arc<dyn ScalarFunction>, Vec<Slot>),
}

impl Instruction {
    pub(super) fn operands(&self) -> Vec<Slot> {
        match *self {
            Self::Constant(_) | Self::Input => Vec::new(),
            Self::Binary(_, a, b) | Self::MatVec(a, b) => vec![a, b],
            Self::Concat(ref parts) | Self::Scalar(_, ref parts) => parts.clone(),
            Self::Unary(_, a)
            | Self::Sum(a)
            | Self::Gather(a, _)
            | Self::Scatter(a, _)
            | Self::Softmax(a, _)
            | Self::LogSoftmax(a, _) => vec![a],
        }
    }
}

pub(super) fn compute<'a>(
    instruction: &Instruction,
    out: &mut [f64],
    value: impl Fn(Slot) -> &'a [f64],
) {
    match *instruction {
        Instruction::Constant(_) | Instruction::Input => {}
        Instruction::Unary(op, a) => op.apply(out, value(a)),
        Instruction::Binary(op, a, b) => op.apply(out, value(a), value(b)),
        Instruction::Sum(a) => out[0] = simd::sum(value(a)),
        Instruction::Gather(a, ref positions) => gather(out, positions, value(a)),
        Instruction::Scatter(a, ref positions) => {
            out.fill(0.0);
            scatter(out, positions, value(a));
        }
        Instruction::Concat(ref parts) => {
            let chunks = out.chunks_mut(value(parts[0]).len());
            chunks.zip(parts).for_each(|(out, &part)| out.copy_from_slice(value(part)));
        }
        Instruction::MatVec(columns, vector) => {
            simd::combine_rows(out, value(columns), out.len(), value(vector))
        }
        Instruction::LogSoftmax(a, classes) => softmax::logs(out, value(a), classes),
        Instruction::Softmax(a, classes) => softmax::shares(out, value(a), classes),
        Instruction::Scalar(ref function, ref operands) => {
            scalar::apply(&**function, &Vec::from_iter(operands.iter().map(|&a| value(a))), out)
        }
    }
}

pub(super) fn gather(out: &mut [f64], positions: &[u32], values: &[f64]) {
    out.iter_mut().zip(positions).for_each(|(out, &i)| *out = values[i as usize]);
}

pub(super) fn scatter(out: &mut [f64], positions: &[u32], values: &[f64]) {
    positions.iter().zip(values).for_each(|(&i, value)| out[i as usize] += value);
}
