use super::*;

family! {
    /// Times that outlast `x` with probability `exp(-(x / scale)^shape)`.
    Weibull(shape: Shape, scale: Scale) on Positive
}

impl Functions<2> for Weibull {
    fn density(sum: &mut Sum<'_>, x: Slot, [shape, scale]: [Slot; 2]) {
        let (log_x, log_scale) = (sum.program.log(x), sum.program.log(scale));
        let gap = sum.program.binary(Binary::Sub, log_x, log_scale);
        let log_hazard = sum.program.binary(Binary::Mul, shape, gap);
        sum.add(1.0, log_hazard);
        sum.add_unary(-1.0, Unary::Exp, log_hazard);
        sum.add_log(1.0, shape);
        sum.add(-1.0, log_x);
    }

    fn draw([shape, scale]: [f64; 2], rng: &mut impl Rng) -> f64 {
        scale * Exponential::draw([1.0], rng).powf(shape.recip())
    }

    fn mean([shape, scale]: [Expr<'_>; 2]) -> Expr<'_> {
        scale * (1.0 + 1.0 / shape).lgamma().exp()
    }

    fn log_tail([shape, scale]: [f64; 2], x: f64, tail: Tail) -> f64 {
        tail.given(Tail::Upper, -(x / scale).powf(shape))
    }

    /// The cumulative hazard is exponential, and gamma once each time is weighted by its length.
    fn tail_mean([shape, scale]: [f64; 2], x: f64, tail: Tail) -> f64 {
        let (biased, hazard) = (1.0 + shape.recip(), (x.max(0.0) / scale).powf(shape));
        let bias = ln_gamma_tail(biased, hazard, tail) - tail.given(Tail::Upper, -hazard);
        scale * (libm::lgamma(biased) + bias).exp()
    }

    fn typical([shape, scale]: [f64; 2]) -> (f64, f64) {
        (scale.ln(), shape.recip())
    }
}
