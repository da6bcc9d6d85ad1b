//! The log likelihood of values that may be censored or truncated.

use super::Lowered;
use crate::expr::Statistic;
use crate::family::{self, Family, OfMember};
use crate::graph::{DimId, Law, NodeId, Variable};
use crate::special::Tail;
use crate::tape::{MAX_ARGUMENTS, Slot, Term, Unary};
use std::collections::BTreeSet;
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
        let within = |row: usize| {
            let ([lower, upper], [least, most]) = (observed.span(row)?, bounds[row]);
            Some([lower.max(least), upper.min(most)])
        };
        // Spans with the same open ends go together, as tails may have a faster form.
        let open_ends = |row: usize| within(row).map(|span| span.map(f64::is_infinite));
        for kind in BTreeSet::from_iter((0..size).map(open_ends)) {
            let rows = (0..size).filter(|&row| open_ends(row) == kind);
            let positions: Arc<[u32]> = rows.clone().map(|row| row as u32).collect();
            let own =
                Vec::from_iter(parameters.iter().map(|&all| self.program.select(all, &positions)));
            let densities = if kind.is_none() {
                let values = self.program.constant(rows.map(|row| observed.values[row]).collect());
                let terms = family::log_density(&mut self.program, law.family, values, &own);
                family::add_up(&mut self.program, terms)
            } else {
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
        for (tail, end, x) in [(Tail::Upper, 0, lower), (Tail::Lower, 1, upper)] {
            let is_tail = |span: &[f64; 2]| {
                *span == tail.span(span[end]) && family.support().contains(span[end])
            };
            if distinct.iter().all(is_tail)
                && let Some(slot) = family.log_tails(&mut self.program, x, parameters, tail)
            {
                return slot;
            }
        }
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
        let is_whole = arguments[..2].iter().all(Option::is_none);
        let times = self.program.as_constant(slots[2]);
        if statistic == Statistic::Survival
            && is_whole
            && times.is_some_and(|times| times.iter().all(|&time| family.support().contains(time)))
            && let Some(log) =
                family.log_tails(&mut self.program, slots[2], &slots[3..], Tail::Upper)
        {
            return self.program.unary(Unary::Exp, log);
        }
        self.program.scalar(OfMember(statistic, family), slots)
    }
}
