//! What follows from the distribution of an observed variable: its mean, and how long it lasts.

use crate::error::{Error, Result};
use crate::expr::{Expr, Statistic};
use crate::family::ParameterRole;
use crate::graph::{Definition, Graph, Law, Node, NodeId, Op};
use crate::tape::{Binary, Unary};

/// What to say of an observed variable in each row.
#[derive(Clone, Copy, Debug, PartialEq)]
#[non_exhaustive]
pub enum Measure {
    /// Its [expected value](crate::Quantity::Mean).
    Expected,
    /// The whole linear predictor, before the link is undone.
    LinearPredictor,
    /// The probability that it outlasts this time.
    Survival(f64),
    /// The mean of the lesser of it and this time: the area under its survival curve up to there.
    RestrictedMean(f64),
}

impl Graph {
    pub(super) fn law_of(&self, observed: &str) -> Result<Law> {
        match &self.variable(observed)?.definition {
            Definition::Observed(law, _) => Ok(law.clone()),
            _ => Err(Error::not_observed(observed)),
        }
    }

    /// Adds the nodes that compute the mean of an observed variable.
    pub(crate) fn add_mean(&mut self, name: &str) -> Result<NodeId> {
        let law = self.law_of(name)?;
        match law.is_truncated() {
            true => self.add_statistic(name, Statistic::Mean, law.truncation, None),
            false => self.add_untruncated_mean(name, &law),
        }
    }

    fn add_untruncated_mean(&mut self, name: &str, law: &Law) -> Result<NodeId> {
        let is_cumulative = law.family.has(ParameterRole::CutPoints);
        let classes = self.classes_of(self.variable(name)?).filter(|_| is_cumulative);
        self.add_expression(name, &law.parameters, |parameters| {
            classes.into_iter().fold(law.family.mean(parameters), Expr::increments)
        })
    }

    /// Adds a survival or a restricted mean. A lower bound that differs by row is a late entry into
    /// a study, and says nothing of how long its row would last, so it is left out.
    pub(super) fn add_survival(
        &mut self,
        name: &str,
        statistic: Statistic,
        time: f64,
    ) -> Result<NodeId> {
        let Law { family, truncation: [lower, upper], .. } = self.law_of(name)?;
        let has_curve = !family.has_classes() && !family.is_multivariate();
        if !has_curve || (statistic == Statistic::RestrictedMean && !family.has_mean()) {
            let lacks = if has_curve { "has no mean" } else { "is not of single numbers" };
            let reason = format!("the family of `{name}`, {}, {lacks}", family.name());
            return Err(Error::Unsupported { task: "a measure of survival", reason });
        }
        if !time.is_finite() {
            return Err(Error::setting(name, "a time", time, "a finite number"));
        }
        self.nodes.push(Node { op: Op::Number(time), dims: Vec::new() });
        let lower = lower.filter(|&node| !self.has_rows(&self.nodes[node].dims));
        self.add_statistic(name, statistic, [lower, upper], Some(self.nodes.len() - 1))
    }

    fn add_statistic(
        &mut self,
        name: &str,
        statistic: Statistic,
        [lower, upper]: [Option<NodeId>; 2],
        time: Option<NodeId>,
    ) -> Result<NodeId> {
        let parameters = self.law_of(name)?.parameters;
        let mut given = [lower, upper, time].into_iter().chain(parameters.into_iter().map(Some));
        let arguments = std::array::from_fn(|_| given.next().flatten());
        let op = Op::Statistic(statistic, self.position(name)?, arguments);
        let dims = self.infer(op).map_err(|problem| Error::shape(name, problem))?;
        self.nodes.push(Node { op, dims });
        Ok(self.nodes.len() - 1)
    }

    /// Adds a hidden variable for the probability that an observed one outlasts `time`, and returns its name.
    #[doc(hidden)]
    pub fn expose_survival(&mut self, observed: &str, time: f64) -> Result<String> {
        let node = self.add_survival(observed, Statistic::Survival, time)?;
        Ok(self.expose(node).name.clone())
    }

    /// The data that the mean of an observed variable is in proportion to, in each entry: an
    /// exposure, such as `x` in `offset(log(x))` under a log link, or a number of trials.
    #[doc(hidden)]
    pub fn exposure(&self, observed: &str) -> Result<Option<Vec<f64>>> {
        let (mut graph, dims) = (self.clone(), &self.variable(observed)?.dims);
        let mean = graph.add_untruncated_mean(observed, &self.law_of(observed)?)?;
        let mut exposure = None;
        // Each node is a factor to some power or, under an exponential, a summand with that sign.
        let mut pending = vec![(mean, 1, false)];
        while let Some((node, power, is_summand)) = pending.pop() {
            let own = &graph.nodes[node].dims;
            if !graph.has_rows(own) || own.len() > dims.len() {
                continue;
            }
            if let Some(values) = graph.constant_over(node, dims) {
                let factors = exposure.get_or_insert_with(|| vec![1.0; values.len()]);
                for (factor, value) in factors.iter_mut().zip(values) {
                    *factor *= if is_summand { value.exp() } else { value }.powi(power);
                }
                continue;
            }
            match (graph.nodes[node].op, is_summand) {
                (Op::Unary(Unary::Exp, a), false) => pending.push((a, power, true)),
                (Op::Binary(Binary::Mul, a, b), false) | (Op::Binary(Binary::Add, a, b), true) => {
                    pending.extend([(a, power, is_summand), (b, power, is_summand)])
                }
                (Op::Binary(Binary::Div, a, b), false) | (Op::Binary(Binary::Sub, a, b), true) => {
                    pending.extend([(a, power, is_summand), (b, -power, is_summand)])
                }
                _ => {}
            }
        }
        Ok(exposure)
    }
}
