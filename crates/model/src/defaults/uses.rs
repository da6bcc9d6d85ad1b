//! What each output of a BART variable feeds.

use crate::family::{EffectScale, Link, ParameterRole};
use crate::graph::{Graph, NodeId, Op, Variable};
use crate::tape::{Binary, Unary};
use std::collections::HashSet;

/// A use that says how large an output's effects are.
#[derive(Clone, Copy, Debug)]
pub(super) enum Use<'g> {
    Logit,
    /// A summand of the location of `observed`, or of the logarithm of its mean.
    Mean {
        observed: &'g Variable,
        parameter: NodeId,
        link: Link,
    },
}

impl<'g> Use<'g> {
    fn of(
        variable: &'g Variable,
        parameter: NodeId,
        role: ParameterRole,
        link: Link,
    ) -> Option<Self> {
        // Whatever becomes a probability is on about the scale of log odds, wherever it ends up.
        if link != role.link() {
            return (link == Link::Logit).then_some(Self::Logit);
        }
        match role.effect_scale() {
            EffectScale::Observations => Some(Self::Mean { observed: variable, parameter, link }),
            EffectScale::LogOdds => Some(Self::Logit),
            EffectScale::One => None,
        }
    }
}

/// The BART variables that a parameter is a link of, up to other summands and to factors that are
/// data: each with its link and the output, unless it is all of them.
fn sources(graph: &Graph, parameter: NodeId) -> Vec<(usize, Link, Option<usize>)> {
    let is_data = |node| graph.is_data(node);
    let (mut found, mut seen) = (Vec::new(), HashSet::new());
    // `scaled` marks a product above the link, where it is a summand under a logarithm only.
    let mut pending = vec![(parameter, Link::Identity, None, false)];
    while let Some(state @ (node, link, output, scaled)) = pending.pop() {
        if !seen.insert(state) {
            continue;
        }
        let mut follow = |node, link, scaled| pending.push((node, link, output, scaled));
        match (graph.nodes[node].op, link) {
            (Op::Variable(variable), _) if !scaled => found.push((variable, link, output)),
            (Op::Unary(Unary::Exp, a), Link::Identity) => follow(a, Link::Log, false),
            (
                Op::Unary(Unary::Sigmoid | Unary::NormalCdf | Unary::InverseCloglog, a)
                | Op::Softmax(a),
                Link::Identity,
            ) => follow(a, Link::Logit, false),
            (Op::Unary(Unary::Neg, a) | Op::Group(a, _), _) => follow(a, link, scaled),
            (Op::Binary(Binary::Add | Binary::Sub, a, b), _) => {
                [a, b].into_iter().for_each(|a| follow(a, link, scaled))
            }
            (Op::Binary(Binary::Mul, a, b), _) => {
                follow(a, link, scaled || !is_data(b));
                follow(b, link, scaled || !is_data(a));
            }
            (Op::Binary(Binary::Div, a, b), _) => follow(a, link, scaled || !is_data(b)),
            (Op::Row(a, index), _) => {
                pending.push((a, link, (graph.nodes[a].dims.len() > 1).then_some(index), scaled))
            }
            // Past any other operation the forest is no summand, and keeps a spread of one.
            _ => {}
        }
    }
    found
}

/// The first telling use of each output of each variable.
pub(super) fn uses(graph: &Graph) -> Vec<Vec<Option<Use<'_>>>> {
    let outputs = |variable: &Variable| vec![None; variable.bart().map_or(0, |bart| bart.outputs)];
    let mut uses: Vec<_> = graph.variables.iter().map(outputs).collect();
    for variable in graph.variables.iter().rev() {
        let Some(law) = variable.law() else { continue };
        for (declared, &parameter) in law.family.parameters().iter().zip(&law.parameters) {
            for (source, link, output) in sources(graph, parameter) {
                let found = Use::of(variable, parameter, declared.role, link);
                let is_telling = link == Link::Logit || variable.role() == crate::Role::Observed;
                for (position, entry) in uses[source].iter_mut().enumerate() {
                    if is_telling && output.is_none_or(|output| output == position) {
                        *entry = found.or(*entry);
                    }
                }
            }
        }
    }
    uses
}
