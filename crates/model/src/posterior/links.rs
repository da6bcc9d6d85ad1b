//! How a forest enters the density: through which sum, and beside which linear terms.

use crate::bart::BartVariable;
use crate::family::Family;
use crate::graph::{Definition, Graph, NodeId, Op};
use crate::tape::{Binary, Unary, entry};

#[derive(Clone, Copy, Debug)]
enum User {
    Node(NodeId),
    /// A variable, with the position of the parameter.
    Law(usize, usize),
    Potential,
}

/// A free variable with a normal prior that enters the density only as a term of a linear predictor.
#[derive(Clone, Debug)]
pub(super) struct Linear {
    pub variable: usize,
    /// The input that picks each row's entry, if one does.
    pub groups: Option<usize>,
}

/// Normal observations, or log-normal ones, whose `mu` is `offset + multiplier * predictor`, where the multiplier is data
/// and nothing else depends on the predictor.
#[derive(Debug)]
pub(super) struct NormalLink {
    /// The observed input, if the predictor is itself the mean and all rows weigh the same.
    pub peak: Option<usize>,
    /// The standard deviation that all rows share, unless it is data.
    pub sigma: Option<NodeId>,
    /// What the precision of the predictor is multiplied by in each row; empty for all ones.
    pub weights: Vec<f64>,
}

#[derive(Debug, Default)]
pub(super) struct Link {
    /// `None` if the forest itself is the linear predictor.
    pub predictor: Option<NodeId>,
    pub normal: Option<NormalLink>,
    pub linear: Vec<Linear>,
}

/// The users of each node that bear on the density. Equal expressions are one node.
pub(super) struct Uses<'g> {
    graph: &'g Graph,
    users: Vec<Vec<User>>,
}

impl<'g> Uses<'g> {
    pub fn new(graph: &'g Graph) -> Self {
        let mut users = vec![Vec::new(); graph.nodes.len()];
        for (id, variable) in graph.variables.iter().enumerate() {
            for (position, &node) in
                variable.law().iter().flat_map(|law| &law.parameters).enumerate()
            {
                users[node].push(User::Law(id, position));
            }
            if let Definition::Potential(node) = variable.definition {
                users[node].push(User::Potential);
            }
        }
        for (id, node) in graph.nodes.iter().enumerate().rev() {
            if !users[id].is_empty() {
                node.op.operands().for_each(|operand| users[operand].push(User::Node(id)));
            }
        }
        Self { graph, users }
    }

    /// The one node through which the density sees a forest, if there is one.
    fn forest_node(&self, variable: usize, bart: &BartVariable, forest: usize) -> Option<NodeId> {
        let nodes = &self.graph.nodes;
        let whole = nodes.iter().position(|node| node.op == Op::Variable(variable))?;
        if bart.forests() == 1 {
            return Some(whole);
        }
        let mut found = None;
        for &user in &self.users[whole] {
            let User::Node(id) = user else { return None };
            let Op::Row(_, output) = nodes[id].op else {
                return None;
            };
            found = found.or((output == forest).then_some(id));
        }
        found
    }

    pub fn link(&self, variable: usize, bart: &BartVariable, forest: usize) -> Link {
        let graph = self.graph;
        let Some(mut top) =
            self.forest_node(variable, bart, forest).filter(|&node| !self.users[node].is_empty())
        else {
            return Link::default();
        };
        let (mut link, size) = (Link::default(), graph.size(&graph.nodes[top].dims));
        while let [User::Node(sum)] = self.users[top][..] {
            let is_added = match graph.nodes[sum].op {
                Op::Binary(Binary::Sub, a, _) => a == top,
                op => matches!(op, Op::Binary(Binary::Add, ..)),
            };
            if !is_added || graph.size(&graph.nodes[sum].dims) != size {
                break;
            }
            (top, link.predictor) = (sum, Some(sum));
        }
        if bart.outputs_of(forest).len() == 1 {
            let behind = graph.ancestors([top]);
            let behind = (0..top).filter(|&node| behind[node]);
            link.linear = behind.filter_map(|node| self.linear(node, top)).collect();
        }
        link.normal = self.normal(top).filter(|_| bart.outputs_of(forest).len() == 1);
        link
    }

