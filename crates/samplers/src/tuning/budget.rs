//! What the forests of a model may spend on a draw, in the units of a move's cost.

use super::constants::TUNING;

/// The share of its need that each forest gets, given the `needs` of all.
pub(super) fn granted_share(needs: &[f64]) -> f64 {
    let largest = needs.iter().copied().fold(0.0, f64::max);
    let budget = TUNING.budget * (TUNING.reach * TUNING.budget / largest).min(1.0);
    (budget / needs.iter().sum::<f64>()).min(1.0)
}

#[cfg(test)]
mod tests {
    use super::*;

    /// In units of the budget.
    fn spent<const N: usize>(needs: [f64; N]) -> [f64; N] {
        let share = granted_share(&needs.map(|need| need * TUNING.budget));
        needs.map(|need| share * need)
    }

    #[test]
    fn needs_are_met_up_to_the_budget() {
        assert_eq!(spent([0.75, 0.125]), [0.75, 0.125]);
        assert_eq!(spent([1.5, 0.5]), [0.75, 0.25]);
    }

    #[test]
    fn a_hopeless_need_gets_little() {
        assert_eq!(spent([8.0 * TUNING.reach]), [0.125]);
    }
}
