//! Tests that run the executable as a user would.

mod descend;
mod explain;
mod fit;
#[cfg(target_os = "linux")]
mod interruption;
mod meaning;
#[cfg(target_os = "linux")]
mod mounts;
mod predict;
mod questions;
mod runs;
mod saving;

use std::fs;
use std::path::PathBuf;
use std::process::{Command, Output};
use tempfile::TempDir;

const PROGRAM: &str = env!("CARGO_BIN_EXE_arboleda");
/// Sampling that is over in a moment, for tests of anything but convergence.
const BRIEF: &str = "--chains 2 --tune 60 --draws 50 --moves 2 --seed 1";

/// Sixty days at five shops. The count is about 2 until day 30 and about 20 after, and often zero.
fn sales() -> String {
    let line = |day: usize| {
        let count = if day < 30 { [0, 3, 0, 5][day % 4] } else { 17 + day % 7 };
        let (city, price) = (["Lima", "Oslo", "Málaga"][day % 3], 1.25 + (day % 11) as f64 / 2.0);
        format!("{count},{day},{price},{city},s{}\n", day % 5)
    };
    format!("count,day,price,city,shop\n{}", (0..60).map(line).collect::<String>())
}

/// A temporary working directory, with [`sales`] in `sales.csv`.
struct Desk(TempDir);

impl Desk {
    fn new() -> Self {
        let desk = Self(tempfile::tempdir().unwrap());
        desk.write("sales.csv", sales());
        desk
    }

    fn path(&self, name: &str) -> PathBuf {
        self.0.path().join(name)
    }

    fn write(&self, name: &str, contents: impl AsRef<[u8]>) {
        fs::write(self.path(name), contents).unwrap();
    }

    /// The arguments of `line` are separated by spaces, except within single quotes.
    fn command(&self, line: &str) -> Command {
        let mut command = Command::new(PROGRAM);
        for (position, part) in line.split('\'').enumerate() {
            match position % 2 {
                0 => command.args(part.split_whitespace()),
                _ => command.arg(part),
            };
        }
        command.current_dir(&self.0);
        command
    }

    fn run(&self, line: &str) -> Outcome {
        self.command(line).output().unwrap().into()
    }

    #[track_caller]
    fn succeed(&self, line: &str) -> Outcome {
        let outcome = self.run(line);
        assert_eq!(outcome.status, Some(0), "{line}: {outcome:?}");
        outcome
    }

    /// Fits briefly, into the folder `fit`.
    #[track_caller]
    fn fit(&self, arguments: &str) -> Outcome {
        self.succeed(&format!("fit {arguments} {BRIEF} --out fit --force"))
    }

    /// A refusal has its cause on standard error, and no result.
    #[track_caller]
    fn refuse(&self, line: &str, cause: &str) -> Outcome {
        let outcome = self.run(line);
        let is_refused = matches!(outcome.status, Some(1 | 2)) && outcome.stdout.is_empty();
        assert!(is_refused && outcome.stderr.contains(cause), "{line}: {outcome:?}");
        outcome
    }
}

#[derive(Debug)]
struct Outcome {
    status: Option<i32>,
    stdout: String,
    stderr: String,
}

impl From<Output> for Outcome {
    fn from(output: Output) -> Self {
        let text = |bytes| String::from_utf8(bytes).unwrap();
        Self {
            status: output.status.code(),
            stdout: text(output.stdout),
            stderr: text(output.stderr),
        }
    }
}

impl Outcome {
    /// A column of the CSV on standard output, which must have no quoted cells.
    fn cells(&self, name: &str) -> Vec<&str> {
        let mut lines = self.stdout.lines().map(|line| line.split(','));
        let position = lines.next().unwrap().position(|header| header == name).expect(name);
        lines.map(|mut cells| cells.nth(position).unwrap()).collect()
    }

    fn numbers(&self, name: &str) -> Vec<f64> {
        self.cells(name).into_iter().map(|cell| cell.parse().unwrap()).collect()
    }
}
