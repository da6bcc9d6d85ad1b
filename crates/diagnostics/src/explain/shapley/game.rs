//! The exact Shapley values of a product with a factor for each player.
//!
//! A coalition `S` is worth the row's own factors for the players in `S`, times the mean over the
//! background of the product of the others. A player's value is the sum over coalitions of that worth,
//! times `(|S| - 1)! (d - |S|)! / d!` if it is in `S`, and `-|S|! (d - |S| - 1)! / d!` if not. Players
//! outside the product add nothing, so `d` counts only its own, and values add up over a sum of products.

use arboleda_simd::leaf_codes::ENTRIES;
use arboleda_simd::{self as simd, Aligned, LANES, WORD, shares};

use super::factor::{Factor, Products};

/// The work doubles with each player of a product.
pub(super) const MAX_PLAYERS: usize = 20;
/// The products of all sets in a tile of rows have this many values, which stay in the fastest cache.
const TILE: usize = 4096;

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
    rows: usize,
    /// For each set of players, as a bit mask, the background mean of the product of their factors.
    means: Vec<f64>,
    /// By player and set, what the product of a row's own factors in that set counts for that player.
    weights: Vec<f64>,
    tile: Aligned<f64>,
    /// For each row, a bit for each set that it is in.
    codes: Vec<u8>,
    products: (Products<f64>, Products<u64>, Products<f32>),
}

impl<'b> Game<'b> {
    pub fn new(background: &'b Background, players: usize, rows: usize) -> Self {
        Self {
            background,
            values: vec![0.0; players * rows],
            baseline: 0.0,
            rows,
            weights: Vec::new(),
            tile: Aligned::default(),
            codes: Vec::new(),
            means: Vec::new(),
            products: Default::default(),
        }
    }

    /// The rows of a factor.
    pub fn rows(&self) -> usize {
        self.background.weights.len() + self.rows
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
        let numbers = Vec::from_iter(factors.iter().map(|factor| factor.numbers(weights.len())));
        let numbers = Vec::from_iter(numbers.iter().map(|numbers| &numbers[..]));
        of_numbers.visit(weights, &numbers, |set, rows| means[set] = simd::sum(rows));
    }

    /// Adds `scale` times a product, whose `players` are distinct.
    pub fn add(&mut self, scale: f64, players: &[usize], factors: &[Factor<'_>]) {
        self.average(factors);
        self.baseline += scale * self.means[self.means.len() - 1];
        self.weigh(scale, players.len());
        let sets = factors.iter().map(Factor::as_set).collect::<Option<Vec<_>>>();
        match sets.filter(|_| self.means.len() <= ENTRIES && self.rows >= LANES) {
            Some(sets) => self.look_up(players, &sets),
            None => self.multiply_out(players, factors),
        }
    }

    /// Where the factors are `sets`, a row's values depend only on which of them it is in.
    fn look_up(&mut self, players: &[usize], sets: &[&[u64]]) {
        let first = self.background.weights.len();
        self.codes.clear();
        self.codes.resize((first % WORD + self.rows).next_multiple_of(WORD), 0);
        for (player, set) in sets.iter().enumerate() {
            simd::paint(&mut self.codes, &set[first / WORD..], 1 << player);
        }
        let mut table = [0.0; ENTRIES];
        for (&player, weights) in players.iter().zip(self.weights.chunks(self.means.len())) {
            // Each entry becomes the sum of the weights of its subsets.
            table[..weights.len()].copy_from_slice(weights);
            for other in 0..players.len() {
                for pair in table[..weights.len()].chunks_mut(2 << other) {
                    let (without, with) = pair.split_at_mut(1 << other);
                    with.iter_mut().zip(without).for_each(|(with, without)| *with += *without);
                }
            }
            let values = &mut self.values[player * self.rows..][..self.rows];
            for (value, &code) in values.iter_mut().zip(&self.codes[first % WORD..]) {
                *value += table[usize::from(code)];
            }
        }
    }

    fn multiply_out(&mut self, players: &[usize], factors: &[Factor<'_>]) {
        let sets = self.means.len();
        let step = (TILE / sets).max(LANES).min(self.rows);
        self.tile.resize((sets + 1) * step);
        let (sums, products) = self.tile.split_at_mut(step);
        products[..step].fill(1.0);
        for first in (0..self.rows).step_by(step) {
            let len = step.min(self.rows - first);
            // The sets that end with a player are those without it, times its factor.
            for (player, factor) in factors.iter().enumerate() {
                let (without, with) = products.split_at_mut(step << player);
                let (alone, with) = with.split_at_mut(step);
                factor.write(self.background.weights.len() + first, &mut alone[..len]);
                for (with, without) in with.chunks_mut(step).zip(without.chunks(step).skip(1)) {
                    simd::zip(&mut with[..len], without, alone, |a, b| a * b);
                }
            }
            for (&player, weights) in players.iter().zip(self.weights.chunks(sets)) {
                simd::combine_rows(&mut sums[..len], products, step, weights);
                simd::add_scaled(&mut self.values[player * self.rows + first..], 1.0, &sums[..len]);
            }
        }
    }

    /// Sets the weights, given the means of a product of `count` factors.
    fn weigh(&mut self, scale: f64, count: usize) {
        // The chance that a player joins after exactly one given set of `k` others.
        let chances = Vec::from_iter((0..count).map(|k| {
            (1..=k).fold(1.0 / count as f64, |chance, j| chance * j as f64 / (count - j) as f64)
        }));
        self.weights.clear();
        for player in 0..count {
            // Read backwards, the means are those of the players outside each set.
            self.weights.extend(self.means.iter().rev().enumerate().map(|(set, others)| {
                let size = set.count_ones() as usize;
                let chance =
                    if set >> player & 1 == 1 { chances[size - 1] } else { -chances[size] };
                scale * chance * others
            }));
        }
    }
}
