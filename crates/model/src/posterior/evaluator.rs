//! One chain's means of evaluating the density.

use super::{Point, Posterior};
use crate::ascent::search_line;
use crate::error::{Error, Result};
use crate::graph::NodeId;
use crate::lower::Lowered;
use crate::tape::{Machine, Plan, Registers, Slot, entry};
use rand::{Rng, RngExt};
use std::sync::Arc;

const START_ATTEMPTS: usize = 100;

/// Buffers for evaluating a [`Posterior`].
#[derive(Debug)]
pub struct Evaluator<'p> {
    posterior: &'p Posterior<'p>,
    machine: Machine,
    /// For the density of the parameters, if they suit it.
    registers: Option<Registers>,
}

/// The log density as a function of one block, up to a constant, with all else held fixed.
#[derive(Debug)]
pub struct Conditional<'e> {
    machine: &'e mut Machine,
    plan: &'e Plan,
    registers: Option<&'e mut Registers>,
}

/// A density that is normal in a linear predictor, with [weights](super::ForestSite::normal_weights).
#[derive(Clone, Copy, Debug)]
pub struct NormalMean<'p> {
    /// Where it peaks in each row, if that is simply the observed value.
    pub observed: Option<&'p [f64]>,
    /// The mean of the rows' precisions.
    pub precision: f64,
}

/// Coefficients with independent normal priors, on which the density depends only in that
/// row `i` of a linear predictor includes `slopes[i]` times coefficient `groups[i]`.
#[derive(Clone, Debug)]
pub struct LinearTerm {
    /// Where the coefficients start in [`Point::parameters`].
    pub start: usize,
    /// Each coefficient's prior mean and standard deviation.
    pub priors: Vec<(f64, f64)>,
    /// For each row, its coefficient.
    pub groups: Vec<u32>,
    /// For each row, what its coefficient is multiplied by.
    pub slopes: Vec<f64>,
}

/// Outside the support there is no difference between NaN and minus infinity.
fn defined(log_density: f64) -> f64 {
    if log_density.is_finite() { log_density } else { f64::NEG_INFINITY }
}

impl Conditional<'_> {
    /// The log density, which is minus infinity wherever it is not finite.
    pub fn log_density(&mut self, at: &[f64]) -> f64 {
        defined(match &mut self.registers {
            Some(registers) => registers.evaluate(at),
            None => self.machine.evaluate(self.plan, at),
        })
    }

    /// The log density, with its gradient written to `gradient`.
    pub fn gradient(&mut self, at: &[f64], gradient: &mut [f64]) -> f64 {
        let log_density = self.log_density(at);
        match &mut self.registers {
            Some(registers) => registers.differentiate(gradient),
            None => self.machine.differentiate(self.plan, gradient),
        }
        log_density
    }

    /// Moves `position` along the gradient, to about the highest point of that line.
    pub fn climb(&mut self, position: &mut [f64]) {
        let (start, mut direction) = (position.to_vec(), vec![0.0; position.len()]);
        self.gradient(&start, &mut direction);
        let steepest = direction.iter().fold(0.0, |steepest: f64, slope| steepest.max(slope.abs()));
        if !steepest.is_normal() || direction.iter().any(|slope| slope.is_nan()) {
            return;
        }
        let mut go = |distance: f64| {
            for ((x, start), slope) in position.iter_mut().zip(&start).zip(&direction) {
                *x = start + distance * (slope / steepest);
            }
            self.log_density(position)
        };
        let (distance, _) = search_line(&mut go);
        go(distance);
    }
}

impl<'p> Evaluator<'p> {
    /// Fresh buffers.
    pub fn new(posterior: &'p Posterior<'p>) -> Self {
        let registers = Registers::new(&posterior.program, &posterior.over_parameters);
        Self { posterior, machine: Machine::new(posterior.program.clone()), registers }
    }

    fn load(&mut self, point: &Point) {
        self.machine.set(&self.posterior.over_parameters.arguments, &point.parameters);
        for (site, values) in self.posterior.forests.iter().zip(&point.forests) {
            self.machine.set(&[site.input], values);
        }
    }

    /// The log density of the observations and the unconstrained parameters, given the forests.
    pub fn log_density(&mut self, point: &Point) -> f64 {
        self.load(point);
        self.machine.run(&self.posterior.whole);
        defined(
            self.posterior
                .terms
                .iter()
                .map(|term| term.weight * self.machine.value(term.slot)[0])
                .sum(),
        )
    }

