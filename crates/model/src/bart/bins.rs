//! Predictors reduced to 16 bits a row: the bin between two cuts, or the level of a category.

use super::predictor::{Predictor, fill_columns};
use super::rule::{Rule, Test};
use arboleda_simd::{self as simd, Below, WORD};
use std::ops::Range;

/// With fewer words, the rows are in no order that keeps a word on one side of a cut.
const FEWEST_SPANNED: usize = 64;

/// The binned predictors of some rows, padded to whole words of a row set.
#[derive(Clone, Debug)]
pub struct Bins {
    /// Column by column.
    bins: Vec<u16>,
    /// The positions that hold a row.
    all: Vec<u64>,
    /// By column and word, the lowest and the highest bin; if many rows have been arranged.
    spans: Option<[Vec<u16>; 2]>,
}

impl Bins {
    /// The bins of some `columns`, each a predictor with its values in all `rows`.
    pub fn of(rows: usize, columns: &[(&Predictor, &[f64])]) -> Self {
        let words = rows.div_ceil(WORD);
        let mut bins = vec![0; columns.len() * words * WORD];
        fill_columns(&mut bins, columns, |predictor, values, column| {
            column.iter_mut().zip(values).for_each(|(bin, &value)| *bin = predictor.bin(value));
        });
        let mut all = vec![u64::MAX; words];
        all[words - 1] >>= words * WORD - rows;
        Self { bins, all, spans: None }
    }

    /// The same rows in other places: row `i` moves to `places[i]`, in a set of `words` words.
    #[must_use]
    pub fn arranged(&self, places: &[u32], words: usize) -> Self {
        let columns = self.bins.chunks(self.places());
        let mut bins = vec![0; columns.len() * words * WORD];
        for (from, to) in columns.zip(bins.chunks_mut(words * WORD)) {
            places.iter().zip(from).for_each(|(&place, &bin)| to[place as usize] = bin);
        }
        let mut all = vec![0; words];
        places.iter().for_each(|&place| all[place as usize / WORD] |= 1 << (place as usize % WORD));
        // Padding counts as bin 0, which can only put a word in doubt.
        let ends = |end: fn(&[u16]) -> Option<u16>| bins.chunks(WORD).flat_map(end).collect();
        let spans = (words >= FEWEST_SPANNED).then(|| {
            [ends(|word| word.iter().copied().min()), ends(|word| word.iter().copied().max())]
        });
        Self { bins, all, spans }
    }

    /// The set of all rows.
    pub fn all(&self) -> &[u64] {
        &self.all
    }

    /// The length of a column, padding included.
    pub fn places(&self) -> usize {
        self.all.len() * WORD
    }

    /// The bins of one predictor.
    #[inline]
    pub fn column(&self, column: usize) -> &[u16] {
        &self.bins[column * self.places()..][..self.places()]
    }

    /// Moves those of `rows` that `rule` sends left to `left`. Both start at the `first` word.
    #[inline]
    pub fn split(&self, rule: &Rule, first: usize, rows: &mut [u64], left: &mut [u64]) {
        let start = rule.column as usize * self.all.len() + first;
        let bins = &self.bins[start * WORD..];
        let below = match rule.test {
            // Adding one wraps the bin of missing values round to the bottom.
            Test::Below(limit) if rule.missing_left => Below { shift: 1, last: limit },
            Test::Below(0) => return left.fill(0),
            Test::Below(limit) => Below { shift: 0, last: limit - 1 },
            Test::Among(levels) => {
                return simd::split_by_table(rows, left, bins, &rule.with_missing(levels));
            }
        };
        match &self.spans {
            Some([lowest, highest]) => {
                below.split_within(rows, left, bins, [&lowest[start..], &highest[start..]]);
            }
            None => below.split(rows, left, bins),
        }
    }

    /// Calls `visit` with the rows of each leaf of trees given in preorder, within some `words`.
    /// `stack` is scratch space.
    pub fn for_each_leaf(
        &self,
        nodes: impl IntoIterator<Item = Option<Rule>>,
        words: Range<usize>,
        stack: &mut Vec<u64>,
        mut visit: impl FnMut(&[u64]),
    ) {
        let len = words.len();
        stack.clear();
        for node in nodes {
            if stack.is_empty() {
                stack.extend_from_slice(&self.all[words.clone()]);
            }
            let top = stack.len() - len;
            if let Some(rule) = node {
                stack.resize(top + 2 * len, 0);
                let (rows, left) = stack[top..].split_at_mut(len);
                self.split(&rule, words.start, rows, left);
            } else {
                visit(&stack[top..]);
                stack.truncate(top);
            }
        }
    }
}
