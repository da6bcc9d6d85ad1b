//! The nodes that the particles of one step have grown between them, with their rows and sums.
//!
//! Particles share what they inherit, so each is no more than its last split and its next cell.

use super::residuals::Residuals;
use super::subtree::Subtree;
use crate::Random;
use crate::hard::tree::Node;
use arboleda_model::Rule;
use rand::RngExt;
use rand_distr::StandardNormal;

/// A node of some particle. Cell 0 is the root of the subtree.
#[derive(Clone, Copy)]
struct Cell {
    /// The cell that follows its subtree in preorder.
    next: Option<usize>,
    depth: usize,
}

/// Split `s` makes the cells `2s + 1` and `2s + 2`.
#[derive(Clone, Copy)]
struct Split {
    cell: usize,
    rule: Rule,
    /// The particle's split before this one.
    previous: Option<usize>,
}

pub(super) fn left_cell(split: usize) -> usize {
    2 * split + 1
}

#[derive(Default)]
pub(super) struct Cells {
    cells: Vec<Cell>,
    splits: Vec<Split>,
    words: usize,
    rows: Vec<u64>,
    /// Cell by cell: the weight, then each output's sum of the residuals without the subtree.
    sums: Vec<f64>,
    /// The cells of the current subtree's leaves.
    leaves: Vec<usize>,
    chosen: Vec<usize>,
    shared: Vec<u64>,
    nodes: Vec<Node>,
    values: Vec<f64>,
}

impl Cells {
    /// Starts with the current subtree, and returns the number of its splits.
    #[inline]
    pub fn start(&mut self, node: &Subtree<'_>, residuals: &Residuals<'_>) -> usize {
        self.words = node.rows.len();
        self.cells.clear();
        self.splits.clear();
        self.leaves.clear();
        self.sums.clear();
        self.rows.resize(self.rows.len().max(self.words), 0);
        self.rows[..self.words].copy_from_slice(node.rows);
        self.cells.push(Cell { next: None, depth: node.region.depth() });
        let (mut open, mut nodes) = (Some(0), node.tree.nodes[node.at..].iter());
        while let Some((cell, node)) = open.zip(nodes.next()) {
            open = if let Some(rule) = *node {
                let previous = self.splits.len().checked_sub(1);
                Some(left_cell(self.divide(Split { cell, rule, previous }, residuals)))
            } else {
                self.leaves.push(cell);
                self.cells[cell].next
            };
        }
        self.splits.len()
    }

    fn set(&self, cell: usize) -> &[u64] {
        &self.rows[cell * self.words..][..self.words]
    }

    /// Decides cells by the prior, from `open` on, until one splits after the split `previous`.
    #[inline]
    pub fn grow(
        &mut self,
        mut open: Option<usize>,
        previous: Option<usize>,
        node: &mut Subtree<'_>,
        residuals: &Residuals<'_>,
        rng: &mut Random,
    ) -> Option<usize> {
        loop {
            let (cell, Cell { depth, next }) = (open?, self.cells[open?]);
            if rng.random::<f64>() < node.prior.chance_of_split(depth) {
                self.descend(node, cell);
                let rule = node.prior.draw_rule(node.region, rng);
                (self.cells[0].depth..depth).for_each(|_| node.region.ascend());
                if let Some(rule) = rule {
                    return Some(self.divide(Split { cell, rule, previous }, residuals));
                }
            }
            open = next;
        }
    }

    /// Moves the region of `node` down to that of `cell`.
    fn descend(&self, node: &mut Subtree<'_>, cell: usize) {
        if let Some(split) = cell.checked_sub(1).map(|after_root| &self.splits[after_root / 2]) {
            self.descend(node, split.cell);
            node.prior.descend(node.region, &split.rule, cell % 2 == 1);
        }
    }

    fn divide(&mut self, split: Split, residuals: &Residuals<'_>) -> usize {
        let (left, words, parent) = (self.cells.len(), self.words, self.cells[split.cell]);
        let right = Cell { depth: parent.depth + 1, ..parent };
        self.cells.extend([Cell { next: Some(left + 1), ..right }, right]);
        self.rows.resize(self.rows.len().max((left + 2) * words), 0);
        self.rows.copy_within(split.cell * words..(split.cell + 1) * words, (left + 1) * words);
        let (left, right) = self.rows[left * words..][..2 * words].split_at_mut(words);
        residuals.layout().split(&split.rule, right, left);
        self.splits.push(split);
        self.splits.len() - 1
    }

