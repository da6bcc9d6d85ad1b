//! A model's joint density, cut into the conditionals that Gibbs steps need.

mod evaluator;
mod links;

pub use evaluator::{Conditional, Evaluator, LinearTerm, NormalMean};

use crate::bart::{BartVariable, Bins, Positions, TreeKind};
use crate::graph::Graph;
use crate::lower::{Lowered, Parameter};
use crate::tape::{Plan, Program, Slot, Term};
use links::{NormalLink, Uses};
use std::ops::Range;
use std::sync::{Arc, OnceLock};

/// A value of everything that the density depends on.
#[derive(Clone, Debug)]
pub struct Point {
    /// The free variables in the order of their declaration, on the whole real line.
    pub parameters: Vec<f64>,
    /// The value of each forest, center included, output by output and row by row.
    pub forests: Vec<Vec<f64>>,
}

/// A model compiled for sampling. Chains share it, each with an [`Evaluator`] of its own.
#[derive(Debug)]
pub struct Posterior<'g> {
    graph: &'g Graph,
    program: Arc<Program>,
    parameters: Vec<Parameter>,
    terms: Vec<Term>,
    /// Computes all the terms.
    whole: Vec<Slot>,
    over_parameters: Plan,
    forests: Vec<ForestSite<'g>>,
}

/// A forest's place in the model.
///
/// The density sees the forest only through its *linear predictor*: the forest plus whatever is
/// added to it before anything else is done with it.
#[derive(Debug)]
pub struct ForestSite<'g> {
    pub(crate) variable: usize,
    bart: &'g BartVariable,
    outputs: Range<usize>,
    rows: usize,
    bins: OnceLock<Bins>,
    positions: OnceLock<Positions>,
    graph: &'g Graph,
    input: Slot,
    over_predictor: Plan,
    normal: Option<NormalSite>,
    linear: Vec<links::Linear>,
}

/// A [`NormalLink`] in a program, with weights that average one.
#[derive(Debug)]
struct NormalSite {
    peak: Option<usize>,
    sigma: Option<Slot>,
    mean_weight: f64,
    weights: Vec<f64>,
}

impl NormalSite {
    fn new(NormalLink { peak, sigma, mut weights }: NormalLink, lowered: &Lowered<'_>) -> Self {
        let mean_weight = if weights.is_empty() {
            1.0
        } else {
            weights.iter().sum::<f64>() / weights.len() as f64
        };
        weights.iter_mut().for_each(|weight| *weight /= mean_weight);
        Self { peak, sigma: sigma.map(|sigma| lowered.slot(sigma)), mean_weight, weights }
    }
}

impl<'g> ForestSite<'g> {
    /// The variable that the forest belongs to.
    pub fn bart(&self) -> &'g BartVariable {
        self.bart
    }

    /// The outputs of that variable which the forest gives.
    pub fn outputs(&self) -> Range<usize> {
        self.outputs.clone()
    }

    /// The number of rows.
    pub fn rows(&self) -> usize {
        self.rows
    }

    /// Works out the predictors in the forms that its trees read, on the threads of the caller's pool.
    /// Tasks of that pool must not be the first to ask for them, as one might wait for itself.
    pub fn prepare(&self) {
        for kind in self.bart.kinds() {
            match kind {
                TreeKind::Hard => _ = self.bins(),
                TreeKind::Smooth => _ = self.positions(),
            }
        }
    }

    /// The binned predictors.
    pub fn bins(&self) -> &Bins {
        self.bins.get_or_init(|| Bins::new(self.graph, self.bart))
    }

    /// The predictors as smooth trees read them.
    pub fn positions(&self) -> &Positions {
        self.positions.get_or_init(|| Positions::new(self.graph, self.bart))
    }

    /// If the density is normal in the linear predictor, each row's precision over their mean; empty
    /// if all are equal. They are data, and never change.
    pub fn normal_weights(&self) -> Option<&[f64]> {
        self.normal.as_ref().map(|normal| &normal.weights[..])
    }

    /// Whether the density sees only the sum of this forest and `other`.
    pub fn is_added_to(&self, other: &Self) -> bool {
        self.over_predictor.arguments == other.over_predictor.arguments
            && self.outputs.len() == other.outputs.len()
    }

    /// The number of free variables that are a [`LinearTerm`] of the predictor.
    pub fn linear_terms(&self) -> usize {
        self.linear.len()
    }
}

/// The terms of the joint log density on the unconstrained scale, each summed to a scalar.
fn joint_terms(graph: &Graph, lowered: &mut Lowered<'_>) -> Vec<Term> {
    let mut joint = Vec::new();
    for (id, variable) in graph.variables.iter().enumerate() {
        let mut terms = lowered.log_density(id);
        let parameter = lowered.parameters.iter().find(|parameter| parameter.variable == id);
        terms.extend(parameter.iter().flat_map(|parameter| &parameter.log_jacobian));
        let (program, size) = (&mut lowered.program, graph.size(&variable.dims));
        let weights = graph.weights_in_posterior(variable);
        let weights = weights.map(|weights| program.constant(weights.into()));
        joint.extend(terms.into_iter().map(|Term { weight, slot }| match weights {
            Some(weights) => Term { weight, slot: program.weighted_sum(weights, slot) },
            None => {
                let repeats = size / program.len_of(slot);
                Term { weight: weight * repeats as f64, slot: program.sum(slot) }
            }
        }));
    }
    joint
}

impl<'g> Posterior<'g> {
    /// Compiles `graph`.
    pub fn new(graph: &'g Graph) -> Self {
        let mut lowered = Lowered::whole(graph);
        let terms = joint_terms(graph, &mut lowered);
        let (program, uses) = (&lowered.program, Uses::new(graph));
        let mut forests = Vec::new();
        for (variable, declared) in graph.variables.iter().enumerate() {
            let Some(bart) = declared.bart() else {
                continue;
            };
            for forest in 0..bart.forests() {
                let (input, link) =
                    (lowered.forests[forests.len()], uses.link(variable, bart, forest));
                let predictor = link.predictor.map_or(input, |node| lowered.slot(node));
                let normal = link.normal.map(|normal| NormalSite::new(normal, &lowered));
                let sigma = normal.as_ref().and_then(|normal| normal.sigma);
                forests.push(ForestSite {
                    variable,
                    bart,
                    outputs: bart.outputs_of(forest),
                    rows: graph.size(&declared.dims) / bart.outputs,
                    bins: OnceLock::new(),
                    positions: OnceLock::new(),
                    graph,
                    input,
                    over_predictor: program.plan(vec![predictor], &terms, sigma),
                    normal,
                    linear: link.linear,
                });
            }
        }
        let arguments: Vec<_> =
            lowered.parameters.iter().map(|parameter| parameter.unconstrained).collect();
        let over_parameters = program.plan(arguments.clone(), &terms, None);
        let whole = program.schedule(terms.iter().map(|term| term.slot));
        Self {
            graph,
            program: Arc::new(lowered.program),
            parameters: lowered.parameters,
            terms,
            whole,
            over_parameters,
            forests,
        }
    }

    /// The length of [`Point::parameters`].
    pub fn parameter_count(&self) -> usize {
        self.graph.parameter_count()
    }

    /// The forests, in the order of their variables and then of their outputs.
    pub fn forests(&self) -> &[ForestSite<'g>] {
        &self.forests
    }
}
