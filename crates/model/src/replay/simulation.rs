//! What is random given a draw: observations, and the entries of free variables that it lacks.

use super::Replay;
use super::noise::Noise;
use crate::error::{Error, Result};
use crate::family::families::MvNormal;
use crate::family::{Family, ParameterRole};
use crate::graph::{Change, Dim, Observations, Variable};
use crate::lower::Parameter;
use crate::tape::{Machine, Slot, entry};

/// How to draw an observed variable.
#[derive(Debug)]
pub(super) struct Simulation {
    pub variable: usize,
    pub parameters: Vec<Slot>,
    /// The span of each entry, if there is truncation or `known`.
    pub bounds: Vec<[f64; 2]>,
    /// What the draws must agree with.
    pub known: Option<Observations>,
}

/// Derives a seed from another and some bytes (FNV-1a, after a multiplicative scramble).
fn mix(seed: u64, bytes: &[u8]) -> u64 {
    let start = (seed ^ seed >> 32).wrapping_mul(0x9e37_79b9_7f4a_7c15) ^ 0xcbf2_9ce4_8422_2325;
    bytes.iter().fold(start, |hash, &byte| (hash ^ u64::from(byte)).wrapping_mul(0x100_0000_01b3))
}

impl Replay<'_> {
    /// Draws an observed variable, each entry from a generator of its own.
    pub(super) fn simulate(
        &mut self,
        quantity: usize,
        simulation: &Simulation,
        seed: u64,
    ) -> Result<()> {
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
    pub(super) fn complete(
        &mut self,
        parameter: &Parameter,
        known: Option<&[f64]>,
        seed: u64,
    ) -> Result<()> {
        let variable = &self.graph.variables[parameter.variable];
        let (dims, size) = (self.graph.dims_of(variable), self.graph.size(&variable.dims));
        let (seed, mut at) = (mix(seed, variable.name.as_bytes()), Vec::new());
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
