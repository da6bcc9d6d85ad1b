//! A split gets a new rule from the prior. The reverse draws the old rule, so the ratio is that of
//! the two rules' priors.

use super::proposer::{Move, Proposer};
use crate::Random;
use crate::hard::tree::{self, Node};

pub(super) fn change(
    proposer: &mut Proposer<'_>,
    old: &[Node],
    new: &mut Vec<Node>,
    rng: &mut Random,
) -> Option<Move> {
    let at = proposer.pick_split(old, 0, rng)?;
    tree::locate(proposer.prior, proposer.region, old, at);
    let rule = proposer.prior.draw_rule(proposer.region, rng)?;
    new.extend_from_slice(old);
    new[at] = Some(rule);
    Some(Move {
        at,
        ln_ratio: proposer.prior.ln_rule(proposer.region, &old[at]?)
            - proposer.prior.ln_rule(proposer.region, &rule),
    })
}
