//! Advances the chains of a run, and pauses them for checkpoints.

use super::{Event, Run, checkpoint_of};
use crate::Result;
use crate::record::{ChainId, ChainRecord, Record};
use arboleda_samplers::Observer;
use arboleda_samplers::{Chain, Stop};
use std::mem::take;
use std::ops::ControlFlow;
use std::sync::atomic::{AtomicBool, Ordering};
use std::time::Instant;

/// Sampling goes on at least so many times as long as the last checkpoint took.
const SAMPLING_PER_CHECKPOINT: u32 = 20;

impl Run<'_> {
    /// Samples until every chain has the draws of the settings, or `observer` breaks.
    pub(super) fn advance(&mut self, observer: &impl Observer) -> Result<ControlFlow<()>> {
        loop {
            let (last, cost) = self.last_checkpoint;
            let wait = self.checkpoint_every.max(SAMPLING_PER_CHECKPOINT * cost);
            let (due, is_stopped) =
                (self.folder.as_ref().and(last.checked_add(wait)), AtomicBool::new(false));
            let pausing = |progress| {
                observer
                    .observe(progress)
                    .map_break(|()| is_stopped.store(true, Ordering::Relaxed))?;
                match due.is_some_and(|due| Instant::now() >= due) {
                    true => ControlFlow::Break(()),
                    false => ControlFlow::Continue(()),
                }
            };
            match (advance(&mut self.record, &pausing)?, is_stopped.into_inner()) {
                (_, true) => return Ok(ControlFlow::Break(())),
                (Stop::Finished, _) => return Ok(ControlFlow::Continue(())),
                (Stop::Interrupted, _) => self.checkpoint(),
            }
        }
    }

    fn checkpoint(&mut self) {
        let (Some(folder), started) = (&mut self.folder, Instant::now()) else { return };
        match folder.checkpoint(&self.record) {
            Ok(path) => (self.listener)(Event::Checkpoint(&path)),
            Err(error) => (self.listener)(Event::CheckpointFailed(&error)),
        }
        self.last_checkpoint = (Instant::now(), started.elapsed());
    }
}

/// Lends the chains of a record to the sampler.
fn advance(record: &mut Record, observer: &impl Observer) -> Result<Stop> {
    let resume = |chain: ChainRecord| {
        let checkpoint = checkpoint_of(&chain)?;
        Ok((chain.id, Chain { draws: chain.draws, stats: chain.stats, checkpoint }))
    };
    let (ids, mut chains): (Vec<_>, Vec<_>) =
        take(&mut record.chains).into_iter().map(resume).collect::<Result<_>>()?;
    let stop = arboleda_samplers::advance(&record.graph, &record.settings, &mut chains, observer)?;
    record.chains = ids.into_iter().zip(chains).map(recorded).collect();
    Ok(stop)
}

pub(super) fn recorded((id, Chain { draws, stats, checkpoint }): (ChainId, Chain)) -> ChainRecord {
    ChainRecord { id, draws, stats, checkpoint: Some(checkpoint.to_bytes().into()) }
}
