use super::*;

family! {
    /// With probability `psi` a Poisson count that is not 0, and otherwise 0.
    HurdlePoisson(psi: Probability, mu: CountMean) on Count
}

impl Functions<2> for HurdlePoisson {
    fn density(sum: &mut Sum<'_>, x: Slot, [psi, rest @ ..]: [Slot; 2]) {
        sum.hurdle((x, psi), rest, |sum, x, [mu]| {
            Poisson::density(sum, x, [mu]);
            let log_positive = sum.program.chain(mu, [Unary::Neg, Unary::Log1mExp]);
            sum.add(-1.0, log_positive);
        });
    }

    fn draw([psi, rest @ ..]: [f64; 2], rng: &mut impl Rng) -> f64 {
        ExtraZeros::draw_hurdle(psi, Family::Poisson.at(&rest), rng)
    }

    fn mean([psi, mu]: [Expr<'_>; 2]) -> Expr<'_> {
        psi * mu / (-mu).log1m_exp().exp()
    }

    fn log_tail([psi, rest @ ..]: [f64; 2], x: f64, tail: Tail) -> f64 {
        ExtraZeros::hurdle(psi, Family::Poisson.at(&rest)).log_tail(x, tail)
    }

    fn tail_mean([psi, rest @ ..]: [f64; 2], x: f64, tail: Tail) -> f64 {
        ExtraZeros::hurdle(psi, Family::Poisson.at(&rest)).tail_mean(x, tail)
    }
}
