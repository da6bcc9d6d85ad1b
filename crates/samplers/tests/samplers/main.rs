//! The samplers against posteriors that are known without MCMC.

mod continuing;
mod cuts;
mod hard_trees;
mod mixing;
mod nuts;
mod oracle;
mod prior;
mod reference;
mod rounding;
mod running;
mod smooth_trees;

use arboleda_diagnostics::{mcse_mean, mcse_sd};
use arboleda_model::{Draw, Graph, Model, Quantity, Replay, Rule, Trees};
use arboleda_samplers::{Kinds, Samples, Sampling, sample};
use ndarray::{Array2, Array3, ArrayView2, Axis};

/// What is known of a scalar's posterior.
#[derive(Clone, Copy, Debug)]
struct Known {
    mean: f64,
    sd: f64,
    /// The standard error of `mean`.
    mean_error: f64,
}

impl Known {
    fn exactly(mean: f64, sd: f64) -> Self {
        Self { mean, sd, mean_error: 0.0 }
    }

    /// The mean is within four standard errors, from draws enough to make that a test, and the
    /// standard deviation is within 5%.
    fn check(self, name: &str, draws: ArrayView2<'_, f64>) {
        let (mean, sd, error) = (draws.mean().unwrap(), draws.std(1.0), mcse_mean(draws));
        let found = format!("{name}: mean {mean:.4} ± {error:.4} and sd {sd:.4}, for {self:?}");
        assert!(
            error < 0.02 * self.sd && mcse_sd(draws) < 0.025 * self.sd,
            "too few draws: {found}"
        );
        assert!((mean - self.mean).abs() < 4.0 * error.hypot(self.mean_error), "{found}");
        assert!((sd / self.sd - 1.0).abs() < 0.05, "{found}");
    }
}

/// Checks each entry of draws by chain, draw and entry.
fn check_all(name: &str, known: &[Known], draws: &Array3<f64>) {
    assert_eq!(known.len(), draws.dim().2, "{name}");
    for (entry, (known, draws)) in known.iter().zip(draws.axis_iter(Axis(2))).enumerate() {
        known.check(&format!("{name}[{entry}]"), draws);
    }
}

/// The hard trees of the first forest.
fn hard(draw: &Draw) -> &Trees<Rule> {
    draw.forests[0].hard.as_ref().unwrap()
}

struct Run {
    graph: Graph,
    samples: Samples,
}

impl Run {
    fn new(model: &Model, settings: Sampling) -> Self {
        let graph = model.graph().unwrap();
        Self { samples: sample(&graph, settings.seed(1), &()).unwrap(), graph }
    }

    /// By chain, draw and entry.
    fn map(&self, mut entries: impl FnMut(&Draw) -> Vec<f64>) -> Array3<f64> {
        let (chains, draws) = (self.samples.draws.len(), self.samples.draws[0].len());
        let values: Vec<_> = self.samples.draws.iter().flatten().flat_map(&mut entries).collect();
        Array3::from_shape_vec((chains, draws, values.len() / (chains * draws)), values).unwrap()
    }

    fn values(&self, variable: &str) -> Array3<f64> {
        let mut replay = Replay::new(&self.graph, &[Quantity::Value(variable)]).unwrap();
        self.map(|draw| {
            replay.run(draw, 0).unwrap();
            replay.values(0).to_vec()
        })
    }

    fn scalar(&self, variable: &str) -> Array2<f64> {
        self.values(variable).remove_axis(Axis(2))
    }

    /// The splits on each predictor of the first forest, over all forests.
    fn splits(&self) -> Array3<f64> {
        self.map(|draw| {
            let mut totals = vec![0.0; draw.forests[0].splits().len()];
            for forest in &draw.forests {
                totals
                    .iter_mut()
                    .zip(forest.splits())
                    .for_each(|(total, count)| *total += count as f64);
            }
            totals
        })
    }

    fn divergences(&self) -> usize {
        self.samples.stats.iter().flatten().filter(|stats| stats.nuts.unwrap().diverging).count()
    }
}

/// The first of the `mixtures`, or all if `ARBOLEDA_ALL_MOVES` is set, which takes minutes longer.
fn tried<M>(mixtures: impl IntoIterator<Item = M>) -> impl Iterator<Item = M> {
    let has_all = std::env::var_os("ARBOLEDA_ALL_MOVES").is_some();
    mixtures.into_iter().take(if has_all { usize::MAX } else { 1 })
}

/// The default moves, each part of them that can reach all trees, and the surrogate of last resort.
fn mixtures() -> [(&'static str, Sampling); 5] {
    let settings = || Sampling::default().chains(2).draws(20_000);
    [
        ("default", settings()),
        ("blocked moves", Kinds::Blocked.alone(settings()).moves(12).draws(30_000)),
        ("slides and particle Gibbs", Kinds::Backfitting.alone(settings()).moves(8).draws(50_000)),
        ("particle Gibbs", settings().moves(0).draws(50_000)),
        ("local surrogate", Kinds::Local.alone(settings()).moves(24)),
    ]
}
