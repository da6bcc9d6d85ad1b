//! Scores against their definitions, weights against repeated rows, and cross-validation.

use crate::{Result, TRIAL_ROWS, assert_refused, brief, draws_of, fit_of, noise, table, trial};
use arboleda::ndarray::{Array1, Axis};
use arboleda::prelude::*;
use arboleda::{Quantity, Scores};

#[track_caller]
fn assert_metric(scores: &Scores, name: &str, expected: f64) {
    let found = scores.get(name).unwrap().value;
    assert!((found - expected).abs() < 1e-9, "{name} is {found}, not {expected}");
}

/// The share of the pairs that are `comparable` in which the first has the lower prediction.
fn concordance(predictions: &Array1<f64>, comparable: impl Fn(usize, usize) -> bool) -> f64 {
    let pairs = arboleda::ndarray::indices((TRIAL_ROWS, TRIAL_ROWS))
        .into_iter()
        .filter(|&(i, j)| comparable(i, j));
    let right = pairs.map(|(i, j)| {
        0.5 + 0.5 * f64::from(predictions[i].total_cmp(&predictions[j]).reverse() as i8)
    });
    Array1::from_iter(right).mean().unwrap()
}

#[test]
fn scores_of_numbers_follow_their_definitions() -> Result {
    let all = trial(|_, _| ())?;
    let fit = fit_of("log(time) ~ age", Likelihood::Normal, &all)?.with_interval(0.5)?;
    let (scores, y) = (fit.score(&all)?, Array1::from(all.column("time")?).ln());
    let [means, draws] = [Quantity::Mean("log(time)"), Quantity::Value("log(time)")]
        .map(|of| draws_of(fit.fitted(), of).unwrap());
    let densities = draws_of(fit.fitted(), Quantity::LogDensity("log(time)"))?
        .exp()
        .mean_axis(Axis(0))
        .unwrap()
        .ln();
    assert_metric(&scores, "log_density", densities.mean().unwrap());
    assert!((scores.metrics[0].se - densities.std(1.0) / 40_f64.sqrt()).abs() < 1e-9);
    assert_metric(
        &scores,
        "rmse",
        (means.mean_axis(Axis(0)).unwrap() - &y).pow2().mean().unwrap().sqrt(),
    );
    let between = (&draws.view().insert_axis(Axis(0)) - &draws.view().insert_axis(Axis(1))).abs();
    assert_metric(
        &scores,
        "crps",
        (&draws - &y).abs().mean().unwrap() - 0.5 * between.mean().unwrap(),
    );
    let [bands] = fit.fitted().bands(["log(time)"])?;
    let covered = bands.iter().zip(&y).filter(|(band, y)| (band.lower..=band.upper).contains(y));
    assert_metric(&scores, "coverage", covered.count() as f64 / 40.0);

    assert_eq!(
        fit.score(&trial(|row, cells| cells[7].truncate(if row < 3 { 0 } else { 99 }))?)?.rows,
        37
    );
    assert_refused(fit.score(&table("age", ["30".into()])?), "lack `time`");
    Ok(())
}

#[test]
fn classes_and_censored_times_are_scored_by_their_order() -> Result {
    let all = trial(|row, cells| cells[9] = ["no", "yes"][usize::from(row % 7 < 3)].into())?;
    let fit = fit_of("grade ~ ward + years", Likelihood::Bernoulli, &all)?;
    let (scores, y) =
        (fit.score(&all)?, Array1::from_shape_fn(TRIAL_ROWS, |row| f64::from(row % 7 < 3)));
    let p = draws_of(fit.fitted(), Quantity::Mean("grade"))?.mean_axis(Axis(0)).unwrap();
    assert_metric(&scores, "brier", (&p - &y).pow2().mean().unwrap());
    assert_metric(&scores, "auc", concordance(&p, |i, j| y[i] < y[j]));

    // Rounding makes ties, and an event comes before a censored time that it is tied with.
    let all =
        trial(|_, cells| cells[7] = (cells[7].parse::<f64>().unwrap() / 20.0).ceil().to_string())?;
    let fit = fit_of("time | event(died) ~ age", Likelihood::LogNormal, &all)?;
    let (time, died) = (all.column("time")?, all.column("died")?);
    let comparable =
        |i: usize, j: usize| died[i] == 1.0 && (time[i], 0.0) < (time[j], 1.0 - died[j]);
    assert_metric(
        &fit.score(&all)?,
        "concordance",
        concordance(&all.column("age")?.into(), comparable),
    );
    assert_refused(
        fit.score(&trial(|row, cells| cells[8] = row.min(2).to_string())?),
        "`died` is 2 in row 3",
    );
    assert_refused(fit.score(&table("age,time", ["30,5".into()])?), "lack `died`");
    fit.predict(&table("age", ["30".into()])?)?.expected("time")?;
    Ok(())
}

