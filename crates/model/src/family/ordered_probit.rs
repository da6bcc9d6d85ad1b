use super::ordered::{Classes, class_of};
use super::*;

family! {
    /// An [`OrderedLogistic`] whose sigmoid is the normal distribution function.
    OrderedProbit(mu: LatentLocation, cutpoints: CutPoints) on Count
}

impl Functions<2, Vec<f64>> for OrderedProbit {
    const MEAN_WORDING: &str = "probability of";

    fn density(sum: &mut Sum<'_>, x: Slot, [mu, cutpoints]: [Slot; 2]) {
        Classes::new(sum, x, cutpoints).add_density(sum, mu, Unary::LogNormalCdf);
    }

    fn draw(parameters: Vec<f64>, rng: &mut impl Rng) -> f64 {
        class_of(&parameters, rng.sample(rand_distr::StandardNormal))
    }

    fn mean([mu, cutpoints]: [Expr<'_>; 2]) -> Expr<'_> {
        cutpoints.outer_difference(mu).normal_cdf()
    }
}
