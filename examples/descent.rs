//! The textbook's descent on `y = 2 + 4x` and noise, by all three methods, with a picture of each.
//!
//!     cargo run --release --example descent

use arboleda::descent::{Descent, DescentPlots, Method, Rate};
use arboleda::ndarray::Array2;
use rand::{RngExt, SeedableRng};
use rand_distr::StandardNormal;
use rand_xoshiro::Xoshiro256PlusPlus;

fn main() -> Result<(), Box<dyn std::error::Error>> {
    let mut rng = Xoshiro256PlusPlus::seed_from_u64(42);
    let x = Array2::from_shape_simple_fn((100, 1), || rng.random_range(0.0..2.0));
    let y = x.column(0).mapv(|x| 2.0 + 4.0 * x + rng.sample::<f64, _>(StandardNormal));
    let (x, y) = (x.view(), y.view());

    let decaying = || Rate::exponential(0.1, 0.001);
    println!("method       steps  intercept  slope  training MSE  converged");
    for (name, descent) in [
        ("batch", Descent::new(Method::Batch).rate(Rate::constant(0.1)).iterations(1000)),
        ("stochastic", Descent::new(Method::Stochastic).rate(decaying()).epochs(50)),
        ("mini-batch", Descent::new(Method::MiniBatch(20)).rate(decaying()).iterations(1000)),
    ] {
        let fit = descent.standardise(false).random_start(true).seed(42).fit(x, y)?;
        let (intercept, slope) = (fit.model.intercept, fit.model.coefficients[0]);
        let (steps, cost, converged) = (fit.steps, fit.training_cost, fit.converged);
        println!("{name:11} {steps:6} {intercept:10.3} {slope:6.3} {cost:13.4}  {converged}");

        let plots = DescentPlots { fit: &fit, x, y, predictors: &["x".into()], response: "y" };
        plots.overview()?.save(format!("out/descent/{name}.png"))?;
    }
    println!("The pictures are in out/descent/.");
    Ok(())
}
