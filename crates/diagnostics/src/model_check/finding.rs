//! The things that a check of the model can find, and what to change for each, in words.

use std::fmt;

use arboleda_model::{Family, rounded};

use crate::text::printable;

/// One way in which a model does not suit its data. It prints as a sentence.
#[derive(Clone, Debug, PartialEq)]
#[non_exhaustive]
pub enum Finding {
    /// The fit predicts too few zeros, or too many.
    Zeros {
        /// The observed variable.
        name: String,
        /// Its family.
        family: Family,
        /// The share of the rows that are 0.
        observed: f64,
        /// The share that the fit predicts.
        predicted: f64,
    },
    /// Counts scatter around their means more than their family allows, or less.
    Dispersion {
        /// The observed variable.
        name: String,
        /// Its family.
        family: Family,
        /// Their variance over the predicted one.
        ratio: f64,
    },
    /// The data are distributed unlike the fit's predictions in some other way.
    Shape {
        /// The observed variable.
        name: String,
        /// Its family.
        family: Family,
        /// Where the distributions differ most.
        value: f64,
        /// The share of the rows that are at most that.
        observed: f64,
        /// The share that the fit predicts.
        predicted: f64,
    },
    /// The data put a free variable far in the tail of its prior.
    PriorConflict {
        /// The variable or, if summaries hide it, those that are computed from it.
        names: Vec<String>,
        /// How far above what the prior expects, in standard deviations of a normal distribution.
        distance: f64,
    },
    /// The draws of a free variable pile up at an end of its uniform prior.
    AtBound {
        /// The variable or, if summaries hide it, those that are computed from it.
        names: Vec<String>,
        /// That end.
        bound: f64,
    },
    /// The draws of a learned `leaf_sd` pile up at the cut-off of its prior.
    LeafScaleAtCutoff {
        /// The BART variable.
        name: String,
        /// The `spread` that the cut-off follows from.
        spread: f64,
    },
    /// The draws of an observed variable's scale pile up at the least value that it can take.
    ScaleAtFloor {
        /// The observed variable.
        name: String,
        /// The parameter of its family.
        parameter: &'static str,
        /// That value.
        floor: f64,
        /// The share of the rows in which they do.
        share: f64,
    },
}

fn quoted(names: &[String]) -> String {
    const MAX_NAMES: usize = 4;
    let (shown, others) = names.split_at(names.len().min(MAX_NAMES));
    let others =
        if others.is_empty() { String::new() } else { format!(" and {} more", others.len()) };
    format!("`{}`{others}", printable(&shown.join("`, `")))
}

fn percent(share: f64) -> String {
    format!("{:.1}%", 100.0 * share)
}

