//! The summary and the convergence check, which share their work.

use super::evaluation::{Evaluation, ForestValues, size_of};
use super::{Chains, LeafScale, labels};
use crate::Result;
use arboleda_diagnostics::{self as diagnostics, RowEstimates, Summary, Verdict};
use arboleda_model::{Dim, Graph, Input, Quantity, Role, Variable};
use ndarray::Axis;
use rayon::prelude::*;
use std::collections::HashMap;

/// The most rows of a variable that are checked. An array with more entries is treated like rows.
const MAX_ROWS: usize = 1000;
/// Fewer rows are checked where they would take more values than this, which is 256 MiB.
const MAX_VALUES: usize = 1 << 25;
/// Predictions are checked in this many of those rows, and averages along this many predictors.
const MAX_PREDICTED_ROWS: usize = 250;
const MAX_PREDICTORS: usize = 16;

/// The model on the rows that are checked.
pub(crate) struct Probe {
    graph: Graph,
    rows: usize,
    /// `None` if rows depend on each other, and are too many.
    forests: Option<ForestValues>,
}

/// How a variable appears in the summary.
#[derive(Clone, Copy)]
enum Layout {
    Scalar,
    /// A line for each entry.
    Labelled,
    /// A line for each run of `width` entries.
    Condensed {
        lines: usize,
        width: usize,
    },
}

impl Layout {
    fn of(graph: &Graph, variable: &Variable) -> Self {
        let (dims, size) = (graph.dims_of(variable), size_of(graph, variable));
        match dims.last() {
            None => Self::Scalar,
            Some(last) if last.is_rows() && size / last.size() <= MAX_ROWS => {
                Self::Condensed { lines: size / last.size(), width: last.size() }
            }
            _ if size > MAX_ROWS || dims.iter().any(|dim| dim.is_rows()) => {
                Self::Condensed { lines: 1, width: size }
            }
            _ => Self::Labelled,
        }
    }
}

fn unobserved(graph: &Graph) -> impl Iterator<Item = &Variable> {
    graph.variables().iter().filter(|variable| variable.role() != Role::Observed)
}

fn reported(graph: &Graph) -> impl Iterator<Item = &Variable> {
    unobserved(graph).filter(|variable| variable.is_reported())
}

/// Under an identity link the mean is the BART variable by another name, and is measured once.
fn originals(graph: &Graph) -> Vec<&Variable> {
    let mut originals = Vec::from_iter(reported(graph).map(|variable| graph.original_of(variable)));
    originals.sort_by_key(|variable| variable.name());
    originals.dedup_by_key(|variable| variable.name());
    originals
}

/// At most `most` evenly spaced positions below `len`.
fn spaced(len: usize, most: usize) -> impl Iterator<Item = usize> {
    let count = len.min(most);
    (0..count).map(move |i| i * len / count)
}

impl Probe {
    pub fn new(whole: &Graph, chains: &Chains) -> Result<Self> {
        let lines = unobserved(whole).map(|variable| match Layout::of(whole, variable) {
            Layout::Condensed { lines, .. } => lines,
            _ => 0,
        });
        let rows =
            (MAX_VALUES / chains.draws.len() / lines.sum::<usize>().max(1)).clamp(1, MAX_ROWS);
        let graph = whole.thinned(rows);
        let is_small = |bart| graph.dims_of(bart).last().is_some_and(|dim| dim.size() <= rows);
        let all_small =
            graph.variables().iter().filter(|variable| variable.bart().is_some()).all(is_small);
        let forests = all_small.then(|| ForestValues::new(&graph, chains)).transpose()?;
        Ok(Self { graph, rows, forests })
    }

    /// The values of the forests on all rows of the fit, if the probe has them.
    pub fn whole_forests(&self) -> Option<&ForestValues> {
        self.forests.as_ref().filter(|_| !self.graph.dims().iter().any(Dim::is_changed))
    }

    fn known(&self, variable: &Variable) -> Option<&[f64]> {
        self.forests.as_ref()?.get(variable.name())
    }

    /// Some predictors of a per-row variable, in the `checked` rows.
    fn predictors(&self, variable: &Variable, checked: usize) -> Vec<Vec<f64>> {
        let graph = &self.graph;
        let rows = graph.dims_of(variable).last().map(|dim| dim.name());
        let is_predictor = |input: &&Input| {
            !input.is_observed() && graph.dims_of_input(input).iter().map(|dim| dim.name()).eq(rows)
        };
        let inputs: Vec<_> =
            graph.inputs().iter().filter(is_predictor).map(Input::values).collect();
        let thin = |values: &[f64]| spaced(values.len(), checked).map(|row| values[row]).collect();
        spaced(inputs.len(), MAX_PREDICTORS).map(|input| thin(inputs[input])).collect()
    }

    /// The predictive draws of some rows of an observed variable.
    fn predict(&self, chains: &Chains, variable: &Variable) -> Result<Vec<f64>> {
        let mut evaluation =
            Evaluation::new(&self.graph, chains, &[Quantity::Value(variable.name())])?
                .reusing(self.forests.as_ref());
        let rows = spaced(size_of(&self.graph, variable), self.rows.min(MAX_PREDICTED_ROWS));
        evaluation.pick(0, rows.collect());
        Ok(evaluation.all()?.remove(0))
    }

