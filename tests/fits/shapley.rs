//! Shapley values against their definition, which predicts every mix of a row with the fitted rows.

use crate::{Result, TRIAL_ROWS, assert_band, draws_of, fit_of, table, trial};
use arboleda::Quantity;
use arboleda::ndarray::{Array1, Array2};
use arboleda::prelude::*;

const COLUMNS: [&str; 4] = ["age", "treated", "ward", "years"];
/// The row that is explained, which the fit has not seen.
const ROW: [&str; 4] = ["33", "1", "west", "7"];

/// For each draw and output, the mean of `link(mu)` over the fitted rows, if they had the cells of
/// [`ROW`] in the columns whose bits are set.
fn worth(fit: &Fit, set: usize, link: fn(f64) -> f64, name: &str) -> Result<Array2<f64>> {
    let mixed = trial(|_, cells| {
        for (column, cell) in
            [0, 1, 2, 4].into_iter().enumerate().filter(|(column, _)| set >> column & 1 == 1)
        {
            cells[cell] = ROW[column].into();
        }
    })?;
    let is_weighted = fit.graph().inputs().iter().any(|input| input.name() == "w");
    let weights =
        Array1::from(if is_weighted { mixed.column("w")? } else { vec![1.0; TRIAL_ROWS] });
    let values = draws_of(&fit.predict(&mixed)?, Quantity::Value(name))?.mapv(link);
    let outputs = values.ncols() / TRIAL_ROWS;
    let means =
        values.to_shape((values.len() / TRIAL_ROWS, TRIAL_ROWS))?.dot(&weights) / weights.sum();
    Ok(means.into_shape_with_order((values.nrows(), outputs))?)
}

/// Checks the row where it is the last of `count`.
fn assert_exact(fit: &Fit, name: &str, link: fn(f64) -> f64, count: usize) -> Result {
    let worths = (0..16).map(|set| worth(fit, set, link, name)).collect::<Result<Vec<_>>>()?;
    let rows = (1..count).map(|age| format!("{age},0,west,2")).chain([ROW.join(",")]);
    let prediction = fit.predict(&table(&COLUMNS.join(","), rows)?)?;
    let results = fit.explainer_of(&prediction)?.of([name]).shapley(Rows::All)?;
    assert_eq!(results.len(), worths[0].ncols());
    for (output, found) in results.iter().enumerate() {
        assert_band(found.baseline, worths[0].column(output).to_vec(), 0.94);
        assert_eq!(found.columns.len(), COLUMNS.len());
        for (column, name) in COLUMNS.iter().enumerate() {
            // k! (3 - k)! / 4! for k others.
            let chance =
                |set: usize| [0.25, 1.0 / 12.0, 1.0 / 12.0, 0.25][set.count_ones() as usize];
            let gain = |set: usize| chance(set) * (&worths[set | 1 << column] - &worths[set]);
            let value = (0..16)
                .filter(|set| set >> column & 1 == 0)
                .map(gain)
                .reduce(|a, b| a + b)
                .unwrap();
            let at = found.columns.iter().position(|own| own == name).ok_or(*name)?;
            assert_band(found.values[[count - 1, at]], value.column(output).to_vec(), 0.94);
        }
    }
    Ok(())
}

#[test]
fn hard_and_smooth_trees_terms_groups_and_offsets_are_split_exactly() -> Result {
    let formula = "count | weights(w) ~ bart(age, ward, years, m=4, smooth=3, beta=0.7) + bart(age, treated, by=treated, m=3) \
                   + age:years + (age | ward) + offset(log(years))";
    assert_exact(&fit_of(formula, Likelihood::Poisson, &trial(|_, _| ())?)?, "mu", f64::ln, 1)
}

/// Rows of equal weight are averaged as sets and shares, and many rows are looked up by their sets.
#[test]
fn trees_alone_are_split_exactly_in_one_row_and_in_many() -> Result {
    let formula = "count ~ bart(age, treated, ward, years, m=6, smooth=3, beta=0.7)";
    let fit = fit_of(formula, Likelihood::Poisson, &trial(|_, _| ())?)?;
    [1, 70].into_iter().try_for_each(|count| assert_exact(&fit, "mu", f64::ln, count))
}

#[test]
fn each_class_has_its_own_values() -> Result {
    let formula = "grade | weights(w) ~ bart(age, treated, ward, years, m=4)";
    assert_exact(
        &fit_of(formula, Likelihood::Categorical, &trial(|_, _| ())?)?,
        "mu_bart",
        |value| value,
        1,
    )
}
