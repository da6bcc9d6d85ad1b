//! New rows, from data and from tables.

use crate::*;
use arboleda::diagnostics::hdi;
use arboleda::ndarray::concatenate;
use arboleda::{Column, Quantity};
use std::fmt::Write;

fn table(text: &str) -> Result<Table> {
    let file = tempfile::NamedTempFile::new()?;
    std::fs::write(&file, text)?;
    Ok(Table::read(file)?)
}

#[test]
fn the_training_rows_get_their_stored_values_in_every_draw() -> Result {
    let out = tempfile::tempdir()?;
    SURVEY.save(out.path())?;
    let prediction = Fit::load(out.path())?.predict(&plots(PLOTS, 0))?;
    for name in ["f", "mu", "alpha", "effect"] {
        assert_eq!(
            flat(prediction.draws(name)?),
            stored(out.path().join("posterior.arrow"), name)?
        );
    }
    Ok(())
}

#[test]
fn as_many_new_rows_as_fitted_ones_get_their_own_values() -> Result {
    let fit = sample(&step(100)?, brief())?;
    for rows in [1, 20, 100] {
        let falling: Vec<_> = (0..rows).map(|row| if 2 * row < rows { 0.9 } else { 0.1 }).collect();
        let mu = fit.predict(&Data::new().with("x", &falling))?.draws("mu")?;
        assert_eq!(mu.shape(), [2, 30, rows]);
        assert!(means(&mu).iter().zip(&falling).all(|(mu, x)| (*mu > 1005.0) == (*x > 0.5)));
        // Rows with equal predictors are equal in each draw.
        assert_eq!(mu.index_axis(Axis(2), 0), mu.index_axis(Axis(2), (rows - 1) / 2));
    }
    Ok(())
}

#[test]
fn a_value_missing_only_in_prediction_widens_the_interval() -> Result {
    let fit = sample(&step(100)?, modest().chains(4))?;
    let [mu] = fit.predict(&Data::new().with("x", [1e9, f64::NAN]))?.bands(["mu"])?;
    assert!(mu[0].lower > 1008.0 && mu[1].lower < 1002.0 && mu[1].upper > 1008.0, "{mu:?}");
    Ok(())
}

#[test]
fn columns_are_matched_by_name_and_the_response_is_ignored() -> Result {
    let data = Data::new()
        .with("dose", [0.2, f64::NAN])
        .with("soil", Categories::from_labels(["sand", "clay"]))
        .with("farm", Categories::from_labels(["Oak", "Ash"]))
        .with("area", [1.0, 2.0]);
    let table =
        table("note,Area,weeds,farm,soil,dose\nx,1,unknown,Oak,sand,0.2\ny,2,-3,Ash,clay,NA\n")?;
    assert_eq!(SURVEY.predict(&table)?.draws("weeds")?, SURVEY.predict(&data)?.draws("weeds")?);
    Ok(())
}

#[test]
fn a_fault_in_new_rows_names_the_column_and_the_row_of_the_file() -> Result {
    let rows = |last: &str| -> Result<Table> {
        Ok(table(&format!("dose,soil,farm,area\n0,clay,Ash,1\n0,clay,Ash,1\n{last}\n"))?
            .filter(|row| row > 0))
    };
    assert_refused(SURVEY.predict(&rows("0,peat,Ash,1")?), "`soil` is `peat` in row 3");
    assert_refused(SURVEY.predict(&rows("0,clay,Ash,NA")?), "`area` is missing (NaN) in row 3");
    assert_refused(SURVEY.predict(&table("dose,soil,farm\n0,clay,Ash\n")?), "lack `area`");
    assert_refused(SURVEY.predict(&Data::new()), "lack `");
    Ok(())
}

#[test]
fn unseen_groups_get_draws_from_the_group_distribution() -> Result {
    let fit = sample(&survey(), brief().draws(500))?;
    let rows = table(
        "dose,soil,farm,area\n0,clay,Larch,1\n0,clay,Maple,1\n0,clay,Larch,1\n0,clay,Ash,1\n",
    )?;
    let prediction = fit.predict(&rows)?;
    let effects = prediction.draws("mu")?.ln() - prediction.draws("f")?;
    assert_eq!(effects.index_axis(Axis(2), 0), effects.index_axis(Axis(2), 2));
    let seen = &effects.index_axis(Axis(2), 3) - &fit.draws("effect")?.index_axis(Axis(2), 0);
    assert!(seen.iter().all(|gap| gap.abs() < 1e-9));

    let sd = fit.draws("sd")?;
    let [larch, maple] = [0, 1].map(|row| &effects.index_axis(Axis(2), row) / &sd);
    let error = (larch.len() as f64).sqrt().recip();
    assert!((&larch * &maple).mean().unwrap().abs() < 4.0 * error);
    assert!(
        [larch, maple].iter().all(
            |z| z.mean().unwrap().abs() < 4.0 * error && (z.std(0.0) - 1.0).abs() < 4.0 * error
        )
    );
    Ok(())
}

