//! Sampling that can be stopped and resumed, saves its state as it goes, and knows when to end.

mod advance;
mod rounds;

pub use rounds::Ending;

use crate::folder::RunFolder;
use crate::record::{ChainId, ChainRecord, Record};
use crate::{Destination, Error, Fit, Result, Saved};
use arboleda_model::{Graph, Model};
use arboleda_samplers::{Checkpoint, Observer, Sampling};
use serde::Serialize;
use std::fmt;
use std::path::Path;
use std::time::{Duration, Instant};

pub(crate) const NO_CHECKPOINTS: &str = "has no checkpoints of its chains, because it was first \
    saved in format 1 or its model/checkpoints.bin was deleted; sample it again";

/// Chains on their way to a fit: new ones, or those of an earlier fit.
///
/// However a run is cut into parts, by interruptions, checkpoints or extensions, it gives the same draws.
///
/// ```
/// # use {arboleda_fit::*, arboleda_model::{Model, families::*}, arboleda_samplers::Sampling};
/// # let out = tempfile::tempdir().unwrap();
/// # let folder = out.path().join("fit");
/// let model = Model::new();
/// model.random("x", Normal::new(0.0, 1.0))?;
/// Run::new(&model, Sampling::default().draws(20).seed(1))?.save_to(&folder).sample(&())?;
///
/// let outcome = Run::open(&folder)?.until_converged().sample(&())?;
/// assert_eq!(outcome.ending, Ending::Converged);
/// assert!(Fit::load(&folder)?.verdict().is_sound());
/// # Ok::<(), Error>(())
/// ```
#[must_use = "nothing is sampled until `sample` is called"]
pub struct Run<'l> {
    pub(crate) record: Record,
    /// The steps after tuning that the fit which is resumed shows of each chain.
    steps_shown: usize,
    folder: Option<RunFolder>,
    checkpoint_every: Duration,
    /// When the state was last saved, and how long that took.
    last_checkpoint: (Instant, Duration),
    listener: Box<dyn FnMut(Event<'_>) + Send + 'l>,
}

/// What a [`Run`] gives.
#[derive(Debug)]
#[non_exhaustive]
pub struct Outcome {
    /// All draws, the earlier ones too.
    pub fit: Fit,
    /// Why sampling ended.
    pub ending: Ending,
    /// Where the fit was saved, if the run had a folder.
    pub saved: Option<Saved>,
}

