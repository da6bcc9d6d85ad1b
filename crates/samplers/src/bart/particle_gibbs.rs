//! Particle Gibbs on a subtree (Lakshminarayanan, Roy and Teh 2015).
//!
//! Particles grow from a leaf by the prior, a split at a stage, and are weighted by what each split
//! adds to the integrated likelihood. Particle 0 replays the current subtree and survives every
//! resampling. That is conditional SMC with multinomial resampling, which is reversible.
//!
//! The paper regrows whole trees, which data that need the tree hardly ever allow. Here the subtree
//! hangs at the end of a random path from the root, which the step leaves as it is, so the choice
//! needs no ratio.

use super::block::Target;
use super::focus::{Focus, Version};
use super::tree;
use crate::chain::Random;
use arboleda_model::{Region, TreePrior};
use rand::RngExt;

/// The chance that the path goes on at each node.
const DESCENT: f64 = 0.6;

#[derive(Clone, Debug, Default)]
struct Particle {
    version: Version,
    /// The first node that has not yet been decided; it and the rest of the subtree are leaves.
    next: usize,
    /// The log weight, and once all particles have one, the running total of the weights.
    weight: f64,
}

pub(super) struct ParticleGibbs {
    particles: Vec<Particle>,
    parents: Vec<Particle>,
    region: Region,
}

impl ParticleGibbs {
    pub fn new(count: usize) -> Self {
        let particles = vec![Particle::default(); count];
        Self { parents: particles.clone(), particles, region: Region::default() }
    }

    /// The version that follows `current`, if it is another.
    pub fn step(
        &mut self,
        focus: &mut Focus,
        target: &Target<'_>,
        prior: &TreePrior,
        current: &Version,
        rng: &mut Random,
    ) -> Option<&Version> {
        let mut root = 0;
        while rng.random_bool(DESCENT) {
            current.nodes[root]?;
            root = tree::children(&current.nodes, root)[usize::from(rng.random::<bool>())];
        }
        let after = &current.nodes[tree::end(&current.nodes, root)..];
        let seed = &mut self.parents[0];
        seed.next = root;
        seed.version.nodes.clear();
        seed.version.nodes.extend(current.nodes[..root].iter().chain([&None]).chain(after));
        focus.evaluate(target, current, &mut seed.version, root);

        let is_open =
            |particle: &Particle| particle.next + after.len() < particle.version.nodes.len();
        let mut is_first_stage = true;
        while is_first_stage || self.parents.iter().any(is_open) {
            for (index, particle) in self.particles.iter_mut().enumerate() {
                let parent = &self.parents
                    [if index == 0 || is_first_stage { 0 } else { resample(&self.parents, rng) }];
                particle.version.copy_from(&parent.version);
                particle.next = parent.next;
                while is_open(particle) {
                    let (at, nodes) = (particle.next, &mut particle.version.nodes);
                    particle.next += 1;
                    let node = if index == 0 {
                        current.nodes[at]
                    } else {
                        tree::locate(prior, &mut self.region, nodes, at);
                        prior.draw_node(&self.region, rng)
                    };
                    if node.is_some() {
                        nodes.splice(at..=at, [node, None, None]);
                        focus.evaluate(target, &parent.version, &mut particle.version, at);
                        break;
                    }
                }
                particle.weight = particle.version.score - parent.version.score;
            }
            accumulate(&mut self.particles);
            std::mem::swap(&mut self.particles, &mut self.parents);
            is_first_stage = false;
        }

        let chosen = &self.parents[resample(&self.parents, rng)].version;
        (chosen.nodes != current.nodes).then_some(chosen)
    }
}

fn accumulate(particles: &mut [Particle]) {
    let largest =
        particles.iter().map(|particle| particle.weight).fold(f64::NEG_INFINITY, f64::max);
    let mut total = 0.0;
    for particle in particles {
        total += (particle.weight - largest).exp();
        particle.weight = total;
    }
}

fn resample(particles: &[Particle], rng: &mut Random) -> usize {
    let last = particles.len() - 1;
    let target = rng.random::<f64>() * particles[last].weight;
    particles[..last].partition_point(|particle| particle.weight <= target)
}
