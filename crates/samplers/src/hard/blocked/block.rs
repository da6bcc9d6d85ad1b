//! The leaves of a block of trees, integrated out under the surrogate.
//!
//! Each leaf has a *slot*, with its rows and its overlap with every other leaf. One tree at a time
//! gives up its slots and is judged against the rest by the [`Record`]s of its leaves.

use crate::hard::rows::Rows;
use crate::surrogate::{Linear, Surrogate, Workers};
use crate::trees::{Factor, widen};
use arboleda_simd::{self as simd, Aligned, LANES, WORD};
use rand::Rng;

/// What the leaves of a block are fitted to.
#[derive(Clone, Copy)]
pub(super) struct Problem<'a> {
    pub surrogate: &'a Surrogate,
    pub rows: Rows<'a>,
    /// By whitened output and place, without the block.
    pub residuals: &'a [f64],
    pub linear: Option<&'a Linear>,
}

/// Where things are in the record of a set of rows. Every entry is a sum over the rows, so records
/// add and subtract as sets do. In order: the weight, each output's sum, the part of each sum that
/// the block leaves unexplained, the overlap with each slot, the loadings, each output's projection.
#[derive(Clone, Copy, Debug, Default)]
pub(super) struct Record {
    pub outputs: usize,
    overlaps: usize,
    loadings: usize,
    projections: usize,
    width: usize,
    pub len: usize,
}

impl Record {
    pub const WEIGHT: usize = 0;

    pub fn unexplained(&self, output: usize) -> usize {
        1 + self.outputs + output
    }

    /// The start and length of the vector whose inner products are the explained overlaps.
    /// Only a forest with one output has loadings.
    pub fn explained(&self, output: usize) -> (usize, usize) {
        (self.loadings + output * self.width, self.projections - self.loadings + self.width)
    }
}

#[derive(Default)]
pub(super) struct Block {
    words: usize,
    /// The slots in use or freed since; the stride of the matrices is `capacity`.
    slots: usize,
    capacity: usize,
    free: Vec<usize>,
    /// The rows of each slot, interleaved as [`simd::overlaps`] wants them.
    sets: Aligned<u64>,
    /// The diagonal holds the weights.
    overlaps: Aligned<f64>,
    /// Slot by slot.
    sums: Vec<f64>,
    loadings: Aligned<f64>,
    loadings_width: usize,
    pub factors: Vec<Factor>,
    scratch: Aligned<f64>,
    /// The places that a set gains or loses, with their signed weights.
    changes: Vec<(usize, f64)>,
}

impl Block {
    /// Empties it.
    pub fn clear(&mut self, surrogate: &Surrogate, linear: Option<&Linear>) {
        let precisions = &surrogate.whitening.precisions;
        self.factors.resize_with(precisions.len(), Factor::default);
        for (factor, &precision) in self.factors.iter_mut().zip(precisions) {
            factor.clear(self.slots);
            factor.precision = precision;
        }
        (self.words, self.loadings_width) =
            (surrogate.layout.words(), linear.map_or(0, Linear::width));
        self.slots = 0;
        self.free.clear();
    }

    pub fn slots(&self) -> usize {
        self.slots
    }

    /// Gives `rows` a slot, which still has to be [filled](Self::fill).
    pub fn claim(&mut self, rows: &[u64]) -> usize {
        let slot = self.free.pop().unwrap_or(self.slots);
        self.slots = self.slots.max(slot + 1);
        if slot == self.capacity {
            let capacity = (slot + 1 + slot / 4).next_multiple_of(LANES);
            widen(&mut self.overlaps, self.capacity, capacity);
            self.factors.iter_mut().for_each(|factor| factor.reserve(capacity));
            self.sums.resize(capacity * self.factors.len(), 0.0);
            self.scratch.resize(capacity);
            self.capacity = capacity;
        }
        self.loadings.grow_to(self.slots * self.loadings_width);
        self.sets.grow_to(self.slots.next_multiple_of(LANES) * self.words);
        let sets = &mut self.sets.as_chunks_mut::<LANES>().0[slot / LANES * self.words..];
        sets.iter_mut().zip(rows).for_each(|(words, &word)| words[slot % LANES] = word);
        slot
    }

