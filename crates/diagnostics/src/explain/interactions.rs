//! Which pairs of predictors act together, by the numerator of Friedman and Popescu's (2008) H.
//!
//! The interaction of a pair is its partial dependence less that of each predictor alone, taken at
//! the training rows. A leaf that lacks a condition on either predictor cancels out of that
//! difference, so only leaves with both are visited.

use std::collections::BTreeMap;

use arboleda_model::Draw;
use arboleda_simd as simd;
use rayon::prelude::*;

use super::Explainer;
use super::leaves::{Leaves, Selector, centre, count};
use super::outputs::TreeOutput;
use crate::{Band, Error};

const MAX_PAIRS: usize = 1000;

type Pair = [usize; 2];

/// The pairs of predictors that act together on one output.
#[derive(Clone, Debug, PartialEq)]
pub struct Interactions {
    /// The BART variable, as `name[label]` if it has several outputs.
    pub output: String,
    /// Up to 1,000 pairs, strongest first. Pairs that never lie on one path of a tree have no
    /// interaction and are left out.
    pub pairs: Vec<Interaction>,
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
            let by_draw: Vec<_> = (draws.par_iter())
                .map_init(Workspace::default, |workspace, draw| workspace.strengths(output, draw))
                .collect();
            let mut by_pair: BTreeMap<Pair, Vec<f64>> = BTreeMap::new();
            for (pair, strength) in by_draw.into_iter().flatten() {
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
                    strength: Band::of(strengths),
                }
            });
            Ok(Interactions { output: output.name.clone(), pairs: pairs.collect() })
        })
    }
}

#[derive(Default)]
struct Workspace<'d> {
    leaves: Leaves<'d>,
    selector: Selector,
    /// Each pair with each leaf that has conditions on both.
    shared: Vec<(Pair, usize)>,
    sums: Vec<f64>,
}

impl<'d> Workspace<'d> {
    fn strengths(&mut self, output: &TreeOutput<'_>, draw: &'d Draw) -> Vec<(Pair, f64)> {
        let (bins, rows) = (&output.bins, output.rows as f64);
        self.leaves.load(output.forest(draw));
        self.shared.clear();
        for (index, leaf) in self.leaves.iter().enumerate() {
            for first in leaf.columns() {
                let seconds = leaf.columns().filter(|&second| first < second);
                self.shared.extend(seconds.map(|second| ([first, second], index)));
            }
        }
        self.shared.sort_unstable();
        let strength = |shared: &[(Pair, usize)]| {
            let pair = shared[0].0;
            self.sums.clear();
            self.sums.resize(bins.places(), 0.0);
            for leaf in shared.iter().map(|&(_, index)| self.leaves.get(index)) {
                for (set, sign) in [(&pair[..], 1.0), (&pair[..1], -1.0), (&pair[1..], -1.0)] {
                    let share =
                        count(self.selector.rows(bins, leaf, |column| !set.contains(&column)))
                            / rows;
                    let reached = self.selector.rows(bins, leaf, |column| set.contains(&column));
                    simd::masked_add(
                        &mut self.sums,
                        reached,
                        sign * share * leaf.values[output.place],
                    );
                }
            }
            (pair, (centre(&mut self.sums[..output.rows]) / rows).sqrt())
        };
        self.shared.chunk_by(|a, b| a.0 == b.0).map(strength).collect()
    }
}
