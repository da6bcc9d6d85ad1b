//! One chain at work: Gibbs cycles over the forests and the free variables.

use super::chain::Chain;
use super::checkpoint::Checkpoint;
use super::forest::{ForestSampler, ForestState, Turn};
use super::part::Part;
use super::progress::Progress;
use super::stats::Stats;
use crate::Random;
use crate::error::{Error, decode};
use crate::kernel::Counts;
use crate::nuts::{Adaptation, Nuts, NutsStats};
use crate::settings::Sampling;
use crate::surrogate::Workers;
use crate::tuning::{Phase, Schedule, Tuner};
use arboleda_model::{Draw, Evaluator, ForestSite, Point, Posterior, TreeKind};
use rand::SeedableRng;
use serde::{Deserialize, Serialize};

/// Trees that grew under a noise level drawn from its prior could start far too deep, so NUTS
/// first has this many transitions against constant forests.
const FIRST_TRANSITIONS: usize = 10;
/// A log density this low rounds away the momentum, and then no step size gets NUTS out. A forest
/// can leave it there, once tied data have taken a scale below the rounding error of their mean.
const HOPELESS: f64 = -1e15;

/// What a checkpoint holds.
#[derive(Serialize, Deserialize)]
struct ChainState {
    /// The [`shape`] of the model.
    shape: Vec<usize>,
    rng: Random,
    parameters: Vec<f64>,
    /// `None` if there are no free variables.
    nuts: Option<Adaptation>,
    forests: Vec<ForestState>,
}

/// The sizes that a state must have been made for.
fn shape(posterior: &Posterior<'_>) -> Vec<usize> {
    let of_forest = |site: &ForestSite<'_>| {
        let [hard, smooth] = [TreeKind::Hard, TreeKind::Smooth].map(|kind| site.bart().trees(kind));
        [site.rows(), site.outputs().len(), hard, smooth, site.bart().predictors().len()]
    };
    posterior.forests().iter().flat_map(of_forest).chain([posterior.parameter_count()]).collect()
}

impl ChainState {
    /// That of a chain before its first step. It goes on from any forerunner, unless the rows that
    /// this did not see rule out where it ended.
    fn start(
        checkpoint: &Checkpoint,
        posterior: &Posterior<'_>,
        settings: &Sampling,
    ) -> Result<Self, Error> {
        if let Some(forerunner) = checkpoint.forerunner()? {
            let Self { rng, parameters, forests, .. } = decode(&forerunner.state)?;
            let follow =
                |(site, earlier)| ForestState::following(site, earlier, parameters.len(), settings);
            let followed = posterior.forests().iter().zip(forests).map(follow);
            let (forests, values) = followed.collect::<Result<_, _>>()?;
            let point = Point { parameters, forests: values };
            if Evaluator::new(posterior).log_density(&point).is_finite() {
                return Ok(Self::untuned(rng, point.parameters, forests, posterior, settings));
            }
        }
        let mut rng = Random::seed_from_u64(settings.seed.unwrap_or_default());
        (0..=checkpoint.chain).for_each(|_| rng.jump());
        let parameters = Evaluator::new(posterior).start(&mut rng)?.parameters;
        let start = |site| ForestState::start(site, parameters.len(), settings, &mut rng);
        let forests = posterior.forests().iter().map(start).collect();
        Ok(Self::untuned(rng, parameters, forests, posterior, settings))
    }

    fn untuned(
        rng: Random,
        parameters: Vec<f64>,
        mut forests: Vec<ForestState>,
        posterior: &Posterior<'_>,
        settings: &Sampling,
    ) -> Self {
        let parts = forests.iter_mut().flat_map(|forest| &mut forest.parts);
        Tuner::fund(parts.map(|part| &mut part.tuner));
        let nuts = (!parameters.is_empty()).then(|| Adaptation::new(parameters.len(), settings));
        Self { shape: shape(posterior), rng, parameters, nuts, forests }
    }
}

pub(super) struct Sampler<'p> {
    chain: &'p mut Chain,
    shape: Vec<usize>,
    evaluator: Evaluator<'p>,
    /// Its values of the forests are copies, which each forest sampler keeps up to date.
    point: Point,
    forests: Vec<ForestSampler<'p>>,
    nuts: Option<Nuts>,
    rng: Random,
    schedule: Schedule,
    thin: usize,
    progress: Progress,
}

fn diverged(nuts: Option<NutsStats>) -> bool {
    nuts.is_some_and(|stats| stats.diverging)
}

