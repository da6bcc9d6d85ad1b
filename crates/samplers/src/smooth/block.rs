//! The coefficients of some terms, integrated out under the surrogate.
//!
//! A term has a *seat* in the [`Factor`] of each whitened output. Unlike its slot in the basis, that
//! follows from the chain's state alone, and so does the order of every sum.

use super::basis::Basis;
use crate::Random;
use crate::surrogate::{Layout, Linear, Metropolis};
use crate::trees::Factor;
use arboleda_simd::{self as simd, LANES};

/// A term, with what the block needs to know of it besides its products.
#[derive(Clone)]
pub(super) struct Term {
    pub slot: usize,
    /// Its inner product with the residuals of each whitened output.
    sums: Vec<f64>,
    /// Those on the coefficients of a [`Linear`] term beside the forest.
    loadings: Vec<f64>,
}

#[derive(Default)]
pub(super) struct Block {
    seats: Vec<Option<Term>>,
    capacity: usize,
    factors: Vec<Factor>,
    /// By whitened output and row, without the block.
    residuals: Vec<f64>,
    scratch: Vec<f64>,
}

impl Block {
    /// Seats these `slots`, which have been taken out of the proposed fit, as has any linear term.
    pub fn open(
        &mut self,
        slots: &[usize],
        basis: &mut Basis<'_>,
        metropolis: &mut Metropolis<'_>,
    ) {
        let Metropolis { surrogate, proposed: fit, linear, .. } = metropolis;
        let (layout, precisions) = (&surrogate.layout, &surrogate.whitening.precisions);
        self.scratch.resize(fit.len(), 0.0);
        surrogate.residuals(fit, &mut self.scratch);
        linear.iter_mut().for_each(|linear| linear.integrate(surrogate, &mut self.scratch));
        self.residuals.resize(precisions.len() * basis.places(), 0.0);
        let by_row = self.residuals.chunks_mut(basis.places());
        for (by_place, by_row) in self.scratch.chunks(layout.places()).zip(by_row) {
            layout.gather(by_place, &mut by_row[..layout.rows]);
        }

        self.factors.resize_with(precisions.len(), Factor::default);
        for (factor, &precision) in self.factors.iter_mut().zip(precisions) {
            factor.clear(self.seats.len());
            factor.precision = precision;
        }
        self.seats.clear();
        basis.complete(slots);
        for term in self.describe(slots, basis, layout, linear.as_deref()) {
            self.seat(term, basis);
        }
    }

    /// The slots of the terms that are seated.
    pub fn slots(&self) -> impl Iterator<Item = usize> {
        self.seats.iter().flatten().map(|term| term.slot)
    }

    /// Makes terms of some `slots`.
    pub fn describe(
        &self,
        slots: &[usize],
        basis: &Basis<'_>,
        layout: &Layout,
        linear: Option<&Linear>,
    ) -> Vec<Term> {
        let term = |&slot: &usize| {
            let mut loadings = vec![0.0; linear.map_or(0, Linear::width)];
            linear
                .iter()
                .for_each(|linear| linear.load_shares(basis.term(slot), layout, &mut loadings));
            Term { slot, sums: Vec::new(), loadings }
        };
        let mut terms: Vec<_> = slots.iter().map(term).collect();
        for residuals in self.residuals.chunks(basis.places()) {
            terms
                .iter_mut()
                .zip(basis.sums(slots, residuals))
                .for_each(|(term, sum)| term.sums.push(sum));
        }
        terms
    }

    /// Gives `term` the first empty seat, and returns that.
    fn seat(&mut self, term: Term, basis: &Basis<'_>) -> usize {
        let seat = self.seats.iter().position(Option::is_none).unwrap_or(self.seats.len());
        self.seats.resize(self.seats.len().max(seat + 1), None);
        if seat == self.capacity {
            self.capacity = (seat + 1 + seat / 4).next_multiple_of(LANES);
            self.factors.iter_mut().for_each(|factor| factor.reserve(self.capacity));
        }
        let overlap = |other: &Term| match &term.loadings[..] {
            [] => basis.product(term.slot, other.slot),
            loadings => basis.product(term.slot, other.slot) - simd::dot(loadings, &other.loadings),
        };
        self.scratch.clear();
        self.scratch.extend(self.seats.iter().map(|other| other.as_ref().map_or(0.0, overlap)));
        for (factor, &sum) in self.factors.iter_mut().zip(&term.sums) {
            factor.add(seat, &self.scratch, overlap(&term), sum);
        }
        self.seats[seat] = Some(term);
        seat
    }

    fn seats_of(&self, slots: &[usize]) -> Vec<usize> {
        let seat = |&slot: &usize| {
            self.seats.iter().position(|term| term.as_ref().is_some_and(|term| term.slot == slot))
        };
        slots.iter().filter_map(seat).collect()
    }

    /// Puts the `new` terms in place of those in the `old` slots, if that raises the log likelihood
    /// by more than `least_gain`. Says whether it did.
    pub fn exchange(
        &mut self,
        old: &[usize],
        new: impl Iterator<Item = Term>,
        least_gain: f64,
        basis: &Basis<'_>,
    ) -> bool {
        let (old, mut taken, mut gain) = (self.seats_of(old), Vec::new(), 0.0);
        for term in new {
            let seat = self.seat(term, basis);
            gain += self.factors.iter().map(|factor| factor.gain_of_last(seat)).sum::<f64>();
            taken.push(seat);
        }
        gain += self.factors.iter_mut().map(|factor| factor.gain_of_removing(&old)).sum::<f64>();
        let (is_accepted, seats) = (gain > least_gain, self.seats.len());
        for &seat in if is_accepted { &old } else { &taken } {
            self.seats[seat] = None;
            for factor in &mut self.factors {
                if is_accepted { factor.remove(seat, seats) } else { factor.undo(seats) }
            }
        }
        is_accepted
    }

    /// Draws the whitened coefficients of all seated `slots` in turn, and those of the `linear` term,
    /// `spread` times as far from their mean as the posterior has them.
    pub fn draw(
        &mut self,
        slots: &[usize],
        linear: Option<&mut Linear>,
        spread: f64,
        rng: &mut Random,
    ) -> Vec<f64> {
        let (seats, outputs) = (self.seats_of(slots), self.factors.len());
        let mut whitened = vec![0.0; slots.len() * outputs];
        self.scratch.resize(self.seats.len(), 0.0);
        for (output, factor) in self.factors.iter_mut().enumerate() {
            factor.draw(&mut self.scratch, spread, rng);
            let values = whitened[output..].iter_mut().step_by(outputs);
            values.zip(&seats).for_each(|(value, &seat)| *value = self.scratch[seat]);
        }
        if let Some(linear) = linear {
            let terms = seats.iter().flat_map(|&seat| &self.seats[seat]);
            linear.draw(
                &Vec::from_iter(terms.flat_map(|term| &term.loadings).copied()),
                &whitened,
                spread,
                rng,
            );
        }
        whitened
    }
}
