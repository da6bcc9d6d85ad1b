use super::*;

family! {
    /// Counts with mean and variance `mu`.
    Poisson(mu: CountMean) on Count
}

impl Functions<1> for Poisson {
    fn density(sum: &mut Sum<'_>, x: Slot, [mu]: [Slot; 1]) {
        sum.add_log_power(x, mu);
        sum.add(-1.0, mu);
        sum.add_log_factorial(-1.0, x);
    }

    /// A mean of zero is its own draw, and so to nine digits is one too large for the sampler.
    fn draw([mu]: [f64; 1], rng: &mut impl Rng) -> f64 {
        rand_distr::Poisson::new(mu).map_or(mu, |poisson| rng.sample(poisson))
    }

    fn mean([mu]: [Expr<'_>; 1]) -> Expr<'_> {
        mu
    }

    fn log_tail([mu]: [f64; 1], x: f64, tail: Tail) -> f64 {
        match x {
            0.0 => tail.given(Tail::Lower, -mu),
            _ => ln_gamma_tail(x + 1.0, mu, tail.opposite()),
        }
    }

    fn tail_mean([mu]: [f64; 1], x: f64, tail: Tail) -> f64 {
        mu * Family::Poisson.at(&[mu]).size_bias(&[mu], x, tail)
    }
}
