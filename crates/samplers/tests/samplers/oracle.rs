//! Posteriors of small forests by importance sampling.
//!
//! The oracle draws from the prior as the manual states it, on raw values, and weights the draws by
//! their likelihood. It shares no code with the model or the samplers.

use crate::{Known, Run, check_all, mixtures};
use arboleda_model::{Bart, Categories, Column, Data, Draw, Model, TreeKind};
use arboleda_samplers::Sampling;
use ndarray::{Axis, concatenate};
use rand::seq::IndexedRandom;
use rand::{RngExt, SeedableRng};
use rand_distr::{Gamma, StandardNormal};
use rand_xoshiro::Xoshiro256PlusPlus as Random;

const PRIOR_DRAWS: usize = 1_000_000;
pub const ROWS: usize = 8;
const BETA: f64 = 1.0;
/// The variance of the sum of the trees in any row.
const VARIANCE: f64 = 0.5;
/// That of learned leaf scales.
const SPREAD: f64 = 0.4;
pub const MISSING: u8 = 7;

/// Values are 0, 1, 2, ... or `MISSING`. A number is the square of its value, so that ranks differ from it.
#[derive(Clone, Copy)]
pub enum Predictor {
    Ordered([u8; ROWS]),
    Category([u8; ROWS]),
}

impl Predictor {
    fn values(self) -> [u8; ROWS] {
        let (Self::Ordered(values) | Self::Category(values)) = self;
        values
    }

    fn column(self, repeats: usize) -> Column {
        let values = self.values().map(|value| (value != MISSING).then_some(value));
        match self {
            Self::Ordered(_) => values
                .map(|value| value.map_or(f64::NAN, |value| f64::from(value * value)))
                .repeat(repeats)
                .into(),
            Self::Category(_) => {
                let levels = (0..=values.iter().flatten().copied().max().unwrap())
                    .map(|level| level.to_string());
                Categories {
                    levels: levels.collect(),
                    codes: values.map(|value| value.map(u32::from)).repeat(repeats),
                }
                .into()
            }
        }
    }

    /// Draws a gate, and returns the share of each row that it sends right.
    fn gate(self, rng: &mut Random) -> [f64; ROWS] {
        let values = self.values();
        let (last, has_missing) = (
            values.into_iter().filter(|&value| value != MISSING).max().unwrap(),
            values.contains(&MISSING),
        );
        let missing = f64::from(rng.random::<bool>());
        if let Self::Category(_) = self {
            let levels: u8 = rng.random();
            let shares = values.map(|value| f64::from(levels >> value & 1));
            return if shares == [shares[0]; ROWS] { self.gate(rng) } else { shares };
        }
        if last == 0 || (has_missing && rng.random_bool(0.25)) {
            return values.map(|value| f64::from(value != MISSING));
        }
        let (by_rank, cut, half_width) =
            (rng.random(), rng.random::<f64>(), rng.random_range(0.001..1.5f64.sqrt()).powi(2));
        values.map(|value| {
            let (v, top) = (f64::from(value), f64::from(last));
            let position = match value {
                MISSING => return missing,
                0 => 0.0,
                _ if value == last => 1.0,
                // The cuts on either side of v² are at v² - v + ½ and at v² + v + ½.
                _ if by_rank => (v - 0.5 + (v - 0.5) / (2.0 * v)) / top,
                _ => (v / top).powi(2),
            };
            let t = ((position - cut) / (2.0 * half_width) + 0.5).clamp(0.0, 1.0);
            t * t * (3.0 - 2.0 * t)
        })
    }

    /// The rules at a node that the values in the bit set `reach` can reach, each as the values
    /// other than `MISSING` that go left. No values stands for "missing or not".
    fn rules(self, reach: u8) -> Vec<u8> {
        let present = reach & !(1 << MISSING);
        let is_subset = |&left: &u8| left & !present == 0 && left != present;
        let is_allowed = |left: &u8| {
            matches!(self, Self::Category(_)) || (present ^ left).trailing_zeros() > left.ilog2()
        };
        let missing_or_not = (present != 0 && present != reach).then_some(0);
        (1..present).filter(is_subset).filter(is_allowed).chain(missing_or_not).collect()
    }
}

struct PriorDraw {
    /// Output by output.
    f: Vec<f64>,
    splits: [f64; 2],
    /// Part by part, the logarithms of `beta`, the concentration and the leaf scales, if they are learned.
    learned: Vec<f64>,
    /// That of one output, given the shapes of the trees.
    covariance: [[f64; ROWS]; ROWS],
}

