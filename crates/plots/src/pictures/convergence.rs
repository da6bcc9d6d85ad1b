//! Whether the chains converged: ECDFs for a per-row variable, traces and ranks for scalars.

use arboleda_diagnostics::{Convergence, RankHistogram, RowEstimates, ScalarTrace};
use ndarray::Array2;
use plotters::style::Color;

use super::{ecdf, sorted};
use crate::draw::{Axis, Kind, Mark, Page, Panel, Span, color};
use crate::error::check_limit;
use crate::{Error, Figure, Plot};

const MAX_CHAINS: usize = 64;
const RANK_BINS: usize = 20;

/// For each variable, the ECDFs of ESS and R-hat over its rows, each with a line at its limit.
///
/// Of variables with the same ESS and outcome in every row, such as `f` and `exp(f)`, the last is drawn.
impl Plot for [RowEstimates] {
    fn plot(&self) -> Result<Figure, Error> {
        let is_repeated = |&(index, this): &(usize, &RowEstimates)| {
            let same = |a: &Convergence, b: &Convergence| {
                a.ess() == b.ess() && a.converged().eq(b.converged())
            };
            self[index + 1..].iter().any(|later| same(&later.convergence, &this.convergence))
        };
        let drawn = self.iter().enumerate().filter(|variable| !is_repeated(variable));
        let panels = drawn.map(|(_, variable)| variable).flat_map(
            |RowEstimates { name, convergence, .. }| {
                let (ess, rhat, limits) =
                    (convergence.ess(), convergence.rhat(), convergence.limits());
                let low = ess.iter().filter(|&&ess| ess < limits.ess).count();
                let high = rhat.iter().filter(|&&rhat| rhat > limits.rhat).count();
                let ess_axis =
                    Axis::numbers(format!("effective sample size of {name}")).covering([0.0]);
                let rhat_axis = Axis::numbers(format!("R-hat of {name}"));
                [
                    ecdf_panel(
                        ess_axis,
                        ess,
                        limits.ess,
                        format!("Below {:.0} in {low}", limits.ess),
                    ),
                    ecdf_panel(
                        rhat_axis,
                        rhat,
                        limits.rhat,
                        format!("Above {:.3} in {high}", limits.rhat),
                    ),
                ]
            },
        );
        Page::rows("Convergence of the rows", 2, panels.flatten()).draw()
    }
}

fn ecdf_panel(axis: Axis, values: &[f64], limit: f64, failures: String) -> Option<Panel> {
    let values = sorted(values.iter().copied());
    let span = Span::of(values.iter().copied().chain([limit]));
    let marks = [
        Mark::line(ecdf(&values, span), color::BLUE, 1.8).key("ECDF over the rows"),
        Mark::vertical(limit, color::RED).key("limit"),
    ];
    let y = Axis::numbers("share of rows at or below").covering([0.0, 1.0]);
    let title = format!("{failures} of {} rows", values.len());
    (!values.is_empty()).then(|| Panel::new(axis, y, Panel::MEDIUM, marks).titled(title))
}

/// A row for each scalar: its trace, and for each chain a histogram of the ranks of its draws
/// among all draws, which is flat if the chains agree.
impl Plot for [ScalarTrace] {
    fn plot(&self) -> Result<Figure, Error> {
        let mut panels = Vec::new();
        for ScalarTrace { name, draws } in self {
            check_limit("chains", draws.nrows(), MAX_CHAINS)?;
            let height = (16.0 * draws.nrows() as f64).max(150.0);
            let traces = draws.outer_iter().enumerate().map(|(chain, draws)| {
                let points = (1..).map(f64::from).zip(draws.iter().copied());
                let ink = color::series(chain).mix(0.7);
                if draws.len() == 1 {
                    Mark::dots(points, ink, 3.0)
                } else {
                    Mark::line(points, ink, 0.7)
                }
            });
            let x = Axis::new("draw", Kind::Whole);
            panels.push(Panel::new(x, Axis::numbers(name), (440.0, height), traces));
            let chains = (1..=draws.nrows()).map(|chain| format!("chain {chain}")).collect();
            let x = Axis::new("rank among all draws", Kind::Whole);
            let y = Axis::new("", Kind::Levels(chains));
            panels.push(Panel::new(x, y, (300.0, height), rank_bars(draws)));
        }
        Page::rows("Traces and ranks", 2, panels).draw()
    }
}

/// None for draws that cannot be ranked.
fn rank_bars(draws: &Array2<f64>) -> Vec<Mark> {
    let Ok(RankHistogram { counts, expected, .. }) = RankHistogram::new(draws.view(), RANK_BINS)
    else {
        return Vec::new();
    };
    let tallest = counts.iter().copied().fold(1.5 * expected, f64::max);
    let total = draws.len() as f64;
    let width = total / counts.ncols() as f64;
    let of_chain = |(chain, counts): (usize, ndarray::ArrayView1<f64>)| {
        // Levels run down the axis, so a bar grows towards lower positions.
        let level = |count: f64| chain as f64 + 0.45 - 0.85 * count / tallest;
        let bar = |(bin, &count): (f64, &f64)| {
            [((bin + 0.1) * width, level(0.0)), ((bin + 0.9) * width, level(count))]
        };
        let flat = [(0.0, level(expected)), (total, level(expected))];
        [
            Mark::boxes((0..).map(f64::from).zip(counts).map(bar), color::series(chain)),
            Mark::line(flat, color::INK, 0.8).key("ranks expected if the chains agree"),
        ]
    };
    counts.outer_iter().enumerate().flat_map(of_chain).collect()
}
