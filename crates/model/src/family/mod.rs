//! The families of distributions, a file for each.
//!
//! To add one, write its file, with a `family!` line and its [`Functions`], and put it in the
//! `list!` below. All else follows from its support and the roles of its parameters.

mod distribution;
mod ordered;
mod parameter;
mod tails;
mod terms;
mod transform;
mod zeros;

pub use distribution::Distribution;
pub(crate) use distribution::{Axis, Censoring, Flags};
pub(crate) use parameter::{EffectScale, Range};
pub use parameter::{Link, Parameter, ParameterRole};
pub(crate) use tails::{Member, OfMember};
pub(crate) use terms::add_up;
pub(crate) use transform::constrain;

use crate::expr::Expr;
use crate::special::{Tail, ln_beta_tail, ln_gamma_tail};
use crate::tape::{Binary, Program, Slot, Term, Unary, entry};
use families::*;
use rand::{Rng, RngExt};
use serde::{Deserialize, Serialize};
use std::f64::consts::{LN_2, PI};
use terms::Sum;
use zeros::ExtraZeros;

/// What a family computes from its `N` parameters. `Values` are those of a single draw, in
/// which a parameter with an axis of its own has all the entries along it.
trait Functions<const N: usize, Values = [f64; N]> {
    /// What goes before the name of a variable to say what [`mean`](Self::mean) is of it.
    const MEAN_WORDING: &str = "expected";

    /// Whether [`mean`](Self::mean) is the mean, and not a quantile in its place.
    const HAS_MEAN: bool = true;

    /// Whether a location under it sets outliers aside, rather than having its scale widen for them.
    const HAS_HEAVY_TAILS: bool = false;

    /// Adds the terms of the log density of `x`.
    fn density(sum: &mut Sum<'_>, x: Slot, parameters: [Slot; N]);

    /// A draw, given parameters that are in range.
    fn draw(parameters: Values, rng: &mut impl Rng) -> f64;

    /// The mean, or what stands in for it under another [wording](Self::MEAN_WORDING). For
    /// classes it is the probability of each; with cut points, that of lying below each of them.
    fn mean(parameters: [Expr<'_>; N]) -> Expr<'_>;

    /// The log probability of one side of `x`, which is finite, not below the support, and whole for
    /// counts. Classes and vectors have no sides.
    fn log_tail(_parameters: Values, _x: f64, _tail: Tail) -> f64 {
        f64::NAN
    }

    /// The same on the tape, which is far faster, for a family that has it in closed form. Here `x` is
    /// inside the support.
    fn log_tails(_: &mut Program, _x: Slot, _parameters: [Slot; N], _tail: Tail) -> Option<Slot> {
        None
    }

    /// The mean of the values on one side of `x`, if it [has one](Self::HAS_MEAN). That side has some
    /// probability, but it may be the whole support.
    fn tail_mean(_parameters: Values, _x: f64, _tail: Tail) -> f64 {
        f64::NAN
    }

    /// An unconstrained value in the bulk of the distribution, and a step that stays in it.
    fn typical(_parameters: Values) -> (f64, f64) {
        (0.0, 1.0)
    }
}

/// Declares the type of a family, with its parameters, their roles and its support.
macro_rules! family {
    ($(#[$doc:meta])* $name:ident($($parameter:ident: $role:ident),*) on $support:ident) => {
        $(#[$doc])*
        #[derive(Debug)]
        pub enum $name {}

        impl $name {
            pub(super) const SUPPORT: Range = Range::$support;
            pub(super) const PARAMETERS: &[Parameter] =
                &[$(Parameter { name: stringify!($parameter), role: ParameterRole::$role }),*];

            /// The member of the family with these parameters.
            #[expect(clippy::new_ret_no_self, reason = "the type only names the family")]
            pub fn new<'m>($($parameter: impl Into<Expr<'m>>),*) -> Distribution<'m> {
                Distribution::of(Family::$name, vec![$($parameter.into()),*])
            }
        }
    };
}

/// Declares the files of the families, and the enum that leads to them.
macro_rules! list {
    ($($file:ident::$name:ident,)*) => {
        $(mod $file;)*

        /// A type for each family, whose `new` takes numbers or expressions.
        pub mod families {
            $(pub use super::$file::$name;)*
        }

        /// A family of distributions.
        #[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
        #[serde(rename_all = "snake_case")]
        #[non_exhaustive]
        pub enum Family {
            $(#[doc = concat!("See [`families::", stringify!($name), "`].")] $name,)*
        }

        impl Family {
            /// Every family.
            pub const ALL: &[Self] = &[$(Self::$name),*];

            /// The name of the type that declares it.
            pub fn name(self) -> &'static str {
                match self { $(Self::$name => stringify!($name),)* }
            }

            /// Its parameters, in the order of its constructor.
            pub fn parameters(self) -> &'static [Parameter] {
                match self { $(Self::$name => $name::PARAMETERS,)* }
            }

            /// Whether a fit of its location sets outliers aside, rather than widening for them.
            pub fn has_heavy_tails(self) -> bool {
                match self { $(Self::$name => $name::HAS_HEAVY_TAILS,)* }
            }

            pub(crate) fn support(self) -> Range {
                match self { $(Self::$name => $name::SUPPORT,)* }
            }

            fn density(self, sum: &mut Sum<'_>, x: Slot, parameters: &[Slot]) {
                match self { $(Self::$name => $name::density(sum, x, all(parameters)),)* }
            }

            pub(crate) fn draw(self, parameters: &[f64], rng: &mut impl Rng) -> f64 {
                match self { $(Self::$name => $name::draw(all(parameters), rng),)* }
            }

            /// A draw for each of `out` from its own generator, given a value of each parameter for each or for all.
            pub(crate) fn draw_each<R: Rng>(self, out: &mut [f64], arrays: &[&[f64]], rng: impl Fn(usize) -> R) {
                match self {
                    $(Self::$name => {
                        let arrays: [_; $name::PARAMETERS.len()] = all(arrays);
                        for (i, out) in out.iter_mut().enumerate() {
                            *out = $name::draw(all(&arrays.map(|values| entry(values, i))), &mut rng(i));
                        }
                    })*
                }
            }

            pub(crate) fn mean<'m>(self, parameters: &[Expr<'m>]) -> Expr<'m> {
                match self { $(Self::$name => $name::mean(all(parameters)),)* }
            }

