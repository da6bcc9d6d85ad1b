//! Saving a fit, its report, or predictions.

use super::destination::{ROWS_KEPT, SAME_FIT};
use super::model::Extras;
use super::{Destination, ON_DISK, PREDICTIONS, data, io_error, model, sampled, stats};
use crate::{Error, Fit, Prediction, Result};
use arboleda_trace::Place;
use std::fs;
use std::path::{Path, PathBuf};

/// What a user should know about a fit that was saved.
#[derive(Clone, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub struct Saved {
    /// The folder. It is the one asked for, unless an interrupted fit went beside an older one.
    pub path: PathBuf,
    /// The variables whose draws were too many to write; see [`Fit::export`].
    pub left_out: Vec<String>,
    /// The user's own files in the older fit's folder, which are in the new one too.
    pub carried_over: Vec<PathBuf>,
}

impl Fit {
    /// Writes the fit folder, which [`load`](Self::load) and Python's `arboleda.load` read.
    ///
    /// **The folder holds the training data**: every value that the model uses.
    ///
    /// An older fit in that place stays whole until the new one is complete, and a folder that is
    /// not a fit is never replaced. A fit that [`is_interrupted`](Self::is_interrupted) replaces
    /// neither a complete fit nor a longer one, but goes beside it as `NAME.interrupted`;
    /// [`Saved::path`] says where.
    pub fn save(&self, destination: impl Into<Destination>) -> Result<Saved> {
        let destination = destination.into();
        self.save_at(&destination, &destination.place_for(self)?)
    }

    /// Saves in `place`, with the options of `destination`.
    pub(super) fn save_at(
        &self,
        destination: &Destination,
        place: &arboleda_trace::Destination,
    ) -> Result<Saved> {
        let graph = self.graph();
        let most_rows = destination.most_rows(graph, self.raw_draws().len())?;
        let staged = place.stage()?;
        self.write(staged.path(), most_rows, destination.extras)?;
        let left_out = graph.variables().iter().filter(|variable| {
            variable.is_reported() && !sampled::is_written(graph, variable, most_rows)
        });
        Ok(Saved {
            path: place.path().into(),
            left_out: left_out.map(|variable| variable.name().into()).collect(),
            carried_over: staged.commit()?,
        })
    }

    /// Adds the draws of every row to the fit in `folder`, as if it had been saved with
    /// [`keep_rows`](Destination::keep_rows), and returns that fit. Nothing is sampled again.
    ///
    /// The folder is replaced as by [`save`](Self::save), but keeps its report and predictions.
    pub fn export(folder: impl AsRef<Path>) -> Result<Self> {
        let folder = folder.as_ref();
        let (loaded, fit) = (model::fingerprint(folder), Self::load(folder)?);
        let all_rows = Destination::new(folder).keep_rows(true).with_options_of(folder)?;
        let most_rows = all_rows.most_rows(fit.graph(), fit.raw_draws().len())?;
        let staged = arboleda_trace::Destination::check(folder, SAME_FIT)?.stage()?;
        fit.write(staged.path(), most_rows, all_rows.extras)?;
        if model::fingerprint(folder) != loaded {
            return Err(Error::FitReplaced { path: folder.into() });
        }
        staged.commit()?;
        Ok(fit)
    }

    /// Writes the [`report`](Self::report) to `file`. An older one stays whole until the new one
    /// takes its place.
    ///
    /// **The page shows labels and values of the training data.**
    pub fn save_report(&self, file: impl AsRef<Path>, title: &str) -> Result<()> {
        let (file, page) = (file.as_ref(), self.report(title)?);
        Ok(arboleda_trace::replace_file(file, page.as_bytes()).map_err(io_error("write", file))?)
    }

    fn write(&self, folder: &Path, most_rows: usize, extras: Extras) -> Result<()> {
        let folder = &folder.into();
        let model = || model::write(folder, &self.rest, &self.rows(), extras);
        let (model, groups) = self.install(|| {
            rayon::join(model, || self.write_groups(folder, most_rows, extras.with_prior))
        });
        model.and(groups)
    }

    pub(super) fn write_groups(
        &self,
        folder: &Place,
        most_rows: usize,
        with_prior: bool,
    ) -> Result<()> {
        let small_files = || {
            data::write(folder, self)?;
            if self.is_prior() { Ok(()) } else { stats::write(folder, self) }
        };
        let (small, large) =
            self.install(|| rayon::join(small_files, || self.write_draws(folder, most_rows)));
        small.and(large)?;
        if with_prior && !self.is_prior() {
            self.install(|| self.prior()?.write_draws(folder, most_rows))?;
        }
        Ok(())
    }

    fn write_draws(&self, folder: &Place, most_rows: usize) -> Result<()> {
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
        self.chains.install(|| sampled::write(&staged.path().into(), &[plan], self, None))?;
        Ok(fs::rename(staged.path().join(PREDICTIONS), folder.join(PREDICTIONS)).map_err(failed)?)
    }
}
