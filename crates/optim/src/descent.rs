//! The loop that all three methods share: step, record, and decide when to stop.

use ndarray::{ArrayView1, ArrayView2};
use rand::{RngExt, SeedableRng};
use rand_xoshiro::Xoshiro256PlusPlus;

use crate::data::{self, Data};
use crate::problem::Problem;
use crate::settings::Length;
use crate::split::Split;
use crate::step::Stepper;
use crate::{Descent, Error, Fit, Method, Rate, Snapshot, Stop};

const DEFAULT_EPOCHS: usize = 50;
/// Where those epochs would take more rows than this, the default run first tries this many.
const MANY_ROWS: usize = 5_000_000;
const QUICK_EPOCHS: usize = 5;
/// On a small table, 50 epochs are too few mini-batches to converge.
const MIN_MINI_BATCH_STEPS: usize = 20_000;
/// A run with default settings that has not converged is made again, this many times as long.
const LENGTHENING: usize = 4;
/// The operations that a run may take in trying to converge: a few seconds' worth.
const BUDGET: u64 = 10_000_000_000;
/// The operations in a step on one row, or on the factor, besides its arithmetic.
const OVERHEAD: usize = 100;
/// A cost this many times that of the start ends the run at once.
const BLOW_UP: f64 = 1e12;

impl Descent {
    /// Fits `y` to the columns of `x` and an intercept.
    ///
    /// # Errors
    /// If the shapes differ, there are no rows, a value is not finite, a setting is out of range,
    /// the split leaves a side empty, or the rate makes the descent diverge.
    pub fn fit(&self, x: ArrayView2<f64>, y: ArrayView1<f64>) -> Result<Fit, Error> {
        self.check()?;
        data::check(x, y)?;
        let (x, y) = (x.as_standard_layout(), y.as_standard_layout());
        let data = Data {
            x: x.as_slice().expect("a standard layout is contiguous"),
            y: y.as_slice().expect("a standard layout is contiguous"),
            predictors: x.ncols(),
        };
        let mut rng = Xoshiro256PlusPlus::seed_from_u64(self.seed);
        let pose = |split: Split| {
            let problem = Problem::new(data, split.training, &split.validation, self.standardise);
            (problem, split.validation)
        };
        let (mut problem, mut validation_rows) =
            pose(Split::at_random(y.len(), self.validation, &mut rng)?);
        if !problem.is_determined() && !validation_rows.is_empty() {
            let split = Split { training: problem.rows, validation: validation_rows };
            (problem, validation_rows) = pose(split.determining(data, &mut rng)?);
        }

        let mut weights = vec![0.0; data.width() - 1];
        if self.random_start {
            weights.fill_with(|| rng.random_range(-1.0..1.0));
        }
        weights.push(-1.0);

        let mut plan = Plan::new(self, &problem);
        let quick =
            plan.quick().map(|quick| quick.run(weights.clone(), rng.clone())).transpose()?;
        let mut run = match quick.filter(|run| run.converged && plan.is_within_noise(&run.chosen)) {
            Some(run) => run,
            None => plan.run(weights.clone(), rng.clone())?,
        };
        // The default rate falls with the length of the run, so a longer run has to start afresh.
        while !run.converged && plan.steps.saturating_mul(LENGTHENING) <= plan.most_steps {
            plan.steps *= LENGTHENING;
            run = plan.run(weights.clone(), rng.clone())?;
        }
        let Run { history, chosen, stop, converged } = run;
        Ok(Fit {
            converged,
            model: chosen.model,
            training_cost: chosen.training_cost,
            validation_cost: chosen.validation_cost,
            least_squares_cost: problem.least_squares_cost(),
            stop,
            steps: history.last().map_or(0, |last| last.step),
            history,
            validation_rows,
        })
    }
}

/// The settings, with every default worked out for one problem.
struct Plan<'a> {
    problem: &'a Problem<'a>,
    settings: &'a Descent,
    method: Method,
    batch: usize,
    steps: usize,
    /// The length that the run may be given if it does not converge.
    most_steps: usize,
    /// Whether the user left its length and its rate open.
    is_open: bool,
    /// The excess over the least-squares cost at which the run stops.
    tolerance: Option<f64>,
}

struct Run {
    history: Vec<Snapshot>,
    chosen: Snapshot,
    stop: Stop,
    converged: bool,
}

