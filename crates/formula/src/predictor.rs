//! The right side of a formula as a sum in a model.
//!
//! The sum is one chain of `+` whose coefficients have normal priors by default, and each of them
//! enters the density once. That is the form in which the sampler can move them with the trees.
//! The exception is a term that is constant within groups, which moves with their effects instead.

use crate::columns::{Columns, Linear};
use crate::error::Result;
use crate::grouping::Grouping;
use crate::priors::Priors;
use crate::scale::{Scale, Target};
use crate::syntax::{Arithmetic, BartTerm, Formula, Name, Variable, as_written};
use arboleda_model::{Bart, Categories, Column, ColumnKind, Data, Expr, MAX_LEVELS, Model};
use ndarray::Array2;
use std::collections::HashSet;

/// The standard deviation of an indicator that splits the rows evenly.
const INDICATOR_SD: f64 = 0.5;
/// The most values that a category's coding by group may take.
const MAX_SHARED_CODING: usize = 1 << 16;

pub(crate) struct Predictors<'m> {
    model: &'m Model,
    columns: &'m Columns,
    pub priors: Priors<'m>,
    declared_dims: HashSet<String>,
    /// Those of the sum that is being declared.
    groupings: Vec<Grouping<'m>>,
}

fn add_up<'m>(terms: impl IntoIterator<Item = Expr<'m>>) -> Option<Expr<'m>> {
    terms.into_iter().reduce(|sum, term| sum + term)
}

impl<'m> Predictors<'m> {
    pub fn new(model: &'m Model, columns: &'m Columns, priors: Priors<'m>) -> Self {
        Self { model, columns, priors, declared_dims: HashSet::new(), groupings: Vec::new() }
    }

