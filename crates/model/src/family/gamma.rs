use super::*;

family! {
    /// The gamma distribution with mean `shape / rate`.
    Gamma(shape: Shape, rate: Rate) on Positive
}

impl Functions<2> for Gamma {
    fn density(sum: &mut Sum<'_>, x: Slot, [shape, rate]: [Slot; 2]) {
        sum.add_power_law(x, shape);
        sum.add_log_power(shape, rate);
        sum.add_binary(-1.0, Binary::Mul, rate, x);
    }

    fn draw([shape, rate]: [f64; 2], rng: &mut impl Rng) -> f64 {
        Self::draw_with_mean_one(shape, rng) * shape / rate
    }

    fn mean([shape, rate]: [Expr<'_>; 2]) -> Expr<'_> {
        shape.cancelling_div(rate)
    }

    fn typical([shape, rate]: [f64; 2]) -> (f64, f64) {
        ((shape / rate).ln(), shape.sqrt().recip())
    }

    fn log_tail([shape, rate]: [f64; 2], x: f64, tail: Tail) -> f64 {
        ln_gamma_tail(shape, rate * x, tail)
    }

    fn tail_mean(parameters @ [shape, rate]: [f64; 2], x: f64, tail: Tail) -> f64 {
        shape / rate * Family::Gamma.at(&parameters).size_bias(&[shape + 1.0, rate], x, tail)
    }
}

impl Gamma {
    /// The gamma distribution with mean `mu` and variance `mu² / shape`.
    pub fn with_mean<'m>(mu: impl Into<Expr<'m>>, shape: impl Into<Expr<'m>>) -> Distribution<'m> {
        let shape = shape.into();
        Self::new(shape, shape / mu)
    }

    /// A shape that overflowed or underflowed gives the limit.
    pub(super) fn draw_with_mean_one(shape: f64, rng: &mut impl Rng) -> f64 {
        let shape = shape.clamp(1e-300, 1e300);
        rand_distr::Gamma::new(shape, 1.0).map_or(f64::NAN, |gamma| rng.sample(gamma) / shape)
    }
}
