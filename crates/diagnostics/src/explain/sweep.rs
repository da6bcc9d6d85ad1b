//! Predictions for every row, with some columns set to each cell of a grid in turn.
//!
//! Once its columns are set, a leaf holds the rows that meet its other conditions, in the cells
//! that meet those on the columns. So the sum of the trees changes from one cell to the next only
//! by the leaves that enter or leave there, and its average needs only their numbers of rows.

use std::sync::Arc;

use arboleda_model::{BartVariable, Bins, Draw, Forest, Graph, Quantity, Replay, Variable};
use arboleda_simd::{self as simd, WORD};

use super::all_barts;
use super::grid::Setting;
use super::leaves::{Leaf, Leaves, Selector, count};
use super::outputs::{Targets, rows_of};
use crate::Error;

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

    /// Whether the columns reach the `targets` other than through trees. A [`Sweep`] cannot set
    /// such columns, so each cell then takes a [graph](Self::graph_at) of its own.
    pub fn bypass_trees(&self, targets: &Targets) -> bool {
        self.0.iter().any(|setting| targets.use_directly(&setting.grid.column))
    }

    pub fn graph_at(&self, graph: &Graph, cell: usize) -> Result<Graph, Error> {
        self.at(cell).try_fold(graph.clone(), |set, (input, value)| {
            set.with_value(input, value).ok_or_else(|| Error::Grid {
                column: graph.inputs()[input].name().into(),
                problem: "cannot have a missing value, since it is used outside the trees",
            })
        })
    }
}

/// [`Cells`] as the trees of one BART variable see them.
struct BinnedCells {
    len: usize,
    all: Vec<u64>,
    /// Each predictor that is set, and its bin in each cell.
    columns: Vec<(usize, Vec<u8>)>,
}

impl BinnedCells {
    fn new(graph: &Graph, bart: &BartVariable, cells: &Cells<'_>) -> Self {
        let (len, mut columns) = (cells.len(), Vec::new());
        let mut all = vec![0; len.div_ceil(WORD)];
        (0..len).for_each(|cell| all[cell / WORD] |= 1 << (cell % WORD));
        for (column, predictor) in bart.predictors().iter().enumerate() {
            let is_own = |&(input, _): &(usize, f64)| {
                std::ptr::eq(&graph.inputs()[input], predictor.input(graph))
            };
            let bin = |cell| cells.at(cell).find(is_own).map(|(_, value)| predictor.bin(value));
            if let Some(mut bins) = (0..len).map(bin).collect::<Option<Vec<u8>>>() {
                bins.resize(all.len() * WORD, 0);
                columns.push((column, bins));
            }
        }
        Self { len, all, columns }
    }

    fn bins(&self, column: usize) -> Option<&[u8]> {
        let found = self.columns.iter().find(|(set, _)| *set == column);
        found.map(|(_, bins)| &bins[..])
    }

    fn leaves_affected(&self, leaves: &Leaves<'_>, affected: &mut Vec<usize>) {
        affected.clear();
        affected.extend(self.columns.iter().flat_map(|&(column, _)| leaves.on(column)));
        if self.columns.len() > 1 {
            affected.sort_unstable();
            affected.dedup();
        }
    }

    fn that_reach<'s>(&self, leaf: Leaf<'_>, selector: &'s mut Selector) -> &'s [u64] {
        let conditions = leaf
            .path
            .iter()
            .filter_map(|condition| Some((condition, self.bins(condition.column())?)));
        selector.select(&self.all, conditions)
    }

    fn rows_of<'s>(&self, leaf: Leaf<'_>, bins: &Bins, selector: &'s mut Selector) -> &'s [u64] {
        selector.rows(bins, leaf, |column| self.bins(column).is_none())
    }
}

/// One forest of each draw in turn. Its per-row buffers hold output after output, each padded.
#[derive(Clone)]
struct ForestSweep<'a> {
    bins: Arc<Bins>,
    grids: Arc<[BinnedCells]>,
    center: &'a [f64],
    rows: usize,
    leaves: Leaves<'a>,
    /// The values on the rows as they are.
    fitted: Vec<f64>,
    /// The values at the current cell.
    sums: Vec<f64>,
    /// For each cell, the leaves that enter (1) or leave (-1) there.
    changes: Vec<Vec<(usize, f64)>>,
    affected: Vec<usize>,
    selector: Selector,
}

