//! The terms `bart()` of a formula: plain forests, and those that a column multiplies.
//!
//! A multiplied forest is a coefficient that varies, such as the effect of a treatment in a causal
//! forest (Hahn, Murray and Carvalho 2020). Its center is a free variable, so that its trees can
//! shrink away without making the average effect look certain.
//!
//! Beside a plain forest that has all its predictors, the column is measured from its mean. The
//! plain forest is then the average response, which the data tell apart from the effect, and neither
//! has to move when the other does.

use crate::columns::Columns;
use crate::error::Result;
use crate::linear::Linear;
use crate::priors::Priors;
use crate::target::Target;
use crate::terms::{Forest, Terms};
use arboleda_linear::Scale;
use arboleda_model::{Bart, Expr, Model};

/// Beside a plain forest, the `spread` of an effect is this share of that forest's, over a change of
/// the column from 0 to 1 or by two standard deviations.
const EFFECT_SHARE: f64 = 0.5;
/// The most levels that each get a forest.
const MAX_LEVELS: usize = 20;

pub(crate) struct Forests<'a, 'm> {
    pub model: &'m Model,
    pub columns: &'a Columns,
    pub prefix: &'a str,
    pub terms: &'a Terms<'a>,
    pub target: Target,
    /// Those that each forest has an output for.
    pub classes: Option<&'a [String]>,
}

impl<'m> Forests<'_, 'm> {
    /// Declares them all, and gives what each adds to a row.
    pub fn declare(&self, priors: &mut Priors<'m>) -> Result<Vec<Expr<'m>>> {
        let plain = || self.terms.forests.iter().filter(|forest| forest.by.is_none());
        // The trees whose center is not given share what the others leave of it.
        let given: Vec<_> = plain().filter_map(|forest| forest.term.center()).collect();
        let share = |center: f64| {
            (center - given.iter().sum::<f64>()) / (plain().count() - given.len()).max(1) as f64
        };
        let (mut summands, mut has_constant) = (Vec::new(), plain().next().is_some());
        for (forest, number) in self.terms.forests.iter().zip(1..) {
            let suffix = if number == 1 { String::new() } else { number.to_string() };
            let name = format!("{}_bart{suffix}", self.prefix);
            for variable in &forest.variables {
                self.columns.predictor(self.model, variable)?;
            }
            if let Some(by) = &forest.by {
                summands.extend(self.multiplied((forest, by), &name, has_constant, priors)?);
                has_constant |= forest.spans_constant();
                continue;
            }
            let bart = Bart::new(&forest.predictors).leaf_floor(self.target.leaf_floor);
            let bart =
                self.target.trees.into_iter().fold(bart, |bart, scale| {
                    bart.center(share(scale.location)).spread(scale.unit)
                });
            summands.push(self.bart(forest, &name, bart)?);
            priors.label(&name, format!("trees {suffix}").trim_end());
        }
        Ok(summands)
    }

    fn bart(&self, forest: &Forest<'_>, name: &str, bart: Bart<'_>) -> Result<Expr<'m>> {
        let bart = self.classes.into_iter().fold(forest.term.configure(bart), Bart::outputs);
        self.model
            .bart(name, bart)
            .map_err(|error| forest.term.place.error(self.columns.in_file(error)))
    }

    /// Whether a plain forest has all the predictors of `forest`.
    fn is_covered(&self, forest: &Forest<'_>) -> bool {
        let covers = |plain: &Forest<'_>| {
            forest.predictors.iter().all(|(name, _)| plain.predictors.get(name).is_some())
        };
        self.terms.forests.iter().any(|other| other.by.is_none() && covers(other))
    }

    /// A forest for a number, or for each level of a category. The plain forest that covers it, if
    /// there is one, serves the first level.
    fn multiplied(
        &self,
        (forest, by): (&Forest<'_>, &Linear),
        name: &str,
        has_constant: bool,
        priors: &mut Priors<'m>,
    ) -> Result<Vec<Expr<'m>>> {
        let Self { model, prefix, target, .. } = *self;
        if by.width() > MAX_LEVELS {
            let (label, levels) = (&by.label, by.width());
            return Err(by.place.error(format!("`{label}` has {levels} levels, past the limit of {MAX_LEVELS} forests; make it a predictor of the trees")));
        }
        if Scale::of(&by.column(0)).unit == 0.0 {
            return Err(by.lacks_variation());
        }
        let (is_covered, levels) =
            (self.is_covered(forest), by.category.as_ref().map(|own| &own.categories.levels));
        let whole = target.trees.map_or(1.0, |trees| trees.unit)
            * if has_constant { EFFECT_SHARE } else { 1.0 };
        let mut summands = Vec::new();
        for at in usize::from(is_covered && levels.is_some())..by.width() {
            let (values, label) = (by.column(at), &by.column_labels()[at]);
            let scale = if is_covered { Scale::of(&values) } else { Scale::about_zero(&values) };
            let is_indicator = values.iter().all(|&value| value == 0.0 || value == 1.0);
            let change = if is_indicator { 1.0 } else { 2.0 * scale.unit };

            let level = levels.map(|levels| format!("_{}", levels[at])).unwrap_or_default();
            let (name, whole_name) =
                (format!("{name}{level}"), format!("{prefix}_{}{level}", by.label));
            let bart = Bart::new(&forest.predictors).center(0.0).spread(whole / change);
            let mut coefficient = self.bart(forest, &name, bart)?;
            let is_reference = levels.is_some() && at == 0 && has_constant;
            if forest.term.center().is_none() && self.classes.is_none() && !is_reference {
                let location =
                    if levels.is_some() && !has_constant { target.scale.location } else { 0.0 };
                let (center, unit) =
                    (format!("{whole_name}_center"), 2.0 * target.scale.unit / change);
                coefficient =
                    coefficient + priors.coefficient(&center, Scale { location, unit }, None)?;
                priors.label(
                    &center,
                    &format!("constant beside the trees for the effect of {label}"),
                );
            }
            let coefficient = model.deterministic(&whole_name, coefficient)?;
            priors.label(&name, &format!("trees for the effect of {label}"));
            priors.label(&whole_name, &format!("effect of {label}"));
            summands
                .push(coefficient * (by.declare_column(self.columns, model, at)? - scale.location));
        }
        Ok(summands)
    }
}
