//! A forest's turn in a Gibbs cycle: it builds the surrogate, runs the kernel under it, and tells
//! the tuner what happened.

use super::stats::ForestStats;
use crate::Random;
use crate::error::Error;
use crate::hard::HardKernel;
use crate::kernel::{Counts, Kernel};
use crate::settings::Sampling;
use crate::surrogate::{
    Approximation, Arrangement, Expansion, Layout, Linear, Local, Metropolis, Surrogate, Target,
    Workers,
};
use crate::tuning::{Phase, Tuner};
use arboleda_model::{Conditional, Evaluator, Forest, ForestSite, NormalMean, Point};
use arboleda_simd::{self as simd, Aligned, WORD};
use rand::RngExt;
use rand_distr::StandardNormal;
use serde::{Deserialize, Serialize};

/// With more predictors, laying out their columns anew costs more than it gains unless it is needed.
const NARROW: usize = 100;

/// What a checkpoint holds of a forest.
#[derive(Serialize, Deserialize)]
pub(super) struct ForestState {
    kernel: Vec<u8>,
    pub tuner: Tuner,
    arrangement: Arrangement,
    /// Summing the trees again would round differently.
    fit: Vec<f64>,
    weighting: Weighting,
}

/// What the rows' weights in the surrogate come from.
#[derive(Serialize, Deserialize)]
enum Weighting {
    /// The likelihood is normal, and the words of the layout have its own weights.
    Exact,
    Measured {
        /// `None` before the first cycle.
        expansion: Option<Box<Expansion>>,
        /// Whether the expansion point has moved since the rows were laid out.
        has_moved: bool,
        /// The order that the kernel would have the rows in.
        positions: Vec<u32>,
    },
}

/// The rows with the weights of a normal likelihood, if there is one and words can hold them.
fn exact_arrangement(site: &ForestSite<'_>, positions: &[u32]) -> Option<Arrangement> {
    match (site.normal_weights()?, positions) {
        ([], []) => Some(Arrangement::uniform(site.rows())),
        ([], _) => Arrangement::exact(&vec![1.0; site.rows()], positions),
        (weights, _) => Arrangement::exact(weights, positions),
    }
}

impl ForestState {
    pub fn start<'p>(
        site: &'p ForestSite<'p>,
        parameters: usize,
        settings: &Sampling,
        rng: &mut Random,
    ) -> Self {
        let kernel = HardKernel::start(site, settings.particles, rng);
        let measured =
            Weighting::Measured { expansion: None, has_moved: true, positions: Vec::new() };
        let (arrangement, weighting) = match exact_arrangement(site, &[]) {
            Some(arrangement) => (arrangement, Weighting::Exact),
            None => (Arrangement::uniform(site.rows()), measured),
        };
        Self {
            tuner: Tuner::new(site, &kernel, parameters, settings),
            kernel: kernel.checkpoint(),
            fit: vec![0.0; site.outputs().len() * arrangement.weights.len() * WORD],
            arrangement,
            weighting,
        }
    }
}

pub(super) struct ForestSampler<'p> {
    index: usize,
    site: &'p ForestSite<'p>,
    kernel: Box<dyn Kernel + 'p>,
    pub tuner: Tuner,
    /// The one owner of the forest's value: the sum of its trees, by output and place.
    fit: Aligned<f64>,
    surrogate: Surrogate,
    weighting: Weighting,
    /// Those of the present step.
    counts: Counts,
    /// Room for a cycle: a proposed fit; and by row, the linear predictor, that less the forest, and
    /// whatever else.
    proposed: Aligned<f64>,
    predictor: Vec<f64>,
    offset: Vec<f64>,
    by_row: Vec<f64>,
    local: Local,
}

impl<'p> ForestSampler<'p> {
    pub fn new(
        (index, site): (usize, &'p ForestSite<'p>),
        state: ForestState,
        settings: &Sampling,
        workers: Workers,
    ) -> Result<Self, Error> {
        let mut kernel = Box::new(HardKernel::resume(site, settings.particles, &state.kernel)?);
        let layout = Layout::new(state.arrangement, site.rows(), workers);
        kernel.arrange(&layout);
        let zeros = vec![0.0; site.outputs().len() * site.rows()];
        Ok(Self {
            index,
            site,
            kernel,
            tuner: state.tuner,
            fit: state.fit[..].into(),
            surrogate: Surrogate::new(layout, site.outputs().len()),
            weighting: state.weighting,
            counts: Counts::default(),
            proposed: Aligned::default(),
            predictor: zeros.clone(),
            offset: zeros.clone(),
            by_row: zeros,
            local: Local::default(),
        })
    }

    pub fn into_state(mut self) -> ForestState {
        self.surrogate.set_even(false);
        ForestState {
            kernel: self.kernel.checkpoint(),
            tuner: self.tuner,
            arrangement: self.surrogate.layout.arrangement(),
            fit: self.fit.to_vec(),
            weighting: self.weighting,
        }
    }

