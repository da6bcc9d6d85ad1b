//! The same model on other rows: new ones to predict, or a selection of its own.

use crate::data::{Column, ColumnKind, Data};
use crate::error::{Error, Result};
use crate::graph::{Change, Definition, DimId, Graph, Input, Op, Variable};
use std::collections::HashMap;
use std::sync::Arc;

impl Graph {
    /// The model with its named data replaced by the columns of `data` that have the same names.
    ///
    /// Other columns are ignored, but once one input along an axis is replaced, all must be, except
    /// observed values and what comes with them. A group that the fit has not seen lengthens the group's axis.
    pub fn with_rows(&self, data: &Data) -> Result<Self> {
        let mut graph = self.clone();
        let mut replaced = vec![false; self.inputs.len()];
        for (id, input) in self.inputs.iter().enumerate() {
            let sources = self.sources_of(id);
            if input.is_derived() && sources.iter().all(|&source| replaced[source]) {
                graph.rederive(id)?;
                replaced[id] = true;
            }
            if replaced[id] || (input.is_derived() && !input.observed) {
                continue;
            }
            let mut named =
                data.iter().filter(|(name, _)| *name == input.name).map(|(_, column)| column);
            match named.clone().find(|column| column.kind() == input.kind) {
                Some(column) => graph.replace(id, column)?,
                None => match named.next() {
                    Some(column) if !input.observed => {
                        return Err(column.wrong_kind(&input.name, input.kind));
                    }
                    _ => continue,
                },
            }
            replaced[id] = true;
        }
        if replaced.contains(&true) {
            graph.pad(&mut replaced);
        }
        graph.check_levels(&replaced)?;
        let is_any_replaced = replaced.contains(&true);
        for ((input, needed), replaced) in
            graph.inputs.iter_mut().zip(self.needed_inputs()).zip(replaced)
        {
            let stale = !replaced && input.dims.iter().any(|&dim| graph.dims[dim].is_changed());
            if needed && (stale || !is_any_replaced) {
                return Err(Error::MissingData { name: input.name.clone() });
            } else if stale {
                input.values = Arc::default();
            }
        }
        graph.check_new_values()?;
        graph.check_shapes("the new rows")?;
        graph.check_computed_data(graph.variables.iter().flat_map(Variable::operands))?;
        graph.variables.iter().try_for_each(|variable| graph.check_weights_and_bounds(variable))?;
        Ok(graph)
    }

    /// The model with one value in every row of some inputs, given by their positions in
    /// [`inputs`](Self::inputs). That of categories is the position of a level.
    #[doc(hidden)]
    pub fn with_values(mut self, values: impl IntoIterator<Item = (usize, f64)>) -> Result<Self> {
        let mut set = vec![false; self.inputs.len()];
        for (id, value) in values {
            let input = &self.inputs[id];
            if self.levels(input).is_some_and(|levels| value < 0.0 || value >= levels.len as f64) {
                return Err(Error::value(&input.name, 0, value, "the position of a level"));
            }
            (self.inputs[id].values, set[id]) = (vec![value; input.values.len()].into(), true);
        }
        for (id, needed) in self.needed_inputs().into_iter().enumerate() {
            if needed && !set[id] && self.sources_of(id).iter().any(|&source| set[source]) {
                self.rederive(id)?;
                set[id] = true;
            }
        }
        self.pad(&mut set);
        self.check_levels(&set)?;
        self.check_operands()?;
        self.check_computed_data(self.variables.iter().flat_map(Variable::operands))?;
        Ok(self)
    }

    fn rederive(&mut self, id: usize) -> Result<()> {
        let Input { name, derivation, .. } = &self.inputs[id];
        let column = self.derive(name, derivation.as_ref().expect("it has sources"))?;
        self.store(id, &column)
    }

    /// Gives new groups their zeros, which counts as replacing the input.
    fn pad(&mut self, replaced: &mut [bool]) {
        for (id, replaced) in replaced.iter_mut().enumerate() {
            let input = &self.inputs[id];
            if input.padded {
                let values = input.values.iter().copied().chain(std::iter::repeat(0.0));
                self.inputs[id].values = values.take(self.size(&input.dims)).collect();
                *replaced = true;
            }
        }
    }

