//! Running means and variances of the entries of a vector (Welford's method).

use serde::{Deserialize, Serialize};

#[derive(Clone, Serialize, Deserialize)]
pub(crate) struct Moments {
    count: usize,
    means: Vec<f64>,
    squares: Vec<f64>,
}

impl Moments {
    pub fn new(len: usize) -> Self {
        Self { count: 0, means: vec![0.0; len], squares: vec![0.0; len] }
    }

    pub fn add(&mut self, values: &[f64]) {
        self.count += 1;
        let share = 1.0 / self.count as f64;
        for ((mean, squares), value) in self.means.iter_mut().zip(&mut self.squares).zip(values) {
            let before = value - *mean;
            *mean += before * share;
            *squares += before * (value - *mean);
        }
    }

    pub fn count(&self) -> usize {
        self.count
    }

    pub fn variances(&self) -> impl Iterator<Item = f64> {
        self.squares.iter().map(|squares| squares / (self.count.max(2) - 1) as f64)
    }
}
