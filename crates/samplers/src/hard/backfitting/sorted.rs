//! The rows in the order of a predictor, so that a cut meets only those that it passes.

use crate::hard::rows::Rows;
use std::ops::Range;

/// Past this many columns, and this many places in all, each new column replaces the newest. The
/// columns that are cut most often tend to come first, and so stay.
const MOST_COLUMNS: usize = 64;
const MOST_PLACES: usize = 1 << 23;

pub(super) struct Sorted {
    places: Vec<u32>,
    /// The number of rows with a bin below each limit.
    below: [u32; 257],
}

impl Sorted {
    fn new(layout: Rows<'_>, column: usize) -> Self {
        let (bins, mut below) = (layout.bins.column(column), [0; 257]);
        let places = (0..layout.rows).map(|row| layout.place(row));
        places.clone().for_each(|place| below[usize::from(bins[place]) + 1] += 1);
        (1..below.len()).for_each(|limit| below[limit] += below[limit - 1]);
        let (mut next, mut sorted) = (below, vec![0; layout.rows]);
        for place in places {
            let next = &mut next[usize::from(bins[place])];
            sorted[*next as usize] = place as u32;
            *next += 1;
        }
        Self { places: sorted, below }
    }

    #[inline]
    pub fn below(&self, limit: u8) -> usize {
        self.below[usize::from(limit)] as usize
    }

    /// The places whose bin is among `bins`, from the lowest bin up.
    #[inline]
    pub fn within(&self, bins: Range<u8>) -> &[u32] {
        &self.places[self.below(bins.start)..self.below(bins.end)]
    }
}

/// The columns of one layout, each sorted when it is first needed.
#[derive(Default)]
pub(super) struct SortedColumns {
    columns: Vec<Option<Box<Sorted>>>,
    held: Vec<usize>,
}

impl SortedColumns {
    pub fn clear(&mut self) {
        self.columns.clear();
        self.held.clear();
    }

    #[inline]
    pub fn get(&mut self, layout: Rows<'_>, column: usize) -> &Sorted {
        if self.columns.len() <= column {
            self.columns.resize_with(column + 1, || None);
        }
        let is_full =
            self.held.len() >= MOST_COLUMNS && self.held.len() * layout.rows >= MOST_PLACES;
        if let Some(newest) = self.held.pop_if(|_| is_full && self.columns[column].is_none()) {
            self.columns[newest] = None;
        }
        self.columns[column].get_or_insert_with(|| {
            self.held.push(column);
            Box::new(Sorted::new(layout, column))
        })
    }
}
