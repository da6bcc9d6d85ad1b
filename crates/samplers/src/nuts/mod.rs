//! The No-U-Turn sampler (Hoffman and Gelman 2014), with multinomial sampling (Betancourt 2017).
//!
//! Unless it is the only sampler, it keeps nothing of the density between transitions, since the
//! rest of a Gibbs cycle changes it.

mod metric;
mod step_size;
mod trajectory;

use crate::schedule::Phase;
use crate::settings::Sampling;
use arboleda_model::Conditional;
use metric::MetricWindow;
use rand::Rng;
use step_size::DualAveraging;
use trajectory::Trajectory;

/// What happened in a transition, under PyMC's names.
#[derive(Clone, Copy, Debug, Default, PartialEq)]
pub struct NutsStats {
    /// Whether the energy error grew so large that the trajectory was abandoned.
    pub diverging: bool,
    /// The Hamiltonian at the draw, up to terms that do not involve the free variables.
    pub energy: f64,
    /// The length of a leapfrog step.
    pub step_size: f64,
    /// The number of doublings.
    pub tree_depth: usize,
    /// The number of leapfrog steps.
    pub n_steps: usize,
    /// The mean Metropolis probability of the trajectory's points.
    pub acceptance_rate: f64,
    /// Whether the limit on doublings ended the trajectory.
    pub reached_max_treedepth: bool,
}

pub(crate) struct Nuts {
    trajectory: Trajectory,
    step_size: DualAveraging,
    window: MetricWindow,
    needs_step_size: bool,
}

impl Nuts {
    pub fn new(dimension: usize, is_alone: bool, settings: &Sampling) -> Self {
        Self {
            trajectory: Trajectory::new(dimension, settings.max_tree_depth, is_alone),
            step_size: DualAveraging::new(settings.target_accept),
            window: MetricWindow::new(dimension),
            needs_step_size: true,
        }
    }

    /// Moves `position`, and while tuning learns from the move.
    pub fn transition(
        &mut self,
        position: &mut [f64],
        density: &mut Conditional<'_>,
        phase: Phase,
        rng: &mut impl Rng,
    ) -> NutsStats {
        if std::mem::take(&mut self.needs_step_size) {
            self.step_size.restart(self.trajectory.find_step_size(
                position,
                density,
                self.step_size.tuned(),
                rng,
            ));
        }
        let tuning = phase != Phase::Sampling;
        let step_size = if tuning { self.step_size.exploring() } else { self.step_size.tuned() };
        let stats = self.trajectory.sample(position, density, step_size, rng);
        if tuning {
            self.step_size.learn(stats.acceptance_rate);
            self.window.add(position, self.trajectory.gradient());
        }
        stats
    }

    /// Adopts the metric that the transitions since the last call suggest.
    pub fn close_window(&mut self) {
        self.needs_step_size |= self.window.close(self.trajectory.scales_mut());
    }
}
