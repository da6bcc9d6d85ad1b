//! The commands that give a table, with notes and a picture.
//!
//! Each is a set of options, which clap reads from a command line and serde from Python's keywords.
//! It writes to an [`Answer`], so that both get the same columns and the same numbers.

mod answer;
mod cv;
mod descend;
mod effect;
mod explaining;
mod ice;
mod importance;
mod interactions;
mod outcome;
mod pdp;
mod predict;
mod score;
mod shapley;

pub use answer::{Answer, Value};
pub use {cv::Cv, descend::Descend, effect::Effect, ice::Ice, importance::Importance};
pub use {interactions::Interactions, pdp::Pdp, predict::Predict, score::Score, shapley::Shapley};

use anyhow::Result;
use arboleda::{CrossValidation, Fit, Folds, Table};
use std::path::Path;

/// Something to ask of a fit.
pub trait Question {
    /// Works it out, and writes it to `out`.
    fn answer(&self, asked: &Asked<'_>, out: &mut dyn Answer) -> Result<()>;
}

/// What a question is asked of.
pub struct Asked<'a> {
    /// The fit, with the level of its intervals.
    pub fit: &'a Fit,
    /// Whether the user chose that level, and so wants intervals even where they are costly.
    pub wants_intervals: bool,
    /// Rows in memory, in place of any file that the question names.
    pub table: Option<Table>,
    /// Samples the refits of a cross-validation, and scores them.
    pub cross_validate: &'a dyn Fn(&Folds) -> Result<CrossValidation>,
}

impl Asked<'_> {
    fn table(&self, file: &Path) -> Result<Table> {
        Ok(self.table.clone().map_or_else(|| Table::read(file), Ok)?)
    }

    fn any_table(&self, file: Option<&Path>) -> Result<Option<Table>> {
        file.map_or(Ok(self.table.clone()), |file| self.table(file).map(Some))
    }
}
