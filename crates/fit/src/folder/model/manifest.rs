//! `arboleda.json`, in format 2.

use crate::record::{Annotations, ChainId, Notations, Record, Rows};
use arboleda_model::{Graph, Input, TreeKind, Variable};
use arboleda_samplers::Sampling;
use serde::{Deserialize, Serialize};

/// Its name is what marks a folder as a fit, in every format.
pub(in crate::folder) const MANIFEST: &str = "model/arboleda.json";
pub(super) const VERSION: u64 = 2;
/// The optional parts of the format that this version reads. Serde passes over a key that it does
/// not know, so a fit must name each part whose neglect would give wrong numbers.
pub(super) const FEATURES: [&str; 7] = [
    "wide_cuts",
    "smooth_trees",
    "learned_tree_prior",
    "weights",
    "censoring",
    "truncation",
    "derived_inputs",
];

fn features_of(graph: &Graph) -> Vec<String> {
    let barts = || graph.variables().iter().filter_map(Variable::bart);
    let is_used = [
        graph.arrays().count() > graph.inputs().len(),
        barts().any(|bart| bart.trees(TreeKind::Smooth) > 0),
        barts().any(|bart| bart.learns_tree_prior()),
        graph.variables().iter().any(Variable::is_weighted),
        graph.variables().iter().any(Variable::is_censored),
        graph.variables().iter().any(Variable::is_truncated),
        graph.inputs().iter().any(Input::is_derived),
    ];
    FEATURES
        .into_iter()
        .zip(is_used)
        .filter(|(_, is_used)| *is_used)
        .map(|(name, _)| name.into())
        .collect()
}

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
            features: features_of(&record.graph),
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

    /// The number of draws in all chains.
    pub fn draws(&self) -> usize {
        self.chains.iter().map(|chain| chain.draws).fold(0, usize::saturating_add)
    }

    pub fn is_interrupted(&self) -> bool {
        let whole = self.chains.iter().filter(|chain| chain.draws >= self.settings.draw_count());
        whole.count() < self.settings.chain_count() || self.max_draws.is_some()
    }
}
