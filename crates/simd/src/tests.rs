//! Every kernel against a scalar version, on each instruction set of this processor.

use crate::*;
use rand::{RngExt, SeedableRng};
use rand_xoshiro::Xoshiro256PlusPlus;
use statrs::function::gamma::{digamma, ln_gamma};

fn uniform(rng: &mut Xoshiro256PlusPlus, len: usize) -> Vec<f64> {
    (0..len).map(|_| rng.random_range(-1.0..1.0)).collect()
}

/// Every third word is empty.
fn row_set(rng: &mut Xoshiro256PlusPlus, words: usize) -> Vec<u64> {
    (0..words).map(|word| if word % 3 == 2 { 0 } else { rng.random() }).collect()
}

#[track_caller]
fn assert_close(got: f64, expected: f64, tolerance: f64) {
    let same = got == expected || (got.is_nan() && expected.is_nan());
    assert!(same || (got - expected).abs() <= tolerance, "{got:e} is not {expected:e}");
}

fn members(rows: &[u64]) -> impl Iterator<Item = usize> {
    (0..rows.len() * WORD).filter(|i| rows[i / WORD] >> (i % WORD) & 1 == 1)
}

#[test]
fn kernel_math_matches_the_standard_library() {
    let mut rng = Xoshiro256PlusPlus::seed_from_u64(1);
    let mut x = vec![0.0, 1.0, -1.0, 5e-324, 1e-310, 709.7, 709.8, -745.0, -746.0, f64::MAX];
    x.extend([f64::NAN, f64::INFINITY, f64::NEG_INFINITY]);
    for scale in [1e-300, 1e-9, 1.0, 30.0, 750.0, 1e200] {
        x.extend(uniform(&mut rng, 2000).iter().map(|u| u * scale));
    }
    let mut out = vec![0.0; x.len()];
    let check = |out: &[f64], exact: fn(f64) -> f64| {
        for (&got, &x) in out.iter().zip(&x) {
            assert_close(got, exact(x), (1e-15 * exact(x).abs()).clamp(1e-323, 1e300));
        }
    };
    map(&mut out, &x, math::exp);
    check(&out, f64::exp);
    map(&mut out, &x, |x| math::exp_of_negative(-x.abs()) + 1e-290);
    check(&out, |x| (-x.abs()).exp() + 1e-290);
    map(&mut out, &x, math::ln);
    check(&out, f64::ln);
    map(&mut out, &x, math::ln_1p);
    check(&out, f64::ln_1p);
    map(&mut out, &x, |x| x.max(0.0) + math::ln_1p_of_fraction(math::exp(-x.abs())));
    check(&out, |x| if x > 40.0 { x } else { x.exp().ln_1p() });
    map(&mut out, &x, math::sigmoid);
    check(&out, |x| if x < -40.0 { x.exp() } else { 1.0 / (1.0 + (-x).exp()) });
}

#[test]
fn kernel_normal_tails_match_values_of_sixty_digits() {
    let x = [f64::NEG_INFINITY, -1e6, -40.0, -8.5, -1.0, 0.0, 0.3, 5.0, 30.0, f64::INFINITY];
    let logs = [
        f64::NEG_INFINITY,
        -500_000_000_014.734_4,
        -804.608_442_013_753_8,
        -39.197_396_428_217_67,
        -1.841_021_645_009_263_5,
        -std::f64::consts::LN_2,
        -0.481_410_161_588_481_2,
        -2.866_516_129_637_636e-7,
        -4.906_713_927_148_187e-198,
        0.0,
    ];
    let mut out = [0.0; 10];
    map(&mut out, &x, math::ln_normal_cdf);
    for ((found, log), x) in out.into_iter().zip(logs).zip(x) {
        assert_close(found, log, (2e-15 * -log).min(1.0));
        assert_close(math::normal_cdf(x), log.exp(), 1e-13 * log.exp());
        if x.abs() <= 40.0 {
            let hazard = (-0.5 * (x * x + std::f64::consts::TAU.ln()) - log).exp();
            assert_close(math::normal_hazard(-x), hazard, 1e-12 * hazard);
        }
    }
}

