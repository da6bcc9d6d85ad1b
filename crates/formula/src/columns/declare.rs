//! Variables as the data of a model. Their values are found by declaring them in a model of their
//! own, so that the fitted rows and new ones are computed alike.

use super::{Columns, into_categories};
use crate::error::Result;
use crate::syntax::{Arithmetic, Name, Operand, Variable};
use arboleda_model::{Categories, Column, ColumnKind, Error as ModelError, Expr, Model};
use std::f64::consts::PI;

impl Columns {
    pub(super) fn operand_label(&self, Operand { column, part }: &Operand) -> String {
        let name = self.name(column);
        part.map_or(name.into(), |(function, _)| format!("{function}({name})"))
    }

    /// A column as numbers or dates.
    fn measurements(&self, name: &Name, may_be_missing: bool) -> Result<Column> {
        let kind = self.kind(name)?;
        if kind == ColumnKind::Categories {
            let message = format!("`{}` holds text, and numbers are needed here", self.name(name));
            return Err(name.place.error(message));
        }
        let column = self.read(name, kind)?;
        if may_be_missing {
            Ok(column)
        } else {
            self.check_complete(name, &column).map(|()| column)
        }
    }

    fn operand(&self, model: &Model, operand: &Operand, may_be_missing: bool) -> Result<Column> {
        let (name, place) = (self.name(&operand.column), &operand.column.place);
        let Some((function, part)) = operand.part else {
            return self.measurements(&operand.column, may_be_missing);
        };
        if self.kind(&operand.column)? != ColumnKind::Dates {
            return Err(place.error(format!(
                "{function}() takes dates, such as 2024-01-31, and `{name}` holds none"
            )));
        }
        model.column(name, &self.measurements(&operand.column, may_be_missing)?)?;
        let zone = self.table.notation(name).map_err(|error| place.error(error))?.zone;
        Ok(model.date_part(
            &self.operand_label(operand),
            name,
            part,
            zone.as_deref().unwrap_or("UTC"),
        )?)
    }

    /// An expression in `model`, whose data gain the columns that it uses. None may be missing.
    pub fn declare<'m>(&self, model: &'m Model, arithmetic: &Arithmetic) -> Result<Expr<'m>> {
        self.declare_with(model, arithmetic, false)
    }

    pub fn declare_with<'m>(
        &self,
        model: &'m Model,
        arithmetic: &Arithmetic,
        may_be_missing: bool,
    ) -> Result<Expr<'m>> {
        arithmetic.declare(|operand| match self.is_pi(&operand.column) {
            true => Ok(PI.into()),
            false => Ok(model.column(
                &self.operand_label(operand),
                &self.operand(model, operand, may_be_missing)?,
            )?),
        })
    }

    /// Declares an expression as a column of `model`, under its [label](Self::label).
    fn numbers(
        &self,
        model: &Model,
        arithmetic: &Arithmetic,
        may_be_missing: bool,
    ) -> Result<Column> {
        if let Some(operand) = arithmetic.as_operand() {
            return self.operand(model, operand, may_be_missing);
        }
        let values = self.declare_with(model, arithmetic, may_be_missing)?;
        model.computed_column(&self.label(arithmetic), values).map_err(|error| match error {
            ModelError::Value { .. } => arithmetic.place.error(self.in_file(error)),
            ModelError::Setting { .. } => {
                arithmetic.place.error("this has a constant part that is not finite")
            }
            ModelError::Shape { .. } => arithmetic.place.error("this has no column in it"),
            _ => arithmetic.place.error(error),
        })
    }

    /// The finite value of an expression in each row.
    pub fn values(&self, arithmetic: &Arithmetic) -> Result<Vec<f64>> {
        let model = Model::new();
        if arithmetic.columns().all(|name| self.is_pi(name)) {
            let zeros = model.data("zeros", vec![0.0; self.rows()])?;
            let column =
                model.computed_column("constant", zeros + self.declare(&model, arithmetic)?);
            return column.map(into_numbers).map_err(|_| {
                arithmetic.place.error("this has a constant part that is not finite")
            });
        }
        self.numbers(&model, arithmetic, false).map(into_numbers)
    }

    /// A variable that is no interaction, as the column that trees take. `model` learns how to compute it.
    pub fn predictor(&self, model: &Model, variable: &Variable) -> Result<Column> {
        match self.is_category(variable)? {
            true => self.factor(model, &variable.arithmetic(), true).map(Column::from),
            false => self.numbers(model, &variable.arithmetic(), true),
        }
    }

    fn factor(&self, model: &Model, of: &Arithmetic, may_be_missing: bool) -> Result<Categories> {
        match of.as_column() {
            Some(name) if may_be_missing => {
                return self.read(name, ColumnKind::Categories).map(into_categories);
            }
            Some(name) => return self.categories(name),
            None => {}
        }
        let label = self.label(of);
        let combine = |model: &Model, levels| -> Result<_> {
            self.numbers(model, of, may_be_missing)?;
            Ok(into_categories(model.combination(
                &label,
                &[(&label, ColumnKind::Numbers)],
                levels,
            )?))
        };
        let levels = self.reference_first(&label, combine(&Model::new(), None)?)?.levels;
        combine(model, Some(&Vec::from_iter(levels.into_iter().map(|level| vec![level]))))
    }

    /// The levels of some variables, each taken as categories with none missing.
    pub fn levels(&self, parts: &[Variable]) -> Result<Vec<Vec<String>>> {
        parts
            .iter()
            .map(|part| Ok(self.factor(&Model::new(), &part.arithmetic(), false)?.levels))
            .collect()
    }

    /// Some variables as one category, with its label, which `model` learns how to compute. The
    /// levels of several are the given `cells`, or else the combinations that occur.
    pub fn combination(
        &self,
        model: &Model,
        parts: &[Variable],
        cells: Option<&[Vec<String>]>,
    ) -> Result<(String, Categories)> {
        let mut factors = Vec::new();
        for part in parts.iter().map(Variable::arithmetic) {
            factors.push((self.label(&part), self.factor(model, &part, false)?));
        }
        if let [_] = parts {
            return Ok(factors.remove(0));
        }
        let (labels, factors): (Vec<_>, Vec<_>) = factors.into_iter().unzip();
        for (label, categories) in labels.iter().zip(factors) {
            model.column(label, &categories.into())?;
        }
        let named =
            Vec::from_iter(labels.iter().map(|label| (label.as_str(), ColumnKind::Categories)));
        let label = labels.join(":");
        let categories = into_categories(model.combination(&label, &named, cells)?);
        Ok((label, categories))
    }
}

fn into_numbers(column: Column) -> Vec<f64> {
    match column {
        Column::Numbers(values) | Column::Dates(values) => values,
        _ => unreachable!("it was read as numbers"),
    }
}
