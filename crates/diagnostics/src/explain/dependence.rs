//! Partial dependence, as Friedman (2001) defines it.

use ndarray::{Array2, Array3, ArrayView1, Axis};
use rayon::prelude::*;

use arboleda_model::{Draw, Graph};

use super::grid::Setting;
use super::outputs::Targets;
use super::row_values::joined;
use super::sweep::{COLUMNS_AT_ONCE, Cells, Sweep, over_grids};
use super::{Explainer, Grid};
use crate::interval::narrowest;
use crate::{Band, Error, Interval};

/// The most averages that one grid may give, over all its cells, outputs and draws.
pub(super) const MAX_AVERAGES: usize = 100_000_000;

/// The partial dependence of one output on one column.
#[derive(Clone, Debug, PartialEq)]
pub struct Dependence {
    /// The variable, as `name[label]` if it has several outputs.
    pub output: String,
    /// What it is in terms of the outcome, such as "expected count", for an axis.
    pub label: String,
    /// The column and the values that it was set to.
    pub grid: Grid,
    /// At each value, the posterior of the average over the rows.
    pub estimates: Vec<Band>,
    /// The 50% HDI at each value.
    pub inner: Vec<Interval>,
    /// Up to 200 of the column's values at evenly spaced ranks, to show where the data are.
    pub rug: Vec<f64>,
    /// That of the intervals.
    pub probability: f64,
}

/// The partial dependence of one output on two columns.
#[derive(Clone, Debug, PartialEq)]
pub struct PairDependence {
    /// The variable, as `name[label]` if it has several outputs.
    pub output: String,
    /// What it is in terms of the outcome, such as "expected count", for an axis.
    pub label: String,
    /// The columns and the values that they were set to.
    pub grids: [Grid; 2],
    /// The posterior of the average over the rows, with an axis for each grid.
    pub estimates: Array2<Band>,
}

impl Explainer<'_> {
    /// For each column, and each output that it has a part in: sets the column to a value in every
    /// row, predicts, and averages over the rows, draw by draw. A transform such as `exp` comes
    /// before the average.
    pub fn partial_dependence(&self) -> Result<Vec<Dependence>, Error> {
        self.dependence_of(&self.targets()?)
    }

    pub(super) fn dependence_of(&self, targets: &Targets) -> Result<Vec<Dependence>, Error> {
        let (settings, outputs) = (self.settings(targets)?, targets.outputs());
        let draws = self.thinned(targets.most_rows())?;
        let mut results = Vec::new();
        for settings in settings.chunks(COLUMNS_AT_ONCE) {
            let cells: Vec<_> = settings.iter().map(|setting| Cells(vec![setting])).collect();
            for (Setting { grid, .. }, averages) in
                settings.iter().zip(averages(targets, &cells, &draws)?)
            {
                for (output, averages) in outputs.iter().zip(averages.axis_iter(Axis(1))) {
                    if !targets.uses(output.response, &grid.column) {
                        continue;
                    }
                    let summarise = |draws: ArrayView1<f64>| {
                        let draws = draws.to_vec();
                        (Band::of_series(&draws, self.probability), narrowest(&draws, 0.5))
                    };
                    let (estimates, inner) = averages.columns().into_iter().map(summarise).unzip();
                    results.push(Dependence {
                        output: output.name.clone(),
                        label: output.label.clone(),
                        rug: rug(grid, self.graph),
                        grid: grid.clone(),
                        estimates,
                        inner,
                        probability: self.probability,
                    });
                }
            }
        }
        Ok(results)
    }

    /// The partial dependence on two columns that are set together, for each output that has both.
    pub fn pair_dependence(&self, first: &str, second: &str) -> Result<Vec<PairDependence>, Error> {
        if first == second {
            return Err(Error::Grid {
                column: first.into(),
                problem: "cannot be paired with itself",
            });
        }
        let targets = self.targets()?;
        let settings = [self.setting(&targets, first)?, self.setting(&targets, second)?];
        let draws = self.thinned(targets.most_rows())?;
        let averages = averages(&targets, &[Cells(settings.iter().collect())], &draws)?.remove(0);
        let outputs = targets.outputs();
        let parts = |response| {
            [first, second].iter().filter(|column| targets.uses(response, column)).count()
        };
        let most_parts = outputs.iter().map(|output| parts(output.response)).max();
        let grids = settings.map(|setting| setting.grid);
        let [height, width] = grids.each_ref().map(|grid| grid.values.len());
        let results = (outputs.iter().zip(averages.axis_iter(Axis(1))))
            .filter(|(output, _)| Some(parts(output.response)) == most_parts)
            .map(|(output, averages)| PairDependence {
                output: output.name.clone(),
                label: output.label.clone(),
                grids: grids.clone(),
                estimates: Array2::from_shape_fn((height, width), |(i, j)| {
                    Band::of(averages.column(i * width + j).to_vec(), self.probability)
                }),
            });
        Ok(results.collect())
    }
}