    fn normal(&self, predictor: NodeId) -> Option<NormalLink> {
        let graph = self.graph;
        let rows = graph.size(&graph.nodes[predictor].dims);
        let by_row = |node| graph.constant(node).filter(|values| [1, rows].contains(&values.len()));
        // Each is data, to the power at which it enters the precision.
        let (mut mean, mut factors) = (predictor, Vec::new());
        while let [User::Node(user)] = self.users[mean][..] {
            match graph.nodes[user].op {
                Op::Binary(Binary::Add | Binary::Sub, ..) | Op::Unary(Unary::Neg, _) => {}
                Op::Binary(Binary::Mul, a, b) => {
                    factors.push((by_row(if a == mean { b } else { a })?, 2))
                }
                Op::Binary(Binary::Div, a, b) if a == mean => factors.push((by_row(b)?, -2)),
                _ => return None,
            }
            mean = user;
        }
        let [User::Law(user, 0)] = self.users[mean][..] else { return None };
        let Definition::Observed(law, input) = &graph.variables[user].definition else {
            return None;
        };
        let is_normal = matches!(law.family, Family::Normal | Family::LogNormal)
            && law.censoring.is_none()
            && !law.is_truncated();
        (is_normal && graph.size(&graph.variables[user].dims) == rows).then_some(())?;
        let sigma =
            Some(law.parameters[1]).filter(|&sigma| graph.size(&graph.nodes[sigma].dims) == 1);
        if sigma.is_none() {
            factors.push((by_row(law.parameters[1])?, -2));
        }
        factors.extend(
            graph.weights_in_posterior(&graph.variables[user]).map(|weights| (weights.into(), 1)),
        );
        let weight =
            |row| factors.iter().map(|(values, power)| entry(values, row).powi(*power)).product();
        let weights: Vec<f64> =
            (0..if factors.is_empty() { 0 } else { rows }).map(weight).collect();
        let peak = (mean == predictor && factors.is_empty() && law.family == Family::Normal)
            .then_some(*input);
        (weights.is_empty() || weights.iter().sum::<f64>().is_normal()).then_some(NormalLink {
            peak,
            sigma,
            weights,
        })
    }

    /// The variable at `node`, if it has a normal prior and the density sees it only through a
    /// `predictor` that is affine in it.
    fn linear(&self, node: NodeId, predictor: NodeId) -> Option<Linear> {
        let graph = self.graph;
        let Op::Variable(variable) = graph.nodes[node].op else { return None };
        (graph.variables[variable].family() == Some(Family::Normal)).then_some(())?;
        let mut depends = vec![false; graph.nodes.len()];
        depends[node] = true;
        for id in node..predictor {
            for &user in if depends[id] { &self.users[id][..] } else { &[] } {
                match user {
                    User::Node(user) if user <= predictor => depends[user] = true,
                    _ => return None,
                }
            }
        }
        let is_affine = |id: NodeId| match graph.nodes[id].op {
            Op::Binary(Binary::Mul, a, b) | Op::MatVec(a, b) => !(depends[a] && depends[b]),
            Op::Binary(Binary::Div, _, b) => !depends[b],
            Op::Binary(op, ..) => matches!(op, Binary::Add | Binary::Sub),
            Op::Unary(op, _) => op == Unary::Neg,
            op => !matches!(op, Op::Softmax(_) | Op::Statistic(..)),
        };
        let steps: Vec<_> = (node + 1..=predictor).filter(|&id| depends[id]).collect();
        let groups = self.groups(node, &steps, predictor);
        steps.into_iter().all(is_affine).then_some(Linear { variable, groups })
    }

    /// The input by which each row of `predictor` meets just one entry of `node`, if the `steps`
    /// between them are a chain that indexes it once and otherwise goes entry by entry.
    fn groups(&self, node: NodeId, steps: &[NodeId], predictor: NodeId) -> Option<usize> {
        let graph = self.graph;
        let (dims, mut found, mut last) = (&graph.nodes[node].dims, None, node);
        for &step in steps {
            match (graph.nodes[step].op, self.users[last].len()) {
                (Op::Unary(..) | Op::Binary(..), 1) => {}
                (Op::Group(_, input), 1)
                    if found.is_none()
                        && graph.lens(dims)
                            == graph.lens(graph.inputs[input].levels.as_slice())
                        && graph.lens(&graph.nodes[step].dims)
                            == graph.lens(&graph.nodes[predictor].dims) =>
                {
                    found = Some(input);
                }
                _ => return None,
            }
            last = step;
        }
        found
    }
}
