//! The groups that have a row for each draw, computed and written a batch of draws at a time.

use super::{
    LOG_LIKELIHOOD, LOG_PRIOR, POSTERIOR, POSTERIOR_PREDICTIVE, PREDICTIONS, PRIOR,
    PRIOR_PREDICTIVE, column, header, integers_if,
};
use crate::fit::{Evaluation, ForestValues, size_of};
use crate::{Prediction, Result};
use arboleda_model::Quantity;
use arboleda_model::{Family, Graph, Role, Variable};
use arboleda_trace::{GroupWriter, Header, Place};
use rayon::prelude::*;

/// A batch holds about this many values, which is 2 MiB, so that it is written from the cache.
const BATCH_VALUES: usize = 1 << 18;
/// Where draws are so wide that it would hold too few to share among threads, it grows to this
/// many draws, or to 64 MiB.
const SHARED_DRAWS: usize = 8;
const MAX_BATCH_VALUES: usize = 1 << 23;

/// What goes into one file.
pub(super) struct Plan<'g> {
    graph: &'g Graph,
    file: &'static str,
    variables: Vec<&'g Variable>,
}

/// Whether no axis of rows is longer than `most_rows`.
pub(super) fn is_written(graph: &Graph, variable: &Variable, most_rows: usize) -> bool {
    graph.dims_of(variable).iter().all(|dim| !dim.is_rows() || dim.size() <= most_rows)
}

/// A plan for the unobserved variables, and one for each file of `observed` if it would have any.
fn plans<'g>(
    graph: &'g Graph,
    most_rows: usize,
    unobserved: &'static str,
    observed: &[&'static str],
) -> Vec<Plan<'g>> {
    let written =
        graph.variables().iter().filter(|v| v.is_reported() && is_written(graph, v, most_rows));
    let (responses, variables): (Vec<_>, _) =
        written.partition(|variable| variable.role() == Role::Observed);
    let mut plans = vec![Plan { graph, file: unobserved, variables }];
    if !responses.is_empty() {
        plans.extend(observed.iter().map(|file| Plan {
            graph,
            file,
            variables: responses.clone(),
        }));
    }
    plans
}

pub(super) fn posterior(graph: &Graph, most_rows: usize) -> Vec<Plan<'_>> {
    let mut plans = plans(graph, most_rows, POSTERIOR, &[LOG_LIKELIHOOD, POSTERIOR_PREDICTIVE]);
    // ArviZ adds up the whole group, so a part of it would mislead.
    let variables = graph.prior_variables();
    let has_potential = graph.variables().iter().any(|v| v.role() == Role::Potential);
    if !variables.is_empty()
        && !has_potential
        && variables.iter().all(|v| is_written(graph, v, most_rows))
    {
        plans.push(Plan { graph, file: LOG_PRIOR, variables });
    }
    plans
}

pub(super) fn prior(graph: &Graph, most_rows: usize) -> Vec<Plan<'_>> {
    plans(graph, most_rows, PRIOR, &[PRIOR_PREDICTIVE])
}

/// The variables along the new rows, but for BART variables that a named expression stands for.
/// `mu` is the mean of every formula, so it is there even if all rows share one value.
pub(super) fn predictions(graph: &Graph) -> Plan<'_> {
    let is_new = |variable: &&Variable| {
        let dims = graph.dims_of(variable);
        let is_shared_mean = variable.name() == "mu"
            && variable.role() == Role::Deterministic
            && dims.iter().all(|dim| !dim.is_rows());
        is_shared_mean || dims.iter().any(|dim| dim.is_rows() && dim.is_changed())
    };
    let new = || graph.variables().iter().filter(|variable| variable.is_reported()).filter(is_new);
    let is_shown = |bart: &Variable| {
        new().any(|variable| {
            variable.role() == Role::Deterministic && graph.depends_on(variable, bart)
        })
    };
    let variables =
        new().filter(|variable| variable.role() != Role::Bart || !is_shown(variable)).collect();
    Plan { graph, file: PREDICTIONS, variables }
}

impl<'g> Plan<'g> {
    /// The number of values in one draw.
    pub fn width(&self) -> usize {
        self.variables.iter().map(|variable| size_of(self.graph, variable)).sum()
    }

    fn holds_densities(&self) -> bool {
        [LOG_LIKELIHOOD, LOG_PRIOR].contains(&self.file)
    }

    fn quantities(&self) -> impl Iterator<Item = Quantity<'g>> {
        let quantity =
            if self.holds_densities() { Quantity::LogLikelihood } else { Quantity::Value };
        self.variables.iter().map(move |variable| quantity(variable.name()))
    }

    fn append(&self, writer: &mut GroupWriter, draws: usize, values: Vec<Vec<f64>>) -> Result<()> {
        let mut columns = Vec::new();
        for ((variable, quantity), values) in
            self.variables.iter().zip(self.quantities()).zip(values)
        {
            let discrete =
                !self.holds_densities() && variable.family().is_some_and(Family::is_discrete);
            columns.push(column(
                variable.name(),
                &quantity.dims(self.graph)?,
                integers_if(discrete, values),
            ));
        }
        Ok(writer.append(draws, columns)?)
    }
}

/// Writes the files in one pass over the draws. Each batch is written while the next is computed.
pub(super) fn write(
    folder: &Place,
    plans: &[Plan<'_>],
    source: &Prediction,
    forests: Option<&ForestValues>,
) -> Result<()> {
    let Prediction { graph, chains, first_row, .. } = source;
    let open = |plan: &Plan<'_>| {
        let dims = plan.variables.iter().flat_map(|variable| graph.dims_of(variable));
        GroupWriter::new(
            folder.join(plan.file),
            header(Header::sampled(chains.count, chains.length()), chains.seed(), dims),
        )
    };
    let mut writers = plans.iter().map(open).collect::<Result<Vec<_>, _>>()?;
    let quantities: Vec<_> = plans.iter().flat_map(Plan::quantities).collect();
    let evaluation =
        Evaluation::new(graph, chains, &quantities)?.starting_at_row(*first_row).reusing(forests);

    let (total, width) = (chains.draws.len(), evaluation.width().max(1));
    let step = BATCH_VALUES.div_ceil(width).max(SHARED_DRAWS.min(MAX_BATCH_VALUES / width));
    let batch = |first: usize| total.min(first)..total.min(first + step);
    let mut values = evaluation.at(batch(0))?;
    for first in (0..total).step_by(step) {
        let mut rest = values.into_iter();
        let by_file: Vec<Vec<_>> =
            plans.iter().map(|plan| rest.by_ref().take(plan.variables.len()).collect()).collect();
        let append = |(plan, writer, values): (&Plan<'_>, _, _)| {
            plan.append(writer, batch(first).len(), values)
        };
        let files = (plans, &mut writers, by_file).into_par_iter();
        let (written, next) =
            rayon::join(|| files.try_for_each(append), || evaluation.at(batch(first + step)));
        values = written.and(next)?;
    }
    Ok(writers.into_iter().try_for_each(GroupWriter::finish)?)
}
