//! A named variable's draws, as a summary or a verdict takes them.

use ndarray::{ArrayView2, ArrayView3, Axis};

use crate::Error;

/// The draws of one variable, and how to report on its elements.
#[derive(Clone, Debug)]
pub struct Variable<'a> {
    pub(crate) name: String,
    pub(crate) draws: ArrayView3<'a, f64>,
    pub(crate) elements: Elements,
}

#[derive(Clone, Debug)]
pub(crate) enum Elements {
    Scalar,
    Labelled(Vec<String>),
    Rows,
}

impl<'a> Variable<'a> {
    /// A scalar, from chain × draw values.
    pub fn scalar(name: impl Into<String>, draws: ArrayView2<'a, f64>) -> Self {
        Self { name: name.into(), draws: draws.insert_axis(Axis(2)), elements: Elements::Scalar }
    }

    /// An array whose elements are each reported, as `name[label]`, from chain × draw × element values.
    pub fn labelled(
        name: impl Into<String>,
        labels: impl IntoIterator<Item = impl Into<String>>,
        draws: ArrayView3<'a, f64>,
    ) -> Result<Self, Error> {
        let name = name.into();
        let labels: Vec<String> = labels.into_iter().map(Into::into).collect();
        let elements = draws.len_of(Axis(2));
        if labels.len() != elements {
            return Err(Error::LabelCount { name, elements, labels: labels.len() });
        }
        Ok(Self { name, draws, elements: Elements::Labelled(labels) })
    }

    /// A variable with a value for each row of the data, reported as a whole, from chain × draw × row values.
    pub fn per_row(name: impl Into<String>, draws: ArrayView3<'a, f64>) -> Self {
        Self { name: name.into(), draws, elements: Elements::Rows }
    }

    pub(crate) fn element_name(&self, element: usize) -> String {
        match &self.elements {
            Elements::Labelled(labels) => format!("{}[{}]", self.name, labels[element]),
            Elements::Scalar | Elements::Rows => self.name.clone(),
        }
    }
}
