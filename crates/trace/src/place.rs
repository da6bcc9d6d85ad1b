//! Where a file is: on disk, or in a folder that exists only in memory.

use std::collections::BTreeMap;
use std::fs::{self, File};
use std::io::{self, Cursor, ErrorKind, Read, Seek, Write};
use std::path::{Path, PathBuf};
use std::sync::{Arc, Mutex, MutexGuard, PoisonError};

/// The contents of a folder, by the path of each file within it.
pub type Files = BTreeMap<String, Vec<u8>>;

/// A file or a folder. A path converts to one on disk.
#[derive(Clone, Debug)]
pub struct Place {
    path: PathBuf,
    memory: Option<Arc<Mutex<Files>>>,
}

/// An open file.
pub trait Source: Read + Seek {}

impl<T: Read + Seek> Source for T {}

impl<P: AsRef<Path>> From<P> for Place {
    fn from(path: P) -> Self {
        Self { path: path.as_ref().into(), memory: None }
    }
}

impl Place {
    /// A folder in memory that starts with these files.
    pub fn in_memory(files: Files) -> Self {
        Self { path: PathBuf::new(), memory: Some(Arc::new(Mutex::new(files))) }
    }

    /// What a folder in memory holds.
    pub fn into_files(self) -> Files {
        self.files().map(|mut files| std::mem::take(&mut *files)).unwrap_or_default()
    }

    /// Its path; in memory, that within the folder.
    pub fn path(&self) -> &Path {
        &self.path
    }

    /// An entry of this folder.
    #[must_use]
    pub fn join(&self, name: &str) -> Self {
        Self { path: self.path.join(name), memory: self.memory.clone() }
    }

    /// Makes it a folder.
    pub fn create_dir(&self) -> io::Result<()> {
        if self.memory.is_some() { Ok(()) } else { fs::create_dir(&self.path) }
    }

    /// Makes it an empty file.
    pub fn create(&self) -> io::Result<Box<dyn Write + Send>> {
        let Some(mut files) = self.files() else { return Ok(Box::new(File::create(&self.path)?)) };
        files.insert(self.key(), Vec::new());
        Ok(Box::new(Appender(self.clone())))
    }

    /// The file, and its length.
    pub fn open(&self) -> io::Result<(Box<dyn Source>, u64)> {
        let Some(files) = self.files() else {
            let file = File::open(&self.path)?;
            let len = file.metadata()?.len();
            return Ok((Box::new(file), len));
        };
        let bytes = files.get(&self.key()).ok_or(ErrorKind::NotFound)?;
        Ok((Box::new(Cursor::new(bytes.clone())), bytes.len() as u64))
    }

    /// The whole file.
    pub fn read(&self) -> io::Result<Vec<u8>> {
        match self.files() {
            Some(files) => Ok(files.get(&self.key()).ok_or(ErrorKind::NotFound)?.clone()),
            None => fs::read(&self.path),
        }
    }

    fn files(&self) -> Option<MutexGuard<'_, Files>> {
        Some(self.memory.as_ref()?.lock().unwrap_or_else(PoisonError::into_inner))
    }

    fn key(&self) -> String {
        self.path.to_string_lossy().into()
    }
}

/// A file in memory that is being written.
struct Appender(Place);

impl Write for Appender {
    fn write(&mut self, bytes: &[u8]) -> io::Result<usize> {
        let mut files = self.0.files().ok_or(ErrorKind::NotFound)?;
        files.entry(self.0.key()).or_default().write(bytes)
    }

    fn flush(&mut self) -> io::Result<()> {
        Ok(())
    }
}
