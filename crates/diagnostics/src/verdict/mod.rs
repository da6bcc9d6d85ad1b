//! Whether a fit's draws can be trusted, and what to do if not.

mod advice;
mod problem;
mod reliance;

use std::fmt;

use ndarray::ArrayView3;

pub use problem::Problem;
pub use reliance::{Purpose, Reliance};

use crate::convergence::RowState;
use crate::text::{Passage, write_passages};
use crate::variable::Elements;
use crate::{Convergence, Limits, RowEstimates, Variable};

/// Shorter chains can hardly reach an ESS of 100 each, and their R-hat is mostly noise.
const MIN_DRAWS_TO_JUDGE: usize = 100;

/// The outcome of the convergence check, which prints as plain advice.
///
/// A scalar is held to [`Limits::scalar`], and every element or row of an array to
/// [`Limits::per_row`]. A constant passes, unless nothing that was checked ever moves.
///
/// A fit that fails may still be precise enough for some [purposes](Purpose); see
/// [`reliance`](Self::reliance).
#[derive(Clone, Debug, PartialEq)]
pub struct Verdict {
    chains: usize,
    draws: usize,
    thin: usize,
    moves: Option<usize>,
    problems: Vec<Problem>,
    reliance: Vec<Reliance>,
    anything_moves: bool,
}

impl Verdict {
    /// Starts the check of `chains` chains of `draws` draws each, `divergences` of which diverged in all.
    #[doc(hidden)]
    pub fn new(chains: usize, draws: usize, divergences: usize) -> Self {
        let mut problems = Vec::new();
        if divergences > 0 {
            problems.push(Problem::Divergences {
                count: divergences,
                draws: chains.saturating_mul(draws),
            });
        }
        if chains == 0 || draws < MIN_DRAWS_TO_JUDGE {
            problems.push(Problem::TooFewDraws { draws });
        }
        Self {
            chains,
            draws,
            thin: 1,
            moves: None,
            problems,
            reliance: Vec::new(),
            anything_moves: false,
        }
    }

    /// Tells it the moves per tree that a draw made, if any are known, for its advice to start from.
    #[must_use]
    #[doc(hidden)]
    pub fn with_moves(self, moves: Option<usize>) -> Self {
        Self { moves, ..self }
    }

    /// Tells it that the draws are one in `thin` of those made, since its advice counts them all.
    #[must_use]
    pub fn with_thinning(self, thin: usize) -> Self {
        Self { thin, ..self }
    }

    /// Checks a variable. Only bulk ESS and R-hat are computed, and its draws are not kept.
    #[doc(hidden)]
    pub fn check(&mut self, variable: &Variable<'_>) {
        let mut convergence = Convergence::new(variable.draws);
        if let Elements::Scalar = variable.elements {
            convergence.limits = Limits::scalar(self.chains);
        }
        self.judge(&variable.name, &convergence, matches!(variable.elements, Elements::Rows));
    }

    /// Checks a per-row variable that has been measured already.
    #[doc(hidden)]
    pub fn check_rows(&mut self, rows: &RowEstimates) {
        self.judge(&rows.name, &rows.convergence, true);
    }

    /// Measures the precision of predictions, from chain × draw × row predictive draws.
    #[doc(hidden)]
    pub fn check_predictions(&mut self, draws: ArrayView3<'_, f64>) {
        self.weigh(Purpose::Predictions, &Convergence::new(draws));
    }

    /// Measures the precision of the means of chain × draw × row values: over all rows, and over
    /// each quarter of them in the order of each predictor, which has a value for each row.
    #[doc(hidden)]
    pub fn check_averages(&mut self, draws: ArrayView3<'_, f64>, predictors: &[Vec<f64>]) {
        let averages = reliance::averages(draws, predictors);
        self.weigh(Purpose::Averages, &Convergence::new(averages.view()));
    }

    fn weigh(&mut self, purpose: Purpose, convergence: &Convergence) {
        let found = Reliance::new(purpose, convergence, self.chains);
        match self.reliance.binary_search_by_key(&purpose, |earlier| earlier.purpose) {
            Ok(index) => self.reliance[index].join(found),
            Err(index) => self.reliance.insert(index, found),
        }
    }

