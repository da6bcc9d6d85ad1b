//! Declares free variables under the user's prior or else a default, and keeps a record of which.

use crate::error::Result;
use crate::names::standardised;
use crate::noise::Noise;
use crate::syntax::{Law, Prior};
use arboleda_linear::Scale;
use arboleda_model::{Distribution, Expr, Family, Link, Model, rounded};
use std::fmt;

/// The standard deviation of default priors on intercepts and slopes, in units of their [`Scale`].
pub(crate) const WIDTH: f64 = 2.5;
const DEFAULT: &str = "  (default)";

/// The prior that a variable was given, in the columns' own units. It prints as a prior is written.
pub(crate) struct AppliedPrior {
    variable: String,
    law: String,
    remark: String,
    /// Whether the user may replace it.
    is_open: bool,
}

impl fmt::Display for AppliedPrior {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(f, "{} ~ {}{}", self.variable, self.law, self.remark)
    }
}

pub(crate) struct Priors<'m> {
    model: &'m Model,
    given: &'m [Prior],
    applied: Vec<AppliedPrior>,
    /// Ends the label of each term of the sum that is being declared, as " for the noise" does.
    pub subject: String,
}

impl<'m> Priors<'m> {
    pub fn new(model: &'m Model, given: &'m [Prior]) -> Self {
        Self { model, given, applied: Vec::new(), subject: String::new() }
    }

    /// Says in plain words what a variable is, which must have been declared.
    pub fn label(&self, name: &str, words: &str) {
        self.model
            .set_label(name, format!("{words}{}", self.subject))
            .expect("the variable is declared");
    }

    /// Records a prior that cannot be replaced.
    pub fn record_fixed(&mut self, name: &str, law: &str) {
        self.applied.push(AppliedPrior {
            variable: name.into(),
            law: law.into(),
            remark: "  (fixed)".into(),
            is_open: false,
        });
    }

