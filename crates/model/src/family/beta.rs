use super::*;

family! {
    /// The beta distribution with mean `alpha / (alpha + beta)`.
    Beta(alpha: Shape, beta: Shape) on OpenUnit
}

impl Functions<2> for Beta {
    fn density(sum: &mut Sum<'_>, x: Slot, [alpha, beta]: [Slot; 2]) {
        let rest = sum.with_number(Binary::Sub, 1.0, x);
        let total = sum.program.binary(Binary::Add, alpha, beta);
        sum.add_power_law(x, alpha);
        sum.add_power_law(rest, beta);
        sum.add_unary(1.0, Unary::LnGamma, total);
    }

    fn draw([alpha, beta]: [f64; 2], rng: &mut impl Rng) -> f64 {
        rand_distr::Beta::new(alpha.clamp(1e-300, 1e300), beta.clamp(1e-300, 1e300))
            .map_or(f64::NAN, |law| rng.sample(law))
    }

    fn mean([alpha, beta]: [Expr<'_>; 2]) -> Expr<'_> {
        alpha / (alpha + beta)
    }

    fn typical([alpha, beta]: [f64; 2]) -> (f64, f64) {
        ((alpha / beta).ln(), (alpha.recip() + beta.recip()).sqrt())
    }

    fn log_tail(shapes: [f64; 2], x: f64, tail: Tail) -> f64 {
        let x = x.min(1.0);
        ln_beta_tail(shapes, [x, 1.0 - x], tail)
    }

    fn tail_mean(shapes @ [alpha, beta]: [f64; 2], x: f64, tail: Tail) -> f64 {
        alpha / (alpha + beta) * Family::Beta.at(&shapes).size_bias(&[alpha + 1.0, beta], x, tail)
    }
}
