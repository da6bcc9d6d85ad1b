//! The trees of one kind in a forest: their kernel, what tunes it, and their sum.

use super::stats::ForestStats;
use crate::Random;
use crate::error::Error;
use crate::hard::HardKernel;
use crate::kernel::{Counts, Kernel};
use crate::settings::Sampling;
use crate::smooth::SmoothKernel;
use crate::surrogate::Layout;
use crate::tuning::Tuner;
use arboleda_model::{ForestSite, TreeKind};
use arboleda_simd::Aligned;
use rand::RngExt;
use rand_distr::StandardNormal;
use serde::{Deserialize, Serialize};

/// What a checkpoint holds of a part.
#[derive(Serialize, Deserialize)]
pub(super) struct PartState {
    kind: TreeKind,
    kernel: Vec<u8>,
    pub tuner: Tuner,
    /// Summing the trees again would round differently.
    pub fit: Vec<f64>,
}

impl PartState {
    /// With a fit of `len` zeros, beside this many `parameters`.
    pub fn start<'p>(
        (site, kind): (&'p ForestSite<'p>, TreeKind),
        len: usize,
        parameters: usize,
        settings: &Sampling,
        rng: &mut Random,
    ) -> Self {
        let kernel: Box<dyn Kernel> = match kind {
            TreeKind::Hard => Box::new(HardKernel::start(site, settings.particles, rng)),
            TreeKind::Smooth => Box::new(SmoothKernel::start(site, rng)),
        };
        let tuner = Tuner::new(site, kind, &*kernel, parameters, settings);
        Self { kind, kernel: kernel.checkpoint(), tuner, fit: vec![0.0; len] }
    }

    /// With the trees of an `earlier` part on other rows, and none of its tuning.
    pub fn following<'p>(
        site: &'p ForestSite<'p>,
        earlier: Self,
        layout: &Layout,
        parameters: usize,
        settings: &Sampling,
    ) -> Result<Self, Error> {
        let fit = vec![0.0; site.outputs().len() * layout.places()];
        let mut part = Part::new(site, Self { fit, ..earlier }, layout, settings)?;
        part.kernel.sum(layout, &mut part.fit);
        part.tuner = Tuner::new(site, part.kind, &*part.kernel, parameters, settings);
        Ok(part.into_state())
    }
}

pub(super) struct Part<'p> {
    kind: TreeKind,
    pub kernel: Box<dyn Kernel + 'p>,
    pub tuner: Tuner,
    /// The one owner of the part's value: the sum of its trees, by output and place.
    pub fit: Aligned<f64>,
    /// A copy by output and row, since putting many rows back in order takes long.
    pub by_row: Vec<f64>,
    /// Those of the present step.
    pub counts: Counts,
    /// That of the last cycle.
    pub leaf_strength: f64,
}

impl<'p> Part<'p> {
    pub fn new(
        site: &'p ForestSite<'p>,
        PartState { kind, kernel, tuner, fit }: PartState,
        layout: &Layout,
        settings: &Sampling,
    ) -> Result<Self, Error> {
        let mut kernel: Box<dyn Kernel> = match kind {
            TreeKind::Hard => Box::new(HardKernel::resume(site, settings.particles, &kernel)?),
            TreeKind::Smooth => Box::new(SmoothKernel::resume(site, &kernel)?),
        };
        kernel.arrange(layout);
        let mut by_row = vec![0.0; site.outputs().len() * layout.rows];
        layout.gather(&fit, &mut by_row);
        Ok(Self {
            kind,
            kernel,
            tuner,
            fit: fit[..].into(),
            by_row,
            counts: Counts::default(),
            leaf_strength: 0.0,
        })
    }

    /// Brings the copy by row up to date.
    pub fn gather(&mut self, layout: &Layout) {
        layout.gather(&self.fit, &mut self.by_row);
    }

    pub fn into_state(self) -> PartState {
        let Self { kind, kernel, tuner, fit, .. } = self;
        PartState { kind, kernel: kernel.checkpoint(), tuner, fit: fit.to_vec() }
    }

    /// Moves a constant between two parts, each in its layout, of which the density sees only the
    /// sum. Otherwise each would pin the other's mean. The constant is drawn from its conditional,
    /// which only the leaves' prior has a say in.
    pub fn trade_mean(mut parts: [(&mut Self, &Layout); 2], rng: &mut Random) {
        for output in 0..parts[0].0.kernel.leaf_sd().len() {
            let [(slope, precision), (other_slope, other_precision)] =
                parts.each_ref().map(|(part, _)| part.kernel.prior_of_raise(output));
            let variance = (precision + other_precision).recip();
            let amount = variance * (slope - other_slope)
                + variance.sqrt() * rng.sample::<f64, _>(StandardNormal);
            for ((part, layout), amount) in parts.iter_mut().zip([amount, -amount]) {
                layout.raise(&mut part.fit[output * layout.places()..][..layout.places()], amount);
                let by_row = &mut part.by_row[output * layout.rows..][..layout.rows];
                layout
                    .workers
                    .update(by_row, |_, rows| rows.iter_mut().for_each(|row| *row += amount));
                part.kernel.raise(output, amount);
            }
        }
    }

    /// Those of the last step, which had this many `cycles`.
    pub fn stats(&self, cycles: usize) -> ForestStats {
        let (plan, Counts { blocked, backfitting, structure, slides, roots, .. }) =
            (self.tuner.plan(cycles, false), self.counts);
        ForestStats {
            moves: self.tuner.moves(),
            cycles: cycles as f64,
            blocked_share: self.tuner.blocked_share(),
            local_share: self.tuner.local_share(),
            blocked_trees: plan.blocked.trees as f64,
            backfitting_trees: plan.backfitting.trees as f64,
            leaves: self.kernel.leaves() as f64,
            leaf_strength: self.leaf_strength,
            blocked_proposed: blocked.proposed as f64,
            blocked_accepted: blocked.accepted as f64,
            backfitting_proposed: backfitting.proposed as f64,
            backfitting_accepted: backfitting.accepted as f64,
            structure_proposed: structure.proposed as f64,
            structure_accepted: structure.accepted as f64,
            slides_proposed: slides.proposed as f64,
            slides_accepted: slides.accepted as f64,
            regrowths_proposed: roots.proposed as f64,
            regrowths_accepted: roots.accepted as f64,
        }
    }
}
