//! Adding axes, inputs and variables to a graph, with the checks that each needs.

use crate::data::{Categories, Column, ColumnKind};
use crate::error::{Error, Result};
use crate::family::{Axis, ParameterRole};
use crate::graph::{Definition, Dim, DimId, Graph, Input, Law, Variable};
use std::collections::HashSet;
use std::sync::Arc;

/// The axes of a trace.
const RESERVED: [&str; 2] = ["chain", "draw"];

impl Graph {
    /// Variables and axes share their names, as they do in ArviZ.
    fn is_taken(&self, name: &str) -> bool {
        let variables = self.variables.iter().map(Variable::name);
        variables.chain(self.dims.iter().map(Dim::name)).chain(RESERVED).any(|taken| taken == name)
    }

    fn claim(&self, name: &str) -> Result<String> {
        if name.is_empty() {
            return Err(Error::setting(name, "the name", "empty", "at least one character"));
        }
        if self.is_taken(name) {
            Err(Error::DuplicateName { name: name.into() })
        } else {
            Ok(name.into())
        }
    }

    /// Adds an axis under the first of `names` that is free, or else the last with underscores added.
    pub(super) fn add_dim(&mut self, names: &[&str], len: usize, rows: bool) -> DimId {
        let mut name = names
            .iter()
            .find(|name| !self.is_taken(name))
            .unwrap_or(&names[names.len() - 1])
            .to_string();
        while self.is_taken(&name) {
            name.push('_');
        }
        self.dims.push(Dim { name, len, labels: None, rows, change: None });
        self.dims.len() - 1
    }

    pub(super) fn label(&mut self, dim: DimId, labels: Vec<String>) -> Result<DimId> {
        let (axis, mut seen) = (&mut self.dims[dim], HashSet::new());
        if labels.is_empty() {
            return Err(Error::setting(&axis.name, "the number of labels", 0, "at least 1"));
        }
        if let Some(label) = labels.iter().find(|label| !seen.insert(*label)) {
            return Err(Error::setting(
                &axis.name,
                "a label",
                format!("`{label}` twice"),
                "unique",
            ));
        }
        axis.labels = Some(labels.into());
        Ok(dim)
    }

    pub(super) fn add_labelled_dim(&mut self, name: &str, labels: Vec<String>) -> Result<DimId> {
        let dim = self.add_dim(&[&self.claim(name)?], labels.len(), name == "row");
        self.label(dim, labels)
    }

    pub(super) fn dim(&self, name: &str) -> Result<DimId> {
        let names = self.dims.iter().map(Dim::name);
        names
            .clone()
            .position(|known| known == name)
            .ok_or_else(|| Error::unknown("dimension", name, names))
    }

    /// The axes that the variable `name` was declared with. Those without a name are added.
    pub(super) fn declared_dims(&mut self, name: &str, axes: &[Axis]) -> Result<Vec<DimId>> {
        let dims = axes.iter().enumerate().map(|(position, axis)| match *axis {
            Axis::Named(ref dim) => self.dim(dim),
            Axis::Unnamed(0) => Err(Error::setting(name, "shape", 0, "at least 1")),
            Axis::Unnamed(len) => {
                Ok(self.add_dim(&[&format!("{name}_dim_{position}")], len, false))
            }
        });
        let dims = dims.collect::<Result<Vec<_>>>()?;
        if (1..dims.len()).any(|i| dims[..i].contains(&dims[i])) {
            let problem = format!("{} repeats an axis", self.describe(&dims));
            return Err(Error::shape(name, problem));
        }
        Ok(dims)
    }

    /// Data of equal length are taken to be about the same rows.
    fn rows_dim(&mut self, name: &str, len: usize) -> DimId {
        let existing = self.dims.iter().position(|dim| dim.rows && dim.len == len);
        existing.unwrap_or_else(|| self.add_dim(&["row", &format!("{name}_row")], len, true))
    }

    fn column_dims(
        &mut self,
        name: &str,
        column: &Column,
        first: Option<DimId>,
    ) -> Result<Vec<DimId>> {
        let rows = column.rows();
        if rows == 0 || matches!(column, Column::Matrix(matrix) if matrix.is_empty()) {
            return Err(Error::NoRows { variable: name.into() });
        }
        let mut dims = vec![first.unwrap_or_else(|| self.rows_dim(name, rows))];
        if self.dims[dims[0]].len != rows {
            return Err(Error::shape(
                name,
                format!("it has {rows} rows, not {}", self.describe(&dims)),
            ));
        }
        if let Column::Matrix(matrix) = column {
            dims.push(self.add_dim(&[&format!("{name}_column")], matrix.ncols(), false));
        }
        self.within_limit(dims).map_err(|problem| Error::shape(name, problem))
    }

    /// Adds named data, or finds the same data under the same name.
    pub(super) fn add_input(
        &mut self,
        name: &str,
        column: &Column,
        first: Option<DimId>,
    ) -> Result<usize> {
        let id = self.add_or_match(name, column, first, self.find_input(name, column.kind()))?;
        self.check_finite(&self.inputs[id], false).map(|()| id)
    }

    pub(super) fn find_input(&self, name: &str, kind: ColumnKind) -> Option<usize> {
        self.inputs
            .iter()
            .position(|input| input.name == name && input.kind == kind && !input.observed)
    }

