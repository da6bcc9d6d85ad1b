//! The labels of the entries of an array.

use arboleda_model::Dim;

/// A label for each combination of positions on `dims`, in row-major order.
pub(crate) fn labels(dims: &[&Dim]) -> Vec<String> {
    let label =
        |dim: &Dim, i: usize| dim.labels().map_or_else(|| i.to_string(), |all| all[i].clone());
    let mut combinations = vec![Vec::new()];
    for dim in dims {
        let extend = |start: Vec<String>| {
            (0..dim.size()).map(move |i| [&start[..], &[label(dim, i)]].concat())
        };
        combinations = combinations.into_iter().flat_map(extend).collect();
    }
    combinations.iter().map(|parts| parts.join(", ")).collect()
}
