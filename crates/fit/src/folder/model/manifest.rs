//! `arboleda.json`, in format 2.

use super::{MANIFEST, damaged, format_1};
use crate::folder::{PRIOR, io_error};
use crate::record::{Annotations, ChainId, Notations, Record, Rows};
use crate::{Error, Result, Sampling};
use arboleda_model::Graph;
use arboleda_trace::Error as FileError;
use serde::{Deserialize, Serialize};
use std::fs;
use std::path::Path;

pub(super) const VERSION: u64 = 2;
/// The optional parts of the format that this version reads. Serde passes over a key that it does
/// not know, so a fit must name each part whose neglect would give wrong numbers.
const FEATURES: [&str; 0] = [];
const MAX_MEBIBYTES: u64 = 1024;

#[derive(Serialize, Deserialize)]
pub(in crate::folder) struct Manifest {
    pub version: u64,
    pub features: Vec<String>,
    pub written_by: String,
    pub prior: bool,
    pub settings: Sampling,
    pub max_draws: Option<usize>,
    pub extras: Extras,
    pub chains: Vec<StoredChain>,
    pub annotations: Annotations,
    pub notations: Notations,
    pub graph: Graph,
}

/// What is written for ArviZ on request only. Whatever rewrites a folder does the same again.
#[derive(Clone, Copy, Debug, Default, Serialize, Deserialize)]
pub(in crate::folder) struct Extras {
    pub keep_rows: bool,
    pub with_prior: bool,
}

#[derive(Serialize, Deserialize)]
pub(in crate::folder) struct StoredChain {
    #[serde(flatten)]
    pub id: ChainId,
    pub draws: usize,
    pub checkpoint: Option<StoredCheckpoint>,
}

#[derive(Clone, Copy, Serialize, Deserialize)]
pub(in crate::folder) struct StoredCheckpoint {
    pub bytes: usize,
    pub crc32: u32,
}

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

fn unreadable(path: &Path, error: serde_json::Error) -> FileError {
    match error.is_eof() {
        true => damaged(path, "it ends too early, so it may be truncated"),
        false => damaged(path, error),
    }
}

/// The bytes of a manifest whose format is known. A later format may change everything else in the
/// folder, so this is read first.
pub(super) fn read_json(path: &Path) -> Result<Vec<u8>> {
    let failed = io_error("read", path);
    if fs::metadata(path).map_err(&failed)?.len() > MAX_MEBIBYTES << 20 {
        return Err(damaged(path, format!("it is past the limit of {MAX_MEBIBYTES} MiB")).into());
    }
    let json = fs::read(path).map_err(failed)?;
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

impl Manifest {
    pub(super) fn new(record: &Record, rows: &[Rows<'_>], extras: Extras) -> Self {
        let stored =
            |bytes: &[u8]| StoredCheckpoint { bytes: bytes.len(), crc32: crc32fast::hash(bytes) };
        let chains = record.chains.iter().zip(rows).map(|(chain, rows)| StoredChain {
            id: chain.id,
            draws: rows.draws.len(),
            checkpoint: chain.checkpoint.as_deref().map(stored),
        });
        Self {
            version: VERSION,
            features: Vec::new(),
            written_by: concat!("arboleda ", env!("CARGO_PKG_VERSION")).into(),
            prior: record.is_prior,
            settings: record.settings.clone(),
            max_draws: record.max_draws,
            extras,
            chains: chains.collect(),
            annotations: record.annotations.clone(),
            notations: record.notations.clone(),
            graph: record.graph.clone(),
        }
    }

    /// The manifest of the fit in `folder`, from bytes in any format.
    pub(super) fn from_json(json: &[u8], folder: &Path) -> Result<Self> {
        let path = &folder.join(MANIFEST);
        let manifest = match parse::<Needs>(json, path)?.version {
            1 => format_1::migrate(json, folder.join(PRIOR).exists())
                .map_err(|error| unreadable(path, error))?,
            _ => parse::<Self>(json, path)?,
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

    /// The number of draws in all chains.
    pub fn draws(&self) -> usize {
        self.chains.iter().map(|chain| chain.draws).fold(0, usize::saturating_add)
    }

    pub fn is_interrupted(&self) -> bool {
        let whole = self.chains.iter().filter(|chain| chain.draws >= self.settings.draw_count());
        whole.count() < self.settings.chain_count() || self.max_draws.is_some()
    }
}
