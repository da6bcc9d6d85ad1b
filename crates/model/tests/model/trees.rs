//! The invariants of cuts, bins, rules and trees, against a slow and literal reading of the prior.

use crate::*;
use arboleda_model::{
    Bart, BartVariable, Bins, Column, MISSING_BIN, Node, PackedDraws, Region, Rule, SplitPrior,
    Test, Tree, TreeKind, TreePrior,
};
use proptest::collection::vec;
use proptest::prelude::*;
use proptest::test_runner::RngSeed;
use std::collections::{BTreeSet, HashMap};
use std::f64::consts::LN_2;

const NAN: f64 = f64::NAN;
const ALPHA: f64 = 0.9;
const BETA: f64 = 0.7;

fn graph_of(bart: Bart<'_>) -> Graph {
    let model = Model::new();
    model.bart("f", bart.alpha(ALPHA).beta(BETA).center(1000.0)).unwrap();
    finish(&model)
}

fn bart_of(graph: &Graph) -> &BartVariable {
    graph.variable("f").unwrap().bart().unwrap()
}

fn prior_of(graph: &Graph) -> TreePrior {
    TreePrior::new(bart_of(graph), SplitPrior::new(bart_of(graph), TreeKind::Hard))
}

/// What a node's ancestors leave of one predictor.
#[derive(Clone, Debug)]
struct Left {
    bins: Vec<u16>,
    missing: bool,
    levels: Option<usize>,
    weight: f64,
}

impl Left {
    fn at_root(graph: &Graph, weights: &[f64]) -> Vec<Self> {
        let predictors = bart_of(graph).predictors().iter().zip(weights);
        let whole = predictors.map(|(predictor, &weight)| Self {
            bins: (0..predictor.bins()).map(|bin| bin as u16).collect(),
            missing: predictor.has_missing(),
            levels: graph.levels(predictor.input(graph)).map(|dim| dim.size()),
            weight,
        });
        whole.collect()
    }

    fn has_rule(&self) -> bool {
        self.weight > 0.0 && self.bins.len() + usize::from(self.missing) > 1
    }

    fn child(&self, rule: &Rule, left: bool) -> Self {
        let mut child = self.clone();
        child.bins.retain(|&bin| rule.sends_left(bin) == left);
        child.missing &= rule.missing_left == left;
        child
    }

    /// Whether `rule` is a cut or a proper subset of what is left, or else "missing or not".
    fn allows(&self, rule: &Rule) -> bool {
        let [with, without] = [true, false].map(|side| self.child(rule, rule.missing_left == side));
        self.weight > 0.0 && !without.bins.is_empty() && (!with.bins.is_empty() || self.missing)
    }

    /// Every allowed rule, with each side for missing values and for the levels out of reach.
    fn rules(&self, column: u32) -> Vec<Rule> {
        let tests: Vec<_> = match self.levels {
            Some(levels) => (0..1 << levels).map(|subset| Test::Among([subset, 0, 0, 0])).collect(),
            None => (self.bins.iter().skip(1).chain(&[0, MISSING_BIN]))
                .map(|&limit| Test::Below(limit))
                .collect(),
        };
        let rules = tests
            .into_iter()
            .flat_map(|test| [true, false].map(|missing_left| Rule { column, missing_left, test }));
        rules.filter(|rule| self.allows(rule)).collect()
    }
}

fn child_of(region: &[Left], rule: &Rule, left: bool) -> Vec<Left> {
    let mut child = region.to_vec();
    child[rule.column as usize] = region[rule.column as usize].child(rule, left);
    child
}

/// All trees with their probabilities, when `s` is in proportion to the weights.
fn all_trees(region: &[Left], depth: f64) -> Vec<(Vec<Option<Rule>>, f64)> {
    let open = || region.iter().zip(0..).filter(|(left, _)| left.has_rule());
    let total: f64 = open().map(|(left, _)| left.weight).sum();
    let split = f64::from(total > 0.0) * ALPHA * (1.0 + depth).powf(-BETA);
    let mut trees = vec![(vec![None], 1.0 - split)];
    for (predictor, column) in open() {
        let rules = predictor.rules(column);
        let each = split * predictor.weight / total / rules.len() as f64;
        for rule in rules {
            let [lefts, rights] =
                [true, false].map(|left| all_trees(&child_of(region, &rule, left), depth + 1.0));
            for (left, p) in &lefts {
                trees.extend(
                    rights.iter().map(|(right, q)| {
                        ([&[Some(rule)][..], left, right].concat(), each * p * q)
                    }),
                );
            }
        }
    }
    trees
}