#[test]
fn rising_factorials_match_the_gamma_function_and_its_limit() {
    for x in [1e-5, 0.3, 1.0, 9.99, 10.0, 345.6] {
        for count in [0.0, 0.5, 1.0, 9.0, 977.0] {
            let exact = ln_gamma(x + count) - ln_gamma(x);
            assert_close(math::ln_rising(x, count), exact, 1e-12 * (1.0 + exact.abs()));
            let exact = digamma(x + count) - digamma(x);
            assert_close(math::ln_rising_slope(x, count), exact, 1e-11 * (1.0 + exact));
        }
    }
    assert_close(math::ln_rising(1e18, 3.0), 3.0 * 1e18f64.ln(), 1e-13);
    assert_close(math::ln_rising_slope(1e18, 3.0), 3e-18, 1e-30);
}

#[test]
fn kernel_products_of_shares_are_exact_and_do_not_depend_on_their_company() {
    let mut rng = Xoshiro256PlusPlus::seed_from_u64(5);
    for (count, rows) in [(1, 8), (2, 64), (7, 512), (9, 1104)] {
        let mut single = || Vec::from_iter(uniform(&mut rng, rows).into_iter().map(|x| x as f32));
        let weights = Vec::from_iter(single().into_iter().map(f64::from));
        let vectors = Vec::from_iter((0..count).map(|_| single()));
        let vectors = Vec::from_iter(vectors.iter().map(Vec::as_slice));
        let mut all = vec![f64::NAN; count * count];
        shares::products(&mut all, &vectors, &weights, &vectors, 0..rows);
        for (at, &found) in all.iter().enumerate() {
            let (a, b, mut alone) = (vectors[at / count], vectors[at % count], [0.0]);
            let term = |row: usize| weights[row] * f64::from(a[row]) * f64::from(b[row]);
            assert_close(found, (0..rows).map(term).sum(), 1e-12);
            shares::products(&mut alone, &[b], &weights, &[a], 0..rows);
            assert_eq!(alone, [found]);
        }
        let (odd, mut added) = (&vectors[0][1..], vec![1.0; rows - 1]);
        shares::add_scaled(&mut added, 2.0, odd);
        assert_close(sum(&added), (rows - 1) as f64 + 2.0 * shares::sum(odd), 1e-10);
        let terms = Vec::from_iter(vectors.iter().map(|shares| (&shares[1..], 0.5)));
        let mut together = vec![1.0; rows - 1];
        shares::add_all(&mut together, &terms);
        for (row, &found) in together.iter().enumerate() {
            let parts = terms.iter().map(|(shares, amount)| amount * f64::from(shares[row]));
            assert_close(found, 1.0 + parts.sum::<f64>(), 1e-14);
        }
        assert_close(shares::sum(odd), odd.iter().copied().map(f64::from).sum(), 1e-12);
    }
}

#[test]
fn kernel_shortcuts_for_whole_words_change_nothing() {
    let mut rng = Xoshiro256PlusPlus::seed_from_u64(7);
    for words in [5, 32, 64, 141] {
        // Each word has neighbouring bins, which may wrap round to the highest.
        let bin = |place: usize| (place / WORD % 11 + rng.random_range(0..2)) as u16;
        let bins = Vec::from_iter((0..words * WORD).map(bin).map(|bin| bin.wrapping_sub(1)));
        let [lowest, highest] = [u16::min, u16::max].map(|end| {
            Vec::from_iter(bins.chunks(WORD).flat_map(|word| word.iter().copied().reduce(end)))
        });
        let mut rows = row_set(&mut rng, words);
        rows.iter_mut().filter(|_| rng.random()).for_each(|word| *word = u64::MAX);
        for (shift, last) in [(0, 0), (0, 4), (1, 0), (1, 4), (0, u16::MAX - 1)] {
            let below = Below { shift, last };
            let (mut right, mut left) = (rows.clone(), vec![u64::MAX; words]);
            below.split_within(&mut right, &mut left, &bins, [&lowest, &highest]);
            let goes_left = |&row: &usize| bins[row].wrapping_add(shift) <= last;
            assert!(members(&left).eq(members(&rows).filter(goes_left)));
            assert!(members(&right).eq(members(&rows).filter(|row| !goes_left(row))));
        }
        let (mut values, mut levels) = (vec![0.0; words * WORD], vec![0.0; words]);
        masked_add_or_level(&mut values, &mut levels, &rows, 0.5);
        let sum = |row: usize| values[row] + levels[row / WORD];
        assert!((0..words * WORD).filter(|&row| sum(row) != 0.0).eq(members(&rows)));
        assert!(members(&rows).all(|row| sum(row) == 0.5));
    }
}

