//! The report's section on what the trees say about the predictors.

use crate::page::{Page, Part};
use arboleda_diagnostics::{Error, Explainer, Ice, Importance, Inclusion, Order, Rows};
use arboleda_plots::Plot;

const MAX_OUTPUTS: usize = 12;
const OUTPUTS_SIDE_BY_SIDE: usize = 3;
/// An output with more panels gets a picture of its own, since a column of them would be too long.
const FEW_PANELS: usize = 5;
const MAX_CURVES: usize = 30;
const MAX_ICE_PANELS: usize = 6;
const ICE_ROWS: usize = 40;
/// The time of a backward search grows with the square of the number of predictors.
const MAX_BACKWARD: usize = 50;

pub(super) fn explain(page: &mut Page, explainer: &Explainer<'_>) -> Result<(), Error> {
    page.section("Predictors");
    let inclusion = explainer.inclusion()?;
    let is_narrow = inclusion.iter().all(|output| output.shares.len() <= MAX_BACKWARD);
    let importance =
        explainer.importance(if is_narrow { Order::Backward } else { Order::Count })?;
    let columns = best_columns(&importance);
    if importance.len() > MAX_OUTPUTS {
        page.paragraph(&format!(
            "The first {MAX_OUTPUTS} of {} outputs are drawn.",
            importance.len()
        ));
    }
    if let [column] = columns[..] {
        page.part("Fitted curve", |page| {
            let curves = explainer.fitted_curve(column)?;
            let caption = format!(
                "The {}. The bands hold the curve itself, not new observations.",
                in_words(curves.iter().map(|fitted| &fitted.curve.label))
            );
            by_output(page, &caption, curves, |fitted| &fitted.curve.output)
        });
        return Ok(());
    }

    page.part("Importance", |page| rankings(page, first(&importance), first(&inclusion)));
    let best = |most: usize| explainer.clone().columns(columns.iter().copied().take(most));
    page.part("Partial dependence", |page| {
        if columns.len() > MAX_CURVES {
            page.paragraph(&format!("The best {MAX_CURVES} of {} predictors.", columns.len()));
        }
        let curves = best(MAX_CURVES).partial_dependence()?;
        let caption = format!(
            "The {}, averaged over the rows, if every row had this value. Where predictors are correlated, \
             that includes rows unlike any in the data; and effects of opposite signs cancel.",
            in_words(curves.iter().map(|curve| &curve.label))
        );
        by_output(page, &caption, curves, |curve| &curve.output)
    });
    page.part("Single rows", |page| {
        let curves = best(MAX_ICE_PANELS).link_scale().ice(Rows::Sample(ICE_ROWS))?;
        let caption = format!(
            "The {} in some rows as the best predictors change, from a common start. \
             Curves that fan out show an interaction.",
            in_words(curves.iter().map(|ice| &ice.label))
        );
        by_output(page, &caption, curves.into_iter().map(Ice::centred).collect(), |ice| &ice.output)
    });
    page.part("Interactions", |page| interactions(page, explainer));
    Ok(())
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
    let mut seen = std::collections::HashSet::new();
    labels.map(variable).filter(|&label| seen.insert(label)).collect::<Vec<_>>().join(" and the ")
}

/// Every column once: the best of each output, then the second best, and so on.
fn best_columns(importance: &[Importance]) -> Vec<&str> {
    let steps = importance.iter().flat_map(|output| output.steps.iter().enumerate());
    let mut ranked: Vec<_> = steps.map(|(rank, step)| (rank, step.column.as_str())).collect();
    ranked.sort_by_key(|&(rank, _)| rank);
    let mut seen = std::collections::HashSet::new();
    ranked.into_iter().map(|(_, column)| column).filter(|&column| seen.insert(column)).collect()
}

fn rankings(page: &mut Page, importance: &[Importance], inclusion: &[Inclusion]) -> Part<()> {
    let caption = "How closely the trees follow the full model when they are pruned to the best one, two, ... \
                   predictors. Those down to the first that reaches the band are enough.";
    page.figure(caption, &importance.plot()?);
    page.figure("How often the trees split on each predictor.", &inclusion.plot()?);
    Ok(())
}

fn interactions(page: &mut Page, explainer: &Explainer<'_>) -> Part<()> {
    let outputs = explainer.interactions()?;
    let outputs = first(&outputs);
    let strongest = outputs.iter().filter_map(|output| output.pairs.first());
    let Some(strongest) = strongest.max_by(|a, b| a.strength.mean.total_cmp(&b.strength.mean))
    else {
        page.paragraph("No two predictors act together in any draw.");
        return Ok(());
    };
    page.figure(
        "What two predictors do together beyond the sum of what each does alone.",
        &outputs.plot()?,
    );
    let [across, up] = &strongest.columns;
    let maps = explainer.pair_dependence(across, up)?;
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
