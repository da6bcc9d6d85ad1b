//! What can go wrong when reading, writing or replacing.

use std::io;
use std::path::{Path, PathBuf};

/// A failure to read or write a file, or to replace a folder.
#[derive(Debug, thiserror::Error)]
#[non_exhaustive]
pub enum Error {
    /// The operating system refused an operation.
    #[error("cannot {action} {}: {cause}", path.display())]
    Io {
        /// What was tried, such as "read".
        action: &'static str,
        /// The file or folder.
        path: PathBuf,
        /// The system's error.
        cause: io::Error,
    },
    /// The file is truncated, corrupt or of another format.
    #[error("{} is damaged or was not written by arboleda: {reason}", path.display())]
    Damaged {
        /// The file.
        path: PathBuf,
        /// The first fault found.
        reason: String,
    },
    /// The file is in a later format.
    #[error(
        "{} is in format {found}, and this arboleda reads up to format {supported}; upgrade arboleda",
        path.display()
    )]
    NewerVersion {
        /// The file.
        path: PathBuf,
        /// The file's version.
        found: u64,
        /// The latest version that can be read.
        supported: u64,
    },
    /// The file has no variable or array of that name and type.
    #[error("{} has no {what}", path.display())]
    Missing {
        /// The file.
        path: PathBuf,
        /// What was asked for.
        what: String,
    },
    /// What was to be written is inconsistent or too large for the format.
    #[error("cannot write {}: {reason}", path.display())]
    Invalid {
        /// The file.
        path: PathBuf,
        /// The first fault found.
        reason: String,
    },
    /// Something that must not or cannot be replaced is in the way. It was left as it was.
    #[error("cannot save to {}: {reason}", path.display())]
    NotReplaceable {
        /// The destination.
        path: PathBuf,
        /// Why, and what to do.
        reason: String,
    },
    /// The new folder is complete, but could not be put in its place.
    #[error("{cause}; the new folder is complete, and is kept as {}", kept.display())]
    KeptElsewhere {
        /// Where it is.
        kept: PathBuf,
        /// Why it is not at its destination.
        cause: Box<Error>,
    },
    /// The new folder is in place, but the older one could not be cleared away.
    #[error(
        "saved {}, but what is left of the older folder, with any files of your own, is in {}: {cause}",
        path.display(),
        older.display()
    )]
    OlderFolderRemains {
        /// The new folder.
        path: PathBuf,
        /// Where the rest of the older folder is.
        older: PathBuf,
        /// The system's error.
        cause: io::Error,
    },
}

impl Error {
    pub(crate) fn io(action: &'static str, path: &Path) -> impl Fn(io::Error) -> Self {
        move |cause| Self::Io { action, path: path.into(), cause }
    }

    pub(crate) fn damaged(path: &Path, reason: impl ToString) -> Self {
        Self::Damaged { path: path.into(), reason: reason.to_string() }
    }

    pub(crate) fn invalid(path: &Path, reason: impl ToString) -> Self {
        Self::Invalid { path: path.into(), reason: reason.to_string() }
    }
}
