//! Posterior predictive checks: the observed response beside replicates of it.

use arboleda_diagnostics::{PredictiveCheck, Support, percentage};
use ndarray::{ArrayView1, ArrayView2};
use plotters::style::Color;

use super::{ecdf, sorted, spread};
use crate::draw::{Axis, Kind, Mark, Page, Panel, Point, Span, color};
use crate::error::check_length;
use crate::{Error, Figure, Plot};

const TITLE: &str = "Posterior predictive check";
const MAX_BARS: f64 = 50.0;
const MAX_OVERLAID: usize = 50;
/// The number of positions at which a density is computed.
const DENSITY_GRID: usize = 256;

/// Survival curves for censored times, a rootogram for counts, bars for classes, and otherwise
/// densities beside ECDFs.
impl Plot for PredictiveCheck {
    fn plot(&self) -> Result<Figure, Error> {
        let check = Predictive {
            name: &self.name,
            observed: &self.observed,
            replicates: self.replicates.view(),
            probability: self.probability,
        };
        let panels = match &self.support {
            _ if !self.survival.is_empty() => vec![survival_overlay(&check, &self.survival)?],
            Support::Counts => vec![rootogram(&check)?],
            Support::Classes(classes) => vec![class_bars(&check, classes)?],
            Support::Numbers => vec![density_overlay(&check)?, ecdf_overlay(&check)?],
        };
        Page::rows(TITLE, 2, panels).draw()
    }
}

/// An observed response, and a row of replicates of it for each draw.
struct Predictive<'a> {
    name: &'a str,
    observed: &'a [f64],
    replicates: ArrayView2<'a, f64>,
    probability: f64,
}

impl Predictive<'_> {
    /// The span of the observations, and that of a typical replicate.
    fn spans(&self) -> Result<(Span, Span), Error> {
        check_length("values in a replicate", self.replicates.ncols(), self.observed.len())?;
        let observed = Span::of(self.observed.iter().copied());
        let spans = self.replicates.outer_iter().map(|draw| Span::of(draw.iter().copied()));
        let (lows, highs): (Vec<f64>, Vec<f64>) =
            spans.filter(|span| !span.is_empty()).map(|span| (span.low, span.high)).unzip();
        if observed.is_empty() || lows.is_empty() {
            return Err(Error::Empty(TITLE.into()));
        }
        Ok((observed, Span::of([lows, highs].map(|ends| quantile(&sorted(ends), 0.5)))))
    }

    /// The values to show: the observations, and the replicates unless their tails reach far beyond.
    fn window(&self) -> Result<Span, Error> {
        let (observed, typical) = self.spans()?;
        let reach =
            if observed.length() > 0.0 { observed.length() / 2.0 } else { typical.length() };
        let near = |end: f64| end.clamp(observed.low - reach, observed.high + reach);
        // Replicates that miss the data altogether are the finding, so they stay in view.
        let is_apart = typical.low > observed.high || typical.high < observed.low;
        let ends = if is_apart { typical.ends() } else { typical.ends().map(near) };
        Ok(Span::of(observed.ends().into_iter().chain(ends)))
    }

    fn check_counts(&self, limit: f64, expected: &'static str) -> Result<(), Error> {
        let is_bad =
            |value: &f64| !(value.is_nan() || value.fract() == 0.0 && (0.0..limit).contains(value));
        match self.observed.iter().position(is_bad) {
            Some(row) => Err(Error::BadValue { row: row + 1, value: self.observed[row], expected }),
            None => Ok(()),
        }
    }

    /// Bars of the observed rows in each run of whole numbers from one of the rising `edges` to just
    /// before the next, under the mean and interval of the replicated rows. `height` turns a count
    /// into a position.
    fn bars(&self, edges: &[f64], height: fn(f64) -> f64) -> [Mark; 3] {
        let bins = edges.len() - 1;
        let tally = |values: ArrayView1<f64>| {
            let mut counts = vec![0.0; bins];
            for value in values.iter().filter(|value| (edges[0]..edges[bins]).contains(value)) {
                counts[edges.partition_point(|edge| edge <= value) - 1] += 1.0;
            }
            counts
        };
        // All bars are as wide as the last, so a narrower first run reaches out to the left.
        let width = edges[bins] - edges[bins - 1];
        let center = |bin: usize| edges[bin + 1] - (width + 1.0) / 2.0;
        let observed = tally(self.observed.into()).into_iter().enumerate().map(|(bin, count)| {
            [(center(bin) - 0.4 * width, 0.0), (center(bin) + 0.4 * width, height(count))]
        });
        let tallies: Vec<_> = self.replicates.outer_iter().map(tally).collect();
        let summary = |bin: usize| {
            let counts = sorted(tallies.iter().map(|tally| tally[bin]));
            let mean = counts.iter().sum::<f64>() / counts.len() as f64;
            let end = |side: f64| height(quantile(&counts, 0.5 + 0.5 * side * self.probability));
            let ends = (end(-1.0), end(1.0));
            ((center(bin), height(mean)), (center(bin), ends))
        };
        let (means, intervals): (Vec<_>, Vec<_>) = (0..bins).map(summary).unzip();
        [
            Mark::boxes(observed, color::PALE_BLUE).key("observed"),
            Mark::dots(means, color::INK, 2.6).key("predicted mean"),
            Mark::whiskers(intervals, color::INK, 1.3)
                .key(format!("central {} of the replicates", percentage(self.probability))),
        ]
    }

    /// The `curve` of the observations over those of some replicates.
    fn overlay(&self, y: Axis, curve: impl Fn(&[f64]) -> Vec<Point>) -> Panel {
        let line = |values: ArrayView1<f64>, color, width| {
            Mark::line(curve(&sorted(values.iter().copied())), color, width)
        };
        let replicate = |draw| {
            line(self.replicates.row(draw), color::MID_BLUE.mix(0.4), 0.8).key("one replicate")
        };
        let mut marks: Vec<Mark> =
            spread(self.replicates.nrows(), MAX_OVERLAID).map(replicate).collect();
        marks.push(line(self.observed.into(), color::INK, 2.0).key("observed"));
        Panel::new(Axis::numbers(self.name), y, Panel::MEDIUM, marks)
    }
}

