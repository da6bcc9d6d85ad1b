//! Rows that are copies of each other, rather than repeated measurements.
//!
//! Two rows with the same predictors and response say that there is no noise. Trees can pass through
//! every point, and then each such pair raises the likelihood without limit as `sigma` falls.

use super::rounding::{Values, explained};
use crate::terms::Terms;
use std::cmp::Reverse;
use std::collections::HashSet;
use std::hash::{BuildHasher, BuildHasherDefault, DefaultHasher};

/// With this many rows for each setting of the predictors, repeats are the design of the table,
const DESIGNED_REPEATS: usize = 4;
/// unless there are more settings than this, nearly all with a response of their own.
const DESIGNED_SETTINGS: usize = 30;
const NEARLY_ALL: f64 = 0.9;
/// Rows that differ in a column need stronger evidence: so many pairs, whose responses are so rarely equal by chance.
const FEWEST_NEAR_COPIES: usize = 3;
const RARE_TIES: f64 = 0.05;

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

/// A hash of each cell. Those of a row combine into its key by exclusive or, so that a column can be taken out again.
fn hashes(column: usize, values: &[f64]) -> impl Iterator<Item = u64> {
    let hasher = BuildHasherDefault::<DefaultHasher>::new();
    // Adding zero turns -0 into 0.
    values.iter().map(move |value| hasher.hash_one((column, (value + 0.0).to_bits())))
}

impl Copies {
    /// There are copies if rows with the same predictors agree in the `response` more than halfway
    /// from chance to always. Then all such rows are discounted, whether or not they agree, so
    /// that the choice cannot bias the fit.
    ///
    /// Copies may differ in an id, a time stamp or a batch, since trees need never cut between them.
    pub fn find(response: &[f64], terms: &Terms<'_>) -> Self {
        let classes = Values::new(response, &explained(response, terms)).classes;
        let mut sorted = classes.clone();
        sorted.sort_unstable();
        let chance = agreement(&sorted);
        sorted.dedup();
        if chance == 0.0 {
            return Self::default();
        }
        let mut columns = terms.all_values();
        columns.retain(|values| !is_identifier(values));
        let mut keys = vec![0; classes.len()];
        for (column, values) in columns.iter().enumerate() {
            keys.iter_mut().zip(hashes(column, values)).for_each(|(key, hash)| *key ^= hash);
        }

        let exact = Some(Self::among(keys.iter().copied(), &classes, true))
            .filter(|(_, agreed)| *agreed > 0.5 * (1.0 + chance));
        let near = columns.iter().enumerate().filter(|_| chance < RARE_TIES);
        let near = near.map(|(column, values)| {
            let keys = keys.iter().zip(hashes(column, values)).map(|(key, hash)| key ^ hash);
            Self::among(keys, &classes, false)
        });
        let near = near
            .filter(|(copies, agreed)| copies.count >= FEWEST_NEAR_COPIES && *agreed > NEARLY_ALL);
        let is_designed = |copies: &Self| {
            let settings = classes.len() - copies.count;
            DESIGNED_REPEATS * settings <= classes.len()
                && (settings <= DESIGNED_SETTINGS
                    || (sorted.len() as f64) < NEARLY_ALL * settings as f64)
        };
        let found = exact.into_iter().chain(near).map(|(copies, _)| copies);
        let most = found.filter(|copies| !is_designed(copies));
        most.min_by_key(|copies| Reverse(copies.count)).unwrap_or_default()
    }

    /// Takes rows with equal `keys` for copies, and gives the share of them that agree in their `classes`.
    fn among(keys: impl Iterator<Item = u64>, classes: &[u32], are_exact: bool) -> (Self, f64) {
        let mut rows: Vec<_> =
            keys.zip(classes).enumerate().map(|(row, (key, &class))| (key, class, row)).collect();
        rows.sort_unstable();
        let (mut copies, mut agreed) = (Self::default(), 0.0);
        for alike in rows.chunk_by(|a, b| a.0 == b.0).filter(|alike| alike.len() > 1) {
            let agreement =
                agreement(&alike.iter().map(|&(_, class, _)| class).collect::<Vec<_>>());
            copies.count += alike.len() - 1;
            agreed += agreement * (alike.len() - 1) as f64;
            // Of identical rows, the first alone gives the same likelihood and is quicker to sample.
            let (kept, weight) = match are_exact && agreement == 1.0 {
                true => (1, 0.0),
                false => (0, (alike.len() as f64).recip()),
            };
            copies.discounts.extend(alike[kept..].iter().map(|&(.., row)| (row, weight)));
        }
        copies.discounts.sort_unstable_by_key(|&(row, _)| row);
        let share = agreed / copies.count.max(1) as f64;
        (copies, share)
    }
}
