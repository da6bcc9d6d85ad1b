//! What a user may choose about sampling.

use crate::error::Error;
use arboleda_model::{Graph, TreeKind};
use serde::{Deserialize, Serialize};
use std::hash::{BuildHasher, RandomState};

/// The most memory that the draws of a run, or its smooth trees, may be expected to take.
const MAX_GIBIBYTES: usize = 16;

/// The settings of a run.
///
/// | Setting | Default | Allowed |
/// |---|---|---|
/// | [`chains`](Self::chains) | 4 | 1 to 1,000 |
/// | [`first_chain`](Self::first_chain) | 0 | up to 100,000 |
/// | [`tune`](Self::tune) | 1,000 | up to 10,000,000 |
/// | [`draws`](Self::draws) | 1,000 | 1 to 10,000,000 |
/// | [`thin`](Self::thin) | 1 | 1 to 1,000,000 |
/// | [`seed`](Self::seed) | random | |
/// | [`threads`](Self::threads) | all cores | 1 to 1,024 |
/// | [`particles`](Self::particles) | 3 | 2 to 1,000 |
/// | [`moves`](Self::moves) | chosen in tuning | 0 to 100,000 |
/// | [`target_accept`](Self::target_accept) | 0.8 | between 0 and 1 |
/// | [`max_tree_depth`](Self::max_tree_depth) | 10 | 1 to 20 |
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
#[serde(default)]
#[must_use]
pub struct Sampling {
    pub(crate) chains: usize,
    pub(crate) first_chain: usize,
    pub(crate) tune: usize,
    pub(crate) draws: usize,
    pub(crate) thin: usize,
    pub(crate) seed: Option<u64>,
    /// It has no effect on the draws, so it is not stored.
    #[serde(skip)]
    pub(crate) threads: Option<usize>,
    pub(crate) particles: usize,
    pub(crate) moves: Option<usize>,
    #[serde(skip)]
    pub(crate) kinds: Kinds,
    pub(crate) target_accept: f64,
    pub(crate) max_tree_depth: usize,
}

/// The kinds of proposal that move the trees. Each is exact without the others, and tested so.
#[doc(hidden)]
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Serialize, Deserialize)]
pub enum Kinds {
    #[default]
    All,
    Backfitting,
    Blocked,
    ParticleGibbs,
    /// All of them, under the surrogate that follows the chain.
    Local,
}

impl Kinds {
    /// These `settings`, with no other proposals.
    pub fn alone(self, settings: Sampling) -> Sampling {
        Sampling { kinds: self, ..settings }
    }
}

impl Default for Sampling {
    fn default() -> Self {
        Self {
            chains: 4,
            first_chain: 0,
            thin: 1,
            tune: 1000,
            draws: 1000,
            seed: None,
            threads: None,
            particles: 3,
            moves: None,
            kinds: Kinds::All,
            target_accept: 0.8,
            max_tree_depth: 10,
        }
    }
}

impl Sampling {
    /// The number of independent chains.
    pub fn chains(self, chains: usize) -> Self {
        Self { chains, ..self }
    }

    /// The number of the first chain. Runs with one seed and different numbers can be merged.
    pub fn first_chain(self, first_chain: usize) -> Self {
        Self { first_chain, ..self }
    }

    /// The steps for each draw that is kept: the last of them.
    pub fn thin(self, thin: usize) -> Self {
        Self { thin, ..self }
    }

    /// The steps of each chain that adapt the samplers and are then discarded.
    pub fn tune(self, tune: usize) -> Self {
        Self { tune, ..self }
    }

    /// The draws kept from each chain.
    pub fn draws(self, draws: usize) -> Self {
        Self { draws, ..self }
    }

    /// Fixes the draws.
    pub fn seed(self, seed: u64) -> Self {
        Self { seed: Some(seed), ..self }
    }

    /// The number of threads, which never changes a draw.
    pub fn threads(self, threads: usize) -> Self {
        Self { threads: Some(threads), ..self }
    }

    /// The particles in a step of particle Gibbs, the current tree included.
    pub fn particles(self, particles: usize) -> Self {
        Self { particles, ..self }
    }

    /// Fixes the moves per tree and draw. With 0, particle Gibbs alone changes the trees.
    pub fn moves(self, moves: usize) -> Self {
        Self { moves: Some(moves), ..self }
    }

