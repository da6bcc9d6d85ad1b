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
        if let [User::Law(user, 0)] = self.users[top][..]
            && let Definition::Observed(law, input) = &graph.variables[user].definition
            && law.family == Family::Normal
            && law.discounts.is_empty()
            && bart.outputs_of(forest).len() == 1
            && graph.size(&graph.variables[user].dims) == size
            && graph.size(&graph.nodes[law.parameters[1]].dims) == 1
        {
            link.normal = Some((*input, law.parameters[1]));
        }
        link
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
            op => !matches!(op, Op::Softmax(_)),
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
