use super::*;
use rand::distr::weighted::WeightedIndex;

family! {
    /// A class from 0 up, with probabilities in proportion to `p` along its first axis.
    Categorical(p: ClassWeights) on Count
}

impl Functions<1, Vec<f64>> for Categorical {
    const MEAN_WORDING: &str = "probability of";

    fn density(sum: &mut Sum<'_>, x: Slot, [p]: [Slot; 1]) {
        let classes = sum.program.as_constant(x).expect("discrete variables are observed");
        let rows = classes.len() as u32;
        let chosen =
            classes.iter().zip(0..).map(|(&class, row)| class as u32 * rows + row).collect();
        let log_p = sum.program.log(p);
        let normalized = sum.program.log_softmax(log_p, sum.program.len_of(p) / rows as usize);
        let slot = sum.program.gather(normalized, chosen);
        sum.add(1.0, slot);
    }

    fn draw(weights: Vec<f64>, rng: &mut impl Rng) -> f64 {
        WeightedIndex::new(weights).map_or(f64::NAN, |classes| rng.sample(classes) as f64)
    }

    /// The mean of each class's indicator.
    fn mean([p]: [Expr<'_>; 1]) -> Expr<'_> {
        p.shares()
    }
}
