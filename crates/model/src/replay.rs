//! The values of named variables at a draw, on the fitted rows or on others.

use crate::bart::{Features, Forest, Scratch};
use crate::draw::Draw;
use crate::error::{Error, Result};
use crate::family::families::MvNormal;
use crate::family::{Family, ParameterRole};
use crate::graph::{Change, Definition, Dim, Graph, Observations, Role, Variable};
use crate::lower::{Lowered, Parameter};
use crate::noise::Noise;
use crate::quantity::Quantity;
use crate::tape::{Machine, Slot, entry};
use rand::SeedableRng;
use rand_xoshiro::Xoshiro256PlusPlus;
use std::borrow::Cow;
use std::collections::HashMap;
use std::sync::Arc;

#[derive(Debug)]
enum Output {
    Slot(Slot),
    Simulated(Simulation),
}

/// How to draw an observed variable.
#[derive(Debug)]
struct Simulation {
    variable: usize,
    parameters: Vec<Slot>,
    /// The span of each entry, if there is truncation or `known`.
    bounds: Vec<[f64; 2]>,
    /// What the draws must agree with.
    known: Option<Observations>,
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

/// Derives a seed from another and some bytes (FNV-1a, after a multiplicative scramble).
fn mix(seed: u64, bytes: &[u8]) -> u64 {
    let start = (seed ^ seed >> 32).wrapping_mul(0x9e37_79b9_7f4a_7c15) ^ 0xcbf2_9ce4_8422_2325;
    bytes.iter().fold(start, |hash, &byte| (hash ^ u64::from(byte)).wrapping_mul(0x100_0000_01b3))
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
                    self.complete(parameter, known, mix(seed, variable.name.as_bytes()))?;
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

    /// Draws an observed variable, each entry from a generator of its own.
    fn simulate(&mut self, quantity: usize, simulation: &Simulation, seed: u64) -> Result<()> {
        let Simulation { variable, parameters, bounds, known } = simulation;
        let variable = &self.graph.variables[*variable];
        let (dims, size) = (self.graph.dims_of(variable), self.graph.size(&variable.dims));
        let (seed, mut at) = (mix(seed, variable.name.as_bytes()), Vec::new());
        let mut drawn = std::mem::take(&mut self.simulated[quantity]);
        drawn.resize(size, 0.0);
        if let ([rows], [], None) = (&dims[..], &bounds[..], known)
            && let Some((family, arrays)) = plain_parameters(&self.machine, variable, parameters)
        {
            family.draw_each(&mut drawn, &arrays, |i| self.noise_in_row(rows, i, seed));
            self.simulated[quantity] = drawn;
            return Ok(());
        }
        for i in 0..size {
            let rng = &mut match dims[..] {
                [rows] => self.noise_in_row(rows, i, seed),
                _ => Noise::new(self.locate(&dims, i, seed).1),
            };
            let family =
                parameters_at(&self.machine, variable, parameters, (&drawn[..i], size), &mut at)?;
            drawn[i] =
                match (bounds.get(i), known.as_ref().map(|known| (known.values[i], known.span(i))))
                {
                    (None, _) => family.draw(&at, rng),
                    (Some(&bounds), None) => family.at(&at).draw(bounds, rng),
                    (_, Some((exact, None))) => exact,
                    (Some([least, most]), Some((_, Some([lower, upper])))) => {
                        family.at(&at).draw([lower.max(*least), upper.min(*most)], rng)
                    }
                };
        }
        self.simulated[quantity] = drawn;
        Ok(())
    }

    #[inline]
    fn noise_in_row(&self, rows: &Dim, row: usize, seed: u64) -> Noise {
        Noise::new(seed.wrapping_add(self.position_in_whole(rows, row)))
    }

    /// Where a position on an axis was before the rows were selected or cut into chunks.
    #[inline]
    fn position_in_whole(&self, dim: &Dim, position: usize) -> u64 {
        let among_rows = dim.change.as_ref().filter(|_| dim.rows);
        let source = |change: &Change| {
            change.sources.get(position).copied().unwrap_or(self.first_row + position)
        };
        among_rows.map_or(position, source) as u64
    }

    /// Copies the entries of a free variable that are `known`, and draws the others.
    fn complete(&mut self, parameter: &Parameter, known: Option<&[f64]>, seed: u64) -> Result<()> {
        let variable = &self.graph.variables[parameter.variable];
        let (dims, size) = (self.graph.dims_of(variable), self.graph.size(&variable.dims));
        let mut at = Vec::new();
        self.machine.value_mut(parameter.unconstrained).fill(0.0);
        for i in 0..size {
            let (source, seed) = self.locate(&dims, i, seed);
            let value = match known.zip(source) {
                Some((known, source)) => known[source],
                None => {
                    let family = parameters_at(
                        &self.machine,
                        variable,
                        &parameter.prior,
                        (&self.machine.value(parameter.unconstrained)[..i], size),
                        &mut at,
                    )?;
                    family.unconstrain(family.draw(&at, &mut Noise::new(seed)), &at)
                }
            };
            self.machine.value_mut(parameter.unconstrained)[i] = value;
        }
        Ok(())
    }

    /// The position of entry `index` in the fitted variable, if it has one, and a seed that depends on its labels.
    fn locate(&self, dims: &[&Dim], mut index: usize, mut seed: u64) -> (Option<usize>, u64) {
        let (mut source, mut stride) = (Some(0), 1);
        for dim in dims.iter().rev() {
            let position = index % dim.len;
            let fitted = dim
                .change
                .as_ref()
                .map_or(Some(position), |change| change.sources.get(position).copied());
            source = source.zip(fitted).map(|(source, fitted)| source + fitted * stride);
            seed = match dim.labels() {
                Some(labels) => mix(seed, labels[position].as_bytes()),
                None => mix(seed, &self.position_in_whole(dim, position).to_le_bytes()),
            };
            (index, stride) = (index / dim.len, stride * dim.fitted_len());
        }
        (source, seed)
    }
}

/// The family of a variable and the values of its parameters, if each entry has one of each, and
/// all are in range.
fn plain_parameters<'m>(
    machine: &'m Machine,
    variable: &Variable,
    slots: &[Slot],
) -> Option<(Family, Vec<&'m [f64]>)> {
    let family = variable.family().filter(|of| !of.has_classes() && !of.is_multivariate())?;
    let arrays = Vec::from_iter(slots.iter().map(|&slot| machine.value(slot)));
    let mut ranges =
        family.parameters().iter().map(|parameter| parameter.role.range()).zip(&arrays);
    ranges.all(|(range, values)| range.nearly_contains_all(values)).then_some((family, arrays))
}

