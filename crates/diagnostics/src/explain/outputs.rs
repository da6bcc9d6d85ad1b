//! What is explained: each output of a variable, which has a value for each row.

use std::sync::Arc;

use arboleda_model::{BartVariable, Dim, Graph, Response, Variable};
use arboleda_simd as simd;
use rand::SeedableRng;
use rand_xoshiro::Xoshiro256PlusPlus;

use super::forest::{ForestValues, forests_of};
use super::{Explainer, all_barts};
use crate::Error;

/// The axis that a variable which can be explained is averaged over.
pub(super) fn rows_of<'g>(graph: &'g Graph, variable: &Variable) -> &'g Dim {
    let dims = graph.dims_of(variable);
    dims[dims.len() - 1]
}

/// Up to `size` of so many `rows`, at random but always the same, in their order.
pub(super) fn sample_rows(rows: usize, size: usize) -> Vec<usize> {
    let mut rng = Xoshiro256PlusPlus::seed_from_u64(0);
    let mut sample = rand::seq::index::sample(&mut rng, rows, size.min(rows)).into_vec();
    sample.sort_unstable();
    sample
}

/// Subtracts their mean from `values` and returns the sum of their squares.
pub(super) fn centre(values: &mut [f64]) -> f64 {
    let mean = simd::sum(values) / values.len() as f64;
    values.iter_mut().for_each(|value| *value -= mean);
    simd::dot(values, values)
}

/// `name`, or `name[label]` for each entry of the axes before the rows.
fn names_of(graph: &Graph, variable: &Variable, name: &str) -> Vec<String> {
    let dims = graph.dims_of(variable);
    let mut names = vec![name.to_owned()];
    for dim in &dims[..dims.len() - 1] {
        let entries = |name: &String| -> Vec<String> {
            let entry = |k: usize| match dim.labels() {
                Some(labels) => format!("{name}[{}]", labels[k]),
                None => format!("{name}[{k}]"),
            };
            (0..dim.size()).map(entry).collect()
        };
        names = names.iter().flat_map(entries).collect();
    }
    names
}

/// Responses whose effects are computed together, and the graph that computes them.
pub(super) struct Targets {
    pub graph: Graph,
    pub responses: Vec<Response>,
}

/// One output of one of the [`Targets`].
pub(super) struct Output<'t> {
    pub name: String,
    pub label: String,
    pub response: &'t Response,
}

impl Targets {
    pub fn variables(&self) -> impl Iterator<Item = &Variable> {
        self.responses.iter().map(|response| &response.variable)
    }

    pub fn outputs(&self) -> Vec<Output<'_>> {
        let outputs = self.responses.iter().flat_map(|response| {
            let [names, labels] = [&response.name, &response.label]
                .map(|name| names_of(&self.graph, &response.variable, name));
            names.into_iter().zip(labels).map(move |(name, label)| Output { name, label, response })
        });
        outputs.collect()
    }

    pub fn most_rows(&self) -> usize {
        self.variables().map(|v| rows_of(&self.graph, v).size()).max().unwrap_or_default()
    }

    /// Whether `column` has a part in `variable`, through trees or otherwise.
    pub fn uses(&self, response: &Response, column: &str) -> bool {
        let (graph, variable) = (&self.graph, &response.variable);
        let splits_on_it = |bart: &Variable| predictors_of(graph, bart).any(|name| name == column);
        graph.uses_directly(variable, column)
            || all_barts(graph).any(|bart| splits_on_it(bart) && graph.depends_on(variable, bart))
    }

    pub fn use_directly(&self, column: &str) -> bool {
        self.variables().any(|variable| self.graph.uses_directly(variable, column))
    }
}

pub(super) fn predictors_of<'g>(
    graph: &'g Graph,
    variable: &'g Variable,
) -> impl Iterator<Item = &'g str> {
    let predictors = variable.bart().into_iter().flat_map(BartVariable::predictors);
    predictors.map(|predictor| predictor.input(graph).name())
}

/// One output of a BART variable, and the forest that computes it.
#[derive(Clone)]
pub(super) struct TreeOutput<'g> {
    graph: &'g Graph,
    variable: &'g Variable,
    pub name: String,
    pub predictors: Vec<&'g str>,
    pub rows: usize,
    /// That of the intervals.
    pub probability: f64,
    pub forest: Arc<dyn ForestValues + 'g>,
    /// The position of that forest among the variable's.
    index: usize,
    /// Its position among the forest's outputs.
    pub place: usize,
}

impl TreeOutput<'_> {
    /// The same on `size` random rows, if it has more and they can be taken apart.
    pub fn on_sample(&self, size: usize) -> Option<Self> {
        let rows = (size < self.rows).then(|| sample_rows(self.rows, size))?;
        let graph = self.graph.select_rows(rows_of(self.graph, self.variable).name(), &rows)?;
        let forest = forests_of(&graph, self.variable).ok()?.swap_remove(self.index);
        Some(Self { forest, rows: size, ..self.clone() })
    }
}

impl<'a> Explainer<'a> {
    pub(super) fn targets(&self) -> Result<Targets, Error> {
        let (graph, responses) = self.graph.responses(&self.named()?, &self.measures)?;
        if responses.is_empty() {
            return Err(match &self.variables[..] {
                [] => {
                    Error::Question("the model has no terms, so there is nothing to explain".into())
                }
                named => Error::NotExplainable { name: named.join("` or `") },
            });
        }
        Ok(Targets { graph, responses })
    }

    /// Applies `explain` to each output of the BART variables that were asked for.
    pub(super) fn for_tree_outputs<T>(
        &self,
        explain: impl Fn(&TreeOutput<'a>) -> Result<T, Error>,
    ) -> Result<Vec<T>, Error> {
        let (graph, mut results) = (self.graph, Vec::new());
        for variable in self.barts()? {
            let Some(bart) = variable.bart() else { continue };
            let names = names_of(graph, variable, variable.name());
            for (index, forest) in forests_of(graph, variable)?.into_iter().enumerate() {
                let wanted = self.most_outputs - results.len();
                for (place, output) in bart.outputs_of(index).enumerate().take(wanted) {
                    results.push(explain(&TreeOutput {
                        graph,
                        variable,
                        name: names[output].clone(),
                        predictors: predictors_of(graph, variable).collect(),
                        rows: rows_of(graph, variable).size(),
                        probability: self.probability,
                        forest: forest.clone(),
                        index,
                        place,
                    })?);
                }
            }
        }
        Ok(results)
    }
}
