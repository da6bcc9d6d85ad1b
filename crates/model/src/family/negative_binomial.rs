use super::*;

family! {
    /// Counts with mean `mu` and variance `mu + mu² / alpha`.
    NegativeBinomial(mu: CountMean, alpha: Shape) on Count
}

impl Functions<2> for NegativeBinomial {
    /// In terms of the log odds `ln(mu / alpha)`, which neither a huge `mu` nor a huge `alpha` upsets.
    fn density(sum: &mut Sum<'_>, x: Slot, [mu, alpha]: [Slot; 2]) {
        let (log_mu, log_alpha) = (sum.program.log(mu), sum.program.log(alpha));
        let log_odds = sum.program.binary(Binary::Sub, log_mu, log_alpha);
        let tries = sum.program.binary(Binary::Add, x, alpha);
        let log_total = sum.program.unary(Unary::Softplus, log_odds);
        sum.add_binary(1.0, Binary::Times, x, log_odds);
        sum.add_binary(-1.0, Binary::Mul, tries, log_total);
        sum.add_binary(1.0, Binary::LnRising, alpha, x);
        sum.add_log_factorial(-1.0, x);
    }

    fn draw([mu, alpha]: [f64; 2], rng: &mut impl Rng) -> f64 {
        Poisson::draw([mu.min(f64::MAX) * Gamma::draw_with_mean_one(alpha, rng)], rng)
    }

    fn mean([mu, _]: [Expr<'_>; 2]) -> Expr<'_> {
        mu
    }

    fn log_tail([mu, alpha]: [f64; 2], x: f64, tail: Tail) -> f64 {
        match x {
            0.0 => tail.given(Tail::Lower, -alpha * (mu / alpha).ln_1p()),
            _ => ln_beta_tail([alpha, x + 1.0], [alpha, mu].map(|part| part / (alpha + mu)), tail),
        }
    }

    fn tail_mean(parameters @ [mu, alpha]: [f64; 2], x: f64, tail: Tail) -> f64 {
        let biased = [mu + mu / alpha, alpha + 1.0];
        mu * Family::NegativeBinomial.at(&parameters).size_bias(&biased, x, tail)
    }
}
