//! The values of named variables at a draw, on the fitted rows or on others.

mod noise;
mod simulation;

use crate::bart::{Features, Forest, Scratch};
use crate::draw::Draw;
use crate::error::{Error, Result};
use crate::graph::{Definition, Graph, Role};
use crate::lower::{Lowered, Parameter};
use crate::quantity::Quantity;
use crate::tape::{Machine, Slot};
use rand::SeedableRng;
use rand_xoshiro::Xoshiro256PlusPlus;
use simulation::Simulation;
use std::borrow::Cow;
use std::collections::HashMap;
use std::sync::Arc;

#[derive(Debug)]
enum Output {
    Slot(Slot),
    Simulated(Simulation),
}

#[derive(Debug)]
struct Compiled {
    /// Each with the instructions that compute its prior.
    parameters: Vec<(Parameter, Vec<Slot>)>,
    /// Each forest's input and predictors, unless nothing needs it.
    forests: Vec<Option<(Slot, Features)>>,
    schedule: Vec<Slot>,
    outputs: Vec<Output>,
}

/// Computes chosen quantities draw by draw. Clones share the compiled model: make one per thread.
///
/// Entries of free variables that the draw lacks, such as the effect of an unseen group, are drawn
/// from their distribution.
#[derive(Clone, Debug)]
pub struct Replay<'g> {
    graph: &'g Graph,
    compiled: Arc<Compiled>,
    machine: Machine,
    scratch: Scratch,
    simulated: Vec<Vec<f64>>,
    first_row: usize,
}

