//! Wilkinson's operators between terms: `a:b` is their interaction, `a*b` is `a + b + a:b`, and
//! `a/b` is `a + a:b`.

use super::tokens::{Token, Tokens};
use super::variable::Variable;
use crate::error::{Place, Result};

const MAX_NESTING: usize = 64;
const MAX_TERMS: usize = 1000;

/// Parses variables joined by these operators, and gives the terms that they stand for.
pub(super) fn parse(tokens: &mut Tokens) -> Result<Vec<Variable>> {
    product(tokens, 0)
}

fn product(tokens: &mut Tokens, depth: usize) -> Result<Vec<Variable>> {
    let start = tokens.here();
    let mut terms = interaction(tokens, depth)?;
    while let &Token::Sign(sign @ ('*' | '/')) = tokens.peek() {
        tokens.take(sign);
        let right = interaction(tokens, depth)?;
        let place = tokens.since(&start);
        let crossed = match sign {
            '*' => [right.clone(), cross(&terms, &right, &place)?].concat(),
            _ => cross(&[joined(&terms, &place)], &right, &place)?,
        };
        terms.extend(crossed);
    }
    Ok(terms)
}

fn interaction(tokens: &mut Tokens, depth: usize) -> Result<Vec<Variable>> {
    let start = tokens.here();
    let mut terms = operand(tokens, depth)?;
    while tokens.take(':') {
        terms = cross(&terms, &operand(tokens, depth)?, &tokens.since(&start))?;
    }
    Ok(terms)
}

fn operand(tokens: &mut Tokens, depth: usize) -> Result<Vec<Variable>> {
    let start = tokens.here();
    if tokens.call_of("bart") {
        return Err(start.error("a forest is multiplied by a column with bart(..., by=column)"));
    }
    if !tokens.take('(') {
        return Ok(vec![Variable::parse(tokens)?]);
    }
    if depth == MAX_NESTING {
        return Err(start.error(format!("brackets are nested past the limit of {MAX_NESTING}")));
    }
    let mut terms = product(tokens, depth + 1)?;
    while tokens.take('+') {
        terms.extend(product(tokens, depth + 1)?);
    }
    tokens.expect(')', "`+` or `)`; arithmetic goes inside I(), like I(a - b)")?;
    Ok(terms)
}

fn cross(left: &[Variable], right: &[Variable], place: &Place) -> Result<Vec<Variable>> {
    if left.len() * right.len() > MAX_TERMS {
        return Err(place.error(format!("these are past the limit of {MAX_TERMS} terms")));
    }
    let pairs = right.iter().flat_map(|b| left.iter().map(move |a| [a.clone(), b.clone()]));
    Ok(pairs.map(|pair| joined(&pair, place)).collect())
}

/// The interaction of all parts of `variables`, each once.
fn joined(variables: &[Variable], place: &Place) -> Variable {
    let mut seen = std::collections::HashSet::new();
    let parts = variables.iter().flat_map(Variable::parts);
    let mut parts = Vec::from_iter(parts.filter(|part| seen.insert(part.place().text())).cloned());
    if parts.len() == 1 { parts.remove(0) } else { Variable::Interaction(parts, place.clone()) }
}
