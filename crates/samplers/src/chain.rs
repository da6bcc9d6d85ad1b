//! One chain: Gibbs cycles over the forests and the free variables.

use crate::bart::{ForestSampler, Workers};
use crate::driver::{Progress, Stats};
use crate::error::Error;
use crate::nuts::{Nuts, NutsStats};
use crate::schedule::{Phase, Schedule};
use crate::settings::Sampling;
use arboleda_model::{Draw, Evaluator, Point, Posterior};

pub(crate) type Random = rand_xoshiro::Xoshiro256PlusPlus;

/// Trees that grew under a noise level drawn from its prior could start far too deep, so NUTS
/// first has this many transitions against constant forests.
const HEAD_START: usize = 10;
/// A log density this low rounds away the momentum, and then no step size gets NUTS out. A forest
/// can leave it there, once tied data have taken a scale below the rounding error of their mean.
const HOPELESS: f64 = -1e15;

pub(crate) struct Chain<'p> {
    evaluator: Evaluator<'p>,
    point: Point,
    forests: Vec<ForestSampler<'p>>,
    /// `None` if there are no free variables.
    nuts: Option<Nuts>,
    rng: Random,
    schedule: Schedule,
    progress: Progress,
    draws: Vec<Draw>,
    stats: Vec<Stats>,
}

impl<'p> Chain<'p> {
    pub fn new(
        index: usize,
        posterior: &'p Posterior<'p>,
        settings: &Sampling,
        mut rng: Random,
        workers: Workers,
    ) -> Result<Self, Error> {
        let mut evaluator = Evaluator::new(posterior);
        let point = evaluator.start(&mut rng)?;
        let (dimension, steps) = (point.parameters.len(), settings.tune + settings.draws);
        let sites = posterior.forests().iter().enumerate();
        let forests = sites.map(|(index, site)| {
            ForestSampler::new(index, site, dimension, settings, workers, &mut rng)
        });
        let mut forests: Vec<_> = forests.collect();
        ForestSampler::fund(&mut forests);
        Ok(Self {
            nuts: (dimension > 0).then(|| Nuts::new(dimension, forests.is_empty(), settings)),
            forests,
            schedule: Schedule { tune: settings.tune },
            progress: Progress { chain: index, step: 0, steps, tuning: true, divergences: 0 },
            draws: Vec::new(),
            stats: Vec::new(),
            evaluator,
            point,
            rng,
        })
    }

    pub fn progress(&self) -> Progress {
        self.progress
    }

    pub fn is_finished(&self) -> bool {
        self.progress.step == self.progress.steps
    }

    pub fn into_draws(self) -> (Vec<Draw>, Vec<Stats>) {
        (self.draws, self.stats)
    }

    /// Makes a draw, or a step of tuning.
    pub fn step(&mut self) {
        let step = self.progress.step;
        let phase = self.schedule.phase(step);
        if step == 0 && !self.forests.is_empty() {
            for _ in 0..HEAD_START {
                self.move_parameters(Phase::Search);
            }
        }

        let cycles = self.forests.iter().map(ForestSampler::cycles).max().unwrap_or(1);
        let mut nuts: Option<NutsStats> = None;
        for _ in 0..cycles {
            for forest in &mut self.forests {
                forest.update(&mut self.evaluator, &mut self.point, cycles, phase, &mut self.rng);
            }
            let mut later = &mut self.forests[..];
            while let Some(forest) = later.split_off_first_mut() {
                for other in &mut *later {
                    forest.trade_level(other, &mut self.point, &mut self.rng);
                }
            }
            // A divergence in any cycle marks the draw.
            let diverged = nuts.is_some_and(|stats| stats.diverging);
            let last = self.move_parameters(phase);
            nuts = last.map(|last| NutsStats { diverging: diverged || last.diverging, ..last });
        }

        if phase == Phase::Sampling {
            self.record(nuts);
        } else {
            self.adapt(step);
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

    fn adapt(&mut self, step: usize) {
        if let Some(nuts) = self.nuts.as_mut().filter(|_| self.schedule.closes_metric_window(step))
        {
            nuts.close_window();
        }
        let closes = !self.forests.is_empty() && self.schedule.closes_forest_window(step);
        for forest in &mut self.forests {
            forest.observe(&self.point);
            if closes {
                forest.close_window(self.schedule.phase(step + 1));
            }
        }
        if closes {
            ForestSampler::fund(&mut self.forests);
        }
    }

    fn record(&mut self, nuts: Option<NutsStats>) {
        let forests = self.forests.iter().map(|forest| forest.snapshot(&mut self.rng)).collect();
        self.draws.push(Draw { parameters: self.point.parameters.clone(), forests });
        let moves = self.forests.iter().map(ForestSampler::moves).max();
        self.stats.push(Stats { lp: self.evaluator.log_density(&self.point), nuts, moves });
        self.progress.divergences += usize::from(nuts.is_some_and(|stats| stats.diverging));
    }
}
