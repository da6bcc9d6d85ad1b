//! The constants of tuning. They trade time against mixing, and none bears on exactness.
//!
//! They were set by effective samples per second on the workloads of `benches/peers`, and by how many
//! of its small real tables converge. All moves are per tree, and a cost is in words of a row set.

pub(super) struct Constants {
    /// The autocorrelation time aimed at, in draws, is this over the root of the number of rows: the
    /// more rows, the further the slowest one lags behind the typical one.
    pub aim: f64,
    /// The least that this aim falls to.
    pub lowest_aim: f64,
    /// The more of the moves are blocked, the further the slowest rows lag behind the typical one: by that
    /// share times this, where the trees stand alone and where they share their work.
    pub lag: [f64; 2],
    /// The aim for `leaf_sd`, which only has to pass the check.
    pub leaf_sd_aim: f64,
    /// The fewest and the most moves per tree that a learned `leaf_sd` asks for. Tuning sees it forget itself
    /// only a few times, and now and then takes it for far quicker than it is.
    pub moves_for_leaf_sd: [f64; 2],
    /// What a forest may spend on a draw whatever the budget, for each word of a row set.
    pub allowance: f64,
    /// The moves that all hard trees and all smooth trees of a forest get in a draw whatever the budget,
    /// and the most of those for one tree. So more rows never mean fewer moves than that.
    pub least_moves: [[f64; 2]; 2],
    /// Tuning does the work of this many draws, or of more if the budget leaves the draws correlated.
    pub draws_of_tuning: f64,
    /// Steps that are nearly independent do not show how many fewer moves would do. So a step that
    /// measures them makes at most this share of a draw's moves, unless the budget holds it back already.
    pub probing: f64,
    /// A move costs the words of a row set, plus this much, for each leaf of its tree.
    pub overhead: f64,
    /// Setting up and judging a proposal takes about as long as this many moves.
    pub moves_per_judgement: f64,
    /// The fewest and the most moves per tree between two updates of the rest of the model.
    /// On few rows those updates are cheap, and the scales need many:
    /// the trees can take up the noise, so each holds the other still.
    pub moves_per_cycle: [f64; 2],
    /// Between those limits, the moves of a cycle cost this much for each word.
    pub cost_of_cycle: f64,
    /// The moves per tree and draw that particle Gibbs stands for when it is alone.
    pub moves_of_particles_alone: f64,
    /// Fewer moves than this in a draw would cost less than the rest of the draw.
    pub fewest_moves: f64,
    /// The moves per tree that a choice of predictors needs at least. The splits and their probabilities
    /// drift together over some fifty renewals of the forest, which is too slow for tuning to see.
    pub moves_to_drift: f64,
    /// A forest of more trees than this needs fewer of those for each.
    pub drifting_trees: f64,
    /// The most moves per tree that a draw makes, and the most that tuning can tell that it needs.
    pub most_moves: [f64; 2],
    /// What trees share with a linear term or with trees of the other kind changes slowly, and is too
    /// little of them to be seen. So there tuning aims this much lower; and as much again for two kinds
    /// under a surrogate that is not exact, whose slowest rows lag further.
    pub caution: f64,
    /// The tries to nudge smooth trees in a cycle, if all of their proposals were rejected.
    pub nudges: f64,
    /// What all forests may spend together, if that brings them near to converging.
    pub budget: f64,
    /// A forest that needs more than this many budgets is out of reach. Then a quick answer serves
    /// better than a slow one that fails as well, and the budget falls as the need rises.
    pub reach: f64,
    /// A tree's turn in a backfitting sweep counts as this many moves, which take about as long. Regrowing the
    /// whole tree doubles that.
    pub moves_per_turn: f64,
    /// A move of a smooth tree counts as this many. It goes further, since all other trees give way.
    pub moves_per_smooth_move: f64,
    /// The splits in a block of smooth trees. A move costs in proportion, and gains less than that.
    pub smooth_block: f64,
    /// A move of a smooth tree pairs its new terms with those of its block. A pair costs the first three
    /// of these for each word, each term of the block and each linear coefficient, plus the fourth.
    /// Building a term costs as many pairs as the last.
    pub smooth_costs: [f64; 5],
    /// The most moves of each smooth tree in a proposal that may be rejected.
    pub most_judged_moves: f64,
    /// The chance that particle Gibbs regrows the root (at least), a child of the root, and any deeper
    /// node. The higher the node, the more its particles split and the less the data let it change.
    pub regrowth: [f64; 3],
    /// Minus the correlation of a relaxed leaf with its last value.
    pub overrelaxation: f64,
    /// The fewest and the most moves in a blocked visit. Past the most, the tree has little left to learn
    /// until the others have moved.
    pub moves_per_visit: [f64; 2],
    /// The least and the greatest share of the moves that are blocked. In between, it is the share of the
    /// slides that fail, less `idle_slides`. A split that cannot slide,
    /// such as one of categories, counts as failing: only blocked moves shift it.
    pub blocked_share: [f64; 2],
    /// The share of the slides that fail with nothing in their way.
    pub idle_slides: f64,
    /// The share of blocked proposals that the Metropolis-Hastings step may reject.
    pub blocked_rejection: f64,
    /// The same for backfitting.
    pub backfitting_rejection: f64,
    /// More rounds than this are rejected no more often, but gain less and lose more when they are.
    pub most_judged_rounds: f64,
    /// The most cycles that have the local surrogate, as a share.
    pub most_local: f64,
    /// The trees in a block under the local surrogate.
    pub local_block: usize,
    /// The tries to rescale in a cycle if none were accepted, and for each output if all were.
    pub rescalings: [f64; 2],
    /// A try evaluates all outputs, so more than this many share their tries.
    pub most_rescaled: usize,
    /// The share of the proposals under the local surrogate that should be accepted.
    pub local_acceptance: f64,
    /// How far a miss of that share moves the log of its sharpness.
    pub learning_rate: f64,
    /// The least sharpness of the local surrogate, the first and the greatest.
    pub sharpness: [f64; 3],
    /// The trees that a block starts with, and has at least unless it is rejected too often.
    pub small_block: usize,
    /// The least and the most that a window may multiply the size by.
    pub block_growth: [f64; 2],
    /// The least chance of slice sampling after a block.
    pub rarest_slice: f64,
    /// With about this many rows or fewer, the posterior has heavier tails than the surrogate.
    pub few_rows: f64,
}

