//! The coordinates of an axis in ArviZ.

use arboleda_trace::Labels;
use std::str::FromStr;

/// Numbers if every label is exactly how its number prints, so that `007` and `1.10` stay text.
pub(super) fn coordinates(labels: &[String]) -> Labels {
    // Only zero has two spellings that both print back.
    let is_plain = |number: &f64| number.is_finite() && number.to_bits() != (-0.0_f64).to_bits();
    let decimals = || numbers::<f64>(labels).filter(|numbers| numbers.iter().all(is_plain));
    (numbers::<i64>(labels).map(Labels::from))
        .or_else(|| decimals().map(Labels::from))
        .unwrap_or_else(|| labels.to_vec().into())
}

fn numbers<T: FromStr + ToString>(labels: &[String]) -> Option<Vec<T>> {
    let number = |label: &String| label.parse().ok().filter(|x: &T| x.to_string() == *label);
    labels.iter().map(number).collect()
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn labels_become_numbers_only_if_nothing_is_lost() {
        let of = |labels: [&str; 2]| coordinates(&labels.map(String::from));
        assert_eq!(of(["-3", "9007199254740993"]), vec![-3, (1_i64 << 53) + 1].into());
        assert_eq!(of(["0", "2.5"]), vec![0.0, 2.5].into());
        for text in ["007", "1.10", "+1", "1e3", "-0", "NaN", "inf", "9007199254740993.5", "a", ""]
        {
            assert_eq!(of(["0", text]), vec!["0", text].into());
        }
    }
}
