//! Rows that are copies of each other, rather than repeated measurements.
//!
//! Two rows with the same predictors and response say that there is no noise. Trees can pass through
//! every point, and then each such pair raises the likelihood without limit as `sigma` falls.

use super::rounding::{Values, explained};
use crate::terms::Terms;
use std::collections::HashSet;
use std::hash::{DefaultHasher, Hasher};

/// With this many rows for each setting of the predictors, repeats are the design of the table.
const DESIGNED_REPEATS: usize = 4;

#[derive(Default)]
pub(crate) struct Copies {
    /// The weights that make all rows with the same predictors count as one.
    pub discounts: Vec<(usize, f64)>,
    /// The rows that this takes away.
    pub count: usize,
}

/// The share of the pairs among some sorted `classes` that are equal.
fn agreement(classes: &[u32]) -> f64 {
    let pairs = |count: usize| count as f64 * (count as f64 - 1.0);
    classes.chunk_by(|a, b| a == b).map(|equal| pairs(equal.len())).sum::<f64>()
        / pairs(classes.len())
}

/// Whether each row has a whole number of its own.
fn is_identifier(values: &[f64]) -> bool {
    let mut seen = HashSet::new();
    values.iter().all(|value| value.fract() == 0.0 && seen.insert(value.to_bits()))
}

impl Copies {
    /// There are copies if rows with the same predictors agree in the `response` more than halfway
    /// from chance to always. Then all such rows are discounted, whether or not they agree, so
    /// that the choice cannot bias the fit.
    pub fn find(response: &[f64], terms: &Terms<'_>) -> Self {
        let mut classes = Values::new(response, &explained(response, terms)).classes;
        let mut columns = terms.all_values();
        // Copies may have been numbered apart, and trees need never cut between their numbers.
        columns.retain(|values| !is_identifier(values));
        let mut keys = vec![DefaultHasher::new(); classes.len()];
        for values in columns {
            // Adding zero turns -0 into 0.
            keys.iter_mut()
                .zip(&*values)
                .for_each(|(key, value)| key.write_u64((value + 0.0).to_bits()));
        }
        let mut rows: Vec<_> =
            (0..classes.len()).map(|row| (keys[row].finish(), classes[row], row)).collect();
        rows.sort_unstable();

        let (mut copies, mut agreed) = (Self::default(), 0.0);
        for alike in rows.chunk_by(|a, b| a.0 == b.0).filter(|alike| alike.len() > 1) {
            let agreement =
                agreement(&alike.iter().map(|&(_, class, _)| class).collect::<Vec<_>>());
            copies.count += alike.len() - 1;
            agreed += agreement * (alike.len() - 1) as f64;
            // Where all agree, the first alone gives the same likelihood and is quicker to sample.
            let (kept, weight) =
                if agreement == 1.0 { (1, 0.0) } else { (0, (alike.len() as f64).recip()) };
            copies.discounts.extend(alike[kept..].iter().map(|&(.., row)| (row, weight)));
        }
        copies.discounts.sort_unstable_by_key(|&(row, _)| row);
        classes.sort_unstable();
        let is_designed = DESIGNED_REPEATS * (rows.len() - copies.count) <= rows.len();
        let are_copies = agreed > 0.5 * (1.0 + agreement(&classes)) * copies.count as f64;
        if are_copies && !is_designed { copies } else { Self::default() }
    }
}
