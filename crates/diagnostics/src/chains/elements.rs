//! Runs a statistic over every element of an array, in parallel.

use ndarray::{ArrayView3, Axis, Slice};
use rayon::prelude::*;

use super::Estimator;

/// Elements are gathered two cache lines' worth at a time, since a draw usually stores them side by side.
const BLOCK: usize = 16;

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
    let gather_and_map = |(workspace, block, series): &mut (W, Vec<[f64; BLOCK]>, Vec<f64>),
                          first: usize| {
        let width = BLOCK.min(elements - first);
        block.resize(total, [0.0; BLOCK]);
        series.resize(total, 0.0);
        // This loop does nothing else, so that memory fetches many lines at once.
        match draws.as_slice().filter(|_| width == BLOCK) {
            Some(all) => (block.iter_mut().zip(all.chunks(elements)))
                .for_each(|(own, draw)| own.copy_from_slice(&draw[first..][..BLOCK])),
            None => {
                let own = draws.slice_axis(Axis(2), Slice::from(first..first + width));
                for (own, draw) in block.iter_mut().zip(own.rows()) {
                    own.iter_mut().zip(draw).for_each(|(own, &value)| *own = value);
                }
            }
        }
        let results = (0..width).map(|element| {
            series.iter_mut().zip(&*block).for_each(|(value, draw)| *value = draw[element]);
            statistic(workspace, first + element, series)
        });
        results.collect::<Vec<T>>()
    };
    let firsts = (0..elements).into_par_iter().step_by(BLOCK);
    firsts
        .map_init(|| (workspace(), Vec::new(), Vec::new()), gather_and_map)
        .flatten_iter()
        .collect()
}

/// [`map_elements`] with an [`Estimator`] as the workspace.
pub(crate) fn map_series<T: Send>(
    draws: ArrayView3<'_, f64>,
    statistic: impl Fn(&mut Estimator, &[f64]) -> T + Sync,
) -> Vec<T> {
    let estimator = Estimator::new(draws.len_of(Axis(0)), draws.len_of(Axis(1)));
    map_elements(draws, || estimator.clone(), statistic)
}