impl PriorDraw {
    /// Makes it a draw given a normal observation of `row` too (Matheron's rule), and returns the
    /// log density of that observation. `means` follows the mean of `f` given the trees' shapes.
    fn observe(
        &mut self,
        row: usize,
        [y, sd]: [f64; 2],
        means: &mut [f64],
        rng: &mut Random,
    ) -> f64 {
        let shared = self.covariance[row];
        let variance = shared[row].max(0.0) + sd * sd;
        let (surprise, miss) = (y - means[row], y - self.f[row] - sd * normal(rng));
        for (i, gain) in shared.map(|shared| shared / variance).into_iter().enumerate() {
            means[i] += gain * surprise;
            self.f[i] += gain * miss;
            (0..ROWS).for_each(|j| self.covariance[i][j] -= gain * shared[j]);
        }
        -0.5 * (surprise * surprise / variance + variance.ln())
    }
}

/// The prior of the trees of one kind, given all that it learns.
struct Part {
    beta: f64,
    /// In proportion to the split probabilities.
    weights: [f64; 2],
    leaf_sd: Vec<f64>,
}

impl Part {
    fn splits(&self, depth: f64, rng: &mut Random) -> bool {
        rng.random_bool(0.95 * (1.0 + depth).powf(-self.beta))
    }
}

fn log_normal_within(median: f64, sd: f64, [low, high]: [f64; 2], rng: &mut Random) -> f64 {
    let draws = std::iter::repeat_with(|| median * (sd * normal(rng)).exp());
    draws.into_iter().find(|value| (low..high).contains(value)).unwrap()
}

pub struct Prior {
    predictors: [Predictor; 2],
    /// By predictor and reach.
    rules: [Vec<Vec<u8>>; 2],
    outputs: usize,
    trees: usize,
    smooth: usize,
    is_learned: bool,
    split_prior: f64,
    /// How often the model's rows repeat those of the predictors.
    repeats: usize,
}

impl Prior {
    pub fn new(predictors: [Predictor; 2], outputs: usize) -> Self {
        let rules =
            predictors.map(|predictor| (0..=255).map(|reach| predictor.rules(reach)).collect());
        Self {
            predictors,
            rules,
            outputs,
            trees: 2,
            smooth: 0,
            is_learned: false,
            split_prior: 1.0,
            repeats: 1,
        }
    }

    /// More trees than a block holds, so that the choice of the block matters. Split probabilities
    /// that hardly vary keep the chains short.
    pub fn of_many_trees() -> Self {
        Self { trees: 14, split_prior: 100.0, ..Self::new(GRID, 1) }
    }

    pub fn repeated(self, repeats: usize) -> Self {
        Self { repeats, ..self }
    }

    /// With these numbers of hard and of smooth trees.
    pub fn sized(self, trees: usize, smooth: usize) -> Self {
        Self { trees, smooth, ..self }
    }

    /// With `beta`, the concentration and the leaf scales learned.
    pub fn learned(self) -> Self {
        Self { is_learned: true, ..self }
    }

    fn leaf_sd(&self) -> f64 {
        (VARIANCE / (self.trees + self.smooth) as f64).sqrt()
    }

    fn part(&self, kind: TreeKind, learned: &mut Vec<f64>, rng: &mut Random) -> Part {
        let (mut beta, mut weight, mut leaf_sd) =
            (BETA, self.split_prior, vec![self.leaf_sd(); self.outputs]);
        if self.is_learned {
            let (trees, median, least, cutoff) = match kind {
                TreeKind::Hard => (self.trees, 2.0, 1.5, 5f64),
                TreeKind::Smooth => (self.smooth, 2.5, 1.8, 15f64),
            };
            beta = log_normal_within(median, 0.3, [least, 4.0], rng);
            weight = 0.5 * log_normal_within(16.0, 0.8, [0.25, 1000.0], rng);
            leaf_sd.fill_with(|| {
                SPREAD / (trees as f64).sqrt() * (cutoff.atan() * rng.random::<f64>()).tan()
            });
            learned.extend([beta, 2.0 * weight].iter().chain(&leaf_sd).map(|value| value.ln()));
        }
        Part {
            beta,
            weights: [(); 2].map(|()| rng.sample(Gamma::new(weight, 1.0).unwrap())),
            leaf_sd,
        }
    }

    /// Adds to `f` a normal value in each output, times this `term` of each row.
    fn add_term(term: [f64; ROWS], part: &Part, draw: &mut PriorDraw, rng: &mut Random) {
        for (f, leaf_sd) in draw.f.chunks_mut(ROWS).zip(&part.leaf_sd) {
            let value = leaf_sd * normal(rng);
            f.iter_mut().zip(term).for_each(|(f, term)| *f += value * term);
        }
        for (shared, own) in draw.covariance.iter_mut().zip(term) {
            let scale = own * part.leaf_sd[0].powi(2);
            shared.iter_mut().zip(term).for_each(|(shared, other)| *shared += scale * other);
        }
    }

