//! The right side of a formula as a sum in a model.
//!
//! The sum is one chain of `+`, and is affine in variables that have normal priors by default. That
//! is the form in which the sampler can move them with the trees. The exception is a term that is
//! constant within groups, which moves with their effects instead.

use crate::coefficients::{Coefficient, Coefficients, Site};
use crate::columns::Columns;
use crate::cut_points;
use crate::error::Result;
use crate::forests::Forests;
use crate::grouping::Grouping;
use crate::linear::{Category, LinearTerm};
use crate::priors::Priors;
use crate::target::Target;
use crate::terms::Terms;
use arboleda_linear::Scale;
use arboleda_model::{Expr, Model};
use ndarray::Array2;
use std::collections::HashMap;

/// The most values that a category's coding by group may take.
const MAX_SHARED_CODING: usize = 1 << 16;

pub(crate) struct Predictors<'m> {
    model: &'m Model,
    columns: &'m Columns,
    pub priors: Priors<'m>,
    /// The axes of contrasts, each with the levels on it.
    declared_dims: HashMap<String, Vec<usize>>,
    /// Those of the sum that is being declared.
    groupings: Vec<Grouping<'m>>,
}

fn add_up<'m>(terms: impl IntoIterator<Item = Expr<'m>>) -> Option<Expr<'m>> {
    terms.into_iter().reduce(|sum, term| sum + term)
}

/// A row for each of `codes`, with a one for the coefficient of that level, if it has one.
fn coding(category: &Category, codes: &[f64]) -> Array2<f64> {
    let is_own =
        |(row, effect): (usize, usize)| f64::from(codes[row] as usize == category.coded[effect]);
    Array2::from_shape_fn((codes.len(), category.coded.len()), is_own)
}

impl<'m> Predictors<'m> {
    pub fn new(model: &'m Model, columns: &'m Columns, priors: Priors<'m>) -> Self {
        Self { model, columns, priors, declared_dims: HashMap::new(), groupings: Vec::new() }
    }

    /// The sum of a formula's terms, whose names start with `prefix`.
    pub fn sum(&mut self, prefix: &str, terms: &Terms<'_>, target: Target) -> Result<Expr<'m>> {
        let mut summands = self.barts(prefix, terms, target, None)?;
        summands.extend(self.other_terms(prefix, terms, target)?);
        add_up(summands).ok_or_else(|| terms.formula.place.error("this formula has no terms"))
    }

    /// The sum for `mu` beside cut points, unless it has no terms; and the center of the cut points,
    /// which stands in for the intercept unless trees do.
    pub fn sum_and_center(
        &mut self,
        terms: &Terms<'_>,
        target: Target,
    ) -> Result<[Option<Expr<'m>>; 2]> {
        if terms.trees_span_constant() {
            return Ok([Some(self.sum("mu", terms, target)?), None]);
        }
        if !terms.formula.intercept {
            return Err(terms.formula.place.error(
                "the cut points are the intercepts of the ordinal family, and cannot be left out",
            ));
        }
        let mut summands = self.barts("mu", terms, target, None)?;
        let (linear, shift) = self.linear_terms("mu", terms, target)?;
        summands.extend(linear);
        let scale = Scale { location: -target.scale.location, ..target.scale };
        let at_means =
            self.priors.intercept(cut_points::CENTER, scale, shift.map(|shift| -shift))?;
        self.priors.label(cut_points::CENTER, "center of the cut points");
        self.share_intercept(-at_means, target);
        summands.extend(shift);
        summands.extend(self.groups_and_offsets(terms, target)?);
        Ok([add_up(summands), add_up([at_means].into_iter().chain(shift))])
    }

    /// A sum for each class. Trees have an output for each; the other terms measure each class
    /// against the first, under names such as `mu_<class>_<column>`.
    pub fn sum_by_class(
        &mut self,
        terms: &Terms<'_>,
        classes: &[String],
        target: Target,
    ) -> Result<Expr<'m>> {
        if let Some(offset) = terms.formula.offsets.first() {
            return Err(offset.place.error(
                "an offset would raise all classes alike, so the categorical family takes none",
            ));
        }
        let mut summands = self.barts("mu", terms, target, Some(classes))?;
        // Trees bring an axis of their own, named `output` unless a column is, with these labels.
        let dim = if summands.is_empty() { "output" } else { "mu_class" };
        self.model.dimension(dim, classes)?;
        for (position, class) in classes.iter().enumerate().skip(1) {
            self.priors.subject = format!(" for {class}");
            if let Some(sum) = add_up(self.other_terms(&format!("mu_{class}"), terms, target)?) {
                let indicator = Array2::from_shape_fn((classes.len(), 1), |(row, _)| {
                    f64::from(row == position)
                });
                summands.push(
                    self.model.data_over(&format!("mu_{class}_indicator"), dim, indicator)? * sum,
                );
            }
        }
        self.priors.subject.clear();
        add_up(summands).ok_or_else(|| terms.formula.place.error("this formula has no terms"))
    }

