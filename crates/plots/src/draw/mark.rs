//! The things drawn on a panel, in the positions of its axes.

use plotters::style::RGBAColor;
use plotters::style::text_anchor::HPos;

use super::{Point, color, is_drawable, thin};

/// What a mark makes of its points.
#[derive(Clone)]
pub enum Shape {
    /// A line of this width, broken where a point cannot be drawn.
    Line(f64),
    /// A line of this width for each pair of points.
    Segments(f64),
    /// A filled outline.
    Area,
    /// A filled rectangle for each pair of corners.
    Boxes,
    /// A dot of this radius at each point.
    Dots(f64),
    /// A dashed line across the panel, at the one coordinate that is not NaN.
    Rule,
    /// A short stroke up from the bottom edge at each x.
    Rug,
    Label(String, HPos),
}

#[derive(Clone)]
pub struct Mark {
    pub shape: Shape,
    pub points: Vec<Point>,
    pub color: RGBAColor,
    /// Its entry in the legend.
    pub key: Option<String>,
}

fn is_placed(&(x, y): &Point) -> bool {
    is_drawable(x) && is_drawable(y)
}

impl Mark {
    fn new(shape: Shape, points: Vec<Point>, color: RGBAColor) -> Self {
        Self { shape, points, color, key: None }
    }

    fn pairs(shape: Shape, pairs: impl IntoIterator<Item = [Point; 2]>, color: RGBAColor) -> Self {
        let whole = pairs.into_iter().filter(|pair| pair.iter().all(is_placed));
        Self::new(shape, whole.flatten().collect(), color)
    }

    pub fn line(points: impl IntoIterator<Item = Point>, color: RGBAColor, width: f64) -> Self {
        Self::new(Shape::Line(width), thin::line(points.into_iter().collect()), color)
    }

    pub fn segments(
        ends: impl IntoIterator<Item = [Point; 2]>,
        color: RGBAColor,
        width: f64,
    ) -> Self {
        Self::pairs(Shape::Segments(width), ends, color)
    }

    /// A vertical line at each x, between its two values of y.
    pub fn whiskers(
        sections: impl IntoIterator<Item = (f64, (f64, f64))>,
        color: RGBAColor,
        width: f64,
    ) -> Self {
        let ends = sections.into_iter().map(|(x, (low, high))| [(x, low), (x, high)]);
        Self::segments(ends, color, width)
    }

    pub fn area(outline: impl IntoIterator<Item = Point>, color: RGBAColor) -> Self {
        Self::new(Shape::Area, outline.into_iter().filter(is_placed).collect(), color)
    }

    /// The area between two values of y at each x, from left to right.
    pub fn band(sections: impl IntoIterator<Item = (f64, (f64, f64))>, color: RGBAColor) -> Self {
        let (lower, upper) =
            sections.into_iter().map(|(x, (low, high))| ((x, low), (x, high))).unzip();
        Self::area(thin::line(lower).into_iter().chain(thin::line(upper).into_iter().rev()), color)
    }

    pub fn boxes(corners: impl IntoIterator<Item = [Point; 2]>, color: RGBAColor) -> Self {
        Self::pairs(Shape::Boxes, corners, color)
    }

    pub fn dots(points: impl IntoIterator<Item = Point>, color: RGBAColor, radius: f64) -> Self {
        Self::new(Shape::Dots(radius), thin::dots(points.into_iter().collect()), color)
    }

    /// Observations, fainter and smaller the more of them there are.
    pub fn scatter(points: impl IntoIterator<Item = Point>, color: RGBAColor) -> Self {
        let points = thin::dots(points.into_iter().collect());
        let (radius, opacity) = if points.len() > 500 { (1.6, 0.35) } else { (2.3, 0.55) };
        Self::new(Shape::Dots(radius), points, RGBAColor { 3: opacity, ..color })
    }

    pub fn vertical(x: f64, color: RGBAColor) -> Self {
        Self::new(Shape::Rule, vec![(x, f64::NAN)], color)
    }

    pub fn horizontal(y: f64, color: RGBAColor) -> Self {
        Self::new(Shape::Rule, vec![(f64::NAN, y)], color)
    }

    pub fn rug(positions: impl IntoIterator<Item = f64>) -> Self {
        let kept = thin::dots(positions.into_iter().map(|x| (x, 0.0)).collect());
        Self::new(Shape::Rug, kept.into_iter().map(|(x, _)| (x, f64::NAN)).collect(), color::GREY)
    }

    pub fn label(at: Point, text: impl Into<String>, anchor: HPos) -> Self {
        Self::new(Shape::Label(text.into(), anchor), vec![at], color::INK)
    }

    /// Gives the mark an entry in the legend, which marks with the same words share.
    pub fn key(self, words: impl Into<String>) -> Self {
        Self { key: Some(words.into()), ..self }
    }

    /// Whether it has a point with both coordinates, which rules and rugs do not.
    pub fn has_data(&self) -> bool {
        self.points.iter().any(is_placed)
    }

    pub fn is_visible(&self) -> bool {
        match self.shape {
            Shape::Rule | Shape::Rug => {
                self.points.iter().any(|&(x, y)| is_drawable(x) || is_drawable(y))
            }
            _ => self.has_data(),
        }
    }
}
