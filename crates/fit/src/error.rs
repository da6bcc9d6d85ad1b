//! The one error type of the library.

use std::path::PathBuf;

/// The result of anything in this library that can fail.
pub type Result<T, E = Error> = std::result::Result<T, E>;

/// Why a model could not be declared, sampled, evaluated, saved or loaded.
#[derive(Debug, thiserror::Error)]
#[non_exhaustive]
pub enum Error {
    /// A fault in a model or in its data.
    #[error(transparent)]
    Model(#[from] arboleda_model::Error),
    /// A fault in a formula, or in the columns that it names.
    #[error(transparent)]
    Formula(#[from] arboleda_formula::Error),
    /// A table or a column that cannot be read.
    #[error(transparent)]
    Table(#[from] arboleda_table::Error),
    /// Sampling could not start, or gave no draws.
    #[error(transparent)]
    Sampling(arboleda_samplers::Error),
    /// Gradient descent refused its data or its settings, or diverged.
    #[cfg(feature = "descent")]
    #[error(transparent)]
    Descent(#[from] arboleda_optim::Error),
    /// A question that the draws cannot answer.
    #[error(transparent)]
    Diagnostics(#[from] arboleda_diagnostics::Error),
    /// A picture that cannot be drawn or saved.
    #[error(transparent)]
    Plot(#[from] arboleda_plots::Error),
    /// A file that cannot be read or written, or a folder that must not be replaced.
    #[error(transparent)]
    Storage(#[from] arboleda_trace::Error),
    /// There is a fit in the way, and the [`Destination`](crate::Destination) is not to replace it.
    #[error("{} already holds a fit", path.display())]
    FitExists {
        /// The folder.
        path: PathBuf,
    },
    /// Another process saved a fit in the folder that was being added to. That fit stays.
    #[error("another fit was saved in {} meanwhile, so nothing was added to it", path.display())]
    FitReplaced {
        /// The folder.
        path: PathBuf,
    },
    /// Something took the destination of a run while it was sampling. Both are kept.
    #[error("{cause}; the new fit is kept as {}", kept.display())]
    KeptBeside {
        /// Where the new fit is.
        kept: PathBuf,
        /// Why it is not at its destination.
        cause: Box<Error>,
    },
    /// The folder holds the checkpoint of a run that has made no draw yet.
    #[error(
        "the run in {0} is still tuning or was stopped there, and has no draws yet; `arboleda extend {0}` resumes it",
        path.display()
    )]
    StillTuning {
        /// The folder.
        path: PathBuf,
    },
    /// The fit uses something that only a later version of arboleda knows.
    #[error("{} uses {feature}, which this arboleda cannot read; upgrade arboleda", path.display())]
    UnknownFeature {
        /// The manifest of the fit.
        path: PathBuf,
        /// Its name in the manifest.
        feature: String,
    },
    /// The chains of a fit cannot go on.
    #[error("this fit cannot be extended: {reason}")]
    NotExtendable {
        /// Why not.
        reason: String,
    },
    /// Some fits are not chains of one posterior.
    #[error("these fits cannot be merged: {reason}")]
    NotMergeable {
        /// Why not. It counts the fits from 1, in the order given.
        reason: String,
    },
    /// There is no fit to load.
    #[error("{} is not a fit: {reason}", path.display())]
    NotAFit {
        /// The folder.
        path: PathBuf,
        /// What it lacks.
        reason: &'static str,
    },
    /// A result is past the limit on memory or on disk.
    #[error("{what} would take {gibibytes:.1} GiB, past the limit of {limit} GiB; {remedy}")]
    TooLarge {
        /// What was asked for.
        what: &'static str,
        /// Its size.
        gibibytes: f64,
        /// The largest size allowed, in GiB.
        limit: u32,
        /// How to ask for less.
        remedy: &'static str,
    },
    /// An annotation cannot be converted to or from JSON.
    #[error("the fit's annotation `{name}` is not valid: {cause}")]
    Annotation {
        /// Its name.
        name: String,
        /// What is wrong with it.
        cause: serde_json::Error,
    },
}

impl From<arboleda_samplers::Error> for Error {
    fn from(error: arboleda_samplers::Error) -> Self {
        match error {
            arboleda_samplers::Error::Model(error) => Self::Model(error),
            error => Self::Sampling(error),
        }
    }
}

/// A limit on the size of a result.
pub(crate) struct SizeLimit {
    pub gibibytes: u32,
    pub what: &'static str,
    pub remedy: &'static str,
}

impl SizeLimit {
    /// Refuses `draws` draws of `values` eight-byte values each, if they are too many.
    pub fn check(&self, draws: usize, values: usize) -> Result<()> {
        let gibibytes = 8.0 * draws as f64 * values as f64 / f64::from(1 << 30);
        if gibibytes <= f64::from(self.gibibytes) {
            return Ok(());
        }
        let Self { gibibytes: limit, what, remedy } = *self;
        Err(Error::TooLarge { what, gibibytes, limit, remedy })
    }
}
