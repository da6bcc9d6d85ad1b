//! The sampler's report on each draw: the group `sample_stats`, and its copy in `model/`.

use super::{SAMPLE_STATS, column, free_name, header};
use crate::{Fit, Result};
use arboleda_model::{BartVariable, Draw, Forest, Hyperparameters, TreeKind};
use arboleda_samplers::{ForestStats, NutsStats, Stats};
use arboleda_trace::{Arrays, Element, Error, Group, Header, Values, Variable};
use rayon::prelude::*;
use std::collections::HashSet;
use std::path::Path;

/// In `model/`, what the names of the statistics of forests start with.
const FOREST: &str = "forest_";

/// A column for each statistic, under PyMC's name. Without NUTS nothing diverges.
fn columns(stats: &[&Stats]) -> Vec<(&'static str, Values)> {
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

/// One of the [`ForestStats`] of the parts that are `wanted` by their positions, draw after draw.
fn of_parts(stats: &[&Stats], statistic: usize, wanted: impl Fn(usize) -> bool) -> Vec<f64> {
    let parts = stats.iter().flat_map(|stats| stats.forests.iter().enumerate());
    parts.filter(|&(at, _)| wanted(at)).map(|(_, part)| part.values()[statistic]).collect()
}

/// Adds all that is in `stats` to the arrays of a file.
pub(super) fn put(arrays: Arrays, stats: &[&Stats]) -> Arrays {
    let columns = columns(stats).into_iter();
    let arrays = columns.fold(arrays, |arrays, (name, values)| arrays.with(name, values));
    (ForestStats::NAMES.iter().enumerate())
        .map(|(statistic, name)| (name, of_parts(stats, statistic, |_| true)))
        .filter(|(_, values)| !values.is_empty())
        .fold(arrays, |arrays, (name, values)| arrays.with(format!("{FOREST}{name}"), values))
}

/// Takes what was [`put`] in the file at `path` for `draws`. A statistic of forests that only another
/// version of arboleda has is passed over, or NaN.
pub(super) fn take(arrays: &mut Arrays, path: &Path, draws: &[Draw]) -> Result<Vec<Stats>> {
    fn take<T: Element>(
        arrays: &mut Arrays,
        name: &str,
        (path, count): (&Path, usize),
    ) -> Result<Vec<T>, Error> {
        let values = arrays.take(name)?;
        let reason = || format!("`{name}` does not have {count} values");
        (values.len() == count)
            .then_some(values)
            .ok_or_else(|| Error::Damaged { path: path.into(), reason: reason() })
    }
    let count = draws.len();
    let file = (path, count);
    let lp: Vec<f64> = take(arrays, "lp", file)?;
    let has_forests = arrays.names().any(|name| name.starts_with(FOREST));
    let parts =
        |forest: &Forest| usize::from(forest.hard.is_some()) + usize::from(forest.smooth.is_some());
    let first = draws.first().filter(|_| has_forests);
    let forests = first.map_or(0, |draw| draw.forests.iter().map(parts).sum());
    let mut of_forests = Vec::new();
    for name in ForestStats::NAMES.map(|name| format!("{FOREST}{name}")) {
        let is_stored = arrays.names().any(|stored| stored == name);
        of_forests.push(match is_stored {
            true => take(arrays, &name, (path, count * forests))?,
            false => vec![f64::NAN; count * forests],
        });
    }
    let forest = |at: usize| ForestStats::from_values(std::array::from_fn(|s| of_forests[s][at]));
    let stats = |i: usize, nuts| Stats {
        lp: lp[i],
        nuts,
        forests: (i * forests..(i + 1) * forests).map(forest).collect(),
    };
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

pub(super) fn write(folder: &arboleda_trace::Place, fit: &Fit) -> Result<()> {
    let graph = fit.graph();
    let barts = graph.variables().iter().filter_map(|variable| Some((variable, variable.bart()?)));
    let outputs = |variable| graph.dims_of(variable).into_iter().rev().skip(1);
    let base = Header::sampled(fit.chains(), fit.draws_per_chain());
    let mut group = Group::new(header(
        base,
        fit.seed(),
        barts.clone().flat_map(|(variable, _)| outputs(variable)),
    ));
    let stats = Vec::from_iter(fit.stats());
    group
        .variables
        .extend(columns(&stats).into_iter().map(|(name, values)| Variable::scalar(name, values)));

    let mut first_part = 0;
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

        let by_output = Vec::from_iter(outputs(variable));
        let by_forest = if forests.len() > 1 { &by_output[..] } else { &[] };
        let kinds = bart.kinds().count();
        let parts = first_part..first_part + kinds * forests.len();
        let of_draws = || fit.raw_draws().iter().flat_map(|draw| &draw.forests[forests.clone()]);
        let pooled = of_draws().flat_map(|forest| forest.leaf_sd(bart)).collect();
        let mut columns = vec![("leaf_sd".into(), &by_output[..], pooled)];
        for (position, kind) in bart.kinds().enumerate() {
            let learned = |field: fn(&Hyperparameters) -> &[f64]| {
                let parts = of_draws().flat_map(|forest| forest.hyperparameters(kind));
                Vec::from_iter(parts.flat_map(field).copied())
            };
            let (own, prefix) = match kind {
                TreeKind::Hard => ("hard_leaf_sd", ""),
                TreeKind::Smooth => ("smooth_leaf_sd", "smooth_"),
            };
            columns.extend(
                (kinds > 1).then(|| (own.into(), &by_output[..], learned(|part| &part.leaf_sd))),
            );
            let is_own = |at: usize| parts.contains(&at) && (at - parts.start) % kinds == position;
            let sampled = (ForestStats::NAMES.into_iter().enumerate())
                .map(|(statistic, suffix)| (suffix, of_parts(&stats, statistic, is_own)));
            let learned = [
                ("beta", learned(|part| part.beta.as_slice())),
                ("concentration", learned(|part| part.concentration.as_slice())),
            ];
            let all = learned.into_iter().chain(sampled);
            columns.extend(
                all.map(|(suffix, values)| (format!("{prefix}{suffix}"), by_forest, values)),
            );
        }
        for (suffix, dims, values) in
            columns.into_iter().filter(|(_, _, values)| !values.is_empty())
        {
            group = group.with(column(&format!("{name}_{suffix}"), dims, values));
        }
        first_part = parts.end;
    }
    // Names that are put together can meet, as `f` with `a_b` does `f_a` with `b`.
    let mut taken = HashSet::new();
    for variable in &mut group.variables {
        variable.name = free_name(&variable.name, &mut taken);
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
