//! The settings of a BART variable, and their limits.

use super::depths::Depth;
use super::predictor::Predictor;
use crate::error::{Error, Result};
use crate::rounding::rounded;
use serde::{Deserialize, Serialize};

/// The most hard trees in a forest.
pub const MAX_TREES: usize = 10_000;
/// The most smooth trees in a forest. The work grows with the cube of their splits.
pub const MAX_SMOOTH_TREES: usize = 500;
/// The most predictors of a BART variable.
pub const MAX_PREDICTORS: usize = 100_000;
/// The most levels of a categorical predictor.
pub const MAX_LEVELS: usize = 255;
/// The most outputs of a BART variable.
pub const MAX_OUTPUTS: usize = 100;
/// The most leaves that `alpha` and `beta` may give the average tree of the prior.
const MAX_EXPECTED_LEAVES: f64 = 100.0;
/// The most leaves that they may give all smooth trees together.
const MAX_EXPECTED_SMOOTH_LEAVES: f64 = 3000.0;

/// That of Chipman, George and McCulloch (2010).
pub(crate) const CLASSIC_BETA: f64 = 2.0;

/// How a tree sends rows to its leaves.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub enum TreeKind {
    /// Each row goes to one leaf.
    Hard,
    /// Each row is shared among the leaves.
    Smooth,
}

impl TreeKind {
    /// A learned leaf scale is cut off at this multiple of its prior's scale. Gentle ramps need
    /// large steps, which mostly cancel.
    fn leaf_sd_cutoff(self) -> f64 {
        match self {
            Self::Hard => 5.0,
            Self::Smooth => 15.0,
        }
    }
}

/// A BART variable: `center` plus a sum of trees, for each output.
#[derive(Clone, Debug, Serialize, Deserialize)]
pub struct BartVariable {
    pub(crate) predictors: Vec<Predictor>,
    /// The hard trees and the smooth trees in each forest.
    pub(crate) trees: usize,
    #[serde(default)]
    pub(crate) smooth: usize,
    /// The kinds whose number is only a guess, until it is chosen from the data.
    #[serde(skip)]
    pub(crate) open: Vec<TreeKind>,
    pub(crate) alpha: f64,
    /// `None` if it is learned, like `split_prior` and `leaf_sd`.
    pub(crate) beta: Option<f64>,
    /// The rows that it was declared with, which the priors of a learned `beta` and `split_prior` go by.
    #[serde(default)]
    pub(crate) rows: usize,
    pub(crate) split_prior: Option<Vec<f64>>,
    pub(crate) outputs: usize,
    pub(crate) separate_trees: bool,
    /// Per output. Empty, like `spread`, until the model is finished if the user gave none.
    pub(crate) center: Vec<f64>,
    pub(crate) spread: Vec<f64>,
    pub(crate) leaf_sd: Option<Vec<f64>>,
    /// A learned `leaf_sd` is at least this share of its prior's scale.
    #[serde(default)]
    pub(crate) leaf_floor: f64,
}

impl BartVariable {
    /// The predictors, which [`Rule::column`](super::Rule::column) indexes.
    pub fn predictors(&self) -> &[Predictor] {
        &self.predictors
    }

    /// The number of trees of one kind in each forest.
    pub fn trees(&self, kind: TreeKind) -> usize {
        match kind {
            TreeKind::Hard => self.trees,
            TreeKind::Smooth => self.smooth,
        }
    }

    /// The kinds of trees that it has, in the order of a forest's parts.
    pub fn kinds(&self) -> impl Iterator<Item = TreeKind> + Clone {
        [TreeKind::Hard, TreeKind::Smooth].into_iter().filter(|&kind| self.trees(kind) > 0)
    }

    /// Whether the number of trees of this kind has yet to be chosen from the data.
    pub fn is_open(&self, kind: TreeKind) -> bool {
        self.open.contains(&kind)
    }

    /// Whether `beta` is learned, or the concentration of the split probabilities.
    pub fn learns_tree_prior(&self) -> bool {
        self.beta.is_none() || self.split_prior.is_none()
    }

    /// The number of outputs.
    pub fn outputs(&self) -> usize {
        self.outputs
    }

    /// The number of forests: one, or one per output with separate trees.
    pub fn forests(&self) -> usize {
        if self.separate_trees { self.outputs } else { 1 }
    }

    /// The outputs that the leaves of a forest have values for.
    pub fn outputs_of(&self, forest: usize) -> std::ops::Range<usize> {
        if self.separate_trees { forest..forest + 1 } else { 0..self.outputs }
    }

    /// The constant of each output.
    pub fn center(&self) -> &[f64] {
        &self.center
    }

    /// The scale of each output under the prior.
    pub fn spread(&self) -> &[f64] {
        &self.spread
    }

    /// The standard deviation of each output's leaves, unless it is learned.
    pub fn fixed_leaf_sd(&self) -> Option<&[f64]> {
        self.leaf_sd.as_deref()
    }

    fn leaf_scale(&self, kind: TreeKind, output: usize) -> f64 {
        self.spread[output] / (self.trees(kind) as f64).sqrt()
    }

    /// The least and the greatest learned leaf scale, in units of its prior's scale. One part that
    /// cannot shrink is enough to keep a forest from being constant, and the smooth one adds no noise.
    fn leaf_sd_bounds(&self, kind: TreeKind) -> [f64; 2] {
        let has_floor = self.kinds().last() == Some(kind);
        [if has_floor { self.leaf_floor } else { 0.0 }, kind.leaf_sd_cutoff()]
    }

