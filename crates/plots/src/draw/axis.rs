//! What an axis shows, and the stretch of values that it covers.

/// Whether a value can be placed: finite, and small enough that spans of such values are too.
pub fn is_drawable(value: f64) -> bool {
    value.abs() < 1e300
}

/// A closed range, which is empty when `low > high`.
#[derive(Debug, Clone, Copy)]
pub struct Span {
    pub low: f64,
    pub high: f64,
}

impl Span {
    /// The smallest span that holds the drawable `values`.
    pub fn of(values: impl IntoIterator<Item = f64>) -> Self {
        let empty = Self { low: f64::INFINITY, high: f64::NEG_INFINITY };
        let drawable = values.into_iter().filter(|&value| is_drawable(value));
        drawable.fold(empty, |span, value| Self {
            low: span.low.min(value),
            high: span.high.max(value),
        })
    }

    pub fn is_empty(self) -> bool {
        self.low > self.high
    }

    pub fn ends(self) -> [f64; 2] {
        [self.low, self.high]
    }

    pub fn length(self) -> f64 {
        self.high - self.low
    }

    /// This span or, if it is empty or differs from a point only by rounding, one around it.
    pub fn widened(self) -> Self {
        if self.is_empty() {
            return Self { low: 0.0, high: 1.0 };
        }
        let size = self.low.abs().max(self.high.abs());
        if self.length() > 1e-12 * size + 1e-290 {
            return self;
        }
        let half = if size > 1e-280 { 0.05 * size } else { 1.0 };
        Self { low: self.low - half, high: self.high + half }
    }

    /// The value at a share of the way from `low` to `high`.
    pub fn at(self, share: f64) -> f64 {
        self.low + share * self.length()
    }

    /// The inverse of [`at`](Self::at).
    pub fn share(self, value: f64) -> f64 {
        (value - self.low) / self.length()
    }
}

/// What a position on an axis stands for.
#[derive(Debug, Clone, PartialEq)]
pub enum Kind {
    Numbers,
    /// Numbers with ticks at whole ones only.
    Whole,
    /// Days since 1970-01-01 in UTC, shown as the clocks of this time zone show them.
    Dates(String),
    /// The decimal logarithm of a value.
    Log,
    /// The decimal logarithm of one more than a count, so that 0 has a place.
    LogCount,
    /// The square root of a count.
    RootCount,
    /// An index into these labels.
    Levels(Vec<String>),
    /// Nothing: the axis has no ticks.
    Hidden,
}

#[derive(Debug, Clone)]
pub struct Axis {
    pub title: String,
    pub kind: Kind,
    /// The position of the tick for missing values.
    pub missing: Option<f64>,
    /// Positions to show even if no mark reaches them.
    cover: Vec<f64>,
    /// The space left below and above the marks, as shares of their span.
    padding: [f64; 2],
}

impl Axis {
    pub fn new(title: impl Into<String>, kind: Kind) -> Self {
        Self { title: title.into(), kind, missing: None, cover: Vec::new(), padding: [0.04; 2] }
    }

    pub fn numbers(title: impl Into<String>) -> Self {
        Self::new(title, Kind::Numbers)
    }

    pub fn hidden() -> Self {
        Self::new("", Kind::Hidden)
    }

    pub fn covering(mut self, positions: impl IntoIterator<Item = f64>) -> Self {
        self.cover.extend(positions);
        self
    }

    /// Ends where the marks do.
    pub fn tight(self) -> Self {
        Self { padding: [0.0; 2], ..self }
    }

    /// Starts at zero exactly, for bars to stand on.
    pub fn grounded(self) -> Self {
        Self { padding: [0.0, 0.05], ..self.covering([0.0]) }
    }

    /// Leaves room at the low end for a rug.
    pub fn above_rug(self, has_rug: bool) -> Self {
        Self { padding: [if has_rug { 0.09 } else { 0.04 }, 0.04], ..self }
    }

    /// The positions shown, given those of the marks. It always has a length.
    pub fn span(&self, marks: Span) -> Span {
        if let Kind::Levels(labels) = &self.kind {
            return Span { low: -0.5, high: labels.len().max(1) as f64 - 0.5 };
        }
        let positions = self.cover.iter().copied().chain(self.missing).chain(marks.ends());
        let span = Span::of(positions).widened();
        Span { low: span.at(-self.padding[0]), high: span.at(1.0 + self.padding[1]) }
    }
}