            pub(crate) fn has_mean(self) -> bool {
                match self { $(Self::$name => $name::HAS_MEAN,)* }
            }

            fn log_tail(self, parameters: &[f64], x: f64, tail: Tail) -> f64 {
                match self { $(Self::$name => $name::log_tail(all(parameters), x, tail),)* }
            }

            pub(crate) fn log_tails(self, program: &mut Program, x: Slot, parameters: &[Slot], tail: Tail) -> Option<Slot> {
                match self { $(Self::$name => $name::log_tails(program, x, all(parameters), tail),)* }
            }

            fn tail_mean(self, parameters: &[f64], x: f64, tail: Tail) -> f64 {
                match self { $(Self::$name => $name::tail_mean(all(parameters), x, tail),)* }
            }

            pub(crate) fn mean_wording(self) -> &'static str {
                match self { $(Self::$name => $name::MEAN_WORDING,)* }
            }

            pub(crate) fn typical(self, parameters: &[f64]) -> (f64, f64) {
                match self { $(Self::$name => $name::typical(all(parameters)),)* }
            }
        }
    };
}

list! {
    normal::Normal,
    half_normal::HalfNormal,
    student_t::StudentT,
    cauchy::Cauchy,
    half_cauchy::HalfCauchy,
    laplace::Laplace,
    asymmetric_laplace::AsymmetricLaplace,
    exponential::Exponential,
    gamma::Gamma,
    log_normal::LogNormal,
    beta::Beta,
    uniform::Uniform,
    poisson::Poisson,
    negative_binomial::NegativeBinomial,
    zero_inflated_poisson::ZeroInflatedPoisson,
    zero_inflated_negative_binomial::ZeroInflatedNegativeBinomial,
    bernoulli::Bernoulli,
    binomial::Binomial,
    categorical::Categorical,
    ordered_logistic::OrderedLogistic,
    ordered_probit::OrderedProbit,
    ordered_cloglog::OrderedCloglog,
    weibull::Weibull,
    beta_proportion::BetaProportion,
    beta_binomial::BetaBinomial,
    hurdle_poisson::HurdlePoisson,
    hurdle_negative_binomial::HurdleNegativeBinomial,
    hurdle_gamma::HurdleGamma,
    mv_normal::MvNormal,
}

/// The parameters in the form that a family takes them.
fn all<'p, T, All: TryFrom<&'p [T]>>(parameters: &'p [T]) -> All {
    All::try_from(parameters).ok().expect("a law has all the parameters of its family")
}

impl Family {
    /// Whether its values are whole numbers, so that it gives them a probability and not a density.
    pub fn is_discrete(self) -> bool {
        matches!(self.support(), Range::Count | Range::ZeroOrOne)
    }

    /// Whether its values are classes, so that its mean has a first axis of them.
    pub fn has_classes(self) -> bool {
        self.has(ParameterRole::ClassWeights) || self.has(ParameterRole::CutPoints)
    }

    /// Whether a draw is a vector, along the last axis of the variable.
    pub fn is_multivariate(self) -> bool {
        self.has(ParameterRole::CholeskyFactor)
    }

    /// Whether it has a density everywhere, as a free variable must.
    pub(crate) fn is_continuous(self) -> bool {
        !self.is_discrete() && self != Self::HurdleGamma
    }

    /// Whether one of its parameters has this role.
    pub fn has(self, role: ParameterRole) -> bool {
        self.parameters().iter().any(|parameter| parameter.role == role)
    }

    /// Of something for each parameter, the first whose parameter has this role.
    pub(crate) fn pick<T: Copy>(self, role: ParameterRole, parameters: &[T]) -> Option<T> {
        let position = self.parameters().iter().position(|parameter| parameter.role == role)?;
        Some(parameters[position])
    }

    /// The lower and the upper bound, if both are parameters.
    pub(crate) fn bounds<T: Copy>(self, parameters: &[T]) -> Option<[T; 2]> {
        let bound = |role| self.pick(role, parameters);
        Some([bound(ParameterRole::LowerBound)?, bound(ParameterRole::UpperBound)?])
    }
}

/// The terms of the log density of `x`, given the parameters in the family's order.
pub(crate) fn log_density(
    program: &mut Program,
    family: Family,
    x: Slot,
    parameters: &[Slot],
) -> Vec<Term> {
    let mut sum = Sum { program, terms: Vec::new() };
    family.density(&mut sum, x, parameters);
    sum.terms
}