impl<'g> Replay<'g> {
    /// Compiles `graph` for these quantities.
    pub fn new(graph: &'g Graph, quantities: &[Quantity<'_>]) -> Result<Self> {
        let (mut with_means, mut means) = (Cow::Borrowed(graph), HashMap::new());
        for &quantity in quantities {
            if let Quantity::Mean(name) = quantity {
                let mean = with_means.to_mut().add_mean(name)?;
                with_means.to_mut().expose(mean);
                means.insert(name, mean);
            }
        }
        let mut lowered = Lowered::whole(&with_means);
        let mut outputs = Vec::new();
        for quantity in quantities {
            let id = graph.position(quantity.variable())?;
            let variable = &graph.variables[id];
            outputs.push(match (quantity, &variable.definition) {
                (
                    Quantity::LogDensity(_) | Quantity::LogLikelihood(_),
                    Definition::Bart(_) | Definition::Deterministic(_),
                ) if graph.rescaling(variable).is_none() => {
                    return Err(Error::Kind {
                        variable: variable.name.clone(),
                        found: "a function",
                        expected: "draws from a distribution",
                    });
                }
                (Quantity::LogDensity(_) | Quantity::LogLikelihood(_), _) => {
                    graph.check_observed(variable)?;
                    let is_weighted = matches!(quantity, Quantity::LogLikelihood(_));
                    Output::Slot(
                        lowered.by_draw(id, graph.weights(variable).filter(|_| is_weighted)),
                    )
                }
                (Quantity::Mean(name), _) => Output::Slot(match graph.classes_of(variable) {
                    Some(_) => lowered.by_class(means[name], &variable.dims),
                    None => lowered.filling(means[name], &variable.dims),
                }),
                (Quantity::Value(_) | Quantity::Completed(_), Definition::Observed(law, _)) => {
                    let is_completed = matches!(quantity, Quantity::Completed(_));
                    let has_bounds = is_completed || law.is_truncated();
                    Output::Simulated(Simulation {
                        variable: id,
                        parameters: lowered.parameters_of(law, &variable.dims),
                        bounds: if has_bounds {
                            graph.truncation(law, variable)
                        } else {
                            Vec::new()
                        },
                        known: is_completed.then(|| graph.observations(variable)).transpose()?,
                    })
                }
                (Quantity::Completed(name), _) => return Err(Error::not_observed(name)),
                (Quantity::Value(_), _) => Output::Slot(lowered.value(id)),
            });
        }
        let program = lowered.program;
        let roots = outputs.iter().flat_map(|output| match output {
            Output::Slot(slot) => std::slice::from_ref(slot),
            Output::Simulated(simulation) => &simulation.parameters,
        });
        let schedule = program.schedule(roots.clone().copied());
        let needed = program.needed_for(
            roots.chain(lowered.parameters.iter().flat_map(|parameter| &parameter.prior)).copied(),
        );
        let forests = graph.forests().zip(lowered.forests);
        let forests = forests
            .map(|((bart, _), slot)| needed[slot].then(|| (slot, Features::new(graph, bart))))
            .collect();
        let with_schedule = |parameter: Parameter| {
            let schedule = program.schedule(parameter.prior.iter().copied());
            (parameter, schedule)
        };
        let parameters = lowered.parameters.into_iter().map(with_schedule).collect();
        Ok(Self {
            graph,
            simulated: vec![Vec::new(); outputs.len()],
            compiled: Arc::new(Compiled { parameters, forests, schedule, outputs }),
            machine: Machine::new(Arc::new(program)),
            scratch: Scratch::default(),
            first_row: 0,
        })
    }

    /// Says that new rows are a chunk of a longer table that starts at `row`. From one seed, a row
    /// then gets the same noise, and an unseen group the same effect, however the table is cut.
    #[must_use]
    pub fn starting_at_row(mut self, row: usize) -> Self {
        self.first_row = row;
        self
    }

    /// Computes the quantities at `draw`, which must be of this model. Give each draw its own `seed`.
    pub fn run(&mut self, draw: &Draw, seed: u64) -> Result<()> {
        self.evaluate_forests(&draw.forests);
        self.finish(Some(&draw.parameters), seed)
    }

    /// Like [`run`](Self::run), but `forest(i, out)` supplies the values of forest `i` (center
    /// included, output by output) where they are needed.
    pub fn run_with(
        &mut self,
        draw: &Draw,
        seed: u64,
        mut forest: impl FnMut(usize, &mut [f64]),
    ) -> Result<()> {
        for (index, needed) in self.compiled.forests.iter().enumerate() {
            if let Some((slot, _)) = needed {
                forest(index, self.machine.value_mut(*slot));
            }
        }
        self.finish(Some(&draw.parameters), seed)
    }

    /// Draws all variables from the prior, trees included, and computes the quantities there.
    pub fn run_prior(&mut self, seed: u64) -> Result<Draw> {
        if let Some(term) = self.graph.variables.iter().find(|v| v.role() == Role::Potential) {
            let reason = format!("direct draws would ignore the potential `{}`", term.name);
            return Err(Error::Unsupported { task: "drawing from the prior", reason });
        }
        let mut rng = Xoshiro256PlusPlus::seed_from_u64(seed);
        let forests: Vec<_> = self
            .graph
            .forests()
            .map(|(bart, forest)| Forest::from_prior(bart, forest, &mut rng))
            .collect();
        self.evaluate_forests(&forests);
        self.finish(None, seed)?;
        let parameters = self
            .compiled
            .parameters
            .iter()
            .flat_map(|(parameter, _)| self.machine.value(parameter.unconstrained));
        Ok(Draw { parameters: parameters.copied().collect(), forests })
    }

    /// The row-major values of the quantity at this position, at the last draw that was run.
    pub fn values(&self, quantity: usize) -> &[f64] {
        match self.compiled.outputs[quantity] {
            Output::Slot(slot) => self.machine.value(slot),
            Output::Simulated(..) => &self.simulated[quantity],
        }
    }

    fn evaluate_forests(&mut self, forests: &[Forest]) {
        for (((bart, index), needed), forest) in
            self.graph.forests().zip(&self.compiled.forests).zip(forests)
        {
            if let Some((slot, features)) = needed {
                forest.evaluate(
                    features,
                    &bart.center[bart.outputs_of(index)],
                    &mut self.scratch,
                    self.machine.value_mut(*slot),
                );
            }
        }
    }

    fn finish(&mut self, mut stored: Option<&[f64]>, seed: u64) -> Result<()> {
        let (graph, compiled) = (self.graph, Arc::clone(&self.compiled));
        for (parameter, schedule) in &compiled.parameters {
            let variable = &graph.variables[parameter.variable];
            let known = stored
                .as_mut()
                .and_then(|stored| stored.split_off(..graph.fitted_size(&variable.dims)));
            match known {
                Some(known) if variable.dims.iter().all(|&dim| !graph.dims[dim].is_changed()) => {
                    self.machine.set(&[parameter.unconstrained], known);
                }
                _ => {
                    self.machine.run(schedule);
                    self.complete(parameter, known, seed)?;
                }
            }
        }
        self.machine.run(&compiled.schedule);
        for (quantity, output) in compiled.outputs.iter().enumerate() {
            if let Output::Simulated(simulation) = output {
                self.simulate(quantity, simulation, seed)?;
            }
        }
        Ok(())
    }
}
