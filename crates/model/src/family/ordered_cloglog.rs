use super::ordered::{Classes, class_of};
use super::*;

family! {
    /// An [`OrderedLogistic`] whose sigmoid is `1 - exp(-exp(x))`, so that the hazards of stopping at
    /// a class are proportional.
    OrderedCloglog(mu: LatentLocation, cutpoints: CutPoints) on Count
}

impl Functions<2, Vec<f64>> for OrderedCloglog {
    const MEAN_WORDING: &str = "probability of";

    fn density(sum: &mut Sum<'_>, x: Slot, [mu, cutpoints]: [Slot; 2]) {
        Classes::new(sum, x, cutpoints).add_density(sum, mu, Unary::LogInverseCloglog);
    }

    fn draw(parameters: Vec<f64>, rng: &mut impl Rng) -> f64 {
        class_of(&parameters, Exponential::draw([1.0], rng).ln())
    }

    fn mean([mu, cutpoints]: [Expr<'_>; 2]) -> Expr<'_> {
        cutpoints.outer_difference(mu).inverse_cloglog()
    }
}