#[test]
fn kernel_row_sets_match_loops_over_rows() {
    let mut rng = Xoshiro256PlusPlus::seed_from_u64(2);
    for words in [1, 7, 8, 19, 50] {
        let rows = row_set(&mut rng, words);
        let bins: Vec<u8> = (0..words * WORD).map(|_| rng.random()).collect();
        let (values, weights) = (uniform(&mut rng, words * WORD), uniform(&mut rng, words));
        let wide: Vec<u16> = bins.iter().map(|&bin| u16::from(bin) * 257).collect();
        let check_split = |left: &[u64], right: &[u64], goes_left: &dyn Fn(u16) -> bool| {
            assert!(members(left).eq(members(&rows).filter(|&i| goes_left(wide[i]))));
            assert!(members(right).eq(members(&rows).filter(|&i| !goes_left(wide[i]))));
        };
        let (mut right, mut left) = (rows.clone(), vec![u64::MAX; words]);
        Below { shift: 1, last: 40_000 }.split(&mut right, &mut left, &wide);
        check_split(&left, &right, &|bin| bin < 40_000 || bin == u16::MAX);
        let (mut right, table): (_, [u64; 4]) = (rows.clone(), rng.random());
        split_by_table(&mut right, &mut left, &wide, &table);
        check_split(&left, &right, &|bin| members(&table).any(|i| i == usize::from(bin % 256)));

        assert_close(masked_sum(&rows, &values), members(&rows).map(|i| values[i]).sum(), 1e-12);
        let (mut added, mut expected) = (values.clone(), values.clone());
        masked_add(&mut added, &rows, 0.5);
        members(&rows).for_each(|i| expected[i] += 0.5);
        assert_eq!(added, expected);

        let (mut painted, mut expected) = (bins.clone(), bins.clone());
        paint(&mut painted, &rows, 7);
        members(&rows).for_each(|i| expected[i] = expected[i].wrapping_add(7));
        assert_eq!(painted, expected);

        let weight = |rows: &[u64]| members(rows).map(|i| weights[i / WORD]).sum::<f64>();
        assert_close(overlap(&rows, &left, &weights), weight(&left), 1e-11);
        let sets = row_set(&mut rng, 2 * words * LANES).as_chunks::<LANES>().0.to_vec();
        let mut out = [0.0; 2 * LANES];
        overlaps(&mut out, &rows, &weights, &sets, words);
        for (j, &got) in out.iter().enumerate() {
            let shared = (0..words).map(|w| rows[w] & sets[j / LANES * words + w][j % LANES]);
            assert_close(got, weight(&shared.collect::<Vec<_>>()), 1e-11);
        }
        let (mut by_row, listed): (_, Vec<_>) =
            ([0.0; 2 * LANES], members(&rows).map(|i| (i, weights[i / WORD])).collect());
        add_memberships(&mut by_row, &listed, &sets, words);
        by_row.iter().zip(out).for_each(|(&got, expected)| assert_close(got, expected, 1e-11));

        let (amounts, mut added) = (uniform(&mut rng, LANES + 3), values.clone());
        add_sets(&mut added, &amounts, &sets, words);
        for (i, &got) in added.iter().enumerate() {
            let has_row =
                |&j: &usize| sets[j / LANES * words + i / WORD][j % LANES] >> (i % WORD) & 1 == 1;
            assert_close(
                got,
                values[i] + (0..amounts.len()).filter(has_row).map(|j| amounts[j]).sum::<f64>(),
                1e-14,
            );
        }
        for first in [0, 3, 63] {
            let mut flags = vec![9.0; words * WORD - first];
            indicators(&mut flags, &rows, first);
            let is_in = |row: usize| f64::from(members(&rows).any(|member| member == row));
            assert!(flags.into_iter().eq((first..words * WORD).map(is_in)));
        }
        assert_eq!(count(&rows), members(&rows).count());
        assert_eq!(distance(&rows, &left), members(&right).count());
    }
}

