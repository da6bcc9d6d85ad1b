//! A table as formulas see it: names resolved, `.` spelled out, and rows without a response gone.

mod declare;

use crate::error::{Cause, Place, Result};
use crate::syntax::{Arithmetic, Factor, Formula, Name, Term, Variable, as_written};
use arboleda_model::{Categories, Column, ColumnKind};
use arboleda_table::Table;
use std::collections::{HashMap, HashSet};

const ROWS_LISTED: usize = 5;

pub(crate) struct Columns {
    table: Table,
    /// From the header's spelling to the first in a formula, which the model takes, so that the
    /// letter case of a file never changes a fit's names.
    spellings: HashMap<String, String>,
    /// The columns left of `~` in the first formula, as the header spells them.
    response: HashSet<String>,
    /// The level that comes first in a factor, by the factor's label.
    references: HashMap<String, Name>,
    /// Says which rows are left out, and why.
    pub left_out: Vec<String>,
}

impl Columns {
    /// Checks every name. The first formula is that of the response.
    pub fn new(table: &Table, formulas: &[&Formula]) -> Result<Self> {
        let mut columns = Self {
            table: table.clone(),
            spellings: HashMap::new(),
            response: HashSet::new(),
            references: HashMap::new(),
            left_out: Vec::new(),
        };
        for name in formulas[0].response_columns() {
            let header = columns.resolve(name)?;
            columns.response.insert(header);
        }
        let response = formulas[0]
            .left
            .columns()
            .map(|name| columns.resolve(name))
            .collect::<Result<HashSet<_>>>()?;
        for formula in formulas {
            for name in formula.predictor_columns() {
                if response.contains(&columns.resolve(name)?) {
                    return Err(name.place.error("the response cannot also be a predictor"));
                }
            }
            formula.removed_columns().try_for_each(|name| columns.resolve(name).map(drop))?;
            formula
                .variables()
                .flat_map(Variable::parts)
                .try_for_each(|part| columns.note_reference(part))?;
        }
        Ok(columns)
    }

    fn note_reference(&mut self, variable: &Variable) -> Result<()> {
        let Variable::Factor(Factor { of, reference: Some(reference) }) = variable else {
            return Ok(());
        };
        match self.references.insert(self.label(of), reference.clone()) {
            Some(other) if other.text != reference.text => Err(reference
                .place
                .error(format!("this factor has the reference {:?} already", other.text))),
            _ => Ok(()),
        }
    }

    /// Whether a name is that of the number, which a column of the same name comes before.
    fn is_pi(&self, name: &Name) -> bool {
        name.text == "pi" && self.table.spelling("pi").is_err()
    }

    /// The header's spelling of a name.
    fn resolve(&mut self, name: &Name) -> Result<String> {
        if self.is_pi(name) {
            return Ok(name.text.clone());
        }
        let header = self.table.spelling(&name.text).map_err(|error| match &error {
            arboleda_table::Error::UnknownColumn { nearest: Some(nearest), .. }
                if as_written(nearest) != *nearest =>
            {
                name.place.error(format!("{error} Write it in backquotes: {}", as_written(nearest)))
            }
            _ => name.place.error(error),
        })?;
        self.spellings.entry(header.into()).or_insert_with(|| name.text.clone());
        Ok(header.into())
    }

    /// Drops the rows in which the response is missing. With `labels`, it is read as categories.
    pub fn drop_missing(&mut self, response: &Arithmetic, labels: bool) -> Result<()> {
        let mut missing = vec![false; self.rows()];
        for name in response.columns().filter(|name| !self.is_pi(name)) {
            let kind = if labels { ColumnKind::Categories } else { self.kind(name)? };
            missing_rows(&self.read(name, kind)?).for_each(|row| missing[row] = true);
        }
        let label = self.label(response);
        if missing.iter().all(|&missing| missing) {
            return Err(response.place.error(format!("`{label}` is missing in every row")));
        }
        self.leave_out(&missing, &format!("a missing `{label}`"));
        Ok(())
    }

