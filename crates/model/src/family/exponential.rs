use super::*;

family! {
    /// The exponential distribution with mean `1 / rate`.
    Exponential(rate: Rate) on NonNegative
}

impl Functions<1> for Exponential {
    fn density(sum: &mut Sum<'_>, x: Slot, [rate]: [Slot; 1]) {
        sum.add_log(1.0, rate);
        sum.add_binary(-1.0, Binary::Mul, rate, x);
    }

    fn draw([rate]: [f64; 1], rng: &mut impl Rng) -> f64 {
        rng.sample::<f64, _>(rand_distr::Exp1) / rate
    }

    fn mean([rate]: [Expr<'_>; 1]) -> Expr<'_> {
        1.0 / rate
    }

    fn typical([rate]: [f64; 1]) -> (f64, f64) {
        (-rate.ln(), 1.0)
    }

    fn log_tail([rate]: [f64; 1], x: f64, tail: Tail) -> f64 {
        tail.given(Tail::Upper, -rate * x)
    }

    fn tail_mean([rate]: [f64; 1], x: f64, tail: Tail) -> f64 {
        Gamma::tail_mean([1.0, rate], x, tail)
    }
}
