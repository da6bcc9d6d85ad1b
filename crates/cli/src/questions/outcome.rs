//! Notes on what the numbers of a command are, where a reader would guess wrong.

use super::Answer;
use arboleda::model::{Family, Graph, ParameterRole, Role, Variable};

pub fn observed(graph: &Graph) -> impl Iterator<Item = &Variable> {
    graph.variables().iter().filter(|variable| variable.role() == Role::Observed)
}

/// Says so if the response is a function of a column, such as `log(price)`.
pub fn note_transform(out: &mut dyn Answer, graph: &Graph) {
    for name in observed(graph).map(Variable::name) {
        let function = name.strip_suffix(')').and_then(|call| call.split_once('('));
        if function.is_some_and(|(function, _)| function.chars().all(char::is_alphanumeric)) {
            out.tell(format_args!(
                "note: these are values on the scale of {name}, and are not transformed back"
            ));
        }
    }
}

/// Says so if a quantile stands where the expected response would.
pub fn note_quantile(out: &mut dyn Answer, graph: &Graph, response: &Variable) {
    let parameters = response.family().map_or(&[][..], Family::parameters);
    if parameters.iter().any(|parameter| parameter.role == ParameterRole::Quantile) {
        out.tell(format_args!("note: the estimates are of the {}", graph.describe_mean(response)));
    }
}

/// Says so if an expected time stands where survival is likely to be wanted.
pub fn note_censoring(out: &mut dyn Answer, graph: &Graph) {
    let is_time = |variable: &Variable| {
        matches!(variable.family(), Some(Family::Weibull | Family::LogNormal))
    };
    if observed(graph).any(|variable| variable.is_censored() && is_time(variable)) {
        out.tell(
            "note: an expected time rests on the family's tail beyond the end of the study; --times gives survival within it",
        );
    }
}