    /// Adds named data, or checks that they equal the input `known` of their name and kind.
    pub(super) fn add_or_match(
        &mut self,
        name: &str,
        column: &Column,
        first: Option<DimId>,
        known: Option<usize>,
    ) -> Result<usize> {
        let (kind, values) = (column.kind(), column.flat(name)?);
        let labels = match column {
            Column::Categories(categories) => Some(&categories.levels[..]),
            _ => None,
        };
        if let Some(input) = known.map(|id| &self.inputs[id]) {
            let same =
                input.values.iter().map(|v| v.to_bits()).eq(values.iter().map(|v| v.to_bits()))
                    && self.levels(input).and_then(Dim::labels) == labels
                    && first.is_none_or(|first| first == input.dims[0]);
            if !same {
                return Err(Error::DuplicateName { name: name.into() });
            }
        } else {
            let dims = self.column_dims(name, column, first)?;
            let levels = labels.map(|labels| self.levels_dim(name, labels)).transpose()?;
            self.inputs.push(Input {
                name: name.into(),
                kind,
                dims,
                levels,
                observed: false,
                padded: false,
                derivation: None,
                values,
            });
        }
        Ok(known.unwrap_or(self.inputs.len() - 1))
    }

    fn levels_dim(&mut self, name: &str, labels: &[String]) -> Result<DimId> {
        let declared =
            self.dims.iter().position(|dim| dim.name == name && dim.labels() == Some(labels));
        let dim = declared.unwrap_or_else(|| {
            self.add_dim(&[name, &format!("{name}_level")], labels.len(), false)
        });
        self.label(dim, labels.to_vec())
    }

    pub(super) fn add_variable(
        &mut self,
        name: &str,
        dims: Vec<DimId>,
        definition: Definition,
    ) -> Result<usize> {
        let variable = Variable { name: self.claim(name)?, dims, definition, label: None };
        self.check_discounts(&variable)?;
        self.check_observation_terms(&variable)?;
        self.variables.push(variable);
        Ok(self.variables.len() - 1)
    }

    /// The axes of a variable under `law`, which must be `dims` if there are any.
    pub(super) fn dims_under(&self, name: &str, law: &Law, dims: &[DimId]) -> Result<Vec<DimId>> {
        let inferred = self.infer_law(law, dims).map_err(|problem| Error::shape(name, problem))?;
        match dims {
            [] => Ok(inferred),
            _ if self.lens(dims) == self.lens(&inferred) => Ok(dims.to_vec()),
            _ => Err(Error::shape(
                name,
                format!(
                    "it is {}, but its parameters are {}",
                    self.describe(dims),
                    self.describe(&inferred)
                ),
            )),
        }
    }

    pub(super) fn add_observed(
        &mut self,
        name: &str,
        law: Law,
        declared: &[DimId],
        column: &Column,
    ) -> Result<()> {
        let shape = match column {
            Column::Matrix(matrix) => matrix.shape().to_vec(),
            _ => vec![column.rows()],
        };
        let expected = self.dims_under(name, &law, declared)?;
        let dims = if self.lens(&expected) == shape {
            expected
        } else {
            self.column_dims(name, column, declared.first().copied())?
        };
        let dims = self.dims_under(name, &law, &dims)?;
        let mut values = column.flat(name)?;
        let levels = match (column, self.class_count(&law)) {
            (Column::Categories(Categories { levels, .. }), Some(count)) => {
                Some(self.classes(name, &law, count, levels, &mut values)?)
            }
            // Between cut points, the classes have no axis but that of their labels.
            (Column::Numbers(_), Some(count)) if law.family.has(ParameterRole::CutPoints) => {
                let positions: Vec<_> = (0..count).map(|class| class.to_string()).collect();
                Some(self.levels_dim(&format!("{name}_class"), &positions)?)
            }
            (Column::Categories(Categories { levels, .. }), None) if levels.len() == 2 => {
                Some(self.levels_dim(&format!("{name}_class"), levels)?)
            }
            (Column::Categories(_), None) => {
                return Err(Error::shape(name, "its labels must be two: that of 0, and that of 1"));
            }
            _ => None,
        };
        let kind = match column.kind() {
            _ if levels.is_some() => ColumnKind::Categories,
            ColumnKind::Dates => ColumnKind::Numbers,
            kind => kind,
        };
        self.inputs.push(Input {
            name: name.into(),
            kind,
            dims: dims.clone(),
            levels,
            observed: true,
            padded: false,
            derivation: None,
            values,
        });
        let id = self.add_variable(name, dims, Definition::Observed(law, self.inputs.len() - 1))?;
        self.check_observed(&self.variables[id])
    }

    /// The axis of `count` classes. It takes the labels `levels`, unless class weights have their
    /// own, to which `codes` are then matched.
    fn classes(
        &mut self,
        name: &str,
        law: &Law,
        count: usize,
        levels: &[String],
        codes: &mut Arc<[f64]>,
    ) -> Result<DimId> {
        let weights = law.family.pick(ParameterRole::ClassWeights, &law.parameters);
        let dim = weights.map(|weights| self.nodes[weights].dims[0]);
        let Some((dim, labels)) = dim.and_then(|dim| Some((dim, self.dims[dim].labels()?))) else {
            if levels.len() != count {
                let problem =
                    format!("it has {} classes, but its parameters make {count}", levels.len());
                return Err(Error::shape(name, problem));
            }
            return match dim {
                Some(dim) => self.label(dim, levels.to_vec()),
                None => self.levels_dim(&format!("{name}_class"), levels),
            };
        };
        let positions: Vec<_> =
            levels.iter().map(|level| labels.iter().position(|label| label == level)).collect();
        for (row, code) in
            Arc::make_mut(codes).iter_mut().enumerate().filter(|(_, code)| !code.is_nan())
        {
            *code = positions[*code as usize].ok_or_else(|| Error::Value {
                variable: name.into(),
                row: row + 1,
                value: format!("`{}`", levels[*code as usize]),
                allowed: format!("one of {}", labels.join(", ")),
            })? as f64;
        }
        Ok(dim)
    }
}
