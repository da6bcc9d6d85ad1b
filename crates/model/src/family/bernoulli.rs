use super::*;

family! {
    /// 1 with probability `p`, and otherwise 0.
    Bernoulli(p: Probability) on ZeroOrOne
}

impl Functions<1> for Bernoulli {
    const MEAN_WORDING: &str = "probability of";

    fn density(sum: &mut Sum<'_>, x: Slot, [p]: [Slot; 1]) {
        let one = sum.program.number(1.0);
        Binomial::one_sequence(sum, x, one, p);
    }

    fn draw([p]: [f64; 1], rng: &mut impl Rng) -> f64 {
        f64::from(rng.random::<f64>() < p)
    }

    fn mean([p]: [Expr<'_>; 1]) -> Expr<'_> {
        p
    }

    fn log_tail([p]: [f64; 1], x: f64, tail: Tail) -> f64 {
        Binomial::log_tail([1.0, p], x, tail)
    }

    fn tail_mean([p]: [f64; 1], x: f64, tail: Tail) -> f64 {
        Binomial::tail_mean([1.0, p], x, tail)
    }
}
