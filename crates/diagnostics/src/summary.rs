//! The table of posterior estimates and their diagnostics.

use std::fmt;

use ndarray::ArrayView3;

use crate::chains::{Mixing, map_elements, map_series, mean, variance};
use crate::convergence::median;
use crate::interval::{check_probability, narrowest};
use crate::text::{TextTable, fixed, percent, to_scale};
use crate::variable::Elements;
use crate::{Convergence, Error, HDI_PROBABILITY, Interval, Variable};

/// The posterior of a scalar or of one labelled element. What is undefined is NaN.
#[derive(Clone, Debug, PartialEq)]
#[non_exhaustive]
pub struct Estimate {
    /// The variable's name, or `name[label]` for an element.
    pub name: String,
    /// The variable's name alone.
    pub variable: String,
    /// The posterior mean.
    pub mean: f64,
    /// The posterior standard deviation.
    pub sd: f64,
    /// The highest-density interval.
    pub hdi: Interval,
    /// See [`mcse_mean`](crate::mcse_mean).
    pub mcse_mean: f64,
    /// See [`mcse_sd`](crate::mcse_sd).
    pub mcse_sd: f64,
    /// See [`ess_bulk`](crate::ess_bulk).
    pub ess_bulk: f64,
    /// See [`ess_tail`](crate::ess_tail).
    pub ess_tail: f64,
    /// See [`rhat`](crate::rhat).
    pub rhat: f64,
}

/// The posterior of a per-row variable.
#[derive(Clone, Debug, PartialEq)]
#[non_exhaustive]
pub struct RowEstimates {
    /// The variable's name.
    pub name: String,
    /// The number of its rows, of which the other fields may hold only some.
    pub rows: usize,
    /// Each row's posterior mean.
    pub means: Vec<f64>,
    /// Each row's posterior standard deviation.
    pub sds: Vec<f64>,
    /// Each row's ESS and R-hat.
    pub convergence: Convergence,
}

/// Estimates that print as a table: a line for each scalar or labelled element, and below them one
/// for each per-row variable. The default has 94% intervals.
#[derive(Clone, Debug, PartialEq)]
pub struct Summary {
    probability: f64,
    estimates: Vec<Estimate>,
    per_row: Vec<RowEstimates>,
}

impl Default for Summary {
    fn default() -> Self {
        Self { probability: HDI_PROBABILITY, estimates: Vec::new(), per_row: Vec::new() }
    }
}

impl Summary {
    /// An empty summary whose intervals hold `probability`, strictly between 0 and 1.
    #[doc(hidden)]
    pub fn with_probability(probability: f64) -> Result<Self, Error> {
        check_probability(probability)?;
        Ok(Self { probability, ..Self::default() })
    }

    /// Summarises a variable. Its draws are not kept.
    #[doc(hidden)]
    pub fn add(&mut self, variable: &Variable<'_>) {
        if let Elements::Rows = variable.elements {
            let rows = variable.draws.dim().2;
            return self.add_rows(RowEstimates::new(&variable.name, variable.draws, rows));
        }
        let unnamed = map_series(variable.draws, |estimator, series| {
            let Mixing { ess, rhat } = estimator.mixing(series);
            Estimate {
                name: String::new(),
                variable: variable.name.clone(),
                mean: mean(series),
                sd: variance(series).sqrt(),
                hdi: narrowest(series, self.probability),
                mcse_mean: estimator.mcse_mean(series),
                mcse_sd: estimator.mcse_sd(series),
                ess_bulk: ess,
                ess_tail: estimator.ess_tail(series),
                rhat,
            }
        });
        for (element, estimate) in unnamed.into_iter().enumerate() {
            self.estimates.push(Estimate { name: variable.element_name(element), ..estimate });
        }
    }

    /// Adds a per-row variable that has been measured already.
    #[doc(hidden)]
    pub fn add_rows(&mut self, rows: RowEstimates) {
        self.per_row.push(rows);
    }

    /// The probability that the intervals hold.
    pub fn probability(&self) -> f64 {
        self.probability
    }

    /// The scalars and labelled elements, in the order they were added.
    pub fn estimates(&self) -> &[Estimate] {
        &self.estimates
    }

    /// The scalar or element of that name, such as `sigma` or `effect[Lima]`.
    pub fn get(&self, name: &str) -> Option<&Estimate> {
        self.estimates.iter().find(|estimate| estimate.name == name)
    }

    /// The per-row variables, in the order they were added.
    pub fn per_row(&self) -> &[RowEstimates] {
        &self.per_row
    }

    /// The tables that it prints as: that of the estimates and that of the per-row variables, if it has any.
    #[doc(hidden)]
    pub fn tables(&self) -> Vec<TextTable> {
        self.tables_listing(|_| true)
    }

