//! A model with its chains, as plain data: what a fit shows, a run advances and a folder stores.

use crate::{Error, Fit, Result};
use arboleda_model::Model;
use arboleda_model::{Draw, Graph};
use arboleda_samplers::{Sampling, Stats};
use arboleda_table::Notation;
use serde::{Deserialize, Serialize};
use serde_json::Value;
use std::collections::BTreeMap;
use std::sync::Arc;

pub(crate) type Annotations = BTreeMap<String, Value>;
/// By the name of the column.
pub(crate) type Notations = BTreeMap<String, Notation>;

#[derive(Clone)]
pub(crate) struct Record {
    pub graph: Graph,
    /// With a seed.
    pub settings: Sampling,
    pub is_prior: bool,
    /// The cap of a run until convergence, for as long as that run is unfinished.
    pub max_draws: Option<usize>,
    pub annotations: Annotations,
    pub notations: Notations,
    /// In the order of their ids. They differ in length after an interruption or a merge.
    pub chains: Vec<ChainRecord>,
}

#[derive(Clone)]
pub(crate) struct ChainRecord {
    pub id: ChainId,
    pub draws: Vec<Draw>,
    /// One for each draw, unless they are from the prior.
    pub stats: Vec<Stats>,
    /// The sampler's state. It stays in bytes, so that a fit is loaded, merged and saved whichever
    /// version of the sampler wrote them.
    pub checkpoint: Option<Arc<[u8]>>,
}

/// What fixes the draws of a chain, and the noise in its predictions.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Serialize, Deserialize)]
pub(crate) struct ChainId {
    pub seed: u64,
    pub number: usize,
    /// The seed of the noise at its first step after tuning. Each later step has the next one.
    pub noise_seed: u64,
}

/// The draws of one chain, wherever they are held.
pub(crate) struct Rows<'r> {
    pub draws: Vec<&'r Draw>,
    pub stats: Vec<&'r Stats>,
}

impl ChainId {
    /// A chain whose noise starts `offset` steps into that of its seed. The multiplier keeps
    /// neighbouring seeds far apart.
    pub fn with_noise_at(seed: u64, number: usize, offset: u64) -> Self {
        let noise_seed = seed.wrapping_mul(0xd129_0d3b_5f4c_7a95).wrapping_add(offset);
        Self { seed, number, noise_seed }
    }

    /// The chains that `settings` ask for. Each has the noise of 2⁴⁰ steps to itself.
    pub fn all(settings: &Sampling) -> impl Iterator<Item = Self> + use<> {
        let seed = settings.chosen_seed().unwrap_or_default();
        let numbers = (settings.first_chain_number()..).take(settings.chain_count());
        numbers.map(move |number| Self::with_noise_at(seed, number, (number as u64) << 40))
    }

    /// The seed of whatever is random given one of its draws. It follows the step that made the
    /// draw, so it stays the same when the chain is extended, thinned or merged.
    pub fn seed_of(self, draw: usize, thin: usize) -> u64 {
        self.noise_seed.wrapping_add((draw as u64 + 1) * thin as u64 - 1)
    }
}

impl Record {
    /// A posterior with no chains yet.
    pub fn new(graph: Graph, settings: Sampling) -> Self {
        Self {
            graph,
            settings: settings.with_some_seed(),
            is_prior: false,
            max_draws: None,
            annotations: Annotations::new(),
            notations: Notations::new(),
            chains: Vec::new(),
        }
    }

    pub fn of_model(model: &Model, settings: Sampling) -> Result<Self> {
        settings.check()?;
        let read = |(name, notation): (String, _)| match serde_json::from_value(notation) {
            Ok(notation) => Ok((name, notation)),
            Err(cause) => Err(Error::Annotation { name, cause }),
        };
        let notations = model.notations().into_iter().map(read).collect::<Result<_>>()?;
        Ok(Self { notations, ..Self::new(model.graph()?, settings) })
    }

    pub fn annotate(&mut self, name: &str, value: &impl Serialize) -> Result<()> {
        let value = serde_json::to_value(value)
            .map_err(|cause| Error::Annotation { name: name.into(), cause })?;
        self.annotations.insert(name.into(), value);
        self.describe_forests();
        Ok(())
    }

    /// Writes the numbers of trees into a description that is from before they were chosen.
    pub fn describe_forests(&mut self) {
        let Some(Value::String(description)) = self.annotations.get_mut(Fit::DESCRIPTION) else {
            return;
        };
        for variable in self.graph.variables().iter().filter(|variable| variable.bart().is_some()) {
            let Some(start) = description.find(&format!(" {} ~ BART(", variable.name())) else {
                continue;
            };
            let line = description[start..].lines().next().unwrap_or_default();
            if line.contains("=chosen") {
                let chosen = format!(" {} {}", variable.name(), self.graph.definition_of(variable));
                description.replace_range(start..start + line.len(), &chosen);
            }
        }
    }

    pub fn rows(&self) -> Vec<Rows<'_>> {
        (self.chains.iter())
            .map(|chain| Rows {
                draws: Vec::from_iter(&chain.draws),
                stats: Vec::from_iter(&chain.stats),
            })
            .collect()
    }

    /// The draws that a fit shows of each chain that is past tuning, if there is one: those of the
    /// shortest, and no more than were asked for.
    pub fn common_length(&self) -> Option<usize> {
        let lengths = self.chains.iter().map(|chain| chain.draws.len());
        Some(lengths.filter(|&length| length > 0).min()?.min(self.settings.draw_count()))
    }

    /// Keeps one draw in `factor`, as if the run had been thinned so from its start.
    pub fn thin(&mut self, factor: usize) {
        fn keep<T>(all: &mut Vec<T>, factor: usize) {
            *all = all.drain(..).skip(factor - 1).step_by(factor).collect();
        }
        for chain in &mut self.chains {
            keep(&mut chain.draws, factor);
            keep(&mut chain.stats, factor);
        }
        let (thin, draws) = (self.settings.thinning(), self.settings.draw_count());
        self.settings = self.settings.clone().thin(thin * factor).draws((draws / factor).max(1));
    }
}