    fn measure(&mut self, cell: usize, node: &Subtree<'_>, residuals: &Residuals<'_>) {
        let outputs = residuals.precisions().len();
        self.sums.resize(self.cells.len() * (outputs + 1), 0.0);
        let set = |cell: usize| &self.rows[cell * self.words..][..self.words];
        let sums = &mut self.sums[cell * (outputs + 1)..][..=outputs];
        (0..outputs).for_each(|output| sums[1 + output] = residuals.sum(output, set(cell)));
        for (i, &leaf) in self.leaves.iter().enumerate() {
            let weight = residuals.overlap(set(cell), set(leaf));
            let values = &node.tree.values[(node.leaf + i) * outputs..];
            sums[0] += weight;
            sums[1..].iter_mut().zip(values).for_each(|(sum, value)| *sum += weight * value);
        }
    }

    /// What `split` adds to the log likelihood, with the leaves integrated out. It is asked once,
    /// and after the split that made its cell.
    pub fn gain(&mut self, split: usize, node: &Subtree<'_>, residuals: &Residuals<'_>) -> f64 {
        if self.sums.is_empty() {
            self.measure(0, node, residuals);
        }
        self.measure(left_cell(split), node, residuals);
        let stride = residuals.precisions().len() + 1;
        let (earlier, children) = self.sums.split_at_mut(left_cell(split) * stride);
        let parent = &earlier[self.splits[split].cell * stride..][..stride];
        let (left, right) = children.split_at_mut(stride);
        (0..stride).for_each(|i| right[i] = parent[i] - left[i]);
        let mut twice = 0.0;
        for (output, precision) in residuals.precisions().iter().enumerate() {
            let variance = |sums: &[f64]| (sums[0].max(0.0) + precision).recip();
            let explained = |sums: &[f64]| variance(sums) * sums[1 + output].powi(2);
            twice += explained(left) + explained(right) - explained(parent)
                + (precision * variance(left) * variance(right) / variance(parent)).ln();
        }
        0.5 * twice
    }

    /// Gives `node` the subtree whose `last` split is this, with leaves drawn afresh, and returns
    /// the number of its nodes.
    pub fn plant(
        &mut self,
        last: Option<usize>,
        node: &mut Subtree<'_>,
        residuals: &mut Residuals<'_>,
        rng: &mut Random,
    ) -> usize {
        let (outputs, leaves) = (residuals.precisions().len(), self.leaves.len());
        let old_values = node.leaf * outputs..(node.leaf + leaves) * outputs;
        self.chosen.extend(std::iter::successors(last, |&split| self.splits[split].previous));
        let mut open = Some(0);
        while let Some(cell) = open {
            let split = self.chosen.pop_if(|split| self.splits[*split].cell == cell);
            self.nodes.push(split.map(|split| self.splits[split].rule));
            open = split.map(left_cell).or(self.cells[cell].next);
            if split.is_none() {
                self.draw_leaf(cell, &node.tree.values[old_values.clone()], residuals, rng);
            }
        }
        let len = self.nodes.len();
        node.tree.values.splice(old_values, self.values.drain(..));
        node.tree.nodes.splice(node.at..node.at + 2 * leaves - 1, self.nodes.drain(..));
        len
    }

    /// The residuals follow by the difference from each `old` leaf, so they never grow large.
    fn draw_leaf(
        &mut self,
        cell: usize,
        old: &[f64],
        residuals: &mut Residuals<'_>,
        rng: &mut Random,
    ) {
        let (outputs, first) = (residuals.precisions().len(), self.values.len());
        let sums = &self.sums[cell * (outputs + 1)..];
        for (precision, sum) in residuals.precisions().iter().zip(&sums[1..]) {
            let variance = (sums[0].max(0.0) + precision).recip();
            self.values
                .push(variance * sum + variance.sqrt() * rng.sample::<f64, _>(StandardNormal));
        }
        let mut shared = std::mem::take(&mut self.shared);
        for (&leaf, old) in self.leaves.iter().zip(old.chunks(outputs)) {
            shared.clear();
            shared.extend(self.set(cell).iter().zip(self.set(leaf)).map(|(a, b)| a & b));
            if shared.iter().any(|&word| word != 0) {
                for (output, (new, old)) in self.values[first..].iter().zip(old).enumerate() {
                    residuals.raise(output, &shared, new - old);
                }
            }
        }
        self.shared = shared;
    }
}
