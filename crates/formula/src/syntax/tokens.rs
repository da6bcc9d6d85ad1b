//! Splits text into names, numbers and signs, and steps through them.

use crate::error::{Error, Place, Result};

const MAX_BYTES: usize = 1 << 20;

/// A name as the user wrote it, without backquotes.
#[derive(Clone, Debug)]
pub(crate) struct Name {
    pub text: String,
    pub place: Place,
}

#[derive(Clone, Debug, PartialEq)]
pub(super) enum Token {
    Word(String),
    /// A name in backquotes, which is never that of a function.
    Quoted(String),
    /// A label in single or double quotes.
    Text(String),
    Number(f64),
    Sign(char),
    End,
}

/// Anything but spaces and ASCII punctuation, so that names in every script need no backquotes.
fn is_word_part(c: char) -> bool {
    matches!(c, '_' | '.') || !(c.is_ascii_punctuation() || c.is_whitespace() || c.is_control())
}

fn word_length(text: &str) -> usize {
    text.find(|c| !is_word_part(c)).unwrap_or(text.len())
}

/// The number that `text` starts with, and its length, unless it is the start of a word like `2nd`.
fn leading_number(text: &str) -> Option<(f64, usize)> {
    if !text.starts_with(|c: char| c.is_ascii_digit() || c == '.') {
        return None;
    }
    let word = word_length(text);
    let has_signed_exponent =
        text[..word].ends_with(['e', 'E']) && text[word..].starts_with(['+', '-']);
    let length = if has_signed_exponent { word + 1 + word_length(&text[word + 1..]) } else { word };
    Some((text[..length].parse().ok()?, length))
}

/// What is in the quotes that `text` starts with, and their length. Two stand for one inside.
fn leading_quoted(text: &str, quote: char) -> Option<(String, usize)> {
    let mut end = 0;
    while text[end..].starts_with(quote) {
        end += text[end + 1..].find(quote)? + 2;
    }
    Some((text[1..end - 1].replace(&format!("{quote}{quote}"), &quote.to_string()), end))
}

/// A column's name as a formula must spell it.
pub(crate) fn as_written(name: &str) -> String {
    if word_length(name) == name.len() && leading_number(name).is_none() && name != "." {
        return name.into();
    }
    format!("`{}`", name.replace('`', "``"))
}

/// The tokens of a text, the last of which is [`Token::End`].
pub(super) struct Tokens {
    tokens: Vec<(Token, Place)>,
    next: usize,
}

impl Tokens {
    pub fn new(whole: &Place) -> Result<Self> {
        let text = whole.text();
        if text.len() > MAX_BYTES {
            return Err(Error::new(format!(
                "the formula is past the limit of {MAX_BYTES} bytes; `.` stands for many columns"
            )));
        }
        let (mut tokens, mut rest) = (Vec::new(), text.trim_start());
        while let Some(first) = rest.chars().next() {
            let start = text.len() - rest.len();
            let place = |length| whole.part(start..start + length);
            let (token, length) = match (first, leading_number(rest), word_length(rest)) {
                ('`', ..) => {
                    let (name, length) = leading_quoted(rest, first)
                        .ok_or_else(|| place(1).error("this backquote is never closed"))?;
                    (Token::Quoted(name), length)
                }
                ('"' | '\'', ..) => leading_quoted(rest, first)
                    .map_or((Token::Sign(first), 1), |(label, length)| {
                        (Token::Text(label), length)
                    }),
                (_, Some((number, length)), _) if number.is_finite() => {
                    (Token::Number(number), length)
                }
                (_, Some((_, length)), _) => {
                    return Err(place(length).error("this number is too large"));
                }
                ('.', _, 1) | (_, _, 0) => (Token::Sign(first), first.len_utf8()),
                (.., length) => (Token::Word(rest[..length].into()), length),
            };
            tokens.push((token, place(length)));
            rest = rest[length..].trim_start();
        }
        tokens.push((Token::End, whole.part(text.len()..text.len())));
        Ok(Self { tokens, next: 0 })
    }

    fn ahead(&self, distance: usize) -> &(Token, Place) {
        &self.tokens[(self.next + distance).min(self.tokens.len() - 1)]
    }

