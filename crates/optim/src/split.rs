//! Which rows train the model, and which validate it.

use rand::Rng;
use rand::seq::SliceRandom;

use crate::Error;
use crate::data::{Data, Units};
use crate::vector::{add_scaled, dot};

/// A row that reaches less far in a direction, as a share of the columns' ranges, says nothing of it.
const NEGLIGIBLE_REACH: f64 = 1e-8;

/// The rows of each side, in ascending order.
pub(crate) struct Split {
    pub training: Vec<usize>,
    pub validation: Vec<usize>,
}

impl Split {
    /// Holds out this share of the rows.
    pub fn at_random(rows: usize, share: f64, rng: &mut impl Rng) -> Result<Self, Error> {
        let held_out = (share * rows as f64).round() as usize;
        let empty = |side| Err(Error::EmptySplit { share, rows, side });
        if held_out == rows {
            return empty("training");
        }
        if held_out == 0 && share > 0.0 {
            return empty("validation");
        }
        Ok(Self::holding_out(rand::seq::index::sample(rng, rows, held_out), rows))
    }

    /// A split whose training rows determine all that the whole table does. A validation row that
    /// is needed for that, such as the only one of a level, changes places with one that is not.
    pub fn determining(mut self, data: Data, rng: &mut impl Rng) -> Result<Self, Error> {
        self.training.shuffle(rng);
        let mut unknown = NullSpace::new(data);
        self.training.retain(|&row| !unknown.shrink(row));
        let held_out = self.validation.len();
        self.validation.retain(|&row| !unknown.shrink(row));
        let spare: Vec<_> =
            self.validation.into_iter().chain(self.training).take(held_out).collect();
        if spare.is_empty() {
            return Err(Error::NoSpareRows { rows: data.y.len() });
        }
        Ok(Self::holding_out(spare, data.y.len()))
    }

    fn holding_out(held_out: impl IntoIterator<Item = usize>, rows: usize) -> Self {
        let mut is_training = vec![true; rows];
        for row in held_out {
            is_training[row] = false;
        }
        let (training, validation) = (0..rows).partition(|&row| is_training[row]);
        Self { training, validation }
    }
}

/// The directions of theta that change no prediction for the rows seen so far.
struct NullSpace<'a> {
    data: Data<'a>,
    /// Those in which every predictor lies within ±1.
    units: Units,
    basis: Vec<Vec<f64>>,
}

impl<'a> NullSpace<'a> {
    fn new(data: Data<'a>) -> Self {
        let mut units = Units::raw(data.width());
        for (j, &first) in data.x[..data.predictors].iter().enumerate() {
            let column = data.x[j..].iter().step_by(data.predictors);
            let range = column.fold(0.0, |range, value| (value - first).abs().max(range));
            (units.center[j + 1], units.gain[j + 1]) = (first, 1.0 / range.max(f64::MIN_POSITIVE));
        }
        let size = data.predictors + 1;
        let axis = |j| (0..size).map(|k| f64::from(j == k)).collect();
        Self { data, units, basis: (0..size).map(axis).collect() }
    }

    /// Takes in a row by a step of Gaussian elimination, and says whether it settled a direction.
    fn shrink(&mut self, row: usize) -> bool {
        let mut values = vec![0.0; self.data.width()];
        self.data.read(row, &self.units, &mut values);
        values.pop();
        let mut reaches: Vec<_> = self.basis.iter().map(|along| dot(along, &values)).collect();
        let pivot = (0..reaches.len())
            .max_by(|&a, &b| reaches[a].abs().total_cmp(&reaches[b].abs()))
            .filter(|&pivot| reaches[pivot].abs() > NEGLIGIBLE_REACH);
        let Some(pivot) = pivot else {
            return false;
        };
        let (settled, reach) = (self.basis.swap_remove(pivot), reaches.swap_remove(pivot));
        for (direction, other) in self.basis.iter_mut().zip(reaches) {
            add_scaled(direction, -other / reach, &settled);
        }
        true
    }
}
