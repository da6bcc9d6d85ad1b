//! A draw gives the same function on other rows.

use crate::*;
use arboleda_model::families::*;
use arboleda_model::{Bart, Column};
use statrs::distribution::ContinuousCDF;

const X: [f64; 5] = [0.0, 1.0, 2.0, 3.0, 4.0];
const Z: [f64; 5] = [0.5, -1.0, 2.0, 0.0, 1.5];
const KINDS: &str = "uvuwv";
const GROUPS: &str = "abcab";

/// `mu = f(x, kind) + b * z + effect[g]`.
fn fitted() -> Graph {
    let model = Model::new();
    let predictors = Data::new().with("x", X).with("kind", letters(KINDS));
    let f = model.bart("f", Bart::new(&predictors).trees(10)).unwrap();
    let (z, g) = (model.data("z", Z).unwrap(), model.groups("g", letters(GROUPS)).unwrap());
    let b = model.random("b", Normal::new(0, 1)).unwrap();
    let sd = model.random("sd", HalfNormal::new(1)).unwrap();
    let effect = model.random("effect", Normal::new(3, sd).over(g.dim())).unwrap();
    let mu = model.deterministic("mu", f + b * z + effect.at(g)).unwrap();
    model.observe("y", Normal::new(mu, 1), [1.0, 2.0, 4.0, 8.0, 16.0]).unwrap();
    finish(&model)
}

/// Some of the fitted rows, with the columns in another order and one to spare.
fn copy_of(rows: &[usize]) -> Data {
    let numbers = |all: [f64; 5]| rows.iter().map(|&row| all[row]).collect::<Vec<_>>();
    let labels = |all: &str| Categories::from_labels(rows.iter().map(|&row| &all[row..=row]));
    (Data::new().with("g", labels(GROUPS)).with("spare", numbers(X)))
        .with("z", numbers(Z))
        .with("kind", labels(KINDS))
        .with("x", numbers(X))
}

/// `data` with another column under `name`, or with none.
fn changed(data: &Data, name: &str, column: Option<Column>) -> Data {
    let others = data.iter().filter(|(other, _)| *other != name);
    let columns = others.map(|(name, column)| (name, column.clone()));
    columns.chain(column.map(|column| (name, column))).map(|(n, c)| (n.into(), c)).collect()
}

#[test]
fn copies_of_fitted_rows_get_their_fitted_values() {
    let graph = fitted();
    let draw = prior_draw(&graph, 1);
    let mu = |graph: &Graph| at_draw(graph, Quantity::Value("mu"), &draw);
    let all = mu(&graph);
    for rows in [&[3][..], &[4, 2], &[4, 3, 2, 1, 0], &[1, 1, 0, 4, 2, 2, 3]] {
        let expected: Vec<_> = rows.iter().map(|&row| all[row]).collect();
        assert_eq!(mu(&graph.with_rows(&copy_of(rows)).unwrap()), expected);
        assert_eq!(mu(&graph.select_rows("row", rows).unwrap()), expected);
    }
}

#[test]
fn values_beyond_the_fitted_range_take_the_nearest_leaves() {
    let graph = fitted();
    let draw = prior_draw(&graph, 2);
    let f = |data| at_draw(&graph.with_rows(&data).unwrap(), Quantity::Value("f"), &draw);
    let ends = copy_of(&[0, 4]);
    assert_eq!(f(changed(&ends, "x", Some([-1e9, 1e9].into()))), f(ends));
}

#[test]
fn an_unseen_group_draws_its_effect_from_the_group_distribution() {
    let graph = fitted();
    let draw = prior_draw(&graph, 3);
    let [sd, known] = ["sd", "effect"].map(|name| at_draw(&graph, Quantity::Value(name), &draw));
    let rows = changed(&copy_of(&[0, 0, 0]), "g", Some(letters("nan").into()));
    let new = graph.with_rows(&rows).unwrap();
    let mut replay = Replay::new(&new, &["effect", "mu"].map(Quantity::Value)).unwrap();
    let standardized = (0..5000).map(|seed| {
        replay.run(&draw, seed).unwrap();
        let (effect, mu) = (replay.values(0), replay.values(1));
        assert_eq!((&effect[..3], mu[0]), (&known[..], mu[2]));
        assert_close(&[mu[0] - mu[1]], &[effect[3] - effect[0]], 1e-12, "effect");
        (effect[3] - 3.0) / sd[0]
    });
    let normal = statrs::distribution::Normal::standard();
    let cdf = (-3..=3).map(f64::from).map(|z| (z, normal.cdf(z)));
    assert_distributed(standardized.collect(), cdf, "unseen group");
}

#[test]
fn new_responses_have_a_log_density_only_if_they_are_given() {
    let graph = fitted();
    let draw = prior_draw(&graph, 4);
    let density = |graph: &Graph| at_draw(graph, Quantity::LogDensity("y"), &draw);
    let rows = copy_of(&[3, 1]);
    let without = graph.with_rows(&rows).unwrap();
    assert_eq!(at_draw(&without, Quantity::Value("y"), &draw).len(), 2);
    assert!(Replay::new(&without, &[Quantity::LogDensity("y")]).is_err());
    let (with, all) = (graph.with_rows(&rows.with("y", [8.0, 2.0])).unwrap(), density(&graph));
    assert_eq!(density(&with), [all[3], all[1]]);
}

#[test]
fn faulty_rows_are_refused() {
    let (graph, rows) = (fitted(), copy_of(&[0, 1]));
    let table: [(&str, Option<Column>, &str); 8] = [
        ("z", None, "lack `z`"),
        ("z", Some([1.0].into()), "`z`: it has 1 rows, and other columns have 2"),
        ("z", Some([1.0, f64::NAN].into()), "`z` is missing (NaN) in row 2"),
        ("x", Some([0.0; 0].into()), "`x` has no rows"),
        ("x", Some([f64::INFINITY, 0.0].into()), "`x` is inf in row 1"),
        ("x", Some(letters("ab").into()), "`x` holds categories, but must hold numbers"),
        ("kind", Some(letters("uq").into()), "`kind` is `q` in row 2"),
        ("g", Some(letters("a?").into()), "`g` is missing (NaN) in row 2"),
    ];
    for (name, column, expected) in table {
        let message = graph.with_rows(&changed(&rows, name, column)).unwrap_err().to_string();
        assert!(message.contains(expected), "{message}");
    }
}

#[test]
fn values_tied_to_the_fitted_rows_are_never_paired_with_new_ones() {
    let model = Model::new();
    let each = model.random("each", Normal::new(0, 1).shape(2)).unwrap();
    model.deterministic("mu", each + model.data("z", [1.0, 2.0]).unwrap()).unwrap();
    let refusal = finish(&model).with_rows(&Data::new().with("z", [3.0, 4.0])).unwrap_err();
    assert!(refusal.to_string().contains("do not broadcast"), "{refusal}");
}

#[test]
fn a_stored_graph_gives_the_same_values() {
    let graph = fitted();
    let stored: Graph = serde_json::from_str(&serde_json::to_string(&graph).unwrap()).unwrap();
    let values = graph.inputs().iter().map(|input| input.values().to_vec());
    let restored = stored.restore(values.collect()).unwrap();
    let draw = prior_draw(&graph, 5);
    for quantity in [Quantity::Value("mu"), Quantity::Value("y"), Quantity::LogDensity("y")] {
        assert_eq!(at_draw(&restored, quantity, &draw), at_draw(&graph, quantity, &draw));
    }
}
