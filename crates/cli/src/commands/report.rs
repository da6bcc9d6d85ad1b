//! `arboleda report`: one HTML page about a fit.

use crate::output::show;
use anyhow::{Context, Result};
use arboleda::Fit;
use std::path::PathBuf;

/// Write DIR/report.html: the model, whether to trust the fit, its summary and all its pictures
#[derive(clap::Args)]
#[command(after_help = "Example:\n  arboleda report bikes")]
pub struct Arguments {
    /// The folder of a fit
    #[arg(value_name = "DIR")]
    fit: PathBuf,
    /// The heading of the page [default: the name of the folder]
    #[arg(long, value_name = "TEXT")]
    title: Option<String>,
}

impl Arguments {
    pub fn run(self) -> Result<()> {
        let fit = Fit::load(&self.fit)?;
        // A report is passed on, so it does not tell where the folder was.
        let folder = self.fit.canonicalize()?;
        let name = folder.file_name().unwrap_or_default().to_string_lossy();
        let page = fit.report(self.title.as_deref().unwrap_or(&name))?;
        let file = self.fit.join("report.html");
        std::fs::write(&file, page).with_context(|| format!("cannot write {}", file.display()))?;
        Ok(show(file.display())?)
    }
}
