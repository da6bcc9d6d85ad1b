//! One update of theta, from all the rows, one row or a batch of them.

use rand::RngExt;
use rand::seq::SliceRandom;
use rand_xoshiro::Xoshiro256PlusPlus;

use crate::Method;
use crate::problem::Problem;
use crate::vector::{add_scaled, dot};

/// Rows drawn ahead of their use, so that memory fetches them together.
const LOOKAHEAD: usize = 64;

/// An endless supply of training rows in random order.
struct RowStream<'a> {
    problem: &'a Problem<'a>,
    rng: Xoshiro256PlusPlus,
    /// The rows of this epoch and how many are used; `None` draws with replacement.
    epoch: Option<(Vec<usize>, usize)>,
    /// `LOOKAHEAD` rows `[1, x, y]`, of which `used` are handed out.
    buffer: Vec<f64>,
    used: usize,
}

impl RowStream<'_> {
    #[inline]
    fn next(&mut self) -> &[f64] {
        if self.used == LOOKAHEAD {
            self.refill();
        }
        let width = self.problem.data.width();
        self.used += 1;
        &self.buffer[(self.used - 1) * width..][..width]
    }

    fn refill(&mut self) {
        let Problem { data, rows, units, .. } = self.problem;
        let drawn: [usize; LOOKAHEAD] = match &mut self.epoch {
            None => std::array::from_fn(|_| self.rng.random_range(0..rows.len())).map(|i| rows[i]),
            Some((order, used)) => std::array::from_fn(|_| {
                if *used == order.len() {
                    order.shuffle(&mut self.rng);
                    *used = 0;
                }
                *used += 1;
                order[*used - 1]
            }),
        };
        data.prefetch(&drawn);
        for (&row, out) in drawn.iter().zip(self.buffer.chunks_exact_mut(data.width())) {
            data.read(row, units, out);
        }
        self.used = 0;
    }
}

/// Moves theta down the gradient that a method gives.
pub(crate) struct Stepper<'a> {
    method: Method,
    rows: RowStream<'a>,
    gradient: Vec<f64>,
}

impl<'a> Stepper<'a> {
    pub fn new(problem: &'a Problem<'a>, method: Method, rng: Xoshiro256PlusPlus) -> Self {
        let width = problem.data.width();
        let epoch = matches!(method, Method::MiniBatch(_))
            .then(|| (problem.rows.clone(), problem.rows.len()));
        Self {
            method,
            rows: RowStream {
                problem,
                rng,
                epoch,
                buffer: vec![0.0; LOOKAHEAD * width],
                used: LOOKAHEAD,
            },
            gradient: vec![0.0; width],
        }
    }

    /// Updates theta in `weights = (theta, -1)`.
    #[inline]
    pub fn step(&mut self, weights: &mut [f64], rate: f64) {
        let (scale, direction) = match self.method {
            Method::Batch => {
                let training = &self.rows.problem.training;
                training.gradient(weights, &mut self.gradient);
                (1.0, &self.gradient[..])
            }
            Method::Stochastic => {
                let row = self.rows.next();
                (2.0 * dot(row, weights), row)
            }
            Method::MiniBatch(size) => {
                self.gradient.fill(0.0);
                for _ in 0..size {
                    let row = self.rows.next();
                    add_scaled(&mut self.gradient, dot(row, weights), row);
                }
                (2.0 / size as f64, &self.gradient[..])
            }
        };
        add_scaled(weights, -rate * scale, &direction[..direction.len() - 1]);
    }
}

#[cfg(test)]
mod tests {
    use approx::assert_relative_eq;
    use rand::SeedableRng;

    use super::*;
    use crate::data::Data;

    /// The driver sends a batch of all rows to the factor, so only this test sees the two agree.
    #[test]
    fn summing_over_all_rows_follows_the_factor() {
        let mut rng = Xoshiro256PlusPlus::seed_from_u64(1);
        let values: Vec<f64> = (0..1200).map(|_| rng.random_range(2.0..9.0)).collect();
        let (x, y) = values.split_at(900);
        let data = Data { x, y, predictors: 3 };
        let problem = Problem::new(data, (0..300).collect(), &[], true);
        let [summed, factored] = [Method::MiniBatch(300), Method::Batch].map(|method| {
            let mut stepper = Stepper::new(&problem, method, rng.clone());
            let mut weights = [0.5, -0.3, 0.9, 0.1, -1.0];
            for _ in 0..10 {
                stepper.step(&mut weights, 0.05);
            }
            weights
        });
        assert_relative_eq!(summed[..], factored[..], epsilon = 1e-12);
    }
}
