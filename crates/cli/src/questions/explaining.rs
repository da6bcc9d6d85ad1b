//! What the commands that explain a fit share: their options and the shape of their table.

use super::answer::Cell;
use super::{Answer, Value, outcome};
use anyhow::{Context, Result, bail};
use arboleda::diagnostics::{Explainer, Grid};
use arboleda::model::ColumnKind;
use arboleda::table::parse_date;
use arboleda::{Fit, Measure};

/// The part of a fit that is to be explained.
#[derive(clap::Args, serde::Deserialize)]
#[serde(deny_unknown_fields)]
pub struct Subject {
    /// Explain only this variable, such as mu or sigma [default: the expected response, and other parameters with terms]
    #[arg(long, value_name = "NAME")]
    variable: Option<String>,
    /// Use at most this many draws, evenly spaced [default: 10 million over the rows, and at least 200]
    #[arg(long, value_name = "N")]
    draws: Option<usize>,
}

impl Subject {
    pub fn explainer<'f>(&self, fit: &'f Fit) -> Result<Explainer<'f>> {
        Ok(self.narrow(fit.explainer()?))
    }

    pub fn narrow<'f>(&self, explainer: Explainer<'f>) -> Explainer<'f> {
        self.draws.into_iter().fold(explainer.of(&self.variable), Explainer::draws)
    }
}

/// The columns to vary, and the values to set them to.
#[derive(clap::Args, serde::Deserialize)]
#[serde(deny_unknown_fields)]
pub struct Curves {
    /// The columns [default: every predictor]
    #[arg(value_name = "COLUMN")]
    columns: Vec<String>,
    /// Give the effect on the whole linear predictor, before the link is undone
    #[arg(long)]
    link: bool,
    /// Give the effect on the probability of lasting beyond each of these times
    #[arg(
        long,
        alias = "time",
        value_name = "T,...",
        value_delimiter = ',',
        conflicts_with = "link"
    )]
    times: Vec<f64>,
    /// The number of quantiles for a column with too many values to take them all [default: 30]
    #[arg(long, value_name = "N")]
    points: Option<usize>,
    /// Set the one column to these numbers, dates or labels instead
    #[arg(long, value_name = "X,Y,...", allow_hyphen_values = true)]
    at: Vec<String>,
}

impl Curves {
    /// The columns as the model spells them. As in a table, the case of letters does not matter.
    pub fn columns<'a>(&'a self, fit: &'a Fit) -> Vec<&'a str> {
        let known = || fit.graph().inputs().iter().map(|input| input.name());
        let spelling = |given: &'a String| {
            let in_any_case = || known().find(|name| name.to_lowercase() == given.to_lowercase());
            known().find(|name| name == given).or_else(in_any_case).unwrap_or(given)
        };
        self.columns.iter().map(spelling).collect()
    }

    pub fn explainer<'f>(
        &self,
        subject: &Subject,
        fit: &'f Fit,
        out: &mut dyn Answer,
    ) -> Result<Explainer<'f>> {
        let (explainer, columns) = (subject.explainer(fit)?, self.columns(fit));
        let explainer = match &self.times[..] {
            _ if self.link => explainer.link_scale(),
            [] => explainer,
            times => {
                explainer.measures(Vec::from_iter(times.iter().copied().map(Measure::Survival)))
            }
        };
        let explainer = match (&columns[..], &self.at[..]) {
            (_, []) => explainer,
            (&[column], lists) => at(explainer, fit, column, lists)?,
            _ => bail!("--at takes the values of one column, so name exactly one"),
        };
        outcome::note_transform(out, fit.graph());
        if subject.variable.is_none() {
            outcome::observed(fit.graph())
                .for_each(|response| outcome::note_quantile(out, fit.graph(), response));
        }
        Ok(self.points.into_iter().fold(explainer, Explainer::points).columns(columns))
    }
}

/// Sets `column` to the values in `lists`, which commas separate unless they are part of a label.
fn at<'f>(
    explainer: Explainer<'f>,
    fit: &Fit,
    column: &str,
    lists: &[String],
) -> Result<Explainer<'f>> {
    let graph = fit.graph();
    let inputs =
        || graph.inputs().iter().filter(|input| input.name() == column && !input.is_observed());
    let levels = inputs().find_map(|input| graph.levels(input)?.labels());
    let texts =
        lists.iter().flat_map(|list| match levels.is_some_and(|levels| levels.contains(list)) {
            true => vec![list.as_str()],
            false => list.split(',').collect(),
        });
    let (Some(input), None) = (inputs().next(), levels) else {
        return Ok(explainer.levels(column, texts));
    };
    let value = |text: &str| {
        match (text.trim().parse(), input.kind()) {
        (Ok(number), _) => Ok(number),
        (Err(_), ColumnKind::Dates) => parse_date(text.trim(), fit.notation(column).cloned().unwrap_or_default())
            .with_context(|| format!("--at takes dates for `{column}`, such as 2024-01-31, and {text:?} is not clearly one")),
        (Err(_), _) => bail!("--at takes numbers for `{column}`, and {text:?} is not one"),
    }
    };
    Ok(explainer.grid(column, texts.map(value).collect::<Result<Vec<_>>>()?))
}

/// A value of a grid as the table had it: a number, a date or a label.
pub fn grid_value<'g>(fit: &'g Fit, grid: &'g Grid, index: usize) -> Value<'g> {
    match (grid.kind, grid.values[index]) {
        (_, missing) if missing.is_nan() => Value::Number(missing),
        (ColumnKind::Categories, level) => Value::Text(&grid.levels[level as usize]),
        (ColumnKind::Dates, days) => Value::Date(
            days,
            fit.notation(&grid.column).and_then(|notation| notation.zone.as_deref()),
        ),
        (_, number) => Value::Number(number),
    }
}

/// A table that gains a last column, `output`, where there is more than one.
pub struct ByOutput<'a> {
    out: &'a mut dyn Answer,
    has_several: bool,
}

impl<'a> ByOutput<'a> {
    pub fn new<'o>(
        out: &'a mut dyn Answer,
        header: &[&str],
        fit: &Fit,
        mut outputs: impl Iterator<Item = &'o String>,
    ) -> Result<Self> {
        let barts = fit.graph().variables().iter().filter_map(|variable| variable.bart());
        let first = outputs.next();
        // The model decides first, so that the columns do not change with what is asked of it.
        let has_several = barts.map(|bart| bart.outputs()).sum::<usize>() > 1
            || outputs.any(|other| Some(other) != first);
        Self::with(out, header, has_several)
    }

    /// For a command whose outputs are those of the response alone.
    pub fn of_outputs<'o>(
        out: &'a mut dyn Answer,
        header: &[&str],
        mut outputs: impl Iterator<Item = &'o String>,
    ) -> Result<Self> {
        let first = outputs.next();
        Self::with(out, header, outputs.any(|other| Some(other) != first))
    }

    fn with(out: &'a mut dyn Answer, header: &[&str], has_several: bool) -> Result<Self> {
        out.header(&[header, has_several.then_some("output").as_slice()].concat())?;
        Ok(Self { out, has_several })
    }

    pub fn row(&mut self, cells: &[&dyn Cell], output: &str) -> Result<()> {
        let last = self.has_several.then_some(&output as &dyn Cell);
        self.out.line(&[cells, last.as_slice()].concat())
    }
}
