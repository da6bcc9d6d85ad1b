//! From a graph of shaped arrays to a flat program.

mod observed;

use crate::family::{self, Family, ParameterRole};
use crate::graph::{Definition, DimId, Graph, Law, NodeId, Op, Rescaling, Variable};
use crate::tape::{Binary, Program, Slot, Term, Unary};
use std::sync::Arc;

/// For each entry of an array of shape `to`, its position in one of shape `from` that broadcasts to it.
pub(crate) fn broadcast_positions(from: &[usize], to: &[usize]) -> Arc<[u32]> {
    let mut positions = vec![0];
    let missing = to.len() - from.len();
    for (axis, &len) in to.iter().enumerate() {
        let source = axis.checked_sub(missing).map_or(1, |axis| from[axis]) as u32;
        let expand =
            |&outer: &u32| (0..len as u32).map(move |i| outer * source + i.min(source - 1));
        positions = positions.iter().flat_map(expand).collect();
    }
    positions.into()
}

/// A free variable in a program.
#[derive(Clone, Debug)]
pub(crate) struct Parameter {
    pub variable: usize,
    pub family: Family,
    /// Its value on the whole real line: an input of the program.
    pub unconstrained: Slot,
    /// The parameters of its prior.
    pub prior: Vec<Slot>,
    pub log_jacobian: Vec<Term>,
}

pub(crate) struct Lowered<'g> {
    graph: &'g Graph,
    pub program: Program,
    nodes: Vec<Option<Slot>>,
    variables: Vec<Option<Slot>>,
    /// In the order of the graph's variables, like the forests.
    pub parameters: Vec<Parameter>,
    /// The input that holds each forest's values.
    pub forests: Vec<Slot>,
}

impl<'g> Lowered<'g> {
    /// A program for the nodes `roots`, which must not depend on any variable.
    pub fn new(graph: &'g Graph, roots: impl IntoIterator<Item = NodeId>) -> Self {
        let mut lowered = Self {
            graph,
            program: Program::default(),
            nodes: vec![None; graph.nodes.len()],
            variables: Vec::new(),
            parameters: Vec::new(),
            forests: Vec::new(),
        };
        lowered.add_nodes(roots);
        lowered
    }

    /// A program for all variables and their parameters.
    pub fn whole(graph: &'g Graph) -> Self {
        let mut lowered = Self::new(graph, []);
        for (id, variable) in graph.variables.iter().enumerate() {
            lowered.add_nodes(variable.operands());
            let slot = lowered.add_variable(id, variable);
            lowered.variables.push(slot);
        }
        lowered
    }

    pub fn slot(&self, node: NodeId) -> Slot {
        self.nodes[node].expect("operands are lowered before their uses")
    }

    /// The value of any variable but an observed one.
    pub fn value(&self, variable: usize) -> Slot {
        self.variables[variable].expect("nodes refer only to sampled variables")
    }

    fn add_variable(&mut self, id: usize, variable: &Variable) -> Option<Slot> {
        let size = self.graph.size(&variable.dims);
        Some(match &variable.definition {
            Definition::Observed(..) => return None,
            Definition::Deterministic(node) | Definition::Potential(node) => self.slot(*node),
            Definition::Bart(bart) => {
                let parts: Vec<_> = (0..bart.forests())
                    .map(|_| self.program.input(size / bart.forests()))
                    .collect();
                self.forests.extend(&parts);
                self.program.concat(parts)
            }
            Definition::Free(law) => {
                let (family, prior) = (law.family, self.parameters_of(law, &variable.dims));
                let unconstrained = self.program.input(size);
                let (value, log_jacobian) =
                    family::constrain(&mut self.program, family, unconstrained, &prior);
                self.parameters.push(Parameter {
                    variable: id,
                    family,
                    unconstrained,
                    prior,
                    log_jacobian,
                });
                value
            }
        })
    }

