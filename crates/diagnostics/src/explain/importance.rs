//! Which predictors matter, and how many of them are enough.

use arboleda_model::Draw;
use arboleda_simd as simd;
use rayon::prelude::*;

use super::Explainer;
use super::forest::Pruning;
use super::outputs::{TreeOutput, centre};
use crate::{Band, Error};

/// The backward search looks at no more rows, which is plenty to put predictors in order.
const SEARCH_ROWS: usize = 2048;
/// A submodel whose variance is below this share of the full model's is a constant and rounding error.
const CONSTANT: f64 = 1e-20;

/// How [`Explainer::importance`] orders the predictors.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
#[non_exhaustive]
pub enum Order {
    /// By their share of the splits.
    #[default]
    Count,
    /// By dropping, one at a time, the predictor whose loss costs least on up to 2,048 random rows.
    Backward,
}

/// How often the trees of one output split on each predictor.
#[derive(Clone, Debug, PartialEq)]
pub struct Inclusion {
    /// The BART variable, as `name[label]` if it has several outputs.
    pub output: String,
    /// Each predictor and its share of a draw's splits, largest first.
    pub shares: Vec<(String, Band)>,
    /// That of the intervals.
    pub probability: f64,
}

/// How closely submodels with the best 1, 2, ... predictors follow one output of the full model.
#[derive(Clone, Debug, PartialEq)]
pub struct Importance {
    /// The BART variable, as `name[label]` if it has several outputs.
    pub output: String,
    /// The predictors, best first.
    pub steps: Vec<ImportanceStep>,
    /// The r² of the full model against itself at another draw, which no submodel need beat.
    pub reference: Band,
    /// That of the intervals.
    pub probability: f64,
}

/// One predictor in an [`Importance`].
#[derive(Clone, Debug, PartialEq)]
pub struct ImportanceStep {
    /// Its name.
    pub column: String,
    /// The squared correlation of the full model with the submodel of this predictor and all before it.
    pub r2: Band,
    /// Its share of a draw's splits.
    pub inclusion: Band,
}

impl Importance {
    /// The leading steps, up to the first whose mean r² reaches the interval of the reference.
    pub fn sufficient(&self) -> &[ImportanceStep] {
        let reaches = |step: &ImportanceStep| step.r2.mean >= self.reference.lower;
        let last = self.steps.iter().position(reaches);
        &self.steps[..last.map_or(self.steps.len(), |last| last + 1)]
    }
}

impl Explainer<'_> {
    /// The inclusion frequencies (Chipman, George and McCulloch 2010) for each output of each BART variable.
    pub fn inclusion(&self) -> Result<Vec<Inclusion>, Error> {
        let draws = self.thinned(1)?;
        self.for_tree_outputs(|output| {
            let shares = split_shares(output, &draws);
            let named = |column: usize| (output.predictors[column].to_owned(), shares[column]);
            Ok(Inclusion {
                output: output.name.clone(),
                shares: by_share(&shares).into_iter().map(named).collect(),
                probability: self.probability,
            })
        })
    }

    /// The curve that tells how many predictors are enough, for each output of each BART variable,
    /// on the link scale.
    ///
    /// A submodel prunes the fitted trees; nothing is refitted. Each draw's submodel is compared
    /// with the full model half the draws further on, so that the two share no noise.
    pub fn importance(&self, order: Order) -> Result<Vec<Importance>, Error> {
        self.for_tree_outputs(|output| {
            let shares = split_shares(output, &self.thinned(1)?);
            let mut columns = by_share(&shares);
            if order == Order::Backward {
                let sample = output.on_sample(SEARCH_ROWS);
                let output = sample.as_ref().unwrap_or(output);
                // The search prunes each draw once for each predictor.
                let draws = self.thinned(output.rows.saturating_mul(columns.len()))?;
                columns = backward(output, &draws, columns);
            }
            let curve = curve(output, &self.thinned(output.rows)?, &columns);
            let step = |(&column, &r2): (&usize, &Band)| ImportanceStep {
                column: output.predictors[column].into(),
                r2,
                inclusion: shares[column],
            };
            Ok(Importance {
                output: output.name.clone(),
                steps: columns.iter().zip(&curve).map(step).collect(),
                reference: curve[curve.len() - 1],
                probability: self.probability,
            })
        })
    }
}

/// Each column's share of the splits, over the draws that have any.
fn split_shares(output: &TreeOutput<'_>, draws: &[&Draw]) -> Vec<Band> {
    let mut draws = output.forest.split_shares(draws, output.place);
    draws.retain(|shares| shares.iter().any(|&share| share > 0.0));
    let share = |column: usize| {
        let shares = draws.iter().map(|shares| shares[column]);
        Band::of(if draws.is_empty() { vec![0.0] } else { shares.collect() }, output.probability)
    };
    (0..output.predictors.len()).into_par_iter().map(share).collect()
}

