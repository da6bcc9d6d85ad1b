//! Local proposals on a tree's structure, a file for each. To add one, put it in [`MOVES`].
//!
//! A move writes a neighbour of the old tree, unless it does not apply. One that breaks a
//! descendant's rule has no prior probability, and is rejected for that.
//!
//! A move picks its node as if the tree had at least a certain size, and does nothing if the node
//! does not exist. So small trees take less of the time, which goes to the large and slow ones.

mod change;
mod insert_delete;
mod pivot;
mod proposer;
mod shift;

pub(super) use proposer::Proposer;

use crate::Random;
use crate::hard::tree::Node;
use proposer::Move;
use rand::RngExt;

type Propose = fn(&mut Proposer<'_>, &[Node], &mut Vec<Node>, &mut Random) -> Option<Move>;

/// Each move, with its odds of being tried.
const MOVES: &[(u32, Propose)] = &[
    (4, insert_delete::insert),
    (4, insert_delete::delete),
    (3, pivot::pivot),
    (3, change::change),
    (4, shift::shift),
];

/// Makes a move of a random kind from `old` to `new`.
#[inline]
pub(super) fn propose(
    proposer: &mut Proposer<'_>,
    old: &[Node],
    new: &mut Vec<Node>,
    rng: &mut Random,
) -> Option<Move> {
    new.clear();
    let mut ticket = rng.random_range(0..MOVES.iter().map(|(odds, _)| odds).sum::<u32>());
    for (odds, propose) in MOVES {
        match ticket.checked_sub(*odds) {
            Some(rest) => ticket = rest,
            None => return propose(proposer, old, new, rng),
        }
    }
    None
}
