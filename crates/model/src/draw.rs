//! One draw of a model, and many as flat arrays.

use crate::bart::{BartVariable, Forest, Hyperparameters, Split, TreeKind, Trees};
use crate::error::{Error, Result};
use crate::graph::{Definition, Graph, Op, Variable};

/// Everything sampled in one draw. All other values follow from it by a [`Replay`](crate::Replay).
#[derive(Clone, Debug, PartialEq)]
pub struct Draw {
    /// The free variables in the order of their declaration, on the whole real line.
    pub parameters: Vec<f64>,
    /// In the order of their variables, and then of their outputs.
    pub forests: Vec<Forest>,
}

impl Graph {
    /// The variable and the position in it of each of a draw's forests.
    pub(crate) fn forests(&self) -> impl Iterator<Item = (&BartVariable, usize)> {
        let barts = self.variables.iter().filter_map(|variable| variable.bart());
        barts.flat_map(|bart| (0..bart.forests()).map(move |forest| (bart, forest)))
    }

    /// The free or BART variable that `variable` merely renames, or else itself.
    #[doc(hidden)]
    pub fn original_of<'g>(&'g self, variable: &'g Variable) -> &'g Variable {
        match variable.definition {
            Definition::Deterministic(node) if let Op::Variable(id) = self.nodes[node].op => {
                &self.variables[id]
            }
            _ => variable,
        }
    }

    /// Where the forests of a variable are in [`Draw::forests`].
    #[doc(hidden)]
    pub fn forests_of(&self, variable: &str) -> Result<std::ops::Range<usize>> {
        let count = |variables: &[Variable]| {
            variables.iter().filter_map(|v| v.bart()).map(BartVariable::forests).sum()
        };
        let id = self.position(variable)?;
        Ok(count(&self.variables[..id])..count(&self.variables[..=id]))
    }
}

/// Draws one after the other. Each array goes forest by forest, and in a forest part by part.
#[derive(Clone, Debug, Default, PartialEq)]
pub struct PackedDraws {
    /// See [`Draw::parameters`].
    pub parameters: Vec<f64>,
    /// The trees in preorder, each node as its [codes](Split::encode).
    pub nodes: Vec<u32>,
    /// For each leaf, a value for each output of its forest.
    pub leaves: Vec<f64>,
    /// See [`Hyperparameters::leaf_sd`].
    pub leaf_sd: Vec<f64>,
    /// See [`Hyperparameters::split_probabilities`].
    pub split_probabilities: Vec<f64>,
    /// For the parts that learn it.
    pub beta: Vec<f64>,
    /// For the parts that learn it.
    pub concentration: Vec<f64>,
}

/// What is left of some [`PackedDraws`].
struct Unpacking<'p> {
    parameters: &'p [f64],
    nodes: &'p [u32],
    leaves: &'p [f64],
    leaf_sd: &'p [f64],
    split_probabilities: &'p [f64],
    beta: &'p [f64],
    concentration: &'p [f64],
}

impl Unpacking<'_> {
    fn trees<S: Split>(
        &mut self,
        (bart, forest): (&BartVariable, usize),
        kind: TreeKind,
    ) -> Option<Trees<S>> {
        let learned = |values: &mut &[f64], is_learned: bool| match is_learned {
            true => values.split_off_first().map(|&value| Some(value)),
            false => Some(None),
        };
        let hyperparameters = Hyperparameters {
            leaf_sd: self.leaf_sd.split_off(..bart.outputs_of(forest).len())?.to_vec(),
            split_probabilities: self
                .split_probabilities
                .split_off(..bart.predictors.len())?
                .to_vec(),
            beta: learned(&mut self.beta, bart.beta.is_none())?,
            concentration: learned(&mut self.concentration, bart.split_prior.is_none())?,
        };
        Trees::take(hyperparameters, bart.trees(kind), &mut self.nodes, &mut self.leaves)
    }

    fn draw(&mut self, graph: &Graph) -> Option<Draw> {
        let mut forests = Vec::new();
        for site @ (bart, _) in graph.forests() {
            let mut forest = Forest::default();
            for kind in bart.kinds() {
                match kind {
                    TreeKind::Hard => forest.hard = Some(self.trees(site, kind)?),
                    TreeKind::Smooth => forest.smooth = Some(self.trees(site, kind)?),
                }
            }
            forests.push(forest);
        }
        let parameters = self.parameters.split_off(..graph.parameter_count())?.to_vec();
        Some(Draw { parameters, forests })
    }

    fn is_empty(&self) -> bool {
        let Self { parameters, nodes, leaves, leaf_sd, split_probabilities, beta, concentration } =
            self;
        let numbers = [parameters, leaves, leaf_sd, split_probabilities, beta, concentration];
        nodes.is_empty() && numbers.iter().all(|numbers| numbers.is_empty())
    }
}

impl PackedDraws {
    /// Flattens draws.
    pub fn pack<'d>(draws: impl IntoIterator<Item = &'d Draw>) -> Self {
        let mut packed = Self::default();
        for draw in draws {
            packed.parameters.extend(&draw.parameters);
            for Forest { hard, smooth } in &draw.forests {
                hard.iter().for_each(|trees| packed.push(trees));
                smooth.iter().for_each(|trees| packed.push(trees));
            }
        }
        packed
    }

    fn push<S>(&mut self, trees: &Trees<S>) {
        let Hyperparameters { leaf_sd, split_probabilities, beta, concentration } =
            &trees.hyperparameters;
        self.nodes.extend(&trees.codes);
        self.leaves.extend(&trees.leaves);
        self.leaf_sd.extend(leaf_sd);
        self.split_probabilities.extend(split_probabilities);
        self.beta.extend(beta);
        self.concentration.extend(concentration);
    }

    /// Recovers exactly `count` draws of `graph`, checking that every tree is whole.
    pub fn unpack(&self, graph: &Graph, count: usize) -> Result<Vec<Draw>> {
        if count > self.parameters.len() + self.nodes.len() {
            return Err(Error::damaged(format!("it holds fewer than {count} draws")));
        }
        let Self { parameters, nodes, leaves, leaf_sd, split_probabilities, beta, concentration } =
            self;
        let mut rest = Unpacking {
            parameters,
            nodes,
            leaves,
            leaf_sd,
            split_probabilities,
            beta,
            concentration,
        };
        let broken = |draw: usize| {
            Error::damaged(format!("draw {} is cut short or has a malformed tree", draw + 1))
        };
        let draws = (0..count).map(|draw| rest.draw(graph).ok_or_else(|| broken(draw)));
        let draws = draws.collect::<Result<_>>()?;
        if !rest.is_empty() {
            return Err(Error::damaged(format!("it holds more than {count} draws")));
        }
        Ok(draws)
    }
}
