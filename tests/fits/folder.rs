//! What a fit folder holds, as docs/fit-format.md describes it.

use crate::*;
use arboleda::{Error, ForestStats};
use arboleda_trace::{Arrays, Attr, Group, Labels, Values};

fn names(file: impl AsRef<Path>) -> Result<Vec<String>> {
    Ok(Group::read(file)?.variables.into_iter().map(|variable| variable.name).collect())
}

#[test]
fn each_group_has_its_variables_axes_and_types() -> Result {
    let out = tempfile::tempdir()?;
    SURVEY.save(out.path())?;
    let file = |group: &str| out.path().join(format!("{group}.arrow"));
    assert_eq!(listing(out.path())?.len(), 8);
    assert_eq!(names(file("posterior"))?, ["sd", "effect", "alpha", "f", "mu"]);
    assert_eq!(names(file("constant_data"))?, ["farm_index", "area", "dose", "soil_index"]);
    for group in ["observed_data", "log_likelihood", "posterior_predictive"] {
        let weeds = Group::read(file(group))?.variables.remove(0);
        assert_eq!(
            (&weeds.name[..], weeds.dims, weeds.shape),
            ("weeds", vec!["row".into()], vec![PLOTS])
        );
        assert_eq!(matches!(weeds.values, Values::I64(_)), group != "log_likelihood");
    }
    assert_eq!(stored(file("log_likelihood"), "weeds")?, flat(SURVEY.log_likelihood("weeds")?));

    let posterior = Group::read(file("posterior"))?;
    assert_eq!(posterior.header.coords["farm"], Labels::from(FARMS.to_vec()));
    assert_eq!(posterior.header.attrs["seed"], Attr::Unsigned(1));

    let nuts = [
        "energy",
        "step_size",
        "tree_depth",
        "n_steps",
        "acceptance_rate",
        "reached_max_treedepth",
    ];
    let common = [&["lp", "diverging"], &nuts[..], &["f_splits", "f_leaf_sd"]].concat();
    let (stats, of_forest) =
        (names(file("sample_stats"))?, ForestStats::NAMES.map(|name| format!("f_{name}")));
    assert_eq!(
        stats.split_at(common.len()),
        (&Vec::from_iter(common.iter().map(|name| name.to_string()))[..], &of_forest[..])
    );
    assert_eq!(stored(file("sample_stats"), "f_moves")?, [2.0; 60]);
    assert_eq!(
        Group::read(file("sample_stats"))?.header.coords["f_predictor"],
        Labels::from(vec!["dose", "soil"])
    );
    let splits = SURVEY.raw_draws().iter().flat_map(|draw| draw.forests[0].splits());
    assert_eq!(
        stored(file("sample_stats"), "f_splits")?,
        Vec::from_iter(splits.map(|count| count as f64))
    );
    Ok(())
}

#[test]
fn separate_trees_are_written_output_by_output() -> Result {
    let model = Model::new();
    let x = Data::new().with("x", uniform(30, 1));
    let g = model.bart("g", Bart::new(&x).trees(2))?;
    let f =
        model.bart("f", Bart::new(&x).trees(2).outputs(["mean", "scale"]).separate_trees(true))?;
    model.observe("y", Normal::new(f.row(0) + g, f.row(1).exp()), noise(30, 2))?;
    let (fit, out) = (sample(&model, brief())?, tempfile::tempdir()?);
    fit.save(out.path())?;

    let f = Group::read(out.path().join("posterior.arrow"))?.variables.remove(1);
    assert_eq!((f.dims, f.shape), (vec!["output".into(), "row".into()], vec![2, 30]));
    assert_eq!(f.values, Values::F64(flat(fit.draws("f")?)));
    assert_eq!(
        stored(out.path().join("log_likelihood.arrow"), "y")?,
        flat(fit.log_likelihood("y")?)
    );
    assert_eq!(Fit::load(out.path())?.stats(), fit.stats());
    let of_f = fit.raw_draws().iter().flat_map(|draw| &draw.forests[1..]);
    let leaves = of_f.map(|forest| (2 + forest.splits().iter().sum::<usize>()) as f64);
    assert_eq!(stored(out.path().join("sample_stats.arrow"), "f_leaves")?, Vec::from_iter(leaves));
    Ok(())
}

