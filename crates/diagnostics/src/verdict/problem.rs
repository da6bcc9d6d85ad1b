//! The things that a convergence check can find, in words.

use std::fmt;

use super::MIN_DRAWS_TO_JUDGE;
use crate::Limits;
use crate::text::{fixed, printable};

/// Above this R-hat the chains describe visibly different distributions.
const SEVERE_RHAT: f64 = 1.1;

/// One reason to doubt a fit. It prints as a sentence.
#[derive(Clone, Debug, PartialEq)]
#[non_exhaustive]
pub enum Problem {
    /// NUTS diverged after tuning.
    Divergences {
        /// The number of draws that diverged.
        count: usize,
        /// The number of draws over all chains.
        draws: usize,
    },
    /// The chains are too short to be judged.
    TooFewDraws {
        /// The number of draws in each chain.
        draws: usize,
    },
    /// Every variable has the same value in every draw.
    Stuck,
    /// A variable is NaN or infinite in some draw.
    NotFinite {
        /// The variable.
        name: String,
    },
    /// A variable's R-hat is too high or its ESS too low.
    NotConverged {
        /// The variable.
        name: String,
        /// Later variables that fail as often with the very same ESS, such as its exponential.
        alike: Vec<String>,
        /// How many of its elements fail.
        failed: usize,
        /// How many were checked; 1 for a scalar.
        elements: usize,
        /// Whether the elements are rows of the data.
        per_row: bool,
        /// The lowest bulk ESS.
        ess: f64,
        /// The highest R-hat, over `alike` too.
        rhat: f64,
        /// What would have passed.
        limits: Limits,
    },
}

impl Problem {
    /// Whether the fit as a whole is in doubt. A few slow rows among many say little about the rest.
    pub(super) fn is_severe(&self) -> bool {
        match *self {
            Self::Stuck | Self::NotFinite { .. } => true,
            Self::NotConverged { failed, elements, per_row, rhat, .. } => {
                rhat > SEVERE_RHAT && (!per_row || 2 * failed > elements)
            }
            Self::Divergences { .. } | Self::TooFewDraws { .. } => false,
        }
    }

    /// What helps, apart from longer chains.
    pub(super) fn remedy(&self) -> Option<&'static str> {
        match self {
            Self::Divergences { .. } => Some(
                "Against divergences, raise the target acceptance rate (`--target-accept 0.95`, `Sampling::target_accept`), or tighten the priors of scales.",
            ),
            Self::TooFewDraws { .. } => Some("Add more draws (`arboleda extend`, `Fit::extend`); 1000 a chain is usual."),
            Self::Stuck => Some("Tune for longer, and check that the priors suit the scale of the data."),
            Self::NotFinite { .. } => {
                Some("Look for an overflow, or a log or root of a negative number, and tighten the priors that allow it.")
            }
            Self::NotConverged { .. } => self.is_severe().then_some(
                "Tune for longer. If the chains still disagree, look for terms that can stand in for each other, and drop one or tighten its prior.",
            ),
        }
    }
}

impl fmt::Display for Problem {
    fn fmt(&self, out: &mut fmt::Formatter<'_>) -> fmt::Result {
        match self {
            Self::Divergences { count, draws } => write!(out, "{count} of {draws} draws diverged."),
            Self::TooFewDraws { draws } => {
                write!(
                    out,
                    "The check needs {MIN_DRAWS_TO_JUDGE} draws a chain, and the fit has {draws}."
                )
            }
            Self::Stuck => out.write_str("No variable ever changes its value."),
            Self::NotFinite { name } => {
                write!(out, "`{}` is NaN or infinite in some draws.", printable(name))
            }
            Self::NotConverged { name, alike, failed, elements, per_row, ess, rhat, limits } => {
                write!(out, "`{}`", printable(name))?;
                if !alike.is_empty() {
                    write!(out, ", like `{}`,", printable(&alike.join("` and `")))?;
                }
                if *elements > 1 {
                    let unit = if *per_row { "rows" } else { "elements" };
                    write!(out, " fails in {failed} of {elements} {unit}; at worst it")?;
                }
                let faults = [
                    (*rhat > limits.rhat)
                        .then(|| format!("an R-hat of {rhat:.3} (limit {:.3})", limits.rhat)),
                    (*ess < limits.ess).then(|| {
                        format!("an ESS of {} ({} needed)", fixed(ess.floor(), 0), limits.ess)
                    }),
                ];
                write!(
                    out,
                    " has {}.",
                    faults.into_iter().flatten().collect::<Vec<_>>().join(" and ")
                )
            }
        }
    }
}
