//! What can go wrong in a fit or a prediction.

/// Why a fit or a prediction was refused. Rows and predictors count from 1.
#[derive(Debug, Clone, PartialEq, thiserror::Error)]
#[non_exhaustive]
#[allow(missing_docs, reason = "each message explains its variant")]
pub enum Error {
    #[error("there are no rows to fit")]
    NoRows,
    #[error("the predictors have {x} rows but the response has {y}")]
    RowCount { x: usize, y: usize },
    #[error("the model has {expected} predictors but the data has {found}")]
    PredictorCount { expected: usize, found: usize },
    #[error("there are {found} predictors; the limit is {limit}")]
    TooManyPredictors { found: usize, limit: usize },
    #[error(
        "predictor {predictor} is {value:e} in row {row}; values must be finite and within ±1e100"
    )]
    BadPredictor { row: usize, predictor: usize, value: f64 },
    #[error("the response is {value:e} in row {row}; values must be finite and within ±1e100")]
    BadResponse { row: usize, value: f64 },
    #[error(
        "a validation share of {share} leaves none of the {rows} rows for {side}; \
         change the share, or set it to 0 to turn the split off"
    )]
    EmptySplit { share: f64, rows: usize, side: &'static str },
    #[error(
        "all {rows} rows are needed to determine the coefficients, so none can be held out; \
         set the validation share to 0 to turn the split off"
    )]
    NoSpareRows { rows: usize },
    #[error("{name} is {value}; it must be {allowed}")]
    BadSetting { name: &'static str, value: f64, allowed: &'static str },
    #[error("stopping on the validation cost needs a validation share above 0")]
    NoValidation,
    #[error("the learning rate is {rate} at step {step}; it must be finite and not negative")]
    BadRate { step: usize, rate: f64 },
    #[error(
        "the descent diverged by step {step}: the learning rate is too large for this data; \
         a rate of {safe_rate:?} would work"
    )]
    Diverged { step: usize, safe_rate: f64 },
}

/// Refuses the setting `name` unless it `is_valid`.
pub(crate) fn require(
    is_valid: bool,
    name: &'static str,
    value: f64,
    allowed: &'static str,
) -> Result<(), Error> {
    is_valid.then_some(()).ok_or(Error::BadSetting { name, value, allowed })
}
