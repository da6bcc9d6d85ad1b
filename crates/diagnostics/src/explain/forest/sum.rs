//! A forest of hard and smooth trees, whose values are the sums of theirs.

use super::values::{ForestValues, Pair, Product, Pruning, Settings, Sweeping};
use crate::evenly_spaced;
use arboleda_model::Draw;
use arboleda_simd as simd;
use std::collections::BTreeMap;
use std::sync::Arc;

/// The draws from which the variance of each part is taken.
const WEIGHING_DRAWS: usize = 16;

/// The center is in the values of the hard part only.
pub(super) struct Sum<'g> {
    pub hard: Arc<dyn ForestValues + 'g>,
    pub smooth: Arc<dyn ForestValues + 'g>,
}

/// The variance of an output over the rows, summed over some `draws`.
fn variance(part: &dyn ForestValues, draws: &[&Draw], output: usize) -> f64 {
    let mut values = Vec::new();
    let of_draw = |draw: &&Draw| {
        part.values(draw, output, &mut values);
        let mean = simd::sum(&values) / values.len() as f64;
        values.iter().map(|value| (value - mean).powi(2)).sum::<f64>()
    };
    draws.iter().map(of_draw).sum()
}

impl ForestValues for Sum<'_> {
    /// A part counts by its variance. One that has shrunk to nothing keeps all its splits, which then
    /// say nothing of the data.
    fn split_shares(&self, draws: &[&Draw], output: usize) -> Vec<Vec<f64>> {
        let some = evenly_spaced(draws, WEIGHING_DRAWS.min(draws.len()));
        let [(hard_weight, hard), (smooth_weight, smooth)] =
            [&self.hard, &self.smooth].map(|part| {
                (
                    variance(&**part, &some, output).max(f64::MIN_POSITIVE),
                    part.split_shares(draws, output),
                )
            });
        let mix = |(mut shares, smooth): (Vec<f64>, Vec<f64>)| {
            let total = hard_weight * simd::sum(&shares) + smooth_weight * simd::sum(&smooth);
            for (share, smooth) in shares.iter_mut().zip(smooth).filter(|_| total > 0.0) {
                *share = (hard_weight * *share + smooth_weight * smooth) / total;
            }
            shares
        };
        hard.into_iter().zip(smooth).map(mix).collect()
    }

    fn values(&self, draw: &Draw, output: usize, values: &mut Vec<f64>) {
        let mut smooth = Vec::new();
        self.hard.values(draw, output, values);
        self.smooth.values(draw, output, &mut smooth);
        simd::add_scaled(values, 1.0, &smooth);
    }

    fn products(&self, draw: &Draw, output: usize, visit: &mut dyn FnMut(Product<'_>)) {
        [&self.hard, &self.smooth].into_iter().for_each(|part| part.products(draw, output, visit));
    }

    fn sweeping<'a>(&'a self, grids: &'a [Settings]) -> Box<dyn Sweeping<'a> + 'a> {
        Box::new([self.hard.sweeping(grids), self.smooth.sweeping(grids)])
    }

    fn pruning<'a>(&'a self, output: usize) -> Box<dyn Pruning<'a> + 'a> {
        let parts = [self.hard.pruning(output), self.smooth.pruning(output)];
        Box::new(Prunings { parts, columns: Vec::new() })
    }

    fn interactions(
        &self,
        draws: &[&Draw],
        output: usize,
        visit: &mut dyn FnMut(Pair, &mut [f64]),
    ) {
        for draw in draws.chunks(1) {
            let mut smooth = BTreeMap::new();
            self.smooth.interactions(draw, output, &mut |pair, values| {
                smooth.insert(pair, values.to_vec());
            });
            self.hard.interactions(draw, output, &mut |pair, values| {
                simd::add_scaled(values, 1.0, &smooth.remove(&pair).unwrap_or_default());
                visit(pair, values);
            });
            smooth.into_iter().for_each(|(pair, mut values)| visit(pair, &mut values));
        }
    }
}

impl<'a> Sweeping<'a> for [Box<dyn Sweeping<'a> + 'a>; 2] {
    fn load(&mut self, draw: &'a Draw) {
        self.iter_mut().for_each(|part| part.load(draw));
    }

    fn move_to(&mut self, grid: usize, cell: usize) -> usize {
        self[0].move_to(grid, cell).min(self[1].move_to(grid, cell))
    }

    fn add_to(&self, out: &mut [f64]) {
        self.iter().for_each(|part| part.add_to(out));
    }

    fn means(&mut self, grid: usize, visit: &mut dyn FnMut(&[f64])) {
        let mut outputs = Vec::new();
        self[0].means(grid, &mut |means| outputs.push(means.to_vec()));
        let mut outputs = outputs.into_iter();
        self[1].means(grid, &mut |means| {
            let mut sums = outputs.next().unwrap_or_default();
            simd::add_scaled(&mut sums, 1.0, means);
            visit(&sums);
        });
    }
}

struct Prunings<'a> {
    parts: [Box<dyn Pruning<'a> + 'a>; 2],
    columns: Vec<usize>,
}

impl<'a> Pruning<'a> for Prunings<'a> {
    fn load(&mut self, draw: &'a Draw, kept: &[bool]) {
        self.parts.iter_mut().for_each(|part| part.load(draw, kept));
        self.columns = [self.parts[0].columns(), self.parts[1].columns()].concat();
        self.columns.sort_unstable();
        self.columns.dedup();
    }

    fn columns(&self) -> &[usize] {
        &self.columns
    }

    fn restore(&mut self, column: usize) {
        self.parts.iter_mut().for_each(|part| part.restore(column));
    }

    fn values(&mut self, without: Option<usize>) -> &mut [f64] {
        let [hard, smooth] = self.parts.each_mut().map(|part| part.values(without));
        simd::add_scaled(hard, 1.0, smooth);
        hard
    }
}
