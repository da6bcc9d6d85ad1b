//! The draws of a fit, applied to some rows.

use super::Chains;
use super::evaluation::{Evaluation, entries_of};
use crate::Result;
use crate::error::SizeLimit;
use arboleda_diagnostics::Band;
use arboleda_model::Quantity;
use arboleda_model::{Dim, Error as ModelError, Graph};
use arboleda_simd::WORD;
use ndarray::{ArrayD, ArrayView3, Axis, Slice};
use std::fmt;
use std::ops::Range;
use std::sync::Arc;

const IN_MEMORY: SizeLimit = SizeLimit {
    gibibytes: 4,
    what: "these draws",
    remedy: "ask for their bands, or take them in chunks",
};
/// A chunk holds about this many values, which is 64 MiB.
const CHUNK_VALUES: usize = 1 << 23;

/// What a fit says of some rows. Values are computed when they are asked for, each from one draw's
/// trees and that same draw's parameters.
///
/// Intervals hold 94%, unless the fit [says otherwise](crate::Fit::with_interval).
///
/// The noise in the draws of an observed variable is fixed by the fit's seed and the row's number,
/// so every method sees the same draws.
#[derive(Clone)]
pub struct Prediction {
    pub(crate) graph: Graph,
    pub(crate) chains: Arc<Chains>,
    /// The rows of the file that come before these.
    pub(crate) first_row: usize,
    /// The probability that its intervals hold.
    pub(crate) interval: f64,
}

/// Every draw of some consecutive rows.
#[derive(Clone, Debug)]
#[non_exhaustive]
pub struct Chunk {
    /// The rows, counted from 0.
    pub rows: Range<usize>,
    /// For each quantity, chain × draw × its own axes. One that has no rows is whole in every chunk.
    pub values: Vec<ArrayD<f64>>,
}

/// Chain × draw × entry.
pub(crate) fn flat(draws: &ArrayD<f64>) -> ArrayView3<'_, f64> {
    let shape = draws.shape();
    let shape = (shape[0], shape[1], shape[2..].iter().product());
    draws.view().into_shape_with_order(shape).expect("only axes are joined")
}

impl Prediction {
    /// The same draws, applied to another form of the model.
    pub(crate) fn with_graph(&self, graph: Graph) -> Self {
        Self { graph, chains: self.chains.clone(), ..*self }
    }

    /// The model on these rows, which has the axes and labels of each variable.
    pub fn graph(&self) -> &Graph {
        &self.graph
    }

    /// The draws of a variable, as chain × draw × its own axes, if they take at most 4 GiB.
    /// Those of an observed variable are predictive draws.
    pub fn draws(&self, variable: &str) -> Result<ArrayD<f64>> {
        self.whole(Quantity::Value(variable))
    }

    pub(super) fn whole(&self, quantity: Quantity<'_>) -> Result<ArrayD<f64>> {
        self.check_replaced(&[quantity])?;
        Ok(self.arrays(&self.graph, &[quantity], 0, Vec::new())?.remove(0))
    }

    /// The mean and the interval of each entry of these variables, for any number of rows.
    pub fn bands<const N: usize>(&self, variables: [&str; N]) -> Result<[ArrayD<Band>; N]> {
        self.bands_of(variables.map(Quantity::Value))
    }

    /// The expected response in each row of an observed variable, with its interval. It is
    /// computed from each draw's parameters, without noise; see [`Quantity::Mean`].
    pub fn expected(&self, observed: &str) -> Result<ArrayD<Band>> {
        let [bands] = self.bands_of([Quantity::Mean(observed)])?;
        Ok(bands)
    }

