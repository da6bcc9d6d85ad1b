//! How a forest enters the density: through which sum, and beside which linear terms.

use crate::bart::BartVariable;
use crate::family::Family;
use crate::graph::{Definition, Graph, NodeId, Op};
use crate::tape::{Binary, Unary};

#[derive(Clone, Copy, Debug)]
enum User {
    Node(NodeId),
    /// A variable, with the position of the parameter.
    Law(usize, usize),
}

/// A free variable with a normal prior that enters the density only as a term of a linear predictor.
#[derive(Clone, Debug)]
pub(super) struct Linear {
    pub variable: usize,
    /// The input that picks each row's entry, if one does.
    pub groups: Option<usize>,
}

#[derive(Debug, Default)]
pub(super) struct Link {
    /// `None` if the forest itself is the linear predictor.
    pub predictor: Option<NodeId>,
    /// The observed input and the node of its standard deviation.
    pub normal: Option<(usize, NodeId)>,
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
            let other = match graph.nodes[sum].op {
                _ if graph.size(&graph.nodes[sum].dims) != size => break,
                Op::Binary(Binary::Add | Binary::Sub, a, b) if a == top => b,
                Op::Binary(Binary::Add, a, _) => a,
                _ => break,
            };
            if bart.outputs_of(forest).len() == 1 {
                self.find_linear(other, &mut link.linear);
            }
            (top, link.predictor) = (sum, Some(sum));
        }
        if let [User::Law(user, 0)] = self.users[top][..]
            && let Definition::Observed(law, input) = &graph.variables[user].definition
            && law.family == Family::Normal
            && bart.outputs_of(forest).len() == 1
            && graph.size(&graph.variables[user].dims) == size
            && graph.size(&graph.nodes[law.parameters[1]].dims) == 1
        {
            link.normal = Some((*input, law.parameters[1]));
        }
        link
    }

    /// A variable whose only path to the density is a chain of sums and products is affine in it.
    fn find_linear(&self, summand: NodeId, found: &mut Vec<Linear>) {
        let graph = self.graph;
        // `entrywise` holds while each row has met only one entry of what is below.
        let mut pending = vec![(summand, None, true)];
        while let Some((node, groups, entrywise)) = pending.pop() {
            match graph.nodes[node].op {
                _ if self.users[node].len() > 1 => {}
                Op::Variable(variable)
                    if graph.variables[variable].family() == Some(Family::Normal) =>
                {
                    let levels = groups.and_then(|input: usize| graph.inputs[input].levels);
                    let by_group = entrywise
                        && levels.is_some_and(|levels| {
                            graph.lens(&graph.variables[variable].dims) == graph.lens(&[levels])
                        });
                    found.push(Linear { variable, groups: groups.filter(|_| by_group) });
                }
                Op::Binary(Binary::Add | Binary::Sub | Binary::Mul, a, b) => {
                    pending.extend([a, b].map(|a| (a, groups, entrywise)))
                }
                Op::Binary(Binary::Div, a, _) | Op::Unary(Unary::Neg, a) => {
                    pending.push((a, groups, entrywise))
                }
                Op::Group(a, input) => {
                    let one_per_row = graph.size(&graph.nodes[node].dims)
                        == graph.size(&graph.nodes[summand].dims);
                    pending.push((a, Some(input), entrywise && groups.is_none() && one_per_row));
                }
                Op::MatVec(_, a) | Op::Row(a, _) => pending.push((a, groups, false)),
                _ => {}
            }
        }
    }
}
