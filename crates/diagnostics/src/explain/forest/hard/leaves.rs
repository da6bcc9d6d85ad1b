//! A forest as a list of leaves, each with the conditions that lead to it.
//!
//! A leaf adds its value to the rows that meet all its conditions. Every explanation changes the
//! conditions on some columns and keeps the rest, so it touches only the leaves that have one.

use std::ops::Range;

use arboleda_model::{Bins, Forest, Node, Rule};

/// One side of a split.
#[derive(Clone, Copy)]
pub(super) struct Condition {
    pub rule: Rule,
    pub left: bool,
    /// The position of the split among those of its forest.
    pub split: usize,
}

impl Condition {
    pub fn column(&self) -> usize {
        self.rule.column as usize
    }
}

#[derive(Clone, Copy)]
pub(super) struct Leaf<'l> {
    /// From the root down.
    pub path: &'l [Condition],
    /// One for each output of the forest.
    pub values: &'l [f64],
}

impl Leaf<'_> {
    /// The columns on its path, each once.
    pub fn columns(&self) -> impl Iterator<Item = usize> + Clone {
        let path = self.path;
        let is_first = move |&depth: &usize| {
            path[..depth].iter().all(|above| above.column() != path[depth].column())
        };
        (0..path.len()).filter(is_first).map(move |depth| path[depth].column())
    }
}

/// The leaves of one forest at a time, in buffers that are reused.
#[derive(Clone, Default)]
pub(super) struct Leaves<'f> {
    conditions: Vec<Condition>,
    leaves: Vec<(Range<usize>, &'f [f64])>,
    /// For each column, the leaves that have a condition on it.
    by_column: Vec<Vec<usize>>,
    /// The columns that have such leaves.
    used: Vec<usize>,
    splits: usize,
}

impl<'f> Leaves<'f> {
    pub fn load(&mut self, forest: &'f Forest) {
        self.conditions.clear();
        self.leaves.clear();
        self.splits = 0;
        let mut path: Vec<Condition> = Vec::new();
        for node in forest.nodes() {
            match node {
                Node::Split(rule) => {
                    path.push(Condition { rule, left: true, split: self.splits });
                    self.splits += 1;
                }
                Node::Leaf(values) => {
                    let start = self.conditions.len();
                    self.conditions.extend_from_slice(&path);
                    self.leaves.push((start..self.conditions.len(), values));
                    // Preorder goes on at the nearest split whose right side is still to come.
                    while path.pop_if(|last| !last.left).is_some() {}
                    if let Some(last) = path.last_mut() {
                        last.left = false;
                    }
                }
            }
        }
        self.index_columns(forest.split_probabilities().len());
    }

    fn index_columns(&mut self, columns: usize) {
        for column in self.used.drain(..) {
            self.by_column[column].clear();
        }
        self.by_column.resize(columns, Vec::new());
        for (index, (path, _)) in self.leaves.iter().enumerate() {
            for condition in &self.conditions[path.clone()] {
                let leaves = &mut self.by_column[condition.column()];
                if leaves.is_empty() {
                    self.used.push(condition.column());
                }
                if leaves.last() != Some(&index) {
                    leaves.push(index);
                }
            }
        }
    }

    pub fn get(&self, index: usize) -> Leaf<'_> {
        let (path, values) = &self.leaves[index];
        let path = &self.conditions[path.clone()];
        Leaf { path, values }
    }

    pub fn iter(&self) -> impl Iterator<Item = Leaf<'_>> {
        (0..self.leaves.len()).map(|index| self.get(index))
    }

    /// The positions of the leaves that have a condition on `column`.
    pub fn on(&self, column: usize) -> &[usize] {
        &self.by_column[column]
    }

    /// The columns that the forest splits on.
    pub fn used_columns(&self) -> &[usize] {
        &self.used
    }

    pub fn splits(&self) -> usize {
        self.splits
    }
}

/// Scratch space for the rows, or grid cells, that meet some conditions.
#[derive(Clone, Default)]
pub(super) struct Selector {
    kept: Vec<u64>,
    left: Vec<u64>,
}

impl Selector {
    /// The members of `all` that meet each condition, given with the bins of its column.
    pub fn select<'c>(
        &mut self,
        all: &[u64],
        conditions: impl Iterator<Item = (&'c Condition, &'c [u8])>,
    ) -> &[u64] {
        all.clone_into(&mut self.kept);
        self.left.resize(all.len(), 0);
        for (condition, bins) in conditions {
            condition.rule.split(bins, &mut self.kept, &mut self.left);
            if condition.left {
                std::mem::swap(&mut self.kept, &mut self.left);
            }
        }
        &self.kept
    }

    /// The rows that meet those of a leaf's conditions whose column `counts`.
    pub fn rows(&mut self, bins: &Bins, leaf: Leaf<'_>, counts: impl Fn(usize) -> bool) -> &[u64] {
        let conditions = leaf.path.iter().filter(|condition| counts(condition.column()));
        self.select(
            bins.all(),
            conditions.map(|condition| (condition, bins.column(condition.column()))),
        )
    }
}

pub(super) fn count(set: &[u64]) -> f64 {
    f64::from(set.iter().map(|word| word.count_ones()).sum::<u32>())
}