impl<'p> Sampler<'p> {
    /// Starts `chain`, or goes on from its checkpoint.
    pub fn new(
        chain: &'p mut Chain,
        posterior: &'p Posterior<'p>,
        settings: &Sampling,
        workers: Workers,
    ) -> Result<Self, Error> {
        let (number, step) = (chain.checkpoint.chain, chain.checkpoint.steps);
        let state = match step {
            0 => ChainState::start(&chain.checkpoint, posterior, settings)?,
            _ => decode(&chain.checkpoint.state)?,
        };
        if state.shape != shape(posterior) {
            return Err(Error::Checkpoint("it is of another model".into()));
        }
        let ChainState { shape, rng, parameters, nuts, forests } = state;
        let sites = posterior.forests().iter().enumerate();
        let forests = sites
            .zip(forests)
            .map(|(site, state)| ForestSampler::new(site, state, settings, workers));
        let mut forests = forests.collect::<Result<Vec<_>, _>>()?;
        let mut point = Point { parameters, forests: vec![Vec::new(); forests.len()] };
        forests.iter_mut().for_each(|forest| forest.publish(&mut point));
        let divergences = chain.stats.iter().filter(|stats| diverged(stats.nuts)).count();
        Ok(Self {
            nuts: nuts.map(|adaptation| Nuts::new(adaptation, forests.is_empty(), settings)),
            evaluator: Evaluator::new(posterior),
            schedule: Schedule { tune: settings.tune },
            thin: settings.thin,
            progress: Progress {
                chain: number,
                step,
                steps: settings.steps(),
                tuning: step <= settings.tune,
                divergences,
            },
            chain,
            shape,
            point,
            forests,
            rng,
        })
    }

    /// Leaves its checkpoint in the chain.
    pub fn finish(self) {
        if self.progress.step == 0 {
            return;
        }
        let state = ChainState {
            shape: self.shape,
            rng: self.rng,
            parameters: self.point.parameters,
            nuts: self.nuts.map(|nuts| nuts.adaptation),
            forests: self.forests.into_iter().map(ForestSampler::into_state).collect(),
        };
        self.chain.checkpoint.state = postcard::to_stdvec(&state).expect("a state is plain data");
        self.chain.checkpoint.steps = self.progress.step;
    }

    pub fn progress(&self) -> Progress {
        self.progress
    }

    pub fn is_finished(&self) -> bool {
        self.progress.step == self.progress.steps
    }

    fn parts(&mut self) -> impl Iterator<Item = &mut Part<'p>> {
        self.forests.iter_mut().flat_map(|forest| &mut forest.parts)
    }

    /// Makes a draw, or a step of tuning.
    pub fn step(&mut self) {
        let step = self.progress.step;
        let phase = self.schedule.phase(step);
        if step == 0 && !self.forests.is_empty() {
            for _ in 0..FIRST_TRANSITIONS {
                self.move_parameters(Phase::Search);
            }
        }

        let cycles = self.parts().map(|part| part.tuner.cycles()).max().unwrap_or(1);
        let turn = Turn { cycles, phase, is_head_start: self.schedule.is_head_start(step) };
        let mut nuts: Option<NutsStats> = None;
        self.parts().for_each(|part| part.counts = Counts::default());
        for _ in 0..cycles {
            for forest in &mut self.forests {
                forest.update(&mut self.evaluator, &mut self.point, turn, &mut self.rng);
            }
            let mut later = &mut self.forests[..];
            while let Some(forest) = later.split_off_first_mut() {
                for other in &mut *later {
                    forest.trade_mean(other, &mut self.point, &mut self.rng);
                }
            }
            // A divergence in any cycle marks the draw.
            let last = self.move_parameters(phase);
            nuts =
                last.map(|last| NutsStats { diverging: diverged(nuts) || last.diverging, ..last });
        }

        if phase == Phase::Sampling {
            self.record(step, cycles, nuts);
        } else {
            self.adapt(step, cycles);
        }
        self.progress.step += 1;
        self.progress.tuning = phase != Phase::Sampling;
    }

    fn move_parameters(&mut self, phase: Phase) -> Option<NutsStats> {
        let nuts = self.nuts.as_mut()?;
        let mut density = self.evaluator.over_parameters(&self.point);
        let may_climb = phase != Phase::Sampling && !self.forests.is_empty();
        if may_climb && density.log_density(&self.point.parameters) < HOPELESS {
            density.climb(&mut self.point.parameters);
        }
        Some(nuts.transition(&mut self.point.parameters, &mut density, phase, &mut self.rng))
    }

    fn adapt(&mut self, step: usize, cycles: usize) {
        if let Some(nuts) = self.nuts.as_mut().filter(|_| self.schedule.closes_metric_window(step))
        {
            nuts.close_window();
        }
        let closes = !self.forests.is_empty() && self.schedule.closes_forest_window(step);
        for forest in &mut self.forests {
            forest.observe(&self.point);
            if closes && self.schedule.reorders_rows(step) {
                forest.reorder_rows();
            }
            if closes {
                forest.close_window(&mut self.point, cycles, self.schedule.phase(step + 1));
            }
        }
        if closes {
            Tuner::fund(self.parts().map(|part| &mut part.tuner));
        }
    }

    fn record(&mut self, step: usize, cycles: usize, nuts: Option<NutsStats>) {
        // A snapshot uses random numbers, so a step that is thinned away takes one too.
        let forests = self.forests.iter().map(|forest| forest.snapshot(&mut self.rng)).collect();
        if !(step + 1 - self.schedule.tune).is_multiple_of(self.thin) {
            return;
        }
        self.chain.draws.push(Draw { parameters: self.point.parameters.clone(), forests });
        let forests = self.parts().map(|part| part.stats(cycles)).collect();
        self.chain.stats.push(Stats { lp: self.evaluator.log_density(&self.point), nuts, forests });
        self.progress.divergences += usize::from(diverged(nuts));
    }
}
