//! Where a fit is saved, and what is saved of it.

use super::model::{self, Extras};
use super::sampled::{self, Plan};
use super::{GROUPS, ON_DISK, PREDICTIONS};
use crate::{Error, Fit, Result};
use arboleda_model::Graph;
use arboleda_model::Model;
use arboleda_samplers::Sampling;
use arboleda_trace::FolderKind;
use std::path::{Path, PathBuf};

/// Variables with more rows than this are written only on request.
pub(super) const ROWS_KEPT: usize = 5000;

/// Predictions, a report and an unfinished extension go with the draws that they were made from.
pub(super) const FIT: FolderKind = FolderKind {
    owns: |entry| {
        let is_derived = entry == PREDICTIONS || entry == "report.html";
        (SAME_FIT.owns)(entry) || is_derived || model::is_of_extension(entry)
    },
    ..SAME_FIT
};

/// A fit that is replaced by the same draws, so that what was made from them stays.
pub(super) const SAME_FIT: FolderKind = FolderKind {
    name: "a fit",
    marker: model::MANIFEST,
    owns: |entry| GROUPS.iter().chain(&model::ENTRIES).any(|owned| entry == *owned),
};

/// A folder to [`save`](crate::Fit::save) a fit in. A path converts to one with the defaults.
///
/// | Setting | Default |
/// |---|---|
/// | [`replace`](Self::replace) | true |
/// | [`keep_rows`](Self::keep_rows) | false |
/// | [`with_prior`](Self::with_prior) | false |
#[derive(Clone, Debug)]
#[must_use]
pub struct Destination {
    pub(super) path: PathBuf,
    replace: bool,
    pub(super) extras: Extras,
}

impl<P: AsRef<Path>> From<P> for Destination {
    fn from(path: P) -> Self {
        Self::new(path)
    }
}

impl Destination {
    /// The folder at `path`, which need not exist.
    pub fn new(path: impl AsRef<Path>) -> Self {
        Self { path: path.as_ref().into(), replace: true, extras: Extras::default() }
    }

    /// Whether an older fit there is replaced. A folder with anything but a fit in it never is.
    pub fn replace(self, replace: bool) -> Self {
        Self { replace, ..self }
    }

    /// Whether the draws of per-row variables are written for ArviZ even above 5,000 rows, up to
    /// 16 GiB. A loaded fit never needs them, and [`Fit::export`] adds them later.
    pub fn keep_rows(self, keep_rows: bool) -> Self {
        Self { extras: Extras { keep_rows, ..self.extras }, ..self }
    }

    /// Whether draws from the prior and the prior predictive are written beside the posterior.
    pub fn with_prior(self, with_prior: bool) -> Self {
        Self { extras: Extras { with_prior, ..self.extras }, ..self }
    }

    /// Turns on [`keep_rows`](Self::keep_rows) and [`with_prior`](Self::with_prior) where the fit
    /// in `folder` was saved with them.
    pub fn with_options_of(self, folder: impl AsRef<Path>) -> Result<Self> {
        let (own, other) = (self.extras, model::read_manifest(folder.as_ref())?.extras);
        Ok(self
            .keep_rows(own.keep_rows || other.keep_rows)
            .with_prior(own.with_prior || other.with_prior))
    }

    /// The same settings for the first of `NAME.tag`, `NAME.tag-2` and so on, beside this folder,
    /// at which there is nothing yet. Saving there replaces nothing.
    pub fn beside(&self, tag: &str) -> Self {
        let path = arboleda_trace::Destination::free_path_beside(&self.path, tag);
        Self { path, replace: false, ..*self }
    }

    /// Fails now if a fit of `model` could not be saved here after sampling. Nothing is left behind.
    pub fn check(&self, model: &Model, settings: &Sampling) -> Result<()> {
        settings.check()?;
        self.place()?;
        self.most_rows(&model.graph()?, settings.chain_count() * settings.draw_count()).map(drop)
    }

    /// Where `fit` goes. If it was interrupted, it replaces only an interrupted one no longer than it.
    pub(super) fn place_for(&self, fit: &Fit) -> Result<arboleda_trace::Destination> {
        let place = self.place()?;
        let is_shorter = || {
            let draws = fit.raw_draws().len() + fit.surplus_draws();
            model::read_manifest(&self.path)
                .is_ok_and(|older| older.is_interrupted() && older.draws() <= draws)
        };
        if fit.is_interrupted() && place.is_occupied() && !is_shorter() {
            return self.beside("interrupted").place();
        }
        Ok(place)
    }

    pub(super) fn place(&self) -> Result<arboleda_trace::Destination> {
        let place = arboleda_trace::Destination::check(&self.path, FIT)?;
        if place.is_occupied() && !self.replace {
            return Err(Error::FitExists { path: self.path.clone() });
        }
        Ok(place)
    }

    /// The most rows that a variable may have, to be written.
    pub(super) fn most_rows(&self, graph: &Graph, draws: usize) -> Result<usize> {
        let fits = |rows| {
            let mut plans = sampled::posterior(graph, rows);
            plans.extend(if self.extras.with_prior {
                sampled::prior(graph, rows)
            } else {
                Vec::new()
            });
            ON_DISK.check(draws, plans.iter().map(Plan::width).sum()).map(|()| rows)
        };
        if self.extras.keep_rows { fits(usize::MAX) } else { fits(ROWS_KEPT).or_else(|_| fits(0)) }
    }
}
