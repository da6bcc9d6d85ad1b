//! PSIS-LOO of a fit, a chunk of rows at a time, and the comparison of fits.

use crate::fit::flat;
use crate::{Fit, Result};
use arboleda_diagnostics::{Comparison, Error, Loo};
use arboleda_model::{Dim, Family, Graph, Quantity, Role};
use ndarray::{ArrayViewD, AxisDescription, Slice};
use std::ops::Range;

impl Fit {
    /// How well the fit would predict each observation had it been left out. The values of several
    /// observed variables follow each other, in the order of their declaration.
    ///
    /// Memory does not grow with rows times draws. It is an error for draws from the prior.
    pub fn loo(&self) -> Result<Loo> {
        let observed = self.graph().variables().iter().filter(|v| v.role() == Role::Observed);
        if self.is_prior() || observed.clone().next().is_none() {
            return Err(Error::NoPosterior.into());
        }
        self.install(|| {
            let mut loo = Loo::new(self.relative_efficiency()?)?;
            for variable in observed {
                let weights = self.graph().weights(variable);
                self.fitted().for_each_chunk(
                    &[Quantity::LogDensity(variable.name())],
                    |chunk| {
                        let (densities, dims) =
                            (flat(&chunk.values[0]), self.graph().dims_of(variable));
                        loo.add_weighted(
                            densities,
                            &weights_of(weights.as_deref(), &dims, &chunk.rows, densities.dim().2),
                        )?;
                        Ok(())
                    },
                )?;
            }
            Ok(loo)
        })
    }

    /// Ranks two or more named fits by [`loo`](Self::loo). They must be of the same observations,
    /// in the same order and with the same weights and censoring, and a discrete family cannot stand beside a continuous one: a density
    /// changes with the unit of measurement, and a probability does not.
    pub fn compare<'f>(
        fits: impl IntoIterator<Item = (impl Into<String>, &'f Self)>,
    ) -> Result<Comparison> {
        let fits: Vec<(String, &Self)> =
            fits.into_iter().map(|(name, fit)| (name.into(), fit)).collect();
        for [(first, a), (second, b)] in fits.array_windows() {
            let (a, b) =
                (observations(a.graph())?.into_iter(), observations(b.graph())?.into_iter());
            let mut names = [first.clone(), second.clone()];
            let counts = [a.len(), b.len()];
            if counts[0] != counts[1] {
                return Err(Error::DifferentObservations { names, counts }.into());
            }
            if let Some(index) = a.clone().zip(b.clone()).position(|((a, _), (b, _))| a != b) {
                return Err(Error::DifferentValues { names, index }.into());
            }
            let mut families = a.zip(b).map(|((_, a), (_, b))| [a, b]);
            if let Some(mut families) = families.find(|[a, b]| a.is_discrete() != b.is_discrete()) {
                if families[1].is_discrete() {
                    names.reverse();
                    families.reverse();
                }
                return Err(
                    Error::MassAndDensity { names, families: families.map(Family::name) }.into()
                );
            }
        }
        let loos: Vec<Loo> = fits.iter().map(|(_, fit)| fit.loo()).collect::<Result<_>>()?;
        Ok(Comparison::new(fits.into_iter().map(|(name, _)| name).zip(&loos))?)
    }
}

/// The weights of the `entries` in a chunk with some `rows`, of a variable with the axes `dims`.
fn weights_of(all: Option<&[f64]>, dims: &[&Dim], rows: &Range<usize>, entries: usize) -> Vec<f64> {
    let Some(all) = all else { return vec![1.0; entries] };
    let shape = Vec::from_iter(dims.iter().map(|dim| dim.size()));
    let all = ArrayViewD::from_shape(shape, all).expect("each entry has a weight");
    let axis = dims.iter().position(|dim| dim.is_rows());
    let own = |of: AxisDescription| {
        if Some(of.axis.index()) == axis { Slice::from(rows.clone()) } else { Slice::from(..) }
    };
    all.slice_each_axis(own).iter().copied().collect()
}

/// An observed value, with its span if it is censored and its weight. A class is known by its label,
/// which does not depend on the order of the levels.
#[derive(Clone, PartialEq)]
enum Observation<'g> {
    Number(f64, Option<[f64; 2]>, f64),
    Class(&'g str, f64),
}

/// Each observed value, with the family that scores it.
fn observations(graph: &Graph) -> Result<Vec<(Observation<'_>, Family)>> {
    let mut all = Vec::new();
    for input in graph.inputs().iter().filter(|input| input.is_observed()) {
        let variable = graph.variable(input.name())?;
        let (known, family) =
            (graph.observations(variable)?, variable.family().expect("it is observed"));
        let classes = graph.levels(input).and_then(Dim::labels).filter(|_| family.has_classes());
        all.extend(known.values.iter().enumerate().map(|(at, &value)| match classes {
            Some(classes) => {
                (Observation::Class(&classes[value as usize], known.weight(at)), family)
            }
            None => (Observation::Number(value, known.span(at), known.weight(at)), family),
        }));
    }
    Ok(all)
}
