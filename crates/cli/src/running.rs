//! What the commands that make a fit share: sampling under a progress bar, and the notes after it.

use crate::interrupt;
use crate::output::{Interval, note, show_estimates};
use crate::saved::note_interruption;
use anyhow::{Result, anyhow};
use arboleda::{Ending, Error, Event, Fit, Observer, ProgressBar, Run, SamplingError, Saved};
use std::ops::ControlFlow;
use std::path::Path;
use std::time::Duration;

/// The options of `fit` and `extend`, for `#[command(flatten)]`.
#[derive(clap::Args)]
#[command(next_help_heading = "Long runs")]
pub struct RunArguments {
    /// Go on in growing rounds until the convergence check passes, or plainly will not
    #[arg(long)]
    pub until_converged: bool,
    /// The cap of --until-converged: the draws of each chain in all, before thinning [default: 64000]
    #[arg(long, value_name = "N", requires = "until_converged")]
    max_draws: Option<usize>,
    /// The time between checkpoints, which grows where they would take over 5% of the run
    #[arg(long, value_name = "SECONDS", default_value_t = Run::CHECKPOINT_EVERY.as_secs())]
    checkpoint_every: u64,
}

impl RunArguments {
    /// Samples until the run ends or a signal arrives, and shows the fit that it saved in `out`.
    pub fn carry_out(&self, run: Run<'_>, out: &Path, interval: &Interval) -> Result<()> {
        let run = if self.until_converged { run.until_converged() } else { run };
        let run = self.max_draws.into_iter().fold(run, Run::max_draws);
        let run = run.checkpoint_every(Duration::from_secs(self.checkpoint_every));
        run.check().map_err(with_advice)?;
        interrupt::hold_signals()?;

        let (bar, mut notes) = (ProgressBar::default(), Notes::default());
        let run = run.on_event(|event| bar.suspend(|| notes.tell(event)));
        let outcome = run.sample(&|progress| match interrupt::caught() {
            Some(_) => ControlFlow::Break(()),
            None => bar.observe(progress),
        });
        drop(bar);
        let outcome = match outcome {
            Ok(outcome) => outcome,
            Err(
                error @ (Error::Sampling(SamplingError::Cancelled) | Error::StillTuning { .. }),
            ) => {
                note("Interrupted during tuning, so there are no draws to save");
                if let Error::StillTuning { path } = error {
                    note(format_args!("`arboleda extend {}` resumes the run", path.display()));
                }
                return Ok(());
            }
            Err(error) if notes.has_ended => return Err(anyhow!(error).context("saving failed")),
            Err(error) => return Err(error.into()),
        };
        let saved = outcome.saved.expect("the run has a folder");
        let shown = show_saved(&interval.apply(outcome.fit)?, &saved, out);
        if !matches!(outcome.ending, Ending::Finished | Ending::Interrupted) {
            note(outcome.ending);
        }
        shown
    }
}

/// What is said while a run goes on.
#[derive(Default)]
struct Notes {
    has_checkpoint: bool,
    has_ended: bool,
}

impl Notes {
    fn tell(&mut self, event: Event<'_>) {
        match event {
            Event::TreesChosen(graph) => {
                for variable in
                    graph.variables().iter().filter(|variable| variable.bart().is_some())
                {
                    note(format_args!(
                        " Chosen: {} {}",
                        variable.name(),
                        graph.definition_of(variable)
                    ));
                }
                note("");
            }
            Event::Checkpoint(folder) if !self.has_checkpoint => {
                self.has_checkpoint = true;
                note(format_args!(
                    "note: saved a checkpoint; if this run is killed, `arboleda extend {}` resumes it",
                    folder.display()
                ));
            }
            Event::CheckpointFailed(error) => {
                note(format_args!(
                    "warning: no checkpoint was saved, but sampling goes on: {error}"
                ));
            }
            Event::Round { draws, thin: 1 } => {
                note(format_args!("Not converged yet; going on to {draws} draws a chain"));
            }
            Event::Round { draws, thin } => note(format_args!(
                "Not converged yet; going on to {draws} draws a chain, and keeping one in {thin}"
            )),
            Event::Ended(_) => {
                self.has_ended = true;
                interrupt::release_signals();
            }
            _ => {}
        }
    }
}

/// Prints the summary of a fit that was to be saved in `out`, and where it is.
pub fn show_saved(fit: &Fit, saved: &Saved, out: &Path) -> Result<()> {
    let (shown, folder) = (show_estimates(fit), saved.path.display());
    note_interruption(fit, &saved.path);
    if !saved.left_out.is_empty() {
        note(format_args!(
            "note: the draws of {} in each row are too many to write. The other commands \
             recompute them; for ArviZ, `arboleda export {folder}` adds them, as --keep-rows would have",
            saved.left_out.join(", "),
        ));
    }
    if let surplus @ 1.. = fit.surplus_draws() {
        note(format_args!(
            "note: the chains differ in length, so {} draws of each are shown; {surplus} more are \
             kept for `arboleda extend`",
            fit.draws_per_chain()
        ));
    }
    for file in &saved.carried_over {
        note(format_args!("note: {} is kept from the older folder", file.display()));
    }
    if saved.path != out {
        note(format_args!("note: the older fit in {} is kept", out.display()));
    }
    let draws = if fit.is_interrupted() { "the draws made so far" } else { "the fit" };
    note("note: a fit's folder holds a copy of the training data; mind whom you share it with");
    note(format_args!("Saved {draws} in {folder}"));
    shown
}

pub fn with_advice(error: Error) -> anyhow::Error {
    match error {
        Error::FitExists { .. } => anyhow!("{error}; --force replaces it"),
        _ => error.into(),
    }
}
