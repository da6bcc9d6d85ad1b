//! The part of a program that one step of a sampler needs.

use super::instruction::{Instruction, Slot};
use super::program::Program;

/// A multiple of a slot, as a summand of a log density.
#[derive(Clone, Copy, Debug)]
pub(crate) struct Term {
    pub weight: f64,
    pub slot: Slot,
}

/// A sum of scalar terms as a function of some slots, with everything else held fixed.
#[derive(Clone, Debug)]
pub(crate) struct Plan {
    /// The arguments of the function. They need not be inputs of the program.
    pub arguments: Vec<Slot>,
    /// To compute once: the arguments' present values, and what does not depend on them.
    pub fixed: Vec<Slot>,
    /// To compute at each point.
    pub(super) varying: Vec<Slot>,
    pub(super) varies: Vec<bool>,
    /// The terms that depend on the arguments; the others are left out.
    pub(super) terms: Vec<Term>,
}

impl Program {
    /// The instructions to run, in order, to compute `roots` from the program's inputs.
    pub fn schedule(&self, roots: impl IntoIterator<Item = Slot>) -> Vec<Slot> {
        let needed = self.needed_for(roots);
        let computed = |slot: Slot| {
            !matches!(self.instructions[slot], Instruction::Constant(_) | Instruction::Input)
        };
        (0..needed.len()).filter(|&slot| needed[slot] && computed(slot)).collect()
    }

    pub fn needed_for(&self, roots: impl IntoIterator<Item = Slot>) -> Vec<bool> {
        let mut needed = vec![false; self.instructions.len()];
        roots.into_iter().for_each(|root| needed[root] = true);
        for (slot, instruction) in self.instructions.iter().enumerate().rev() {
            if needed[slot] {
                instruction.operands().into_iter().for_each(|operand| needed[operand] = true);
            }
        }
        needed
    }

    /// The fixed part also computes `wanted`, which the terms may have been rewritten to skip.
    pub fn plan(&self, arguments: Vec<Slot>, terms: &[Term], wanted: Option<Slot>) -> Plan {
        let mut varies = vec![false; self.instructions.len()];
        arguments.iter().for_each(|&argument| varies[argument] = true);
        let is_argument = varies.clone();
        for (slot, instruction) in self.instructions.iter().enumerate() {
            varies[slot] |= instruction.operands().into_iter().any(|operand| varies[operand]);
        }
        let terms: Vec<_> = terms.iter().copied().filter(|term| varies[term.slot]).collect();
        let roots =
            terms.iter().map(|term| term.slot).chain(arguments.iter().copied()).chain(wanted);
        let (varying, fixed) =
            self.schedule(roots).into_iter().partition(|&slot| varies[slot] && !is_argument[slot]);
        Plan { arguments, fixed, varying, varies, terms }
    }
}
