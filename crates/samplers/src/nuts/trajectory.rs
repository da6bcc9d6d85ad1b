//! Building a Hamiltonian trajectory by doubling, and drawing a point from it.

use super::stats::NutsStats;
use arboleda_model::Conditional;
use rand::{Rng, RngExt};
use rand_distr::StandardNormal;
use std::hint::select_unpredictable;
use std::mem::swap;

const DIVERGENCE: f64 = 1000.0;
/// Keeps weights finite. Only a chain that is still far from the posterior loses this much energy.
const LARGEST_GAIN: f64 = 600.0;

/// A point of phase space. The momentum is in units of its standard deviation.
#[derive(Clone)]
struct State {
    position: Vec<f64>,
    momentum: Vec<f64>,
    gradient: Vec<f64>,
    log_density: f64,
}

/// What is kept of a stretch of the trajectory. `first` and `last` are momenta in the order of travel.
#[derive(Clone)]
struct Span {
    first: Vec<f64>,
    last: Vec<f64>,
    total: Vec<f64>,
    /// Its density, relative to the starting point's.
    weight: f64,
    /// Which candidate was drawn from it, in proportion to its density. No two spans have the same.
    drawn: usize,
}

/// A point that may become the draw.
#[derive(Clone)]
struct Candidate {
    position: Vec<f64>,
    gradient: Vec<f64>,
    log_density: f64,
    energy: f64,
}

pub(super) struct Trajectory {
    /// The standard deviation that the metric gives each coordinate.
    scales: Vec<f64>,
    /// The end being extended, and the other one.
    head: State,
    tail: State,
    /// The whole trajectory, then the finished spans of the current doubling, longest first.
    spans: Vec<Span>,
    candidates: Vec<Candidate>,
    max_depth: usize,
    /// Whether the density stays the same between transitions.
    is_alone: bool,
}

impl State {
    fn energy(&self) -> f64 {
        let energy = 0.5 * self.momentum.iter().map(|p| p * p).sum::<f64>() - self.log_density;
        if energy.is_nan() { f64::INFINITY } else { energy }
    }

    fn leapfrog(&mut self, density: &mut Conditional<'_>, step: f64, scales: &[f64]) {
        for (((position, momentum), gradient), scale) in
            self.position.iter_mut().zip(&mut self.momentum).zip(&self.gradient).zip(scales)
        {
            *momentum += 0.5 * step * scale * gradient;
            *position += step * scale * *momentum;
        }
        self.log_density = density.gradient(&self.position, &mut self.gradient);
        for ((momentum, gradient), scale) in
            self.momentum.iter_mut().zip(&self.gradient).zip(scales)
        {
            *momentum += 0.5 * step * scale * gradient;
        }
    }

    fn copy_from(&mut self, other: &Self) {
        self.position.copy_from_slice(&other.position);
        self.momentum.copy_from_slice(&other.momentum);
        self.gradient.copy_from_slice(&other.gradient);
        self.log_density = other.log_density;
    }
}

impl Span {
    /// Appends `next`, taking its point if `take` says so, and tells whether the result makes a U-turn.
    ///
    /// Besides the whole, each half plus the nearest point of the other is checked, since the
    /// whole alone misses turns in nearly normal densities.
    fn join(&mut self, next: &mut Self, take: impl FnOnce(f64) -> bool) -> bool {
        self.weight += next.weight;
        // With no branch here, the next step can start before the weights are known.
        let (kept, other) = (self.drawn, next.drawn);
        (self.drawn, next.drawn) =
            select_unpredictable(take(self.weight), (other, kept), (kept, other));
        let mut along = [0.0; 6];
        for i in 0..self.total.len() {
            let (start, before, after, end) =
                (self.first[i], self.last[i], next.first[i], next.last[i]);
            let (whole, early, late) =
                (self.total[i] + next.total[i], self.total[i] + after, before + next.total[i]);
            let products = [
                whole * start,
                whole * end,
                early * start,
                early * after,
                late * before,
                late * end,
            ];
            along.iter_mut().zip(products).for_each(|(sum, product)| *sum += product);
            self.total[i] = whole;
        }
        swap(&mut self.last, &mut next.last);
        along.iter().any(|&sum| sum <= 0.0)
    }
}

impl Trajectory {
    pub fn new(dimension: usize, max_depth: usize, is_alone: bool) -> Self {
        let zeros = || vec![0.0; dimension];
        let state =
            State { position: zeros(), momentum: zeros(), gradient: zeros(), log_density: 0.0 };
        let span =
            |drawn| Span { first: zeros(), last: zeros(), total: zeros(), weight: 0.0, drawn };
        let candidate =
            Candidate { position: zeros(), gradient: zeros(), log_density: f64::NAN, energy: 0.0 };
        Self {
            scales: vec![1.0; dimension],
            head: state.clone(),
            tail: state,
            spans: (0..max_depth + 2).map(span).collect(),
            candidates: vec![candidate; max_depth + 2],
            max_depth,
            is_alone,
        }
    }

