//! The report's section on what each predictor does.

use crate::page::{Page, Part};
use crate::words::Words;
use arboleda_diagnostics::{
    Error, Explainer, GroupEffects, Ice, Importance, Inclusion, Order, Rows,
};
use arboleda_model::Graph;
use arboleda_plots::Plot;
use std::collections::HashSet;

const MAX_OUTPUTS: usize = 12;
const OUTPUTS_SIDE_BY_SIDE: usize = 3;
/// An output with more panels gets a picture of its own, since a column of them would be too long.
const FEW_PANELS: usize = 5;
const MAX_CURVES: usize = 30;
const MAX_ICE_PANELS: usize = 6;
const ICE_ROWS: usize = 40;
/// The time of a backward search grows with the square of the number of predictors.
const MAX_BACKWARD: usize = 50;

/// The opening tells the effects of this many predictors of the trees, and of as many others.
const MAX_TOLD: usize = 8;
/// A term outside the trees takes a pass over them for each point, and has no steps to show.
const TERM_POINTS: usize = 12;

pub(super) struct Predictors<'f> {
    explainer: Explainer<'f>,
    inclusion: Vec<Inclusion>,
    importance: Vec<Importance>,
    /// Those of the trees, best first, and those of other terms.
    in_trees: Vec<String>,
    in_terms: Vec<String>,
    groups: Vec<Part<GroupEffects>>,
}

impl<'f> Predictors<'f> {
    pub fn new(
        graph: &Graph,
        explainer: Explainer<'f>,
        groups: Vec<(&str, Part<GroupEffects>)>,
    ) -> Result<Self, Error> {
        let (mut inclusion, mut importance) = (Vec::new(), Vec::new());
        if graph.variables().iter().any(|variable| variable.bart().is_some()) {
            inclusion = explainer.inclusion()?;
            let is_narrow = inclusion.iter().all(|output| output.shares.len() <= MAX_BACKWARD);
            let order = if is_narrow { Order::Backward } else { Order::Count };
            importance = explainer.clone().first_outputs(MAX_OUTPUTS).importance(order)?;
        }
        // A model without terms has nothing to explain.
        let mut in_terms = explainer.predictors().unwrap_or_default();
        // A few single days would show their seasons as a trend. The series has all of them.
        in_terms.retain(|column| !graph.has_date_parts(column));
        let mut in_trees = best_columns(&importance, &inclusion);
        let (explained, ranked) =
            (HashSet::<_>::from_iter(in_terms.clone()), HashSet::<_>::from_iter(in_trees.clone()));
        in_trees.retain(|column| explained.contains(column));
        in_terms.retain(|column| {
            !ranked.contains(column) && groups.iter().all(|(groups, _)| groups != column)
        });
        let groups = groups.into_iter().map(|(_, effects)| effects).collect();
        Ok(Self { explainer, inclusion, importance, in_trees, in_terms, groups })
    }

    /// The columns whose effects are worth a sentence.
    pub fn main(&self) -> impl Iterator<Item = &str> {
        self.in_terms
            .iter()
            .take(MAX_TOLD)
            .chain(self.in_trees.iter().take(MAX_TOLD))
            .map(String::as_str)
    }

    pub fn explain(mut self, page: &mut Page, words: &Words) {
        if self.in_trees.len() + self.in_terms.len() + self.groups.len() == 0 {
            return;
        }
        page.section("Predictors");
        if self.inclusion.len() > MAX_OUTPUTS {
            page.paragraph(&format!(
                "The first {MAX_OUTPUTS} of {} outputs are drawn.",
                self.inclusion.len()
            ));
        }
        match (&self.in_trees[..], &self.in_terms[..]) {
            ([], []) => {}
            ([column], []) | ([], [column]) => {
                page.part("Fitted curve", |page| self.fitted_curve(page, column))
            }
            _ => page.part("Partial dependence", |page| self.dependence(page)),
        }
        for effects in self.groups.drain(..) {
            page.part("Groups", |page| {
                page.figure("How far each group is from a typical one, on the scale that the terms add up on.", &effects?.plot()?);
                Ok(())
            });
        }
        if self.in_trees.len() < 2 {
            return;
        }
        self.importance.iter_mut().for_each(|of| of.output = words.subject(&of.output));
        self.inclusion.iter_mut().for_each(|of| of.output = words.subject(&of.output));
        page.part("Importance", |page| rankings(page, &self.importance, first(&self.inclusion)));
        page.part("Single rows", |page| {
            let best = self.explainer.clone().columns(self.in_trees.iter().take(MAX_ICE_PANELS));
            let curves = best.link_scale().ice(Rows::Sample(ICE_ROWS))?;
            let caption = format!(
                "The {} in some rows as the best predictors change, from a common start. \
                 Curves that fan out show an interaction.",
                in_words(curves.iter().map(|ice| &ice.label))
            );
            by_output(page, &caption, curves.into_iter().map(Ice::centred).collect(), |ice| {
                &ice.output
            })
        });
        page.part("Interactions", |page| interactions(page, &self.explainer, words));
    }

