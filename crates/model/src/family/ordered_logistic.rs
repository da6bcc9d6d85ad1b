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
        let classes = sum.program.as_constant(x).expect("discrete variables are observed").clone();
        let classes = || classes.iter().map(|&class| class as u32);
        let last = sum.program.len_of(cutpoints) as u32;

        // The last class has no cut point above it, and the first has none below.
        let above = sum.program.gather(cutpoints, classes().map(|k| k.min(last - 1)).collect());
        let below = sum.program.gather(cutpoints, classes().map(|k| k.max(1) - 1).collect());
        for (a, b, open) in [(mu, above, last), (below, mu, 0)] {
            let is_bounded =
                sum.program.constant(classes().map(|k| f64::from(k != open)).collect());
            let excess = sum.program.binary(Binary::Sub, a, b);
            let cost = sum.program.unary(Unary::Softplus, excess);
            sum.add_binary(-1.0, Binary::Times, is_bounded, cost);
        }
        if last == 1 {
            return;
        }
        let [lower, upper] =
            [0..last - 1, 1..last].map(|k| sum.program.gather(cutpoints, k.collect()));
        let gaps = sum.program.binary(Binary::Sub, upper, lower);
        let ratios = sum.program.chain(gaps, [Unary::Neg, Unary::Exp]);
        let shares = sum.with_number(Binary::Sub, 1.0, ratios);
        let logs = sum.program.log(shares);
        let by_class = sum.program.scatter(logs, (1..last).collect(), last as usize + 1);
        let by_row = sum.program.gather(by_class, classes().collect());
        sum.add(1.0, by_row);
        // The cut points must rise even around a class that no row has.
        let barriers = sum.program.unary(Unary::Barrier, gaps);
        let barrier = sum.program.sum(barriers);
        sum.add(1.0, barrier);
    }

    fn draw(parameters: Vec<f64>, rng: &mut impl Rng) -> f64 {
        let uniform: f64 = rng.sample(rand_distr::Open01);
        let latent = parameters[0] + (uniform / (1.0 - uniform)).ln();
        parameters[1..].partition_point(|&cut| cut < latent) as f64
    }

    fn mean([mu, cutpoints]: [Expr<'_>; 2]) -> Expr<'_> {
        cutpoints.outer_difference(mu).sigmoid()
    }
}
