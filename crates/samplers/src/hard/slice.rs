//! A move of the leaves that uses the target and no surrogate.

use super::rows::Rows;
use super::state::State;
use crate::Random;
use crate::surrogate::Metropolis;
use arboleda_simd as simd;
use rand::RngExt;
use rand_distr::{Exp1, StandardNormal};
use std::f64::consts::TAU;

/// A slice that has shrunk this often is a point, within rounding.
const MAX_SHRINKS: usize = 100;

/// Slices with this `chance`, if the surrogate is a fixed one. No other needs it.
pub(super) fn now_and_then(
    chance: f64,
    state: &mut State<'_>,
    metropolis: &mut Metropolis<'_>,
    rng: &mut Random,
) {
    if metropolis.is_fixed() && rng.random_bool(chance) {
        slice_leaves(state, metropolis, rng);
    }
}

/// Elliptical slice sampling (Murray, Adams and MacKay 2010) of a random tree's leaves. It always
/// moves, so it brings a chain back from where the surrogate is hopeless.
fn slice_leaves(state: &mut State<'_>, metropolis: &mut Metropolis<'_>, rng: &mut Random) {
    let chosen = rng.random_range(0..state.trees.len());
    let tree = &mut state.trees[chosen];
    let scales = state.scale.values().iter().cycle().take(tree.values.len());
    let other: Vec<_> = scales.map(|sd| sd * rng.sample::<f64, _>(StandardNormal)).collect();
    let height = metropolis.density() - rng.sample::<f64, _>(Exp1);
    let mut angle = TAU * rng.random::<f64>();
    let (mut bracket, mut change) = ([angle - TAU, angle], tree.clone());
    for _ in 0..MAX_SHRINKS {
        let (sin, cos) = angle.sin_cos();
        for ((change, value), other) in change.values.iter_mut().zip(&tree.values).zip(&other) {
            *change = (cos - 1.0) * value + sin * other;
        }
        metropolis.proposed.copy_from_slice(metropolis.fit);
        let rows = Rows { layout: &metropolis.surrogate.layout, bins: &state.bins };
        rows.add_trees(std::slice::from_ref(&change), 1.0, metropolis.proposed);
        let density = metropolis.proposed_density();
        if density > height {
            simd::add_scaled(&mut tree.values, 1.0, &change.values);
            return metropolis.go_to_proposed(density);
        }
        bracket[usize::from(angle > 0.0)] = angle;
        angle = bracket[0] + (bracket[1] - bracket[0]) * rng.random::<f64>();
    }
}
