//! Leave-one-out cross-validation: its Pareto k diagnostic, and the comparison of fits.

use crate::draw::{Axis, Kind, Mark, Page, Panel, Span, color};
use crate::error::check_limit;
use crate::{Error, Figure};

const MAX_FITS: usize = 60;

/// One fit in a comparison.
#[derive(Debug, Clone, PartialEq)]
pub struct LooScore {
    /// The name of the fit.
    pub name: String,
    /// Its expected log predictive density.
    pub elpd: f64,
    /// The standard error of `elpd`.
    pub standard_error: f64,
    /// The standard error of its difference from the best fit.
    pub difference_error: f64,
}

/// The Pareto k of each row, with a line at the `limit` above which its LOO estimate is unreliable.
pub fn pareto_k(k: &[f64], limit: f64) -> Result<Figure, Error> {
    let span = Span::of(k.iter().copied().chain([0.0, limit])).widened();
    let rows = || (1..).map(f64::from).zip(k.iter().copied());
    let infinite = rows()
        .filter(|&(_, k)| k == f64::INFINITY)
        .map(|(row, _)| (row, span.at(1.1)));
    let marks = [
        Mark::scatter(rows().filter(|&(_, k)| k <= limit), color::BLUE).key("reliable"),
        Mark::dots(rows().filter(|&(_, k)| k > limit), color::RED, 3.0).key("unreliable"),
        Mark::dots(infinite, color::INK, 3.0).key("infinite, drawn at the top"),
        Mark::horizontal(limit, color::GREY).key("limit"),
    ];
    let above = k.iter().filter(|&&k| k > limit).count();
    let panel = Panel::new(
        Axis::new("row", Kind::Whole),
        Axis::numbers("Pareto k"),
        Panel::LARGE,
        marks,
    );
    Page::single(
        format!(
            "Pareto k is above {limit:.2} in {above} of {} rows",
            k.len()
        ),
        panel,
    )
    .draw()
}

/// The fits from best to worst, each with its own standard error and that of its difference from
/// the best. The second tells whether they differ.
pub fn loo_comparison(fits: &[LooScore]) -> Result<Figure, Error> {
    check_limit("fits", fits.len(), MAX_FITS)?;
    // `max` puts NaN last.
    let merit = |fit: &LooScore| fit.elpd.max(f64::NEG_INFINITY);
    let mut fits: Vec<&LooScore> = fits.iter().collect();
    fits.sort_by(|a, b| merit(b).total_cmp(&merit(a)));
    let rows = || (0..).map(f64::from).zip(&fits);
    let around = |fit: &LooScore, error: f64| (fit.elpd - error, fit.elpd + error);
    let own = rows().map(|(row, fit)| (row, around(fit, fit.standard_error)));
    let differences = rows()
        .skip(1)
        .map(|(row, fit)| (row + 0.25, around(fit, fit.difference_error)));
    let marks = [
        Mark::horizontal(fits.first().map_or(f64::NAN, |best| best.elpd), color::GREY).key("best"),
        Mark::whiskers(own, color::BLUE, 1.8).key("± 1 standard error"),
        Mark::whiskers(differences, color::ORANGE, 3.5).key("± 1 standard error of the difference"),
        Mark::dots(rows().map(|(row, fit)| (row, fit.elpd)), color::BLUE, 4.0),
    ];
    let names = fits.iter().map(|fit| fit.name.clone()).collect();
    let mut panel = Panel::list(
        names,
        Axis::numbers("expected log predictive density (higher is better)"),
        marks,
    );
    panel.size.1 = panel.size.1.max(40.0 * fits.len() as f64);
    Page::single("Comparison by leave-one-out cross-validation", panel).draw()
}