    /// Adds the steps of a smooth subtree, which this share of each row reaches.
    fn grow_smooth(
        &self,
        reach: [f64; ROWS],
        depth: f64,
        part: &Part,
        draw: &mut PriorDraw,
        rng: &mut Random,
    ) {
        if part.splits(depth, rng) {
            let column =
                usize::from(rng.random_bool(part.weights[1] / (part.weights[0] + part.weights[1])));
            let right = self.predictors[column].gate(rng);
            let times =
                |factor: fn(f64) -> f64| std::array::from_fn(|row| reach[row] * factor(right[row]));
            draw.splits[column] += 1.0;
            Self::add_term(times(|right| 2.0 * right - 1.0), part, draw, rng);
            self.grow_smooth(times(|right| 1.0 - right), depth + 1.0, part, draw, rng);
            self.grow_smooth(times(|right| right), depth + 1.0, part, draw, rng);
        }
    }

    fn draw(&self, rng: &mut Random) -> PriorDraw {
        let mut draw = PriorDraw {
            f: vec![0.0; self.outputs * ROWS],
            splits: [0.0; 2],
            learned: Vec::new(),
            covariance: [[0.0; ROWS]; ROWS],
        };
        let reach = self
            .predictors
            .map(|predictor| predictor.values().iter().fold(0, |set, value| set | 1 << value));
        if self.trees > 0 {
            let part = self.part(TreeKind::Hard, &mut draw.learned, rng);
            (0..self.trees).for_each(|_| self.grow(reach, 0.0, &part, &mut draw, rng));
        }
        if self.smooth > 0 {
            let part = self.part(TreeKind::Smooth, &mut draw.learned, rng);
            for _ in 0..self.smooth {
                Self::add_term([1.0; ROWS], &part, &mut draw, rng);
                self.grow_smooth([1.0; ROWS], 0.0, &part, &mut draw, rng);
            }
        }
        draw
    }

    fn grow(
        &self,
        reach: [u8; 2],
        depth: f64,
        part: &Part,
        draw: &mut PriorDraw,
        rng: &mut Random,
    ) {
        let rules = [0, 1].map(|column| &self.rules[column][usize::from(reach[column])]);
        let [first, second] =
            [0, 1].map(|column| if rules[column].is_empty() { 0.0 } else { part.weights[column] });
        if first + second > 0.0 && part.splits(depth, rng) {
            let column = usize::from(rng.random_bool(second / (first + second)));
            let left = match *rules[column].choose(rng).unwrap() {
                0 => 1 << MISSING,
                values => values | u8::from(rng.random::<bool>()) << MISSING,
            };
            draw.splits[column] += 1.0;
            for side in [left, !left] {
                let mut reach = reach;
                reach[column] &= side;
                self.grow(reach, depth + 1.0, part, draw, rng);
            }
            return;
        }
        let arrives = |&row: &usize| {
            (0..2).all(|column| reach[column] >> self.predictors[column].values()[row] & 1 == 1)
        };
        for (f, leaf_sd) in draw.f.chunks_mut(ROWS).zip(&part.leaf_sd) {
            let leaf = leaf_sd * normal(rng);
            (0..ROWS).filter(arrives).for_each(|row| f[row] += leaf);
        }
        for row in (0..ROWS).filter(arrives) {
            let shared = &mut draw.covariance[row];
            (0..ROWS).filter(arrives).for_each(|other| shared[other] += part.leaf_sd[0].powi(2));
        }
    }

    /// The posterior of `f`, the splits, what is learned, and the parameters that `likelihood` draws and returns
    /// with the log likelihood.
    pub fn posterior(
        &self,
        likelihood: impl Fn(&[f64], &mut Random) -> (f64, Vec<f64>),
    ) -> Vec<Known> {
        self.weighted(PRIOR_DRAWS, |draw, rng| likelihood(&draw.f, rng))
    }

    /// The posterior of `f` and the splits, given a normal observation of each row with its
    /// standard deviation, times a further likelihood. The leaves are integrated out of the first,
    /// so the observations may be of any precision.
    pub fn posterior_near(
        &self,
        observations: [[f64; 2]; ROWS],
        further: impl Fn(&[f64]) -> f64,
    ) -> Vec<Known> {
        self.weighted(PRIOR_DRAWS / 10, |draw, rng| {
            let mut means = [0.0; ROWS];
            let observe = |row| draw.observe(row, observations[row], &mut means, rng);
            ((0..ROWS).map(observe).sum::<f64>() + further(&draw.f), Vec::new())
        })
    }

