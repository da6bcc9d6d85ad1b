//! A regression's formulas, family and priors as text.

use super::statement::Regression;
use crate::noise::Noise;
use crate::priors::AppliedPrior;
use crate::terms::Terms;
use arboleda_model::{Graph, rounded};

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
