//! The terms of a smooth forest on the rows, and their products under the surrogate's weights.
//!
//! Each term has a *slot*. Its values go by row and not by place, so a new layout leaves them as they
//! are. A product is computed when it is first needed. To the last bit it depends only on its two
//! terms and the weights, so a checkpoint need not hold any of this.

use crate::surrogate::{Layout, Surrogate, Workers};
use crate::trees::{tree, widen};
use arboleda_model::{Gate, Positions, Side};
use arboleda_simd::{Aligned, WORD, shares};
use std::ops::Range;

/// The slot of the constant.
pub(super) const CONSTANT: usize = 0;
/// The rows that stay in the fastest cache while terms are built.
const TILE: usize = 2048;
/// The terms whose missing products are computed in one pass over the others.
const BATCH: usize = 8;

pub(super) struct Basis<'p> {
    positions: &'p Positions,
    /// By slot and row. Padding has no weight.
    terms: Vec<Aligned<f32>>,
    free: Vec<usize>,
    /// By slot and slot, and NaN where unknown.
    products: Aligned<f64>,
    stride: usize,
    /// By row, rounded to single precision.
    weights: Vec<f64>,
    /// That of the surrogate which they are from.
    edition: Option<u64>,
    workers: Workers,
    by_row: Vec<f64>,
}

impl<'p> Basis<'p> {
    /// The constant's coefficient has the prior of any other, so its term is the root of the number
    /// of `trees` whose roots it stands for.
    pub fn new(positions: &'p Positions, trees: usize) -> Self {
        let mut basis = Self {
            positions,
            terms: Vec::new(),
            free: Vec::new(),
            products: Aligned::default(),
            stride: 0,
            weights: Vec::new(),
            edition: None,
            workers: Workers::ALONE.coarse(),
            by_row: vec![0.0; positions.places()],
        };
        basis.claim();
        basis.terms[CONSTANT].fill((trees as f32).sqrt());
        basis
    }

    /// The value of the constant term.
    pub fn constant(&self) -> f64 {
        self.terms[CONSTANT][0].into()
    }

    pub fn term(&self, slot: usize) -> &[f32] {
        &self.terms[slot]
    }

    /// The length of a term, padding included.
    pub fn places(&self) -> usize {
        self.positions.places()
    }

    fn claim(&mut self) -> usize {
        let slot = self.free.pop().unwrap_or(self.terms.len());
        if slot == self.terms.len() {
            self.terms.push(Aligned::zeros(self.places()));
        }
        if slot == self.stride {
            widen(&mut self.products, slot, 2 * slot + 1);
            self.stride = 2 * slot + 1;
        }
        for other in 0..self.terms.len() {
            self.set_product(slot, other, f64::NAN);
        }
        slot
    }

    pub fn release(&mut self, slots: impl IntoIterator<Item = usize>) {
        self.free.extend(slots);
    }

    /// Builds the term of each split of the subtree at `at`, and returns their slots.
    pub fn build(&mut self, nodes: &[Option<Gate>], at: usize) -> Vec<usize> {
        let splits = (at..tree::end(nodes, at)).filter(|&split| nodes[split].is_some());
        splits.map(|split| self.build_term(nodes, split)).collect()
    }

    fn build_term(&mut self, nodes: &[Option<Gate>], split: usize) -> usize {
        let (slot, mut path, mut at) = (self.claim(), Vec::new(), 0);
        while let Some(gate) = nodes[at].filter(|_| at != split) {
            let [left, right] = tree::children(nodes, at);
            path.push((gate, Side::left_if(split < right)));
            at = if split < right { left } else { right };
        }
        path.extend(nodes[split].map(|gate| (gate, Side::Contrast)));
        self.workers.update(&mut self.terms[slot], |word, term| {
            for (start, tile) in (word * WORD..).step_by(TILE).zip(term.chunks_mut(TILE)) {
                tile.fill(1.0);
                for (gate, side) in &path {
                    gate.pass(*side, &self.positions.read_by(gate)[start..], tile);
                }
            }
        });
        slot
    }