/// What a [`Run`] has to tell between stretches of sampling.
#[derive(Clone, Copy, Debug)]
#[non_exhaustive]
pub enum Event<'e> {
    /// The numbers of trees that the model left open have been chosen, and are in this graph.
    TreesChosen(&'e Graph),
    /// Its state is saved, and [`Run::open`] can resume it from this folder.
    Checkpoint(&'e Path),
    /// Its state could not be saved. It goes on, and tries again later.
    CheckpointFailed(&'e Error),
    /// The check has not passed, so another round begins.
    Round {
        /// The draws that each chain will have made after it, before thinning.
        draws: usize,
        /// One in so many is kept.
        thin: usize,
    },
    /// Sampling is over, and the fit is about to be saved.
    Ended(Ending),
}

impl<'l> Run<'l> {
    /// The [`max_draws`](Self::max_draws) of a run until convergence, unless it is given others.
    pub const MAX_DRAWS: usize = 64_000;
    /// The time between checkpoints, unless it is [set](Self::checkpoint_every).
    pub const CHECKPOINT_EVERY: Duration = Duration::from_secs(60);

    /// New chains of `model`.
    pub fn new(model: &Model, settings: Sampling) -> Result<Self> {
        Ok(Self::of(Record::of_model(model, settings)?, 0, None))
    }

    /// The chains of `fit`. Unless told otherwise, the run does what an interruption left undone.
    pub fn resume(fit: Fit) -> Result<Self> {
        let steps = fit.draws_per_chain() * fit.settings().thinning();
        Self::of(fit.into_record(), steps, None).if_resumable()
    }

    /// Like [`resume`](Self::resume) for the fit or the checkpoint in `folder`, which the result
    /// replaces in one step. A report and predictions there go with the older draws.
    pub fn open(folder: impl AsRef<Path>) -> Result<Self> {
        let (folder, record, steps) = RunFolder::open(folder.as_ref())?;
        Self::of(record, steps, Some(folder)).if_resumable()
    }

    pub(crate) fn of(record: Record, steps_shown: usize, folder: Option<RunFolder>) -> Self {
        Self {
            record,
            steps_shown,
            folder,
            checkpoint_every: Self::CHECKPOINT_EVERY,
            last_checkpoint: (Instant::now(), Duration::ZERO),
            listener: Box::new(|_| ()),
        }
    }

    pub(crate) fn if_resumable(self) -> Result<Self> {
        if self.record.is_prior {
            let reason = "its draws are from the prior, and come from no chain".into();
            return Err(Error::NotExtendable { reason });
        }
        self.record.chains.iter().try_for_each(|chain| checkpoint_of(chain).map(drop))?;
        Ok(self)
    }

    /// The settings, with the seed, and with the draws that each chain is to have.
    pub fn settings(&self) -> &Sampling {
        &self.record.settings
    }

    /// Whether it has been asked for nothing that is not done.
    pub fn is_finished(&self) -> bool {
        let settings = self.settings();
        self.record.max_draws.is_none()
            && self.record.chains.iter().all(|chain| !chain.draws.is_empty())
            && self.steps_shown >= settings.draw_count() * settings.thinning()
    }

    /// Asks for `draws` more draws in each chain than the fit shows, in place of all that was asked before.
    pub fn more_draws(mut self, draws: usize) -> Self {
        let shown = self.steps_shown / self.settings().thinning();
        self.record.settings = self.record.settings.draws(shown.saturating_add(draws));
        self.record.max_draws = None;
        self
    }

    /// What `extend` means: these `draws` more, or else twice as many if nothing else is left to do.
    #[doc(hidden)]
    pub fn extended(self, draws: Option<usize>, until_converged: bool) -> Self {
        let is_idle = self.is_finished() && !until_converged;
        draws
            .or(is_idle.then(|| self.settings().draw_count()))
            .into_iter()
            .fold(self, Self::more_draws)
    }

    /// Once it has the draws that were asked for, goes on in rounds of growing length until the
    /// [verdict](Fit::verdict) is sound or there is another [`Ending`].
    ///
    /// Each round doubles the length of the chains. Beyond 2,000 draws a chain, or as many as it
    /// started with, it keeps their number and doubles the thinning.
    pub fn until_converged(self) -> Self {
        let draws = self.record.max_draws.unwrap_or(Self::MAX_DRAWS);
        self.max_draws(draws)
    }

    /// Like [`until_converged`](Self::until_converged), with another cap on the draws that a chain
    /// makes in all, before thinning.
    pub fn max_draws(mut self, draws: usize) -> Self {
        self.record.max_draws = Some(draws);
        self
    }

    /// The number of threads, which never changes a draw.
    pub fn threads(mut self, threads: usize) -> Self {
        self.record.settings = self.record.settings.threads(threads);
        self
    }

    /// Attaches a value to the fit and to its checkpoints; see [`Fit::annotate`].
    pub fn annotate(mut self, name: &str, value: &impl Serialize) -> Result<Self> {
        self.record.annotate(name, value).map(|()| self)
    }

    /// Saves checkpoints on the way, and the fit at the end. The destination is checked first.
    ///
    /// An older fit there stays until the new one is complete; meanwhile the checkpoints go beside it,
    /// in `NAME.interrupted`. If something else takes the destination, the fit is kept as `NAME.new`.
    pub fn save_to(self, destination: impl Into<Destination>) -> Self {
        Self { folder: Some(RunFolder::new(destination.into())), ..self }
    }

    /// The time between checkpoints. It grows where they would take over 5% of the run.
    pub fn checkpoint_every(self, checkpoint_every: Duration) -> Self {
        Self { checkpoint_every, ..self }
    }

    /// Has `listener` told of each [`Event`].
    pub fn on_event(self, listener: impl FnMut(Event<'_>) + Send + 'l) -> Self {
        Self { listener: Box::new(listener), ..self }
    }

    /// Fails now if the draws would not fit in memory, or could not be saved.
    pub fn check(&self) -> Result<()> {
        self.settings().check_for(&self.record.graph)?;
        let draws = rounds::most_kept(&self.record);
        self.folder.as_ref().map_or(Ok(()), |folder| folder.check(&self.record, draws))
    }

    /// Chooses any numbers of trees that are open and gives the chains their first state, unless
    /// that has been done. The observer may stop it, with an error.
    pub(crate) fn start(&mut self, observer: &impl Observer) -> Result<()> {
        self.check()?;
        let Record { graph, settings, .. } = &mut self.record;
        if arboleda_samplers::choose_trees(graph, settings, observer)? {
            self.record.describe_forests();
            (self.listener)(Event::TreesChosen(&self.record.graph));
            self.check()?;
        }
        let Record { graph, settings, chains, .. } = &mut self.record;
        if chains.is_empty() {
            let started = ChainId::all(settings).zip(arboleda_samplers::start(graph, settings)?);
            chains.extend(started.map(advance::recorded));
        }
        Ok(())
    }

    /// Chooses any open numbers of trees, and gives a run for each chain. Wherever those are sampled, their
    /// fits [merge](Fit::merge) into the one that this run would give.
    pub fn split(mut self, observer: &impl Observer) -> Result<Vec<Run<'static>>> {
        if self.record.max_draws.is_some() {
            let reason = "a run until convergence needs all its chains in one process".into();
            return Err(Error::NotExtendable { reason });
        }
        self.start(observer)?;
        let chains = std::mem::take(&mut self.record.chains);
        let alone = |chain: ChainRecord| {
            let settings = self.settings().clone().chains(1).first_chain(chain.id.number);
            let settings = settings.seed(chain.id.seed);
            Run::of(
                Record { settings, chains: vec![chain], ..self.record.clone() },
                self.steps_shown,
                None,
            )
        };
        Ok(chains.into_iter().map(alone).collect())
    }

    /// Samples, with an observer that is told of each step and may stop the run.
    ///
    /// A run that is stopped gives the draws made so far. If no chain has finished tuning there is no
    /// fit, and so an error; a run that has saved a checkpoint before then saves a last one.
    pub fn sample(mut self, observer: &impl Observer) -> Result<Outcome> {
        self.start(observer)?;
        self.last_checkpoint.0 = Instant::now();
        let (fit, ending) = loop {
            let is_stopped = self.advance(observer)?.is_break();
            if self.record.common_length().is_none()
                && let Some(folder) = self.folder.as_mut().filter(|folder| folder.has_begun())
            {
                return Err(Error::StillTuning { path: folder.checkpoint(&self.record)? });
            }
            let mut fit = Fit::new(self.record)?;
            let next = match fit.rest.max_draws {
                _ if is_stopped && fit.is_interrupted() => break (fit, Ending::Interrupted),
                None => break (fit, Ending::Finished),
                Some(max_draws) => rounds::next(&fit, max_draws),
            };
            match next {
                Ok(round) => {
                    self.record = round.begin(fit.into_record());
                    let (draws, thin) = (self.settings().draw_count(), self.settings().thinning());
                    (self.listener)(Event::Round { draws: draws * thin, thin });
                }
                Err(ending) => {
                    fit.rest.max_draws = None;
                    break (fit, ending);
                }
            }
        };
        (self.listener)(Event::Ended(ending));
        let saved = self.folder.map(|folder| folder.finish(&fit)).transpose()?;
        Ok(Outcome { fit, ending, saved })
    }
}

fn checkpoint_of(chain: &ChainRecord) -> Result<Checkpoint> {
    let refuse = |reason| Error::NotExtendable { reason };
    let bytes = chain.checkpoint.as_ref().ok_or_else(|| refuse(format!("it {NO_CHECKPOINTS}")))?;
    Checkpoint::from_bytes(bytes).map_err(|error| refuse(error.to_string()))
}

impl fmt::Debug for Run<'_> {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.debug_struct("Run").field("settings", self.settings()).finish_non_exhaustive()
    }
}
