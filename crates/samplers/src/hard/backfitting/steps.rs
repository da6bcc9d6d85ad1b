//! What each row's value would gain on the left of a split, over its value on the right.

use super::subtree::Subtree;
use crate::hard::rows::Rows;
use crate::hard::tree::{self, Node};
use arboleda_simd as simd;

/// A row has a byte for the pair of leaves that it would reach, and each pair has a step.
#[derive(Default)]
pub(super) struct Steps {
    /// By place. Zero stands for the rows that do not reach the split, and has no step.
    pub pairs: Vec<u8>,
    /// By output and pair.
    pub sizes: Vec<[f32; 256]>,
    sets: Vec<u64>,
}

impl Steps {
    /// Sets them for `node`, which has these subtrees, unless it has too many pairs of leaves.
    #[inline]
    pub fn set(
        &mut self,
        node: &Subtree<'_>,
        sides: [&[Node]; 2],
        layout: Rows<'_>,
        outputs: usize,
    ) -> Option<()> {
        let [lefts, rights] = sides.map(|side| side.len().div_ceil(2));
        u8::try_from(lefts * rights).ok()?;
        self.pairs.resize(layout.places(), 0);
        let rows = &*node.rows;
        layout.workers.fine().update(&mut self.pairs, |word, pairs| {
            pairs.fill(0);
            simd::paint(pairs, &rows[word..], 1);
        });
        for (side, stride) in sides.into_iter().zip([1, lefts]).filter(|(side, _)| side.len() > 1) {
            self.count_leaves(side, node.rows, layout, stride);
        }
        let values = &node.tree.values[node.leaf * outputs..];
        self.sizes.resize(outputs, [0.0; 256]);
        for (output, sizes) in self.sizes.iter_mut().enumerate() {
            let value = |leaf: usize| values[leaf * outputs + output];
            for right in 0..rights {
                for left in 0..lefts {
                    sizes[1 + left + lefts * right] = (value(left) - value(lefts + right)) as f32;
                }
            }
        }
        Some(())
    }

    /// Adds to the pair of each of `rows` a `stride` for every leaf of `nodes` before its own.
    fn count_leaves(&mut self, nodes: &[Node], rows: &[u64], layout: Rows<'_>, stride: usize) {
        self.sets.clear();
        self.sets.extend_from_slice(rows);
        for (at, node) in nodes.iter().enumerate() {
            let top = self.sets.len() - rows.len();
            let Some(rule) = node else {
                self.sets.truncate(top);
                continue;
            };
            self.sets.resize(top + 2 * rows.len(), 0);
            let (right, left) = self.sets[top..].split_at_mut(rows.len());
            layout.split(rule, right, left);
            let passed = (tree::end(nodes, at + 1) - at) / 2;
            let amount = (passed * stride) as u8;
            layout
                .workers
                .fine()
                .update(&mut self.pairs, |word, pairs| simd::paint(pairs, &right[word..], amount));
        }
    }
}
