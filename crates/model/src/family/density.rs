//! Log densities, as sums of terms in a program.
//!
//! Each term involves as few of the parameters as it can, so that a sampler step which holds
//! the others fixed skips it. A parameter out of range makes some term NaN.

use super::Family;
use crate::tape::{Binary, Program, Slot, Term, Unary};
use std::f64::consts::{LN_2, PI};

/// The terms of the log density of `x`, given the parameters in the family's order.
pub(crate) fn log_density(
    program: &mut Program,
    family: Family,
    x: Slot,
    parameters: &[Slot],
) -> Vec<Term> {
    let mut sum = Sum { program, terms: Vec::new() };
    let zero = sum.program.number(0.0);
    let [a, b, c] = [0, 1, 2].map(|i| parameters.get(i).copied().unwrap_or(zero));
    match family {
        Family::Normal => sum.normal(x, a, b),
        Family::HalfNormal => {
            sum.normal(x, zero, a);
            sum.add_number(LN_2);
        }
        Family::StudentT => sum.student_t(x, a, b, c),
        Family::Cauchy => sum.cauchy(x, a, b),
        Family::HalfCauchy => {
            sum.cauchy(x, zero, a);
            sum.add_number(LN_2);
        }
        Family::Laplace => sum.laplace(x, a, b),
        Family::AsymmetricLaplace => sum.asymmetric_laplace(x, a, b, c),
        Family::Exponential => {
            sum.add_log(1.0, a);
            sum.add_binary(-1.0, Binary::Mul, a, x);
        }
        Family::Gamma => sum.gamma(x, a, b),
        Family::LogNormal => {
            let log_x = sum.program.log(x);
            sum.normal(log_x, a, b);
            sum.add(-1.0, log_x);
        }
        Family::Beta => sum.beta(x, a, b),
        Family::Uniform => sum.uniform(x, a, b),
        Family::Poisson => sum.poisson(x, a),
        Family::NegativeBinomial => sum.negative_binomial(x, a, b),
        Family::ZeroInflatedPoisson => {
            sum.poisson(x, b);
            sum.inflate_zeros(x, a);
        }
        Family::ZeroInflatedNegativeBinomial => {
            sum.negative_binomial(x, b, c);
            sum.inflate_zeros(x, a);
        }
        Family::Bernoulli => {
            let one = sum.program.number(1.0);
            sum.trials(x, one, a);
        }
        Family::Binomial => sum.binomial(x, a, b),
        Family::Categorical => sum.categorical(x, a),
    }
    sum.terms
}

/// The entry-by-entry sum of the terms.
pub(crate) fn add_up(program: &mut Program, terms: Vec<Term>) -> Slot {
    let zero = program.number(0.0);
    terms.into_iter().fold(zero, |total, term| {
        let weight = program.number(term.weight);
        let weighted = program.binary(Binary::Mul, weight, term.slot);
        program.binary(Binary::Add, total, weighted)
    })
}

struct Sum<'p> {
    program: &'p mut Program,
    terms: Vec<Term>,
}

