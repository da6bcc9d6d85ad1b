//! The grammar of formulas.
//!
//! ```text
//! formula  = response ["|" addition {"+" addition}] "~" term {"+" term | "-" (crossing | "0" | "1")}
//! response = operand | "ordered(" column "," label {"," label} ")"
//! addition = ("trials(" | "event(") sum ")" | "weights(" sum [", scale=" truth] ")"
//!          | "cens(" sum ["," sum] ")" | "trunc(" bound ["," bound] ")"
//! term     = "0" | "1" | "." | crossing | "offset(" sum ")" | "bart(" argument {"," argument} ")"
//!          | "(" varying {"+" varying} ("|" | "||") crossing ")"
//! varying  = "0" | "1" | crossing
//! crossing = part {(":" | "*" | "/") part}
//! part     = variable | "(" crossing {"+" crossing} ")"
//! variable = column | "factor(" operand [", reference=" label] ")" | operand
//! argument = ("." | variable) {"-" variable} | "by=" variable
//!          | setting "=" (number | "[" number {"," number} "]")
//! ```

use super::additions::Additions;
use super::arithmetic::Arithmetic;
use super::bart::BartTerm;
use super::crossing;
use super::group::GroupTerm;
use super::tokens::{Name, Token, Tokens};
use super::variable::{Term, Variable};
use crate::error::{Place, Result};
use arboleda_model::MAX_OUTPUTS;
use std::collections::HashSet;

#[derive(Clone, Debug)]
pub(crate) struct Formula {
    /// The response, or in a further formula a parameter.
    pub left: Arithmetic,
    /// The classes of the response from lowest to highest, if `ordered()` gives them.
    pub order: Option<Vec<Name>>,
    pub additions: Additions,
    /// False after `0` or `- 1`.
    pub intercept: bool,
    pub barts: Vec<BartTerm>,
    pub linear: Vec<Term>,
    pub offsets: Vec<Arithmetic>,
    pub groups: Vec<GroupTerm>,
    pub place: Place,
}

fn first_dot(terms: &[Term]) -> Option<&Place> {
    terms.iter().find_map(Term::dot)
}

impl Formula {
    pub fn parse(text: &str) -> Result<Self> {
        let place = Place::whole(text);
        let tokens = &mut Tokens::new(&place)?;
        let (left, order) = match tokens.call_of("ordered") {
            true => (tokens.column()?.into(), Some(order(tokens)?)),
            false => (response(tokens, &place)?, None),
        };
        let additions = Additions::parse(tokens)?;
        tokens.expect('~', "`~`, as in 'y ~ bart(x)' with the quotes")?;
        let mut formula = Self {
            left,
            order,
            additions,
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
        formula.groups.retain(|group| groups.insert(group.identity()));
        Ok(formula)
    }

    fn parse_terms(&mut self, tokens: &mut Tokens) -> Result<()> {
        loop {
            if !tokens.take('-') {
                self.parse_term(tokens)?;
            } else if let Token::Number(0.0 | 1.0) = tokens.peek() {
                self.intercept = tokens.number() == Some(0.0);
            } else {
                self.linear.extend(crossing::parse(tokens)?.into_iter().map(Term::Remove));
            }
            match tokens.peek() {
                Token::End => return Ok(()),
                Token::Sign('-') => {}
                Token::Sign('*' | ':' | '/' | '^') => {
                    return Err(tokens.here().error(
                        "only columns are joined by `:`, `*` and `/`. Arithmetic goes inside I(), like I(x^2), and a forest is multiplied with bart(..., by=z)",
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
        } else if tokens.at_brackets_with('|') {
            self.groups.extend(GroupTerm::parse(tokens)?);
        } else if tokens.take('.') {
            self.linear.push(Term::Dot(start));
        } else {
            self.linear.extend(crossing::parse(tokens)?.into_iter().map(Term::Add));
        }
        Ok(())
    }

    /// The arguments of each bart(), and then the linear terms.
    fn lists(&self) -> impl Iterator<Item = &Vec<Term>> {
        self.barts.iter().map(|bart| &bart.predictors).chain([&self.linear])
    }

    /// The same without the forests that are multiplied, whose columns act through another.
    fn plain_lists(&self) -> impl Iterator<Item = &Vec<Term>> {
        let plain = self.barts.iter().filter(|bart| bart.by.is_none());
        plain.map(|bart| &bart.predictors).chain([&self.linear])
    }

    pub fn has_dot(&self) -> bool {
        self.lists().any(|terms| first_dot(terms).is_some())
    }

    fn check_dots(&self) -> Result<()> {
        self.plain_lists().filter_map(|terms| first_dot(terms)).nth(1).map_or(Ok(()), |second| {
            Err(second.error("a formula may have only one `.`: in one bart(), or outside them; only a bart() with by= takes another"))
        })
    }

    /// The columns right of `~` that `.` leaves out, because the formula gives them another role.
    ///
    /// As in R, a linear `.` keeps the column of a term such as `I(x^2)`. Trees keep a column from
    /// which they also compute another, and one whose slope varies by group.
    pub fn outside_dot(&self) -> Vec<&Name> {
        let plain = self.barts.iter().filter(|bart| bart.by.is_none());
        let in_trees = plain.flat_map(|bart| &bart.predictors).filter_map(Term::added);
        let in_trees = in_trees.filter(|variable| variable.arithmetic().as_column().is_some());
        let is_linear_dot = first_dot(&self.linear).is_some();
        let linear = self.linear.iter().filter_map(|term| match term {
            Term::Add(factor @ Variable::Factor(_)) => Some(factor),
            Term::Add(variable) | Term::Remove(variable) => (!is_linear_dot).then_some(variable),
            Term::Dot(_) => None,
        });
        let multipliers = self.barts.iter().filter_map(|bart| bart.by.as_ref());
        let groups = self.groups.iter().map(|group| &group.groups);
        let variables = in_trees.chain(linear).chain(multipliers).chain(groups);
        variables
            .flat_map(Variable::columns)
            .chain(self.offsets.iter().flat_map(Arithmetic::columns))
            .collect()
    }

    /// The variables that the terms right of `~` add.
    pub fn variables(&self) -> impl Iterator<Item = &Variable> {
        let added = self.lists().flatten().filter_map(Term::added);
        let multipliers = self.barts.iter().filter_map(|bart| bart.by.as_ref());
        added.chain(multipliers).chain(self.groups.iter().flat_map(GroupTerm::variables))
    }

    /// Their columns, and those of the offsets.
    pub fn predictor_columns(&self) -> impl Iterator<Item = &Name> {
        let offsets = self.offsets.iter().flat_map(Arithmetic::columns);
        self.variables().flat_map(Variable::columns).chain(offsets)
    }

    /// The columns that follow a minus.
    pub fn removed_columns(&self) -> impl Iterator<Item = &Name> {
        self.lists().flatten().filter_map(Term::removed).flat_map(Variable::columns)
    }

    /// The columns left of `~`.
    pub fn response_columns(&self) -> impl Iterator<Item = &Name> {
        std::iter::once(&self.left).chain(self.additions.all()).flat_map(Arithmetic::columns)
    }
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
