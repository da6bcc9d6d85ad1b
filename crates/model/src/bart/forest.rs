//! One draw of a forest, packed as it is stored.

use super::bins::Bins;
use super::prior::TreePrior;
use super::region::Region;
use super::rule::{Rule, Test};
use super::variable::BartVariable;
use arboleda_simd::{self as simd, WORD};
use rand::{Rng, RngExt};
use rand_distr::{Open01, StandardNormal};

// A leaf is the code 0. A split has its limit in the low byte, these flags, and then its column plus one.
const MISSING_LEFT: u32 = 1 << 8;
const SUBSET: u32 = 1 << 9;
const COLUMN_SHIFT: u32 = 10;
/// The codes after a split with the flag `SUBSET` that hold its levels.
const SUBSET_CODES: usize = 8;
/// Stored trees may not be deeper, so that code which walks them may recurse.
const MAX_DEPTH: usize = 1000;
/// Rows are evaluated in blocks of this many words, which stay in the fastest cache.
const BLOCK_WORDS: usize = 32;

/// The trees of a forest with their leaves, and the forest's learned settings.
#[derive(Clone, Debug, PartialEq)]
pub struct Forest {
    pub(crate) codes: Vec<u32>,
    pub(crate) leaves: Vec<f64>,
    pub(crate) leaf_sd: Vec<f64>,
    pub(crate) split_probabilities: Vec<f64>,
}

/// One tree of a [`Forest`].
#[derive(Clone, Copy, Debug)]
pub struct Tree<'f> {
    codes: &'f [u32],
    leaves: &'f [f64],
    width: usize,
}

/// A node of a [`Tree`].
#[derive(Clone, Copy, Debug, PartialEq)]
pub enum Node<'f> {
    /// In preorder its left subtree follows, then its right.
    Split(Rule),
    /// A value for each output of the forest.
    Leaf(&'f [f64]),
}

/// Takes one node off the front of `codes`.
fn decode(codes: &mut &[u32]) -> Option<Option<Rule>> {
    let &code = codes.split_off_first()?;
    if code == 0 {
        return Some(None);
    }
    let test = if code & SUBSET == 0 {
        Test::Below(code as u8)
    } else {
        let halves = codes.split_off(..SUBSET_CODES)?;
        Test::Among([0, 2, 4, 6].map(|i| u64::from(halves[i]) | u64::from(halves[i + 1]) << 32))
    };
    let column = (code >> COLUMN_SHIFT).checked_sub(1)?;
    Some(Some(Rule { column, missing_left: code & MISSING_LEFT != 0, test }))
}

/// The codes and the number of leaves of the tree that `codes` starts with, if it is whole and
/// splits only on the first `columns` predictors.
fn take_tree<'f>(codes: &mut &'f [u32], columns: usize) -> Option<(&'f [u32], usize)> {
    let (all, mut open, mut leaves) = (*codes, 1, 0);
    while open > 0 {
        match decode(codes)? {
            Some(rule) if rule.column as usize >= columns => return None,
            Some(_) => open += 1,
            None => (open, leaves) = (open - 1, leaves + 1),
        }
    }
    Some((&all[..all.len() - codes.len()], leaves))
}

impl Forest {
    /// A forest with no trees yet, and a leaf scale for each of its outputs.
    pub fn new(leaf_sd: Vec<f64>, split_probabilities: Vec<f64>) -> Self {
        Self { codes: Vec::new(), leaves: Vec::new(), leaf_sd, split_probabilities }
    }

    /// Makes room for this many more nodes and leaves.
    pub fn reserve(&mut self, nodes: usize, leaves: usize) {
        self.codes.reserve_exact(nodes);
        self.leaves.reserve_exact(leaves * self.leaf_sd.len());
    }

    /// Adds a tree, given its nodes in preorder and the values of its leaves, leaf by leaf.
    pub fn push(&mut self, nodes: &[Option<Rule>], leaves: &[f64]) {
        self.leaves.extend_from_slice(leaves);
        for node in nodes {
            let Some(rule) = node else {
                self.codes.push(0);
                continue;
            };
            let head = (rule.column + 1) << COLUMN_SHIFT
                | if rule.missing_left { MISSING_LEFT } else { 0 };
            match rule.test {
                Test::Below(limit) => self.codes.push(head | u32::from(limit)),
                Test::Among(levels) => {
                    self.codes.push(head | SUBSET);
                    self.codes
                        .extend(levels.iter().flat_map(|&word| [word as u32, (word >> 32) as u32]));
                }
            }
        }
    }

    pub(crate) fn from_prior(bart: &BartVariable, forest: usize, rng: &mut impl Rng) -> Self {
        let mut prior = TreePrior::new(bart);
        prior.update_split_probabilities([], rng);
        let leaf_sd =
            bart.outputs_of(forest).map(|output| bart.leaf_sd_quantile(output, rng.sample(Open01)));
        let mut forest = Self::new(leaf_sd.collect(), prior.split_probabilities().to_vec());
        for _ in 0..bart.trees {
            let mut nodes = Vec::new();
            prior.draw_subtree(&mut Region::default(), &mut nodes, rng);
            let scales = std::iter::repeat_n(&forest.leaf_sd, nodes.len().div_ceil(2)).flatten();
            let leaves: Vec<f64> =
                scales.map(|sd| sd * rng.sample::<f64, _>(StandardNormal)).collect();
            forest.push(&nodes, &leaves);
        }
        forest
    }

