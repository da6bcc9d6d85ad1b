//! Tests of formulas through their public API.

mod calibration;
mod defaults;
mod design;
mod errors;
mod families;
mod glm;
mod groups;
mod invariance;
mod models;
mod ordinal;
mod priors;
mod properties;
mod simulation;
mod terms;

use arboleda_formula::{Error, Likelihood, Regression, RegressionModel};
use arboleda_model::{Graph, Quantity, Replay};
use arboleda_table::Table;

/// `y` is missing in row 3, and `gap` in row 5.
const CLINIC: &str = "\
,y,age,dose (mg),ward,patient,weeks,gap,cured,same
0,3,31,10,north,7,2,1,yes,1
1,0,45,20,south,7,4,2,no,1
2,NA,52,10,west,8,1,3,no,1
3,5,28,40,south,8,8,4,yes,1
4,1,64,20,east,9,2,,no,1
5,2,37,10,north,9,4,6,yes,1
";

fn table(text: &str) -> Table {
    let file = tempfile::NamedTempFile::new().unwrap();
    std::fs::write(&file, text).unwrap();
    Table::read(file).unwrap()
}

/// Builds a model of [`CLINIC`].
fn build(formulas: &[&str], family: Likelihood, priors: &[&str]) -> Result<RegressionModel, Error> {
    let first = Regression::new(formulas[0], family)?;
    let all = formulas[1..].iter().try_fold(first, |all, formula| all.formula(formula))?;
    priors.iter().try_fold(all, |all, prior| all.prior(prior))?.build(&table(CLINIC))
}

fn graph(formulas: &[&str], family: Likelihood) -> Graph {
    build(formulas, family, &[]).unwrap().model.graph().unwrap()
}

/// The values of some variables at one draw from the prior.
fn prior_draw<const N: usize>(graph: &Graph, names: [&str; N], seed: u64) -> [Vec<f64>; N] {
    let mut replay = Replay::new(graph, &names.map(Quantity::Value)).unwrap();
    replay.run_prior(seed).unwrap();
    std::array::from_fn(|position| replay.values(position).to_vec())
}

fn mean(values: &[f64]) -> f64 {
    values.iter().sum::<f64>() / values.len() as f64
}

fn sd(values: &[f64]) -> f64 {
    let mean = mean(values);
    let squares: f64 = values.iter().map(|value| (value - mean).powi(2)).sum();
    (squares / (values.len() - 1) as f64).sqrt()
}