    /// Drops some rows, with a note that they are those `with` something.
    pub fn leave_out(&mut self, is_dropped: &[bool], with: &str) {
        let rows = self.table.row_numbers().zip(is_dropped).filter(|(_, dropped)| **dropped);
        let rows: Vec<_> = rows.map(|(row, _)| row).collect();
        let listed: Vec<_> = rows.iter().take(ROWS_LISTED).map(usize::to_string).collect();
        let listed = listed.join(", ") + if rows.len() > ROWS_LISTED { ", ..." } else { "" };
        self.left_out.push(match rows.len() {
            0 => return,
            1 => format!("1 row with {with} is left out: row {listed}"),
            count => format!("{count} rows with {with} are left out: rows {listed}"),
        });
        self.table = self.table.filter(|row| !is_dropped[row]);
    }

    pub fn rows(&self) -> usize {
        self.table.rows()
    }

    /// The number in the file of the row at this position.
    pub fn row_number(&self, position: usize) -> usize {
        self.table.row_numbers().nth(position).unwrap_or(position + 1)
    }

    pub fn row_numbers(&self) -> impl Iterator<Item = usize> {
        self.table.row_numbers()
    }

    /// The model's name for a column.
    pub fn name<'a>(&'a self, name: &'a Name) -> &'a str {
        self.spellings.get(self.header(name)).unwrap_or(&name.text)
    }

    /// The model's name for an expression.
    pub fn label(&self, arithmetic: &Arithmetic) -> String {
        match arithmetic.as_operand() {
            Some(operand) => self.operand_label(operand),
            None => arithmetic.place.text().into(),
        }
    }

    /// The model's name for a variable, such as `dose:arm`.
    pub fn label_of(&self, variable: &Variable) -> String {
        let labels = variable.parts().iter().map(|part| self.label(&part.arithmetic()));
        Vec::from_iter(labels).join(":")
    }

    /// The variables that some terms of `formula` leave, each once, in the order of their adding.
    pub fn expand(&self, formula: &Formula, terms: &[Term]) -> Result<Vec<Variable>> {
        // Each variable that is in the list, with the step that added it.
        let mut listed = HashMap::new();
        let mut steps = 0..;
        let mut dot = None;
        for term in terms {
            let added = match term {
                Term::Add(variable) => vec![variable.clone()],
                Term::Dot(place) => dot.get_or_insert_with(|| self.dot(formula, place)).clone(),
                Term::Remove(variable) => {
                    let is_absent = listed.remove(&self.identity(variable)).is_none();
                    if is_absent && !formula.has_dot() {
                        return Err(variable.place().error(
                            "a minus takes out an earlier term or a column of `.`, and this is neither; a difference is written I(a - b), and a name with a hyphen goes in backquotes, like `bill-length`",
                        ));
                    }
                    continue;
                }
            };
            for variable in added {
                listed.entry(self.identity(&variable)).or_insert((steps.next(), variable));
            }
        }
        if let (true, Some(place)) = (listed.is_empty(), terms.iter().find_map(Term::dot)) {
            return Err(place.error("no column is left for `.` to stand for"));
        }
        let mut listed: Vec<_> = listed.into_values().collect();
        listed.sort_unstable_by_key(|(step, _)| *step);
        Ok(listed.into_iter().map(|(_, variable)| variable).collect())
    }

    /// The columns that the `.` at `place` stands for.
    fn dot(&self, formula: &Formula, place: &Place) -> Vec<Variable> {
        let outside = formula.outside_dot().into_iter();
        let outside: HashSet<_> = outside.map(|name| self.header(name)).collect();
        let headers = self.table.variables();
        headers
            .filter(|header| !outside.contains(header) && !self.response.contains(*header))
            .map(|header| Variable::Column(Name { text: header.into(), place: place.clone() }))
            .collect()
    }

