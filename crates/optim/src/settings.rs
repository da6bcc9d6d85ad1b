//! The settings of a descent, and their checks.

use crate::Rate;
use crate::error::{Error, require};

/// Which rows give the gradient of a step.
#[derive(Debug, Clone, Copy, Default, PartialEq, Eq)]
#[non_exhaustive]
pub enum Method {
    /// All the training rows.
    #[default]
    Batch,
    /// One row, drawn with replacement.
    Stochastic,
    /// The next so many rows of an order that is shuffled for each epoch; 32 is usual. A size of
    /// all the training rows or more is [`Batch`](Self::Batch).
    MiniBatch(usize),
}

#[derive(Debug, Clone, Copy)]
pub(crate) enum Length {
    Steps(usize),
    Epochs(usize),
}

/// The settings of a descent; [`fit`](Self::fit) runs it.
///
/// | Setting | Default | Range |
/// |---|---|---|
/// | [`rate`](Self::rate) | chosen from the data | above 0 |
/// | [`iterations`](Self::iterations), [`epochs`](Self::epochs) | batch: until converged; stochastic: 50 epochs; mini-batch: 50 epochs and at least 20,000 steps | 1 or more |
/// | [`standardise`](Self::standardise) | on | |
/// | [`random_start`](Self::random_start) | off | |
/// | [`validation`](Self::validation) | 0.2 | 0 up to, but not, 1 |
/// | [`tolerance`](Self::tolerance) | none; 1e-10 for batch with no length set | 0 or more |
/// | [`patience`](Self::patience) | none | 1 or more |
/// | [`seed`](Self::seed) | 0 | |
///
/// With no rate, length or patience set, a run that has not converged is made again four times as
/// long, for up to a few seconds. On over 100,000 rows it first tries 5 epochs, and keeps those if they
/// come about as near to least squares as the noise of the data lets that come to the truth.
///
/// The textbook's settings:
///
/// ```
/// use arboleda_optim::{Descent, Method, Rate};
///
/// let textbook = Descent::new(Method::Batch)
///     .standardise(false)
///     .rate(Rate::constant(0.1))
///     .iterations(1000)
///     .random_start(true)
///     .seed(42);
/// ```
#[derive(Debug, Clone)]
#[must_use]
pub struct Descent {
    pub(crate) method: Method,
    pub(crate) rate: Option<Rate>,
    pub(crate) length: Option<Length>,
    pub(crate) standardise: bool,
    pub(crate) random_start: bool,
    pub(crate) validation: f64,
    pub(crate) tolerance: Option<f64>,
    pub(crate) patience: Option<usize>,
    pub(crate) seed: u64,
}

impl Default for Descent {
    fn default() -> Self {
        Self::new(Method::default())
    }
}

impl Descent {
    /// The default settings for `method`.
    pub fn new(method: Method) -> Self {
        Self {
            method,
            rate: None,
            length: None,
            standardise: true,
            random_start: false,
            validation: 0.2,
            tolerance: None,
            patience: None,
            seed: 0,
        }
    }

    /// Sets the learning rate. It applies to the standardised columns, if they are standardised.
    pub fn rate(mut self, rate: Rate) -> Self {
        self.rate = Some(rate);
        self
    }

    /// Sets the length of the run in updates of theta, in place of [`epochs`](Self::epochs).
    pub fn iterations(mut self, steps: usize) -> Self {
        self.length = Some(Length::Steps(steps));
        self
    }

    /// Sets the length of the run in epochs, each of which uses as many rows as there are for
    /// training, in place of [`iterations`](Self::iterations).
    pub fn epochs(mut self, epochs: usize) -> Self {
        self.length = Some(Length::Epochs(epochs));
        self
    }

    /// Whether to descend on columns with mean 0 and variance 1. Results are in the user's units
    /// either way.
    pub fn standardise(mut self, standardise: bool) -> Self {
        self.standardise = standardise;
        self
    }

    /// Whether theta starts uniform in (-1, 1) rather than at 0, in the units of the descent.
    pub fn random_start(mut self, random_start: bool) -> Self {
        self.random_start = random_start;
        self
    }

    /// Sets the share of rows held out at random for validation; 0 turns the split off.
    pub fn validation(mut self, share: f64) -> Self {
        self.validation = share;
        self
    }

    /// Stops at the first recorded step whose training cost exceeds the least-squares cost by no
    /// more than this share of it.
    pub fn tolerance(mut self, tolerance: f64) -> Self {
        self.tolerance = Some(tolerance);
        self
    }

    /// Stops after this many epochs without a new lowest validation cost, and returns the model
    /// that had the lowest.
    pub fn patience(mut self, epochs: usize) -> Self {
        self.patience = Some(epochs);
        self
    }

    /// Sets the seed of the split, the start and the order of rows.
    pub fn seed(mut self, seed: u64) -> Self {
        self.seed = seed;
        self
    }

    pub(crate) fn check(&self) -> Result<(), Error> {
        let count = |name, count: usize| require(count > 0, name, count as f64, "at least 1");
        if let Method::MiniBatch(size) = self.method {
            count("the batch size", size)?;
        }
        match self.length {
            Some(Length::Steps(steps)) => count("the number of iterations", steps)?,
            Some(Length::Epochs(epochs)) => count("the number of epochs", epochs)?,
            None => {}
        }
        let share = self.validation;
        let is_share = (0.0..1.0).contains(&share);
        require(is_share, "the validation share", share, "at least 0 and below 1")?;
        if let Some(tolerance) = self.tolerance {
            let is_valid = tolerance.is_finite() && tolerance >= 0.0;
            require(is_valid, "the tolerance", tolerance, "finite and not negative")?;
        }
        if let Some(patience) = self.patience {
            count("the patience", patience)?;
            if share == 0.0 {
                return Err(Error::NoValidation);
            }
        }
        self.rate.as_ref().map_or(Ok(()), Rate::check)
    }
}