fn tiny_problems() -> Vec<(Data, Vec<f64>)> {
    let (one, two) = (|| counting(3), || counting(2));
    vec![
        (one().with("z", [5.0, 5.0, 7.0]), vec![1.0, 3.0]),
        (one().with("z", [5.0, 5.0, 7.0]), vec![1.0, 0.01]),
        (one().with("excluded", [1.0, 2.0, 3.0]), vec![2.0, 0.0]),
        (one().with("constant", [4.0; 3]), vec![1.0, 1.0]),
        (Data::new().with("constant", [4.0; 3]), vec![1.0]),
        (Data::new().with("x", [0.0, 1.0, NAN, 2.0]), vec![1.0]),
        (two().with("z", [4.0, NAN]), vec![1.0, 2.0]),
        (Data::new().with("kind", letters("abc")), vec![1.0]),
        (Data::new().with("kind", letters("ab?")), vec![1.0]),
        (two().with("kind", letters("a?")), vec![1.0, 1.0]),
    ]
}

#[test]
fn tree_probabilities_are_those_of_the_stated_prior_and_of_the_draws() {
    const DRAWS: usize = 40_000;
    for (data, weights) in tiny_problems() {
        let case = format!("{data:?}");
        let graph = graph_of(Bart::new(&data).trees(1).split_prior(weights.clone()));
        let (prior, mut region) = (prior_of(&graph), Region::default());
        let (mut counts, mut rng) = (HashMap::new(), rng(1));
        let key = |nodes: &[Option<Rule>]| {
            let code = |rule: Rule| match rule.test {
                Test::Below(limit) => (rule.column, rule.missing_left, [limit.into(); 4]),
                Test::Among(levels) => (rule.column, rule.missing_left, levels),
            };
            nodes.iter().map(|node| node.map(code)).collect::<Vec<_>>()
        };
        for _ in 0..DRAWS {
            let mut nodes = Vec::new();
            prior.draw_subtree(&mut region, &mut nodes, &mut rng);
            *counts.entry(key(&nodes)).or_insert(0) += 1;
        }
        let mut total = 0.0;
        for (nodes, expected) in all_trees(&Left::at_root(&graph, &weights), 0.0) {
            // `ln_subtree` leaves out each rule's coin for missing values.
            let coins = (nodes.len() / 2) as f64 * LN_2;
            let found = (prior.ln_subtree(&mut region, &nodes) - coins).exp();
            assert_close(&[found / expected], &[1.0], 1e-10, &case);
            let hits = counts.remove(&key(&nodes)).unwrap_or(0);
            assert_frequency(hits, DRAWS, expected, &case);
            total += found;
        }
        assert_close(&[total], &[1.0], 1e-10, &case);
        assert!(counts.is_empty(), "{case}: drew impossible trees");
    }
}

#[test]
fn a_rule_that_its_ancestors_rule_out_has_no_probability() {
    let graph = graph_of(Bart::new(&counting(4)));
    let prior = prior_of(&graph);
    let below = |limit| Some(Rule { column: 0, missing_left: true, test: Test::Below(limit) });
    // 0 is "missing or not", in a column with no missing values.
    for (limit, possible) in [(0, false), (1, true), (2, false), (3, false)] {
        let nodes = [below(2), below(limit), None, None, None];
        let found = prior.ln_subtree(&mut Region::default(), &nodes);
        assert_eq!(found > f64::NEG_INFINITY, possible, "below {limit}");
    }
}

/// Trees drawn given `s`, then `s` given the trees, must leave `s` with its Dirichlet prior. The
/// binary predictor runs out of rules, so a plain conjugate update would not.
#[test]
fn updating_the_split_probabilities_keeps_their_prior() {
    let data = counting(9).with("binary", letters("ababababa"));
    let graph = graph_of(Bart::new(&data).trees(1).split_prior([1.0, 3.0]));
    let (mut prior, mut rng) = (prior_of(&graph), rng(2));
    let draws = (0..20_000).map(|_| {
        prior.update([], &mut rng);
        let mut trees = vec![Vec::new(); 4];
        for nodes in &mut trees {
            prior.draw_subtree(&mut Region::default(), nodes, &mut rng);
        }
        prior.update(trees.iter().map(Vec::as_slice), &mut rng);
        prior.splits.probabilities()[1]
    });
    let beta_3_1 = (0..=20).map(|i| f64::from(i) / 20.0).map(|s| (s, s.powi(3)));
    assert_distributed(draws.collect(), beta_3_1, "s");
}

