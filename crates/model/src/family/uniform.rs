use super::*;

family! {
    /// Uniform from `lower` to `upper`.
    Uniform(lower: LowerBound, upper: UpperBound) on Real
}

impl Functions<2> for Uniform {
    fn density(sum: &mut Sum<'_>, x: Slot, [lower, upper]: [Slot; 2]) {
        let gaps = [(upper, lower), (x, lower), (upper, x)];
        let [width, above, below] = gaps.map(|(a, b)| sum.program.binary(Binary::Sub, a, b));
        sum.add_log(-1.0, width);
        sum.add_unary(1.0, Unary::Barrier, above);
        sum.add_unary(1.0, Unary::Barrier, below);
    }

    fn draw([lower, upper]: [f64; 2], rng: &mut impl Rng) -> f64 {
        lower + (upper - lower) * rng.sample::<f64, _>(rand_distr::Open01)
    }

    fn mean([lower, upper]: [Expr<'_>; 2]) -> Expr<'_> {
        0.5 * (lower + upper)
    }

    fn log_tail([lower, upper]: [f64; 2], x: f64, tail: Tail) -> f64 {
        tail.given(Tail::Lower, ((x - lower) / (upper - lower)).clamp(0.0, 1.0).ln())
    }

    fn tail_mean([lower, upper]: [f64; 2], x: f64, tail: Tail) -> f64 {
        x.max(lower).min(upper).midpoint(if tail == Tail::Lower { lower } else { upper })
    }
}
