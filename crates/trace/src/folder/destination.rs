//! Decides whether a folder may be saved at a path.

use std::fs;
use std::io::{self, ErrorKind};
use std::path::{self, Path, PathBuf};

use super::FolderKind;
use crate::Error;

/// How much of a folder's name those beside it repeat, which leaves room for their suffixes.
const MAX_NAME_BYTES: usize = 200;

/// A place where a folder can be saved: free, an empty folder, or a folder of the caller's kind.
///
/// ```
/// use arboleda_trace::{Destination, FolderKind};
///
/// const NOTE: FolderKind = FolderKind {
///     name: "a note",
///     marker: "note.txt",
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
    pub(super) occupied: bool,
}

/// What is at a destination now.
#[derive(Clone, Copy, PartialEq, Eq)]
pub(super) enum Occupant {
    Nothing,
    EmptyFolder,
    OlderFolder,
}

impl Destination {
    /// Checks that `path` may be replaced and that it and its parent can be written. Nothing is left behind.
    pub fn check(path: impl AsRef<Path>, kind: FolderKind) -> Result<Self, Error> {
        let shown = path.as_ref();
        let resolved = (path::absolute(shown).and_then(|path| resolve(&path)))
            .map_err(Error::io("save to", shown))?;
        let mut destination = Self { shown: shown.into(), resolved, kind, occupied: false };
        destination.occupied = destination.occupant()? == Occupant::OlderFolder;

        // Only trying tells whether permissions, access lists and mount options all allow it.
        let mut ancestors = destination.parent().ancestors();
        let nearest = ancestors.find(|folder| folder.exists()).unwrap_or(destination.parent());
        for folder in [nearest, &destination.resolved].into_iter().filter(|path| path.exists()) {
            tempfile::tempfile_in(folder)
                .map_err(|error| Error::io("write in", folder)(error.kind().into()))?;
        }
        Ok(destination)
    }

    /// Whether an older folder of the caller's kind was there when it was checked.
    pub fn is_occupied(&self) -> bool {
        self.occupied
    }

    /// The path, as it was given.
    pub fn path(&self) -> &Path {
        &self.shown
    }

    /// The first of `NAME.tag`, `NAME.tag-2` and so on, beside `path`, at which there is nothing.
    pub fn free_path_beside(path: &Path, tag: &str) -> PathBuf {
        // A path such as `fit/..` has no name of its own.
        let named = path.file_name().map_or_else(|| resolve(path).ok(), |_| None);
        let path = named.as_deref().unwrap_or(path);
        let numbered = (2..).map(|number| format!("{tag}-{number}"));
        ([tag.into()].into_iter().chain(numbered))
            .map(|tag| path.with_file_name(name_beside(path, &tag)))
            .find(|path| path.symlink_metadata().is_err())
            .expect("the numbers do not run out")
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
        if !empty && !self.resolved.join(self.kind.marker).is_file() {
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
        Ok(if empty { Occupant::EmptyFolder } else { Occupant::OlderFolder })
    }

    pub(super) fn refuse(&self, reason: impl Into<String>) -> Error {
        Error::NotReplaceable { path: self.shown.clone(), reason: reason.into() }
    }
}

/// `NAME.suffix`, with so much of the name of `path` that file systems still take it.
pub(super) fn name_beside(path: &Path, suffix: &str) -> String {
    let name = path.file_name().unwrap_or_default().to_string_lossy();
    format!("{}.{suffix}", &name[..name.floor_char_boundary(MAX_NAME_BYTES)])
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
