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
}
