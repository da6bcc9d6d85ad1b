//! How cross-validation splits the rows.

use super::column::NamedColumn;
use crate::Result;
use arboleda_diagnostics::Error;
use arboleda_model::ColumnKind;
use arboleda_table::Table;
use rand::SeedableRng;
use rand::seq::SliceRandom;
use rand_xoshiro::Xoshiro256PlusPlus;

/// How [cross-validation](crate::Fit::cross_validate) splits the rows. The same rows always give the same
/// folds, so that the scores of different models can be compared.
#[derive(Clone, Debug)]
#[must_use]
pub struct Folds {
    pub(super) count: usize,
    pub(super) scheme: Scheme,
    pub(super) data: Option<Table>,
}

#[derive(Clone, Debug)]
pub(super) enum Scheme {
    Random,
    Group(String),
    Time(String),
}

impl Folds {
    /// This many folds, with the rows at random. Five are usual.
    pub fn new(count: usize) -> Self {
        Self { count, scheme: Scheme::Random, data: None }
    }

    /// Keeps the rows that share a value of this column in one fold, to score predictions for new groups.
    pub fn by_group(self, column: impl Into<String>) -> Self {
        Self { scheme: Scheme::Group(column.into()), ..self }
    }

    /// Cuts the rows by a column of dates or numbers into one more period than there are folds. Each
    /// period but the first is predicted from those before it.
    pub fn forward_in(self, column: impl Into<String>) -> Self {
        Self { scheme: Scheme::Time(column.into()), ..self }
    }

    /// Takes the rows from a table. A fit holds only the columns of its model, so this is how to
    /// split by any other.
    pub fn data(self, table: &Table) -> Self {
        Self { data: Some(table.clone()), ..self }
    }

    /// The part that each row is in, and its group if there are groups.
    pub(super) fn assign(
        &self,
        rows: usize,
        column: Option<NamedColumn>,
    ) -> Result<(Vec<usize>, Option<Vec<u32>>)> {
        let is_forward = matches!(self.scheme, Scheme::Time(_));
        let (parts, refuse) =
            (self.count.saturating_add(usize::from(is_forward)), |why: String| {
                Err(Error::Question(why).into())
            });
        let mut units = Vec::from_iter(0..rows as u32);
        if let Some(column) = &column {
            let (name, values, distinct) =
                (&column.grid.column, &column.grid.values, column.distinct());
            if let Some(row) = values.iter().position(|value| value.is_nan()) {
                return refuse(format!(
                    "`{name}` is missing in row {}, which then has no fold",
                    row + 1
                ));
            }
            if is_forward && column.grid.kind == ColumnKind::Categories {
                return refuse(format!(
                    "`{name}` holds labels, and folds in time need dates or numbers"
                ));
            }
            units = values
                .iter()
                .map(|value| distinct.partition_point(|other| other < value) as u32)
                .collect();
        }
        let mut sizes = vec![0; units.iter().max().map_or(0, |&last| last as usize + 1)];
        units.iter().for_each(|&unit| sizes[unit as usize] += 1);
        if !(2..=sizes.len()).contains(&parts) {
            let [least, most] = [2, sizes.len()].map(|parts| parts - usize::from(is_forward));
            let of = column
                .map_or("rows".into(), |column| format!("values of `{}`", column.grid.column));
            return refuse(format!(
                "the number of folds is {}, but must be from {least} to {most}, for {} {of}",
                self.count,
                sizes.len()
            ));
        }
        let part_of = if is_forward { periods(&sizes, parts) } else { balanced(&sizes, parts) };
        let assigned = units.iter().map(|&unit| part_of[unit as usize]).collect();
        Ok((assigned, matches!(self.scheme, Scheme::Group(_)).then_some(units)))
    }
}

/// Deals units of these `sizes` at random, but the largest first, each to the part that has the fewest rows.
fn balanced(sizes: &[usize], parts: usize) -> Vec<usize> {
    let (mut order, mut totals, mut part_of) =
        (Vec::from_iter(0..sizes.len()), vec![0; parts], vec![0; sizes.len()]);
    order.shuffle(&mut Xoshiro256PlusPlus::seed_from_u64(0));
    order.sort_by_key(|&unit| std::cmp::Reverse(sizes[unit]));
    for unit in order {
        part_of[unit] = (0..parts).min_by_key(|&part| totals[part]).unwrap_or_default();
        totals[part_of[unit]] += sizes[unit];
    }
    part_of
}

/// Cuts consecutive units into parts of about equal rows, none of them empty.
fn periods(sizes: &[usize], parts: usize) -> Vec<usize> {
    let (rows, mut before, mut next) = (sizes.iter().sum::<usize>(), 0, 0);
    let part_of = |(unit, size): (usize, &usize)| {
        let part =
            (before * parts / rows).max((parts + unit).saturating_sub(sizes.len())).min(next);
        (before, next) = (before + size, part + 1);
        part
    };
    sizes.iter().enumerate().map(part_of).collect()
}
