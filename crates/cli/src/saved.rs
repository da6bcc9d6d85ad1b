//! The one way that commands open a saved fit, so that none keeps quiet about a doubtful one.

use crate::output::{Interval, note};
use arboleda::{Fit, Result};
use std::path::{Path, PathBuf};

/// The fit that a command is about, for `#[command(flatten)]`.
#[derive(clap::Args)]
pub struct Folder {
    /// The folder of a fit
    #[arg(value_name = "DIR")]
    pub fit: PathBuf,
    #[command(flatten)]
    pub interval: Interval,
}

impl Folder {
    /// Like [`open`], with the intervals that were asked for.
    pub fn open(&self) -> Result<Fit> {
        let fit = self.interval.apply(Fit::load(&self.fit)?)?;
        note_doubts(&fit, &self.fit);
        Ok(fit)
    }
}

/// Loads a fit, and says on standard error if its draws are not those of a finished, converged run.
///
/// The check looks at no more than 1,000 rows, so its time does not grow with the data.
pub fn open(folder: &Path) -> Result<Fit> {
    let fit = Fit::load(folder)?;
    note_doubts(&fit, folder);
    Ok(fit)
}

/// What [`open`] says, for a fit that the library loaded.
pub fn note_doubts(fit: &Fit, folder: &Path) {
    let name = folder.display();
    if fit.is_prior() {
        note(format_args!("note: {name} has draws from the prior, which has not seen the data"));
        return;
    }
    note_interruption(fit, folder);
    if !fit.verdict().is_sound() {
        let headline = fit.verdict().headline();
        note(format_args!("warning: {name} does not pass its checks; see its summary. {headline}"));
    }
}

pub fn note_interruption(fit: &Fit, folder: &Path) {
    if fit.is_interrupted() {
        let (name, draws, asked) =
            (folder.display(), fit.draws_per_chain(), fit.settings().draw_count());
        note(format_args!(
            "warning: the sampling of {name} was interrupted after {draws} of {asked} draws; \
             `arboleda extend {name}` resumes it"
        ));
    }
}
