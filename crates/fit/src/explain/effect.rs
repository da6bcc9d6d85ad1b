//! The question "how much?", from the user's words to the rows and values that answer it.

use super::column::{NamedColumn, row_weights};
use crate::fit::Reading;
use crate::{Fit, Result};
use arboleda_diagnostics::{Breakdown, Change, Effects, Error};
use arboleda_model::{ColumnKind, Measure, Role};
use arboleda_table::Table;

/// A change in one column, and the rows that its [effect](Fit::effect) is averaged over.
///
/// Values are given as a table has them: numbers, dates or labels. By default a category, or a column
/// with two values, goes from its first level to each other one, and a number from its first quartile
/// to its third.
#[derive(Clone, Debug)]
#[must_use]
pub struct Contrast {
    column: String,
    from: Option<String>,
    to: Option<String>,
    is_ratio: bool,
    is_rate: bool,
    times: Vec<f64>,
    breakdown: Breakdown,
    conditions: Vec<(String, String)>,
    data: Option<Table>,
    variable: Option<String>,
    draws: Option<usize>,
    keeps_whole: bool,
}

impl Contrast {
    /// The difference that this column makes to the expected response, on average over the fitted rows.
    pub fn new(column: impl Into<String>) -> Self {
        Self {
            column: column.into(),
            from: None,
            to: None,
            is_ratio: false,
            is_rate: false,
            times: Vec::new(),
            breakdown: Breakdown::None,
            conditions: Vec::new(),
            data: None,
            variable: None,
            draws: None,
            keeps_whole: false,
        }
    }

    /// The value to start from.
    pub fn from(self, value: impl ToString) -> Self {
        Self { from: Some(value.to_string()), ..self }
    }

    /// The value to go to.
    pub fn to(self, value: impl ToString) -> Self {
        Self { to: Some(value.to_string()), ..self }
    }

    /// Divides the averages, rather than subtracting them.
    pub fn ratio(self) -> Self {
        Self { is_ratio: true, ..self }
    }

    /// Compares rates: the expected total over the total exposure, such as `x` in `offset(log(x))`.
    pub fn rate(self) -> Self {
        Self { is_rate: true, ..self }
    }

    /// Compares the survival at each of these times, and the restricted mean up to it.
    pub fn times(self, times: impl Into<Vec<f64>>) -> Self {
        Self { times: times.into(), ..self }
    }

    /// Gives an effect for each value of a column. Numbers are split into quarters if they have over
    /// 20 values, or over 100 whole ones.
    pub fn by(self, column: impl Into<String>) -> Self {
        Self { breakdown: Breakdown::Column(column.into()), ..self }
    }

    /// Gives an effect for each row.
    pub fn each_row(self) -> Self {
        Self { breakdown: Breakdown::Row, ..self }
    }

    /// Keeps only the rows that have this value, such as the treated. It may be called repeatedly.
    pub fn among(mut self, column: impl Into<String>, value: impl ToString) -> Self {
        self.conditions.push((column.into(), value.to_string()));
        self
    }

    /// Takes the rows of another table, whose other columns may then serve [`by`](Self::by) and
    /// [`among`](Self::among). They are weighted if the table has the fit's weights.
    pub fn data(self, table: &Table) -> Self {
        Self { data: Some(table.clone()), ..self }
    }

    /// Gives the effect on this variable, such as `sigma`.
    pub fn on(self, variable: impl Into<String>) -> Self {
        Self { variable: Some(variable.into()), ..self }
    }

    /// Uses at most this many draws, evenly spaced, in place of all.
    pub fn draws(self, most: usize) -> Self {
        Self { draws: Some(most), ..self }
    }

    /// Rounds the quartiles of whole numbers, for a sentence: there is no month 3.75.
    pub(crate) fn keeping_whole(self) -> Self {
        Self { keeps_whole: true, ..self }
    }

    /// The value to start from, and then each to go to.
    fn values(&self, column: &NamedColumn, weights: Option<&[f64]>) -> Result<Vec<f64>> {
        let distinct = column.distinct();
        let rounds = self.keeps_whole && distinct.iter().all(|value| value.fract() == 0.0);
        let [first, _, third] =
            column.quartiles(weights).map(|at| if rounds { at.round() } else { at });
        let typical = match distinct[..] {
            _ if column.grid.kind == ColumnKind::Categories => {
                (0..column.grid.levels.len()).map(|level| level as f64).collect()
            }
            [_, _, _, ..] if first < third => vec![first, third],
            [least, .., most] => vec![least, most],
            _ => distinct,
        };
        let [from, to] = [&self.from, &self.to]
            .map(|text| text.as_deref().map(|text| column.value(text)).transpose());
        let (from, to) = (from?, to?);
        let is_choice = column.grid.kind == ColumnKind::Categories || column.distinct().len() == 2;
        let start = from.or(typical.iter().copied().find(|&value| Some(value) != to));
        let others = typical[usize::from(!is_choice).min(typical.len())..]
            .iter()
            .copied()
            .filter(|&value| Some(value) != start);
        let values = Vec::from_iter(
            start.into_iter().chain(to.map_or_else(|| others.collect(), |to| vec![to])),
        );
        if values.len() < 2 {
            return Err(Error::Question(format!(
                "`{}` has no other value to compare with; give both ends",
                column.grid.column
            ))
            .into());
        }
        Ok(values)
    }
}

