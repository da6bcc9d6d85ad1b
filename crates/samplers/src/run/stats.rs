//! What the samplers report with a draw.

use crate::nuts::NutsStats;

/// What the samplers report with a draw.
#[derive(Clone, Debug, PartialEq)]
pub struct Stats {
    /// The log density of the observations and the unconstrained parameters, given the forests.
    pub lp: f64,
    /// `None` if the model has no free variables besides BART.
    pub nuts: Option<NutsStats>,
    /// One for each part of each forest, the hard trees first; none in a fit of format 1.
    pub forests: Vec<ForestStats>,
}

/// Declares the fields once, so that a store can go by their names.
macro_rules! forest_stats {
    ($($(#[$doc:meta])* $name:ident,)*) => {
        /// What tuning chose for the trees of one kind in a forest, and what its moves did since the step before.
        #[derive(Clone, Copy, Debug, Default, PartialEq)]
        #[non_exhaustive]
        pub struct ForestStats {
            $($(#[$doc])* pub $name: f64,)*
        }

        const FIELDS: usize = [$(stringify!($name)),*].len();

        impl ForestStats {
            /// The names of the fields.
            pub const NAMES: [&str; FIELDS] = [$(stringify!($name)),*];

            /// The fields, in the order of their [names](Self::NAMES).
            pub fn values(&self) -> [f64; FIELDS] {
                [$(self.$name),*]
            }

            /// The inverse of [`values`](Self::values).
            pub fn from_values([$($name),*]: [f64; FIELDS]) -> Self {
                Self { $($name),* }
            }
        }
    };
}

forest_stats! {
    /// The moves of each tree in a draw, as set or as tuning chose.
    moves,
    /// The Gibbs cycles in a draw.
    cycles,
    /// The share of the moves that tuning made blocked; the rest are backfitting.
    blocked_share,
    /// The share of the cycles that tuning gave the local surrogate.
    local_share,
    /// The trees in a blocked proposal.
    blocked_trees,
    /// The trees in a proposal by backfitting.
    backfitting_trees,
    /// The leaves of all trees.
    leaves,
    /// The scale of a leaf over the noise of a typical row, as the surrogate has it. With several
    /// outputs, it is the greatest in any direction.
    leaf_strength,
    /// The blocked proposals.
    blocked_proposed,
    /// Those that the Metropolis-Hastings step accepted.
    blocked_accepted,
    /// The proposals by backfitting.
    backfitting_proposed,
    /// Those that the Metropolis-Hastings step accepted.
    backfitting_accepted,
    /// The tries to insert, delete, shift, change or pivot a split, within blocked proposals.
    structure_proposed,
    /// Those that changed the proposed tree.
    structure_accepted,
    /// The tries to slide a cut.
    slides_proposed,
    /// Those that moved it.
    slides_accepted,
    /// The whole trees that particle Gibbs regrew.
    regrowths_proposed,
    /// Those whose root has another rule.
    regrowths_accepted,
}
