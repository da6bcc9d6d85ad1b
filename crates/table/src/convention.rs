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
    /// The column proves nothing itself, and the other columns prove this.
    Borrowed(usize),
    /// The other columns prove one convention, and the fit's table had the other.
    Disputed,
    /// The fit's table had this decimal mark, and the other is usual in the file's format. As with
    /// [`Usual`](Self::Usual), that is enough for a decimal mark only.
    Doubted(usize),
    Unknown,
}

impl Convention {
    /// The position in [`Readings`] that it favours.
    pub(crate) fn side(self) -> Option<usize> {
        match self {
            Self::Proven(side) | Self::Borrowed(side) | Self::Usual(side) | Self::Doubted(side) => {
                Some(side)
            }
            Self::Mixed(_) | Self::Disputed | Self::Unknown => None,
        }
    }

    /// That of new rows, given the side that a fit's table took. Only the column's own cells
    /// overrule the fit.
    pub(crate) fn after(self, fitted: Option<usize>) -> Self {
        match (self, fitted) {
            (_, None) | (Self::Proven(_) | Self::Mixed(_), _) => self,
            (Self::Borrowed(side), Some(fitted)) if side != fitted => Self::Disputed,
            (Self::Usual(side), Some(fitted)) if side != fitted => Self::Doubted(fitted),
            (_, Some(fitted)) => Self::Borrowed(fitted),
        }
    }

    /// The cell's value, unless it is ambiguous.
    pub(crate) fn choose(self, readings: Readings) -> Option<f64> {
        match self {
            _ if readings[0] == readings[1] => readings[0],
            Self::Proven(side) | Self::Borrowed(side) => readings[side],
            Self::Usual(side) | Self::Doubted(side) => {
                let (usual, other) = (readings[side]?, readings[1 - side]?);
                (usual.abs() < other.abs()).then_some(usual)
            }
            Self::Mixed(_) | Self::Disputed | Self::Unknown => None,
        }
    }
}
