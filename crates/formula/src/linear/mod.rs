//! The linear terms of a formula, as columns of a design.

mod values;

pub(crate) use values::{Category, Linear};

use crate::columns::Columns;
use crate::error::Result;
use crate::syntax::Variable;
use arboleda_linear::{Collinear, Design, Scale, Term};
use std::borrow::Cow;
use std::collections::HashSet;
use std::ops::Range;

/// The most other terms that a message on collinearity names.
const NAMED: usize = 10;

pub(crate) struct LinearTerm {
    pub values: Linear,
    pub term: Term,
    /// Its positions in the design.
    pub columns: Range<usize>,
}

pub(crate) struct LinearTerms {
    pub terms: Vec<LinearTerm>,
    /// Whether an intercept or the trees' center stands beside them, to take what centring moves out.
    pub is_centred: bool,
    pub rows: usize,
}

/// Reads some variables as R codes them, with interactions last. A category is measured from its
/// first level if the term without it is there too. For a lone category that is the constant, and
/// without one the first category has a coefficient for every level.
pub(crate) fn read_coded(
    columns: &Columns,
    variables: &[Variable],
    mut has_constant: bool,
) -> Result<Vec<Linear>> {
    let present: HashSet<_> = variables.iter().map(|variable| columns.identity(variable)).collect();
    let mut variables = Vec::from_iter(variables);
    variables.sort_by_key(|variable| variable.parts().len());
    let read = |variable: &Variable| {
        let has_margin = |position: usize| {
            let mut rest = variable.parts().to_vec();
            rest.remove(position);
            present
                .contains(&columns.identity(&Variable::Interaction(rest, variable.place().clone())))
        };
        let mut linear = Linear::read(columns, variable, has_margin)?;
        // Indicators of all levels add up to the constant.
        if let (None, Some(category)) = (&linear.numbers, &mut linear.category)
            && category.reference().is_none()
            && std::mem::replace(&mut has_constant, true)
        {
            category.coded.remove(0);
        }
        Ok(linear)
    };
    variables.into_iter().map(read).collect()
}

impl LinearTerms {
    pub fn read(columns: &Columns, variables: &[Variable], is_centred: bool) -> Result<Self> {
        let mut width = 0;
        let term = |values: Linear| {
            let term = match (&values.category, &values.numbers) {
                (Some(category), numbers) => {
                    let column = |code| {
                        category.coded.binary_search(&(code as usize)).map_or(0, |at| at as u32 + 1)
                    };
                    let codes = Vec::from_iter(category.codes().map(column));
                    Term::levels(&codes, category.coded.len() + 1, 1)
                        .times(numbers.clone().unwrap_or_default())
                }
                (None, numbers) => {
                    let numbers = numbers.as_deref().unwrap_or_default();
                    Term::numbers(
                        numbers,
                        if is_centred { Scale::of(numbers) } else { Scale::about_zero(numbers) },
                    )
                }
            };
            let columns = width..width + term.width();
            width = columns.end;
            LinearTerm { values, term, columns }
        };
        let terms = read_coded(columns, variables, is_centred)?.into_iter().map(term).collect();
        Ok(Self { terms, is_centred, rows: columns.rows() })
    }

    /// Refuses a term that does not vary.
    pub fn check_variation(&self) -> Result<()> {
        self.terms
            .iter()
            .find(|term| term.term.is_empty())
            .map_or(Ok(()), |term| Err(term.values.lacks_variation()))
    }

    pub fn design(&self) -> Design<'_> {
        Design::new(self.terms.iter().map(|term| &term.term), self.rows, self.is_centred)
    }

    pub fn values(&self) -> impl Iterator<Item = Cow<'_, [f64]>> {
        self.terms.iter().flat_map(|term| term.values.values())
    }

    /// The term that has a column of the design.
    pub fn owner(&self, column: usize) -> &LinearTerm {
        &self.terms[self.terms.partition_point(|term| term.columns.end <= column)]
    }

    /// Names the terms of a dependence.
    pub fn describe(&self, Collinear { column, others }: &Collinear) -> String {
        let term = self.owner(*column);
        let mut others: Vec<_> =
            others.iter().map(|&other| &self.owner(other).values.label).collect();
        others.retain(|&other| *other != term.values.label);
        others.dedup();
        let mut named: Vec<_> =
            others.iter().take(NAMED).map(|other| format!("`{other}`")).collect();
        named.extend((others.len() > NAMED).then(|| format!("{} more", others.len() - NAMED)));
        named.extend(others.is_empty().then(|| "the intercept".into()));
        let level = term
            .values
            .category
            .as_ref()
            .and_then(|own| own.levels().nth(column - term.columns.start));
        let level = level.map(|level| format!("the level {level:?} of ")).unwrap_or_default();
        format!(
            "{level}`{}` is collinear with {}, so the data cannot tell their effects apart",
            term.values.label,
            named.join(", ")
        )
    }
}
