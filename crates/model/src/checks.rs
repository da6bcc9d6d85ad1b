//! The checks on values that data and constant parameters must pass.

use crate::error::{Error, Result};
use crate::family::{Parameter, ParameterRole, Range};
use crate::graph::{Definition, DimId, Graph, Input, Law, NodeId, Op, Variable};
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
            self.row_of(&input.dims, index),
            input.values[index],
            allowed,
        ))
    }

    /// The values of a node that is computed from data and numbers alone.
    pub(crate) fn constant(&self, node: NodeId) -> Option<Arc<[f64]>> {
        if !self.is_data(node) {
            return None;
        }
        let lowered = Lowered::new(self, [node]);
        lowered.program.as_constant(lowered.slot(node)).cloned()
    }

    /// Refuses a part of `roots` that is computed from data alone and is not finite, such as the
    /// logarithm of an exposure of zero.
    pub(crate) fn check_computed_data(
        &self,
        roots: impl IntoIterator<Item = NodeId>,
    ) -> Result<()> {
        let mut constant = self.ancestors(roots);
        for (id, node) in self.nodes.iter().enumerate() {
            constant[id] &= !matches!(node.op, Op::Variable(_))
                && node.op.operands().all(|operand| constant[operand]);
        }
        let parts = (0..self.nodes.len()).filter(|&id| constant[id]);
        let lowered = Lowered::new(self, parts.clone());
        for part in parts {
            if let Some(values) = lowered.program.as_constant(lowered.slot(part))
                && let Some(index) = values.iter().position(|value| !value.is_finite())
            {
                let row = self.row_of(&self.nodes[part].dims, index);
                let expression = self.expression(part);
                return Err(Error::value(&expression, row, values[index], "a finite number"));
            }
        }
        Ok(())
    }

    fn in_row(&self, dims: &[DimId], index: usize) -> String {
        match dims {
            [] => String::new(),
            _ => format!(" in row {}", self.row_of(dims, index) + 1),
        }
    }

    /// The values of a constant node, repeated to fill the axes `dims`.
    pub(crate) fn constant_over(&self, node: NodeId, dims: &[DimId]) -> Option<Vec<f64>> {
        let values = self.constant(node)?;
        let positions = broadcast_positions(&self.lens(&self.nodes[node].dims), &self.lens(dims));
        Some(positions.iter().map(|&i| values[i as usize]).collect())
    }

    pub(crate) fn check_parameters(&self, name: &str, law: &Law) -> Result<()> {
        for (&declared @ Parameter { name: parameter, role }, &node) in
            law.family.parameters().iter().zip(&law.parameters)
        {
            let range = role.range();
            let refuse =
                |value: String, allowed| Err(Error::setting(name, parameter, value, allowed));
            match self.constant(node) {
                None if range == Range::Count => {
                    return refuse("random".into(), "data or a number");
                }
                None => {}
                Some(values) => {
                    if let Some(index) = values.iter().position(|&value| !range.contains(value)) {
                        let row = self.in_row(&self.nodes[node].dims, index);
                        return refuse(format!("{}{row}", values[index]), range.wording());
                    }
                    declared.check_order(name, &values)?;
                }
            }
        }
        if let Some([lower, upper]) = law.family.bounds(&law.parameters)
            && let Ok(dims) = self.infer_law(law, &[])
            && let Some(lower) = self.constant_over(lower, &dims)
            && let Some(upper) = self.constant_over(upper, &dims)
            && let Some(i) = (0..lower.len()).find(|&i| upper[i] <= lower[i])
        {
            let value = format!("{}{}", upper[i], self.in_row(&dims, i));
            let allowed = format!("above lower ({})", lower[i]);
            return Err(Error::setting(name, "upper", value, allowed));
        }
        Ok(())
    }

    pub(crate) fn check_discounts(&self, variable: &Variable) -> Result<()> {
        let is_observed = matches!(variable.definition, Definition::Observed(..));
        let values = if is_observed { self.size(&variable.dims) } else { 0 };
        let mut discounts = variable.law().into_iter().flat_map(|law| &*law.discounts);
        match discounts.find(|(at, weight)| *at >= values || !(0.0..=1.0).contains(weight)) {
            None => Ok(()),
            Some((at, weight)) => Err(Error::setting(
                &variable.name,
                "a discount",
                format!("{weight} at position {at}"),
                format!("from 0 to 1, for one of its {values} observed values"),
            )),
        }
    }

    /// Refuses observed values that the variable's family cannot produce.
    #[doc(hidden)]
    pub fn check_observed(&self, variable: &Variable) -> Result<()> {
        let Definition::Observed(law, input) = &variable.definition else {
            return Ok(());
        };
        let (observations, input) = (self.observations(variable)?, &self.inputs[*input]);
        self.check_weights_and_bounds(variable)?;
        let with_role = |role| law.family.pick(role, &law.parameters);
        let bound = |role| self.constant_over(with_role(role)?, &input.dims);
        let classes = self.class_count(law);
        if classes != self.classes_of(variable).map(|classes| self.dims[classes].len) {
            return Err(Error::shape(&variable.name, "its classes do not match its parameters"));
        }
        let last_class = classes.map(|classes| vec![classes as f64 - 1.0]);
        let least = bound(ParameterRole::LowerBound);
        let most = bound(ParameterRole::UpperBound).or(bound(ParameterRole::Trials)).or(last_class);
        let support = law.family.support();
        let truncation = law.is_truncated().then(|| self.truncation(law, variable));
        for (index, &value) in input.values.iter().enumerate() {
            let at = |bounds: &Option<Vec<f64>>| bounds.as_ref().map(|all| all[index % all.len()]);
            let span = observations.span(index);
            let [lower, upper] =
                truncation.as_ref().map_or([f64::NEG_INFINITY, f64::INFINITY], |all| all[index]);
            // All that is known of a time may be that it is past 0.
            let is_open_start = value == 0.0 && span.is_some_and(|[start, _]| start == 0.0);
            let under = |allowed| format!("{allowed} under {}", law.family.name());
            let allowed = match (at(&least), at(&most)) {
                _ if !support.contains(value) && !is_open_start => under(support.wording().into()),
                (Some(least), _) if value < least => under(format!("at least {least}")),
                (_, Some(most)) if value > most => under(format!("at most {most}")),
                _ if value <= lower => {
                    format!("at least its lower bound, {}", lower.next_up() + 0.0)
                }
                _ if value > upper => format!("at most its upper bound, {upper}"),
                (_, most)
                    if span.is_some_and(|[start, _]| start >= upper || Some(start) == most) =>
                {
                    "less, since the truth is above it".into()
                }
                _ => continue,
            };
            let row = self.row_of(&input.dims, index);
            return Err(Error::value(&input.name, row, value, allowed));
        }
        Ok(())
    }
}
