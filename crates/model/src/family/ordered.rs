//! What the families of ordered classes share. A class is at most `k` with probability
//! `F(cutpoints[k] - mu)`, where `F` is the distribution function of some noise.

use super::*;
use std::sync::Arc;

/// The observed classes among their cut points.
pub(super) struct Classes {
    pub classes: Arc<[u32]>,
    pub last: u32,
    /// The cut point above each row and that below it. The last class has none above, and the
    /// first none below, so they get the nearest.
    pub above: Slot,
    pub below: Slot,
    /// The differences of the cut points, unless there is only one.
    pub gaps: Option<Slot>,
}

impl Classes {
    /// Also adds that the cut points must rise, even around a class that no row has.
    pub fn new(sum: &mut Sum<'_>, x: Slot, cutpoints: Slot) -> Self {
        let classes = sum.program.as_constant(x).expect("discrete variables are observed");
        let classes: Arc<[u32]> = classes.iter().map(|&class| class as u32).collect();
        let last = sum.program.len_of(cutpoints) as u32;
        let above =
            sum.program.gather(cutpoints, classes.iter().map(|&k| k.min(last - 1)).collect());
        let below = sum.program.gather(cutpoints, classes.iter().map(|&k| k.max(1) - 1).collect());
        let gaps = (last > 1).then(|| {
            let [lower, upper] =
                [0..last - 1, 1..last].map(|k| sum.program.gather(cutpoints, k.collect()));
            let gaps = sum.program.binary(Binary::Sub, upper, lower);
            let barriers = sum.program.unary(Unary::Barrier, gaps);
            let barrier = sum.program.sum(barriers);
            sum.add(1.0, barrier);
            gaps
        });
        Self { classes, last, above, below, gaps }
    }

    /// 0 in the rows of one class, and 1 in the others.
    pub fn all_but(&self, sum: &mut Sum<'_>, class: u32) -> Slot {
        sum.program.constant(self.classes.iter().map(|&k| f64::from(k != class)).collect())
    }

    /// Adds `ln(F(above - mu) - F(below - mu))`, given the logarithm of `F`. For an upper class the
    /// difference cancels no digits, since that logarithm is accurate near 0 too.
    pub fn add_density(&self, sum: &mut Sum<'_>, mu: Slot, log_cdf: Unary) {
        let [upper, lower] = [self.above, self.below].map(|cut| {
            let noise = sum.program.binary(Binary::Sub, cut, mu);
            sum.program.unary(log_cdf, noise)
        });
        let [has_upper, has_lower] = [self.last, 0].map(|open| self.all_but(sum, open));
        let (upper, absent) =
            (sum.program.binary(Binary::Times, has_upper, upper), sum.program.log(has_lower));
        let lower = sum.program.binary(Binary::Add, lower, absent);
        let log_ratio = sum.program.binary(Binary::Sub, lower, upper);
        sum.add(1.0, upper);
        sum.add_unary(1.0, Unary::Log1mExp, log_ratio);
    }
}

/// The class of `mu` plus `noise`, where `parameters` are `mu` and the cut points.
pub(super) fn class_of(parameters: &[f64], noise: f64) -> f64 {
    parameters[1..].partition_point(|&cut| cut < parameters[0] + noise) as f64
}