    /// Takes the rows' weights from `surrogate`, and forgets all products if they are new.
    pub fn weigh(&mut self, surrogate: &Surrogate) {
        let layout = &surrogate.layout;
        self.workers = layout.workers.coarse();
        if self.edition.replace(surrogate.edition) == Some(surrogate.edition) {
            return;
        }
        layout.gather(&surrogate.weights, &mut self.by_row[..layout.rows]);
        self.by_row.iter_mut().for_each(|weight| *weight = (*weight as f32).into());
        self.by_row[layout.rows..].fill(0.0);
        if self.by_row != self.weights {
            self.weights.clone_from(&self.by_row);
            self.products.fill(f64::NAN);
        }
    }

    /// The weighted inner product of two terms, which must have been [measured](Self::measure).
    #[inline]
    pub fn product(&self, a: usize, b: usize) -> f64 {
        self.products[a * self.stride + b]
    }

    fn set_product(&mut self, a: usize, b: usize, product: f64) {
        self.products[a * self.stride + b] = product;
        self.products[b * self.stride + a] = product;
    }

    fn inner_products(&self, lefts: &[usize], weights: &[f64], rights: &[usize]) -> Vec<f64> {
        let [lefts, rights] =
            [lefts, rights].map(|slots| Vec::from_iter(slots.iter().map(|&slot| self.term(slot))));
        let mut products = vec![0.0; lefts.len() * rights.len()];
        self.workers.sum(self.places() / WORD, &mut products, |Range { start, end }, out| {
            shares::products(out, &lefts, weights, &rights, start * WORD..end * WORD);
        });
        products
    }

    /// Computes the product of each of `some` with each of `others`, in one pass.
    pub fn measure(&mut self, some: &[usize], others: &[usize]) {
        let mut products = self.inner_products(some, &self.weights, others).into_iter();
        for &a in some {
            others
                .iter()
                .zip(&mut products)
                .for_each(|(&b, product)| self.set_product(a, b, product));
        }
    }

    /// Computes the products among `slots` that are not known.
    pub fn complete(&mut self, slots: &[usize]) {
        let unknown = |a: usize, others: &[usize]| {
            others.iter().filter(|&&b| self.product(a, b).is_nan()).count()
        };
        // With the new terms last, they alone lack products with earlier ones.
        let mut slots = slots.to_vec();
        let all = slots.clone();
        slots.sort_by_cached_key(|&slot| unknown(slot, &all));
        let lacking =
            Vec::from_iter((0..slots.len()).filter(|&i| unknown(slots[i], &slots[..=i]) > 0));
        for batch in lacking.chunks(BATCH) {
            let some = Vec::from_iter(batch.iter().map(|&i| slots[i]));
            self.measure(&some, &slots[..=batch[batch.len() - 1]]);
        }
    }

    /// The inner product of each term with some `values` by row, padded with zeros.
    pub fn sums(&self, slots: &[usize], values: &[f64]) -> impl Iterator<Item = f64> {
        self.inner_products(&[CONSTANT], values, slots).into_iter().map(|sum| sum / self.constant())
    }

    /// Adds to `fit`, which is by output and place, `sign` times the terms with these coefficients.
    pub fn add(
        &mut self,
        slots: &[usize],
        coefficients: &[f64],
        sign: f64,
        layout: &Layout,
        fit: &mut [f64],
    ) {
        let outputs = fit.len() / layout.places();
        for (output, fit) in fit.chunks_mut(layout.places()).enumerate() {
            layout.workers.coarse().update(&mut self.by_row, |word, sums| {
                let term = |(&slot, of_term): (&usize, &[f64])| {
                    (&self.terms[slot][word * WORD..], sign * of_term[output])
                };
                let terms =
                    Vec::from_iter(slots.iter().zip(coefficients.chunks(outputs)).map(term));
                sums.fill(0.0);
                shares::add_all(sums, &terms);
            });
            layout.add_at_places(&self.by_row, fit);
        }
    }
}
