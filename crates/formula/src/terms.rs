//! The right side of a formula, with its columns read.

use crate::columns::Columns;
use crate::error::Result;
use crate::linear::LinearTerms;
use crate::syntax::{BartTerm, Formula, Variable, as_written};
use arboleda_linear::Term;
use arboleda_model::{Categories, Column, ColumnKind, Data, MAX_LEVELS};
use std::borrow::Cow;

pub(crate) struct Terms<'f> {
    pub formula: &'f Formula,
    /// The predictors of each `bart()`.
    pub predictors: Vec<Data>,
    pub linear: LinearTerms,
    pub groups: Vec<Groups>,
    /// Their sum in each row; empty if there are none.
    pub offsets: Vec<f64>,
}

/// The column of a term `(1 | group)`.
pub(crate) struct Groups {
    pub label: String,
    pub categories: Categories,
    pub codes: Vec<u32>,
}

impl Groups {
    /// An indicator of each group.
    pub fn term(&self) -> Term {
        Term::levels(&self.codes, self.categories.levels.len(), 0)
    }

    /// The rows that are alone in their group.
    pub fn loners(&self) -> impl Iterator<Item = usize> {
        let mut sizes = vec![0; self.categories.levels.len()];
        self.codes.iter().for_each(|&code| sizes[code as usize] += 1);
        (0..self.codes.len()).filter(move |&row| sizes[self.codes[row] as usize] == 1)
    }
}

impl<'f> Terms<'f> {
    pub fn read(columns: &Columns, formula: &'f Formula) -> Result<Self> {
        let predictors = formula.barts.iter().map(|term| predictors(columns, formula, term));
        let predictors = predictors.collect::<Result<_>>()?;
        let mut offsets = Vec::new();
        for offset in &formula.offsets {
            offsets.resize(columns.rows(), 0.0);
            offsets.iter_mut().zip(columns.values(offset)?).for_each(|(sum, value)| *sum += value);
        }
        let groups = |name| {
            let (label, categories) = (columns.name(name).into(), columns.categories(name)?);
            let codes = categories.codes.iter().flatten().copied().collect();
            Ok(Groups { label, categories, codes })
        };
        let groups = formula.groups.iter().map(groups).collect::<Result<_>>()?;
        let linear = LinearTerms::read(columns, formula)?;
        Ok(Self { formula, predictors, linear, groups, offsets })
    }

    /// The predictors of all trees as numbers, with categories by the positions of their levels.
    pub fn predictor_values(&self) -> Vec<Cow<'_, [f64]>> {
        let columns = self.predictors.iter().flat_map(Data::iter);
        let columns = columns.filter_map(|(_, column)| match column {
            Column::Numbers(values) | Column::Dates(values) => Some(values.into()),
            Column::Categories(Categories { codes, .. }) => {
                Some(codes.iter().map(|code| code.map_or(f64::NAN, f64::from)).collect())
            }
            Column::Matrix(_) => None,
        });
        columns.collect()
    }

    /// Every column but the offsets, as numbers.
    pub fn all_values(&self) -> Vec<Cow<'_, [f64]>> {
        let groups = self
            .groups
            .iter()
            .map(|groups| groups.codes.iter().map(|&code| f64::from(code)).collect());
        self.predictor_values().into_iter().chain(self.linear.values()).chain(groups).collect()
    }
}

fn predictors(columns: &Columns, formula: &Formula, term: &BartTerm) -> Result<Data> {
    let read = |variable: &Variable| {
        let name = variable.columns()[0];
        let is_factor = matches!(variable, Variable::Factor(_));
        let kind = if is_factor { ColumnKind::Categories } else { columns.kind(name)? };
        let (label, column) = (columns.name(name), columns.read(name, kind)?);
        match &column {
            Column::Categories(Categories { levels, .. }) if levels.len() > MAX_LEVELS => Err(name.place.error(format!(
                "`{label}` has {} levels, past the limit of {MAX_LEVELS} in a tree; write (1 | {1}), or leave it out with . - {1}",
                levels.len(),
                as_written(label)
            ))),
            _ => Ok((label.to_owned(), column)),
        }
    };
    columns.expand(formula, &term.predictors)?.iter().map(read).collect()
}
