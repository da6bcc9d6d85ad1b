use super::*;

family! {
    /// The beta distribution with mean `mu` and variance `mu (1 - mu) / (1 + phi)`.
    BetaProportion(mu: Probability, phi: Shape) on OpenUnit
}

impl Functions<2> for BetaProportion {
    fn density(sum: &mut Sum<'_>, x: Slot, [mu, phi]: [Slot; 2]) {
        let rest = sum.with_number(Binary::Sub, 1.0, x);
        for (share, shape) in [x, rest].into_iter().zip(Self::shapes_in(sum, mu, phi)) {
            sum.add_power_law(share, shape);
        }
        sum.add_unary(1.0, Unary::LnGamma, phi);
    }

    fn draw(parameters: [f64; 2], rng: &mut impl Rng) -> f64 {
        Beta::draw(Self::shapes(parameters), rng)
    }

    fn mean([mu, _]: [Expr<'_>; 2]) -> Expr<'_> {
        mu
    }

    fn log_tail(parameters: [f64; 2], x: f64, tail: Tail) -> f64 {
        Beta::log_tail(Self::shapes(parameters), x, tail)
    }

    fn tail_mean(parameters: [f64; 2], x: f64, tail: Tail) -> f64 {
        Beta::tail_mean(Self::shapes(parameters), x, tail)
    }

    fn typical(parameters: [f64; 2]) -> (f64, f64) {
        Beta::typical(Self::shapes(parameters))
    }
}

impl BetaProportion {
    /// The parameters of the same [`Beta`].
    pub(super) fn shapes([mu, phi]: [f64; 2]) -> [f64; 2] {
        [mu * phi, (1.0 - mu) * phi]
    }

    pub(super) fn shapes_in(sum: &mut Sum<'_>, mu: Slot, phi: Slot) -> [Slot; 2] {
        let rest = sum.with_number(Binary::Sub, 1.0, mu);
        [mu, rest].map(|share| sum.program.binary(Binary::Mul, share, phi))
    }
}
