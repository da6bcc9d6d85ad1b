//! Terms that vary by group, in the notation of lme4: `(1 + x | g)`.

use super::crossing;
use super::tokens::{Token, Tokens};
use super::variable::Variable;
use crate::error::{Place, Result};

#[derive(Clone, Debug)]
pub(crate) struct GroupTerm {
    pub intercept: bool,
    pub slopes: Vec<Variable>,
    /// False after `||`.
    pub is_correlated: bool,
    /// Each of its parts is taken as categories.
    pub groups: Variable,
    pub place: Place,
}

impl GroupTerm {
    /// Parses a term from its opening bracket. Nested groups give a term for each depth.
    pub(super) fn parse(tokens: &mut Tokens) -> Result<Vec<Self>> {
        let start = tokens.here();
        tokens.expect('(', "`(`")?;
        let (mut intercept, mut slopes) = (true, Vec::new());
        loop {
            let is_removed = tokens.take('-');
            match tokens.peek() {
                Token::Number(0.0 | 1.0) => {
                    intercept = (tokens.number() == Some(1.0)) != is_removed
                }
                _ if is_removed => return Err(tokens.unexpected("1, to leave out the intercept")),
                _ => slopes.extend(crossing::parse(tokens)?),
            }
            if *tokens.peek() != Token::Sign('-') && !tokens.take('+') {
                break;
            }
        }
        tokens.expect('|', "`+` or `|`, as in (1 + x | group)")?;
        let is_correlated = !tokens.take('|');
        let groupings = crossing::parse(tokens)?;
        tokens.expect(')', "`)`, since a group is a column, `a:b` or `a/b`")?;
        let place = tokens.since(&start);
        if !intercept && slopes.is_empty() {
            return Err(place.error("this leaves nothing to vary by group"));
        }
        let term = |groups| Self {
            intercept,
            slopes: slopes.clone(),
            is_correlated,
            groups,
            place: place.clone(),
        };
        Ok(groupings.into_iter().map(term).collect())
    }

    pub fn variables(&self) -> impl Iterator<Item = &Variable> {
        self.slopes.iter().chain([&self.groups])
    }

    /// What two spellings of a term share.
    pub(super) fn identity(&self) -> (bool, Vec<String>) {
        let text = |variable: &Variable| {
            Vec::from_iter(variable.parts().iter().map(|part| part.place().text())).join(":")
        };
        (self.intercept, self.variables().map(text).collect())
    }
}
