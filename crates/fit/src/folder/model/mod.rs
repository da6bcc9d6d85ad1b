//! The folder `model/`: the graph, its data, the draws and the checkpoints of the chains.

mod format_1;
mod manifest;
mod versions;

pub(super) use manifest::{Extras, MANIFEST};

use super::{GROUPS, io_error, stats};
use crate::record::{ChainRecord, Record, Rows};
use crate::{Error, Fit, Result};
use arboleda_model::PackedDraws;
use arboleda_trace::{Arrays, Error as FileError, Group, Place};
use manifest::{Manifest, StoredChain};
use std::fs;
use std::io::{ErrorKind, Write};
use std::path::{Path, PathBuf};
use std::sync::Arc;
use versions::{damaged, parse_manifest, read_json};

const FOLDER: &str = "model";
const DATA: &str = "model/data.arrow";
const DRAWS: &str = "model/draws.arrow";
const CHECKPOINTS: &str = "model/checkpoints.bin";
/// Each before the folder that it is in.
pub(super) const ENTRIES: [&str; 5] = [MANIFEST, DATA, DRAWS, CHECKPOINTS, FOLDER];
/// In [`FOLDER`], the folder of a fit that is this one, some way into an extension.
const EXTENSION: &str = "extension";
/// The array in [`DRAWS`] with the CRC-32 of the manifest's bytes. It is there because nothing in
/// the manifest can then turn the check off. The first release did not write it.
const MANIFEST_CHECKSUM: &str = "manifest_crc32";

/// Where a run that extends the fit in `folder` keeps its checkpoints.
pub(super) fn extension(folder: &Path) -> PathBuf {
    folder.join(FOLDER).join(EXTENSION)
}

/// Whether an entry of a fit's folder is of its [`extension`], or of one that a kill left half written.
pub(super) fn is_of_extension(entry: &Path) -> bool {
    let name = entry.strip_prefix(FOLDER).ok().and_then(|rest| rest.iter().next()?.to_str());
    name.and_then(|name| name.strip_prefix(EXTENSION))
        .is_some_and(|rest| rest.is_empty() || rest.starts_with(".saving-"))
}

/// What changes whenever another fit is saved in `folder`. It is `None` if there is no fit.
pub(super) fn fingerprint(folder: &Path) -> Option<u32> {
    read_json(&folder.join(MANIFEST).into()).ok().map(|json| crc32fast::hash(&json))
}

pub(super) fn read_manifest(folder: &Path) -> Result<Manifest> {
    check_is_fit(folder)?;
    parse_manifest(&read_json(&folder.join(MANIFEST).into())?, folder)
}

