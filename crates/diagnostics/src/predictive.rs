//! The numbers behind a posterior predictive check.

use arboleda_model::{Dim, Draw, Family, Graph, Quantity};
use ndarray::Array2;

use crate::replayed::replayed;
use crate::{Error, evenly_spaced};

pub(crate) const MAX_REPLICATES: usize = 200;
pub(crate) const MAX_OBSERVATIONS: usize = 50_000;

/// An observed variable beside data sets that the fit simulates for it.
#[derive(Clone, Debug, PartialEq)]
pub struct PredictiveCheck {
    /// The variable.
    pub name: String,
    /// What its values are.
    pub support: Support,
    /// The observations, or 50,000 evenly spaced ones if there are more.
    pub observed: Vec<f64>,
    /// Draw × observation values, for up to 200 evenly spaced draws.
    pub replicates: Array2<f64>,
}

/// What the values of an observed variable are.
#[derive(Clone, Debug, PartialEq, Eq)]
pub enum Support {
    /// Any numbers.
    Numbers,
    /// Whole numbers from 0 up.
    Counts,
    /// Positions among these labels.
    Classes(Vec<String>),
}

impl PredictiveCheck {
    /// Simulates the observed variable `name` at draws of `graph`. The result is the same every time.
    #[doc(hidden)]
    pub fn new<'a>(
        graph: &Graph,
        draws: impl IntoIterator<Item = &'a Draw>,
        name: &str,
    ) -> Result<Self, Error> {
        let family = graph.variable(name)?.family();
        let input = graph.inputs().iter().find(|input| input.is_observed() && input.name() == name);
        let Some((family, input)) = family.zip(input) else {
            return Err(Error::NotObserved { name: name.into() });
        };
        let draws = evenly_spaced(&draws.into_iter().collect::<Vec<_>>(), MAX_REPLICATES);
        let replicates =
            replayed(graph, &draws, &[Quantity::Value(name)], MAX_OBSERVATIONS)?.remove(0);
        let observed = evenly_spaced(input.values(), MAX_OBSERVATIONS);

        let support = match (family, graph.levels(input).and_then(Dim::labels)) {
            (_, Some(labels)) => Support::Classes(labels.to_vec()),
            (Family::Bernoulli | Family::Categorical, None) => {
                let last = observed.iter().chain(&replicates).copied().fold(1.0, f64::max);
                Support::Classes((0..=last as usize).map(|class| class.to_string()).collect())
            }
            _ if family.is_discrete() => Support::Counts,
            _ => Support::Numbers,
        };
        Ok(Self { name: name.into(), support, observed, replicates })
    }
}
