use super::*;

family! {
    /// The absolute value of a normal variable with mean 0.
    HalfNormal(sigma: Scale) on NonNegative
}

impl Functions<1> for HalfNormal {
    fn density(sum: &mut Sum<'_>, x: Slot, [sigma]: [Slot; 1]) {
        let zero = sum.program.number(0.0);
        Normal::density(sum, x, [zero, sigma]);
        sum.add_number(LN_2);
    }

    fn draw([sigma]: [f64; 1], rng: &mut impl Rng) -> f64 {
        Normal::draw([0.0, sigma], rng).abs()
    }

    fn mean([sigma]: [Expr<'_>; 1]) -> Expr<'_> {
        sigma * (2.0 / PI).sqrt()
    }

    fn typical([sigma]: [f64; 1]) -> (f64, f64) {
        (sigma.ln(), 1.0)
    }

    fn log_tail([sigma]: [f64; 1], x: f64, tail: Tail) -> f64 {
        LN_2 + Family::Normal.at(&[0.0, sigma]).log_probability(tail.above_zero(x))
    }

    fn tail_mean([sigma]: [f64; 1], x: f64, tail: Tail) -> f64 {
        Family::Normal.at(&[0.0, sigma]).mean(tail.above_zero(x))
    }
}
