//! Formulas, a family and priors, as the user states them.

use crate::error::{Error, Result};
use crate::likelihood::{Likelihood, Parameter, ResponseKind};
use crate::syntax::{Formula, Prior};
use arboleda_model::Link;

/// A regression as the user states it. The text is checked as it is given, and the columns by
/// [`build`](Self::build).
#[derive(Clone, Debug)]
#[must_use]
pub struct Regression {
    pub(super) likelihood: Likelihood,
    pub(super) mu: Formula,
    pub(super) others: Vec<(Parameter, Formula)>,
    pub(super) priors: Vec<Prior>,
    pub(super) link: Option<Link>,
    pub(super) quantile: f64,
    pub(super) counts_copies: bool,
}

impl Regression {
    /// A regression whose `formula` has the response left of `~`, and the terms of `mu` on the
    /// right.
    pub fn new(formula: &str, likelihood: Likelihood) -> Result<Self> {
        let mu = Formula::parse(formula)?;
        if mu.order.is_some() && likelihood.entry().response != ResponseKind::OrderedClasses {
            let message = format!("ordered() is for the ordinal family, not {likelihood}");
            return Err(mu.left.place.error(message));
        }
        match (&mu.additions.trials, likelihood.entry().response == ResponseKind::Successes) {
            (Some(trials), false) => Err(trials.place.error(format!("trials() is for the binomial family and the beta-binomial, not {likelihood}"))),
            (None, true) => Err(mu.left.place.error(format!("the {likelihood} family needs the trials, as in hits | trials(shots); for 0 and 1, use bernoulli"))),
            _ => Ok(Self { likelihood, mu, others: Vec::new(), priors: Vec::new(), link: None, quantile: 0.5, counts_copies: false }),
        }
    }

    /// Models another parameter of the family, as in `sigma ~ bart(hour)`.
    pub fn formula(mut self, formula: &str) -> Result<Self> {
        let (formula, likelihood) = (Formula::parse(formula)?, self.likelihood);
        let (left, parameters) = (&formula.left, likelihood.entry().parameters);
        let name = left
            .as_column()
            .filter(|_| formula.additions.all().next().is_none() && formula.order.is_none())
            .map(|name| name.text.as_str());
        let Some(&parameter) = parameters.iter().find(|parameter| Some(parameter.name) == name)
        else {
            let names: Vec<_> = parameters.iter().map(|parameter| parameter.name).collect();
            let names = if names.is_empty() { "none".into() } else { names.join(" and ") };
            return Err(left.place.error(format!("the first formula has the response, and any other a parameter besides mu; the {likelihood} family has {names}")));
        };
        if self.others.iter().any(|(other, _)| other.name == parameter.name) {
            return Err(left.place.error(format!("`{}` has a formula already", parameter.name)));
        }
        self.others.push((parameter, formula));
        Ok(self)
    }

    /// Replaces a default prior, as in `alpha ~ exponential(1)`.
    pub fn prior(mut self, prior: &str) -> Result<Self> {
        let prior = Prior::parse(prior)?;
        let name = &prior.variable;
        if self.priors.iter().any(|other| other.variable.text == name.text) {
            return Err(name.place.error(format!("`{}` has a prior already", name.text)));
        }
        self.priors.push(prior);
        Ok(self)
    }

    /// The quantile that `mu` is in the asymmetric Laplace family. The default is the median.
    pub fn quantile(self, quantile: f64) -> Result<Self> {
        if !self.likelihood.entry().takes_quantile() {
            return Err(Error::new(format!(
                "a quantile is for the asymmetric-laplace family, not {}",
                self.likelihood
            )));
        }
        if !(quantile > 0.0 && quantile < 1.0) {
            return Err(Error::new(format!(
                "the quantile is {quantile}, but must be strictly between 0 and 1"
            )));
        }
        Ok(Self { quantile, ..self })
    }

    /// The link of a family whose `mu` sets a probability: [`Link::Logit`], which is the default,
    /// [`Link::Probit`] or [`Link::Cloglog`].
    pub fn link(self, link: Link) -> Result<Self> {
        let takes_link = Likelihood::ALL.into_iter().filter(|family| family.entry().takes_link());
        if !self.likelihood.entry().takes_link() {
            let names = Vec::from_iter(takes_link.map(Likelihood::name)).join(", ");
            return Err(Error::new(format!(
                "the link of the {} family is fixed; these take another: {names}",
                self.likelihood
            )));
        }
        match link {
            Link::Logit | Link::Probit | Link::Cloglog => Ok(Self { link: Some(link), ..self }),
            _ => Err(Error::new(format!(
                "the link is {link:?}, but must be logit, probit or cloglog"
            ))),
        }
    }

    /// Whether rows that repeat both the predictors and a measured response each count in full
    /// beside trees. By default they count as one row, unless chance or the table's design explains them.
    pub fn count_copies(self, counts_copies: bool) -> Self {
        Self { counts_copies, ..self }
    }

    /// That of `mu`, and then the others.
    pub(super) fn formulas(&self) -> impl Iterator<Item = &Formula> {
        std::iter::once(&self.mu).chain(self.others.iter().map(|(_, formula)| formula))
    }
}