    /// The sum of a formula's terms, whose names start with `prefix`.
    pub fn sum(&mut self, prefix: &str, formula: &Formula, target: Target) -> Result<Expr<'m>> {
        let mut terms = self.barts(prefix, formula, None)?;
        terms.extend(self.other_terms(prefix, formula, target)?);
        add_up(terms).ok_or_else(|| formula.place.error("this formula has no terms"))
    }

    /// A sum for each class. Trees have an output for each; the other terms measure each class
    /// against the first, under names such as `mu_<class>_<column>`.
    pub fn sum_by_class(
        &mut self,
        formula: &Formula,
        classes: &[String],
        target: Target,
    ) -> Result<Expr<'m>> {
        if let Some(offset) = formula.offsets.first() {
            return Err(offset.place.error(
                "an offset would raise all classes alike, so the categorical family takes none",
            ));
        }
        let mut terms = self.barts("mu", formula, Some(classes))?;
        // Trees bring an axis of their own, named `output` unless a column is, with these labels.
        let dim = if terms.is_empty() { "output" } else { "mu_class" };
        self.model.dimension(dim, classes)?;
        for (position, class) in classes.iter().enumerate().skip(1) {
            if let Some(sum) = add_up(self.other_terms(&format!("mu_{class}"), formula, target)?) {
                let indicator = Array2::from_shape_fn((classes.len(), 1), |(row, _)| {
                    f64::from(row == position)
                });
                terms.push(
                    self.model.data_over(&format!("mu_{class}_indicator"), dim, indicator)? * sum,
                );
            }
        }
        add_up(terms).ok_or_else(|| formula.place.error("this formula has no terms"))
    }

    fn barts(
        &self,
        prefix: &str,
        formula: &Formula,
        classes: Option<&[String]>,
    ) -> Result<Vec<Expr<'m>>> {
        let declare = |(term, number): (&BartTerm, usize)| {
            let name = if number == 1 {
                format!("{prefix}_bart")
            } else {
                format!("{prefix}_bart{number}")
            };
            let data = self.tree_predictors(formula, term)?;
            let bart = classes.into_iter().fold(term.configure(Bart::new(&data)), Bart::outputs);
            self.model
                .bart(&name, bart)
                .map_err(|error| term.place.error(self.columns.in_file(error)))
        };
        formula.barts.iter().zip(1..).map(declare).collect()
    }

    fn tree_predictors(&self, formula: &Formula, term: &BartTerm) -> Result<Data> {
        let read = |variable: &Variable| {
            let name = variable.columns()[0];
            let kind = if matches!(variable, Variable::Factor(_)) {
                ColumnKind::Categories
            } else {
                self.columns.kind(name)?
            };
            let (label, column) = (self.columns.name(name), self.columns.read(name, kind)?);
            match &column {
                Column::Categories(Categories { levels, .. }) if levels.len() > MAX_LEVELS => Err(name.place.error(format!(
                    "`{label}` has {} levels, past the limit of {MAX_LEVELS} in a tree; write (1 | {1}), or leave it out with . - {1}",
                    levels.len(),
                    as_written(label)
                ))),
                _ => Ok((label.to_owned(), column)),
            }
        };
        self.columns.expand(formula, &term.predictors)?.iter().map(read).collect()
    }

    /// The intercept, linear terms, group effects and offsets.
    fn other_terms(
        &mut self,
        prefix: &str,
        formula: &Formula,
        mut target: Target,
    ) -> Result<Vec<Expr<'m>>> {
        for offset in &formula.offsets {
            target.scale.level -= Scale::of(&self.columns.values(offset)?).level;
        }
        let scale = target.scale;
        let has_intercept = formula.intercept && formula.barts.is_empty();
        // Centring moves a constant out of the terms, so something must be there to take it.
        let centred = has_intercept || !formula.barts.is_empty();
        let mut has_level = centred;
        let grouping = |name| {
            Grouping::new(
                self.model,
                prefix,
                self.columns.name(name),
                self.columns.categories(name)?,
            )
        };
        self.groupings = formula.groups.iter().map(grouping).collect::<Result<_>>()?;
        let (mut terms, mut shifts) = (Vec::new(), Vec::new());
        for variable in self.columns.expand(formula, &formula.linear)? {
            match self.columns.linear(&variable)? {
                Linear::Numbers(arithmetic, values) => {
                    let column =
                        if centred { Scale::of(&values) } else { Scale::about_zero(&values) };
                    let (term, shift) = self.slope(prefix, &arithmetic, &values, column, scale)?;
                    terms.push(term);
                    shifts.extend(shift);
                }
                Linear::Categories(name, categories) => {
                    let has_reference = std::mem::replace(&mut has_level, true);
                    terms.push(self.levels(prefix, &name, categories, has_reference, scale)?);
                }
            }
        }
        if has_intercept {
            let name = format!("{prefix}_intercept");
            let intercept = self.priors.intercept(&name, scale, add_up(shifts))?;
            terms.insert(0, intercept);
            if let Some(grouping) = self.groupings.first_mut() {
                grouping.share(intercept - scale.level);
            }
        }
        for grouping in self.groupings.drain(..) {
            terms.push(grouping.declare(&mut self.priors, target)?);
        }
        for offset in &formula.offsets {
            terms.push(self.columns.declare(self.model, offset)?);
        }
        Ok(terms)
    }

    /// A slope times its column less the column's level, and the slope times that level.
    fn slope(
        &mut self,
        prefix: &str,
        arithmetic: &Arithmetic,
        values: &[f64],
        column: Scale,
        scale: Scale,
    ) -> Result<(Expr<'m>, Option<Expr<'m>>)> {
        let label = self.columns.label(arithmetic);
        if column.unit == 0.0 {
            return Err(arithmetic.place.error(never_varies(label)));
        }
        let slope = self.priors.coefficient(
            &format!("{prefix}_{label}"),
            Scale { level: 0.0, unit: scale.unit / column.unit },
            None,
        )?;
        if let Some((grouping, values)) = self.constant_within_groups(values) {
            let centred: Vec<_> = values.iter().map(|value| value - column.level).collect();
            grouping.share(slope * grouping.data(label, centred)?);
        }
        let values = self.columns.declare(self.model, arithmetic)?;
        Ok(if column.level == 0.0 {
            (slope * values, None)
        } else {
            (slope * (values - column.level), Some(slope * column.level))
        })
    }

    /// An effect for each level, or with `has_reference` each level's difference from the first.
    ///
    /// The coding is data along the axis of levels, so a level that the fit has not seen is an
    /// error when predicting, where a new group is a draw from its prior.
    fn levels(
        &mut self,
        prefix: &str,
        name: &Name,
        categories: Categories,
        has_reference: bool,
        scale: Scale,
    ) -> Result<Expr<'m>> {
        let label = self.columns.name(name);
        let (skipped, levels) = (usize::from(has_reference), categories.levels.clone());
        if levels.len() == skipped {
            return Err(name.place.error(never_varies(label)));
        }
        let codes: Vec<_> = categories.codes.iter().flatten().map(|&code| code as usize).collect();
        let groups = self.model.groups(label, categories)?;
        let (dim, level) = if has_reference {
            (format!("{label}_contrast"), 0.0)
        } else {
            (groups.dim(), scale.level)
        };
        if has_reference && self.declared_dims.insert(dim.clone()) {
            self.model.dimension(&dim, &levels[skipped..])?;
        }
        let effects = self.priors.coefficient(
            &format!("{prefix}_{label}"),
            Scale { level, unit: scale.unit / INDICATOR_SD },
            Some(&dim),
        )?;
        let width = levels.len() - skipped;
        let coding = |codes: &[usize]| {
            let is_own = |(row, effect): (usize, usize)| f64::from(codes[row] == effect + skipped);
            Array2::from_shape_fn((codes.len(), width), is_own)
        };
        if let Some((grouping, codes)) = self.constant_within_groups(&codes)
            && codes.len() * width <= MAX_SHARED_CODING
        {
            grouping.share(grouping.data(&dim, coding(&codes))?.dot(effects) - level);
        }
        let coding = coding(&Vec::from_iter(0..levels.len()));
        let coding = self.model.data_over(&format!("{dim}_coding"), &groups.dim(), coding)?;
        Ok(coding.dot(effects).at(groups))
    }

    /// The first grouping in whose groups a column does not vary, and its value in each.
    fn constant_within_groups<T: Copy + PartialEq>(
        &mut self,
        values: &[T],
    ) -> Option<(&mut Grouping<'m>, Vec<T>)> {
        self.groupings
            .iter_mut()
            .find_map(|grouping| grouping.by_group(values).map(|values| (grouping, values)))
    }
}

fn never_varies(label: &str) -> String {
    format!("`{label}` is the same in every row, so its effect cannot be estimated; leave it out")
}