#[test]
fn the_prior_is_written_alone_or_on_request() -> Result {
    let (out, prior) = (tempfile::tempdir()?, SURVEY.prior()?);
    prior.save(out.path())?;
    assert_eq!(
        listing(out.path())?,
        [
            "constant_data.arrow",
            "model",
            "observed_data.arrow",
            "prior.arrow",
            "prior_predictive.arrow"
        ]
    );
    let loaded = Fit::load(out.path())?;
    assert!(loaded.is_prior() && loaded.raw_draws() == prior.raw_draws());

    SURVEY.save(Destination::new(out.path()).with_prior(true))?;
    assert_eq!(
        stored(out.path().join("prior_predictive.arrow"), "weeds")?,
        flat(prior.draws("weeds")?)
    );
    assert_eq!(stored(out.path().join("posterior.arrow"), "mu")?, flat(SURVEY.draws("mu")?));
    Ok(())
}

#[test]
fn above_five_thousand_rows_draws_are_written_only_on_request() -> Result {
    let (out, settings) = (tempfile::tempdir()?, brief().tune(5).draws(20));
    assert!(sample(&step(5000)?, settings.clone())?.save(out.path())?.left_out.is_empty());

    let fit = sample(&step(5001)?, settings)?;
    assert_eq!(fit.save(out.path())?.left_out, ["f", "mu", "y"]);
    assert_eq!(names(out.path().join("posterior.arrow"))?, ["sigma"]);
    assert!(!out.path().join("log_likelihood.arrow").exists());
    assert_eq!(Fit::load(out.path())?.log_likelihood("y")?, fit.log_likelihood("y")?);

    fit.save(Destination::new(out.path()).keep_rows(true))?;
    assert_eq!(stored(out.path().join("posterior.arrow"), "mu")?, flat(fit.draws("mu")?));
    Ok(())
}

#[test]
fn an_output_past_the_limit_is_refused_before_sampling() -> Result {
    let (out, model, settings) = (tempfile::tempdir()?, step(6000)?, brief().draws(100_000));
    Destination::new(out.path()).check(&model, &settings)?;
    let refusal = Destination::new(out.path()).keep_rows(true).check(&model, &settings);
    assert!(matches!(refusal, Err(Error::TooLarge { limit: 16, .. })));
    Ok(())
}

/// The sum of the leaves that `x` reaches in the next tree, by the rules of docs/fit-format.md.
fn walk(nodes: &mut &[u32], leaves: &mut &[f64], cuts: &[f64], x: f64) -> f64 {
    let &code = nodes.split_off_first().unwrap();
    if code == 0 {
        return *leaves.split_off_first().unwrap();
    }
    let bin = cuts.iter().filter(|&&cut| cut < x).count() as u32;
    let goes_left = if x.is_nan() { code & 256 != 0 } else { bin < code & 255 };
    let (left, right) = (walk(nodes, leaves, cuts, x), walk(nodes, leaves, cuts, x));
    if goes_left { left } else { right }
}

#[test]
fn walking_the_saved_trees_gives_the_prediction() -> Result {
    let (fit, out) = (sample(&step(100)?, brief())?, tempfile::tempdir()?);
    fit.save(out.path())?;
    let manifest: serde_json::Value =
        serde_json::from_slice(&std::fs::read(out.path().join("model/arboleda.json"))?)?;
    let bart = &manifest["graph"]["variables"][0]["definition"]["bart"];
    let cuts: Vec<f64> = serde_json::from_value(bart["predictors"][0]["cuts"].clone())?;
    let (center, trees) = (bart["center"][0].as_f64().unwrap(), bart["trees"].as_u64().unwrap());
    let mut arrays = Arrays::read(out.path().join("model/draws.arrow"))?;
    let (nodes, leaves) = (arrays.take("nodes")?, arrays.take("leaves")?);

    for x in [-1.0, 0.3, cuts[50], 0.8, f64::NAN] {
        let (mut nodes, mut leaves) = (&nodes[..], &leaves[..]);
        for mu in fit.predict(&Data::new().with("x", [x]))?.draws("mu")? {
            let sum: f64 = (0..trees).map(|_| walk(&mut nodes, &mut leaves, &cuts, x)).sum();
            assert!((center + sum - mu).abs() < 1e-9 && (990.0..1020.0).contains(&mu));
        }
        assert!(nodes.is_empty() && leaves.is_empty());
    }
    Ok(())
}
