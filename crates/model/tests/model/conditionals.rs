//! What a Gibbs step is told about the density must agree with the whole density.

use crate::*;
use arboleda_model::families::*;
use arboleda_model::{Bart, Distribution, Error, Expr, Groups};
use ndarray::Array2;

const ROWS: usize = 5;
const COUNTS: [f64; ROWS] = [2.0, 0.0, 1.0, 1.0, 0.0];

/// The parts that the cases are built from.
#[derive(Clone, Copy)]
struct Parts<'m>(&'m Model);

impl<'m> Parts<'m> {
    fn forests(self, name: &str, settings: fn(Bart<'_>) -> Bart<'_>) -> Expr<'m> {
        let x = counting(ROWS as u32);
        let bart = settings(Bart::new(&x).center(0.0));
        self.0.bart(name, bart).unwrap()
    }

    fn f(self) -> Expr<'m> {
        self.forests("f", |bart| bart)
    }

    fn separate(self) -> Expr<'m> {
        self.forests("f", |bart| bart.shape(2).separate_trees(true))
    }

    fn shared(self, name: &str) -> Expr<'m> {
        self.forests(name, |bart| bart.shape(3))
    }

    fn free(self, name: &str, distribution: Distribution<'m>) -> Expr<'m> {
        self.0.random(name, distribution).unwrap()
    }

    fn b(self) -> Expr<'m> {
        self.free("b", Normal::new(0.5, 2))
    }

    fn sigma(self) -> Expr<'m> {
        self.free("sigma", HalfNormal::new(1))
    }

    fn z(self) -> Expr<'m> {
        self.0.data("z", [0.5, -1.0, 2.0, 0.0, 1.5]).unwrap()
    }

    fn groups(self) -> Groups<'m> {
        self.0.groups("g", letters("abacb")).unwrap()
    }
}

