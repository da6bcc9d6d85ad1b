//! The splits of smooth trees, which send a share of each row to either side.

use arboleda_simd::shares;
use serde::{Deserialize, Serialize};

/// The share of each row of a node that goes to its right child.
#[derive(Clone, Copy, Debug, PartialEq, Serialize, Deserialize)]
pub struct Gate {
    /// The predictor.
    pub column: u32,
    /// The share of a missing value.
    pub missing: f32,
    /// The share of the others.
    pub routing: Routing,
}

/// Where the values of a predictor go.
#[derive(Clone, Copy, Debug, PartialEq, Serialize, Deserialize)]
pub enum Routing {
    /// The higher a number, the more of it goes right.
    Ramp(Ramp),
    /// The levels whose bits are set go left. With none set, it is "missing or not" for numbers too.
    Among([u64; 4]),
}

/// A share of `t²(3 - 2t)`, where `t` rises from 0 to 1 over the positions near a cut.
#[derive(Clone, Copy, Debug, PartialEq, Serialize, Deserialize)]
pub struct Ramp {
    /// Whether it takes positions by rank, rather than by value.
    pub by_rank: bool,
    /// The position at which half of a row goes right.
    pub cut: f32,
    /// How far from the cut the rise starts and ends.
    pub half_width: f32,
}

/// What is asked of a gate.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Side {
    /// The share that goes left.
    Left,
    /// The share that goes right.
    Right,
    /// The right share less the left.
    Contrast,
}

impl Side {
    /// The left side, or else the right.
    pub fn left_if(is_left: bool) -> Self {
        if is_left { Self::Left } else { Self::Right }
    }
}

impl Gate {
    /// Which of a value's two [positions](super::Predictor::positions) it reads.
    pub fn scale(&self) -> usize {
        usize::from(matches!(self.routing, Routing::Ramp(Ramp { by_rank: true, .. })))
    }

    /// Multiplies the `shares` of rows with these `positions` by one of its sides.
    pub fn pass(&self, side: Side, positions: &[f32], shares: &mut [f32]) {
        let (base, slope) = match side {
            Side::Left => (1.0, -1.0),
            Side::Right => (0.0, 1.0),
            Side::Contrast => (-1.0, 2.0),
        };
        let missing = self.missing;
        let of_side = move |position: f32, right: f32| {
            base + slope * if position.is_nan() { missing } else { right }
        };
        match self.routing {
            Routing::Ramp(ramp) => {
                let right = right_of_ramp(ramp);
                shares::scale_by(shares, positions, move |position| {
                    of_side(position, right(position))
                });
            }
            Routing::Among(levels) => shares::scale_by(shares, positions, move |position| {
                of_side(position, right_of_levels(levels, position))
            }),
        }
    }

    /// Leaves in the `shares` of rows with these `positions` what goes right, and writes the rest to `left`.
    pub(super) fn divide(&self, positions: &[f32], shares: &mut [f32], left: &mut [f32]) {
        let missing = self.missing;
        let or_missing =
            move |position: f32, right| if position.is_nan() { missing } else { right };
        match self.routing {
            Routing::Ramp(ramp) => {
                let right = right_of_ramp(ramp);
                shares::divide(shares, left, positions, move |at| or_missing(at, right(at)));
            }
            Routing::Among(levels) => shares::divide(shares, left, positions, move |at| {
                or_missing(at, right_of_levels(levels, at))
            }),
        }
    }
}

#[inline(always)]
fn right_of_ramp(Ramp { cut, half_width, .. }: Ramp) -> impl Fn(f32) -> f32 {
    let steepness = 0.5 / half_width;
    move |position| {
        let t = ((position - cut) * steepness + 0.5).clamp(0.0, 1.0);
        t * t * (3.0 - 2.0 * t)
    }
}

#[inline(always)]
fn right_of_levels(levels: [u64; 4], position: f32) -> f32 {
    let level = position as u8;
    f32::from(levels[usize::from(level / 64)] >> (level % 64) & 1 == 0)
}