    pub fn peek(&self) -> &Token {
        &self.ahead(0).0
    }

    /// The place of the next token.
    pub fn here(&self) -> Place {
        self.ahead(0).1.clone()
    }

    /// From `start` to the last token taken, of which there must be one since `start`.
    pub fn since(&self, start: &Place) -> Place {
        start.through(&self.tokens[self.next - 1].1)
    }

    /// Takes the next token if it is this sign.
    pub fn take(&mut self, sign: char) -> bool {
        let found = *self.peek() == Token::Sign(sign);
        self.next += usize::from(found);
        found
    }

    /// Takes this sign, or fails by saying what was `expected`.
    pub fn expect(&mut self, sign: char, expected: &str) -> Result<()> {
        if self.take(sign) { Ok(()) } else { Err(self.unexpected(expected)) }
    }

    /// Takes a word and the sign after it: `(` for a function, `=` for a setting.
    pub fn word_before(&mut self, sign: char) -> Option<Name> {
        let is_match =
            matches!(self.peek(), Token::Word(_)) && self.ahead(1).0 == Token::Sign(sign);
        let name = is_match.then(|| self.name()).flatten()?;
        self.next += 1;
        Some(name)
    }

    /// Takes a call of this function, up to its opening bracket.
    pub fn call_of(&mut self, function: &str) -> bool {
        matches!(self.peek(), Token::Word(word) if word == function)
            && self.word_before('(').is_some()
    }

    /// Whether a call of any function is next.
    pub fn at_call(&self) -> bool {
        matches!(self.peek(), Token::Word(_)) && self.ahead(1).0 == Token::Sign('(')
    }

    /// Whether brackets are next that hold this sign, outside any brackets within them.
    pub fn at_brackets_with(&self, sign: char) -> bool {
        let mut depth = 0;
        let rest = self.tokens[self.next..].iter().map(|(token, _)| token);
        let mut inside = rest.map_while(|token| {
            depth += i32::from(*token == Token::Sign('(')) - i32::from(*token == Token::Sign(')'));
            (depth > 0).then_some((token, depth))
        });
        inside.any(|found| found == (&Token::Sign(sign), 1))
    }

    pub fn name(&mut self) -> Option<Name> {
        let (Token::Word(text) | Token::Quoted(text), place) = self.ahead(0).clone() else {
            return None;
        };
        self.next += 1;
        Some(Name { text, place })
    }

    pub fn column(&mut self) -> Result<Name> {
        self.name().ok_or_else(|| self.unexpected("the name of a column"))
    }

    /// Takes a label: text in quotes, a name, or a number as it is written.
    pub fn label(&mut self) -> Result<Name> {
        let start = self.here();
        let text = match self.peek().clone() {
            Token::Text(text) | Token::Word(text) | Token::Quoted(text) => {
                self.next += 1;
                text
            }
            Token::Number(_) | Token::Sign('-') => {
                self.signed_number()?;
                self.since(&start).text().into()
            }
            _ => return Err(start.error("expected a label in quotes, like \"very good\"")),
        };
        Ok(Name { text, place: self.since(&start) })
    }

    pub fn number(&mut self) -> Option<f64> {
        let &Token::Number(number) = self.peek() else {
            return None;
        };
        self.next += 1;
        Some(number)
    }

    pub fn signed_number(&mut self) -> Result<f64> {
        let sign = if self.take('-') { -1.0 } else { 1.0 };
        Ok(sign * self.number().ok_or_else(|| self.unexpected("a number"))?)
    }

    pub fn unexpected(&self, expected: &str) -> Error {
        let follows_word = self.next > 0 && matches!(self.tokens[self.next - 1].0, Token::Word(_));
        let hint = match self.peek() {
            Token::End => ", but the text ends here",
            Token::Text(_) | Token::Sign('"' | '\'') => {
                "; a name goes in backquotes, like `body mass`"
            }
            Token::Sign(',' | ')' | '~' | '+' | '=') => "",
            _ if follows_word => {
                "; a name with spaces or signs goes in backquotes, like `body mass`"
            }
            Token::Number(_) => "; a name that is a number goes in backquotes, like `2024`",
            _ => "",
        };
        self.here().error(format!("expected {expected}{hint}"))
    }
}
