//! PSIS-LOO of a fit, a chunk of rows at a time, and the comparison of fits.

use crate::fit::size_of;
use crate::{Fit, Result};
use arboleda_diagnostics::{Comparison, Error, Loo, relative_efficiency};
use arboleda_model::{Dim, Family, Graph, Quantity, Role};
use ndarray::{Array3, ArrayD};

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
                for chunk in self.fitted().chunks(&[Quantity::LogDensity(variable.name())])? {
                    loo.add(flat(chunk?.values.remove(0)).view())?;
                }
            }
            Ok(loo)
        })
    }

    /// Ranks two or more named fits by [`loo`](Self::loo). They must be of the same observations,
    /// in the same order, and a discrete family cannot stand beside a continuous one: a density
    /// changes with the unit of measurement, and a probability does not.
    pub fn compare<'f>(
        fits: impl IntoIterator<Item = (impl Into<String>, &'f Self)>,
    ) -> Result<Comparison> {
        let fits: Vec<(String, &Self)> =
            fits.into_iter().map(|(name, fit)| (name.into(), fit)).collect();
        for [(first, a), (second, b)] in fits.array_windows() {
            let (a, b) = (observations(a.graph()), observations(b.graph()));
            let mut names = [first.clone(), second.clone()];
            let counts = [a.clone().count(), b.clone().count()];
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

    /// The mean over every value of the posterior, as in ArviZ. The first chunk of a variable's
    /// rows stands for the rest.
    fn relative_efficiency(&self) -> Result<f64> {
        let (graph, mut sum, mut values) = (self.graph(), 0.0, 0.0);
        let variables = graph.variables().iter();
        for variable in variables.filter(|v| v.role() != Role::Observed && v.is_reported()) {
            for chunk in self.fitted().chunks(&[Quantity::Value(variable.name())])?.take(1) {
                let size = size_of(graph, variable) as f64;
                sum += size * relative_efficiency([flat(chunk?.values.remove(0)).view()]);
                values += size;
            }
        }
        Ok(if values > 0.0 { sum / values } else { 1.0 })
    }
}

/// Chain × draw × element.
fn flat(draws: ArrayD<f64>) -> Array3<f64> {
    let shape = draws.shape();
    let shape = (shape[0], shape[1], shape[2..].iter().product());
    draws.into_shape_with_order(shape).expect("only axes are joined")
}

/// An observed value. A class is known by its label, which does not depend on the order of the levels.
#[derive(PartialEq)]
enum Observation<'g> {
    Number(f64),
    Class(&'g str),
}

/// Each observed value, with the family that scores it.
fn observations(graph: &Graph) -> impl Iterator<Item = (Observation<'_>, Family)> + Clone {
    let observed = graph.inputs().iter().filter(|input| input.is_observed());
    let with_family =
        observed.filter_map(|input| Some((input, graph.variable(input.name()).ok()?.family()?)));
    with_family.flat_map(|(input, family)| {
        let classes = graph.levels(input).and_then(Dim::labels);
        input.values().iter().map(move |&value| match classes {
            Some(classes) => (Observation::Class(&classes[value as usize]), family),
            None => (Observation::Number(value), family),
        })
    })
}
