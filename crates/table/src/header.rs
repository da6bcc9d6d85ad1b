//! Finds columns by name.

use crate::{Error, Result, cell};
use std::collections::HashMap;

/// What R's packages call a first column of row names.
const ROW_NAMES: [&str; 4] = ["rownames", "rowname", "row.names", "row_names"];

/// The names of a table's columns; an unnamed column has an empty one.
#[derive(Debug)]
pub(crate) struct Header {
    names: Vec<String>,
    by_folded_name: HashMap<String, Vec<usize>>,
    /// The columns that the file declares to be its index.
    index: Vec<String>,
}

impl Header {
    pub(crate) fn new(names: &[String], index: &[String]) -> Self {
        let tidy = |name: &String| cell::compose(cell::trim(name)).into_owned();
        let names: Vec<_> = names.iter().map(tidy).collect();
        let mut by_folded_name: HashMap<_, Vec<_>> = HashMap::new();
        for (position, name) in names.iter().enumerate() {
            if !name.is_empty() {
                by_folded_name.entry(fold(name)).or_default().push(position);
            }
        }
        Self { names, by_folded_name, index: index.iter().map(tidy).collect() }
    }

    pub(crate) fn name(&self, position: usize) -> &str {
        &self.names[position]
    }

    pub(crate) fn names(&self) -> impl Iterator<Item = &str> {
        let names = self.names.iter().map(String::as_str);
        names.filter(|name| !name.is_empty())
    }

    /// Whether this column names the rows, rather than saying something of them.
    pub(crate) fn is_row_names(&self, name: &str) -> bool {
        let is_first = self.names().next() == Some(name);
        is_generated(name)
            || is_first && ROW_NAMES.contains(&fold(name).as_str())
            || self.index.iter().any(|index| index == name)
    }

    /// The column spelled exactly so or, failing that, alike apart from case and spaces.
    pub(crate) fn position(&self, name: &str) -> Result<usize> {
        let Some(alike) = self.by_folded_name.get(&fold(name)) else {
            return Err(self.unknown(name));
        };
        let spelling = cell::compose(cell::trim(name));
        let mut matches = alike.clone();
        if alike.iter().any(|&at| self.names[at] == spelling) {
            matches.retain(|&at| self.names[at] == spelling);
        }
        match matches[..] {
            [first, second, ..] => Err(Error::DuplicateColumn {
                name: name.to_owned(),
                first: first + 1,
                second: second + 1,
            }),
            _ => Ok(matches[0]),
        }
    }

    fn unknown(&self, name: &str) -> Error {
        // Edit distance is quadratic, and nobody mistypes a longer name than this.
        let start = |name: &str| fold(name).chars().take(64).collect::<String>();
        let wanted = start(name);
        let similarity = |candidate: &str| {
            let candidate = start(candidate);
            let score = strsim::normalized_damerau_levenshtein(&wanted, &candidate);
            let abbreviated = wanted.len() >= 3 && candidate.contains(&wanted);
            if abbreviated { 0.5 + score / 2.0 } else { score }
        };
        let nearest = self
            .names()
            .map(|candidate| (similarity(candidate), candidate))
            .filter(|(score, _)| *score >= 0.5)
            .min_by(|a, b| b.0.total_cmp(&a.0));
        Error::UnknownColumn {
            name: name.to_owned(),
            nearest: nearest.map(|(_, name)| name.to_owned()),
            columns: self.names().map(str::to_owned).collect(),
        }
    }
}

/// Whether pandas or readr made this name up for an unnamed column.
fn is_generated(name: &str) -> bool {
    let forms = [("Unnamed: ", ""), ("__index_level_", "__"), ("...", "")];
    forms.into_iter().any(|(prefix, suffix)| {
        let number = name.strip_prefix(prefix).and_then(|rest| rest.strip_suffix(suffix));
        number.is_some_and(|number| number.replace('.', "").parse::<usize>().is_ok())
    })
}

fn fold(name: &str) -> String {
    let name = cell::compose(cell::trim(name)).to_lowercase();
    name.split_whitespace().collect::<Vec<_>>().join(" ")
}
