//! What the tests that sample have in common.

use crate::table;
use arboleda_formula::Regression;
use arboleda_model::{Graph, Quantity, Replay};
use arboleda_samplers::{Samples, Sampling, sample};
use arboleda_table::Table;
use ndarray::{Array3, ArrayView2};
use rand::{RngExt, SeedableRng};
use rand_distr::StandardNormal;

pub type Rng = rand_xoshiro::Xoshiro256PlusPlus;

pub fn rng(seed: u64) -> Rng {
    Rng::seed_from_u64(seed)
}

pub fn normal(rng: &mut Rng) -> f64 {
    rng.sample(StandardNormal)
}

pub fn sigmoid(x: f64) -> f64 {
    1.0 / (1.0 + (-x).exp())
}

fn table_of<const N: usize>(header: &str, rows: &[[f64; N]]) -> Table {
    let lines = rows.iter().map(|row| row.map(|value| value.to_string()).join(",") + "\n");
    table(&format!("{header}\n{}", lines.collect::<String>()))
}

pub fn graph_of<const N: usize>(regression: &Regression, header: &str, rows: &[[f64; N]]) -> Graph {
    regression.build(&table_of(header, rows)).unwrap().model.graph().unwrap()
}

pub struct Fitted {
    pub graph: Graph,
    pub samples: Samples,
}

impl Fitted {
    pub fn new<const N: usize>(
        regression: &Regression,
        header: &str,
        rows: &[[f64; N]],
        settings: Sampling,
    ) -> Self {
        Self::of(regression, &table_of(header, rows), settings)
    }

    pub fn of(regression: &Regression, table: &Table, settings: Sampling) -> Self {
        let graph = regression.build(table).unwrap().model.graph().unwrap();
        Self { samples: sample(&graph, settings, &()).unwrap(), graph }
    }

    /// Chain × draw × entry.
    pub fn draws(&self, name: &str) -> Array3<f64> {
        self.draws_of(Quantity::Value(name))
    }

    pub fn draws_of(&self, quantity: Quantity<'_>) -> Array3<f64> {
        let (chains, mut values) = (&self.samples.draws, Vec::new());
        let mut replay = Replay::new(&self.graph, &[quantity]).unwrap();
        for (draw, seed) in chains.iter().flatten().zip(0..) {
            replay.run(draw, seed).unwrap();
            values.extend_from_slice(replay.values(0));
        }
        let shape = (chains.len(), chains[0].len(), replay.values(0).len());
        Array3::from_shape_vec(shape, values).unwrap()
    }

    pub fn divergences(&self) -> usize {
        let stats = self.samples.stats.iter().flatten();
        stats.filter(|stats| stats.nuts.is_some_and(|nuts| nuts.diverging)).count()
    }
}

/// Whether `value` is in the central 90% of `draws`. A tie is broken by `jitter`, from 0 to 1,
/// without which an interval of counts would cover more than it claims.
pub fn is_covered(draws: ArrayView2<'_, f64>, value: f64, jitter: f64) -> bool {
    let below = draws.iter().filter(|&&draw| draw < value).count() as f64;
    let tied = draws.iter().filter(|&&draw| draw == value).count() as f64;
    (0.05..0.95).contains(&((below + jitter * tied) / draws.len() as f64))
}