    /// The acceptance rate that NUTS tunes its step size for. Raise it to avoid divergences.
    pub fn target_accept(self, target_accept: f64) -> Self {
        Self { target_accept, ..self }
    }

    /// The most doublings of a NUTS trajectory.
    pub fn max_tree_depth(self, max_tree_depth: usize) -> Self {
        Self { max_tree_depth, ..self }
    }

    /// The number of chains.
    pub fn chain_count(&self) -> usize {
        self.chains
    }

    /// The number of the first chain.
    pub fn first_chain_number(&self) -> usize {
        self.first_chain
    }

    /// The steps for each draw that is kept.
    pub fn thinning(&self) -> usize {
        self.thin
    }

    /// All steps of a chain.
    pub(crate) fn steps(&self) -> usize {
        self.tune + self.draws * self.thin
    }

    /// The tuning steps of each chain.
    pub fn tune_count(&self) -> usize {
        self.tune
    }

    /// The draws asked of each chain.
    pub fn draw_count(&self) -> usize {
        self.draws
    }

    /// The seed, if one is set.
    pub fn chosen_seed(&self) -> Option<u64> {
        self.seed
    }

    /// The number of threads, if one is set.
    pub fn thread_count(&self) -> Option<usize> {
        self.threads
    }

    /// Refuses a setting that is out of range.
    pub fn check(&self) -> Result<(), Error> {
        let counts = [
            ("chains", self.chains, 1..=1000),
            ("first_chain", self.first_chain, 0..=100_000),
            ("thin", self.thin, 1..=1_000_000),
            ("tune", self.tune, 0..=10_000_000),
            ("draws", self.draws, 1..=10_000_000),
            ("threads", self.threads.unwrap_or(1), 1..=1024),
            ("particles", self.particles, 2..=1000),
            ("moves", self.moves.unwrap_or(0), 0..=100_000),
            ("max_tree_depth", self.max_tree_depth, 1..=20),
        ];
        if let Some((name, value, range)) =
            counts.into_iter().find(|(_, value, range)| !range.contains(value))
        {
            let allowed = format!("from {} to {}", range.start(), range.end());
            return Err(Error::Setting { name, value: value.to_string(), allowed });
        }
        if !(self.target_accept > 0.0 && self.target_accept < 1.0) {
            let allowed = "strictly between 0 and 1".into();
            return Err(Error::Setting {
                name: "target_accept",
                value: self.target_accept.to_string(),
                allowed,
            });
        }
        Ok(())
    }

    /// These settings, with a random seed unless they have one. It has 32 bits, to be easy to copy.
    pub fn with_some_seed(self) -> Self {
        let seed = self.seed.unwrap_or_else(|| RandomState::new().hash_one(0) >> 32);
        self.seed(seed)
    }

    /// Refuses settings that are out of range, or whose draws of `graph` would not fit in memory.
    pub fn check_for(&self, graph: &Graph) -> Result<(), Error> {
        self.check()?;
        let barts = graph.variables().iter().filter_map(|variable| variable.bart());
        // A smooth tree has two or three splits, each with four bytes for each row.
        let terms = barts
            .clone()
            .map(|bart| 10 * bart.trees(TreeKind::Smooth) * bart.forests() * bart.columns(graph).0);
        if let gibibytes @ MAX_GIBIBYTES.. = terms.sum::<usize>().saturating_mul(self.chains) >> 30
        {
            return Err(Error::TooManySmoothTrees { gibibytes, limit: MAX_GIBIBYTES });
        }
        // A typical tree has three leaves and five nodes, and a smooth split takes 12 bytes more.
        let forests = barts.clone().flat_map(|bart| bart.kinds().map(move |kind| (bart, kind)));
        let forests = forests.map(|(bart, kind)| {
            let nodes = if kind == TreeKind::Hard { 20 } else { 44 };
            bart.trees(kind) * (24 * bart.outputs() + nodes * bart.forests())
                + 8 * bart.forests() * bart.predictors().len()
        });
        let per_draw = 8 * graph.parameter_count() + forests.sum::<usize>();
        match (
            per_draw,
            (per_draw + 200 * (1 + barts.count())).saturating_mul(self.chains * self.draws) >> 30,
        ) {
            (0, _) => Err(Error::NothingToSample),
            (_, gibibytes @ MAX_GIBIBYTES..) => {
                Err(Error::TooLarge { gibibytes, limit: MAX_GIBIBYTES })
            }
            _ => Ok(()),
        }
    }
}