    /// The parameters, each a single value or of the variable's size. Class weights are of that
    /// size for each class, and what all entries share stays as it is.
    pub fn parameters_of(&mut self, law: &Law, dims: &[DimId]) -> Vec<Slot> {
        let spread = |(parameter, &node): (&family::Parameter, &NodeId)| match parameter.role {
            ParameterRole::ClassWeights => self.by_class(node, dims),
            ParameterRole::CutPoints | ParameterRole::CholeskyFactor => self.slot(node),
            _ => self.operand(node, dims),
        };
        law.family.parameters().iter().zip(&law.parameters).map(spread).collect()
    }

    /// A node whose first axis is of classes, with the part of each class stretched to `dims`.
    pub fn by_class(&mut self, node: NodeId, dims: &[DimId]) -> Slot {
        let graph = self.graph;
        let (mut from, mut to) = (graph.lens(&graph.nodes[node].dims), graph.lens(dims));
        to.insert(0, from[0]);
        from.splice(1..1, vec![1; to.len() - from.len()]);
        self.stretch(self.slot(node), &from, &to)
    }

    /// A node stretched to `dims`, even if it is a single value.
    pub fn filling(&mut self, node: NodeId, dims: &[DimId]) -> Slot {
        let graph = self.graph;
        self.stretch(self.slot(node), &graph.lens(&graph.nodes[node].dims), &graph.lens(dims))
    }

    /// The summands of a variable's log density, each a single value or of the variable's size.
    pub fn log_density(&mut self, id: usize) -> Vec<Term> {
        let variable = &self.graph.variables[id];
        match &variable.definition {
            Definition::Free(law) => {
                let (value, parameters) = (self.value(id), self.parameters_of(law, &variable.dims));
                family::log_density(&mut self.program, law.family, value, &parameters)
            }
            Definition::Observed(law, _) => self.observed_log_density(variable, law),
            Definition::Potential(node) => vec![Term { weight: 1.0, slot: self.slot(*node) }],
            Definition::Bart(_) | Definition::Deterministic(_) => Vec::new(),
        }
    }

    /// A variable's log density, entry by entry. That of a rescaled variable is on its own scale.
    pub fn pointwise(&mut self, id: usize) -> Slot {
        let terms = match self.graph.rescaling(&self.graph.variables[id]) {
            Some(rescaling) => self.rescaled_log_density(&rescaling),
            None => self.log_density(id),
        };
        let total = family::add_up(&mut self.program, terms);
        let size = self.graph.size(&self.graph.variables[id].dims);
        self.stretch(total, &[self.program.len_of(total)], &[size])
    }

    /// The [pointwise](Self::pointwise) log density times any `weights`, with the entries of each
    /// vector of a multivariate family added up.
    pub fn by_draw(&mut self, id: usize, weights: Option<Vec<f64>>) -> Slot {
        let (variable, densities) = (&self.graph.variables[id], self.pointwise(id));
        if let Some(weights) = weights {
            let weights = self.program.constant(weights.into());
            return self.program.binary(Binary::Times, weights, densities);
        }
        let last =
            variable.dims.last().filter(|_| variable.family().is_some_and(Family::is_multivariate));
        let Some(width) = last.map(|&last| self.graph.dims[last].len) else { return densities };
        let vectors = self.program.len_of(densities) / width;
        self.program.scatter(
            densities,
            broadcast_positions(&[vectors, 1], &[vectors, width]),
            vectors,
        )
    }

    fn rescaled_log_density(&mut self, rescaling: &Rescaling) -> Vec<Term> {
        let dims = &self.graph.variables[rescaling.sampled].dims;
        let mut terms = self.log_density(rescaling.sampled);
        terms.push(Term { weight: -1.0, slot: self.program.number(rescaling.constant.ln()) });
        for &(factor, power) in &rescaling.factors {
            let factor = self.operand(factor, dims);
            let slot = self.program.chain(factor, [Unary::Abs, Unary::Log]);
            terms.push(Term { weight: -power, slot });
        }
        terms
    }

    fn stretch(&mut self, slot: Slot, from: &[usize], to: &[usize]) -> Slot {
        if self.program.len_of(slot) == to.iter().product::<usize>() {
            return slot;
        }
        self.program.gather(slot, broadcast_positions(from, to))
    }

