//! Trees with some columns set to each cell of a grid in turn.
//!
//! Once its columns are set, a leaf holds the rows that meet its other conditions, times the share
//! of the cell that meets those on the columns. So the sum of the trees changes from one cell to the
//! next only by the leaves whose share does, and its average needs only their numbers of rows.

use arboleda_model::{Draw, Predictor};
use arboleda_simd as simd;

use super::leaves::{Leaf, Leaves};
use super::router::Router;
use super::selector::Selector;
use super::trees::Part;
use crate::explain::forest::values::{Settings, Sweeping};

/// The cells of a grid, as if they were rows.
struct Cells<R: Router> {
    len: usize,
    /// The predictors that are set.
    columns: Vec<usize>,
    router: R,
    all: Vec<R::Entry>,
}

impl<R: Router> Cells<R> {
    fn new(predictors: &[Predictor], &Settings { cells: len, ref columns }: &Settings) -> Self {
        let values = columns.iter().map(|(column, values)| (&predictors[*column], &values[..]));
        let router = R::of(len, &Vec::from_iter(values));
        Self {
            len,
            columns: columns.iter().map(|&(column, _)| column).collect(),
            all: router.every_row(),
            router,
        }
    }

    fn leaves_affected(&self, leaves: &Leaves<'_, R::Split>, affected: &mut Vec<usize>) {
        affected.clear();
        affected.extend(self.columns.iter().flat_map(|&column| leaves.on(column)));
        if self.columns.len() > 1 {
            affected.sort_unstable();
            affected.dedup();
        }
    }

    /// Writes the share of each cell that meets the conditions of `leaf` on the columns.
    fn reach(
        &self,
        leaf: Leaf<'_, R::Split>,
        selection: &mut Vec<R::Entry>,
        shares: &mut Vec<f64>,
    ) {
        selection.clone_from(&self.all);
        for condition in leaf.path {
            if let Some(position) = self.columns.iter().position(|&set| set == condition.column()) {
                self.router.narrow((condition.rule, position, condition.left), selection);
            }
        }
        shares.clear();
        shares.resize(self.router.places(), 0.0);
        R::add(shares, selection, 1.0);
    }
}

/// One part of each draw in turn. Its per-row buffers hold output after output, each padded.
pub(super) struct PartSweep<'a, R: Router> {
    part: &'a Part<'a, R>,
    grids: Vec<Cells<R>>,
    leaves: Leaves<'a, R::Split>,
    /// The values on the rows as they are.
    fitted: Vec<f64>,
    /// The values at the current cell.
    sums: Vec<f64>,
    /// The leaves that the grid affects, and the rows that meet their other conditions.
    affected: Vec<usize>,
    rows: Vec<Vec<R::Entry>>,
    /// For each cell, the positions among those leaves of the ones whose share changes there, and by how much.
    changes: Vec<Vec<(usize, f64)>>,
    shares: Vec<f64>,
    selection: Vec<R::Entry>,
    /// For the rows that meet all of a leaf's conditions, and for those that meet its others.
    selectors: [Selector<'a, R>; 2],
}

fn add_leaf<R: Router>(sums: &mut [f64], rows: &[R::Entry], values: &[f64], share: f64) {
    for (sums, value) in sums.chunks_mut(sums.len() / values.len()).zip(values) {
        R::add(sums, rows, share * value);
    }
}

impl<'a, R: Router> PartSweep<'a, R> {
    pub fn new(part: &'a Part<'a, R>, grids: &[Settings]) -> Self {
        Self {
            part,
            grids: grids.iter().map(|grid| Cells::new(part.predictors, grid)).collect(),
            leaves: Leaves::new(),
            fitted: Vec::new(),
            sums: Vec::new(),
            affected: Vec::new(),
            rows: Vec::new(),
            changes: Vec::new(),
            shares: Vec::new(),
            selection: Vec::new(),
            selectors: [(); 2].map(|()| Selector::new(&*part.router)),
        }
    }

    /// Takes the leaves that a grid affects out of the sums, and notes how they come back.
    fn start(&mut self, grid: usize) {
        let (cells, [whole, others]) = (&self.grids[grid], &mut self.selectors);
        self.sums.clone_from(&self.fitted);
        self.changes.resize(cells.len.max(self.changes.len()), Vec::new());
        cells.leaves_affected(&self.leaves, &mut self.affected);
        self.rows.resize(self.affected.len().max(self.rows.len()), Vec::new());
        for (position, &index) in self.affected.iter().enumerate() {
            let leaf = self.leaves.get(index);
            add_leaf::<R>(&mut self.sums, whole.rows(leaf, |_| true), leaf.values, -1.0);
            others
                .rows(leaf, |column| !cells.columns.contains(&column))
                .clone_into(&mut self.rows[position]);
            cells.reach(leaf, &mut self.selection, &mut self.shares);
            let mut before = 0.0;
            for (changes, &share) in self.changes.iter_mut().zip(&self.shares[..cells.len]) {
                changes.extend((share != before).then_some((position, share - before)));
                before = share;
            }
        }
    }
}

impl<'a, R: Router> Sweeping<'a> for PartSweep<'a, R> {
    fn load(&mut self, draw: &'a Draw) {
        let (trees, router) = (self.part.trees(draw), &self.part.router);
        self.leaves.load(trees);
        self.fitted.clear();
        for &center in &self.part.center {
            self.fitted.resize(self.fitted.len() + router.places(), center);
        }
        router.add_trees(trees, &mut self.fitted);
    }

    fn move_to(&mut self, grid: usize, cell: usize) -> usize {
        if cell == 0 {
            self.start(grid);
        }
        for (output, sums) in self.sums.chunks_mut(self.part.router.places()).enumerate() {
            let term = |&(position, change): &(usize, f64)| {
                let value = self.leaves.get(self.affected[position]).values[output];
                (&self.rows[position][..], change * value)
            };
            R::add_all(&mut sums[..], self.changes[cell].iter().map(term));
        }
        self.changes[cell].clear();
        let cells = self.grids[grid].len;
        (cell + 1..cells).find(|&later| !self.changes[later].is_empty()).unwrap_or(cells)
    }

    fn add_to(&self, out: &mut [f64]) {
        let outputs = self.sums.chunks(self.part.router.places());
        out.chunks_mut(self.part.rows)
            .zip(outputs)
            .for_each(|(out, sums)| simd::add_scaled(out, 1.0, sums));
    }

    /// From the sizes of the leaves alone.
    fn means(&mut self, grid: usize, visit: &mut dyn FnMut(&[f64])) {
        let (cells, router, rows) = (&self.grids[grid], &*self.part.router, self.part.rows);
        let places = cells.router.places();
        self.sums.clear();
        for fitted in self.fitted.chunks(router.places()) {
            self.sums.resize(self.sums.len() + places, simd::sum(&fitted[..rows]) / rows as f64);
        }
        cells.leaves_affected(&self.leaves, &mut self.affected);
        for &index in &self.affected {
            let (leaf, [whole, others]) = (self.leaves.get(index), &mut self.selectors);
            let before = router.count(whole.rows(leaf, |_| true)) / rows as f64;
            let after = others.rows(leaf, |column| !cells.columns.contains(&column));
            let after = router.count(after) / rows as f64;
            cells.reach(leaf, &mut self.selection, &mut self.shares);
            for (sums, &value) in self.sums.chunks_mut(places).zip(leaf.values) {
                simd::update(sums, [&self.shares; 3], move |sum, share, _, _| {
                    sum + value * (share * after - before)
                });
            }
        }
        self.sums.chunks(places).for_each(|means| visit(&means[..cells.len]));
    }
}
