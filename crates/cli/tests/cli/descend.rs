//! `arboleda descend`.

use crate::Desk;

/// A grid on which `y = 2 + 4x + 10 [kind = "b"]` leaves residuals of ±1 that are orthogonal to the
/// columns: least squares gives exactly those coefficients, and an MSE of 1.
fn desk() -> Desk {
    let line = |row: usize| {
        let (x, kind, residual) = ((row / 4) as f64 / 10.0, row / 2 % 2, [-1.0, 1.0][row % 2]);
        format!("{},{x},{}\n", 2.0 + 4.0 * x + 10.0 * kind as f64 + residual, ["a", "b"][kind])
    };
    let desk = Desk::new();
    desk.write("line.csv", format!("y,x,kind\n{}NA,1,a\n", (0..80).map(line).collect::<String>()));
    desk
}

#[test]
fn every_method_estimates_the_terms_in_their_own_units() {
    let desk = desk();
    // An excess cost of 1% moves no coefficient here by more than a quarter.
    for (method, error) in [("batch", 1e-4), ("stochastic", 0.25), ("mini-batch", 0.25)] {
        let outcome =
            desk.succeed(&format!("descend line.csv 'y ~ .' --method {method} --validation 0"));
        assert!(outcome.stdout.starts_with("term,estimate\n"));
        assert_eq!(outcome.cells("term"), ["intercept", "x", "kind[b]"]);
        for (estimate, truth) in outcome.numbers("estimate").into_iter().zip([2.0, 4.0, 10.0]) {
            assert!((estimate - truth).abs() < error, "{method}: {outcome:?}");
        }
        for note in ["Converged", "(n = 80); least squares gives 1.", "left out: row 81"] {
            assert!(outcome.stderr.contains(note), "{outcome:?}");
        }
    }
}

#[test]
fn a_fifth_of_the_rows_is_held_out_as_the_seed_decides() {
    let desk = desk();
    let run = |seed| desk.succeed(&format!("descend line.csv 'y ~ x' --seed {seed}"));
    assert!(run(1).stderr.contains("(n = 16)"));
    assert_eq!(run(1).stdout, run(1).stdout);
    assert_ne!(run(1).stdout, run(2).stdout);
}

#[test]
fn the_history_shows_the_rate_at_work() {
    let desk = desk();
    // With only an intercept, a step closes twice the rate's share of the gap to the mean, 10.8.
    for (decay, second_rate) in
        [("", 0.1), ("--inverse-decay 1", 0.05), ("--exponential-decay 1", 0.1 / 1f64.exp())]
    {
        let outcome = desk.succeed(&format!(
            "descend line.csv 'y ~ 1' --raw --rate 0.1 {decay} --iterations 2 --validation 0 --history"
        ));
        assert_eq!(outcome.cells("step"), ["0", "1", "2"]);
        assert_eq!(outcome.cells("validation_cost"), [""; 3]);
        let expected = [0.0, 2.16, 2.16 + 2.0 * second_rate * (10.8 - 2.16)];
        for (found, expected) in outcome.numbers("intercept").into_iter().zip(expected) {
            assert!((found - expected).abs() < 1e-10, "{outcome:?}");
        }
        assert!(outcome.stderr.contains("Not converged") && outcome.stderr.contains("warning"));
    }
}

#[test]
fn each_picture_can_be_drawn() {
    let desk = desk();
    for (option, label) in [
        ("", "The path of theta"),
        ("--picture lines", "final fit"),
        ("--picture costs", "validation cost"),
        ("--picture path", "coefficient of kind[b]"),
    ] {
        desk.succeed(&format!("descend line.csv 'y ~ .' --plot descent.svg {option}"));
        let svg = std::fs::read_to_string(desk.path("descent.svg")).unwrap();
        assert!(svg.contains(label), "{option}");
    }
}

#[test]
fn terms_stay_text_in_a_spreadsheet() {
    let desk = Desk::new();
    desk.write("odd.csv", "y,=A1\n1,1\n2,3\n4,4\n");
    let line = "descend odd.csv 'y ~ .' --validation 0";
    assert_eq!(desk.succeed(line).cells("term"), ["intercept", "'=A1"]);
    assert!(desk.succeed(&format!("{line} --history")).stdout.contains(",intercept,'=A1\n"));
}

#[test]
fn refusals_name_their_cause() {
    let desk = desk();
    for (arguments, cause) in [
        ("'y ~ x' --raw --rate 5", "a rate of 0.11 would work"),
        ("'y ~ x' --rate -1", "the learning rate is -1"),
        ("'y ~ x' --validation 0.999", "none of the 80 rows for training"),
        ("'y ~ x' --batch-size 8", "--method mini-batch"),
        ("'y ~ x' --method mini-batch --batch-size 0", "the batch size is 0"),
        ("'y ~ x' --patience 3 --validation 0", "needs a validation share"),
        ("'y ~ x' --picture costs", "--plot"),
        ("'y ~ bart(x)'", "only linear terms"),
        ("'x ~ y'", "`y` is missing in row 81"),
    ] {
        desk.refuse(&format!("descend line.csv {arguments}"), cause);
    }
}
