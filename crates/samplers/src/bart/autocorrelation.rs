//! How many steps a forest takes to forget itself, by the means of batches of steps.

use crate::moments::Moments;

const BATCH: usize = 20;
const FEWEST_BATCHES: usize = 4;
const MOST_ROWS: usize = 256;

pub(super) struct Autocorrelation {
    /// Evenly spaced rows stand for all.
    spacing: usize,
    values: Vec<f64>,
    batch: Vec<f64>,
    steps: Moments,
    batches: Moments,
}

impl Autocorrelation {
    pub fn new(len: usize) -> Self {
        let spacing = len.div_ceil(MOST_ROWS);
        let rows = len.div_ceil(spacing);
        Self { spacing, values: vec![0.0; rows], batch: vec![0.0; rows], steps: Moments::new(rows), batches: Moments::new(rows) }
    }

    pub fn observe(&mut self, forest: &[f64]) {
        for ((value, batch), &now) in self.values.iter_mut().zip(&mut self.batch).zip(forest.iter().step_by(self.spacing)) {
            (*value, *batch) = (now, *batch + now / BATCH as f64);
        }
        self.steps.add(&self.values);
        if self.steps.count().is_multiple_of(BATCH) {
            self.batches.add(&self.batch);
            self.batch.fill(0.0);
        }
    }

    /// The autocorrelation time in steps, unless there were too few: a root mean square over rows,
    /// in which the slow ones count most.
    pub fn time(&self) -> Option<f64> {
        let shares = self.batches.variances().zip(self.steps.variances()).map(|(between, total)| (between / total).min(1.0));
        let share = (shares.map(|share| share * share).sum::<f64>() / self.values.len() as f64).sqrt();
        // The share of the variance that lies between batches is about time / BATCH, but levels off at 1.
        (self.batches.count() >= FEWEST_BATCHES).then(|| BATCH as f64 * share / (1.0 - share))
    }
}
