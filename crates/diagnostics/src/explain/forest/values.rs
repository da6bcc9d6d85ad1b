//! The interface between the explainers and any kind of forest.
//!
//! A `column` is a position among the forest's predictors, and an `output` one among its outputs.
//! Values come in the order of the rows.

use arboleda_model::Draw;

/// Two columns, the lesser first.
pub type Pair = [usize; 2];

/// The cells of a grid, as one forest sees them.
pub struct Settings {
    pub cells: usize,
    /// Each column that is set, with its value in each cell. The grid may set none of them.
    pub columns: Vec<(usize, Vec<f64>)>,
}

/// A value times, for each of some columns, the share of each row that passes a leaf's conditions on it.
pub struct Product<'p> {
    pub value: f64,
    pub factors: &'p [(usize, Selection<'p>)],
}

/// A share of each row, as either kind of tree has it.
#[derive(Clone, Copy)]
pub enum Selection<'s> {
    Set(&'s [u64]),
    Shares(&'s [f32]),
}

/// One forest of a model on some rows. Threads share it, and each makes its own working states.
pub trait ForestValues: Send + Sync {
    /// For each draw, the share of the splits that are on each column; zeros if it has none.
    fn split_shares(&self, draws: &[&Draw], output: usize) -> Vec<Vec<f64>>;

    /// Sets `values` to those of an output, up to a constant.
    fn values(&self, draw: &Draw, output: usize, values: &mut Vec<f64>);

    /// Calls `visit` with each product that an output is the sum of, center included.
    fn products(&self, draw: &Draw, output: usize, visit: &mut dyn FnMut(Product<'_>));

    /// Starts on the values with columns set to the cells of some grids.
    fn sweeping<'a>(&'a self, grids: &'a [Settings]) -> Box<dyn Sweeping<'a> + 'a>;

    /// Starts on the values of an output with columns pruned away.
    fn pruning<'a>(&'a self, output: usize) -> Box<dyn Pruning<'a> + 'a>;

    /// For draw after draw, calls `visit` with each pair that may interact, and its partial
    /// dependence less that of each column alone. That is taken at each row, up to a constant.
    fn interactions(&self, draws: &[&Draw], output: usize, visit: &mut dyn FnMut(Pair, &mut [f64]));
}

/// The values of all outputs, center included, with columns set in every row.
pub trait Sweeping<'a> {
    fn load(&mut self, draw: &'a Draw);

    /// Moves to the first cell of a grid, or else on to a later one, and returns the next cell at which
    /// the values may differ. It must not be moved past that in one go.
    fn move_to(&mut self, grid: usize, cell: usize) -> usize;

    /// Adds the values at that cell to `out`, output after output.
    fn add_to(&self, out: &mut [f64]);

    /// Calls `visit` for each output in turn, with its mean over the rows at every cell of a grid.
    fn means(&mut self, grid: usize, visit: &mut dyn FnMut(&[f64]));
}

/// The values of trees in which a split on a dropped column is the average of its branches,
/// weighted by the rows that they have in the whole tree.
pub trait Pruning<'a> {
    /// Keeps the columns for which `kept` is true.
    fn load(&mut self, draw: &'a Draw, kept: &[bool]);

    /// The columns that the whole trees split on.
    fn columns(&self) -> &[usize];

    /// Brings a dropped column back.
    fn restore(&mut self, column: usize);

    /// The values up to a constant, as they are or `without` a kept column. The caller may change them.
    fn values(&mut self, without: Option<usize>) -> &mut [f64];
}