impl<'a> Plan<'a> {
    fn new(settings: &'a Descent, problem: &'a Problem<'a>) -> Self {
        let (rows, width) = (problem.rows.len(), problem.data.width());
        let (method, batch) = match settings.method {
            Method::Stochastic => (Method::Stochastic, 1),
            Method::MiniBatch(size) if size < rows => (settings.method, size),
            _ => (Method::Batch, rows),
        };
        let operations = match method {
            Method::Batch => width * width + OVERHEAD,
            _ => batch * (width + OVERHEAD),
        };
        let affordable = (BUDGET / operations as u64) as usize;
        let steps_in = |epochs: usize| epochs.saturating_mul(rows).div_ceil(batch);
        let mut tolerance = settings.tolerance;
        let steps = match (settings.length, method) {
            (Some(Length::Steps(steps)), _) => steps,
            (Some(Length::Epochs(epochs)), _) => steps_in(epochs),
            (None, Method::Stochastic) => steps_in(DEFAULT_EPOCHS),
            (None, Method::MiniBatch(_)) => {
                steps_in(DEFAULT_EPOCHS).max(MIN_MINI_BATCH_STEPS.min(affordable))
            }
            (None, Method::Batch) => {
                tolerance = tolerance.or(Some(1e-10));
                affordable
            }
        };
        let is_open =
            settings.length.is_none() && settings.rate.is_none() && settings.patience.is_none();
        let most_steps = if is_open { affordable } else { steps };
        Self { problem, settings, method, batch, steps, most_steps, is_open, tolerance }
    }

    /// The short run that is worth trying first, if any.
    fn quick(&self) -> Option<Self> {
        let rows = self.problem.rows.len();
        let is_long = self.method != Method::Batch && DEFAULT_EPOCHS * rows > MANY_ROWS;
        let steps = (QUICK_EPOCHS * rows).div_ceil(self.batch);
        (self.is_open && is_long).then_some(Self { steps, ..*self })
    }

    /// Whether the model is about as near to that of least squares as noise lets this be to the truth.
    fn is_within_noise(&self, at: &Snapshot) -> bool {
        let coefficients = self.problem.data.width() - 1;
        self.problem
            .is_within((2 * coefficients) as f64 / self.problem.rows.len() as f64, at.training_cost)
    }

    fn rate(&self) -> Rate {
        self.settings.rate.clone().unwrap_or_else(|| {
            let safe = self.problem.safe_rate(self.batch);
            match self.method {
                Method::Batch => Rate::constant(safe),
                _ => Rate::annealed(safe, self.problem.least_variance(), self.steps),
            }
        })
    }

    fn has_converged(&self, at: &Snapshot) -> bool {
        let usual = if self.method == Method::Batch { 1e-5 } else { 1e-2 };
        self.problem.is_within(self.settings.tolerance.unwrap_or(usual), at.training_cost)
    }

    fn run(&self, mut weights: Vec<f64>, rng: Xoshiro256PlusPlus) -> Result<Run, Error> {
        let schedule = self.rate();
        let mut stepper = Stepper::new(self.problem, self.method, rng);
        let epoch = self.problem.rows.len().div_ceil(self.batch);
        let mut now = self.problem.snapshot(0, &weights);
        let start_cost = now.training_cost.max(self.problem.variance);
        let mut best = now.clone();
        let mut history = Vec::new();
        let mut next_record = 0;
        let stop = loop {
            let step = now.step;
            if now.validation_cost < best.validation_cost {
                best = now.clone();
            }
            if let Some(stop) = self.reason_to_stop(&now, (step - best.step) / epoch) {
                break stop;
            }
            if step == next_record {
                next_record += if step < 1000 { 1 } else { step / 100 };
                history.push(now);
            }
            let mut pause = next_record.min(self.steps);
            if self.settings.patience.is_some() {
                pause = pause.min((step / epoch + 1) * epoch);
            }
            for step in step..pause {
                let rate = schedule.at(step);
                if !(rate.is_finite() && rate >= 0.0) {
                    return Err(Error::BadRate { step, rate });
                }
                stepper.step(&mut weights, rate);
            }
            now = self.problem.snapshot(pause, &weights);
            if now.training_cost.is_nan() || now.training_cost > BLOW_UP * start_cost {
                return Err(self.diverged(pause));
            }
        };
        // A run may end before a slow divergence blows up. A stable batch step never raises the
        // cost; a noisy step may, but not far above where the run began.
        let ceiling = match (self.method, history.last()) {
            (Method::Batch, Some(previous)) => previous.training_cost + 1e-9 * start_cost,
            _ => 100.0 * start_cost,
        };
        if now.training_cost > ceiling {
            return Err(self.diverged(now.step));
        }
        history.push(now.clone());
        let chosen = if self.settings.patience.is_some() { best } else { now };
        Ok(Run { converged: self.has_converged(&chosen), history, chosen, stop })
    }

    fn reason_to_stop(&self, now: &Snapshot, epochs_since_best: usize) -> Option<Stop> {
        let is_within = |tolerance| self.problem.is_within(tolerance, now.training_cost);
        if self.tolerance.is_some_and(is_within) {
            Some(Stop::Tolerance)
        } else if self.settings.patience.is_some_and(|limit| epochs_since_best >= limit) {
            Some(Stop::Validation)
        } else {
            (now.step == self.steps).then_some(Stop::Completed)
        }
    }

    fn diverged(&self, step: usize) -> Error {
        let exact = self.problem.safe_rate(self.batch);
        let safe_rate = format!("{exact:.1e}").parse().unwrap_or(exact);
        Error::Diverged { step, safe_rate }
    }
}
