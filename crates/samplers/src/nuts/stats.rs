//! What NUTS reports.

/// What happened in a transition, under PyMC's names.
#[derive(Clone, Copy, Debug, Default, PartialEq)]
pub struct NutsStats {
    /// Whether the energy error grew so large that the trajectory was abandoned.
    pub diverging: bool,
    /// The Hamiltonian at the draw, up to terms that do not involve the free variables.
    pub energy: f64,
    /// The length of a leapfrog step.
    pub step_size: f64,
    /// The number of doublings.
    pub tree_depth: usize,
    /// The number of leapfrog steps.
    pub n_steps: usize,
    /// The mean Metropolis probability of the trajectory's points.
    pub acceptance_rate: f64,
    /// Whether the limit on doublings ended the trajectory.
    pub reached_max_treedepth: bool,
}
