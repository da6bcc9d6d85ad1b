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
    /// Fits of as many observations, but not the same ones, were to be compared.
    #[error(
        "`{}` and `{}` differ in observation {}; only fits of the same observations can be compared",
        names[0], names[1], index + 1
    )]
    DifferentValues {
        /// Two fits that differ.
        names: [String; 2],
        /// The first observation in which they do, counted from 0.
        index: usize,
    },
    /// A fit that gives an observation a probability was to be compared with one that gives it a density.
    #[error(
        "`{}` gives each observation a probability ({}) and `{}` a density ({}), which depends on the unit of measurement; \
         compare discrete families with each other, or continuous ones",
        names[0], families[0], names[1], families[1]
    )]
    MassAndDensity {
        /// The discrete fit and the continuous one.
        names: [String; 2],
        /// Their families.
        families: [&'static str; 2],
    },
    /// The draws have seen no observation that could be left out.
    #[error("LOO needs a fit to observations, and these draws are from the prior")]
    NoPosterior,
    /// The draws have seen no data that the model could be checked against.
    #[error("checking the model needs a fit to observations, and these draws are from the prior")]
    NothingToCheck,
    /// The model has no trees to explain.
    #[error(
        "the model has no BART variable, so there are no trees to explain; its summary, `effect` and `pdp` have the effects"
    )]
    NoBart,
    /// A variable is not a random function of the rows.
    #[error(
        "`{name}` cannot be explained; choose a BART variable, a named expression that has a value for each row, or a response whose mean has terms"
    )]
    NotExplainable {
        /// The variable.
        name: String,
    },
    /// A variable has no observations to check.
    #[error("`{name}` is not an observed variable")]
    NotObserved {
        /// The variable.
        name: String,
    },
    /// The model has no such column.
    #[error("there is no column named `{name}`; the model has: {known}")]
    UnknownColumn {
        /// The name given.
        name: String,
        /// A list of the model's columns.
        known: String,
    },
    /// A category has no such level.
    #[error("`{column}` has no level `{label}`; its levels are: {known}")]
    UnknownLevel {
        /// The column.
        column: String,
        /// The label given.
        label: String,
        /// A list of the column's levels.
        known: String,
    },
    /// A column of the model has no part in what is to be explained.
    #[error("the column `{column}` has no part in `{variables}`")]
    ColumnNotUsed {
        /// The column.
        column: String,
        /// What was to be explained.
        variables: String,
    },
    /// A column cannot be set to the values given.
    #[error("the grid is not valid: `{column}` {problem}")]
    Grid {
        /// The column.
        column: String,
        /// What is wrong.
        problem: &'static str,
    },
    /// A question does not suit the model or the rows.
    #[error("{0}")]
    Question(String),
    /// A row is beyond the data.
    #[error("there is no row {}; the data have rows 1 to {rows}", index.saturating_add(1))]
    NoSuchRow {
        /// The row, counted from 0.
        index: usize,
        /// The number of rows.
        rows: usize,
    },
    /// A result would take too much memory.
    #[error("{task} would take {values} values, and the limit is {limit}; {remedy}")]
    TooLarge {
        /// What was asked for.
        task: &'static str,
        /// Its size.
        values: usize,
        /// The largest size allowed.
        limit: usize,
        /// How to ask for less.
        remedy: &'static str,
    },
    /// The model cannot be evaluated as asked.
    #[error(transparent)]
    Model(#[from] arboleda_model::Error),
}
