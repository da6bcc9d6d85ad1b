//! A progress bar for the terminal.

use arboleda_samplers::{Observer, Progress};
use indicatif::{ProgressDrawTarget, ProgressFinish, ProgressStyle};
use std::ops::ControlFlow;
use std::sync::{Mutex, PoisonError};

const TEMPLATE: &str = "{prefix:8} {wide_bar} {percent:>3}%  {elapsed} gone, {eta} left{msg}";

/// An [`Observer`] that draws one bar for all chains on standard error, if that is a terminal.
///
/// It serves one run, and clears its line when it is dropped.
#[derive(Debug)]
pub struct ProgressBar {
    /// `None` in a pipe.
    bar: Option<indicatif::ProgressBar>,
    /// The latest report of each chain that has made one.
    chains: Mutex<Vec<Progress>>,
}

impl Default for ProgressBar {
    fn default() -> Self {
        let target = ProgressDrawTarget::stderr();
        let bar = (!target.is_hidden()).then(|| {
            indicatif::ProgressBar::with_draw_target(Some(0), target)
                .with_style(ProgressStyle::with_template(TEMPLATE).expect("the template is valid"))
                .with_finish(ProgressFinish::AndClear)
        });
        Self { bar, chains: Mutex::default() }
    }
}

impl ProgressBar {
    /// Takes the bar off the terminal while `print` writes to it.
    pub fn suspend(&self, print: impl FnOnce()) {
        match &self.bar {
            Some(bar) => bar.suspend(print),
            None => print(),
        }
    }
}

impl Observer for ProgressBar {
    fn observe(&self, progress: Progress) -> ControlFlow<()> {
        let Some(bar) = self.bar.as_ref().filter(|_| progress.step > 0) else {
            return ControlFlow::Continue(());
        };
        let mut chains = self.chains.lock().unwrap_or_else(PoisonError::into_inner);
        let before = status(&chains);
        // A chain may start midway, and its goal moves with each round of a run.
        let (done, goal) = match chains.iter_mut().find(|known| known.chain == progress.chain) {
            Some(known) => (progress.step - 1, std::mem::replace(known, progress).steps),
            None => {
                chains.push(progress);
                (progress.step - 1, 0)
            }
        };
        bar.inc_length(progress.steps.saturating_sub(goal.max(done)) as u64);
        let (phase, divergences) = status(&chains);
        if (phase, divergences) != before {
            bar.set_prefix(phase);
            if divergences > 0 {
                bar.set_message(format!(", {divergences} divergent"));
            }
        }
        bar.inc(1);
        ControlFlow::Continue(())
    }
}

/// What the chains are doing, and their divergences.
fn status(chains: &[Progress]) -> (&'static str, usize) {
    let phase = match chains {
        [] => "",
        _ if chains.iter().any(|chain| chain.tuning) => "tuning",
        _ => "sampling",
    };
    (phase, chains.iter().map(|chain| chain.divergences).sum())
}
