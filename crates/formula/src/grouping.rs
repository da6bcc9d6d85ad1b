//! Terms such as `(1 + x | group)`: normal effects for each group, with learned standard deviations
//! and correlations.
//!
//! They are sampled in partly non-centred form (Papaspiliopoulos, Roberts and Sköld 2003). Where
//! the deviation is too small for the data to resolve, what is sampled is an effect over the
//! deviation. Where it is large, it is the effect plus the terms that are constant within groups,
//! since the data fix only that sum. This speeds the sampler and leaves the prior as it is.
//!
//! Correlated effects are declared one after the other, each given those before it. The intercepts
//! come last, so that nothing depends on them and they can move with the trees. Their prior is for
//! the point where the columns are at their means, and they are reported where those are 0.

use crate::columns::Columns;
use crate::error::Result;
use crate::names::standardised;
use crate::priors::Priors;
use crate::target::Target;
use crate::terms;
use arboleda_linear::Scale;
use arboleda_model::families::Normal;
use arboleda_model::{Column, Expr, Groups, Model};

/// The most effects of a group that are correlated.
const MAX_CORRELATED: usize = 10;
/// The parameter of the LKJ prior, which keeps correlations away from -1 and 1.
const ETA: f64 = 2.0;

pub(crate) struct Grouping<'m> {
    model: &'m Model,
    label: String,
    /// That of the intercepts.
    name: String,
    groups: Groups<'m>,
    codes: Vec<usize>,
    count: usize,
    is_correlated: bool,
    effects: Vec<Effect<'m>>,
}

/// The intercept of each group, or its slope on one column.
struct Effect<'m> {
    slope: Option<Slope<'m>>,
    /// What a typical group says of it, in rows of a column with a variance of 1.
    rows: f64,
    /// The sum of the other terms that the data cannot tell from it.
    shared: Option<Expr<'m>>,
}

struct Slope<'m> {
    /// Those of its term, and of its own column in that.
    term: String,
    label: String,
    column: Expr<'m>,
    scale: Scale,
}

fn median(mut values: Vec<f64>) -> f64 {
    let middle = (values.len() - 1) / 2;
    *values.select_nth_unstable_by(middle, f64::total_cmp).1
}

