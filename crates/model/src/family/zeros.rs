//! Families whose zeros have a probability of their own: beside those of a count, or in their place.

use super::*;

impl Sum<'_> {
    /// Mixes the count density added so far with a point mass at zero.
    pub fn inflate_zeros(&mut self, x: Slot, psi: Slot) {
        self.add_log(1.0, psi);
        let counted = add_up(self.program, std::mem::take(&mut self.terms));
        let only_zero = self.program.chain(x, [Unary::Neg, Unary::Barrier]);
        let rest = self.with_number(Binary::Sub, 1.0, psi);
        let log_rest = self.program.log(rest);
        let inflated = self.program.binary(Binary::Add, only_zero, log_rest);
        self.add_binary(1.0, Binary::LnAddExp, counted, inflated);
    }

    /// Adds a hurdle, which `x` passes with probability `psi`. `positive` adds the density of the
    /// values beyond it, and is given those with the `parameters` in their rows.
    pub fn hurdle<const N: usize>(
        &mut self,
        (x, psi): (Slot, Slot),
        parameters: [Slot; N],
        positive: impl FnOnce(&mut Sum<'_>, Slot, [Slot; N]),
    ) {
        let values = self.program.as_constant(x).expect("a hurdle is observed").clone();
        let passes = self.program.constant(values.iter().map(|&x| f64::from(x > 0.0)).collect());
        Bernoulli::density(self, passes, [psi]);
        let rows: std::sync::Arc<[u32]> =
            (0..values.len() as u32).filter(|&row| values[row as usize] > 0.0).collect();
        if rows.is_empty() {
            return;
        }
        let mut part = Sum { program: self.program, terms: Vec::new() };
        let x = part.program.gather(x, rows.clone());
        let parameters = parameters.map(|parameter| part.program.select(parameter, &rows));
        positive(&mut part, x, parameters);
        let densities = add_up(part.program, part.terms);
        let slot = self.program.scatter(densities, rows, values.len());
        self.add(1.0, slot);
    }
}

/// A distribution whose positive values have a share of the probability that they have in another.
pub(super) struct ExtraZeros<'p> {
    base: Member<'p>,
    log_share: f64,
}

impl<'p> ExtraZeros<'p> {
    pub fn inflating(psi: f64, base: Member<'p>) -> Self {
        Self { base, log_share: psi.ln() }
    }

    pub fn hurdle(psi: f64, base: Member<'p>) -> Self {
        Self { base, log_share: psi.ln() - base.log_tail(0.0, Tail::Upper) }
    }

    pub fn draw_hurdle(psi: f64, base: Member<'p>, rng: &mut impl Rng) -> f64 {
        if rng.random::<f64>() < psi { base.draw([0.0, f64::INFINITY], rng) } else { 0.0 }
    }

    pub fn log_tail(&self, x: f64, tail: Tail) -> f64 {
        let share = if x < 0.0 { 0.0 } else { self.log_share };
        tail.given(Tail::Upper, share + self.base.log_tail(x, Tail::Upper))
    }

    /// Zeros add nothing to a mean.
    pub fn tail_mean(&self, x: f64, tail: Tail) -> f64 {
        let span = tail.span(x);
        match (self.log_share + self.base.log_probability(span) - self.log_tail(x, tail)).exp() {
            0.0 => 0.0,
            share => share * self.base.mean(span),
        }
    }
}
