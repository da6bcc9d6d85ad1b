//! The coefficients of linear terms, under a default prior that does not depend on how the terms
//! are written.
//!
//! What is sampled are independent coefficients of whitened columns, and those that the user knows
//! follow from them. A term with a prior of its own keeps it, and the default then holds given that
//! term: the others make up for whatever part of its column they span.

use crate::error::Result;
use crate::linear::{Linear, LinearTerm, LinearTerms};
use crate::names::standardised;
use crate::priors::{Priors, WIDTH};
use arboleda_linear::{Basis, Scale};
use arboleda_model::families::Normal;
use arboleda_model::{Expr, Model};
use ndarray::Array2;

/// The standard deviation of an indicator that splits the rows evenly.
const INDICATOR_SD: f64 = 0.5;
/// On a log or logit scale, a level with no events has no lower bound but its prior. So the levels
/// of a row together have at most this many times the prior sd of a whitened column.
const REACH_OF_LEVELS: f64 = 2.0;
/// The most columns that are whitened. A gradient costs their square.
pub(crate) const MAX_WHITENED: usize = 1000;

/// A term's place in the model.
pub(crate) struct Site {
    /// That of its coefficients.
    pub name: String,
    /// Their axis, unless the term is a number.
    pub dim: Option<String>,
    /// Whether it is sampled together with group effects.
    pub is_shared: bool,
}

#[derive(Clone, Copy)]
pub(crate) struct Coefficient<'m> {
    pub value: Expr<'m>,
    /// That less the part of the target's location which the default prior gives it.
    pub deviation: Expr<'m>,
}

/// A variable that the coefficients under the default prior depend on.
struct Source<'m> {
    name: String,
    value: Expr<'m>,
    dim: Option<String>,
    /// For each of its entries, what a unit of it adds to each coefficient of the design.
    effects: Vec<Vec<f64>>,
}

pub(crate) struct Coefficients<'a, 'm> {
    pub model: &'m Model,
    pub prefix: &'a str,
    pub linear: &'a LinearTerms,
    pub sites: &'a [Site],
    /// That of the sum of all terms.
    pub scale: Scale,
    /// Whether that sum is the response's own mean, which any row bounds from both sides.
    pub is_identity: bool,
}

