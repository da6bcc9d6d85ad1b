//! Per-row values in the places that an [`Arrangement`] gives the rows.

use super::arrangement::Arrangement;
use super::workers::Workers;
use arboleda_simd::{Aligned, WORD};

pub(crate) struct Layout {
    /// The place of each row; empty if they are in order.
    pub row_places: Vec<u32>,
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
        Self { row_places: arrangement.places, rows, weights, half_weights, workers }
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

    /// Copies values by row to their places, output by output.
    pub fn scatter(&self, by_row: &[f64], by_place: &mut [f64]) {
        for (from, to) in by_row.chunks(self.rows).zip(by_place.chunks_mut(self.places())) {
            if self.row_places.is_empty() {
                to[..self.rows].copy_from_slice(from);
            }
            self.row_places
                .iter()
                .zip(from)
                .for_each(|(&place, &value)| to[place as usize] = value);
        }
    }

    /// Writes by row the `center` of each output plus the sum of the trees, `fit`.
    pub fn forest_values(&self, fit: &[f64], center: &[f64], values: &mut [f64]) {
        self.gather(fit, values);
        for (values, &center) in values.chunks_mut(self.rows).zip(center) {
            values.iter_mut().for_each(|value| *value += center);
        }
    }

    /// Copies values by place to their rows, output by output.
    pub fn gather(&self, by_place: &[f64], by_row: &mut [f64]) {
        for (from, to) in by_place.chunks(self.places()).zip(by_row.chunks_mut(self.rows)) {
            if self.row_places.is_empty() {
                to.copy_from_slice(&from[..self.rows]);
                continue;
            }
            self.workers.update(to, |word, to| {
                let places = self.row_places[word * WORD..].iter();
                places.zip(to).for_each(|(&place, value)| *value = from[place as usize]);
            });
        }
    }
}
