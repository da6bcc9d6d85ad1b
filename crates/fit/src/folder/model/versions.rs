//! Reads a manifest of any format that this version knows, and refuses the others.

use super::format_1;
use super::manifest::{FEATURES, MANIFEST, Manifest, VERSION};
use crate::folder::{PRIOR, io_error};
use crate::{Error, Result};
use arboleda_trace::{Error as FileError, Place};
use serde::Deserialize;
use std::io::Read;
use std::path::Path;

const MAX_MEBIBYTES: u64 = 1024;

/// All that every format has in common.
#[derive(Deserialize)]
struct Needs {
    version: u64,
    #[serde(default)]
    features: Vec<String>,
}

fn parse<'j, T: Deserialize<'j>>(json: &'j [u8], path: &Path) -> Result<T, FileError> {
    serde_json::from_slice(json).map_err(|error| unreadable(path, error))
}

pub(super) fn damaged(path: &Path, reason: impl ToString) -> FileError {
    FileError::Damaged { path: path.into(), reason: reason.to_string() }
}

fn unreadable(path: &Path, error: serde_json::Error) -> FileError {
    match error.is_eof() {
        true => damaged(path, "it ends too early, so it may be truncated"),
        false => damaged(path, error),
    }
}

/// The bytes of a manifest whose format is known. A later format may change everything else in the
/// folder, so this is read first.
pub(super) fn read_json(place: &Place) -> Result<Vec<u8>> {
    let (path, mut json) = (place.path(), Vec::new());
    let failed = io_error("read", path);
    let (mut file, len) = place.open().map_err(&failed)?;
    if len > MAX_MEBIBYTES << 20 {
        return Err(damaged(path, format!("it is past the limit of {MAX_MEBIBYTES} MiB")).into());
    }
    file.read_to_end(&mut json).map_err(failed)?;
    let Needs { version, features } = parse(&json, path)?;
    let unknown = features.into_iter().find(|feature| !FEATURES.contains(&feature.as_str()));
    match (version, unknown) {
        (0, _) => Err(damaged(path, "there is no format 0").into()),
        (..=VERSION, None) => Ok(json),
        (..=VERSION, Some(feature)) => Err(Error::UnknownFeature { path: path.into(), feature }),
        (found, _) => {
            Err(FileError::NewerVersion { path: path.into(), found, supported: VERSION }.into())
        }
    }
}

/// The manifest of the fit in `folder`, from bytes in any format.
pub(super) fn parse_manifest(json: &[u8], folder: &Path) -> Result<Manifest> {
    let path = &folder.join(MANIFEST);
    let manifest = match parse::<Needs>(json, path)?.version {
        1 => format_1::migrate(json, folder.join(PRIOR).exists())
            .map_err(|error| unreadable(path, error))?,
        _ => parse::<Manifest>(json, path)?,
    };
    manifest.settings.check().map_err(|error| damaged(path, error))?;
    let chains = &manifest.chains;
    let is_ordered =
        chains.is_sorted_by(|a, b| (a.id.seed, a.id.number) < (b.id.seed, b.id.number));
    if !is_ordered || !(1..=manifest.settings.chain_count()).contains(&chains.len()) {
        return Err(damaged(path, "its chains do not go with its settings").into());
    }
    Ok(manifest)
}
