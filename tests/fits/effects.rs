//! Effects, curves and totals, against brute force on the same draws: predicting edited tables.

use crate::{Result, TRIAL_ROWS, assert_band, assert_refused, draws_of, fit_of, trial};
use arboleda::ndarray::{Array1, Array2, Axis};
use arboleda::prelude::*;
use arboleda::{Quantity, diagnostics::Effect};
use std::sync::LazyLock;

const AGE: usize = 0;
const TREATED: usize = 1;
const WARD: usize = 2;
const DAY: usize = 3;

/// Every kind of term at once.
pub static COUNTS: LazyLock<Fit> = LazyLock::new(|| {
    let formula = "count | weights(w) ~ bart(age, month(day), m=4, smooth=2) + bart(age, by=treated, m=3) \
                   + ward * age + (age || ward:treated) + offset(log(years))";
    fit_of(formula, Likelihood::Poisson, &trial(|_, _| ()).unwrap()).unwrap()
});

fn with_cell(column: usize, value: &str) -> Result<Table> {
    trial(|_, cells| cells[column] = value.into())
}

/// Draw × row.
fn expected(fit: &Fit, name: &str, column: usize, value: &str) -> Result<Array2<f64>> {
    draws_of(&fit.predict(&with_cell(column, value)?)?, Quantity::Mean(name))
}

fn column(name: &str) -> Result<Array1<f64>> {
    Ok(trial(|_, _| ())?.column(name)?.into())
}

fn only(fit: &Fit, contrast: Contrast) -> Result<Effect> {
    let mut effects = fit.effect(&contrast)?.effects;
    assert_eq!(effects.len(), 1);
    Ok(effects.remove(0))
}

#[test]
fn differences_ratios_and_rates_are_those_of_weighted_averages() -> Result {
    let (fit, weights) = (COUNTS.clone().with_interval(0.8)?, column("w")?);
    for (name, at, from, to) in [
        ("treated", TREATED, "0", "1"),
        ("AGE", AGE, "30", "61.5"),
        ("ward", WARD, "west", "south"),
        ("day", DAY, "2024-02-03", "2024-09-09"),
    ] {
        let totals = |value| Result::Ok(expected(&fit, "count", at, value)?.dot(&weights));
        let ([before, after], contrast) =
            ([totals(from)?, totals(to)?], Contrast::new(name).from(from).to(to));
        let difference = only(&fit, contrast.clone())?;
        assert_band(difference.estimate, (&after - &before) / weights.sum(), 0.8);
        assert_eq!(
            difference.probability_positive,
            (&after - &before).mapv(|rise| f64::from(rise > 0.0)).mean().unwrap()
        );
        assert_band(only(&fit, contrast.clone().ratio())?.estimate, &after / &before, 0.8);
        assert_band(
            only(&fit, contrast.rate())?.estimate,
            (after - before) / weights.dot(&column("years")?),
            0.8,
        );
    }
    Ok(())
}

#[test]
fn subgroups_and_single_rows_average_their_own_changes() -> Result {
    let changes =
        expected(&COUNTS, "count", TREATED, "1")? - expected(&COUNTS, "count", TREATED, "0")?;
    let (weights, contrast) = (column("w")?, Contrast::new("treated"));
    let among = |is_kept: &dyn Fn(usize) -> bool| {
        let weights =
            Array1::from_shape_fn(TRIAL_ROWS, |row| f64::from(is_kept(row)) * weights[row]);
        changes.dot(&weights) / weights.sum()
    };
    let by_ward = COUNTS.effect(&contrast.clone().by("ward").among("treated", true))?.effects;
    assert_eq!(
        Vec::from_iter(by_ward.iter().map(|effect| &effect.group)),
        ["north", "south", "west"]
    );
    for (ward, effect) in by_ward.iter().enumerate() {
        assert_band(effect.estimate, among(&|row| row % 3 == ward && row % 2 == 1), 0.94);
    }
    // A table brings its other columns, and its weights.
    let dead = only(&COUNTS, contrast.clone().data(&trial(|_, _| ())?).among("died", 1))?;
    assert_band(dead.estimate, among(&|row| row % 5 > 1), 0.94);
    for (row, effect) in COUNTS.effect(&contrast.each_row())?.effects.iter().enumerate() {
        assert_eq!(effect.group, (row + 1).to_string());
        assert_band(effect.estimate, changes.column(row).to_vec(), 0.94);
    }
    Ok(())
}

