//! A table as formulas see it: names resolved, `.` spelled out, and rows without a response gone.

use crate::error::{Cause, Place, Result};
use crate::syntax::{Arithmetic, Formula, Name, Term, Variable, as_written};
use arboleda_model::{Categories, Column, ColumnKind, Expr, Model, Quantity, Replay};
use arboleda_table::Table;
use std::collections::{HashMap, HashSet};

const ROWS_LISTED: usize = 5;
/// The most levels of a category that has a coefficient for each.
const MAX_LINEAR_LEVELS: usize = 500;

/// A linear term with its values.
pub(crate) enum Linear {
    Numbers(Arithmetic, Vec<f64>),
    Categories(Name, Categories),
}

pub(crate) struct Columns {
    table: Table,
    /// From the header's spelling to the first in a formula, which the model takes, so that the
    /// letter case of a file never changes a fit's names.
    spellings: HashMap<String, String>,
    /// The columns left of `~` in the first formula, as the header spells them.
    response: HashSet<String>,
    /// Says which rows have no response, if any.
    pub left_out: Option<String>,
}

impl Columns {
    /// Checks every name. The first formula is that of the response.
    pub fn new(table: &Table, formulas: &[&Formula]) -> Result<Self> {
        let mut columns = Self {
            table: table.clone(),
            spellings: HashMap::new(),
            response: HashSet::new(),
            left_out: None,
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
        }
        Ok(columns)
    }

    /// The header's spelling of a name.
    fn resolve(&mut self, name: &Name) -> Result<String> {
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
        for name in response.columns() {
            let kind = if labels { ColumnKind::Categories } else { self.kind(name)? };
            missing_rows(&self.read(name, kind)?).for_each(|row| missing[row] = true);
        }
        let rows: Vec<_> = self
            .table
            .row_numbers()
            .zip(&missing)
            .filter(|(_, missing)| **missing)
            .map(|(row, _)| row)
            .collect();
        let label = self.label(response);
        if rows.len() == self.rows() {
            return Err(response.place.error(format!("`{label}` is missing in every row")));
        }
        let listed: Vec<_> = rows.iter().take(ROWS_LISTED).map(usize::to_string).collect();
        let listed = listed.join(", ") + if rows.len() > ROWS_LISTED { ", ..." } else { "" };
        self.left_out = match rows.len() {
            0 => return Ok(()),
            1 => Some(format!("1 row with a missing `{label}` is left out: row {listed}")),
            count => {
                Some(format!("{count} rows with a missing `{label}` are left out: rows {listed}"))
            }
        };
        self.table = self.table.filter(|row| !missing[row]);
        Ok(())
    }

    pub fn rows(&self) -> usize {
        self.table.rows()
    }

    /// The number in the file of the row at this position.
    pub fn row_number(&self, position: usize) -> usize {
        self.table.row_numbers().nth(position).unwrap_or(position + 1)
    }

    /// The model's name for a column.
    pub fn name<'a>(&'a self, name: &'a Name) -> &'a str {
        self.spellings.get(self.header(name)).unwrap_or(&name.text)
    }

    /// The model's name for an expression.
    pub fn label<'a>(&'a self, arithmetic: &'a Arithmetic) -> &'a str {
        arithmetic.as_column().map_or(arithmetic.place.text(), |name| self.name(name))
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
                    if is_absent && formula.dots().next().is_none() {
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
    fn identity(&self, variable: &Variable) -> Vec<String> {
        match variable {
            Variable::Factor(name) if self.kind(name).ok() != Some(ColumnKind::Categories) => {
                vec![self.header(name).into(), "factor".into()]
            }
            Variable::Column(name) | Variable::Factor(name) => vec![self.header(name).into()],
            Variable::Computed(arithmetic) => arithmetic.identity(),
        }
    }

    pub fn kind(&self, name: &Name) -> Result<ColumnKind> {
        self.table.kind(&name.text).map_err(|error| name.place.error(error))
    }

    pub fn read(&self, name: &Name, kind: ColumnKind) -> Result<Column> {
        self.table.column_as(&name.text, kind).map_err(|error| name.place.error(error))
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
        let categories =
            self.table.categories(&name.text).map_err(|error| name.place.error(error))?;
        self.check_complete(name, &categories.clone().into())?;
        Ok(categories)
    }

    /// The labels of a column from lowest to highest, if they have an order.
    pub fn order(&self, name: &Name) -> Result<Option<Vec<String>>> {
        self.table.order(&name.text).map_err(|error| name.place.error(error))
    }

    /// A column as numbers or dates, none of them missing.
    fn measurements(&self, name: &Name) -> Result<Column> {
        let kind = match self.kind(name)? {
            ColumnKind::Categories => {
                return Err(name.place.error(format!(
                    "`{}` holds text, and numbers are needed here",
                    self.name(name)
                )));
            }
            kind => kind,
        };
        let column = self.read(name, kind)?;
        self.check_complete(name, &column).map(|()| column)
    }

    /// An expression in `model`, whose data gain the columns that it uses.
    pub fn declare<'m>(&self, model: &'m Model, arithmetic: &Arithmetic) -> Result<Expr<'m>> {
        arithmetic.declare(|name| Ok(model.data(self.name(name), self.measurements(name)?)?))
    }

    /// The finite value of an expression in each row, computed as a model would.
    pub fn values(&self, arithmetic: &Arithmetic) -> Result<Vec<f64>> {
        if let Some(name) = arithmetic.as_column()
            && let Column::Numbers(values) | Column::Dates(values) = self.measurements(name)?
        {
            return Ok(values);
        }
        let model = Model::new();
        let named = model.deterministic("value", self.declare(&model, arithmetic)?);
        let _ = named.map_err(|error| match error {
            arboleda_model::Error::Value { .. } => arithmetic.place.error(self.in_file(error)),
            _ => arithmetic.place.error("this has a constant part that is not finite"),
        })?;
        let graph = model.graph()?;
        let mut replay = Replay::new(&graph, &[Quantity::Value("value")])?;
        replay.run_prior(0)?;
        Ok(replay.values(0).iter().copied().cycle().take(self.rows()).collect())
    }

    /// Reads one of the variables that [`expand`](Self::expand) gives, as a linear term.
    pub fn linear(&self, variable: &Variable) -> Result<Linear> {
        let arithmetic = match variable {
            Variable::Computed(arithmetic) => arithmetic.clone(),
            Variable::Column(name) if self.kind(name)? != ColumnKind::Categories => {
                name.clone().into()
            }
            Variable::Column(name) | Variable::Factor(name) => {
                let categories = self.categories(name)?;
                let (label, levels) = (self.name(name), categories.levels.len());
                if levels > MAX_LINEAR_LEVELS {
                    return Err(name.place.error(format!(
                        "`{label}` has {levels} levels, past the limit of {MAX_LINEAR_LEVELS} for a linear term; write (1 | {0}), or leave it out with . - {0}",
                        as_written(label)
                    )));
                }
                return Ok(Linear::Categories(name.clone(), categories));
            }
        };
        let values = self.values(&arithmetic)?;
        Ok(Linear::Numbers(arithmetic, values))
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
