//! The new folder while it is written, and the step that puts it in place.

use std::fs::{self, File};
use std::io;
use std::path::{Path, PathBuf};

use tempfile::TempDir;

use super::destination::Occupant;
use super::swap::swap;
use super::{Destination, FolderKind};
use crate::Error;

/// How much of the destination's name the staged folder repeats, leaving room for its suffix.
const MAX_NAME_CHARS: usize = 48;

/// A new folder beside its destination. Dropping it removes it and leaves the destination as it was.
///
/// A process that is killed leaves it behind, in plain sight, as `NAME.saving-XXXXXX`.
#[derive(Debug)]
#[must_use = "nothing is saved until `commit` is called"]
pub struct StagedFolder {
    destination: Destination,
    folder: TempDir,
}

impl StagedFolder {
    pub(super) fn new(destination: Destination) -> io::Result<Self> {
        let name = destination.resolved.file_name().unwrap_or_default().to_string_lossy();
        let prefix = format!("{name:.MAX_NAME_CHARS$}.saving-");
        fs::create_dir_all(destination.parent())?;
        let folder = tempfile::Builder::new().prefix(&prefix).tempdir_in(destination.parent())?;
        // A private folder stays private, also while its successor is written.
        if let Ok(older) = fs::metadata(&destination.resolved)
            && older.is_dir()
        {
            fs::set_permissions(folder.path(), older.permissions())?;
        }
        Ok(Self { destination, folder })
    }

    /// Where to write the new folder's files.
    pub fn path(&self) -> &Path {
        self.folder.path()
    }

    /// Puts the folder in place, after checking the destination again.
    ///
    /// Returns the user's own entries that were moved over from an older folder, relative to it.
    pub fn commit(self) -> Result<Vec<PathBuf>, Error> {
        let Self { destination, mut folder } = self;
        let (place, shown) = (&destination.resolved, &destination.shown);
        let failed = Error::io("save to", shown);

        let occupant = destination.occupant()?;
        if occupant == Occupant::Nothing {
            fs::rename(folder.path(), place).map_err(failed)?;
            folder.disable_cleanup(true);
            return Ok(Vec::new());
        }
        if occupant == Occupant::OlderFolder {
            let foreign = Entries::of(place, destination.kind).map_err(&failed)?.foreign;
            if let Some(entry) = foreign.iter().find(|entry| folder.path().join(entry).exists()) {
                let entry = entry.display();
                return Err(
                    destination.refuse(format!("your own {entry} would be overwritten; move it"))
                );
            }
            // Waiting for the disk pays only when a power cut could cost an older result.
            sync_tree(folder.path()).map_err(&failed)?;
        }

        // After the swap the staged path may hold the user's files, so nothing may remove it wholesale.
        let older = swap(folder.path(), place).map_err(failed)?;
        folder.disable_cleanup(true);
        clear_away(&older, place, destination.kind).map_err(|cause| Error::OlderFolderRemains {
            path: shown.clone(),
            older,
            cause,
        })
    }
}

/// The entries of a folder, relative to it, by who owns them.
#[derive(Default)]
struct Entries {
    owned_files: Vec<PathBuf>,
    /// Children come before their parents, and the folder itself is last.
    owned_folders: Vec<PathBuf>,
    foreign: Vec<PathBuf>,
}

impl Entries {
    fn of(root: &Path, kind: FolderKind) -> io::Result<Self> {
        let mut entries = Self::default();
        entries.visit(root, PathBuf::new(), kind)?;
        entries.foreign.sort();
        Ok(entries)
    }

    fn visit(&mut self, root: &Path, folder: PathBuf, kind: FolderKind) -> io::Result<()> {
        for entry in fs::read_dir(root.join(&folder))? {
            let entry = entry?;
            let relative = folder.join(entry.file_name());
            if !(kind.owns)(&relative) {
                self.foreign.push(relative);
            } else if entry.file_type()?.is_dir() {
                self.visit(root, relative, kind)?;
            } else {
                self.owned_files.push(relative);
            }
        }
        self.owned_folders.push(folder);
        Ok(())
    }
}

/// Moves the user's entries to the newer folder, then deletes the owned ones, one by one.
fn clear_away(older: &Path, newer: &Path, kind: FolderKind) -> io::Result<Vec<PathBuf>> {
    let entries = Entries::of(older, kind)?;
    for entry in &entries.foreign {
        let target = newer.join(entry);
        if target.exists() {
            return Err(io::ErrorKind::AlreadyExists.into());
        }
        fs::create_dir_all(target.parent().unwrap_or(newer))?;
        fs::rename(older.join(entry), target)?;
    }
    for file in &entries.owned_files {
        fs::remove_file(older.join(file))?;
    }
    for folder in &entries.owned_folders {
        fs::remove_dir(older.join(folder))?;
    }
    Ok(entries.foreign)
}

fn sync_tree(folder: &Path) -> io::Result<()> {
    for entry in fs::read_dir(folder)? {
        let entry = entry?;
        if entry.file_type()?.is_dir() {
            sync_tree(&entry.path())?;
        } else {
            File::options().write(true).open(entry.path())?.sync_all()?;
        }
    }
    // Only Unix can open a folder as a file.
    if cfg!(unix) {
        File::open(folder)?.sync_all()?;
    }
    Ok(())
}
