//! A graph that grows, from any thread.

use crate::error::Result;
use crate::expr::{Expr, NodeId, Nodes, Op, Serial};
use crate::graph::{Graph, Node};
use std::collections::HashMap;
use std::sync::atomic::{AtomicU64, Ordering};
use std::sync::{Mutex, MutexGuard};

/// Nodes are never removed or moved, so a handle stays valid whatever other threads declare.
#[derive(Debug)]
pub(crate) struct Builder {
    serial: Serial,
    draft: Mutex<Draft>,
}

#[derive(Debug, Default)]
struct Draft {
    graph: Graph,
    /// Equal expressions share a node, which lets the samplers see how a variable is used.
    shared: HashMap<Op, NodeId>,
    /// Why some expressions could not be built; reported when one of them is named.
    problems: Vec<String>,
}

pub(crate) fn lock<T>(mutex: &Mutex<T>) -> MutexGuard<'_, T> {
    mutex.lock().expect("no declaration panics")
}

impl Builder {
    pub fn new(graph: Graph) -> Self {
        static MADE: AtomicU64 = AtomicU64::new(0);
        let draft = Mutex::new(Draft { graph, ..Draft::default() });
        Self { serial: MADE.fetch_add(1, Ordering::Relaxed), draft }
    }

    /// Looks at the graph. `look` must not use a handle, which would wait for it.
    pub fn read<T>(&self, look: impl FnOnce(&Graph) -> T) -> T {
        look(&lock(&self.draft).graph)
    }

    /// Applies all of a change, or none of it. Before it fails, it may have changed axes and added
    /// inputs and variables, and nothing else. Like a [`read`](Self::read), it must not use a handle.
    pub fn edit<T>(&self, change: impl FnOnce(&mut Graph) -> Result<T>) -> Result<T> {
        let graph = &mut lock(&self.draft).graph;
        let (dims, inputs, variables) =
            (graph.dims.clone(), graph.inputs.len(), graph.variables.len());
        change(graph).inspect_err(|_| {
            graph.dims = dims;
            graph.inputs.truncate(inputs);
            graph.variables.truncate(variables);
        })
    }

    /// The node of an expression that `variable` uses, once it has passed the checks.
    pub fn accept<'m>(&'m self, variable: &str, value: Expr<'m>) -> Result<NodeId> {
        let node = value.resolve(self, variable)?;
        self.read(|graph| graph.check_computed_data([node])).map(|()| node)
    }
}

impl Default for Builder {
    fn default() -> Self {
        Self::new(Graph::default())
    }
}

impl Nodes for Builder {
    fn serial(&self) -> Serial {
        self.serial
    }

    fn node(&self, op: Op) -> Result<NodeId, usize> {
        let Draft { graph, shared, problems } = &mut *lock(&self.draft);
        if let Some(&node) = shared.get(&op) {
            return Ok(node);
        }
        let dims = graph.infer(op).map_err(|problem| {
            problems.push(problem);
            problems.len() - 1
        })?;
        let node = graph.nodes.len();
        graph.nodes.push(Node { op, dims });
        shared.insert(op, node);
        Ok(node)
    }

    fn problem(&self, position: usize) -> String {
        lock(&self.draft).problems[position].clone()
    }

    fn op(&self, node: NodeId) -> Op {
        self.read(|graph| graph.nodes[node].op)
    }

    fn axes(&self, node: NodeId) -> String {
        self.read(|graph| graph.describe(&graph.nodes[node].dims))
    }

    fn levels(&self, input: usize) -> String {
        self.read(|graph| Some(graph.levels(&graph.inputs[input])?.name.clone()))
            .unwrap_or_default()
    }
}

impl Graph {
    /// Adds the nodes of an expression in `operands` to a finished graph. An error cites `name`.
    pub(crate) fn add_expression(
        &mut self,
        name: &str,
        operands: &[NodeId],
        expression: impl for<'m> FnOnce(&[Expr<'m>]) -> Expr<'m>,
    ) -> Result<NodeId> {
        let builder = Builder::new(std::mem::take(self));
        let operands: Vec<_> = operands.iter().map(|&node| Expr::of(&builder, node)).collect();
        let node = builder.accept(name, expression(&operands));
        *self = std::mem::take(&mut lock(&builder.draft).graph);
        node
    }
}
