//! Observed values with what comes with them: weights, censoring and truncation.

use super::{Definition, Dim, Graph, Law, NodeId, Op, Variable};
use crate::error::{Error, Result};
use crate::family::Flags;

/// What is known of each entry of an observed variable.
#[derive(Clone, Debug, PartialEq)]
#[non_exhaustive]
pub struct Observations {
    /// The values as they were recorded. Classes are positions among their labels.
    pub values: Vec<f64>,
    /// For each value that is censored, the span that holds the truth: above the first number, and
    /// at most the second. Either may be infinite. Empty if the variable has no censoring.
    pub spans: Vec<Option<[f64; 2]>>,
    /// How often each counts, unless all count once.
    pub weights: Option<Vec<f64>>,
}

impl Observations {
    /// The span of one entry, if it is censored.
    pub fn span(&self, entry: usize) -> Option<[f64; 2]> {
        self.spans.get(entry).copied().flatten()
    }

    /// How often one entry counts.
    pub fn weight(&self, entry: usize) -> f64 {
        self.weights.as_ref().map_or(1.0, |weights| weights[entry])
    }

    /// How many values are exact and how many censored on each side, if the variable has censoring.
    pub fn describe_censoring(&self) -> Option<String> {
        let mut counts = [0; 4];
        for span in &self.spans {
            counts[match span {
                None => 0,
                Some([_, f64::INFINITY]) => 1,
                Some([f64::NEG_INFINITY, _]) => 2,
                Some(_) => 3,
            }] += 1;
        }
        let exact = if counts[2] + counts[3] == 0 { "events" } else { "exact" };
        let kinds = [exact, "right-censored", "left-censored", "interval-censored"];
        let shown =
            counts.iter().zip(kinds).enumerate().filter(|&(at, (&count, _))| count > 0 || at == 0);
        let parts = Vec::from_iter(shown.map(|(_, (count, kind))| format!("{count} {kind}")));
        (!self.spans.is_empty()).then(|| parts.join(", "))
    }
}

impl Graph {
    /// The values of an observed variable, with their weights and censoring.
    ///
    /// It is an error if these rows lack the values or their censoring. Rows without their weights
    /// each count once.
    pub fn observations(&self, variable: &Variable) -> Result<Observations> {
        let Definition::Observed(law, input) = &variable.definition else {
            return Err(Error::not_observed(variable.name()));
        };
        self.require(self.sources_of(*input).into_iter().chain([*input]))?;
        let values = self.inputs[*input].values.to_vec();
        let spans = self.spans(law, variable, &values)?;
        Ok(Observations { spans, values, weights: self.weights(variable) })
    }

    /// The weight of each entry of an observed variable, if it has weights and these rows have them.
    pub fn weights(&self, variable: &Variable) -> Option<Vec<f64>> {
        self.record(variable.law()?.weights?, variable).ok()
    }

    /// The weight of each position on an axis of rows: that of the first variable along it that has weights.
    pub fn row_weights(&self, rows: &Dim) -> Option<Vec<f64>> {
        let is_along = |variable: &&Variable| matches!(variable.dims[..], [dim] if self.dims[dim].name == rows.name);
        self.variables.iter().filter(is_along).find_map(|variable| self.weights(variable))
    }

    /// What each entry counts in the posterior, discounts included, unless all count once.
    pub(crate) fn weights_in_posterior(&self, variable: &Variable) -> Option<Vec<f64>> {
        let discounts = &variable.law()?.discounts;
        let all_once = || (!discounts.is_empty()).then(|| vec![1.0; self.size(&variable.dims)]);
        let weights = self.weights(variable).or_else(all_once)?;
        let mut discounted = weights.clone();
        discounts.iter().for_each(|&(at, discount)| discounted[at] = discount * weights[at]);
        Some(discounted)
    }

    /// The span that the truncation of a variable leaves, in each entry.
    pub(crate) fn truncation(&self, law: &Law, variable: &Variable) -> Vec<[f64; 2]> {
        let [lower, upper] = law.truncation.map(|node| self.constant_over(node?, &variable.dims));
        // A span leaves out its lower end, and a bound is a value that can occur.
        let span = |at: usize| {
            let lower = lower.as_ref().map_or(f64::NEG_INFINITY, |all| all[at].next_down());
            [lower, upper.as_ref().map_or(f64::INFINITY, |all| all[at])]
        };
        (0..self.size(&variable.dims)).map(span).collect()
    }

