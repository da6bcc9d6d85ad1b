//! What a check of a fit asks of its graph: fewer rows, and the parameters of a distribution.

use crate::error::Result;
use crate::graph::Graph;

impl Graph {
    /// The model on at most `most` evenly spaced rows of each axis of rows, but for those on which
    /// [rows depend on each other](Self::select_rows).
    #[must_use]
    #[doc(hidden)]
    pub fn thinned(&self, most: usize) -> Self {
        let mut graph = self.clone();
        for dim in self.dims.iter().filter(|dim| dim.rows && dim.len > most) {
            let rows: Vec<_> = (0..most).map(|i| i * dim.len / most).collect();
            graph = graph.select_rows(&dim.name, &rows).unwrap_or(graph);
        }
        graph
    }

    /// Adds a hidden variable for each [parameter](crate::Family::parameters) of a variable's
    /// distribution, so that a [`Replay`](crate::Replay) can give its values. Returns their names.
    #[doc(hidden)]
    pub fn expose_parameters(&mut self, variable: &str) -> Result<Vec<String>> {
        let nodes = self.variable(variable)?.law().map(|law| law.parameters.clone());
        let expose = |node| self.expose(node).name.clone();
        Ok(nodes.into_iter().flatten().map(expose).collect())
    }
}
