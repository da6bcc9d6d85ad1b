//! The No-U-Turn sampler (Hoffman and Gelman 2014), with multinomial sampling (Betancourt 2017).
//!
//! Unless it is the only sampler, it keeps nothing of the density between transitions, since the
//! rest of a Gibbs cycle changes it.

mod metric;
mod stats;
mod step_size;
mod trajectory;

pub use stats::NutsStats;

use crate::settings::Sampling;
use crate::tuning::Phase;
use arboleda_model::Conditional;
use metric::MetricWindow;
use rand::Rng;
use serde::{Deserialize, Serialize};
use step_size::DualAveraging;
use trajectory::Trajectory;

/// What NUTS keeps from one transition to the next.
#[derive(Clone, Serialize, Deserialize)]
pub(crate) struct Adaptation {
    /// The standard deviation that the metric gives each coordinate.
    scales: Vec<f64>,
    step_size: DualAveraging,
    window: MetricWindow,
    needs_step_size: bool,
}

impl Adaptation {
    pub fn new(dimension: usize, settings: &Sampling) -> Self {
        Self {
            scales: vec![1.0; dimension],
            step_size: DualAveraging::new(settings.target_accept),
            window: MetricWindow::new(dimension),
            needs_step_size: true,
        }
    }
}

pub(crate) struct Nuts {
    pub adaptation: Adaptation,
    trajectory: Trajectory,
}

impl Nuts {
    pub fn new(adaptation: Adaptation, is_alone: bool, settings: &Sampling) -> Self {
        let mut trajectory =
            Trajectory::new(adaptation.scales.len(), settings.max_tree_depth, is_alone);
        trajectory.set_scales(&adaptation.scales);
        Self { adaptation, trajectory }
    }

    /// Moves `position`, and while tuning learns from the move.
    pub fn transition(
        &mut self,
        position: &mut [f64],
        density: &mut Conditional<'_>,
        phase: Phase,
        rng: &mut impl Rng,
    ) -> NutsStats {
        let Adaptation { step_size: averaging, window, needs_step_size, .. } = &mut self.adaptation;
        if std::mem::take(needs_step_size) {
            averaging.restart(self.trajectory.find_step_size(
                position,
                density,
                averaging.tuned(),
                rng,
            ));
        }
        let tuning = phase != Phase::Sampling;
        let step_size = if tuning { averaging.exploring() } else { averaging.tuned() };
        let stats = self.trajectory.sample(position, density, step_size, rng);
        if tuning {
            averaging.learn(stats.acceptance_rate);
            window.add(position, self.trajectory.gradient());
        }
        stats
    }

    /// Adopts the metric that the transitions since the last call suggest.
    pub fn close_window(&mut self) {
        let Adaptation { scales, window, needs_step_size, .. } = &mut self.adaptation;
        *needs_step_size |= window.close(scales);
        self.trajectory.set_scales(scales);
    }
}
