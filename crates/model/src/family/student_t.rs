use super::*;

family! {
    /// Student's t with `nu` degrees of freedom, location `mu` and scale `sigma`.
    StudentT(nu: Shape, mu: Location, sigma: Scale) on Real
}

impl Functions<3> for StudentT {
    const MEAN_WORDING: &str = "typical";
    const HAS_MEAN: bool = false;
    const HAS_HEAVY_TAILS: bool = true;

    fn density(sum: &mut Sum<'_>, x: Slot, [nu, mu, sigma]: [Slot; 3]) {
        let root = sum.program.unary(Unary::Sqrt, nu);
        let width = sum.program.binary(Binary::Mul, sigma, root);
        let log = sum.heavy_tail(x, mu, width);
        let power = sum.with_number(Binary::Add, 1.0, nu);
        sum.add_log(-1.0, sigma);
        sum.add_binary(-0.5, Binary::Mul, power, log);
        let (half_nu, half) = (sum.with_number(Binary::Mul, 0.5, nu), sum.program.number(0.5));
        sum.add_binary(1.0, Binary::LnRising, half_nu, half);
        sum.add_log(-0.5, nu);
        sum.add_number(-0.5 * PI.ln());
    }

    fn draw([nu, mu, sigma]: [f64; 3], rng: &mut impl Rng) -> f64 {
        mu + Normal::draw([0.0, sigma], rng) / Gamma::draw_with_mean_one(0.5 * nu, rng).sqrt()
    }

    /// The location, which is the mean wherever there is one.
    fn mean([_, mu, _]: [Expr<'_>; 3]) -> Expr<'_> {
        mu
    }

    fn typical([_, mu, sigma]: [f64; 3]) -> (f64, f64) {
        (mu, sigma)
    }

    fn log_tail([nu, mu, sigma]: [f64; 3], x: f64, tail: Tail) -> f64 {
        let odds = ((x - mu) / sigma).powi(2) / nu;
        let shares = [odds, odds.recip()].map(|odds| (1.0 + odds).recip());
        let outer = ln_beta_tail([0.5 * nu, 0.5], shares, Tail::Lower) - LN_2;
        tail.given(if x < mu { Tail::Lower } else { Tail::Upper }, outer)
    }
}
