//! Categories, missing values, linear terms and awkward likelihoods, against importance sampling.
//!
//! The oracle draws from the prior as the manual states it, on raw values, and weights the draws by
//! their likelihood. It shares no code with the model or the samplers.

use crate::{Known, Run, check_all, mixtures};
use arboleda_model::families::{Categorical, HalfNormal, Laplace, Normal, Poisson};
use arboleda_model::{Bart, Categories, Column, Data, Model};
use arboleda_samplers::Sampling;
use ndarray::{Axis, concatenate};
use rand::seq::IndexedRandom;
use rand::{RngExt, SeedableRng};
use rand_distr::{Gamma, StandardNormal};
use rand_xoshiro::Xoshiro256PlusPlus as Random;

const PRIOR_DRAWS: usize = 1_000_000;
const ROWS: usize = 8;
const BETA: f64 = 1.0;
/// The variance of the sum of the trees in any row.
const VARIANCE: f64 = 0.5;
const MISSING: u8 = 7;

/// Values are 0, 1, 2, ... or `MISSING`.
#[derive(Clone, Copy)]
enum Predictor {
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
            Self::Ordered(_) => {
                values.map(|value| value.map_or(f64::NAN, f64::from)).repeat(repeats).into()
            }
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

struct Prior {
    predictors: [Predictor; 2],
    /// By predictor and reach.
    rules: [Vec<Vec<u8>>; 2],
    outputs: usize,
    trees: usize,
    split_prior: f64,
    /// How often the model's rows repeat those of the predictors.
    repeats: usize,
}

impl Prior {
    fn new(predictors: [Predictor; 2], outputs: usize) -> Self {
        let rules =
            predictors.map(|predictor| (0..=255).map(|reach| predictor.rules(reach)).collect());
        Self { predictors, rules, outputs, trees: 2, split_prior: 1.0, repeats: 1 }
    }

    /// More trees than a block holds, so that the choice of the block matters. Split probabilities
    /// that hardly vary keep the chains short.
    fn of_many_trees() -> Self {
        Self { trees: 14, split_prior: 100.0, ..Self::new(GRID, 1) }
    }

    fn leaf_sd(&self) -> f64 {
        (VARIANCE / self.trees as f64).sqrt()
    }

    fn draw(&self, rng: &mut Random) -> PriorDraw {
        let mut draw = PriorDraw {
            f: vec![0.0; self.outputs * ROWS],
            splits: [0.0; 2],
            covariance: [[0.0; ROWS]; ROWS],
        };
        let weights = [(); 2].map(|()| rng.sample(Gamma::new(self.split_prior, 1.0).unwrap()));
        let reach = self
            .predictors
            .map(|predictor| predictor.values().iter().fold(0, |set, value| set | 1 << value));
        (0..self.trees).for_each(|_| self.grow(reach, 0.0, weights, &mut draw, rng));
        draw
    }

    fn grow(
        &self,
        reach: [u8; 2],
        depth: f64,
        weights: [f64; 2],
        draw: &mut PriorDraw,
        rng: &mut Random,
    ) {
        let rules = [0, 1].map(|column| &self.rules[column][usize::from(reach[column])]);
        let [first, second] =
            [0, 1].map(|column| if rules[column].is_empty() { 0.0 } else { weights[column] });
        if first + second > 0.0 && rng.random_bool(0.95 * (1.0 + depth).powf(-BETA)) {
            let column = usize::from(rng.random_bool(second / (first + second)));
            let left = match *rules[column].choose(rng).unwrap() {
                0 => 1 << MISSING,
                values => values | u8::from(rng.random::<bool>()) << MISSING,
            };
            draw.splits[column] += 1.0;
            for side in [left, !left] {
                let mut reach = reach;
                reach[column] &= side;
                self.grow(reach, depth + 1.0, weights, draw, rng);
            }
            return;
        }
        let arrives = |&row: &usize| {
            (0..2).all(|column| reach[column] >> self.predictors[column].values()[row] & 1 == 1)
        };
        for f in draw.f.chunks_mut(ROWS) {
            let leaf = self.leaf_sd() * normal(rng);
            (0..ROWS).filter(arrives).for_each(|row| f[row] += leaf);
        }
        for row in (0..ROWS).filter(arrives) {
            let shared = &mut draw.covariance[row];
            (0..ROWS)
                .filter(arrives)
                .for_each(|other| shared[other] += VARIANCE / self.trees as f64);
        }
    }

