//! The new folder while it is written, and the step that puts it in place.

use std::fs;
use std::io::{self, ErrorKind};
use std::path::{Path, PathBuf};

use tempfile::TempDir;

use super::destination::{Occupant, name_beside};
use super::entries::Entries;
use super::refill::refill;
use super::swap::swap;
use super::{Destination, FolderKind};
use crate::Error;

/// A new folder beside its destination. Dropping it removes it and leaves the destination as it was.
///
/// A process that is killed leaves it behind, in plain sight, as `NAME.saving-XXXXXX`.
#[derive(Debug)]
#[must_use = "nothing is saved until `commit` is called"]
pub struct StagedFolder {
    destination: Destination,
    folder: TempDir,
}

impl Destination {
    /// Makes an empty folder beside the destination to write in, and any missing parents.
    pub fn stage(&self) -> Result<StagedFolder, Error> {
        StagedFolder::new(self.clone()).map_err(Error::io("save to", &self.shown))
    }
}

impl StagedFolder {
    fn new(destination: Destination) -> io::Result<Self> {
        let prefix = name_beside(&destination.resolved, "saving-");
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

    /// Puts the folder in place, after checking the destination again. An older folder is replaced
    /// only if it was there when the destination was first checked.
    ///
    /// Returns the user's own entries that were kept from an older folder, relative to it. If the
    /// folder cannot be put in place it is kept as `NAME.new`, and the error says so.
    pub fn commit(mut self) -> Result<Vec<PathBuf>, Error> {
        // It holds the result, and after a swap the user's files, so nothing may remove it wholesale.
        self.folder.disable_cleanup(true);
        let Destination { resolved: place, shown, kind, .. } = &self.destination;
        match self.put_in_place() {
            Ok(Placed::Moved) => Ok(Vec::new()),
            Ok(Placed::Swapped { older }) => clear_away(&older, place, *kind)
                .map_err(|cause| Error::OlderFolderRemains { path: shown.clone(), older, cause }),
            Ok(Placed::Copied { foreign }) => {
                self.folder.disable_cleanup(false);
                Ok(foreign)
            }
            Err(cause) => {
                let free = Destination::free_path_beside(place, "new");
                let kept = fs::rename(self.path(), &free).map_or(self.path().into(), |()| free);
                Err(Error::KeptElsewhere { kept, cause: cause.into() })
            }
        }
    }

    fn put_in_place(&self) -> Result<Placed, Error> {
        let (destination, newer) = (&self.destination, self.path());
        let (place, failed) = (&destination.resolved, Error::io("save to", &destination.shown));
        match destination.occupant()? {
            Occupant::Nothing => {
                return fs::rename(newer, place).map(|()| Placed::Moved).map_err(failed);
            }
            Occupant::EmptyFolder => {}
            Occupant::OlderFolder if !destination.occupied => {
                let kind = destination.kind.name;
                return Err(destination.refuse(format!("{kind} was saved there meanwhile")));
            }
            Occupant::OlderFolder => {
                let foreign = Entries::of(place, destination.kind.owns).map_err(&failed)?.foreign;
                if let Some(entry) = foreign.iter().find(|entry| newer.join(entry).exists()) {
                    let entry = entry.display();
                    return Err(destination
                        .refuse(format!("your own {entry} would be overwritten; move it")));
                }
                // Waiting for the disk pays only when a power cut could cost an older result.
                Entries::all(newer).and_then(|entries| entries.sync(newer)).map_err(&failed)?;
            }
        }
        match swap(newer, place) {
            Err(e) if matches!(e.kind(), ErrorKind::CrossesDevices | ErrorKind::ResourceBusy) => {
                refill(newer, place, destination.kind).map(|foreign| Placed::Copied { foreign })
            }
            swapped => swapped.map(|older| Placed::Swapped { older }),
        }
        .map_err(failed)
    }
}

/// How a staged folder got to its destination.
enum Placed {
    /// Nothing was there.
    Moved,
    /// The folder that was there is now at `older`.
    Swapped { older: PathBuf },
    /// Its files were copied into the folder that is there, beside the user's own.
    Copied { foreign: Vec<PathBuf> },
}

/// Moves the user's entries to the newer folder, then deletes the owned ones, one by one.
fn clear_away(older: &Path, newer: &Path, kind: FolderKind) -> io::Result<Vec<PathBuf>> {
    let entries = Entries::of(older, kind.owns)?;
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