    fn require(&self, inputs: impl IntoIterator<Item = usize>) -> Result<()> {
        let mut inputs = self.inputs.iter().zip(self.with_sources(inputs));
        match inputs.find(|(input, is_needed)| *is_needed && input.values.is_empty()) {
            Some((input, _)) => Err(Error::MissingData { name: input.name.clone() }),
            None => Ok(()),
        }
    }

    fn record(&self, node: NodeId, variable: &Variable) -> Result<Vec<f64>> {
        self.require(self.inputs_behind(&[node]))?;
        // A row whose label is missing picks nothing.
        for op in self.ops_behind(&[node]) {
            if let Op::Group(_, labels) = op {
                self.check_finite(&self.inputs[labels], false)?;
            }
        }
        Ok(self.constant_over(node, &variable.dims).expect("records are data"))
    }

    fn refuse<T>(&self, node: NodeId, variable: &Variable, at: usize, allowed: &str) -> Result<T> {
        let (row, value) = (self.row_of(&variable.dims, at), self.record(node, variable)?[at]);
        Err(Error::value(&self.expression(node), row, value, allowed))
    }

    fn spans(
        &self,
        law: &Law,
        variable: &Variable,
        values: &[f64],
    ) -> Result<Vec<Option<[f64; 2]>>> {
        let Some(censoring) = law.censoring else { return Ok(Vec::new()) };
        let flags = self.record(censoring.flags, variable)?;
        let ends =
            censoring.upper.map(|node| Ok((node, self.record(node, variable)?))).transpose()?;
        let span = |(at, &value): (usize, &f64)| {
            let refuse = |allowed| self.refuse(censoring.flags, variable, at, allowed);
            Ok(match (censoring.coding, flags[at], &ends) {
                (Flags::Events, 1.0, _) | (Flags::Sides, 0.0, _) => None,
                (Flags::Events, 0.0, _) | (Flags::Sides, 1.0, _) => Some([value, f64::INFINITY]),
                (Flags::Events, ..) => return refuse("1 for an event, or 0 for a censored row"),
                (_, -1.0, _) => Some([f64::NEG_INFINITY, value]),
                (_, 2.0, Some((_, ends))) if ends[at] > value => Some([value, ends[at]]),
                (_, 2.0, Some((node, _))) => {
                    let allowed = format!("above the start of its interval, {value}");
                    return self.refuse(*node, variable, at, &allowed);
                }
                (_, 2.0, None) => {
                    return refuse("-1, 0 or 1, since no upper end of an interval is given");
                }
                _ => return refuse("0 (none), -1 (left), 1 (right) or 2 (interval)"),
            })
        };
        values.iter().enumerate().map(span).collect()
    }

    /// Refuses weights below 0, and bounds on the wrong side of each other.
    pub(crate) fn check_weights_and_bounds(&self, variable: &Variable) -> Result<()> {
        let Some(law) = variable.law() else { return Ok(()) };
        if let Some((node, weights)) = law.weights.zip(self.weights(variable))
            && let Some(at) = weights.iter().position(|weight| !(0.0..=1e15).contains(weight))
        {
            return self.refuse(node, variable, at, "a weight: a number from 0 to 1e15");
        }
        if let [Some(_), Some(upper)] = law.truncation {
            let bounds = self.truncation(law, variable);
            if let Some(at) = bounds.iter().position(|[lower, upper]| lower.next_up() >= *upper) {
                let allowed = format!("above the lower bound, {}", bounds[at][0].next_up() + 0.0);
                return self.refuse(upper, variable, at, &allowed);
            }
        }
        Ok(())
    }

    /// Refuses weights, censoring or truncation that are not data, or that the variable cannot have.
    pub(crate) fn check_observation_terms(&self, variable: &Variable) -> Result<()> {
        let Some(law) = variable.law() else { return Ok(()) };
        let is_observed = matches!(variable.definition, Definition::Observed(..));
        let is_plain = is_observed && !law.family.is_multivariate();
        let has_sides = is_plain && !law.family.has_classes();
        let allowed = match law.censoring.is_some() || law.is_truncated() {
            _ if !law.data().all(|node| self.is_data(node)) => "data or numbers, and not random",
            true if !has_sides => {
                "left out, but for the weights of classes: only observed numbers can be censored or truncated"
            }
            false if law.weights.is_some() && !is_plain => {
                "left out: they are for observed values, not vectors or free variables"
            }
            _ => return Ok(()),
        };
        Err(Error::Observation { variable: variable.name.clone(), allowed })
    }
}