fn add_leaf(sums: &mut [f64], rows: &[u64], values: &[f64], sign: f64) {
    for (sums, value) in sums.chunks_mut(rows.len() * WORD).zip(values) {
        simd::masked_add(sums, rows, sign * value);
    }
}

impl<'a> ForestSweep<'a> {
    fn load(&mut self, forest: &'a Forest) {
        self.leaves.load(forest);
        self.fitted.clear();
        for &center in self.center {
            self.fitted.resize(self.fitted.len() + self.bins.places(), center);
        }
        forest.for_each_leaf(&self.bins, |rows, values| {
            add_leaf(&mut self.fitted, rows, values, 1.0)
        });
    }

    /// Takes the leaves that a grid affects out of the sums, and notes where they come back.
    fn start(&mut self, grid: usize) {
        let cells = &self.grids[grid];
        self.sums.clone_from(&self.fitted);
        self.changes.resize(cells.len.max(self.changes.len()), Vec::new());
        cells.leaves_affected(&self.leaves, &mut self.affected);
        for &index in &self.affected {
            let leaf = self.leaves.get(index);
            add_leaf(
                &mut self.sums,
                self.selector.rows(&self.bins, leaf, |_| true),
                leaf.values,
                -1.0,
            );
            let mut carry = 0;
            for (word, &inside) in cells.that_reach(leaf, &mut self.selector).iter().enumerate() {
                let mut edges = (inside ^ (inside << 1 | carry)) & cells.all[word];
                carry = inside >> (WORD - 1);
                while edges != 0 {
                    let bit = edges.trailing_zeros() as usize;
                    let sign = if inside >> bit & 1 == 1 { 1.0 } else { -1.0 };
                    self.changes[word * WORD + bit].push((index, sign));
                    edges &= edges - 1;
                }
            }
        }
    }

    /// Moves on to `cell`, which must be the next, and says whether anything changed.
    fn advance(&mut self, grid: usize, cell: usize) -> bool {
        let changed = !self.changes[cell].is_empty();
        for (index, sign) in self.changes[cell].drain(..) {
            let leaf = self.leaves.get(index);
            let rows = self.grids[grid].rows_of(leaf, &self.bins, &mut self.selector);
            add_leaf(&mut self.sums, rows, leaf.values, sign);
        }
        changed
    }

    fn copy_to(&self, out: &mut [f64]) {
        for (out, sums) in out.chunks_mut(self.rows).zip(self.sums.chunks(self.bins.places())) {
            out.copy_from_slice(&sums[..self.rows]);
        }
    }

    /// The mean over the rows at each cell, output after output, from the sizes of the leaves alone.
    fn link_means(&mut self, grid: usize) -> impl Iterator<Item = &[f64]> {
        let (cells, rows) = (&self.grids[grid], self.rows as f64);
        let places = cells.all.len() * WORD;
        self.sums.clear();
        for fitted in self.fitted.chunks(self.bins.places()) {
            self.sums.resize(self.sums.len() + places, simd::sum(&fitted[..self.rows]) / rows);
        }
        cells.leaves_affected(&self.leaves, &mut self.affected);
        for &index in &self.affected {
            let leaf = self.leaves.get(index);
            let before = count(self.selector.rows(&self.bins, leaf, |_| true));
            let after = count(cells.rows_of(leaf, &self.bins, &mut self.selector));
            add_leaf(&mut self.sums, &cells.all, leaf.values, -before / rows);
            add_leaf(
                &mut self.sums,
                cells.that_reach(leaf, &mut self.selector),
                leaf.values,
                after / rows,
            );
        }
        self.sums.chunks(places).map(|means| &means[..cells.len])
    }
}

