//! The diagnostics, through the public API.

mod effects;
mod forests;
mod loo;
mod predictive;
mod ranking;
mod reference;
mod reports;
mod statistics;

use ndarray::Array3;
use rand::SeedableRng;
use rand_distr::{Distribution, StandardNormal};
use rand_xoshiro::Xoshiro256PlusPlus;

/// Chain × draw × row values of stationary AR(1) processes with unit variance.
fn autoregressive(shape: (usize, usize, usize), correlation: f64) -> Array3<f64> {
    let mut rng = Xoshiro256PlusPlus::seed_from_u64(1);
    let mut draws = Array3::from_shape_simple_fn(shape, || StandardNormal.sample(&mut rng));
    let innovation = (1.0 - correlation * correlation).sqrt();
    draws.accumulate_axis_inplace(ndarray::Axis(1), |&previous, value: &mut f64| {
        *value = correlation * previous + innovation * *value;
    });
    draws
}
