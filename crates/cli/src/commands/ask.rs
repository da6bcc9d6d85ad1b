//! The commands that are [questions](crate::questions), with their files and their terminal.

use crate::output::Plot;
use crate::questions::{Asked, Descend, Question};
use crate::saved::Folder;
use crate::terminal::Terminal;
use anyhow::Result;
use arboleda::{Folds, ProgressBar, Table};
use std::path::PathBuf;

// These have no doc comments, which clap would show in place of the question's own.

#[derive(clap::Args)]
pub struct Drawn<Q: clap::Args> {
    #[command(flatten)]
    plot: Plot,
    #[command(flatten)]
    ask: Ask<Q>,
}

#[derive(clap::Args)]
pub struct Ask<Q: clap::Args> {
    #[command(flatten)]
    folder: Folder,
    #[command(flatten)]
    question: Q,
}

#[derive(clap::Args)]
pub struct DescendOnFile {
    /// A CSV, TSV, Parquet or Arrow file
    data: PathBuf,
    #[command(flatten)]
    plot: Plot,
    #[command(flatten)]
    descend: Descend,
}

impl<Q: clap::Args + Question> Drawn<Q> {
    pub fn run(self) -> Result<()> {
        self.ask.answer(&self.plot)
    }
}

impl<Q: clap::Args + Question> Ask<Q> {
    pub fn run(self) -> Result<()> {
        self.answer(&Plot::default())
    }

    fn answer(&self, plot: &Plot) -> Result<()> {
        let fit = &self.folder.open()?;
        let cross_validate =
            &|folds: &Folds| Ok(fit.cross_validate_with(folds, &ProgressBar::default())?);
        let wants_intervals = self.folder.interval.is_given();
        let asked = Asked { fit, wants_intervals, table: None, cross_validate };
        Terminal::show(plot, |out| self.question.answer(&asked, out))
    }
}

impl DescendOnFile {
    pub fn run(self) -> Result<()> {
        Terminal::show(&self.plot, |out| self.descend.answer(&Table::read(&self.data)?, out))
    }
}
