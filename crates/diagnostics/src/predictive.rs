//! The numbers behind a posterior predictive check.

use arboleda_model::{Dim, Draw, Family, Graph, Quantity, Replay};
use ndarray::Array2;
use rayon::prelude::*;

use crate::{Error, evenly_spaced};

const MAX_REPLICATES: usize = 200;
const MAX_OBSERVATIONS: usize = 50_000;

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
        let thin = |values: &[f64]| evenly_spaced(values, MAX_OBSERVATIONS);
        let draws = evenly_spaced(&draws.into_iter().collect::<Vec<_>>(), MAX_REPLICATES);
        let replay = Replay::new(graph, &[Quantity::Value(name)])?;
        let simulated = draws.par_iter().enumerate().map_with(replay, |replay, (seed, draw)| {
            replay.run(draw, seed as u64).map(|()| thin(replay.values(0)))
        });
        let simulated: Vec<Vec<f64>> = simulated.collect::<Result<_, _>>()?;
        let observed = thin(input.values());
        let replicates = Array2::from_shape_fn((draws.len(), observed.len()), |(draw, row)| {
            simulated[draw][row]
        });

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
