//! The right side of a formula as a sum in a model.
//!
//! The sum is one chain of `+`, and is affine in variables that have normal priors by default. That
//! is the form in which the sampler can move them with the trees. The exception is a term that is
//! constant within groups, which moves with their effects instead.

use crate::coefficients::{Coefficient, Coefficients, Site};
use crate::columns::{Columns, Linear};
use crate::cut_points;
use crate::error::Result;
use crate::grouping::Grouping;
use crate::linear::LinearTerm;
use crate::priors::Priors;
use crate::syntax::BartTerm;
use crate::target::Target;
use crate::terms::Terms;
use arboleda_linear::Scale;
use arboleda_model::{Bart, Data, Expr, Model};
use ndarray::Array2;
use std::collections::HashSet;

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

/// A row for each of `codes`, with a one for the coefficient of that level of `term`, if it has one.
fn coding(term: &LinearTerm, codes: &[f64]) -> Array2<f64> {
    let skipped = usize::from(term.reference().is_some());
    let is_own = |(row, effect): (usize, usize)| f64::from(codes[row] as usize == effect + skipped);
    Array2::from_shape_fn((codes.len(), term.columns.len()), is_own)
}

impl<'m> Predictors<'m> {
    pub fn new(model: &'m Model, columns: &'m Columns, priors: Priors<'m>) -> Self {
        Self { model, columns, priors, declared_dims: HashSet::new(), groupings: Vec::new() }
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
        if !terms.formula.barts.is_empty() {
            return Ok([Some(self.sum("mu", terms, target)?), None]);
        }
        if !terms.formula.intercept {
            return Err(terms.formula.place.error(
                "the cut points are the intercepts of the ordinal family, and cannot be left out",
            ));
        }
        let (mut summands, shift) = self.linear_terms("mu", terms, target)?;
        let scale = Scale { location: -target.scale.location, ..target.scale };
        let at_means =
            self.priors.intercept(cut_points::CENTER, scale, shift.map(|shift| -shift))?;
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
            if let Some(sum) = add_up(self.other_terms(&format!("mu_{class}"), terms, target)?) {
                let indicator = Array2::from_shape_fn((classes.len(), 1), |(row, _)| {
                    f64::from(row == position)
                });
                summands.push(
                    self.model.data_over(&format!("mu_{class}_indicator"), dim, indicator)? * sum,
                );
            }
        }
        add_up(summands).ok_or_else(|| terms.formula.place.error("this formula has no terms"))
    }

    fn barts(
        &self,
        prefix: &str,
        terms: &Terms<'_>,
        target: Target,
        classes: Option<&[String]>,
    ) -> Result<Vec<Expr<'m>>> {
        let barts = &terms.formula.barts;
        // The trees whose center is not given share what the others leave of it.
        let given: Vec<_> = barts.iter().filter_map(BartTerm::center).collect();
        let share = |center: f64| {
            (center - given.iter().sum::<f64>()) / (barts.len() - given.len()).max(1) as f64
        };
        let declare = |((term, data), number): ((&BartTerm, &Data), usize)| {
            let suffix = if number == 1 { String::new() } else { number.to_string() };
            let bart = target
                .trees
                .into_iter()
                .fold(Bart::new(data).leaf_floor(target.leaf_floor), |bart, scale| {
                    bart.center(share(scale.location)).spread(scale.unit)
                });
            let bart = classes.into_iter().fold(term.configure(bart), Bart::outputs);
            self.model
                .bart(&format!("{prefix}_bart{suffix}"), bart)
                .map_err(|error| term.place.error(self.columns.in_file(error)))
        };
        barts.iter().zip(&terms.predictors).zip(1..).map(declare).collect()
    }

    /// The intercept, linear terms, group effects and offsets.
    fn other_terms(
        &mut self,
        prefix: &str,
        terms: &Terms<'_>,
        target: Target,
    ) -> Result<Vec<Expr<'m>>> {
        let (mut summands, shift) = self.linear_terms(prefix, terms, target)?;
        if terms.formula.intercept && terms.formula.barts.is_empty() {
            let name = format!("{prefix}_intercept");
            let intercept = self.priors.intercept(&name, target.scale, shift)?;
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
        let groupings = terms.groups.iter().map(|groups| Grouping::new(model, prefix, groups));
        self.groupings = groupings.collect::<Result<_>>()?;
        let sites = linear.terms.iter().map(|term| self.site(prefix, term));
        let sites = &sites.collect::<Result<Vec<_>>>()?;
        let coefficients =
            Coefficients { model, prefix, linear, sites, scale, is_identity: target.is_identity }
                .declare(&mut self.priors)?;

        let (mut summands, mut shifts) = (Vec::new(), Vec::new());
        for ((term, site), coefficient) in linear.terms.iter().zip(sites).zip(coefficients) {
            let (summand, shift) =
                self.summand(term, site, coefficient.value, linear.is_centred)?;
            self.share(term, site, coefficient)?;
            summands.push(summand);
            shifts.extend(shift);
        }
        Ok((summands, add_up(shifts)))
    }

    /// Lets the first grouping take in how far the intercept is from its prior's location.
    fn share_intercept(&mut self, intercept: Expr<'m>, target: Target) {
        if let Some(grouping) = self.groupings.first_mut() {
            grouping.share(intercept - target.scale.location);
        }
    }

    /// Ends the sum that [`linear_terms`](Self::linear_terms) started.
    fn groups_and_offsets(&mut self, terms: &Terms<'_>, target: Target) -> Result<Vec<Expr<'m>>> {
        let mut summands = Vec::new();
        for grouping in self.groupings.drain(..) {
            summands.push(grouping.declare(&mut self.priors, target)?);
        }
        for offset in &terms.formula.offsets {
            summands.push(self.columns.declare(self.model, offset)?);
        }
        Ok(summands)
    }

    fn site(&mut self, prefix: &str, term: &LinearTerm) -> Result<Site> {
        let dim = match &term.values {
            Linear::Numbers(..) => None,
            Linear::Categories(_, categories) => {
                let all = self.model.groups(&term.label, categories.clone())?.dim();
                let contrasts = term.reference().map(|_| format!("{}_contrast", term.label));
                if let Some(dim) =
                    contrasts.as_ref().filter(|&dim| self.declared_dims.insert(dim.clone()))
                {
                    self.model.dimension(dim, term.levels())?;
                }
                contrasts.or(Some(all))
            }
        };
        let is_shared = self.constant_within_groups(term).is_some();
        Ok(Site { name: format!("{prefix}_{}", term.label), dim, is_shared })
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
        let categories = match &term.values {
            Linear::Numbers(arithmetic, _) => {
                let (values, mean) =
                    (self.columns.declare(self.model, arithmetic)?, term.term.scale().location);
                return Ok(match mean {
                    0.0 => (coefficient * values, None),
                    _ => (coefficient * (values - mean), Some(coefficient * mean)),
                });
            }
            Linear::Categories(_, categories) => categories,
        };
        let (groups, levels) =
            (self.model.groups(&term.label, categories.clone())?, categories.levels.len());
        let coding = coding(term, &Vec::from_iter((0..levels).map(|code| code as f64)));
        let name = format!("{}_coding", site.dim.as_deref().unwrap_or_default());
        let effects = self.model.data_over(&name, &groups.dim(), coding)?.dot(coefficient);
        if !is_centred {
            return Ok((effects.at(groups), None));
        }
        let mut shares = vec![0.0; levels];
        let each = (categories.codes.len() as f64).recip();
        categories.codes.iter().flatten().for_each(|&code| shares[code as usize] += each);
        let shares =
            self.model.data_over(&format!("{}_shares__", term.label), &groups.dim(), shares)?;
        let mean = (shares * effects).sum();
        Ok(((effects - mean).at(groups), Some(mean)))
    }

    /// Lets the first grouping in whose groups a term does not vary take it in.
    fn share(
        &mut self,
        term: &LinearTerm,
        site: &Site,
        coefficient: Coefficient<'m>,
    ) -> Result<()> {
        let Some((position, values)) = self.constant_within_groups(term) else { return Ok(()) };
        let grouping = &mut self.groupings[position];
        grouping.share(match &site.dim {
            None => {
                let centred: Vec<_> =
                    values.iter().map(|value| value - term.term.scale().location).collect();
                coefficient.deviation * grouping.data(&term.label, centred)?
            }
            Some(dim) => {
                let mut coding = coding(term, &values);
                if term.reference().is_some() {
                    coding -= &coding.mean_axis(ndarray::Axis(0)).unwrap_or_default();
                }
                grouping.data(dim, coding)?.dot(coefficient.deviation)
            }
        });
        Ok(())
    }

    /// The position of that grouping, and the term's value in each of its groups.
    fn constant_within_groups(&self, term: &LinearTerm) -> Option<(usize, Vec<f64>)> {
        let is_small = |values: &Vec<f64>| term.levels().len() * values.len() <= MAX_SHARED_CODING;
        let by_group = |(position, grouping): (usize, &Grouping<'m>)| {
            Some((position, grouping.by_group(&term.values()).filter(is_small)?))
        };
        self.groupings.iter().enumerate().find_map(by_group)
    }
}