/// For each grid, the draw × output × cell averages over the rows.
pub(super) fn averages(
    targets: &Targets,
    grids: &[Cells<'_>],
    draws: &[&Draw],
) -> Result<Vec<Array3<f64>>, Error> {
    let per_cell = targets.outputs().len() * draws.len();
    if let Some(cells) =
        grids.iter().find(|cells| cells.len().saturating_mul(per_cell) > MAX_AVERAGES)
    {
        return Err(Error::TooLarge {
            task: "the partial dependence",
            values: cells.len().saturating_mul(per_cell),
            limit: MAX_AVERAGES,
            remedy: "use fewer draws, outputs or grid points",
        });
    }
    let at = |graph: &Graph, grids: &[Cells<'_>]| sweep(targets, graph, grids, draws);
    over_grids(targets, &targets.graph, grids, at, |parts| joined(Axis(2), &parts))
}

fn sweep(
    targets: &Targets,
    graph: &Graph,
    grids: &[Cells<'_>],
    draws: &[&Draw],
) -> Result<Vec<Array3<f64>>, Error> {
    let (sweep, outputs) = (Sweep::new(graph, targets, grids)?, targets.outputs().len());
    let zeros = |cells: &Cells<'_>| Array3::zeros((draws.len(), outputs, cells.len()));
    let mut averages: Vec<Array3<f64>> = grids.iter().map(zeros).collect();
    let mut by_draw: Vec<Vec<_>> = draws.iter().map(|_| Vec::new()).collect();
    for averages in &mut averages {
        (by_draw.iter_mut().zip(averages.outer_iter_mut()))
            .for_each(|(grids, grid)| grids.push(grid));
    }
    by_draw.into_par_iter().zip(draws).try_for_each_init(
        || sweep.start(),
        |run, (mut grids, draw)| {
            run.means(draw, |[grid, output, cell], mean| grids[grid][[output, cell]] = mean)
        },
    )?;
    Ok(averages)
}

/// Values of the column within the grid's range or among its levels, at evenly spaced ranks.
fn rug(grid: &Grid, graph: &Graph) -> Vec<f64> {
    const MARKS: usize = 200;
    let end = |pick: fn(f64, f64) -> f64| grid.values.iter().copied().fold(f64::NAN, pick);
    let range = end(f64::min)..=end(f64::max);
    let is_inside = |value: &f64| match grid.levels[..] {
        [] => range.contains(value),
        _ => grid.values.contains(value),
    };
    let mut inside: Vec<f64> = grid.data(graph).iter().copied().filter(is_inside).collect();
    inside.sort_unstable_by(f64::total_cmp);
    let marks = inside.len().min(MARKS);
    (0..marks).map(|k| inside[(2 * k + 1) * inside.len() / (2 * marks)]).collect()
}
