use super::*;

family! {
    /// The Cauchy distribution with location `mu` and scale `sigma`.
    Cauchy(mu: Location, sigma: Scale) on Real
}

impl Functions<2> for Cauchy {
    const MEAN_WORDING: &str = "median of";
    const HAS_MEAN: bool = false;
    const HAS_HEAVY_TAILS: bool = true;

    fn density(sum: &mut Sum<'_>, x: Slot, [mu, sigma]: [Slot; 2]) {
        let log = sum.heavy_tail(x, mu, sigma);
        sum.add(-1.0, log);
        sum.add_log(-1.0, sigma);
        sum.add_number(-PI.ln());
    }

    fn draw([mu, sigma]: [f64; 2], rng: &mut impl Rng) -> f64 {
        mu + sigma * (PI * (rng.sample::<f64, _>(rand_distr::Open01) - 0.5)).tan()
    }

    fn mean([mu, _]: [Expr<'_>; 2]) -> Expr<'_> {
        mu
    }

    fn typical([mu, sigma]: [f64; 2]) -> (f64, f64) {
        (mu, sigma)
    }

    fn log_tail([mu, sigma]: [f64; 2], x: f64, tail: Tail) -> f64 {
        let outer = (sigma.atan2((x - mu).abs()) / PI).ln();
        tail.given(if x < mu { Tail::Lower } else { Tail::Upper }, outer)
    }
}