    /// The posterior of `f`, the splits, and the parameters that `likelihood` draws and returns
    /// with the log likelihood.
    fn posterior(&self, likelihood: impl Fn(&[f64], &mut Random) -> (f64, Vec<f64>)) -> Vec<Known> {
        self.weighted(PRIOR_DRAWS, |draw, rng| likelihood(&draw.f, rng))
    }

    /// The posterior of `f` and the splits, given a normal observation of each row with its
    /// standard deviation, times a further likelihood. The leaves are integrated out of the first,
    /// so the observations may be of any precision.
    fn posterior_near(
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
                (ln_weight.exp(), [&draw.f[..], &draw.splits, &parameters].concat());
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

    fn model(&self, observe: impl for<'m> Fn(&'m Model, arboleda_model::Expr<'m>)) -> Model {
        let x = Data::new()
            .with("a", self.predictors[0].column(self.repeats))
            .with("b", self.predictors[1].column(self.repeats));
        let bart = Bart::new(&x)
            .trees(self.trees)
            .beta(BETA)
            .leaf_sd(self.leaf_sd())
            .center(0.0)
            .split_prior(self.split_prior);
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

fn normal(rng: &mut Random) -> f64 {
    rng.sample(StandardNormal)
}

fn agrees(model: &Model, parameters: &[&str], known: &[Known]) {
    agrees_under(mixtures(), model, parameters, known);
}

fn agrees_under(
    mixtures: impl IntoIterator<Item = (&'static str, Sampling)>,
    model: &Model,
    parameters: &[&str],
    known: &[Known],
) {
    for (mixture, settings) in mixtures {
        let run = Run::new(model, settings);
        // Rows past these only repeat them.
        let entries =
            known.len() - 2 - parameters.iter().map(|name| run.values(name).dim().2).sum::<usize>();
        let f = run.values("f").slice_axis_move(Axis(2), (..entries).into());
        let parts: Vec<_> = [f, run.splits()]
            .into_iter()
            .chain(parameters.iter().map(|name| run.values(name)))
            .collect();
        let views: Vec<_> = parts.iter().map(|part| part.view()).collect();
        check_all(mixture, known, &concatenate(Axis(2), &views).unwrap());
    }
}

const COUNTS: [f64; ROWS] = [0.0, 4.0, 1.0, 0.0, 5.0, 1.0, 3.0, 0.0];
const GRID: [Predictor; 2] =
    [Predictor::Ordered([0, 0, 1, 1, 2, 2, 3, 3]), Predictor::Ordered([0, 1, 0, 1, 0, 1, 0, 1])];

fn poisson(log_mean: impl Fn(usize) -> f64) -> f64 {
    (0..ROWS).map(|row| COUNTS[row] * log_mean(row) - log_mean(row).exp()).sum()
}

fn counts_agree(predictors: [Predictor; 2]) {
    let prior = Prior::new(predictors, 1);
    let model = prior.model(|model, f| model.observe("y", Poisson::new(f.exp()), COUNTS).unwrap());
    agrees(&model, &[], &prior.posterior(|f, _| (poisson(|row| f[row]), Vec::new())));
}

#[test]
fn a_category() {
    counts_agree([Predictor::Category([0, 1, 2, 0, 3, 2, 1, 2]), GRID[1]]);
}

#[test]
fn missing_numbers() {
    counts_agree([
        Predictor::Ordered([0, MISSING, 1, 1, MISSING, 2, 2, 0]),
        Predictor::Ordered([0, 0, 0, MISSING, 0, 0, 0, MISSING]),
    ]);
}

#[test]
fn missing_levels() {
    counts_agree([Predictor::Category([0, MISSING, 1, 2, MISSING, 2, 1, 0]), GRID[0]]);
}

#[test]
fn group_effects_and_a_slope() {
    const GROUPS: [usize; ROWS] = [0, 1, 2, 0, 1, 2, 2, 0];
    const DOSES: [f64; ROWS] = [-1.0, 0.5, 0.0, -0.5, 2.0, 0.0, 1.0, 0.5];
    let prior = Prior::new(GRID, 1);
    let model = prior.model(|model, f| {
        let (groups, doses) = (
            model.groups("group", Categories::from_labels(GROUPS)).unwrap(),
            model.data("dose", DOSES).unwrap(),
        );
        let sd = model.random("sd", HalfNormal::new(0.5)).unwrap();
        let effects = model.random("effects", Normal::new(0.0, 1.0).over(groups.dim())).unwrap();
        let slope = model.random("slope", Normal::new(0.2, 0.4)).unwrap();
        model
            .observe(
                "y",
                Poisson::new((f + (sd * effects).at(groups) + slope * doses).exp()),
                COUNTS,
            )
            .unwrap();
    });
    let known = prior.posterior(|f, rng| {
        let (sd, slope) = (0.5 * normal(rng).abs(), 0.2 + 0.4 * normal(rng));
        let effects = [normal(rng), normal(rng), normal(rng)];
        let ln_weight = poisson(|row| f[row] + sd * effects[GROUPS[row]] + slope * DOSES[row]);
        (ln_weight, [&[sd, slope][..], &effects].concat())
    });
    agrees(&model, &["sd", "slope", "effects"], &known);
}

#[test]
fn a_normal_mean_with_centred_group_effects() {
    const GROUPS: [usize; ROWS] = [0, 0, 0, 0, 1, 1, 1, 1];
    let prior = Prior::new(GRID, 1);
    let model = prior.model(|model, f| {
        let groups = model.groups("group", Categories::from_labels(GROUPS)).unwrap();
        let effects = model.random("effects", Normal::new(1.0, 0.7).over(groups.dim())).unwrap();
        model.observe("y", Normal::new(f + effects.at(groups), 1.2), COUNTS).unwrap();
    });
    let known = prior.posterior(|f, rng| {
        let effects = vec![1.0 + 0.7 * normal(rng), 1.0 + 0.7 * normal(rng)];
        let squares =
            (0..ROWS).map(|row| ((COUNTS[row] - f[row] - effects[GROUPS[row]]) / 1.2).powi(2));
        (-0.5 * squares.sum::<f64>(), effects)
    });
    agrees(&model, &["effects"], &known);
}

#[test]
fn two_forests_in_one_sum() {
    let prior = Prior::new(GRID, 1);
    let model = prior.model(|model, f| {
        // Its one tree has nothing to split, so it is a normal constant.
        let constant = Data::new().with("constant", [0.0; ROWS]);
        let g = model.bart("g", Bart::new(&constant).trees(1).leaf_sd(0.8).center(0.3)).unwrap();
        model.deterministic("level", g.sum() / ROWS as f64).unwrap();
        model.observe("y", Poisson::new((f + g).exp()), COUNTS).unwrap();
    });
    let known = prior.posterior(|f, rng| {
        let level = 0.3 + 0.8 * normal(rng);
        (poisson(|row| f[row] + level), vec![level])
    });
    agrees(&model, &["level"], &known);
}

#[test]
fn a_likelihood_without_curvature() {
    const Y: [f64; ROWS] = [-1.0, -0.4, 0.1, -0.6, 4.0, 0.3, 1.1, 0.8];
    let prior = Prior::new(GRID, 1);
    let model = prior.model(|model, f| model.observe("y", Laplace::new(f, 0.6), Y).unwrap());
    let ln_weight = |f: &[f64]| -(0..ROWS).map(|row| (Y[row] - f[row]).abs() / 0.6).sum::<f64>();
    agrees(&model, &[], &prior.posterior(|f, _| (ln_weight(f), Vec::new())));
}

#[test]
fn classes_through_shared_trees() {
    const CLASSES: [usize; ROWS] = [0, 0, 0, 1, 2, 1, 2, 2];
    let prior = Prior::new(GRID, 3);
    let model = prior.model(|model, f| {
        model
            .observe("y", Categorical::new(f.softmax()), CLASSES.map(|class| class as f64))
            .unwrap()
    });
    let ln_share = |f: &[f64], row: usize| {
        f[CLASSES[row] * ROWS + row]
            - (0..3).map(|class| f[class * ROWS + row].exp()).sum::<f64>().ln()
    };
    agrees(
        &model,
        &[],
        &prior.posterior(|f, _| ((0..ROWS).map(|row| ln_share(f, row)).sum(), Vec::new())),
    );
}

/// The default moves give many trees far more work in a draw than the other mixtures do.
fn shorter_mixtures() -> [(&'static str, Sampling); 5] {
    let mut mixtures = mixtures().map(|(name, settings)| (name, settings.draws(12_000)));
    mixtures[0].1 = mixtures[0].1.clone().draws(4000);
    mixtures
}

#[test]
fn more_trees_than_a_block_holds() {
    let prior = Prior::of_many_trees();
    let model = prior.model(|model, f| model.observe("y", Normal::new(f, 0.7), COUNTS).unwrap());
    let known = prior.posterior_near(COUNTS.map(|y| [y, 0.7]), |_| 0.0);
    agrees_under(shorter_mixtures(), &model, &[], &known);
}

/// The rows fill several words of unlike weights, and the curvature changes with the function.
#[test]
fn counts_in_hundreds_of_rows() {
    const REPEATS: usize = 40;
    const MEANS: [f64; ROWS] = [0.4, 0.6, 0.5, 1.0, 2.0, 1.2, 3.0, 2.0];
    let mut rng = Random::seed_from_u64(3);
    let count = |row: usize| rng.sample(rand_distr::Poisson::new(MEANS[row % ROWS]).unwrap());
    let counts: Vec<f64> = (0..ROWS * REPEATS).map(count).collect();
    let prior = Prior { repeats: REPEATS, ..Prior::of_many_trees() };
    let model = prior.model(|model, f| model.observe("y", Poisson::new(f.exp()), &counts).unwrap());

    // A normal likelihood, somewhat wider than the true one, guides the draws and is divided out.
    let totals: [f64; ROWS] = std::array::from_fn(|row| counts[row..].iter().step_by(ROWS).sum());
    let guide = totals.map(|total| [(total / REPEATS as f64).ln(), 1.3 / total.sqrt()]);
    let known = prior.posterior_near(guide, |f| {
        let rest = |((f, total), [y, sd]): ((&f64, f64), [f64; 2])| {
            total * (f - y + 1.0) - REPEATS as f64 * f.exp() + 0.5 * ((f - y) / sd).powi(2)
        };
        f.iter().zip(totals).zip(guide).map(rest).sum()
    });
    agrees_under(shorter_mixtures(), &model, &[], &known);
}

#[test]
fn rows_whose_weights_span_twelve_orders_of_magnitude() {
    const SDS: [f64; ROWS] = [1.0, 1e-6, 0.5, 1e-2, 1.0, 1e-4, 0.3, 1.0];
    const Y: [f64; ROWS] = [-1.0, 0.0, 0.1, -0.6, 2.0, 0.3, 1.1, 0.8];
    let prior = Prior::of_many_trees();
    let model = prior.model(|model, f| {
        model.observe("y", Normal::new(f, model.data("sd", SDS).unwrap()), Y).unwrap()
    });
    let known = prior.posterior_near(std::array::from_fn(|row| [Y[row], SDS[row]]), |_| 0.0);
    // A leaf that holds the heaviest row can move only while another gives way.
    let [default, blocked, ..] = mixtures();
    agrees_under([(default.0, default.1.draws(12_000)), blocked], &model, &[], &known);
}

/// Few distinct weights make the surrogate exact, also where a weight is zero.
#[test]
fn a_forest_times_data_in_a_normal_mean() {
    const TIMES: [f64; ROWS] = [1.0, 0.0, -2.0, 1.0, 0.0, 1.0, -2.0, 1.0];
    let prior = Prior::new(GRID, 1);
    let model = prior.model(|model, f| {
        let mean = 1.0 + model.data("times", TIMES).unwrap() * f;
        let likelihood = Normal::new(mean, 1.2).discounted(vec![(3, 0.5), (7, 0.0)]);
        model.observe("y", likelihood, COUNTS).unwrap();
    });
    let known = prior.posterior(|f, _| {
        let weights = [1.0, 1.0, 1.0, 0.5, 1.0, 1.0, 1.0, 0.0];
        let square =
            |row: usize| weights[row] * ((COUNTS[row] - 1.0 - TIMES[row] * f[row]) / 1.2).powi(2);
        (-0.5 * (0..ROWS).map(square).sum::<f64>(), Vec::new())
    });
    let [default, _, backfitting, ..] = mixtures();
    agrees_under([default.clone(), backfitting], &model, &[], &known);
    let stats = Run::new(&model, default.1.draws(100)).samples.stats.concat();
    assert!(
        stats
            .iter()
            .all(|stats| stats.forests[0].blocked_accepted == stats.forests[0].blocked_proposed)
    );
}
