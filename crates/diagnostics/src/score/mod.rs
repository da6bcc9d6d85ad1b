//! How well a fit predicts rows whose response is known.
//!
//! A standard error is that of the infinitesimal jackknife: it adds up the squares of what each row,
//! or each cluster of rows, does to the score.

mod concordance;

use std::collections::BTreeMap;
use std::fmt;

use arboleda_model::{Family, Observations};
use ndarray::{Array2, ArrayView3};

use crate::chains::{log_mean_exp, map_elements, map_numbered, mean};
use crate::convergence::median;
use crate::interval::narrowest;
use crate::text::{TextTable, to_scale};
use concordance::{Ranked, concordance};

/// One measure of some predictions.
#[derive(Clone, Debug, PartialEq)]
#[non_exhaustive]
pub struct Metric {
    /// `log_density`, `rmse`, `crps`, `coverage`, `brier`, `auc` or `concordance`.
    pub name: &'static str,
    /// Its value, which is a mean over the rows or over pairs of them.
    pub value: f64,
    /// Its standard error.
    pub se: f64,
}

/// The measures that suit a response. They print as a table.
///
/// | Response | Beside `log_density` |
/// |---|---|
/// | Numbers and counts | `rmse` of the expected response, `crps`, and the `coverage` of the predictive intervals |
/// | Two classes or more | `brier`, and `auc`: with several classes, the mean of each against the rest |
/// | Censored | `concordance` |
#[derive(Clone, Debug, PartialEq)]
#[non_exhaustive]
pub struct Scores {
    /// The measures.
    pub metrics: Vec<Metric>,
    /// The number of rows that were scored.
    pub rows: usize,
}

impl Scores {
    /// The measure of this name.
    pub fn get(&self, name: &str) -> Option<&Metric> {
        self.metrics.iter().find(|metric| metric.name == name)
    }
}

impl fmt::Display for Scores {
    fn fmt(&self, out: &mut fmt::Formatter<'_>) -> fmt::Result {
        let cells = |&Metric { name, value, se }: &Metric| {
            [name.into(), to_scale(value, se), to_scale(se, se)]
        };
        TextTable::new(["", "value", "se"], self.metrics.iter().map(cells)).fmt(out)
    }
}

/// A score, and how much each row would change it by counting once more.
struct Statistic {
    value: f64,
    influences: Vec<f64>,
}

/// Chain × draw × row values of some consecutive rows.
#[doc(hidden)]
pub struct Predicted<'a> {
    /// The position of the first among their [`Observations`].
    pub first: usize,
    pub log_density: ArrayView3<'a, f64>,
    /// With the rows of one class after those of another.
    pub expected: ArrayView3<'a, f64>,
    pub responses: ArrayView3<'a, f64>,
}

struct Row {
    value: f64,
    span: Option<[f64; 2]>,
    weight: f64,
    cluster: Option<u32>,
    log_density: f64,
    /// One for each class.
    expected: Vec<f64>,
    /// The median of the expected response, which a few huge draws of a time do not upset.
    typical: f64,
    crps: f64,
    is_covered: bool,
}

/// Gathers predictions, which may come from several fits, and scores them together.
#[doc(hidden)]
pub struct Scorer {
    family: Family,
    probability: f64,
    is_censored: bool,
    rows: Vec<Row>,
}

/// The mean distance of the draws from `truth`, less half of that between them.
fn crps(sorted: &[f64], truth: f64) -> f64 {
    let count = sorted.len() as f64;
    let loss = |(rank, &draw): (usize, &f64)| {
        (draw - truth) * (f64::from(draw > truth) - (rank as f64 + 0.5) / count)
    };
    2.0 * sorted.iter().enumerate().map(loss).sum::<f64>() / count
}

impl Scorer {
    /// `probability` is that of the intervals whose coverage is measured.
    pub fn new(family: Family, probability: f64) -> Self {
        Self { family, probability, is_censored: false, rows: Vec::new() }
    }

    /// Rows of one of the `clusters` do not count as independent.
    pub fn add(
        &mut self,
        observations: &Observations,
        clusters: Option<&[u32]>,
        predicted: &Predicted<'_>,
    ) {
        let Predicted { first, log_density, expected, responses } = *predicted;
        let log_densities = map_elements(log_density, || (), |(), series| log_mean_exp(series));
        let expected = map_elements(expected, || (), |(), series| (mean(series), median(series)));
        let shape = (expected.len() / log_densities.len(), log_densities.len());
        let expected = Array2::from_shape_vec(shape, expected).expect("each row has every class");
        let rows = map_numbered(responses, Vec::new, |sorted, row, series| {
            let (at, value) = (first + row, observations.values[first + row]);
            series.clone_into(sorted);
            sorted.sort_unstable_by(f64::total_cmp);
            let interval = narrowest(series, self.probability);
            Row {
                value,
                span: observations.span(at),
                weight: observations.weight(at),
                cluster: clusters.map(|clusters| clusters[at]),
                log_density: log_densities[row],
                expected: expected.column(row).iter().map(|&(mean, _)| mean).collect(),
                typical: expected[[0, row]].1,
                crps: crps(sorted, value),
                is_covered: (interval.lower..=interval.upper).contains(&value),
            }
        });
        self.rows.extend(rows.into_iter().filter(|row| row.weight > 0.0));
        self.is_censored |= !observations.spans.is_empty();
    }

