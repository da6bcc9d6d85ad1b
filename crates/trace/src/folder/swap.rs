//! Puts one folder in the place of another.

use std::path::{Path, PathBuf};
use std::{fs, io};

/// Moves `newer` to `place`, and returns where the folder that was there is now.
///
/// Linux and macOS exchange the two in one step, on the file systems that support it.
pub(super) fn swap(newer: &Path, place: &Path) -> io::Result<PathBuf> {
    #[cfg(any(target_os = "linux", target_vendor = "apple"))]
    {
        use rustix::fs::{CWD, RenameFlags, renameat_with};
        use rustix::io::Errno;

        match renameat_with(CWD, newer, CWD, place, RenameFlags::EXCHANGE) {
            Ok(()) => return Ok(newer.into()),
            Err(Errno::INVAL | Errno::NOSYS | Errno::NOTSUP) => {}
            Err(error) => return Err(error.into()),
        }
    }
    swap_in_two_steps(newer, place)
}

/// A kill between the steps leaves both folders whole, beside `place`.
fn swap_in_two_steps(newer: &Path, place: &Path) -> io::Result<PathBuf> {
    let older = newer.with_added_extension("older");
    fs::rename(place, &older)?;
    if let Err(error) = fs::rename(newer, place) {
        return Err(match fs::rename(&older, place) {
            Ok(()) => error,
            Err(_) => {
                io::Error::other(format!("{error}; the older folder is now {}", older.display()))
            }
        });
    }
    Ok(older)
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn two_steps_swap_or_put_the_older_folder_back() -> io::Result<()> {
        let root = tempfile::tempdir()?;
        let (newer, place) = (root.path().join("newer"), root.path().join("place"));
        fs::create_dir_all(place.join("old"))?;

        assert!(swap_in_two_steps(&newer, &place).is_err());
        assert!(place.join("old").exists());

        fs::create_dir_all(newer.join("new"))?;
        let older = swap_in_two_steps(&newer, &place)?;
        assert!(place.join("new").exists() && older.join("old").exists());
        Ok(())
    }
}
