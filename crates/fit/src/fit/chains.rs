//! The draws of a fit, with the seed and the threads that values are derived from them with.

use crate::{Result, Sampling};
use arboleda_model::{Draw, Graph, Replay};
use rayon::prelude::*;
use rayon::{ThreadPool, ThreadPoolBuilder};

pub(crate) struct Chains {
    /// Chain after chain, all of one length.
    pub draws: Vec<Draw>,
    pub count: usize,
    pub seed: u64,
    /// `None` stands for rayon's global pool.
    pool: Option<ThreadPool>,
}

impl Chains {
    pub fn new(draws: Vec<Draw>, count: usize, settings: &Sampling) -> Result<Self> {
        let build = |threads| ThreadPoolBuilder::new().num_threads(threads).build();
        let pool = settings.thread_count().map(build).transpose();
        let pool = pool.map_err(|error| arboleda_samplers::Error::Threads(error.to_string()))?;
        Ok(Self { draws, count, seed: settings.chosen_seed().unwrap_or_default(), pool })
    }

    pub fn from_prior(graph: &Graph, settings: &Sampling) -> Result<Self> {
        let mut chains = Self::new(Vec::new(), settings.chain_count(), settings)?;
        let replay = Replay::new(graph, &[])?;
        let draw = |replay: &mut Replay<'_>, index| replay.run_prior(chains.seed_of(index));
        let indices = (0..chains.count * settings.draw_count()).into_par_iter();
        let draws: Vec<_> = chains.install(|| indices.map_init(|| replay.clone(), draw).collect());
        chains.draws = draws.into_iter().collect::<Result<_, _>>()?;
        Ok(chains)
    }

    /// The draws in each chain.
    pub fn length(&self) -> usize {
        self.draws.len() / self.count
    }

    /// The seed of whatever is random given one draw. Fits with neighbouring seeds share none.
    pub fn seed_of(&self, draw: usize) -> u64 {
        self.seed.wrapping_mul(0xd129_0d3b_5f4c_7a95).wrapping_add(draw as u64)
    }

    /// Runs `task`, and any parallel work in it, on the threads that the user chose.
    pub fn install<T: Send>(&self, task: impl FnOnce() -> T + Send) -> T {
        match &self.pool {
            // A worker of another pool would start that pool's next jobs while it waited for this one.
            Some(pool) if pool.current_thread_index() != rayon::current_thread_index() => {
                std::thread::scope(|scope| scope.spawn(|| pool.install(task)).join())
                    .unwrap_or_else(|panic| std::panic::resume_unwind(panic))
            }
            Some(pool) => pool.install(task),
            None => task(),
        }
    }
}