/// For counts: how many rows have each value, observed and predicted, on a square-root scale.
/// Beyond 50 values, neighbours share a bar, but 0 keeps its own: a wrong number of zeros is the
/// commonest fault of a model of counts.
fn rootogram(check: &Predictive) -> Result<Panel, Error> {
    check.check_counts(1e15, "a count")?;
    let window = check.window()?;
    let edges = count_edges(window.low.max(0.0).floor(), window.high.ceil());
    let marks = check.bars(&edges, f64::sqrt);
    let (name, width) = (check.name, edges[edges.len() - 1] - edges[edges.len() - 2]);
    let title = match (width > 1.0, edges[0] == 0.0) {
        (true, true) => format!("{name}: 0 alone, then in bins of {width}"),
        (true, false) => format!("{name}, in bins of {width}"),
        (false, _) => name.into(),
    };
    let y = Axis::new("rows (square-root scale)", Kind::RootCount).grounded();
    Ok(Panel::new(Axis::new(title, Kind::Whole), y, Panel::LARGE, marks))
}

/// The edges of the bars that cover the counts from `first` to `last`.
fn count_edges(first: f64, last: f64) -> Vec<f64> {
    let start = first.max(1.0);
    let values = last - start + 1.0;
    let width = (values / MAX_BARS).ceil().max(1.0);
    let edges = (0..=(values / width).ceil() as usize).map(|bin| start + bin as f64 * width);
    (first == 0.0).then_some(0.0).into_iter().chain(edges).collect()
}

/// For classes: how many rows are in each, observed and predicted. Values are indices into `classes`.
fn class_bars(check: &Predictive, classes: &[String]) -> Result<Panel, Error> {
    check.check_counts(classes.len() as f64, "the index of a class")?;
    check.spans()?;
    let marks =
        check.bars(&Vec::from_iter((0..=classes.len()).map(|edge| edge as f64)), |count| count);
    let x = Axis::new(check.name, Kind::Levels(classes.to_vec()));
    Ok(Panel::new(x, Axis::new("rows", Kind::Whole).grounded(), Panel::LARGE, marks)
        .turned_if_crowded())
}

/// For a continuous response: its density over those of up to 50 replicates, all smoothed alike.
fn density_overlay(check: &Predictive) -> Result<Panel, Error> {
    let window = check.window()?.widened();
    let observed = sorted(check.observed.iter().copied());
    // Silverman's rule in its form for the interquartile range, as a share of the window.
    let quartiles = (quantile(&observed, 0.75) - quantile(&observed, 0.25)) / window.length();
    let bandwidth = (0.9 * quartiles / 1.34 * (observed.len() as f64).powf(-0.2)).clamp(0.005, 0.1);
    Ok(check
        .overlay(Axis::numbers("density").grounded(), |values| density(values, window, bandwidth)))
}

/// For any numeric response: its ECDF over those of up to 50 replicates. It needs no smoothing,
/// so it suits bounded and heavy-tailed data better than [`density_overlay`].
fn ecdf_overlay(check: &Predictive) -> Result<Panel, Error> {
    let window = check.window()?.widened();
    let y = Axis::numbers("share of rows at or below").covering([0.0, 1.0]);
    Ok(check.overlay(y, |values| ecdf(values, window)))
}