#[test]
fn whole_weights_give_the_loo_the_scores_and_the_checks_of_repeated_rows() -> Result {
    let (y, weights) = (noise(30, 1), Vec::from_iter((0..30).map(|row| f64::from(1 + row % 3))));
    let repeated =
        y.iter().zip(&weights).flat_map(|(&y, &weight)| std::iter::repeat_n(y, weight as usize));
    let repeated = Vec::from_iter(repeated);
    let fit = |y: &[f64], weights: Option<&[f64]>| -> Result<(Fit, Data)> {
        let model = Model::new();
        let mu = model.random("mu", Normal::new(0.0, 0.1))?;
        let (plain, mut data) = (Normal::new(mu, 1.0), Data::new().with("y", y));
        let weighted = match weights {
            Some(weights) => {
                data = data.with("w", weights);
                plain.weighted(model.data("w", weights)?)
            }
            None => plain,
        };
        model.observe("y", weighted, y)?;
        Ok((sample(&model, brief().draws(2000))?, data))
    };
    let [(weighted, rows), (plain, all_rows)] = [fit(&y, Some(&weights))?, fit(&repeated, None)?];
    // Leaving out one copy from a normal mean has a closed form.
    let sum: f64 = repeated.iter().sum();
    let exact = |y: &f64| {
        let variance = 1.0 + 1.0 / 159.0;
        -0.5 * ((y - (sum - y) / 159.0).powi(2) / variance
            + (std::f64::consts::TAU * variance).ln())
    };
    // An error in the posterior mean moves the total by that error times the sum of the residuals.
    let tolerance = 5.0 * (sum.abs() + 1.0) * weighted.summary().get("mu").unwrap().mcse_mean;
    for fit in [&weighted, &plain] {
        assert!(
            (fit.loo()?.elpd() - repeated.iter().map(exact).sum::<f64>()).abs() < tolerance + 0.02
        );
    }
    assert!((weighted.loo()?.se() / plain.loo()?.se() - 1.0).abs() < 0.01);
    let [a, b] = [weighted.score(&rows)?, weighted.score(&all_rows)?];
    for (a, b) in a.metrics.iter().zip(&b.metrics).take(2) {
        assert!(
            (a.value - b.value).abs() < 1e-9 && (a.se - b.se).abs() < 1e-9,
            "{a:?} is not {b:?}"
        );
    }
    assert_eq!(weighted.predictive_check("y")?.observed, repeated);
    assert_refused(
        Fit::compare([("weighted", &weighted), ("plain", &fit(&y, None)?.0)]),
        "differ in observation 2",
    );
    Ok(())
}

#[test]
fn censored_times_are_checked_by_their_kaplan_meier_curve() -> Result {
    let all = table("time,died", ["1,1", "2,0", "3,1", "3,0", "5,1"].map(String::from))?;
    let check =
        fit_of("time | event(died) ~ 1", Likelihood::Weibull, &all)?.predictive_check("time")?;
    let expected = [0.8, 0.8, 0.8 * 2.0 / 3.0, 0.0];
    assert!(
        check
            .survival
            .iter()
            .zip(expected)
            .all(|((_, share), expected)| (share - expected).abs() < 1e-12)
    );
    assert!(check.observed[0] == 1.0 && check.observed[1] > 2.0 && check.observed[3] > 3.0);
    Ok(())
}

#[test]
fn folds_keep_back_rows_groups_or_the_future() -> Result {
    // Each shop has a level of its own, and sales rise by one a day.
    let (levels, errors) = (noise(10, 1), noise(60, 2));
    let line = |row: usize| {
        format!(
            "{},{row},s{},{}",
            10.0 * levels[row % 10] + errors[row],
            row % 10,
            row as f64 + errors[row]
        )
    };
    let all = table("level,day,shop,sales", (0..60).map(line))?;
    let rmse = |fit: &Fit, folds: Folds| {
        let scores = fit.cross_validate(&folds)?.scores;
        Result::Ok((scores.get("rmse").unwrap().value, scores.rows))
    };
    let shops = fit_of("level ~ (1 | shop)", Likelihood::Normal, &all)?;
    let [(known, rows), (new, _)] =
        [rmse(&shops, Folds::new(3))?, rmse(&shops, Folds::new(3).by_group("shop"))?];
    assert!(rows == 60 && known < 2.0 && new > 5.0, "{known}, {new}");

    let trend = fit_of("sales ~ bart(day, m=10)", Likelihood::Normal, &all)?;
    let [(within, _), (ahead, rows)] =
        [rmse(&trend, Folds::new(2))?, rmse(&trend, Folds::new(2).forward_in("day"))?];
    // Trees stay at their last value, which is 12 below the next 20 days in root mean square.
    assert!(rows == 40 && within < 5.0 && (11.0..17.0).contains(&ahead), "{within}, {ahead}");
    assert_eq!(rmse(&trend, Folds::new(2).by_group("shop").data(&all))?.1, 60);
    assert_refused(trend.cross_validate(&Folds::new(2).by_group("shop")), "no column named `shop`");
    assert_refused(
        shops.cross_validate(&Folds::new(11).by_group("shop")),
        "from 2 to 10, for 10 values of `shop`",
    );
    Ok(())
}