fn by_share(shares: &[Band]) -> Vec<usize> {
    let mut columns: Vec<usize> = (0..shares.len()).collect();
    columns.sort_by(|&a, &b| shares[b].mean.total_cmp(&shares[a].mean));
    columns
}

/// One draw's trees pruned to some columns, beside the full model at another draw.
struct Submodel<'a> {
    output: &'a TreeOutput<'a>,
    pruning: Box<dyn Pruning<'a> + 'a>,
    /// The full model, centred, and the sum of its squares.
    full: Vec<f64>,
    full_squares: f64,
}

impl<'a> Submodel<'a> {
    fn new(output: &'a TreeOutput<'a>) -> Self {
        let pruning = output.forest.pruning(output.place);
        Self { output, pruning, full: Vec::new(), full_squares: 0.0 }
    }

    /// Prunes draw `index`. The full model is that half the draws on: of another chain, as a rule.
    fn load(&mut self, draws: &[&'a Draw], index: usize, kept: &[bool]) {
        let other = draws[(index + draws.len() / 2) % draws.len()];
        self.output.forest.values(other, self.output.place, &mut self.full);
        self.full_squares = centre(&mut self.full);
        self.pruning.load(draws[index], kept);
    }

    /// The squared correlation with the full model, perhaps `without` a kept column. A constant has none.
    fn r2(&mut self, without: Option<usize>) -> f64 {
        let values = self.pruning.values(without);
        let squares = centre(values);
        if self.full_squares == 0.0 || squares <= CONSTANT * self.full_squares {
            return 0.0;
        }
        let product = simd::dot(values, &self.full);
        (product / squares * (product / self.full_squares)).min(1.0)
    }
}

/// The r² of the submodels with the first 1, 2, ... of `columns`.
fn curve(output: &TreeOutput<'_>, draws: &[&Draw], columns: &[usize]) -> Vec<Band> {
    let mut ranks = vec![0; columns.len()];
    (0..).zip(columns).for_each(|(rank, &column)| ranks[column] = rank);
    let (none, start) = (vec![false; columns.len()], || Submodel::new(output));
    // A draw's r² changes only at the steps whose column it splits on.
    let changes = (0..draws.len()).into_par_iter().map_init(start, |submodel, index| {
        submodel.load(draws, index, &none);
        let mut steps: Vec<usize> =
            submodel.pruning.columns().iter().map(|&column| ranks[column]).collect();
        steps.sort_unstable();
        let restore = |step: usize| {
            submodel.pruning.restore(columns[step]);
            (step, submodel.r2(None))
        };
        steps.into_iter().map(restore).collect()
    });
    let changes: Vec<Vec<(usize, f64)>> = changes.collect();
    let at = |step: usize| {
        let r2 = |changes: &Vec<(usize, f64)>| {
            let made = changes.partition_point(|&(at, _)| at <= step);
            changes[..made].last().map_or(0.0, |&(_, r2)| r2)
        };
        Band::of(changes.iter().map(r2).collect(), output.probability)
    };
    (0..columns.len()).into_par_iter().map(at).collect()
}

/// Reorders `columns` by backward elimination. Of equally useless ones, the later is dropped first.
fn backward(output: &TreeOutput<'_>, draws: &[&Draw], mut columns: Vec<usize>) -> Vec<usize> {
    let mut kept = vec![true; columns.len()];
    // For each draw, the r² that it would lose with each kept column that it splits on.
    let mut losses: Vec<Vec<(usize, f64)>> = vec![Vec::new(); draws.len()];
    for remaining in (2..=columns.len()).rev() {
        let last_dropped = columns.get(remaining).copied();
        let is_stale = |losses: &[(usize, f64)]| {
            last_dropped.is_none_or(|dropped| losses.iter().any(|&(column, _)| column == dropped))
        };
        let stale = losses.par_iter_mut().enumerate().filter(|(_, losses)| is_stale(losses));
        let start = || Submodel::new(output);
        stale.for_each_init(start, |submodel, (index, losses)| {
            submodel.load(draws, index, &kept);
            let (r2, used) = (submodel.r2(None), submodel.pruning.columns().to_vec());
            let candidates = used.into_iter().filter(|&column| kept[column]);
            *losses = candidates.map(|column| (column, r2 - submodel.r2(Some(column)))).collect();
        });
        let mut totals = vec![0.0; columns.len()];
        losses.iter().flatten().for_each(|&(column, loss)| totals[column] += loss);
        let by_loss = |&a: &usize, &b: &usize| totals[columns[a]].total_cmp(&totals[columns[b]]);
        let cheapest = (0..remaining).rev().min_by(by_loss).unwrap_or_default();
        kept[columns[cheapest]] = false;
        columns[cheapest..remaining].rotate_left(1);
    }
    columns
}