    fn barts(
        &mut self,
        prefix: &str,
        terms: &Terms<'_>,
        target: Target,
        classes: Option<&[String]>,
    ) -> Result<Vec<Expr<'m>>> {
        let Self { model, columns, .. } = *self;
        Forests { model, columns, prefix, terms, target, classes }.declare(&mut self.priors)
    }

    /// The intercept, linear terms, group effects and offsets.
    fn other_terms(
        &mut self,
        prefix: &str,
        terms: &Terms<'_>,
        target: Target,
    ) -> Result<Vec<Expr<'m>>> {
        let (mut summands, shift) = self.linear_terms(prefix, terms, target)?;
        if terms.formula.intercept && !terms.trees_span_constant() {
            let name = format!("{prefix}_intercept");
            let intercept = self.priors.intercept(&name, target.scale, shift)?;
            self.priors.label(&name, "intercept");
            summands.insert(0, intercept);
            self.share_intercept(intercept, target);
        }
        summands.extend(self.groups_and_offsets(terms, target)?);
        Ok(summands)
    }

    /// Starts a sum: its linear terms, and what centring took out of them.
    fn linear_terms(
        &mut self,
        prefix: &str,
        terms: &Terms<'_>,
        target: Target,
    ) -> Result<(Vec<Expr<'m>>, Option<Expr<'m>>)> {
        let (model, linear, scale) = (self.model, &terms.linear, target.scale);
        let groupings =
            terms.groups.iter().map(|groups| Grouping::new(model, self.columns, prefix, groups));
        self.groupings = groupings.collect::<Result<_>>()?;
        for outer in 0..self.groupings.len() {
            let nested =
                self.groupings.iter().filter_map(|inner| inner.nested_in(&self.groupings[outer]));
            if let Some(inner_groups) = nested.reduce(f64::min) {
                self.groupings[outer].blur(inner_groups, target);
            }
        }
        let sites = linear.terms.iter().map(|term| self.site(prefix, term));
        let sites = &sites.collect::<Result<Vec<_>>>()?;
        let coefficients =
            Coefficients { model, prefix, linear, sites, scale, is_identity: target.is_identity }
                .declare(&mut self.priors)?;

        let (mut summands, mut shifts) = (Vec::new(), Vec::new());
        for ((term, site), coefficient) in linear.terms.iter().zip(sites).zip(coefficients) {
            let (summand, shift) =
                self.summand(term, site, coefficient.value, linear.is_centred)?;
            let kind = if term.values.numbers.is_some() { "slope" } else { "effect" };
            self.priors.label(&site.name, &format!("{kind} of {}", term.values.label));
            self.share(term, site, coefficient)?;
            summands.push(summand);
            shifts.extend(shift);
        }
        Ok((summands, add_up(shifts)))
    }

    /// Lets the first grouping with intercepts take in how far the intercept is from its prior's location.
    fn share_intercept(&mut self, intercept: Expr<'m>, target: Target) {
        if let Some(grouping) = self.groupings.iter_mut().find(|grouping| grouping.has_intercept())
        {
            grouping.share(intercept - target.scale.location);
        }
    }

    /// Ends the sum that [`linear_terms`](Self::linear_terms) started.
    fn groups_and_offsets(&mut self, terms: &Terms<'_>, target: Target) -> Result<Vec<Expr<'m>>> {
        let mut summands = Vec::new();
        for grouping in self.groupings.drain(..) {
            summands.extend(grouping.declare(&mut self.priors, target)?);
        }
        for offset in &terms.formula.offsets {
            summands.push(self.columns.declare(self.model, offset)?);
        }
        Ok(summands)
    }

    fn site(&mut self, prefix: &str, term: &LinearTerm) -> Result<Site> {
        let (label, mut dim) = (&term.values.label, None);
        if let Some(category) = &term.values.category {
            dim = Some(category.declare(self.columns, self.model)?.dim());
            if category.reference().is_some() {
                let mut name = format!("{label}_contrast");
                // Another formula may code the same term otherwise.
                while self.declared_dims.get(&name).is_some_and(|coded| *coded != category.coded) {
                    name.push('_');
                }
                if self.declared_dims.insert(name.clone(), category.coded.clone()).is_none() {
                    self.model.dimension(&name, category.levels())?;
                }
                dim = Some(name);
            }
        }
        let has_slopes = self.groupings.iter().any(|grouping| grouping.has_slope(label));
        let is_shared = has_slopes || self.constant_within_groups(term).is_some();
        Ok(Site { name: format!("{prefix}_{label}"), dim, is_shared })
    }

    /// A term in each row, less its mean if `is_centred`; and that mean.
    ///
    /// The coding of a category is data along the axis of levels, so a level that the fit has not
    /// seen is an error when predicting, where a new group is a draw from its prior.
    fn summand(
        &self,
        term: &LinearTerm,
        site: &Site,
        coefficient: Expr<'m>,
        is_centred: bool,
    ) -> Result<(Expr<'m>, Option<Expr<'m>>)> {
        let (model, numbers) = (self.model, term.values.declare_numbers(self.columns, self.model)?);
        let Some(category) = &term.values.category else {
            let (values, mean) = (numbers.expect("a term has a part"), term.term.scale().location);
            return Ok(match mean {
                0.0 => (coefficient * values, None),
                _ => (coefficient * (values - mean), Some(coefficient * mean)),
            });
        };
        let (groups, levels) =
            (category.declare(self.columns, model)?, category.categories.levels.len());
        let coding = coding(category, &Vec::from_iter((0..levels).map(|code| code as f64)));
        let name = format!("{}_coding", site.dim.as_deref().unwrap_or_default());
        let effects = model.data_over(&name, &groups.dim(), coding)?.dot(coefficient);
        let in_rows =
            |effects: Expr<'m>| numbers.into_iter().fold(effects.at(groups), |a, b| a * b);
        if !is_centred {
            return Ok((in_rows(effects), None));
        }
        let (mut shares, each) = (vec![0.0; levels], (self.columns.rows() as f64).recip());
        for (row, code) in category.codes().enumerate() {
            shares[code as usize] +=
                each * term.values.numbers.as_ref().map_or(1.0, |all| all[row]);
        }
        let shares =
            model.data_over(&format!("{}_shares__", term.values.label), &groups.dim(), shares)?;
        let mean = (shares * effects).sum();
        Ok((
            if numbers.is_some() { in_rows(effects) - mean } else { in_rows(effects - mean) },
            Some(mean),
        ))
    }

    /// Lets a grouping take in a term: the first that has slopes on it, or else the first in whose
    /// groups it does not vary.
    fn share(
        &mut self,
        term: &LinearTerm,
        site: &Site,
        coefficient: Coefficient<'m>,
    ) -> Result<()> {
        let label = &term.values.label;
        if let Some(grouping) = self.groupings.iter_mut().find(|grouping| grouping.has_slope(label))
        {
            for (at, column) in term.values.column_labels().iter().enumerate() {
                let deviation = coefficient.deviation;
                grouping.share_slope(
                    column,
                    if site.dim.is_some() { deviation.row(at) } else { deviation },
                );
            }
            return Ok(());
        }
        let Some((position, values)) = self.constant_within_groups(term) else { return Ok(()) };
        let grouping = &mut self.groupings[position];
        grouping.share(match site.dim.as_ref().zip(term.values.category.as_ref()) {
            None => {
                let centred: Vec<_> =
                    values.iter().map(|value| value - term.term.scale().location).collect();
                coefficient.deviation * grouping.data(label, centred)?
            }
            Some((dim, category)) => {
                let mut coding = coding(category, &values);
                if category.reference().is_some() {
                    coding -= &coding.mean_axis(ndarray::Axis(0)).unwrap_or_default();
                }
                grouping.data(dim, coding)?.dot(coefficient.deviation)
            }
        });
        Ok(())
    }

    /// The position of the first grouping with intercepts in whose groups a term does not vary, and
    /// the term's value in each of them.
    fn constant_within_groups(&self, term: &LinearTerm) -> Option<(usize, Vec<f64>)> {
        let [values] = &Vec::from_iter(term.values.values())[..] else { return None };
        let width = term.values.category.as_ref().map_or(0, |category| category.coded.len());
        let is_small = |values: &Vec<f64>| width * values.len() <= MAX_SHARED_CODING;
        let by_group = |(position, grouping): (usize, &Grouping<'m>)| {
            Some((position, grouping.by_group(values).filter(is_small)?))
        };
        self.groupings
            .iter()
            .enumerate()
            .filter(|(_, grouping)| grouping.has_intercept())
            .find_map(by_group)
    }
}
