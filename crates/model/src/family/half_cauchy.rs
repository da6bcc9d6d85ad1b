use super::*;

family! {
    /// The absolute value of a Cauchy variable with location 0.
    HalfCauchy(sigma: Scale) on NonNegative
}

impl Functions<1> for HalfCauchy {
    const MEAN_WORDING: &str = "median of";
    const HAS_MEAN: bool = false;

    fn density(sum: &mut Sum<'_>, x: Slot, [sigma]: [Slot; 1]) {
        let zero = sum.program.number(0.0);
        Cauchy::density(sum, x, [zero, sigma]);
        sum.add_number(LN_2);
    }

    fn draw([sigma]: [f64; 1], rng: &mut impl Rng) -> f64 {
        Cauchy::draw([0.0, sigma], rng).abs()
    }

    fn mean([sigma]: [Expr<'_>; 1]) -> Expr<'_> {
        sigma
    }

    fn typical([sigma]: [f64; 1]) -> (f64, f64) {
        (sigma.ln(), 1.0)
    }

    fn log_tail([sigma]: [f64; 1], x: f64, tail: Tail) -> f64 {
        LN_2 + Family::Cauchy.at(&[0.0, sigma]).log_probability(tail.above_zero(x))
    }
}
