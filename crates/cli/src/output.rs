//! What the commands write: text on standard output, notes on standard error, and pictures.
//!
//! Commands never use `println!`, which panics when a pipe is closed or a disk is full.

use arboleda::Fit;
use std::fmt::Display;
use std::io::{self, Write};
use std::path::{Path, PathBuf};

/// Writes a result, and a line end, to standard output.
pub fn show(result: impl Display) -> io::Result<()> {
    writeln!(io::stdout(), "{}", visible(result))
}

/// Writes a line to standard error. A note that cannot be written does not stop the work.
pub fn note(text: impl Display) {
    let _ = writeln!(io::stderr(), "{}", visible(text));
}

/// Prints the summary of a fit, with its checks as notes.
pub fn show_estimates(fit: &Fit) -> anyhow::Result<()> {
    show(format_args!("{}\n\n{}\n", fit.provenance(), fit.summary()))?;
    // Draws from the prior are independent, so there is nothing to converge.
    if !fit.is_prior() {
        note(fit.verdict());
        note(fit.model_check()?);
    }
    Ok(())
}

/// Spells out the control characters in users' labels, which a terminal would obey.
fn visible(text: impl Display) -> String {
    let mut visible = String::new();
    for c in text.to_string().chars() {
        if c.is_control() && c != '\n' {
            visible.extend(c.escape_default())
        } else {
            visible.push(c)
        }
    }
    visible
}

/// The `--interval` option, for `#[command(flatten)]`.
#[derive(clap::Args)]
pub struct Interval {
    /// The probability that each interval holds, between 0 and 1 [default: 0.94]
    #[arg(long, value_name = "P", value_parser = probability)]
    interval: Option<f64>,
}

impl Interval {
    pub fn is_given(&self) -> bool {
        self.interval.is_some()
    }

    pub fn apply(&self, fit: Fit) -> arboleda::Result<Fit> {
        self.interval.into_iter().try_fold(fit, Fit::with_interval)
    }
}

/// Refuses another number before any work is done.
pub fn probability(text: &str) -> Result<f64, &'static str> {
    let number = text.trim().parse().ok().filter(|&number| number > 0.0 && number < 1.0);
    number.ok_or("it must be above 0 and below 1, such as 0.95")
}

/// The `--plot` option, for `#[command(flatten)]`.
#[derive(clap::Args, Default)]
pub struct Plot {
    /// Also draw the result, in a file whose name ends in .svg or .png
    #[arg(long, value_name = "FILE", value_parser = picture_file)]
    plot: Option<PathBuf>,
}

impl Plot {
    /// Where the picture goes, if one is asked for.
    pub fn file(&self) -> Option<&Path> {
        self.plot.as_deref()
    }

    /// Saves the picture of `result`, if one is asked for.
    pub fn draw(&self, result: &(impl arboleda::Plot + ?Sized)) -> arboleda::Result<()> {
        Ok(self.file().map_or(Ok(()), |file| result.plot()?.save(file))?)
    }
}

/// Refuses another format before any work is done.
fn picture_file(name: &str) -> Result<PathBuf, &'static str> {
    let extension = Path::new(name).extension().unwrap_or_default();
    let is_picture = ["svg", "png"].iter().any(|format| extension.eq_ignore_ascii_case(format));
    is_picture.then(|| name.into()).ok_or("the name must end in .svg or .png")
}
