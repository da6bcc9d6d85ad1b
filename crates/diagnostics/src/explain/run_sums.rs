//! Sums of the values of some rows at each cell of a grid, where a draw has the same values over runs of cells.
//!
//! The cells are the leaves of a binary tree, and a run is added to the few nodes that make it up. So
//! a column that a draw does not split on takes one addition, and nothing is ever subtracted.

use arboleda_simd as simd;
use ndarray::Array3;
use std::ops::Range;

pub(super) struct RunSums {
    /// The outputs, the cells and the rows.
    shape: [usize; 3],
    /// The cells with their padding. Node 1 is the root, and node `i` has the children `2i` and `2i + 1`.
    leaves: usize,
    /// By output and node: a sum for each row, or none yet.
    nodes: Vec<Vec<f64>>,
}

fn add_to(sums: &mut Vec<f64>, values: &[f64]) {
    sums.resize(sums.len().max(values.len()), 0.0);
    simd::add_scaled(sums, 1.0, values);
}

impl RunSums {
    pub fn new(shape @ [outputs, cells, _]: [usize; 3]) -> Self {
        let leaves = cells.next_power_of_two();
        Self { shape, leaves, nodes: vec![Vec::new(); outputs * 2 * leaves] }
    }

    pub fn add(&mut self, output: usize, cells: Range<usize>, values: &[f64]) {
        let nodes = &mut self.nodes[output * 2 * self.leaves..];
        let end = if cells.end == self.shape[1] { self.leaves } else { cells.end };
        let (mut start, mut end) = (self.leaves + cells.start, self.leaves + end);
        while start < end {
            if start % 2 == 1 {
                add_to(&mut nodes[start], values);
            }
            if end % 2 == 1 {
                add_to(&mut nodes[end - 1], values);
            }
            (start, end) = (start.div_ceil(2), end / 2);
        }
    }

    pub fn plus(mut self, other: &Self) -> Self {
        self.nodes.iter_mut().zip(&other.nodes).for_each(|(own, other)| add_to(own, other));
        self
    }

    /// The output × cell × row sums.
    pub fn into_cells(self) -> Array3<f64> {
        let [outputs, cells, rows] = self.shape;
        let mut sums = vec![0.0; outputs * cells * rows];
        for (sums, nodes) in sums.chunks_mut(cells * rows).zip(self.nodes.chunks(2 * self.leaves)) {
            for (sums, leaf) in sums.chunks_mut(rows).zip(self.leaves..) {
                (0..=leaf.ilog2()).for_each(|up| simd::add_scaled(sums, 1.0, &nodes[leaf >> up]));
            }
        }
        Array3::from_shape_vec(self.shape, sums).expect("the length is the product of the shape")
    }
}
