//! The grammar of formulas.
//!
//! ```text
//! formula  = operand ["|" "trials(" sum ")"] "~" term {"+" term | "-" (column | "1")}
//! term     = "0" | "1" | variable | operand | "offset(" sum ")" | "(1 |" column ")"
//!          | "bart(" argument {"," argument} ")"
//! variable = "." | column | "factor(" column ")"
//! argument = variable {"-" column} | setting "=" (number | "[" number {"," number} "]")
//! ```

use super::arithmetic::Arithmetic;
use super::tokens::{Name, Token, Tokens};
use crate::error::{Place, Result};
use arboleda_model::{Bart, MAX_TREES};

/// Something with a value in each row.
#[derive(Clone, Debug)]
pub(crate) enum Variable {
    /// A column of whatever kind it is.
    Column(Name),
    /// A column as categories.
    Factor(Name),
    Computed(Arithmetic),
    /// `.`, the columns that the formula does not name.
    Rest(Place),
}

#[derive(Clone, Debug)]
enum Setting {
    Trees(usize),
    Alpha(f64),
    Beta(f64),
    SplitPrior(Vec<f64>),
    LeafSd(Vec<f64>),
    Spread(Vec<f64>),
    Center(Vec<f64>),
}

#[derive(Clone, Debug)]
pub(crate) struct BartTerm {
    /// None of them is [`Variable::Computed`].
    pub predictors: Vec<Variable>,
    settings: Vec<Setting>,
    pub place: Place,
}

#[derive(Clone, Debug)]
pub(crate) struct Formula {
    /// The response, or in a further formula a parameter.
    pub left: Arithmetic,
    pub trials: Option<Arithmetic>,
    /// False after `0` or `- 1`.
    pub intercept: bool,
    pub barts: Vec<BartTerm>,
    pub linear: Vec<Variable>,
    pub offsets: Vec<Arithmetic>,
    pub groups: Vec<Name>,
    /// Columns taken out of `.` with a minus.
    pub removed: Vec<Name>,
    pub place: Place,
}

impl Variable {
    pub fn columns(&self) -> Vec<&Name> {
        match self {
            Self::Column(name) | Self::Factor(name) => vec![name],
            Self::Computed(arithmetic) => arithmetic.columns().collect(),
            Self::Rest(_) => Vec::new(),
        }
    }

    fn parse(tokens: &mut Tokens) -> Result<Self> {
        let start = tokens.here();
        if tokens.take('.') {
            Ok(Self::Rest(start))
        } else if tokens.call_of("factor") {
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

impl Setting {
    /// Parses what follows `name =`.
    fn parse(name: &Name, tokens: &mut Tokens) -> Result<Self> {
        Ok(match name.text.as_str() {
            "m" => match tokens.signed_number()? {
                m if m.fract() == 0.0 && (1.0..=MAX_TREES as f64).contains(&m) => {
                    Self::Trees(m as usize)
                }
                _ => {
                    return Err(tokens.since(&name.place).error(format!(
                        "m, the number of trees, must be a whole number from 1 to {MAX_TREES}"
                    )));
                }
            },
            "alpha" => Self::Alpha(tokens.signed_number()?),
            "beta" => Self::Beta(tokens.signed_number()?),
            "split_prior" => Self::SplitPrior(numbers(tokens)?),
            "leaf_sd" => Self::LeafSd(numbers(tokens)?),
            "spread" => Self::Spread(numbers(tokens)?),
            "center" => Self::Center(numbers(tokens)?),
            other => {
                return Err(name.place.error(format!(
                    "bart() has no setting `{other}`; it has m, alpha, beta, split_prior, leaf_sd, spread and center"
                )));
            }
        })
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
    /// Gives `bart` the settings that the term names.
    pub fn configure<'d>(&self, bart: Bart<'d>) -> Bart<'d> {
        self.settings.iter().cloned().fold(bart, |bart, setting| match setting {
            Setting::Trees(m) => bart.trees(m),
            Setting::Alpha(alpha) => bart.alpha(alpha),
            Setting::Beta(beta) => bart.beta(beta),
            Setting::SplitPrior(weights) => bart.split_prior(weights),
            Setting::LeafSd(leaf_sd) => bart.leaf_sd(leaf_sd),
            Setting::Spread(spread) => bart.spread(spread),
            Setting::Center(center) => bart.center(center),
        })
    }

    /// Parses what follows `bart(`, which is at `start`.
    fn parse(tokens: &mut Tokens, start: &Place, removed: &mut Vec<Name>) -> Result<Self> {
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
                match Variable::parse(tokens)? {
                    Variable::Computed(arithmetic) => {
                        return Err(arithmetic.place.error(
                            "bart() takes plain columns and factor(); trees split on the order of values, so they need no transformation",
                        ));
                    }
                    variable => predictors.push(variable),
                }
                while tokens.take('-') {
                    removed.push(tokens.column()?);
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
        let left = match Variable::parse(tokens)? {
            Variable::Column(name) => name.into(),
            Variable::Computed(arithmetic) if arithmetic.columns().next().is_some() => arithmetic,
            _ => {
                return Err(tokens
                    .since(&place)
                    .error("the response must be a column, or a function of one such as log(y)"));
            }
        };
        let trials = tokens.take('|').then(|| trials(tokens)).transpose()?;
        tokens.expect('~', "`~`, as in 'y ~ bart(x)' with the quotes")?;
        let mut formula = Self {
            left,
            trials,
            intercept: true,
            barts: Vec::new(),
            linear: Vec::new(),
            offsets: Vec::new(),
            groups: Vec::new(),
            removed: Vec::new(),
            place,
        };
        formula.parse_terms(tokens)?;
        formula.check_rest()?;
        Ok(formula)
    }

    fn parse_terms(&mut self, tokens: &mut Tokens) -> Result<()> {
        loop {
            if !tokens.take('-') {
                self.parse_term(tokens)?;
            } else if *tokens.peek() == Token::Number(1.0) {
                tokens.number();
                self.intercept = false;
            } else {
                self.removed.push(tokens.column()?);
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
            self.intercept &= tokens.number() == Some(1.0);
        } else if tokens.call_of("bart") {
            self.barts.push(BartTerm::parse(tokens, &start, &mut self.removed)?);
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
            self.linear.push(Variable::parse(tokens)?);
        }
        Ok(())
    }

    /// The predictors of all terms but offsets and groups.
    fn variables(&self) -> impl Iterator<Item = &Variable> {
        self.barts.iter().flat_map(|bart| &bart.predictors).chain(&self.linear)
    }

    fn check_rest(&self) -> Result<()> {
        let mut rests = self.variables().filter_map(|variable| match variable {
            Variable::Rest(place) => Some(place),
            _ => None,
        });
        match (rests.next(), rests.next(), self.removed.first()) {
            (_, Some(second), _) => Err(second.error("a formula may have only one `.`")),
            (None, _, Some(name)) => Err(name.place.error(
                "a minus takes a column out of `.`, which this formula lacks; a name with a hyphen goes in backquotes, like `bill-length`",
            )),
            _ => Ok(()),
        }
    }

    /// The columns that the terms right of `~` use.
    pub fn predictor_columns(&self) -> impl Iterator<Item = &Name> {
        let offsets = self.offsets.iter().flat_map(Arithmetic::columns);
        self.variables().flat_map(Variable::columns).chain(offsets).chain(&self.groups)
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
