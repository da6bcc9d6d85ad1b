//! Predictions for every row, with some columns set to each cell of a grid in turn.

use std::ops::Range;
use std::sync::Arc;

use arboleda_model::{Draw, Graph, Predictor, Quantity, Replay, Variable};
use arboleda_simd as simd;

use super::all_barts;
use super::forest::{ForestValues, Settings, Sweeping, forests_of};
use super::grid::Setting;
use super::outputs::{Targets, rows_of};
use crate::Error;

/// This many columns share the evaluation of a draw's forests; more would only take memory.
pub(super) const COLUMNS_AT_ONCE: usize = 16;

/// The cells of a grid over no, one or two columns. The last column changes fastest.
#[derive(Clone, Default)]
pub(super) struct Cells<'s>(pub Vec<&'s Setting>);

impl Cells<'_> {
    pub fn len(&self) -> usize {
        self.0.iter().map(|setting| setting.grid.values.len()).product()
    }

    /// The position in the graph of each input that is set, and its value in `cell`.
    fn at(&self, mut cell: usize) -> impl Iterator<Item = (usize, f64)> {
        self.0.iter().rev().flat_map(move |Setting { grid, inputs }| {
            let index = cell % grid.values.len();
            cell /= grid.values.len();
            inputs.iter().map(move |(input, values)| (*input, values[index]))
        })
    }

    /// The cells as the forests of a BART variable see them.
    fn settings(&self, graph: &Graph, variable: &Variable) -> Settings {
        let values = |predictor: &Predictor| {
            let is_own = |&(input, _): &(usize, f64)| {
                std::ptr::eq(&graph.inputs()[input], predictor.input(graph))
            };
            (0..self.len()).map(|cell| Some(self.at(cell).find(is_own)?.1)).collect::<Option<_>>()
        };
        let predictors = variable.bart().into_iter().flat_map(|bart| bart.predictors()).enumerate();
        let columns =
            predictors.filter_map(|(column, predictor)| Some((column, values(predictor)?)));
        Settings { cells: self.len(), columns: columns.collect() }
    }

    /// Whether the columns reach the `targets` other than through trees. A [`Sweep`] cannot set
    /// such columns, so each cell then takes a [graph](Self::graph_at) of its own.
    fn bypass_trees(&self, targets: &Targets) -> bool {
        self.0.iter().any(|setting| targets.use_directly(&setting.grid.column))
    }

    pub fn graph_at(&self, graph: &Graph, cell: usize) -> Result<Graph, Error> {
        if let Some((input, _)) = self.at(cell).find(|(_, value)| value.is_nan())
            && let Err(_) = graph.clone().with_values([(input, f64::NAN)])
        {
            return Err(Error::Grid {
                column: graph.inputs()[input].name().into(),
                problem: "cannot have a missing value, since it is used outside the trees",
            });
        }
        Ok(graph.clone().with_values(self.at(cell))?)
    }
}