    fn operand(&mut self, node: NodeId, dims: &[DimId]) -> Slot {
        match self.program.len_of(self.slot(node)) {
            1 => self.slot(node),
            _ => self.filling(node, dims),
        }
    }

    fn transposed(&mut self, matrix: NodeId) -> Slot {
        let shape = self.graph.lens(&self.graph.nodes[matrix].dims);
        let (rows, columns) = (shape[0] as u32, shape[1] as u32);
        let by_column = (0..columns).flat_map(|j| (0..rows).map(move |i| i * columns + j));
        self.program.gather(self.slot(matrix), by_column.collect())
    }

    fn add_nodes(&mut self, roots: impl IntoIterator<Item = NodeId>) {
        for (node, needed) in self.graph.ancestors(roots).into_iter().enumerate() {
            if needed && self.nodes[node].is_none() {
                self.nodes[node] = Some(self.add_node(node));
            }
        }
    }

    fn add_node(&mut self, node: NodeId) -> Slot {
        let graph = self.graph;
        let (op, dims) = (graph.nodes[node].op, &graph.nodes[node].dims);
        let shape_of = |node: NodeId| graph.lens(&graph.nodes[node].dims);
        match op {
            Op::Number(value) => self.program.number(value),
            Op::Input(input) => self.program.constant(graph.inputs[input].values.clone()),
            Op::Variable(variable) => self.value(variable),
            Op::Unary(op, a) => self.program.unary(op, self.slot(a)),
            Op::Binary(op, a, b) => {
                let (a, b) = (self.operand(a, dims), self.operand(b, dims));
                self.program.binary(op, a, b)
            }
            Op::Softmax(a) => self.program.softmax(self.slot(a), shape_of(a)[0]),
            Op::Sum(a, None) => self.program.sum(self.slot(a)),
            Op::Sum(a, Some(axis)) => {
                let mut collapsed = shape_of(a);
                collapsed[axis] = 1;
                self.program.scatter(
                    self.slot(a),
                    broadcast_positions(&collapsed, &shape_of(a)),
                    graph.size(dims),
                )
            }
            Op::MatVec(matrix, vector) => {
                let matrix = self.transposed(matrix);
                self.program.mat_vec(matrix, self.slot(vector))
            }
            Op::OuterDifference(a, b) => {
                let column = [shape_of(a), vec![1; shape_of(b).len()]].concat();
                let a = self.stretch(self.slot(a), &column, &graph.lens(dims));
                let b = self.operand(b, dims);
                self.program.binary(Binary::Sub, a, b)
            }
            Op::Increments(a, _) => {
                let width = graph.size(&dims[1..]);
                let parts = (0..shape_of(a)[0]).map(|k| self.program.part(self.slot(a), k, width));
                let mut heights: Vec<_> = parts.collect();
                heights.insert(0, self.program.number(0.0));
                heights.push(self.program.number(1.0));
                let step = |pair: &[Slot]| self.program.binary(Binary::Sub, pair[1], pair[0]);
                let steps = heights.windows(2).map(step).collect();
                self.program.concat(steps)
            }
            Op::Transpose(a) => self.transposed(a),
            Op::Place(a, _, index) => {
                let width = graph.size(&dims[1..]);
                let positions = (index * width..(index + 1) * width).map(|at| at as u32).collect();
                self.program.scatter(self.slot(a), positions, graph.size(dims))
            }
            Op::Statistic(statistic, variable, arguments) => {
                self.statistic(statistic, variable, arguments, dims)
            }
            Op::Row(a, index) => self.program.part(self.slot(a), index, graph.size(dims)),
            Op::Group(a, input) => {
                let width = graph.size(&dims[1..]) as u32;
                let entries = |&code: &f64| code as u32 * width..(code as u32 + 1) * width;
                self.program.gather(
                    self.slot(a),
                    graph.inputs[input].values.iter().flat_map(entries).collect(),
                )
            }
        }
    }
}
