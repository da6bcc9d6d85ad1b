//! Replaces a folder so that, whenever the process stops, the older or the newer one is whole.

mod destination;
mod entries;
mod refill;
mod staged;
mod swap;

use std::path::Path;

pub use destination::Destination;
pub use staged::StagedFolder;

/// How to tell the caller's folders and files from everyone else's.
#[derive(Clone, Copy, Debug)]
pub struct FolderKind {
    /// What such a folder is called in messages, such as "a fit".
    pub name: &'static str,
    /// The file, relative to a folder, that marks it as of this kind. A folder that lacks it is
    /// replaced only if it is empty.
    pub marker: &'static str,
    /// Whether an entry, given relative to the folder, is the caller's to delete. It is also asked
    /// about the entries of each subfolder that it owns. All others are moved to the new folder.
    pub owns: fn(&Path) -> bool,
}
