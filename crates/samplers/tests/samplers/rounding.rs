//! Ties let a forest take the noise of some rows down to where the algebra of a proposal fails, and
//! on to where the last bit of the mean decides the density.

use crate::Run;
use arboleda_model::families::Normal;
use arboleda_model::{Bart, Data, Error, Model};
use arboleda_samplers::Sampling;
use rand::{RngExt, SeedableRng};
use rand_distr::StandardNormal;
use rand_xoshiro::Xoshiro256PlusPlus;

#[test]
fn a_proposal_whose_arithmetic_failed_is_rejected() -> Result<(), Error> {
    const ROWS: usize = 130;
    let mut rng = Xoshiro256PlusPlus::seed_from_u64(1);
    let t: Vec<_> = (0..ROWS).map(|row| row as f64).collect();
    let respond = |&t: &f64| {
        let noise = rng.sample::<f64, _>(StandardNormal);
        (if t < 30.0 { 0.4 * noise } else { 40.0 * (t / 10.0).sin() + 16.0 * noise }).round()
    };
    let y: Vec<_> = t.iter().map(respond).collect();
    let (model, x) = (Model::new(), Data::new().with("t", t));
    let mu = model.bart("mu", Bart::new(&x).trees(50))?;
    let sigma = model.bart("log_sigma", Bart::new(&x).trees(20))?.exp();
    model.observe("y", Normal::new(mu, sigma), y)?;

    let run = Run::new(&model, Sampling::default().chains(4).tune(400).draws(200).moves(20));
    for (chain, stats) in run.samples.stats.iter().enumerate() {
        // With no signal at all, a row costs under 5.
        let lowest = stats.iter().map(|stats| stats.lp).fold(f64::INFINITY, f64::min);
        assert!(lowest > -6.0 * ROWS as f64, "lp falls to {lowest} in chain {chain}");
    }
    Ok(())
}
