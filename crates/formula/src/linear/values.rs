//! One linear term: a product of numbers, or a category with a coefficient for some of its levels,
//! or that category times those numbers.

use crate::columns::Columns;
use crate::error::{Error, Place, Result};
use crate::syntax::{Arithmetic, Variable, as_written};
use arboleda_model::{Categories, Expr, Groups, Model};
use std::borrow::Cow;

/// The most levels of a category that has a coefficient for each.
const MAX_LEVELS: usize = 500;

pub(crate) struct Linear {
    pub label: String,
    pub place: Place,
    factors: Vec<Arithmetic>,
    /// The product of the `factors` in each row, if there are any.
    pub numbers: Option<Vec<f64>>,
    pub category: Option<Category>,
}

pub(crate) struct Category {
    pub label: String,
    parts: Vec<Variable>,
    /// Each level, as one of each part.
    cells: Vec<Vec<String>>,
    pub categories: Categories,
    /// The positions of the levels that have a coefficient.
    pub coded: Vec<usize>,
}

impl Linear {
    /// Reads a variable. The first level of a part has no coefficient if it `is_contrast`, which is
    /// asked of each categorical part by its position.
    pub fn read(
        columns: &Columns,
        variable: &Variable,
        mut is_contrast: impl FnMut(usize) -> bool,
    ) -> Result<Self> {
        let (mut factors, mut parts, mut skips) = (Vec::new(), Vec::new(), Vec::new());
        for (position, part) in variable.parts().iter().enumerate() {
            if columns.is_category(part)? {
                parts.push(part.clone());
                skips.push(is_contrast(position));
            } else {
                factors.push(part.arithmetic());
            }
        }
        let values =
            factors.iter().map(|factor| columns.values(factor)).collect::<Result<Vec<_>>>()?;
        let times = |a: Vec<f64>, b: Vec<f64>| a.iter().zip(b).map(|(a, b)| a * b).collect();
        let (label, place) = (columns.label_of(variable), variable.place().clone());
        let numbers: Option<Vec<f64>> = values.into_iter().reduce(times);
        if let Some(row) = numbers.iter().flatten().position(|value| !value.is_finite()) {
            return Err(
                place.error(format!("`{label}` is too large in row {}", columns.row_number(row)))
            );
        }
        let category =
            (!parts.is_empty()).then(|| Category::read(columns, parts, &skips, (&label, &place)));
        Ok(Self { category: category.transpose()?, label, place, factors, numbers })
    }

    /// The error for a term that does not vary.
    pub fn lacks_variation(&self) -> Error {
        let label = &self.label;
        self.place.error(format!(
            "`{label}` is the same in every row, so its effect cannot be estimated; leave it out"
        ))
    }

    /// The number of its coefficients.
    pub fn width(&self) -> usize {
        self.category.as_ref().map_or(1, |category| category.coded.len())
    }

    /// A label for each coefficient, such as `arm[placebo]`.
    pub fn column_labels(&self) -> Vec<String> {
        match &self.category {
            None => vec![self.label.clone()],
            Some(category) => {
                category.levels().map(|level| format!("{}[{level}]", self.label)).collect()
            }
        }
    }

    /// What a coefficient is multiplied by in each row.
    pub fn column(&self, coefficient: usize) -> Vec<f64> {
        let Some(Category { categories, coded, .. }) = &self.category else {
            return self.numbers.clone().unwrap_or_default();
        };
        let number = |row: usize| self.numbers.as_ref().map_or(1.0, |numbers| numbers[row]);
        let entry =
            |(row, &code)| if code == Some(coded[coefficient] as u32) { number(row) } else { 0.0 };
        categories.codes.iter().enumerate().map(entry).collect()
    }

    /// The same as an expression in `model`.
    pub fn declare_column<'m>(
        &self,
        columns: &Columns,
        model: &'m Model,
        coefficient: usize,
    ) -> Result<Expr<'m>> {
        let numbers = self.declare_numbers(columns, model)?;
        let Some(category) = &self.category else { return Ok(numbers.expect("a term has a part")) };
        let (groups, own) = (category.declare(columns, model)?, category.coded[coefficient]);
        let levels = &category.categories.levels;
        let indicator = Vec::from_iter((0..levels.len()).map(|level| f64::from(level == own)));
        let name = format!("{}_is_{}", category.label, levels[own]);
        let indicator = model.data_over(&name, &groups.dim(), indicator)?.at(groups);
        Ok(numbers.map_or(indicator, |numbers| indicator * numbers))
    }

    pub fn declare_numbers<'m>(
        &self,
        columns: &Columns,
        model: &'m Model,
    ) -> Result<Option<Expr<'m>>> {
        let factors = self.factors.iter().map(|factor| columns.declare(model, factor));
        Ok(factors.collect::<Result<Vec<_>>>()?.into_iter().reduce(|a, b| a * b))
    }

    /// Its numbers and the positions of its levels, as far as it has them.
    pub fn values(&self) -> impl Iterator<Item = Cow<'_, [f64]>> {
        let codes = self.category.iter().map(|category| category.codes().map(f64::from).collect());
        self.numbers.iter().map(Cow::from).chain(codes)
    }
}

impl Category {
    fn read(
        columns: &Columns,
        parts: Vec<Variable>,
        skips: &[bool],
        (term, place): (&str, &Place),
    ) -> Result<Self> {
        let levels = columns.levels(&parts)?;
        let count = levels.iter().map(Vec::len).fold(1, usize::saturating_mul);
        if count > MAX_LEVELS {
            let written = if let [_] = parts[..] { as_written(term) } else { term.into() };
            return Err(place.error(format!(
                "`{term}` has {count} levels, past the limit of {MAX_LEVELS} for a linear term; write (1 | {written}), or leave it out with . - {written}"
            )));
        }
        let mut cells = vec![(Vec::new(), true)];
        for (levels, &skips) in levels.iter().zip(skips) {
            let extend = |(cell, is_coded): (Vec<String>, bool)| {
                let longer = move |(at, level): (usize, &String)| {
                    (
                        [&cell[..], std::slice::from_ref(level)].concat(),
                        is_coded && (at > 0 || !skips),
                    )
                };
                levels.iter().enumerate().map(longer)
            };
            cells = cells.into_iter().flat_map(extend).collect();
        }
        let coded = (0..cells.len()).filter(|&cell| cells[cell].1).collect();
        let cells = Vec::from_iter(cells.into_iter().map(|(cell, _)| cell));
        let (label, categories) = columns.combination(&Model::new(), &parts, Some(&cells))?;
        Ok(Self { label, parts, cells, categories, coded })
    }

    pub fn declare<'m>(&self, columns: &Columns, model: &'m Model) -> Result<Groups<'m>> {
        let (label, categories) = columns.combination(model, &self.parts, Some(&self.cells))?;
        Ok(model.groups(&label, categories)?)
    }

    pub fn codes(&self) -> impl Iterator<Item = u32> {
        self.categories.codes.iter().flatten().copied()
    }

    /// Those that have a coefficient.
    pub fn levels(&self) -> impl Iterator<Item = &String> {
        self.coded.iter().map(|&level| &self.categories.levels[level])
    }

    /// The level that the others are measured from.
    pub fn reference(&self) -> Option<&str> {
        (self.coded.len() < self.categories.levels.len()).then(|| &*self.categories.levels[0])
    }
}
