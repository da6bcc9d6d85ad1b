use super::*;

family! {
    /// The successes in `trials` tries, each with probability `p`.
    Binomial(trials: Trials, p: Probability) on Count
}

impl Functions<2> for Binomial {
    fn density(sum: &mut Sum<'_>, x: Slot, [trials, p]: [Slot; 2]) {
        Self::one_sequence(sum, x, trials, p);
        Self::sequences(sum, x, trials);
    }

    fn draw([trials, p]: [f64; 2], rng: &mut impl Rng) -> f64 {
        rand_distr::Binomial::new(trials as u64, p).map_or(f64::NAN, |law| rng.sample(law) as f64)
    }

    fn mean([trials, p]: [Expr<'_>; 2]) -> Expr<'_> {
        trials * p
    }

    fn log_tail([trials, p]: [f64; 2], x: f64, tail: Tail) -> f64 {
        match x < trials {
            true => ln_beta_tail([trials - x, x + 1.0], [1.0 - p, p], tail),
            false => tail.given(Tail::Lower, 0.0),
        }
    }

    fn tail_mean(parameters @ [trials, p]: [f64; 2], x: f64, tail: Tail) -> f64 {
        trials * p * Family::Binomial.at(&parameters).size_bias(&[trials - 1.0, p], x, tail)
    }
}

impl Binomial {
    /// Adds the log number of the sequences of `trials` outcomes with `x` successes.
    pub(super) fn sequences(sum: &mut Sum<'_>, x: Slot, trials: Slot) {
        let failures = sum.program.binary(Binary::Sub, trials, x);
        sum.add_log_factorial(1.0, trials);
        sum.add_log_factorial(-1.0, x);
        sum.add_log_factorial(-1.0, failures);
    }

    /// Adds the log probability of one sequence of `trials` outcomes with `x` successes.
    pub(super) fn one_sequence(sum: &mut Sum<'_>, x: Slot, trials: Slot, p: Slot) {
        if let Some(log_odds) = sum.program.argument_of(Unary::Sigmoid, p) {
            let log_total = sum.program.unary(Unary::Softplus, log_odds);
            sum.add_binary(1.0, Binary::Mul, x, log_odds);
            sum.add_binary(-1.0, Binary::Mul, trials, log_total);
        } else {
            let failures = sum.program.binary(Binary::Sub, trials, x);
            let rest = sum.with_number(Binary::Sub, 1.0, p);
            sum.add_log_power(x, p);
            sum.add_log_power(failures, rest);
        }
    }
}
