//! Saving a fit, or predictions.

use super::destination::ROWS_KEPT;
use super::{Destination, ON_DISK, PREDICTIONS, data, io_error, model, sampled, stats};
use crate::{Fit, Prediction, Result};
use std::fs;
use std::path::{Path, PathBuf};

/// What a user should know about a fit that was saved.
#[derive(Clone, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub struct Saved {
    /// The variables whose draws were too many to write; see [`Destination::keep_rows`].
    pub left_out: Vec<String>,
    /// The user's own files in the older fit's folder, which are in the new one too.
    pub carried_over: Vec<PathBuf>,
}

impl Fit {
    /// Writes the fit folder, which [`load`](Self::load) and Python's `arboleda.load` read.
    ///
    /// An older fit in that place stays whole until the new one is complete, and a folder that is
    /// not a fit is never replaced.
    pub fn save(&self, destination: impl Into<Destination>) -> Result<Saved> {
        let (destination, graph) = (destination.into(), self.graph());
        let most_rows = destination.most_rows(graph, self.raw_draws().len())?;
        let staged = destination.place()?.stage()?;
        let folder = staged.path();
        let small_files = || {
            model::write(folder, self)?;
            data::write(folder, self)?;
            if self.is_prior() { Ok(()) } else { stats::write(folder, self) }
        };
        let (small, large) =
            self.install(|| rayon::join(small_files, || self.write_draws(folder, most_rows)));
        small.and(large)?;
        if destination.with_prior && !self.is_prior() {
            self.install(|| self.prior()?.write_draws(folder, most_rows))?;
        }
        // Another process may have saved a fit there meanwhile.
        destination.place()?;
        let left_out = graph.variables().iter().filter(|variable| {
            variable.is_reported() && !sampled::is_written(graph, variable, most_rows)
        });
        Ok(Saved {
            left_out: left_out.map(|variable| variable.name().into()).collect(),
            carried_over: staged.commit()?,
        })
    }

    fn write_draws(&self, folder: &Path, most_rows: usize) -> Result<()> {
        let graph = self.graph();
        let plans = if self.is_prior() {
            sampled::prior(graph, most_rows)
        } else {
            sampled::posterior(graph, most_rows)
        };
        let is_small =
            graph.dims().iter().all(|dim| !dim.is_rows() || dim.size() <= most_rows.min(ROWS_KEPT));
        sampled::write(
            folder,
            &plans,
            self.fitted(),
            is_small.then(|| self.forest_values()).flatten(),
        )
    }
}

impl Prediction {
    /// Writes every draw of the per-row variables to `predictions.arrow` in `folder`, up to 16 GiB.
    ///
    /// The folder is made if need be, and may be the fit's own. Older predictions there are
    /// replaced once the new ones are complete.
    pub fn save(&self, folder: impl AsRef<Path>) -> Result<()> {
        let (folder, plan) = (folder.as_ref(), sampled::predictions(&self.graph));
        ON_DISK.check(self.chains.draws.len(), plan.width())?;
        let failed = io_error("save to", folder);
        fs::create_dir_all(folder).map_err(&failed)?;
        let staged = tempfile::Builder::new()
            .prefix("predictions.saving-")
            .tempdir_in(folder)
            .map_err(&failed)?;
        self.chains.install(|| sampled::write(staged.path(), &[plan], self, None))?;
        Ok(fs::rename(staged.path().join(PREDICTIONS), folder.join(PREDICTIONS)).map_err(failed)?)
    }
}
