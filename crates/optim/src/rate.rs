//! Learning rates as functions of the step.

use std::fmt;
use std::sync::Arc;

use crate::error::{Error, require};

/// The learning rate at step `t`, which counts updates of theta from 0.
#[derive(Clone)]
pub struct Rate(Schedule);

#[derive(Clone)]
enum Schedule {
    /// Holds `initial` for `hold` steps before it decays.
    Exponential {
        initial: f64,
        decay: f64,
        hold: usize,
    },
    Inverse {
        initial: f64,
        decay: f64,
    },
    Custom(Arc<dyn Fn(usize) -> f64 + Send + Sync>),
}

impl Rate {
    /// The same rate at every step.
    pub fn constant(rate: f64) -> Self {
        Self::inverse(rate, 0.0)
    }

    /// `initial * exp(-decay * t)`.
    pub fn exponential(initial: f64, decay: f64) -> Self {
        Self(Schedule::Exponential { initial, decay, hold: 0 })
    }

    /// `initial / (1 + decay * t)`.
    pub fn inverse(initial: f64, decay: f64) -> Self {
        Self(Schedule::Inverse { initial, decay })
    }

    /// Any function of the step. Its values must be finite and not negative.
    pub fn custom(rate: impl Fn(usize) -> f64 + Send + Sync + 'static) -> Self {
        Self(Schedule::Custom(Arc::new(rate)))
    }

    /// The default for noisy gradients. It holds the safe rate while the flattest direction
    /// converges, for at most half the run, and then falls to about `1 / steps`, where what is left
    /// of the noise is that of an average over the run.
    pub(crate) fn annealed(safe: f64, least_variance: f64, steps: usize) -> Self {
        let hold = ((3.0 / (safe * least_variance)) as usize).min(steps / 2);
        let fall = (2.0 * safe * steps as f64).ln().max(1.0);
        let decay = fall / (steps - hold) as f64;
        Self(Schedule::Exponential { initial: safe, decay, hold })
    }

    /// The rate at `step`.
    #[inline]
    pub fn at(&self, step: usize) -> f64 {
        match &self.0 {
            Schedule::Exponential { initial, decay, hold } => {
                initial * (-decay * step.saturating_sub(*hold) as f64).exp()
            }
            Schedule::Inverse { initial, decay } => initial / (1.0 + decay * step as f64),
            Schedule::Custom(rate) => rate(step),
        }
    }

    pub(crate) fn check(&self) -> Result<(), Error> {
        let (Schedule::Exponential { initial, decay, .. } | Schedule::Inverse { initial, decay }) =
            self.0
        else {
            return Ok(());
        };
        let is_positive = initial.is_finite() && initial > 0.0;
        require(is_positive, "the learning rate", initial, "finite and above 0")?;
        let falls = decay.is_finite() && decay >= 0.0;
        require(falls, "the decay", decay, "finite and not negative")
    }
}

impl fmt::Debug for Rate {
    fn fmt(&self, f: &mut fmt::Formatter) -> fmt::Result {
        match self.0 {
            Schedule::Exponential { initial, decay, .. } => {
                write!(f, "{initial} * exp(-{decay} t)")
            }
            Schedule::Inverse { initial, decay } => write!(f, "{initial} / (1 + {decay} t)"),
            Schedule::Custom(_) => f.write_str("a function of t"),
        }
    }
}