    fn replace(&mut self, id: usize, column: &Column) -> Result<()> {
        let (name, dims) = (self.inputs[id].name.clone(), self.inputs[id].dims.clone());
        let (rows, axis) = (column.rows(), &mut self.dims[dims[0]]);
        if rows == 0 {
            return Err(Error::NoRows { variable: name });
        }
        if axis.is_changed() && axis.len != rows {
            return Err(Error::shape(
                &name,
                format!("it has {rows} rows, and other columns have {}", axis.len),
            ));
        }
        axis.change = Some(Change { fitted_len: axis.fitted_len(), sources: Arc::default() });
        (axis.len, axis.labels) = (rows, None);
        self.store(id, column)
    }

    fn store(&mut self, id: usize, column: &Column) -> Result<()> {
        let Input { name, dims, .. } = &self.inputs[id];
        let mut values = column.flat(name)?;
        if values.len() != self.size(dims) {
            return Err(Error::shape(name, format!("it must be {}", self.describe(dims))));
        }
        if let (Column::Categories(categories), Some(levels)) = (column, self.inputs[id].levels) {
            values = self.recode(levels, &values, &categories.levels);
        }
        self.inputs[id].values = values;
        Ok(())
    }

    /// Turns positions in `labels` into positions on the axis `levels`, which gains the labels it lacks.
    fn recode(&mut self, levels: DimId, codes: &[f64], labels: &[String]) -> Arc<[f64]> {
        let axis = &mut self.dims[levels];
        let known = axis.labels.clone().unwrap_or_default();
        let mut positions: HashMap<&String, usize> = known.iter().zip(0..).collect();
        let mut all = known.to_vec();
        let recode = |&code: &f64| {
            if code.is_nan() {
                return code;
            }
            *positions.entry(&labels[code as usize]).or_insert_with_key(|&label| {
                all.push(label.clone());
                all.len() - 1
            }) as f64
        };
        let codes = codes.iter().map(recode).collect();
        if all.len() > known.len() {
            let fitted_len = axis.fitted_len();
            axis.change = Some(Change { fitted_len, sources: (0..fitted_len).collect() });
            (axis.len, axis.labels) = (all.len(), Some(all.into()));
        }
        codes
    }

    /// Refuses a new level of a tree's predictor, of a response, or of an axis that has data for
    /// the fitted levels only.
    fn check_levels(&self, replaced: &[bool]) -> Result<()> {
        let kept = self.inputs.iter().zip(replaced).filter(|(_, replaced)| !**replaced);
        let tied: Vec<_> = kept.flat_map(|(input, _)| &input.dims).collect();
        let is_closed = |input: &Input| {
            input.observed || input.levels.is_some_and(|levels| tied.contains(&&levels))
        };
        let closed = (0..self.inputs.len()).filter(|&id| is_closed(&self.inputs[id]));
        for id in self.predictor_inputs().chain(closed) {
            let input = &self.inputs[id];
            if let Some(levels) = self.levels(input)
                && let Some(row) =
                    input.values.iter().position(|&code| code >= levels.fitted_len() as f64)
            {
                let level = levels.labels().unwrap_or_default()[input.values[row] as usize].clone();
                return Err(Error::UnseenCategory {
                    variable: input.name.clone(),
                    row: row + 1,
                    level,
                });
            }
        }
        Ok(())
    }

    fn check_new_values(&self) -> Result<()> {
        for id in self.predictor_inputs() {
            self.check_finite(&self.inputs[id], true)?;
        }
        self.check_operands()
    }

    /// Only trees can do without a value.
    pub(super) fn check_operands(&self) -> Result<()> {
        let operands = Vec::from_iter(self.variables.iter().flat_map(Variable::operands));
        let mut inputs = self.inputs_behind(&operands);
        inputs.try_for_each(|id| self.check_finite(&self.inputs[id], false))
    }