fn numbers(rows: usize) -> impl Strategy<Value = Vec<f64>> {
    (1..2000, 0.0..1.0, any::<bool>()).prop_flat_map(move |(distinct, scale, gaps)| {
        let value = move |i: i32| match i {
            0 if gaps => NAN,
            _ => f64::from(i - 3).powi(3) * scale,
        };
        vec((0..distinct).prop_map(value), rows)
    })
}

fn categories(rows: usize) -> impl Strategy<Value = Categories> {
    prop_oneof![1..6u32, 60..=255u32].prop_flat_map(move |levels| {
        vec(proptest::option::weighted(0.99, 0..levels), rows).prop_map(move |codes| Categories {
            levels: (0..levels).map(|level| level.to_string()).collect(),
            codes,
        })
    })
}

/// Row counts around a word of a row set, and past a block of words.
fn predictors() -> impl Strategy<Value = Data> {
    prop_oneof![1..4usize, 62..130usize, 2040..2120usize].prop_flat_map(|rows| {
        let column = prop_oneof![
            numbers(rows).prop_map(Column::from),
            categories(rows).prop_map(Column::from)
        ];
        vec(column, 1..4).prop_map(|columns| (0..).map(|j| format!("x{j}")).zip(columns).collect())
    })
}

/// Checks the subtree that `nodes` starts with.
fn is_allowed(region: &[Left], nodes: &mut impl Iterator<Item = Option<Rule>>) -> bool {
    nodes.next().is_some_and(|node| {
        node.is_none_or(|rule| {
            region[rule.column as usize].allows(&rule)
                && is_allowed(&child_of(region, &rule, true), nodes)
                && is_allowed(&child_of(region, &rule, false), nodes)
        })
    })
}

/// The leaf that a row with these bins reaches, one node at a time.
fn leaf_of<'f>(tree: Tree<'f, Rule>, bins: &[u16]) -> &'f [f64] {
    let mut subtrees_to_skip = 0;
    for node in tree.nodes() {
        match node {
            Node::Leaf(values) if subtrees_to_skip == 0 => return values,
            Node::Leaf(_) => subtrees_to_skip -= 1,
            Node::Split(rule) if subtrees_to_skip == 0 => {
                subtrees_to_skip = usize::from(!rule.sends_left(bins[rule.column as usize]));
            }
            Node::Split(_) => subtrees_to_skip += 1,
        }
    }
    panic!("the tree is cut short")
}

proptest! {
    #![proptest_config(ProptestConfig {
        cases: 40,
        rng_seed: RngSeed::Fixed(1),
        failure_persistence: None,
        ..ProptestConfig::default()
    })]

    #[test]
    fn cuts_are_midpoints_and_bins_lie_between_them(values in (1..900usize).prop_flat_map(numbers)) {
        let graph = graph_of(Bart::new(&Data::new().with("x", &values)));
        let predictor = &bart_of(&graph).predictors()[0];
        let cuts = predictor.cuts();
        let mut sorted: Vec<_> = values.iter().copied().filter(|x| !x.is_nan()).collect();
        sorted.sort_by(f64::total_cmp);
        prop_assert_eq!(predictor.has_missing(), sorted.len() < values.len());
        let gaps = sorted.windows(2).filter(|pair| pair[0] < pair[1]);
        let midpoints: Vec<_> = gaps.map(|pair| pair[0].midpoint(pair[1])).collect();
        prop_assert_eq!(cuts, &midpoints[..]);
        for &value in values.iter().chain(&[f64::MIN, f64::MAX]) {
            let below = cuts.iter().filter(|&&cut| cut < value).count() as u16;
            prop_assert_eq!(predictor.bin(value), if value.is_nan() { MISSING_BIN } else { below });
        }
    }

    #[test]
    fn drawn_trees_use_only_available_rules(data in predictors(), seed: u64) {
        let weights = &[0.5, 0.0, 2.0][..data.iter().len()];
        let graph = graph_of(Bart::new(&data).trees(20).split_prior(weights.to_vec()));
        let (root, prior) = (Left::at_root(&graph, weights), prior_of(&graph));
        let trees = prior_draw(&graph, seed).forests.remove(0).hard.unwrap();
        prop_assert_eq!(trees.iter().count(), 20);
        for tree in trees.iter() {
            let nodes: Vec<_> = tree.rules().collect();
            let mut rest = tree.rules();
            prop_assert!(is_allowed(&root, &mut rest) && rest.next().is_none());
            prop_assert!(prior.ln_subtree(&mut Region::default(), &nodes).is_finite());
        }
    }

    #[test]
    fn sets_of_rows_reach_the_same_leaves_as_single_rows(data in predictors(), seed: u64) {
        let graph = graph_of(Bart::new(&data).trees(4).shape(2));
        let (bart, draw) = (bart_of(&graph), prior_draw(&graph, seed));
        let found = at_draw(&graph, Quantity::Value("f"), &draw);
        let (rows, packed) = (found.len() / 2, Bins::new(&graph, bart));
        for row in 0..rows {
            let predictors = bart.predictors().iter();
            let bins: Vec<_> = predictors.map(|x| x.bin(x.input(&graph).values()[row])).collect();
            prop_assert!(bins.iter().zip(0..).all(|(&bin, j)| packed.column(j)[row] == bin));
            for output in 0..2 {
                let leaves = draw.forests[0].hard.as_ref().unwrap().iter().map(|tree| leaf_of(tree, &bins)[output]);
                let expected = 1000.0 + leaves.sum::<f64>();
                prop_assert!((found[output * rows + row] - expected).abs() < 1e-10);
            }
        }
    }

    #[test]
    fn packed_draws_come_back_whole_or_not_at_all(data in predictors(), seed: u32, separate: bool) {
        let graph = graph_of(Bart::new(&data).trees(3).smooth(2).learned_split_prior().shape(2).separate_trees(separate));
        let draws = [0, 1].map(|i| prior_draw(&graph, u64::from(seed) + i));
        let mut packed = PackedDraws::pack(&draws);
        prop_assert_eq!(packed.unpack(&graph, 2).unwrap(), draws);
        prop_assert!(packed.unpack(&graph, 1).is_err() && packed.unpack(&graph, 3).is_err());
        packed.nodes.pop();
        prop_assert!(packed.unpack(&graph, 2).is_err());
    }
}