    fn weighted(
        &self,
        draws: usize,
        weigh: impl Fn(&mut PriorDraw, &mut Random) -> (f64, Vec<f64>),
    ) -> Vec<Known> {
        let (mut rng, mut sums) = (Random::seed_from_u64(2), Vec::new());
        for _ in 0..draws {
            let mut draw = self.draw(&mut rng);
            let (ln_weight, parameters) = weigh(&mut draw, &mut rng);
            let (weight, values) =
                (ln_weight.exp(), [&draw.f[..], &draw.splits, &draw.learned, &parameters].concat());
            sums.resize(values.len(), [[0.0; 3]; 2]);
            for (sums, value) in sums.iter_mut().zip(values) {
                for (sums, weight) in sums.iter_mut().zip([weight, weight * weight]) {
                    *sums = [
                        sums[0] + weight,
                        sums[1] + weight * value,
                        sums[2] + weight * value * value,
                    ];
                }
            }
        }
        let summarize = |[plain, squared]: [[f64; 3]; 2]| {
            let mean = plain[1] / plain[0];
            let mean_error =
                (squared[2] - 2.0 * mean * squared[1] + mean * mean * squared[0]).sqrt() / plain[0];
            Known { mean, sd: (plain[2] / plain[0] - mean * mean).sqrt(), mean_error }
        };
        sums.into_iter().map(summarize).collect()
    }

    pub fn model(&self, observe: impl for<'m> Fn(&'m Model, arboleda_model::Expr<'m>)) -> Model {
        let x = Data::new()
            .with("a", self.predictors[0].column(self.repeats))
            .with("b", self.predictors[1].column(self.repeats));
        let bart = Bart::new(&x).trees(self.trees).smooth(self.smooth).center(0.0);
        let bart = match self.is_learned {
            true => bart.learned_beta().learned_split_prior().spread(SPREAD),
            false => bart.beta(BETA).split_prior(self.split_prior).leaf_sd(self.leaf_sd()),
        };
        let model = Model::new();
        observe(
            &model,
            model
                .bart("f", if self.outputs > 1 { bart.shape(self.outputs) } else { bart })
                .unwrap(),
        );
        model
    }
}

pub fn normal(rng: &mut Random) -> f64 {
    rng.sample(StandardNormal)
}

/// As in [`PriorDraw::learned`].
fn learned(draw: &Draw) -> Vec<f64> {
    let parts =
        [TreeKind::Hard, TreeKind::Smooth].map(|kind| draw.forests[0].hyperparameters(kind));
    let parts = parts.into_iter().flatten().filter(|part| part.beta.is_some());
    let values =
        parts.flat_map(|part| part.beta.iter().chain(&part.concentration).chain(&part.leaf_sd));
    values.map(|value| value.ln()).collect()
}

pub fn agrees(model: &Model, parameters: &[&str], known: &[Known]) {
    agrees_under(mixtures(), model, parameters, known);
}

pub fn agrees_under(
    mixtures: impl IntoIterator<Item = (&'static str, Sampling)>,
    model: &Model,
    parameters: &[&str],
    known: &[Known],
) {
    for (mixture, settings) in crate::tried(mixtures) {
        let run = Run::new(model, settings);
        let others = [run.splits(), run.map(learned)].into_iter();
        let mut parts: Vec<_> =
            others.chain(parameters.iter().map(|name| run.values(name))).collect();
        // Rows past these only repeat them.
        let entries = known.len() - parts.iter().map(|part| part.dim().2).sum::<usize>();
        parts.insert(0, run.values("f").slice_axis_move(Axis(2), (..entries).into()));
        let views: Vec<_> = parts.iter().map(|part| part.view()).collect();
        check_all(mixture, known, &concatenate(Axis(2), &views).unwrap());
    }
}

pub const GRID: [Predictor; 2] =
    [Predictor::Ordered([0, 0, 1, 1, 2, 2, 3, 3]), Predictor::Ordered([0, 1, 0, 1, 0, 1, 0, 1])];

pub fn ln_poisson(counts: [f64; ROWS], log_mean: impl Fn(usize) -> f64) -> f64 {
    (0..ROWS).map(|row| counts[row] * log_mean(row) - log_mean(row).exp()).sum()
}

/// The log likelihood of `classes` under the softmax of `f`, which goes class by class.
pub fn ln_softmax(f: &[f64], classes: [usize; ROWS]) -> f64 {
    let total = |row: usize| f[row..].iter().step_by(ROWS).map(|f| f.exp()).sum::<f64>();
    (0..ROWS).map(|row| f[classes[row] * ROWS + row] - total(row).ln()).sum()
}
