//! Predictors as smooth trees read them.

use super::gate::Gate;
use super::predictor::{Predictor, fill_columns};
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
        fill_columns(&mut positions, columns, |predictor, values, column| {
            for (row, &value) in values.iter().enumerate() {
                [column[row], column[places + row]] = predictor.positions(value);
            }
        });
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
        // The nodes that wait for their turn, of which the last has it.
        let (len, mut waiting) = (rows.len(), 0);
        for node in nodes {
            stack.resize(stack.len().max((waiting + 2) * len), 0.0);
            if waiting == 0 {
                stack[..len].fill(1.0);
                waiting = 1;
            }
            let (own, rest) = stack[(waiting - 1) * len..].split_at_mut(len);
            if let Some(gate) = node {
                gate.divide(&self.read_by(&gate)[rows.clone()], own, rest);
                waiting += 1;
            } else {
                visit(own);
                waiting -= 1;
            }
        }
    }
}
