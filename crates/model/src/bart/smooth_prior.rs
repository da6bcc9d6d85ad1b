//! The prior of smooth trees (after Linero and Yang 2018).
//!
//! A gate does not depend on its ancestors. A tree has a value at its root, and each split has a
//! *step*, which its right child adds to the value and its left child subtracts. All of those are
//! independent, so a split adds one term to the function and leaves the others as they are.

use super::gate::{Gate, Ramp, Routing, Side};
use super::predictor::Predictor;
use super::region::first_levels;
use super::split_prior::SplitPrior;
use super::trees::{Trees, with_depths};
use super::variable::{BartVariable, TreeKind};
use rand::{Rng, RngExt};
use rand_distr::{Exp1, StandardNormal};

/// The least and the greatest half-width of a ramp, whose square root is uniform between theirs.
/// So a tenth of the ramps are nearly steps, and a fifth bend all of the data only gently.
const HALF_WIDTHS: [f32; 2] = [1e-6, 1.5];
/// In a column of numbers with missing values, the share of the gates that are "missing or not".
const MISSING_OR_NOT: f64 = 0.25;

/// The prior of the structures of the smooth trees of one forest, given as nodes in preorder.
#[derive(Clone, Debug)]
pub struct SmoothPrior<'b> {
    predictors: &'b [Predictor],
    /// When a node splits, and on which predictor.
    pub splits: SplitPrior,
}

impl<'b> SmoothPrior<'b> {
    /// The prior of trees that split so.
    pub fn new(bart: &'b BartVariable, splits: SplitPrior) -> Self {
        Self { predictors: &bart.predictors, splits }
    }

    /// Draws all smooth trees of a forest whose roots and steps have this scale.
    pub(super) fn draw_trees(
        bart: &'b BartVariable,
        leaf_sd: Vec<f64>,
        rng: &mut impl Rng,
    ) -> Trees<Gate> {
        let prior = Self::new(bart, SplitPrior::draw(bart, TreeKind::Smooth, rng));
        let structures: Vec<_> = (0..bart.smooth).map(|_| prior.draw_structure(rng)).collect();
        let mut draw = |count: usize| -> Vec<f64> {
            let scales = std::iter::repeat_n(&leaf_sd, count).flatten();
            scales.map(|sd| sd * rng.sample::<f64, _>(StandardNormal)).collect()
        };
        let values: Vec<_> =
            structures.iter().map(|nodes| (draw(1), draw(nodes.len() / 2))).collect();
        let trees = structures.iter().zip(&values);
        prior.pack(
            trees.map(|(nodes, (root, steps))| (&nodes[..], &root[..], &steps[..])),
            leaf_sd,
            rng,
        )
    }

    /// Trees as a draw holds them. Each is given as its nodes, the value of its root in each output,
    /// and those of each step.
    ///
    /// Large steps may cancel, unless gates treat a value in ways that do not go together. So in a
    /// column that had no missing values, all gates take one for the same random value.
    pub fn pack<'t>(
        &self,
        trees: impl Iterator<Item = (&'t [Option<Gate>], &'t [f64], &'t [f64])>,
        leaf_sd: Vec<f64>,
        rng: &mut impl Rng,
    ) -> Trees<Gate> {
        let mut packed = Trees::new(self.splits.hyperparameters(leaf_sd));
        let (mut imputed, mut leaves) = (vec![None; self.predictors.len()], Vec::new());
        for (nodes, root, steps) in trees {
            let mut nodes = nodes.to_vec();
            for gate in nodes.iter_mut().flatten() {
                let predictor = &self.predictors[gate.column as usize];
                if !predictor.has_missing() {
                    let positions = imputed[gate.column as usize].get_or_insert_with(|| {
                        predictor
                            .positions(predictor.value_in(rng.random_range(0..predictor.bins())))
                    });
                    let mut share = [1.0];
                    gate.pass(Side::Right, &[positions[gate.scale()]], &mut share);
                    gate.missing = share[0].min(1.0);
                }
            }
            leaves.clear();
            let (mut pending, mut steps) = (root.to_vec(), steps.chunks(root.len()));
            for node in &nodes {
                let top = pending.len() - root.len();
                let Some(steps) = node.and_then(|_| steps.next()) else {
                    leaves.extend(pending.drain(top..));
                    continue;
                };
                for (output, step) in steps.iter().enumerate() {
                    pending.push(pending[top + output] - step);
                    pending[top + output] += step;
                }
            }
            packed.push(&nodes, &leaves);
        }
        packed.finished()
    }

