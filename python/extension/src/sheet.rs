//! An answer as typed Arrow columns.

use crate::work::Watch;
use anyhow::{Result, ensure};
use arboleda::Figure;
use arboleda::table::format_date_in;
use arboleda_cli::questions::{Answer, Value};
use arrow_array::{
    ArrayRef, Float64Array, Int64Array, LargeStringArray, RecordBatch, TimestampMicrosecondArray,
};
use std::collections::HashMap;
use std::sync::Arc;

const MICROSECONDS_PER_DAY: f64 = 86_400e6;
/// Whole numbers below this are exact as floats.
const EXACT_BELOW: f64 = 9e15;

pub struct Sheet {
    columns: Vec<Column>,
    pub notes: Vec<String>,
    wants_figure: bool,
    pub figure: Option<Figure>,
    watch: Arc<Watch>,
}

/// Its type follows from all its cells. Labels are numbers if each is exactly how a number prints.
#[derive(Default)]
struct Column {
    name: String,
    /// One for each row. A missing value is NaN, and a date is in days.
    numbers: Vec<f64>,
    /// The rows that are words or dates, as positions among the distinct `texts`.
    spelled: Vec<(usize, usize)>,
    texts: HashMap<String, usize>,
    has_fractions: bool,
    dates: usize,
    zone: Option<String>,
}

impl Column {
    fn push(&mut self, value: Value<'_>) {
        let number = match value {
            Value::Count(count) => count as f64,
            Value::Number(number) => {
                self.has_fractions = true;
                number
            }
            Value::Text("") => f64::NAN,
            Value::Text(text) => match text.parse::<f64>() {
                Ok(number)
                    if number.abs() < EXACT_BELOW && text != "-0" && number.to_string() == text =>
                {
                    self.has_fractions |= number.fract() != 0.0;
                    number
                }
                _ => self.spell(text, f64::NAN),
            },
            Value::Date(days, zone) => {
                (self.dates, self.zone) = (self.dates + 1, zone.map(Into::into));
                self.spell(&format_date_in(days, zone.unwrap_or("UTC")), days)
            }
        };
        self.numbers.push(number);
    }

    fn spell(&mut self, text: &str, number: f64) -> f64 {
        let next = self.texts.len();
        let position = self
            .texts
            .get(text)
            .copied()
            .unwrap_or_else(|| *self.texts.entry(text.into()).or_insert(next));
        self.spelled.push((self.numbers.len(), position));
        number
    }

    fn finish(self) -> (String, ArrayRef) {
        let present = || self.numbers.iter().map(|&number| (!number.is_nan()).then_some(number));
        let array: ArrayRef = match self.spelled.len() {
            0 if self.has_fractions => Arc::new(Float64Array::from_iter(present())),
            0 => Arc::new(Int64Array::from_iter(present().map(|whole| Some(whole? as i64)))),
            spelled if spelled == self.dates && spelled == present().flatten().count() => {
                let times =
                    present().map(|days| Some((days? * MICROSECONDS_PER_DAY).round() as i64));
                Arc::new(
                    TimestampMicrosecondArray::from_iter(times)
                        .with_timezone_opt(self.zone.clone()),
                )
            }
            _ => {
                let mut texts = vec![""; self.texts.len()];
                self.texts.iter().for_each(|(text, &position)| texts[position] = text);
                let mut spelled = self.spelled.iter().peekable();
                let text = |(row, number): (usize, Option<f64>)| match spelled
                    .next_if(|cell| cell.0 == row)
                {
                    Some(&(_, position)) => Some(texts[position].to_owned()),
                    None => number.map(|number| number.to_string()),
                };
                Arc::new(LargeStringArray::from_iter(present().enumerate().map(text)))
            }
        };
        (self.name, array)
    }
}

impl Sheet {
    pub fn new(wants_figure: bool, watch: Arc<Watch>) -> Self {
        Self { columns: Vec::new(), notes: Vec::new(), wants_figure, figure: None, watch }
    }

    pub fn take_table(&mut self) -> Result<RecordBatch> {
        Ok(RecordBatch::try_from_iter(self.columns.drain(..).map(Column::finish))?)
    }
}

impl Answer for Sheet {
    fn header(&mut self, names: &[&str]) -> Result<()> {
        self.columns =
            names.iter().map(|&name| Column { name: name.into(), ..Column::default() }).collect();
        Ok(())
    }

    fn row(&mut self, values: &[Value<'_>]) -> Result<()> {
        ensure!(!self.watch.is_stopped(), "nobody waits for the answer");
        self.columns.iter_mut().zip(values).for_each(|(column, &value)| column.push(value));
        Ok(())
    }

    fn note(&mut self, text: &str) {
        self.notes.push(text.into());
    }

    fn wants_figure(&self) -> bool {
        self.wants_figure
    }

    fn figure(&mut self, figure: Figure) -> Result<()> {
        self.figure = Some(figure);
        Ok(())
    }
}
