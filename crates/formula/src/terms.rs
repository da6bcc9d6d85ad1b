//! The right side of a formula, with its columns read.

use crate::columns::Columns;
use crate::error::Result;
use crate::linear::{Linear, LinearTerms, read_coded};
use crate::syntax::{BartTerm, Formula, GroupTerm, Variable, as_written};
use arboleda_linear::Term;
use arboleda_model::{Categories, Column, Data, MAX_LEVELS, Model};
use std::borrow::Cow;

pub(crate) struct Terms<'f> {
    pub formula: &'f Formula,
    pub forests: Vec<Forest<'f>>,
    pub linear: LinearTerms,
    pub groups: Vec<Groups<'f>>,
    /// Their sum in each row; empty if there are none.
    pub offsets: Vec<f64>,
}

/// A term `bart()`.
pub(crate) struct Forest<'f> {
    pub term: &'f BartTerm,
    pub variables: Vec<Variable>,
    pub predictors: Data,
    /// With a coefficient for every level, if it is a category.
    pub by: Option<Linear>,
}

/// A term such as `(1 + x | group)`.
pub(crate) struct Groups<'f> {
    pub term: &'f GroupTerm,
    pub categories: Categories,
    pub codes: Vec<u32>,
    pub slopes: Vec<Linear>,
}

impl<'f> Groups<'f> {
    fn read(columns: &Columns, term: &'f GroupTerm) -> Result<Self> {
        let (_, categories) = columns.combination(&Model::new(), term.groups.parts(), None)?;
        let codes = categories.codes.iter().flatten().copied().collect();
        let slopes = read_coded(columns, &term.slopes, term.intercept)?;
        Ok(Self { term, categories, codes, slopes })
    }

    /// An indicator of each group.
    pub fn indicators(&self) -> Term {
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
    /// `has_classes` says that each forest has an output for each class.
    pub fn read(columns: &Columns, formula: &'f Formula, has_classes: bool) -> Result<Self> {
        let forests = formula.barts.iter().map(|term| Forest::read(columns, formula, term));
        let forests = forests.collect::<Result<Vec<_>>>()?;
        let mut offsets = Vec::new();
        for offset in &formula.offsets {
            offsets.resize(columns.rows(), 0.0);
            offsets.iter_mut().zip(columns.values(offset)?).for_each(|(sum, value)| *sum += value);
        }
        let groups = formula.groups.iter().map(|term| Groups::read(columns, term));
        let groups = groups.collect::<Result<_>>()?;

        // The center of a multiplied forest is the coefficient that the same linear term would have.
        let centers = formula.barts.iter().filter(|term| term.center().is_none() && !has_classes);
        let centers =
            Vec::from_iter(centers.filter_map(|term| Some(columns.identity(term.by.as_ref()?))));
        let mut linear = columns.expand(formula, &formula.linear)?;
        linear.retain(|variable| !centers.contains(&columns.identity(variable)));
        let is_centred = formula.intercept || forests.iter().any(Forest::spans_constant);
        let linear = LinearTerms::read(columns, &linear, is_centred)?;
        linear.check_variation()?;
        Ok(Self { formula, forests, linear, groups, offsets })
    }

    /// Whether trees stand in for the intercept.
    pub fn trees_span_constant(&self) -> bool {
        self.forests.iter().any(Forest::spans_constant)
    }

    /// The predictors of all trees as numbers, with categories by the positions of their levels.
    pub fn predictor_values(&self) -> Vec<Cow<'_, [f64]>> {
        let columns = self.forests.iter().flat_map(|forest| forest.predictors.iter());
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
        let multipliers = self.forests.iter().flat_map(|forest| &forest.by);
        let slopes = self.groups.iter().flat_map(|groups| &groups.slopes);
        let others = multipliers.chain(slopes).flat_map(Linear::values).chain(self.linear.values());
        self.predictor_values().into_iter().chain(others).chain(groups).collect()
    }
}

impl<'f> Forest<'f> {
    fn read(columns: &Columns, formula: &Formula, term: &'f BartTerm) -> Result<Self> {
        let read = |variable: &Variable| {
            let (label, column) =
                (columns.label_of(variable), columns.predictor(&Model::new(), variable)?);
            match &column {
                Column::Categories(Categories { levels, .. }) if levels.len() > MAX_LEVELS => Err(variable.place().error(format!(
                    "`{label}` has {} levels, past the limit of {MAX_LEVELS} in a tree; write (1 | {1}), or leave it out with . - {1}",
                    levels.len(),
                    as_written(&label)
                ))),
                _ => Ok((label, column)),
            }
        };
        let variables = columns.expand(formula, &term.predictors)?;
        let predictors = variables.iter().map(read).collect::<Result<_>>()?;
        let by = term.by.as_ref().map(|by| Linear::read(columns, by, |_| false)).transpose()?;
        Ok(Self { term, variables, predictors, by })
    }

    /// Whether it adds to every row, alone or as the forest of the row's level.
    pub fn spans_constant(&self) -> bool {
        self.by.as_ref().is_none_or(|by| by.category.is_some())
    }
}
