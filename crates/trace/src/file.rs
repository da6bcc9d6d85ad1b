//! Replaces a file so that, whenever the process stops, the older or the newer one is whole.

use std::fs::{self, File};
use std::io::{self, ErrorKind, Write};
use std::iter::successors;
use std::path::{Path, PathBuf};

/// The most symbolic links that Linux follows in one path.
const MAX_LINKS: usize = 40;

/// Like [`fs::write`], but an older file stays whole until the new one takes its place.
///
/// The new file has the older one's permissions, and a symbolic link stays a link to it. What no
/// other file can take the place of is written directly: a pipe, a device such as `/dev/stdout`, a
/// file that is a mount point, or one in a folder that cannot be written.
pub fn replace_file(path: &Path, contents: &[u8]) -> io::Result<()> {
    let Some(target) = replaceable_target(path) else {
        return fs::write(path, contents);
    };
    match write_and_rename(&target, contents) {
        Err(error) if is_fixed_in_place(&error) => fs::write(path, contents),
        outcome => outcome,
    }
}

fn is_fixed_in_place(error: &io::Error) -> bool {
    use ErrorKind::{PermissionDenied, ReadOnlyFilesystem, ResourceBusy};
    matches!(error.kind(), PermissionDenied | ReadOnlyFilesystem | ResourceBusy)
}

/// Where the links at `path` lead, if that is a writable regular file or nothing yet.
fn replaceable_target(path: &Path) -> Option<PathBuf> {
    let follow = |link: &PathBuf| Some(link.with_file_name(fs::read_link(link).ok()?));
    let steps: Vec<_> = successors(Some(path.to_owned()), follow).take(MAX_LINKS).collect();
    // These name an open file, whose holder would not see a new one.
    let is_descriptor = |step: &PathBuf| step.starts_with("/proc") || step.starts_with("/dev/fd");
    let is_replaceable = match fs::metadata(path) {
        Ok(older) => older.is_file() && !older.permissions().readonly(),
        Err(error) => error.kind() == ErrorKind::NotFound,
    };
    steps.last().filter(|_| is_replaceable && !steps.iter().any(is_descriptor)).cloned()
}

fn write_and_rename(target: &Path, contents: &[u8]) -> io::Result<()> {
    // Made like any other file, so that the umask decides who may read it.
    let mut newer = tempfile::Builder::new()
        .prefix(".saving-")
        .make_in(target.with_file_name(""), |path| File::create_new(path))?;
    if let Ok(older) = fs::metadata(target) {
        newer.as_file().set_permissions(older.permissions())?;
    }
    newer.as_file_mut().write_all(contents)?;
    newer.as_file().sync_all()?;
    Ok(newer.persist(target).map(drop)?)
}
