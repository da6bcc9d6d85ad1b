use super::ordered::{Classes, class_of};
use super::*;

family! {
    /// One of ordered classes, from 0 up: it is at most `k` with probability
    /// `sigmoid(cutpoints[k] - mu)`. The `cutpoints` rise, and are one fewer than the classes.
    OrderedLogistic(mu: LatentLocation, cutpoints: CutPoints) on Count
}

impl Functions<2, Vec<f64>> for OrderedLogistic {
    const MEAN_WORDING: &str = "probability of";

    /// `sigmoid(b) - sigmoid(a)` is `sigmoid(b) sigmoid(-a) (1 - exp(a - b))`. The product cancels
    /// no digits in the tails, and its last factor does not depend on `mu`.
    fn density(sum: &mut Sum<'_>, x: Slot, [mu, cutpoints]: [Slot; 2]) {
        let rows = Classes::new(sum, x, cutpoints);
        for (a, b, open) in [(mu, rows.above, rows.last), (rows.below, mu, 0)] {
            let is_bounded = rows.all_but(sum, open);
            let excess = sum.program.binary(Binary::Sub, a, b);
            let cost = sum.program.unary(Unary::Softplus, excess);
            sum.add_binary(-1.0, Binary::Times, is_bounded, cost);
        }
        let Some(gaps) = rows.gaps else { return };
        let logs = sum.program.chain(gaps, [Unary::Neg, Unary::Log1mExp]);
        let by_class = sum.program.scatter(logs, (1..rows.last).collect(), rows.last as usize + 1);
        let by_row = sum.program.gather(by_class, rows.classes);
        sum.add(1.0, by_row);
    }

    fn draw(parameters: Vec<f64>, rng: &mut impl Rng) -> f64 {
        class_of(&parameters, Link::Logit.of(rng.sample(rand_distr::Open01)))
    }

    fn mean([mu, cutpoints]: [Expr<'_>; 2]) -> Expr<'_> {
        cutpoints.outer_difference(mu).sigmoid()
    }
}
