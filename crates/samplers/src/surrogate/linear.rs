//! Coefficients beside a forest, integrated out together with a block's leaves.
//!
//! Trees and group effects can explain the same thing, and then neither moves while the other is
//! held. Each row has one coefficient, so given the trees the coefficients are independent. A set of
//! rows has a *loading* on each, and integrating them out lowers the overlap of two sets by the
//! inner product of their loadings.

use super::gaussian::Surrogate;
use super::layout::Layout;
use arboleda_model::LinearTerm;
use arboleda_simd::{self as simd, LANES, WORD};
use rand::{Rng, RngExt};
use rand_distr::StandardNormal;

pub(crate) struct Linear {
    start: usize,
    priors: Vec<(f64, f64)>,
    /// The coefficients, less their prior means.
    pub values: Vec<f64>,
    /// By place.
    groups: Vec<u32>,
    slopes: Vec<f64>,
    loadings: Vec<f64>,
    /// Each coefficient's standard deviation given the trees, and its mean without the block in those units.
    sds: Vec<f64>,
    means: Vec<f64>,
}

impl Linear {
    pub fn new(term: LinearTerm, parameters: &[f64], layout: &Layout) -> Self {
        let (mut groups, mut slopes) = (vec![0; layout.places()], vec![0.0; layout.places()]);
        layout.scatter(&term.slopes, &mut slopes);
        term.groups.iter().enumerate().for_each(|(row, &group)| groups[layout.place(row)] = group);
        let values = parameters[term.start..]
            .iter()
            .zip(&term.priors)
            .map(|(value, (mean, _))| value - mean);
        let zeros = vec![0.0; term.priors.len()];
        Self {
            start: term.start,
            values: values.collect(),
            priors: term.priors,
            groups,
            loadings: slopes.clone(),
            slopes,
            sds: zeros.clone(),
            means: zeros,
        }
    }

    pub fn store(&self, parameters: &mut [f64]) {
        for ((parameter, value), (mean, _)) in
            parameters[self.start..].iter_mut().zip(&self.values).zip(&self.priors)
        {
            *parameter = mean + value;
        }
    }

    /// Some `values` of the coefficients, in units of their prior.
    pub fn scores(&self, values: &[f64]) -> impl Iterator<Item = f64> {
        values.iter().zip(&self.priors).map(|(value, (_, sd))| value / sd)
    }

    /// The length of a set's loadings.
    pub fn width(&self) -> usize {
        self.values.len().next_multiple_of(LANES)
    }

    /// Adds `sign` times the term to `fit`.
    pub fn add_to(&self, fit: &mut [f64], sign: f64) {
        for ((fit, slope), &group) in fit.iter_mut().zip(&self.slopes).zip(&self.groups) {
            *fit += sign * slope * self.values[group as usize];
        }
    }

    /// Takes out of `residuals`, which leave out the term, what the coefficients explain.
    pub fn integrate(&mut self, surrogate: &Surrogate, residuals: &mut [f64]) {
        let scale = surrogate.whitening.from_outputs[0];
        self.sds
            .iter_mut()
            .zip(&self.priors)
            .for_each(|(precision, (_, sd))| *precision = sd.powi(-2));
        self.means.fill(0.0);
        for (place, &group) in self.groups.iter().enumerate() {
            let slope = scale * self.slopes[place];
            self.loadings[place] = surrogate.weights[place] * slope;
            self.sds[group as usize] += self.loadings[place] * slope;
            self.means[group as usize] += residuals[place] * slope;
        }
        for (sd, mean) in self.sds.iter_mut().zip(&mut self.means) {
            *sd = sd.sqrt().recip();
            *mean *= *sd;
        }
        for ((loading, residual), &group) in
            self.loadings.iter_mut().zip(residuals).zip(&self.groups)
        {
            *loading *= self.sds[group as usize];
            *residual -= *loading * self.means[group as usize];
        }
    }

    /// Writes the loadings of a set of rows.
    pub fn load(&self, rows: &[u64], loadings: &mut [f64]) {
        loadings.fill(0.0);
        if self.values.len() == 1 {
            loadings[0] = simd::masked_sum(rows, &self.loadings);
            return;
        }
        for (word, mut rest) in rows.iter().copied().enumerate() {
            while rest != 0 {
                let place = word * WORD + rest.trailing_zeros() as usize;
                loadings[self.groups[place] as usize] += self.loadings[place];
                rest &= rest - 1;
            }
        }
    }

    /// Writes the loadings of a term that has these `shares` of the rows.
    pub fn load_shares(&self, shares: &[f32], layout: &Layout, loadings: &mut [f64]) {
        loadings.fill(0.0);
        for (row, &share) in shares[..layout.rows].iter().enumerate() {
            let place = layout.place(row);
            loadings[self.groups[place] as usize] += f64::from(share) * self.loadings[place];
        }
    }

    /// Draws the coefficients, given the loadings of the block's leaves and their values. They
    /// are `spread` times as far from their mean as the posterior has them.
    pub fn draw(&mut self, loadings: &[f64], leaves: &[f64], spread: f64, rng: &mut impl Rng) {
        let width = self.width();
        simd::combine_rows(&mut self.values, loadings, width, leaves);
        for ((value, mean), sd) in self.values.iter_mut().zip(&self.means).zip(&self.sds) {
            *value = sd * (mean - *value + spread * rng.sample::<f64, _>(StandardNormal));
        }
    }
}
