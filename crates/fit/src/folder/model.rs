//! The folder `model/`, in format 1: the graph, its data, the settings and the draws.

use super::{GROUPS, io_error, stats};
use crate::fit::{Chains, Origin};
use crate::{Error, Fit, Result, Sampling};
use arboleda_model::{Graph, PackedDraws};
use arboleda_trace::{Arrays, Error as FileError, Group};
use serde::{Deserialize, Serialize};
use std::collections::BTreeMap;
use std::fs;
use std::path::Path;

const VERSION: u64 = 1;
const FOLDER: &str = "model";
/// Its name is what marks a folder as a fit, in every format.
pub(super) const MANIFEST: &str = "model/arboleda.json";
const DATA: &str = "model/data.arrow";
const DRAWS: &str = "model/draws.arrow";
pub(super) const ENTRIES: [&str; 4] = [FOLDER, MANIFEST, DATA, DRAWS];
/// The array in [`DRAWS`] with the CRC-32 of the manifest's bytes. It is there because nothing in
/// the manifest can then turn the check off. The first release did not write it.
const MANIFEST_CHECKSUM: &str = "manifest_crc32";
const MAX_MANIFEST_MEBIBYTES: u64 = 1024;

#[derive(Serialize, Deserialize)]
struct Manifest {
    version: u64,
    written_by: String,
    prior: bool,
    chains: usize,
    draws: usize,
    settings: Sampling,
    annotations: BTreeMap<String, serde_json::Value>,
    graph: Graph,
}

/// The number of draws of the fit in `folder`, if it is known to have been interrupted.
pub(super) fn interrupted_draws(folder: &Path) -> Option<usize> {
    let path = folder.join(MANIFEST);
    let Manifest { chains, draws, settings, .. } =
        Manifest::from_json(&read_json(&path).ok()?, &path).ok()?;
    Some(chains * draws).filter(|&count| count < settings.chain_count() * settings.draw_count())
}

pub(super) fn write(folder: &Path, fit: &Fit) -> Result<()> {
    let manifest = Manifest {
        version: VERSION,
        written_by: concat!("arboleda ", env!("CARGO_PKG_VERSION")).into(),
        prior: fit.is_prior(),
        chains: fit.chains(),
        draws: fit.draws_per_chain(),
        settings: fit.settings().clone(),
        annotations: fit.annotations.clone(),
        graph: fit.graph().clone(),
    };
    let json = serde_json::to_vec(&manifest).expect("every key in a manifest is text");
    let path = folder.join(MANIFEST);
    fs::create_dir(folder.join(FOLDER))
        .and_then(|()| fs::write(&path, &json))
        .map_err(io_error("write", &path))?;

    let inputs = fit.graph().inputs().iter().enumerate();
    let data = inputs.fold(Arrays::new(), |data, (id, input)| {
        data.with(id.to_string(), input.values().to_vec())
    });
    data.write(folder.join(DATA))?;

    let packed = PackedDraws::pack(fit.raw_draws());
    let draws = Arrays::new()
        .with(MANIFEST_CHECKSUM, vec![crc32fast::hash(&json)])
        .with("parameters", packed.parameters)
        .with("nodes", packed.nodes)
        .with("leaves", packed.leaves)
        .with("leaf_sd", packed.leaf_sd)
        .with("split_probabilities", packed.split_probabilities);
    let stats = if fit.is_prior() { Vec::new() } else { stats::columns(fit.stats()) };
    let draws = stats.into_iter().fold(draws, |draws, (name, values)| draws.with(name, values));
    Ok(draws.write(folder.join(DRAWS))?)
}

fn damaged(path: &Path, reason: impl ToString) -> FileError {
    FileError::Damaged { path: path.into(), reason: reason.to_string() }
}

