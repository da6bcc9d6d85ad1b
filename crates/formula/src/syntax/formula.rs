//! The grammar of formulas.
//!
//! ```text
//! formula  = response ["|" "trials(" sum ")"] "~" term {"+" term | "-" (variable | "0" | "1")}
//! response = operand | "ordered(" column "," label {"," label} ")"
//! term     = "0" | "1" | "." | variable | "offset(" sum ")" | "(1 |" column ")"
//!          | "bart(" argument {"," argument} ")"
//! variable = column | "factor(" column ")" | operand
//! argument = ("." | variable) {"-" variable} | setting "=" (number | "[" number {"," number} "]")
//! ```

use super::arithmetic::Arithmetic;
use super::tokens::{Name, Token, Tokens};
use crate::error::{Place, Result};
use arboleda_model::{Bart, MAX_OUTPUTS, MAX_SMOOTH_TREES, MAX_TREES};
use std::collections::HashSet;

/// Something with a value in each row.
#[derive(Clone, Debug)]
pub(crate) enum Variable {
    /// A column of whatever kind it is.
    Column(Name),
    /// A column as categories.
    Factor(Name),
    Computed(Arithmetic),
}

/// A step in making a list of variables. The steps are taken from left to right.
#[derive(Clone, Debug)]
pub(crate) enum Term {
    Add(Variable),
    Remove(Variable),
    /// `.`, which adds the columns of the table.
    Dot(Place),
}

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
    /// None of them adds a [`Variable::Computed`].
    pub predictors: Vec<Term>,
    settings: Vec<Setting>,
    pub place: Place,
}

#[derive(Clone, Debug)]
pub(crate) struct Formula {
    /// The response, or in a further formula a parameter.
    pub left: Arithmetic,
    /// The classes of the response from lowest to highest, if `ordered()` gives them.
    pub order: Option<Vec<Name>>,
    pub trials: Option<Arithmetic>,
    /// False after `0` or `- 1`.
    pub intercept: bool,
    pub barts: Vec<BartTerm>,
    pub linear: Vec<Term>,
    pub offsets: Vec<Arithmetic>,
    pub groups: Vec<Name>,
    pub place: Place,
}

impl Variable {
    pub fn columns(&self) -> Vec<&Name> {
        match self {
            Self::Column(name) | Self::Factor(name) => vec![name],
            Self::Computed(arithmetic) => arithmetic.columns().collect(),
        }
    }

    pub fn place(&self) -> &Place {
        match self {
            Self::Column(name) | Self::Factor(name) => &name.place,
            Self::Computed(arithmetic) => &arithmetic.place,
        }
    }

    fn parse(tokens: &mut Tokens) -> Result<Self> {
        if tokens.call_of("factor") {
            let name = tokens.column()?;
            tokens.expect(')', "`)`, since factor() takes one column")?;
            Ok(Self::Factor(name))
        } else if tokens.at_call() {
            Arithmetic::parse_operand(tokens).map(Self::Computed)
        } else {
            tokens.column().map(Self::Column)
        }
    }
}

impl Term {
    pub fn added(&self) -> Option<&Variable> {
        if let Self::Add(variable) = self { Some(variable) } else { None }
    }

    fn removed(&self) -> Option<&Variable> {
        if let Self::Remove(variable) = self { Some(variable) } else { None }
    }

    pub fn dot(&self) -> Option<&Place> {
        if let Self::Dot(place) = self { Some(place) } else { None }
    }