impl Finding {
    /// What to change.
    pub fn advice(&self) -> String {
        use Family::{Binomial, NegativeBinomial, Normal, Poisson, ZeroInflatedPoisson};
        const ROW_EFFECTS: &str =
            "Let the probability vary from row to row, with `--family beta-binomial`.";
        let advice = match *self {
            Self::Zeros { observed, predicted, .. } if observed < predicted => {
                "If the count cannot be 0, say so with `y | trunc(lb=1) ~ ...`. Otherwise try `--family hurdle-poisson`, or `binomial` if it has an upper limit."
            }
            Self::Zeros { family, .. } => match family {
                Poisson => {
                    "For the zeros, try `--family zero-inflated-poisson`, or `zero-inflated-negative-binomial` if the other counts scatter widely too."
                }
                NegativeBinomial => {
                    "For the zeros, try `--family zero-inflated-negative-binomial`."
                }
                Binomial => ROW_EFFECTS,
                _ => {
                    "Let the share of zeros vary, with a formula such as `psi ~ bart(...)`, or widen the prior of `psi`."
                }
            },
            Self::Dispersion { ratio, family, .. } if ratio < 1.0 => match family {
                Binomial => {
                    "Intervals are wider than they need be. Check the trials, or model the share with `--family normal`."
                }
                NegativeBinomial | Family::ZeroInflatedNegativeBinomial => {
                    "Intervals are wider than they need be. Let the scatter vary, with a formula such as `alpha ~ bart(...)`; if `alpha` is large already, try `--family binomial` or `normal`."
                }
                _ => {
                    "Intervals are wider than they need be. Try `--family binomial` if the count has an upper limit, and otherwise `normal` or `gamma`."
                }
            },
            Self::Dispersion { family, .. } => match family {
                Poisson => "For the scatter, try `--family negative-binomial`.",
                ZeroInflatedPoisson => {
                    "For the scatter, try `--family zero-inflated-negative-binomial`."
                }
                Family::HurdlePoisson => {
                    "For the scatter, try `--family hurdle-negative-binomial`."
                }
                Binomial => ROW_EFFECTS,
                Family::BetaBinomial => {
                    "Let the scatter vary, with a formula such as `phi ~ bart(...)`."
                }
                _ => {
                    "Look for wild counts, or let the scatter vary, with a formula such as `alpha ~ bart(...)`."
                }
            },
            Self::Shape { family: Normal, .. } => {
                "For a skewed positive response, try `--family gamma` or its logarithm; for counts, `negative-binomial`; for outliers, `student-t`; for noise that varies, `sigma ~ bart(...)`. The report's predictive check shows which it is."
            }
            Self::Shape { .. } => {
                "Look at the report's predictive check. Two humps call for the predictor that tells them apart, and a skew for another family or a transformed response."
            }
            Self::PriorConflict { ref names, .. } => {
                let (all, first) =
                    (quoted(names), printable(names.first().map_or("", |name| name)));
                return format!(
                    "Check the units of {all}, and widen or move the prior (`--prior '{first} ~ ...'`)."
                );
            }
            Self::AtBound { ref names, bound } => {
                let (names, bound) = (quoted(names), rounded(bound));
                return format!(
                    "Unless {names} cannot pass {bound}, give it a prior that reaches further (`--prior`)."
                );
            }
            Self::LeafScaleAtCutoff { ref name, spread } => {
                let (name, wider) = (printable(name), rounded(4.0 * spread));
                return format!(
                    "Let the trees of `{name}` reach further, with `bart(..., spread={wider})` (`Bart::spread`), or move a steep trend into a linear term."
                );
            }
            Self::ScaleAtFloor { .. } => {
                "Look for copied rows, and for a predictor that gives the response away. If the response takes few values, use a family for counts or classes. If some rows are far noisier than others, model its logarithm or give `sigma` a formula. If the noise truly is smaller, a prior of your own has no floor (`--prior 'sigma ~ ...'`)."
            }
        };
        advice.into()
    }
}

impl fmt::Display for Finding {
    fn fmt(&self, out: &mut fmt::Formatter<'_>) -> fmt::Result {
        match self {
            Self::Zeros { name, observed, predicted, .. } => write!(
                out,
                "The fit predicts too {} zeros: `{}` is 0 in {} of the rows, against {} predicted.",
                if predicted < observed { "few" } else { "many" },
                printable(name),
                percent(*observed),
                percent(*predicted)
            ),
            Self::Dispersion { name, ratio, .. } => write!(
                out,
                "`{}` is {}: around its means it has {ratio:.2} times the variance that the fit predicts.",
                printable(name),
                if *ratio > 1.0 { "overdispersed" } else { "underdispersed" }
            ),
            Self::Shape { name, value, observed, predicted, .. } => write!(
                out,
                "`{}` has another shape than its predictions: it is at most {} in {} of the rows, against {} predicted.",
                printable(name),
                rounded(*value),
                percent(*observed),
                percent(*predicted)
            ),
            Self::PriorConflict { names, distance } => write!(
                out,
                "The prior of {} conflicts with the data, which lie {:.1} standard deviations from what it expects.",
                quoted(names),
                distance.abs()
            ),
            Self::AtBound { names, bound } => write!(
                out,
                "{} is pressed against {}, a bound of its uniform prior.",
                quoted(names),
                rounded(*bound)
            ),
            Self::LeafScaleAtCutoff { name, spread } => write!(
                out,
                "The `leaf_sd` of `{}` is pressed against its cut-off: the trees need more than a `spread` of {} allows.",
                printable(name),
                rounded(*spread)
            ),
            Self::ScaleAtFloor { name, parameter, floor, share } => {
                let (name, floor) = (printable(name), rounded(*floor));
                let rows = if *share < 1.0 {
                    format!(" in {} of the rows", percent(*share))
                } else {
                    String::new()
                };
                write!(
                    out,
                    "The `{parameter}` of `{name}` is pressed against its floor of {floor}{rows}: the fit leaves almost no noise."
                )
            }
        }
    }
}
