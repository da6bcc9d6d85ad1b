//! Notes on what the numbers of `predict`, `pdp` and `ice` are, where a reader would guess wrong.

use crate::output::note;
use arboleda::model::{Family, Graph, ParameterRole, Role, Variable};

pub fn observed(graph: &Graph) -> impl Iterator<Item = &Variable> {
    graph.variables().iter().filter(|variable| variable.role() == Role::Observed)
}

/// Says so if the response is a function of a column, such as `log(price)`.
pub fn note_transform(graph: &Graph) {
    for name in observed(graph).map(Variable::name) {
        let function = name.strip_suffix(')').and_then(|call| call.split_once('('));
        if function.is_some_and(|(function, _)| function.chars().all(char::is_alphanumeric)) {
            note(format_args!(
                "note: these are values on the scale of {name}, and are not transformed back"
            ));
        }
    }
}

/// Says so if a quantile stands where the expected response would.
pub fn note_quantile(graph: &Graph, response: &Variable) {
    let parameters = response.family().map_or(&[][..], Family::parameters);
    if parameters.iter().any(|parameter| parameter.role == ParameterRole::Quantile) {
        note(format_args!("note: the estimates are of the {}", graph.describe_mean(response)));
    }
}