    /// Checks that every node and variable still comes out with the shape it has.
    pub(super) fn check_shapes(&self, context: &str) -> Result<()> {
        let nodes = self.nodes.iter().map(|node| (context, &node.dims, self.infer(node.op)));
        let variables = self.variables.iter().map(|variable| {
            let inferred = match &variable.definition {
                Definition::Free(law) | Definition::Observed(law, _) => {
                    self.infer_law(law, &variable.dims)
                }
                Definition::Deterministic(node) | Definition::Potential(node) => {
                    Ok(self.nodes[*node].dims.clone())
                }
                Definition::Bart(_) => self.within_limit(variable.dims.clone()),
            };
            (variable.name(), &variable.dims, inferred)
        });
        for (name, dims, inferred) in nodes.chain(variables) {
            let inferred = inferred.map_err(|problem| Error::shape(name, problem))?;
            if self.lens(&inferred) != self.lens(dims) {
                let problem =
                    format!("{} is not {}", self.describe(&inferred), self.describe(dims));
                return Err(Error::shape(name, problem));
            }
        }
        Ok(())
    }

    /// The model on some of its rows, given by their positions on the axis named `dim`.
    ///
    /// `None` if a position is out of range, or if a row's values depend on other rows.
    pub fn select_rows(&self, dim: &str, rows: &[usize]) -> Option<Self> {
        let dim = self.dims.iter().position(|axis| axis.name == dim)?;
        let len = self.dims[dim].len;
        let mixes_rows = self.nodes.iter().any(|node| {
            let along_rows = |id: usize| self.nodes[id].dims.contains(&dim);
            let across = matches!(node.op, Op::Softmax(_)) && node.dims[0] == dim;
            across || (node.op.operands().any(along_rows) && !node.dims.contains(&dim))
        });
        let elsewhere = self
            .inputs
            .iter()
            .any(|input| input.dims[1..].contains(&dim) || input.levels == Some(dim));
        if mixes_rows || elsewhere || rows.is_empty() || rows.iter().any(|&row| row >= len) {
            return None;
        }
        let mut graph = self.clone();
        for input in graph.inputs.iter_mut().filter(|input| input.dims[0] == dim) {
            let width = input.values.len() / len;
            input.values = rows
                .iter()
                .flat_map(|row| &input.values[row * width..][..width])
                .copied()
                .collect();
        }
        let axis = &mut graph.dims[dim];
        let sources = match &axis.change {
            None => rows.into(),
            Some(change) => {
                rows.iter().map_while(|&row| change.sources.get(row).copied()).collect()
            }
        };
        axis.change = Some(Change { fitted_len: axis.fitted_len(), sources });
        axis.len = rows.len();
        axis.labels =
            axis.labels.take().map(|labels| rows.iter().map(|&row| labels[row].clone()).collect());
        graph.check_shapes("the chosen rows").ok().map(|()| graph)
    }
}

impl Column {
    /// Row-major numbers, with categories as positions in their levels.
    pub(crate) fn flat(&self, name: &str) -> Result<Arc<[f64]>> {
        Ok(match self {
            Self::Numbers(values) | Self::Dates(values) => values.as_slice().into(),
            Self::Matrix(matrix) => matrix.iter().copied().collect(),
            Self::Categories(categories) => {
                let values: Arc<[f64]> =
                    categories.codes.iter().map(|code| code.map_or(f64::NAN, f64::from)).collect();
                let levels = categories.levels.len();
                if let Some(row) = values.iter().position(|&code| code >= levels as f64) {
                    return Err(Error::value(
                        name,
                        row,
                        values[row],
                        format!("the position of one of its {levels} levels"),
                    ));
                }
                values
            }
        })
    }

    pub(crate) fn wrong_kind(&self, name: &str, expected: ColumnKind) -> Error {
        let wording = |kind| match kind {
            ColumnKind::Numbers => "numbers",
            ColumnKind::Dates => "dates",
            ColumnKind::Categories => "categories",
            ColumnKind::Matrix => "a matrix",
        };
        Error::Kind {
            variable: name.into(),
            found: wording(self.kind()),
            expected: wording(expected),
        }
    }
}
