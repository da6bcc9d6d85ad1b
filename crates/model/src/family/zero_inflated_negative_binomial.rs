use super::*;

family! {
    /// A negative binomial count with probability `psi`, and otherwise 0.
    ZeroInflatedNegativeBinomial(psi: Probability, mu: CountMean, alpha: Shape) on Count
}

impl Functions<3> for ZeroInflatedNegativeBinomial {
    fn density(sum: &mut Sum<'_>, x: Slot, [psi, mu, alpha]: [Slot; 3]) {
        NegativeBinomial::density(sum, x, [mu, alpha]);
        sum.inflate_zeros(x, psi);
    }

    fn draw([psi, mu, alpha]: [f64; 3], rng: &mut impl Rng) -> f64 {
        if rng.random::<f64>() < psi { NegativeBinomial::draw([mu, alpha], rng) } else { 0.0 }
    }

    fn mean([psi, mu, _]: [Expr<'_>; 3]) -> Expr<'_> {
        psi * mu
    }

    fn log_tail([psi, rest @ ..]: [f64; 3], x: f64, tail: Tail) -> f64 {
        ExtraZeros::inflating(psi, Family::NegativeBinomial.at(&rest)).log_tail(x, tail)
    }

    fn tail_mean([psi, rest @ ..]: [f64; 3], x: f64, tail: Tail) -> f64 {
        ExtraZeros::inflating(psi, Family::NegativeBinomial.at(&rest)).tail_mean(x, tail)
    }
}
