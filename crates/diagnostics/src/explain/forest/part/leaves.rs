//! Trees as a list of leaves, each with the conditions that lead to it.
//!
//! A leaf adds its value to the rows that meet all its conditions. Every explanation changes the
//! conditions on some columns and keeps the rest, so it touches only the leaves that have one.

use std::ops::Range;

use arboleda_model::{Node, Split, Trees};

/// One side of a split.
#[derive(Clone, Copy)]
pub(super) struct Condition<S> {
    pub rule: S,
    pub left: bool,
    /// The position of the split among those of its forest.
    pub split: usize,
}

impl<S: Split> Condition<S> {
    pub fn column(&self) -> usize {
        self.rule.column()
    }
}

#[derive(Clone, Copy)]
pub(super) struct Leaf<'l, S> {
    /// From the root down.
    pub path: &'l [Condition<S>],
    /// One for each output of the forest.
    pub values: &'l [f64],
}

impl<S: Split> Leaf<'_, S> {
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
pub(super) struct Leaves<'f, S> {
    conditions: Vec<Condition<S>>,
    leaves: Vec<(Range<usize>, &'f [f64])>,
    /// For each column, the leaves that have a condition on it.
    by_column: Vec<Vec<usize>>,
    /// The columns that have such leaves.
    used: Vec<usize>,
    splits: usize,
}

impl<'f, S: Split> Leaves<'f, S> {
    pub fn new() -> Self {
        let (conditions, leaves) = (Vec::new(), Vec::new());
        Self { conditions, leaves, by_column: Vec::new(), used: Vec::new(), splits: 0 }
    }

    pub fn load(&mut self, trees: &'f Trees<S>) {
        self.conditions.clear();
        self.leaves.clear();
        self.splits = 0;
        let mut path: Vec<Condition<S>> = Vec::new();
        for node in trees.whole().nodes() {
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
        self.index_columns(trees.columns());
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

    pub fn get(&self, index: usize) -> Leaf<'_, S> {
        let (path, values) = &self.leaves[index];
        let path = &self.conditions[path.clone()];
        Leaf { path, values }
    }

    pub fn iter(&self) -> impl Iterator<Item = Leaf<'_, S>> {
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
