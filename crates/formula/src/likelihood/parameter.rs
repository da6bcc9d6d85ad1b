//! The parameters of a family besides `mu`, each with its defaults.

use crate::syntax::Law;
use arboleda_model::Family;

/// The median `sigma` beside trees by default, as a share of what the other terms leave.
const TYPICAL_NOISE: f64 = 0.5;

#[derive(Clone, Copy, Debug)]
pub(crate) struct Parameter {
    pub name: &'static str,
    /// What it is, in plain words.
    pub label: &'static str,
    /// Its name in the distribution, which states its role and so its link.
    pub stands_for: &'static str,
    /// Its default prior when it has no formula.
    pub prior: fn(Surroundings) -> Law,
    /// The middle of that prior on the scale of the link, near which a formula puts it. That of a
    /// scale is relative to [`Surroundings::left`].
    pub location: f64,
    /// A low estimate of one row's Fisher information on that scale.
    pub information: f64,
}

impl Parameter {
    /// Whether it is the scale of the noise around `mu`.
    pub fn is_noise(&self) -> bool {
        self.name == SIGMA.name
    }
}

/// What a default prior may depend on.
#[derive(Clone, Copy)]
pub(crate) struct Surroundings {
    /// The scale of what offsets, linear terms and groups leave of a measured response.
    pub left: f64,
    /// Whether `mu` has any.
    pub has_trees: bool,
}

pub(super) const SIGMA: Parameter = Parameter {
    name: "sigma",
    label: "noise",
    stands_for: "sigma",
    prior: |Surroundings { left, has_trees }| match has_trees {
        // Trees can pass through every point of a small table, so the density has to vanish towards zero.
        true => Law::new(Family::LogNormal, [(TYPICAL_NOISE * left).ln(), 1.0]),
        false => Law::new(Family::Exponential, [1.0 / left]),
    },
    location: 0.0,
    information: 1.0,
};

pub(super) const NU: Parameter = Parameter {
    name: "nu",
    label: "degrees of freedom",
    stands_for: "nu",
    prior: |_| Law::new(Family::Gamma, [2.0, 0.1]),
    location: 3.0,
    information: 0.0,
};

pub(super) const ALPHA: Parameter = Parameter {
    name: "alpha",
    label: "shape",
    stands_for: "alpha",
    prior: |_| Law::new(Family::LogNormal, [1.0, 2.0]),
    location: 1.0,
    information: 0.1,
};

pub(super) const PSI: Parameter = Parameter {
    name: "psi",
    label: "probability of the positive part",
    stands_for: "psi",
    prior: |_| Law::new(Family::Beta, [1.0, 1.0]),
    location: 0.0,
    information: 0.1,
};

/// That of a Weibull distribution, whose hazard is constant at 1.
pub(super) const HAZARD_SHAPE: Parameter = Parameter {
    stands_for: "shape",
    prior: |_| Law::new(Family::LogNormal, [0.5, 1.0]),
    location: 0.5,
    information: 0.5,
    ..ALPHA
};

pub(super) const PHI: Parameter = Parameter {
    name: "phi",
    label: "precision",
    stands_for: "phi",
    prior: |_| Law::new(Family::LogNormal, [2.5, 2.0]),
    location: 2.5,
    information: 0.1,
};
