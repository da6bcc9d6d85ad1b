//! Individual conditional expectation (Goldstein, Kapelner, Bleich and Pitkin 2015).

use arboleda_model::{Draw, Graph};
use arboleda_simd as simd;
use ndarray::{Array2, Array3, Axis, concatenate};

use super::grid::Setting;
use super::outputs::{Targets, rows_of, sample_rows};
use super::sweep::{Cells, Sweep};
use super::{Explainer, Grid};
use crate::Error;

/// The most values that the curves of one column may have.
const MAX_VALUES: usize = 10_000_000;
/// Draws are added up in runs of at most this many, whatever the number of threads.
const RUN: usize = 64;

/// The rows that get a curve.
#[derive(Clone, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub enum Rows {
    /// Every row.
    All,
    /// So many at random, or all if there are no more. The same rows are picked every time.
    Sample(usize),
    /// These, counted from 0.
    Chosen(Vec<usize>),
}

impl Rows {
    fn among(self, rows: usize) -> Result<Vec<usize>, Error> {
        let picked = match self {
            Self::All => (0..rows).collect(),
            Self::Chosen(chosen) => chosen,
            Self::Sample(size) => sample_rows(rows, size),
        };
        match picked.iter().max() {
            None => Err(Error::OutOfRange {
                setting: "the number of rows",
                value: 0.0,
                allowed: "at least 1",
            }),
            Some(&index) if index >= rows => Err(Error::NoSuchRow { index, rows }),
            Some(_) => Ok(picked),
        }
    }
}

/// How one output of some rows would change with one column.
#[derive(Clone, Debug, PartialEq)]
pub struct Ice {
    /// The variable, as `name[label]` if it has several outputs.
    pub output: String,
    /// What it is in terms of the outcome, such as "expected count", for an axis.
    pub label: String,
    /// The column and the values that it was set to.
    pub grid: Grid,
    /// The row of each curve, counted from 0.
    pub rows: Vec<usize>,
    /// The posterior mean for each of those rows, at each value.
    pub curves: Array2<f64>,
    /// Whether the curves are [centred](Self::centred).
    pub is_centred: bool,
}

impl Ice {
    /// The curves shifted to start at zero, which shows how their shapes differ.
    #[must_use]
    pub fn centred(mut self) -> Self {
        for mut curve in self.curves.rows_mut() {
            let first = curve[0];
            curve -= first;
        }
        self.is_centred = true;
        self
    }

    /// The mean of the curves. That of all rows is the partial dependence.
    pub fn mean(&self) -> Vec<f64> {
        (self.curves.sum_axis(Axis(0)) / self.curves.nrows() as f64).to_vec()
    }
}

impl Explainer<'_> {
    /// For each column, and each output that it has a part in: a curve for each of `rows`, of the
    /// posterior mean with the column set to each value and the row's other columns as they are.
    pub fn ice(&self, rows: Rows) -> Result<Vec<Ice>, Error> {
        let all = self.targets()?;
        let (settings, draws) = (self.settings(&all)?, self.thinned(all.most_rows())?);
        let mut results = Vec::new();
        for setting @ Setting { grid, .. } in &settings {
            for response in all.responses.iter().filter(|response| all.uses(response, &grid.column))
            {
                let axis = rows_of(&all.graph, &response.variable);
                let rows = rows.clone().among(axis.size())?;
                // Where a row's value depends on other rows, all must be predicted.
                let selected = all.graph.select_rows(axis.name(), &rows);
                let is_selected = selected.is_some();
                let targets = Targets {
                    graph: selected.unwrap_or_else(|| all.graph.clone()),
                    responses: vec![response.clone()],
                };
                let means = posterior_means(&targets, &Cells(vec![setting]), &draws)?;
                for (output, means) in targets.outputs().into_iter().zip(means.outer_iter()) {
                    let place = |curve: usize| if is_selected { curve } else { rows[curve] };
                    let shape = (rows.len(), grid.values.len());
                    results.push(Ice {
                        output: output.name,
                        label: output.label,
                        grid: grid.clone(),
                        rows: rows.clone(),
                        curves: Array2::from_shape_fn(shape, |(curve, cell)| {
                            means[[cell, place(curve)]]
                        }),
                        is_centred: false,
                    });
                }
            }
        }
        Ok(results)
    }
}

/// Output × cell × row means over the draws, of a single variable.
fn posterior_means(
    targets: &Targets,
    cells: &Cells<'_>,
    draws: &[&Draw],
) -> Result<Array3<f64>, Error> {
    let (outputs, rows) = (targets.outputs().len(), targets.most_rows());
    let values = cells.len().saturating_mul(outputs * rows);
    if values > MAX_VALUES {
        return Err(Error::TooLarge {
            task: "the ICE curves of a column",
            values,
            limit: MAX_VALUES,
            remedy: "use fewer rows or grid points",
        });
    }
    let means = |graph: &Graph, cells: &Cells<'_>| {
        let sweep = Sweep::new(graph, targets, std::slice::from_ref(cells))?;
        Ok(add_up(&sweep, [outputs, cells.len(), rows], draws)? / draws.len() as f64)
    };
    if !cells.bypass_trees(targets) {
        return means(&targets.graph, cells);
    }
    let part = |cell| means(&cells.graph_at(&targets.graph, cell)?, &Cells::default());
    let parts = (0..cells.len()).map(part).collect::<Result<Vec<_>, Error>>()?;
    let parts: Vec<_> = parts.iter().map(|part| part.view()).collect();
    Ok(concatenate(Axis(1), &parts).expect("a grid has cells, all of one shape"))
}

fn add_up(sweep: &Sweep<'_>, shape: [usize; 3], draws: &[&Draw]) -> Result<Array3<f64>, Error> {
    if draws.len() > RUN {
        let (first, second) = draws.split_at(draws.len() / 2);
        let (first, second) =
            rayon::join(|| add_up(sweep, shape, first), || add_up(sweep, shape, second));
        return Ok(first? + second?);
    }
    let ([_, cells, rows], mut run) = (shape, sweep.start());
    let mut sums = vec![0.0; shape.iter().product()];
    for draw in draws {
        run.values(draw, |[_, output, cell], values, _| {
            simd::add_scaled(&mut sums[(output * cells + cell) * rows..][..rows], 1.0, values);
        })?;
    }
    Ok(Array3::from_shape_vec(shape, sums).expect("the length is the product of the shape"))
}
