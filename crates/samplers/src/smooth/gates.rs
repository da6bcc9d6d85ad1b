//! The gates of smooth trees, as the moves on a tree's structure see them.
//!
//! A gate's prior does not depend on its place, so a tree's prior is taken as that of its shape
//! alone. A gate that is drawn from its prior then adds nothing to a ratio, and a shift adds the
//! change in that prior.

use crate::Random;
use crate::trees::moves::Rules;
use arboleda_model::{BartVariable, Gate, Routing, SmoothPrior};
use rand::RngExt;
use rand_distr::StandardNormal;

/// The shortest step of a ramp, in units of its width, is this over the root of the number of rows.
const SHORTEST: f64 = 3.0;

pub(super) struct Gates<'a> {
    bart: &'a BartVariable,
    prior: &'a SmoothPrior<'a>,
    shortest_step: f32,
}

impl<'a> Gates<'a> {
    pub fn new(bart: &'a BartVariable, prior: &'a SmoothPrior<'a>, rows: usize) -> Self {
        Self { bart, prior, shortest_step: (SHORTEST / (rows as f64).sqrt()).min(0.5) as f32 }
    }
}

impl Rules for Gates<'_> {
    type Rule = Gate;

    fn odds(&self) -> [u32; 5] {
        [3, 3, 1, 2, 4]
    }

    fn locate(&mut self, _: &[Option<Gate>], _: usize) {}

    fn draw(&self, rng: &mut Random) -> Option<Gate> {
        self.prior.draw_gate(rng)
    }

    fn ln_drawn(&self, _: &Gate) -> f64 {
        0.0
    }

    /// A ramp moves and widens, or takes the other scale; or one level or the missing values change
    /// sides. The cut's step goes by the old and the new width alike, so all of those are symmetric.
    fn shift(&self, old: Gate, rng: &mut Random) -> Option<(Gate, f64)> {
        let (mut gate, predictor) = (old, &self.bart.predictors()[old.column as usize]);
        match &mut gate.routing {
            _ if predictor.has_missing() && rng.random_ratio(1, 6) => {
                gate.missing = 1.0 - gate.missing
            }
            Routing::Ramp(ramp) if rng.random_ratio(1, 10) => ramp.by_rank ^= true,
            Routing::Ramp(ramp) => {
                let step = self.shortest_step.powf(rng.random());
                let growth = (step * rng.sample::<f32, _>(StandardNormal)).exp();
                let unit = 0.7 * ramp.half_width * growth.sqrt();
                ramp.cut += step * unit * rng.sample::<f32, _>(StandardNormal);
                ramp.half_width *= growth;
            }
            Routing::Among(levels) => {
                let level = rng.random_range(0..predictor.levels()?);
                levels[level / 64] ^= 1 << (level % 64);
            }
        }
        let ln_ratio = self.prior.ln_gate(&gate) - self.prior.ln_gate(&old);
        ln_ratio.is_finite().then_some((gate, ln_ratio))
    }
}
