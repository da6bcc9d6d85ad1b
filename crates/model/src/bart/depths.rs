//! The chance that a node splits, by its depth.

/// From this depth on the chance of a split no longer falls. No tree of the prior gets near it.
const DEEPEST: usize = 255;
/// The depths whose chances are kept at hand.
const TABLED: usize = 16;

#[derive(Clone, Copy, Debug)]
pub(super) struct Depth {
    pub split: f64,
    pub ln_split: f64,
    pub ln_leaf: f64,
}

impl Depth {
    pub fn new(alpha: f64, beta: f64, depth: usize) -> Self {
        let ln_split = alpha.ln() - beta * (1.0 + depth.min(DEEPEST) as f64).ln();
        let split = ln_split.exp();
        Self { split, ln_split, ln_leaf: (-split).ln_1p() }
    }
}

#[derive(Clone, Debug)]
pub(super) struct Depths {
    alpha: f64,
    pub beta: f64,
    table: [Depth; TABLED],
}

impl Depths {
    pub fn new(alpha: f64, beta: f64) -> Self {
        Self { alpha, beta, table: std::array::from_fn(|depth| Depth::new(alpha, beta, depth)) }
    }

    pub fn set_beta(&mut self, beta: f64) {
        *self = Self::new(self.alpha, beta);
    }

    #[inline]
    pub fn at(&self, depth: usize) -> Depth {
        self.table.get(depth).copied().unwrap_or_else(|| Depth::new(self.alpha, self.beta, depth))
    }

    /// The log likelihood of a `beta`, given the leaves and the splits at each depth.
    pub fn ln_likelihood(&self, beta: f64, nodes: &[[f64; 2]]) -> f64 {
        let of_depth = |(depth, [leaves, splits]): (usize, &[f64; 2])| {
            let Depth { ln_split, ln_leaf, .. } = Depth::new(self.alpha, beta, depth);
            leaves * ln_leaf + splits * ln_split
        };
        nodes.iter().enumerate().map(of_depth).sum()
    }
}
