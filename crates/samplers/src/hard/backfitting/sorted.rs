//! The rows in the order of a predictor, so that a cut meets only those that it passes.

use crate::hard::rows::Rows;
use arboleda_model::MISSING_BIN;
use arboleda_simd::WORD;
use std::ops::Range;

/// Past this many columns, and this many places in all, each new column replaces the newest. The
/// columns that are cut most often tend to come first, and so stay.
const MOST_COLUMNS: usize = 64;
const MOST_PLACES: usize = 1 << 23;

pub(super) struct Sorted {
    places: Vec<u32>,
    bins: Vec<u16>,
    /// The number of rows with a bin below each limit.
    below: Vec<u32>,
}

impl Sorted {
    /// For a `column` with this `count` of bins. Rows with a missing value are left out, since no cut passes them.
    fn new(layout: Rows<'_>, column: usize, count: usize) -> Self {
        let bins = layout.bins.column(column);
        let holds_row = |place: usize| layout.bins.all()[place / WORD] >> (place % WORD) & 1 == 1;
        let binned =
            (0..bins.len()).filter(|&place| holds_row(place) && bins[place] != MISSING_BIN);
        let binned = binned.map(|place| (place, usize::from(bins[place])));
        let mut below = vec![0; count + 1];
        binned.clone().for_each(|(_, bin)| below[bin + 1] += 1);
        (1..below.len()).for_each(|limit| below[limit] += below[limit - 1]);
        let (mut next, mut sorted) = (below.clone(), vec![0; layout.rows]);
        for (place, bin) in binned {
            sorted[next[bin] as usize] = place as u32;
            next[bin] += 1;
        }
        let bins = sorted.iter().map(|&place| bins[place as usize]).collect();
        Self { places: sorted, bins, below }
    }

    /// The places whose bin is among `bins`, from the lowest bin up, and their bins.
    #[inline]
    pub fn within(&self, bins: Range<u16>) -> (&[u32], &[u16]) {
        let [start, end] = [bins.start, bins.end].map(|bin| self.below[usize::from(bin)] as usize);
        (&self.places[start..end], &self.bins[start..end])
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
    pub fn get(&mut self, layout: Rows<'_>, column: usize, bins: usize) -> &Sorted {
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
            Box::new(Sorted::new(layout, column, bins))
        })
    }
}
