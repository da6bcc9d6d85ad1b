//! What follows the bar after a response, in the notation of brms: `y | weights(w) + cens(c)`.

use super::arithmetic::Arithmetic;
use super::tokens::Tokens;
use crate::error::Result;

#[derive(Clone, Debug, Default)]
pub(crate) struct Additions {
    pub trials: Option<Arithmetic>,
    pub weights: Option<Arithmetic>,
    /// Whether the weights are divided by their mean.
    pub scales_weights: bool,
    /// The flags of `event()`, or else of `cens()` and the upper ends of its intervals.
    pub events: Option<Arithmetic>,
    pub sides: Option<Arithmetic>,
    pub interval_ends: Option<Arithmetic>,
    pub lower: Option<Arithmetic>,
    pub upper: Option<Arithmetic>,
}

/// Parses an expression into a place that must be empty.
fn fill(place: &mut Option<Arithmetic>, what: &str, tokens: &mut Tokens) -> Result<()> {
    let arithmetic = Arithmetic::parse(tokens)?;
    if place.is_some() {
        return Err(arithmetic.place.error(format!("{what} is given twice")));
    }
    *place = Some(arithmetic);
    Ok(())
}

impl Additions {
    pub(super) fn parse(tokens: &mut Tokens) -> Result<Self> {
        let mut additions = Self::default();
        let mut has_more = tokens.take('|');
        while has_more {
            additions.parse_one(tokens)?;
            tokens.expect(')', "an operator or `)`")?;
            has_more = tokens.take('+');
        }
        match (&additions.events, &additions.sides) {
            (Some(_), Some(sides)) => {
                Err(sides.place.error("event() and cens() both say what is censored; keep one"))
            }
            _ => Ok(additions),
        }
    }

    fn parse_one(&mut self, tokens: &mut Tokens) -> Result<()> {
        if tokens.call_of("trials") {
            fill(&mut self.trials, "trials()", tokens)
        } else if tokens.call_of("event") {
            fill(&mut self.events, "event()", tokens)
        } else if tokens.call_of("cens") {
            fill(&mut self.sides, "cens()", tokens)?;
            if tokens.take(',') { fill(&mut self.interval_ends, "cens()", tokens) } else { Ok(()) }
        } else if tokens.call_of("weights") {
            fill(&mut self.weights, "weights()", tokens)?;
            self.scales_weights = tokens.take(',') && scale(tokens)?;
            Ok(())
        } else if tokens.call_of("trunc") {
            self.parse_bound(tokens)?;
            if tokens.take(',') { self.parse_bound(tokens) } else { Ok(()) }
        } else {
            Err(tokens.unexpected(
                "trials(), weights(), event(), cens() or trunc(), as in hits | trials(shots)",
            ))
        }
    }

    fn parse_bound(&mut self, tokens: &mut Tokens) -> Result<()> {
        let start = tokens.here();
        match tokens.word_before('=').as_ref().map(|name| name.text.as_str()) {
            Some("lb") => fill(&mut self.lower, "lb", tokens),
            Some("ub") => fill(&mut self.upper, "ub", tokens),
            _ => Err(start.error("expected lb= or ub=, as in trunc(lb=0, ub=100)")),
        }
    }

    pub fn is_censored(&self) -> bool {
        self.events.is_some() || self.sides.is_some()
    }

    pub fn is_truncated(&self) -> bool {
        self.lower.is_some() || self.upper.is_some()
    }

    pub fn all(&self) -> impl Iterator<Item = &Arithmetic> {
        let Self { trials, weights, events, sides, interval_ends, lower, upper, .. } = self;
        [trials, weights, events, sides, interval_ends, lower, upper].into_iter().flatten()
    }
}

fn scale(tokens: &mut Tokens) -> Result<bool> {
    let start = tokens.here();
    let value =
        tokens.word_before('=').filter(|name| name.text == "scale").and_then(|_| tokens.name());
    let value = value.and_then(|value| value.text.to_lowercase().parse().ok());
    value.ok_or_else(|| start.error("expected scale=true, which makes the weights average 1"))
}
