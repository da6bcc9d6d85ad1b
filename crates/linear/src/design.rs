//! Terms side by side, as an operator.

use crate::Term;
use arboleda_simd as simd;

/// Conjugate gradients stop when the squared gradient has fallen by this factor, or after this many
/// steps. A term may be a million times the noise, and must be fitted to within it.
const TOLERANCE: f64 = 1e-24;
const MOST_STEPS: usize = 200;

/// The columns of some terms, one after the other.
#[derive(Clone, Debug)]
pub struct Design<'t> {
    pub(crate) terms: Vec<&'t Term>,
    pub(crate) rows: usize,
    /// Whether a constant stands beside them, so that each is measured from its mean.
    pub(crate) is_centred: bool,
}

impl<'t> Design<'t> {
    /// The `terms` over this many rows, beside a constant if `is_centred`.
    pub fn new(terms: impl IntoIterator<Item = &'t Term>, rows: usize, is_centred: bool) -> Self {
        Self { terms: terms.into_iter().collect(), rows, is_centred }
    }

    /// The number of columns.
    pub fn width(&self) -> usize {
        self.terms.iter().map(|term| term.width()).sum()
    }

    /// Takes the mean out of `values` if there is a constant, and returns what it took.
    pub(crate) fn centre(&self, values: &mut [f64]) -> f64 {
        let mean = if self.is_centred { simd::sum(values) / self.rows as f64 } else { 0.0 };
        values.iter_mut().for_each(|value| *value -= mean);
        mean
    }

    /// The columns times `coefficients`.
    pub(crate) fn times(&self, mut coefficients: &[f64]) -> Vec<f64> {
        let mut sums = vec![0.0; self.rows];
        for term in &self.terms {
            let own;
            (own, coefficients) = coefficients.split_at(term.width());
            term.add_to(own, &mut sums);
        }
        self.centre(&mut sums);
        sums
    }

    /// The inner product of each column with `values`, which are centred as the columns are.
    pub(crate) fn products(&self, values: &[f64]) -> Vec<f64> {
        self.terms.iter().flat_map(|term| term.products(values)).collect()
    }

    /// The sum of the squares of each column, before centring.
    pub(crate) fn squares(&self) -> Vec<f64> {
        self.terms.iter().flat_map(|term| term.squares(self.rows)).collect()
    }

    /// The least-squares coefficients of centred `values`, by conjugate gradients on columns of
    /// unit length (Hestenes and Stiefel 1952). Collinear columns do no harm.
    pub(crate) fn solve(&self, values: &[f64]) -> Vec<f64> {
        let squares = self.squares();
        let (mut coefficients, mut residuals) = (vec![0.0; squares.len()], values.to_vec());
        let (mut direction, mut last) = (coefficients.clone(), f64::INFINITY);
        let negligible = TOLERANCE * simd::dot(values, values);
        for _ in 0..MOST_STEPS {
            let gradient = self.products(&residuals);
            let scaled = gradient.iter().zip(&squares);
            let scaled: Vec<_> =
                scaled.map(|(slope, sum)| slope / sum.max(f64::MIN_POSITIVE)).collect();
            let steepness = simd::dot(&gradient, &scaled);
            for (direction, scaled) in direction.iter_mut().zip(scaled) {
                *direction = scaled + steepness / last * *direction;
            }
            let change = self.times(&direction);
            let step = steepness / simd::dot(&change, &change);
            if steepness <= negligible || !step.is_finite() {
                break;
            }
            simd::add_scaled(&mut coefficients, step, &direction);
            simd::add_scaled(&mut residuals, -step, &change);
            last = steepness;
        }
        coefficients
    }
}
