//! The gradient and curvature of the log density where tuning last saw the linear predictor.
//!
//! Both are averages over the predictor's spread, taken from gradients alone. So they exist for a
//! Laplace likelihood, which has no second derivative to speak of, and for any other graph.

use super::eigen::symmetrize;
use arboleda_model::Conditional;
use arboleda_simd as simd;
use serde::{Deserialize, Serialize};

/// Where the gradient is taken, in units of the spread.
const POINTS: [f64; 2] = [-1.0, 1.0];
/// A row's spread is pooled with this many steps' worth of all rows' spread.
const POOLED_STEPS: f64 = 3.0;

/// Per-row values go output by output.
#[derive(Clone, Serialize, Deserialize)]
pub(crate) struct Expansion {
    pub values: Vec<f64>,
    spreads: Vec<f64>,
    /// The scale of each output under the prior.
    scales: Vec<f64>,
    /// The results of [`measure`](Self::measure): the gradient, and the mean of the rows' matrices.
    pub gradient: Vec<f64>,
    pub curvature: Vec<f64>,
    /// Each row's curvature over the prior's, summed over outputs and averaged over `measurements`.
    row_curvatures: Vec<f64>,
    measurements: f64,
    /// The sum of the predictor's distances from the expansion point in this window, and of their squares.
    drift: Vec<f64>,
    squares: Vec<f64>,
    steps: f64,
    #[serde(skip)]
    scratch: [Vec<f64>; 3],
}

fn finite(value: f64) -> f64 {
    if value.abs() < 1e150 { value } else { 0.0 }
}

impl Expansion {
    pub fn new(predictor: &[f64], scales: &[f64]) -> Self {
        let (zeros, rows) = (vec![0.0; predictor.len()], predictor.len() / scales.len());
        Self {
            values: predictor.to_vec(),
            spreads: scales
                .iter()
                .flat_map(|scale| std::iter::repeat_n(0.25 * scale, rows))
                .collect(),
            scales: scales.to_vec(),
            gradient: zeros.clone(),
            curvature: vec![0.0; scales.len().pow(2)],
            row_curvatures: vec![0.0; rows],
            measurements: 0.0,
            drift: zeros.clone(),
            squares: zeros,
            steps: 0.0,
            scratch: Default::default(),
        }
    }

    fn make_room(&mut self) {
        self.scratch.iter_mut().for_each(|scratch| scratch.resize(self.values.len(), 0.0));
    }

    pub fn row_curvatures(&self) -> &[f64] {
        &self.row_curvatures
    }

    pub fn forget_curvatures(&mut self) {
        self.measurements = 0.0;
    }

    /// Notes where the predictor is. An output's distance from the expansion point is taken as the shift in
    /// it alone that would change its gradient as much, since outputs may wander together unseen.
    pub fn observe(&mut self, predictor: &[f64]) {
        let (outputs, rows) = (self.scales.len(), self.row_curvatures.len());
        self.make_room();
        let [distances, pulls, _] = &mut self.scratch;
        simd::zip(distances, predictor, &self.values, |now, point| now - point);
        simd::add_scaled(&mut self.drift, 1.0, distances);
        for (output, squares) in self.squares.chunks_mut(rows).enumerate() {
            let (curvature, pulls) =
                (&self.curvature[output * outputs..][..outputs], &mut pulls[..rows]);
            simd::combine_rows(pulls, distances, rows, curvature);
            let inverse = finite(curvature[output].recip());
            simd::update(squares, [pulls; 3], move |sum, pull, _, _| {
                sum + (pull * inverse).powi(2)
            });
        }
        self.steps += 1.0;
    }

    /// Moves to the mean of what it observed. The spread includes the length of that move.
    pub fn relocate(&mut self) {
        let (rows, steps) = (self.row_curvatures.len(), std::mem::take(&mut self.steps));
        simd::add_scaled(&mut self.values, steps.recip(), &self.drift);
        let outputs = self.spreads.chunks_mut(rows).zip(self.squares.chunks(rows));
        for ((spreads, squares), &scale) in outputs.zip(&self.scales) {
            let pooled = POOLED_STEPS * simd::sum(squares) / (steps * rows as f64);
            if pooled.is_normal() {
                // No row spreads further than its own likelihood allows, whatever the others do.
                simd::zip(spreads, squares, &self.row_curvatures, move |squares, curvature| {
                    ((squares + pooled) / (steps + POOLED_STEPS))
                        .min(scale * scale / curvature)
                        .sqrt()
                });
            }
        }
        self.drift.fill(0.0);
        self.squares.fill(0.0);
    }

    /// Measures `density`. If `damped`, no row's Newton step is longer than the prior's scale.
    pub fn measure(&mut self, density: &mut Conditional<'_>, damped: bool) {
        let (outputs, rows) = (self.scales.len(), self.row_curvatures.len());
        self.make_room();
        let [at, gradient, falls] = &mut self.scratch;
        let share = ((POINTS.len() * outputs) as f64).recip();
        self.measurements += 1.0;
        let fresh = self.measurements.recip();
        self.row_curvatures.iter_mut().for_each(|curvature| *curvature *= 1.0 - fresh);
        self.gradient.fill(0.0);
        at.copy_from_slice(&self.values);
        for (output, scale) in self.scales.iter().enumerate() {
            let own = output * rows..(output + 1) * rows;
            let (values, spreads) = (&self.values[own.clone()], &self.spreads[own.clone()]);
            falls.fill(0.0);
            for point in POINTS {
                simd::zip(&mut at[own.clone()], values, spreads, move |value, spread| {
                    value + point * spread
                });
                density.gradient(at, gradient);
                simd::update(&mut self.gradient, [gradient; 3], move |sum, slope, _, _| {
                    sum + share * finite(slope)
                });
                simd::update(falls, [gradient; 3], move |sum, slope, _, _| {
                    sum - point * finite(slope)
                });
            }
            at[own.clone()].copy_from_slice(values);

            for (other, falls) in falls.chunks_mut(rows).enumerate() {
                simd::update(falls, [spreads; 3], move |fall, spread, _, _| {
                    fall / (POINTS.len() as f64 * spread)
                });
                self.curvature[other * outputs + output] = simd::sum(falls) / rows as f64;
            }
            let damping = if damped { scale.recip() } else { 0.0 };
            let (clipped, slopes) = (&mut falls[own.clone()], &gradient[own]);
            simd::update(clipped, [slopes; 3], move |curvature, slope, _, _| {
                curvature.max(damping * finite(slope).abs())
            });
            simd::add_scaled(&mut self.row_curvatures, fresh * scale * scale, clipped);
            // Rows that curve the wrong way, as a Student t's outliers do, count only so far.
            let floor = if damped { 1.0 } else { 0.5 } * simd::sum(clipped) / rows as f64;
            let diagonal = &mut self.curvature[output * (outputs + 1)];
            *diagonal = diagonal.max(floor);
        }
        if outputs > 1 {
            symmetrize(&mut self.curvature, &self.scales);
        }
    }
}
