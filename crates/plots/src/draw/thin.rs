//! Cutting long series down to what a picture can show, without losing their extremes.

use std::collections::HashSet;

use super::{Point, Span, is_drawable};

/// The stretches that a long line or band is divided into: about one for each pixel.
const STRETCHES: usize = 500;
const MAX_DOTS: usize = 4000;

/// The ends, the lowest and the highest point of each stretch of a line, in their order.
pub fn line(points: Vec<Point>) -> Vec<Point> {
    if points.len() <= 4 * STRETCHES {
        return points;
    }
    let mut kept = Vec::new();
    for stretch in points.chunks(points.len().div_ceil(STRETCHES)) {
        let span = Span::of(stretch.iter().map(|point| point.1));
        let [low, high] =
            span.ends().map(|y| stretch.iter().position(|point| point.1 == y).unwrap_or(0));
        kept.extend(
            [0, low.min(high), low.max(high), stretch.len() - 1].map(|index| stretch[index]),
        );
    }
    kept.dedup();
    kept
}

/// The points, with only the first of those that share a cell of a grid if they are many. The
/// grid is the finest that leaves few enough, so that outliers stay.
pub fn dots(mut points: Vec<Point>) -> Vec<Point> {
    points.retain(|&(x, y)| is_drawable(x) && is_drawable(y));
    let across = Span::of(points.iter().map(|point| point.0)).widened();
    let up = Span::of(points.iter().map(|point| point.1)).widened();
    let mut cells = 512.0;
    while points.len() > MAX_DOTS {
        let mut taken = HashSet::new();
        points.retain(|&(x, y)| {
            taken.insert(((across.share(x) * cells) as u16, (up.share(y) * cells) as u16))
        });
        cells *= 0.8;
    }
    points
}