#[test]
fn chunks_of_a_file_get_the_draws_of_the_whole_file() -> Result {
    let mut text = String::from("dose,soil,farm,area\n");
    for (row, dose) in uniform(50, 5).iter().enumerate() {
        writeln!(text, "{dose},loam,{},1", ["Oak", "Larch", "Maple"][row / 17])?;
    }
    let file = tempfile::NamedTempFile::new()?;
    std::fs::write(&file, text)?;
    let draws = |table: &Table| SURVEY.predict(table)?.draws("weeds");
    let parts = Table::chunks(&file, 7)?
        .map(|chunk| draws(&chunk?))
        .collect::<arboleda::Result<Vec<_>>>()?;
    let parts: Vec<_> = parts.iter().map(|part| part.view()).collect();
    assert_eq!(concatenate(Axis(2), &parts)?, draws(&Table::read(&file)?)?);
    Ok(())
}

#[test]
fn chunks_bands_and_the_saved_file_hold_the_same_draws() -> Result {
    let rows = 72_000;
    let prediction = SURVEY.predict(&plots(rows, 9))?;
    let weeds = prediction.draws("weeds")?;
    let mut covered = Vec::new();
    for chunk in prediction.chunks(&[Quantity::Value("weeds"), Quantity::Value("mu")])? {
        let chunk = chunk?;
        assert_eq!(chunk.values[0], weeds.slice_axis(Axis(2), chunk.rows.clone().into()));
        covered.push(chunk.rows);
    }
    assert!(matches!(&covered[..], [a, b] if a.start == 0 && a.end == b.start && b.end == rows));

    let [bands, _, alpha] = prediction.bands(["weeds", "mu", "alpha"])?;
    assert!((alpha[[]].mean - SURVEY.summary().get("alpha").unwrap().mean).abs() < 1e-9);
    for row in [0, covered[1].start, rows - 1] {
        let interval = hdi(weeds.index_axis(Axis(2), row), 0.94)?;
        assert_eq!((bands[row].lower, bands[row].upper), (interval.lower, interval.upper));
    }

    let out = tempfile::tempdir()?;
    prediction.save(out.path().join("new"))?;
    assert_eq!(listing(&out.path().join("new"))?, ["predictions.arrow"]);
    assert!(
        stored(out.path().join("new/predictions.arrow"), "weeds")? == weeds.as_slice().unwrap()
    );
    Ok(())
}

#[test]
fn too_many_draws_for_memory_or_disk_are_refused_at_once() -> Result {
    let fit = sample_prior(&step(10)?, brief().draws(2000))?;
    let prediction = fit.predict(&Data::new().with("x", vec![0.5; 1_000_000]))?;
    assert_refused(prediction.draws("mu"), "past the limit of 4 GiB");
    let out = tempfile::tempdir()?;
    assert_refused(prediction.save(out.path()), "past the limit of 16 GiB");
    assert!(listing(out.path())?.is_empty());
    Ok(())
}

#[test]
fn held_out_rows_need_their_response() -> Result {
    let observed = SURVEY.graph().inputs().iter().find(|input| input.is_observed()).unwrap();
    let rows = plots(PLOTS, 0).with("weeds", observed.values());
    assert_eq!(SURVEY.held_out_log_likelihood("weeds", &rows)?, SURVEY.log_likelihood("weeds")?);
    assert_refused(SURVEY.held_out_log_likelihood("weeds", &plots(PLOTS, 0)), "lack `weeds`");
    let fractions = plots(2, 0).with("weeds", Column::Numbers(vec![1.0, 0.5]));
    assert_refused(SURVEY.held_out_log_likelihood("weeds", &fractions), "0.5 in row 2");
    Ok(())
}

#[test]
fn a_model_without_predictors_has_a_prediction_for_each_row() -> Result {
    let model = Model::new();
    model.observe("y", Poisson::new(model.random("rate", Exponential::new(1.0))?), [1.0, 4.0])?;
    let draws = sample(&model, brief())?.predict(&table("id\na\nb\nc\n")?)?.draws("y")?;
    assert_eq!(draws.shape(), [2, 30, 3]);
    Ok(())
}

#[test]
fn rows_that_were_not_replaced_do_not_pass_for_new_ones() -> Result {
    let model = Model::new();
    let slope = model.random("slope", Normal::new(0.0, 1.0))?;
    model.observe("y", Normal::new(slope * model.data("x", [1.0, 2.0])?, 1.0), [1.0, 2.0])?;
    model.observe(
        "z",
        Normal::new(slope * model.data("w", [1.0, 2.0, 3.0])?, 1.0),
        [1.0, 2.0, 3.0],
    )?;
    let prediction = sample(&model, brief())?.predict(&Data::new().with("x", [5.0]))?;
    assert_eq!(prediction.draws("y")?.shape(), [2, 30, 1]);
    assert_refused(prediction.draws("z"), "lack `w`");
    Ok(())
}
