//! Tuning the step size by dual averaging (Hoffman and Gelman 2014, section 3.2).

use serde::{Deserialize, Serialize};

const SHRINKAGE: f64 = 0.05;
const STABILIZER: f64 = 10.0;
const FORGETTING: f64 = 0.75;

#[derive(Clone, Serialize, Deserialize)]
pub(super) struct DualAveraging {
    target: f64,
    /// What the log step size is shrunk towards.
    center: f64,
    count: f64,
    mean_shortfall: f64,
    ln_step: f64,
    mean_ln_step: f64,
}

impl DualAveraging {
    pub fn new(target: f64) -> Self {
        Self {
            target,
            center: 0.0,
            count: 0.0,
            mean_shortfall: 0.0,
            ln_step: 0.0,
            mean_ln_step: 0.0,
        }
    }

    pub fn restart(&mut self, step_size: f64) {
        let ln_step = step_size.ln();
        *self = Self {
            center: (10.0 * step_size).ln(),
            ln_step,
            mean_ln_step: ln_step,
            ..Self::new(self.target)
        };
    }

    pub fn learn(&mut self, acceptance_rate: f64) {
        self.count += 1.0;
        self.mean_shortfall +=
            (self.target - acceptance_rate - self.mean_shortfall) / (self.count + STABILIZER);
        self.ln_step = (self.center - self.count.sqrt() / SHRINKAGE * self.mean_shortfall)
            .clamp(-300.0, 300.0);
        self.mean_ln_step += (self.ln_step - self.mean_ln_step) * self.count.powf(-FORGETTING);
    }

    pub fn exploring(&self) -> f64 {
        self.ln_step.exp()
    }

    /// The first steps explore around ten times the initial size, so their mean is no answer.
    pub fn tuned(&self) -> f64 {
        let longest =
            if self.count < STABILIZER { self.center.exp() / 10.0 } else { f64::INFINITY };
        self.mean_ln_step.exp().min(longest)
    }
}
