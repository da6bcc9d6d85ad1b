//! Where the data put a parameter and how much its terms may vary, which the default priors follow.

use arboleda_linear::Scale;

/// What the terms of a formula add up to, less its offsets and on the scale of the link.
#[derive(Clone, Copy, Debug)]
pub(crate) struct Target {
    pub scale: Scale,
    /// The scale of what the linear terms leave for group effects.
    pub group_unit: f64,
    /// A low estimate of one row's Fisher information, in that unit.
    pub information: f64,
    /// The `center` and `spread` of trees, unless the model is to work them out.
    pub trees: Option<Scale>,
    /// Their `leaf_floor`.
    pub leaf_floor: f64,
    /// Whether the link is the identity.
    pub is_identity: bool,
}

impl Target {
    /// For a logarithm or a logit, on which effects are of the order of one.
    pub fn around(location: f64, information: f64) -> Self {
        Self {
            scale: Scale::around(location),
            group_unit: 1.0,
            information,
            trees: None,
            leaf_floor: 0.0,
            is_identity: false,
        }
    }

    /// What is left of it beside `offsets`.
    pub fn less(mut self, offsets: &[f64]) -> Self {
        let mean = Scale::of(offsets).location;
        self.scale.location -= mean;
        self.trees.iter_mut().for_each(|trees| trees.location -= mean);
        self
    }
}
