//! The fit folder: a file for each ArviZ group, and in `model/` all that a [`Fit`](crate::Fit) is loaded from.

mod checkpoints;
mod data;
mod destination;
mod labels;
mod model;
mod packed;
mod sampled;
mod save;
mod stats;

pub(crate) use checkpoints::RunFolder;
pub use destination::Destination;
pub use save::Saved;

use crate::error::SizeLimit;
use arboleda_model::Dim;
use arboleda_trace::{Header, Values, Variable};
use std::collections::HashSet;

const POSTERIOR: &str = "posterior.arrow";
const SAMPLE_STATS: &str = "sample_stats.arrow";
const LOG_LIKELIHOOD: &str = "log_likelihood.arrow";
const LOG_PRIOR: &str = "log_prior.arrow";
const POSTERIOR_PREDICTIVE: &str = "posterior_predictive.arrow";
const OBSERVED_DATA: &str = "observed_data.arrow";
const CONSTANT_DATA: &str = "constant_data.arrow";
const PRIOR: &str = "prior.arrow";
const PRIOR_PREDICTIVE: &str = "prior_predictive.arrow";
const PREDICTIONS: &str = "predictions.arrow";
/// The groups that saving a fit may write.
const GROUPS: [&str; 9] = [
    POSTERIOR,
    SAMPLE_STATS,
    LOG_LIKELIHOOD,
    LOG_PRIOR,
    POSTERIOR_PREDICTIVE,
    OBSERVED_DATA,
    CONSTANT_DATA,
    PRIOR,
    PRIOR_PREDICTIVE,
];

const ON_DISK: SizeLimit = SizeLimit {
    gibibytes: 16,
    what: "writing every draw",
    remedy: "write fewer rows or fewer draws",
};

/// Adds the attributes of every group, and the labels of those of `dims` that have any.
fn header<'d>(base: Header, seed: u64, dims: impl IntoIterator<Item = &'d Dim>) -> Header {
    let mut header = base
        .attr("inference_library", "arboleda")
        .attr("inference_library_version", env!("CARGO_PKG_VERSION"))
        .attr("seed", seed);
    for dim in dims {
        if let Some(labels) = dim.labels() {
            header.coords.entry(dim.name().into()).or_insert_with(|| labels::coordinates(labels));
        }
    }
    header
}

fn column(name: &str, dims: &[&Dim], values: impl Into<Values>) -> Variable {
    Variable::array(name, dims.iter().map(|dim| (dim.name(), dim.size())), values)
}

/// Takes `name`, with as many underscores after it as make it a new one.
fn free_name(name: &str, taken: &mut HashSet<String>) -> String {
    let mut name = name.to_owned();
    while !taken.insert(name.clone()) {
        name.push('_');
    }
    name
}

/// Counts and classes are stored as integers, which is how ArviZ tells that they are discrete.
fn integers_if(discrete: bool, values: Vec<f64>) -> Values {
    if !discrete {
        return values.into();
    }
    let integer = |value: f64| if value.is_nan() { -1 } else { value as i64 };
    values.into_iter().map(integer).collect::<Vec<_>>().into()
}

fn io_error(
    action: &'static str,
    path: &std::path::Path,
) -> impl Fn(std::io::Error) -> arboleda_trace::Error {
    move |cause| arboleda_trace::Error::Io { action, path: path.into(), cause }
}
