//! Seeds, threads, cancellation, settings, and data that strain the arithmetic.

use crate::Run;
use arboleda_model::families::{HalfNormal, Normal, Poisson};
use arboleda_model::{Bart, Data, Model, Quantity, Replay};
use arboleda_samplers::{Error, Progress, Samples, Sampling, sample};
use ndarray::Axis;
use rayon::prelude::*;
use std::ops::ControlFlow;
use std::sync::atomic::{AtomicUsize, Ordering};

/// Counts that step from `low` to `high` half way along.
fn step_in_counts(rows: usize, low: f64, high: f64) -> Model {
    let x = Data::new().with("x", (0..rows).map(|row| row as f64).collect::<Vec<_>>());
    let y: Vec<_> = (0..rows).map(|row| if row < rows / 2 { low } else { high }).collect();
    let model = Model::new();
    let f = model.bart("f", Bart::new(&x).trees(5)).unwrap();
    model.observe("y", Poisson::new(model.deterministic("mu", f.exp()).unwrap()), y).unwrap();
    model
}

#[test]
fn threads_never_change_a_draw() {
    // The second is large enough for idle threads to share every kind of pass.
    for (rows, chains, steps) in [(30, 3, 100), (800_000, 1, 2)] {
        let (model, settings) = (
            step_in_counts(rows, 1.0, 6.0),
            Sampling::default().chains(chains).tune(steps).draws(steps),
        );
        let [one, four] =
            [1, 4].map(|threads| Run::new(&model, settings.clone().threads(threads)).samples);
        assert!(one.draws == four.draws && one.stats == four.stats);
    }
}

#[test]
fn the_running_sum_of_the_trees_does_not_drift() {
    let settings = || Sampling::default().chains(2).moves(1);
    for (rows, settings) in [
        // Data this weak let the leaves be rescaled all the time.
        (4, settings().draws(10_000)),
        // This many rows are reordered, and their sums skip empty words.
        (5000, settings().tune(100).draws(100)),
    ] {
        let run = Run::new(&step_in_counts(rows, 1.0, 2.0), settings);
        let mut replay = Replay::new(&run.graph, &[Quantity::LogDensity("y")]).unwrap();
        let Samples { draws, stats, .. } = &run.samples;
        for (draw, stats) in draws.iter().flatten().zip(stats.iter().flatten()) {
            replay.run(draw, 0).unwrap();
            let error = replay.values(0).iter().sum::<f64>() - stats.lp;
            assert!(error.abs() < 1e-10 * stats.lp.abs(), "{rows} rows: {error}");
        }
    }
}

#[test]
fn a_parallel_loop_runs_no_more_fits_at_once_than_it_has_threads() {
    let (graph, running) = (step_in_counts(30, 1.0, 6.0).graph().unwrap(), AtomicUsize::new(0));
    let fit = |seed| {
        let at_once = running.fetch_add(1, Ordering::SeqCst) + 1;
        sample(&graph, Sampling::default().threads(1).tune(20).draws(20).seed(seed), &()).unwrap();
        running.fetch_sub(1, Ordering::SeqCst);
        at_once
    };
    let pool = rayon::ThreadPoolBuilder::new().num_threads(2).build().unwrap();
    assert!(pool.install(|| (0..32).into_par_iter().map(fit).all(|at_once| at_once <= 2)));
}

#[test]
fn chains_and_seeds_differ() {
    let graph = step_in_counts(30, 1.0, 6.0).graph().unwrap();
    let [first, second] = [1, 2].map(|seed| {
        sample(&graph, Sampling::default().tune(10).draws(1).seed(seed), &()).unwrap().draws
    });
    assert!(first[0] != first[1] && first.iter().all(|chain| !second.contains(chain)));
}

#[test]
fn cancelling_keeps_the_draws_so_far() {
    let (graph, settings) = (
        step_in_counts(30, 1.0, 6.0).graph().unwrap(),
        Sampling::default().chains(1).tune(50).draws(100).seed(1),
    );
    let stop_at = |step| {
        move |progress: Progress| {
            if progress.step < step { ControlFlow::Continue(()) } else { ControlFlow::Break(()) }
        }
    };
    let (cut, whole) = (
        sample(&graph, settings.clone(), &stop_at(70)).unwrap(),
        sample(&graph, settings.clone(), &()).unwrap(),
    );
    assert!(cut.interrupted && !whole.interrupted && cut.draws[0] == whole.draws[0][..20]);
    assert!(matches!(sample(&graph, settings, &stop_at(20)), Err(Error::Cancelled)));
}

