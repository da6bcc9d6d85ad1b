//! Leave-one-out cross-validation: its Pareto k diagnostic, and the comparison of fits.

use arboleda_diagnostics::{ComparedFit, Comparison, Loo};

use crate::draw::{Axis, Kind, Mark, Page, Panel, Span, color};
use crate::error::check_limit;
use crate::{Error, Figure, Plot};

const MAX_FITS: usize = 60;

/// The Pareto k of each observation, with a line at the limit above which its estimate is unreliable.
impl Plot for Loo {
    fn plot(&self) -> Result<Figure, Error> {
        let (k, limit) =
            (self.pointwise().iter().map(|point| point.pareto_k), self.pareto_k_limit());
        let span = Span::of(k.clone().chain([0.0, limit])).widened();
        let rows = || (1..).map(f64::from).zip(k.clone());
        let infinite =
            rows().filter(|&(_, k)| k == f64::INFINITY).map(|(row, _)| (row, span.at(1.1)));
        let marks = [
            Mark::scatter(rows().filter(|&(_, k)| k <= limit), color::BLUE).key("reliable"),
            Mark::dots(rows().filter(|&(_, k)| k > limit), color::RED, 3.0).key("unreliable"),
            Mark::dots(infinite, color::INK, 3.0).key("infinite, drawn at the top"),
            Mark::horizontal(limit, color::GREY).key("limit"),
        ];
        let (above, all) = (self.unreliable().count(), k.len());
        let (x, y) = (Axis::new("observation", Kind::Whole), Axis::numbers("Pareto k"));
        let title = format!("Pareto k is above {limit:.2} in {above} of {all} observations");
        Page::single(title, Panel::new(x, y, Panel::LARGE, marks)).draw()
    }
}

/// The fits from best to worst, each with its own standard error and that of its difference from
/// the best. The second tells whether they differ.
impl Plot for Comparison {
    fn plot(&self) -> Result<Figure, Error> {
        let fits = self.fits();
        check_limit("fits", fits.len(), MAX_FITS)?;
        let rows = || (0..).map(f64::from).zip(fits);
        let around = |fit: &ComparedFit, error: f64| (fit.elpd - error, fit.elpd + error);
        let own = rows().map(|(row, fit)| (row, around(fit, fit.se)));
        let differences =
            rows().skip(1).map(|(row, fit)| (row + 0.25, around(fit, fit.difference_se)));
        let marks = [
            Mark::horizontal(fits[0].elpd, color::GREY).key("best"),
            Mark::whiskers(own, color::BLUE, 1.8).key("± 1 standard error"),
            Mark::whiskers(differences, color::ORANGE, 3.5)
                .key("± 1 standard error of the difference"),
            Mark::dots(rows().map(|(row, fit)| (row, fit.elpd)), color::BLUE, 4.0),
        ];
        let names = fits.iter().map(|fit| fit.name.clone()).collect();
        let axis = Axis::numbers("expected log predictive density (higher is better)");
        let mut panel = Panel::list(names, axis, marks);
        panel.size.1 = panel.size.1.max(40.0 * fits.len() as f64);
        Page::single("Comparison by leave-one-out cross-validation", panel).draw()
    }
}
