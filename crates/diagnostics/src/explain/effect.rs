//! How much the response changes when a column does, by standardisation (Robins's g-formula).
//!
//! The column is set to one value in every row, and then to another. Each time the rows are predicted
//! and averaged. The two averages are compared within each draw, so the interval is the posterior's own.

use arboleda_model::Draw;
use ndarray::{Array4, Axis, Zip, aview1};
use rayon::prelude::*;

use super::Explainer;
use super::dependence::{MAX_AVERAGES, averages};
use super::outputs::{Targets, rows_of};
use super::row_values::by_draw;
use super::sweep::Cells;
use crate::chains::mean;
use crate::{Band, Error};

/// The values that are held at once, and the fewest draws among them. Many rows in few draws are
/// quicker than the reverse, since the trees of a draw are read once for all its rows.
const HELD_VALUES: usize = 1 << 23;
const HELD_DRAWS: usize = 256;

/// What the rows are split by.
#[derive(Clone, Debug, PartialEq, Eq)]
pub enum Breakdown {
    /// They are averaged together.
    None,
    /// The values of this column.
    Column(String),
    /// Each stands alone.
    Row,
}

/// The effects of changing one column.
#[derive(Clone, Debug, PartialEq)]
pub struct Effects {
    /// The column.
    pub column: String,
    /// Whether each is a ratio, rather than a difference.
    pub is_ratio: bool,
    /// What the [`Effect::group`]s are.
    pub breakdown: Breakdown,
    /// Group by group, for each output and each value that the column goes to.
    pub effects: Vec<Effect>,
    /// That of the intervals.
    pub probability: f64,
}

/// The effect of one change on one output, in one group of rows.
#[derive(Clone, Debug, PartialEq)]
pub struct Effect {
    /// The variable, as `name[label]` if it has several outputs.
    pub output: String,
    /// What it is in terms of the outcome, such as "expected count".
    pub label: String,
    /// The label of the subgroup or the number of the row; empty for all rows, and for a missing value.
    pub group: String,
    /// The value that the column starts from.
    pub from: String,
    /// The value that it goes to.
    pub to: String,
    /// The posterior mean of the average at each of the two.
    pub averages: [f64; 2],
    /// The second less the first, or over it.
    pub estimate: Band,
    /// The posterior probability that the second is the greater.
    pub probability_positive: f64,
}

/// A question for [`Explainer::effects`]. The column goes from the first value of its grid to each other one.
#[doc(hidden)]
pub struct Change {
    pub column: String,
    /// Each value as text.
    pub values: Vec<String>,
    pub is_ratio: bool,
    pub is_rate: bool,
    pub breakdown: Breakdown,
    /// The label and the rows of each group.
    pub groups: Vec<(String, Vec<usize>)>,
}

