//! Columns that a model computes from others, so that new rows need only the originals.

use super::Model;
use crate::calendar::DatePart;
use crate::data::{Categories, Column, ColumnKind};
use crate::error::{Error, Result};
use crate::expr::{Expr, Op};
use crate::family::Distribution;
use crate::graph::{Derivation, Graph};

impl Graph {
    fn named_input(&self, name: &str, kind: ColumnKind) -> Result<usize> {
        self.find_input(name, kind).ok_or_else(|| Error::MissingData { name: name.into() })
    }

    /// Adds a derived input, or finds the same under the same name. Categories take the `levels`, if any.
    fn add_derived(
        &mut self,
        name: &str,
        derivation: Derivation,
        levels: Option<Vec<String>>,
    ) -> Result<Column> {
        let sources = self.sources(&derivation);
        let dims = match derivation {
            Derivation::Computed(node) if self.is_data(node) => self.nodes[node].dims.clone(),
            Derivation::Computed(_) => Vec::new(),
            _ => sources.first().map_or(Vec::new(), |&source| self.inputs[source].dims.clone()),
        };
        if dims.len() != 1 || sources.iter().any(|&source| self.inputs[source].dims != dims) {
            return Err(Error::shape(
                name,
                "it must be computed from columns of one length, and numbers",
            ));
        }
        let mut column = self.derive(name, &derivation)?;
        if let (Column::Categories(seen), Some(levels)) = (&mut column, levels) {
            let positions = Vec::from_iter(
                seen.levels.iter().map(|label| levels.iter().position(|own| own == label)),
            );
            let codes = seen.codes.iter().map(|code| Some(positions[(*code)? as usize]? as u32));
            *seen = Categories { codes: codes.collect(), levels };
        }
        let known = self.find_input(name, column.kind());
        let id = self.add_or_match(name, &column, Some(dims[0]), known)?;
        if known.is_none() {
            self.inputs[id].derivation = Some(derivation);
        }
        Ok(column)
    }
}

#[doc(hidden)]
impl Model {
    /// Like [`data`](Self::data), for any column. It may have missing values, as long as only trees
    /// and records of observed values meet them.
    pub fn column(&self, name: &str, column: &Column) -> Result<Expr<'_>> {
        let known = |graph: &Graph| graph.find_input(name, column.kind());
        let input = self.edit(|graph| graph.add_or_match(name, column, None, known(graph)))?;
        Ok(Expr::computing(&self.builder, Op::Input(input)))
    }

    /// Declares the values of an expression in columns as a column too, which trees can take.
    pub fn computed_column<'m>(&'m self, name: &str, values: Expr<'m>) -> Result<Column> {
        let node = values.resolve(&self.builder, name)?;
        self.edit(|graph| graph.add_derived(name, Derivation::Computed(node), None))
    }

    /// Declares a part of the column `dates`, in a time zone.
    pub fn date_part(&self, name: &str, dates: &str, part: DatePart, zone: &str) -> Result<Column> {
        self.edit(|graph| {
            let dates = graph.named_input(dates, ColumnKind::Dates)?;
            graph.add_derived(name, Derivation::DatePart { dates, part, zone: zone.into() }, None)
        })
    }

    /// Declares a category for each combination of the values of some columns, such as `north:2024`.
    /// The levels are those that occur, in the order of their parts, unless they are given as parts.
    pub fn combination(
        &self,
        name: &str,
        parts: &[(&str, ColumnKind)],
        levels: Option<&[Vec<String>]>,
    ) -> Result<Column> {
        let levels = levels
            .map(|levels| levels.iter().map(|parts| crate::graph::combined_label(parts)).collect());
        self.edit(|graph| {
            let parts = parts.iter().map(|&(name, kind)| graph.named_input(name, kind));
            let derivation = Derivation::Combination(parts.collect::<Result<_>>()?);
            graph.add_derived(name, derivation, levels)
        })
    }

    /// Like [`observe`](Self::observe), for values that are an expression in columns.
    pub fn observe_computed<'m>(
        &'m self,
        name: &str,
        distribution: Distribution<'_>,
        values: Expr<'m>,
    ) -> Result<()> {
        let derivation = Derivation::Computed(self.builder.accept(name, values)?);
        let column = self.builder.read(|graph| graph.derive(name, &derivation))?;
        self.observe(name, distribution, column)?;
        self.edit(|graph| {
            let observed =
                graph.inputs.iter_mut().rfind(|input| input.observed && input.name == name);
            observed.expect("it was just declared").derivation = Some(derivation);
            Ok(())
        })
    }
}
