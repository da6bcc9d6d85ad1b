//! A formula fitted to a table by gradient descent.

use crate::Result;
use arboleda_formula::Design;
use arboleda_model::rounded;
use arboleda_optim::{Descent, Fit};
use arboleda_plots::DescentPlots;
use arboleda_table::Table;
use std::fmt;

/// A formula such as `price ~ log(area) + district`, fitted to a table by descent.
///
/// It prints how the run ended and what the costs were.
#[derive(Clone, Debug)]
#[non_exhaustive]
pub struct LinearRegression {
    /// The named columns that the formula makes of the table.
    pub design: Design,
    /// The model of those columns, and its history.
    pub fit: Fit,
}

impl LinearRegression {
    /// Fits the rows of `table` that have a response. The formula may have only linear terms.
    pub fn new(formula: &str, table: &Table, descent: &Descent) -> Result<Self> {
        let design = Design::new(formula, table)?;
        let fit = descent.fit(design.x.view(), ndarray::aview1(&design.y))?;
        Ok(Self { design, fit })
    }

    /// The name of each entry of [theta](arboleda_optim::LinearModel::theta): `intercept`, and then the terms.
    pub fn terms(&self) -> impl Iterator<Item = &str> {
        std::iter::once("intercept").chain(self.design.terms.iter().map(String::as_str))
    }

    /// The pictures of the run.
    pub fn plots(&self) -> DescentPlots<'_> {
        let Design { x, y, terms, response, .. } = &self.design;
        DescentPlots { fit: &self.fit, x: x.view(), y: y.into(), predictors: terms, response }
    }
}

impl fmt::Display for LinearRegression {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        let Fit { converged, steps, stop, .. } = self.fit;
        let outcome = if converged { "Converged" } else { "Not converged" };
        writeln!(f, "{outcome} at step {steps}: {stop}.")?;
        let held_out = self.fit.validation_rows.len();
        write!(
            f,
            "Training MSE {} (n = {}); least squares gives {}.",
            rounded(self.fit.training_cost),
            self.design.y.len() - held_out,
            rounded(self.fit.least_squares_cost)
        )?;
        (self.fit.validation_cost).map_or(Ok(()), |cost| {
            write!(f, "\nValidation MSE {} (n = {held_out}).", rounded(cost))
        })
    }
}
