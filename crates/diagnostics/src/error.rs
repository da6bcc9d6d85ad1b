//! Why a diagnostic cannot be computed.

/// A request that a diagnostic cannot answer.
#[derive(Clone, Debug, PartialEq, thiserror::Error)]
#[non_exhaustive]
pub enum Error {
    /// A setting is outside its range.
    #[error("{setting} is {value}, but must be {allowed}")]
    OutOfRange {
        /// The setting.
        setting: &'static str,
        /// The value given.
        value: f64,
        /// The values allowed.
        allowed: &'static str,
    },
    /// There are too few draws.
    #[error("{task} needs at least {needed} draws, and the fit has {found}")]
    TooFewDraws {
        /// What was asked for.
        task: &'static str,
        /// The fewest draws that would do.
        needed: usize,
        /// The number of draws over all chains.
        found: usize,
    },
    /// A variable has another number of labels than of elements.
    #[error("`{name}` has {elements} elements but {labels} labels")]
    LabelCount {
        /// The variable.
        name: String,
        /// Its number of elements.
        elements: usize,
        /// The number of labels given.
        labels: usize,
    },
    /// Draws that must be ranked include NaN or infinity.
    #[error("the draws cannot be ranked, because some are not finite")]
    DrawsNotFinite,
    /// An observation's log likelihood is NaN or infinite in some draw.
    #[error("the log likelihood of observation {} is not finite in every draw", index + 1)]
    LogLikelihoodNotFinite {
        /// The observation, counted from 0 over all chunks.
        index: usize,
    },
    /// A chunk of observations has another number of draws than those before it.
    #[error(
        "a chunk of the log likelihood has {found} draws, and the earlier ones have {expected}"
    )]
    UnequalDraws {
        /// The draws in the earlier chunks.
        expected: usize,
        /// The draws in this one.
        found: usize,
    },
    /// Fits of different observations were to be compared.
    #[error(
        "`{}` has {} observations and `{}` has {}; only fits of the same observations can be compared",
        names[0], counts[0], names[1], counts[1]
    )]
    DifferentObservations {
        /// Two fits that differ.
        names: [String; 2],
        /// Their numbers of observations.
        counts: [usize; 2],
    },
}
