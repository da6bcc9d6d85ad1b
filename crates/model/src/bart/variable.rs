//! The settings of a BART variable, and their limits.

use super::predictor::Predictor;
use crate::error::{Error, Result};
use crate::rounding::rounded;
use serde::{Deserialize, Serialize};

/// The most trees in a forest.
pub const MAX_TREES: usize = 10_000;
/// The most predictors of a BART variable.
pub const MAX_PREDICTORS: usize = 100_000;
/// The most levels of a categorical predictor.
pub const MAX_LEVELS: usize = 255;
/// The most outputs of a BART variable.
pub const MAX_OUTPUTS: usize = 100;
/// The most leaves that `alpha` and `beta` may give the average tree of the prior.
const MAX_EXPECTED_LEAVES: f64 = 100.0;
/// A learned leaf scale is cut off at this multiple of its prior's scale.
const LEAF_SD_CUTOFF: f64 = 5.0;

/// A BART variable: `center` plus a sum of trees, for each output.
#[derive(Clone, Debug, Serialize, Deserialize)]
pub struct BartVariable {
    pub(crate) predictors: Vec<Predictor>,
    pub(crate) trees: usize,
    pub(crate) alpha: f64,
    pub(crate) beta: f64,
    pub(crate) split_prior: Vec<f64>,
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

    /// The number of trees in each forest.
    pub fn trees(&self) -> usize {
        self.trees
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

    fn leaf_scale(&self, output: usize) -> f64 {
        self.spread[output] / (self.trees as f64).sqrt()
    }

    /// The log prior density of a learned leaf scale, up to a constant.
    pub fn ln_leaf_sd_prior(&self, output: usize, leaf_sd: f64) -> f64 {
        let ratio = leaf_sd / self.leaf_scale(output);
        if ratio > self.leaf_floor && ratio <= LEAF_SD_CUTOFF {
            -(ratio * ratio).ln_1p()
        } else {
            f64::NEG_INFINITY
        }
    }

    /// A quantile of the prior of an output's leaf scale.
    pub fn leaf_sd_quantile(&self, output: usize, probability: f64) -> f64 {
        match &self.leaf_sd {
            Some(fixed) => fixed[output],
            None => {
                let [least, most] = [self.leaf_floor, LEAF_SD_CUTOFF].map(f64::atan);
                self.leaf_scale(output) * (least + probability * (most - least)).tan()
            }
        }
    }

    pub(crate) fn split_probability(&self, depth: usize) -> f64 {
        self.alpha * (1.0 + depth as f64).powf(-self.beta)
    }

    /// As if no predictor ever ran out of cuts.
    fn expected_leaves(&self) -> f64 {
        (0..200)
            .rev()
            .fold(1.0, |below, depth| 1.0 + self.split_probability(depth) * (2.0 * below - 1.0))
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
        count("the number of trees (m)", self.trees, MAX_TREES)?;
        count("the number of outputs (shape)", self.outputs, MAX_OUTPUTS)?;
        count("the number of predictors", self.predictors.len(), MAX_PREDICTORS)?;
        require(
            self.alpha > 0.0 && self.alpha < 1.0,
            "alpha",
            &self.alpha,
            "strictly between 0 and 1",
        )?;
        require(
            self.beta >= 0.0 && self.beta.is_finite(),
            "beta",
            &self.beta,
            "a finite number, 0 or more",
        )?;
        let allowed = format!(
            "larger: with alpha = {} trees would average over {MAX_EXPECTED_LEAVES} leaves",
            self.alpha
        );
        require(self.expected_leaves() <= MAX_EXPECTED_LEAVES, "beta", &self.beta, &allowed)?;

        require(
            (0.0..=1.0).contains(&self.leaf_floor),
            "leaf_floor",
            &self.leaf_floor,
            "from 0 to 1",
        )?;

        let (weights, columns) = (&self.split_prior, self.predictors.len());
        let allowed = format!("1, or {columns} for the {columns} predictors");
        require(weights.len() == columns, "the length of split_prior", &weights.len(), &allowed)?;
        for weight in weights {
            require(
                (0.0..=1e100).contains(weight),
                "split_prior",
                weight,
                "a number from 0 to 1e100",
            )?;
        }
        require(
            weights.iter().any(|&weight| weight > 0.0),
            "split_prior",
            &"all zeros",
            "positive for some predictor",
        )?;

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
