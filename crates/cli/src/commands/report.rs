//! `arboleda report`: one HTML page about a fit.

use crate::output::{note, show};
use crate::saved::Folder;
use anyhow::Result;

const HELP: &str = "\
The page shows parts of the training data: the names of columns, the labels of categories and
groups, and values in its pictures. Read it before you pass it on.

Example:
  arboleda report bikes";

/// Write DIR/report.html: what was found, whether to trust it, the model and all its pictures
#[derive(clap::Args)]
#[command(after_help = HELP)]
pub struct Arguments {
    #[command(flatten)]
    folder: Folder,
    /// The heading of the page [default: the name of the folder]
    #[arg(long, value_name = "TEXT")]
    title: Option<String>,
}

impl Arguments {
    pub fn run(self) -> Result<()> {
        let fit = self.folder.open()?;
        // A report is passed on, so it does not tell where the folder was.
        let folder = self.folder.fit.canonicalize()?;
        let name = folder.file_name().unwrap_or_default().to_string_lossy();
        let file = self.folder.fit.join("report.html");
        fit.save_report(&file, self.title.as_deref().unwrap_or(&name))?;
        note(
            "note: the report shows labels and values of the training data; read it before you share it",
        );
        Ok(show(file.display())?)
    }
}
