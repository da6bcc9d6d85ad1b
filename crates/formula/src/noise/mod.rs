//! What the data say of the noise in a measured response before any sampling: its scale, the least
//! that it can be known to be, and the rows that would mislead an estimate of it.

mod copies;
mod held_out;
mod rounding;
mod staircase;

pub(crate) use copies::Copies;
pub(crate) use held_out::held_out_floor;
pub(crate) use rounding::rounding_of_positive;

use crate::target::Target;
use crate::terms::{Groups, Terms};
use arboleda_linear::{Design, Outliers, Pilot, Scale, Term};
use arboleda_model::{Expr, Family, ParameterRole};
use rounding::{SD_OF_STEP, Values, explained};
use std::collections::{BTreeMap, HashSet};
use std::f64::consts::TAU;

/// The least `sigma` of any response, as a share of what the pilot leaves and of the whole. It only
/// keeps the arithmetic of an exact fit within a float's precision.
const LEAST_OF_LEFT: f64 = 1e-5;
const LEAST_OF_WHOLE: f64 = 1e-9;
/// The floor is at most this share of what the pilot leaves, which a response that nearly always
/// has one value, or that linear terms fit exactly, would otherwise be far below.
const MOST_OF_LEFT: f64 = 0.5;
/// Trees for `sigma` can take up the whole signal. A quiet stretch of the data then rewards a flat
/// `mu`, whose splits there cost nothing. That second mode needs leaves smaller than classic BART's.
const LEAF_FLOOR: f64 = 1.0;
/// The rows set aside as wild may be this share of the tail beyond a quantile.
const SHARE_OF_TAIL: f64 = 0.2;
/// A wild row is weighted to add to `sigma` what one at this share of the fence would: an ordinary size.
const WILD_SIZE: f64 = 0.05;
/// Even a Cauchy has one row in 10,000 so far out that the fence is this share of the way. Under a
/// Student t such a row would decide `nu`, and with it `sigma`.
const BEYOND_ANY_TAIL: f64 = 0.01;

/// The setting in which `sigma` is estimated.
#[derive(Clone, Copy)]
pub(crate) struct Setting {
    pub family: Family,
    pub quantile: f64,
    /// Whether `sigma` has a formula, and whether that has trees.
    pub varies: bool,
    pub has_trees: bool,
}

pub(crate) struct Noise {
    /// That of `mu`.
    pub target: Target,
    /// What offsets, linear terms and groups leave of the response.
    pub left: f64,
    /// `sigma` stays above it.
    pub floor: f64,
    /// The rows that would decide the scale alone, each with its weight.
    pub wild: Vec<(usize, f64)>,
}

impl Noise {
    pub fn new(response: &[f64], terms: &Terms<'_>, copies: &Copies, setting: Setting) -> Self {
        let (explained, predictors) = (explained(response, terms), terms.predictor_values());
        let predictors: Vec<_> = predictors.iter().map(|values| &**values).collect();
        let is_quantile = setting.family.has(ParameterRole::Quantile);
        // A normal likelihood with one `sigma` widens for every outlier, so its scale must too.
        let outliers = (setting.varies || setting.family.has_heavy_tails()).then(|| Outliers {
            share: SHARE_OF_TAIL * setting.quantile.min(1.0 - setting.quantile),
            predictors: &predictors,
        });
        let pilot = |groups: &[&Term]| {
            let linear = terms.linear.terms.iter().map(|term| &term.term);
            let design = Design::new(
                linear.chain(groups.iter().copied()),
                explained.len(),
                terms.linear.is_centred,
            );
            Pilot::new(&design, &explained, outliers)
        };
        let groups: Vec<_> = terms
            .groups
            .iter()
            .filter(|groups| groups.term.intercept)
            .map(Groups::indicators)
            .collect();
        let (all, apart): (Vec<_>, Vec<_>) = (
            groups.iter().collect(),
            groups.iter().filter(|term| !term.fixes_any(&predictors)).collect(),
        );
        let full = pilot(&all);
        let pilot_of = |groups: &[&Term]| {
            if groups.len() == all.len() { full.clone() } else { pilot(groups) }
        };
        // A small group takes up a wild row, which shows only without the groups.
        let ungrouped = pilot_of(&[]);
        let (whole, group_unit) = (ungrouped.whole, ungrouped.left);
        let target = Target {
            scale: whole,
            group_unit,
            is_identity: true,
            information: (group_unit / full.left).powi(2).max(1.0),
            trees: Some(Scale {
                location: whole.location,
                unit: if apart.is_empty() { group_unit } else { pilot_of(&apart).left },
            }),
            leaf_floor: if setting.has_trees { LEAF_FLOOR } else { 0.0 },
        };

        let values = Values::new(response, &explained);
        let is_exact = || !setting.varies && staircase::reproduces(&predictors, &values.classes);
        let step = Some(values.step(&copies.discounts)).filter(|&step| step > 0.0 && !is_exact());
        let rounding = (SD_OF_STEP * step.unwrap_or(0.0)).min(MOST_OF_LEFT * full.left);
        // At equal peaks of the density, an asymmetric Laplace has this much of a normal's `sigma`.
        let peak = if is_quantile {
            TAU.sqrt() * setting.quantile * (1.0 - setting.quantile)
        } else {
            1.0
        };
        let least = (LEAST_OF_LEFT * full.left).max(LEAST_OF_WHOLE * whole.unit);
        let floor = (peak * rounding).max(least).max(values.precision);
        let is_heavy = setting.family.has_heavy_tails();
        let loners: HashSet<_> = terms.groups.iter().flat_map(Groups::loners).collect();
        let alone = ungrouped.wild.into_iter().filter(|(row, _)| loners.contains(row));
        let wild = BTreeMap::from_iter(full.wild.into_iter().chain(alone))
            .into_iter()
            .filter(|&(_, within)| is_quantile || (is_heavy && within < BEYOND_ANY_TAIL));
        let wild = wild.map(|(row, within)| (row, WILD_SIZE * within)).collect();
        Self { target, left: full.left, floor, wild }
    }

    /// The `sigma` of the floor's noise and that of `excess` together. Far above the floor it is `excess`.
    pub fn above_floor<'m>(&self, excess: Expr<'m>) -> Expr<'m> {
        let relative = excess / self.floor;
        self.floor * (1.0 + relative * relative).sqrt()
    }
}
