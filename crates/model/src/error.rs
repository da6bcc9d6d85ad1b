//! What can go wrong in declaring or evaluating a model.

/// A fault in a model or in its data. Rows count from 1.
#[derive(Clone, Debug, PartialEq, thiserror::Error)]
#[non_exhaustive]
#[expect(missing_docs, reason = "each message documents its variant")]
pub enum Error {
    #[error("the name `{name}` is already taken; choose another")]
    DuplicateName { name: String },
    #[error("there is no {kind} named `{name}`; the model has: {known}")]
    UnknownName { kind: &'static str, name: String, known: String },
    #[error("`{variable}` uses a handle from another model; all its parts must come from this one")]
    ForeignHandle { variable: String },
    #[error(
        "the id is from another model; only the model that gave it out can turn it into a handle"
    )]
    ForeignId,
    #[error("shapes do not fit in `{variable}`: {problem}")]
    Shape { variable: String, problem: String },
    #[error("`{variable}` has no rows; it needs at least one")]
    NoRows { variable: String },
    #[error("`{variable}` is {value} in row {row}, but must be {allowed}")]
    Value { variable: String, row: usize, value: String, allowed: String },
    #[error("{setting} of `{variable}` is {value}, but must be {allowed}")]
    Setting { variable: String, setting: &'static str, value: String, allowed: String },
    #[error(
        "`{variable}` is {family}, which is discrete at least in part; a free variable must be continuous, so observe it or sum it out"
    )]
    FreeDiscrete { variable: String, family: &'static str },
    #[error("`{variable}` holds {found}, but must hold {expected}")]
    Kind { variable: String, found: &'static str, expected: &'static str },
    #[error("the weights, censoring and truncation of `{variable}` must be {allowed}")]
    Observation { variable: String, allowed: &'static str },
    #[error("{task} is not possible for this model: {reason}")]
    Unsupported { task: &'static str, reason: String },
    #[error("the new data lack `{name}`, which the model needs for each new row")]
    MissingData { name: String },
    #[error("`{variable}` is `{level}` in row {row}, a category that the fit has not seen")]
    UnseenCategory { variable: String, row: usize, level: String },
    #[error(
        "no starting point has a finite density: that of `{variable}` is {value}{}; its parameters must be in range and its values possible",
        row.map_or(String::new(), |row| format!(" in row {row}"))
    )]
    NoFiniteStart { variable: String, row: Option<usize>, value: f64 },
    #[error("the stored model is damaged: {problem}")]
    Damaged { problem: String },
}

pub(crate) type Result<T, E = Error> = std::result::Result<T, E>;

impl Error {
    pub(crate) fn shape(variable: &str, problem: impl Into<String>) -> Self {
        Self::Shape { variable: variable.into(), problem: problem.into() }
    }

    /// `index` counts from 0.
    pub(crate) fn value(
        variable: &str,
        index: usize,
        value: f64,
        allowed: impl Into<String>,
    ) -> Self {
        let value = if value.is_nan() { "missing (NaN)".into() } else { value.to_string() };
        Self::Value { variable: variable.into(), row: index + 1, value, allowed: allowed.into() }
    }

    pub(crate) fn setting(
        variable: &str,
        setting: &'static str,
        value: impl ToString,
        allowed: impl Into<String>,
    ) -> Self {
        Self::Setting {
            variable: variable.into(),
            setting,
            value: value.to_string(),
            allowed: allowed.into(),
        }
    }

    pub(crate) fn unknown<'a>(
        kind: &'static str,
        name: &str,
        known: impl Iterator<Item = &'a str>,
    ) -> Self {
        let known: Vec<_> = known.collect();
        let known = if known.is_empty() { "none".into() } else { known.join(", ") };
        Self::UnknownName { kind, name: name.into(), known }
    }

    pub(crate) fn not_observed(variable: &str) -> Self {
        Self::Kind {
            variable: variable.into(),
            found: "values that are not observed",
            expected: "observations",
        }
    }

    pub(crate) fn damaged(problem: impl ToString) -> Self {
        Self::Damaged { problem: problem.to_string() }
    }
}
