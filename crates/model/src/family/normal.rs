use super::*;
use arboleda_simd::math::{ln_normal_cdf, normal_hazard};

family! {
    /// The normal distribution with mean `mu` and standard deviation `sigma`.
    Normal(mu: Location, sigma: Scale) on Real
}

impl Functions<2> for Normal {
    fn density(sum: &mut Sum<'_>, x: Slot, [mu, sigma]: [Slot; 2]) {
        let square = sum.standardized(Unary::Square, x, mu, sigma);
        sum.add(-0.5, square);
        sum.add_number(-0.5 * (2.0 * PI).ln());
    }

    fn draw([mu, sigma]: [f64; 2], rng: &mut impl Rng) -> f64 {
        mu + sigma * rng.sample::<f64, _>(rand_distr::StandardNormal)
    }

    fn mean([mu, _]: [Expr<'_>; 2]) -> Expr<'_> {
        mu
    }

    fn typical([mu, sigma]: [f64; 2]) -> (f64, f64) {
        (mu, sigma)
    }

    fn log_tail([mu, sigma]: [f64; 2], x: f64, tail: Tail) -> f64 {
        ln_normal_cdf(tail.sign() * (mu - x) / sigma)
    }

    fn log_tails(
        program: &mut Program,
        x: Slot,
        [mu, sigma]: [Slot; 2],
        tail: Tail,
    ) -> Option<Slot> {
        let (low, high) = if tail == Tail::Lower { (mu, x) } else { (x, mu) };
        let (gap, inverse) =
            (program.binary(Binary::Sub, high, low), program.unary(Unary::Recip, sigma));
        let z = program.binary(Binary::Mul, gap, inverse);
        Some(program.unary(Unary::LogNormalCdf, z))
    }

    fn tail_mean([mu, sigma]: [f64; 2], x: f64, tail: Tail) -> f64 {
        mu + tail.sign() * sigma * normal_hazard(tail.sign() * (x - mu) / sigma)
    }
}
