//! Simulation-based calibration (Talts et al. 2018) of the default sampler.
//!
//!     cargo run --release --example calibration [DATA_SETS [MODEL ...]]
//!
//! Each data set comes from a draw of the prior. If the sampler is exact, that draw's rank among
//! independent posterior draws is uniform, for any quantity. The status is 1 if a test fails.

use arboleda_model::families::{Exponential, NegativeBinomial, Poisson};
use arboleda_model::{Bart, Categories, Data, Draw, Graph, Model, Quantity, Replay, TreeKind};
use arboleda_samplers::{Error, Sampling, sample};
use rand::{RngExt, SeedableRng};
use rand_xoshiro::Xoshiro256PlusPlus;
use rayon::prelude::*;
use statrs::distribution::{ChiSquared, ContinuousCDF};
use std::process::ExitCode;

const ROWS: usize = 40;
const TREES: usize = 10;
const SMOOTH_TREES: usize = 5;
/// A rank is one of this many, and is taken among one draw fewer.
const RANKS: usize = 20;
const THINNING: usize = 40;
/// The chance that an exact sampler fails any of the tests.
const LEVEL: f64 = 0.01;
const QUANTITIES: [&str; 8] = [
    "f, first row",
    "f, last row",
    "log likelihood",
    "splits",
    "leaf_sd",
    "alpha",
    "beta",
    "concentration",
];

#[derive(Clone, Copy, Debug, PartialEq)]
enum Case {
    Poisson,
    NegativeBinomial,
    TwoOutputs,
    TwoForests,
    /// Negative binomial, like the next two. All three learn their depth and sparsity.
    Learned,
    Smooth,
    HardAndSmooth,
}

const CASES: [Case; 7] = [
    Case::Poisson,
    Case::NegativeBinomial,
    Case::TwoOutputs,
    Case::TwoForests,
    Case::Learned,
    Case::Smooth,
    Case::HardAndSmooth,
];

fn predictors() -> Data {
    let rng = &mut Xoshiro256PlusPlus::seed_from_u64(0);
    let mut column =
        |value: fn(f64) -> f64| (0..ROWS).map(|_| value(rng.random())).collect::<Vec<_>>();
    Data::new()
        .with("number", column(|u| u))
        .with("with_gaps", column(|u| if u < 0.2 { f64::NAN } else { (5.0 * u).floor() }))
        .with("category", Categories::from_labels(column(|u| (4.0 * u).floor())))
}

/// The prior has nothing from `y`, since the center and the spread are given.
fn declare(case: Case, y: &[f64]) -> Result<Graph, Error> {
    let (model, x) = (Model::new(), predictors());
    let bart = Bart::new(&x).trees(TREES).center(1.5).spread(0.5);
    let learning = bart.clone().learned_beta().learned_split_prior().spread(0.3);
    let bart = match case {
        Case::Learned => learning,
        Case::Smooth => learning.trees(0).smooth(SMOOTH_TREES),
        Case::HardAndSmooth => learning.smooth(SMOOTH_TREES),
        _ => bart,
    };
    let likelihood = match case {
        Case::Poisson => Poisson::new(model.bart("f", bart)?.exp()),
        Case::NegativeBinomial | Case::Learned | Case::Smooth | Case::HardAndSmooth => {
            let alpha = model.random("alpha", Exponential::new(0.2))?;
            NegativeBinomial::new(model.bart("f", bart)?.exp(), alpha)
        }
        Case::TwoOutputs | Case::TwoForests => {
            let f = model.bart("f", bart.shape(2).separate_trees(case == Case::TwoForests))?;
            NegativeBinomial::new(f.row(0).exp(), model.deterministic("alpha", f.row(1).exp())?)
        }
    };
    model.observe("y", likelihood, y.to_vec())?;
    Ok(model.graph()?)
}