impl Explainer<'_> {
    /// It takes all draws, unless fewer are asked for.
    #[doc(hidden)]
    pub fn effects(&self, change: &Change) -> Result<Effects, Error> {
        let mut targets = self.targets()?;
        let setting = self.setting(&targets, &change.column)?;
        let used =
            targets.responses.iter().filter(|response| targets.uses(response, &change.column));
        targets.responses = used.cloned().collect();
        let (cells, draws) = (Cells(vec![&setting]), self.thinned(0)?);
        let (outputs, axis) =
            (targets.outputs(), rows_of(&targets.graph, &targets.responses[0].variable));
        if targets
            .variables()
            .any(|variable| rows_of(&targets.graph, variable).name() != axis.name())
        {
            return Err(Error::Question(
                "the responses have different rows, so name one of them".into(),
            ));
        }
        let weights =
            targets.graph.row_weights(axis).filter(|_| change.breakdown != Breakdown::Row);
        let weight = |row: usize| weights.as_ref().map_or(1.0, |weights| weights[row]);
        let exposures = change.is_rate.then(|| exposures(&targets, &cells)).transpose()?;

        let per_row = outputs.len() * cells.len() * draws.len();
        if per_row > MAX_AVERAGES {
            let (task, remedy) = ("the effect", "name the two values, or use fewer draws");
            return Err(Error::TooLarge { task, values: per_row, limit: MAX_AVERAGES, remedy });
        }
        let (held, mut effects) = ((HELD_VALUES / per_row).max(1), Vec::new());
        for groups in change.groups.chunks(held) {
            let sums = match groups {
                // A partial dependence never holds the values of single rows, which is quicker.
                [(_, rows)] if rows.len() == axis.size() && change.breakdown != Breakdown::Row => {
                    let means = averages(&targets, std::slice::from_ref(&cells), &draws)?.remove(0);
                    means.insert_axis(Axis(1)) * rows.iter().map(|&row| weight(row)).sum::<f64>()
                }
                _ => totals(&targets, &cells, &draws, groups, weight)?,
            };
            let of_group = |(group, (label, rows)): (usize, &(String, Vec<usize>))| {
                let exposure =
                    |cell: usize, row: usize| exposures.as_ref().map_or(1.0, |all| all[cell][row]);
                let total = |cell: usize| {
                    rows.iter().map(|&row| weight(row) * exposure(cell, row)).sum::<f64>()
                };
                let mut found = Vec::new();
                for (at, output) in outputs.iter().enumerate() {
                    let average = |cell: usize| {
                        let total = total(cell);
                        Vec::from_iter(
                            (0..draws.len()).map(|draw| sums[[draw, group, at, cell]] / total),
                        )
                    };
                    let before = average(0);
                    for (cell, to) in change.values.iter().enumerate().skip(1) {
                        let after = average(cell);
                        let (estimate, probability_positive) =
                            self.compare([&before, &after], change.is_ratio);
                        found.push(Effect {
                            output: output.name.clone(),
                            label: format!(
                                "{}{}",
                                output.label,
                                if change.is_rate { " per unit of exposure" } else { "" }
                            ),
                            group: label.clone(),
                            from: change.values[0].clone(),
                            to: to.clone(),
                            averages: [mean(&before), mean(&after)],
                            estimate,
                            probability_positive,
                        });
                    }
                }
                found
            };
            effects.par_extend(groups.par_iter().enumerate().flat_map_iter(of_group));
        }
        let Change { column, is_ratio, breakdown, .. } = change;
        Ok(Effects {
            column: column.clone(),
            is_ratio: *is_ratio,
            breakdown: breakdown.clone(),
            effects,
            probability: self.probability,
        })
    }

    fn compare(&self, [before, after]: [&[f64]; 2], is_ratio: bool) -> (Band, f64) {
        let changes = after
            .iter()
            .zip(before)
            .map(|(after, before)| if is_ratio { after / before } else { after - before });
        let rises = after.iter().zip(before).filter(|(after, before)| after > before).count();
        (Band::of(changes.collect(), self.probability), rises as f64 / before.len() as f64)
    }
}

/// Draw × group × output × cell sums over the rows of each group, times their `weight`.
fn totals(
    targets: &Targets,
    cells: &Cells<'_>,
    draws: &[&Draw],
    groups: &[(String, Vec<usize>)],
    weight: impl Fn(usize) -> f64,
) -> Result<Array4<f64>, Error> {
    let outputs = targets.outputs().len();
    let mut sums = Array4::<f64>::zeros((draws.len(), groups.len(), outputs, cells.len()));
    let members = groups.iter().enumerate();
    let members = members.flat_map(|(group, (_, rows))| rows.iter().map(move |&row| (row, group)));
    let held = (HELD_VALUES / (outputs * cells.len())).max(1);
    for members in Vec::from_iter(members).chunks(held.div_ceil(HELD_DRAWS.min(draws.len()))) {
        let (rows, weights): (Vec<_>, Vec<_>) =
            members.iter().map(|&(row, _)| (row, weight(row))).collect();
        let held_draws = (held / rows.len()).max(1);
        for (draws, mut sums) in
            draws.chunks(held_draws).zip(sums.axis_chunks_iter_mut(Axis(0), held_draws))
        {
            let values = by_draw(targets, &rows, cells, draws)?;
            Vec::from_iter(sums.outer_iter_mut()).into_par_iter().zip(values).for_each(
                |(mut sums, values)| {
                    let mut start = 0;
                    for run in members.chunk_by(|a, b| a.1 == b.1) {
                        let own = start..start + run.len();
                        let (lanes, weights) =
                            (values.slice_axis(Axis(2), own.clone().into()), aview1(&weights[own]));
                        Zip::from(sums.index_axis_mut(Axis(0), run[0].1))
                            .and(lanes.lanes(Axis(2)))
                            .for_each(|sum, lane| *sum += lane.dot(&weights));
                        start += run.len();
                    }
                },
            );
        }
    }
    Ok(sums)
}

/// That of each row at each cell, since the column may be the exposure itself.
fn exposures(targets: &Targets, cells: &Cells<'_>) -> Result<Vec<Vec<f64>>, Error> {
    let lacking = || {
        Error::Question("a rate needs one response with an exposure, such as offset(log(years)) under a log link".into())
    };
    let [response] = &targets.responses[..] else { return Err(lacking()) };
    let observed = response.mean_of.as_ref().ok_or_else(lacking)?;
    (0..cells.len())
        .map(|cell| cells.graph_at(&targets.graph, cell)?.exposure(observed)?.ok_or_else(lacking))
        .collect()
}
