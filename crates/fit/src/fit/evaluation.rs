//! Computes quantities at many draws, in parallel.

use super::Chains;
use crate::Result;
use arboleda_model::{Graph, Quantity, Replay, Variable};
use rayon::prelude::*;
use std::ops::Range;

/// A range of draws is cut into about this many tasks for each thread.
const TASKS_PER_THREAD: usize = 4;

/// The number of values in one draw of a variable.
pub(crate) fn size_of(graph: &Graph, variable: &Variable) -> usize {
    graph.dims_of(variable).iter().map(|dim| dim.size()).product()
}

/// The same for a quantity.
pub(super) fn entries_of(graph: &Graph, quantity: Quantity<'_>) -> Result<usize> {
    Ok(quantity.dims(graph)?.iter().map(|dim| dim.size()).product())
}

/// The values of a graph's BART variables in every draw, kept to save walking the trees again.
pub(crate) struct ForestValues {
    /// For each variable, its name and its draws.
    variables: Vec<(String, Vec<f64>)>,
    /// For each forest, its variable and its position among the forests of that variable.
    forests: Vec<(usize, usize)>,
    draws: usize,
}

impl ForestValues {
    pub fn new(graph: &Graph, chains: &Chains) -> Result<Self> {
        let (mut names, mut forests) = (Vec::new(), Vec::new());
        for variable in graph.variables() {
            if let Some(bart) = variable.bart() {
                forests.extend((0..bart.forests()).map(|forest| (names.len(), forest)));
                names.push(variable.name());
            }
        }
        let quantities: Vec<_> = names.iter().map(|name| Quantity::Value(name)).collect();
        let values = Evaluation::new(graph, chains, &quantities)?.all()?;
        let variables = names.into_iter().map(String::from).zip(values).collect();
        Ok(Self { variables, forests, draws: chains.draws.len() })
    }

    pub fn get(&self, name: &str) -> Option<&[f64]> {
        let (_, values) = self.variables.iter().find(|(known, _)| known == name)?;
        Some(values)
    }

    fn copy(&self, draw: usize, forest: usize, out: &mut [f64]) {
        let (variable, position) = self.forests[forest];
        let (_, values) = &self.variables[variable];
        let start = draw * (values.len() / self.draws) + position * out.len();
        out.copy_from_slice(&values[start..][..out.len()]);
    }
}

/// What is kept of a quantity in each draw.
enum Entries {
    All(usize),
    At(Vec<usize>),
}

impl Entries {
    fn len(&self) -> usize {
        match self {
            Self::All(len) => *len,
            Self::At(positions) => positions.len(),
        }
    }

    fn copy(&self, values: &[f64], out: &mut [f64]) {
        match self {
            Self::All(_) => out.copy_from_slice(values),
            Self::At(positions) => {
                out.iter_mut().zip(positions).for_each(|(out, &i)| *out = values[i])
            }
        }
    }
}

pub(crate) struct Evaluation<'a> {
    replay: Replay<'a>,
    chains: &'a Chains,
    entries: Vec<Entries>,
    forests: Option<&'a ForestValues>,
}

impl<'a> Evaluation<'a> {
    pub fn new(graph: &'a Graph, chains: &'a Chains, quantities: &[Quantity<'_>]) -> Result<Self> {
        let entries =
            quantities.iter().map(|&quantity| entries_of(graph, quantity).map(Entries::All));
        let entries = entries.collect::<Result<_>>()?;
        Ok(Self { replay: Replay::new(graph, quantities)?, chains, entries, forests: None })
    }

    /// See [`Replay::starting_at_row`].
    pub fn starting_at_row(self, row: usize) -> Self {
        Self { replay: self.replay.starting_at_row(row), ..self }
    }

    /// Takes the values of the forests from `forests`, which must be of the same graph and chains.
    pub fn reusing(self, forests: Option<&'a ForestValues>) -> Self {
        Self { forests, ..self }
    }

    /// Keeps only these entries of one quantity.
    pub fn pick(&mut self, quantity: usize, positions: Vec<usize>) {
        self.entries[quantity] = Entries::At(positions);
    }

    /// The number of values in one draw of all quantities.
    pub fn width(&self) -> usize {
        self.entries.iter().map(Entries::len).sum()
    }

    pub fn all(&self) -> Result<Vec<Vec<f64>>> {
        self.at(0..self.chains.draws.len())
    }

    /// The values of each quantity, draw after draw.
    pub fn at(&self, draws: Range<usize>) -> Result<Vec<Vec<f64>>> {
        self.refill(draws, Vec::new())
    }

    /// The same in the memory of some `spare` values, which is far quicker than fresh memory.
    pub fn refill(&self, draws: Range<usize>, spare: Vec<Vec<f64>>) -> Result<Vec<Vec<f64>>> {
        let mut spare = spare.into_iter();
        let mut room = |len: usize| match spare.next().filter(|values| values.len() >= len) {
            Some(mut values) => {
                values.truncate(len);
                values
            }
            None => vec![0.0; len],
        };
        let mut values =
            Vec::from_iter(self.entries.iter().map(|entries| room(entries.len() * draws.len())));
        if values.is_empty() || draws.is_empty() {
            return Ok(values);
        }
        let results: Vec<_> = self.chains.install(|| {
            let step = draws.len().div_ceil(TASKS_PER_THREAD * rayon::current_num_threads());
            let mut tasks: Vec<_> = draws
                .clone()
                .step_by(step)
                .map(|first| (first..draws.end.min(first + step), Vec::new()))
                .collect();
            for (values, entries) in values.iter_mut().zip(&self.entries) {
                for ((_, outputs), part) in
                    tasks.iter_mut().zip(values.chunks_mut(step * entries.len()))
                {
                    outputs.push(part);
                }
            }
            tasks.into_par_iter().map(|(draws, outputs)| self.fill(draws, outputs)).collect()
        });
        // The error of the first draw that has one, whatever the number of threads.
        results.into_iter().collect::<Result<()>>()?;
        Ok(values)
    }

    fn fill(&self, draws: Range<usize>, mut outputs: Vec<&mut [f64]>) -> Result<()> {
        let mut replay = self.replay.clone();
        for (offset, index) in draws.enumerate() {
            let (draw, seed) = (&self.chains.draws[index], self.chains.seed_of(index));
            match self.forests {
                Some(known) => {
                    replay.run_with(draw, seed, |forest, out| known.copy(index, forest, out))?
                }
                None => replay.run(draw, seed)?,
            }
            for (quantity, (output, entries)) in outputs.iter_mut().zip(&self.entries).enumerate() {
                entries.copy(
                    replay.values(quantity),
                    &mut output[offset * entries.len()..][..entries.len()],
                );
            }
        }
        Ok(())
    }
}
