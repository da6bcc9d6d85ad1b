use super::*;

family! {
    /// With probability `psi` a negative binomial count that is not 0, and otherwise 0.
    HurdleNegativeBinomial(psi: Probability, mu: CountMean, alpha: Shape) on Count
}

impl Functions<3> for HurdleNegativeBinomial {
    fn density(sum: &mut Sum<'_>, x: Slot, [psi, rest @ ..]: [Slot; 3]) {
        sum.hurdle((x, psi), rest, |sum, x, [mu, alpha]| {
            NegativeBinomial::density(sum, x, [mu, alpha]);
            let (log_mu, log_alpha) = (sum.program.log(mu), sum.program.log(alpha));
            let log_odds = sum.program.binary(Binary::Sub, log_mu, log_alpha);
            let log_total = sum.program.unary(Unary::Softplus, log_odds);
            let cost_of_zero = sum.program.binary(Binary::Mul, alpha, log_total);
            let log_positive = sum.program.chain(cost_of_zero, [Unary::Neg, Unary::Log1mExp]);
            sum.add(-1.0, log_positive);
        });
    }

    fn draw([psi, rest @ ..]: [f64; 3], rng: &mut impl Rng) -> f64 {
        ExtraZeros::draw_hurdle(psi, Family::NegativeBinomial.at(&rest), rng)
    }

    fn mean([psi, mu, alpha]: [Expr<'_>; 3]) -> Expr<'_> {
        psi * mu / (-alpha * (mu / alpha).log().softplus()).log1m_exp().exp()
    }

    fn log_tail([psi, rest @ ..]: [f64; 3], x: f64, tail: Tail) -> f64 {
        ExtraZeros::hurdle(psi, Family::NegativeBinomial.at(&rest)).log_tail(x, tail)
    }

    fn tail_mean([psi, rest @ ..]: [f64; 3], x: f64, tail: Tail) -> f64 {
        ExtraZeros::hurdle(psi, Family::NegativeBinomial.at(&rest)).tail_mean(x, tail)
    }
}
