//! Runs a statistic over every element of an array, in parallel.

use ndarray::{ArrayView3, Axis, Slice};
use rayon::prelude::*;

use super::Estimator;

/// Elements are gathered a cache line's worth at a time, since a draw usually stores them side by side.
const BLOCK: usize = 8;

/// Calls `statistic` with each element's draws, chain after chain, and a workspace that is reused.
pub(crate) fn map_elements<W, T: Send>(
    draws: ArrayView3<'_, f64>,
    workspace: impl Fn() -> W + Sync,
    statistic: impl Fn(&mut W, &[f64]) -> T + Sync,
) -> Vec<T> {
    map_numbered(draws, workspace, |workspace, _, series| statistic(workspace, series))
}

/// [`map_elements`] with each element's position too.
pub(crate) fn map_numbered<W, T: Send>(
    draws: ArrayView3<'_, f64>,
    workspace: impl Fn() -> W + Sync,
    statistic: impl Fn(&mut W, usize, &[f64]) -> T + Sync,
) -> Vec<T> {
    let (chains, length, elements) = draws.dim();
    let total = chains * length;
    let gather_and_map = |(workspace, series): &mut (W, Vec<f64>), first: usize| {
        let width = BLOCK.min(elements - first);
        let block = draws.slice_axis(Axis(2), Slice::from(first..first + width));
        series.resize(width * total, 0.0);
        for (draw, values) in block.rows().into_iter().enumerate() {
            for (series, &value) in series.chunks_exact_mut(total).zip(values) {
                series[draw] = value;
            }
        }
        let results = (0..width).map(|element| {
            statistic(workspace, first + element, &series[element * total..][..total])
        });
        results.collect::<Vec<T>>()
    };
    let firsts = (0..elements).into_par_iter().step_by(BLOCK);
    firsts.map_init(|| (workspace(), Vec::new()), gather_and_map).flatten_iter().collect()
}

/// [`map_elements`] with an [`Estimator`] as the workspace.
pub(crate) fn map_series<T: Send>(
    draws: ArrayView3<'_, f64>,
    statistic: impl Fn(&mut Estimator, &[f64]) -> T + Sync,
) -> Vec<T> {
    let estimator = Estimator::new(draws.len_of(Axis(0)), draws.len_of(Axis(1)));
    map_elements(draws, || estimator.clone(), statistic)
}