#[test]
fn settings_out_of_range_are_named() {
    let (graph, default) = (step_in_counts(4, 1.0, 6.0).graph().unwrap(), Sampling::default);
    for (settings, message) in [
        (default().chains(0), "chains is 0, but must be from 1 to 1000"),
        (default().particles(1), "particles is 1, but must be from 2 to 1000"),
        (
            default().target_accept(f64::NAN),
            "target_accept is NaN, but must be strictly between 0 and 1",
        ),
        (default().chains(1000).draws(10_000_000), "past the limit of 16 GiB"),
    ] {
        let error = sample(&graph, settings, &()).unwrap_err().to_string();
        assert!(error.contains(message), "{error}");
    }
}

#[test]
fn tuning_finds_counts_that_are_a_million_times_apart() {
    let mu = Run::new(&step_in_counts(40, 2.0, 2e6), Sampling::default().draws(200)).values("mu");
    for chain in mu.mean_axis(Axis(1)).unwrap().rows() {
        // Within the standard deviation of a single count.
        assert!(
            (chain[10] - 2.0).abs() < 2f64.sqrt() && (chain[30] - 2e6).abs() < 2e6f64.sqrt(),
            "{chain}"
        );
    }
}

#[test]
fn data_with_no_noise_at_all_are_interpolated() {
    let x: Vec<_> = (0..100).map(f64::from).collect();
    let y: Vec<_> = x.iter().map(|&x| if x > 40.0 { 5.0 } else { 0.0 }).collect();
    let model = Model::new();
    let f = model.bart("f", Bart::new(&Data::new().with("x", x)).trees(10)).unwrap();
    model
        .observe(
            "y",
            Normal::new(f, model.random("sigma", HalfNormal::new(1.0)).unwrap()),
            y.clone(),
        )
        .unwrap();
    let f = Run::new(&model, Sampling::default().draws(100)).values("f");
    assert!(
        f.rows().into_iter().all(|draw| draw.iter().zip(&y).all(|(f, y)| (f - y).abs() < 1e-3))
    );
}

#[test]
fn almost_noiseless_data_are_fitted_to_their_noise() {
    const NOISE: f64 = 1e-5;
    let x = Data::new().with("x", (0..200).map(|row| f64::from(row / 50)).collect::<Vec<_>>());
    let y: Vec<_> = (0..200)
        .map(|row| f64::from(row / 50).powi(2) + if row % 2 == 0 { NOISE } else { -NOISE })
        .collect();
    let model = Model::new();
    let f = model.bart("f", Bart::new(&x).trees(10)).unwrap();
    model
        .observe("y", Normal::new(f, model.random("sigma", HalfNormal::new(1.0)).unwrap()), y)
        .unwrap();
    let run = Run::new(&model, Sampling::default().draws(500));
    // The four means take four degrees of freedom, and the flat prior a fifth.
    let expected = NOISE * (200.0f64 / 193.5).sqrt();
    let sigma = run.scalar("sigma");
    assert!(
        (sigma.mean().unwrap() - expected).abs()
            < 4.0 * arboleda_diagnostics::mcse_mean(sigma.view()),
        "{sigma}"
    );
}

/// On this many rows, products and sums go by chunks.
#[test]
fn smooth_trees_on_chunks_of_rows_give_the_same_draws_with_an_idle_thread() {
    let x = Vec::from_iter((0..270_000).map(|row| f64::from(row % 1000) / 1000.0));
    let model = Model::new();
    let f = model.bart("f", Bart::new(&Data::new().with("x", &x)).trees(1).smooth(2)).unwrap();
    model.observe("y", Normal::new(f, 1.0), x).unwrap();
    let (graph, settings) =
        (model.graph().unwrap(), Sampling::default().chains(1).tune(8).draws(8).moves(4).seed(1));
    let [one, two] = [1, 2].map(|threads| sample(&graph, settings.clone().threads(threads), &()));
    assert_eq!(one.unwrap().draws, two.unwrap().draws);
}