    /// Draws the nodes of a tree.
    pub fn draw_structure(&self, rng: &mut impl Rng) -> Vec<Option<Gate>> {
        let (mut nodes, mut pending) = (Vec::new(), vec![0]);
        while let Some(depth) = pending.pop() {
            let splits = rng.random_bool(self.splits.depths.at(depth).split);
            let node = splits.then(|| self.draw_gate(rng)).flatten();
            pending.extend(node.iter().flat_map(|_| [depth + 1; 2]));
            nodes.push(node);
        }
        nodes
    }

    /// Draws a gate, unless no predictor has any.
    pub fn draw_gate(&self, rng: &mut impl Rng) -> Option<Gate> {
        let column = (self.splits.columns.usable > 0).then(|| self.splits.columns.draw(rng))?;
        let predictor = &self.predictors[column as usize];
        loop {
            let routing = match predictor.levels {
                Some(levels) => Routing::Among(
                    first_levels(levels as u16).map(|word| word & rng.random::<u64>()),
                ),
                None if predictor.bins() == 1
                    || (predictor.has_missing() && rng.random_bool(MISSING_OR_NOT)) =>
                {
                    return Some(Gate { column, missing: 0.0, routing: Routing::Among([0; 4]) });
                }
                None => {
                    let [least, most] = HALF_WIDTHS.map(f32::sqrt);
                    let half_width = rng.random_range(least..most).powi(2);
                    Routing::Ramp(Ramp { by_rank: rng.random(), cut: rng.random(), half_width })
                }
            };
            let gate = Gate { column, missing: f32::from(rng.random::<bool>()), routing };
            if self.ln_gate(&gate).is_finite() {
                return Some(gate);
            }
        }
    }

    /// The log density of a gate among those with its column and its kind of routing, up to a
    /// constant. That of a ramp is over its cut and the logarithm of its half-width.
    pub fn ln_gate(&self, gate: &Gate) -> f64 {
        let predictor = &self.predictors[gate.column as usize];
        match gate.routing {
            Routing::Ramp(Ramp { cut, half_width, .. }) => {
                let is_inside = (0.0..=1.0).contains(&cut)
                    && (HALF_WIDTHS[0]..=HALF_WIDTHS[1]).contains(&half_width);
                if is_inside { 0.5 * f64::from(half_width).ln() } else { f64::NEG_INFINITY }
            }
            Routing::Among(levels) => {
                let missing = usize::from(predictor.has_missing());
                let left = levels.iter().map(|word| word.count_ones() as usize).sum::<usize>()
                    + missing * usize::from(gate.missing == 0.0);
                let has_both_sides = 0 < left && left < predictor.bins() + missing;
                if has_both_sides { 0.0 } else { f64::NEG_INFINITY }
            }
        }
    }

    /// The log probability of which nodes of a tree split, whatever their gates.
    pub fn ln_shape(&self, nodes: &[Option<Gate>]) -> f64 {
        let of_node = |(depth, node): (usize, Option<Gate>)| {
            let chances = self.splits.depths.at(depth);
            if node.is_some() { chances.ln_split } else { chances.ln_leaf }
        };
        with_depths(nodes.iter().copied()).map(of_node).sum()
    }

    /// Moves all that it learns, given the trees.
    pub fn update<'t>(
        &mut self,
        trees: impl IntoIterator<Item = &'t [Option<Gate>]>,
        rng: &mut impl Rng,
    ) {
        let mut evidence = self.splits.no_evidence();
        let could_split = self.splits.columns.usable > 0;
        for (depth, node) in trees
            .into_iter()
            .flat_map(|nodes| with_depths(nodes.iter().copied()))
            .filter(|_| could_split)
        {
            evidence.count(depth, node.map(|gate| gate.column));
            evidence.choices.common += node.map_or(0.0, |_| rng.sample(Exp1));
        }
        self.splits.update(evidence, rng);
    }
}
