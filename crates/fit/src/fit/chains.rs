//! The draws of a fit, with the seeds and the threads that values are derived from them with.

use crate::Result;
use crate::record::ChainId;
use arboleda_model::{Draw, Graph, Replay};
use arboleda_samplers::Sampling;
use ndarray::ArrayView3;
use rayon::ThreadPoolBuilder;
use rayon::prelude::*;

pub(crate) struct Chains {
    /// Chain after chain, all of one length.
    pub draws: Vec<Draw>,
    pub count: usize,
    pub ids: Vec<ChainId>,
    thin: usize,
    /// `None` stands for rayon's current pool.
    threads: Option<usize>,
}

impl Chains {
    pub fn new(draws: Vec<Draw>, ids: Vec<ChainId>, settings: &Sampling) -> Self {
        let (thin, threads) = (settings.thinning(), settings.thread_count());
        Self { draws, count: ids.len(), ids, thin, threads }
    }

    /// The draws of each chain of `settings` from the prior.
    pub fn draw_prior(graph: &Graph, settings: &Sampling) -> Result<Vec<Vec<Draw>>> {
        let chains = Self::new(Vec::new(), ChainId::all(settings).collect(), settings);
        let replay = Replay::new(graph, &[])?;
        let of_chain = |id: &ChainId| {
            let seeds = (0..settings.draw_count()).into_par_iter();
            let seeds = seeds.map(|draw| id.seed_of(draw, chains.thin));
            let draws: Vec<_> = seeds.map_init(|| replay.clone(), Replay::run_prior).collect();
            Ok(draws.into_iter().collect::<Result<_, _>>()?)
        };
        chains.install(|| chains.ids.iter().map(of_chain).collect())
    }

    /// The draws in each chain.
    pub fn length(&self) -> usize {
        self.draws.len() / self.count
    }

    /// The seed of the first chain, which is that of all unless runs with several were merged.
    pub fn seed(&self) -> u64 {
        self.ids[0].seed
    }

    /// The seed of whatever is random given the draw at this position in `draws`.
    pub fn seed_of(&self, index: usize) -> u64 {
        self.ids[index / self.length()].seed_of(index % self.length(), self.thin)
    }

    /// Values that come draw after draw, as chain × draw × entry.
    pub fn by_chain<'v>(&self, values: &'v [f64]) -> ArrayView3<'v, f64> {
        let shape = (self.count, self.length(), values.len() / self.draws.len());
        ArrayView3::from_shape(shape, values).expect("every draw has the same entries")
    }

    /// Runs `task`, and any parallel work in it, on as many threads as the user chose.
    ///
    /// No pool is kept, as its threads would be gone in a process that was forked.
    pub fn install<T: Send>(&self, task: impl FnOnce() -> T + Send) -> T {
        let present = rayon::current_thread_index().map(|_| rayon::current_num_threads());
        let wanted = self.threads.filter(|&threads| Some(threads) != present);
        let Some(Ok(pool)) =
            wanted.map(|count| ThreadPoolBuilder::new().num_threads(count).build())
        else {
            return task();
        };
        // A worker of another pool would start that pool's next jobs while it waited for this one.
        std::thread::scope(|scope| scope.spawn(|| pool.install(task)).join())
            .unwrap_or_else(|panic| std::panic::resume_unwind(panic))
    }
}