    /// The log prior density of a learned leaf scale, up to a constant.
    pub fn ln_leaf_sd_prior(&self, kind: TreeKind, output: usize, leaf_sd: f64) -> f64 {
        let (ratio, [least, most]) =
            (leaf_sd / self.leaf_scale(kind, output), self.leaf_sd_bounds(kind));
        if ratio > least && ratio <= most { -(ratio * ratio).ln_1p() } else { f64::NEG_INFINITY }
    }

    /// The root mean square of the leaf scales of all trees of a forest, given those of each part.
    /// Either part can do much of the other's work, so the data determine this better than either.
    pub fn pooled_leaf_sd<'s>(&self, parts: impl Iterator<Item = &'s [f64]>) -> Vec<f64> {
        let mut pooled = Vec::new();
        for (kind, leaf_sd) in self.kinds().zip(parts) {
            let weight = (self.trees(kind) as f64 / (self.trees + self.smooth) as f64).sqrt();
            pooled.resize(leaf_sd.len(), 0.0);
            pooled
                .iter_mut()
                .zip(leaf_sd)
                .for_each(|(pooled, sd)| *pooled = (weight * sd).hypot(*pooled));
        }
        pooled
    }

    /// A quantile of the prior of an output's leaf scale.
    pub fn leaf_sd_quantile(&self, kind: TreeKind, output: usize, probability: f64) -> f64 {
        match &self.leaf_sd {
            Some(fixed) => fixed[output],
            None => {
                let [least, most] = self.leaf_sd_bounds(kind).map(f64::atan);
                self.leaf_scale(kind, output) * (least + probability * (most - least)).tan()
            }
        }
    }

    /// The mean leaves of a tree of the prior, as if no predictor ever ran out of cuts. A learned
    /// `beta` is taken at its classic value.
    fn expected_leaves(&self) -> f64 {
        let beta = self.beta.unwrap_or(CLASSIC_BETA);
        let split = |depth| Depth::new(self.alpha, beta, depth).split;
        (0..200).rev().fold(1.0, |below, depth| 1.0 + split(depth) * (2.0 * below - 1.0))
    }

    pub(crate) fn most_smooth_trees(&self) -> usize {
        (MAX_EXPECTED_SMOOTH_LEAVES / self.expected_leaves()) as usize
    }

    pub(crate) fn check(&self, name: &str) -> Result<()> {
        let require = |holds: bool, setting, value: &dyn ToString, allowed: &str| {
            holds
                .then_some(())
                .ok_or_else(|| Error::setting(name, setting, value.to_string(), allowed))
        };
        let count = |setting, value: usize, limit: usize| {
            require((1..=limit).contains(&value), setting, &value, &format!("from 1 to {limit}"))
        };
        let allowed = format!("from 0 to {MAX_SMOOTH_TREES}");
        let setting = "the number of smooth trees";
        require(self.smooth <= MAX_SMOOTH_TREES, setting, &self.smooth, &allowed)?;
        let (holds, allowed) = (
            self.trees <= MAX_TREES && self.trees + self.smooth > 0,
            format!("from 1 to {MAX_TREES}, or 0 beside smooth trees"),
        );
        require(holds, "the number of trees (m)", &self.trees, &allowed)?;
        count("the number of outputs (shape)", self.outputs, MAX_OUTPUTS)?;
        count("the number of predictors", self.predictors.len(), MAX_PREDICTORS)?;
        require(
            self.alpha > 0.0 && self.alpha < 1.0,
            "alpha",
            &self.alpha,
            "strictly between 0 and 1",
        )?;
        if let Some(beta) = self.beta {
            require(beta >= 0.0 && beta.is_finite(), "beta", &beta, "a finite number, 0 or more")?;
            let most =
                MAX_EXPECTED_LEAVES.min((MAX_EXPECTED_SMOOTH_LEAVES / self.smooth as f64).floor());
            let allowed = format!(
                "larger: with alpha = {} trees would average over {most} leaves",
                self.alpha
            );
            require(self.expected_leaves() <= most, "beta", &beta, &allowed)?;
        }

        require(
            (0.0..=1.0).contains(&self.leaf_floor),
            "leaf_floor",
            &self.leaf_floor,
            "from 0 to 1",
        )?;

        if let Some(weights) = &self.split_prior {
            let columns = self.predictors.len();
            let allowed = format!("1, or {columns} for the {columns} predictors");
            require(
                weights.len() == columns,
                "the length of split_prior",
                &weights.len(),
                &allowed,
            )?;
            for weight in weights {
                let holds = (0.0..=1e100).contains(weight);
                require(holds, "split_prior", weight, "a number from 0 to 1e100")?;
            }
            let holds = weights.iter().any(|&weight| weight > 0.0);
            require(holds, "split_prior", &"all zeros", "positive for some predictor")?;
        }

        let scales = (1e-100..=1e100, "a number above 0, from 1e-100 to 1e100");
        let per_output = [
            ("center", &self.center[..], (-1e100..=1e100, "a number from -1e100 to 1e100")),
            ("spread", &self.spread[..], scales.clone()),
            ("leaf_sd", self.fixed_leaf_sd().unwrap_or_default(), scales),
        ];
        for (setting, values, (range, allowed)) in per_output {
            let (given, lengths) = (
                format!("{} numbers", values.len()),
                format!("one number, or one for each output ({})", self.outputs),
            );
            require(values.is_empty() || values.len() == self.outputs, setting, &given, &lengths)?;
            values.iter().try_for_each(|value| {
                require(range.contains(value), setting, &rounded(*value), allowed)
            })?;
        }
        Ok(())
    }
}