#[test]
fn a_value_missing_only_at_prediction_takes_either_side() {
    let graph = graph_of(Bart::new(&counting(2)).trees(1));
    let rows = Data::new().with("x", [0.0, 1.0, NAN]);
    let new = graph.with_rows(&rows).unwrap();
    let sides = (0..100).map(|seed| {
        let f = at_draw(&new, Quantity::Value("f"), &prior_draw(&graph, seed));
        (f[2] == f[0], f[2] == f[1])
    });
    let expected = [(false, true), (true, false), (true, true)];
    assert_eq!(sides.collect::<BTreeSet<_>>(), expected.into());
}

#[test]
fn smooth_trees_all_take_such_a_value_for_the_same_one() {
    let graph = graph_of(Bart::new(&counting(3)).trees(0).smooth(8));
    let new = graph.with_rows(&Data::new().with("x", [0.0, 1.0, 2.0, NAN])).unwrap();
    let taken = (0..50).map(|seed| {
        let f = at_draw(&new, Quantity::Value("f"), &prior_draw(&graph, seed));
        f[..3].iter().position(|&value| value == f[3])
    });
    assert_eq!(taken.collect::<BTreeSet<_>>(), [Some(0), Some(1), Some(2)].into());
}

/// The deepest of these trees have more leaves than a table has entries.
#[test]
fn trees_of_every_size_add_up_to_the_leaves_that_a_row_reaches() {
    let column = |step: f64| Vec::from_iter((0..2100).map(|row| (f64::from(row) * step).fract()));
    let gaps = column(0.414).into_iter().map(|u| if u < 0.1 { f64::NAN } else { u });
    let levels = (0..2100).map(|row| (row % 200).to_string());
    let data = Data::new()
        .with("x", column(0.618))
        .with("gaps", Vec::from_iter(gaps))
        .with("level", Categories::from_labels(levels));
    let graph = {
        let model = Model::new();
        model
            .bart("f", Bart::new(&data).trees(300).alpha(0.6).beta(0.07).shape(2).center(0.0))
            .unwrap();
        finish(&model)
    };
    let mut replay = Replay::new(&graph, &[Quantity::Value("f")]).unwrap();
    let (draw, bins) = (replay.run_prior(1).unwrap(), Bins::new(&graph, bart_of(&graph)));
    let trees = draw.forests[0].hard.as_ref().unwrap();
    let sizes = Vec::from_iter(trees.iter().map(|tree| tree.leaves().count()));
    assert!(
        sizes.iter().any(|&size| size > 256) && sizes.iter().any(|&size| size < 8),
        "{sizes:?}"
    );
    for (output, row) in
        (0..2).flat_map(|output| (0..2100).step_by(7).map(move |row| (output, row)))
    {
        let own = [0, 1, 2].map(|column| bins.column(column)[row]);
        let sum: f64 = trees.iter().map(|tree| leaf_of(tree, &own)[output]).sum();
        assert!((replay.values(0)[output * 2100 + row] - sum).abs() < 1e-12);
    }
}
