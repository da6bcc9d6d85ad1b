//! Choosing the numbers of trees from the data.
//!
//! Where trees are too few, each grows deep and carries so much that it cannot change. So a short
//! *pilot* samples small forests, and each part gets more trees the more its own had to carry. The
//! chains then start afresh, and sample the posterior for those numbers as if they had been given.
//! The pilot has settings and a seed of its own, so the choice follows from the model and its data
//! alone, and runs with different seeds can be merged.
//!
//! The constants were set by held-out density and convergence on the tables of `benches/peers/accuracy.py`.

use super::progress::{Observer, Progress};
use super::samples::sample;
use super::stats::{ForestStats, Stats};
use crate::Random;
use crate::error::Error;
use crate::settings::Sampling;
use arboleda_model::{BartVariable, Graph, Region, SmoothPrior, SplitPrior, TreeKind, TreePrior};
use rand::SeedableRng;

/// Its steps of tuning. With fewer, hard trees that pass through the rows have not got there yet.
const TUNE: usize = 600;
/// The pilot sees no more rows than this.
const MOST_ROWS: usize = 8192;
/// With more rows than it saw, the trees grow in number by this power of them.
const GROWTH: f64 = 0.15;
/// The numbers to choose among. Small differences in the pilot mostly give the same one.
const HARD_TREES: [usize; 6] = [25, 50, 100, 200, 400, 800];
const SMOOTH_TREES: [usize; 7] = [10, 15, 20, 30, 45, 70, 100];
/// Smooth trees times rows stay near this, which takes about a gigabyte in each chain.
const MOST_SMOOTH_ROWS: f64 = 1e8;
/// Hard trees change freely once their [strength](ForestStats::leaf_strength) is down to this.
const FREE_STRENGTH: f64 = 0.3;
/// If that takes more trees than this, they will not mix in any case. More of them would then only
/// come closer to passing through every row, which makes predictions overconfident.
const HOPELESS_TREES: f64 = 1500.0;
/// Hard trees past this number do most of the work.
const MANY_HARD_TREES: f64 = 150.0;
/// Beyond this [signal](Load::signal) the data allow few idle splits, so smooth trees that are no
/// larger than the prior's may still be too few to hand work to each other.
const STRONG_SIGNAL: f64 = 500.0;
/// The trees drawn to measure the prior.
const PRIOR_TREES: usize = 10_000;

/// What the trees of one kind carried in the pilot.
#[derive(Clone, Copy, Default)]
struct Load {
    /// Their leaves, less those of as many trees of the prior.
    excess: f64,
    /// The square of their strength, times their number: what one tree would have alone.
    signal: f64,
}

impl Load {
    /// The greatest among the forests of `bart`, whose parts are at these `positions` in the `stats`.
    fn new(
        (bart, kind): (&BartVariable, TreeKind),
        positions: impl Iterator<Item = usize> + Clone,
        stats: &[Stats],
    ) -> Self {
        let most = |field: fn(&ForestStats) -> f64| {
            let total =
                |at: usize| stats.iter().map(|stats| field(&stats.forests[at])).sum::<f64>();
            positions.clone().map(total).fold(0.0, f64::max) / stats.len() as f64
        };
        let trees = bart.trees(kind) as f64;
        Self {
            excess: most(|part| part.leaves) - trees * prior_leaves(bart, kind),
            signal: trees * most(|part| part.leaf_strength).powi(2),
        }
    }
}

/// The mean leaves of a tree of the prior, which are fewer where predictors have few cuts.
fn prior_leaves(bart: &BartVariable, kind: TreeKind) -> f64 {
    let (splits, rng, mut nodes) =
        (SplitPrior::new(bart, kind), &mut Random::seed_from_u64(0), Vec::new());
    let count: usize = match kind {
        TreeKind::Hard => {
            let prior = TreePrior::new(bart, splits);
            (0..PRIOR_TREES)
                .for_each(|_| prior.draw_subtree(&mut Region::default(), &mut nodes, rng));
            nodes.len()
        }
        TreeKind::Smooth => {
            let prior = SmoothPrior::new(bart, splits);
            (0..PRIOR_TREES).map(|_| prior.draw_structure(rng).len()).sum()
        }
    };
    0.5 * (count as f64 / PRIOR_TREES as f64 + 1.0)
}

/// The hard trees and the smooth trees that these loads call for on this many `rows`.
fn wanted([hard, smooth]: [Load; 2], rows: f64) -> [f64; 2] {
    let to_mix = hard.signal / FREE_STRENGTH.powi(2);
    // Few rows cannot hold many trees apart, and very many make each tree dear.
    let most = if rows > 2.0 * MOST_ROWS as f64 { 200.0 } else { (0.7 * rows).max(50.0) };
    let hard_trees = match to_mix > HOPELESS_TREES {
        true => 50.0,
        false => to_mix.max(25.0 + 2.0 * hard.excess).min(most),
    };
    // What smooth trees do beside many hard ones changes slowly, so there they are kept to what
    // they alone can do.
    let least = match hard_trees > MANY_HARD_TREES {
        true => 10.0,
        false if smooth.signal > STRONG_SIGNAL => 20.0,
        false => (rows / 30.0).clamp(10.0, 15.0),
    };
    [hard_trees, least + (smooth.excess - 15.0).max(0.0)]
}

fn nearest(sizes: &[usize], wanted: f64) -> usize {
    let distance = |size: &usize| (*size as f64 / wanted).ln().abs();
    sizes.iter().copied().min_by(|a, b| distance(a).total_cmp(&distance(b))).unwrap_or(1)
}

/// Chooses every number of trees that `graph` leaves open, and says whether there was any. Of the
/// `settings` only the threads count, and the `observer` is told that the first chain is at step 0.
pub fn choose_trees(
    graph: &mut Graph,
    settings: &Sampling,
    observer: &impl Observer,
) -> Result<bool, Error> {
    let Some(pilot) = graph.pilot(MOST_ROWS) else { return Ok(false) };
    let short = Sampling::default().chains(2).tune(TUNE).draws(50).moves(8).seed(0);
    let waiting = |_| observer.observe(Progress::waiting(settings.first_chain, settings));
    let samples = sample(&pilot, Sampling { threads: settings.threads, ..short }, &waiting)?;
    if samples.interrupted {
        return Err(Error::Cancelled);
    }
    let stats = samples.stats.concat();
    let (mut sizes, mut first) = (vec![[0; 2]; pilot.variables().len()], 0);
    for (variable, sizes) in pilot.variables().iter().zip(&mut sizes) {
        let Some(bart) = variable.bart() else { continue };
        let (kinds, mut loads) = (bart.kinds().count(), [Load::default(); 2]);
        let end = first + kinds * bart.forests();
        for (at, kind) in (first..).zip(bart.kinds()) {
            loads[kind as usize] = Load::new((bart, kind), (at..end).step_by(kinds), &stats);
        }
        let [rows, seen] = [&*graph, &pilot].map(|graph| bart.columns(graph).0 as f64);
        let [hard, smooth] = wanted(loads, rows).map(|trees| trees * (rows / seen).powf(GROWTH));
        (*sizes, first) = (
            [
                nearest(&HARD_TREES, hard),
                nearest(&SMOOTH_TREES, smooth.min(MOST_SMOOTH_ROWS / rows)),
            ],
            end,
        );
    }
    graph.choose_trees(|variable, kind, _| sizes[variable][kind as usize]);
    Ok(true)
}
