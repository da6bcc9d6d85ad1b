//! Where the data put a parameter and how much it may vary, which the default priors follow.

/// A typical value and a typical variation, on the scale of the link.
#[derive(Clone, Copy, Debug)]
pub(crate) struct Scale {
    pub level: f64,
    pub unit: f64,
}

/// What the terms of a formula add up to.
#[derive(Clone, Copy, Debug)]
pub(crate) struct Target {
    pub scale: Scale,
    /// A low estimate of one row's Fisher information about it, in units of `scale`.
    pub information: f64,
}

impl Scale {
    /// For a logarithm or a logit, on which effects are of the order of one.
    pub fn around(level: f64) -> Self {
        Self { level, unit: 1.0 }
    }

    /// The mean and the standard deviation, which is exactly 0 for a constant.
    pub fn of(values: &[f64]) -> Self {
        let count = values.len() as f64;
        let level = values[0] + values.iter().map(|value| (value - values[0]) / count).sum::<f64>();
        Self {
            level,
            unit: norm(values.iter().map(|value| value - level)) / (count - 1.0).max(1.0).sqrt(),
        }
    }

    /// Zero and the root mean square, for a column that is not to be centred.
    pub fn about_zero(values: &[f64]) -> Self {
        Self { level: 0.0, unit: norm(values.iter().copied()) / (values.len() as f64).sqrt() }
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
