//! Draws from the prior have real trees and the stated distributions.

use crate::*;
use arboleda_model::families::*;
use arboleda_model::{Bart, Rule, Trees};
use statrs::distribution::ContinuousCDF;

const DRAWS: u64 = 10_000;

fn normal_cdf(mean: f64, sd: f64) -> impl Iterator<Item = (f64, f64)> {
    let normal = statrs::distribution::Normal::standard();
    (-6..=6).map(|z| f64::from(z) / 2.0).map(move |z| (mean + z * sd, normal.cdf(z)))
}

fn graph_of(bart: Bart<'_>) -> Graph {
    let model = Model::new();
    model.bart("f", bart).unwrap();
    finish(&model)
}

/// Each draw, with the values of the variable `name` there.
fn draws(graph: &Graph, name: &str) -> Vec<(Draw, Vec<f64>)> {
    let mut replay = Replay::new(graph, &[Quantity::Value(name)]).unwrap();
    (0..DRAWS).map(|seed| (replay.run_prior(seed).unwrap(), replay.values(0).to_vec())).collect()
}

#[test]
fn each_output_of_a_row_is_its_center_plus_one_leaf_of_each_tree() {
    let (x, centers, leaf_sds) = (counting(3), [1000.0, -2.0], [50.0, 0.01]);
    for separate in [false, true] {
        let bart = Bart::new(&x).trees(4).shape(2).separate_trees(separate);
        let draws = draws(&graph_of(bart.center(centers).leaf_sd(leaf_sds)), "f");
        assert_eq!(draws[0].0.forests.len(), 1 + usize::from(separate));
        for output in 0..2 {
            let values = draws.iter().map(|(_, f)| f[3 * output + 1]).collect();
            assert_distributed(values, normal_cdf(centers[output], 2.0 * leaf_sds[output]), "f");
        }
        let agree = draws.iter().filter(|(_, f)| (f[0] > centers[0]) == (f[3] > centers[1]));
        assert_frequency(agree.count(), draws.len(), 0.5, "independent outputs");
    }
}

#[test]
fn rows_differ_when_a_tree_splits_between_them_and_only_then() {
    let x = Data::new().with("x", [0.0, 1.0, 0.0]);
    let draws = draws(&graph_of(Bart::new(&x).trees(2).alpha(0.3)), "f");
    assert!(draws.iter().all(|(_, f)| f[0] == f[2]));
    let unsplit = draws.iter().filter(|(_, f)| f[0] == f[1]).count();
    assert_frequency(unsplit, draws.len(), 0.7 * 0.7, "no split");
}

#[test]
fn the_leaf_scale_is_a_cut_off_half_cauchy_and_the_split_probabilities_are_dirichlet() {
    let x = counting(3).with("excluded", [1.0, 2.0, 3.0]).with("z", [0.0, 1.0, 0.0]);
    let graph = graph_of(Bart::new(&x).trees(4).spread(6.0).split_prior([2.0, 0.0, 1.0]));
    let draws = draws(&graph, "f");
    let each = |value: fn(&Trees<Rule>) -> f64| -> Vec<f64> {
        draws.iter().map(|(draw, _)| value(draw.forests[0].hard.as_ref().unwrap())).collect()
    };
    let half_cauchy = (0..=15).map(f64::from).map(|sd| (sd, (sd / 3.0).atan() / 5f64.atan()));
    assert_distributed(each(|trees| trees.hyperparameters.leaf_sd[0]), half_cauchy, "leaf_sd");
    let beta_2_1 = (0..=10).map(|i| f64::from(i) / 10.0).map(|s| (s, s * s));
    assert_distributed(each(|trees| trees.hyperparameters.split_probabilities[0]), beta_2_1, "s");
    assert!(draws.iter().all(|(draw, _)| draw.forests[0].splits()[1] == 0));

    let first_leaf =
        each(|trees| trees.whole().leaves().next().unwrap()[0] / trees.hyperparameters.leaf_sd[0]);
    assert_distributed(first_leaf, normal_cdf(0.0, 1.0), "leaves");
}

#[test]
fn uncertainty_passes_down_a_hierarchy() {
    let (model, x) = (Model::new(), counting(2));
    let f = model.bart("f", Bart::new(&x).trees(1).center(5.0).leaf_sd(2.0)).unwrap();
    let top = model.random("top", Normal::new(1, 4)).unwrap();
    let middle = model.random("middle", Normal::new(top + f, 5)).unwrap();
    model.observe("y", Normal::new(middle, 6), [1e3; 2]).unwrap();
    let y = draws(&finish(&model), "y").into_iter().map(|(_, y)| y[1]);
    // 2² + 4² + 5² + 6² = 9², whatever was observed.
    assert_distributed(y.collect(), normal_cdf(6.0, 9.0), "y");
}

#[test]
fn a_seed_fixes_a_draw_and_the_draw_its_values() {
    let (model, x) = (Model::new(), counting(9));
    let scale = model.random("scale", Gamma::new(2, 1)).unwrap();
    model.deterministic("mu", scale * model.bart("f", Bart::new(&x)).unwrap()).unwrap();
    let graph = finish(&model);
    let mut replay = Replay::new(&graph, &[Quantity::Value("mu")]).unwrap();
    let draw = replay.run_prior(1).unwrap();
    assert_eq!(replay.values(0), at_draw(&graph, Quantity::Value("mu"), &draw));
    assert_eq!(prior_draw(&graph, 1), draw);
    assert_ne!(prior_draw(&graph, 2), draw);
}
