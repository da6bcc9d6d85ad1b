//! A forest's turn in a Gibbs cycle. For each of its parts it builds the surrogate, runs the kernel
//! under it, and tells the tuner what happened.

use super::part::{Part, PartState};
use crate::Random;
use crate::error::Error;
use crate::settings::Sampling;
use crate::surrogate::{
    Approximation, Arrangement, Expansion, Layout, Linear, Local, Metropolis, Surrogate, Target,
    Workers,
};
use crate::tuning::Phase;
use arboleda_model::{Conditional, Evaluator, Forest, ForestSite, NormalMean, Point};
use arboleda_simd::{self as simd, Aligned, WORD};
use rand::RngExt;
use serde::{Deserialize, Serialize};

/// With more predictors, laying out their columns anew costs more than it gains unless it is needed.
const NARROW: usize = 100;

/// What a checkpoint holds of a forest.
#[derive(Serialize, Deserialize)]
pub(super) struct ForestState {
    pub parts: Vec<PartState>,
    arrangement: Arrangement,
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
    /// With trees from the prior, whose leaves are zero.
    pub fn start<'p>(
        site: &'p ForestSite<'p>,
        parameters: usize,
        settings: &Sampling,
        rng: &mut Random,
    ) -> Self {
        let (arrangement, weighting) = Self::unordered(site);
        let len = site.outputs().len() * arrangement.weights.len() * WORD;
        let start = |kind| PartState::start((site, kind), len, parameters, settings, rng);
        Self { parts: site.bart().kinds().map(start).collect(), arrangement, weighting }
    }

    /// With the trees of an `earlier` forest on other rows; and its values on those of `site`.
    pub fn following<'p>(
        site: &'p ForestSite<'p>,
        earlier: Self,
        parameters: usize,
        settings: &Sampling,
    ) -> Result<(Self, Vec<f64>), Error> {
        let (arrangement, weighting) = Self::unordered(site);
        let layout = Layout::new(arrangement.clone(), site.rows(), Workers::ALONE);
        let follow = |part| PartState::following(site, part, &layout, parameters, settings);
        let parts = earlier.parts.into_iter().map(follow).collect::<Result<Vec<_>, _>>()?;
        let (mut fit, mut values) =
            (parts[0].fit.clone(), vec![0.0; site.outputs().len() * site.rows()]);
        parts[1..].iter().for_each(|part| simd::add_scaled(&mut fit, 1.0, &part.fit));
        layout.forest_values(&fit, &site.bart().center()[site.outputs()], &mut values);
        Ok((Self { parts, arrangement, weighting }, values))
    }

    /// The rows before any trees have had a say in their order.
    fn unordered(site: &ForestSite<'_>) -> (Arrangement, Weighting) {
        let measured =
            Weighting::Measured { expansion: None, has_moved: true, positions: Vec::new() };
        match exact_arrangement(site, &[]) {
            Some(arrangement) => (arrangement, Weighting::Exact),
            None => (Arrangement::uniform(site.rows()), measured),
        }
    }
}

/// Where a chain is in its timetable.
#[derive(Clone, Copy)]
pub(super) struct Turn {
    /// The cycles of this step.
    pub cycles: usize,
    pub phase: Phase,
    /// Whether only the last part of a forest moves yet, which is the smooth one if it has two.
    pub is_head_start: bool,
}

