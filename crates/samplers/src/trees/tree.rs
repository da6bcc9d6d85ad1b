//! Finding one's way in a tree, which is a list of nodes in preorder: a split, or `None` for a leaf.

/// The position after the subtree at `at`.
#[inline]
pub(crate) fn end<S>(nodes: &[Option<S>], at: usize) -> usize {
    let (mut next, mut open) = (at, 1);
    while open > 0 {
        open += 2 * usize::from(nodes[next].is_some());
        (next, open) = (next + 1, open - 1);
    }
    next
}

/// The left and the right child of the split at `at`.
#[inline]
pub(crate) fn children<S>(nodes: &[Option<S>], at: usize) -> [usize; 2] {
    [at + 1, end(nodes, at + 1)]
}

/// The parent of a node that is not the root.
#[inline]
pub(crate) fn parent<S>(nodes: &[Option<S>], child: usize) -> usize {
    // Going backwards, the parent is the first split that outnumbers or equals the leaves passed.
    let (mut at, mut balance) = (child, 0);
    loop {
        at -= 1;
        balance += if nodes[at].is_some() { 1 } else { -1 };
        if balance >= 0 {
            return at;
        }
    }
}

/// The position of the split, or of the leaf, with `index` of its kind before it.
#[inline]
pub(crate) fn nth<S>(nodes: &[Option<S>], split: bool, index: usize) -> usize {
    let (mut seen, mut at) = (0, 0);
    for node in nodes {
        seen += usize::from(node.is_some() == split);
        at += usize::from(seen <= index);
    }
    at
}
