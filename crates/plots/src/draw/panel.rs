//! A pair of axes and the marks on them.

use super::{Axis, Kind, Mark, Span, color, text};

/// The height of a level in a list of them.
const ROW: f64 = 20.0;

#[derive(Clone)]
pub struct Panel {
    pub title: String,
    pub x: Axis,
    pub y: Axis,
    /// From back to front.
    pub marks: Vec<Mark>,
    /// The width and height inside the axes.
    pub size: (f64, f64),
}

impl Panel {
    /// The size of a panel that has the page to itself.
    pub const LARGE: (f64, f64) = (560.0, 320.0);
    /// The size of one of two or three.
    pub const MEDIUM: (f64, f64) = (340.0, 260.0);
    /// The size of one of many.
    pub const SMALL: (f64, f64) = (260.0, 170.0);

    pub fn new(x: Axis, y: Axis, size: (f64, f64), marks: impl IntoIterator<Item = Mark>) -> Self {
        Self { title: String::new(), x, y, marks: marks.into_iter().collect(), size }
    }

    /// A list with a row for each label, from `marks` that have the row as x and the value as y.
    pub fn list(labels: Vec<String>, values: Axis, marks: impl IntoIterator<Item = Mark>) -> Self {
        Self::new(Axis::new("", Kind::Levels(labels)), values, (440.0, 120.0), marks).transposed()
    }

    /// The key to [`color::ramp`] over `span`.
    pub fn color_bar(axis: Axis, span: Span, height: f64) -> Self {
        const SHADES: u32 = 64;
        let shades = (0..SHADES).map(|shade| {
            // Each reaches to the top, so that no seam shows between them.
            let from = span.at(f64::from(shade) / f64::from(SHADES));
            let color = color::ramp(f64::from(shade) / f64::from(SHADES - 1));
            Mark::boxes([[(0.0, from), (1.0, span.high)]], color)
        });
        Self::new(Axis::hidden().tight(), axis.tight(), (14.0, height), shades)
    }

    pub fn titled(self, title: impl Into<String>) -> Self {
        Self { title: title.into(), ..self }
    }

    /// Swaps the axes if the levels on x need more room than they have to be written side by side.
    pub fn turned_if_crowded(self) -> Self {
        let Kind::Levels(labels) = &self.x.kind else {
            return self;
        };
        let slot = self.size.0 / labels.len() as f64;
        let is_crowded = labels.iter().any(|label| text::width(label, text::SMALL) + 6.0 > slot);
        if is_crowded { self.transposed() } else { self }
    }

    /// Swaps the axes, and grows to give each level a row.
    pub fn transposed(mut self) -> Self {
        std::mem::swap(&mut self.x, &mut self.y);
        for (x, y) in self.marks.iter_mut().flat_map(|mark| &mut mark.points) {
            std::mem::swap(x, y);
        }
        if let Kind::Levels(labels) = &self.y.kind {
            self.size.1 = self.size.1.max(ROW * labels.len().min(60) as f64);
        }
        self
    }

    /// The spans of the marks along x and y.
    pub fn extent(&self) -> (Span, Span) {
        let points = || self.marks.iter().flat_map(|mark| &mark.points);
        (Span::of(points().map(|point| point.0)), Span::of(points().map(|point| point.1)))
    }
}
