//! Telling a response that takes few values because it has no noise from one that was rounded.

/// Evenly spaced rows stand for more than this many.
const MOST_ROWS: usize = 2000;
/// A leaf of a single row would fit noise too.
const SMALLEST_LEAF: usize = 2;
/// The most splits that are tried.
const MOST_SPLITS: usize = 100;

/// Whether a small greedy tree on the `predictors` gives every row exactly its one of `classes`.
pub(super) fn reproduces(predictors: &[&[f64]], classes: &[u32]) -> bool {
    let rows = (0..classes.len()).step_by(classes.len().div_ceil(MOST_ROWS));
    let mut open = vec![rows.collect::<Vec<_>>()];
    for _ in 0..MOST_SPLITS {
        open.retain(|rows| rows.iter().any(|&row| classes[row] != classes[rows[0]]));
        let Some(rows) = open.pop() else { return true };
        let splits = predictors.iter().filter_map(|values| best_split(values, classes, &rows));
        let Some((_, sides)) = splits.max_by(|a, b| a.0.total_cmp(&b.0)) else { return false };
        open.extend(sides);
    }
    false
}

/// The cut in `values` that explains most of the squares of the classes: how much, and its two sides.
fn best_split(values: &[f64], classes: &[u32], rows: &[usize]) -> Option<(f64, [Vec<usize>; 2])> {
    let mut rows = rows.to_vec();
    rows.sort_by(|&a, &b| values[a].total_cmp(&values[b]));
    let total: f64 = rows.iter().map(|&row| f64::from(classes[row])).sum();
    let (mut below, mut best) = (0.0, None);
    for cut in 1..rows.len() {
        below += f64::from(classes[rows[cut - 1]]);
        let explained =
            below * below / cut as f64 + (total - below).powi(2) / (rows.len() - cut) as f64;
        if cut.min(rows.len() - cut) >= SMALLEST_LEAF
            && values[rows[cut - 1]].to_bits() != values[rows[cut]].to_bits()
            && best.is_none_or(|(most, _)| explained > most)
        {
            best = Some((explained, cut));
        }
    }
    best.map(|(explained, cut)| (explained, [rows.split_off(cut), rows]))
}
