//! The checks on values that data and constant parameters must pass.

use super::{Definition, Graph, Input, Law, NodeId, Op, Variable};
use crate::error::{Error, Result};
use crate::family::Family;
use crate::lower::{Lowered, broadcast_positions};
use std::sync::Arc;

impl Graph {
    /// Refuses infinite values, and missing ones unless `may_be_missing`.
    pub(crate) fn check_finite(&self, input: &Input, may_be_missing: bool) -> Result<()> {
        let bad = |value: &f64| value.is_infinite() || (value.is_nan() && !may_be_missing);
        let Some(index) = input.values.iter().position(bad) else {
            return Ok(());
        };
        let allowed = match input.levels {
            Some(_) => "a label",
            None if may_be_missing => "finite or missing",
            None => "a finite number",
        };
        Err(Error::value(
            &input.name,
            index / self.size(&input.dims[1..]),
            input.values[index],
            allowed,
        ))
    }

    /// The values of a node that is computed from data and numbers alone.
    pub(crate) fn constant(&self, node: NodeId) -> Option<Arc<[f64]>> {
        if self
            .ops_behind(&[node])
            .any(|op| matches!(op, Op::Variable(_)))
        {
            return None;
        }
        let lowered = Lowered::new(self, [node]);
        lowered.program.as_constant(lowered.slot(node)).cloned()
    }

    pub(crate) fn check_parameters(&self, name: &str, law: &Law) -> Result<()> {
        let constants: Vec<_> = law
            .parameters
            .iter()
            .map(|&node| self.constant(node))
            .collect();
        for (&(parameter, range), values) in law.family.parameters().iter().zip(&constants) {
            let Some(values) = values else {
                if parameter == "trials" {
                    return Err(Error::setting(
                        name,
                        parameter,
                        "random",
                        "data or a number",
                    ));
                }
                continue;
            };
            if let Some(index) = values.iter().position(|&value| !range.contains(value)) {
                let row = if values.len() > 1 {
                    format!(" in row {}", index + 1)
                } else {
                    String::new()
                };
                return Err(Error::setting(
                    name,
                    parameter,
                    format!("{}{row}", values[index]),
                    range.wording(),
                ));
            }
        }
        if let (Family::Uniform, [Some(lower), Some(upper)]) = (law.family, constants.as_slice())
            && let (&[lower], &[upper]) = (&lower[..], &upper[..])
            && upper <= lower
        {
            return Err(Error::setting(
                name,
                "upper",
                upper,
                format!("above lower ({lower})"),
            ));
        }
        Ok(())
    }

    /// Refuses observed values that the variable's family cannot produce.
    pub(crate) fn check_observed(&self, variable: &Variable) -> Result<()> {
        let Definition::Observed(law, input) = &variable.definition else {
            return Ok(());
        };
        let input = &self.inputs[*input];
        if input.values.is_empty() {
            return Err(Error::MissingData {
                name: input.name.clone(),
            });
        }
        let first = law.parameters[0];
        let largest: Vec<f64> = match (law.family, self.constant(first)) {
            (Family::Binomial, Some(trials)) => {
                let positions = broadcast_positions(
                    &self.lens(&self.nodes[first].dims),
                    &self.lens(&variable.dims),
                );
                positions
                    .iter()
                    .map(|&position| trials[position as usize])
                    .collect()
            }
            (Family::Categorical, _) => vec![self.dims[self.nodes[first].dims[0]].len as f64 - 1.0],
            _ => vec![f64::INFINITY],
        };
        let (support, width) = (law.family.support(), self.size(&input.dims[1..]));
        for (index, (&value, &largest)) in
            input.values.iter().zip(largest.iter().cycle()).enumerate()
        {
            let allowed = if !support.contains(value) {
                format!("{} under {}", support.wording(), law.family.name())
            } else if value > largest {
                format!("at most {largest}")
            } else {
                continue;
            };
            return Err(Error::value(&input.name, index / width, value, allowed));
        }
        Ok(())
    }
}
