//! A regression's formulas, family and priors as text.

use super::statement::Regression;
use crate::noise::Noise;
use crate::priors::AppliedPrior;
use crate::terms::Terms;
use arboleda_model::{Graph, Observations, rounded};

impl Regression {
    /// `varying` is the noise, if `sigma` has a formula.
    pub(super) fn describe(
        &self,
        graph: &Graph,
        priors: &[AppliedPrior],
        terms: &[Terms<'_>],
        varying: Option<&Noise>,
    ) -> String {
        let formulas = self.formulas().map(|formula| formula.place.text().trim().to_owned());
        let mut family = self.likelihood.to_string();
        if self.likelihood.entry().takes_quantile() {
            family += &format!(", quantile {}", self.quantile);
        }
        family.extend(self.link.map(|link| format!(", {link:?} link").to_lowercase()));
        let barts = graph.variables().iter().filter(|variable| variable.bart().is_some());
        let barts = barts.map(|bart| format!("{} {}", bart.name(), graph.definition_of(bart)));
        let priors = barts.chain(priors.iter().map(AppliedPrior::to_string));
        let priors = priors.chain(
            varying.map(|noise| format!("sigma is above a floor of {}", rounded(noise.floor))),
        );
        let under = |lines: Vec<String>| lines.join("\n         ");
        let (formulas, priors) = (under(formulas.collect()), under(priors.collect()));
        let (rows, factors) =
            (describe_rows(graph, terms[0].linear.rows), describe_factors(graph, terms));
        format!(
            "Formula: {formulas}\n Family: {family}\n   Rows: {rows}{factors}\n Priors: {priors}"
        )
    }
}

/// How many there are, with their events and their total weight.
fn describe_rows(graph: &Graph, rows: usize) -> String {
    let observations =
        graph.variables().iter().find_map(|variable| graph.observations(variable).ok());
    let censoring = observations.as_ref().and_then(Observations::describe_censoring);
    let weights = observations.and_then(|observations| observations.weights);
    let total =
        weights.map(|weights| format!("a total weight of {}", rounded(weights.iter().sum())));
    match Vec::from_iter(censoring.into_iter().chain(total)).join("; ") {
        none if none.is_empty() => rows.to_string(),
        details => format!("{rows} ({details})"),
    }
}

/// A line that names the predictors and groups that are taken as categories, if there are any,
/// each with its number of levels and the one that a linear term measures the others from.
fn describe_factors(graph: &Graph, terms: &[Terms<'_>]) -> String {
    let reference = |name: &str| {
        let mut linear = terms.iter().flat_map(|terms| &terms.linear.terms);
        let reference = linear.find_map(|term| {
            term.values.category.as_ref().filter(|own| own.label == name)?.reference()
        });
        reference.map(|level| format!(", reference {level:?}")).unwrap_or_default()
    };
    let predictors = graph
        .inputs()
        .iter()
        .zip(graph.needed_inputs())
        .filter_map(|(input, needed)| needed.then_some(input));
    let factors: Vec<_> = predictors
        .filter_map(|input| Some((input.name(), graph.levels(input)?.size())))
        .map(|(name, levels)| format!("{name} ({levels}{})", reference(name)))
        .collect();
    if factors.is_empty() { String::new() } else { format!("\nFactors: {}", factors.join(", ")) }
}
