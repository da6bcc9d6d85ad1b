//! Which pairs of predictors act together, by the numerator of Friedman and Popescu's (2008) H.
//!
//! The interaction of a pair is its partial dependence less that of each predictor alone, taken at
//! the training rows.

use std::collections::BTreeMap;

use arboleda_model::Draw;
use arboleda_simd as simd;
use rayon::prelude::*;

use super::Explainer;
use super::forest::Pair;
use super::outputs::{TreeOutput, centre};
use crate::{Band, Error};

const MAX_PAIRS: usize = 1000;
/// The draws that share a forest's buffers.
const RUN: usize = 32;

/// The pairs of predictors that act together on one output.
#[derive(Clone, Debug, PartialEq)]
pub struct Interactions {
    /// The BART variable, as `name[label]` if it has several outputs.
    pub output: String,
    /// Up to 1,000 pairs, strongest first. Pairs that never lie on one path of a tree have no
    /// interaction and are left out.
    pub pairs: Vec<Interaction>,
    /// That of the intervals.
    pub probability: f64,
}

/// What two predictors do together beyond the sum of what each does alone.
#[derive(Clone, Debug, PartialEq)]
pub struct Interaction {
    /// The predictors, in the model's order.
    pub columns: [String; 2],
    /// The standard deviation of that part over the rows, on the link scale.
    pub strength: Band,
}

impl Explainer<'_> {
    /// The ranked interactions for each output of each BART variable.
    pub fn interactions(&self) -> Result<Vec<Interactions>, Error> {
        self.for_tree_outputs(|output| {
            let draws = self.thinned(output.rows)?;
            let runs: Vec<_> = draws.par_chunks(RUN).map(|run| strengths(output, run)).collect();
            let mut by_pair: BTreeMap<Pair, Vec<f64>> = BTreeMap::new();
            for (pair, strength) in runs.into_iter().flatten() {
                by_pair.entry(pair).or_default().push(strength);
            }
            let totalled = by_pair
                .into_iter()
                .map(|(pair, strengths)| (simd::sum(&strengths), pair, strengths));
            let mut ranked: Vec<_> = totalled.collect();
            ranked.sort_by(|a, b| b.0.total_cmp(&a.0));
            let pairs = ranked.into_iter().take(MAX_PAIRS).map(|(_, pair, mut strengths)| {
                // In the other draws the pair has no interaction.
                strengths.resize(draws.len(), 0.0);
                Interaction {
                    columns: pair.map(|column| output.predictors[column].into()),
                    strength: Band::of(strengths, self.probability),
                }
            });
            Ok(Interactions {
                output: output.name.clone(),
                pairs: pairs.collect(),
                probability: self.probability,
            })
        })
    }
}

fn strengths(output: &TreeOutput<'_>, draws: &[&Draw]) -> Vec<(Pair, f64)> {
    let mut strengths = Vec::new();
    output.forest.interactions(draws, output.place, &mut |pair, values| {
        strengths.push((pair, (centre(values) / output.rows as f64).sqrt()));
    });
    strengths
}