    fn given(&self, name: &str) -> Option<&'m Prior> {
        self.given.iter().find(|prior| prior.variable.text == name)
    }

    pub fn is_given(&self, name: &str) -> bool {
        self.given(name).is_some()
    }

    /// Records a coefficient whose default prior has this `scale`, and is joint over some `columns`.
    pub fn record_joint(&mut self, name: &str, scale: Scale, columns: usize) {
        let remark = if columns > 1 {
            "  (default, roughly: one prior spans all such terms)"
        } else {
            DEFAULT
        };
        self.choose(name, wide(scale), remark);
    }

    /// The user's prior or else `default`, which is printed with `remark`.
    fn choose(&mut self, name: &str, default: Law, remark: &str) -> Law {
        let given = self.given(name);
        let (law, remark) = given.map_or((default, remark), |prior| (prior.law.clone(), ""));
        self.applied.push(AppliedPrior {
            variable: name.into(),
            law: law.to_string(),
            remark: remark.into(),
            is_open: true,
        });
        law
    }

    /// The prior of a variable that lies from 0 to `upper`.
    fn positive(&mut self, name: &str, default: Law, upper: f64) -> Result<Distribution<'m>> {
        if let Some(prior) = self.given(name)
            && let (least, greatest) = prior.law.support()
            && (least < 0.0 || greatest > upper)
        {
            return Err(prior.place.error(if upper.is_finite() {
                format!("`{name}` is a probability, so its prior must be beta, or uniform within 0 and 1")
            } else {
                format!("`{name}` is positive, so its prior must be too, like half-normal, exponential or gamma")
            }));
        }
        Ok(self.choose(name, default, DEFAULT).distribution())
    }

    /// A positive variable for each position of `dim`.
    pub fn positive_over(&mut self, name: &str, default: Law, dim: &str) -> Result<Expr<'m>> {
        Ok(self.model.random(name, self.positive(name, default, f64::INFINITY)?.over(dim))?)
    }

    /// A parameter of the family that is the same in all rows. By default the scale of some `noise`
    /// stays above its floor.
    pub fn parameter(
        &mut self,
        name: &str,
        link: Link,
        default: Law,
        noise: Option<&Noise>,
    ) -> Result<Expr<'m>> {
        let Some(noise) = noise.filter(|_| !self.is_given(name)) else {
            let upper = if link == Link::Logit { 1.0 } else { f64::INFINITY };
            return Ok(self.model.random(name, self.positive(name, default, upper)?)?);
        };
        let law = self.choose(
            name,
            default,
            &format!("  (default, above a floor of {})", rounded(noise.floor)),
        );
        let excess = self.model.random(&standardised(name), law.distribution())?;
        Ok(self.model.deterministic(name, noise.above_floor(excess))?)
    }

    /// The standard deviation of group effects, which may be about `unit`.
    pub fn deviation(&mut self, name: &str, unit: f64) -> Result<Expr<'m>> {
        let default = Law::new(Family::Exponential, [1.0 / unit]);
        Ok(self.model.random(name, self.positive(name, default, f64::INFINITY)?)?)
    }

    /// A slope, or with `dim` one for each of its positions. It is sampled in units of `scale`,
    /// unless its prior is bounded, whose transform removes the units anyway.
    pub fn coefficient(&mut self, name: &str, scale: Scale, dim: Option<&str>) -> Result<Expr<'m>> {
        let law = self.choose(name, wide(scale), DEFAULT);
        let shaped =
            |distribution: Distribution<'m>| dim.into_iter().fold(distribution, Distribution::over);
        if !law.is_unbounded() {
            return Ok(self.model.random(name, shaped(law.distribution()))?);
        }
        let value = self.rescaled(
            name,
            shaped(law.standardised(scale.location.into(), scale.unit)),
            scale,
        )?;
        Ok(self.model.deterministic(name, value)?)
    }

    fn rescaled(
        &self,
        name: &str,
        distribution: Distribution<'m>,
        scale: Scale,
    ) -> Result<Expr<'m>> {
        let value = scale.unit * self.model.random(&standardised(name), distribution)?;
        Ok(if scale.location == 0.0 { value } else { scale.location + value })
    }

    /// Declares an intercept and returns it plus `shift`, which centring took out of the linear
    /// terms. That sum is what is sampled, since it hardly depends on the slopes. The default prior
    /// is on the sum too; the user's is on the intercept itself.
    pub fn intercept(
        &mut self,
        name: &str,
        scale: Scale,
        shift: Option<Expr<'m>>,
    ) -> Result<Expr<'m>> {
        let Some(shift) = shift else {
            return self.coefficient(name, scale, None);
        };
        let law = self.choose(name, wide(scale), "  (default, with the terms at their means)");
        if !law.is_unbounded() {
            return Ok(self.model.random(name, law.distribution())? + shift);
        }
        let origin = self.given(name).map_or(scale.location.into(), |_| scale.location - shift);
        let at_means = self.rescaled(name, law.standardised(origin, scale.unit), scale)?;
        let _ = self.model.deterministic(name, at_means - shift)?;
        Ok(at_means)
    }

    /// The record, unless one of the user's priors found no variable.
    pub fn finish(self) -> Result<Vec<AppliedPrior>> {
        let names: Vec<_> = self
            .applied
            .iter()
            .filter(|prior| prior.is_open)
            .map(|prior| prior.variable.as_str())
            .collect();
        let Some(Prior { variable, .. }) =
            self.given.iter().find(|prior| !names.contains(&&*prior.variable.text))
        else {
            return Ok(self.applied);
        };
        let advice = match names.len() {
            0 => "this model has none, and bart() takes its settings in the formula".into(),
            1..=20 => format!("those that do are {}", names.join(", ")),
            _ => format!("those that do include {}", names[..20].join(", ")),
        };
        Err(variable
            .place
            .error(format!("`{}` is not a variable that takes a prior; {advice}", variable.text)))
    }
}

fn wide(scale: Scale) -> Law {
    Law::new(Family::Normal, [scale.location, WIDTH * scale.unit])
}
