//! Per-row values in the places that an [`Arrangement`] gives the rows.

use super::arrangement::Arrangement;
use super::workers::Workers;
use arboleda_simd::{self as simd, Aligned, WORD};

pub(crate) struct Layout {
    /// The place of each row; empty if they are in order.
    pub row_places: Vec<u32>,
    /// The row in each place, or past the last; and the places that hold one.
    place_rows: Vec<u32>,
    all: Vec<u64>,
    pub rows: usize,
    /// The weight of each row of a word, and half of it in single precision.
    pub weights: Aligned<f64>,
    pub half_weights: Vec<f32>,
    pub workers: Workers,
}

fn halves(weights: &[f64]) -> Vec<f32> {
    weights.iter().map(|weight| (0.5 * weight) as f32).collect()
}

impl Layout {
    pub fn new(arrangement: Arrangement, rows: usize, workers: Workers) -> Self {
        let (weights, half_weights) =
            (arrangement.weights[..].into(), halves(&arrangement.weights));
        let (row_places, mut all) = (arrangement.places, vec![0; arrangement.weights.len()]);
        let mut place_rows =
            vec![u32::MAX; if row_places.is_empty() { 0 } else { all.len() * WORD }];
        row_places.iter().zip(0..).for_each(|(&place, row)| place_rows[place as usize] = row);
        for row in 0..rows {
            let place = row_places.get(row).map_or(row, |&place| place as usize);
            all[place / WORD] |= 1 << (place % WORD);
        }
        Self { row_places, place_rows, all, rows, weights, half_weights, workers }
    }

    pub fn arrangement(&self) -> Arrangement {
        Arrangement { places: self.row_places.clone(), weights: self.weights.to_vec() }
    }

    /// Exchanges the words' weights for `others`.
    pub fn exchange_weights(&mut self, others: &mut Aligned<f64>) {
        std::mem::swap(&mut self.weights, others);
        self.half_weights = halves(&self.weights);
    }

    pub fn words(&self) -> usize {
        self.weights.len()
    }

    /// The length of an output's values by place, padding included.
    pub fn places(&self) -> usize {
        self.words() * WORD
    }

    pub fn place(&self, row: usize) -> usize {
        self.row_places.get(row).map_or(row, |&place| place as usize)
    }

    /// Copies values by row to their places, output by output, with zeros for padding.
    pub fn scatter(&self, by_row: &[f64], by_place: &mut [f64]) {
        for (from, to) in by_row.chunks(self.rows).zip(by_place.chunks_mut(self.places())) {
            self.pick(from, &self.place_rows, to, |to, value| *to = value);
        }
    }

    /// Adds one output's values by row to those by place.
    pub fn add_at_places(&self, by_row: &[f64], by_place: &mut [f64]) {
        self.pick(&by_row[..self.rows], &self.place_rows, by_place, |to, value| *to += value);
    }

    /// Adds an `amount` to one output's values by place, in every row.
    pub fn raise(&self, by_place: &mut [f64], amount: f64) {
        self.workers
            .update(by_place, |word, values| simd::masked_add(values, &self.all[word..], amount));
    }

    /// Writes by row the `center` of each output plus the sum of the trees, `fit`.
    pub fn forest_values(&self, fit: &[f64], center: &[f64], values: &mut [f64]) {
        let outputs = fit.chunks(self.places()).zip(values.chunks_mut(self.rows));
        for ((from, to), &center) in outputs.zip(center) {
            self.pick(from, &self.row_places, to, move |to, value| *to = value + center);
        }
    }

    /// Copies values by place to their rows, output by output.
    pub fn gather(&self, by_place: &[f64], by_row: &mut [f64]) {
        for (from, to) in by_place.chunks(self.places()).zip(by_row.chunks_mut(self.rows)) {
            self.pick(from, &self.row_places, to, |to, value| *to = value);
        }
    }

    /// Sets each of `out`, which is by output and row, to `f` of its output's `center` and its entries in both `parts`.
    #[inline]
    pub fn combine(
        &self,
        out: &mut [f64],
        center: &[f64],
        parts: [&[f64]; 2],
        f: impl Fn(f64, f64, f64) -> f64 + Copy + Sync,
    ) {
        for ((output, out), &center) in out.chunks_mut(self.rows).enumerate().zip(center) {
            let parts = parts.map(|all| &all[output * self.rows..]);
            self.workers.combine(out, parts, move |_, a, b| f(center, a, b));
        }
    }

    /// Hands each entry of `to` the one of `from` at its position in `sources`, or 0 if there is none.
    /// With no sources, they are in order.
    #[inline]
    fn pick(
        &self,
        from: &[f64],
        sources: &[u32],
        to: &mut [f64],
        take: impl Fn(&mut f64, f64) + Sync,
    ) {
        self.workers.update(to, |word, to| {
            if sources.is_empty() {
                let (own, padding) = to.split_at_mut(to.len().min(from.len() - word * WORD));
                own.iter_mut().zip(&from[word * WORD..]).for_each(|(to, &value)| take(to, value));
                return padding.iter_mut().for_each(|to| take(to, 0.0));
            }
            for (to, &source) in to.iter_mut().zip(&sources[word * WORD..]) {
                take(to, from.get(source as usize).copied().unwrap_or_default());
            }
        });
    }
}
