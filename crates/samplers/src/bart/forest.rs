//! A forest's turn in a Gibbs cycle, and its tuning.

use super::anchor::Anchor;
use super::budget;
use super::correction::{Approximation, Correction};
use super::curve;
use super::layout::Layout;
use super::linear::Linear;
use super::local::Local;
use super::mixture::Mixture;
use super::stand_in::StandIn;
use super::state::State;
use super::truth::Truth;
use super::workers::Workers;
use crate::chain::Random;
use crate::schedule::Phase;
use crate::settings::Sampling;
use arboleda_model::{Conditional, Evaluator, Forest, ForestSite, NormalMean, Point};
use arboleda_simd as simd;
use rand::RngExt;
use rand_distr::StandardNormal;

/// Whether laying out the columns anew, where it is not needed, gains more than it costs.
fn is_narrow(state: &State<'_>) -> bool {
    state.bart.predictors().len() <= 100
}

pub(crate) struct ForestSampler<'p> {
    index: usize,
    site: &'p ForestSite<'p>,
    state: State<'p>,
    stand_in: StandIn<'p>,
    /// `None` before the first update, and if the likelihood is its own stand-in.
    anchor: Option<Anchor>,
    local: Local,
    /// Whether the anchor has moved since the rows were laid out.
    needs_layout: bool,
    /// The rows' positions along a [`curve`].
    positions: Vec<u32>,
    mixture: Mixture,
    /// By row: the linear predictor, and that less the forest.
    predictor: Vec<f64>,
    offset: Vec<f64>,
}

impl<'p> ForestSampler<'p> {
    pub fn new(
        index: usize,
        site: &'p ForestSite<'p>,
        parameters: usize,
        settings: &Sampling,
        workers: Workers,
        rng: &mut Random,
    ) -> Self {
        let (mut state, layout) =
            (State::new(site, rng), Layout::uniform(site.bins(), site.rows(), workers));
        state.fit.reset(state.outputs() * layout.places());
        let zeros = vec![0.0; state.outputs() * site.rows()];
        Self {
            index,
            site,
            stand_in: StandIn::new(layout, state.outputs()),
            anchor: None,
            local: Local::new(),
            needs_layout: true,
            positions: Vec::new(),
            mixture: Mixture::new(&state, site, parameters, settings),
            predictor: zeros.clone(),
            offset: zeros,
            state,
        }
    }

    /// Shares out the work of a draw among all `forests` of a model.
    pub fn fund(forests: &mut [Self]) {
        let needs: Vec<_> = forests.iter().map(|forest| forest.mixture.effort.need()).collect();
        let share = budget::granted_share(&needs);
        forests.iter_mut().for_each(|forest| forest.mixture.effort.fund(share));
    }

    /// The Gibbs cycles that it wants in a draw.
    pub fn cycles(&self) -> usize {
        self.mixture.effort.cycles()
    }

    /// The moves of each tree in a draw.
    pub fn moves(&self) -> usize {
        self.mixture.effort.per_draw.ceil() as usize
    }

    pub fn snapshot(&self, rng: &mut Random) -> Forest {
        self.state.snapshot(rng)
    }

    /// Does its part of one of a draw's `cycles`.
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
        let is_alone = point.parameters.is_empty() && point.forests.len() == 1;
        if normal.is_none() && (self.needs_layout || !is_alone) {
            self.measure(&mut density, phase, point.forests.len() > 1);
        }
        let is_local = normal.is_none() && self.mixture.goes_local(rng);
        self.stand_in.set_even(is_local);
        // For the length of the update, the term counts as part of the sum of the trees.
        let mut linear =
            term.map(|term| Linear::new(term, &point.parameters, &self.stand_in.layout));
        if let Some(linear) = &linear {
            linear.add_to(&mut self.state.fit, 1.0);
            self.mixture.effort.charge_for(linear.values.len());
        }
        let values = &mut point.forests[self.index];
        self.expand(normal, is_local, values);

        let Self { state, stand_in, mixture, local, .. } = self;
        let center = &state.bart.center()[self.site.outputs()];
        let mut truth = Truth::new(density, center, &self.offset, &mut self.predictor);
        let approximation = if is_local {
            local.start(&mut truth, stand_in, &state.fit);
            Approximation::Local(local)
        } else if normal.is_some() && !stand_in.channels.is_clamped {
            Approximation::Exact
        } else {
            Approximation::Anchored(stand_in.log_density(&state.fit))
        };
        let mut correction = Correction::new(truth, approximation, phase);
        mixture.move_trees(state, stand_in, &mut correction, linear.as_mut(), cycles, rng);

        let layout = &stand_in.layout;
        state.prior.update_split_probabilities(state.trees.iter().map(|tree| &tree.nodes[..]), rng);
        if state.bart.fixed_leaf_sd().is_none() {
            mixture.move_scales(state, correction, layout, linear.as_ref(), rng);
        }
        if self.anchor.is_some() && phase != Phase::Sampling {
            layout.forest_values(&state.fit, center, &mut self.predictor);
            simd::add_scaled(&mut self.predictor, 1.0, &self.offset);
        }

