//! Which of two readings a column takes: 1,234 as a thousand or one, 01/02 as January or February.

use crate::cell::Readings;

/// The first row that proves each convention, by having a value under it alone.
#[derive(Clone, Copy, Debug, Default)]
pub(crate) struct Evidence([Option<usize>; 2]);

impl Evidence {
    pub(crate) fn observe(&mut self, readings: Readings, row: usize) {
        match readings {
            [Some(_), None] => self.prove(0, row),
            [None, Some(_)] => self.prove(1, row),
            _ => {}
        }
    }

    pub(crate) fn prove(&mut self, side: usize, row: usize) {
        self.0[side].get_or_insert(row);
    }

    /// What the evidence shows, if there is any.
    pub(crate) fn verdict(self) -> Option<Convention> {
        match self.0 {
            [None, None] => None,
            [Some(_), None] => Some(Convention::Proven(0)),
            [None, Some(_)] => Some(Convention::Proven(1)),
            [Some(first), Some(second)] => Some(Convention::Mixed([first, second])),
        }
    }

    /// The one convention that several columns prove between them, if they agree.
    pub(crate) fn consensus(columns: impl Iterator<Item = Self>) -> Option<usize> {
        let pool = |Self([a, b]), Self([c, d])| Self([a.or(c), b.or(d)]);
        match columns.reduce(pool)?.verdict()? {
            Convention::Proven(side) => Some(side),
            _ => None,
        }
    }
}

/// How a column chooses among the [`Readings`] of its cells.
#[derive(Clone, Copy, Debug, PartialEq)]
pub(crate) enum Convention {
    Proven(usize),
    /// Nothing is proven, but this decimal mark is usual in the file's format. That is enough to
    /// read it as a decimal mark, and not enough to read the other one as a thousands separator.
    Usual(usize),
    /// These rows prove opposite conventions.
    Mixed([usize; 2]),
    Unknown,
}

impl Convention {
    /// The cell's value, unless it is ambiguous.
    pub(crate) fn choose(self, readings: Readings) -> Option<f64> {
        match self {
            _ if readings[0] == readings[1] => readings[0],
            Self::Proven(side) => readings[side],
            Self::Usual(side) => {
                let (usual, other) = (readings[side]?, readings[1 - side]?);
                (usual.abs() < other.abs()).then_some(usual)
            }
            Self::Mixed(_) | Self::Unknown => None,
        }
    }
}
