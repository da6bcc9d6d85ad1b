//! With nothing observed, the sampler must give the prior.

use crate::{Known, Run, check_all, hard, mixtures};
use arboleda_model::{Bart, Data, Model};

#[test]
fn no_observations_give_the_prior() {
    const TREES: usize = 3;
    const SPREAD: f64 = 2.0;
    // With so many cuts, and three columns, no node runs out of rules.
    let steps: Vec<_> = (0..200).map(f64::from).collect();
    let x = Data::new().with("a", steps.clone()).with("b", steps.clone()).with("c", steps);
    let model = Model::new();
    model
        .bart(
            "f",
            Bart::new(&x).trees(TREES).center(1.0).spread(SPREAD).split_prior([0.5, 1.0, 2.5]),
        )
        .unwrap();

    // A half-Cauchy with this scale, cut off at five times it.
    let (scale, mass) = (SPREAD / (TREES as f64).sqrt(), 5f64.atan());
    let (mean, square) = (scale * 26f64.ln() / (2.0 * mass), scale * scale * (5.0 - mass) / mass);
    let leaf_sd = Known::exactly(mean, (square - mean * mean).sqrt());
    let shares = [0.125, 0.25, 0.625]
        .map(|mean: f64| Known::exactly(mean, (mean * (1.0 - mean) / 5.0).sqrt()));
    let f = Known::exactly(1.0, (TREES as f64 * square).sqrt());
    let (mean, square) = (0..30).rev().fold((1.0, 1.0), |(mean, square), depth| {
        let split = 0.95 / f64::from(1 + depth).powi(2);
        (1.0 - split + split * 2.0 * mean, 1.0 - split + split * 2.0 * (square + mean * mean))
    });
    let leaves = Known::exactly(mean, f64::sqrt(square - mean * mean));

    for (mixture, settings) in mixtures() {
        let run = Run::new(&model, settings);
        check_all(
            &format!("{mixture}: leaf_sd"),
            &[leaf_sd],
            &run.map(|draw| hard(draw).hyperparameters.leaf_sd.clone()),
        );
        check_all(
            &format!("{mixture}: s"),
            &shares,
            &run.map(|draw| hard(draw).hyperparameters.split_probabilities.clone()),
        );
        let sizes = run.map(|draw| {
            hard(draw).iter().map(|tree| tree.rules().count().div_ceil(2) as f64).collect()
        });
        check_all(&format!("{mixture}: leaves"), &[leaves; TREES], &sizes);
        f.check(&format!("{mixture}: f"), run.values("f").index_axis(ndarray::Axis(2), 70));
    }
}
