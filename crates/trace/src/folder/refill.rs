//! Replaces the contents of a folder that cannot itself be renamed: a mount point (`EBUSY`), or a
//! folder in a lower layer of an overlay, such as a container's image (`EXDEV`).

use std::path::{Path, PathBuf};
use std::{fs, io};

use super::FolderKind;
use super::entries::Entries;

/// Puts copies of the files of `newer` in `place`, and returns the user's entries, which stay.
///
/// This takes several steps, and `newer` is whole throughout. The older files go only once the
/// copies are on the disk. The marker goes first and comes last, so that a folder with some files
/// missing is never taken for a whole one.
pub(super) fn refill(newer: &Path, place: &Path, kind: FolderKind) -> io::Result<Vec<PathBuf>> {
    let (mut old, mut new) = (Entries::of(place, kind.owns)?, Entries::all(newer)?);
    old.owned_files.sort_by_key(|file| file != kind.marker);
    new.owned_files.sort_by_key(|file| file == kind.marker);

    let copies = tempfile::Builder::new().prefix("saving-").tempdir_in(place)?;
    new.create_folders(copies.path())?;
    for file in &new.owned_files {
        fs::copy(newer.join(file), copies.path().join(file))?;
    }
    new.sync(copies.path())?;

    new.create_folders(place)?;
    for file in &old.owned_files {
        fs::remove_file(place.join(file))?;
    }
    for file in &new.owned_files {
        fs::rename(copies.path().join(file), place.join(file))?;
    }
    Ok(old.foreign)
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn the_owned_files_are_replaced_and_the_others_stay() -> io::Result<()> {
        let kind = FolderKind {
            name: "a fit",
            marker: "model/graph",
            owns: |entry| !entry.ends_with("mine"),
        };
        let root = tempfile::tempdir()?;
        let (newer, place) = (root.path().join("newer"), root.path().join("place"));
        let files = [
            (&newer, &["model/graph", "draws"][..], "new"),
            (&place, &["model/graph", "model/mine", "report"], "old"),
        ];
        for (folder, names, text) in files {
            fs::create_dir_all(folder.join("model"))?;
            names.iter().try_for_each(|name| fs::write(folder.join(name), text))?;
        }

        assert_eq!(refill(&newer, &place, kind)?, [Path::new("model/mine")]);
        assert_eq!(Entries::all(&place)?.owned_files.len(), 3);
        for (file, text) in [("model/graph", "new"), ("draws", "new"), ("model/mine", "old")] {
            assert_eq!(fs::read_to_string(place.join(file))?, text);
        }
        Ok(())
    }
}
