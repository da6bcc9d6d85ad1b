//! Ranked lists: inclusion frequencies, the importance curve and interactions. Each output has a panel.

use arboleda_diagnostics::{Band, Importance, Inclusion, Interaction, Interactions};
use plotters::style::Color;

use super::hdi_key;
use crate::draw::{Axis, Mark, Page, Panel, color, text};
use crate::{Error, Figure, Plot};

const MAX_PREDICTORS: usize = 50;
const MAX_PAIRS: usize = 15;

/// The shares of the splits, for up to 50 predictors.
impl Plot for [Inclusion] {
    fn plot(&self) -> Result<Figure, Error> {
        let panel = |Inclusion { output, shares, probability }: &Inclusion| {
            let even =
                Mark::horizontal(1.0 / shares.len() as f64, color::GREY).key("an equal share");
            let axis = Axis::numbers("share of the splits").covering([0.0]);
            list((output, *probability), shares, MAX_PREDICTORS, axis, vec![even])
        };
        page("Variable inclusion", self.iter().map(panel))
    }
}

/// The first 50 steps of the importance curve, over the band of the full model.
impl Plot for [Importance] {
    fn plot(&self) -> Result<Figure, Error> {
        let panel = |Importance { output, steps, reference, probability }: &Importance| {
            let signs = std::iter::once("").chain(std::iter::repeat("+ "));
            let steps: Vec<_> = signs
                .zip(steps)
                .map(|(sign, step)| (format!("{sign}{}", step.column), step.r2))
                .collect();
            let shown = &steps[..steps.len().min(MAX_PREDICTORS)];
            let across = [-0.5, shown.len() as f64 - 0.5]
                .map(|row| (row, (reference.lower, reference.upper)));
            let behind = vec![
                Mark::band(across, color::ORANGE.mix(0.3))
                    .key(format!("full model, {}", hdi_key(*probability))),
                Mark::horizontal(reference.mean, color::RED).key("full model, mean"),
                Mark::line(rows(shown).map(|(row, r2)| (row, r2.mean)), color::BLUE, 1.0),
            ];
            let axis = Axis::numbers("r² between the submodel and the full model");
            list((output, *probability), &steps, MAX_PREDICTORS, axis, behind)
        };
        page("Variable importance", self.iter().map(panel))
    }
}

/// Each column is shortened on its own, so that both stay in view.
fn name(pair: &Interaction) -> String {
    let [first, second] =
        pair.columns.each_ref().map(|column| text::shorten(column, text::SMALL, 130.0));
    format!("{first} × {second}")
}

/// The 15 strongest pairs.
impl Plot for [Interactions] {
    fn plot(&self) -> Result<Figure, Error> {
        let panel = |Interactions { output, pairs, probability }: &Interactions| {
            let pairs: Vec<_> = pairs.iter().map(|pair| (name(pair), pair.strength)).collect();
            let axis = Axis::numbers("standard deviation of the joint effect, on the link scale");
            list((output, *probability), &pairs, MAX_PAIRS, axis.covering([0.0]), Vec::new())
        };
        page("Interactions", self.iter().map(panel))
    }
}

fn page(title: &str, panels: impl Iterator<Item = Option<Panel>>) -> Result<Figure, Error> {
    Page::rows(title, 1, panels.flatten()).draw()
}

fn rows(scores: &[(String, Band)]) -> impl Iterator<Item = (f64, Band)> {
    (0..).map(f64::from).zip(scores.iter().map(|&(_, band)| band))
}

/// A row for each of the first `most` scores, drawn over `marks`, unless none can be drawn.
fn list(
    (output, probability): (&str, f64),
    scores: &[(String, Band)],
    most: usize,
    axis: Axis,
    mut marks: Vec<Mark>,
) -> Option<Panel> {
    let shown = &scores[..scores.len().min(most)];
    let means = Mark::dots(rows(shown).map(|(row, at)| (row, at.mean)), color::BLUE, 3.5);
    if !means.has_data() {
        return None;
    }
    let intervals = rows(shown).map(|(row, at)| (row, (at.lower, at.upper)));
    marks.push(Mark::whiskers(intervals, color::MID_BLUE, 3.0).key(hdi_key(probability)));
    marks.push(means.key("posterior mean"));
    let title = match scores.len() {
        all if all > most => format!("Trees of {output}: the first {most} of {all}"),
        _ => format!("Trees of {output}"),
    };
    let labels = shown.iter().map(|(name, _)| name.clone()).collect();
    Some(Panel::list(labels, axis, marks).titled(title))
}
