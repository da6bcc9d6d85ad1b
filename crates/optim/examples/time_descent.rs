//! Times one fit for `benches/descent/compare.py`, and prints its seconds and its MSE.
//!
//!     time_descent FILE PREDICTORS batch|stochastic EPOCHS
//!
//! With 0 epochs the length is the default.
//! FILE holds little-endian doubles: the predictors row by row, then the response.

use std::error::Error;
use std::time::Instant;

use arboleda_optim::{Descent, Method, Rate};
use ndarray::ArrayView2;

const USAGE: &str = "usage: time_descent FILE PREDICTORS batch|stochastic EPOCHS";

fn main() -> Result<(), Box<dyn Error>> {
    let arguments: Vec<String> = std::env::args().skip(1).collect();
    let [file, predictors, method, epochs] = &arguments[..] else {
        return Err(USAGE.into());
    };
    let descent = match method.as_str() {
        // The same path as the NumPy loop.
        "batch" => Descent::new(Method::Batch).standardise(false).rate(Rate::constant(0.1)),
        "stochastic" => Descent::new(Method::Stochastic),
        _ => return Err(USAGE.into()),
    };
    let descent = match epochs.parse()? {
        0 => descent.validation(0.0),
        epochs => descent.epochs(epochs).validation(0.0),
    };

    let bytes = std::fs::read(file)?;
    let values: Vec<f64> = bytes.as_chunks().0.iter().map(|&b| f64::from_le_bytes(b)).collect();
    let predictors: usize = predictors.parse()?;
    let rows = values.len() / (predictors + 1);
    let (x, y) = values.split_at(rows * predictors);
    let x = ArrayView2::from_shape((rows, predictors), x)?;

    let start = Instant::now();
    let fit = descent.fit(x, y.into())?;
    let seconds = start.elapsed().as_secs_f64();

    let residuals = fit.model.predict(x)? - ndarray::aview1(y);
    println!("{seconds} {}", residuals.dot(&residuals) / rows as f64);
    Ok(())
}
