//! The Gaussian posterior of a changing set of leaves.
//!
//! A leaf's value is the inner product of its row with `mean + noise`, where the noise is standard
//! normal. The rows are a square root of the covariance, which stays accurate when the data
//! outweigh the prior by many orders of magnitude, as the covariance itself does not.

use arboleda_simd::{self as simd, Aligned, LANES};
use rand::{Rng, RngExt};
use rand_distr::StandardNormal;

/// Rows of free slots, and entries from `leaves` on, are zero.
#[derive(Clone, Debug, Default)]
pub(crate) struct Factor {
    /// One over a leaf's prior variance.
    pub precision: f64,
    leaves: usize,
    stride: usize,
    rows: Aligned<f64>,
    mean: Aligned<f64>,
    vector: Aligned<f64>,
    products: Aligned<f64>,
    axes: Aligned<f64>,
}

/// Moves a square matrix into the corner of a larger one.
pub(crate) fn widen(matrix: &mut Aligned<f64>, from: usize, to: usize) {
    let mut wider = Aligned::zeros(to * to);
    for row in 0..from {
        wider[row * to..][..from].copy_from_slice(&matrix[row * from..][..from]);
    }
    *matrix = wider;
}

impl Factor {
    /// Removes all leaves, which are in the first `slots`.
    pub fn clear(&mut self, slots: usize) {
        self.rows[..slots * self.stride].fill(0.0);
        self.mean.fill(0.0);
        self.leaves = 0;
    }

    /// Makes room for `capacity` slots, a multiple of [`LANES`].
    pub fn reserve(&mut self, capacity: usize) {
        widen(&mut self.rows, self.stride, capacity);
        for vector in [&mut self.mean, &mut self.vector, &mut self.products] {
            vector.resize(capacity);
        }
        self.stride = capacity;
    }

    /// The length of a projection.
    pub fn width(&self) -> usize {
        self.leaves.next_multiple_of(LANES)
    }

    /// Projects a set of rows, given its overlap with each slot, and returns the part of its sum
    /// that the leaves explain. The inner product of two projections is the part of the overlap of
    /// the two sets that the leaves explain.
    #[inline]
    pub fn project(&self, overlaps: &[f64], projection: &mut [f64]) -> f64 {
        simd::combine_rows(projection, &self.rows, self.stride, overlaps);
        simd::dot(projection, &self.mean)
    }

    /// Puts a leaf in a free slot: one more step of Gram and Schmidt.
    pub fn add(&mut self, slot: usize, overlaps: &[f64], weight: f64, sum: f64) {
        let (width, new) = (self.width(), self.leaves);
        let (projection, products) =
            (&mut self.vector[..width], &mut self.products[..overlaps.len()]);
        simd::combine_rows(projection, &self.rows, self.stride, overlaps);
        let unexplained = (weight - simd::dot(projection, projection)).max(0.0);
        let scale = (self.precision + unexplained).sqrt().recip();
        simd::dot_rows(products, &self.rows, self.stride, projection);
        products[slot] = -1.0;
        for (row, product) in self.rows.chunks_exact_mut(self.stride).zip(&*products) {
            row[new] = -scale * product;
        }
        self.mean[new] = scale * (sum - simd::dot(projection, &self.mean));
        self.leaves += 1;
    }

    /// What the last [`add`](Self::add), at `slot`, did to the log likelihood with all leaves integrated out.
    pub fn gain_of_last(&self, slot: usize) -> f64 {
        let last = self.leaves - 1;
        let (sd, score) = (self.rows[slot * self.stride + last], self.mean[last]);
        0.5 * (score * score + (sd * sd * self.precision).ln())
    }

    /// Drops the last axis from the first `slots`, which takes back the last [`add`](Self::add).
    pub fn undo(&mut self, slots: usize) {
        self.leaves -= 1;
        self.rows.chunks_exact_mut(self.stride).take(slots).for_each(|row| row[self.leaves] = 0.0);
        self.mean[self.leaves] = 0.0;
    }

    /// What [removing](Self::remove) these `slots` would do to that log likelihood. It is the log of
    /// their posterior density at zero over their prior's (Dickey 1971).
    pub fn gain_of_removing(&mut self, slots: &[usize]) -> f64 {
        let (width, mut twice) = (self.width(), 0.0);
        self.axes.resize(slots.len() * width);
        for (done, slot) in slots.iter().enumerate() {
            let (earlier, axis) = self.axes[..(done + 1) * width].split_at_mut(done * width);
            axis.copy_from_slice(&self.rows[slot * self.stride..][..width]);
            for earlier in earlier.chunks(width) {
                simd::add_scaled(axis, -simd::dot(axis, earlier), earlier);
            }
            let variance = simd::dot(axis, axis);
            let scale = variance.sqrt().recip();
            axis.iter_mut().for_each(|entry| *entry *= scale);
            twice -= simd::dot(axis, &self.mean).powi(2) + (variance * self.precision).ln();
        }
        0.5 * twice
    }

    /// Frees one of the first `slots`, which conditions on its leaf being zero: a reflection turns
    /// its row onto the last axis, and that axis is dropped.
    pub fn remove(&mut self, slot: usize, slots: usize) {
        let (width, last) = (self.width(), self.leaves - 1);
        let (normal, products) = (&mut self.vector[..width], &mut self.products[..slots]);
        let row = &mut self.rows[slot * self.stride..][..width];
        normal.copy_from_slice(row);
        row.fill(0.0);
        let length = simd::dot(normal, normal).sqrt().copysign(normal[last]);
        normal[last] += length;
        let scale = -(length * normal[last]).recip();
        simd::dot_rows(products, &self.rows, self.stride, normal);
        let along_mean = simd::dot(normal, &self.mean);
        normal.iter_mut().for_each(|entry| *entry *= scale);
        simd::add_outer(&mut self.rows, self.stride, products, normal);
        simd::add_scaled(&mut self.mean[..width], along_mean, normal);
        self.undo(slots);
    }

    /// Draws the value of each slot, `spread` times as far from its mean as the posterior has it.
    pub fn draw(&mut self, values: &mut [f64], spread: f64, rng: &mut impl Rng) {
        let width = self.width();
        self.vector.copy_from_slice(&self.mean);
        for entry in &mut self.vector[..self.leaves] {
            *entry += spread * rng.sample::<f64, _>(StandardNormal);
        }
        simd::dot_rows(values, &self.rows, self.stride, &self.vector[..width]);
    }
}
