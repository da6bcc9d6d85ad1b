//! The user's rows: checked, and read in other units without being copied.

use ndarray::{ArrayView1, ArrayView2};

use crate::Error;

/// Bounds the square factor of the data at 32 MB.
const MAX_PREDICTORS: usize = 2000;
/// Sums of squares of values up to this size are far from overflow.
const MAX_MAGNITUDE: f64 = 1e100;

fn is_usable(value: f64) -> bool {
    value.abs() <= MAX_MAGNITUDE
}

pub(crate) fn check_predictors(x: ArrayView2<f64>) -> Result<(), Error> {
    // A scan without branches is much faster than the search, which only bad data needs.
    if x.fold(true, |usable, &value| usable & is_usable(value)) {
        return Ok(());
    }
    let bad = x.indexed_iter().find(|&(_, &value)| !is_usable(value));
    bad.map_or(Ok(()), |((row, predictor), &value)| {
        Err(Error::BadPredictor { row: row + 1, predictor: predictor + 1, value })
    })
}

pub(crate) fn check(x: ArrayView2<f64>, y: ArrayView1<f64>) -> Result<(), Error> {
    if x.nrows() != y.len() {
        return Err(Error::RowCount { x: x.nrows(), y: y.len() });
    }
    if y.is_empty() {
        return Err(Error::NoRows);
    }
    if x.ncols() > MAX_PREDICTORS {
        return Err(Error::TooManyPredictors { found: x.ncols(), limit: MAX_PREDICTORS });
    }
    if let Some(row) = y.iter().position(|&value| !is_usable(value)) {
        return Err(Error::BadResponse { row: row + 1, value: y[row] });
    }
    check_predictors(x)
}

/// A change of units for each column of `[1, x, y]`: `(value - center) * gain`.
#[derive(Clone)]
pub(crate) struct Units {
    pub center: Vec<f64>,
    pub gain: Vec<f64>,
}

impl Units {
    /// The user's own units.
    pub fn raw(width: usize) -> Self {
        Self { center: vec![0.0; width], gain: vec![1.0; width] }
    }
}

/// Row-major predictors and their response.
#[derive(Clone, Copy)]
pub(crate) struct Data<'a> {
    pub x: &'a [f64],
    pub y: &'a [f64],
    pub predictors: usize,
}

impl Data<'_> {
    /// The length of a row `[1, x, y]`.
    pub fn width(&self) -> usize {
        self.predictors + 2
    }

    fn predictors_of(&self, row: usize) -> &[f64] {
        &self.x[row * self.predictors..][..self.predictors]
    }

    /// Writes `[1, x, y]` of one row, in `units`.
    #[inline]
    pub fn read(&self, row: usize, units: &Units, out: &mut [f64]) {
        let last = self.predictors + 1;
        let conversions = units.center[1..last].iter().zip(&units.gain[1..last]);
        let values = self.predictors_of(row).iter().zip(conversions);
        for (out, (value, (center, gain))) in out[1..last].iter_mut().zip(values) {
            *out = (value - center) * gain;
        }
        out[0] = 1.0;
        out[last] = (self.y[row] - units.center[last]) * units.gain[last];
    }

    /// Touches every cache line of `rows` in one tight loop, so that the misses overlap.
    pub fn prefetch(&self, rows: &[usize]) {
        let mut touched = 0;
        for &row in rows {
            let x = self.predictors_of(row);
            touched ^= self.y[row].to_bits() ^ x.last().map_or(0, |value| value.to_bits());
            for line in x.chunks(8) {
                touched ^= line[0].to_bits();
            }
        }
        std::hint::black_box(touched);
    }
}
