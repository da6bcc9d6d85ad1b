//! Whether a run until convergence goes on, and how far.
//!
//! Each decision follows from the draws and the cap alone, never from the clock or from earlier
//! rounds. So a seed fixes the result, and an interrupted run resumes into the same rounds.

use crate::Fit;
use crate::record::Record;
use arboleda_diagnostics::Problem;
use arboleda_samplers::Sampling;
use std::fmt;

/// Longer chains are thinned. The check asks for an ESS of 100 a chain, which leaves ample room.
const MOST_KEPT: usize = 2000;
/// The cap is out of reach once the draws needed are this many times as many. An estimate from an
/// ESS of a few dozen is easily off by half, and stopping too early is the greater harm.
const PLAINLY_TOO_MANY: f64 = 2.0;

/// Why a [`Run`](crate::Run) ended. It prints as a sentence. Draws are those of one chain, before thinning.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub enum Ending {
    /// It has the draws that were asked for.
    Finished,
    /// An observer stopped it.
    Interrupted,
    /// The convergence check passed.
    Converged,
    /// The check had not passed at the cap.
    CapReached {
        /// The cap.
        max_draws: usize,
    },
    /// The chains mix so slowly that the cap would plainly not be enough.
    OutOfReach {
        /// About as many draws as the slowest value needs.
        needed: usize,
        /// The cap.
        max_draws: usize,
    },
    /// NUTS diverged, which no further draw undoes.
    Diverged,
    /// Some values are not finite, or none ever moves.
    Degenerate,
}

impl fmt::Display for Ending {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        const RAISE: &str = "(`--max-draws`, `Run::max_draws`)";
        match self {
            Self::Finished => write!(f, "Finished: the chains have all their draws."),
            Self::Interrupted => write!(f, "Interrupted: sampling was stopped."),
            Self::Converged => write!(f, "Converged: the check passes."),
            Self::CapReached { max_draws } => write!(
                f,
                "Cap reached: the check still fails at the cap of {max_draws} draws a chain {RAISE}."
            ),
            Self::OutOfReach { needed, max_draws } => write!(
                f,
                "Out of reach: the slowest value would need about {needed} draws a chain, far past \
                 the cap of {max_draws} {RAISE}."
            ),
            Self::Diverged => write!(f, "Diverged: more draws cannot undo divergences."),
            Self::Degenerate => write!(
                f,
                "Degenerate: some values are not finite or never move, and more draws cannot mend that."
            ),
        }
    }
}

pub(super) struct Round {
    /// By how much the thinning grows.
    factor: usize,
    /// The draws that each chain is to keep.
    draws: usize,
}

impl Round {
    pub fn begin(self, mut record: Record) -> Record {
        record.thin(self.factor);
        Record { settings: record.settings.draws(self.draws), ..record }
    }
}

/// The most draws that a chain of this run will hold.
pub(super) fn most_kept(record: &Record) -> usize {
    let rounds = record.max_draws.map_or(0, |max_draws| max_draws.min(MOST_KEPT));
    record.settings.draw_count().max(rounds)
}

/// The round after the one that gave `fit`, or why there is none.
pub(super) fn next(fit: &Fit, max_draws: usize) -> Result<Round, Ending> {
    let (verdict, thin) = (fit.verdict(), fit.settings().thinning());
    if verdict.is_sound() {
        return Err(Ending::Converged);
    }
    for problem in verdict.problems() {
        match problem {
            Problem::Divergences { .. } => return Err(Ending::Diverged),
            Problem::Stuck | Problem::NotFinite { .. } => return Err(Ending::Degenerate),
            _ => {}
        }
    }

    let kept = fit.draws_per_chain();
    let doubled = (2 * kept).min(max_draws / thin);
    let is_allowed = |settings: Sampling| settings.check_for(fit.graph()).is_ok();
    let has_room = doubled <= MOST_KEPT && is_allowed(fit.settings().clone().draws(doubled));
    let factor = if has_room { 1 } else { 2 };
    let round = Round { factor, draws: doubled / factor };
    if round.draws * factor <= kept || !is_allowed(fit.settings().clone().thin(thin * factor)) {
        return Err(Ending::CapReached { max_draws });
    }
    match verdict.shortfall().map(|shortfall| shortfall * (kept * thin) as f64) {
        Some(needed) if needed > PLAINLY_TOO_MANY * max_draws as f64 => Err(Ending::OutOfReach {
            needed: (needed as usize).next_multiple_of(kept * thin),
            max_draws,
        }),
        _ => Ok(round),
    }
}
