//! The linear terms of a formula, as columns of a design.

use crate::columns::{Columns, Linear};
use crate::error::{Place, Result};
use crate::syntax::Formula;
use arboleda_linear::{Collinear, Design, Scale, Term};
use std::borrow::Cow;
use std::ops::Range;

/// The most other terms that a message on collinearity names.
const NAMED: usize = 10;

pub(crate) struct LinearTerm {
    pub label: String,
    pub place: Place,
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

impl LinearTerm {
    /// The levels that have a coefficient; none for a number.
    pub fn levels(&self) -> &[String] {
        match &self.values {
            Linear::Numbers(..) => &[],
            Linear::Categories(_, categories) => {
                &categories.levels[categories.levels.len() - self.columns.len()..]
            }
        }
    }

    /// The level that the others are measured from.
    pub fn reference(&self) -> Option<&str> {
        let Linear::Categories(_, categories) = &self.values else { return None };
        (categories.levels.len() > self.columns.len()).then(|| &*categories.levels[0])
    }

    /// Its numbers, or the positions of its levels.
    pub fn values(&self) -> Cow<'_, [f64]> {
        match &self.values {
            Linear::Numbers(_, values) => values.into(),
            Linear::Categories(_, categories) => {
                categories.codes.iter().flatten().map(|&code| f64::from(code)).collect()
            }
        }
    }
}

impl LinearTerms {
    pub fn read(columns: &Columns, formula: &Formula) -> Result<Self> {
        let read = |variable| columns.linear(&variable);
        let variables = columns.expand(formula, &formula.linear)?.into_iter().map(read);
        let is_centred = formula.intercept || !formula.barts.is_empty();
        let terms = Self::new(columns, variables.collect::<Result<_>>()?, is_centred);
        match terms.terms.iter().find(|term| term.term.is_empty()) {
            None => Ok(terms),
            Some(LinearTerm { label, place, .. }) => Err(place.error(format!(
                "`{label}` is the same in every row, so its effect cannot be estimated; leave it out"
            ))),
        }
    }

    /// Without a constant, the first category has a coefficient for every level.
    pub fn new(columns: &Columns, variables: Vec<Linear>, is_centred: bool) -> Self {
        let (mut has_constant, mut width) = (is_centred, 0);
        let term = |values: Linear| {
            let (label, place, term) = match &values {
                Linear::Numbers(arithmetic, values) => {
                    let scale =
                        if is_centred { Scale::of(values) } else { Scale::about_zero(values) };
                    (columns.label(arithmetic), &arithmetic.place, Term::numbers(values, scale))
                }
                Linear::Categories(name, categories) => {
                    let codes: Vec<_> = categories.codes.iter().flatten().copied().collect();
                    let skipped = usize::from(std::mem::replace(&mut has_constant, true));
                    (
                        columns.name(name),
                        &name.place,
                        Term::levels(&codes, categories.levels.len(), skipped),
                    )
                }
            };
            let (label, place, columns) =
                (label.into(), place.clone(), width..width + term.width());
            width = columns.end;
            LinearTerm { label, place, values, term, columns }
        };
        Self { terms: variables.into_iter().map(term).collect(), is_centred, rows: columns.rows() }
    }

    pub fn design(&self) -> Design<'_> {
        Design::new(self.terms.iter().map(|term| &term.term), self.rows, self.is_centred)
    }

    pub fn values(&self) -> impl Iterator<Item = Cow<'_, [f64]>> {
        self.terms.iter().map(LinearTerm::values)
    }

    /// The term that has a column of the design.
    pub fn owner(&self, column: usize) -> &LinearTerm {
        &self.terms[self.terms.partition_point(|term| term.columns.end <= column)]
    }

    /// Names the terms of a dependence.
    pub fn describe(&self, Collinear { column, others }: &Collinear) -> String {
        let term = self.owner(*column);
        let mut others: Vec<_> = others.iter().map(|&other| &self.owner(other).label).collect();
        others.retain(|&other| *other != term.label);
        others.dedup();
        let mut named: Vec<_> =
            others.iter().take(NAMED).map(|other| format!("`{other}`")).collect();
        named.extend((others.len() > NAMED).then(|| format!("{} more", others.len() - NAMED)));
        named.extend(others.is_empty().then(|| "the intercept".into()));
        let level = term.levels().get(column - term.columns.start);
        let level = level.map(|level| format!("the level {level:?} of ")).unwrap_or_default();
        format!(
            "{level}`{}` is collinear with {}, so the data cannot tell their effects apart",
            term.label,
            named.join(", ")
        )
    }
}
