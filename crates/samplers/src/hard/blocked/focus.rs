//! Scoring versions of one tree against the rest of its block.

use super::block::{Block, Problem, Record};
use crate::hard::tree::{self, Node};
use arboleda_simd::{self as simd, Aligned};

/// With fewer rows than this a word, going row by row is quicker than going word by word.
const FEW_ROWS: usize = 2;

/// Where a leaf's rows and its record start in the [`Focus`].
#[derive(Clone, Copy, Debug, Default)]
pub(super) struct Leaf {
    rows: usize,
    record: usize,
}

/// A version of the tree in focus.
#[derive(Clone, Debug, Default)]
pub(super) struct Version {
    pub nodes: Vec<Node>,
    leaves: Vec<Leaf>,
    /// The log likelihood under the surrogate with all the block's leaves integrated out, up to a
    /// constant that versions share.
    pub score: f64,
}

/// The leaves of all versions of the tree in focus, which share those that they have in common.
#[derive(Default)]
pub(super) struct Focus {
    pub block: Block,
    shape: Record,
    words: usize,
    rows: Aligned<u64>,
    records: Aligned<f64>,
    /// Where the next leaf goes. Setting it back forgets the leaves made since.
    pub top: Leaf,
    stack: Vec<usize>,
    lost: Vec<usize>,
    gained: Vec<usize>,
    matrix: Vec<f64>,
}

impl Focus {
    fn restart(&mut self, problem: &Problem<'_>, slots: usize) {
        self.shape = self.block.record(slots);
        (self.words, self.top) = (problem.surrogate.layout.words(), Leaf::default());
    }

    #[inline]
    fn new_rows(&mut self) -> usize {
        self.top.rows += self.words;
        self.rows.grow_to(self.top.rows);
        self.top.rows - self.words
    }

    #[inline]
    fn new_record(&mut self) -> usize {
        self.top.record += self.shape.len;
        self.records.grow_to(self.top.record);
        self.top.record - self.shape.len
    }

    /// Fills the claimed `slots` of a tree, which follow those of the trees admitted before it.
    pub fn admit(&mut self, problem: &Problem<'_>, slots: &[usize]) {
        for &slot in slots {
            self.restart(problem, slots[0]);
            self.new_rows();
            self.new_record();
            let rows = &mut self.rows[..self.words];
            self.block.rows(slot, rows);
            self.block.measure(problem, rows, &self.shape, &mut self.records);
            self.block.fill(slot, slots, &self.shape, &self.records);
        }
    }

    /// Takes the tree with these `slots` out of the block, as the `version` whose nodes are set.
    /// The first tree to be opened need not have been admitted.
    pub fn open(
        &mut self,
        problem: &Problem<'_>,
        slots: &[usize],
        is_admitted: bool,
        version: &mut Version,
    ) {
        slots.iter().for_each(|&slot| self.block.release(slot, is_admitted));
        self.restart(problem, self.block.slots());
        version.leaves.clear();
        for &slot in slots {
            let leaf = Leaf { rows: self.new_rows(), record: self.new_record() };
            let (rows, record) =
                (&mut self.rows[leaf.rows..][..self.words], &mut self.records[leaf.record..]);
            self.block.rows(slot, rows);
            if is_admitted {
                self.block.recall(slot, &self.shape, record);
            } else {
                self.block.measure(problem, rows, &self.shape, record);
            }
            self.block.project(&self.shape, record);
            version.leaves.push(leaf);
        }
        version.score = self.score(&version.leaves);
    }

    /// Puts `version` into the block, and writes its `slots`.
    pub fn close(&mut self, version: &Version, slots: &mut Vec<usize>) {
        slots.clear();
        slots.extend(
            version
                .leaves
                .iter()
                .map(|leaf| self.block.claim(&self.rows[leaf.rows..][..self.words])),
        );
        for (leaf, &slot) in version.leaves.iter().zip(&*slots) {
            self.block.fill(slot, slots, &self.shape, &self.records[leaf.record..]);
        }
    }

    /// Completes `new`, whose nodes are those of `old` with another subtree at `at`.
    pub fn evaluate(&mut self, problem: &Problem<'_>, old: &Version, new: &mut Version, at: usize) {
        let before = old.nodes[..at].iter().filter(|node| node.is_none()).count();
        let count = (tree::end(&old.nodes, at) - at).div_ceil(2);
        let (replaced, after) = old.leaves[before..].split_at(count);
        new.leaves.clear();
        new.leaves.extend_from_slice(&old.leaves[..before]);
        self.partition(problem, replaced, &new.nodes[at..], &mut new.leaves);
        self.find_records(problem, replaced, &mut new.leaves[before..]);
        new.leaves.extend_from_slice(after);
        new.score = self.score(&new.leaves);
    }

