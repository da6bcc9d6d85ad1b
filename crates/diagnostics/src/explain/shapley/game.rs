//! The exact Shapley values of a product with a factor for each player.
//!
//! A coalition `S` is worth the row's own factors for the players in `S`, times the mean over the
//! background of the product of the others. A player's value is the sum over coalitions of that worth,
//! times `(|S| - 1)! (d - |S|)! / d!` if it is in `S`, and `-|S|! (d - |S| - 1)! / d!` if not. Players
//! outside the product add nothing, so `d` counts only its own, and values add up over a sum of products.

use arboleda_simd::{self as simd, WORD, shares};

use super::factor::{Factor, Products};

/// The work doubles with each player of a product.
pub(super) const MAX_PLAYERS: usize = 20;

/// The rows that stand for all, which come first in every factor.
pub(super) struct Background {
    /// Each row's share of the weights.
    weights: Vec<f64>,
    /// If those are equal, all rows as a set and as shares.
    even: Option<(Vec<u64>, Vec<f32>)>,
}

impl Background {
    pub fn new(mut weights: Vec<f64>) -> Self {
        let (rows, total) = (weights.len(), weights.iter().sum::<f64>());
        weights.iter_mut().for_each(|weight| *weight /= total);
        let words = weights.chunks(WORD).map(|word| u64::MAX >> (WORD - word.len()));
        let is_even = weights.iter().all(|&weight| weight == weights[0]);
        Self { even: is_even.then(|| (words.collect(), vec![1.0; rows])), weights }
    }
}

/// Adds up the values of products, for rows that come after those of a background.
pub(super) struct Game<'b> {
    background: &'b Background,
    /// Player × row.
    pub values: Vec<f64>,
    /// The mean over the background.
    pub baseline: f64,
    ones: Vec<f64>,
    /// For each set of players, as a bit mask, the background mean of the product of their factors.
    means: Vec<f64>,
    products: (Products<f64>, Products<u64>, Products<f32>),
}

impl<'b> Game<'b> {
    pub fn new(background: &'b Background, players: usize, rows: usize) -> Self {
        Self {
            background,
            values: vec![0.0; players * rows],
            baseline: 0.0,
            ones: vec![1.0; rows],
            means: Vec::new(),
            products: Default::default(),
        }
    }

    /// The rows of a factor.
    pub fn rows(&self) -> usize {
        self.background.weights.len() + self.ones.len()
    }

    /// Sets the means of the products of these `factors`.
    fn average(&mut self, factors: &[Factor<'_>]) {
        let (Background { weights, even }, means) = (self.background, &mut self.means);
        let (of_numbers, of_sets, of_shares) = &mut self.products;
        means.resize(1 << factors.len(), 0.0);
        if let Some((all, ones)) = even {
            if let Some(sets) = factors.iter().map(Factor::as_set).collect::<Option<Vec<_>>>() {
                let mean = |rows: &[u64]| simd::count(rows) as f64 * weights[0];
                return of_sets.visit(all, &sets, |set, rows| means[set] = mean(rows));
            }
            if let Some(all) = factors.iter().map(Factor::as_shares).collect::<Option<Vec<_>>>() {
                let mean = |rows: &[f32]| shares::sum(rows) * weights[0];
                return of_shares.visit(ones, &all, |set, rows| means[set] = mean(rows));
            }
        }
        let numbers = Vec::from_iter(factors.iter().map(|factor| factor.numbers(0..weights.len())));
        let numbers = Vec::from_iter(numbers.iter().map(|numbers| &**numbers));
        of_numbers.visit(weights, &numbers, |set, rows| means[set] = simd::sum(rows));
    }

    /// Adds `scale` times a product, whose `players` are distinct.
    pub fn add(&mut self, scale: f64, players: &[usize], factors: &[Factor<'_>]) {
        let (count, everyone) = (players.len(), (1 << players.len()) - 1);
        let own = self.background.weights.len()..self.rows();
        self.average(factors);
        let Self { values, baseline, ones, means, products: (products, ..), .. } = self;
        *baseline += scale * means[everyone];

        // The chance that a player joins after exactly one given set of `k` others.
        let chances = Vec::from_iter((0..count).map(|k| {
            (1..=k).fold(1.0 / count as f64, |chance, j| chance * j as f64 / (count - j) as f64)
        }));
        let numbers = Vec::from_iter(factors.iter().map(|factor| factor.numbers(own.clone())));
        let numbers = Vec::from_iter(numbers.iter().map(|numbers| &**numbers));
        products.visit(ones, &numbers, |set, product| {
            // Few rows pass all conditions of a hard tree.
            if product.iter().all(|&value| value == 0.0) {
                return;
            }
            let (size, others) = (set.count_ones() as usize, scale * means[everyone ^ set]);
            for (at, &player) in players.iter().enumerate() {
                let chance = if set >> at & 1 == 1 { chances[size - 1] } else { -chances[size] };
                let values = &mut values[player * own.len()..][..own.len()];
                simd::add_scaled(values, chance * others, product);
            }
        });
    }
}
