//! Decides whether a folder may be saved at a path.

use std::fs::{self, Metadata};
use std::io::{self, ErrorKind};
use std::path::{self, Path, PathBuf};

use super::{FolderKind, StagedFolder};
use crate::Error;

/// A place where a folder can be saved: free, an empty folder, or a folder of the caller's kind.
///
/// ```
/// use arboleda_trace::{Destination, FolderKind};
///
/// const NOTE: FolderKind = FolderKind {
///     name: "a note",
///     recognises: |folder| folder.join("note.txt").is_file(),
///     owns: |entry| entry == "note.txt",
/// };
/// # let out = tempfile::tempdir()?;
/// let destination = Destination::check(out.path().join("today"), NOTE)?;
/// // The long computation goes here, once its result is known to have a place.
/// let staged = destination.stage()?;
/// std::fs::write(staged.path().join("note.txt"), "done")?;
/// staged.commit()?;
/// # Ok::<(), Box<dyn std::error::Error>>(())
/// ```
#[derive(Clone, Debug)]
pub struct Destination {
    /// The path as the user wrote it, for messages.
    pub(super) shown: PathBuf,
    /// The absolute path without symbolic links, so that a link stays and its target is replaced.
    pub(super) resolved: PathBuf,
    pub(super) kind: FolderKind,
    occupied: bool,
}

/// What is at a destination now.
#[derive(Clone, Copy, PartialEq, Eq)]
pub(super) enum Occupant {
    Nothing,
    EmptyFolder,
    OlderFolder,
}

impl Destination {
    /// Checks that `path` may be replaced and that its parent can be written. Nothing is left behind.
    pub fn check(path: impl AsRef<Path>, kind: FolderKind) -> Result<Self, Error> {
        let shown = path.as_ref();
        let resolved = (path::absolute(shown).and_then(|path| resolve(&path)))
            .map_err(Error::io("save to", shown))?;
        let mut destination = Self { shown: shown.into(), resolved, kind, occupied: false };
        destination.occupied = destination.occupant()? == Occupant::OlderFolder;

        // Only trying tells whether permissions, access lists and mount options all allow it.
        let mut ancestors = destination.parent().ancestors();
        let nearest = ancestors.find(|folder| folder.exists()).unwrap_or(destination.parent());
        tempfile::tempdir_in(nearest)
            .map_err(|error| Error::io("write in", nearest)(error.kind().into()))?;
        Ok(destination)
    }

    /// Whether an older folder of the caller's kind was there when it was checked.
    pub fn is_occupied(&self) -> bool {
        self.occupied
    }

    /// Makes an empty folder beside the destination to write in, and any missing parents.
    pub fn stage(&self) -> Result<StagedFolder, Error> {
        StagedFolder::new(self.clone()).map_err(Error::io("save to", &self.shown))
    }

    pub(super) fn parent(&self) -> &Path {
        self.resolved.parent().unwrap_or(&self.resolved)
    }

    /// Looks at the destination, and fails if what is there must not or cannot be replaced.
    pub(super) fn occupant(&self) -> Result<Occupant, Error> {
        let failed = Error::io("save to", &self.shown);
        let metadata = match fs::symlink_metadata(&self.resolved) {
            Err(error) if error.kind() == ErrorKind::NotFound => return Ok(Occupant::Nothing),
            other => other.map_err(&failed)?,
        };
        if !metadata.is_dir() {
            return Err(self.refuse("it is a file; choose another name"));
        }
        let empty = fs::read_dir(&self.resolved).map_err(&failed)?.next().is_none();
        if !empty && !(self.kind.recognises)(&self.resolved) {
            let kind = self.kind.name;
            return Err(self.refuse(format!(
                "it is not empty and is not {kind}; choose a new or empty folder"
            )));
        }
        if metadata.permissions().readonly() {
            return Err(self.refuse("it is read-only"));
        }
        // The user's shell would be left in a deleted folder, where the result cannot be seen.
        if fs::canonicalize(".").is_ok_and(|current| current.starts_with(&self.resolved)) {
            return Err(self.refuse(
                "saving replaces the folder, and the current directory is in it; name a subfolder, or run from outside it",
            ));
        }
        if !same_device(&metadata, &fs::metadata(self.parent()).map_err(&failed)?) {
            return Err(
                self.refuse("it is a mount point, which cannot be replaced; name a subfolder")
            );
        }
        Ok(if empty { Occupant::EmptyFolder } else { Occupant::OlderFolder })
    }

    pub(super) fn refuse(&self, reason: impl Into<String>) -> Error {
        Error::NotReplaceable { path: self.shown.clone(), reason: reason.into() }
    }
}

/// Canonicalises an absolute path whose last parts need not exist.
fn resolve(path: &Path) -> io::Result<PathBuf> {
    match (fs::canonicalize(path), path.parent(), path.file_name()) {
        (Err(error), Some(parent), Some(name)) if error.kind() == ErrorKind::NotFound => {
            let path = resolve(parent)?.join(name);
            if path.is_symlink() {
                let message =
                    format!("{} is a link to something that does not exist", path.display());
                return Err(io::Error::new(ErrorKind::NotFound, message));
            }
            Ok(path)
        }
        (result, ..) => result,
    }
}

#[cfg(unix)]
fn same_device(a: &Metadata, b: &Metadata) -> bool {
    use std::os::unix::fs::MetadataExt;
    a.dev() == b.dev()
}

#[cfg(not(unix))]
fn same_device(_: &Metadata, _: &Metadata) -> bool {
    true
}
