//! Individual conditional expectation (Goldstein, Kapelner, Bleich and Pitkin 2015).

use arboleda_model::Draw;
use ndarray::{Array2, Array3, Axis};
use rayon::prelude::*;

use super::grid::Setting;
use super::outputs::{Targets, rows_of, sample_rows};
use super::row_values::{by_draw, joined, on_rows};
use super::sweep::{Cells, Sweep};
use super::{Explainer, Grid};
use crate::{Band, Error, Interval};

/// The most values that the curves of one column may have.
const MAX_VALUES: usize = 10_000_000;
/// For intervals, the draws of as many rows are held at once as have this many values.
const HELD_VALUES: usize = 1 << 23;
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
    pub(super) fn among(self, rows: usize) -> Result<Vec<usize>, Error> {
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
    /// The interval at each of those points, [if they were asked for](Explainer::ice_with_intervals).
    pub intervals: Option<Array2<Interval>>,
    /// That of the intervals.
    pub probability: f64,
}

impl Ice {
    /// The curves shifted to start at zero, which shows how their shapes differ. Intervals cannot be
    /// shifted, and are dropped.
    #[must_use]
    pub fn centred(mut self) -> Self {
        for mut curve in self.curves.rows_mut() {
            let first = curve[0];
            curve -= first;
        }
        self.intervals = self.intervals.filter(|_| self.is_centred);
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
        self.curves(rows, None)
    }

    /// The same with an interval at each point, which takes longer. If `is_centred`, each draw's
    /// curve is shifted to start at zero first.
    pub fn ice_with_intervals(&self, rows: Rows, is_centred: bool) -> Result<Vec<Ice>, Error> {
        self.curves(rows, Some(is_centred))
    }

    fn curves(&self, rows: Rows, centring: Option<bool>) -> Result<Vec<Ice>, Error> {
        let all = self.targets()?;
        let (settings, draws) = (self.settings(&all)?, self.thinned(all.most_rows())?);
        let mut results = Vec::new();
        for setting @ Setting { grid, .. } in &settings {
            for response in all.responses.iter().filter(|response| all.uses(response, &grid.column))
            {
                let axis = rows_of(&all.graph, &response.variable);
                let rows = rows.clone().among(axis.size())?;
                let targets =
                    Targets { graph: all.graph.clone(), responses: vec![response.clone()] };
                let (outputs, cells) = (targets.outputs(), Cells(vec![setting]));
                check_size(cells.len().saturating_mul(outputs.len() * rows.len()))?;
                let (means, intervals) = match centring {
                    None => (posterior_means(&targets, &rows, &cells, &draws)?, None),
                    Some(is_centred) => {
                        let bands = self.bands(&targets, &rows, &cells, &draws, is_centred)?;
                        (
                            bands.map(|band| band.mean),
                            Some(bands.map(|&Band { lower, upper, .. }| Interval { lower, upper })),
                        )
                    }
                };
                for (at, output) in outputs.into_iter().enumerate() {
                    results.push(Ice {
                        output: output.name,
                        label: output.label,
                        grid: grid.clone(),
                        rows: rows.clone(),
                        curves: means.index_axis(Axis(0), at).t().as_standard_layout().into_owned(),
                        is_centred: centring == Some(true),
                        intervals: intervals.as_ref().map(|all| {
                            all.index_axis(Axis(0), at).t().as_standard_layout().into_owned()
                        }),
                        probability: self.probability,
                    });
                }
            }
        }
        Ok(results)
    }

    /// Output × cell × row bands of a single variable.
    fn bands(
        &self,
        targets: &Targets,
        rows: &[usize],
        cells: &Cells<'_>,
        draws: &[&Draw],
        is_centred: bool,
    ) -> Result<Array3<Band>, Error> {
        let per_row = targets.outputs().len() * cells.len() * draws.len();
        let of_some = |rows: &[usize]| {
            let mut values = by_draw(targets, rows, cells, draws)?;
            if is_centred {
                values.par_iter_mut().for_each(|values| *values -= &values.select(Axis(1), &[0]));
            }
            let points = Vec::from_iter(ndarray::indices(values[0].raw_dim()));
            let band = |&point| {
                Band::of(values.iter().map(|values| values[point]).collect(), self.probability)
            };
            let bands = points.par_iter().map(band).collect();
            Ok(Array3::from_shape_vec(values[0].raw_dim(), bands).expect("each point has a band"))
        };
        let parts = rows.chunks((HELD_VALUES / per_row).max(1)).map(of_some);
        Ok(joined(Axis(2), &parts.collect::<Result<Vec<_>, Error>>()?))
    }
}

fn check_size(values: usize) -> Result<(), Error> {
    let (task, remedy) = ("the ICE curves of a column", "use fewer rows or grid points");
    (values <= MAX_VALUES).then_some(()).ok_or(Error::TooLarge {
        task,
        values,
        limit: MAX_VALUES,
        remedy,
    })
}

/// Output × cell × row means over the draws, of a single variable.
fn posterior_means(
    targets: &Targets,
    rows: &[usize],
    cells: &Cells<'_>,
    draws: &[&Draw],
) -> Result<Array3<f64>, Error> {
    let sums =
        on_rows(targets, rows, cells, |sweep, shape| Ok(vec![add_up(sweep, shape, draws)?]))?;
    Ok(&sums[0] / draws.len() as f64)
}

fn add_up(sweep: &Sweep<'_>, shape: [usize; 3], draws: &[&Draw]) -> Result<Array3<f64>, Error> {
    if draws.len() > RUN {
        let (first, second) = draws.split_at(draws.len() / 2);
        let (first, second) =
            rayon::join(|| add_up(sweep, shape, first), || add_up(sweep, shape, second));
        return Ok(first? + second?);
    }
    sweep.start().total(draws, shape)
}
