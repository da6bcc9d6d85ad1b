use super::*;

family! {
    /// The likelihood of quantile regression: `mu` is the `quantile` q, and with
    /// `z = (x - mu) / sigma` the density is `q (1 - q) / sigma * exp(-z (q - [z < 0]))`.
    AsymmetricLaplace(mu: Location, sigma: Scale, quantile: Quantile) on Real
}

impl Functions<3> for AsymmetricLaplace {
    const MEAN_WORDING: &str = "quantile of";
    const HAS_MEAN: bool = false;
    const HAS_HEAVY_TAILS: bool = true;

    /// `|gap| ± gap` is exactly zero on one side, so an extreme quantile cancels no digits.
    fn density(sum: &mut Sum<'_>, x: Slot, [mu, sigma, quantile]: [Slot; 3]) {
        let gap = sum.program.binary(Binary::Sub, x, mu);
        let distance = sum.program.unary(Unary::Abs, gap);
        let rest = sum.with_number(Binary::Sub, 1.0, quantile);
        for (share, op) in [(quantile, Binary::Add), (rest, Binary::Sub)] {
            let rate = sum.program.binary(Binary::Div, share, sigma);
            let one_sided = sum.program.binary(op, distance, gap);
            sum.add_binary(-0.5, Binary::Mul, rate, one_sided);
            sum.add_log(1.0, share);
        }
        sum.add_log(-1.0, sigma);
    }

    fn draw([mu, sigma, quantile]: [f64; 3], rng: &mut impl Rng) -> f64 {
        mu + sigma * (Exponential::draw([quantile], rng) - Exponential::draw([1.0 - quantile], rng))
    }

    /// The family is a device for estimating a quantile, and its own mean says nothing of the data.
    fn mean([mu, _, _]: [Expr<'_>; 3]) -> Expr<'_> {
        mu
    }

    fn typical([mu, sigma, _]: [f64; 3]) -> (f64, f64) {
        (mu, sigma)
    }

    fn log_tail([mu, sigma, quantile]: [f64; 3], x: f64, tail: Tail) -> f64 {
        match (x - mu) / sigma {
            z @ ..0.0 => tail.given(Tail::Lower, quantile.ln() + (1.0 - quantile) * z),
            z => tail.given(Tail::Upper, (-quantile).ln_1p() - quantile * z),
        }
    }
}
