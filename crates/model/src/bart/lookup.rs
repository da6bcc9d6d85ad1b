//! The sum of hard trees on some rows, by table.
//!
//! Successive trees form a *group* while their numbers of leaves multiply to no more than a table
//! has entries. A row's leaves in those trees are the digits of its *code*, and the table has the sum
//! of the leaves for each code. So a row takes one addition for each group, and not for each leaf.
//! The groups follow from the trees alone, so a row's sum does not depend on the other rows.

use super::bins::Bins;
use super::predictor::MISSING_BIN;
use super::rule::{Rule, Test};
use super::trees::Trees;
use arboleda_simd::leaf_codes::{self, ENTRIES, TABLES};
use arboleda_simd::{self as simd, WORD};
use std::ops::Range;

/// Buffers that serve one forest after another.
#[derive(Clone, Debug, Default)]
pub struct Lookup {
    /// For each split of the tree at hand, the leaves before it and those before its right side.
    forks: Vec<[usize; 2]>,
    /// Those of the splits whose left side has not ended.
    open: Vec<usize>,
    /// By group and row.
    codes: [Vec<u8>; TABLES],
    /// By output and group.
    tables: Vec<[[f64; ENTRIES]; TABLES]>,
    /// The group that is being filled, and its entries so far.
    group: usize,
    entries: usize,
}

impl Lookup {
    /// Adds `center` and the `trees` to `sums`, which have the rows of some `words` of `bins`, output
    /// after output.
    pub fn add(
        &mut self,
        center: &[f64],
        trees: &Trees<Rule>,
        (bins, words): (&Bins, Range<usize>),
        sums: &mut [f64],
    ) {
        let places = words.start * WORD..words.end * WORD;
        let outputs = center.len();
        self.tables.resize(outputs, [[0.0; ENTRIES]; TABLES]);
        self.start_groups(places.len());
        self.tables.iter_mut().zip(center).for_each(|(tables, &center)| tables[0][0] = center);
        let (mut nodes, mut values) = (trees.whole().rules(), &trees.leaves[..]);
        while let (tree, Some(leaves)) = (nodes.clone(), self.read_shape(&mut nodes)) {
            let tree = tree.take(2 * leaves - 1);
            let own = values.split_off(..leaves * outputs).expect("each leaf has its values");
            if leaves > ENTRIES {
                let mut own = own.chunks(outputs);
                bins.for_each_leaf(tree, words.clone(), &mut Vec::new(), |rows| {
                    let sums = sums.chunks_mut(places.len()).zip(own.next().unwrap_or_default());
                    sums.for_each(|(sums, &value)| simd::masked_add(sums, rows, value));
                });
                continue;
            }
            if self.entries * leaves > ENTRIES {
                (self.group, self.entries) = (self.group + 1, 1);
            }
            if self.group == TABLES {
                self.look_up(sums);
                self.start_groups(places.len());
            }
            for (rule, &fork) in tree.flatten().zip(&self.forks) {
                let bins = &bins.column(rule.column as usize)[places.clone()];
                route(&mut self.codes[self.group], (rule, bins), fork, self.entries);
            }
            self.extend_tables(own);
        }
        self.look_up(sums);
    }

    fn start_groups(&mut self, rows: usize) {
        (self.group, self.entries) = (0, 1);
        self.tables.as_flattened_mut().iter_mut().for_each(|table| table[0] = 0.0);
        for codes in &mut self.codes {
            codes.clear();
            codes.resize(rows, 0);
        }
    }

    /// Takes the next tree off `nodes`, and returns the number of its leaves.
    fn read_shape(&mut self, nodes: &mut impl Iterator<Item = Option<Rule>>) -> Option<usize> {
        self.forks.clear();
        let mut leaves = 0;
        loop {
            if nodes.next()?.is_some() {
                self.open.push(self.forks.len());
                self.forks.push([leaves; 2]);
                continue;
            }
            leaves += 1;
            let Some(ended) = self.open.pop() else { return Some(leaves) };
            self.forks[ended][1] = leaves;
        }
    }

    /// Gives the group's tables a digit for a tree whose leaves have these `values`.
    fn extend_tables(&mut self, values: &[f64]) {
        let outputs = self.tables.len();
        for (output, tables) in self.tables.iter_mut().enumerate() {
            let (known, new) = tables[self.group].split_at_mut(self.entries);
            let later = values[output..].iter().step_by(outputs).skip(1);
            for (new, value) in new.chunks_mut(self.entries).zip(later) {
                new.iter_mut().zip(&*known).for_each(|(new, known)| *new = known + value);
            }
            known.iter_mut().for_each(|known| *known += values[output]);
        }
        self.entries *= values.len() / outputs;
    }

    fn look_up(&self, sums: &mut [f64]) {
        for (sums, tables) in sums.chunks_mut(self.codes[0].len()).zip(&self.tables) {
            leaf_codes::add_entries(sums, self.codes.each_ref().map(Vec::as_slice), tables);
        }
    }
}

/// Applies a split to the highest digit of the `codes`, which has this `unit`. With the splits taken
/// in preorder, the rows that reach it are those at its `first` leaf. Those that go right move on to
/// the first leaf on the `right`.
#[inline]
fn route(codes: &mut [u8], (rule, bins): (Rule, &[u16]), [first, right]: [usize; 2], unit: usize) {
    let step =
        [first * unit, (first + 1) * unit - 1, (right - first) * unit].map(|code| code as u8);
    match rule.test {
        Test::Below(limit) => {
            let highest = MISSING_BIN - u16::from(rule.missing_left);
            let Some(span) = highest.checked_sub(limit) else { return };
            leaf_codes::advance(codes, bins, step, move |bin| bin.wrapping_sub(limit) <= span);
        }
        Test::Among(levels) => {
            let levels = rule.with_missing(levels);
            let parts: [u32; 8] =
                std::array::from_fn(|at| (levels[at / 2] >> (at % 2 * 32)) as u32);
            leaf_codes::advance(codes, bins, step, move |bin| {
                // Choosing among all parts becomes vector code, and indexing them would not.
                let level = u32::from(bin % 256);
                let choose = |own, (at, part)| if level / 32 == at { part } else { own };
                (0..8).zip(parts).fold(0, choose) >> (level % 32) & 1 == 0
            });
        }
    }
}