/// Gathers into `out` the parameters of the entry that follows the `earlier` ones among `size`, if a
/// draw can be made with them.
fn parameters_at(
    machine: &Machine,
    variable: &Variable,
    slots: &[Slot],
    (earlier, size): (&[f64], usize),
    out: &mut Vec<f64>,
) -> Result<Family> {
    let family = variable.family().expect("only variables with a distribution are drawn");
    let i = earlier.len();
    out.clear();
    for (parameter, &slot) in family.parameters().iter().zip(slots) {
        let (values, first, range) = (machine.value(slot), out.len(), parameter.role.range());
        match parameter.role {
            ParameterRole::ClassWeights => out.extend(values[i..].iter().step_by(size)),
            ParameterRole::CutPoints => out.extend(values),
            ParameterRole::CholeskyFactor => {
                let (mu, vector) = (machine.value(slots[0]), i - i % values.len().isqrt()..i);
                let [shift, sd] =
                    MvNormal::given(values, vector.map(|j| earlier[j] - entry(mu, j)));
                out[0] += shift;
                out.push(sd);
            }
            _ => out.push(entry(values, i)),
        }
        parameter.check_order(&variable.name, &out[first..])?;
        if let Some(value) = out[first..].iter().find(|&&value| !range.nearly_contains(value)) {
            let row = if size > 1 { format!(" in row {}", i + 1) } else { String::new() };
            return Err(Error::setting(
                &variable.name,
                parameter.name,
                format!("{value}{row} in some draw"),
                range.wording(),
            ));
        }
    }
    Ok(family)
}
