//! The parameters of a regression as variables of a model.

use super::statement::Regression;
use crate::columns::Columns;
use crate::cut_points::CutPoints;
use crate::error::Result;
use crate::likelihood::{Parameter, ResponseKind, Surroundings};
use crate::noise::{Noise, rounding_of_positive};
use crate::predictor::Predictors;
use crate::priors::{AppliedPrior, Priors};
use crate::response::Response;
use crate::target::Target;
use crate::terms::Terms;
use arboleda_linear::Scale;
use arboleda_model::{Distribution, Expr, Family, Model};

impl Regression {
    /// Declares all but the observation, and returns its distribution. `terms` are those of each formula.
    pub(super) fn declare<'m>(
        &'m self,
        model: &'m Model,
        columns: &'m Columns,
        response: &Response,
        terms: &[Terms<'_>],
        noise: Option<&Noise>,
    ) -> Result<(Distribution<'m>, Vec<AppliedPrior>)> {
        let entry = self.likelihood.entry();
        let mut predictors = Predictors::new(model, columns, Priors::new(model, &self.priors));
        let target = noise.map_or_else(
            || response.target(self.link).less(&terms[0].offsets),
            |noise| noise.target,
        );
        let (sum, cut_points) = match entry.response {
            ResponseKind::Classes => {
                (Some(predictors.sum_by_class(&terms[0], &response.classes, target)?), None)
            }
            ResponseKind::OrderedClasses => {
                let [sum, center] = predictors.sum_and_center(&terms[0], target)?;
                let cut_points = CutPoints::new(&response.classes, &response.values);
                (sum, Some(cut_points.declare(model, &mut predictors.priors, center)?))
            }
            _ => (Some(predictors.sum("mu", &terms[0], target)?), None),
        };
        let (link, distribution) = entry.with_link(self.link);
        let mu = sum.map(|sum| model.deterministic("mu", link.invert(sum))).transpose()?;
        let mu =
            mu.inspect(|_| predictors.priors.label("mu", "fitted value")).unwrap_or(0.0.into());

        // The least standard deviation of a positive response, as a share of its mean.
        let least_variation = (entry.family == Family::Gamma && !self.others.is_empty())
            .then(|| rounding_of_positive(&response.values))
            .filter(|&rounding| rounding > 0.0)
            .map(|rounding| rounding / mu);
        let mut rest = Vec::new();
        for parameter in entry.parameters {
            rest.push(self.parameter(
                model,
                &mut predictors,
                parameter,
                terms,
                noise,
                least_variation,
            )?);
            predictors.priors.label(parameter.name, parameter.label);
        }
        rest.extend(
            self.mu
                .additions
                .trials
                .as_ref()
                .map(|trials| columns.declare(model, trials))
                .transpose()?,
        );
        rest.extend(entry.takes_quantile().then(|| Expr::from(self.quantile)));
        rest.extend(cut_points);
        let distribution = response.with_additions(
            (columns, model),
            &self.mu.additions,
            distribution(mu, &rest),
        )?;
        Ok((distribution, predictors.priors.finish()?))
    }

    /// Declares a parameter besides `mu`: by its formula, or else as one number for all rows.
    fn parameter<'m>(
        &self,
        model: &'m Model,
        predictors: &mut Predictors<'m>,
        parameter: &Parameter,
        terms: &[Terms<'_>],
        noise: Option<&Noise>,
        least_variation: Option<Expr<'m>>,
    ) -> Result<Expr<'m>> {
        let (name, role) = (parameter.name, self.likelihood.entry().role(parameter.stands_for));
        let noise = noise.filter(|_| parameter.is_noise());
        let left = noise.map_or(1.0, |noise| noise.left);
        let Some(position) = self.others.iter().position(|(other, _)| other.name == name) else {
            let has_trees = !self.mu.barts.is_empty();
            let default = (parameter.prior)(Surroundings { left, has_trees });
            return predictors.priors.parameter(name, role.link(), default, noise);
        };
        let (terms, location) = (&terms[1 + position], parameter.location + left.ln());
        let target = Target {
            trees: noise.map(|_| Scale::around(location)),
            ..Target::around(location, parameter.information)
        };
        predictors.priors.subject = format!(" for the {}", parameter.label);
        let value = role.link().invert(predictors.sum(name, terms, target.less(&terms.offsets))?);
        predictors.priors.subject.clear();
        let value = match (noise, least_variation) {
            (Some(noise), _) => noise.above_floor(value),
            // One over a shape is the squared coefficient of variation, to which rounding adds its own.
            (None, Some(least)) => 1.0 / (1.0 / value + least * least),
            (None, None) => value,
        };
        Ok(model.deterministic(name, value)?)
    }
}