/// For times that are censored on the right: their Kaplan-Meier curve over the survival of up to 50
/// replicates, which are not censored, as far as the rows were followed.
fn survival_overlay(check: &Predictive, survival: &[Point]) -> Result<Panel, Error> {
    check.spans()?;
    let window = Span::of(survival.iter().map(|&(time, _)| time)).widened();
    let outlasting = |values: &[f64]| {
        ecdf(values, window).into_iter().map(|(time, below)| (time, 1.0 - below)).collect()
    };
    let mut panel =
        check.overlay(Axis::numbers("share of rows that last longer").covering([1.0]), outlasting);
    let before = std::iter::once(1.0).chain(survival.iter().map(|&(_, share)| share));
    let steps = survival
        .iter()
        .zip(before)
        .flat_map(|(&(time, after), before)| [(time, before), (time, after)]);
    // In place of the completed observations, which the fit had a hand in.
    panel.marks.pop();
    panel.marks.push(Mark::line(steps, color::INK, 2.0).key("observed (Kaplan-Meier)"));
    Ok(Panel { size: Panel::LARGE, ..panel })
}

fn quantile(sorted: &[f64], share: f64) -> f64 {
    sorted[(share * (sorted.len() - 1) as f64).round() as usize]
}

/// A Gaussian kernel density estimate from binned values; `bandwidth` is a share of `window`.
fn density(values: &[f64], window: Span, bandwidth: f64) -> Vec<Point> {
    let last = (DENSITY_GRID - 1) as f64;
    let mut counts = [0.0; DENSITY_GRID];
    for share in
        values.iter().map(|&value| window.share(value)).filter(|share| (0.0..=1.0).contains(share))
    {
        counts[(share * last).round() as usize] += 1.0;
    }
    let kernel: [f64; DENSITY_GRID] =
        std::array::from_fn(|gap| (-0.5 * (gap as f64 / last / bandwidth).powi(2)).exp());
    let total = values.len() as f64 * bandwidth * window.length() * std::f64::consts::TAU.sqrt();
    let point = |k: usize| {
        let near: f64 =
            counts.iter().enumerate().map(|(bin, count)| count * kernel[bin.abs_diff(k)]).sum();
        (window.at(k as f64 / last), near / total)
    };
    (0..DENSITY_GRID).map(point).collect()
}

#[cfg(test)]
mod tests {
    use ndarray::array;

    use super::*;

    #[test]
    fn a_density_has_the_mass_of_the_values_in_its_window() {
        let curve = density(&[4.0, 5.0, 6.5, 99.0], Span { low: 0.0, high: 10.0 }, 0.05);
        let mass: f64 = curve.windows(2).map(|pair| (pair[1].0 - pair[0].0) * pair[0].1).sum();
        assert!((mass - 0.75).abs() < 1e-6);
    }

    #[test]
    fn bars_count_the_rows_in_each_bin() {
        let replicates = array![[2.0, 2.0, 3.0], [4.0, 5.0, 9.0]];
        let check = Predictive {
            name: "y",
            observed: &[2.0, 3.0, 5.0],
            replicates: replicates.view(),
            probability: 0.94,
        };
        let [observed, means, intervals] = check.bars(&[2.0, 4.0, 6.0], |count| count);
        assert_eq!([observed.points[1].1, observed.points[3].1], [2.0, 1.0]);
        assert_eq!(means.points, [(2.5, 1.5), (4.5, 1.0)]);
        assert_eq!(intervals.points, [(2.5, 0.0), (2.5, 3.0), (4.5, 0.0), (4.5, 2.0)]);
    }

    #[test]
    fn zero_has_a_bar_of_its_own_however_far_the_counts_reach() {
        for last in [0.0, 1.0, 49.0, 50.0, 51.0, 977.0, 1e9] {
            let (observed, replicates) =
                ([0.0, 0.0, 0.0, 1.0, last], array![[0.0, 1.0, 1.0, 1.0, last]]);
            let check = Predictive {
                name: "y",
                observed: &observed,
                replicates: replicates.view(),
                probability: 0.94,
            };
            let edges = count_edges(0.0, last);
            assert!(edges.len() <= 52 && edges[edges.len() - 1] > last);
            let [bars, means, _] = check.bars(&edges, |count| count);
            let also = f64::from(last == 0.0);
            assert_eq!((bars.points[1].1, means.points[0].1), (3.0 + also, 1.0 + also));
        }
    }
}
