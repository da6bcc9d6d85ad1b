//! Models whose draws come from the prior, and what their explanations must equal by brute force.

use arboleda_model::families::{Normal, Poisson};
use arboleda_model::{Bart, Categories, Column, Data, Draw, Graph, Model, Quantity, Replay};
use ndarray::Array2;
use rand::{RngExt, SeedableRng};
use rand_xoshiro::Xoshiro256PlusPlus;

/// More than two words of a row set, and not a whole number of them.
pub const ROWS: usize = 130;

pub struct Fixture {
    pub data: Data,
    pub graph: Graph,
    pub draws: Vec<Draw>,
}

/// Nine columns of every kind; the last is binary.
pub fn columns() -> Data {
    let mut rng = Xoshiro256PlusPlus::seed_from_u64(2);
    let mut column =
        |shape: fn(f64) -> f64| (0..ROWS).map(|_| shape(rng.random())).collect::<Vec<_>>();
    let mut colour =
        Categories::from_labels(column(|u| (4.0 * u).floor()).iter().map(|k| format!("c{k}")));
    colour.codes[7] = None;
    Data::new()
        .with("x", column(|u| u))
        .with("hour", column(|u| (24.0 * u).floor()))
        .with("colour", colour)
        .with("gaps", column(|u| if u < 0.2 { f64::NAN } else { u }))
        .with("day", Column::Dates(column(|u| (15_000.0 + 700.0 * u).floor())))
        .with("constant", column(|_| 1.0))
        .with("skewed", column(|u| (9.0 * u).exp()))
        .with("z", column(|u| u - 0.5))
        .with("flag", column(f64::round))
}

pub fn select(data: &Data, names: &[&str]) -> Data {
    names.iter().map(|&name| (name.into(), data.get(name).unwrap().clone())).collect()
}

/// Few trees, and deeper ones than usual, so that paths repeat columns and leaves are empty.
pub fn deep(x: &Data) -> Bart<'_> {
    Bart::new(x).trees(8).beta(0.8).center(0.5).spread(1.0).leaf_sd(0.3)
}

impl Fixture {
    pub fn new(declare: impl FnOnce(&Model, &Data) -> Result<(), arboleda_model::Error>) -> Self {
        let (model, data) = (Model::new(), columns());
        declare(&model, &data).unwrap();
        let graph = model.graph().unwrap();
        let mut replay = Replay::new(&graph, &[]).unwrap();
        let draws = (0..70).map(|seed| replay.run_prior(seed).unwrap()).collect();
        Self { data, graph, draws }
    }

    /// `y ~ Poisson(mu)` with `mu = exp(f)`, on all nine columns.
    pub fn counts() -> Self {
        Self::new(|model, data| {
            let mu = model.deterministic("mu", model.bart("f", deep(data))?.exp())?;
            model.observe(
                "y",
                Poisson::new(mu),
                (0..ROWS).map(|row| (row % 5) as f64).collect::<Vec<_>>(),
            )
        })
    }

    /// Two outputs, which give a mean and a standard deviation.
    pub fn two_outputs(separate_trees: bool) -> Self {
        Self::new(|model, data| {
            let x = select(data, &["x", "colour", "gaps"]);
            let f = model
                .bart("f", deep(&x).outputs(["mean", "scale"]).separate_trees(separate_trees))?;
            let mu = model.deterministic("mu", f.row(0))?;
            let sigma =
                model.deterministic("sigma", model.deterministic("log_sigma", f.row(1))?.exp())?;
            model.observe("y", Normal::new(mu, sigma), vec![0.0; ROWS])
        })
    }

    /// Two BART variables with a column in common, beside a linear term in one of their columns.
    pub fn two_variables() -> Self {
        Self::new(|model, data| {
            let f = model.bart("f", deep(&select(data, &["x", "hour", "z"])))?;
            let g = model.bart("g", deep(&select(data, &["flag", "x"])))?;
            let slope = model.random("slope", Normal::new(0.0, 1.0))?;
            let z = model.data("z", data.get("z").unwrap().clone())?;
            let mu = model.deterministic("mu", model.deterministic("eta", f + slope * z)?.exp())?;
            let sigma = model.deterministic("sigma", g.exp())?;
            model.observe("y", Normal::new(mu, sigma), vec![0.0; ROWS])
        })
    }

    pub fn explainer(&self) -> arboleda_diagnostics::Explainer<'_> {
        arboleda_diagnostics::Explainer::new(&self.graph, &self.draws).unwrap()
    }

    /// Draw × row predictions of `output`, such as `mu` or `f[scale]`, with some columns set.
    pub fn predict(&self, output: &str, settings: &[(&str, f64)]) -> Array2<f64> {
        let set = |(name, column): (&str, &Column)| {
            let setting = settings.iter().find(|setting| setting.0 == name);
            let column = match (setting, column.clone()) {
                (None, column) => column,
                (Some(&(_, code)), Column::Categories(mut categories)) => {
                    categories.codes.fill((!code.is_nan()).then_some(code as u32));
                    categories.into()
                }
                (Some(&(_, day)), Column::Dates(_)) => Column::Dates(vec![day; ROWS]),
                (Some(&(_, value)), _) => vec![value; ROWS].into(),
            };
            (name.to_owned(), column)
        };
        let graph = self.graph.with_rows(&self.data.iter().map(set).collect()).unwrap();
        let variable = output.split('[').next().unwrap();
        let first = if output.ends_with("[scale]") { ROWS } else { 0 };
        let mut replay = Replay::new(&graph, &[Quantity::Value(variable)]).unwrap();
        let mut values = Vec::new();
        for draw in &self.draws {
            replay.run(draw, 0).unwrap();
            values.extend(&replay.values(0)[first..][..ROWS]);
        }
        Array2::from_shape_vec((self.draws.len(), ROWS), values).unwrap()
    }
}

#[track_caller]
pub fn assert_summarises(band: arboleda_diagnostics::Band, draws: &[f64]) {
    let mean = draws.iter().sum::<f64>() / draws.len() as f64;
    let hdi = arboleda_diagnostics::hdi(draws, 0.94).unwrap();
    let (found, expected) = ([band.mean, band.lower, band.upper], [mean, hdi.lower, hdi.upper]);
    approx::assert_relative_eq!(found[..], expected[..], epsilon = 1e-9, max_relative = 1e-9);
}
