//! Tests of the public API, and the data that they share.

mod accuracy;
mod bad_input;
mod history;

use arboleda_optim::{Descent, Fit, LinearModel, Method, Rate};
use ndarray::{Array1, Array2, Axis, array};
use rand::{RngExt, SeedableRng};
use rand_distr::StandardNormal;
use rand_xoshiro::Xoshiro256PlusPlus;

const METHODS: [Method; 3] = [Method::Batch, Method::Stochastic, Method::MiniBatch(32)];

struct Table {
    x: Array2<f64>,
    y: Array1<f64>,
}

impl Table {
    /// `y = 2 + 4x` and standard normal noise, at 100 points in (0, 2).
    fn textbook(seed: u64) -> Self {
        let mut rng = Xoshiro256PlusPlus::seed_from_u64(seed);
        let x = Array2::from_shape_simple_fn((100, 1), || rng.random_range(0.0..2.0));
        let y = (x.column(0)).mapv(|x| 2.0 + 4.0 * x + rng.sample::<f64, _>(StandardNormal));
        Self { x, y }
    }

    /// Columns on scales from 1e-4 to 1e5, one far from zero, one skewed and two correlated at 0.95.
    fn unscaled(rows: usize, seed: u64) -> Self {
        let mut rng = Xoshiro256PlusPlus::seed_from_u64(seed);
        let mut normal = || rng.sample::<f64, _>(StandardNormal);
        let mut x = Array2::zeros((rows, 4));
        for mut row in x.rows_mut() {
            let shared = normal();
            let twin = 0.95 * shared + 0.31 * normal();
            row.assign(&array![1e5 * shared, 1e-4 * twin, 1.7e9 + 50.0 * normal(), normal().exp()]);
        }
        let y = x.dot(&array![3e-5, -2e4, 0.02, 1.0]).mapv(|mean| mean + normal());
        Self { x, y }
    }

    fn fit(&self, descent: &Descent) -> Fit {
        descent.fit(self.x.view(), self.y.view()).unwrap()
    }

    fn select(&self, rows: &[usize]) -> Self {
        Self { x: self.x.select(Axis(0), rows), y: self.y.select(Axis(0), rows) }
    }

    fn training(&self, fit: &Fit) -> Self {
        let is_training = |row: &usize| fit.validation_rows.binary_search(row).is_err();
        self.select(&(0..self.y.len()).filter(is_training).collect::<Vec<_>>())
    }

    fn mse(&self, model: &LinearModel) -> f64 {
        let residuals = model.predict(self.x.view()).unwrap() - &self.y;
        residuals.dot(&residuals) / self.y.len() as f64
    }

    /// The least-squares MSE, by projecting each centred column out of the later ones.
    fn least_mse(&self) -> f64 {
        let columns = self.x.columns().into_iter().chain([self.y.view()]);
        let mut columns: Vec<_> = columns.map(|c| &c - c.mean().unwrap()).collect();
        while columns.len() > 1 {
            let first = columns.remove(0);
            for column in &mut columns {
                let along = column.dot(&first) / first.dot(&first);
                column.scaled_add(-along, &first);
            }
        }
        columns[0].dot(&columns[0]) / self.y.len() as f64
    }
}

fn textbook_settings(method: Method) -> Descent {
    Descent::new(method)
        .standardise(false)
        .rate(Rate::constant(0.1))
        .iterations(1000)
        .random_start(true)
}

fn theta(model: &LinearModel) -> Vec<f64> {
    model.theta().collect()
}
