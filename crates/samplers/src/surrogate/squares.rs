//! How far some values lie from the mean of their normal prior.

/// The sum of the squares of `count` values, in units of their prior.
#[derive(Clone, Copy, Default)]
pub(crate) struct Squares {
    pub sum: f64,
    pub count: usize,
}

impl Squares {
    pub fn with(self, scores: impl Iterator<Item = f64>) -> Self {
        scores.fold(self, |Self { sum, count }, z| Self { sum: sum + z * z, count: count + 1 })
    }
}
