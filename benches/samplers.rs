//! A sweep over the trees and a gradient, the two inner loops of sampling.
//!
//!     cargo bench --bench samplers

use arboleda::ndarray::Array2;
use arboleda::prelude::*;
use arboleda::{Progress, Result};
use arboleda_model::{Evaluator, Graph, Posterior};
use criterion::Criterion;
use rand::{RngExt, SeedableRng};
use rand_distr::StandardNormal;
use rand_xoshiro::Xoshiro256PlusPlus;
use std::ops::ControlFlow;
use std::sync::OnceLock;
use std::time::{Duration, Instant};

const TUNE: usize = 200;
/// The moves per tree that count as one sweep, whatever tuning would choose.
const MOVES: usize = 18;

fn bikes() -> Result<Graph> {
    let bikes = Table::read(concat!(env!("CARGO_MANIFEST_DIR"), "/../data/bikes.csv"))?;
    let x = bikes.select(["hour", "temperature", "humidity", "weekday"])?;
    let model = Model::new();
    let alpha = model.random("alpha", Exponential::new(1.0))?;
    let f = model.bart("f", Bart::new(&x).trees(50))?;
    model.observe("y", NegativeBinomial::new(f.exp(), alpha), bikes.column("count")?)?;
    Ok(model.graph()?)
}

/// A normal response that depends on the first two of some columns.
fn product(rows: usize, columns: usize) -> Result<Graph> {
    let mut rng = Xoshiro256PlusPlus::seed_from_u64(1);
    let x = Array2::from_shape_simple_fn((rows, columns), || rng.random::<f64>());
    let respond = |row| 10.0 * x[[row, 0]] * x[[row, 1]] + rng.sample::<f64, _>(StandardNormal);
    let y: Vec<_> = (0..rows).map(respond).collect();
    let model = Model::new();
    let f = model.bart("f", Bart::new(&Data::from_matrix("x", x.view())).trees(50))?;
    model.observe("y", Normal::new(f, model.random("sigma", HalfNormal::new(5.0))?), y)?;
    Ok(model.graph()?)
}

/// The time that one chain takes for some draws, once it is tuned.
fn time_draws(graph: &Graph, draws: u64) -> Duration {
    let (start, end) = (OnceLock::new(), OnceLock::new());
    let stopwatch = |progress: Progress| {
        for (moment, step) in [(&start, TUNE), (&end, progress.steps)] {
            if progress.step == step {
                moment.get_or_init(Instant::now);
            }
        }
        ControlFlow::Continue(())
    };
    let settings = Sampling::default().chains(1).threads(1).tune(TUNE).moves(MOVES).seed(1);
    arboleda_samplers::sample(graph, settings.draws(draws as usize), &stopwatch).unwrap();
    *end.wait() - *start.wait()
}

fn sweep(criterion: &mut Criterion) {
    let mut group = criterion.benchmark_group("sweep");
    group.sample_size(10).sampling_mode(criterion::SamplingMode::Flat);
    let models = [
        ("bikes", bikes()),
        ("1000 x 10", product(1000, 10)),
        ("1000 x 1000", product(1000, 1000)),
    ];
    for (name, graph) in models {
        let graph = graph.unwrap();
        group
            .bench_function(name, |bencher| bencher.iter_custom(|draws| time_draws(&graph, draws)));
    }
}

fn gradient(criterion: &mut Criterion) {
    let graph = bikes().unwrap();
    let posterior = Posterior::new(&graph);
    let mut evaluator = Evaluator::new(&posterior);
    let point = evaluator.start(&mut Xoshiro256PlusPlus::seed_from_u64(1)).unwrap();

    let (mut density, mut slope) = (evaluator.over_parameters(&point), [0.0]);
    criterion.bench_function("gradient/bikes, in alpha", |bencher| {
        bencher.iter(|| density.gradient(&point.parameters, &mut slope));
    });
    let (mut f, mut slopes) = (point.forests[0].clone(), point.forests[0].clone());
    let (mut density, _) = evaluator.over_forest(0, &point, &mut f);
    criterion.bench_function("gradient/bikes, in f", |bencher| {
        bencher.iter(|| density.gradient(&f, &mut slopes));
    });
}

fn main() {
    let mut criterion = Criterion::default().configure_from_args();
    sweep(&mut criterion);
    gradient(&mut criterion);
    criterion.final_summary();
}
