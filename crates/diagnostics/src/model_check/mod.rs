//! Whether a model suits its data, which chains that have converged say nothing about.
//!
//! Each check asks for a misfit that is both beyond chance and large enough to matter: on few rows
//! the first keeps it quiet, and on many the second.

mod finding;
mod limits;
mod priors;
mod response;

use std::fmt;

use arboleda_model::{Draw, Graph, Role};

pub use finding::Finding;

use crate::predictive::MAX_REPLICATES;
use crate::replayed::MAX_ROWS;
use crate::text::{Passage, write_passages};
use crate::{Error, evenly_spaced};

/// With fewer replicates, the data would too often lie beyond all of them by chance.
const MIN_DRAWS: usize = 100;
/// Variables without rows are cheap, and are followed over this many draws.
const MAX_PARAMETER_DRAWS: usize = 1000;

/// What is wrong with a model for its data, which prints as plain advice.
///
/// It looks at no more than 5,000 evenly spaced rows, and gives the same result every time.
#[derive(Clone, Debug, PartialEq)]
pub struct ModelCheck {
    /// `None` if the draws are too few.
    findings: Option<Vec<Finding>>,
}

impl ModelCheck {
    /// Checks `graph` at draws from its posterior, given chain after chain.
    #[doc(hidden)]
    pub fn new(graph: &Graph, draws: &[Draw]) -> Result<Self, Error> {
        if draws.len() < MIN_DRAWS {
            return Ok(Self { findings: None });
        }
        let graph = graph.thinned(MAX_ROWS);
        let draws = Vec::from_iter(draws);
        let (few, many) =
            (evenly_spaced(&draws, MAX_REPLICATES), evenly_spaced(&draws, MAX_PARAMETER_DRAWS));

        let (mut findings, mut at_floor) = (Vec::new(), Vec::new());
        for variable in graph.variables().iter().filter(|v| v.role() == Role::Observed) {
            findings.extend(response::check(&graph, &few, variable)?);
            if let Some((finding, sources)) = limits::check_floor(&graph, &few, variable)? {
                findings.push(finding);
                at_floor.extend(sources);
            }
        }
        // These come last, since a wrong family is often their cause.
        for variable in graph.variables() {
            findings.extend(limits::check_leaf_sd(&graph, &many, variable)?);
        }
        findings.extend(priors::check(&graph, &many, &at_floor)?);
        Ok(Self { findings: Some(findings) })
    }

    /// Whether the model was checked, which takes 100 draws in all, and nothing was found.
    pub fn is_passed(&self) -> bool {
        self.findings.as_ref().is_some_and(Vec::is_empty)
    }

    /// What was found.
    pub fn findings(&self) -> &[Finding] {
        self.findings.as_deref().unwrap_or_default()
    }

    /// All that it has to say, as it prints.
    #[doc(hidden)]
    pub fn passages(&self) -> Vec<Passage> {
        let headline = match self.findings.as_deref() {
            None => "There are too few draws to check the model against the data.",
            Some([]) => {
                "The checks of the model found no clash with the data, its priors or its limits."
            }
            Some(_) => {
                "The model does not suit the data, so its estimates and intervals may mislead."
            }
        };
        let mut advice = Vec::new();
        for remedy in self.findings().iter().map(Finding::advice) {
            if !advice.contains(&remedy) {
                advice.push(remedy);
            }
        }
        let mut passages = vec![Passage::new(headline, self.findings())];
        passages.extend(Passage::unless_empty("What to change:", &advice));
        passages
    }
}

impl fmt::Display for ModelCheck {
    fn fmt(&self, out: &mut fmt::Formatter<'_>) -> fmt::Result {
        write_passages(out, &self.passages())
    }
}
