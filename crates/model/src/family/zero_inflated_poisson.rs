use super::*;

family! {
    /// A Poisson count with probability `psi`, and otherwise 0.
    ZeroInflatedPoisson(psi: Probability, mu: CountMean) on Count
}

impl Functions<2> for ZeroInflatedPoisson {
    fn density(sum: &mut Sum<'_>, x: Slot, [psi, mu]: [Slot; 2]) {
        Poisson::density(sum, x, [mu]);
        sum.inflate_zeros(x, psi);
    }

    fn draw([psi, mu]: [f64; 2], rng: &mut impl Rng) -> f64 {
        if rng.random::<f64>() < psi { Poisson::draw([mu], rng) } else { 0.0 }
    }

    fn mean([psi, mu]: [Expr<'_>; 2]) -> Expr<'_> {
        psi * mu
    }

    fn log_tail([psi, rest @ ..]: [f64; 2], x: f64, tail: Tail) -> f64 {
        ExtraZeros::inflating(psi, Family::Poisson.at(&rest)).log_tail(x, tail)
    }

    fn tail_mean([psi, rest @ ..]: [f64; 2], x: f64, tail: Tail) -> f64 {
        ExtraZeros::inflating(psi, Family::Poisson.at(&rest)).tail_mean(x, tail)
    }
}
