//! The nodes of trees as numbers of 32 bits, which is how draws hold and store them.
//!
//! A leaf is 0. A split is a *head*, with its column plus one and some flags, and then whatever
//! more those call for. The manual has the layout under "Walking the trees".

use super::gate::{Gate, Ramp, Routing};
use super::predictor::MISSING_BIN;
use super::rule::{Rule, Test};

const MISSING_LEFT: u32 = 1 << 8;
/// A gate has no use for [`MISSING_LEFT`].
const BY_RANK: u32 = MISSING_LEFT;
const SUBSET: u32 = 1 << 9;
const COLUMN_SHIFT: u32 = 10;
const WIDE: u32 = 1 << 30;
const SMOOTH: u32 = 1 << 31;

/// The split of some kind of tree.
pub trait Split: Copy {
    /// The position of its predictor.
    fn column(&self) -> usize;

    /// Appends its codes.
    fn encode(&self, codes: &mut Vec<u32>);

    /// The split with this `head`, if that is one. It takes any further codes off `rest`.
    fn decode(head: u32, rest: &mut &[u32]) -> Option<Self>;
}

fn head(column: u32, flag: u32, is_set: bool) -> u32 {
    (column + 1) << COLUMN_SHIFT | if is_set { flag } else { 0 }
}

fn column(head: u32) -> Option<u32> {
    ((head & !(WIDE | SMOOTH)) >> COLUMN_SHIFT).checked_sub(1)
}

fn put_levels(levels: [u64; 4], codes: &mut Vec<u32>) {
    codes.extend(levels.iter().flat_map(|&word| [word as u32, (word >> 32) as u32]));
}

fn take_levels(codes: &mut &[u32]) -> Option<[u64; 4]> {
    let halves = codes.split_off(..8)?;
    Some([0, 2, 4, 6].map(|i| u64::from(halves[i]) | u64::from(halves[i + 1]) << 32))
}

impl Split for Rule {
    fn column(&self) -> usize {
        self.column as usize
    }

    fn encode(&self, codes: &mut Vec<u32>) {
        let head = head(self.column, MISSING_LEFT, self.missing_left);
        match self.test {
            Test::Below(limit @ (..255 | MISSING_BIN)) => codes.push(head | u32::from(limit as u8)),
            Test::Below(limit) => codes.extend([head | WIDE, limit.into()]),
            Test::Among(levels) => {
                codes.push(head | SUBSET);
                put_levels(levels, codes);
            }
        }
    }

    #[inline]
    fn decode(head: u32, rest: &mut &[u32]) -> Option<Self> {
        let test = match head & (SUBSET | WIDE | SMOOTH) {
            0 if head as u8 == u8::MAX => Test::Below(MISSING_BIN),
            0 => Test::Below((head as u8).into()),
            WIDE => Test::Below((*rest.split_off_first()?).try_into().ok()?),
            SUBSET => Test::Among(take_levels(rest)?),
            _ => return None,
        };
        Some(Self { column: column(head)?, missing_left: head & MISSING_LEFT != 0, test })
    }
}

impl Split for Gate {
    fn column(&self) -> usize {
        self.column as usize
    }

    fn encode(&self, codes: &mut Vec<u32>) {
        let (head, missing) =
            (SMOOTH | head(self.column, BY_RANK, self.scale() == 1), self.missing.to_bits());
        match self.routing {
            Routing::Ramp(Ramp { cut, half_width, .. }) => {
                codes.extend([head, missing, cut.to_bits(), half_width.to_bits()]);
            }
            Routing::Among(levels) => {
                codes.extend([head | SUBSET, missing]);
                put_levels(levels, codes);
            }
        }
    }

    #[inline]
    fn decode(head: u32, rest: &mut &[u32]) -> Option<Self> {
        let mut number = |is_valid: fn(&f32) -> bool| {
            Some(f32::from_bits(*rest.split_off_first()?)).filter(is_valid)
        };
        let is_share = |share: &f32| (0.0..=1.0).contains(share);
        let missing = number(is_share)?;
        let routing = match (head & SMOOTH != 0, head & SUBSET != 0) {
            (false, _) => return None,
            (true, false) => Routing::Ramp(Ramp {
                by_rank: head & BY_RANK != 0,
                cut: number(is_share)?,
                half_width: number(|width| width.is_normal())?,
            }),
            (true, true) => Routing::Among(take_levels(rest)?),
        };
        Some(Self { column: column(head)?, missing, routing })
    }
}

/// Takes one node off the front of `codes`, with `None` for a leaf.
#[inline]
pub(super) fn take_node<S: Split>(codes: &mut &[u32]) -> Option<Option<S>> {
    match *codes.split_off_first()? {
        0 => Some(None),
        head => S::decode(head, codes).map(Some),
    }
}