    fn fitted_curve(&self, page: &mut Page, column: &str) -> Part<()> {
        let curves = self.explainer.fitted_curve(column)?;
        let caption = format!(
            "The {}. The bands hold the curve itself, not new observations.",
            in_words(curves.iter().map(|fitted| &fitted.curve.label))
        );
        by_output(page, &caption, curves, |fitted| &fitted.curve.output)
    }

    fn dependence(&self, page: &mut Page) -> Part<()> {
        let mut curves = Vec::new();
        for (columns, explainer) in [
            (&self.in_terms, self.explainer.clone().points(TERM_POINTS)),
            (&self.in_trees, self.explainer.clone()),
        ] {
            if columns.len() > MAX_CURVES {
                page.paragraph(&format!("The first {MAX_CURVES} of {} predictors.", columns.len()));
            }
            if !columns.is_empty() {
                curves.extend(
                    explainer.columns(columns.iter().take(MAX_CURVES)).partial_dependence()?,
                );
            }
        }
        let caption = format!(
            "The {}, averaged over the rows, if every row had this value. Where predictors are correlated, \
             that includes rows unlike any in the data; and effects of opposite signs cancel.",
            in_words(curves.iter().map(|curve| &curve.label))
        );
        by_output(page, &caption, curves, |curve| &curve.output)
    }
}

fn first<T>(outputs: &[T]) -> &[T] {
    &outputs[..outputs.len().min(MAX_OUTPUTS)]
}

/// What the panels show, for a caption: "expected price and the sigma of price". The outputs of one
/// variable, such as its classes, are named once.
fn in_words<'l>(labels: impl Iterator<Item = &'l String>) -> String {
    let variable = |label: &'l String| {
        let output = label.strip_suffix(']').and_then(|label| label.split_once('['));
        output.map_or(label.as_str(), |(variable, _)| variable)
    };
    let mut seen = HashSet::new();
    labels.map(variable).filter(|&label| seen.insert(label)).collect::<Vec<_>>().join(" and the ")
}

/// Every column once: the best of each output, then the second best, and so on. Those of outputs
/// without an importance come last.
fn best_columns(importance: &[Importance], inclusion: &[Inclusion]) -> Vec<String> {
    let steps = importance.iter().flat_map(|output| output.steps.iter().enumerate());
    let mut ranked: Vec<_> = steps.map(|(rank, step)| (rank, &step.column)).collect();
    ranked.sort_by_key(|&(rank, _)| rank);
    let others = inclusion.iter().flat_map(|output| &output.shares).map(|(column, _)| column);
    let (columns, mut seen) = (ranked.into_iter().map(|(_, column)| column), HashSet::new());
    columns.chain(others).filter(|&column| seen.insert(column)).cloned().collect()
}

fn rankings(page: &mut Page, importance: &[Importance], inclusion: &[Inclusion]) -> Part<()> {
    let caption = "How closely the trees follow the full model when they are pruned to the best one, two, ... \
                   predictors. Those down to the first that reaches the band are enough.";
    page.figure(caption, &importance.plot()?);
    page.figure("How often the trees split on each predictor.", &inclusion.plot()?);
    Ok(())
}

fn interactions(page: &mut Page, explainer: &Explainer<'_>, words: &Words) -> Part<()> {
    let mut outputs = explainer.clone().first_outputs(MAX_OUTPUTS).interactions()?;
    outputs.iter_mut().for_each(|of| of.output = words.subject(&of.output));
    let strongest = outputs.iter().filter_map(|output| output.pairs.first());
    let Some(strongest) = strongest.max_by(|a, b| a.strength.mean.total_cmp(&b.strength.mean))
    else {
        page.paragraph("No two predictors act together in any draw.");
        return Ok(());
    };
    page.figure(
        "What two predictors do together beyond the sum of what each does alone.",
        &outputs[..].plot()?,
    );
    let [across, up] = &strongest.columns;
    // On another scale, effects that only add up would look like an interaction.
    let maps = explainer.clone().link_scale().pair_dependence(across, up)?;
    let caption = format!(
        "The {}, averaged over the rows, for the strongest pair. Few rows may lie in some cells.",
        in_words(maps.iter().map(|map| &map.label))
    );
    page.figure(&caption, &first(&maps).plot()?);
    Ok(())
}

/// Draws a few outputs at a time, so that no picture is wider than the page.
fn by_output<T>(
    page: &mut Page,
    mut caption: &str,
    mut panels: Vec<T>,
    output: fn(&T) -> &String,
) -> Part<()>
where
    [T]: Plot,
{
    let mut outputs = Vec::new();
    for name in panels.iter().map(output) {
        if !outputs.contains(name) {
            outputs.push(name.clone());
        }
    }
    let has_few_panels =
        |name| panels.iter().filter(|panel| output(panel) == name).count() <= FEW_PANELS;
    let side_by_side = if outputs.iter().all(has_few_panels) { OUTPUTS_SIDE_BY_SIDE } else { 1 };
    for outputs in first(&outputs).chunks(side_by_side) {
        let drawn: Vec<T> =
            panels.extract_if(.., |panel| outputs.contains(output(panel))).collect();
        page.figure(std::mem::take(&mut caption), &drawn.plot()?);
    }
    Ok(())
}
