//! An answer as CSV on standard output, with its notes on standard error and its picture in a file.

use crate::output::{Plot, note};
use crate::questions::{Answer, Value};
use anyhow::Result;
use arboleda::Figure;
use arboleda::table::{csv_label, format_date_in};
use indicatif::{ProgressBar, ProgressFinish};
use std::io::{self, BufWriter, IsTerminal, StdoutLock, Write};

pub struct Terminal<'p> {
    csv: BufWriter<StdoutLock<'static>>,
    plot: &'p Plot,
    bar: Option<ProgressBar>,
}

impl<'p> Terminal<'p> {
    pub fn show(plot: &'p Plot, answer: impl FnOnce(&mut dyn Answer) -> Result<()>) -> Result<()> {
        let mut terminal = Self { csv: BufWriter::new(io::stdout().lock()), plot, bar: None };
        answer(&mut terminal)?;
        // Dropping the buffer would hide a failure to write it.
        Ok(terminal.csv.flush()?)
    }

    /// A number has every digit, so that it reads back the same. Text stays text in a spreadsheet.
    fn write(&mut self, value: Value<'_>) -> io::Result<()> {
        match value {
            Value::Number(number) => match number.abs() {
                size if size.is_nan() => Ok(()),
                0.0 | 1e-5..1e15 => write!(self.csv, "{number}"),
                _ => write!(self.csv, "{number:e}"),
            },
            Value::Count(count) => write!(self.csv, "{count}"),
            Value::Text(text) => self.csv.write_all(csv_label(text).as_bytes()),
            Value::Date(days, zone) => {
                self.csv.write_all(format_date_in(days, zone.unwrap_or("UTC")).as_bytes())
            }
        }
    }
}

impl Answer for Terminal<'_> {
    fn header(&mut self, names: &[&str]) -> Result<()> {
        self.row(&Vec::from_iter(names.iter().copied().map(Value::Text)))
    }

    fn row(&mut self, values: &[Value<'_>]) -> Result<()> {
        for (position, &value) in values.iter().enumerate() {
            if position > 0 {
                self.csv.write_all(b",")?;
            }
            self.write(value)?;
        }
        Ok(self.csv.write_all(b"\n")?)
    }

    fn note(&mut self, text: &str) {
        note(text);
    }

    fn wants_figure(&self) -> bool {
        self.plot.file().is_some()
    }

    fn figure(&mut self, figure: Figure) -> Result<()> {
        Ok(self.plot.file().map_or(Ok(()), |file| figure.save(file))?)
    }

    fn progress(&mut self, done: usize, all: usize) {
        // On a terminal, the lines themselves show the progress.
        if !io::stdout().is_terminal() {
            let new = || ProgressBar::new(all as u64).with_finish(ProgressFinish::AndClear);
            self.bar.get_or_insert_with(new).set_position(done as u64);
        }
    }
}