impl Sum<'_> {
    fn add(&mut self, weight: f64, slot: Slot) {
        self.terms.push(Term { weight, slot });
    }

    fn add_number(&mut self, value: f64) {
        let slot = self.program.number(value);
        self.add(1.0, slot);
    }

    fn add_unary(&mut self, weight: f64, op: Unary, a: Slot) {
        let slot = self.program.unary(op, a);
        self.add(weight, slot);
    }

    fn add_log(&mut self, weight: f64, a: Slot) {
        self.add_unary(weight, Unary::Log, a);
    }

    fn add_binary(&mut self, weight: f64, op: Binary, a: Slot, b: Slot) {
        let slot = self.program.binary(op, a, b);
        self.add(weight, slot);
    }

    /// Adds `count * ln(a)`.
    fn add_log_power(&mut self, count: Slot, a: Slot) {
        let log = self.program.log(a);
        self.add_binary(1.0, Binary::Times, count, log);
    }

    fn add_log_factorial(&mut self, weight: f64, count: Slot) {
        let next = self.with_number(Binary::Add, 1.0, count);
        self.add_unary(weight, Unary::LnGamma, next);
    }

    fn with_number(&mut self, op: Binary, number: f64, b: Slot) -> Slot {
        let a = self.program.number(number);
        self.program.binary(op, a, b)
    }

    /// `even((x - mu) / sigma)`, as a product whose factors are summed apart. Adds `-ln(sigma)`.
    fn standardized(&mut self, even: Unary, x: Slot, mu: Slot, sigma: Slot) -> Slot {
        self.add_log(-1.0, sigma);
        let gap = self.program.binary(Binary::Sub, x, mu);
        let (gap, scale) =
            (self.program.unary(even, gap), self.program.chain(sigma, [Unary::Recip, even]));
        self.program.binary(Binary::Mul, gap, scale)
    }

    fn normal(&mut self, x: Slot, mu: Slot, sigma: Slot) {
        let square = self.standardized(Unary::Square, x, mu, sigma);
        self.add(-0.5, square);
        self.add_number(-0.5 * (2.0 * PI).ln());
    }

    /// `ln(1 + ((x - mu) / width)²)`.
    fn heavy_tail(&mut self, x: Slot, mu: Slot, width: Slot) -> Slot {
        let gap = self.program.binary(Binary::Sub, x, mu);
        let inverse = self.program.unary(Unary::Recip, width);
        let z = self.program.binary(Binary::Mul, gap, inverse);
        self.program.unary(Unary::Log1pSquare, z)
    }

    fn cauchy(&mut self, x: Slot, mu: Slot, sigma: Slot) {
        let log = self.heavy_tail(x, mu, sigma);
        self.add(-1.0, log);
        self.add_log(-1.0, sigma);
        self.add_number(-PI.ln());
    }

    fn student_t(&mut self, x: Slot, nu: Slot, mu: Slot, sigma: Slot) {
        let root = self.program.unary(Unary::Sqrt, nu);
        let width = self.program.binary(Binary::Mul, sigma, root);
        let log = self.heavy_tail(x, mu, width);
        let power = self.with_number(Binary::Add, 1.0, nu);
        self.add_log(-1.0, sigma);
        self.add_binary(-0.5, Binary::Mul, power, log);
        let (half_nu, half) = (self.with_number(Binary::Mul, 0.5, nu), self.program.number(0.5));
        self.add_binary(1.0, Binary::LnRising, half_nu, half);
        self.add_log(-0.5, nu);
        self.add_number(-0.5 * PI.ln());
    }

    fn laplace(&mut self, x: Slot, mu: Slot, sigma: Slot) {
        let distance = self.standardized(Unary::Abs, x, mu, sigma);
        self.add(-1.0, distance);
        self.add_number(-LN_2);
    }

    /// `|gap| ± gap` is exactly zero on one side, so an extreme quantile cancels no digits.
    fn asymmetric_laplace(&mut self, x: Slot, mu: Slot, sigma: Slot, quantile: Slot) {
        let gap = self.program.binary(Binary::Sub, x, mu);
        let distance = self.program.unary(Unary::Abs, gap);
        let rest = self.with_number(Binary::Sub, 1.0, quantile);
        for (share, op) in [(quantile, Binary::Add), (rest, Binary::Sub)] {
            let rate = self.program.binary(Binary::Div, share, sigma);
            let one_sided = self.program.binary(op, distance, gap);
            self.add_binary(-0.5, Binary::Mul, rate, one_sided);
            self.add_log(1.0, share);
        }
        self.add_log(-1.0, sigma);
    }

    /// Adds `(shape - 1) ln(x) - ln Γ(shape)`.
    fn add_power_law(&mut self, x: Slot, shape: Slot) {
        let (power, log) = (self.with_number(Binary::Add, -1.0, shape), self.program.log(x));
        self.add_binary(1.0, Binary::Mul, power, log);
        self.add_unary(-1.0, Unary::LnGamma, shape);
    }

    fn gamma(&mut self, x: Slot, shape: Slot, rate: Slot) {
        self.add_power_law(x, shape);
        self.add_log_power(shape, rate);
        self.add_binary(-1.0, Binary::Mul, rate, x);
    }

    fn beta(&mut self, x: Slot, alpha: Slot, beta: Slot) {
        let (rest, total) =
            (self.with_number(Binary::Sub, 1.0, x), self.program.binary(Binary::Add, alpha, beta));
        self.add_power_law(x, alpha);
        self.add_power_law(rest, beta);
        self.add_unary(1.0, Unary::LnGamma, total);
    }

    fn uniform(&mut self, x: Slot, lower: Slot, upper: Slot) {
        let gaps = [(upper, lower), (x, lower), (upper, x)];
        let [width, above, below] = gaps.map(|(a, b)| self.program.binary(Binary::Sub, a, b));
        self.add_log(-1.0, width);
        self.add_unary(1.0, Unary::Barrier, above);
        self.add_unary(1.0, Unary::Barrier, below);
    }

    fn poisson(&mut self, x: Slot, mu: Slot) {
        self.add_log_power(x, mu);
        self.add(-1.0, mu);
        self.add_log_factorial(-1.0, x);
    }

    /// In terms of the log odds `ln(mu / alpha)`, which neither a huge `mu` nor a huge `alpha` upsets.
    fn negative_binomial(&mut self, x: Slot, mu: Slot, alpha: Slot) {
        let (log_mu, log_alpha) = (self.program.log(mu), self.program.log(alpha));
        let log_odds = self.program.binary(Binary::Sub, log_mu, log_alpha);
        let (tries, log_total) = (
            self.program.binary(Binary::Add, x, alpha),
            self.program.unary(Unary::Softplus, log_odds),
        );
        self.add_binary(1.0, Binary::Times, x, log_odds);
        self.add_binary(-1.0, Binary::Mul, tries, log_total);
        self.add_binary(1.0, Binary::LnRising, alpha, x);
        self.add_log_factorial(-1.0, x);
    }

    /// Mixes the count density added so far with a point mass at zero.
    fn inflate_zeros(&mut self, x: Slot, psi: Slot) {
        self.add_log(1.0, psi);
        let counted = add_up(self.program, std::mem::take(&mut self.terms));
        let only_zero = self.program.chain(x, [Unary::Neg, Unary::Barrier]);
        let rest = self.with_number(Binary::Sub, 1.0, psi);
        let log_rest = self.program.log(rest);
        let inflated = self.program.binary(Binary::Add, only_zero, log_rest);
        self.add_binary(1.0, Binary::LnAddExp, counted, inflated);
    }

    /// The log probability of one sequence of `trials` outcomes with `x` successes.
    fn trials(&mut self, x: Slot, trials: Slot, p: Slot) {
        if let Some(log_odds) = self.program.argument_of(Unary::Sigmoid, p) {
            let log_total = self.program.unary(Unary::Softplus, log_odds);
            self.add_binary(1.0, Binary::Mul, x, log_odds);
            self.add_binary(-1.0, Binary::Mul, trials, log_total);
        } else {
            let (failures, rest) = (
                self.program.binary(Binary::Sub, trials, x),
                self.with_number(Binary::Sub, 1.0, p),
            );
            self.add_log_power(x, p);
            self.add_log_power(failures, rest);
        }
    }

    fn binomial(&mut self, x: Slot, trials: Slot, p: Slot) {
        self.trials(x, trials, p);
        let failures = self.program.binary(Binary::Sub, trials, x);
        self.add_log_factorial(1.0, trials);
        self.add_log_factorial(-1.0, x);
        self.add_log_factorial(-1.0, failures);
    }

    fn categorical(&mut self, x: Slot, p: Slot) {
        let classes = self.program.as_constant(x).expect("discrete variables are observed");
        let rows = classes.len() as u32;
        let chosen =
            classes.iter().zip(0..).map(|(&class, row)| class as u32 * rows + row).collect();
        let log_p = self.program.log(p);
        let normalized = self.program.log_softmax(log_p, self.program.len_of(p) / rows as usize);
        let slot = self.program.gather(normalized, chosen);
        self.add(1.0, slot);
    }
}
