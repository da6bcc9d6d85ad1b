//! The sampler's report on each draw: the group `sample_stats`, and its copy in `model/`.

use super::{SAMPLE_STATS, column, header};
use crate::{Fit, Result};
use arboleda_model::{BartVariable, Draw};
use arboleda_samplers::{NutsStats, Stats};
use arboleda_trace::{Arrays, Element, Error, Group, Header, Values, Variable};
use rayon::prelude::*;
use std::path::Path;

/// A column for each statistic, under PyMC's name. Without NUTS nothing diverges.
pub(super) fn columns(stats: &[Stats]) -> Vec<(&'static str, Values)> {
    fn each<S, T>(stats: &[S], field: fn(&S) -> T) -> Values
    where
        Vec<T>: Into<Values>,
    {
        stats.iter().map(field).collect::<Vec<_>>().into()
    }
    let mut columns = vec![
        ("lp", each(stats, |stats| stats.lp)),
        ("diverging", each(stats, |stats| stats.nuts.is_some_and(|nuts| nuts.diverging))),
    ];
    if let Some(nuts) = stats.iter().map(|stats| stats.nuts).collect::<Option<Vec<_>>>() {
        columns.extend([
            ("energy", each(&nuts, |nuts| nuts.energy)),
            ("step_size", each(&nuts, |nuts| nuts.step_size)),
            ("tree_depth", each(&nuts, |nuts| nuts.tree_depth as i64)),
            ("n_steps", each(&nuts, |nuts| nuts.n_steps as i64)),
            ("acceptance_rate", each(&nuts, |nuts| nuts.acceptance_rate)),
            ("reached_max_treedepth", each(&nuts, |nuts| nuts.reached_max_treedepth)),
        ]);
    }
    columns
}

/// Takes the [`columns`] of `count` draws out of the arrays of the file at `path`.
pub(super) fn take(arrays: &mut Arrays, path: &Path, count: usize) -> Result<Vec<Stats>> {
    fn take<T: Element>(
        arrays: &mut Arrays,
        name: &str,
        (path, count): (&Path, usize),
    ) -> Result<Vec<T>, Error> {
        let values = arrays.take(name)?;
        let reason = || format!("`{name}` does not have {count} draws");
        (values.len() == count)
            .then_some(values)
            .ok_or_else(|| Error::Damaged { path: path.into(), reason: reason() })
    }
    let file = (path, count);
    let lp: Vec<f64> = take(arrays, "lp", file)?;
    let stats = |i: usize, nuts| Stats { lp: lp[i], nuts, forests: Vec::new() };
    if arrays.names().all(|name| name != "energy") {
        return Ok((0..count).map(|i| stats(i, None)).collect());
    }
    let diverging = take(arrays, "diverging", file)?;
    let energy = take(arrays, "energy", file)?;
    let step_size = take(arrays, "step_size", file)?;
    let tree_depth: Vec<i64> = take(arrays, "tree_depth", file)?;
    let n_steps: Vec<i64> = take(arrays, "n_steps", file)?;
    let acceptance_rate = take(arrays, "acceptance_rate", file)?;
    let reached_max_treedepth = take(arrays, "reached_max_treedepth", file)?;
    let nuts = |i: usize| NutsStats {
        diverging: diverging[i],
        energy: energy[i],
        step_size: step_size[i],
        tree_depth: tree_depth[i] as usize,
        n_steps: n_steps[i] as usize,
        acceptance_rate: acceptance_rate[i],
        reached_max_treedepth: reached_max_treedepth[i],
    };
    Ok((0..count).map(|i| stats(i, Some(nuts(i)))).collect())
}

pub(super) fn write(folder: &Path, fit: &Fit) -> Result<()> {
    let graph = fit.graph();
    let barts = graph.variables().iter().filter_map(|variable| Some((variable, variable.bart()?)));
    let outputs = |variable| graph.dims_of(variable).into_iter().rev().skip(1);
    let base = Header::sampled(fit.chains(), fit.draws_per_chain());
    let mut group = Group::new(header(
        base,
        fit.seed(),
        barts.clone().flat_map(|(variable, _)| outputs(variable)),
    ));
    group.variables.extend(
        columns(fit.stats()).into_iter().map(|(name, values)| Variable::scalar(name, values)),
    );

    for (variable, bart) in barts {
        let (name, forests) = (variable.name(), graph.forests_of(variable.name())?);
        let predictors: Vec<_> =
            bart.predictors().iter().map(|predictor| predictor.input(graph).name()).collect();
        let dim = format!("{name}_predictor");
        let splits: Vec<_> =
            fit.raw_draws().par_iter().map(|draw| splits(bart, draw, forests.clone())).collect();
        group = group.with(Variable::array(
            format!("{name}_splits"),
            [(&dim, predictors.len())],
            splits.concat(),
        ));
        group.header = group.header.coord(dim, predictors);

        let of_draws = fit.raw_draws().iter().flat_map(|draw| &draw.forests[forests.clone()]);
        let leaf_sd: Vec<_> = of_draws.flat_map(|forest| forest.leaf_sd()).copied().collect();
        group = group.with(column(
            &format!("{name}_leaf_sd"),
            &Vec::from_iter(outputs(variable)),
            leaf_sd,
        ));
    }
    Ok(group.write(folder.join(SAMPLE_STATS))?)
}

/// The splits on each predictor, over all forests of one variable.
fn splits(bart: &BartVariable, draw: &Draw, forests: std::ops::Range<usize>) -> Vec<i64> {
    let mut totals = vec![0; bart.predictors().len()];
    for forest in &draw.forests[forests] {
        totals.iter_mut().zip(forest.splits()).for_each(|(total, count)| *total += count as i64);
    }
    totals
}
