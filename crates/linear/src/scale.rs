//! Where some values lie, and how much they vary.

/// A typical value and a typical variation.
#[derive(Clone, Copy, Debug)]
pub struct Scale {
    /// The typical value.
    pub location: f64,
    /// The typical variation.
    pub unit: f64,
}

impl Scale {
    /// For a logarithm or a logit, on which effects are of the order of one.
    pub fn around(location: f64) -> Self {
        Self { location, unit: 1.0 }
    }

    /// The mean and the standard deviation, which is exactly 0 for a constant.
    pub fn of(values: &[f64]) -> Self {
        let (count, first) = (values.len() as f64, values.first().copied().unwrap_or_default());
        let location = first + values.iter().map(|value| (value - first) / count).sum::<f64>();
        let deviations = values.iter().map(|value| value - location);
        Self { location, unit: norm(deviations) / (count - 1.0).max(1.0).sqrt() }
    }

    /// Zero and the root mean square, for values that are not to be centred.
    pub fn about_zero(values: &[f64]) -> Self {
        Self { location: 0.0, unit: norm(values.iter().copied()) / (values.len() as f64).sqrt() }
    }
}

/// The Euclidean norm, whose squares neither overflow nor vanish.
fn norm(values: impl Iterator<Item = f64> + Clone) -> f64 {
    let largest = values.clone().map(f64::abs).fold(0.0, f64::max);
    if largest == 0.0 {
        return 0.0;
    }
    largest * values.map(|value| (value / largest).powi(2)).sum::<f64>().sqrt()
}
