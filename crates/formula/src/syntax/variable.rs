//! The variables of a formula, and the steps that make a list of them.

use super::arithmetic::Arithmetic;
use super::tokens::{Name, Tokens};
use crate::error::{Place, Result};

/// Something with a value in each row.
#[derive(Clone, Debug)]
pub(crate) enum Variable {
    /// A column of whatever kind it is.
    Column(Name),
    Factor(Factor),
    Computed(Arithmetic),
    /// Two or more variables of the other kinds.
    Interaction(Vec<Variable>, Place),
}

/// A column, or a function of columns, as categories.
#[derive(Clone, Debug)]
pub(crate) struct Factor {
    pub of: Arithmetic,
    /// The level that comes first.
    pub reference: Option<Name>,
}

/// A step in making a list of variables. The steps are taken from left to right.
#[derive(Clone, Debug)]
pub(crate) enum Term {
    Add(Variable),
    Remove(Variable),
    /// `.`, which adds the columns of the table.
    Dot(Place),
}

impl Variable {
    /// Those of an interaction, or else itself.
    pub fn parts(&self) -> &[Self] {
        if let Self::Interaction(parts, _) = self { parts } else { std::slice::from_ref(self) }
    }

    pub fn columns(&self) -> Vec<&Name> {
        match self {
            Self::Column(name) => vec![name],
            Self::Factor(Factor { of, .. }) | Self::Computed(of) => of.columns().collect(),
            Self::Interaction(parts, _) => parts.iter().flat_map(Self::columns).collect(),
        }
    }

    pub fn place(&self) -> &Place {
        match self {
            Self::Column(Name { place, .. }) | Self::Interaction(_, place) => place,
            Self::Factor(Factor { of, .. }) | Self::Computed(of) => &of.place,
        }
    }

    /// What it is computed from, unless it is an interaction.
    pub fn arithmetic(&self) -> Arithmetic {
        match self {
            Self::Column(name) => name.clone().into(),
            Self::Factor(Factor { of, .. }) | Self::Computed(of) => of.clone(),
            Self::Interaction(..) => unreachable!("an interaction is read part by part"),
        }
    }

    /// Parses a variable that is no interaction.
    pub(super) fn parse(tokens: &mut Tokens) -> Result<Self> {
        if tokens.call_of("factor") {
            let of = Arithmetic::parse_operand(tokens)?;
            let reference = tokens.take(',').then(|| reference(tokens)).transpose()?;
            tokens.expect(')', "`)`, since factor() takes one column and a reference")?;
            Ok(Self::Factor(Factor { of, reference }))
        } else if tokens.at_call() {
            Arithmetic::parse_operand(tokens).map(Self::Computed)
        } else {
            tokens.column().map(Self::Column)
        }
    }
}

fn reference(tokens: &mut Tokens) -> Result<Name> {
    let start = tokens.here();
    match tokens.word_before('=') {
        Some(name) if name.text == "reference" => tokens.label(),
        _ => Err(start
            .error("expected a level to measure from, as in factor(arm, reference=\"placebo\")")),
    }
}

impl Term {
    pub fn added(&self) -> Option<&Variable> {
        if let Self::Add(variable) = self { Some(variable) } else { None }
    }

    pub fn removed(&self) -> Option<&Variable> {
        if let Self::Remove(variable) = self { Some(variable) } else { None }
    }

    pub fn dot(&self) -> Option<&Place> {
        if let Self::Dot(place) = self { Some(place) } else { None }
    }

    /// Parses `.`, or a variable that is no interaction.
    pub(super) fn parse(tokens: &mut Tokens) -> Result<Self> {
        let start = tokens.here();
        if tokens.take('.') { Ok(Self::Dot(start)) } else { Variable::parse(tokens).map(Self::Add) }
    }
}
