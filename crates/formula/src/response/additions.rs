//! The weights, censoring and truncation of a response. The model checks their values, in new rows too.

use super::Response;
use crate::columns::Columns;
use crate::error::Result;
use crate::syntax::{Additions, Arithmetic};
use arboleda_linear::Scale;
use arboleda_model::{Categories, ColumnKind, Distribution, Expr, Model};

/// The labels of `cens()`, with their codes.
const SIDES: [(&str, f64); 4] = [("none", 0.0), ("left", -1.0), ("right", 1.0), ("interval", 2.0)];

/// Drops the rows whose weight is 0, which then have no say in the priors either, and gives the others'.
pub(super) fn read_weights(columns: &mut Columns, weights: &Arithmetic) -> Result<Vec<f64>> {
    let mut values = columns.values(weights)?;
    if let Some(at) = values.iter().position(|&weight| weight < 0.0) {
        let (label, row) = (columns.label(weights), columns.row_number(at));
        return Err(weights.place.error(format!(
            "`{label}` is {} in row {row}, but a weight must be 0 or more",
            values[at]
        )));
    }
    let is_zero = Vec::from_iter(values.iter().map(|&weight| weight == 0.0));
    values.retain(|&weight| weight > 0.0);
    if values.is_empty() {
        return Err(weights.place.error("the weight is 0 in every row"));
    }
    columns.leave_out(&is_zero, "a weight of 0");
    Ok(values)
}

fn declare_sides<'m>(columns: &Columns, model: &'m Model, sides: &Arithmetic) -> Result<Expr<'m>> {
    let is_text = |name: &&_| columns.kind(name).ok() == Some(ColumnKind::Categories);
    let Some(name) = sides.as_column().filter(is_text) else {
        return columns.declare(model, sides);
    };
    let (label, Categories { levels, codes }) = (columns.name(name), columns.categories(name)?);
    let recode = |(row, code): (usize, u32)| match SIDES
        .iter()
        .position(|(side, _)| *side == levels[code as usize])
    {
        Some(side) => Ok(Some(side as u32)),
        None => Err(sides.place.error(format!(
            "`{label}` is {:?} in row {}, but must be none, left, right or interval",
            levels[code as usize],
            columns.row_number(row)
        ))),
    };
    let codes = codes.into_iter().flatten().enumerate().map(recode).collect::<Result<_>>()?;
    let groups = model
        .groups(label, Categories { levels: SIDES.map(|(side, _)| side.into()).into(), codes })?;
    Ok(model
        .data_over(&format!("{label}_code"), &groups.dim(), SIDES.map(|(_, code)| code))?
        .at(groups))
}

impl Response {
    /// Gives `distribution` all the `additions` but the trials, which are a parameter.
    pub fn with_additions<'m>(
        &self,
        (columns, model): (&Columns, &'m Model),
        additions: &Additions,
        distribution: Distribution<'m>,
    ) -> Result<Distribution<'m>> {
        let declare = |data: &Option<Arithmetic>| {
            data.as_ref().map(|data| columns.declare(model, data)).transpose()
        };
        let mean = self
            .weights
            .as_deref()
            .filter(|_| additions.scales_weights)
            .map(|all| Scale::of(all).location);
        let weights =
            declare(&additions.weights)?.map(|weights| mean.map_or(weights, |mean| weights / mean));
        let mut distribution = weights.into_iter().fold(distribution, Distribution::weighted);
        distribution =
            declare(&additions.events)?.into_iter().fold(distribution, Distribution::with_events);
        distribution =
            declare(&additions.lower)?.into_iter().fold(distribution, Distribution::at_least);
        distribution =
            declare(&additions.upper)?.into_iter().fold(distribution, Distribution::at_most);
        let Some(sides) = &additions.sides else { return Ok(distribution) };
        // Only the rows with an interval need its end.
        let ends =
            additions.interval_ends.as_ref().map(|ends| columns.declare_with(model, ends, true));
        Ok(distribution.censored(declare_sides(columns, model, sides)?, ends.transpose()?))
    }
}