    /// Parses a term that adds.
    fn parse(tokens: &mut Tokens) -> Result<Self> {
        let start = tokens.here();
        if tokens.take('.') { Ok(Self::Dot(start)) } else { Variable::parse(tokens).map(Self::Add) }
    }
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
                    "bart() has no setting `{other}`; it has m, smooth, alpha, beta, split_prior, leaf_sd, leaf_floor, spread and center"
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
    fn parse(tokens: &mut Tokens, start: &Place) -> Result<Self> {
        let (mut predictors, mut settings) = (Vec::new(), Vec::<Setting>::new());
        loop {
            if let Some(name) = tokens.word_before('=') {
                let setting = Setting::parse(&name, tokens)?;
                if settings
                    .iter()
                    .any(|other| std::mem::discriminant(other) == std::mem::discriminant(&setting))
                {
                    return Err(name.place.error(format!("`{}` is set twice", name.text)));
                }
                settings.push(setting);
            } else {
                match Term::parse(tokens)? {
                    Term::Add(Variable::Computed(arithmetic)) => {
                        return Err(arithmetic.place.error(
                            "bart() takes plain columns and factor(); trees split on the order of values, so they need no transformation",
                        ));
                    }
                    term => predictors.push(term),
                }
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
        Ok(Self { predictors, settings, place })
    }
}

impl Formula {
    pub fn parse(text: &str) -> Result<Self> {
        let place = Place::whole(text);
        let tokens = &mut Tokens::new(&place)?;
        let (left, order) = match tokens.call_of("ordered") {
            true => (tokens.column()?.into(), Some(order(tokens)?)),
            false => (response(tokens, &place)?, None),
        };
        let trials = tokens.take('|').then(|| trials(tokens)).transpose()?;
        tokens.expect('~', "`~`, as in 'y ~ bart(x)' with the quotes")?;
        let mut formula = Self {
            left,
            order,
            trials,
            intercept: true,
            barts: Vec::new(),
            linear: Vec::new(),
            offsets: Vec::new(),
            groups: Vec::new(),
            place,
        };
        formula.parse_terms(tokens)?;
        formula.check_dots()?;
        let (mut offsets, mut groups) = (HashSet::new(), HashSet::new());
        formula.offsets.retain(|offset| offsets.insert(offset.identity()));
        formula.groups.retain(|group| groups.insert(group.text.clone()));
        Ok(formula)
    }

    fn parse_terms(&mut self, tokens: &mut Tokens) -> Result<()> {
        loop {
            if !tokens.take('-') {
                self.parse_term(tokens)?;
            } else if let Token::Number(0.0 | 1.0) = tokens.peek() {
                self.intercept = tokens.number() == Some(0.0);
            } else {
                self.linear.push(Term::Remove(Variable::parse(tokens)?));
            }
            match tokens.peek() {
                Token::End => return Ok(()),
                Token::Sign('-') => {}
                Token::Sign('*' | ':' | '/' | '^') => {
                    return Err(tokens.here().error(
                        "terms are joined by `+`. Arithmetic goes inside I(), like I(a * b), and bart(a, b) finds interactions itself",
                    ));
                }
                _ => tokens.expect('+', "`+` or the end of the formula")?,
            }
        }
    }

    fn parse_term(&mut self, tokens: &mut Tokens) -> Result<()> {
        let start = tokens.here();
        if let Token::Number(0.0 | 1.0) = tokens.peek() {
            self.intercept = tokens.number() == Some(1.0);
        } else if tokens.call_of("bart") {
            self.barts.push(BartTerm::parse(tokens, &start)?);
        } else if tokens.call_of("offset") {
            self.offsets.push(Arithmetic::parse(tokens)?);
            tokens.expect(')', "an operator or `)`")?;
        } else if tokens.take('(') {
            if tokens.number() != Some(1.0) || !tokens.take('|') {
                return Err(start.error("a term in brackets is a group effect, written (1 | column); slopes by group are not supported"));
            }
            self.groups.push(tokens.column()?);
            tokens.expect(')', "`)`, since a group is one column")?;
        } else {
            self.linear.push(Term::parse(tokens)?);
        }
        Ok(())
    }

    /// The arguments of each bart(), and then the linear terms.
    fn lists(&self) -> impl Iterator<Item = &Vec<Term>> {
        self.barts.iter().map(|bart| &bart.predictors).chain([&self.linear])
    }

    /// Of each list that has one, the first `.`.
    pub fn dots(&self) -> impl Iterator<Item = &Place> {
        self.lists().filter_map(|terms| terms.iter().find_map(Term::dot))
    }

    fn check_dots(&self) -> Result<()> {
        self.dots().nth(1).map_or(Ok(()), |second| {
            Err(second.error("a formula may have only one `.`: in one bart(), or outside them"))
        })
    }

    /// The columns right of `~` that `.` leaves out, because the formula gives them another role.
    ///
    /// As in R, a linear `.` keeps the column of a term such as `I(x^2)`.
    pub fn outside_dot(&self) -> Vec<&Name> {
        if !self.linear.iter().any(|term| term.dot().is_some()) {
            let removed = self.linear.iter().filter_map(Term::removed);
            return self.predictor_columns().chain(removed.flat_map(Variable::columns)).collect();
        }
        let in_trees = self.barts.iter().flat_map(|bart| &bart.predictors).filter_map(Term::added);
        let linear = self.linear.iter().filter_map(Term::added);
        let factors = linear.filter(|variable| matches!(variable, Variable::Factor(_)));
        let columns = in_trees.chain(factors).flat_map(Variable::columns);
        columns.chain(self.offset_and_group_columns()).collect()
    }

    fn offset_and_group_columns(&self) -> impl Iterator<Item = &Name> {
        self.offsets.iter().flat_map(Arithmetic::columns).chain(&self.groups)
    }

    /// The columns that the terms right of `~` add.
    pub fn predictor_columns(&self) -> impl Iterator<Item = &Name> {
        let added = self.lists().flatten().filter_map(Term::added);
        added.flat_map(Variable::columns).chain(self.offset_and_group_columns())
    }

    /// The columns that follow a minus.
    pub fn removed_columns(&self) -> impl Iterator<Item = &Name> {
        self.lists().flatten().filter_map(Term::removed).flat_map(Variable::columns)
    }

    /// The columns left of `~`.
    pub fn response_columns(&self) -> impl Iterator<Item = &Name> {
        std::iter::once(&self.left).chain(&self.trials).flat_map(Arithmetic::columns)
    }
}

fn trials(tokens: &mut Tokens) -> Result<Arithmetic> {
    if !tokens.call_of("trials") {
        return Err(tokens.unexpected("trials(), as in hits | trials(shots)"));
    }
    let trials = Arithmetic::parse(tokens)?;
    tokens.expect(')', "an operator or `)`")?;
    Ok(trials)
}

fn response(tokens: &mut Tokens, start: &Place) -> Result<Arithmetic> {
    match Term::parse(tokens)? {
        Term::Add(Variable::Column(name)) => Ok(name.into()),
        Term::Add(Variable::Computed(arithmetic)) if arithmetic.columns().next().is_some() => {
            Ok(arithmetic)
        }
        _ => Err(tokens
            .since(start)
            .error("the response must be a column, or a function of one such as log(y)")),
    }
}

/// Parses what follows the column of `ordered(`.
fn order(tokens: &mut Tokens) -> Result<Vec<Name>> {
    let mut labels = Vec::<Name>::new();
    while labels.is_empty() || !tokens.take(')') {
        if !tokens.take(',') {
            return Err(tokens.here().error(
                "expected the classes from lowest to highest, as in ordered(y, \"low\", \"so so\", \"high\")",
            ));
        }
        let label = tokens.label()?;
        if labels.iter().any(|other| other.text == label.text) {
            return Err(label.place.error("this class is given twice"));
        }
        if labels.len() == MAX_OUTPUTS {
            return Err(label.place.error(format!("past the limit of {MAX_OUTPUTS} classes")));
        }
        labels.push(label);
    }
    Ok(labels)
}