fn dot<'m>(a: &[Expr<'m>], b: &[Expr<'m>]) -> Option<Expr<'m>> {
    a.iter().zip(b).map(|(&a, &b)| a * b).reduce(|sum, product| sum + product)
}

impl<'m> Grouping<'m> {
    /// Every group must have a row.
    pub fn new(
        model: &'m Model,
        columns: &Columns,
        prefix: &str,
        of: &terms::Groups<'_>,
    ) -> Result<Self> {
        let (label, categories) = columns.combination(model, of.term.groups.parts(), None)?;
        let (codes, count) =
            (Vec::from_iter(of.codes.iter().map(|&code| code as usize)), categories.levels.len());
        let totals = |value: &dyn Fn(usize) -> f64| {
            let mut totals = vec![0.0; count];
            codes.iter().enumerate().for_each(|(row, &code)| totals[code] += value(row));
            totals
        };
        let (sizes, mut effects) = (totals(&|_| 1.0), Vec::new());
        for term in &of.slopes {
            for (at, label) in term.column_labels().into_iter().enumerate() {
                let values = term.column(at);
                let (scale, sums) = (Scale::of(&values), totals(&|row| values[row]));
                if scale.unit == 0.0 {
                    return Err(term.lacks_variation());
                }
                let within =
                    |row: usize| (values[row] - sums[codes[row]] / sizes[codes[row]]) / scale.unit;
                let slope = Slope {
                    term: term.label.clone(),
                    label,
                    column: term.declare_column(columns, model, at)?,
                    scale,
                };
                effects.push(Effect {
                    slope: Some(slope),
                    rows: median(totals(&|row| within(row).powi(2))),
                    shared: None,
                });
            }
        }
        effects.extend(of.term.intercept.then(|| Effect {
            slope: None,
            rows: median(sizes),
            shared: None,
        }));
        let is_correlated = of.term.is_correlated && effects.len() > 1;
        if is_correlated && effects.len() > MAX_CORRELATED {
            return Err(of.term.place.error(format!(
                "this gives each group {} effects, past the limit of {MAX_CORRELATED} that are correlated; write || for independent ones",
                effects.len()
            )));
        }
        let (name, groups) = (format!("{prefix}_{label}"), model.groups(&label, categories)?);
        Ok(Self { model, label, name, groups, codes, count, is_correlated, effects })
    }

    /// The number of its groups in a typical one of `outer`, if each lies within one of those.
    pub fn nested_in(&self, outer: &Self) -> Option<f64> {
        let owners = self.by_group(&Vec::from_iter(outer.codes.iter().map(|&code| code as f64)))?;
        let mut counts = vec![0.0; outer.count];
        owners.iter().for_each(|&owner| counts[owner as usize] += 1.0);
        (self.count > outer.count && self.has_intercept()).then(|| median(counts))
    }

    /// Says that each group is known only through so many inner ones, whose own effects blur it.
    pub fn blur(&mut self, inner_groups: f64, target: Target) {
        for effect in self.effects.iter_mut().filter(|effect| effect.slope.is_none()) {
            effect.rows = effect.rows.min(inner_groups / target.information);
        }
    }

    pub fn has_intercept(&self) -> bool {
        self.effects.iter().any(|effect| effect.slope.is_none())
    }

    /// Whether it has slopes on the term of this label.
    pub fn has_slope(&self, term: &str) -> bool {
        self.effects.iter().flat_map(|effect| &effect.slope).any(|slope| slope.term == term)
    }

    /// Each group's value, if all its rows agree.
    pub fn by_group(&self, values: &[f64]) -> Option<Vec<f64>> {
        let mut first = vec![None; self.count];
        let mut rows = self.codes.iter().zip(values);
        let agree = rows.all(|(&code, &value)| *first[code].get_or_insert(value) == value);
        agree.then(|| first.into_iter().flatten().collect())
    }

    /// Declares the values of a term's column in each group. Those of a new group do not matter.
    pub fn data(&self, label: &str, values: impl Into<Column>) -> Result<Expr<'m>> {
        Ok(self.model.group_data(&format!("{label}_by_{}", self.name), self.groups, values)?)
    }

    /// Lets the intercepts take in a term that is a number, or has a value for each group.
    pub fn share(&mut self, term: Expr<'m>) {
        if let Some(Effect { shared, .. }) =
            self.effects.iter_mut().find(|effect| effect.slope.is_none())
        {
            *shared = Some(shared.map_or(term, |shared| shared + term));
        }
    }

    /// Lets the slopes on a column take in the slope that all groups have.
    pub fn share_slope(&mut self, column: &str, coefficient: Expr<'m>) {
        let is_own = |effect: &&mut Effect<'m>| {
            effect.slope.as_ref().is_some_and(|slope| slope.label == column)
        };
        self.effects.iter_mut().filter(is_own).for_each(|effect| effect.shared = Some(coefficient));
    }

    fn name_of(&self, effect: &Effect<'m>) -> String {
        effect
            .slope
            .as_ref()
            .map_or(self.name.clone(), |slope| format!("{}_{}", self.name, slope.label))
    }

    /// Declares the effects, and returns what each adds to a row.
    pub fn declare(self, priors: &mut Priors<'m>, target: Target) -> Result<Vec<Expr<'m>>> {
        let is_centred = self.is_correlated
            && self.has_intercept()
            && !priors.is_given(&format!("{}_sd", self.name));
        let origin = |slope: &Slope<'m>| if is_centred { slope.scale.location } else { 0.0 };
        let factor = self.is_correlated.then(|| self.correlation_factor(priors)).transpose()?;
        // Each effect is its `loadings` times the independent standard `scores` of the groups.
        let (mut scores, mut loadings, mut summands) =
            (Vec::new(), Vec::<Vec<_>>::new(), Vec::new());
        let mut at_zero: Option<Expr<'m>> = None;
        for (k, effect) in self.effects.iter().enumerate() {
            let (name, label) = (self.name_of(effect), &self.label);
            let words = effect.slope.as_ref().map_or(format!("effect of {label}"), |slope| {
                format!("slope of {} by {label}", slope.label)
            });
            let is_moved = is_centred && effect.slope.is_none();
            let (sd_name, place) = if is_moved {
                (format!("{name}_sd_at_means"), ", at the means")
            } else {
                (format!("{name}_sd"), "")
            };
            let unit =
                target.group_unit / effect.slope.as_ref().map_or(1.0, |slope| slope.scale.unit);
            let sd = priors.deviation(&sd_name, unit)?;
            priors.label(&sd_name, &format!("sd of the {words}{place}"));
            let own = factor
                .map_or(vec![sd], |factor| (0..=k).map(|j| sd * factor.row(k).row(j)).collect());
            let (&left, earlier) = own.split_last().expect("an effect has a score of its own");

            let expected = dot(earlier, &scores);
            let signal_to_noise = effect.rows * target.information * (left / unit) * (left / unit);
            let shared = effect.shared.into_iter().chain(expected).reduce(|a, b| a + b);
            let surprise = self.partly_centred(&name, left, signal_to_noise, shared)?;
            let values = expected.map_or(surprise, |expected| surprise + expected);
            scores.extend(factor.map(|_| surprise / left));
            loadings.push(own);

            let reported = at_zero.filter(|_| is_moved).map_or(values, |shift| values - shift);
            self.model.deterministic(&name, reported)?;
            priors.label(&name, &words);
            summands.push(match &effect.slope {
                Some(slope) if is_centred => {
                    at_zero = Some(at_zero.into_iter().fold(origin(slope) * values, |a, b| a + b));
                    values.at(self.groups) * (slope.column - origin(slope))
                }
                Some(slope) => values.at(self.groups) * slope.column,
                None => values.at(self.groups),
            });
        }
        if self.is_correlated {
            self.report_covariance(loadings, is_centred, priors)?;
        }
        Ok(summands)
    }

    /// Declares independent normal values with deviation `sd`.
    fn partly_centred(
        &self,
        name: &str,
        sd: Expr<'m>,
        signal_to_noise: Expr<'m>,
        shared: Option<Expr<'m>>,
    ) -> Result<Expr<'m>> {
        let spread = (1.0 + signal_to_noise).sqrt();
        let unit = sd / spread;
        let taken = shared.map(|shared| signal_to_noise / (1.0 + signal_to_noise) * shared);
        let prior = Normal::new(taken.map_or(0.0.into(), |taken| taken / unit), spread);
        let sampled = self.model.random(&standardised(name), prior.over(self.groups.dim()))?;
        Ok(taken.into_iter().fold(unit * sampled, |sum, taken| sum - taken))
    }

    fn effect_labels(&self) -> Vec<&str> {
        self.effects
            .iter()
            .map(|effect| effect.slope.as_ref().map_or("(intercept)", |slope| &slope.label))
            .collect()
    }

    fn correlation_factor(&self, priors: &mut Priors<'m>) -> Result<Expr<'m>> {
        let dim = standardised(&format!("{}_effect", self.name));
        self.model.dimension(&dim, self.effect_labels())?;
        priors.record_fixed(&format!("{}_correlation", self.name), &format!("lkj({ETA})"));
        Ok(self.model.lkj(&standardised(&format!("{}_lkj", self.name)), &dim, ETA)?)
    }

    /// Names the correlations, and the deviation of intercepts that were sampled at the means.
    fn report_covariance(
        &self,
        mut loadings: Vec<Vec<Expr<'m>>>,
        is_centred: bool,
        priors: &mut Priors<'m>,
    ) -> Result<()> {
        let (name, label, labels) = (&self.name, &self.label, self.effect_labels());
        let norm = |own: &[Expr<'m>]| dot(own, own).expect("an effect has a loading").sqrt();
        if let (true, [slopes @ .., intercept]) = (is_centred, &mut loadings[..]) {
            for (own, slope) in
                slopes.iter().zip(self.effects.iter().flat_map(|effect| &effect.slope))
            {
                intercept
                    .iter_mut()
                    .zip(own)
                    .for_each(|(at, &own)| *at = *at - slope.scale.location * own);
            }
            self.model.deterministic(&format!("{name}_sd"), norm(intercept))?;
            priors.label(&format!("{name}_sd"), &format!("sd of the effect of {label}"));
        }
        let pairs = || (0..labels.len()).flat_map(|i| (0..i).map(move |j| (i, j)));
        let (name, dim) = (format!("{name}_correlation"), format!("{name}_pair"));
        self.model
            .dimension(&dim, pairs().map(|(i, j)| format!("{}, {}", labels[i], labels[j])))?;
        let correlation = |(i, j): (usize, usize)| {
            Some(dot(&loadings[i], &loadings[j])? / (norm(&loadings[i]) * norm(&loadings[j])))
        };
        self.model.deterministic(
            &name,
            self.model.stack(&dim, &Vec::from_iter(pairs().filter_map(correlation)))?,
        )?;
        priors.label(&name, &format!("correlation across {label}"));
        Ok(())
    }
}