impl Fit {
    /// How much the response changes with a column, through trees or any other terms.
    ///
    /// The column is set to each of two values in every row. Within each draw the expected responses
    /// are averaged over the rows, by their weights, and the two averages are compared.
    ///
    /// ```no_run
    /// # use arboleda_fit::{Contrast, Fit};
    /// let fit = Fit::load("out/trial")?;
    /// let on_the_treated = fit.effect(&Contrast::new("treated").among("treated", 1))?;
    /// println!("{:?}", on_the_treated.effects[0].estimate);
    /// # Ok::<(), arboleda_fit::Error>(())
    /// ```
    pub fn effect(&self, contrast: &Contrast) -> Result<Effects> {
        let table = contrast.data.as_ref();
        let on_table = table.map(|table| self.on(table.into(), Reading::Weights)).transpose()?;
        let prediction = on_table.as_ref().unwrap_or(self.fitted());
        let column = self.column(self.graph(), None, &contrast.column)?;
        let (name, fitted_rows) = (&column.grid.column, column.grid.values.len());
        let values = contrast.values(&column, row_weights(self.graph(), fitted_rows).as_deref())?;
        let texts = Vec::from_iter(values.iter().map(|&value| column.text(value)));

        let mut explainer = self.explainer_of(prediction)?;
        explainer = match column.grid.kind {
            ColumnKind::Categories => explainer.levels(name, &texts),
            _ => explainer.grid(name, values),
        };
        let observed = self.graph().variables().iter().filter(|v| v.role() == Role::Observed);
        let subjects = contrast
            .variable
            .as_deref()
            .map_or_else(|| Vec::from_iter(observed.map(|v| v.name())), |named| vec![named]);
        explainer =
            contrast.draws.into_iter().fold(explainer.of(subjects), |all, most| all.draws(most));
        if !contrast.times.is_empty() {
            let measures = contrast
                .times
                .iter()
                .flat_map(|&time| [Measure::Survival(time), Measure::RestrictedMean(time)]);
            explainer = explainer.measures(Vec::from_iter(measures));
        }

        let rows = table.map_or(fitted_rows, Table::rows);
        let other = |name: &str| match self.column(prediction.graph(), table, name)? {
            other if other.grid.values.len() == rows => Ok(other),
            _ => Err(crate::Error::from(Error::Question(format!(
                "`{name}` is of other rows than `{}`",
                contrast.column
            )))),
        };
        let weights = row_weights(prediction.graph(), rows);
        let mut kept = Vec::from_iter(
            (0..rows).filter(|&row| weights.as_ref().is_none_or(|all| all[row] > 0.0)),
        );
        for (name, text) in &contrast.conditions {
            let other = other(name)?;
            let value = other.value(text)?;
            kept.retain(|&row| other.grid.values[row] == value);
        }
        if kept.is_empty() {
            let conditions = Vec::from_iter(
                contrast.conditions.iter().map(|(name, text)| format!("`{name}` = {text}")),
            );
            let lacking =
                if conditions.is_empty() { "any weight".into() } else { conditions.join(" and ") };
            return Err(Error::Question(format!("no row has {lacking}")).into());
        }
        let (breakdown, groups) = match &contrast.breakdown {
            Breakdown::None => (Breakdown::None, vec![(String::new(), kept)]),
            Breakdown::Column(name) => {
                let by = other(name)?;
                (Breakdown::Column(by.grid.column.clone()), by.subgroups(&kept, weights.as_deref()))
            }
            Breakdown::Row => {
                let numbers = table.map_or_else(
                    || Vec::from_iter(1..=rows),
                    |table| table.row_numbers().collect(),
                );
                (
                    Breakdown::Row,
                    kept.into_iter().map(|row| (numbers[row].to_string(), vec![row])).collect(),
                )
            }
        };
        let Contrast { is_ratio, is_rate, .. } = *contrast;
        let change =
            Change { column: name.clone(), values: texts, is_ratio, is_rate, breakdown, groups };
        Ok(self.install(|| explainer.effects(&change))?)
    }
}