    /// Like [`bands`](Self::bands), for any quantities. They share one pass over the trees.
    pub fn bands_of<const N: usize>(
        &self,
        quantities: [Quantity<'_>; N],
    ) -> Result<[ArrayD<Band>; N]> {
        self.bands_and(quantities, |_| ())
    }

    /// The same, and shows `visit` each chunk on the way.
    pub(super) fn bands_and<const N: usize>(
        &self,
        quantities: [Quantity<'_>; N],
        mut visit: impl FnMut(&Chunk),
    ) -> Result<[ArrayD<Band>; N]> {
        let (dims, rows) = (self.dims_of(&quantities)?, self.row_axis(&quantities)?);
        let unset = Band { mean: f64::NAN, lower: f64::NAN, upper: f64::NAN };
        let mut bands = std::array::from_fn(|i| {
            ArrayD::from_elem(dims[i].iter().map(|dim| dim.size()).collect::<Vec<_>>(), unset)
        });
        self.for_each_chunk(&quantities, |chunk| {
            for ((bands, dims), values) in bands.iter_mut().zip(&dims).zip(&chunk.values) {
                let is_chunked =
                    |axis: Axis| rows.is_some_and(|rows| rows.name() == dims[axis.index()].name());
                let mut part = bands.slice_each_axis_mut(|axis| match is_chunked(axis.axis) {
                    true => Slice::from(chunk.rows.clone()),
                    false => Slice::from(..),
                });
                let computed =
                    self.chains.install(|| Band::of_each_holding(flat(values), self.interval));
                part.iter_mut().zip(computed).for_each(|(band, computed)| *band = computed);
            }
            visit(chunk);
            Ok(())
        })?;
        Ok(bands)
    }

    /// Every draw of these quantities, for about 64 MiB worth of rows at a time.
    ///
    /// There is a single chunk if the value in one row depends on other rows.
    pub fn chunks<'a>(
        &'a self,
        quantities: &'a [Quantity<'a>],
    ) -> Result<impl Iterator<Item = Result<Chunk>> + 'a> {
        Ok(self.parts(quantities)?.map(|part| self.chunk(quantities, part, Vec::new())))
    }

    /// Shows `visit` those chunks in turn, which then share their memory.
    pub(crate) fn for_each_chunk(
        &self,
        quantities: &[Quantity<'_>],
        mut visit: impl FnMut(&Chunk) -> Result<()>,
    ) -> Result<()> {
        let mut spare = Vec::new();
        for part in self.parts(quantities)? {
            let chunk = self.chunk(quantities, part, spare)?;
            visit(&chunk)?;
            spare =
                chunk.values.into_iter().map(|draws| draws.into_raw_vec_and_offset().0).collect();
        }
        Ok(())
    }

    /// The rows of each chunk, and the model on those unless they cannot be taken apart.
    fn parts(
        &self,
        quantities: &[Quantity<'_>],
    ) -> Result<impl Iterator<Item = (Range<usize>, Option<Graph>)> + use<'_>> {
        self.check_replaced(quantities)?;
        let axis = self.row_axis(quantities)?;
        let rows = axis.map_or(1, Dim::size);
        let sizes = quantities.iter().map(|&quantity| entries_of(&self.graph, quantity));
        let per_row = sizes.sum::<Result<usize>>()?.div_ceil(rows).max(1) * self.chains.draws.len();
        // A single row would broadcast, and hide that rows are tied to another axis.
        let axis = axis.filter(|axis| self.graph.select_rows(axis.name(), &[0, 0]).is_some());
        let step = axis.map_or(rows, |_| (CHUNK_VALUES / per_row).max(1));
        // Trees take whole words of rows, so any other step would waste some.
        let step = if step < rows && step > WORD { step / WORD * WORD } else { step };
        Ok((0..rows).step_by(step).map(move |first| {
            let rows = first..rows.min(first + step);
            let part = axis.and_then(|axis| {
                self.graph.select_rows(axis.name(), &Vec::from_iter(rows.clone()))
            });
            (rows, part)
        }))
    }

    fn chunk(
        &self,
        quantities: &[Quantity<'_>],
        (rows, part): (Range<usize>, Option<Graph>),
        spare: Vec<Vec<f64>>,
    ) -> Result<Chunk> {
        let values =
            self.arrays(part.as_ref().unwrap_or(&self.graph), quantities, rows.start, spare)?;
        Ok(Chunk { rows, values })
    }

    fn dims_of(&self, quantities: &[Quantity<'_>]) -> Result<Vec<Vec<&Dim>>> {
        quantities.iter().map(|quantity| Ok(quantity.dims(&self.graph)?)).collect()
    }

    /// In a model with several sets of rows, those that were not replaced must not pass for new ones.
    fn check_replaced(&self, quantities: &[Quantity<'_>]) -> Result<()> {
        if !self.graph.dims().iter().any(|dim| dim.is_rows() && dim.is_changed()) {
            return Ok(());
        }
        let dims = self.dims_of(quantities)?.concat();
        let is_stale = |axis: &Dim| {
            axis.is_rows() && !axis.is_changed() && dims.iter().any(|dim| dim.name() == axis.name())
        };
        let inputs = self.graph.inputs().iter().zip(self.graph.needed_inputs());
        let mut predictors = inputs.filter_map(|(input, needed)| needed.then_some(input));
        match predictors.find(|input| is_stale(self.graph.dims_of_input(input)[0])) {
            Some(input) => Err(ModelError::MissingData { name: input.name().into() }.into()),
            None => Ok(()),
        }
    }

    fn row_axis(&self, quantities: &[Quantity<'_>]) -> Result<Option<&Dim>> {
        Ok(self.dims_of(quantities)?.into_iter().flatten().find(|dim| dim.is_rows()))
    }

    /// Evaluates `graph`, which has these rows from `first` on.
    fn arrays(
        &self,
        graph: &Graph,
        quantities: &[Quantity<'_>],
        first: usize,
        spare: Vec<Vec<f64>>,
    ) -> Result<Vec<ArrayD<f64>>> {
        let evaluation = Evaluation::new(graph, &self.chains, quantities)?;
        IN_MEMORY.check(self.chains.draws.len(), evaluation.width())?;
        let values = evaluation
            .starting_at_row(self.first_row + first)
            .refill(0..self.chains.draws.len(), spare)?;
        let shaped = |(quantity, values): (&Quantity<'_>, Vec<f64>)| {
            let mut shape = vec![self.chains.count, self.chains.length()];
            shape.extend(quantity.dims(graph)?.iter().map(|dim| dim.size()));
            Ok(ArrayD::from_shape_vec(shape, values).expect("every draw has all entries"))
        };
        quantities.iter().zip(values).map(shaped).collect()
    }
}

impl fmt::Debug for Prediction {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.debug_struct("Prediction")
            .field("draws", &self.chains.draws.len())
            .finish_non_exhaustive()
    }
}
