//! Arithmetic on columns, as in `offset(log(holders / 1000))`.

use super::tokens::{Name, Tokens};
use crate::error::{Place, Result};
use arboleda_model::{DatePart, Expr};
use std::f64::consts::{LN_2, LN_10};

const MAX_NESTING: usize = 64;
const MAX_STEPS: usize = 1000;

type Function = for<'m> fn(Expr<'m>) -> Expr<'m>;
type Operator = for<'m> fn(Expr<'m>, Expr<'m>) -> Expr<'m>;

const FUNCTIONS: [(&str, Function); 10] = [
    ("log", |x| x.log()),
    ("log1p", |x| (x + 1.0).log()),
    ("log2", |x| x.log() / LN_2),
    ("log10", |x| x.log() / LN_10),
    ("exp", |x| x.exp()),
    ("sqrt", |x| x.sqrt()),
    ("abs", |x| x.abs()),
    ("sin", |x| x.sin()),
    ("cos", |x| x.cos()),
    ("I", |x| x),
];

const DATE_PARTS: [(&str, DatePart); 5] = [
    ("year", DatePart::Year),
    ("month", DatePart::Month),
    ("weekday", DatePart::Weekday),
    ("yearday", DatePart::Yearday),
    ("hour", DatePart::Hour),
];

/// A column, or a part of its dates with the name of that function.
#[derive(Clone, Debug)]
pub(crate) struct Operand {
    pub column: Name,
    pub part: Option<(&'static str, DatePart)>,
}

#[derive(Clone, Debug)]
enum Step {
    Number(f64),
    Operand(Operand),
    Function(Function),
    Operator(Operator),
    Power(f64),
}

/// An expression in postfix order, so that nothing but the parser recurses.
#[derive(Clone, Debug)]
pub(crate) struct Arithmetic {
    steps: Vec<Step>,
    pub place: Place,
}

impl From<Name> for Arithmetic {
    fn from(name: Name) -> Self {
        Self {
            place: name.place.clone(),
            steps: vec![Step::Operand(Operand { column: name, part: None })],
        }
    }
}

impl Arithmetic {
    /// Parses a sum of products.
    pub(super) fn parse(tokens: &mut Tokens) -> Result<Self> {
        Self::parse_with(tokens, |parser| parser.sum(0))
    }

    /// Parses a column or a function of columns, and leaves any operator after it.
    pub(super) fn parse_operand(tokens: &mut Tokens) -> Result<Self> {
        Self::parse_with(tokens, |parser| parser.operand(0))
    }

    fn parse_with(
        tokens: &mut Tokens,
        rule: impl FnOnce(&mut Parser<'_>) -> Result<()>,
    ) -> Result<Self> {
        let start = tokens.here();
        let mut parser = Parser { tokens, steps: Vec::new() };
        rule(&mut parser)?;
        let (steps, place) = (parser.steps, tokens.since(&start));
        if steps.len() > MAX_STEPS {
            return Err(
                place.error(format!("this expression is past the limit of {MAX_STEPS} operations"))
            );
        }
        Ok(Self { steps, place })
    }

    /// The column or the part of a date, if the expression is nothing more.
    pub fn as_operand(&self) -> Option<&Operand> {
        match &self.steps[..] {
            [Step::Operand(operand)] => Some(operand),
            _ => None,
        }
    }

    /// The column, if the expression is nothing more.
    pub fn as_column(&self) -> Option<&Name> {
        self.as_operand().filter(|operand| operand.part.is_none()).map(|operand| &operand.column)
    }

    pub fn columns(&self) -> impl Iterator<Item = &Name> {
        self.steps.iter().filter_map(|step| match step {
            Step::Operand(operand) => Some(&operand.column),
            _ => None,
        })
    }

    /// What two spellings of an expression share, if they differ only in spacing.
    pub fn identity(&self) -> Vec<String> {
        let text = self.place.text().split_whitespace().collect();
        self.columns().map(|name| name.text.clone()).chain([text]).collect()
    }

    /// About how many arrays it takes to compute.
    pub fn cost(&self) -> usize {
        self.steps.len()
    }

    /// The expression in a model, given each operand's.
    pub fn declare<'m>(
        &self,
        mut operand: impl FnMut(&Operand) -> Result<Expr<'m>>,
    ) -> Result<Expr<'m>> {
        let mut stack = Vec::new();
        let pop = |stack: &mut Vec<Expr<'m>>| stack.pop().expect("the parser puts operands first");
        for step in &self.steps {
            let value = match step {
                Step::Number(number) => Expr::from(*number),
                Step::Operand(own) => operand(own)?,
                Step::Function(function) => function(pop(&mut stack)),
                Step::Power(exponent) => pop(&mut stack).pow(*exponent),
                Step::Operator(operator) => {
                    let right = pop(&mut stack);
                    operator(pop(&mut stack), right)
                }
            };
            stack.push(value);
        }
        Ok(pop(&mut stack))
    }
}

