//! One draw of a model, and many as flat arrays.

use crate::bart::{BartVariable, Forest};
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

/// Draws one after the other, each array in the order of [`Draw`]'s fields.
#[derive(Clone, Debug, Default, PartialEq)]
pub struct PackedDraws {
    /// See [`Draw::parameters`].
    pub parameters: Vec<f64>,
    /// The trees in preorder. A leaf is 0. A split has [`Test::Below`](crate::Test::Below) in bits 0 to 7, sets bit 8 if
    /// missing values go left, and has its column plus one from bit 10 on. If it sets bit 9, the
    /// next eight entries are [`Test::Among`](crate::Test::Among), lowest levels first.
    pub nodes: Vec<u32>,
    /// For each leaf, a value for each output of its forest.
    pub leaves: Vec<f64>,
    /// See [`Forest::leaf_sd`].
    pub leaf_sd: Vec<f64>,
    /// See [`Forest::split_probabilities`].
    pub split_probabilities: Vec<f64>,
}

impl PackedDraws {
    /// Flattens draws.
    pub fn pack<'d>(draws: impl IntoIterator<Item = &'d Draw>) -> Self {
        let mut packed = Self::default();
        for draw in draws {
            packed.parameters.extend(&draw.parameters);
            for forest in &draw.forests {
                packed.nodes.extend(&forest.codes);
                packed.leaves.extend(&forest.leaves);
                packed.leaf_sd.extend(&forest.leaf_sd);
                packed.split_probabilities.extend(&forest.split_probabilities);
            }
        }
        packed
    }

    /// Recovers exactly `count` draws of `graph`, checking that every tree is whole.
    pub fn unpack(&self, graph: &Graph, count: usize) -> Result<Vec<Draw>> {
        let (mut parameters, mut nodes, mut leaves) =
            (&self.parameters[..], &self.nodes[..], &self.leaves[..]);
        let (mut leaf_sd, mut probabilities) = (&self.leaf_sd[..], &self.split_probabilities[..]);
        let parameter_count = graph.parameter_count();
        if count > parameters.len() + nodes.len() {
            return Err(Error::damaged(format!("it holds fewer than {count} draws")));
        }
        let mut take_draw = || {
            let take_forest = |(bart, index): (&BartVariable, usize)| {
                let leaf_sd = leaf_sd.split_off(..bart.outputs_of(index).len())?;
                let mut forest = Forest::new(
                    leaf_sd.to_vec(),
                    probabilities.split_off(..bart.predictors.len())?.to_vec(),
                );
                forest.take_trees(bart, &mut nodes, &mut leaves).map(|()| forest)
            };
            let forests = graph.forests().map(take_forest).collect::<Option<_>>()?;
            Some(Draw { parameters: parameters.split_off(..parameter_count)?.to_vec(), forests })
        };
        let broken = |draw: usize| {
            Error::damaged(format!("draw {} is cut short or has a malformed tree", draw + 1))
        };
        let draws = (0..count)
            .map(|draw| take_draw().ok_or_else(|| broken(draw)))
            .collect::<Result<_>>()?;
        if parameters.len() + nodes.len() + leaves.len() + leaf_sd.len() + probabilities.len() > 0 {
            return Err(Error::damaged(format!("it holds more than {count} draws")));
        }
        Ok(draws)
    }
}
