//! The report's opening: what the data are, and how much the main predictors change the outcome.

use crate::page::{Page, Part};
use arboleda_diagnostics::{Effect, Effects, Forecast, percentage, to_scale};
use arboleda_model::{Dim, Graph, ParameterRole, Role, Variable, rounded};
use arboleda_plots::Plot;

/// Of a category with more changes than this, only the largest are told.
const MAX_CHANGES: usize = 3;

pub(super) fn found(
    page: &mut Page,
    graph: &Graph,
    effects: Vec<Part<Effects>>,
    series: Option<Part<Forecast>>,
) {
    let observed = Vec::from_iter(graph.variables().iter().filter(|v| v.role() == Role::Observed));
    observed
        .iter()
        .filter_map(|variable| describe_data(graph, variable))
        .for_each(|text| page.paragraph(&text));
    let is_ordinal = observed
        .iter()
        .any(|v| v.family().is_some_and(|family| family.has(ParameterRole::CutPoints)));
    // A column that bears only on the noise has no effect to tell.
    let effects = Vec::from_iter(effects.into_iter().flatten());
    let mut told = Vec::from_iter(effects.iter().map(|all| (all, main_changes(all, is_ordinal))));
    let size = |changes: &[&Effect]| {
        changes.iter().map(|change| change.estimate.mean.abs()).fold(0.0, f64::max)
    };
    told.sort_by(|a, b| size(&b.1).total_cmp(&size(&a.1)));
    if let Some((first, _)) = told.first() {
        page.paragraph(&format!(
            "Each line changes one thing in every row and leaves the rest as it is; the largest change comes first. \
             Numbers go from their lower to their upper quartile. A range holds the truth with a probability of {}.",
            percentage(first.probability)
        ));
        let sentences = told
            .iter()
            .flat_map(|(all, changes)| changes.iter().map(|change| sentence(&all.column, change)));
        page.list(sentences);
        page.notice("These are associations. They are effects of a cause only if nothing that is left out of the model drives both.");
    }
    if let Some(series) = series {
        page.part("Over time", |page| {
            page.figure(
                "The data, with what the model expects and where it expects single values to fall.",
                &series?.plot()?,
            );
            Ok(())
        });
    }
}

fn describe_data(graph: &Graph, variable: &Variable) -> Option<String> {
    let (name, known) = (variable.name(), graph.observations(variable).ok()?);
    let rows = 0..known.values.len();
    let total: f64 = rows.clone().map(|row| known.weight(row)).sum();
    let mean = |of: &dyn Fn(f64) -> f64| {
        rows.clone().map(|row| known.weight(row) * of(known.values[row])).sum::<f64>() / total
    };
    let input = graph.inputs().iter().find(|input| input.is_observed() && input.name() == name)?;
    let facts = match (known.describe_censoring(), graph.levels(input).and_then(Dim::labels)) {
        (Some(censoring), _) => censoring,
        (_, Some(labels)) if labels.len() > 10 => format!("{} classes", labels.len()),
        (_, Some(labels)) => {
            let share = |(label, class): (&String, u32)| {
                format!(
                    "“{label}” in {:.0}%",
                    100.0 * mean(&|value| f64::from(value == f64::from(class)))
                )
            };
            format!("it is {}", Vec::from_iter(labels.iter().zip(0..).map(share)).join(", "))
        }
        _ => format!("it averages {}", rounded(mean(&|value| value))),
    };
    let weighted = if known.weights.is_some() { "weighted " } else { "" };
    Some(format!("The outcome is {name}, in {} {weighted}rows: {facts}.", rows.len()))
}

/// For each change of the column, the effect on one output: the highest of ordered classes, or the
/// first measure of survival, or else the one that moves most.
fn main_changes(all: &Effects, is_ordinal: bool) -> Vec<&Effect> {
    let size = |a: &&Effect, b: &&Effect| a.estimate.mean.abs().total_cmp(&b.estimate.mean.abs());
    let main = match all.effects.first() {
        _ if is_ordinal => all.effects.last(),
        Some(first) if first.label.starts_with("survival") => Some(first),
        _ => all.effects.iter().max_by(size),
    };
    let mut changes = Vec::from_iter(
        all.effects.iter().filter(|effect| main.is_some_and(|main| main.output == effect.output)),
    );
    let mut sizes = changes.clone();
    sizes.sort_by(|a, b| size(b, a));
    changes.retain(|change| sizes.iter().take(MAX_CHANGES).any(|large| large.to == change.to));
    changes
}

fn sentence(column: &str, Effect { label, from, to, averages, estimate, .. }: &Effect) -> String {
    let is_share = label.starts_with("probability") || label.starts_with("survival");
    let (factor, sign, unit) = if is_share { (100.0, "%", " points") } else { (1.0, "", "") };
    // One digit more than the interval is wide by.
    let number =
        |value: f64| to_scale(factor * value, 10.0 * factor * (estimate.upper - estimate.lower));
    let short = |value: &String| {
        value.parse().map_or(value.clone(), |number: f64| {
            if value.len() > 8 { rounded(number) } else { value.clone() }
        })
    };
    let label = label
        .strip_suffix(']')
        .map_or(label.clone(), |open| open.replacen('[', " being “", 1) + "”");
    let ([before, after], [lower, upper]) =
        (averages.map(number), [estimate.lower, estimate.upper]);
    let outcome = match estimate.mean {
        _ if lower <= 0.0 && 0.0 <= upper => format!(
            "does not clearly differ from {before}{sign}: the change is between {} and {}{unit}",
            number(lower),
            number(upper)
        ),
        rise @ 0.0.. => format!(
            "rises from {before}{sign} to {after}{sign}, by {}{unit} ({} to {})",
            number(rise),
            number(lower),
            number(upper)
        ),
        fall => format!(
            "falls from {before}{sign} to {after}{sign}, by {}{unit} ({} to {})",
            number(-fall),
            number(-upper),
            number(-lower)
        ),
    };
    format!("When {column} goes from {} to {}, the {label} {outcome}.", short(from), short(to))
}
