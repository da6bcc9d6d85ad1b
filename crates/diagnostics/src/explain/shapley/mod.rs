//! Shapley values: how a row's prediction differs from the average, split among its columns.
//!
//! A column that is left out takes its values from the fitted rows, as in a partial dependence. These
//! are the interventional values of Lundberg and others (2020). Trees and linear terms are sums of
//! products with a factor for each column, so the values are exact and need no sampling.

mod factor;
mod game;

use std::sync::Arc;

use arboleda_model::{Draw, Graph, Quantity, Replay, Response, Summand};
use ndarray::Array2;
use rayon::prelude::*;

use super::forest::{ForestValues, Product, forests_of};
use super::outputs::{Targets, predictors_of, rows_of, sample_rows};
use super::{Explainer, Rows, distinct};
use crate::{Band, Error};
use factor::Factor;
use game::{Background, Game, MAX_PLAYERS};

/// Of more fitted rows, this many at random stand for all.
const BACKGROUND_ROWS: usize = 2048;
/// The draws of as many rows are held at once as have this many values.
const HELD_VALUES: usize = 1 << 24;
/// The most values of one output.
const MAX_VALUES: usize = 50_000_000;

/// What each column adds to one output in some rows, on the link scale.
#[derive(Clone, Debug, PartialEq)]
pub struct Shapley {
    /// The variable, as `name[label]` if it has several outputs.
    pub output: String,
    /// What it is in terms of the outcome, such as "log(expected count)".
    pub label: String,
    /// The rows, counted from 0.
    pub rows: Vec<usize>,
    /// The columns. Those that a term cannot take apart are one, joined by colons.
    pub columns: Vec<String>,
    /// Row × column. In every draw, a row's values and the baseline add up to its output.
    pub values: Array2<Band>,
    /// The mean of the output over the fitted rows.
    pub baseline: Band,
    /// That of the intervals.
    pub probability: f64,
}

impl Explainer<'_> {
    /// The Shapley values of `rows`, for each output of each linear predictor.
    pub fn shapley(&self, rows: Rows) -> Result<Vec<Shapley>, Error> {
        let targets = self.clone().link_scale().targets()?;
        let mut results = Vec::new();
        for response in &targets.responses {
            let rows = rows.clone().among(rows_of(&targets.graph, &response.variable).size())?;
            results.extend(self.shapley_of(&targets.graph, response, &rows)?);
        }
        Ok(results)
    }

    fn shapley_of(
        &self,
        graph: &Graph,
        response: &Response,
        rows: &[usize],
    ) -> Result<Vec<Shapley>, Error> {
        let mut targets = Targets { graph: graph.clone(), responses: vec![response.clone()] };
        let summands = targets.graph.summands(&response.variable)?;
        let (graph, axis) = (&targets.graph, rows_of(graph, &response.variable).name());
        let columns = columns_in(graph, &summands)?;
        if let values = rows.len().saturating_mul(columns.len())
            && values > MAX_VALUES
        {
            return Err(Error::TooLarge {
                task: "the Shapley values",
                values,
                limit: MAX_VALUES,
                remedy: "name fewer rows",
            });
        }
        let fitted = self
            .fitted
            .dims()
            .iter()
            .find(|dim| dim.name() == axis)
            .expect("new rows keep their axis");
        let (background, weights) =
            (sample_rows(fitted.size(), BACKGROUND_ROWS), self.fitted.row_weights(fitted));
        let weights = Vec::from_iter(
            background.iter().map(|&row| weights.as_ref().map_or(1.0, |all| all[row])),
        );
        let weighted = Background::new(weights);
        let draws = self.thinned(background.len() + rows.len())?;

        let mut results = Vec::new();
        for (at, output) in targets.outputs().into_iter().enumerate() {
            let (mut values, mut baselines) = (Vec::new(), Vec::new());
            for rows in rows.chunks((HELD_VALUES / draws.len() / columns.len().max(1)).max(1)) {
                let both = graph.after((self.fitted, &background), axis, rows)?;
                let (sum, replay) = Sum::new(&both, &summands, &columns, at)?;
                let play = |replay: &mut Replay<'_>, (seed, draw): (usize, &&Draw)| {
                    let mut game = Game::new(&weighted, columns.len(), rows.len());
                    replay.run(draw, seed as u64)?;
                    sum.play(replay, draw, &mut game).map(|()| (game.baseline, game.values))
                };
                let by_draw: Vec<Vec<f64>>;
                (baselines, by_draw) = draws
                    .par_iter()
                    .enumerate()
                    .map_with(replay, play)
                    .collect::<Result<_, _>>()?;
                values.par_extend((0..rows.len() * columns.len()).into_par_iter().map(|point| {
                    let entry = point % columns.len() * rows.len() + point / columns.len();
                    Band::of(by_draw.iter().map(|values| values[entry]).collect(), self.probability)
                }));
            }
            results.push(Shapley {
                output: output.name,
                label: output.label,
                rows: rows.to_vec(),
                values: Array2::from_shape_vec((rows.len(), columns.len()), values)
                    .expect("each row has every column"),
                columns: columns.clone(),
                baseline: Band::of(baselines, self.probability),
                probability: self.probability,
            });
        }
        Ok(results)
    }
}

