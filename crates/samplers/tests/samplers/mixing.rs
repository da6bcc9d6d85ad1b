//! The default settings mix where data are weak, and where the likelihood is far from Gaussian.

use crate::Run;
use arboleda_diagnostics::ess_bulk;
use arboleda_model::families::{Categorical, LogNormal, Normal};
use arboleda_model::{Bart, Data, Error, Model};
use arboleda_samplers::Sampling;
use ndarray::{Array2, ArrayView1, Axis};
use rand::{RngExt, SeedableRng};
use rand_distr::StandardNormal;
use rand_xoshiro::Xoshiro256PlusPlus;

#[test]
fn the_noise_and_the_splits_of_a_small_table() -> Result<(), Error> {
    let mut rng = Xoshiro256PlusPlus::seed_from_u64(1);
    let x = Array2::from_shape_simple_fn((40, 4), || rng.random::<f64>());
    let respond = |x: &f64| 3.0 * x + rng.sample::<f64, _>(StandardNormal);
    let y: Vec<_> = x.column(0).iter().map(respond).collect();
    let model = Model::new();
    let f = model.bart("f", Bart::new(&Data::from_matrix("x", x.view())).trees(50))?;
    model.observe("y", Normal::new(f, model.random("sigma", LogNormal::new(0.0, 1.0))?), y)?;

    let run = Run::new(&model, Sampling::default().chains(2));
    for (name, draws) in [("splits", run.splits()), ("sigma", run.values("sigma"))] {
        for (entry, ess) in draws.axis_iter(Axis(2)).map(ess_bulk).enumerate() {
            // About 400 is typical, estimated to a fifth. Splits that drift unseen give under 20.
            assert!(ess > 100.0, "{name}[{entry}] has an ESS of {ess}");
        }
    }
    Ok(())
}

/// No fixed surrogate fits this softmax, and under one alone the trees hardly ever change.
#[test]
fn the_trees_of_many_separate_classes_keep_changing() -> Result<(), Error> {
    const CLASSES: usize = 8;
    let mut rng = Xoshiro256PlusPlus::seed_from_u64(1);
    let x = Array2::from_shape_simple_fn((200, 4), || rng.random::<f64>());
    let octant =
        |row: ArrayView1<'_, f64>| (0..3).map(|i| row[i].round() * f64::from(1 << i)).sum();
    let y: Vec<f64> = x.rows().into_iter().map(octant).collect();
    let model = Model::new();
    let f =
        model.bart("f", Bart::new(&Data::from_matrix("x", x.view())).trees(50).shape(CLASSES))?;
    model.observe("y", Categorical::new(f.softmax()), y)?;

    let splits = Run::new(&model, Sampling::default().chains(2).tune(500).draws(100)).splits();
    for chain in splits.outer_iter() {
        let pairs = chain.outer_iter().zip(chain.outer_iter().skip(1));
        let changes = pairs.filter(|(before, after)| before != after).count();
        assert!(changes > 25, "the splits changed in {changes} of 100 draws");
    }
    Ok(())
}

#[test]
fn a_short_tuning_adapts_the_moves_too() -> Result<(), Error> {
    let mut rng = Xoshiro256PlusPlus::seed_from_u64(1);
    let x = Array2::from_shape_simple_fn((2500, 1), || rng.random::<f64>());
    let y: Vec<f64> = x.iter().map(|_| rng.sample(StandardNormal)).collect();
    let model = Model::new();
    let f =
        model.bart("f", Bart::new(&Data::from_matrix("x", x.view())).trees(10).leaf_sd(0.001))?;
    model.observe("y", Normal::new(f, 1.0), y)?;

    let moves = |tune| {
        let run = Run::new(&model, Sampling::default().chains(1).tune(tune).draws(1));
        run.samples.stats[0][0].forests[0].moves
    };
    // With no tuning the first guess stands, which is far more than trees near their prior need.
    // Forty steps measure too roughly to say which way.
    assert!(moves(200) < moves(0), "{} moves", moves(200));
    assert_ne!(moves(40), moves(0));
    Ok(())
}
