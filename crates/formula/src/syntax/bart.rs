//! The term `bart(...)`: its predictors and its settings.

use super::tokens::{Name, Tokens};
use super::variable::{Term, Variable};
use crate::error::{Place, Result};
use arboleda_model::{Bart, MAX_SMOOTH_TREES, MAX_TREES};

#[derive(Clone, Debug)]
enum Setting {
    Trees(usize),
    Smooth(usize),
    Alpha(f64),
    /// `None` if it is learned, as for the next one.
    Beta(Option<f64>),
    SplitPrior(Option<Vec<f64>>),
    LeafSd(Vec<f64>),
    LeafFloor(f64),
    Spread(Vec<f64>),
    Center(Vec<f64>),
}

#[derive(Clone, Debug)]
pub(crate) struct BartTerm {
    /// None of them is an interaction.
    pub predictors: Vec<Term>,
    /// What the trees are multiplied by.
    pub by: Option<Variable>,
    settings: Vec<Setting>,
    pub place: Place,
}

impl Setting {
    /// Parses what follows `name =`.
    fn parse(name: &Name, tokens: &mut Tokens) -> Result<Self> {
        Ok(match name.text.as_str() {
            "m" => Self::Trees(trees(name, "trees", MAX_TREES, tokens)?),
            "smooth" => Self::Smooth(trees(name, "smooth trees", MAX_SMOOTH_TREES, tokens)?),
            "alpha" => Self::Alpha(tokens.signed_number()?),
            "beta" => Self::Beta(unless_learned(Tokens::signed_number, tokens)?),
            "split_prior" => Self::SplitPrior(unless_learned(numbers, tokens)?),
            "leaf_sd" => Self::LeafSd(numbers(tokens)?),
            "leaf_floor" => Self::LeafFloor(tokens.signed_number()?),
            "spread" => Self::Spread(numbers(tokens)?),
            "center" => Self::Center(numbers(tokens)?),
            other => {
                return Err(name.place.error(format!(
                    "bart() has no setting `{other}`; it has by, m, smooth, alpha, beta, split_prior, leaf_sd, leaf_floor, spread and center"
                )));
            }
        })
    }
}

/// The value of the setting `name`, which is a number of trees of some `kind`.
fn trees(name: &Name, kind: &str, most: usize, tokens: &mut Tokens) -> Result<usize> {
    match tokens.signed_number()? {
        count if count.fract() == 0.0 && (0.0..=most as f64).contains(&count) => Ok(count as usize),
        _ => Err(tokens.since(&name.place).error(format!(
            "{}, the number of {kind}, must be a whole number from 0 to {most}",
            name.text
        ))),
    }
}

/// What `parse` gives, or `None` for the word `learned`.
fn unless_learned<T>(
    parse: fn(&mut Tokens) -> Result<T>,
    tokens: &mut Tokens,
) -> Result<Option<T>> {
    match tokens.name() {
        None => parse(tokens).map(Some),
        Some(word) if word.text == "learned" => Ok(None),
        Some(word) => Err(word.place.error("expected a number or `learned`")),
    }
}

/// A number, or a list of them.
fn numbers(tokens: &mut Tokens) -> Result<Vec<f64>> {
    let is_list = tokens.take('[');
    let mut numbers = vec![tokens.signed_number()?];
    while is_list && !tokens.take(']') {
        tokens.expect(',', "`,` or `]`")?;
        numbers.push(tokens.signed_number()?);
    }
    Ok(numbers)
}

impl BartTerm {
    /// The center of its first output, if it is given.
    pub fn center(&self) -> Option<f64> {
        self.settings.iter().find_map(|setting| match setting {
            Setting::Center(center) => Some(center[0]),
            _ => None,
        })
    }

    /// Gives `bart` the settings that the term names.
    pub fn configure<'d>(&self, bart: Bart<'d>) -> Bart<'d> {
        self.settings.iter().cloned().fold(bart, |bart, setting| match setting {
            Setting::Trees(m) => bart.trees(m),
            Setting::Smooth(smooth) => bart.smooth(smooth),
            Setting::Alpha(alpha) => bart.alpha(alpha),
            Setting::Beta(Some(beta)) => bart.beta(beta),
            Setting::Beta(None) => bart.learned_beta(),
            Setting::SplitPrior(Some(weights)) => bart.split_prior(weights),
            Setting::SplitPrior(None) => bart.learned_split_prior(),
            Setting::LeafSd(leaf_sd) => bart.leaf_sd(leaf_sd),
            Setting::LeafFloor(share) => bart.leaf_floor(share),
            Setting::Spread(spread) => bart.spread(spread),
            Setting::Center(center) => bart.center(center),
        })
    }

    /// Parses what follows `bart(`, which is at `start`.
    pub(super) fn parse(tokens: &mut Tokens, start: &Place) -> Result<Self> {
        let (mut predictors, mut settings, mut by) = (Vec::new(), Vec::<Setting>::new(), None);
        loop {
            if let Some(name) = tokens.word_before('=') {
                let is_repeated = if name.text == "by" {
                    by.replace(Variable::parse(tokens)?).is_some()
                } else {
                    settings.push(Setting::parse(&name, tokens)?);
                    let mut kinds = settings.iter().rev().map(std::mem::discriminant);
                    kinds.next().is_some_and(|last| kinds.any(|other| other == last))
                };
                if is_repeated {
                    return Err(name.place.error(format!("`{}` is set twice", name.text)));
                }
            } else {
                predictors.push(Term::parse(tokens)?);
                while tokens.take('-') {
                    predictors.push(Term::Remove(Variable::parse(tokens)?));
                }
            }
            if tokens.take(')') {
                break;
            }
            tokens.expect(',', "`,` or `)`")?;
        }
        let place = tokens.since(start);
        if predictors.is_empty() {
            return Err(place.error("bart() needs at least one column, or `.`"));
        }
        Ok(Self { predictors, by, settings, place })
    }
}
