//! The left side of the first formula: its values, and the scale that they give `mu`.

use crate::columns::Columns;
use crate::error::Result;
use crate::likelihood::{Likelihood, ResponseKind};
use crate::notes;
use crate::syntax::{Arithmetic, Formula};
use crate::target::Target;
use arboleda_linear::Scale;
use arboleda_model::{Categories, Column, ColumnKind, MAX_OUTPUTS};

const LABELS_LISTED: usize = 12;

pub(crate) struct Response {
    /// For classes, positions in `classes`.
    pub values: Vec<f64>,
    /// The labels of a categorical response, or of a Bernoulli one that is text.
    pub classes: Vec<String>,
    total_trials: f64,
    likelihood: Likelihood,
}

impl Response {
    /// Reads the response, and drops the rows of `columns` that lack it.
    pub fn read(columns: &mut Columns, formula: &Formula, likelihood: Likelihood) -> Result<Self> {
        let left = &formula.left;
        let text = left.as_column().map(|name| columns.kind(name)).transpose()?
            == Some(ColumnKind::Categories);
        let kind = likelihood.entry().response;
        let has_labels =
            likelihood.entry().family.has_classes() || (text && kind == ResponseKind::Binary);
        if text && !has_labels {
            return Err(left.place.error(format!(
                "`{}` holds text, and the {likelihood} family needs numbers; the bernoulli and categorical families take labels",
                columns.label(left)
            )));
        }
        columns.drop_missing(left, has_labels)?;
        let (values, classes) = if has_labels {
            classes(columns, left, likelihood)?
        } else {
            (columns.values(left)?, Vec::new())
        };
        let total_trials = match &formula.trials {
            Some(trials) => total_trials(columns, trials)?,
            None => values.len() as f64,
        };
        Ok(Self { values, classes, total_trials, likelihood })
    }

    /// What the model observes.
    pub fn column(&self) -> Column {
        if !self.likelihood.entry().family.has_classes() {
            return self.values.clone().into();
        }
        let codes = self.values.iter().map(|&code| Some(code as u32)).collect();
        Categories { levels: self.classes.clone(), codes }.into()
    }

    /// What the user should know about how the response, which is called `label`, is taken.
    pub fn note(&self, label: &str) -> Option<String> {
        let entry = self.likelihood.entry();
        if let (ResponseKind::Binary, [no, yes]) = (entry.response, &self.classes[..]) {
            return Some(format!(
                "mu is the probability that `{label}` is {yes:?} (1) rather than {no:?} (0)"
            ));
        }
        let is_constant = self.values.len() > 1 && Scale::of(&self.values).unit == 0.0;
        (entry.is_measurement() && is_constant).then(|| notes::on_constant_response(label))
    }

    /// The link of `mu` before any offset. Its numbers are finite for
    /// any values, since the model has yet to refuse those that its family cannot produce.
    pub fn target(&self) -> Target {
        let Scale { location: mean, unit: sd } = Scale::of(&self.values);
        let rows = self.values.len() as f64;
        let positive = |value: f64| value.clamp(f64::MIN_POSITIVE, f64::MAX);
        let information = if sd > 0.0 { (mean / sd).powi(2) } else { 0.0 };
        match self.likelihood.entry().response {
            ResponseKind::Real => unreachable!("the noise of a real response gives its target"),
            ResponseKind::Positive => Target::around(positive(mean).ln(), information),
            ResponseKind::Counts => Target::around(positive(mean + 0.5 / rows).ln(), information),
            ResponseKind::Binary | ResponseKind::Successes => {
                let hits = positive(mean * rows + 0.5);
                let misses = positive(self.total_trials - mean * rows + 0.5);
                Target::around(hits.ln() - misses.ln(), 1.0 / (rows / hits + rows / misses))
            }
            ResponseKind::Classes => Target::around(0.0, 0.25 / self.classes.len() as f64),
        }
    }
}

fn classes(
    columns: &Columns,
    left: &Arithmetic,
    likelihood: Likelihood,
) -> Result<(Vec<f64>, Vec<String>)> {
    let name = left
        .as_column()
        .ok_or_else(|| left.place.error("a categorical response must be a plain column"))?;
    let Categories { levels, codes } = columns.categories(name)?;
    let (allowed, wording) = match likelihood.entry().response {
        ResponseKind::Binary => {
            (2..=2, "0 and 1, or two labels; the categorical family takes more".into())
        }
        _ => (2..=MAX_OUTPUTS, format!("from 2 to {MAX_OUTPUTS} classes")),
    };
    if !allowed.contains(&levels.len()) {
        let listed: Vec<_> =
            levels.iter().take(LABELS_LISTED).map(|label| format!("{label:?}")).collect();
        let listed = listed.join(", ") + if levels.len() > LABELS_LISTED { ", ..." } else { "" };
        return Err(left.place.error(format!(
            "`{}` has {} distinct value(s) ({listed}), and the {likelihood} family takes {wording}",
            columns.name(name),
            levels.len()
        )));
    }
    Ok((codes.into_iter().flatten().map(f64::from).collect(), levels))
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
