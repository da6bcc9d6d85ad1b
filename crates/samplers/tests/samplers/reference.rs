//! The eight models of `tests/reference`.

use crate::{Known, Run, check_all, mixtures};
use arboleda_model::families::{
    Bernoulli, Exponential, HalfNormal, NegativeBinomial, Normal, Poisson,
};
use arboleda_model::{Bart, Data, Error, Model};
use serde_json::Value;

fn numbers(value: &Value) -> Vec<f64> {
    value
        .as_array()
        .map_or_else(|| vec![value], |array| array.iter().collect())
        .iter()
        .map(|value| value.as_f64().unwrap())
        .collect()
}

fn known(value: &Value) -> Vec<Known> {
    let [means, sds, errors] = ["mean", "sd", "mean_error"].map(|key| numbers(&value[key]));
    (0..means.len()).map(|i| Known { mean: means[i], sd: sds[i], mean_error: errors[i] }).collect()
}

fn declare(case: &Value) -> Result<Model, Error> {
    let number = |key: &str| case[key].as_f64().unwrap();
    let columns = ["x1", "x2", "x3"].into_iter().filter(|&name| case[name].is_array());
    let x: Data = columns.map(|name| (name.to_owned(), numbers(&case[name]).into())).collect();
    let bart = Bart::new(&x)
        .trees(number("m") as usize)
        .alpha(number("alpha"))
        .beta(number("beta"))
        .center(number("center"))
        .split_prior(numbers(&case["split_prior"]));
    let bart = match case["leaf_sd"].as_f64() {
        Some(leaf_sd) => bart.leaf_sd(leaf_sd),
        None => bart.spread(number("spread")),
    };
    let has_two_outputs = case["shape"] == 2;
    let bart = if has_two_outputs {
        bart.shape(2).separate_trees(case["separate_trees"] == true)
    } else {
        bart
    };

    let model = Model::new();
    let f = model.bart("f", bart)?;
    let likelihood = match case["family"].as_str().unwrap() {
        "poisson" => Poisson::new(f.exp()),
        "bernoulli" => Bernoulli::new(f.sigmoid()),
        "normal" => Normal::new(f, model.random("theta", HalfNormal::new(1.0))?),
        _ if has_two_outputs => NegativeBinomial::new(f.row(0).exp(), f.row(1).exp()),
        _ => NegativeBinomial::new(f.exp(), model.random("theta", Exponential::new(1.0))?),
    };
    model.observe("y", likelihood, numbers(&case["y"]))?;
    Ok(model)
}

fn agrees(name: &str) {
    let cases: Vec<Value> = serde_json::from_str(include_str!("../reference/cases.json")).unwrap();
    let case = cases.iter().find(|case| case["name"] == name).unwrap();
    for (mixture, settings) in crate::tried(mixtures()) {
        let run = Run::new(&declare(case).unwrap(), settings);
        check_all(&format!("{mixture}: f"), &known(&case["f"]), &run.values("f"));
        check_all(&format!("{mixture}: splits"), &known(&case["splits"]), &run.splits());
        if case["theta"].is_object() {
            let learns_scale = case["spread"].is_number();
            let theta = if learns_scale {
                run.map(|draw| crate::hard(draw).hyperparameters.leaf_sd.clone())
            } else {
                run.values("theta")
            };
            check_all(&format!("{mixture}: theta"), &known(&case["theta"]), &theta);
        }
    }
}

macro_rules! cases {
    ($($name:ident),*) => {$(
        #[test]
        fn $name() {
            agrees(stringify!($name));
        }
    )*};
}

cases!(
    poisson_one_tree,
    poisson_split_prior,
    negative_binomial,
    bernoulli,
    normal,
    two_outputs_shared,
    two_outputs_separate,
    holes_learned_scale
);
