//! Trees with some columns set to each cell of a grid in turn.
//!
//! Once its columns are set, a leaf holds the rows that meet its other conditions, in the cells
//! that meet those on the columns. So the sum of the trees changes from one cell to the next only
//! by the leaves that enter or leave there, and its average needs only their numbers of rows.

use arboleda_model::{Bins, Draw, Predictor};
use arboleda_simd::{self as simd, WORD};

use super::leaves::{Leaf, Leaves, Selector, count};
use super::trees::HardForest;
use crate::explain::forest::values::{Settings, Sweeping};

/// The cells of a grid, as a set of rows would hold them.
struct BinnedCells {
    len: usize,
    all: Vec<u64>,
    /// Each predictor that is set, and its bin in each cell.
    columns: Vec<(usize, Vec<u8>)>,
}

impl BinnedCells {
    fn new(predictors: &[Predictor], &Settings { cells: len, ref columns }: &Settings) -> Self {
        let mut all = vec![0; len.div_ceil(WORD)];
        (0..len).for_each(|cell| all[cell / WORD] |= 1 << (cell % WORD));
        let binned = |(column, values): &(usize, Vec<f64>)| {
            let mut bins: Vec<_> =
                values.iter().map(|&value| predictors[*column].bin(value)).collect();
            bins.resize(all.len() * WORD, 0);
            (*column, bins)
        };
        Self { len, columns: columns.iter().map(binned).collect(), all }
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
pub(super) struct HardSweep<'a> {
    forest: &'a HardForest<'a>,
    grids: Vec<BinnedCells>,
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

impl<'a> HardSweep<'a> {
    pub fn new(forest: &'a HardForest<'a>, grids: &[Settings]) -> Self {
        Self {
            forest,
            grids: grids.iter().map(|grid| BinnedCells::new(forest.predictors, grid)).collect(),
            leaves: Leaves::default(),
            fitted: Vec::new(),
            sums: Vec::new(),
            changes: Vec::new(),
            affected: Vec::new(),
            selector: Selector::default(),
        }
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
                self.selector.rows(&self.forest.bins, leaf, |_| true),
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
}

impl<'a> Sweeping<'a> for HardSweep<'a> {
    fn load(&mut self, draw: &'a Draw) {
        let forest = self.forest.trees(draw);
        self.leaves.load(forest);
        self.fitted.clear();
        for &center in self.forest.center {
            self.fitted.resize(self.fitted.len() + self.forest.bins.places(), center);
        }
        forest.for_each_leaf(&self.forest.bins, |rows, values| {
            add_leaf(&mut self.fitted, rows, values, 1.0)
        });
    }

    fn move_to(&mut self, grid: usize, cell: usize) -> bool {
        if cell == 0 {
            self.start(grid);
        }
        let changed = cell == 0 || !self.changes[cell].is_empty();
        for (index, sign) in self.changes[cell].drain(..) {
            let leaf = self.leaves.get(index);
            let rows = self.grids[grid].rows_of(leaf, &self.forest.bins, &mut self.selector);
            add_leaf(&mut self.sums, rows, leaf.values, sign);
        }
        changed
    }

    fn write(&self, out: &mut [f64]) {
        for (out, sums) in
            out.chunks_mut(self.forest.rows).zip(self.sums.chunks(self.forest.bins.places()))
        {
            out.copy_from_slice(&sums[..self.forest.rows]);
        }
    }

    /// From the sizes of the leaves alone.
    fn means(&mut self, grid: usize, visit: &mut dyn FnMut(&[f64])) {
        let (cells, rows) = (&self.grids[grid], self.forest.rows as f64);
        let places = cells.all.len() * WORD;
        self.sums.clear();
        for fitted in self.fitted.chunks(self.forest.bins.places()) {
            self.sums
                .resize(self.sums.len() + places, simd::sum(&fitted[..self.forest.rows]) / rows);
        }
        cells.leaves_affected(&self.leaves, &mut self.affected);
        for &index in &self.affected {
            let leaf = self.leaves.get(index);
            let before = count(self.selector.rows(&self.forest.bins, leaf, |_| true));
            let after = count(cells.rows_of(leaf, &self.forest.bins, &mut self.selector));
            add_leaf(&mut self.sums, &cells.all, leaf.values, -before / rows);
            add_leaf(
                &mut self.sums,
                cells.that_reach(leaf, &mut self.selector),
                leaf.values,
                after / rows,
            );
        }
        self.sums.chunks(places).for_each(|means| visit(&means[..cells.len]));
    }
}
