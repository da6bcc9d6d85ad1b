//! The pictures, and the few summaries that several of them draw.

mod changes;
mod convergence;
#[cfg(feature = "descent")]
pub mod descent;
mod effects;
mod forecast;
mod loo;
#[cfg(feature = "descent")]
mod planes;
mod predictive;
mod ranking;

use crate::draw::{Point, Span};

/// The entry in a legend for intervals that hold this probability.
fn hdi_key(probability: f64) -> String {
    format!("{} HDI", arboleda_diagnostics::percentage(probability))
}

/// At most `most` indices below `count`, evenly spread.
fn spread(count: usize, most: usize) -> impl Iterator<Item = usize> {
    let kept = count.min(most);
    (0..kept).map(move |k| k * count / kept)
}

/// The values in ascending order, without NaN.
fn sorted(values: impl IntoIterator<Item = f64>) -> Vec<f64> {
    let mut values: Vec<f64> = values.into_iter().filter(|value| !value.is_nan()).collect();
    values.sort_unstable_by(f64::total_cmp);
    values
}

/// The staircase of the share of the `sorted` values at or below each position in `span`.
fn ecdf(sorted: &[f64], span: Span) -> Vec<Point> {
    if sorted.is_empty() {
        return Vec::new();
    }
    let share = |count: usize| count as f64 / sorted.len() as f64;
    let first = sorted.partition_point(|&value| value < span.low);
    let last = sorted.partition_point(|&value| value <= span.high);
    let steps = (first..last).flat_map(|k| [(sorted[k], share(k)), (sorted[k], share(k + 1))]);
    [(span.low, share(first))].into_iter().chain(steps).chain([(span.high, share(last))]).collect()
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn an_ecdf_counts_values_beyond_its_span() {
        let values = sorted([f64::INFINITY, 2.0, f64::NAN, -9.0, 1.0]);
        let steps = ecdf(&values, Span { low: 0.0, high: 3.0 });
        assert_eq!(
            steps,
            [(0.0, 0.25), (1.0, 0.25), (1.0, 0.5), (2.0, 0.5), (2.0, 0.75), (3.0, 0.75)]
        );
    }
}
