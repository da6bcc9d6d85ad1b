//! Sampling that Ctrl-C stops without losing the draws.

use anyhow::Result;
use arboleda::{Error, Fit, Model, Observer, ProgressBar, Sampling, SamplingError};
use signal_hook::{consts::SIGINT, flag};
use std::ops::ControlFlow;
use std::sync::Arc;
use std::sync::atomic::{AtomicBool, Ordering};
use std::time::Duration;
use std::{fmt, thread};

/// For this long after sampling, Ctrl-C still does not end the process: one request often arrives
/// twice, from a held key or from a parent process that passes it on.
const GRACE: Duration = Duration::from_secs(2);

/// The work was cut short by Ctrl-C, and the user has been told what became of it.
#[derive(Debug)]
pub struct Interrupted;

impl Interrupted {
    /// What shells report of a process that Ctrl-C ended.
    pub const STATUS: u8 = 130;
}

impl fmt::Display for Interrupted {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.write_str("interrupted")
    }
}

impl std::error::Error for Interrupted {}

/// Samples under a progress bar, until the draws are complete or Ctrl-C is pressed.
pub fn sample(model: &Model, settings: Sampling) -> Result<Fit> {
    let (pressed, may_end) = (Arc::new(AtomicBool::new(false)), Arc::new(AtomicBool::new(false)));
    flag::register_conditional_default(SIGINT, may_end.clone())?;
    flag::register(SIGINT, pressed.clone())?;

    let bar = ProgressBar::default();
    let fit = arboleda::sample_with(model, settings, &move |progress| {
        if pressed.load(Ordering::Relaxed) { ControlFlow::Break(()) } else { bar.observe(progress) }
    });
    thread::spawn(move || {
        thread::sleep(GRACE);
        may_end.store(true, Ordering::Relaxed);
    });
    if let Err(Error::Sampling(SamplingError::Cancelled)) = fit {
        crate::output::note("Interrupted during tuning, so there are no draws to save");
        return Err(Interrupted.into());
    }
    Ok(fit?)
}