fn parse<'j, T: Deserialize<'j>>(json: &'j [u8], path: &Path) -> Result<T, FileError> {
    serde_json::from_slice(json).map_err(|error| match error.is_eof() {
        true => damaged(path, "it ends too early, so it may be truncated"),
        false => damaged(path, error),
    })
}

/// The bytes of a manifest whose format is known. A later format may change everything else in the
/// folder, so this is read first.
fn read_json(path: &Path) -> Result<Vec<u8>, FileError> {
    #[derive(Deserialize)]
    struct Versioned {
        version: u64,
    }

    let failed = io_error("read", path);
    if fs::metadata(path).map_err(&failed)?.len() > MAX_MANIFEST_MEBIBYTES << 20 {
        return Err(damaged(path, format!("it is past the limit of {MAX_MANIFEST_MEBIBYTES} MiB")));
    }
    let json = fs::read(path).map_err(failed)?;
    match parse::<Versioned>(&json, path)?.version {
        VERSION => Ok(json),
        0 => Err(damaged(path, "there is no format 0")),
        found => Err(FileError::NewerVersion { path: path.into(), found, supported: VERSION }),
    }
}

impl Manifest {
    fn from_json(json: &[u8], path: &Path) -> Result<Self, FileError> {
        let manifest: Self = parse(json, path)?;
        let Self { chains, draws, settings, .. } = &manifest;
        settings.check().map_err(|error| damaged(path, error))?;
        if !(1..=settings.chain_count()).contains(chains)
            || !(1..=settings.draw_count()).contains(draws)
        {
            return Err(damaged(
                path,
                format!("{chains} chains of {draws} draws do not go with its settings"),
            ));
        }
        Ok(manifest)
    }
}

impl Fit {
    /// Reads a folder that [`save`](Self::save) wrote. The fit gives the same values as the one that
    /// was saved, draw for draw.
    ///
    /// A changed, truncated or inconsistent file is an error, and so is a format of a later version.
    pub fn load(folder: impl AsRef<Path>) -> Result<Self> {
        let folder = folder.as_ref();
        check_is_fit(folder)?;
        let (manifest_path, draws_path) = (folder.join(MANIFEST), folder.join(DRAWS));
        let json = read_json(&manifest_path)?;
        let mut arrays = Arrays::read(&draws_path)?;
        if arrays.take::<u32>(MANIFEST_CHECKSUM).is_ok_and(|sum| sum != [crc32fast::hash(&json)]) {
            return Err(damaged(&manifest_path, "it does not match its checksum").into());
        }
        let manifest = Manifest::from_json(&json, &manifest_path)?;
        // They are not needed here, but whoever has a damaged copy should learn of it.
        for group in GROUPS.iter().map(|file| folder.join(file)).filter(|path| path.is_file()) {
            Group::check(group)?;
        }

        let mut data = Arrays::read(folder.join(DATA))?;
        let inputs = (0..manifest.graph.inputs().len()).map(|id| data.take(&id.to_string()));
        let inputs = inputs.collect::<Result<_, _>>()?;
        let graph =
            manifest.graph.restore(inputs).map_err(|error| inconsistent(&manifest_path, error))?;

        let packed = PackedDraws {
            parameters: arrays.take("parameters")?,
            nodes: arrays.take("nodes")?,
            leaves: arrays.take("leaves")?,
            leaf_sd: arrays.take("leaf_sd")?,
            split_probabilities: arrays.take("split_probabilities")?,
        };
        let count = manifest.chains * manifest.draws;
        let draws =
            packed.unpack(&graph, count).map_err(|error| inconsistent(&draws_path, error))?;
        let origin = match manifest.prior {
            true => Origin::Prior,
            false => Origin::Posterior(stats::take(&mut arrays, &draws_path, count)?),
        };
        let chains = Chains::new(draws, manifest.chains, &manifest.settings)?;
        let mut fit = Self::new(graph, chains, manifest.settings, origin);
        fit.annotations = manifest.annotations;
        Ok(fit)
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
