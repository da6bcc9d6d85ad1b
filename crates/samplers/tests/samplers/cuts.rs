//! Where one split falls among hundreds of cuts, against the sum over all of them.
//!
//! Here a slide's window and scan end short of the data's edges, as they never do with few rows.

use crate::{Known, Run, check_all};
use arboleda_model::families::Normal;
use arboleda_model::{Bart, Data, Model};
use arboleda_samplers::{Kinds, Sampling};
use rand::{RngExt, SeedableRng};
use rand_distr::StandardNormal;
use rand_xoshiro::Xoshiro256PlusPlus;

const VALUES: usize = 400;
/// Enough for the rows to be reordered, and for sums to skip empty words.
const ROWS: usize = 6 * VALUES;

/// The quartiles of the cut, and the posterior of `f` at those, for unit noise and standard normal leaves.
fn by_enumeration(y: &[f64]) -> ([usize; 3], [Known; 3]) {
    // Its log evidence, and the mean and the variance of its value.
    let leaf = |is_inside: &dyn Fn(usize) -> bool| {
        let inside = y.iter().enumerate().filter(|(row, _)| is_inside(row % VALUES));
        let (precision, sum) = inside.fold((1.0, 0.0), |(n, sum), (_, y)| (n + 1.0, sum + y));
        [0.5 * (sum * sum / precision - f64::ln(precision)), sum / precision, 1.0 / precision]
    };
    // The data rule out a tree with no split, and the prior one with two.
    let stumps: Vec<_> =
        (1..VALUES).map(|cut| (cut, [leaf(&|x| x < cut), leaf(&|x| x >= cut)])).collect();
    let weight = |(_, leaves): &(usize, [[f64; 3]; 2])| (leaves[0][0] + leaves[1][0]).exp();
    let below = |cut: usize| stumps[..cut].iter().map(weight).sum::<f64>();
    let quantile = |share: f64| (1..VALUES).find(|&cut| below(cut) >= share * below(VALUES - 1));
    let watched = [0.25, 0.5, 0.75].map(|share| quantile(share).unwrap());
    let known = watched.map(|x| {
        let mut sums = [0.0; 3];
        for stump @ (cut, leaves) in &stumps {
            let weight = weight(stump);
            let [_, mean, variance] = leaves[usize::from(x >= *cut)];
            let moments = [1.0, mean, mean * mean + variance];
            sums.iter_mut().zip(moments).for_each(|(sum, moment)| *sum += weight * moment);
        }
        let mean = sums[1] / sums[0];
        Known::exactly(mean, (sums[2] / sums[0] - mean * mean).sqrt())
    });
    (watched, known)
}

#[test]
fn a_stump_on_a_slope() {
    let mut rng = Xoshiro256PlusPlus::seed_from_u64(1);
    let x: Vec<_> = (0..ROWS).map(|row| (row % VALUES) as f64).collect();
    let y: Vec<_> =
        x.iter().map(|x| x / VALUES as f64 - 0.5 + rng.sample::<f64, _>(StandardNormal)).collect();
    let data = Data::new().with("x", x);
    let model = Model::new();
    let f = model.bart("f", Bart::new(&data).trees(1).beta(40.0).center(0.0).leaf_sd(1.0)).unwrap();
    model.observe("y", Normal::new(f, 1.0), y.clone()).unwrap();

    let (watched, known) = by_enumeration(&y);
    let watched = Data::new().with("x", watched.map(|x| x as f64));
    for kinds in [Kinds::All, Kinds::Backfitting, Kinds::Blocked] {
        let settings = kinds.alone(Sampling::default().chains(2).draws(20_000).moves(80));
        let mut run = Run::new(&model, settings);
        run.graph = run.graph.with_rows(&watched).unwrap();
        check_all(&format!("{kinds:?}"), &known, &run.values("f"));
    }
}
