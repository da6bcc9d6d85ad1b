//! Fits from end to end: sampled, checked, saved, loaded and applied to new rows.

mod checking;
mod checkpoints;
mod comparing;
mod converging;
mod damage;
mod default_forest;
mod effects;
mod explaining;
mod extending;
mod folder;
mod formats;
mod log_prior;
mod merging;
mod model_check;
mod predicting;
mod processes;
mod recovery;
mod reporting;
mod sampling;
mod saving;
mod scoring;
mod shapley;

use arboleda::ndarray::{ArrayD, Axis};
use arboleda::prelude::*;
use arboleda::{Observer, Progress};
use rand::{RngExt, SeedableRng};
use rand_distr::StandardNormal;
use rand_xoshiro::Xoshiro256PlusPlus;
use std::ops::ControlFlow;
use std::path::Path;
use std::sync::LazyLock;

type Result<T = ()> = std::result::Result<T, Box<dyn std::error::Error>>;

const FARMS: [&str; 8] = ["Ash", "Beech", "Cedar", "Elm", "Fir", "Oak", "Pine", "Yew"];
const PLOTS: usize = 100;

/// A fit of [`survey`], for the tests that need any fit.
static SURVEY: LazyLock<Fit> = LazyLock::new(|| sample(&survey(), brief()).unwrap());

/// Enough draws to tell chains and draws apart, and too few to converge.
fn brief() -> Sampling {
    Sampling::default().chains(2).tune(100).draws(30).moves(2).seed(1)
}

/// Enough draws to recover a simple function.
fn modest() -> Sampling {
    brief().tune(300).draws(300)
}

fn uniform(count: usize, seed: u64) -> Vec<f64> {
    Xoshiro256PlusPlus::seed_from_u64(seed).random_iter().take(count).collect()
}

fn noise(count: usize, seed: u64) -> Vec<f64> {
    Xoshiro256PlusPlus::seed_from_u64(seed).sample_iter(StandardNormal).take(count).collect()
}

/// Predictors with missing values and categories, a group and an exposure.
fn plots(rows: usize, seed: u64) -> Data {
    let mut dose = uniform(rows, seed);
    dose.iter_mut().skip(4).step_by(9).for_each(|dose| *dose = f64::NAN);
    let soils = ["clay", "loam", "sand"].iter().cycle().take(rows);
    Data::new()
        .with("dose", dose)
        .with("soil", Categories::from_labels(soils))
        .with("farm", Categories::from_labels(FARMS.iter().cycle().take(rows)))
        .with("area", uniform(rows, seed + 1).iter().map(|u| 1.0 + u).collect::<Vec<_>>())
}

/// Weeds counted in the [`plots`] of seed 0.
fn survey() -> Model {
    let plots = plots(PLOTS, 0);
    let x = plots.iter().take(2).map(|(name, column)| (name.to_owned(), column.clone())).collect();
    let counts = uniform(PLOTS, 0).into_iter().zip(uniform(PLOTS, 7)).enumerate();
    let weeds =
        counts.map(|(row, (dose, u))| ((2.0 + 9.0 * dose + (row % 8) as f64) * (0.5 + u)).round());

    let model = Model::new();
    let declare = || -> Result {
        let farm =
            model.groups("farm", Categories::from_labels(FARMS.iter().cycle().take(PLOTS)))?;
        let area = model.data("area", plots.get("area").unwrap().clone())?;
        let sd = model.random("sd", HalfNormal::new(1.0))?;
        let effect = model.random("effect", Normal::new(0.0, sd).over(farm.dim()))?;
        let alpha = model.random("alpha", Exponential::new(0.1))?;
        let f = model.bart("f", Bart::new(&x).trees(8))?;
        let mu = model.deterministic("mu", (f + effect.at(farm) + area.log()).exp())?;
        Ok(model.observe("weeds", NegativeBinomial::new(mu, alpha), weeds.collect::<Vec<_>>())?)
    };
    declare().unwrap();
    model
}

/// A normal response whose mean `mu` is a step in `x`, which rises from 0 to 1 over the rows.
fn step(rows: usize) -> Result<Model> {
    let x: Vec<_> = (0..rows).map(|row| row as f64 / rows as f64).collect();
    let y =
        x.iter().zip(noise(rows, 3)).map(|(&x, noise)| 1000.0 + 10.0 * f64::from(x > 0.5) + noise);
    let model = Model::new();
    let f = model.bart("f", Bart::new(&Data::new().with("x", &x)).trees(5))?;
    let (mu, sigma) = (model.deterministic("mu", f)?, model.random("sigma", HalfNormal::new(5.0))?);
    model.observe("y", Normal::new(mu, sigma), y.collect::<Vec<_>>())?;
    Ok(model)
}

/// Sales with two forests and group effects, over categories, dates and missing values.
fn shops() -> Result<Model> {
    let table = Table::read(formats::fixture("sales.csv"))?;
    let mean =
        Regression::new("sales ~ bart(price, city, day, m=4) + (1 | shop)", Likelihood::Normal)?;
    Ok(mean.formula("sigma ~ bart(price, m=2)")?.build(&table)?.model)
}

/// A table from a header and its lines.
fn table(header: &str, lines: impl IntoIterator<Item = String>) -> Result<Table> {
    let file = tempfile::NamedTempFile::new()?;
    std::fs::write(&file, format!("{header}\n{}\n", Vec::from_iter(lines).join("\n")))?;
    Ok(Table::read(file)?)
}