    /// Appends the leaves into which the subtree that `nodes` starts with divides the rows of `replaced`.
    #[inline]
    fn partition(
        &mut self,
        problem: &Problem<'_>,
        replaced: &[Leaf],
        nodes: &[Node],
        leaves: &mut Vec<Leaf>,
    ) {
        let (words, mut rows) = (self.words, self.new_rows());
        let (earlier, union) = self.rows.split_at_mut(rows);
        union[..words].copy_from_slice(&earlier[replaced[0].rows..][..words]);
        for leaf in &replaced[1..] {
            union
                .iter_mut()
                .zip(&earlier[leaf.rows..][..words])
                .for_each(|(union, word)| *union |= word);
        }
        for node in nodes {
            if let Some(rule) = node {
                let left = self.new_rows();
                let (earlier, fresh) = self.rows.split_at_mut(left);
                problem.rows.split(rule, &mut earlier[rows..][..words], &mut fresh[..words]);
                self.stack.push(std::mem::replace(&mut rows, left));
            } else {
                leaves.push(Leaf { rows, record: 0 });
                let Some(right) = self.stack.pop() else { return };
                rows = right;
            }
        }
    }

    /// A leaf with the rows of a replaced one takes over its record. Of the others, the last is
    /// what remains of the replaced records, and the rest are measured.
    #[inline]
    fn find_records(&mut self, problem: &Problem<'_>, replaced: &[Leaf], leaves: &mut [Leaf]) {
        self.lost.clear();
        self.lost.extend(replaced.iter().map(|leaf| leaf.record));
        self.gained.clear();
        let mut waiting = None;
        let is_paired = leaves.len() == replaced.len();
        for (i, leaf) in leaves.iter_mut().enumerate() {
            let rows = &self.rows[leaf.rows..][..self.words];
            let is_same =
                |old: &&Leaf| rows.iter().zip(&self.rows[old.rows..]).all(|(a, b)| a == b);
            if let Some(same) = replaced.iter().find(is_same) {
                *leaf = *same;
                self.lost.retain(|&record| record != same.record);
            } else if let Some((i, earlier)) = waiting.replace((i, leaf)) {
                earlier.record =
                    self.measure(problem, earlier.rows, is_paired.then(|| replaced[i]));
                self.gained.push(earlier.record);
            }
        }
        if let Some((_, last)) = waiting {
            last.record = self.new_record();
            let (earlier, record) = self.records.split_at_mut(last.record);
            simd::signed_sum(&mut record[..self.shape.len], earlier, &self.lost, &self.gained);
        }
    }

    /// Makes the record of the set at `rows`, from that of a `similar` leaf if few rows differ.
    #[inline]
    fn measure(&mut self, problem: &Problem<'_>, rows: usize, similar: Option<Leaf>) -> usize {
        let start = self.new_record();
        let (earlier, record) = self.records.split_at_mut(start);
        let set = |start: usize| &self.rows[start..][..self.words];
        let is_close =
            |similar: &Leaf| simd::distance(set(similar.rows), set(rows)) < FEW_ROWS * self.words;
        if let Some(similar) = similar.filter(is_close) {
            record[..self.shape.len].copy_from_slice(&earlier[similar.record..][..self.shape.len]);
            self.block.amend(problem, [set(similar.rows), set(rows)], &self.shape, record);
        } else {
            self.block.measure(problem, set(rows), &self.shape, record);
        }
        self.block.project(&self.shape, record);
        start
    }

    /// In each output the tree's leaves have precision `P` and sums `t` given the rest of the block,
    /// so their integral is `exp(t' P⁻¹ t / 2)` over the root of `det P`, in units of the prior's.
    fn score(&mut self, leaves: &[Leaf]) -> f64 {
        let (records, count) = (&*self.records, leaves.len());
        let triangle = count * (count + 1) / 2;
        self.matrix.resize(self.matrix.len().max(triangle + 2 * count), 0.0);
        let (explained, rest) = self.matrix.split_at_mut(triangle);
        let (inverse_pivots, sums) = rest.split_at_mut(count);
        let (mut twice, mut determinant) = (0.0, 1.0);
        for (output, factor) in self.block.factors.iter().enumerate() {
            let (start, len) = self.shape.explained(output);
            self.gained.clear();
            self.gained.extend(leaves.iter().map(|leaf| leaf.record + start));
            simd::inner_products(explained, records, &self.gained, len);
            let variance = factor.precision.recip();
            // Row by row, `explained` turns into minus the L of P = L D L'.
            for (i, leaf) in leaves.iter().enumerate() {
                let (above, row) = explained.split_at_mut(i * (i + 1) / 2);
                let mut weight = records[leaf.record + Record::WEIGHT] - row[i];
                let mut sum = records[leaf.record + self.shape.unexplained(output)];
                for j in 1..if len == 0 { 0 } else { i } {
                    let earlier = &above[j * (j + 1) / 2..][..j];
                    row[j] += earlier.iter().zip(&*row).map(|(a, b)| a * b).sum::<f64>();
                }
                for j in 0..i {
                    let multiple = row[j] * inverse_pivots[j];
                    weight -= multiple * row[j];
                    sum += multiple * sums[j];
                    row[j] = multiple;
                }
                let pivot = factor.precision + weight.max(0.0);
                (inverse_pivots[i], sums[i]) = (pivot.recip(), sum);
                twice += sum * sum * inverse_pivots[i];
                determinant *= pivot * variance;
                if determinant > 1e100 {
                    (twice, determinant) = (twice - determinant.ln(), 1.0);
                }
            }
        }
        0.5 * (twice - determinant.ln())
    }
}
