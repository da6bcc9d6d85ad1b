//! Log densities, as sums of terms in a program.
//!
//! Each term involves as few of the parameters as it can, so that a sampler step which holds
//! the others fixed skips it. A parameter out of range makes some term NaN.

use crate::tape::{Binary, Program, Slot, Term, Unary};

/// The entry-by-entry sum of the terms.
pub(crate) fn add_up(program: &mut Program, terms: Vec<Term>) -> Slot {
    let zero = program.number(0.0);
    terms.into_iter().fold(zero, |total, term| {
        let weight = program.number(term.weight);
        let weighted = program.binary(Binary::Mul, weight, term.slot);
        program.binary(Binary::Add, total, weighted)
    })
}

/// A log density being written, with the pieces that several families share.
pub(super) struct Sum<'p> {
    pub program: &'p mut Program,
    pub terms: Vec<Term>,
}

impl Sum<'_> {
    pub fn add(&mut self, weight: f64, slot: Slot) {
        self.terms.push(Term { weight, slot });
    }

    pub fn add_number(&mut self, value: f64) {
        let slot = self.program.number(value);
        self.add(1.0, slot);
    }

    pub fn add_unary(&mut self, weight: f64, op: Unary, a: Slot) {
        let slot = self.program.unary(op, a);
        self.add(weight, slot);
    }

    pub fn add_log(&mut self, weight: f64, a: Slot) {
        self.add_unary(weight, Unary::Log, a);
    }

    pub fn add_binary(&mut self, weight: f64, op: Binary, a: Slot, b: Slot) {
        let slot = self.program.binary(op, a, b);
        self.add(weight, slot);
    }

    /// Adds `count * ln(a)`.
    pub fn add_log_power(&mut self, count: Slot, a: Slot) {
        let log = self.program.log(a);
        self.add_binary(1.0, Binary::Times, count, log);
    }

    pub fn add_log_factorial(&mut self, weight: f64, count: Slot) {
        let next = self.with_number(Binary::Add, 1.0, count);
        self.add_unary(weight, Unary::LnGamma, next);
    }

    pub fn with_number(&mut self, op: Binary, number: f64, b: Slot) -> Slot {
        let a = self.program.number(number);
        self.program.binary(op, a, b)
    }

    /// `even((x - mu) / sigma)`, as a product whose factors are summed apart. Adds `-ln(sigma)`.
    pub fn standardized(&mut self, even: Unary, x: Slot, mu: Slot, sigma: Slot) -> Slot {
        self.add_log(-1.0, sigma);
        let gap = self.program.binary(Binary::Sub, x, mu);
        let (gap, scale) =
            (self.program.unary(even, gap), self.program.chain(sigma, [Unary::Recip, even]));
        self.program.binary(Binary::Mul, gap, scale)
    }

    /// `ln(1 + ((x - mu) / width)²)`.
    pub fn heavy_tail(&mut self, x: Slot, mu: Slot, width: Slot) -> Slot {
        let gap = self.program.binary(Binary::Sub, x, mu);
        let inverse = self.program.unary(Unary::Recip, width);
        let z = self.program.binary(Binary::Mul, gap, inverse);
        self.program.unary(Unary::Log1pSquare, z)
    }

    /// Adds `(shape - 1) ln(x) - ln Γ(shape)`.
    pub fn add_power_law(&mut self, x: Slot, shape: Slot) {
        let (power, log) = (self.with_number(Binary::Add, -1.0, shape), self.program.log(x));
        self.add_binary(1.0, Binary::Mul, power, log);
        self.add_unary(-1.0, Unary::LnGamma, shape);
    }
}
