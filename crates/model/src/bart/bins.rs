//! Predictors reduced to a byte a row: the bin between two cuts, or the level of a category.

use super::rule::Rule;
use super::variable::BartVariable;
use crate::graph::{Graph, Input};
use arboleda_simd::WORD;
use serde::{Deserialize, Serialize};
use std::ops::Range;

/// The bin of a missing value.
pub const MISSING_BIN: u8 = 255;
pub(super) const MAX_CUTS: usize = 254;

/// How the trees see one input.
#[derive(Clone, Debug, Serialize, Deserialize)]
pub struct Predictor {
    pub(crate) input: usize,
    /// Bin `b` holds the values above cut `b - 1`, up to and including cut `b`.
    pub(crate) cuts: Vec<f64>,
    /// For a category, the number of levels, which are its bins.
    pub(crate) levels: Option<usize>,
    pub(crate) missing: bool,
}

fn cuts_of(values: &[f64]) -> Vec<f64> {
    let mut sorted: Vec<f64> = values.iter().copied().filter(|value| !value.is_nan()).collect();
    sorted.sort_unstable_by(f64::total_cmp);
    // Each gap between distinct values is known by the number of rows below it.
    let mut gaps: Vec<usize> = (1..sorted.len()).filter(|&i| sorted[i - 1] < sorted[i]).collect();
    if gaps.len() > MAX_CUTS {
        let nearest = |quantile: usize| {
            let target = (quantile * sorted.len()) as f64 / (MAX_CUTS + 1) as f64;
            let above = gaps.partition_point(|&gap| (gap as f64) < target).clamp(1, gaps.len() - 1);
            let (low, high) = (gaps[above - 1], gaps[above]);
            if target - low as f64 <= high as f64 - target { low } else { high }
        };
        gaps = (1..=MAX_CUTS).map(nearest).collect();
        gaps.dedup();
    }
    // The midpoint of neighbouring floats may round up, which would put both in one bin.
    gaps.iter().map(|&i| sorted[i - 1].midpoint(sorted[i]).min(sorted[i].next_down())).collect()
}

impl Predictor {
    pub(crate) fn new(graph: &Graph, input: usize) -> Self {
        let values = graph.inputs[input].values();
        let levels = graph.levels(&graph.inputs[input]).map(|levels| levels.len);
        let cuts = if levels.is_some() { Vec::new() } else { cuts_of(values) };
        let missing = values.iter().filter(|value| value.is_nan()).count();
        Self { input, cuts, levels, missing: 0 < missing && missing < values.len() }
    }

    /// Its name and values.
    pub fn input<'g>(&self, graph: &'g Graph) -> &'g Input {
        &graph.inputs[self.input]
    }

    /// The cut points, in rising order; none for a category.
    pub fn cuts(&self) -> &[f64] {
        &self.cuts
    }

    /// The number of bins, besides that of missing values.
    pub fn bins(&self) -> usize {
        self.levels.unwrap_or(self.cuts.len() + 1)
    }

    /// Whether some training rows had a value and some had none.
    pub fn has_missing(&self) -> bool {
        self.missing
    }

    /// The bin of a number, or of a level's position.
    pub fn bin(&self, value: f64) -> u8 {
        match self.levels {
            _ if value.is_nan() => MISSING_BIN,
            Some(_) => value as u8,
            None => self.cuts.partition_point(|&cut| cut < value) as u8,
        }
    }
}

/// The binned predictors of some rows, padded to whole words of a row set.
#[derive(Clone, Debug)]
pub struct Bins {
    /// Column by column.
    bins: Vec<u8>,
    /// The positions that hold a row.
    all: Vec<u64>,
}

impl Bins {
    /// The predictors of `bart` on the rows of `graph`, in their order.
    pub fn new(graph: &Graph, bart: &BartVariable) -> Self {
        let rows = bart.predictors[0].input(graph).values().len();
        let words = rows.div_ceil(WORD);
        let mut bins = vec![0; bart.predictors.len() * words * WORD];
        for (predictor, column) in bart.predictors.iter().zip(bins.chunks_mut(words * WORD)) {
            let values = predictor.input(graph).values();
            column.iter_mut().zip(values).for_each(|(bin, &value)| *bin = predictor.bin(value));
        }
        let mut all = vec![u64::MAX; words];
        all[words - 1] >>= words * WORD - rows;
        Self { bins, all }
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
        Self { bins, all }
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
    pub fn column(&self, column: usize) -> &[u8] {
        &self.bins[column * self.places()..][..self.places()]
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
                rule.split(&self.column(rule.column as usize)[words.start * WORD..], rows, left);
            } else {
                visit(&stack[top..]);
                stack.truncate(top);
            }
        }
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn few_values_are_cut_at_every_midpoint() {
        assert_eq!(cuts_of(&[3.0, 0.0, f64::NAN, -0.0, 1.0, 3.0]), [0.5, 2.0]);
        assert_eq!(cuts_of(&[1f64.next_down(), 1.0]), [1f64.next_down()]);
    }

    #[test]
    fn many_values_are_cut_at_quantiles_of_the_rows() {
        let values: Vec<f64> = (0..2550).map(f64::from).collect();
        let expected: Vec<f64> = (1..255).map(|q| f64::from(q * 10) - 0.5).collect();
        assert_eq!(cuts_of(&values), expected);
    }
}