pub(super) const TUNING: Constants = Constants {
    aim: 10.0,
    lowest_aim: 0.58,
    lag: [0.3, 1.0],
    leaf_sd_aim: 2.0,
    moves_for_leaf_sd: [12.0, 150.0],
    allowance: 1100.0,
    least_moves: [[200.0, 1.0], [80.0, 4.0]],
    draws_of_tuning: 100.0,
    probing: 1.0 / 3.0,
    overhead: 30.0,
    moves_per_judgement: 6.0,
    moves_per_cycle: [6.0, 30.0],
    cost_of_cycle: 16_000.0,
    moves_of_particles_alone: 24.0,
    fewest_moves: 60.0,
    moves_to_drift: 60.0,
    drifting_trees: 50.0,
    most_moves: [400.0, 4000.0],
    caution: 1.4,
    nudges: 3.0,
    budget: 2_000_000.0,
    reach: 2.0,
    moves_per_turn: 4.0,
    moves_per_smooth_move: 4.0,
    smooth_block: 200.0,
    smooth_costs: [0.7, 0.06, 0.02, 1.5, 15.0],
    most_judged_moves: 3.0,
    regrowth: [0.04, 0.2, 0.25],
    overrelaxation: 0.9,
    moves_per_visit: [8.0, 18.0],
    blocked_share: [0.08, 0.65],
    idle_slides: 0.18,
    blocked_rejection: 0.55,
    backfitting_rejection: 0.4,
    most_judged_rounds: 2.0,
    most_local: 0.9,
    local_block: 6,
    rescalings: [0.25, 10.0],
    most_rescaled: 4,
    local_acceptance: 0.5,
    learning_rate: 0.5,
    sharpness: [1.0, 4.0, 1e6],
    small_block: 4,
    block_growth: [0.6, 6.0],
    rarest_slice: 0.02,
    few_rows: 30.0,
};