    fn hold(&mut self, point: &Point, plan: &Plan) {
        self.load(point);
        self.machine.run(&plan.fixed);
    }

    /// The density of the parameters, given the forests of `point`.
    pub fn over_parameters(&mut self, point: &Point) -> Conditional<'_> {
        let plan = &self.posterior.over_parameters;
        self.hold(point, plan);
        self.registers.iter_mut().for_each(|registers| registers.hold(&self.machine));
        Conditional { machine: &mut self.machine, plan, registers: self.registers.as_mut() }
    }

    /// The density as a function of a forest's linear predictor, whose value at `point` is written
    /// to `predictor`; and the likelihood in closed form, where it has one.
    pub fn over_forest(
        &mut self,
        forest: usize,
        point: &Point,
        predictor: &mut [f64],
    ) -> (Conditional<'_>, Option<NormalMean<'p>>) {
        let (graph, site) = (self.posterior.graph, &self.posterior.forests[forest]);
        let plan = &site.over_predictor;
        self.hold(point, plan);
        let conditional = Conditional { machine: &mut self.machine, plan, registers: None };
        predictor.copy_from_slice(conditional.machine.value(plan.arguments[0]));
        let normal = site.normal.as_ref().map(|normal| NormalMean {
            observed: normal.peak.map(|input| graph.inputs[input].values()),
            precision: normal.mean_weight
                * normal.sigma.map_or(1.0, |sigma| conditional.machine.value(sigma)[0].powi(-2)),
        });
        (conditional, normal)
    }

    /// One of the [linear terms](super::ForestSite::linear_terms) beside a forest. Of a variable that is
    /// not indexed by group, it takes one entry at random. Nothing in it depends on the forest or
    /// on the coefficients themselves.
    pub fn linear_term(
        &mut self,
        forest: usize,
        term: usize,
        point: &Point,
        rng: &mut impl Rng,
    ) -> LinearTerm {
        self.linear_entry(forest, term, point, |size| rng.random_range(0..size))
    }

    /// The linear terms beside a forest, with each entry of a variable that is not indexed by group
    /// as a term of its own, up to `most`.
    pub(crate) fn linear_terms(
        &mut self,
        forest: usize,
        point: &Point,
        most: usize,
    ) -> Vec<LinearTerm> {
        let mut terms = Vec::new();
        for term in 0..self.posterior.forests[forest].linear.len() {
            let (mut entry, mut entries) = (0, 1);
            while entry < entries && terms.len() < most {
                terms.push(self.linear_entry(forest, term, point, |size| {
                    entries = size;
                    entry
                }));
                entry += 1;
            }
        }
        terms
    }

    /// The values of a `node` at `point`, or their logarithms.
    pub(crate) fn node_values(&self, node: NodeId, is_logged: bool, point: &Point) -> Vec<f64> {
        let mut lowered = Lowered::whole(self.posterior.graph);
        let slot = lowered.slot(node);
        let slot = if is_logged { lowered.program.log(slot) } else { slot };
        run_at(lowered, point, &[slot]).value(slot).to_vec()
    }

    fn linear_entry(
        &mut self,
        forest: usize,
        term: usize,
        point: &Point,
        choose: impl FnOnce(usize) -> usize,
    ) -> LinearTerm {
        let posterior = self.posterior;
        let (site, program) = (&posterior.forests[forest], &posterior.program);
        let linear = &site.linear[term];
        let position =
            posterior.parameters.partition_point(|parameter| parameter.variable < linear.variable);
        let (earlier, parameter) =
            (&posterior.parameters[..position], &posterior.parameters[position]);
        let size = program.len_of(parameter.unconstrained);
        let (entries, groups) = match linear.groups {
            Some(input) if posterior.graph.inputs[input].values.len() == site.rows => (
                0..size,
                posterior.graph.inputs[input].values.iter().map(|&code| code as u32).collect(),
            ),
            _ => {
                let chosen = choose(size);
                (chosen..chosen + 1, vec![0; site.rows])
            }
        };

        let predictor = site.over_predictor.arguments[0];
        let schedule = program.schedule(parameter.prior.iter().copied().chain([predictor]));
        self.load(point);
        let mut predict = |coefficient: f64| {
            self.machine.value_mut(parameter.unconstrained)[entries.clone()].fill(coefficient);
            self.machine.run(&schedule);
            self.machine.value(predictor).to_vec()
        };
        // A long step drowns the rounding error of the other summands.
        const STEP: f64 = (1u64 << 60) as f64;
        let (mut slopes, base) = (predict(STEP), predict(0.0));
        slopes.iter_mut().zip(base).for_each(|(slope, base)| *slope = (*slope - base) / STEP);
        let [mean, sd] = [0, 1].map(|i| self.machine.value(parameter.prior[i]));
        LinearTerm {
            start: earlier
                .iter()
                .map(|parameter| program.len_of(parameter.unconstrained))
                .sum::<usize>()
                + entries.start,
            priors: entries.map(|i| (entry(mean, i), entry(sd, i))).collect(),
            groups,
            slopes,
        }
    }

    /// Forests at their centers, and each parameter `jitter()` steps from a typical value of its prior.
    pub(crate) fn typical_point(&mut self, mut jitter: impl FnMut() -> f64) -> Point {
        let posterior = self.posterior;
        let constant = |site: &super::ForestSite<'_>| {
            // A center is missing only while it is being worked out.
            let centers = site.outputs().map(|output| site.bart.center.get(output).unwrap_or(&0.0));
            centers.flat_map(|&center| std::iter::repeat_n(center, site.rows)).collect()
        };
        let forests = posterior.forests.iter().map(constant).collect();
        let mut point = Point { parameters: vec![0.0; posterior.graph.parameter_count()], forests };
        self.load(&point);
        point.parameters.clear();
        for parameter in &posterior.parameters {
            self.machine.run(&posterior.program.schedule(parameter.prior.iter().copied()));
            let start = point.parameters.len();
            for i in 0..posterior.program.len_of(parameter.unconstrained) {
                let prior: Vec<_> = parameter
                    .prior
                    .iter()
                    .map(|&slot| self.machine.value(slot))
                    .map(|values| values[i % values.len()])
                    .collect();
                let (typical, step) = parameter.family.typical(&prior);
                point.parameters.push(typical + jitter() * step.min(1.0));
            }
            self.machine.set(&[parameter.unconstrained], &point.parameters[start..]);
        }
        point
    }

    /// A random point with constant forests and a finite density.
    pub fn start(&mut self, rng: &mut impl Rng) -> Result<Point> {
        for attempt in 0..START_ATTEMPTS {
            // Too wide a jitter can overflow, and too narrow a one can miss the support: try both.
            let exponent = (attempt / 4) as i32 * if attempt % 2 == 0 { 1 } else { -1 };
            let point = self.typical_point(|| rng.random_range(-1.0..1.0) * 1.5f64.powi(exponent));
            if self.log_density(&point).is_finite() {
                return Ok(point);
            }
        }
        let point = self.typical_point(|| 0.0);
        Err(self.blame(&point))
    }

    /// Finds the first entry whose density at `point` is not finite.
    fn blame(&self, point: &Point) -> Error {
        let graph = self.posterior.graph;
        let mut lowered = Lowered::whole(graph);
        let densities: Vec<_> =
            (0..graph.variables.len()).map(|id| lowered.pointwise(id)).collect();
        let machine = run_at(lowered, point, &densities);
        let culprit = graph.variables.iter().zip(densities).find_map(|(variable, slot)| {
            let index = machine.value(slot).iter().position(|value| !value.is_finite())?;
            let row = (!variable.dims.is_empty()).then(|| graph.row_of(&variable.dims, index) + 1);
            Some((variable.name(), row, machine.value(slot)[index].exp()))
        });
        let (variable, row, value) = culprit.unwrap_or(("the whole model", None, 0.0));
        Error::NoFiniteStart { variable: variable.into(), row, value }
    }
}

/// Computes `roots` at `point`, once.
fn run_at(lowered: Lowered<'_>, point: &Point, roots: &[Slot]) -> Machine {
    let schedule = lowered.program.schedule(roots.iter().copied());
    let mut machine = Machine::new(Arc::new(lowered.program));
    let parameters: Vec<_> =
        lowered.parameters.iter().map(|parameter| parameter.unconstrained).collect();
    machine.set(&parameters, &point.parameters);
    machine.set(&lowered.forests, &point.forests.concat());
    machine.run(&schedule);
    machine
}
