//! Formulas, a family and priors, and the model that they make of a table.

use crate::columns::Columns;
use crate::error::{Error, Result};
use crate::likelihood::{Likelihood, Link, Parameter};
use crate::noise::{Copies, Noise, Setting};
use crate::notes;
use crate::predictor::Predictors;
use crate::priors::{AppliedPrior, Priors};
use crate::response::Response;
use crate::syntax::{Arithmetic, Formula, Prior, Variable};
use crate::target::Target;
use crate::terms::Terms;
use arboleda_linear::Scale;
use arboleda_model::{Distribution, Expr, Graph, Model, families, rounded};
use arboleda_table::Table;

const MAX_TERMS: usize = 1000;
/// The most values that the terms besides BART may take to compute, over all rows.
const MAX_VALUES: usize = 500_000_000;

/// A regression as the user states it. The text is checked as it is given, and the columns by
/// [`build`](Self::build).
#[derive(Clone, Debug)]
#[must_use]
pub struct Regression {
    likelihood: Likelihood,
    mu: Formula,
    others: Vec<(Parameter, Formula)>,
    priors: Vec<Prior>,
    quantile: f64,
    counts_copies: bool,
}

/// A regression on a table.
#[derive(Debug)]
#[non_exhaustive]
pub struct RegressionModel {
    /// The model, in which `mu` is on the scale of the response.
    pub model: Model,
    /// The formulas, the family and every prior, as lines of text.
    pub description: String,
    /// What the user should know about how the table was read, such as rows that were left out.
    pub notes: Vec<String>,
}

impl Regression {
    /// A regression whose `formula` has the response left of `~`, and the terms of `mu` on the
    /// right.
    pub fn new(formula: &str, likelihood: Likelihood) -> Result<Self> {
        let mu = Formula::parse(formula)?;
        match (&mu.trials, likelihood == Likelihood::Binomial) {
            (Some(trials), false) => Err(trials.place.error(format!("trials() is for the binomial family, not {likelihood}"))),
            (None, true) => Err(mu.left.place.error("the binomial family needs the trials, as in hits | trials(shots); for 0 and 1, use bernoulli")),
            _ => Ok(Self { likelihood, mu, others: Vec::new(), priors: Vec::new(), quantile: 0.5, counts_copies: false }),
        }
    }