    pub fn set_scales(&mut self, scales: &[f64]) {
        self.scales.copy_from_slice(scales);
    }

    /// The gradient at the last point drawn.
    pub fn gradient(&self) -> &[f64] {
        &self.drawn().gradient
    }

    fn drawn(&self) -> &Candidate {
        &self.candidates[self.spans[0].drawn]
    }

    /// Makes a span of the head alone.
    fn start_span(&mut self, span: usize, energy: f64, weight: f64) {
        let (head, span) = (&self.head, &mut self.spans[span]);
        for momentum in [&mut span.first, &mut span.last, &mut span.total] {
            momentum.copy_from_slice(&head.momentum);
        }
        let candidate = &mut self.candidates[span.drawn];
        candidate.position.copy_from_slice(&head.position);
        candidate.gradient.copy_from_slice(&head.gradient);
        (span.weight, candidate.log_density, candidate.energy) = (weight, head.log_density, energy);
    }

    /// Puts both ends at `position` with a fresh momentum, and returns the energy.
    fn launch(
        &mut self,
        position: &[f64],
        density: &mut Conditional<'_>,
        rng: &mut impl Rng,
    ) -> f64 {
        self.tail.position.copy_from_slice(position);
        let last = &self.candidates[self.spans[0].drawn];
        if self.is_alone && last.log_density.is_finite() && last.position == position {
            self.tail.gradient.copy_from_slice(&last.gradient);
            self.tail.log_density = last.log_density;
        } else {
            self.tail.log_density = density.gradient(position, &mut self.tail.gradient);
        }
        self.tail.momentum.fill_with(|| rng.sample(StandardNormal));
        self.head.copy_from(&self.tail);
        self.tail.energy()
    }

    /// Doubles or halves `step` to about the longest with which one leapfrog step is likely to be accepted.
    pub fn find_step_size(
        &mut self,
        position: &[f64],
        density: &mut Conditional<'_>,
        mut step: f64,
        rng: &mut impl Rng,
    ) -> f64 {
        let initial = self.launch(position, density, rng);
        let mut is_accurate = |step| {
            self.head.copy_from(&self.tail);
            self.head.leapfrog(density, step, &self.scales);
            (self.head.energy() - initial).abs() < 0.5
        };
        let grows = is_accurate(step);
        for _ in 0..200 {
            step *= if grows { 2.0 } else { 0.5 };
            if is_accurate(step) != grows {
                break;
            }
        }
        if grows { 0.5 * step } else { step }
    }

    pub fn sample(
        &mut self,
        position: &mut [f64],
        density: &mut Conditional<'_>,
        step_size: f64,
        rng: &mut impl Rng,
    ) -> NutsStats {
        let initial = self.launch(position, density, rng);
        self.start_span(0, initial, 1.0);
        let mut stats = NutsStats { step_size, ..NutsStats::default() };
        let (mut step, mut stopped) = (step_size, false);
        while !stopped && stats.tree_depth < self.max_depth {
            if rng.random() {
                step = -step;
                swap(&mut self.head, &mut self.tail);
                let whole = &mut self.spans[0];
                swap(&mut whole.first, &mut whole.last);
            }
            stopped = !self.extend(density, step, initial, &mut stats, rng) || {
                let (whole, rest) = self.spans.split_at_mut(1);
                // Favouring the new half moves the draw further, and keeps the density invariant.
                let odds = rest[0].weight / whole[0].weight;
                whole[0].join(&mut rest[0], |_| rng.random::<f64>() < odds)
            };
            stats.tree_depth += 1;
        }
        position.copy_from_slice(&self.drawn().position);
        let acceptance_rate = stats.acceptance_rate / stats.n_steps as f64;
        NutsStats {
            energy: self.drawn().energy,
            acceptance_rate,
            reached_max_treedepth: !stopped,
            ..stats
        }
    }

    /// Builds a span as long as the trajectory so far in `spans[1]`, unless part of it turns or diverges.
    fn extend(
        &mut self,
        density: &mut Conditional<'_>,
        step: f64,
        initial: f64,
        stats: &mut NutsStats,
        rng: &mut impl Rng,
    ) -> bool {
        let mut top = 0;
        for count in 1..=1usize << stats.tree_depth {
            self.head.leapfrog(density, step, &self.scales);
            let energy = self.head.energy();
            stats.n_steps += 1;
            stats.diverging = energy - initial > DIVERGENCE || !energy.is_finite();
            if stats.diverging {
                return false;
            }
            let weight = (initial - energy).min(LARGEST_GAIN).exp();
            stats.acceptance_rate += weight.min(1.0);
            top += 1;
            self.start_span(top, energy, weight);
            // Spans of equal length merge like the carries of a binary counter.
            for _ in 0..count.trailing_zeros() {
                let (earlier, later) = self.spans.split_at_mut(top);
                let added = later[0].weight;
                top -= 1;
                if earlier[top].join(&mut later[0], |total| rng.random::<f64>() * total < added) {
                    return false;
                }
            }
        }
        true
    }
}