struct Parser<'t> {
    tokens: &'t mut Tokens,
    steps: Vec<Step>,
}

impl Parser<'_> {
    fn sum(&mut self, depth: usize) -> Result<()> {
        self.chain([('+', |a, b| a + b), ('-', |a, b| a - b)], |parser| parser.product(depth))
    }

    fn product(&mut self, depth: usize) -> Result<()> {
        self.chain([('*', |a, b| a * b), ('/', |a, b| a / b)], |parser| parser.signed_power(depth))
    }

    /// Parts joined from left to right by either of two operators.
    fn chain(
        &mut self,
        operators: [(char, Operator); 2],
        part: impl Fn(&mut Self) -> Result<()>,
    ) -> Result<()> {
        part(self)?;
        while let Some(&(_, operator)) = operators.iter().find(|(sign, _)| self.tokens.take(*sign))
        {
            part(self)?;
            self.steps.push(Step::Operator(operator));
        }
        Ok(())
    }

    fn signed_power(&mut self, depth: usize) -> Result<()> {
        let negative = self.tokens.take('-');
        self.operand(depth)?;
        if self.tokens.take('^') {
            self.steps.push(Step::Power(self.tokens.signed_number()?));
        }
        self.steps.extend(negative.then_some(Step::Function(|x| -x)));
        Ok(())
    }

    fn operand(&mut self, depth: usize) -> Result<()> {
        if let Some(name) = self.tokens.word_before('(') {
            if let Some(&part) = DATE_PARTS.iter().find(|(known, _)| *known == name.text) {
                let column = self.tokens.column()?;
                self.steps.push(Step::Operand(Operand { column, part: Some(part) }));
                return self
                    .tokens
                    .expect(')', &format!("`)`, since {}() takes one column of dates", part.0));
            }
            let known = FUNCTIONS.iter().find(|(known, _)| *known == name.text);
            let &(_, function) = known.ok_or_else(|| {
                name.place.error(format!(
                    "`{}` is not a function here. A formula's terms are bart(), offset(), factor(), \
                     columns and these functions of columns: {}. A name with brackets goes in \
                     backquotes, like `distance (m)`",
                    name.text,
                    [&FUNCTIONS.map(|(name, _)| name)[..], &DATE_PARTS.map(|(name, _)| name)].concat().join(", "),
                ))
            })?;
            self.bracketed(depth)?;
            self.steps.push(Step::Function(function));
        } else if self.tokens.take('(') {
            self.bracketed(depth)?;
        } else if let Some(number) = self.tokens.number() {
            self.steps.push(Step::Number(number));
        } else {
            self.steps.push(Step::Operand(Operand { column: self.tokens.column()?, part: None }));
        }
        Ok(())
    }

    /// What follows an opening bracket.
    fn bracketed(&mut self, depth: usize) -> Result<()> {
        if depth == MAX_NESTING {
            return Err(self
                .tokens
                .here()
                .error(format!("brackets are nested past the limit of {MAX_NESTING}")));
        }
        self.sum(depth + 1)?;
        self.tokens.expect(')', "an operator or `)`")
    }
}
