//! Particle Gibbs on a subtree (Lakshminarayanan, Roy and Teh 2015).
//!
//! Particles grow from the subtree's root by the prior, a split at a stage, and are weighted by what
//! each split adds to the likelihood with the subtree's leaves integrated out. Particle 0 replays
//! the current subtree and survives every resampling. That is conditional SMC with multinomial
//! resampling, which is reversible. It stays so with any rule for when to resample or stop that
//! treats all particles alike, and with any reversible choice of a particle at the end.
//!
//! The paper regrows whole trees, which data that need the tree hardly ever allow. Near the leaves
//! one step is a birth, a death and a change at once, and costs little: most particles never split.

use super::cells::{Cells, left_cell};
use super::residuals::Residuals;
use super::subtree::Subtree;
use crate::Random;
use rand::RngExt;

/// Particles are resampled when their effective number falls below this share. Each resampling lets
/// the current subtree spread, and so makes it likelier to stay.
const RESAMPLE_BELOW: f64 = 0.5;

#[derive(Clone, Copy)]
struct Particle {
    last_split: Option<usize>,
    /// The first cell that is not yet decided.
    open: Option<usize>,
    ln_weight: f64,
}

const SEED: Particle = Particle { last_split: None, open: Some(0), ln_weight: 0.0 };

pub(super) struct ParticleGibbs {
    particles: Vec<Particle>,
    parents: Vec<Particle>,
    /// The running total of the weights, from the last particle to the first. So the total of
    /// those that are not retained needs no subtraction.
    totals: Vec<f64>,
    cells: Cells,
}

impl ParticleGibbs {
    pub fn new(count: usize) -> Self {
        let particles = vec![SEED; count];
        let (parents, totals) = (particles.clone(), vec![0.0; count]);
        Self { particles, parents, totals, cells: Cells::default() }
    }

    /// Returns the number of nodes in the subtree, if that is now another.
    pub fn regrow(
        &mut self,
        node: &mut Subtree<'_>,
        residuals: &mut Residuals<'_>,
        rng: &mut Random,
    ) -> Option<usize> {
        let retained = self.cells.start(node, residuals);
        self.particles.fill(SEED);
        self.weigh();
        for stage in 0.. {
            let mut has_grown = false;
            for (index, particle) in self.particles.iter_mut().enumerate() {
                let split = match index {
                    0 => (stage < retained).then_some(stage),
                    _ => self.cells.grow(particle.open, particle.last_split, node, residuals, rng),
                };
                particle.open = split.map(left_cell);
                if let Some(split) = split {
                    particle.last_split = Some(split);
                    particle.ln_weight += self.cells.gain(split, node, residuals);
                    has_grown = true;
                }
            }
            if !has_grown {
                break;
            }
            if self.weigh() < RESAMPLE_BELOW * self.particles.len() as f64 {
                self.resample(rng);
            }
        }
        let chosen = self.particles[self.choose(rng)?].last_split;
        (chosen != retained.checked_sub(1)).then(|| self.cells.plant(chosen, node, residuals, rng))
    }

    /// Sets the totals, and returns the effective number of particles.
    fn weigh(&mut self) -> f64 {
        let ln_weights = self.particles.iter().rev().map(|particle| particle.ln_weight);
        let largest = ln_weights.clone().fold(f64::NEG_INFINITY, f64::max);
        let (mut sum, mut squares) = (0.0, 0.0);
        for (total, ln_weight) in self.totals.iter_mut().zip(ln_weights) {
            let weight = if ln_weight == largest { 1.0 } else { (ln_weight - largest).exp() };
            (sum, squares) = (sum + weight, squares + weight * weight);
            *total = sum;
        }
        sum * sum / squares
    }

    fn resample(&mut self, rng: &mut Random) {
        std::mem::swap(&mut self.particles, &mut self.parents);
        let last = self.particles.len() - 1;
        for (index, particle) in self.particles.iter_mut().enumerate() {
            let parent = if index == 0 { 0 } else { last - draw(&self.totals, rng) };
            *particle = Particle { ln_weight: 0.0, ..self.parents[parent] };
        }
        self.weigh();
    }

    /// Proposes one of the other particles by its weight, and accepts it by Metropolis–Hastings
    /// (Liu 1996). That leaves the current subtree more often than a draw among all would.
    fn choose(&self, rng: &mut Random) -> Option<usize> {
        let last = self.particles.len() - 1;
        let (others, all) = (&self.totals[..last], self.totals[last]);
        let drawn = draw(others, rng);
        let weight = others[drawn] - drawn.checked_sub(1).map_or(0.0, |before| others[before]);
        (rng.random::<f64>() * (all - weight) < others[last - 1]).then_some(last - drawn)
    }
}

/// A position, in proportion to the weights whose running `totals` these are.
#[inline]
fn draw(totals: &[f64], rng: &mut Random) -> usize {
    let last = totals.len() - 1;
    let target = rng.random::<f64>() * totals[last];
    totals[..last].partition_point(|&total| total <= target)
}
