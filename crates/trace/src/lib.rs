//! Traces as Arrow files that ArviZ can open, and files and folders that are replaced atomically.
//!
//! This crate knows nothing about models. It offers:
//!
//! - [`Group`], one ArviZ group in one Arrow IPC file. [`GroupWriter`] writes a large group a few
//!   draws at a time.
//! - [`Arrays`], a file of named flat arrays of any lengths.
//! - [`Place`], which lets those files be in memory.
//! - [`Destination`], which puts a new folder in place of an older one in a single step, and
//!   [`replace_file`], which does so for a file.
//!
//! A damaged file is an [`Error`]. Every size in a file is checked against the length of the file
//! before anything is allocated, and the values carry checksums.
//!
//! ```
//! use arboleda_trace::{Group, Header, Variable};
//!
//! # let folder = tempfile::tempdir()?;
//! let path = folder.path().join("posterior.arrow");
//! Group::new(Header::sampled(1, 2).coord("city", vec!["Lima", "Oslo"]).attr("seed", 42_u64))
//!     .with(Variable::scalar("sigma", vec![0.9, 1.1]))
//!     .with(Variable::array("mu", [("city", 2)], vec![19.0, 6.0, 20.0, 5.0]))
//!     .write(&path)?;
//!
//! let group = Group::read(&path)?;
//! assert_eq!(group.variables[0].values.as_slice(), Some(&[0.9, 1.1][..]));
//! # Ok::<(), Box<dyn std::error::Error>>(())
//! ```

mod arrays;
mod error;
mod file;
mod folder;
mod group;
mod ipc;
mod place;
mod values;

pub use arrays::Arrays;
pub use error::Error;
pub use file::replace_file;
pub use folder::{Destination, FolderKind, StagedFolder};
pub use group::{Attr, Group, GroupWriter, Header, Labels, Layout, Variable};
pub use place::{Files, Place};
pub use values::{Element, Values};