const TRIAL_ROWS: usize = 40;

/// Patients with a count, a time and a grade, in which `change` may rewrite the cells of each row.
fn trial(change: impl Fn(usize, &mut [String])) -> Result<Table> {
    let (age, luck) = (uniform(TRIAL_ROWS, 1), uniform(TRIAL_ROWS, 2));
    let line = |row: usize| {
        let (treated, size) = (row % 2, (1.0 + 6.0 * age[row]) * (0.5 + luck[row]));
        let mut cells = [
            (20.0 + 50.0 * age[row]).round().to_string(),
            treated.to_string(),
            ["north", "south", "west"][row % 3].into(),
            format!("2024-{:02}-{:02}", 1 + row % 12, 1 + row % 28),
            (1 + row % 4).to_string(),
            (1 + row % 3 * (row % 2)).to_string(),
            (size * (1 + treated) as f64).round().to_string(),
            (30.0 * size).to_string(),
            usize::from(row % 5 > 1).to_string(),
            (size as usize).min(3).to_string(),
        ];
        change(row, &mut cells);
        cells.join(",")
    };
    table("age,treated,ward,day,years,w,count,time,died,grade", (0..TRIAL_ROWS).map(line))
}

fn fit_of(formula: &str, family: Likelihood, table: &Table) -> Result<Fit> {
    Ok(sample(&Regression::new(formula, family)?.build(table)?.model, brief())?)
}

/// Draw × entry values of a quantity.
fn draws_of(
    prediction: &arboleda::Prediction,
    quantity: arboleda::Quantity<'_>,
) -> Result<arboleda::ndarray::Array2<f64>> {
    let values = prediction.chunks(&[quantity])?.next().ok_or("no rows")??.values.remove(0);
    let draws = values.shape()[0] * values.shape()[1];
    Ok(values.to_shape((draws, values.len() / draws))?.into_owned())
}

#[track_caller]
fn assert_band(found: arboleda::Band, draws: impl IntoIterator<Item = f64>, probability: f64) {
    let draws = Vec::from_iter(draws);
    let interval = arboleda::diagnostics::hdi(&draws, probability).unwrap();
    let expected = [draws.iter().sum::<f64>() / draws.len() as f64, interval.lower, interval.upper];
    // Smooth trees share rows out in single precision.
    let is_close = |(a, b): (f64, f64)| (a - b).abs() <= 1e-5 * (1.0 + b.abs());
    assert!(
        [found.mean, found.lower, found.upper].into_iter().zip(expected).all(is_close),
        "{found:?} is not {expected:?}"
    );
}

/// Leaves the moves to tuning, whose choices a checkpoint must hold too.
fn tuned() -> Sampling {
    Sampling::default().chains(2).tune(60).draws(20).seed(7)
}

fn stop_at(step: usize) -> impl Observer {
    move |progress: Progress| {
        if progress.step < step { ControlFlow::Continue(()) } else { ControlFlow::Break(()) }
    }
}

/// Every file under a folder, with its bytes.
fn contents(folder: &Path) -> Result<Vec<(String, Vec<u8>)>> {
    let mut files = Vec::new();
    for name in listing(folder)? {
        match folder.join(&name) {
            path if path.is_dir() => files.extend(contents(&path)?),
            path => files.push((name, std::fs::read(path)?)),
        }
    }
    Ok(files)
}

#[track_caller]
fn assert_same_files(found: &Path, expected: &Path) {
    let (found, expected) = (contents(found).unwrap(), contents(expected).unwrap());
    let names = |files: &[(String, _)]| Vec::from_iter(files.iter().map(|file| file.0.clone()));
    assert_eq!(names(&found), names(&expected));
    found.iter().zip(&expected).for_each(|(a, b)| assert!(a == b, "{} differs", a.0));
}

#[track_caller]
fn assert_same_fit(found: &Fit, expected: &Fit) {
    let out = [found, expected].map(|fit| {
        let out = tempfile::tempdir().unwrap();
        fit.save(out.path()).map(|_| out).unwrap()
    });
    assert_same_files(out[0].path(), out[1].path());
}

/// The mean over chains and draws.
fn means(draws: &ArrayD<f64>) -> ArrayD<f64> {
    draws.mean_axis(Axis(0)).and_then(|draws| draws.mean_axis(Axis(0))).unwrap()
}

/// The names in a folder, sorted.
fn listing(folder: &Path) -> Result<Vec<String>> {
    let names =
        std::fs::read_dir(folder)?.map(|entry| Ok(entry?.file_name().to_string_lossy().into()));
    let mut names = names.collect::<Result<Vec<_>>>()?;
    names.sort();
    Ok(names)
}

/// One variable of a group's file, as numbers.
fn stored(file: impl AsRef<Path>, name: &str) -> Result<Vec<f64>> {
    let group = arboleda_trace::Group::read(file)?;
    Ok(match group.variable(name).ok_or(name)?.values.clone() {
        arboleda_trace::Values::I64(values) => {
            values.into_iter().map(|value| value as f64).collect()
        }
        values => values.into_vec().ok_or("not numbers")?,
    })
}

fn flat(draws: ArrayD<f64>) -> Vec<f64> {
    draws.into_iter().collect()
}

#[track_caller]
fn assert_refused<T: std::fmt::Debug>(result: arboleda::Result<T>, words: &str) {
    let message = result.unwrap_err().to_string();
    assert!(message.contains(words), "{message:?} lacks {words:?}");
}