fn columns_in(graph: &Graph, summands: &[Summand]) -> Result<Vec<String>, Error> {
    let mut columns = Vec::new();
    for summand in summands {
        if let Some((forest, _)) = &summand.forest {
            columns.extend(predictors_of(graph, graph.variable(forest)?));
        }
        columns.extend(summand.factors.iter().filter_map(|factor| factor.column.as_deref()));
    }
    Ok(distinct(columns).into_iter().map(String::from).collect())
}

/// One output of a linear predictor.
struct Sum<'g> {
    terms: Vec<Term<'g>>,
    output: usize,
}

struct Term<'g> {
    sign: f64,
    /// Each factor's position among the quantities of the replay, and its player with its number of rows.
    factors: Vec<(usize, Option<(usize, usize)>)>,
    /// With the position of its output, and the player of each predictor.
    forest: Option<(Arc<dyn ForestValues + 'g>, usize, Vec<usize>)>,
}

impl<'g> Sum<'g> {
    fn new(
        graph: &'g Graph,
        summands: &[Summand],
        columns: &[String],
        output: usize,
    ) -> Result<(Self, Replay<'g>), Error> {
        let players: std::collections::HashMap<_, _> =
            columns.iter().map(String::as_str).zip(0..).collect();
        let (mut terms, mut quantities) = (Vec::new(), Vec::new());
        for Summand { sign, factors, forest } in summands {
            let mut term = Term { sign: *sign, factors: Vec::new(), forest: None };
            for factor in factors {
                let variable = graph.variable(&factor.variable)?;
                let player = factor
                    .column
                    .as_deref()
                    .map(|column| (players[column], rows_of(graph, variable).size()));
                term.factors.push((quantities.len(), player));
                quantities.push(Quantity::Value(variable.name()));
            }
            if let Some((name, own)) = forest {
                let variable = graph.variable(name)?;
                let bart = variable.bart().expect("a forest is of a BART variable");
                let own = own.unwrap_or(output % bart.outputs());
                let (index, place) = if bart.forests() > 1 { (own, 0) } else { (0, own) };
                let predictors =
                    predictors_of(graph, variable).map(|column| players[column]).collect();
                term.forest =
                    Some((forests_of(graph, variable)?.swap_remove(index), place, predictors));
            }
            terms.push(term);
        }
        Ok((Self { terms, output }, Replay::new(graph, &quantities)?))
    }

    fn play(&self, replay: &Replay<'_>, draw: &Draw, game: &mut Game<'_>) -> Result<(), Error> {
        let mut most_players = 0;
        for Term { sign, factors, forest } in &self.terms {
            let (mut scale, mut outside) = (*sign, Vec::new());
            for &(quantity, player) in factors {
                let (all, rows) = (replay.values(quantity), player.map_or(1, |(_, rows)| rows));
                let own = &all[self.output * rows % all.len()..][..rows];
                match player {
                    Some((player, _)) => outside.push((player, own)),
                    None => scale *= own[0],
                }
            }
            let mut add = |Product { value, factors }: Product<'_>, players: &[usize]| {
                let inside =
                    factors.iter().map(|&(column, rows)| (players[column], Factor::OfTrees(rows)));
                let outside =
                    outside.iter().map(|&(player, own)| (player, Factor::Numbers(own.into())));
                let (players, factors) = by_player(inside.chain(outside), game.rows());
                most_players = most_players.max(players.len());
                if players.len() <= MAX_PLAYERS && scale * value != 0.0 {
                    game.add(scale * value, &players, &factors);
                }
            };
            match forest {
                None => add(Product { value: 1.0, factors: &[] }, &[]),
                Some((forest, place, players)) => {
                    forest.products(draw, *place, &mut |product| add(product, players));
                }
            }
        }
        match most_players {
            ..=MAX_PLAYERS => Ok(()),
            _ => Err(Error::Question(format!(
                "a branch of a tree has over {MAX_PLAYERS} columns, too many for exact Shapley values"
            ))),
        }
    }
}

/// Multiplies together the factors of each player, which have this many `rows`.
fn by_player<'f>(
    all: impl Iterator<Item = (usize, Factor<'f>)>,
    rows: usize,
) -> (Vec<usize>, Vec<Factor<'f>>) {
    let (mut players, mut factors) = (Vec::new(), Vec::<Factor<'_>>::new());
    for (player, factor) in all {
        match players.iter().position(|&known| known == player) {
            Some(at) => {
                let [earlier, own] = [&factors[at], &factor].map(|factor| factor.numbers(rows));
                factors[at] =
                    Factor::Numbers(earlier.iter().zip(own).map(|(a, b)| a * b).collect());
            }
            None => {
                players.push(player);
                factors.push(factor);
            }
        }
    }
    (players, factors)
}
