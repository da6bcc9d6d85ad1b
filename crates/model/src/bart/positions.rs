//! Predictors as smooth trees read them.

use super::gate::{Gate, Side};
use super::predictor::Predictor;
use arboleda_simd::WORD;
use std::ops::Range;

/// Both [positions](Predictor::positions) of some rows in each predictor, padded to whole words.
#[derive(Clone, Debug)]
pub struct Positions {
    /// Column by column, by value and then by rank.
    positions: Vec<f32>,
    rows: usize,
}

impl Positions {
    /// The positions of some `columns`, each a predictor with its values in all `rows`.
    pub fn of(rows: usize, columns: &[(&Predictor, &[f64])]) -> Self {
        let places = rows.next_multiple_of(WORD);
        let mut positions = vec![0.0; columns.len() * 2 * places];
        for ((predictor, values), column) in columns.iter().zip(positions.chunks_mut(2 * places)) {
            for (row, &value) in values.iter().enumerate() {
                [column[row], column[places + row]] = predictor.positions(value);
            }
        }
        Self { positions, rows }
    }

    /// The number of rows.
    pub fn rows(&self) -> usize {
        self.rows
    }

    /// The length of a column, padding included.
    pub fn places(&self) -> usize {
        self.rows.next_multiple_of(WORD)
    }

    /// The column that `gate` reads.
    #[inline]
    pub fn read_by(&self, gate: &Gate) -> &[f32] {
        let places = self.places();
        &self.positions[(2 * gate.column as usize + gate.scale()) * places..][..places]
    }

    /// Calls `visit` with the shares of some `rows` in each leaf of trees given in preorder.
    /// `stack` is scratch space.
    pub fn for_each_leaf(
        &self,
        nodes: impl IntoIterator<Item = Option<Gate>>,
        rows: Range<usize>,
        stack: &mut Vec<f32>,
        mut visit: impl FnMut(&[f32]),
    ) {
        let len = rows.len();
        stack.clear();
        for node in nodes {
            if stack.is_empty() {
                stack.resize(len, 1.0);
            }
            let top = stack.len() - len;
            if let Some(gate) = node {
                stack.extend_from_within(top..);
                let (right, left) = stack[top..].split_at_mut(len);
                gate.pass(Side::Left, &self.read_by(&gate)[rows.clone()], left);
                gate.pass(Side::Right, &self.read_by(&gate)[rows.clone()], right);
            } else {
                visit(&stack[top..]);
                stack.truncate(top);
            }
        }
    }
}
