//! Replaces a folder so that, whenever the process stops, the older or the newer one is whole.

mod destination;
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
    /// Whether the non-empty folder at this path is of this kind. No other is ever replaced.
    pub recognises: fn(&Path) -> bool,
    /// Whether an entry, given relative to the folder, is the caller's to delete. It is also asked
    /// about the entries of each subfolder that it owns. All others are moved to the new folder.
    pub owns: fn(&Path) -> bool,
}