/// The rank of each of the [`QUANTITIES`] that the case has, for one data set.
fn ranks(case: Case, seed: u64) -> Result<Vec<usize>, Error> {
    let prior = declare(case, &[0.0; ROWS])?;
    let mut simulation = Replay::new(&prior, &[Quantity::Value("y")])?;
    let truth = simulation.run_prior(seed)?;
    let graph = declare(case, simulation.values(0))?;

    let wanted = [Quantity::Value("f"), Quantity::LogDensity("y"), Quantity::Value("alpha")];
    let bart = graph.variable("f")?.bart().expect("it is declared so");
    let has_alpha = case != Case::Poisson;
    let mut replay = Replay::new(&graph, &wanted[..2 + usize::from(has_alpha)])?;
    let mut rng = Xoshiro256PlusPlus::seed_from_u64(!seed);
    let mut quantities = |draw: &Draw| -> Result<Vec<f64>, Error> {
        replay.run(draw, 0)?;
        let (f, forest) = (replay.values(0), &draw.forests[0]);
        // A random fraction breaks the ties between counts.
        let splits = forest.splits().iter().sum::<usize>() as f64 + rng.random::<f64>();
        let last =
            forest.hyperparameters(TreeKind::Smooth).or(forest.hyperparameters(TreeKind::Hard));
        let learned =
            last.into_iter().flat_map(|part| part.beta.into_iter().chain(part.concentration));
        let common =
            [f[0], f[ROWS - 1], replay.values(1).iter().sum(), splits, forest.leaf_sd(bart)[0]];
        Ok(common
            .into_iter()
            .chain(has_alpha.then(|| replay.values(2)[0]))
            .chain(learned)
            .collect())
    };

    let settings =
        Sampling::default().chains(1).threads(1).draws((RANKS - 1) * THINNING).seed(seed << 32);
    let truth = quantities(&truth)?;
    let mut ranks = vec![0; truth.len()];
    for draw in sample(&graph, settings, &())?.draws[0].iter().step_by(THINNING) {
        for ((rank, value), truth) in ranks.iter_mut().zip(quantities(draw)?).zip(&truth) {
            *rank += usize::from(value < *truth);
        }
    }
    Ok(ranks)
}

/// The p-value of a chi-squared statistic.
fn p_value(statistic: f64, freedom: usize) -> f64 {
    ChiSquared::new(freedom as f64).map_or(f64::NAN, |law| law.sf(statistic))
}

/// Two tests of uniformity: Pearson's on the histogram, and Neyman's smooth test of the ranks' mean
/// and spread, which has more power against the usual faults.
fn uniformity(ranks: &[usize]) -> [f64; 2] {
    let expected = ranks.len() as f64 / RANKS as f64;
    let excess = |rank| ranks.iter().filter(|&&other| other == rank).count() as f64 - expected;
    let along = |shape: &dyn Fn(f64) -> f64| {
        let weights = (0..RANKS).map(|rank| shape(rank as f64 - 0.5 * (RANKS - 1) as f64));
        let total: f64 =
            weights.clone().enumerate().map(|(rank, weight)| weight * excess(rank)).sum();
        total * total / (expected * weights.map(|weight| weight * weight).sum::<f64>())
    };
    let variance = (RANKS * RANKS - 1) as f64 / 12.0;
    let pearson = (0..RANKS).map(|rank| excess(rank).powi(2) / expected).sum();
    [p_value(pearson, RANKS - 1), p_value(along(&|x| x) + along(&|x| x * x - variance), 2)]
}

fn main() -> Result<ExitCode, Box<dyn std::error::Error>> {
    let data_sets: u64 = std::env::args().nth(1).map_or(Ok(1000), |count| count.parse())?;
    let mut p_values = Vec::new();
    println!("{:18}{:16}{:>10}{:>10}", "model", "quantity", "histogram", "smooth");
    let named = Vec::from_iter(std::env::args().skip(2));
    for case in
        CASES.into_iter().filter(|case| named.is_empty() || named.contains(&format!("{case:?}")))
    {
        let sets = (1..=data_sets.max(1)).into_par_iter().map(|seed| ranks(case, seed));
        let sets = sets.collect::<Result<Vec<_>, _>>()?;
        for (i, quantity) in QUANTITIES[..sets[0].len()].iter().enumerate() {
            let [histogram, smooth] =
                uniformity(&sets.iter().map(|ranks| ranks[i]).collect::<Vec<_>>());
            println!("{:18}{quantity:16}{histogram:10.3}{smooth:10.3}", format!("{case:?}"));
            p_values.extend([histogram, smooth]);
        }
    }
    if p_values.is_empty() {
        return Err(format!("the models are {CASES:?}").into());
    }
    let limit = LEVEL / p_values.len() as f64;
    let failures = p_values.iter().filter(|&&p| p.is_nan() || p < limit).count();
    println!("{failures} of {} p-values are below {limit:.5}", p_values.len());
    Ok(if failures == 0 { ExitCode::SUCCESS } else { ExitCode::FAILURE })
}
