//! What is allowed in the columns of a model, but may not be what the user meant.

use arboleda_model::{Dim, Graph};
use arboleda_table::lookalikes;

/// The most columns that get a note.
const SHOWN: usize = 10;

pub(crate) fn on_columns(graph: &Graph) -> Vec<String> {
    let mut notes = Vec::new();
    for input in graph.inputs() {
        let (name, values) = (input.name(), input.values());
        match values.iter().filter(|value| value.is_nan()).count() {
            0 => {}
            missing => notes.push(format!(
                "`{name}` is missing in {missing} of {} rows, which the trees take as they are",
                values.len()
            )),
        }
        if let Some([a, b]) = graph.levels(input).and_then(Dim::labels).and_then(lookalikes) {
            notes
                .push(format!("`{name}` has the labels {a:?} and {b:?}, which count as different"));
        }
    }
    if notes.len() > SHOWN {
        let more = notes.drain(SHOWN..).len();
        notes.push(format!("and {more} more of this kind"));
    }
    notes
}
