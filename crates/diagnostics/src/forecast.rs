//! Predictions along a column, over time or by group, as their pictures show them.

use ndarray::Array2;

use crate::{Band, Grid};

/// Predictions for some rows, beside the data of the fit, along one column.
#[derive(Clone, Debug, PartialEq)]
pub struct Forecast {
    /// The observed variable.
    pub name: String,
    /// The column, and its value in each predicted row.
    pub grid: Grid,
    /// The expected response in each of those rows.
    pub expected: Vec<Band>,
    /// A new observation in each.
    pub responses: Vec<Band>,
    /// The column and the response in each fitted row.
    pub data: Vec<(f64, f64)>,
    /// That of the intervals.
    pub probability: f64,
}

/// The probability that each of some rows outlasts each of some times.
#[derive(Clone, Debug, PartialEq)]
pub struct SurvivalCurves {
    /// The observed variable.
    pub name: String,
    /// The times.
    pub times: Vec<f64>,
    /// Row × time.
    pub survival: Array2<Band>,
    /// That of the intervals.
    pub probability: f64,
}

/// The effect of each group on a linear predictor.
#[derive(Clone, Debug, PartialEq)]
pub struct GroupEffects {
    /// What they are, such as "effect of school".
    pub label: String,
    /// The label of each group, or none if they are to stay unnamed.
    pub groups: Vec<String>,
    /// The effect of each.
    pub effects: Vec<Band>,
    /// That of the intervals.
    pub probability: f64,
}