    fn center(&self) -> &'p [f64] {
        &self.site.bart().center()[self.site.outputs()]
    }

    fn is_narrow(&self) -> bool {
        self.site.bart().predictors().len() <= NARROW
    }

    /// Writes the forest's value to `point`, where the rest of the model reads it.
    pub fn publish(&self, point: &mut Point) {
        let values = &mut point.forests[self.index];
        values.resize(self.by_row.len(), 0.0);
        self.surrogate.layout.forest_values(&self.fit, self.center(), values);
    }

    pub fn begin_step(&mut self) {
        self.counts = Counts::default();
    }

    /// Does its part of one of a step's `cycles`.
    pub fn update(
        &mut self,
        evaluator: &mut Evaluator<'p>,
        point: &mut Point,
        cycles: usize,
        phase: Phase,
        rng: &mut Random,
    ) {
        let terms = self.site.linear_terms();
        let term = (terms > 0)
            .then(|| evaluator.linear_term(self.index, rng.random_range(0..terms), point, rng));
        let (mut density, normal) = evaluator.over_forest(self.index, point, &mut self.predictor);
        let normal = normal.filter(|_| matches!(self.weighting, Weighting::Exact));
        self.measure(&mut density, point, phase);
        let is_local = normal.is_none() && self.tuner.goes_local(rng);
        self.surrogate.set_even(is_local);
        // For the length of the update, the term counts as part of the fit.
        let mut linear =
            term.map(|term| Linear::new(term, &point.parameters, &self.surrogate.layout));
        linear.iter().for_each(|linear| linear.add_to(&mut self.fit, 1.0));
        self.expand(&mut density, normal, is_local);

        let center = self.center();
        let approximation = match normal {
            _ if is_local => Approximation::Local(&mut self.local),
            Some(_) if !self.surrogate.whitening.is_clamped => Approximation::Exact,
            _ => Approximation::Fixed { is_searching: phase == Phase::Search },
        };
        let target =
            Target { density, center, offset: &self.offset, predictor: &mut self.predictor };
        let fits = [&mut self.fit, &mut self.proposed];
        let mut metropolis =
            Metropolis::new(&mut self.surrogate, fits, linear.as_mut(), target, approximation);
        let counts = self.kernel.step(&mut metropolis, &self.tuner.plan(cycles, is_local), rng);
        self.counts += counts;
        if phase != Phase::Sampling {
            self.tuner.count(counts, &metropolis, is_local);
            self.surrogate.layout.forest_values(&self.fit, center, &mut self.predictor);
            simd::add_scaled(&mut self.predictor, 1.0, &self.offset);
        }

        if let Some(linear) = linear {
            linear.add_to(&mut self.fit, -1.0);
            linear.store(&mut point.parameters);
        }
        self.publish(point);
    }

    /// Measures the density at the expansion point, if either may have changed. The rows are laid out
    /// anew if the point is new, and in every cycle beside another forest, which changes the weight of
    /// each row in its own way.
    fn measure(&mut self, density: &mut Conditional<'_>, point: &Point, phase: Phase) {
        let (has_company, is_narrow) = (point.forests.len() > 1, self.is_narrow());
        let Weighting::Measured { expansion, has_moved, positions } = &mut self.weighting else {
            return;
        };
        if !*has_moved && !has_company && point.parameters.is_empty() {
            return;
        }
        let scales = &self.site.bart().spread()[self.site.outputs()];
        let expansion =
            expansion.get_or_insert_with(|| Box::new(Expansion::new(&self.predictor, scales)));
        expansion.measure(density, phase == Phase::Search);
        if std::mem::take(has_moved) || (has_company && is_narrow) {
            let arrangement = Arrangement::weighted(expansion.row_curvatures(), positions);
            expansion.forget_curvatures();
            self.arrange(arrangement);
        }
    }

    fn arrange(&mut self, arrangement: Arrangement) {
        let (old, outputs) = (&self.surrogate.layout, self.site.outputs().len());
        let layout = Layout::new(arrangement, old.rows, old.workers);
        old.gather(&self.fit, &mut self.by_row);
        self.fit.reset(outputs * layout.places());
        layout.scatter(&self.by_row, &mut self.fit);
        self.kernel.arrange(&layout);
        self.surrogate = Surrogate::new(layout, outputs);
    }

    /// Sets the offset, and the surrogate for the present values of everything else in the model.
    /// A local one gets only its curvature here.
    fn expand(
        &mut self,
        density: &mut Conditional<'_>,
        normal: Option<NormalMean<'_>>,
        is_local: bool,
    ) {
        let (center, rows) = (self.center(), self.site.rows());
        self.surrogate.layout.forest_values(&self.fit, center, &mut self.by_row);
        simd::zip(&mut self.offset, &self.predictor, &self.by_row, |predictor, forest| {
            predictor - forest
        });
        let mut own_gradient = Vec::new();
        let (curvature, point, gradient) = match (&self.weighting, &normal) {
            (Weighting::Measured { expansion: Some(at), .. }, _) => {
                (&at.curvature[..], &at.values[..], Some(&at.gradient[..]))
            }
            (_, Some(NormalMean { precision, observed: Some(peak) })) => {
                (std::slice::from_ref(precision), *peak, None)
            }
            // A normal likelihood has the same expansion around any point.
            (_, Some(NormalMean { precision, observed: None })) => {
                own_gradient.resize(rows, 0.0);
                density.gradient(&self.predictor, &mut own_gradient);
                (std::slice::from_ref(precision), &self.predictor[..], Some(&own_gradient[..]))
            }
            (_, None) => unreachable!("a likelihood that is not normal is measured"),
        };
        let sharpness = if is_local { self.tuner.sharpness() } else { 1.0 };
        self.surrogate.whitening.set(curvature, sharpness, self.kernel.leaf_sd(), rows);
        if !is_local {
            simd::zip(&mut self.by_row, point, &self.offset, |point, offset| point - offset);
            for (values, center) in self.by_row.chunks_mut(rows).zip(center) {
                values.iter_mut().for_each(|value| *value -= center);
            }
            self.surrogate.expand(&self.by_row, gradient);
        }
    }

    /// Moves a constant between two forests, if the density sees only their sum. Otherwise each would
    /// pin the other's mean. The constant is drawn from its conditional, which only the leaves' prior
    /// has a say in.
    pub fn trade_mean(&mut self, other: &mut Self, point: &mut Point, rng: &mut Random) {
        if !self.site.is_added_to(other.site) {
            return;
        }
        for output in 0..self.site.outputs().len() {
            let [(slope, precision), (other_slope, other_precision)] =
                [&self.kernel, &other.kernel].map(|kernel| kernel.prior_of_raise(output));
            let variance = (precision + other_precision).recip();
            let amount = variance * (slope - other_slope)
                + variance.sqrt() * rng.sample::<f64, _>(StandardNormal);
            for (forest, amount) in [(&mut *self, amount), (&mut *other, -amount)] {
                let layout = &forest.surrogate.layout;
                let fit = &mut forest.fit[output * layout.places()..];
                (0..layout.rows).for_each(|row| fit[layout.place(row)] += amount);
                forest.kernel.raise(output, amount);
            }
        }
        [self, other].iter().for_each(|forest| forest.publish(point));
    }

    /// Learns from a step of tuning.
    pub fn observe(&mut self, point: &Point) {
        self.tuner.observe(&point.forests[self.index], &point.parameters, &*self.kernel);
        if let Weighting::Measured { expansion: Some(expansion), .. } = &mut self.weighting {
            expansion.observe(&self.predictor);
        }
    }

    /// Adapts to what it has observed since the last call. The last step had this many `cycles`.
    pub fn close_window(&mut self, point: &mut Point, cycles: usize, next: Phase) {
        if let Weighting::Measured { expansion: Some(expansion), has_moved, positions } =
            &mut self.weighting
        {
            expansion.relocate();
            if next == Phase::Search {
                expansion.forget_curvatures();
            }
            (*has_moved, *positions) = (true, self.kernel.row_positions());
        } else if let Some(arrangement) = self
            .is_narrow()
            .then(|| exact_arrangement(self.site, &self.kernel.row_positions()))
            .flatten()
        {
            self.arrange(arrangement);
        }
        // Rounding errors of the wild first steps do not outlive the search. Later, even the last
        // bit of the fit changes only if the density accepts it.
        if self.tuner.is_searching() {
            self.fit.fill(0.0);
            self.kernel.sum(&self.surrogate.layout, &mut self.fit);
            self.publish(point);
        }
        self.tuner.close_window(&*self.kernel, cycles, next);
    }

    pub fn snapshot(&self, rng: &mut Random) -> Forest {
        self.kernel.snapshot(rng)
    }

    /// Those of the last step, which had this many `cycles`.
    pub fn stats(&self, cycles: usize) -> ForestStats {
        let (plan, Counts { blocked, backfitting, structure, slides, roots, .. }) =
            (self.tuner.plan(cycles, false), self.counts);
        ForestStats {
            moves: self.tuner.moves(),
            cycles: cycles as f64,
            blocked_share: self.tuner.blocked_share(),
            local_share: self.tuner.local_share(),
            blocked_trees: plan.blocked.trees as f64,
            backfitting_trees: plan.backfitting.trees as f64,
            leaves: self.kernel.leaves() as f64,
            blocked_proposed: blocked.proposed as f64,
            blocked_accepted: blocked.accepted as f64,
            backfitting_proposed: backfitting.proposed as f64,
            backfitting_accepted: backfitting.accepted as f64,
            structure_proposed: structure.proposed as f64,
            structure_accepted: structure.accepted as f64,
            slides_proposed: slides.proposed as f64,
            slides_accepted: slides.accepted as f64,
            regrowths_proposed: roots.proposed as f64,
            regrowths_accepted: roots.accepted as f64,
        }
    }
}