#[test]
fn by_default_levels_go_from_the_reference_and_numbers_between_their_quartiles() -> Result {
    let ends = |fit: &Fit, name| {
        Result::Ok(Vec::from_iter(
            fit.effect(&Contrast::new(name))?
                .effects
                .into_iter()
                .map(|effect| [effect.from, effect.to]),
        ))
    };
    let fit = fit_of(
        "count ~ factor(ward, reference=south) + years + treated",
        Likelihood::Poisson,
        &trial(|_, _| ())?,
    )?;
    assert_eq!(ends(&fit, "ward")?, [["south", "north"], ["south", "west"]]);
    assert_eq!(ends(&fit, "treated")?, [["0", "1"]]);
    // As numpy.quantile gives them for ten each of 1 to 4.
    assert_eq!(ends(&fit, "years")?, [["1.75", "3.25"]]);
    assert_refused(fit.effect(&Contrast::new("ward").to("east")), "has no level `east`");
    assert_refused(fit.effect(&Contrast::new("years").to("long")), "takes a number");
    assert_refused(
        fit.effect(&Contrast::new("years").among("treated", 2)),
        "no row has `treated` = 2",
    );
    assert_refused(
        fit.effect(&Contrast::new("years").rate()),
        "needs one response with an exposure",
    );
    assert_refused(fit.effect(&Contrast::new("age")), "no column named `age`");
    Ok(())
}

#[test]
fn survival_and_its_area_follow_from_the_parameters() -> Result {
    let fit = fit_of(
        "time | event(died) ~ bart(age, m=3) + treated",
        Likelihood::Weibull,
        &trial(|_, _| ())?,
    )?;
    let shapes = draws_of(fit.fitted(), Quantity::Value("alpha"))?;
    let curve = |arm: &str| -> Result<_> {
        let (scales, shapes) = (
            draws_of(&fit.predict(&with_cell(TREATED, arm)?)?, Quantity::Value("mu"))?,
            shapes.clone(),
        );
        Ok(move |time: f64| (-((time / &scales).ln() * &shapes).exp()).exp())
    };
    let (before, after) = (curve("0")?, curve("1")?);
    let gain = |time: f64| (after(time) - before(time)).mean_axis(Axis(1)).unwrap();
    let effects = fit.effect(&Contrast::new("treated").times([100.0]))?.effects;
    assert_band(effects[0].estimate, gain(100.0), 0.94);
    let area = (0..500)
        .map(|step| 0.2 * gain(0.2 * (f64::from(step) + 0.5)))
        .reduce(|a, b| a + b)
        .unwrap();
    assert_band(effects[1].estimate, area, 0.94);

    let curves = fit.predict(&with_cell(TREATED, "1")?)?.survival("time", &[50.0, 100.0])?;
    assert_band(curves.survival[[7, 1]], after(100.0).column(7).to_vec(), 0.94);
    Ok(())
}

#[test]
fn curves_of_terms_and_groups_are_weighted_and_single_rows_have_intervals() -> Result {
    let (explainer, weights) = (COUNTS.explainer()?, column("w")?);
    let mut columns = explainer.predictors()?;
    columns.sort();
    assert_eq!(columns, ["age", "month(day)", "treated", "ward"]);
    let explainer = explainer.columns(["ward"]);
    let [north, west] =
        [expected(&COUNTS, "count", WARD, "north")?, expected(&COUNTS, "count", WARD, "west")?];
    assert_band(
        explainer.partial_dependence()?[0].estimates[2],
        west.dot(&weights) / weights.sum(),
        0.94,
    );

    let ice = explainer.ice_with_intervals(Rows::Chosen(vec![9, 4]), true)?.remove(0);
    let (mean, interval) = (ice.curves[[1, 2]], ice.intervals.ok_or("no intervals")?[[1, 2]]);
    assert_band(
        arboleda::Band { mean, lower: interval.lower, upper: interval.upper },
        (west - north).column(4).to_vec(),
        0.94,
    );
    Ok(())
}

#[test]
fn totals_and_quantiles_are_those_of_the_draws() -> Result {
    let table = trial(|_, _| ())?;
    let prediction = COUNTS.predict(&table)?;
    let [means, counts] = [Quantity::Mean("count"), Quantity::Value("count")]
        .map(|of| draws_of(&prediction, of).unwrap());
    let south = &prediction.totals("count", Some(&table.categories("ward")?))?[1];
    let is_south = Array1::from_shape_fn(TRIAL_ROWS, |row| f64::from(row % 3 == 1));
    assert_band(south.expected, means.dot(&is_south), 0.94);
    assert_band(south.response, counts.dot(&is_south), 0.94);
    let mut sorted = counts.column(5).to_vec();
    sorted.sort_by(f64::total_cmp);
    assert_eq!(
        prediction.quantiles("count", &[0.1, 0.75])?.row(5).to_vec(),
        [sorted[5], sorted[44]]
    );

    let grades =
        fit_of("grade ~ age", Likelihood::Ordinal, &table)?.fitted().totals("grade", None)?;
    let all = |of: fn(&arboleda::Total) -> f64| grades.iter().map(of).sum::<f64>();
    assert!(
        (all(|total| total.expected.mean) - 40.0).abs() < 1e-9
            && (all(|total| total.response.mean) - 40.0).abs() < 1e-9
    );
    Ok(())
}

#[test]
fn a_saved_fit_answers_as_before() -> Result {
    let (folder, contrast) = (tempfile::tempdir()?, Contrast::new("day").by("ward"));
    COUNTS.save(folder.path())?;
    let loaded = Fit::load(folder.path())?;
    assert_eq!(loaded.effect(&contrast)?, COUNTS.effect(&contrast)?);
    assert_eq!(loaded.loo()?, COUNTS.loo()?);
    Ok(())
}