    /// The [`tables`](Self::tables) with only some of the estimates, and so only their labels. An
    /// array that loses a line gets one for all its elements, in a table between the two.
    #[doc(hidden)]
    pub fn tables_listing(&self, is_listed: impl Fn(&Estimate) -> bool) -> Vec<TextTable> {
        // Single precision hides the rounding error of the product.
        let level = (100.0 * self.probability) as f32;
        let (lower, upper) = (format!("hdi{level}_lower"), format!("hdi{level}_upper"));
        let header = [
            "",
            "mean",
            "sd",
            &lower,
            &upper,
            "mcse_mean",
            "mcse_sd",
            "ess_bulk",
            "ess_tail",
            "r_hat",
        ];
        let listed = self.estimates.iter().filter(|estimate| is_listed(estimate));
        let estimates = TextTable::new(header, listed.map(Estimate::cells));

        let arrays = self.estimates.chunk_by(|a, b| a.variable == b.variable);
        let arrays = arrays.filter(|elements| !elements.iter().all(&is_listed));
        let arrays = condensed_table("elements", [], arrays.map(condensed_elements));
        let per_row = self.per_row.iter().map(RowEstimates::cells);
        let per_row = condensed_table("rows", ["converged"], per_row);
        [estimates, arrays, per_row].into_iter().filter(|table| !table.rows.is_empty()).collect()
    }
}

fn condensed_table<const N: usize>(
    unit: &str,
    last: [&str; N],
    lines: impl Iterator<Item = Vec<String>>,
) -> TextTable {
    let figures = ["min_mean", "max_mean", "median_sd", "min_ess", "median_ess", "max_r_hat"];
    TextTable::new([&["", unit][..], &figures, &last].concat(), lines)
}

/// The figures that stand for many values in a [`condensed_table`].
fn condensed_cells(means: &[f64], sds: &[f64], ess: &[f64], rhat: &[f64]) -> [String; 6] {
    let least = |values: &[f64]| values.iter().copied().fold(f64::NAN, f64::min);
    let most = |values: &[f64]| values.iter().copied().fold(f64::NAN, f64::max);
    let sd = median(sds);
    [
        to_scale(least(means), sd),
        to_scale(most(means), sd),
        to_scale(sd, sd),
        fixed(least(ess).floor(), 0),
        fixed(median(ess).floor(), 0),
        fixed(most(rhat), 3),
    ]
}

fn condensed_elements(elements: &[Estimate]) -> Vec<String> {
    let figures = elements.iter().map(|of| (of.mean, of.sd, of.ess_bulk, of.rhat));
    let (means, sds, ess, rhat): (Vec<_>, Vec<_>, Vec<_>, Vec<_>) = figures.collect();
    let mut cells = vec![elements[0].variable.clone(), elements.len().to_string()];
    cells.extend(condensed_cells(&means, &sds, &ess, &rhat));
    cells
}

impl fmt::Display for Summary {
    fn fmt(&self, out: &mut fmt::Formatter<'_>) -> fmt::Result {
        let tables: Vec<String> = self.tables().iter().map(TextTable::to_string).collect();
        out.write_str(&tables.join("\n\n"))
    }
}

impl Estimate {
    fn cells(&self) -> [String; 10] {
        let number = |value| to_scale(value, self.sd);
        [
            self.name.clone(),
            number(self.mean),
            number(self.sd),
            number(self.hdi.lower),
            number(self.hdi.upper),
            number(self.mcse_mean),
            number(self.mcse_sd),
            fixed(self.ess_bulk.floor(), 0),
            fixed(self.ess_tail.floor(), 0),
            fixed(self.rhat, 3),
        ]
    }
}

impl RowEstimates {
    /// Measures chain × draw × row values, which stand for a variable of `rows` rows.
    pub fn new(name: &str, draws: ArrayView3<'_, f64>, rows: usize) -> Self {
        let moments = |(): &mut (), series: &[f64]| (mean(series), variance(series).sqrt());
        let (means, sds) = map_elements(draws, || (), moments).into_iter().unzip();
        Self { name: name.into(), rows, means, sds, convergence: Convergence::new(draws) }
    }

    fn cells(&self) -> Vec<String> {
        let Self { name, rows, means, sds, convergence } = self;
        let count = match means.len() {
            measured if measured < *rows => format!("{measured} of {rows}"),
            all => all.to_string(),
        };
        let mut cells = vec![name.clone(), count];
        cells.extend(condensed_cells(means, sds, convergence.ess(), convergence.rhat()));
        cells.push(percent(convergence.converged().filter(|&passed| passed).count(), means.len()));
        cells
    }
}