/// Runs some grids at one draw after another. Make a clone for each thread.
#[derive(Clone)]
pub(super) struct Sweep<'a> {
    replay: Replay<'a>,
    forests: Vec<ForestSweep<'a>>,
    /// The number of cells of each grid.
    cells: Vec<usize>,
    /// The number of rows of each variable.
    rows: Vec<usize>,
    /// If the variables are all BART variables, the positions of their forests.
    link_forests: Option<Vec<usize>>,
}

impl<'a> Sweep<'a> {
    /// `graph` may have other rows or values than the one that `targets` and `grids` are from.
    pub fn new(graph: &'a Graph, targets: &'a Targets, grids: &[Cells<'_>]) -> Result<Self, Error> {
        let variables: Vec<_> = targets.variables().collect();
        let mut forests = Vec::new();
        for variable in all_barts(graph) {
            let Some(bart) = variable.bart() else { continue };
            let bins = Arc::new(Bins::new(graph, bart));
            let grids: Arc<[_]> =
                grids.iter().map(|cells| BinnedCells::new(graph, bart, cells)).collect();
            forests.extend((0..bart.forests()).map(|forest| ForestSweep {
                bins: bins.clone(),
                grids: grids.clone(),
                center: &bart.center()[bart.outputs_of(forest)],
                rows: rows_of(graph, variable).size(),
                leaves: Leaves::default(),
                fitted: Vec::new(),
                sums: Vec::new(),
                changes: Vec::new(),
                affected: Vec::new(),
                selector: Selector::default(),
            }));
        }
        let quantities: Vec<_> = variables.iter().map(|v| Quantity::Value(v.name())).collect();
        let own_forests = |v: &&Variable| v.bart().and_then(|_| graph.forests_of(v.name()).ok());
        let link_forests: Option<Vec<_>> = variables.iter().map(own_forests).collect();
        Ok(Self {
            replay: Replay::new(graph, &quantities)?,
            forests,
            cells: grids.iter().map(Cells::len).collect(),
            rows: variables.iter().map(|v| rows_of(graph, v).size()).collect(),
            link_forests: link_forests.map(|ranges| ranges.into_iter().flatten().collect()),
        })
    }

    /// Calls `visit` with the grid, the output, the cell and the values of the rows there, and
    /// whether they differ from those of the cell before.
    pub fn run(
        &mut self,
        draw: &'a Draw,
        mut visit: impl FnMut([usize; 3], &[f64], bool),
    ) -> Result<(), Error> {
        self.load(draw);
        for (grid, &cells) in self.cells.iter().enumerate() {
            self.forests.iter_mut().for_each(|forest| forest.start(grid));
            for cell in 0..cells {
                let forests = self.forests.iter_mut();
                let changed =
                    forests.fold(cell == 0, |changed, forest| forest.advance(grid, cell) | changed);
                if changed {
                    (self.replay)
                        .run_with(draw, 0, |index, out| self.forests[index].copy_to(out))?;
                }
                let variables = self.rows.iter().enumerate();
                let outputs =
                    variables.flat_map(|(index, &rows)| self.replay.values(index).chunks(rows));
                for (output, values) in outputs.enumerate() {
                    visit([grid, output, cell], values, changed);
                }
            }
        }
        Ok(())
    }

    /// Calls `visit` with the grid, the output, the cell and the mean of the rows there.
    pub fn means(
        &mut self,
        draw: &'a Draw,
        outputs: usize,
        mut visit: impl FnMut([usize; 3], f64),
    ) -> Result<(), Error> {
        let Some(link_forests) = self.link_forests.clone() else {
            let mut means = vec![0.0; outputs];
            return self.run(draw, |at @ [_, output, _], values, changed| {
                if changed {
                    means[output] = simd::sum(values) / values.len() as f64;
                }
                visit(at, means[output]);
            });
        };
        self.load(draw);
        for grid in 0..self.cells.len() {
            let mut output = 0;
            for &forest in &link_forests {
                for means in self.forests[forest].link_means(grid) {
                    (0..).zip(means).for_each(|(cell, &mean)| visit([grid, output, cell], mean));
                    output += 1;
                }
            }
        }
        Ok(())
    }

    fn load(&mut self, draw: &'a Draw) {
        for (sweep, forest) in self.forests.iter_mut().zip(&draw.forests) {
            sweep.load(forest);
        }
    }
}