/// Writes `record`, with `rows` as the draws of its chains.
pub(super) fn write(
    folder: &Place,
    record: &Record,
    rows: &[Rows<'_>],
    extras: Extras,
) -> Result<()> {
    let json = serde_json::to_vec(&Manifest::new(record, rows, extras));
    let (json, manifest) = (json.expect("every key in a manifest is text"), folder.join(MANIFEST));
    (folder.join(FOLDER).create_dir())
        .and_then(|()| manifest.create()?.write_all(&json))
        .map_err(io_error("write", manifest.path()))?;

    let arrays = record.graph.arrays().enumerate();
    let data =
        arrays.fold(Arrays::new(), |data, (id, array)| data.with(id.to_string(), array.to_vec()));
    data.write(folder.join(DATA))?;

    let packed = PackedDraws::pack(rows.iter().flat_map(|chain| &chain.draws).copied());
    let draws = Arrays::new()
        .with(MANIFEST_CHECKSUM, vec![crc32fast::hash(&json)])
        .with("parameters", packed.parameters)
        .with("nodes", packed.nodes)
        .with("leaves", packed.leaves)
        .with("leaf_sd", packed.leaf_sd)
        .with("split_probabilities", packed.split_probabilities)
        .with("beta", packed.beta)
        .with("concentration", packed.concentration);
    let stats = Vec::from_iter(rows.iter().flat_map(|chain| &chain.stats).copied());
    let draws = if record.is_prior { draws } else { stats::put(draws, &stats) };
    draws.write(folder.join(DRAWS))?;
    Ok(write_checkpoints(&folder.join(CHECKPOINTS), &record.chains)?)
}

fn write_checkpoints(place: &Place, chains: &[ChainRecord]) -> Result<(), FileError> {
    let checkpoints = Vec::from_iter(chains.iter().filter_map(|chain| chain.checkpoint.as_ref()));
    if checkpoints.is_empty() {
        return Ok(());
    }
    place
        .create()
        .and_then(|mut file| checkpoints.iter().try_for_each(|bytes| file.write_all(bytes)))
        .map_err(io_error("write", place.path()))
}

/// The checkpoint of each chain. They can be large, so a fit does without them if they are deleted.
fn read_checkpoints(
    place: &Place,
    chains: &[StoredChain],
) -> Result<Vec<Option<Arc<[u8]>>>, FileError> {
    let path = place.path();
    let all = match place.read() {
        Err(error) if error.kind() == ErrorKind::NotFound => return Ok(vec![None; chains.len()]),
        read => read.map_err(io_error("read", path))?,
    };
    let fault = "it does not match its checksum, so it may be truncated; \
        if you delete it the fit opens, but cannot be extended";
    let mut rest = &all[..];
    let mut take = |stored: manifest::StoredCheckpoint| match rest.split_off(..stored.bytes) {
        Some(bytes) if crc32fast::hash(bytes) == stored.crc32 => Ok(bytes.into()),
        _ => Err(damaged(path, fault)),
    };
    chains.iter().map(|chain| chain.checkpoint.map(&mut take).transpose()).collect()
}

pub(super) fn read(folder: &Path) -> Result<Record> {
    check_is_fit(folder)?;
    let record = read_from(&folder.into())?;
    // They are not needed here, but whoever has a damaged copy should learn of it.
    for group in GROUPS.iter().map(|file| folder.join(file)).filter(|path| path.is_file()) {
        Group::check(group)?;
    }
    Ok(record)
}

pub(super) fn read_from(folder: &Place) -> Result<Record> {
    let [manifest_path, draws_path] = [MANIFEST, DRAWS].map(|file| folder.path().join(file));
    let json = read_json(&folder.join(MANIFEST))?;
    let mut arrays = Arrays::read(folder.join(DRAWS))?;
    if arrays.take::<u32>(MANIFEST_CHECKSUM).is_ok_and(|sum| sum != [crc32fast::hash(&json)]) {
        return Err(damaged(&manifest_path, "it does not match its checksum").into());
    }
    let manifest = parse_manifest(&json, folder.path())?;
    let count = manifest.draws();
    let Manifest { graph, settings, prior, max_draws, annotations, notations, chains, .. } =
        manifest;

    let mut data = Arrays::read(folder.join(DATA))?;
    let inputs = (0..graph.arrays().count()).map(|id| data.take(&id.to_string()));
    let inputs = inputs.collect::<Result<_, _>>()?;
    let graph = graph.restore(inputs).map_err(|error| inconsistent(&manifest_path, error))?;

    let packed = PackedDraws {
        parameters: arrays.take("parameters")?,
        nodes: arrays.take("nodes")?,
        leaves: arrays.take("leaves")?,
        leaf_sd: arrays.take("leaf_sd")?,
        split_probabilities: arrays.take("split_probabilities")?,
        // Format 1 lacks them, and unpacking notices if they were needed.
        beta: arrays.take("beta").unwrap_or_default(),
        concentration: arrays.take("concentration").unwrap_or_default(),
    };
    let draws = packed.unpack(&graph, count).map_err(|error| inconsistent(&draws_path, error))?;
    let stats = if prior { Vec::new() } else { stats::take(&mut arrays, &draws_path, &draws)? };
    let checkpoints = read_checkpoints(&folder.join(CHECKPOINTS), &chains)?;

    let (mut draws, mut stats) = (draws.into_iter(), stats.into_iter());
    let chain = |(stored, checkpoint): (&StoredChain, _)| ChainRecord {
        id: stored.id,
        draws: draws.by_ref().take(stored.draws).collect(),
        stats: stats.by_ref().take(stored.draws).collect(),
        checkpoint,
    };
    let chains = chains.iter().zip(checkpoints).map(chain).collect();
    Ok(Record { graph, settings, is_prior: prior, max_draws, annotations, notations, chains })
}

impl Fit {
    /// Reads a folder that [`save`](Self::save) wrote, in this version of arboleda or an earlier
    /// one. The fit gives the same values as the one that was saved, draw for draw.
    ///
    /// A changed, truncated or inconsistent file is an error, and so is a format of a later version.
    pub fn load(folder: impl AsRef<Path>) -> Result<Self> {
        let record = read(folder.as_ref())?;
        match record.common_length() {
            Some(_) => Self::new(record),
            None => Err(Error::StillTuning { path: folder.as_ref().into() }),
        }
    }
}

fn inconsistent(path: &Path, error: arboleda_model::Error) -> FileError {
    match error {
        arboleda_model::Error::Damaged { problem } => damaged(path, problem),
        other => damaged(path, other),
    }
}

fn check_is_fit(folder: &Path) -> Result<()> {
    let reason = match fs::metadata(folder).map_err(io_error("read", folder))? {
        _ if folder.join(MANIFEST).is_file() => return Ok(()),
        metadata if metadata.is_dir() => "it has no model/arboleda.json",
        _ => "it is a file, and a fit is a folder",
    };
    Err(Error::NotAFit { path: folder.into(), reason })
}
