//! The densities and gradients, as a user of nuts-rs would write them.

use ndarray::{Array2, ArrayView1, ArrayViewMut1};
use nuts_rs::{CpuLogpFunc, CpuMathError, HasDims, LogpError};
use std::collections::HashMap;

pub const EFFECTS: [f64; 8] = [28.0, 8.0, -3.0, 7.0, -1.0, 1.0, 18.0, 12.0];
pub const ERRORS: [f64; 8] = [15.0, 10.0, 16.0, 11.0, 9.0, 11.0, 10.0, 18.0];

#[derive(Debug)]
pub enum Problem {
    Logistic { x: Array2<f64>, y: Vec<f64> },
    EightSchools,
}

impl Problem {
    pub fn parameters(&self) -> usize {
        match self {
            Self::Logistic { x, .. } => x.ncols(),
            Self::EightSchools => 2 + EFFECTS.len(),
        }
    }
}

fn logistic(x: &Array2<f64>, y: &[f64], at: &[f64], gradient: &mut [f64]) -> f64 {
    let (slopes, mut gradient) = (ArrayView1::from(at), ArrayViewMut1::from(gradient));
    gradient.assign(&-&slopes);
    let mut total = -0.5 * slopes.dot(&slopes);
    for (row, &y) in x.rows().into_iter().zip(y) {
        let logit = row.dot(&slopes);
        let small = (-logit.abs()).exp();
        total += y * logit - logit.max(0.0) - small.ln_1p();
        gradient.scaled_add(y - if logit > 0.0 { 1.0 } else { small } / (1.0 + small), &row);
    }
    total
}

/// The parameters are mu, the log of tau, and the schools' standardised effects.
fn eight_schools(at: &[f64], gradient: &mut [f64]) -> f64 {
    let (mu, tau) = (at[0], at[1].exp());
    let cauchy = 1.0 + tau * tau / 25.0;
    let mut total = at[1] - cauchy.ln() - mu * mu / 50.0;
    (gradient[0], gradient[1]) = (-mu / 25.0, 2.0 / cauchy - 1.0);
    for (school, &z) in at[2..].iter().enumerate() {
        let error = EFFECTS[school] - mu - tau * z;
        let pull = error / ERRORS[school].powi(2);
        total -= 0.5 * (z * z + error * pull);
        gradient[0] += pull;
        gradient[1] += pull * tau * z;
        gradient[2 + school] = pull * tau - z;
    }
    total
}

#[derive(Debug, thiserror::Error)]
pub enum Never {}

impl LogpError for Never {
    fn is_recoverable(&self) -> bool {
        match *self {}
    }
}

impl HasDims for &Problem {
    fn dim_sizes(&self) -> HashMap<String, u64> {
        HashMap::from([("unconstrained_parameter".into(), self.parameters() as u64)])
    }
}

impl CpuLogpFunc for &Problem {
    type LogpError = Never;
    type ExpandedVector = Vec<f64>;
    type FlowParameters = ();

    fn dim(&self) -> usize {
        self.parameters()
    }

    fn logp(&mut self, at: &[f64], gradient: &mut [f64]) -> Result<f64, Never> {
        Ok(match self {
            Problem::Logistic { x, y } => logistic(x, y, at, gradient),
            Problem::EightSchools => eight_schools(at, gradient),
        })
    }

    fn expand_vector<R: rand::Rng + ?Sized>(
        &mut self,
        _: &mut R,
        at: &[f64],
    ) -> Result<Vec<f64>, CpuMathError> {
        Ok(at.to_vec())
    }
}
