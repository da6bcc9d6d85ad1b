//! Ranked lists: inclusion frequencies, the importance curve and interactions.

use plotters::style::Color;

use crate::draw::{Axis, Mark, Page, Panel, color};
use crate::{Error, Figure, Interval};

const MAX_ROWS: usize = 50;

/// A named estimate. An interval of NaN is not drawn.
#[derive(Debug, Clone, PartialEq)]
pub struct Score {
    /// A predictor, or a pair such as "hour × weekday".
    pub name: String,
    /// Its mean and HDI.
    pub estimate: Interval,
}

/// Each predictor's share of the splits, largest first, up to 50 of them.
pub fn inclusion(shares: &[Score]) -> Result<Figure, Error> {
    let even = Mark::horizontal(1.0 / shares.len() as f64, color::GREY).key("an equal share");
    let axis = Axis::numbers("share of the splits").covering([0.0]);
    list("Variable inclusion", &ranked(shares), axis, vec![even])
}

/// The importance curve, up to its first 50 steps. `steps` has the predictors from best to worst,
/// each with the r² of the submodel that ends with it; `reference` is that of the full model
/// against itself.
pub fn importance(steps: &[Score], reference: Interval) -> Result<Figure, Error> {
    let mut steps = steps.to_vec();
    for step in steps.iter_mut().skip(1) {
        step.name.insert_str(0, "+ ");
    }
    let shown = &steps[..steps.len().min(MAX_ROWS)];
    let across =
        [-0.5, shown.len() as f64 - 0.5].map(|row| (row, (reference.lower, reference.upper)));
    let behind = vec![
        Mark::band(across, color::ORANGE.mix(0.3)).key("full model, 94% HDI"),
        Mark::horizontal(reference.mean, color::RED).key("full model, mean"),
        Mark::line(
            rows(shown).map(|(row, r2)| (row, r2.mean)),
            color::BLUE,
            1.0,
        ),
    ];
    let axis = Axis::numbers("r² between the submodel and the full model");
    list("Variable importance", &steps, axis, behind)
}

/// The pairs of predictors, strongest first, up to 50 of them. `measure` labels the axis.
pub fn interactions(pairs: &[Score], measure: &str) -> Result<Figure, Error> {
    list(
        "Interactions",
        &ranked(pairs),
        Axis::numbers(measure).covering([0.0]),
        Vec::new(),
    )
}

fn ranked(scores: &[Score]) -> Vec<Score> {
    // `max` puts NaN last.
    let strength = |score: &Score| score.estimate.mean.max(f64::NEG_INFINITY);
    let mut scores = scores.to_vec();
    scores.sort_by(|a, b| strength(b).total_cmp(&strength(a)));
    scores
}

fn rows(scores: &[Score]) -> impl Iterator<Item = (f64, Interval)> {
    (0..)
        .map(f64::from)
        .zip(scores.iter().map(|score| score.estimate))
}

/// A row for each score, drawn over `marks`.
fn list(title: &str, scores: &[Score], axis: Axis, mut marks: Vec<Mark>) -> Result<Figure, Error> {
    let shown = &scores[..scores.len().min(MAX_ROWS)];
    let means = Mark::dots(
        rows(shown).map(|(row, at)| (row, at.mean)),
        color::BLUE,
        3.5,
    );
    if !means.has_data() {
        return Err(Error::Empty(title.into()));
    }
    let intervals = rows(shown).map(|(row, at)| (row, (at.lower, at.upper)));
    marks.push(Mark::whiskers(intervals, color::MID_BLUE, 3.0).key("94% HDI"));
    marks.push(means.key("posterior mean"));
    let title = match scores.len() {
        ..=MAX_ROWS => title.into(),
        all => format!("{title}: the first {MAX_ROWS} of {all}"),
    };
    let labels = shown.iter().map(|score| score.name.clone()).collect();
    Page::single(title, Panel::list(labels, axis, marks)).draw()
}
