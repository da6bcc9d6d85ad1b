//! The cut points between the classes of an ordinal response.
//!
//! Raising `mu` and all cut points alike changes nothing, so only one of them may have a free
//! location. The cut points are written as a center plus distances from it, which follow from the
//! positive gaps between them. Without trees the center is sampled in place of an intercept. Beside
//! trees it is 0, and their mean is the common shift: no ridge is left for the sampler to crawl along.
//!
//! The center is a mean that weights each cut point by what the data say of it. It then hardly
//! depends on the gaps, even next to a rare class, so the two mix well when sampled in turn.

use crate::error::Result;
use crate::priors::{Priors, WIDTH};
use crate::syntax::Law;
use crate::target::Target;
use arboleda_model::{Expr, Family, Link, Model};
use ndarray::Array2;

/// The names of the variables, and of their axes.
pub(crate) const CENTER: &str = "cutpoints_center";
const CUT_POINTS: (&str, &str) = ("cutpoints", "cutpoints_between");
const GAPS: (&str, &str) = ("cutpoints_gap", "cutpoints_class");

pub(crate) struct CutPoints<'r> {
    classes: &'r [String],
    /// The share of the rows in each class, none of them 0.
    shares: Vec<f64>,
}

impl<'r> CutPoints<'r> {
    /// `values` are positions in `classes`.
    pub fn new(classes: &'r [String], values: &[f64]) -> Self {
        let each = (values.len() as f64 + 0.5 * classes.len() as f64).recip();
        let mut shares = vec![0.5 * each; classes.len()];
        values.iter().for_each(|&class| shares[class as usize] += each);
        Self { classes, shares }
    }

    /// For each cut point, the share of the rows below it and its part of a row's Fisher
    /// information on a common shift.
    fn marginal(&self) -> impl Iterator<Item = (f64, f64)> {
        self.shares.windows(2).scan(0.0, |below, around| {
            *below += around[0];
            Some((*below, *below * (1.0 - *below) * (around[0] + around[1])))
        })
    }

    fn information(&self) -> f64 {
        self.marginal().map(|(_, information)| information).sum()
    }

    /// That of `mu`, measured from the center.
    pub fn target(&self, link: Link) -> Target {
        let weighted = self.marginal().map(|(below, weight)| -weight * link.of(below));
        Target::around(weighted.sum::<f64>() / self.information(), self.information())
    }

    /// Declares the cut points around `center`, or else around 0.
    pub fn declare<'m>(
        &self,
        model: &'m Model,
        priors: &mut Priors<'m>,
        center: Option<Expr<'m>>,
    ) -> Result<Expr<'m>> {
        let (name, dim) = CUT_POINTS;
        model.dimension(dim, self.classes.windows(2).map(|around| around.join("|")))?;
        let inner = &self.classes[1..self.classes.len() - 1];
        let distances = match inner {
            [] => model.data_over("cutpoints_distance", dim, [0.0])?,
            _ => self.distances(model, priors, inner)?,
        };
        let cut_points = match center {
            Some(center) => center + distances,
            // A single cut point at 0 is nothing to report.
            None if inner.is_empty() => return Ok(distances),
            None => distances,
        };
        let cut_points = model.deterministic(name, cut_points)?;
        priors.label(name, "cut point");
        Ok(cut_points)
    }

    /// Declares a gap for each of the `inner` classes, and gives each cut point less the center.
    fn distances<'m>(
        &self,
        model: &'m Model,
        priors: &mut Priors<'m>,
        inner: &[String],
    ) -> Result<Expr<'m>> {
        let (name, dim) = GAPS;
        model.dimension(dim, inner)?;
        // The logistic density peaks at 1/4, which sets the gap between equally likely classes.
        let typical = 4.0 / self.classes.len() as f64;
        let default = Law::new(Family::Exponential, [1.0 / (WIDTH * typical)]);
        let gaps = priors.positive_over(name, default, dim)?;
        priors.label(name, "width of the class");

        let weights: Vec<_> = self.marginal().map(|(_, part)| part / self.information()).collect();
        let effect = |(cut, gap): (usize, usize)| {
            f64::from(gap < cut) - weights[gap + 1..].iter().sum::<f64>()
        };
        let effects = Array2::from_shape_fn((weights.len(), inner.len()), effect);
        Ok(model.data_over("cutpoints_per_gap", CUT_POINTS.1, effects)?.dot(gaps))
    }
}
