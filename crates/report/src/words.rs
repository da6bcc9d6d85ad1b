//! The model's names, and the advice of its checks, in words for a reader who has not seen either.

use arboleda_model::{Graph, Role};
use std::collections::HashMap;

pub(super) struct Words {
    labels: HashMap<String, String>,
    /// The first observed variable.
    response: String,
}

impl Words {
    pub fn new(graph: &Graph) -> Self {
        let mut labels = HashMap::from([("leaf_sd".into(), "leaf scale".into())]);
        for variable in graph.variables() {
            let (name, label) = (variable.name(), variable.label());
            labels.extend(label.map(|label| (name.to_owned(), label.to_owned())));
            if variable.role() == Role::Bart {
                labels.insert(
                    format!("{name}_leaf_sd"),
                    format!(
                        "leaf scale of {}",
                        label.map_or(name.into(), |own| format!("the {own}"))
                    ),
                );
            }
        }
        let response = graph.variables().iter().find(|variable| variable.role() == Role::Observed);
        Self { labels, response: response.map_or(String::new(), |variable| variable.name().into()) }
    }

    /// A variable, or an element of one such as `mu_arm[drug]`.
    pub fn name(&self, name: &str) -> String {
        let whole = std::iter::once((name, ""));
        let mut splits = whole.chain(name.match_indices('[').map(|(at, _)| name.split_at(at)));
        let labelled =
            splits.find_map(|(variable, element)| Some((self.labels.get(variable)?, element)));
        match labelled {
            Some((label, "")) => label.clone(),
            Some((label, element)) => format!("{label} {element}"),
            None => name.into(),
        }
    }

    /// What the trees of a BART variable are for.
    pub fn subject(&self, bart: &str) -> String {
        let name = self.name(bart);
        match (name.split_once(" for "), name.strip_prefix("trees")) {
            _ if name == bart => name,
            (Some((_, subject)), _) => subject.into(),
            (_, rest) => format!("{}{}", self.response, rest.unwrap_or_default()),
        }
    }

    /// A sentence of a check, without what it says of Rust. What stays in backquotes is for typing.
    pub fn sentence(&self, text: &str) -> String {
        let mut plain = String::new();
        let mut parts = text.split('`');
        while let Some(before) = parts.next() {
            plain += before;
            match parts.next() {
                Some(path) if path.contains("::") => {
                    let lead = [", ", " or ", " ("].into_iter().find(|lead| plain.ends_with(lead));
                    plain.truncate(plain.len() - lead.map_or(0, str::len));
                    if lead == Some(" (") {
                        plain +=
                            parts.next().map_or("", |rest| rest.strip_prefix(')').unwrap_or(rest));
                        plain +=
                            &parts.next().map(|quoted| self.quoted(quoted)).unwrap_or_default();
                    }
                }
                quoted => plain += &quoted.map(|quoted| self.quoted(quoted)).unwrap_or_default(),
            }
        }
        plain
    }

    fn quoted(&self, text: &str) -> String {
        match self.name(text) {
            name if name != text => format!("“{name}”"),
            // The option says enough, without the name that it would be given.
            _ if text.starts_with("--prior '") => "`--prior`".into(),
            _ => format!("`{text}`"),
        }
    }

    /// The formulas, family and priors that a fit was described with.
    pub fn description(&self, text: &str) -> String {
        let (statement, priors) = text.split_at(text.find(" Priors: ").unwrap_or(text.len()));
        let line = |line: &str| {
            let start = line.strip_prefix(" Priors: ").unwrap_or(line).trim_start();
            let name = start
                .split_once(" ~ ")
                .or(start.split_once(" is above"))
                .map_or("", |(name, _)| name);
            format!(
                "{}{}{}",
                &line[..line.len() - start.len()],
                self.name(name),
                &start[name.len()..]
            )
        };
        format!("{statement}{}", Vec::from_iter(priors.lines().map(line)).join("\n"))
            .replace('`', "\"")
    }
}

/// The heading of a column of the summary.
pub(super) fn heading(name: &str) -> String {
    match name.strip_prefix("hdi").and_then(|rest| rest.split_once('_')) {
        Some((level, end)) => format!("{level}% {end}"),
        None => name
            .replace("r_hat", "R-hat")
            .replace("mcse_", "error of ")
            .replace("ess", "ESS")
            .replace('_', " "),
    }
}