        if let Some(linear) = linear {
            linear.add_to(&mut state.fit, -1.0);
            linear.store(&mut point.parameters);
        }
        layout.forest_values(&state.fit, center, values);
    }

    /// Measures the density at the anchor. The rows are laid out anew if the anchor is new, and
    /// in every cycle beside another forest, which changes the weight of each row in its own way.
    fn measure(&mut self, density: &mut Conditional<'_>, phase: Phase, has_company: bool) {
        let scales = &self.state.bart.spread()[self.site.outputs()];
        let anchor = self.anchor.get_or_insert_with(|| Anchor::new(&self.predictor, scales));
        anchor.measure(density, phase == Phase::Search);
        if std::mem::take(&mut self.needs_layout) || (has_company && is_narrow(&self.state)) {
            let layout = self.stand_in.layout.weighted(
                self.site.bins(),
                anchor.row_curvatures(),
                &self.positions,
            );
            anchor.forget_curvatures();
            self.rearrange(layout);
        }
    }

    fn rearrange(&mut self, layout: Layout<'p>) {
        self.stand_in.layout.gather(&self.state.fit, &mut self.offset);
        self.state.fit.reset(self.state.outputs() * layout.places());
        layout.scatter(&self.offset, &mut self.state.fit);
        self.mixture.rearrange(&self.state);
        self.stand_in = StandIn::new(layout, self.state.outputs());
    }

    /// Sets the offset, and the stand-in for the present values of everything else in the model.
    /// A local one gets only its curvature here.
    fn expand(&mut self, normal: Option<NormalMean<'_>>, is_local: bool, scratch: &mut [f64]) {
        let center = &self.state.bart.center()[self.site.outputs()];
        self.stand_in.layout.forest_values(&self.state.fit, center, scratch);
        simd::zip(&mut self.offset, &self.predictor, scratch, |predictor, fit| predictor - fit);
        let (curvature, peak, gradient) = match (&self.anchor, normal) {
            (Some(anchor), _) => {
                (&anchor.curvature[..], &anchor.values[..], Some(&anchor.gradient[..]))
            }
            (None, Some(normal)) => (&[normal.precision][..], normal.observed, None),
            (None, None) => return,
        };
        let sharpness = if is_local { self.local.sharpness } else { 1.0 };
        self.stand_in.channels.set(curvature, sharpness, &self.state.leaf_sd, self.site.rows());
        if !is_local {
            simd::zip(scratch, peak, &self.offset, |peak, offset| peak - offset);
            for (values, center) in scratch.chunks_mut(self.site.rows()).zip(center) {
                values.iter_mut().for_each(|value| *value -= center);
            }
            self.stand_in.expand(scratch, gradient);
        }
    }

    /// Moves a constant between two forests, if the density sees only their sum. Otherwise each would
    /// pin the other's level. The constant is spread evenly over the trees and drawn from its
    /// conditional, which only the leaves' prior has a say in.
    pub fn trade_level(&mut self, other: &mut Self, point: &mut Point, rng: &mut Random) {
        if !self.site.is_added_to(other.site) {
            return;
        }
        for output in 0..self.state.outputs() {
            let [(slope, precision), (other_slope, other_precision)] =
                [&self.state, &other.state].map(|state| state.level_prior(output));
            let variance = (precision + other_precision).recip();
            let amount = variance * (slope - other_slope)
                + variance.sqrt() * rng.sample::<f64, _>(StandardNormal);
            for (forest, amount) in [(&mut *self, amount), (&mut *other, -amount)] {
                let layout = &forest.stand_in.layout;
                forest.state.raise(output, amount, layout);
                let values =
                    &mut point.forests[forest.index][output * layout.rows..][..layout.rows];
                values.iter_mut().for_each(|value| *value += amount);
            }
        }
    }

    /// Learns from a step of tuning.
    pub fn observe(&mut self, point: &Point) {
        self.mixture.effort.observe(&point.forests[self.index], &point.parameters, &self.state);
        self.local.learn();
        if let Some(anchor) = &mut self.anchor {
            anchor.observe(&self.predictor);
        }
    }

    /// Adapts to what it has observed since the last call.
    pub fn close_window(&mut self, next: Phase) {
        if self.anchor.is_some() || is_narrow(&self.state) {
            self.positions = curve::positions(&self.state, self.site.bins(), self.site.rows());
        }
        if let Some(anchor) = &mut self.anchor {
            anchor.relocate();
            if next == Phase::Search {
                anchor.forget_curvatures();
            }
            self.needs_layout = true;
        } else if !self.positions.is_empty() {
            self.rearrange(self.stand_in.layout.ordered(self.site.bins(), &self.positions));
        }
        // Rounding errors of the wild first steps do not outlive the search. Later, even the last
        // bit of the sum changes only if the density accepts it.
        if self.mixture.effort.phase == Phase::Search {
            self.state.sum_trees(&self.stand_in.layout);
        }
        self.mixture.close_window(&self.state, next);
    }
}
