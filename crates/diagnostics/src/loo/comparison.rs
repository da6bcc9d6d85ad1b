//! Ranks fits of the same observations by PSIS-LOO.

use std::fmt;

use super::{Loo, se_of_sum};
use crate::Error;
use crate::text::{TextTable, fixed, printable};

/// A difference in elpd below this is of no practical weight, whatever its standard error.
const NEGLIGIBLE_DIFFERENCE: f64 = 4.0;

/// One fit's place in a [`Comparison`].
#[derive(Clone, Debug, PartialEq)]
#[non_exhaustive]
pub struct ComparedFit {
    /// The name that it was given.
    pub name: String,
    /// See [`Loo::elpd`].
    pub elpd: f64,
    /// See [`Loo::se`].
    pub se: f64,
    /// See [`Loo::p_loo`].
    pub p_loo: f64,
    /// Its elpd minus the best fit's: zero or negative.
    pub difference: f64,
    /// The standard error of that difference, from the paired observations.
    pub difference_se: f64,
    /// How many observations have too high a Pareto k.
    pub unreliable: usize,
}

impl ComparedFit {
    /// Whether it trails the best fit by more than two standard errors, and by more than 4.
    pub fn is_clearly_worse(&self) -> bool {
        -self.difference > NEGLIGIBLE_DIFFERENCE && -self.difference > 2.0 * self.difference_se
    }
}

/// Fits ranked by how well they predict. It prints as a table with a conclusion.
#[derive(Clone, Debug, PartialEq)]
pub struct Comparison {
    fits: Vec<ComparedFit>,
}

impl Comparison {
    /// Compares two or more named fits.
    ///
    /// Different numbers of observations are refused. The caller, who has the data, must see to it
    /// that they are also the same observations in the same order, and that no fit has densities
    /// where another has probabilities.
    pub fn new<'a>(
        fits: impl IntoIterator<Item = (impl Into<String>, &'a Loo)>,
    ) -> Result<Self, Error> {
        let mut fits: Vec<(String, &Loo)> =
            fits.into_iter().map(|(name, loo)| (name.into(), loo)).collect();
        if fits.len() < 2 {
            return Err(Error::OutOfRange {
                setting: "the number of fits to compare",
                value: fits.len() as f64,
                allowed: "at least 2",
            });
        }
        if let Some(other) =
            fits.iter().find(|(_, loo)| loo.pointwise.len() != fits[0].1.pointwise.len())
        {
            let pair = [&fits[0], other];
            return Err(Error::DifferentObservations {
                names: pair.map(|(name, _)| name.clone()),
                counts: pair.map(|(_, loo)| loo.pointwise.len()),
            });
        }
        fits.sort_by(|(_, a), (_, b)| b.elpd().total_cmp(&a.elpd()));
        let best = fits[0].1;
        let fits = fits.into_iter().map(|(name, loo)| ComparedFit {
            name,
            elpd: loo.elpd(),
            se: loo.se(),
            p_loo: loo.p_loo(),
            difference: loo.elpd() - best.elpd(),
            difference_se: se_of_sum(
                loo.pointwise.iter().zip(&best.pointwise).map(|(a, b)| (a.weight, a.elpd - b.elpd)),
            ),
            unreliable: loo.unreliable().count(),
        });
        Ok(Self { fits: fits.collect() })
    }

    /// The fits, best first.
    pub fn fits(&self) -> &[ComparedFit] {
        &self.fits
    }
}

/// "a, b or c".
fn alternatives(mut names: Vec<String>) -> String {
    let last = names.pop().unwrap_or_default();
    if names.is_empty() { last } else { format!("{} or {last}", names.join(", ")) }
}

impl fmt::Display for Comparison {
    fn fmt(&self, out: &mut fmt::Formatter<'_>) -> fmt::Result {
        let cells = |fit: &ComparedFit| {
            let [elpd, se, p_loo, difference, difference_se] =
                [fit.elpd, fit.se, fit.p_loo, fit.difference, fit.difference_se]
                    .map(|value| fixed(value, 1));
            [
                fit.name.clone(),
                elpd,
                se,
                p_loo,
                difference,
                difference_se,
                fit.unreliable.to_string(),
            ]
        };
        let header = ["", "elpd_loo", "se", "p_loo", "elpd_diff", "se_diff", "high_k"];
        TextTable::new(header, self.fits.iter().map(cells)).fmt(out)?;

        let quoted = |fit: &ComparedFit| format!("`{}`", printable(&fit.name));
        let close: Vec<String> =
            self.fits[1..].iter().filter(|fit| !fit.is_clearly_worse()).map(quoted).collect();
        write!(out, "\n\n{} predicts best", quoted(&self.fits[0]))?;
        if close.is_empty() {
            out.write_str(", by more than two standard errors.")?;
        } else {
            write!(out, ", but not clearly better than {}.", alternatives(close))?;
        }
        if self.fits.iter().any(|fit| fit.unreliable > 0) {
            out.write_str("\nhigh_k counts observations whose Pareto k is too high; those fits' elpd may be overstated.")?;
        }
        Ok(())
    }
}
