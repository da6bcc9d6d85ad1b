//! A response whose values are labels, and their order.

use crate::columns::Columns;
use crate::error::Result;
use crate::likelihood::{Likelihood, ResponseKind};
use crate::notes::listed;
use crate::syntax::{Formula, Name, as_written};
use arboleda_model::{Categories, MAX_OUTPUTS};

/// Each row's position among the classes, and their labels.
pub(super) fn read(
    columns: &Columns,
    formula: &Formula,
    likelihood: Likelihood,
) -> Result<(Vec<f64>, Vec<String>)> {
    let (left, kind) = (&formula.left, likelihood.entry().response);
    let name = left.as_column().ok_or_else(|| {
        left.place.error(format!("the response of the {likelihood} family must be a plain column"))
    })?;
    let Categories { levels, codes } = columns.categories(name)?;
    let (allowed, wording) = match kind == ResponseKind::Binary {
        true => (2..=2, "0 and 1, or two labels; the categorical family takes more".into()),
        false => (2..=MAX_OUTPUTS, format!("from 2 to {MAX_OUTPUTS} classes")),
    };
    if !allowed.contains(&levels.len()) {
        return Err(left.place.error(format!(
            "`{}` has {} distinct value(s) ({}), and the {likelihood} family takes {wording}",
            columns.name(name),
            levels.len(),
            listed(&levels, ", ")
        )));
    }
    let classes: Vec<_> = match &formula.order {
        Some(order) => order.iter().map(|label| label.text.clone()).collect(),
        None if kind == ResponseKind::OrderedClasses => own_order(columns, name, &levels)?,
        None => levels.clone(),
    };
    let positions: Vec<_> =
        levels.iter().map(|level| classes.iter().position(|class| class == level)).collect();
    let position = |(row, code): (usize, u32)| match positions[code as usize] {
        Some(position) => Ok(position as f64),
        None => Err(left.place.error(format!(
            "`{}` is {:?} in row {}, but must be one of the classes in ordered(): {}",
            columns.name(name),
            levels[code as usize],
            columns.row_number(row),
            listed(&classes, ", ")
        ))),
    };
    let values = codes.into_iter().flatten().enumerate().map(position).collect::<Result<_>>()?;
    Ok((values, classes))
}

fn own_order(columns: &Columns, name: &Name, levels: &[String]) -> Result<Vec<String>> {
    columns.order(name)?.ok_or_else(|| {
        let label = columns.name(name);
        name.place.error(format!(
            "the labels of `{label}` have no order; give them from lowest to highest, by rearranging ordered({}, {})",
            as_written(label),
            listed(levels, ", ")
        ))
    })
}
