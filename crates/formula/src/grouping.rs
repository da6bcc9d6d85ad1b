//! The term `(1 | group)`: independent normal effects with a learned standard deviation.
//!
//! They are sampled in partly non-centred form (Papaspiliopoulos, Roberts and Sköld 2003). Where
//! the deviation is too small for the data to resolve, what is sampled is an effect over the
//! deviation. Where it is large, it is the effect plus the terms that are constant within groups,
//! since the data fix only that sum. This speeds the sampler and leaves the prior as it is.

use crate::error::Result;
use crate::names::standardised;
use crate::priors::Priors;
use crate::target::Target;
use crate::terms;
use arboleda_model::families::Normal;
use arboleda_model::{Column, Expr, Groups, Model};

pub(crate) struct Grouping<'m> {
    model: &'m Model,
    /// That of the effects.
    name: String,
    groups: Groups<'m>,
    codes: Vec<usize>,
    sizes: Vec<usize>,
    /// The sum of the other terms that have one value in each group.
    shared: Option<Expr<'m>>,
}

impl<'m> Grouping<'m> {
    /// Every group must have a row.
    pub fn new(model: &'m Model, prefix: &str, term: &terms::Groups) -> Result<Self> {
        let terms::Groups { label, categories, codes } = term;
        let codes: Vec<_> = codes.iter().map(|&code| code as usize).collect();
        let mut sizes = vec![0; categories.levels.len()];
        codes.iter().for_each(|&code| sizes[code] += 1);
        let (name, groups) =
            (format!("{prefix}_{label}"), model.groups(label, categories.clone())?);
        Ok(Self { model, name, groups, codes, sizes, shared: None })
    }

    /// Each group's value, if all its rows agree.
    pub fn by_group(&self, values: &[f64]) -> Option<Vec<f64>> {
        let mut first = vec![None; self.sizes.len()];
        let mut rows = self.codes.iter().zip(values);
        let agree = rows.all(|(&code, &value)| *first[code].get_or_insert(value) == value);
        agree.then(|| first.into_iter().flatten().collect())
    }

    /// Declares the values of a term's column in each group. Those of a new group do not matter.
    pub fn data(&self, label: &str, values: impl Into<Column>) -> Result<Expr<'m>> {
        Ok(self.model.group_data(&format!("{label}_by_{}", self.name), self.groups, values)?)
    }

    /// Takes in a term that is a number, or has a value for each group.
    pub fn share(&mut self, term: Expr<'m>) {
        self.shared = Some(self.shared.map_or(term, |shared| shared + term));
    }

    /// Declares the effects, and returns each row's.
    pub fn declare(mut self, priors: &mut Priors<'m>, target: Target) -> Result<Expr<'m>> {
        let sd = priors.deviation(&format!("{}_sd", self.name), target.group_unit)?;
        self.sizes.sort_unstable();
        let median_size = self.sizes[(self.sizes.len() - 1) / 2] as f64;
        let relative = sd / target.group_unit;
        let signal_to_noise = median_size * target.information * relative * relative;
        let spread = (1.0 + signal_to_noise).sqrt();
        let unit = sd / spread;

        let taken = self.shared.map(|shared| signal_to_noise / (1.0 + signal_to_noise) * shared);
        let prior = Normal::new(taken.map_or(0.0.into(), |taken| taken / unit), spread);
        let sampled =
            self.model.random(&standardised(&self.name), prior.over(self.groups.dim()))?;
        let effects = taken.into_iter().fold(unit * sampled, |sum, taken| sum - taken);
        Ok(self.model.deterministic(&self.name, effects)?.at(self.groups))
    }
}