    fn judge(&mut self, name: &str, convergence: &Convergence, per_row: bool) {
        if convergence.count(RowState::NotFinite) > 0 {
            self.problems.push(Problem::NotFinite { name: name.into() });
        }
        if self.draws < MIN_DRAWS_TO_JUDGE || convergence.rows() == 0 {
            return;
        }

        if per_row {
            self.weigh(Purpose::SingleRows, convergence);
        }
        self.anything_moves |= convergence.count(RowState::Constant) < convergence.rows();
        self.problems.retain(|problem| *problem != Problem::Stuck);
        if !self.anything_moves {
            self.problems.push(Problem::Stuck);
        }

        let failed = convergence.converged().filter(|passed| !passed).count()
            - convergence.count(RowState::NotFinite);
        if failed == 0 {
            return;
        }
        // Bulk ESS depends on ranks alone, so a monotone function keeps it. R-hat, which also
        // compares spreads, moves a little.
        let figures = (failed, convergence.rows(), convergence.min_ess());
        for earlier in &mut self.problems {
            if let Problem::NotConverged { alike, failed, elements, ess, rhat, .. } = earlier
                && (*failed, *elements, *ess) == figures
            {
                alike.push(name.into());
                *rhat = rhat.max(convergence.max_rhat());
                return;
            }
        }
        self.problems.push(Problem::NotConverged {
            name: name.into(),
            alike: Vec::new(),
            failed,
            elements: convergence.rows(),
            per_row,
            ess: convergence.min_ess(),
            rhat: convergence.max_rhat(),
            limits: convergence.limits,
        });
    }

    /// Whether no problem was found.
    pub fn is_sound(&self) -> bool {
        self.problems.is_empty()
    }

    /// What was found.
    pub fn problems(&self) -> &[Problem] {
        &self.problems
    }

    /// What the draws are precise enough for, for each purpose that was checked. It is empty if
    /// Monte Carlo error cannot be measured: the draws are too few, not finite, or never move.
    pub fn reliance(&self) -> &[Reliance] {
        let is_unmeasured = self.problems.iter().any(|problem| {
            matches!(
                problem,
                Problem::TooFewDraws { .. } | Problem::Stuck | Problem::NotFinite { .. }
            )
        });
        if is_unmeasured { &[] } else { &self.reliance }
    }

    /// Whether the draws were found precise enough for this purpose. Never after a divergence,
    /// whose bias is no part of the Monte Carlo error.
    pub fn is_reliable_for(&self, purpose: Purpose) -> bool {
        !self.has_diverged()
            && self.reliance().iter().any(|found| found.purpose == purpose && found.is_reliable)
    }

    fn has_diverged(&self) -> bool {
        self.problems.iter().any(|problem| matches!(problem, Problem::Divergences { .. }))
    }

    /// The outcome in a sentence or two.
    pub fn headline(&self) -> &'static str {
        let any = |test: fn(&Problem) -> bool| self.problems.iter().any(test);
        if self.is_sound() {
            "The chains have converged: R-hat and ESS are within their limits, with no divergences."
        } else if any(Problem::is_severe) && self.is_reliable_for(Purpose::Predictions) {
            "The chains have not converged. They agree on predictions, but not on all that is behind them."
        } else if any(Problem::is_severe) {
            "The chains have not converged. Do not rely on this fit."
        } else if any(|problem| matches!(problem, Problem::TooFewDraws { .. })) {
            "There are too few draws to tell whether the chains have converged."
        } else if self.has_diverged() {
            "The sampler diverged, so the estimates may be biased."
        } else {
            "The chains have not converged everywhere, so treat these estimates with caution."
        }
    }

    /// All that it has to say, as it prints.
    #[doc(hidden)]
    pub fn passages(&self) -> Vec<Passage> {
        let mut passages = vec![Passage::new(self.headline(), &self.problems)];
        let lead = match self.has_diverged() {
            true => "What can be relied on, if the divergences did no harm:",
            false => "What can be relied on:",
        };
        passages.extend(Passage::unless_empty(lead, self.reliance()));
        passages.extend(Passage::unless_empty("What to do:", &self.advice()));
        if self.chains == 1 {
            let lead = "One chain can only be compared with itself; four make a stronger check.";
            passages.push(Passage { lead, items: Vec::new() });
        }
        passages
    }
}

impl fmt::Display for Verdict {
    fn fmt(&self, out: &mut fmt::Formatter<'_>) -> fmt::Result {
        write_passages(out, &self.passages())
    }
}
