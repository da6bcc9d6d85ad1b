//! The limits on the size of a formula.

use crate::columns::Columns;
use crate::error::Result;
use crate::syntax::{Arithmetic, Formula, Variable};

const MAX_TERMS: usize = 1000;
/// The most values that the terms besides BART may take to compute, over all rows.
const MAX_VALUES: usize = 500_000_000;

/// Refuses a formula that is too large to declare or to compute, before any term is read.
pub(super) fn check_size(columns: &Columns, formula: &Formula, classes: usize) -> Result<()> {
    let linear = columns.expand(formula, &formula.linear)?;
    let per_class = linear.len()
        + formula.groups.iter().map(|group| 1 + group.slopes.len()).sum::<usize>()
        + formula.offsets.len();
    let terms = per_class * (classes - 1).max(1) + formula.barts.len();
    if terms > MAX_TERMS {
        return Err(formula.place.error(format!("this formula has {terms} terms, past the limit of {MAX_TERMS}; one bart() takes many columns")));
    }
    let computed =
        formula.variables().flat_map(Variable::parts).filter_map(|variable| match variable {
            Variable::Computed(arithmetic) => Some(arithmetic),
            _ => None,
        });
    let arithmetic: usize = computed.chain(&formula.offsets).map(Arithmetic::cost).sum();
    let by_class = if per_class > 0 { classes * classes } else { 0 };
    let values = (3 * terms + arithmetic + by_class).saturating_mul(columns.rows());
    if values > MAX_VALUES {
        return Err(formula.place.error(format!("over {} rows this formula takes {values} values to compute, past the limit of {MAX_VALUES}", columns.rows())));
    }
    Ok(())
}