impl<'m> Coefficients<'_, 'm> {
    /// Declares those of each term.
    pub fn declare(&self, priors: &mut Priors<'m>) -> Result<Vec<Coefficient<'m>>> {
        let (design, linear) = (self.linear.design(), self.linear);
        let terms = || linear.terms.iter().zip(self.sites);
        // More columns than rows are collinear by necessity, and only separate priors settle them.
        let is_whitened =
            design.width() <= MAX_WHITENED.min(linear.rows - usize::from(linear.is_centred));
        let is_joint: Vec<_> =
            self.sites.iter().map(|site| is_whitened && !priors.is_given(&site.name)).collect();

        let indicators = terms()
            .zip(&is_joint)
            .filter(|((term, _), joint)| **joint && !self.is_identity && term.term.is_indicator());
        let indicators = indicators.flat_map(|((term, _), _)| term.columns.clone());
        let (mut basis, mut sources) =
            (Basis::restrained(&design, indicators, REACH_OF_LEVELS), Vec::new());
        // A coefficient depends only on the directions from its own on. With the shared terms last,
        // the others stay out of the groups' prior, and can move with the trees.
        for is_shared in [false, true] {
            let first = basis.directions().len();
            let chosen = terms()
                .zip(&is_joint)
                .filter(|((_, site), joint)| **joint && site.is_shared == is_shared);
            for column in chosen.flat_map(|((term, _), _)| term.columns.clone()) {
                basis.add(column).map_err(|collinear| {
                    let advice = "leave one of them out, give it a prior of its own, or centre \
                                  a column before taking its powers";
                    linear
                        .owner(column)
                        .values
                        .place
                        .error(format!("{}; {advice}", linear.describe(&collinear)))
                })?;
            }
            sources.extend(self.whitened(&basis, first, is_shared)?);
        }

        let mut own = Vec::new();
        for ((term, site), &is_joint) in terms().zip(&is_joint) {
            let coefficient = (!is_joint).then(|| self.separate(term, site, priors)).transpose()?;
            if let Some(Coefficient { value, .. }) =
                coefficient.filter(|_| !basis.directions().is_empty())
            {
                let unit = term.term.scale().unit;
                let effect =
                    |column| basis.remainder(column).iter().map(|part| part * unit).collect();
                let (name, dim) = (site.name.clone(), site.dim.clone());
                sources.push(Source {
                    name,
                    value,
                    dim,
                    effects: term.columns.clone().map(effect).collect(),
                });
            }
            own.push(coefficient);
        }

        let location = if linear.is_centred { 0.0 } else { self.scale.location };
        let means = basis.project(&vec![location; linear.rows]);
        let joint = |((term, site), own): ((&LinearTerm, &Site), Option<_>)| {
            own.map_or_else(
                || {
                    priors.record_joint(
                        &site.name,
                        self.marginal(term, &basis, &means),
                        basis.directions().len(),
                    );
                    self.joint(term, site, &sources, &means)
                },
                Ok,
            )
        };
        terms().zip(own).map(joint).collect()
    }

    /// Declares the coefficients of the directions from `first` on, if there are any.
    fn whitened(
        &self,
        basis: &Basis<'_>,
        first: usize,
        is_shared: bool,
    ) -> Result<Option<Source<'m>>> {
        let directions = &basis.directions()[first..];
        // Chains start within a unit of zero, which must not take a rare level's rows far away.
        let Some(peak) = basis.peaks()[first..].iter().copied().reduce(f64::max) else {
            return Ok(None);
        };
        let name = format!("{}_{}coefficients", self.prefix, if is_shared { "group_" } else { "" });
        let dim = standardised(&format!("{name}_direction"));
        self.model.dimension(&dim, 0..directions.len())?;
        let value =
            self.model.random(&standardised(&name), Normal::new(0.0, WIDTH * peak).over(&dim))?;
        let effect = |direction: &Vec<f64>| {
            direction.iter().map(|part| part * self.scale.unit / peak).collect()
        };
        Ok(Some(Source {
            name,
            value,
            dim: Some(dim),
            effects: directions.iter().map(effect).collect(),
        }))
    }

    /// Declares a term's coefficients under the user's prior, or under a default for them alone.
    fn separate(
        &self,
        term: &LinearTerm,
        site: &Site,
        priors: &mut Priors<'m>,
    ) -> Result<Coefficient<'m>> {
        let Linear { category, numbers, .. } = &term.values;
        let has_every_level =
            numbers.is_none() && category.as_ref().is_some_and(|own| own.reference().is_none());
        let location = if has_every_level { self.scale.location } else { 0.0 };
        let column = match category {
            Some(_) => {
                INDICATOR_SD
                    * numbers
                        .as_deref()
                        .map_or(1.0, |all| Scale::about_zero(all).unit.max(f64::MIN_POSITIVE))
            }
            None => term.term.scale().unit,
        };
        let scale = Scale { location, unit: self.scale.unit / column };
        let value = priors.coefficient(&site.name, scale, site.dim.as_deref())?;
        Ok(Coefficient { value, deviation: if has_every_level { value - location } else { value } })
    }

    /// Declares a term's coefficients as the sum of their prior `means` and what the `sources` add.
    fn joint(
        &self,
        term: &LinearTerm,
        site: &Site,
        sources: &[Source<'m>],
        means: &[f64],
    ) -> Result<Coefficient<'m>> {
        let unit = term.term.scale().unit;
        let data = |name: &str, values: Vec<f64>| match &site.dim {
            Some(dim) => self.model.data_over(name, dim, values),
            None => Ok(values[0].into()),
        };
        let mut parts = Vec::new();
        for Source { name, value, dim, effects } in sources {
            let effect = |(column, entry): (usize, usize)| {
                effects[entry][term.columns.start + column] / unit
            };
            let matrix = Array2::from_shape_fn((term.columns.len(), effects.len()), effect);
            if matrix.iter().all(|&effect| effect == 0.0) {
                continue;
            }
            let (name, flat): (_, Vec<_>) =
                (format!("{}_per_{name}", site.name), matrix.iter().copied().collect());
            parts.push(match (&site.dim, dim) {
                (Some(own), Some(_)) => self.model.data_over(&name, own, matrix)?.dot(*value),
                (None, Some(dim)) => (self.model.data_over(&name, dim, flat)? * *value).sum(),
                (_, None) => data(&name, flat)? * *value,
            });
        }
        let deviation = parts.into_iter().reduce(|sum, part| sum + part).unwrap_or(0.0.into());
        let means = means[term.columns.clone()].iter().map(|mean| mean / unit).collect();
        let value = match self.linear.is_centred {
            true => deviation,
            false => deviation + data(&format!("{}_prior_mean__", site.name), means)?,
        };
        Ok(Coefficient { value: self.model.deterministic(&site.name, value)?, deviation })
    }

    /// The typical prior mean and scale of a term's coefficients, to be printed.
    fn marginal(&self, term: &LinearTerm, basis: &Basis<'_>, means: &[f64]) -> Scale {
        let (unit, columns) = (term.term.scale().unit, || term.columns.clone());
        let parts = basis.directions().iter().flat_map(|direction| &direction[columns()]);
        let variance = parts.map(|part| part * part).sum::<f64>() / columns().len() as f64;
        Scale {
            location: Scale::of(&means[columns()]).location / unit,
            unit: self.scale.unit * variance.sqrt() / unit,
        }
    }
}
