use super::*;

family! {
    /// The density `exp(-|x - mu| / sigma) / (2 sigma)`.
    Laplace(mu: Location, sigma: Scale) on Real
}

impl Functions<2> for Laplace {
    const HAS_HEAVY_TAILS: bool = true;

    fn density(sum: &mut Sum<'_>, x: Slot, [mu, sigma]: [Slot; 2]) {
        let distance = sum.standardized(Unary::Abs, x, mu, sigma);
        sum.add(-1.0, distance);
        sum.add_number(-LN_2);
    }

    fn draw([mu, sigma]: [f64; 2], rng: &mut impl Rng) -> f64 {
        mu + sigma * (Exponential::draw([1.0], rng) - Exponential::draw([1.0], rng))
    }

    fn mean([mu, _]: [Expr<'_>; 2]) -> Expr<'_> {
        mu
    }

    fn typical([mu, sigma]: [f64; 2]) -> (f64, f64) {
        (mu, sigma)
    }

    fn log_tail([mu, sigma]: [f64; 2], x: f64, tail: Tail) -> f64 {
        AsymmetricLaplace::log_tail([mu, 0.5 * sigma, 0.5], x, tail)
    }

    fn tail_mean([mu, sigma]: [f64; 2], x: f64, tail: Tail) -> f64 {
        let distance = (x - mu).abs();
        if tail.sign() * (x - mu) >= 0.0 {
            return x + tail.sign() * sigma;
        }
        // The whole has the mean `mu`, and the other side is exponential.
        let other = 0.5 * (-distance / sigma).exp();
        mu + tail.sign() * (distance + sigma) * other / (1.0 - other)
    }
}
