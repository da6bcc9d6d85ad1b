//! The time that checks and explanations take, on fits of the bike data with 4,000 draws.
//!
//!     cargo bench --bench explain

use arboleda::Result;
use arboleda::diagnostics::RowEstimates;
use arboleda::ndarray::{Array3, Axis};
use arboleda::prelude::*;
use rand::{RngExt, SeedableRng};
use rand_xoshiro::Xoshiro256PlusPlus;
use std::hint::black_box;
use std::time::Instant;

/// Prints the median of some runs.
fn time<T>(name: &str, runs: usize, task: impl Fn() -> Result<T>) -> Result<()> {
    let run = |_| {
        let start = Instant::now();
        black_box(task()?);
        Ok(start.elapsed())
    };
    let mut times = (0..runs).map(run).collect::<Result<Vec<_>>>()?;
    times.sort();
    println!("{name:45} {:8.3} s", times[runs / 2].as_secs_f64());
    Ok(())
}

fn fit(file: &str, formula: &str) -> Result<Fit> {
    let table = Table::read(format!("{}/../data/{file}", env!("CARGO_MANIFEST_DIR")))?;
    let built = Regression::new(formula, Likelihood::NegativeBinomial)?.build(&table)?;
    sample_with(&built.model, Sampling::default().seed(1), &ProgressBar::default())
}

/// Chains that mix as slowly as rows of BART do, with an ESS of about 100.
fn slow_rows(rows: usize) -> Array3<f64> {
    let mut rng = Xoshiro256PlusPlus::seed_from_u64(1);
    let mut draws = Array3::from_shape_simple_fn((4, 1000, rows), || rng.random_range(-1.0..1.0));
    draws.accumulate_axis_inplace(Axis(1), |previous, value| *value += 0.95 * previous);
    draws
}

fn main() -> Result<()> {
    for rows in [27, 1000] {
        let draws = slow_rows(rows);
        let name = format!("summary and convergence of {rows} rows");
        time(&name, 9, || Ok(RowEstimates::new("mu", draws.view(), rows)))?;
    }

    let bikes = fit("bikes.csv", "count ~ bart(hour, temperature, humidity, weekday)")?;
    time("bikes: all four partial dependences", 5, || bikes.partial_dependence())?;
    time("bikes: the same on the link scale", 5, || {
        Ok(bikes.explainer()?.link_scale().partial_dependence()?)
    })?;
    time("bikes: ICE of every row", 5, || bikes.ice(Rows::All))?;
    time("bikes: importance by backward selection", 5, || bikes.importance(Order::Backward))?;
    time("bikes: interactions", 5, || bikes.interactions())?;
    time("bikes: LOO", 5, || bikes.loo())?;

    let folder = "out/bikes_full";
    fit("bikes_full.csv", "count ~ bart(.)")?.save(folder)?;
    time("bikes_full: load and report", 1, || Fit::load(folder)?.report("bikes_full"))?;
    println!("For the report's memory: /usr/bin/time -v arboleda report {folder}");
    Ok(())
}
