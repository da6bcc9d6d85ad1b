use super::*;

family! {
    /// With probability `psi` a gamma variable with mean `shape / rate`, and otherwise 0.
    HurdleGamma(psi: Probability, shape: Shape, rate: Rate) on NonNegative
}

impl Functions<3> for HurdleGamma {
    fn density(sum: &mut Sum<'_>, x: Slot, [psi, rest @ ..]: [Slot; 3]) {
        sum.hurdle((x, psi), rest, Gamma::density);
    }

    fn draw([psi, rest @ ..]: [f64; 3], rng: &mut impl Rng) -> f64 {
        ExtraZeros::draw_hurdle(psi, Family::Gamma.at(&rest), rng)
    }

    fn mean([psi, rest @ ..]: [Expr<'_>; 3]) -> Expr<'_> {
        psi * Gamma::mean(rest)
    }

    fn log_tail([psi, rest @ ..]: [f64; 3], x: f64, tail: Tail) -> f64 {
        ExtraZeros::hurdle(psi, Family::Gamma.at(&rest)).log_tail(x, tail)
    }

    fn tail_mean([psi, rest @ ..]: [f64; 3], x: f64, tail: Tail) -> f64 {
        ExtraZeros::hurdle(psi, Family::Gamma.at(&rest)).tail_mean(x, tail)
    }
}
