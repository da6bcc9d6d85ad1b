//! A linear formula as a plain matrix, for least squares.

use crate::coefficients::MAX_WHITENED;
use crate::columns::Columns;
use crate::error::Result;
use crate::linear::{Linear, LinearTerms};
use crate::notes;
use crate::syntax::Formula;
use arboleda_linear::Basis;
use arboleda_model::MAX_VALUES;
use arboleda_table::Table;
use ndarray::Array2;

/// The response and the columns of a formula such as `price ~ log(area) + district`, in their own
/// units.
#[derive(Clone, Debug)]
#[non_exhaustive]
pub struct Design {
    /// The name of the response.
    pub response: String,
    /// The response, in the rows that have one.
    pub y: Vec<f64>,
    /// A name for each column of `x`. A category has an indicator `column[level]` for each level
    /// but its first.
    pub terms: Vec<String>,
    /// A row for each of `y`, without a column for the intercept.
    pub x: Array2<f64>,
    /// What the user should know about how the table was read, such as rows that were left out.
    pub notes: Vec<String>,
}

impl Design {
    /// Reads the columns of `formula`, which must have an intercept and only linear terms.
    pub fn new(formula: &str, table: &Table) -> Result<Self> {
        let formula = Formula::parse(formula)?;
        check_linear(&formula)?;
        let mut columns = Columns::new(table, &[&formula])?;
        columns.drop_missing(&formula.left, false)?;
        let y = columns.values(&formula.left)?;

        let linear =
            LinearTerms::read(&columns, &columns.expand(&formula, &formula.linear)?, true)?;
        let values = || linear.terms.iter().map(|term| &term.values);
        let terms = Vec::from_iter(values().flat_map(Linear::column_labels));
        if terms.len().saturating_mul(y.len()) > MAX_VALUES {
            return Err(formula.place.error(format!(
                "the terms of this formula are past the limit of {MAX_VALUES} values"
            )));
        }
        let mut x = Array2::zeros((y.len(), terms.len()));
        let all = values().flat_map(|term| (0..term.width()).map(|at| term.column(at)));
        x.columns_mut()
            .into_iter()
            .zip(all)
            .for_each(|(mut x, all)| x.assign(&ndarray::aview1(&all)));

        let categories = values().filter_map(|term| term.category.as_ref());
        let on_labels = categories
            .filter_map(|own| notes::on_labels(&own.label, &own.categories.levels))
            .collect();
        let (on_collinear, response) = (collinear(&linear), columns.label(&formula.left));
        let is_constant = y.len() > 1 && y.iter().all(|&value| value == y[0]);
        let on_response = is_constant.then(|| notes::on_constant_response(&response));
        let notes =
            columns.left_out.into_iter().chain(on_response).chain(notes::shortened(on_collinear));
        let notes = notes.chain(notes::shortened(on_labels)).collect();
        Ok(Self { response, y, terms, x, notes })
    }
}

/// A note for each column that adds nothing to the earlier ones, unless there are too many to test.
fn collinear(linear: &LinearTerms) -> Vec<String> {
    let design = linear.design();
    let (mut basis, columns) = (Basis::new(&design), 0..design.width().min(MAX_WHITENED));
    let found = columns.filter_map(|column| basis.add(column).err());
    found.map(|collinear| linear.describe(&collinear)).collect()
}

fn check_linear(formula: &Formula) -> Result<()> {
    let barts = formula.barts.iter().map(|bart| &bart.place);
    let groups = formula.groups.iter().map(|group| &group.place);
    let arithmetic =
        formula.offsets.iter().chain(formula.additions.all()).map(|arithmetic| &arithmetic.place);
    match barts.chain(groups).chain(arithmetic).next() {
        Some(place) => Err(place
            .error("least squares takes only linear terms: no bart(), groups or offsets, and nothing after a bar")),
        None if formula.order.is_some() => {
            Err(formula.left.place.error("least squares takes numbers, and no ordered() classes"))
        }
        None if !formula.intercept => {
            Err(formula.place.error("least squares always has an intercept here"))
        }
        None => Ok(()),
    }
}
