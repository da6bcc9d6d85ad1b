//! The values of chosen rows at each cell of a grid, as output × cell × row arrays.

use arboleda_model::{Draw, Graph};
use ndarray::{Array3, Axis, concatenate};
use rayon::prelude::*;

use super::outputs::{Targets, rows_of};
use super::sweep::{Cells, Sweep};
use crate::Error;

pub(super) fn joined<T: Clone>(axis: Axis, parts: &[Array3<T>]) -> Array3<T> {
    let parts: Vec<_> = parts.iter().map(|part| part.view()).collect();
    concatenate(axis, &parts).expect("there are parts, all of one shape")
}

/// The arrays that `compute` makes of a sweep and their shape, on some `rows`. All `targets` must
/// have the same rows.
pub(super) fn on_rows(
    targets: &Targets,
    rows: &[usize],
    cells: &Cells<'_>,
    compute: impl Fn(&Sweep<'_>, [usize; 3]) -> Result<Vec<Array3<f64>>, Error>,
) -> Result<Vec<Array3<f64>>, Error> {
    let axis = rows_of(&targets.graph, &targets.responses[0].variable);
    // Where a row's value depends on other rows, all must be predicted.
    let selected = targets.graph.select_rows(axis.name(), rows);
    let graph = selected.as_ref().unwrap_or(&targets.graph);
    let at = |graph: &Graph, cells: &Cells<'_>| {
        let count = if selected.is_some() { rows.len() } else { axis.size() };
        let sweep = Sweep::new(graph, targets, std::slice::from_ref(cells))?;
        let arrays = compute(&sweep, [targets.outputs().len(), cells.len(), count])?;
        let picked =
            |all: Array3<f64>| if selected.is_some() { all } else { all.select(Axis(2), rows) };
        Ok::<Vec<_>, Error>(arrays.into_iter().map(picked).collect())
    };
    if !cells.bypass_trees(targets) {
        return at(graph, cells);
    }
    let mut by_cell = Vec::new();
    for cell in 0..cells.len() {
        by_cell.push(at(&cells.graph_at(graph, cell)?, &Cells::default())?.into_iter());
    }
    let next = || by_cell.iter_mut().map(Iterator::next).collect::<Option<Vec<_>>>();
    Ok(std::iter::from_fn(next).map(|parts| joined(Axis(1), &parts)).collect())
}

/// An array for each draw.
pub(super) fn by_draw(
    targets: &Targets,
    rows: &[usize],
    cells: &Cells<'_>,
    draws: &[&Draw],
) -> Result<Vec<Array3<f64>>, Error> {
    on_rows(targets, rows, cells, |sweep, shape| {
        draws.par_chunks(1).map_init(|| sweep.start(), |run, draw| run.total(draw, shape)).collect()
    })
}
