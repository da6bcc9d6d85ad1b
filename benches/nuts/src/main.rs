//! NUTS on a declared model against nuts-rs with a hand-written gradient, each on one thread.
//!
//!     cargo run --release --manifest-path benches/nuts/Cargo.toml

mod by_hand;

use arboleda_diagnostics::Convergence;
use arboleda_model::Model;
use arboleda_model::families::{Bernoulli, HalfCauchy, Normal};
use arboleda_samplers::{Sampling, sample};
use by_hand::{EFFECTS, ERRORS, Problem};
use ndarray::{Array2, Array3};
use nuts_rs::{Chain, CpuMath, DiagNutsSettings, Settings};
use rand::{RngExt, SeedableRng, rngs::StdRng};
use rand_distr::StandardNormal;
use std::time::Instant;

type Result<T> = std::result::Result<T, Box<dyn std::error::Error>>;

const CHAINS: usize = 4;
const DRAWS: usize = 1000;

fn logistic(rows: usize, columns: usize) -> Problem {
    let mut rng = StdRng::seed_from_u64(0);
    let x = Array2::from_shape_simple_fn((rows, columns), || rng.sample::<f64, _>(StandardNormal));
    let slopes = ndarray::Array1::linspace(-0.5, 0.5, columns);
    let y =
        x.dot(&slopes).mapv(|logit: f64| f64::from(rng.random_bool(1.0 / (1.0 + (-logit).exp()))));
    Problem::Logistic { x, y: y.to_vec() }
}

/// All draws of the unconstrained parameters, chain by chain.
fn ours(problem: &Problem, seed: u64) -> Result<Vec<f64>> {
    let model = Model::new();
    match problem {
        Problem::Logistic { x, y } => {
            let slopes = model.random("slopes", Normal::new(0.0, 1.0).shape(x.ncols()))?;
            let logits = model.data("x", x.clone())?.dot(slopes);
            model.observe("y", Bernoulli::new(logits.sigmoid()), y.clone())?;
        }
        Problem::EightSchools => {
            let errors = model.data("errors", ERRORS)?;
            let mu = model.random("mu", Normal::new(0.0, 5.0))?;
            let tau = model.random("tau", HalfCauchy::new(5.0))?;
            let z = model.random("z", Normal::new(0.0, 1.0).over("row"))?;
            model.observe("y", Normal::new(mu + tau * z, errors), EFFECTS)?;
        }
    }
    let settings = Sampling::default().chains(CHAINS).tune(DRAWS).draws(DRAWS).threads(1);
    let samples = sample(&model.graph()?, settings.seed(seed), &())?;
    Ok(samples.draws.into_iter().flatten().flat_map(|draw| draw.parameters).collect())
}

fn theirs(problem: &Problem, seed: u64) -> Result<Vec<f64>> {
    let (mut rng, mut draws) = (StdRng::seed_from_u64(seed), Vec::new());
    let settings = DiagNutsSettings { num_tune: DRAWS as u64, ..Default::default() };
    for index in 0..CHAINS as u64 {
        let mut chain = settings.new_chain(index, CpuMath::new(problem), &mut rng)?;
        let start: Vec<_> =
            (0..problem.parameters()).map(|_| rng.random_range(-1.0..1.0)).collect();
        chain.set_position(&start)?;
        for step in 0..2 * DRAWS {
            let (draw, _) = chain.draw()?;
            draws.extend(draw.iter().filter(|_| step >= DRAWS));
        }
    }
    Ok(draws)
}

/// The median over seeds of the seconds, and of the least bulk ESS per second.
fn score(
    problem: &Problem,
    seeds: u64,
    run: fn(&Problem, u64) -> Result<Vec<f64>>,
) -> Result<[f64; 2]> {
    let (mut times, mut rates) = (Vec::new(), Vec::new());
    for seed in 1..=seeds {
        let start = Instant::now();
        let draws = run(problem, seed)?;
        let seconds = start.elapsed().as_secs_f64();
        let draws = Array3::from_shape_vec((CHAINS, DRAWS, problem.parameters()), draws)?;
        times.push(seconds);
        rates.push(Convergence::new(draws.view()).min_ess() / seconds);
    }
    Ok([times, rates].map(|mut values| {
        values.sort_by(f64::total_cmp);
        values[values.len() / 2]
    }))
}

fn main() -> Result<()> {
    println!("| Model | arboleda | nuts-rs | Ratio |\n|---|---|---|---|");
    let problems = [
        ("Logistic, 10,000 x 20", logistic(10_000, 20), 3),
        ("Eight schools", Problem::EightSchools, 21),
    ];
    for (name, problem, seeds) in problems {
        let scores = [score(&problem, seeds, ours)?, score(&problem, seeds, theirs)?];
        let [left, right] =
            scores.map(|[seconds, rate]| format!("{rate:.0} ESS/s in {seconds:.3} s"));
        println!("| {name} | {left} | {right} | {:.2} |", scores[0][1] / scores[1][1]);
    }
    Ok(())
}