    /// Copies out the rows of a slot.
    pub fn rows(&self, slot: usize, rows: &mut [u64]) {
        let sets = &self.sets.as_chunks::<LANES>().0[slot / LANES * self.words..];
        rows.iter_mut().zip(sets).for_each(|(word, words)| *word = words[slot % LANES]);
    }

    /// Adds to one output's `fit` an amount at the rows of each slot.
    pub fn add_to(&self, fit: &mut [f64], amounts: &[f64], workers: Workers) {
        let sets = self.sets.as_chunks().0;
        workers.update(fit, |word, fit| simd::add_sets(fit, amounts, &sets[word..], self.words));
    }

    /// The layout of records that have overlaps with the first `slots`.
    pub fn record(&self, slots: usize) -> Record {
        let (outputs, width) = (self.factors.len(), self.factors[0].width());
        let overlaps = (1 + 2 * outputs).next_multiple_of(LANES);
        let loadings = overlaps + slots.next_multiple_of(LANES);
        let projections = loadings + self.loadings_width;
        Record {
            outputs,
            overlaps,
            loadings,
            projections,
            width,
            len: projections + outputs * width,
        }
    }

    /// Writes the parts of the record of `rows` that take a pass over them.
    #[inline]
    pub fn measure(&self, problem: &Problem<'_>, rows: &[u64], shape: &Record, record: &mut [f64]) {
        let (sets, weights) = (self.sets.as_chunks().0, &*problem.surrogate.layout.weights);
        problem.surrogate.layout.workers.sum(
            self.words,
            &mut record[..shape.loadings],
            |words, record| {
                let (rows, weights) = (&rows[words.clone()], &weights[words.clone()]);
                record[Record::WEIGHT] = simd::overlap(rows, rows, weights);
                for (output, sum) in record[1..=shape.outputs].iter_mut().enumerate() {
                    *sum = simd::masked_sum(
                        rows,
                        &problem.residuals[(output * self.words + words.start) * WORD..],
                    );
                }
                simd::overlaps(
                    &mut record[shape.overlaps..],
                    rows,
                    weights,
                    &sets[words.start..],
                    self.words,
                );
            },
        );
        if let Some(linear) = problem.linear {
            linear.load(rows, &mut record[shape.loadings..shape.projections]);
        }
    }

    /// Turns those parts of the record of the set `from` into those of `to`, row by row.
    pub fn amend(
        &mut self,
        problem: &Problem<'_>,
        [from, to]: [&[u64]; 2],
        shape: &Record,
        record: &mut [f64],
    ) {
        self.changes.clear();
        let weights = &*problem.surrogate.layout.weights;
        for (word, (&from, &to)) in from.iter().zip(to).enumerate() {
            let mut changed = from ^ to;
            while changed != 0 {
                let bit = changed.trailing_zeros() as usize;
                let sign = (to >> bit & 1) as f64 * 2.0 - 1.0;
                self.changes.push((word * WORD + bit, sign * weights[word]));
                changed &= changed - 1;
            }
        }
        record[Record::WEIGHT] += self.changes.iter().map(|(_, weight)| weight).sum::<f64>();
        for (sum, residuals) in
            record[1..].iter_mut().zip(problem.residuals.chunks(self.words * WORD))
        {
            *sum += self
                .changes
                .iter()
                .map(|&(place, weight)| weight.signum() * residuals[place])
                .sum::<f64>();
        }
        let overlaps = &mut record[shape.overlaps..shape.loadings];
        simd::add_memberships(overlaps, &self.changes, self.sets.as_chunks().0, self.words);
        if let Some(linear) = problem.linear {
            linear.load(to, &mut record[shape.loadings..shape.projections]);
        }
    }