    /// The mean over every value of the posterior, as in ArviZ. The checked rows stand for the rest.
    pub fn relative_efficiency(&self, whole: &Graph, chains: &Chains) -> Result<f64> {
        let originals = originals(whole);
        let (computed, mut sum, mut values) = (self.evaluate(chains, &originals)?, 0.0, 0.0);
        for original in originals {
            let draws = self.known(original).unwrap_or_else(|| &computed[original.name()]);
            let is_copy =
                |variable: &&Variable| whole.original_of(variable).name() == original.name();
            let size = (reported(whole).filter(is_copy).count() * size_of(whole, original)) as f64;
            sum += size * diagnostics::relative_efficiency([chains.by_chain(draws)]);
            values += size;
        }
        Ok(if values > 0.0 { sum / values } else { 1.0 })
    }

    /// The checked entries of those of `variables` that are not known already.
    fn evaluate<'v>(
        &self,
        chains: &Chains,
        variables: &[&'v Variable],
    ) -> Result<HashMap<&'v str, Vec<f64>>> {
        let unknown: Vec<_> =
            variables.iter().filter(|variable| self.known(variable).is_none()).collect();
        let quantities: Vec<_> =
            unknown.iter().map(|variable| Quantity::Value(variable.name())).collect();
        let mut evaluation =
            Evaluation::new(&self.graph, chains, &quantities)?.reusing(self.forests.as_ref());
        for (quantity, variable) in unknown.iter().enumerate() {
            if let Layout::Condensed { lines, width } = Layout::of(&self.graph, variable)
                && width > self.rows
            {
                let of_line = |line| spaced(width, self.rows).map(move |i| line * width + i);
                evaluation.pick(quantity, (0..lines).flat_map(of_line).collect());
            }
        }
        Ok(unknown.iter().map(|variable| variable.name()).zip(evaluation.all()?).collect())
    }
}

pub(crate) struct Check {
    pub summary: Summary,
    pub verdict: Verdict,
}

impl Check {
    /// Continues a `check` that has seen no variable yet.
    pub fn new(whole: &Graph, probe: &Probe, chains: &Chains, mut check: Self) -> Result<Self> {
        let originals = originals(whole);
        let computed = probe.evaluate(chains, &originals)?;
        let draws_of = |variable: &Variable| {
            chains.by_chain(probe.known(variable).unwrap_or_else(|| &computed[variable.name()]))
        };
        let condense = |&variable: &&Variable| match Layout::of(whole, variable) {
            Layout::Condensed { lines, width } => {
                let draws = draws_of(variable);
                let checked = draws.len_of(Axis(2)) / lines;
                let lines: Vec<_> = draws.axis_chunks_iter(Axis(2), checked).collect();
                lines.into_par_iter().map(|line| RowEstimates::new("", line, width)).collect()
            }
            _ => Vec::new(),
        };
        let condensed: Vec<_> = originals.par_iter().map(condense).collect();
        let condensed: HashMap<_, _> =
            originals.iter().map(|variable| variable.name()).zip(condensed).collect();

        for variable in reported(whole) {
            let (name, dims, original) =
                (variable.name(), whole.dims_of(variable), whole.original_of(variable));
            let draws = draws_of(original);
            match Layout::of(whole, original) {
                Layout::Scalar => {
                    check.add(&diagnostics::Variable::scalar(name, draws.index_axis(Axis(2), 0)))
                }
                Layout::Labelled => {
                    check.add(&diagnostics::Variable::labelled(name, labels(&dims), draws)?)
                }
                Layout::Condensed { .. } => {
                    check.add_lines(name, &dims, &condensed[original.name()])
                }
            }
        }
        for LeafScale { name, labels, draws } in LeafScale::all(whole, chains)? {
            check.add(&match labels {
                Some(labels) => diagnostics::Variable::labelled(name, labels, draws.view())?,
                None => diagnostics::Variable::scalar(name, draws.index_axis(Axis(2), 0)),
            });
        }

        let has_rows = |variable| whole.dims_of(variable).last().is_some_and(|dim| dim.is_rows());
        for &variable in originals.iter().filter(|variable| has_rows(variable)) {
            let draws = draws_of(variable);
            let checked = draws.len_of(Axis(2)) / condensed[variable.name()].len();
            let predictors = probe.predictors(variable, checked);
            for line in draws.axis_chunks_iter(Axis(2), checked) {
                check.verdict.check_averages(line, &predictors);
            }
        }
        for variable in whole.variables().iter().filter(|v| v.role() == Role::Observed) {
            // Draws whose parameters are out of range predict nothing, and get no word on that.
            if let Ok(values) = probe.predict(chains, variable) {
                check.verdict.check_predictions(chains.by_chain(&values));
            }
        }
        Ok(check)
    }

    fn add(&mut self, variable: &diagnostics::Variable<'_>) {
        rayon::join(|| self.summary.add(variable), || self.verdict.check(variable));
    }

    fn add_lines(&mut self, name: &str, dims: &[&Dim], lines: &[RowEstimates]) {
        let names = match lines {
            [_] => vec![name.to_owned()],
            _ => labels(&dims[..dims.len() - 1])
                .iter()
                .map(|label| format!("{name}[{label}]"))
                .collect(),
        };
        for (name, mut line) in names.into_iter().zip(lines.iter().cloned()) {
            line.name = name;
            self.verdict.check_rows(&line);
            self.summary.add_rows(line);
        }
    }
}
