//! The log likelihood of values that may be censored or truncated.

use super::Lowered;
use crate::expr::Statistic;
use crate::family::{self, Family, OfMember};
use crate::graph::{DimId, Law, NodeId, Variable};
use crate::tape::{MAX_ARGUMENTS, Slot, Term};
use std::sync::Arc;

impl Lowered<'_> {
    /// An exact value has its density, and a censored one the probability of its span. Either is
    /// divided by the probability of the span that truncation leaves.
    pub(super) fn observed_log_density(&mut self, variable: &Variable, law: &Law) -> Vec<Term> {
        let observed = self.graph.observations(variable).expect("observations are checked first");
        let (size, parameters) = (observed.values.len(), self.parameters_of(law, &variable.dims));
        let is_plain = observed.spans.iter().all(Option::is_none);
        let bounds = if is_plain && !law.is_truncated() {
            Vec::new()
        } else {
            self.graph.truncation(law, variable)
        };
        let mut terms = Vec::new();
        if law.is_truncated() {
            let slot = self.log_probability(law.family, &bounds, &parameters);
            terms.push(Term { weight: -1.0, slot });
        }
        if is_plain {
            let values = self.program.constant(observed.values.into());
            terms.extend(family::log_density(&mut self.program, law.family, values, &parameters));
            return terms;
        }
        for is_exact in [true, false] {
            let rows = (0..size).filter(|&row| observed.span(row).is_none() == is_exact);
            let positions: Arc<[u32]> = rows.clone().map(|row| row as u32).collect();
            if positions.is_empty() {
                continue;
            }
            let own =
                Vec::from_iter(parameters.iter().map(|&all| self.program.select(all, &positions)));
            let densities = if is_exact {
                let values = self.program.constant(rows.map(|row| observed.values[row]).collect());
                let terms = family::log_density(&mut self.program, law.family, values, &own);
                family::add_up(&mut self.program, terms)
            } else {
                let within = |row: usize| {
                    let ([lower, upper], [least, most]) = (observed.span(row)?, bounds[row]);
                    Some([lower.max(least), upper.min(most)])
                };
                self.log_probability(law.family, &Vec::from_iter(rows.filter_map(within)), &own)
            };
            let densities =
                self.stretch(densities, &[self.program.len_of(densities)], &[positions.len()]);
            terms
                .push(Term { weight: 1.0, slot: self.program.scatter(densities, positions, size) });
        }
        terms
    }

    /// It is a single value if all spans are the same, and the parameters too.
    fn log_probability(&mut self, family: Family, spans: &[[f64; 2]], parameters: &[Slot]) -> Slot {
        let distinct = if spans.iter().all(|span| *span == spans[0]) { &spans[..1] } else { spans };
        let [lower, upper] = [0, 1]
            .map(|end| self.program.constant(distinct.iter().map(|span| span[end]).collect()));
        let arguments = [&[lower, upper, self.program.number(0.0)], parameters].concat();
        self.program.scalar(OfMember(Statistic::LogProbability, family), arguments)
    }

    pub(super) fn statistic(
        &mut self,
        statistic: Statistic,
        variable: usize,
        arguments: [Option<NodeId>; MAX_ARGUMENTS],
        dims: &[DimId],
    ) -> Slot {
        let family = self.graph.variables[variable].family().expect("a statistic is of a family");
        let mut slots = Vec::new();
        for (node, absent) in arguments.into_iter().zip([f64::NEG_INFINITY, f64::INFINITY, 0.0]) {
            slots.push(match node {
                Some(node) => self.operand(node, dims),
                None => self.program.number(absent),
            });
        }
        // A span leaves out its lower end.
        let least = self.program.as_constant(slots[0]).expect("bounds are data").clone();
        slots[0] = self.program.constant(least.iter().map(|least| least.next_down()).collect());
        slots.extend(arguments[3..].iter().flatten().map(|&node| self.operand(node, dims)));
        self.program.scalar(OfMember(statistic, family), slots)
    }
}
