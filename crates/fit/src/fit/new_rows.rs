//! Matches the columns of a table, or of data, to the inputs of a model.

use crate::Result;
use crate::record::Notations;
use arboleda_model::{Categories, Column, Data};
use arboleda_model::{ColumnKind, Dim, Error as ModelError, Family, Graph, Input};
use arboleda_table::Table;
use ndarray::Array2;

/// Rows to predict: a reference to a [`Table`] or to [`Data`].
#[derive(Clone, Copy, Debug)]
#[non_exhaustive]
pub enum NewRows<'a> {
    /// Each column is read as the kind, and in any [notation](crate::Fit::notation), that it had in the fit.
    Table(&'a Table),
    /// Columns may also be matrices, or replace data that are not per row.
    Data(&'a Data),
}

impl<'a> From<&'a Table> for NewRows<'a> {
    fn from(table: &'a Table) -> Self {
        Self::Table(table)
    }
}

impl<'a> From<&'a Data> for NewRows<'a> {
    fn from(data: &'a Data) -> Self {
        Self::Data(data)
    }
}

/// What is read of new rows.
#[derive(Clone, Copy, PartialEq)]
pub(crate) enum Reading<'a> {
    Predictors,
    /// Those, and the weights if the rows have them.
    Weights,
    /// Those, and this observed variable with its censoring.
    Response(&'a str),
}

impl NewRows<'_> {
    /// The model on these rows.
    pub(super) fn put_in(
        self,
        graph: &Graph,
        notations: &Notations,
        reading: Reading<'_>,
    ) -> Result<Graph> {
        let is_per_row = |input: &Input| graph.dims_of_input(input)[0].is_rows();
        let (needed, weights) = (graph.needed_inputs(), graph.weight_inputs());
        let mut columns = Vec::new();
        for (id, input) in graph.inputs().iter().enumerate() {
            let wanted = match reading {
                _ if input.is_observed() => reading == Reading::Response(input.name()),
                _ if input.is_derived()
                    || (matches!(self, Self::Table(_)) && !is_per_row(input)) =>
                {
                    false
                }
                Reading::Predictors => needed[id],
                Reading::Weights => needed[id] || weights[id],
                Reading::Response(_) => true,
            };
            if wanted {
                let column = self
                    .column(graph, input, notations)?
                    .map(|column| as_observed(graph, input, column));
                let column =
                    column.filter(|column| !input.is_observed() || column.kind() == input.kind());
                if column.is_none() && input.is_observed() && !input.is_derived() {
                    return Err(ModelError::MissingData { name: input.name().into() }.into());
                }
                columns.extend(column.map(|column| (input.name().to_owned(), column)));
            }
        }
        // Without predictors, only the length of the response says how many rows there are.
        let per_row = || graph.inputs().iter().zip(&needed).filter(|(input, _)| is_per_row(input));
        if !matches!(reading, Reading::Response(_)) && per_row().all(|(_, needed)| !needed) {
            let observed = per_row().map(|(input, _)| input).filter(|input| input.is_observed());
            columns.extend(
                observed.map(|input| (input.name().to_owned(), blank(graph, input, self.rows()))),
            );
        }
        let graph =
            graph.with_rows(&columns.into_iter().collect()).map_err(|error| self.in_file(error))?;
        if let Reading::Response(name) = reading {
            graph.check_observed(graph.variable(name)?).map_err(|error| self.in_file(error))?;
        }
        Ok(graph)
    }

    /// The rows of the file that come before these.
    pub(super) fn first_row(self) -> usize {
        self.row_number(0) - 1
    }

    fn rows(self) -> usize {
        match self {
            Self::Table(table) => table.rows(),
            Self::Data(data) => data.iter().next().map_or(0, |(_, column)| column.rows()),
        }
    }

    fn row_number(self, position: usize) -> usize {
        match self {
            Self::Table(table) => table.row_numbers().nth(position).unwrap_or(position + 1),
            Self::Data(_) => position + 1,
        }
    }

    pub(crate) fn column(
        self,
        graph: &Graph,
        input: &Input,
        notations: &Notations,
    ) -> Result<Option<Column>> {
        match self {
            Self::Table(table) => {
                let (name, notation) = (input.name(), notations.get(input.name()).cloned());
                let column = match (graph.levels(input).and_then(Dim::labels), notation) {
                    (Some(levels), notation) => {
                        table.categories_like(name, levels, notation).map(Column::Categories)
                    }
                    (None, Some(notation)) => table.column_like(name, input.kind(), notation),
                    (None, None) => table.column_as(name, input.kind()),
                };
                match column {
                    Err(arboleda_table::Error::UnknownColumn { .. }) => Ok(None),
                    column => Ok(Some(column?)),
                }
            }
            Self::Data(data) => {
                // A column of another kind is passed on too, for the model to say what is wrong.
                let named = data.iter().filter(|(name, _)| *name == input.name());
                Ok(named
                    .map(|(_, column)| column)
                    .min_by_key(|column| column.kind() != input.kind())
                    .cloned())
            }
        }
    }

    /// Makes an error name the row of the file, rather than its position among these.
    fn in_file(self, mut error: ModelError) -> ModelError {
        if let ModelError::Value { row, .. } | ModelError::UnseenCategory { row, .. } = &mut error {
            *row = self.row_number(*row - 1);
        }
        error
    }
}

/// The two labels of a Bernoulli variable may be given as 0 and 1.
fn as_observed(graph: &Graph, input: &Input, column: Column) -> Column {
    let is_binary =
        || graph.variable(input.name()).is_ok_and(|own| own.family() == Some(Family::Bernoulli));
    let labels =
        graph.levels(input).and_then(Dim::labels).filter(|_| input.is_observed() && is_binary());
    match (labels, column) {
        (Some(labels), Column::Numbers(positions))
            if positions.iter().all(|at| at.fract() == 0.0 && *at >= 0.0) =>
        {
            Categories {
                levels: labels.to_vec(),
                codes: positions.iter().map(|&at| Some(at as u32)).collect(),
            }
            .into()
        }
        (_, column) => column,
    }
}

/// A column for `input` in which every value is missing.
fn blank(graph: &Graph, input: &Input, rows: usize) -> Column {
    match input.kind() {
        ColumnKind::Numbers => Column::Numbers(vec![f64::NAN; rows]),
        ColumnKind::Dates => Column::Dates(vec![f64::NAN; rows]),
        ColumnKind::Categories => Categories { levels: Vec::new(), codes: vec![None; rows] }.into(),
        ColumnKind::Matrix => {
            Array2::from_elem((rows, graph.dims_of_input(input)[1].size()), f64::NAN).into()
        }
    }
}