    /// Takes the trees of one forest of `bart` off the front of stored codes and leaves.
    pub(crate) fn take_trees(
        &mut self,
        bart: &BartVariable,
        codes: &mut &[u32],
        leaves: &mut &[f64],
    ) -> Option<()> {
        for _ in 0..bart.trees {
            let (codes, count) = take_tree(codes, bart.predictors.len())?;
            let tree = Tree {
                codes,
                leaves: leaves.split_off(..count * self.leaf_sd.len())?,
                width: self.leaf_sd.len(),
            };
            if (count > MAX_DEPTH && tree.depth() > MAX_DEPTH)
                || !tree.leaves.iter().all(|leaf| leaf.is_finite())
            {
                return None;
            }
            self.codes.extend_from_slice(tree.codes);
            self.leaves.extend_from_slice(tree.leaves);
        }
        Some(())
    }

    /// The standard deviation of the leaves, for each output of the forest.
    pub fn leaf_sd(&self) -> &[f64] {
        &self.leaf_sd
    }

    /// The probability of splitting on each predictor.
    pub fn split_probabilities(&self) -> &[f64] {
        &self.split_probabilities
    }

    /// The trees.
    pub fn trees(&self) -> impl Iterator<Item = Tree<'_>> {
        let (mut codes, mut leaves, width) =
            (&self.codes[..], &self.leaves[..], self.leaf_sd.len());
        std::iter::from_fn(move || {
            let (codes, count) = take_tree(&mut codes, usize::MAX)?;
            Some(Tree { codes, leaves: leaves.split_off(..count * width)?, width })
        })
    }

    fn whole(&self) -> Tree<'_> {
        Tree { codes: &self.codes, leaves: &self.leaves, width: self.leaf_sd.len() }
    }

    /// The nodes of all trees, tree after tree and each in preorder.
    pub fn nodes(&self) -> impl Iterator<Item = Node<'_>> {
        self.whole().nodes()
    }

    /// Calls `visit` with the rows and the values of each leaf, in the order of [`nodes`](Self::nodes).
    pub fn for_each_leaf(&self, bins: &Bins, mut visit: impl FnMut(&[u64], &[f64])) {
        let mut leaves = self.leaves.chunks(self.leaf_sd.len());
        let (rules, words) = (self.whole().rules(), 0..bins.all().len());
        bins.for_each_leaf(rules, words, &mut Vec::new(), |rows| {
            visit(rows, leaves.next().unwrap_or_default());
        });
    }

    /// The number of splits on each predictor.
    pub fn splits(&self) -> Vec<usize> {
        let mut counts = vec![0; self.split_probabilities.len()];
        self.whole().rules().flatten().for_each(|rule| counts[rule.column as usize] += 1);
        counts
    }

    /// Writes `center` plus the sum of the trees to `out`, output by output.
    pub fn evaluate(&self, bins: &Bins, center: &[f64], out: &mut [f64]) {
        let (rows, words) = (out.len() / center.len(), bins.all().len());
        let (mut block, mut stack) = (Vec::new(), Vec::new());
        for start in (0..words).step_by(BLOCK_WORDS) {
            let words = start..words.min(start + BLOCK_WORDS);
            let places = words.len() * WORD;
            block.clear();
            center.iter().for_each(|&center| block.resize(block.len() + places, center));
            let mut leaves = self.leaves.chunks(center.len());
            bins.for_each_leaf(self.whole().rules(), words, &mut stack, |rows| {
                for (sums, &value) in
                    block.chunks_mut(places).zip(leaves.next().unwrap_or_default())
                {
                    simd::masked_add(sums, rows, value);
                }
            });
            for (out, sums) in out.chunks_mut(rows).zip(block.chunks(places)) {
                let len = places.min(rows - start * WORD);
                out[start * WORD..][..len].copy_from_slice(&sums[..len]);
            }
        }
    }
}

impl<'f> Tree<'f> {
    /// The nodes in preorder, with `None` for a leaf.
    pub fn rules(self) -> impl Iterator<Item = Option<Rule>> + 'f {
        let mut codes = self.codes;
        std::iter::from_fn(move || decode(&mut codes))
    }

    /// The nodes in preorder.
    pub fn nodes(self) -> impl Iterator<Item = Node<'f>> {
        let mut leaves = self.leaves.chunks(self.width);
        self.rules()
            .map_while(move |rule| rule.map(Node::Split).or_else(|| leaves.next().map(Node::Leaf)))
    }

    fn depth(self) -> usize {
        let mut pending = vec![0];
        let depths = self.rules().map(|rule| {
            let depth = pending.pop().unwrap_or_default();
            pending.extend(rule.map(|_| [depth + 1; 2]).into_iter().flatten());
            depth
        });
        depths.max().unwrap_or_default()
    }
}
