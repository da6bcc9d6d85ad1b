//! Explanations of sampled fits: they equal prediction, and find what is known to be there.

use crate::{
    PLOTS, Result, SURVEY, assert_refused, brief, means, modest, noise, plots, survey, uniform,
};
use arboleda::ndarray::Axis;
use arboleda::prelude::*;
use std::f64::consts::PI;

#[test]
fn a_loaded_fit_has_the_curves_that_prediction_gives() -> Result {
    let folder = tempfile::tempdir()?;
    SURVEY.save(folder.path().join("fit"))?;
    let fit = Fit::load(folder.path().join("fit"))?;
    assert_eq!(
        format!("{:?}", fit.partial_dependence()?),
        format!("{:?}", SURVEY.partial_dependence()?)
    );

    // A predictor with missing values, and an offset.
    let explainer = fit.explainer()?.columns(["dose", "area"]).points(4);
    for (curve, ice) in explainer.partial_dependence()?.iter().zip(explainer.ice(Rows::All)?) {
        for (k, &value) in curve.grid.values.iter().enumerate() {
            let data = plots(PLOTS, 0);
            let others = data.iter().filter(|(name, _)| *name != curve.grid.column);
            let others: Data = others.map(|(name, column)| (name.into(), column.clone())).collect();
            let rows =
                means(&fit.predict(&others.with(&curve.grid.column, [value; PLOTS]))?.draws("mu")?);
            assert!((curve.estimates[k].mean - rows.mean().unwrap()).abs() < 1e-9);
            assert!(ice.curves.column(k).iter().zip(rows).all(|(a, b)| (a - b).abs() < 1e-9));
        }
    }
    Ok(())
}

#[test]
fn friedmans_five_inputs_come_first_and_the_first_two_interact_most() -> Result {
    const ROWS: usize = 300;
    let x: Vec<_> = (0..10).map(|column| uniform(ROWS, 10 + column)).collect();
    let signal = |row: usize| {
        let [a, b, c, d, e] = [0, 1, 2, 3, 4].map(|column: usize| x[column][row]);
        10.0 * (PI * a * b).sin() + 20.0 * (c - 0.5).powi(2) + 10.0 * d + 5.0 * e
    };
    let y: Vec<_> =
        noise(ROWS, 1).iter().enumerate().map(|(row, noise)| signal(row) + noise).collect();
    // Reversed, so that the order of the columns cannot pass for a ranking.
    let data: Data = x
        .iter()
        .enumerate()
        .rev()
        .map(|(j, column)| (format!("x{}", j + 1), column.into()))
        .collect();
    let model = Model::new();
    let sigma = model.random("sigma", HalfNormal::new(5.0))?;
    model.observe("y", Normal::new(model.bart("f", Bart::new(&data))?, sigma), y)?;
    let fit = sample(&model, modest())?;

    for order in [Order::Count, Order::Backward] {
        let importance = fit.importance(order)?.remove(0);
        let mut best: Vec<_> = importance.steps[..5].iter().map(|step| &step.column).collect();
        best.sort();
        assert_eq!(best, ["x1", "x2", "x3", "x4", "x5"], "{order:?}");
        assert!(importance.sufficient().len() >= 5 && importance.steps[4].r2.mean > 0.9);
    }
    let pairs = fit.interactions()?.remove(0).pairs;
    assert_eq!(pairs[0].columns, ["x2", "x1"]);
    assert!(pairs[0].strength.lower > pairs[1].strength.upper);
    Ok(())
}

#[test]
fn hour_matters_most_to_bikes_and_peaks_at_8_and_17() -> Result {
    let bikes = Table::read(concat!(env!("CARGO_MANIFEST_DIR"), "/data/bikes.csv"))?;
    let formula = "count ~ bart(weekday, humidity, temperature, hour)";
    let built = Regression::new(formula, Likelihood::NegativeBinomial)?.build(&bikes)?;
    let fit = sample(&built.model, modest())?;
    for order in [Order::Count, Order::Backward] {
        assert_eq!(fit.importance(order)?[0].steps[0].column, "hour");
    }

    let hours = fit.partial_dependence()?.remove(3).estimates;
    let busiest = |range: std::ops::Range<usize>| {
        range.max_by(|&a, &b| hours[a].mean.total_cmp(&hours[b].mean))
    };
    assert_eq!([busiest(0..12), busiest(12..24)], [Some(8), Some(17)]);
    // `exp` after the average would put the curve a tenth below the mean response.
    let observed = bikes.column("count")?.iter().sum::<f64>() / bikes.rows() as f64;
    let level = fit.partial_dependence()?[0].estimates.iter().map(|at| at.mean).sum::<f64>() / 7.0;
    assert!((level / observed - 1.0).abs() < 0.05, "{level} against {observed}");
    Ok(())
}

#[test]
fn traces_have_the_names_and_the_draws_of_the_summary() -> Result {
    let traces = SURVEY.traces()?;
    let names: Vec<_> =
        SURVEY.summary().estimates().iter().map(|estimate| &estimate.name).collect();
    assert_eq!(traces.iter().map(|trace| &trace.name).collect::<Vec<_>>(), names);
    let beech = traces.iter().find(|trace| trace.name == "effect[Beech]").unwrap();
    assert_eq!(beech.draws.view().into_dyn(), SURVEY.draws("effect")?.index_axis(Axis(2), 1));
    Ok(())
}

#[test]
fn what_cannot_be_explained_is_refused() -> Result {
    let single = sample(&survey(), brief().chains(1).draws(1))?;
    assert_refused(single.partial_dependence(), "at least 2 draws");
    assert_refused(single.report(""), "at least 2 draws");
    assert_refused(single.loo(), "the fit has 1");

    let model = Model::new();
    model.random("x", Normal::new(0.0, 1.0))?;
    assert_refused(sample(&model, brief())?.importance(Order::Count), "no BART variable");
    assert_refused(SURVEY.predictive_check("mu"), "not an observed variable");
    Ok(())
}
