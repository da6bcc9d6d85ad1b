//! The folder `model/`, in format 1: the graph, its data, the settings and the draws.

use super::{GROUPS, io_error, stats};
use crate::fit::{Chains, Origin};
use crate::{Error, Fit, Result, Sampling};
use arboleda_model::{Graph, PackedDraws};
use arboleda_trace::{Arrays, Error as FileError, GroupReader};
use serde::{Deserialize, Serialize};
use std::collections::BTreeMap;
use std::fs::{self, File};
use std::io::Read;
use std::path::Path;

const VERSION: u64 = 1;
const FOLDER: &str = "model";
/// Its name is what marks a folder as a fit, in every format.
const MANIFEST: &str = "model/arboleda.json";
const DATA: &str = "model/data.arrow";
const DRAWS: &str = "model/draws.arrow";
pub(super) const ENTRIES: [&str; 4] = [FOLDER, MANIFEST, DATA, DRAWS];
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

pub(super) fn is_fit(folder: &Path) -> bool {
    folder.join(MANIFEST).is_file()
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
        .and_then(|()| fs::write(&path, json))
        .map_err(io_error("write", &path))?;

    let inputs = fit.graph().inputs().iter().enumerate();
    let data = inputs.fold(Arrays::new(), |data, (id, input)| {
        data.with(id.to_string(), input.values().to_vec())
    });
    data.write(folder.join(DATA))?;

    let packed = PackedDraws::pack(fit.raw_draws());
    let draws = Arrays::new()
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

impl Manifest {
    fn read(path: &Path) -> Result<Self, FileError> {
        /// A later format may change everything else, so the version is read first.
        #[derive(Deserialize)]
        struct Versioned {
            version: u64,
        }

        let failed = io_error("read", path);
        let (mut file, mut json) = (File::open(path).map_err(&failed)?, Vec::new());
        if file.metadata().map_err(&failed)?.len() > MAX_MANIFEST_MEBIBYTES << 20 {
            return Err(damaged(
                path,
                format!("it is past the limit of {MAX_MANIFEST_MEBIBYTES} MiB"),
            ));
        }
        file.read_to_end(&mut json).map_err(&failed)?;
        let unreadable = |error: serde_json::Error| match error.is_eof() {
            true => damaged(path, "it ends too early, so it may be truncated"),
            false => damaged(path, error),
        };
        match serde_json::from_slice(&json).map_err(unreadable)? {
            Versioned { version: VERSION } => {}
            Versioned { version: 0 } => return Err(damaged(path, "there is no format 0")),
            Versioned { version } => {
                return Err(FileError::NewerVersion {
                    path: path.into(),
                    found: version,
                    supported: VERSION,
                });
            }
        }
        let manifest: Self = serde_json::from_slice(&json).map_err(unreadable)?;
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
    /// A truncated or inconsistent file is an error, and so is a format of a later version.
    pub fn load(folder: impl AsRef<Path>) -> Result<Self> {
        let folder = folder.as_ref();
        check_is_fit(folder)?;
        let (manifest_path, draws_path) = (folder.join(MANIFEST), folder.join(DRAWS));
        let manifest = Manifest::read(&manifest_path)?;
        // They are not needed here, but whoever has a damaged copy should learn of it.
        for group in GROUPS.iter().map(|file| folder.join(file)).filter(|path| path.is_file()) {
            GroupReader::open(group)?;
        }

        let mut data = Arrays::read(folder.join(DATA))?;
        let inputs = (0..manifest.graph.inputs().len()).map(|id| data.take(&id.to_string()));
        let inputs = inputs.collect::<Result<_, _>>()?;
        let graph =
            manifest.graph.restore(inputs).map_err(|error| inconsistent(&manifest_path, error))?;

        let mut arrays = Arrays::read(&draws_path)?;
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
        _ if is_fit(folder) => return Ok(()),
        metadata if metadata.is_dir() => "it has no model/arboleda.json",
        _ => "it is a file, and a fit is a folder",
    };
    Err(Error::NotAFit { path: folder.into(), reason })
}