    /// Writes the same parts for the leaf that a slot holds, or held last.
    pub fn recall(&self, slot: usize, shape: &Record, record: &mut [f64]) {
        let overlaps = &self.overlaps[slot * self.capacity..][..self.slots];
        record[Record::WEIGHT] = overlaps[slot];
        record[1..=shape.outputs]
            .copy_from_slice(&self.sums[slot * shape.outputs..][..shape.outputs]);
        record[shape.overlaps..][..self.slots].copy_from_slice(overlaps);
        record[shape.loadings..shape.projections]
            .copy_from_slice(&self.loadings[slot * self.loadings_width..][..self.loadings_width]);
    }

    /// Completes a record from those parts.
    #[inline]
    pub fn project(&mut self, shape: &Record, record: &mut [f64]) {
        let (head, projections) = record.split_at_mut(shape.projections);
        let (head, overlaps) = head.split_at_mut(shape.overlaps);
        let (overlaps, loadings) = overlaps.split_at(shape.loadings - shape.overlaps);
        let overlaps = net(&overlaps[..self.slots], loadings, &self.loadings, &mut self.scratch);
        for (output, factor) in self.factors.iter().enumerate() {
            let explained =
                factor.project(overlaps, &mut projections[output * shape.width..][..shape.width]);
            head[shape.unexplained(output)] = head[1 + output] - explained;
        }
    }

    /// Takes in the leaf of a claimed slot. It has no rows in common with the slots of its `tree`,
    /// and its record has its overlaps with all other leaves taken in so far.
    pub fn fill(&mut self, slot: usize, tree: &[usize], shape: &Record, record: &[f64]) {
        let known = self.slots.min(shape.loadings - shape.overlaps);
        let (overlaps, loadings) =
            (&mut self.scratch[..self.slots], &record[shape.loadings..shape.projections]);
        overlaps[..known].copy_from_slice(&record[shape.overlaps..][..known]);
        overlaps[known..].fill(0.0);
        tree.iter().for_each(|&sibling| overlaps[sibling] = 0.0);
        overlaps[slot] = record[Record::WEIGHT];
        for (row, &overlap) in self.overlaps.chunks_exact_mut(self.capacity).zip(&*overlaps) {
            row[slot] = overlap;
        }
        let row = &mut self.overlaps[slot * self.capacity..][..self.slots];
        row.copy_from_slice(overlaps);
        let sums = &record[1..=shape.outputs];
        self.sums[slot * sums.len()..][..sums.len()].copy_from_slice(sums);
        self.loadings[slot * loadings.len()..][..loadings.len()].copy_from_slice(loadings);

        let overlaps = net(row, loadings, &self.loadings, &mut self.scratch);
        for (factor, &sum) in self.factors.iter_mut().zip(sums) {
            factor.add(slot, overlaps, overlaps[slot], sum);
        }
    }

    /// Frees a slot.
    pub fn release(&mut self, slot: usize, is_filled: bool) {
        if is_filled {
            self.factors.iter_mut().for_each(|factor| factor.remove(slot, self.slots));
        }
        self.free.push(slot);
    }

    /// Draws all slots' values, output by output, and then the coefficients of `linear`.
    pub fn draw(&mut self, values: &mut [f64], linear: Option<&mut Linear>, rng: &mut impl Rng) {
        for (factor, values) in self.factors.iter_mut().zip(values.chunks_mut(self.slots)) {
            factor.draw(values, 1.0, rng);
        }
        if let Some(linear) = linear {
            linear.draw(&self.loadings, values, 1.0, rng);
        }
    }
}

/// A set's `overlaps` with the slots, less what its `loadings` and theirs explain.
#[inline]
fn net<'a>(
    overlaps: &'a [f64],
    loadings: &[f64],
    of_slots: &[f64],
    scratch: &'a mut [f64],
) -> &'a [f64] {
    if loadings.is_empty() {
        return overlaps;
    }
    let net = &mut scratch[..overlaps.len()];
    simd::dot_rows(net, of_slots, loadings.len(), loadings);
    net.iter_mut().zip(overlaps).for_each(|(net, overlap)| *net = overlap - *net);
    net
}