/// A name, the likelihood, and for each forest whether it is a normal mean and its linear terms.
type Case = (&'static str, for<'m> fn(Parts<'m>) -> Distribution<'m>, &'static [(bool, usize)]);

#[rustfmt::skip]
const CASES: &[Case] = &[
    ("regression", |p| Normal::new(p.f(), p.sigma()), &[(true, 0)]),
    ("known noise", |p| Normal::new(p.f(), 0.7), &[(true, 0)]),
    ("variance", |p| Normal::new(p.f(), p.sigma().sqrt()), &[(true, 0)]),
    ("slope", |p| Normal::new(p.z() + p.f() - p.b() * p.z() / 3, p.sigma()), &[(true, 1)]),
    ("two forests", |p| Normal::new(p.f() + p.forests("h", |b| b), p.sigma()), &[(true, 0); 2]),
    ("subtracted forest", |p| Normal::new(p.b() - p.f(), 1), &[(true, 0)]),
    ("scaled forest", |p| Normal::new(p.f() * p.z() + p.b(), 1), &[(true, 0)]),
    ("random multiplier", |p| Normal::new(p.f() * p.b(), 1), &[(false, 0)]),
    ("discounts", |p| Normal::new(p.f() / 3, p.sigma()).discounted(vec![(0, 0.0), (3, 0.25)]), &[(true, 0)]),
    ("doubled forest", |p| { let f = p.f(); Normal::new(f + f, 1) }, &[(false, 0)]),
    ("unequal noise", |p| Normal::new(p.f() + p.b(), p.z().exp()), &[(true, 1)]),
    ("forest in the noise", |p| { let f = p.f(); Normal::new(f, f.sum().exp()) }, &[(false, 0)]),
    ("heavy tails", |p| StudentT::new(4, p.f() + p.b(), p.sigma()), &[(false, 1)]),
    ("offset", |p| Poisson::new((p.f() + p.z() + p.b()).exp()), &[(false, 1)]),
    ("coefficient used twice", |p| { let b = p.b(); Normal::new(p.f() + b, b.exp()) }, &[(true, 0)]),
    ("squared coefficient", |p| { let b = p.b(); Normal::new(p.f() + b * b, 1) }, &[(true, 0)]),
    ("divisor", |p| Normal::new(p.f() + p.z() / p.b(), 1), &[(true, 0)]),
    ("curved term", |p| Normal::new(p.f() + p.b().exp(), 1), &[(true, 0)]),
    ("other prior", |p| Normal::new(p.f() + p.free("b", Laplace::new(0, 1)), 1), &[(true, 0)]),
    ("product of coefficients", |p| {
        Normal::new(p.f() + p.b() * p.free("c", Normal::new(0, 1)), 1)
    }, &[(true, 2)]),
    ("centred groups", |p| {
        let g = p.groups();
        let effect = p.free("effect", Normal::new(p.b(), p.sigma()).over(g.dim()));
        Poisson::new((p.f() + effect.at(g)).exp())
    }, &[(false, 1)]),
    ("non-centred slopes", |p| {
        let g = p.groups();
        let effect = p.sigma() * p.free("raw", Normal::new(0, 1).over(g.dim()));
        Normal::new(p.f() + effect.at(g) * p.z(), 1)
    }, &[(true, 1)]),
    ("design matrix", |p| {
        let design = Array2::from_shape_vec((ROWS, 2), noise(2 * ROWS, 3)).unwrap();
        let beta = p.free("beta", Normal::new(1, 3).shape(2));
        Normal::new(p.0.data("design", design).unwrap().dot(beta) + p.f(), p.sigma())
    }, &[(true, 1)]),
    ("effect per row", |p| {
        Poisson::new((p.f() + p.free("e", Normal::new(p.z(), 1))).exp())
    }, &[(false, 1)]),
    ("latent mean", |p| Poisson::new(p.free("latent", Normal::new(p.f(), 1)).exp()), &[(false, 0)]),
    ("second likelihood", |p| {
        let f = p.f();
        p.0.observe("w", Poisson::new(f.exp()), COUNTS).unwrap();
        Normal::new(f + p.b(), 1)
    }, &[(false, 0)]),
    ("unused forest", |p| { p.f(); Normal::new(p.b(), 1) }, &[(false, 0)]),
    ("separate outputs", |p| {
        let f = p.separate();
        NegativeBinomial::new((f.row(0) + p.b()).exp(), f.row(1).exp())
    }, &[(false, 1), (false, 0)]),
    ("sum of outputs", |p| {
        let f = p.separate();
        Normal::new(f.row(0) + f.row(1) * p.z(), p.sigma())
    }, &[(true, 0); 2]),
    ("separate outputs used whole", |p| {
        let f = p.separate();
        Normal::new(f.row(0) + p.b() + f.sum_axis(0), 1)
    }, &[(false, 0); 2]),
    ("shared outputs", |p| {
        let f = p.shared("f");
        Normal::new(f.row(0) + p.b(), f.row(2).exp())
    }, &[(false, 0)]),
    ("classes", |p| Categorical::new((p.shared("f") + p.shared("h")).softmax()), &[(false, 0); 2]),
];

fn for_each_case(mut check: impl FnMut(&Case, &Posterior<'_>, &Point)) {
    for case in CASES {
        let model = Model::new();
        model.observe("y", case.1(Parts(&model)), COUNTS).unwrap();
        let graph = finish(&model);
        let posterior = Posterior::new(&graph);
        let sites = posterior.forests().iter().zip(10..);
        let point = Point {
            parameters: noise(graph.parameter_count(), 1),
            forests: sites.map(|(site, seed)| noise(site.outputs().len() * ROWS, seed)).collect(),
        };
        check(case, &posterior, &point);
    }
}

/// The change in the whole log density from one point to another.
fn gain(posterior: &Posterior<'_>, from: &Point, to: &Point) -> f64 {
    let whole = |point| Evaluator::new(posterior).log_density(point);
    whole(to) - whole(from)
}

fn plus(a: &[f64], b: &[f64]) -> Vec<f64> {
    a.iter().zip(b).map(|(a, b)| a + b).collect()
}

#[test]
fn the_density_of_the_parameters_is_the_whole_up_to_a_constant() {
    for_each_case(|(case, ..), posterior, point| {
        let mut evaluator = Evaluator::new(posterior);
        let mut conditional = evaluator.over_parameters(point);
        let mut moved = point.clone();
        moved.parameters = noise(point.parameters.len(), 2);
        let mut gradient = moved.parameters.clone();
        let before = conditional.gradient(&point.parameters, &mut gradient);
        let after = conditional.gradient(&moved.parameters, &mut gradient);
        let expected = gain(posterior, point, &moved);
        assert_close(&[after - before], &[expected], 1e-11, case);
        let density = |at: &[f64]| conditional.log_density(at);
        assert_gradient(&gradient, &moved.parameters, density, 0.0, case);
    });
}

#[test]
fn the_density_of_a_forest_is_the_whole_up_to_a_constant() {
    for_each_case(|(case, _, expected), posterior, point| {
        assert_eq!(posterior.forests().len(), expected.len(), "{case}");
        // One evaluator serves all forests, as in a chain.
        let mut evaluator = Evaluator::new(posterior);
        for (forest, values) in point.forests.iter().enumerate() {
            let (step, mut predictor) = (noise(values.len(), 4), vec![0.0; values.len()]);
            let mut moved = point.clone();
            moved.forests[forest] = plus(values, &step);
            let whole = gain(posterior, point, &moved);

            let (mut conditional, normal) = evaluator.over_forest(forest, point, &mut predictor);
            let (target, mut gradient) = (plus(&predictor, &step), step.clone());
            let before = conditional.log_density(&predictor);
            let after = conditional.gradient(&target, &mut gradient);
            assert_close(&[after - before], &[whole], 1e-11, case);
            assert_gradient(&gradient, &target, |at| conditional.log_density(at), 0.0, case);

            assert_eq!(normal.is_some(), expected[forest].0, "{case}");
            if let Some(normal) = normal {
                let weights = posterior.forests()[forest].normal_weights().unwrap();
                let of_row = |row: usize| {
                    let precision = normal.precision * weights.get(row).unwrap_or(&1.0);
                    let slope = normal
                        .observed
                        .map_or(gradient[row], |y| precision * (y[row] - target[row]));
                    (slope + 0.5 * precision * step[row]) * step[row]
                };
                let found: f64 = (0..ROWS).map(of_row).sum();
                assert_close(&[found], &[whole], 1e-11, case);
            }
        }
    });
}

#[test]
fn a_linear_term_traded_against_its_forest_changes_only_its_prior() {
    for_each_case(|(case, _, expected), posterior, point| {
        let (mut evaluator, mut rng) = (Evaluator::new(posterior), rng(5));
        for (forest, site) in posterior.forests().iter().enumerate() {
            assert_eq!(site.linear_terms(), expected[forest].1, "{case}");
            for term in (0..site.linear_terms()).flat_map(|term| [term; 4]) {
                let term = evaluator.linear_term(forest, term, point, &mut rng);
                let (steps, mut moved) = (noise(term.priors.len(), 6), point.clone());
                let mut prior_gain = 0.0;
                for (i, (mean, sd)) in term.priors.iter().enumerate() {
                    let coefficient = &mut moved.parameters[term.start + i];
                    let prior = |x: f64| -0.5 * ((x - mean) / sd).powi(2);
                    prior_gain += prior(*coefficient + steps[i]) - prior(*coefficient);
                    *coefficient += steps[i];
                }
                for (row, value) in moved.forests[forest].iter_mut().enumerate() {
                    *value -= term.slopes[row] * steps[term.groups[row] as usize];
                }
                let whole = gain(posterior, point, &moved);
                assert_close(&[whole], &[prior_gain], 1e-11, case);
            }
        }
    });
}

fn start(model: &Model, seed: u64) -> Result<Point, Error> {
    Evaluator::new(&Posterior::new(&finish(model))).start(&mut rng(seed))
}

#[test]
fn starts_are_dispersed_and_find_a_distant_support() {
    let model = Model::new();
    let upper = model.random("upper", HalfNormal::new(1)).unwrap();
    let bounded = Uniform::new(0, upper);
    model.observe("y", bounded, [3.0, 900.0]).unwrap();
    let starts = [1, 2].map(|seed| start(&model, seed).unwrap().parameters[0].exp());
    assert!(starts.iter().all(|&upper| upper >= 900.0) && starts[0] != starts[1]);
}

#[test]
fn a_model_with_no_finite_density_names_the_variable_and_row() {
    let model = Model::new();
    let exposure = model.data("exposure", [1.0, 2.0, 0.0]).unwrap();
    let rate = model.random("rate", Exponential::new(1)).unwrap();
    let counts = Poisson::new(exposure * rate);
    model.observe("y", counts, [1.0, 0.0, 4.0]).unwrap();
    let message = start(&model, 1).unwrap_err().to_string();
    assert!(message.contains("`y` is 0 in row 3"), "{message}");
}
