//! The values of chosen rows at each cell of a grid, as output × cell × row arrays.

use arboleda_model::{Draw, Graph};
use ndarray::{Array3, Axis, aview1, concatenate};
use rayon::prelude::*;

use super::outputs::{Targets, rows_of};
use super::run_sums::RunSums;
use super::sweep::{Cells, Sweep, over_grids};
use crate::Error;

/// Draws are added up in about this many runs, whatever the number of threads, and none shorter than this.
const RUNS: usize = 16;
const SHORTEST_RUN: usize = 64;

pub(super) fn joined<T: Clone>(axis: Axis, parts: &[Array3<T>]) -> Array3<T> {
    let parts: Vec<_> = parts.iter().map(|part| part.view()).collect();
    concatenate(axis, &parts).expect("there are parts, all of one shape")
}

/// For each of some `grids`, the arrays that `compute` makes on some `rows`. It is given a sweep and
/// the shape for each of its grids. All `targets` must have the same rows.
fn on_rows(
    targets: &Targets,
    rows: &[usize],
    grids: &[Cells<'_>],
    compute: impl Fn(&Sweep<'_>, &[[usize; 3]]) -> Result<Vec<Vec<Array3<f64>>>, Error>,
) -> Result<Vec<Vec<Array3<f64>>>, Error> {
    let axis = rows_of(&targets.graph, &targets.responses[0].variable);
    // Where a row's value depends on other rows, all must be predicted.
    let selected = targets.graph.select_rows(axis.name(), rows);
    let graph = selected.as_ref().unwrap_or(&targets.graph);
    let at = |graph: &Graph, grids: &[Cells<'_>]| {
        let count = if selected.is_some() { rows.len() } else { axis.size() };
        let shapes = grids.iter().map(|cells| [targets.outputs().len(), cells.len(), count]);
        let mut arrays = compute(&Sweep::new(graph, targets, grids)?, &Vec::from_iter(shapes))?;
        for all in arrays.iter_mut().flatten().filter(|_| selected.is_none()) {
            *all = all.select(Axis(2), rows);
        }
        Ok(arrays)
    };
    over_grids(targets, graph, grids, at, |by_cell| {
        let mut by_cell = Vec::from_iter(by_cell.into_iter().map(Vec::into_iter));
        let next = || by_cell.iter_mut().map(Iterator::next).collect::<Option<Vec<_>>>();
        std::iter::from_fn(next).map(|parts| joined(Axis(1), &parts)).collect()
    })
}

/// An array for each draw.
pub(super) fn by_draw(
    targets: &Targets,
    rows: &[usize],
    cells: &Cells<'_>,
    draws: &[&Draw],
) -> Result<Vec<Array3<f64>>, Error> {
    let mut grids = on_rows(targets, rows, std::slice::from_ref(cells), |sweep, shapes| {
        let arrays = draws.par_iter().map_init(
            || sweep.start(),
            |run, draw| {
                let mut array = Array3::zeros(shapes[0]);
                run.values(draw, |[_, output], cells, values| {
                    let mut output = array.index_axis_mut(Axis(0), output);
                    output.slice_axis_mut(Axis(0), cells.into()).assign(&aview1(values));
                })?;
                Ok(array)
            },
        );
        Ok(vec![arrays.collect::<Result<_, Error>>()?])
    })?;
    Ok(grids.remove(0))
}

/// For each grid, the means over the draws.
pub(super) fn posterior_means(
    targets: &Targets,
    rows: &[usize],
    grids: &[Cells<'_>],
    draws: &[&Draw],
) -> Result<Vec<Array3<f64>>, Error> {
    let means = on_rows(targets, rows, grids, |sweep, shapes| {
        let sums = add_up(sweep, shapes, draws, draws.len().div_ceil(RUNS))?;
        Ok(sums.into_iter().map(|sums| vec![sums.into_cells() / draws.len() as f64]).collect())
    })?;
    Ok(means.into_iter().flatten().collect())
}

fn add_up(
    sweep: &Sweep<'_>,
    shapes: &[[usize; 3]],
    draws: &[&Draw],
    longest_run: usize,
) -> Result<Vec<RunSums>, Error> {
    if draws.len() > longest_run.max(SHORTEST_RUN) {
        let (first, second) = draws.split_at(draws.len() / 2);
        let half = |draws| add_up(sweep, shapes, draws, longest_run);
        let (first, second) = rayon::join(|| half(first), || half(second));
        return Ok(first?
            .into_iter()
            .zip(second?)
            .map(|(first, second)| first.plus(&second))
            .collect());
    }
    let (mut run, mut sums) =
        (sweep.start(), Vec::from_iter(shapes.iter().copied().map(RunSums::new)));
    for draw in draws {
        run.values(draw, |[grid, output], cells, values| sums[grid].add(output, cells, values))?;
    }
    Ok(sums)
}
