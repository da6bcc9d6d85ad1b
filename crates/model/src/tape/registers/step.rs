//! The steps on registers, forwards for values and backwards for adjoints.

use super::array::{Array, Register, total};
use crate::tape::elementwise::{Binary, Unary};
use crate::tape::instruction::{gather, scatter};
use arboleda_simd::LANES;
use std::array::from_fn;
use std::sync::Arc;

/// The register of the result comes first, and after those of its operands.
#[derive(Debug)]
pub(super) enum Step {
    /// `out = a * b + c`.
    MultiplyAdd([usize; 4]),
    /// The sum of the lanes of a register that no other step reads.
    Total([usize; 2]),
    /// Of a single value. Every positive parameter starts with one.
    Exp([usize; 2]),
    Call(Array, Call),
}

/// An instruction that is computed as in a machine.
#[derive(Debug)]
pub(super) enum Call {
    Unary(Unary, Array),
    /// Each operand with whether it varies.
    Binary(Binary, [(Array, bool); 2]),
    Gather(Array, Arc<[u32]>),
}

impl Step {
    #[inline(always)]
    pub fn forwards(&self, values: &mut [f64]) {
        let registers: &mut [Register] = values.as_chunks_mut().0;
        match *self {
            Self::MultiplyAdd([out, a, b, c]) => {
                let (a, b, c) = (registers[a], registers[b], registers[c]);
                registers[out] = from_fn(|lane| a[lane].mul_add(b[lane], c[lane]));
            }
            Self::Total([out, a]) => registers[out] = [total(registers[a]); LANES],
            Self::Exp([out, a]) => registers[out] = [registers[a][0].exp(); LANES],
            Self::Call(out, ref call) => {
                let (earlier, own) = values.split_at_mut(out.first * LANES);
                call.forwards(earlier, &mut own[..out.len]);
                out.pad(values);
            }
        }
    }

    #[inline(always)]
    pub fn backwards(&self, values: &[f64], adjoints: &mut [f64], scratch: &mut Vec<f64>) {
        let (registers, seeds): (&[Register], &mut [Register]) =
            (values.as_chunks().0, adjoints.as_chunks_mut().0);
        match *self {
            Self::MultiplyAdd([out, a, b, c]) => {
                let seed = seeds[out];
                for (operand, slope) in [(a, registers[b]), (b, registers[a]), (c, [1.0; LANES])] {
                    add_product(&mut seeds[operand], seed, slope);
                }
            }
            Self::Total([out, a]) => seeds[a] = [total(seeds[out]); LANES],
            Self::Exp([out, a]) => {
                // A value that nothing depends on may have overflowed.
                let (seed, slope) = (seeds[out], registers[out][0].min(f64::MAX));
                add_product(&mut seeds[a], seed, [slope; LANES]);
            }
            Self::Call(out, ref call) => {
                if out.len == 1 {
                    seeds[out.first][0] = total(seeds[out.first]);
                }
                let (earlier, own) = adjoints.split_at_mut(out.first * LANES);
                call.backwards(values, [&values[out.lanes()], &own[..out.len]], earlier, scratch);
            }
        }
    }
}

#[inline(always)]
fn add_product(sum: &mut Register, a: Register, b: Register) {
    *sum = from_fn(|lane| a[lane].mul_add(b[lane], sum[lane]));
}

impl Call {
    #[inline(never)]
    fn forwards(&self, values: &[f64], out: &mut [f64]) {
        match *self {
            Self::Unary(op, a) => op.apply(out, &values[a.lanes()]),
            Self::Binary(op, [(a, _), (b, _)]) => {
                op.apply(out, &values[a.lanes()], &values[b.lanes()]);
            }
            Self::Gather(a, ref positions) => gather(out, positions, &values[a.lanes()]),
        }
    }

    #[inline(never)]
    fn backwards(
        &self,
        values: &[f64],
        [out, seed]: [&[f64]; 2],
        adjoints: &mut [f64],
        scratch: &mut Vec<f64>,
    ) {
        match *self {
            Self::Unary(op, a) => {
                op.pull_back(&mut adjoints[a.lanes()], seed, &values[a.lanes()], out);
            }
            Self::Binary(op, [(a, a_varies), (b, b_varies)]) => {
                let arrays = [&values[a.lanes()], &values[b.lanes()], out];
                for (operand, varies, is_first) in [(a, a_varies, true), (b, b_varies, false)] {
                    if varies {
                        op.pull_back(
                            &mut adjoints[operand.lanes()],
                            is_first,
                            seed,
                            arrays,
                            scratch,
                        );
                    }
                }
            }
            Self::Gather(a, ref positions) => scatter(&mut adjoints[a.lanes()], positions, seed),
        }
    }
}
