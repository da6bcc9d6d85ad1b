//! The migration from format 1. Only the manifest changed: the other files of format 1 are those
//! of format 2, without checkpoints and without the statistics of forests.

use super::manifest::{Extras, Manifest, StoredChain, VERSION};
use crate::record::{Annotations, ChainId};
use arboleda_model::Graph;
use arboleda_samplers::Sampling;
use arboleda_table::Notation;
use serde::Deserialize;
use serde::de::Error as _;

#[derive(Deserialize)]
struct Format1 {
    written_by: String,
    prior: bool,
    chains: usize,
    draws: usize,
    settings: Sampling,
    annotations: Annotations,
    graph: serde_json::Value,
}

/// What an input of the graph had, and has no longer.
#[derive(Deserialize)]
struct Input {
    name: String,
    notation: Option<Notation>,
}

pub(super) fn migrate(json: &[u8], has_prior_group: bool) -> serde_json::Result<Manifest> {
    let Format1 { written_by, prior, chains, draws, settings, annotations, graph } =
        serde_json::from_slice(json)?;
    settings.check().map_err(serde_json::Error::custom)?;
    if chains > settings.chain_count() || !(1..=settings.draw_count()).contains(&draws) {
        let fault = format!("{chains} chains of {draws} draws do not go with its settings");
        return Err(serde_json::Error::custom(fault));
    }
    // The noise of each chain went on where that of the one before it ended.
    let seed = settings.chosen_seed().unwrap_or_default();
    let id = |number: usize| ChainId::with_noise_at(seed, number, number as u64 * draws as u64);
    let chains = (0..chains).map(|number| StoredChain { id: id(number), draws, checkpoint: None });
    let inputs = Vec::<Input>::deserialize(&graph["inputs"])?.into_iter();
    Ok(Manifest {
        version: VERSION,
        features: Vec::new(),
        written_by,
        prior,
        settings,
        max_draws: None,
        extras: Extras { keep_rows: false, with_prior: has_prior_group && !prior },
        chains: chains.collect(),
        annotations,
        notations: inputs.filter_map(|input| Some((input.name, input.notation?))).collect(),
        graph: Graph::deserialize(graph)?,
    })
}
