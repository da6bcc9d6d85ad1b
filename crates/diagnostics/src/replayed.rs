//! The values of quantities at some draws of a model.

use arboleda_model::{Draw, Graph, Quantity, Replay};
use ndarray::Array2;
use rayon::prelude::*;

use crate::{Error, evenly_spaced};

/// These rows are plenty to see a misfit that is large enough to report.
pub(crate) const MAX_ROWS: usize = 5000;

/// For each quantity, draw × entry values, for at most `most` evenly spaced entries. The position
/// of a draw is its seed, so the result is the same every time.
pub(crate) fn replayed(
    graph: &Graph,
    draws: &[&Draw],
    quantities: &[Quantity<'_>],
    most: usize,
) -> Result<Vec<Array2<f64>>, Error> {
    replayed_with(graph, draws, quantities, |values| evenly_spaced(values, most))
}

/// The same for the entries that `pick` takes from the values of a quantity.
pub(crate) fn replayed_with(
    graph: &Graph,
    draws: &[&Draw],
    quantities: &[Quantity<'_>],
    pick: impl Fn(&[f64]) -> Vec<f64> + Sync,
) -> Result<Vec<Array2<f64>>, Error> {
    let run = |replay: &mut Replay<'_>, (seed, draw): (usize, &&Draw)| {
        replay.run(draw, seed as u64)?;
        Ok((0..quantities.len()).map(|index| pick(replay.values(index))).collect())
    };
    let values = draws.par_iter().enumerate().map_with(Replay::new(graph, quantities)?, run);
    let values: Vec<Vec<Vec<f64>>> = values.collect::<Result<_, Error>>()?;
    let gather = |index: usize| {
        let entries = values.first().map_or(0, |first| first[index].len());
        Array2::from_shape_fn((draws.len(), entries), |(draw, entry)| values[draw][index][entry])
    };
    Ok((0..quantities.len()).map(gather).collect())
}