    /// Models another parameter of the family, as in `sigma ~ bart(hour)`.
    pub fn formula(mut self, formula: &str) -> Result<Self> {
        let (formula, likelihood) = (Formula::parse(formula)?, self.likelihood);
        let (left, parameters) = (&formula.left, likelihood.parameters());
        let name =
            left.as_column().filter(|_| formula.trials.is_none()).map(|name| name.text.as_str());
        let Some(&parameter) = parameters.iter().find(|parameter| Some(parameter.name()) == name)
        else {
            let names: Vec<_> = parameters.iter().map(|parameter| parameter.name()).collect();
            let names = if names.is_empty() { "none".into() } else { names.join(" and ") };
            return Err(left.place.error(format!("the first formula has the response, and any other a parameter besides mu; the {likelihood} family has {names}")));
        };
        if self.formula_of(parameter).is_some() {
            return Err(left.place.error(format!("`{}` has a formula already", parameter.name())));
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
        if self.likelihood != Likelihood::AsymmetricLaplace {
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

    /// Whether rows that repeat both the predictors and a measured response each count in full
    /// beside trees. By default they count as one row, unless chance or the table's design explains them.
    pub fn count_copies(self, counts_copies: bool) -> Self {
        Self { counts_copies, ..self }
    }

    /// Declares the model of the rows of `table` that have a response.
    pub fn build(&self, table: &Table) -> Result<RegressionModel> {
        let formulas: Vec<_> = self.formulas().collect();
        let mut columns = Columns::new(table, &formulas)?;
        let response = Response::read(&mut columns, &self.mu, self.likelihood)?;
        let classes =
            if self.likelihood == Likelihood::Categorical { response.classes.len() } else { 1 };
        formulas.iter().try_for_each(|formula| check_size(&columns, formula, classes))?;

        let terms = formulas.iter().map(|formula| Terms::read(&columns, formula));
        let terms = terms.collect::<Result<Vec<_>>>()?;
        let may_collapse = self.likelihood.is_measurement() && !self.mu.barts.is_empty();
        let copies = (may_collapse && !self.counts_copies)
            .then(|| Copies::find(&response.values, &terms[0]));
        let copies = copies.unwrap_or_default();
        let varies = self.others.iter().any(|(parameter, _)| *parameter == Parameter::Sigma);
        let setting = Setting { likelihood: self.likelihood, quantile: self.quantile, varies };
        let noise = (self.likelihood.link() == Link::Identity)
            .then(|| Noise::new(&response.values, &terms[0], &copies, setting));
        let wild = noise.as_ref().map_or(&[][..], |noise| &noise.wild);

        let model = Model::new();
        let (distribution, priors) =
            self.declare(&model, &columns, &response, &terms, noise.as_ref())?;
        // Of two weights for one row the later holds, and a copy of a wild row is wild too.
        self.observe(
            &model,
            &columns,
            &response,
            distribution.discounted([&copies.discounts, wild].concat()),
        )?;
        let graph = model.graph()?;
        for input in graph.inputs() {
            // Codings and computed responses are data too, but no columns.
            if let Ok(notation) = table.notation(input.name()) {
                model.set_notation(input.name(), notation)?;
            }
        }
        let description = self.describe(&graph, &priors, &terms, noise.as_ref().filter(|_| varies));
        let label = columns.label(&self.mu.left);
        let mut notes: Vec<_> = columns.left_out.iter().cloned().collect();
        if let (Likelihood::Bernoulli, [no, yes]) = (self.likelihood, &response.classes[..]) {
            notes.push(format!(
                "mu is the probability that `{label}` is {yes:?} (1) rather than {no:?} (0)"
            ));
        }
        if response.is_constant_measurement() {
            notes.push(notes::on_constant_response(label));
        }
        notes.extend(notes::on_copies(label, copies.count));
        notes
            .extend(notes::on_wild_rows(label, wild.iter().map(|&(at, _)| columns.row_number(at))));
        notes.extend(notes::on_columns(&graph));
        Ok(RegressionModel { model, description, notes })
    }

    fn formulas(&self) -> impl Iterator<Item = &Formula> {
        std::iter::once(&self.mu).chain(self.others.iter().map(|(_, formula)| formula))
    }

    fn describe(
        &self,
        graph: &Graph,
        priors: &[AppliedPrior],
        terms: &[Terms<'_>],
        varying: Option<&Noise>,
    ) -> String {
        let formulas = self.formulas().map(|formula| formula.place.text().trim().to_owned());
        let mut family = self.likelihood.to_string();
        if self.likelihood == Likelihood::AsymmetricLaplace {
            family += &format!(", quantile {}", self.quantile);
        }
        let barts = graph.variables().iter().filter(|variable| variable.bart().is_some());
        let barts = barts.map(|bart| format!("{} {}", bart.name(), graph.definition_of(bart)));
        let priors = barts.chain(priors.iter().map(AppliedPrior::to_string));
        let priors = priors.chain(
            varying.map(|noise| format!("sigma is above a floor of {}", rounded(noise.floor))),
        );
        let under = |lines: Vec<String>| lines.join("\n         ");
        let (formulas, priors) = (under(formulas.collect()), under(priors.collect()));
        let (rows, factors) = (terms[0].linear.rows, describe_factors(graph, terms));
        format!(
            "Formula: {formulas}\n Family: {family}\n   Rows: {rows}{factors}\n Priors: {priors}"
        )
    }

    fn formula_of(&self, parameter: Parameter) -> Option<&Formula> {
        self.others.iter().find(|(other, _)| *other == parameter).map(|(_, formula)| formula)
    }

    /// Declares all but the observation, and returns its distribution. `terms` are those of each formula.
    fn declare<'m>(
        &'m self,
        model: &'m Model,
        columns: &'m Columns,
        response: &Response,
        terms: &[Terms<'_>],
        noise: Option<&Noise>,
    ) -> Result<(Distribution<'m>, Vec<AppliedPrior>)> {
        let mut predictors = Predictors::new(model, columns, Priors::new(model, &self.priors));
        let target =
            noise.map_or_else(|| response.target().less(&terms[0].offsets), |noise| noise.target);
        let sum = match self.likelihood {
            Likelihood::Categorical => {
                predictors.sum_by_class(&terms[0], &response.classes, target)?
            }
            _ => predictors.sum("mu", &terms[0], target)?,
        };
        let mu = model.deterministic("mu", self.likelihood.link().invert(sum))?;

        let mut others = Vec::new();
        for &parameter in self.likelihood.parameters() {
            let own =
                self.others.iter().zip(&terms[1..]).find(|((other, _), _)| *other == parameter);
            let Some((_, terms)) = own else {
                others.push(predictors.priors.parameter(
                    parameter,
                    noise,
                    !self.mu.barts.is_empty(),
                )?);
                continue;
            };
            let noise = noise.filter(|_| parameter == Parameter::Sigma);
            let target = target_of(parameter, noise).less(&terms.offsets);
            let value = parameter.link().invert(predictors.sum(parameter.name(), terms, target)?);
            let value = noise.map_or(value, |noise| noise.above_floor(value));
            others.push(model.deterministic(parameter.name(), value)?);
        }
        others.extend(
            self.mu.trials.as_ref().map(|trials| columns.declare(model, trials)).transpose()?,
        );
        Ok((self.distribution(mu, &others), predictors.priors.finish()?))
    }

    fn observe(
        &self,
        model: &Model,
        columns: &Columns,
        response: &Response,
        distribution: Distribution<'_>,
    ) -> Result<()> {
        let label = columns.label(&self.mu.left);
        let observe = |name: &str| model.observe(name, distribution.clone(), response.column());
        // A response may well be called `alpha` or `output`.
        let observed = match observe(label) {
            Err(arboleda_model::Error::DuplicateName { .. }) => {
                observe(&format!("{label}_observed"))
            }
            observed => observed,
        };
        observed.map_err(|error| self.mu.left.place.error(columns.in_file(error)))
    }

    /// `others` are the family's other parameters in their order, or the trials.
    fn distribution<'m>(&self, mu: Expr<'m>, others: &[Expr<'m>]) -> Distribution<'m> {
        match self.likelihood {
            Likelihood::Normal => families::Normal::new(mu, others[0]),
            Likelihood::StudentT => families::StudentT::new(others[1], mu, others[0]),
            Likelihood::AsymmetricLaplace => {
                families::AsymmetricLaplace::new(mu, others[0], self.quantile)
            }
            Likelihood::Poisson => families::Poisson::new(mu),
            Likelihood::NegativeBinomial => families::NegativeBinomial::new(mu, others[0]),
            Likelihood::Gamma => families::Gamma::with_mean(mu, others[0]),
            Likelihood::ZeroInflatedPoisson => families::ZeroInflatedPoisson::new(others[0], mu),
            Likelihood::ZeroInflatedNegativeBinomial => {
                families::ZeroInflatedNegativeBinomial::new(others[0], mu, others[1])
            }
            Likelihood::Bernoulli => families::Bernoulli::new(mu),
            Likelihood::Binomial => families::Binomial::new(others[0], mu),
            Likelihood::Categorical => families::Categorical::new(mu),
        }
    }
}

/// A line that names the predictors and groups that are taken as categories, if there are any,
/// each with its number of levels and the one that a linear term measures the others from.
fn describe_factors(graph: &Graph, terms: &[Terms<'_>]) -> String {
    let reference = |name: &str| {
        let mut linear = terms.iter().flat_map(|terms| &terms.linear.terms);
        let reference = linear.find_map(|term| term.reference().filter(|_| term.label == name));
        reference.map(|level| format!(", reference {level:?}")).unwrap_or_default()
    };
    let predictors = graph.inputs().iter().filter(|input| !input.is_observed());
    let factors: Vec<_> = predictors
        .filter_map(|input| Some((input.name(), graph.levels(input)?.size())))
        .map(|(name, levels)| format!("{name} ({levels}{})", reference(name)))
        .collect();
    if factors.is_empty() { String::new() } else { format!("\nFactors: {}", factors.join(", ")) }
}

/// A parameter that has a formula lies near the middle of its default prior without one.
fn target_of(parameter: Parameter, noise: Option<&Noise>) -> Target {
    match parameter {
        Parameter::Sigma => {
            let location = noise.map_or(0.0, |noise| noise.left.ln());
            Target { trees: Some(Scale::around(location)), ..Target::around(location, 1.0) }
        }
        Parameter::Nu => Target::around(3.0, 0.0),
        Parameter::Alpha => Target::around(1.0, 0.1),
        Parameter::Psi => Target::around(0.0, 0.1),
    }
}

/// Refuses a formula that is too large to declare or to compute, before any term is read.
fn check_size(columns: &Columns, formula: &Formula, classes: usize) -> Result<()> {
    let linear = columns.expand(formula, &formula.linear)?;
    let per_class = linear.len() + formula.groups.len() + formula.offsets.len();
    let terms = per_class * (classes - 1).max(1) + formula.barts.len();
    if terms > MAX_TERMS {
        return Err(formula.place.error(format!("this formula has {terms} terms, past the limit of {MAX_TERMS}; one bart() takes many columns")));
    }
    let computed = linear.iter().filter_map(|variable| match variable {
        Variable::Computed(arithmetic) => Some(arithmetic),
        _ => None,
    });
    let arithmetic: usize = computed.chain(&formula.offsets).map(Arithmetic::cost).sum();
    let by_class = if per_class > 0 { classes * classes } else { 0 };
    let values = (3 * terms + arithmetic + by_class).saturating_mul(columns.rows());
    if values > MAX_VALUES {
        return Err(formula.place.error(format!("over {} rows this formula takes {values} values to compute, past the limit of {MAX_VALUES}", columns.rows())));
    }
    Ok(())
}
