//! The left side of the first formula: its values, and the scale that they give `mu`.

mod additions;
mod classes;

use crate::columns::Columns;
use crate::cut_points::CutPoints;
use crate::error::Result;
use crate::likelihood::{Likelihood, ResponseKind};
use crate::notes;
use crate::syntax::{Arithmetic, Formula};
use crate::target::Target;
use arboleda_linear::Scale;
use arboleda_model::{Categories, Column, ColumnKind, Link};
use std::borrow::Cow;

pub(crate) struct Response {
    /// For classes, positions in `classes`.
    pub values: Vec<f64>,
    /// The labels of a response with classes, or of a binary one that is text.
    pub classes: Vec<String>,
    /// Those of `weights()`, before any scaling. None is 0.
    pub weights: Option<Vec<f64>>,
    total_trials: f64,
    likelihood: Likelihood,
}

impl Response {
    /// Reads the response, and drops the rows of `columns` that lack it or have no weight.
    pub fn read(columns: &mut Columns, formula: &Formula, likelihood: Likelihood) -> Result<Self> {
        let left = &formula.left;
        let text = left.as_column().map(|name| columns.kind(name)).transpose()?
            == Some(ColumnKind::Categories);
        let kind = likelihood.entry().response;
        let has_labels =
            likelihood.entry().family.has_classes() || (text && kind == ResponseKind::Binary);
        if text && !has_labels {
            return Err(left.place.error(format!(
                "`{}` holds text, and the {likelihood} family needs numbers; the ordinal, bernoulli and categorical families take labels",
                columns.label(left)
            )));
        }
        columns.drop_missing(left, has_labels)?;
        let weights = formula.additions.weights.as_ref();
        let weights =
            weights.map(|weights| additions::read_weights(columns, weights)).transpose()?;
        let (values, classes) = if has_labels {
            classes::read(columns, formula, likelihood)?
        } else {
            (columns.values(left)?, Vec::new())
        };
        let total_trials = match &formula.additions.trials {
            Some(trials) => total_trials(columns, trials)?,
            None => values.len() as f64,
        };
        Ok(Self { values, classes, weights, total_trials, likelihood })
    }

    /// What the model observes.
    pub fn column(&self) -> Column {
        if self.classes.is_empty() {
            return self.values.clone().into();
        }
        let codes = self.values.iter().map(|&code| Some(code as u32)).collect();
        Categories { levels: self.classes.clone(), codes }.into()
    }

    /// The values on the scale of their noise, if `mu` is their location there. They are finite,
    /// since the model has yet to refuse those that have no logarithm.
    pub fn on_scale_of_noise(&self) -> Option<Cow<'_, [f64]>> {
        let log = |&value: &f64| if value > 0.0 { value.ln() } else { 0.0 };
        match self.likelihood.entry().response {
            ResponseKind::Real => Some(Cow::from(&self.values)),
            ResponseKind::Logged => Some(self.values.iter().map(log).collect()),
            _ => None,
        }
    }

    /// What the user should know about how the response, which is called `label`, is taken.
    pub fn note(&self, label: &str) -> Option<String> {
        let entry = self.likelihood.entry();
        if let (ResponseKind::Binary, [no, yes]) = (entry.response, &self.classes[..]) {
            return Some(format!(
                "mu is the probability that `{label}` is {yes:?} (1) rather than {no:?} (0)"
            ));
        }
        if entry.response == ResponseKind::OrderedClasses {
            let order = notes::listed(&self.classes, " < ");
            return Some(format!("a positive term raises `{label}` in the order {order}"));
        }
        let is_constant = self.values.len() > 1 && Scale::of(&self.values).unit == 0.0;
        (entry.is_measurement() && is_constant).then(|| notes::on_constant_response(label))
    }

    /// The link of `mu` before any offset. Its numbers are finite for
    /// any values, since the model has yet to refuse those that its family cannot produce.
    pub fn target(&self, link: Option<Link>) -> Target {
        let link = link.unwrap_or(Link::Logit);
        let Scale { location: mean, unit: sd } = Scale::of(&self.values);
        let rows = self.values.len() as f64;
        let positive = |value: f64| value.clamp(f64::MIN_POSITIVE, f64::MAX);
        let information = if sd > 0.0 { (mean / sd).powi(2) } else { 0.0 };
        match self.likelihood.entry().response {
            ResponseKind::Real | ResponseKind::Logged => {
                unreachable!("their noise gives their target")
            }
            ResponseKind::Proportions => {
                let mean = mean.clamp(1e-9, 1.0 - 1e-9);
                Target::around(link.of(mean), information * (1.0 - mean).powi(2))
            }
            ResponseKind::Positive => Target::around(positive(mean).ln(), information),
            ResponseKind::Counts => Target::around(positive(mean + 0.5 / rows).ln(), information),
            ResponseKind::Binary | ResponseKind::Successes => {
                let hits = positive(mean * rows + 0.5);
                let misses = positive(self.total_trials - mean * rows + 0.5);
                let share = (1.0 + misses / hits).recip().clamp(1e-15, 1.0 - 1e-15);
                Target::around(link.of(share), 1.0 / (rows / hits + rows / misses))
            }
            ResponseKind::OrderedClasses => {
                CutPoints::new(&self.classes, &self.values).target(link)
            }
            ResponseKind::Classes => Target::around(0.0, 0.25 / self.classes.len() as f64),
        }
    }
}

fn total_trials(columns: &Columns, trials: &Arithmetic) -> Result<f64> {
    let values = columns.values(trials)?;
    match values.iter().position(|&value| value < 0.0 || value.fract() != 0.0) {
        None => Ok(values.iter().sum()),
        Some(position) => Err(trials.place.error(format!(
            "the trials are {} in row {}, but must be a whole number, 0 or more",
            values[position],
            columns.row_number(position)
        ))),
    }
}