/// What `at` gives for each of some `grids`. Those that reach the `targets` only through trees share a
/// call. Of any other, each cell takes a call with a graph of its own, and `join` unites the results.
pub(super) fn over_grids<T>(
    targets: &Targets,
    graph: &Graph,
    grids: &[Cells<'_>],
    at: impl Fn(&Graph, &[Cells<'_>]) -> Result<Vec<T>, Error>,
    join: impl Fn(Vec<T>) -> T,
) -> Result<Vec<T>, Error> {
    let in_trees =
        Vec::from_iter(grids.iter().filter(|cells| !cells.bypass_trees(targets)).cloned());
    let mut swept =
        if in_trees.is_empty() { Vec::new() } else { at(graph, &in_trees)? }.into_iter();
    let mut results = Vec::new();
    for cells in grids {
        if !cells.bypass_trees(targets) {
            results.extend(swept.next());
            continue;
        }
        let mut parts = Vec::new();
        for cell in 0..cells.len() {
            parts.extend(at(&cells.graph_at(graph, cell)?, &[Cells::default()])?);
        }
        results.push(join(parts));
    }
    Ok(results)
}

/// Some grids over the forests of a model. Threads share it, and each [starts](Self::start) its own run.
pub(super) struct Sweep<'a> {
    replay: Replay<'a>,
    /// In their order in a draw, each with the grids as it sees them.
    forests: Vec<(Arc<dyn ForestValues + 'a>, Vec<Settings>)>,
    /// The number of cells of each grid.
    cells: Vec<usize>,
    /// The number of rows of each variable.
    rows: Vec<usize>,
    /// For each output, each row's share of the weights, if they have any.
    shares: Vec<Option<Vec<f64>>>,
    /// If the variables are all BART variables and have no weights, the positions of their forests.
    link_forests: Option<Vec<usize>>,
}

impl<'a> Sweep<'a> {
    /// `graph` may have other rows or values than the one that `targets` and `grids` are from.
    pub fn new(graph: &'a Graph, targets: &'a Targets, grids: &[Cells<'_>]) -> Result<Self, Error> {
        let variables: Vec<_> = targets.variables().collect();
        let mut forests = Vec::new();
        for variable in all_barts(graph) {
            let settings = || grids.iter().map(|cells| cells.settings(graph, variable)).collect();
            forests.extend(
                forests_of(graph, variable)?.into_iter().map(|forest| (forest, settings())),
            );
        }
        let quantities: Vec<_> = variables.iter().map(|v| Quantity::Value(v.name())).collect();
        let own_forests = |v: &&Variable| v.bart().and_then(|_| graph.forests_of(v.name()).ok());
        let link_forests: Option<Vec<_>> = variables.iter().map(own_forests).collect();
        let shares = |variable: &Variable| {
            let weights = graph.row_weights(rows_of(graph, variable))?;
            let total = simd::sum(&weights);
            Some(Vec::from_iter(weights.iter().map(|weight| weight / total)))
        };
        let shares = Vec::from_iter(
            targets.outputs().iter().map(|output| shares(&output.response.variable)),
        );
        let link_forests = link_forests.filter(|_| shares.iter().all(Option::is_none));
        Ok(Self {
            replay: Replay::new(graph, &quantities)?,
            forests,
            shares,
            cells: grids.iter().map(Cells::len).collect(),
            rows: variables.iter().map(|v| rows_of(graph, v).size()).collect(),
            link_forests: link_forests.map(|ranges| ranges.into_iter().flatten().collect()),
        })
    }

    pub fn start(&self) -> Run<'_> {
        let forests = self.forests.iter().map(|(forest, grids)| forest.sweeping(grids)).collect();
        Run { sweep: self, replay: self.replay.clone(), forests }
    }
}

/// Takes a [`Sweep`] through one draw after another.
pub(super) struct Run<'a> {
    sweep: &'a Sweep<'a>,
    replay: Replay<'a>,
    forests: Vec<Box<dyn Sweeping<'a> + 'a>>,
}

impl<'a> Run<'a> {
    /// Calls `visit` with the grid, the output, a run of cells and the values that the rows have in all of those.
    pub fn values(
        &mut self,
        draw: &'a Draw,
        mut visit: impl FnMut([usize; 2], Range<usize>, &[f64]),
    ) -> Result<(), Error> {
        self.forests.iter_mut().for_each(|forest| forest.load(draw));
        // A cell may put rows in a new group, whose effect must differ from draw to draw.
        let seed = draw.parameters.first().map_or(0, |value| value.to_bits());
        for (grid, &cells) in self.sweep.cells.iter().enumerate() {
            let mut cell = 0;
            while cell < cells {
                let ends = self.forests.iter_mut().map(|forest| forest.move_to(grid, cell));
                let end = ends.min().unwrap_or(cells);
                self.replay.run_with(draw, seed, |index, out| {
                    out.fill(0.0);
                    self.forests[index].add_to(out);
                })?;
                let variables = self.sweep.rows.iter().enumerate();
                let outputs =
                    variables.flat_map(|(index, &rows)| self.replay.values(index).chunks(rows));
                for (output, values) in outputs.enumerate() {
                    visit([grid, output], cell..end, values);
                }
                cell = end;
            }
        }
        Ok(())
    }

    /// Calls `visit` with the grid, the output, the cell and the mean of the rows there.
    pub fn means(
        &mut self,
        draw: &'a Draw,
        mut visit: impl FnMut([usize; 3], f64),
    ) -> Result<(), Error> {
        let Some(link_forests) = &self.sweep.link_forests else {
            let shares = &self.sweep.shares;
            return self.values(draw, |[grid, output], cells, values| {
                let mean = match &shares[output] {
                    Some(shares) => simd::dot(values, shares),
                    None => simd::sum(values) / values.len() as f64,
                };
                cells.for_each(|cell| visit([grid, output, cell], mean));
            });
        };
        self.forests.iter_mut().for_each(|forest| forest.load(draw));
        for grid in 0..self.sweep.cells.len() {
            let mut output = 0;
            for &forest in link_forests {
                self.forests[forest].means(grid, &mut |means| {
                    (0..).zip(means).for_each(|(cell, &mean)| visit([grid, output, cell], mean));
                    output += 1;
                });
            }
        }
        Ok(())
    }
}
