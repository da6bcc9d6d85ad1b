//! Whether the chains converged: ECDFs for a per-row variable, traces and ranks for scalars.

use ndarray::Array2;
use plotters::style::Color;

use super::{ecdf, sorted};
use crate::draw::{Axis, Kind, Mark, Page, Panel, Span, color};
use crate::error::check_limit;
use crate::{Error, Figure};

const MAX_CHAINS: usize = 64;
const RANK_BINS: usize = 20;

/// The diagnostics of a variable that has a value for each row.
#[derive(Debug, Clone)]
pub struct Convergence {
    /// The variable.
    pub name: String,
    /// The effective sample size of each row.
    pub ess: Vec<f64>,
    /// The least acceptable ESS, usually 100 for each chain.
    pub ess_limit: f64,
    /// The R-hat of each row. If there is none, as with one chain, its panel is left out.
    pub rhat: Vec<f64>,
    /// The largest acceptable R-hat.
    pub rhat_limit: f64,
}

/// The draws of one number.
#[derive(Debug, Clone)]
pub struct Scalar {
    /// Its name.
    pub name: String,
    /// A row for each chain and a column for each draw.
    pub draws: Array2<f64>,
}

/// The ECDFs of ESS and R-hat over the rows, each with a line at its limit.
pub fn convergence(variable: &Convergence) -> Result<Figure, Error> {
    let Convergence {
        name,
        ess,
        ess_limit,
        rhat,
        rhat_limit,
    } = variable;
    let panel = |axis: Axis, values: &[f64], limit: f64, failures: String| {
        let values = sorted(values.iter().copied());
        let span = Span::of(values.iter().copied().chain([limit]));
        let marks = [
            Mark::line(ecdf(&values, span), color::BLUE, 1.8).key("ECDF over the rows"),
            Mark::vertical(limit, color::RED).key("limit"),
        ];
        let y = Axis::numbers("share of rows at or below").covering([0.0, 1.0]);
        let title = format!("{failures} of {} rows", values.len());
        (!values.is_empty()).then(|| Panel::new(axis, y, Panel::MEDIUM, marks).titled(title))
    };
    let low = ess.iter().filter(|&ess| ess < ess_limit).count();
    let high = rhat.iter().filter(|&rhat| rhat > rhat_limit).count();
    let ess_axis = Axis::numbers("effective sample size").covering([0.0]);
    let panels = [
        panel(
            ess_axis,
            ess,
            *ess_limit,
            format!("ESS is below {ess_limit:.0} in {low}"),
        ),
        panel(
            Axis::numbers("R-hat"),
            rhat,
            *rhat_limit,
            format!("R-hat is above {rhat_limit:.3} in {high}"),
        ),
    ];
    Page::rows(
        format!("Convergence of {name}"),
        2,
        panels.into_iter().flatten(),
    )
    .draw()
}

/// A row for each scalar: its trace, and for each chain a histogram of the ranks of its draws
/// among all draws, which is flat if the chains agree.
pub fn trace_and_rank(scalars: &[Scalar]) -> Result<Figure, Error> {
    let mut panels = Vec::new();
    for Scalar { name, draws } in scalars {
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
        panels.push(rank_panel(draws, height));
    }
    Page::rows("Traces and ranks", 2, panels).draw()
}

fn rank_panel(draws: &Array2<f64>, height: f64) -> Panel {
    let shares = rank_shares(draws);
    let even = 1.0 / RANK_BINS as f64;
    let tallest = (shares.iter().flatten()).fold(1.5 * even, |tallest, share| share.max(tallest));
    let total = draws.len() as f64;
    let mut marks = Vec::new();
    for (chain, shares) in shares
        .iter()
        .enumerate()
        .filter(|(_, shares)| shares.iter().any(|&share| share > 0.0))
    {
        // Levels run down the axis, so a bar grows towards lower positions.
        let level = |share: f64| chain as f64 + 0.45 - 0.85 * share / tallest;
        let bars = (0..).map(f64::from).zip(shares).map(|(bin, &share)| {
            [
                ((bin + 0.1) * even * total, level(0.0)),
                ((bin + 0.9) * even * total, level(share)),
            ]
        });
        marks.push(Mark::boxes(bars, color::series(chain)));
        let flat = [(0.0, level(even)), (total, level(even))];
        marks.push(Mark::line(flat, color::INK, 0.8).key("ranks expected if the chains agree"));
    }
    let chains = (1..=draws.nrows())
        .map(|chain| format!("chain {chain}"))
        .collect();
    let x = Axis::new("rank among all draws", Kind::Whole);
    Panel::new(
        x,
        Axis::new("", Kind::Levels(chains)),
        (300.0, height),
        marks,
    )
}

/// The share of each chain's draws in each bin of ranks. Tied draws spread over their ranks, so
/// that a discrete variable is flat too.
fn rank_shares(draws: &Array2<f64>) -> Vec<[f64; RANK_BINS]> {
    let all = sorted(draws.iter().copied());
    let in_bins = |rank: usize| (rank * RANK_BINS) as f64 / all.len() as f64;
    let of_chain = |chain: ndarray::ArrayView1<f64>| {
        let mut shares = [0.0; RANK_BINS];
        for &draw in chain.iter().filter(|draw| !draw.is_nan()) {
            let from = in_bins(all.partition_point(|&other| other < draw));
            let to = in_bins(all.partition_point(|&other| other <= draw));
            for (bin, share) in shares
                .iter_mut()
                .enumerate()
                .take(to.ceil() as usize)
                .skip(from as usize)
            {
                let overlap = to.min(bin as f64 + 1.0) - from.max(bin as f64);
                *share += overlap / (to - from) / chain.len() as f64;
            }
        }
        shares
    };
    draws.outer_iter().map(of_chain).collect()
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn ranks_are_flat_for_tied_chains_and_apart_for_separated_ones() {
        let tied = rank_shares(&Array2::from_shape_fn((2, 30), |(_, draw)| {
            (draw % 3) as f64
        }));
        assert!(
            tied.iter()
                .flatten()
                .all(|share| (share - 0.05).abs() < 1e-12)
        );
        let apart = rank_shares(&Array2::from_shape_fn((2, 30), |(chain, draw)| {
            (100 * chain + draw) as f64
        }));
        assert!((apart[0][..10].iter().sum::<f64>() - 1.0).abs() < 1e-12);
        assert_eq!(apart[1][..10], [0.0; 10]);
    }
}
