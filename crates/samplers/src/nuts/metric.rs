//! Estimating a diagonal metric from a window of positions and gradients.
//!
//! For a normal density, the variance of a coordinate and one over the variance of its gradient
//! are its marginal and its conditional variance. Their geometric mean is exact from a handful of
//! points when coordinates are independent, and overstates the scale less inside a Gibbs cycle.

use crate::moments::Moments;
use serde::{Deserialize, Serialize};

const FEWEST_POINTS: usize = 4;

#[derive(Clone, Serialize, Deserialize)]
pub(super) struct MetricWindow {
    positions: Moments,
    gradients: Moments,
}

impl MetricWindow {
    pub fn new(dimension: usize) -> Self {
        Self { positions: Moments::new(dimension), gradients: Moments::new(dimension) }
    }

    pub fn add(&mut self, position: &[f64], gradient: &[f64]) {
        self.positions.add(position);
        self.gradients.add(gradient);
    }

    /// Updates the standard deviations `scales` and starts a new window, unless this one is still too short.
    pub fn close(&mut self, scales: &mut [f64]) -> bool {
        if self.positions.count() < FEWEST_POINTS {
            return false;
        }
        let window = std::mem::replace(self, Self::new(scales.len()));
        for ((scale, of_position), of_gradient) in
            scales.iter_mut().zip(window.positions.variances()).zip(window.gradients.variances())
        {
            // A constant gradient says nothing, and a coordinate that did not move says less.
            let estimates = [(of_position / of_gradient).sqrt(), of_position];
            *scale = estimates
                .into_iter()
                .find(|estimate| estimate.is_normal())
                .map_or(*scale, f64::sqrt);
        }
        true
    }
}