    fn mean(&self, of: impl Fn(&Row) -> f64) -> Statistic {
        let total: f64 = self.rows.iter().map(|row| row.weight).sum();
        let value = self.rows.iter().map(|row| row.weight * of(row)).sum::<f64>() / total;
        Statistic {
            value,
            influences: self.rows.iter().map(|row| (of(row) - value) / total).collect(),
        }
    }

    fn concordance(&self, of: impl Fn(&Row) -> ([f64; 2], f64)) -> Option<Statistic> {
        let ranked =
            |row: &Row| Ranked { bounds: of(row).0, prediction: of(row).1, weight: row.weight };
        concordance(&Vec::from_iter(self.rows.iter().map(ranked)))
    }

    fn rmse(&self) -> Statistic {
        let Statistic { value, influences } =
            self.mean(|row| (row.value - row.expected[0]).powi(2));
        let value = value.sqrt();
        Statistic {
            value,
            influences: influences.iter().map(|of_square| 0.5 * of_square / value).collect(),
        }
    }

    /// A Bernoulli variable has the probability of class 1 alone.
    fn of_classes(&self) -> [(&'static str, Option<Statistic>); 2] {
        let count = self.rows.first().map_or(0, |row| row.expected.len());
        let is_own = |row: &Row, class: usize| {
            f64::from(row.value == if count == 1 { 1.0 } else { class as f64 })
        };
        let brier = self.mean(|row| {
            (0..count).map(|class| (row.expected[class] - is_own(row, class)).powi(2)).sum()
        });
        let of_class =
            |class| self.concordance(|row| ([is_own(row, class); 2], row.expected[class]));
        let each = Vec::from_iter((0..count).filter_map(of_class));
        let average =
            |of: &dyn Fn(&Statistic) -> f64| each.iter().map(of).sum::<f64>() / each.len() as f64;
        let auc = (!each.is_empty()).then(|| Statistic {
            value: average(&|auc| auc.value),
            influences: (0..self.rows.len())
                .map(|row| average(&|auc| auc.influences[row]))
                .collect(),
        });
        [("brier", Some(brier)), ("auc", auc)]
    }

    fn standard_error(&self, influences: &[f64]) -> f64 {
        let (mut clusters, mut squares, mut count) = (BTreeMap::new(), 0.0, 0.0);
        for (row, influence) in self.rows.iter().zip(influences) {
            match row.cluster {
                Some(cluster) => *clusters.entry(cluster).or_insert(0.0) += row.weight * influence,
                None => {
                    (squares, count) =
                        (squares + row.weight * influence * influence, count + row.weight)
                }
            }
        }
        let count = count + clusters.len() as f64;
        ((squares + clusters.values().map(|sum: &f64| sum * sum).sum::<f64>()) * count
            / (count - 1.0))
            .sqrt()
    }

    pub fn finish(self) -> Scores {
        let mut statistics = vec![("log_density", Some(self.mean(|row| row.log_density)))];
        if self.family.has_classes() || self.family == Family::Bernoulli {
            statistics.extend(self.of_classes());
        } else if !self.is_censored {
            statistics.push(("rmse", Some(self.rmse())));
            statistics.push(("crps", Some(self.mean(|row| row.crps))));
            statistics.push(("coverage", Some(self.mean(|row| f64::from(row.is_covered)))));
        }
        if self.is_censored || self.family == Family::Weibull {
            let bounds = |row: &Row| {
                row.span.map_or([row.value; 2], |[lower, upper]| [lower.next_up(), upper])
            };
            statistics.push(("concordance", self.concordance(|row| (bounds(row), row.typical))));
        }
        let metric = |(name, statistic): (&'static str, Option<Statistic>)| match statistic {
            Some(Statistic { value, influences }) => {
                Metric { name, value, se: self.standard_error(&influences) }
            }
            None => Metric { name, value: f64::NAN, se: f64::NAN },
        };
        Scores { metrics: statistics.into_iter().map(metric).collect(), rows: self.rows.len() }
    }
}
