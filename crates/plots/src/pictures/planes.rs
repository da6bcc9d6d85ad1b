//! A box seen from above one corner, for planes over two predictors.

use arboleda_optim::LinearModel;
use ndarray::{ArrayView1, ArrayView2};
use plotters::style::text_anchor::HPos;
use plotters::style::{Color, RGBAColor};

use crate::draw::{Kind, Mark, Point, Span, color, text, ticks};

/// The corner of the floor that is nearest to the eye, on a panel that is a unit square.
const NEAR: Point = (0.58, 0.1);
/// The edges of the box that start there: along the two predictors, and up the response.
const EDGES: [Point; 3] = [(0.3, 0.2), (-0.4, 0.13), (0.0, 0.56)];

/// The spans of the two predictors and of the response.
pub struct View([Span; 3]);

impl View {
    /// A box that holds the data and the planes of the `models`.
    pub fn new<'a>(
        x: ArrayView2<f64>,
        y: ArrayView1<f64>,
        models: impl Iterator<Item = &'a LinearModel>,
    ) -> Self {
        let [first, second] = [0, 1].map(|j| Span::of(x.column(j).iter().copied()).widened());
        let heights =
            models.flat_map(|model| corners(first, second, model)).map(|[_, _, height]| height);
        Self([first, second, Span::of(y.iter().copied().chain(heights)).widened()])
    }

    pub fn project(&self, values: [f64; 3]) -> Point {
        in_box(std::array::from_fn(|axis| self.0[axis].share(values[axis])))
    }

    /// The fill and the outline of a model's plane.
    pub fn plane(&self, model: &LinearModel, color: RGBAColor, width: f64) -> [Mark; 2] {
        let corners = corners(self.0[0], self.0[1], model).map(|corner| self.project(corner));
        [
            Mark::area(corners, color.mix(0.1)),
            Mark::line(corners.into_iter().chain([corners[0]]), color, width),
        ]
    }

    /// The floor and the far walls with their grid, ticks and `names`, on a panel of this size.
    pub fn walls(&self, names: [&str; 3], (width, height): (f64, f64)) -> Vec<Mark> {
        let path = |corners: &[[f64; 3]], color| {
            Mark::line(corners.iter().copied().map(in_box), color, 0.8)
        };
        let label = |corner, (right, up): Point, words: String, anchor| {
            let (x, y) = in_box(corner);
            Mark::label((x + right / width, y + up / height), words, anchor)
        };
        let mut marks = Vec::new();
        for (axis, span) in self.0.into_iter().enumerate() {
            for (value, words) in ticks::ticks(&Kind::Numbers, span, 5) {
                let t = span.share(value);
                let (grid, offset, anchor) = match axis {
                    0 => ([[t, 0.0, 0.0], [t, 1.0, 0.0], [t, 1.0, 1.0]], (6.0, -8.0), HPos::Left),
                    1 => {
                        ([[0.0, t, 0.0], [1.0, t, 0.0], [1.0, t, 1.0]], (-4.0, -12.0), HPos::Right)
                    }
                    _ => ([[0.0, 1.0, t], [1.0, 1.0, t], [1.0, 0.0, t]], (-6.0, 2.0), HPos::Right),
                };
                marks.extend([path(&grid, color::FAINT), label(grid[0], offset, words, anchor)]);
            }
        }
        marks.push(path(
            &[[0.0, 1.0, 1.0], [0.0, 1.0, 0.0], [0.0; 3], [1.0, 0.0, 0.0]],
            color::GREY,
        ));
        let name = |axis: usize, share: f64| text::shorten(names[axis], text::SMALL, share * width);
        marks.extend([
            Mark::label((0.85, 0.03), name(0, 0.3), HPos::Center),
            Mark::label((0.28, 0.03), name(1, 0.45), HPos::Center),
            label([0.0, 1.0, 1.0], (0.0, 26.0), name(2, 0.3), HPos::Center),
        ]);
        marks
    }
}

/// The place on the panel of a point given as shares of the three edges.
fn in_box(shares: [f64; 3]) -> Point {
    (EDGES.iter().zip(shares))
        .fold(NEAR, |(x, y), (edge, share)| (x + share * edge.0, y + share * edge.1))
}

/// The corners of a model's plane, in order around it.
fn corners(first: Span, second: Span, model: &LinearModel) -> [[f64; 3]; 4] {
    let (Span { low: a, high: b }, Span { low: c, high: d }) = (first, second);
    [(a, c), (b, c), (b, d), (a, d)].map(|(u, v)| {
        [u, v, model.intercept + model.coefficients[0] * u + model.coefficients[1] * v]
    })
}
