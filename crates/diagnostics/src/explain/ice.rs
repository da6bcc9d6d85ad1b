//! Individual conditional expectation (Goldstein, Kapelner, Bleich and Pitkin 2015).

use arboleda_model::Draw;
use ndarray::{Array2, Array3, Axis};
use rayon::prelude::*;

use super::grid::Setting;
use super::outputs::{Targets, rows_of, sample_rows};
use super::row_values::{by_draw, joined, posterior_means};
use super::sweep::{COLUMNS_AT_ONCE, Cells};
use super::{Explainer, Grid};
use crate::{Band, Error, Interval};

/// The most values that the curves of one column may have.
const MAX_VALUES: usize = 10_000_000;
/// For intervals, the draws of as many rows are held at once as have this many values.
const HELD_VALUES: usize = 1 << 23;
/// For means, as many columns are swept together as have this many values.
const SUMMED_VALUES: usize = 1 << 19;

/// Output × cell × row means, and perhaps their intervals.
type Estimates = (Array3<f64>, Option<Array3<Interval>>);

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
        let mut results = Vec::from_iter(settings.iter().map(|_| Vec::new()));
        for response in &all.responses {
            let targets = Targets { graph: all.graph.clone(), responses: vec![response.clone()] };
            let is_used = |(setting, _): &(&Setting, _)| all.uses(response, &setting.grid.column);
            let mut used = Vec::from_iter(settings.iter().zip(&mut results).filter(is_used));
            let Some(cells) = used.iter().map(|(setting, _)| setting.grid.values.len()).max()
            else {
                continue;
            };
            let rows = rows.clone().among(rows_of(&all.graph, &response.variable).size())?;
            let values = cells.saturating_mul(targets.outputs().len() * rows.len());
            check_size(values)?;
            for some in used.chunks_mut((SUMMED_VALUES / values).clamp(1, COLUMNS_AT_ONCE)) {
                let settings = Vec::from_iter(some.iter().map(|&(setting, _)| setting));
                let curves = self.curves_of(&targets, &rows, &settings, &draws, centring)?;
                some.iter_mut().zip(curves).for_each(|((_, results), own)| results.extend(own));
            }
        }
        Ok(results.into_iter().flatten().collect())
    }

    /// For each of some `settings`, the curves of each output of a single variable. They have
    /// intervals if there is any `centring`.
    fn curves_of(
        &self,
        targets: &Targets,
        rows: &[usize],
        settings: &[&Setting],
        draws: &[&Draw],
        centring: Option<bool>,
    ) -> Result<Vec<Vec<Ice>>, Error> {
        let grids = Vec::from_iter(settings.iter().map(|&setting| Cells(vec![setting])));
        let with_intervals = |cells, is_centred| {
            let bands = self.bands(targets, rows, cells, draws, is_centred)?;
            let intervals = bands.map(|&Band { lower, upper, .. }| Interval { lower, upper });
            Ok((bands.map(|band| band.mean), Some(intervals)))
        };
        let estimates: Vec<Estimates> = match centring {
            None => posterior_means(targets, rows, &grids, draws)?
                .into_iter()
                .map(|means| (means, None))
                .collect(),
            Some(is_centred) => grids
                .iter()
                .map(|cells| with_intervals(cells, is_centred))
                .collect::<Result<_, Error>>()?,
        };
        let outputs = targets.outputs();
        let of_setting = |(setting, (means, intervals)): (&&Setting, Estimates)| {
            Vec::from_iter(outputs.iter().enumerate().map(|(at, output)| Ice {
                output: output.name.clone(),
                label: output.label.clone(),
                grid: setting.grid.clone(),
                rows: rows.to_vec(),
                curves: by_row(&means, at),
                is_centred: centring == Some(true),
                intervals: intervals.as_ref().map(|all| by_row(all, at)),
                probability: self.probability,
            }))
        };
        Ok(settings.iter().zip(estimates).map(of_setting).collect())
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

/// The row × cell values of one output.
fn by_row<T: Clone>(values: &Array3<T>, output: usize) -> Array2<T> {
    values.index_axis(Axis(0), output).t().as_standard_layout().into_owned()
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
