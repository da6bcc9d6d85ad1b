//! What is allowed in the columns of a model, but may not be what the user meant.

use arboleda_model::{Dim, Graph, rounded};
use arboleda_table::lookalikes;

/// The most columns that get a note.
const SHOWN: usize = 10;

pub(crate) fn on_columns(graph: &Graph) -> Vec<String> {
    let mut notes = Vec::new();
    let inputs = graph.inputs().iter().zip(graph.needed_inputs());
    for (input, _) in
        inputs.filter(|(input, needed)| (*needed || input.is_observed()) && !input.is_derived())
    {
        let (name, values) = (input.name(), input.values());
        match values.iter().filter(|value| value.is_nan()).count() {
            0 => {}
            missing => notes.push(format!(
                "`{name}` is missing in {missing} of {} rows, which the trees take as they are",
                values.len()
            )),
        }
        let labels = graph.levels(input).and_then(Dim::labels);
        notes.extend(labels.and_then(|labels| on_labels(name, labels)));
    }
    shortened(notes)
}

pub(crate) fn on_labels(column: &str, labels: &[String]) -> Option<String> {
    let [a, b] = lookalikes(labels)?;
    Some(format!("`{column}` has the labels {a:?} and {b:?}, which count as different"))
}

pub(crate) fn on_constant_response(response: &str) -> String {
    format!("`{response}` is the same in every row, so its noise cannot be estimated")
}

pub(crate) fn on_copies(response: &str, count: usize) -> Option<String> {
    (count > 0).then(|| format!("{count} row(s) repeat the predictors of another, and `{response}` too more often than by chance. They are taken as copies, and each set counts as one row"))
}

pub(crate) fn on_wild_rows(
    response: &str,
    rows: impl ExactSizeIterator<Item = usize>,
) -> Option<String> {
    let more = if rows.len() > SHOWN { ", ..." } else { "" };
    let listed: Vec<_> = rows.take(SHOWN).map(|row| row.to_string()).collect();
    (!listed.is_empty()).then(|| format!("`{response}` is so far from the rest in row(s) {}{more} that it would decide sigma alone, so it is given almost no weight", listed.join(", ")))
}

pub(crate) fn shortened(mut notes: Vec<String>) -> Vec<String> {
    if notes.len() > SHOWN {
        let more = notes.drain(SHOWN..).len();
        notes.push(format!("and {more} more of this kind"));
    }
    notes
}

/// The first few labels, in quotes.
pub(crate) fn listed(labels: &[String], separator: &str) -> String {
    const LISTED: usize = 12;
    let mut listed: Vec<_> = labels.iter().take(LISTED).map(|label| format!("{label:?}")).collect();
    listed.extend((labels.len() > LISTED).then(|| "...".into()));
    listed.join(separator)
}

/// Sampling weights, such as the people that each row stands for, would pass for that many rows.
pub(crate) fn on_weights(weights: &[f64]) -> Option<String> {
    let (rows, total) = (weights.len() as f64, weights.iter().sum::<f64>());
    (total > 1.25 * rows || total < 0.8 * rows).then(|| {
        format!("the weights add up to {}, so the fit is as sure as one of that many rows, and not of {rows}. If they are sampling weights, write weights(..., scale=true)", rounded(total))
    })
}
