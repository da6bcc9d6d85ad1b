//! What a folder holds, and whose it is.

use std::fs::{self, File};
use std::io;
use std::path::{Path, PathBuf};

/// The entries of a folder, relative to it, by who owns them.
#[derive(Default)]
pub(super) struct Entries {
    pub owned_files: Vec<PathBuf>,
    /// Children come before their parents, and the folder itself is last.
    pub owned_folders: Vec<PathBuf>,
    pub foreign: Vec<PathBuf>,
}

impl Entries {
    pub fn of(root: &Path, owns: fn(&Path) -> bool) -> io::Result<Self> {
        let mut entries = Self::default();
        entries.visit(root, PathBuf::new(), owns)?;
        entries.foreign.sort();
        Ok(entries)
    }

    /// Every entry, as owned.
    pub fn all(root: &Path) -> io::Result<Self> {
        Self::of(root, |_| true)
    }

    fn visit(&mut self, root: &Path, folder: PathBuf, owns: fn(&Path) -> bool) -> io::Result<()> {
        for entry in fs::read_dir(root.join(&folder))? {
            let entry = entry?;
            let relative = folder.join(entry.file_name());
            if !owns(&relative) {
                self.foreign.push(relative);
            } else if entry.file_type()?.is_dir() {
                self.visit(root, relative, owns)?;
            } else {
                self.owned_files.push(relative);
            }
        }
        self.owned_folders.push(folder);
        Ok(())
    }

    /// Makes the owned folders under another root.
    pub fn create_folders(&self, root: &Path) -> io::Result<()> {
        self.owned_folders.iter().try_for_each(|folder| fs::create_dir_all(root.join(folder)))
    }

    /// Waits until the owned entries under `root` are on the disk.
    pub fn sync(&self, root: &Path) -> io::Result<()> {
        for file in &self.owned_files {
            File::options().write(true).open(root.join(file))?.sync_all()?;
        }
        // Only Unix can open a folder as a file.
        let mut folders = self.owned_folders.iter().filter(|_| cfg!(unix));
        folders.try_for_each(|folder| File::open(root.join(folder))?.sync_all())
    }
}