pub(super) struct ForestSampler<'p> {
    index: usize,
    site: &'p ForestSite<'p>,
    /// They share the layout of the surrogate.
    pub parts: Vec<Part<'p>>,
    surrogate: Surrogate,
    weighting: Weighting,
    /// Room for a cycle: a proposed fit; and by row, the linear predictor, that less one part, and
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
        let layout = Layout::new(state.arrangement, site.rows(), workers);
        let parts = state.parts.into_iter().map(|part| Part::new(site, part, &layout, settings));
        let zeros = vec![0.0; site.outputs().len() * site.rows()];
        Ok(Self {
            index,
            site,
            parts: parts.collect::<Result<_, _>>()?,
            surrogate: Surrogate::new(layout, site.outputs().len()),
            weighting: state.weighting,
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
            parts: self.parts.into_iter().map(Part::into_state).collect(),
            arrangement: self.surrogate.layout.arrangement(),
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
    pub fn publish(&mut self, point: &mut Point) {
        let (values, layout) = (&mut point.forests[self.index], &self.surrogate.layout);
        values.resize(self.by_row.len(), 0.0);
        let [first, last] = [0, self.parts.len() - 1].map(|part| &self.parts[part].by_row[..]);
        let is_sum = self.parts.len() > 1;
        layout.combine(values, self.center(), [first, last], move |center, first, last| {
            first + center + if is_sum { last } else { 0.0 }
        });
    }

    /// Does its share of a cycle.
    pub fn update(
        &mut self,
        evaluator: &mut Evaluator<'p>,
        point: &mut Point,
        turn: Turn,
        rng: &mut Random,
    ) {
        let first = if turn.is_head_start { self.parts.len() - 1 } else { 0 };
        for part in first..self.parts.len() {
            self.update_part((part, part == first), evaluator, point, turn, rng);
        }
        if let [hard, smooth] = &mut self.parts[first..] {
            let layout = &self.surrogate.layout;
            Part::trade_mean([(hard, layout), (smooth, layout)], rng);
            self.publish(point);
        }
    }

    /// Moves one part while the other is held. The measurements of the first serve both.
    fn update_part(
        &mut self,
        (part, is_first): (usize, bool),
        evaluator: &mut Evaluator<'p>,
        point: &mut Point,
        Turn { cycles, phase, .. }: Turn,
        rng: &mut Random,
    ) {
        let terms = self.site.linear_terms();
        let term = (terms > 0)
            .then(|| evaluator.linear_term(self.index, rng.random_range(0..terms), point, rng));
        let (mut density, normal) = evaluator.over_forest(self.index, point, &mut self.predictor);
        let normal = normal.filter(|_| matches!(self.weighting, Weighting::Exact));
        if is_first {
            self.measure(&mut density, point, phase);
        }
        let is_local = normal.is_none() && self.parts[part].tuner.goes_local(rng);
        self.surrogate.set_even(is_local);
        // For the length of the update, the term counts as part of the fit.
        let mut linear =
            term.map(|term| Linear::new(term, &point.parameters, &self.surrogate.layout));
        if let Some(linear) = &linear {
            linear.add_to(&mut self.parts[part].fit, 1.0);
            self.parts[part].gather(&self.surrogate.layout);
        }
        self.expand(part, &mut density, normal, is_local);

        let center = self.center();
        let approximation = match normal {
            _ if is_local => Approximation::Local(&mut self.local),
            Some(_) if !self.surrogate.whitening.is_clamped => Approximation::Exact,
            _ => Approximation::Fixed { is_searching: phase == Phase::Search },
        };
        let target =
            Target { density, center, offset: &self.offset, predictor: &mut self.predictor };
        let Part { kernel, tuner, fit, counts: total, .. } = &mut self.parts[part];
        let fits = [&mut *fit, &mut self.proposed];
        let mut metropolis =
            Metropolis::new(&mut self.surrogate, fits, linear.as_mut(), target, approximation);
        let counts = kernel.step(&mut metropolis, &tuner.plan(cycles, is_local), rng);
        *total += counts;
        if phase != Phase::Sampling {
            tuner.count(counts, &metropolis, is_local);
        }

        let (part, layout) = (&mut self.parts[part], &self.surrogate.layout);
        part.gather(layout);
        if phase != Phase::Sampling {
            let parts = [&part.by_row[..], &self.offset];
            layout.combine(&mut self.predictor, center, parts, |center, own, offset| {
                own + center + offset
            });
        }
        if let Some(linear) = linear {
            linear.add_to(&mut part.fit, -1.0);
            linear.store(&mut point.parameters);
            part.gather(layout);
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
        for Part { kernel, fit, by_row, .. } in &mut self.parts {
            fit.reset(outputs * layout.places());
            layout.scatter(by_row, fit);
            kernel.arrange(&layout);
        }
        self.surrogate.lay_out(layout, outputs);
    }

    /// Sets the offset, and the surrogate for the present values of everything else in the model.
    /// A local one gets only its curvature here.
    fn expand(
        &mut self,
        part: usize,
        density: &mut Conditional<'_>,
        normal: Option<NormalMean<'_>>,
        is_local: bool,
    ) {
        let (center, rows) = (self.center(), self.site.rows());
        let Part { kernel, tuner, by_row: own, leaf_strength, .. } = &mut self.parts[part];
        self.surrogate.layout.combine(
            &mut self.offset,
            center,
            [&self.predictor, own],
            |center, whole, own| whole - (own + center),
        );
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
        let sharpness = if is_local { tuner.sharpness() } else { 1.0 };
        self.surrogate.whitening.set(curvature, sharpness, kernel.leaf_sd(), rows);
        let least = self.surrogate.whitening.precisions.iter().copied().fold(f64::MAX, f64::min);
        *leaf_strength = (least * sharpness).sqrt().recip();
        if !is_local {
            self.surrogate.layout.combine(
                &mut self.by_row,
                center,
                [point, &self.offset],
                |center, point, offset| point - offset - center,
            );
            self.surrogate.expand(&self.by_row, gradient);
        }
    }

    /// Moves a constant between two forests, if the density sees only their sum.
    pub fn trade_mean(&mut self, other: &mut Self, point: &mut Point, rng: &mut Random) {
        if self.site.is_added_to(other.site) {
            let parts = [&mut *self, &mut *other].map(|Self { parts, surrogate, .. }| {
                (parts.last_mut().expect("a forest has trees"), &surrogate.layout)
            });
            Part::trade_mean(parts, rng);
            [self, other].into_iter().for_each(|forest| forest.publish(point));
        }
    }

    /// Learns from a step of tuning.
    pub fn observe(&mut self, point: &Point) {
        let leaf_sd =
            self.site.bart().pooled_leaf_sd(self.parts.iter().map(|part| part.kernel.leaf_sd()));
        for part in &mut self.parts {
            part.tuner.observe(&point.forests[self.index], &point.parameters, &leaf_sd);
        }
        if let Weighting::Measured { expansion: Some(expansion), .. } = &mut self.weighting {
            expansion.observe(&self.predictor);
        }
    }

    /// Puts the rows in the order that suits the trees: at once, or else when they are next laid out.
    pub fn reorder_rows(&mut self) {
        // Only hard trees care for the order of the rows, and they come first.
        let order = self.parts[0].kernel.row_positions();
        if let Weighting::Measured { positions, .. } = &mut self.weighting {
            *positions = order;
        } else if let Some(arrangement) =
            self.is_narrow().then(|| exact_arrangement(self.site, &order)).flatten()
        {
            self.arrange(arrangement);
        }
    }

    /// Adapts to what it has observed since the last call. The last step had this many `cycles`.
    pub fn close_window(&mut self, point: &mut Point, cycles: usize, next: Phase) {
        if let Weighting::Measured { expansion: Some(expansion), has_moved, .. } =
            &mut self.weighting
        {
            expansion.relocate();
            if next == Phase::Search {
                expansion.forget_curvatures();
            }
            *has_moved = true;
        }
        for part in &mut self.parts {
            // Rounding errors of the wild first steps do not outlive the search. Later, even the
            // last bit of the fit changes only if the density accepts it.
            if part.tuner.is_searching() {
                part.fit.fill(0.0);
                part.kernel.sum(&self.surrogate.layout, &mut part.fit);
                part.gather(&self.surrogate.layout);
            }
            part.tuner.close_window(&*part.kernel, cycles, next);
        }
        self.publish(point);
    }

    pub fn snapshot(&self, rng: &mut Random) -> Forest {
        let mut forest = Forest::default();
        self.parts.iter().for_each(|part| part.kernel.snapshot(&mut forest, rng));
        forest
    }
}
