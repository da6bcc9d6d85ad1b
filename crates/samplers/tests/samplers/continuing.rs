//! A chain's draws do not depend on where it was stopped, on the other chains, or on thinning.

use arboleda_model::families::{Categorical, HalfNormal, Normal, Uniform};
use arboleda_model::{Bart, Categories, Data, Graph, Model};
use arboleda_samplers::{Chain, Checkpoint, Progress, Sampling, Stop, advance, start};
use std::ops::ControlFlow;

fn column(rows: usize, step: f64) -> Vec<f64> {
    (0..rows).map(|row| (row as f64 * step).fract()).collect()
}

fn predictors(rows: usize) -> Data {
    Data::new()
        .with("a", column(rows, 0.618))
        .with("b", Categories::from_labels((0..rows).map(|row| row % 5)))
}

/// Two forests in a sum, group effects, and a third forest for the noise.
fn forests_and_groups() -> Graph {
    let (model, x) = (Model::new(), predictors(90));
    let [f, g, h] = [("f", 6, 7), ("g", 6, 0), ("h", 0, 3)].map(|(name, hard, smooth)| {
        let bart = Bart::new(&x).trees(hard).smooth(smooth).learned_beta().learned_split_prior();
        model.bart(name, bart).unwrap()
    });
    let groups =
        model.groups("group", Categories::from_labels((0..90).map(|row| row % 7))).unwrap();
    let effects = model.random("z", Normal::new(0, 1).over(groups.dim())).unwrap();
    let effects = effects * model.random("sd", HalfNormal::new(1)).unwrap();
    model
        .observe("y", Normal::new(f + g + effects.at(groups), h.exp()), column(90, 0.414))
        .unwrap();
    model.graph().unwrap()
}

/// Under an exact surrogate.
fn normal(rows: usize) -> Graph {
    let model = Model::new();
    let f = model.bart("f", Bart::new(&predictors(rows)).trees(5).smooth(4)).unwrap();
    let sigma = model.random("sigma", HalfNormal::new(1)).unwrap();
    model.observe("y", Normal::new(f, sigma), column(rows, 0.618)).unwrap();
    model.graph().unwrap()
}

/// Separate classes, for which the surrogate is often local.
fn classes() -> Graph {
    let model = Model::new();
    let f = model.bart("f", Bart::new(&predictors(100)).trees(8).smooth(3).shape(5)).unwrap();
    let y: Vec<_> = (0..100).map(|row| f64::from(row % 5)).collect();
    model.observe("y", Categorical::new(f.softmax()), y).unwrap();
    model.graph().unwrap()
}

fn no_trees() -> Graph {
    let model = Model::new();
    model.random("x", Normal::new(0, 1).shape(3)).unwrap();
    model.graph().unwrap()
}

fn settings() -> Sampling {
    Sampling::default().chains(2).tune(60).draws(20).seed(1)
}

fn at_once(graph: &Graph, settings: &Sampling) -> Vec<Chain> {
    let mut chains = start(graph, settings).unwrap();
    assert_eq!(advance(graph, settings, &mut chains, &()).unwrap(), Stop::Finished);
    chains
}

#[test]
fn stopping_after_every_step_changes_nothing() {
    // 2,500 rows are reordered, and 66,000 start from a run on fewer.
    let small = [forests_and_groups(), normal(2500), classes(), no_trees()];
    let large = (normal(66_000), settings().tune(2).draws(2));
    for (graph, settings) in small.map(|graph| (graph, settings())).into_iter().chain([large]) {
        let (mut chains, stop) =
            (start(&graph, &settings).unwrap(), |_: Progress| ControlFlow::Break(()));
        while advance(&graph, &settings, &mut chains, &stop).unwrap() == Stop::Interrupted {
            for chain in &mut chains {
                chain.checkpoint = Checkpoint::from_bytes(&chain.checkpoint.to_bytes()).unwrap();
            }
        }
        assert!(chains == at_once(&graph, &settings), "{graph}");
    }
}

/// A bound that suits the rows of the smaller run is ruled out by one that it did not see.
#[test]
fn a_large_fit_starts_afresh_if_its_other_rows_rule_out_the_smaller_run() {
    let (model, rows) = (Model::new(), 66_000);
    let f = model.bart("f", Bart::new(&predictors(rows)).trees(2).smooth(2)).unwrap();
    model.observe("y", Normal::new(f, 1), column(rows, 0.414)).unwrap();
    let (upper, mut z) =
        (model.random("upper", Uniform::new(0, 100)).unwrap(), column(rows, 0.618));
    z[1] = 5.0;
    model.observe("z", Uniform::new(0, upper), z).unwrap();
    let chains = at_once(&model.graph().unwrap(), &settings().chains(1).tune(20).draws(2));
    assert!(chains[0].stats.iter().all(|stats| stats.lp.is_finite()));
}

#[test]
fn a_chain_follows_from_its_number() {
    let graph = forests_and_groups();
    assert!(
        at_once(&graph, &settings().chains(1).first_chain(1))[..]
            == at_once(&graph, &settings())[1..]
    );
}

#[test]
fn thinning_keeps_the_last_of_so_many_steps() {
    let graph = forests_and_groups();
    let [all, thinned] = [settings(), settings().thin(4).draws(5)]
        .map(|settings| at_once(&graph, &settings).remove(0));
    assert!(thinned.draws.iter().eq(all.draws.iter().skip(3).step_by(4)));
    assert!(thinned.checkpoint == all.checkpoint);
}

#[test]
fn a_checkpoint_of_another_model_or_version_is_refused() {
    let mut chains = at_once(&classes(), &settings());
    let error = advance(&no_trees(), &settings().draws(30), &mut chains, &()).unwrap_err();
    assert!(error.to_string().contains("another model"), "{error}");
    let mut bytes = chains[0].checkpoint.to_bytes();
    bytes[0] += 1;
    assert!(Checkpoint::from_bytes(&bytes).unwrap_err().to_string().contains("another version"));
}
