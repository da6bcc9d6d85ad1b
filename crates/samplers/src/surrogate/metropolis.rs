//! Accepting proposals that were drawn under the surrogate.
//!
//! A proposal is reversible under the prior times the surrogate, so its reverse is more likely than
//! itself by the ratio of that target. What remains of the Metropolis ratio is the change in the
//! target's log density, less the change in the surrogate's.
//!
//! That ratio takes the proposal on trust, so it would accept one whose algebra has failed: leaves
//! that are far too large but cancel in the sum, or a sum that the surrogate finds even worse than
//! the target does. Such a proposal shows itself by a fall in the density that it is
//! reversible under, and is rejected first.

use super::gaussian::Surrogate;
use super::linear::Linear;
use super::local::Local;
use super::squares::Squares;
use super::target::Target;
use crate::Random;
use arboleda_simd::{self as simd, Aligned};
use rand::RngExt;
use rand_distr::Exp1;

/// How far a proposal may lower the log of the leaves' prior times the surrogate, and how much
/// further for each leaf value or coefficient before or after it. A value adds a half on average,
/// and the chance of a fall decays exponentially, so a sound proposal does not get near this.
const PLAUSIBLE_FALL: [f64; 2] = [100.0, 2.0];

/// What the surrogate is to the target.
pub(crate) enum Approximation<'a> {
    Exact,
    /// It is the same for the whole cycle. While `is_searching`, the chain may be so far from the
    /// expansion point that nearly all would be rejected, so any gain in the target is taken too.
    Fixed {
        is_searching: bool,
    },
    Local(&'a mut Local),
}

/// What a kernel moves under during one cycle, and the judge of its proposals.
pub(crate) struct Metropolis<'a> {
    pub surrogate: &'a mut Surrogate,
    /// The fit at the chain's state, and at a proposal. Both include the `linear` term.
    pub fit: &'a mut Aligned<f64>,
    pub proposed: &'a mut Aligned<f64>,
    /// Coefficients that a kernel may move together with its leaves.
    pub linear: Option<&'a mut Linear>,
    coefficients: Vec<f64>,
    target: Target<'a>,
    approximation: Approximation<'a>,
    /// The log densities of the target and of a fixed surrogate at the chain's state, where known.
    density: Option<f64>,
    approximated: Option<f64>,
}

impl<'a> Metropolis<'a> {
    pub fn new(
        surrogate: &'a mut Surrogate,
        [fit, proposed]: [&'a mut Aligned<f64>; 2],
        linear: Option<&'a mut Linear>,
        mut target: Target<'a>,
        mut approximation: Approximation<'a>,
    ) -> Self {
        proposed.resize(fit.len());
        let density = match &mut approximation {
            Approximation::Local(local) => Some(local.start(&mut target, surrogate, fit)),
            _ => None,
        };
        Self {
            surrogate,
            fit,
            proposed,
            linear,
            coefficients: Vec::new(),
            target,
            approximation,
            density,
            approximated: None,
        }
    }

    /// Whether proposals are judged against a surrogate that is fixed and not exact.
    pub fn is_fixed(&self) -> bool {
        matches!(self.approximation, Approximation::Fixed { .. })
    }

    /// Starts a proposal under the surrogate, at the chain's state.
    pub fn begin(&mut self, rng: &mut Random) {
        if let Approximation::Local(local) = &mut self.approximation {
            local.observe(self.surrogate, self.fit, rng);
        }
        self.surrogate.layout.workers.combine(self.proposed, [&self.fit[..]; 2], |_, fit, _| fit);
        self.linear.iter().for_each(|linear| self.coefficients.clone_from(&linear.values));
    }

    /// Ends it, and says whether the chain goes there. `leaves` has those before and after it.
    pub fn accepts(&mut self, [mut old, mut new]: [Squares; 2], rng: &mut Random) -> bool {
        if let Some(linear) = &self.linear {
            (old, new) = (
                old.with(linear.scores(&self.coefficients)),
                new.with(linear.scores(&linear.values)),
            );
        }
        let plausible = PLAUSIBLE_FALL[0] + PLAUSIBLE_FALL[1] * (old.count + new.count) as f64;
        let passes = self.passes(0.5 * (new.sum - old.sum) - plausible, rng);
        if passes {
            std::mem::swap(self.fit, self.proposed);
        } else if let Some(linear) = &mut self.linear {
            linear.values.clone_from(&self.coefficients);
        }
        passes
    }

    /// The surrogate must gain more than `least_gain`, which nothing does if that is NaN.
    fn passes(&mut self, least_gain: f64, rng: &mut Random) -> bool {
        if let Approximation::Exact = self.approximation {
            self.density = None;
            // The algebra is least accurate where the data do not see, so leaves that their prior
            // finds plausible need no pass over the rows.
            return if least_gain < 0.0 {
                simd::sum(self.proposed).is_finite()
            } else {
                self.surrogate.log_density(self.proposed) - self.surrogate.log_density(self.fit)
                    > least_gain
            };
        }
        let (before, threshold) = (self.density(), -rng.sample::<f64, _>(Exp1));
        if let Approximation::Local(local) = &mut self.approximation {
            let [density, excess_gain, surrogate_gain] =
                local.weigh(&mut self.target, self.surrogate, self.proposed);
            let passes = density - before + excess_gain > threshold && surrogate_gain > least_gain;
            if passes {
                self.density = Some(density);
                local.accept();
            }
            return passes;
        }
        let (density, approximated) =
            (self.proposed_density(), self.surrogate.log_density(self.proposed));
        let surrogate_gain = approximated
            - *self.approximated.get_or_insert_with(|| self.surrogate.log_density(self.fit));
        let is_searching =
            matches!(self.approximation, Approximation::Fixed { is_searching: true });
        let passes =
            density - before - surrogate_gain > threshold || (is_searching && density > before);
        let passes = passes && surrogate_gain > least_gain;
        if passes {
            (self.density, self.approximated) = (Some(density), Some(approximated));
        }
        passes
    }

    /// The target's log density at the chain's state.
    pub fn density(&mut self) -> f64 {
        *self.density.get_or_insert_with(|| self.target.at(&self.surrogate.layout, self.fit))
    }

    /// The target's log density at the proposed fit.
    pub fn proposed_density(&mut self) -> f64 {
        self.target.at(&self.surrogate.layout, self.proposed)
    }

    /// Goes to the proposed fit, which the kernel has judged by its `density` alone. Under a local
    /// surrogate, no proposal may begin after this.
    pub fn go_to_proposed(&mut self, density: f64) {
        std::mem::swap(self.fit, self.proposed);
        (self.density, self.approximated) = (Some(density), None);
    }
}
