use super::*;

family! {
    /// Times that outlast `x` with probability `exp(-(x / scale)^shape)`.
    Weibull(shape: Shape, scale: Scale) on Positive
}

fn log_cumulative_hazard(program: &mut Program, x: Slot, [shape, scale]: [Slot; 2]) -> Slot {
    let (log_x, log_scale) = (program.log(x), program.log(scale));
    let gap = program.binary(Binary::Sub, log_x, log_scale);
    program.binary(Binary::Mul, shape, gap)
}

impl Functions<2> for Weibull {
    fn density(sum: &mut Sum<'_>, x: Slot, [shape, scale]: [Slot; 2]) {
        let log_hazard = log_cumulative_hazard(sum.program, x, [shape, scale]);
        sum.add(1.0, log_hazard);
        sum.add_unary(-1.0, Unary::Exp, log_hazard);
        sum.add_log(1.0, shape);
        sum.add_log(-1.0, x);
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

    fn log_tails(
        program: &mut Program,
        x: Slot,
        parameters: [Slot; 2],
        tail: Tail,
    ) -> Option<Slot> {
        let log_hazard = log_cumulative_hazard(program, x, parameters);
        Some(match tail {
            Tail::Lower => program.unary(Unary::LogInverseCloglog, log_hazard),
            Tail::Upper => program.chain(log_hazard, [Unary::Exp, Unary::Neg]),
        })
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