    fn header<'a>(&'a self, name: &'a Name) -> &'a str {
        self.table.spelling(&name.text).unwrap_or(&name.text)
    }

    /// What two spellings of one variable share.
    pub fn identity(&self, variable: &Variable) -> Vec<Vec<String>> {
        let of_part = |part: &Variable| {
            let (arithmetic, is_factor) = (part.arithmetic(), matches!(part, Variable::Factor(_)));
            let column = arithmetic.as_column();
            let mut identity =
                column.map_or_else(|| arithmetic.identity(), |name| vec![self.header(name).into()]);
            let is_text =
                column.is_some_and(|name| self.kind(name).ok() == Some(ColumnKind::Categories));
            identity.extend((is_factor && !is_text).then(|| "factor".into()));
            identity
        };
        let mut parts = Vec::from_iter(variable.parts().iter().map(of_part));
        parts.sort_unstable();
        parts
    }

    /// Whether a variable that is no interaction is taken as categories.
    pub fn is_category(&self, variable: &Variable) -> Result<bool> {
        Ok(match variable {
            Variable::Column(name) => self.kind(name)? == ColumnKind::Categories,
            _ => matches!(variable, Variable::Factor(_)),
        })
    }

    pub fn kind(&self, name: &Name) -> Result<ColumnKind> {
        self.table.kind(&name.text).map_err(|error| name.place.error(error))
    }

    pub fn read(&self, name: &Name, kind: ColumnKind) -> Result<Column> {
        match self.table.column_as(&name.text, kind).map_err(|error| name.place.error(error))? {
            Column::Categories(categories) => {
                Ok(self.reference_first(self.name(name), categories)?.into())
            }
            column => Ok(column),
        }
    }

    fn reference_first(&self, label: &str, mut categories: Categories) -> Result<Categories> {
        let Some(reference) = self.references.get(label) else { return Ok(categories) };
        let Some(first) = categories.levels.iter().position(|level| *level == reference.text)
        else {
            let levels = crate::notes::listed(&categories.levels, ", ");
            return Err(reference
                .place
                .error(format!("`{label}` has no such level; it has {levels}")));
        };
        categories.levels[..=first].rotate_right(1);
        for code in categories.codes.iter_mut().flatten().filter(|code| **code <= first as u32) {
            *code = (*code + 1) % (first as u32 + 1);
        }
        Ok(categories)
    }

    fn check_complete(&self, name: &Name, column: &Column) -> Result<()> {
        missing_rows(column).next().map_or(Ok(()), |position| {
            Err(name.place.error(format!(
                "`{}` is missing in row {}; only the response and the columns of bart() may have missing values",
                self.name(name),
                self.row_number(position)
            )))
        })
    }

    /// A column as categories, none of them missing.
    pub fn categories(&self, name: &Name) -> Result<Categories> {
        let column = self.read(name, ColumnKind::Categories)?;
        self.check_complete(name, &column).map(|()| into_categories(column))
    }

    /// The labels of a column from lowest to highest, if they have an order.
    pub fn order(&self, name: &Name) -> Result<Option<Vec<String>>> {
        self.table.order(&name.text).map_err(|error| name.place.error(error))
    }

    /// Makes a model's error name the row of the file, rather than its position among those kept.
    pub fn in_file(&self, mut error: arboleda_model::Error) -> Cause {
        if let arboleda_model::Error::Value { row, .. } = &mut error {
            *row = self.row_number(*row - 1);
        }
        error.into()
    }
}

fn missing_rows(column: &Column) -> impl Iterator<Item = usize> {
    (0..column.rows()).filter(move |&row| match column {
        Column::Numbers(values) | Column::Dates(values) => values[row].is_nan(),
        Column::Categories(categories) => categories.codes[row].is_none(),
        Column::Matrix(_) => false,
    })
}

fn into_categories(column: Column) -> Categories {
    match column {
        Column::Categories(categories) => categories,
        _ => unreachable!("it was read as categories"),
    }
}
