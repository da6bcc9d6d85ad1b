//! How often predictions put two rows in the right order: the area under the ROC curve for classes,
//! and Harrell's C for times.

use super::Statistic;

/// A row whose truth lies from `bounds[0]` to `bounds[1]`. Two rows can be compared if those do not meet.
#[derive(Clone, Copy)]
pub(super) struct Ranked {
    pub bounds: [f64; 2],
    pub prediction: f64,
    pub weight: f64,
}

/// Running totals by rank, as a Fenwick tree.
struct Totals(Vec<f64>);

impl Totals {
    fn add(&mut self, rank: usize, weight: f64) {
        let mut at = rank;
        while at < self.0.len() {
            self.0[at] += weight;
            at |= at + 1;
        }
    }

    fn below(&self, rank: usize) -> f64 {
        let ends = std::iter::successors(Some(rank), |&end| Some(end & end.wrapping_sub(1)));
        ends.take_while(|&end| end > 0).map(|end| self.0[end - 1]).sum()
    }
}

/// For each row, the weight of the rows that are surely lower, and of those among them that are
/// predicted lower. A tie counts half.
fn lower_rows(rows: &[Ranked]) -> Vec<[f64; 2]> {
    let by = |key: fn(&Ranked) -> f64| {
        let mut order = Vec::from_iter(0..rows.len());
        order.sort_unstable_by(|&a, &b| key(&rows[a]).total_cmp(&key(&rows[b])));
        order
    };
    let sorted = by(|row| row.prediction);
    let rank =
        |row: &Ranked| sorted.partition_point(|&other| rows[other].prediction < row.prediction);
    let (mut totals, mut found) = (Totals(vec![0.0; rows.len()]), vec![[0.0; 2]; rows.len()]);
    let mut ending = by(|row| row.bounds[1]).into_iter().map(|at| &rows[at]).peekable();
    for at in by(|row| row.bounds[0]) {
        while let Some(lower) = ending.next_if(|lower| lower.bounds[1] < rows[at].bounds[0]) {
            totals.add(rank(lower), lower.weight);
        }
        let own = rank(&rows[at]);
        found[at] = [totals.below(rows.len()), totals.below(own).midpoint(totals.below(own + 1))];
    }
    found
}

/// `None` if no two rows can be compared.
pub(super) fn concordance(rows: &[Ranked]) -> Option<Statistic> {
    let mirror = |row: &Ranked| Ranked {
        bounds: [-row.bounds[1], -row.bounds[0]],
        prediction: -row.prediction,
        ..*row
    };
    let (lower, higher) = (lower_rows(rows), lower_rows(&Vec::from_iter(rows.iter().map(mirror))));
    let [pairs, right] = [0, 1]
        .map(|k| rows.iter().zip(&lower).map(|(row, lower)| row.weight * lower[k]).sum::<f64>());
    let value = right / pairs;
    let influence = |(lower, higher): (&[f64; 2], &[f64; 2])| {
        (lower[1] + higher[1] - value * (lower[0] + higher[0])) / pairs
    };
    (pairs > 0.0).then(|| Statistic {
        value,
        influences: lower.iter().zip(&higher).map(influence).collect(),
    })
}
