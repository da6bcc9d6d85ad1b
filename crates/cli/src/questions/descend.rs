//! `arboleda descend`: linear regression by gradient descent.

use super::Answer;
use super::answer::Cell;
use anyhow::{Result, ensure};
use arboleda::Table;
use arboleda::descent::{Descent, LinearRegression, Method, Rate};
use clap::ValueEnum;

const DEFAULT_BATCH_SIZE: usize = 32;

const EXAMPLES: &str = "\
Examples:
  arboleda descend bikes.csv 'count ~ temperature + humidity + factor(hour)'
  arboleda descend bikes.csv 'count ~ temperature' --method stochastic --plot descent.png
  arboleda descend line.csv 'y ~ x' --raw --rate 0.1 --iterations 1000 --random-start --history";

/// Fit a linear regression by gradient descent, and write CSV: term,estimate
#[derive(clap::Args, serde::Deserialize)]
#[serde(deny_unknown_fields)]
#[command(after_help = EXAMPLES, allow_negative_numbers = true)]
pub struct Descend {
    /// A formula of linear terms, such as 'price ~ log(area) + district' or 'price ~ .'
    formula: String,
    /// Which rows give the gradient of a step
    #[arg(long, default_value = "batch")]
    method: MethodName,
    /// The rows in a mini-batch [default: 32]
    #[arg(long, value_name = "ROWS")]
    batch_size: Option<usize>,
    /// The share of rows held out at random; 0 turns the split off [default: 0.2]
    #[arg(long, value_name = "SHARE")]
    validation: Option<f64>,
    /// Fixes the split, the start and the order of rows [default: 0]
    #[arg(long, value_name = "N")]
    seed: Option<u64>,
    /// The learning rate [default: chosen from the data]
    #[arg(long)]
    rate: Option<f64>,
    /// Make the rate at step t fall as RATE * exp(-DECAY t)
    #[arg(long, value_name = "DECAY", requires = "rate")]
    exponential_decay: Option<f64>,
    /// Make the rate at step t fall as RATE / (1 + DECAY t)
    #[arg(long, value_name = "DECAY", requires = "rate", conflicts_with = "exponential_decay")]
    inverse_decay: Option<f64>,
    /// The length of the run in steps
    #[arg(long, value_name = "N")]
    iterations: Option<usize>,
    /// The length of the run in passes over the rows [default: 50; for batch, until converged]
    #[arg(long, value_name = "N", conflicts_with = "iterations")]
    epochs: Option<usize>,
    /// Stop when the training cost is within this share of its minimum
    #[arg(long, value_name = "SHARE")]
    tolerance: Option<f64>,
    /// Stop after this many epochs without a lower validation cost, and keep the best model
    #[arg(long, value_name = "EPOCHS")]
    patience: Option<usize>,
    /// Descend on the columns as they are, without standardising them
    #[arg(long)]
    raw: bool,
    /// Start uniform in (-1, 1) rather than at 0
    #[arg(long)]
    random_start: bool,
    /// Write the history in place of the estimates: the step, both costs and each term
    #[arg(long)]
    history: bool,
    /// What --plot draws
    #[arg(long, default_value = "all", requires = "plot")]
    picture: Picture,
}

#[derive(Clone, Copy, PartialEq, ValueEnum, serde::Deserialize)]
#[serde(rename_all = "kebab-case")]
enum MethodName {
    Batch,
    Stochastic,
    MiniBatch,
}

#[derive(Clone, Copy, ValueEnum, serde::Deserialize)]
#[serde(rename_all = "kebab-case")]
enum Picture {
    Lines,
    Costs,
    Path,
    All,
}

impl Descend {
    /// Fits the formula to `table`, and writes the result to `out`.
    pub fn answer(&self, table: &Table, out: &mut dyn Answer) -> Result<()> {
        let descent = self.descent()?;
        let regression = LinearRegression::new(&self.formula, table, &descent)?;
        regression.design.notes.iter().for_each(|note| out.note(note));
        out.tell(&regression);
        if !regression.fit.converged && self.patience.is_none() {
            out.tell(
                "warning: the estimates are not yet those of least squares; give more --epochs, \
                 or use --method batch with the default rate and without --raw",
            );
        }
        if self.history {
            write_history(&regression, out)?;
        } else {
            write_estimates(&regression, out)?;
        }
        if out.wants_figure() {
            let plots = regression.plots();
            let figure = match self.picture {
                Picture::Lines => plots.lines(),
                Picture::Costs => plots.costs(),
                Picture::Path => plots.path(),
                Picture::All => plots.overview(),
            };
            out.figure(figure?)?;
        }
        Ok(())
    }

    fn descent(&self) -> Result<Descent> {
        ensure!(
            self.batch_size.is_none() || self.method == MethodName::MiniBatch,
            "--batch-size is for --method mini-batch"
        );
        let method = match self.method {
            MethodName::Batch => Method::Batch,
            MethodName::Stochastic => Method::Stochastic,
            MethodName::MiniBatch => {
                Method::MiniBatch(self.batch_size.unwrap_or(DEFAULT_BATCH_SIZE))
            }
        };
        let rate = self.rate.map(|rate| match (self.exponential_decay, self.inverse_decay) {
            (Some(decay), _) => Rate::exponential(rate, decay),
            (_, Some(decay)) => Rate::inverse(rate, decay),
            _ => Rate::constant(rate),
        });
        let descent = Descent::new(method).standardise(!self.raw).random_start(self.random_start);
        let descent = rate.into_iter().fold(descent, Descent::rate);
        let descent = self.validation.into_iter().fold(descent, Descent::validation);
        let descent = self.seed.into_iter().fold(descent, Descent::seed);
        let descent = self.iterations.into_iter().fold(descent, Descent::iterations);
        let descent = self.epochs.into_iter().fold(descent, Descent::epochs);
        let descent = self.tolerance.into_iter().fold(descent, Descent::tolerance);
        Ok(self.patience.into_iter().fold(descent, Descent::patience))
    }
}

fn write_estimates(regression: &LinearRegression, out: &mut dyn Answer) -> Result<()> {
    out.header(&["term", "estimate"])?;
    for (term, estimate) in regression.terms().zip(regression.fit.model.theta()) {
        out.line(&[&term, &estimate])?;
    }
    Ok(())
}

fn write_history(regression: &LinearRegression, out: &mut dyn Answer) -> Result<()> {
    let mut header = vec!["step", "training_cost", "validation_cost"];
    header.extend(regression.terms());
    out.header(&header)?;
    for at in &regression.fit.history {
        let costs = [at.training_cost, at.validation_cost.unwrap_or(f64::NAN)];
        let numbers: Vec<_> = costs.into_iter().chain(at.model.theta()).collect();
        let mut cells: Vec<&dyn Cell> = vec![&at.step];
        cells.extend(numbers.iter().map(|number| number as &dyn Cell));
        out.line(&cells)?;
    }
    Ok(())
}
