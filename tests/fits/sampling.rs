//! Seeds, threads, observers and the prior.

use crate::*;
use std::sync::atomic::{AtomicUsize, Ordering};

#[test]
fn threads_never_change_a_draw_or_a_file() -> Result {
    let out = tempfile::tempdir()?;
    for threads in [1, 2, 5] {
        let fit = sample(&survey(), brief().threads(threads))?;
        assert_eq!(fit.raw_draws(), SURVEY.raw_draws());
        assert_eq!(fit.summary().to_string(), SURVEY.summary().to_string());
        assert_eq!(fit.prior()?.draws("weeds")?, SURVEY.prior()?.draws("weeds")?);
        fit.save(out.path())?;
        assert_eq!(
            stored(out.path().join("posterior_predictive.arrow"), "weeds")?,
            flat(SURVEY.draws("weeds")?)
        );
    }
    Ok(())
}

#[test]
fn chains_differ_and_so_do_seeds() -> Result {
    let mu = SURVEY.draws("mu")?;
    assert_ne!(mu.index_axis(Axis(0), 0), mu.index_axis(Axis(0), 1));
    assert_ne!(sample(&survey(), brief().seed(2))?.draws("mu")?, mu);
    Ok(())
}

#[test]
fn a_run_without_a_seed_records_the_one_that_repeats_it() -> Result {
    let settings = Sampling::default().chains(1).tune(10).draws(5);
    let fit = sample(&step(20)?, settings.clone())?;
    assert_eq!(sample(&step(20)?, settings.seed(fit.seed()))?.raw_draws(), fit.raw_draws());
    Ok(())
}

#[test]
fn an_observer_sees_every_step_and_changes_nothing() -> Result {
    let (steps, bar) = (AtomicUsize::new(0), ProgressBar::default());
    let count = |progress| {
        steps.fetch_add(1, Ordering::Relaxed);
        bar.observe(progress)
    };
    let fit = sample_with(&survey(), brief(), &count)?;
    assert_eq!(steps.into_inner(), 2 * (100 + 30));
    assert_eq!(fit.raw_draws(), SURVEY.raw_draws());
    assert!(!fit.is_interrupted());
    Ok(())
}

#[test]
fn a_cancelled_run_is_a_valid_fit_of_the_draws_so_far() -> Result {
    let fit = sample_with(&survey(), brief().chains(1), &stop_at(112))?;
    assert!(fit.is_interrupted());
    assert_eq!(fit.raw_draws(), &SURVEY.raw_draws()[..12]);

    let several = sample_with(&survey(), brief().chains(4).draws(100_000), &stop_at(600))?;
    let out = tempfile::tempdir()?;
    several.save(out.path())?;
    let loaded = Fit::load(out.path())?;
    assert!(loaded.is_interrupted());
    assert_eq!(loaded.draws("alpha")?.shape(), [several.chains(), several.draws_per_chain()]);
    Ok(())
}

#[test]
fn a_run_cancelled_in_tuning_says_that_it_has_no_draws() {
    assert_refused(sample_with(&survey(), brief(), &stop_at(10)), "cancelled during tuning");
}

#[test]
fn a_setting_out_of_range_is_named() {
    assert_refused(sample(&survey(), brief().chains(0)), "chains is 0");
    assert_refused(sample_prior(&survey(), brief().draws(0)), "draws is 0");
    assert_refused(sample(&survey(), brief().chains(1000).draws(10_000_000)), "past the limit");
}

#[test]
fn the_prior_has_real_trees_and_the_stated_variance() -> Result {
    let (trees, leaf_sd, draws) = (10, 0.5, 4000);
    let model = Model::new();
    let x = Data::new().with("x", uniform(20, 1));
    let f = model.bart("f", Bart::new(&x).trees(trees).leaf_sd(leaf_sd).center(3.0))?;
    model.observe("y", Normal::new(f, 2.0), vec![100.0; 20])?;
    let fit = sample_prior(&model, Sampling::default().chains(1).draws(draws).seed(1))?;
    assert!(fit.is_prior() && fit.stats().is_empty());

    let (f, y) = (fit.draws("f")?, fit.draws("y")?);
    let varying = f.rows().into_iter().filter(|draw| draw.std(0.0) > 1e-6).count();
    assert!(varying > draws * 99 / 100);
    let variance = trees as f64 * leaf_sd * leaf_sd;
    for (values, variance) in [(f, variance), (y, variance + 4.0)] {
        let row = values.index_axis(Axis(2), 7);
        assert!((row.mean().unwrap() - 3.0).abs() < 4.0 * (variance / draws as f64).sqrt());
        assert!((row.var(1.0) / variance - 1.0).abs() < 4.0 * (2.0 / draws as f64).sqrt());
    }
    Ok(())
}