#[test]
fn kernel_single_precision_matches_loops_over_rows() {
    let mut rng = Xoshiro256PlusPlus::seed_from_u64(4);
    for words in [1, 7, 150] {
        let rows = row_set(&mut rng, words);
        let mut singles = |len| uniform(&mut rng, len).iter().map(|&u| u as f32).collect();
        let (values, weights): (Vec<_>, Vec<_>) = (singles(words * WORD), singles(words));
        let sum = members(&rows).map(|i| f64::from(values[i])).sum();
        assert_close(single::masked_sum(&rows, &values), sum, 1e-6 * words as f64);

        let (mut added, mut expected) = (values.clone(), values);
        single::masked_add(&mut added, &rows, &weights, 0.3);
        members(&rows).for_each(|i| expected[i] += 0.3 * weights[i / WORD]);
        assert_eq!(added, expected);
    }
}

#[test]
fn aligned_buffers_keep_their_values_and_start_on_a_cache_line() {
    let mut buffer = Aligned::<f64>::default();
    for len in 1..200 {
        buffer.grow_to(len);
        buffer[len - 1] += len as f64;
        assert_eq!(buffer.as_ptr().addr() % 64, 0);
    }
    assert!(buffer.clone().iter().copied().eq((1..200).map(f64::from)));
}

#[test]
fn kernel_matrix_products_match_plain_loops() {
    let mut rng = Xoshiro256PlusPlus::seed_from_u64(3);
    for width in 1..70 {
        let (height, stride) = (5, width + 3);
        let matrix = uniform(&mut rng, height * stride);
        let (across, down) = (uniform(&mut rng, width), uniform(&mut rng, height));
        let at = |i: usize, j: usize| matrix[i * stride + j];
        assert_close(sum(&across), across.iter().sum(), 1e-13);

        let mut kept = vec![0.0; width];
        let found = keep_at_most(&mut kept, &across, -1.0, 0.3);
        assert!(across.iter().map(|x| -x).filter(|&x| x <= 0.3).eq(kept.drain(..found)));

        let mut out = vec![0.0; height];
        let whole = width / LANES * LANES;
        dot_rows(&mut out, &matrix, stride, &across[..whole]);
        for (i, &got) in out.iter().enumerate() {
            assert_close(got, (0..whole).map(|j| at(i, j) * across[j]).sum(), 1e-13);
        }
        let mut out = vec![0.0; width];
        combine_rows(&mut out, &matrix, stride, &down);
        for (j, &got) in out.iter().enumerate() {
            assert_close(got, (0..height).map(|i| at(i, j) * down[i]).sum(), 1e-13);
        }
        let mut out = [0.0; 3];
        inner_products(&mut out, &matrix, &[2 * stride, 0], whole);
        for (got, (a, b)) in out.into_iter().zip([(2, 2), (0, 2), (0, 0)]) {
            assert_close(got, (0..whole).map(|j| at(a, j) * at(b, j)).sum(), 1e-13);
        }
        let mut out = vec![0.0; whole];
        signed_sum(&mut out, &matrix, &[0, stride], &[3 * stride]);
        assert!((0..whole).all(|j| out[j] == at(0, j) + at(1, j) - at(3, j)));
        let mut updated = matrix.clone();
        add_outer(&mut updated, stride, &down, &across[..whole]);
        for (k, &got) in updated.iter().enumerate() {
            let (i, j) = (k / stride, k % stride);
            let added = if j < whole { down[i] * across[j] } else { 0.0 };
            assert_close(got, at(i, j) + added, 1e-15);
        }
    }
}

#[test]
fn narrower_instruction_sets_pass_the_same_tests() {
    for level in ["avx2", "baseline"] {
        let run = std::process::Command::new(std::env::current_exe().unwrap())
            .arg("tests::kernel_")
            .env("ARBOLEDA_SIMD", level)
            .output()
            .unwrap();
        let printed = String::from_utf8_lossy(&run.stdout);
        assert!(printed.contains("ok. 7 passed"), "{level}: {printed}");
    }
}
