//! `pdp`, `ice`, `importance`, `interactions`, `compare` and `report`.

use crate::{BRIEF, Desk, Outcome, sales};
use std::fs;

const MODEL: &str = "sales.csv 'count ~ bart(price, city, day, m=10)' --family poisson";

fn header(outcome: &Outcome) -> &str {
    outcome.stdout.lines().next().unwrap()
}

#[test]
fn pdp_and_ice_are_what_predict_gives_with_the_column_set() {
    let desk = Desk::new();
    desk.fit(MODEL);
    let (pdp, ice) = (desk.succeed("pdp fit City"), desk.succeed("ice fit city"));
    assert_eq!(
        (header(&pdp), header(&ice)),
        ("variable,value,mean,lower,upper", "variable,row,value,mean")
    );
    assert_eq!(pdp.cells("value"), ["Lima", "Málaga", "Oslo"]);
    assert_eq!((ice.cells("row")[0], ice.cells("row")[179]), ("1", "60"));

    desk.write("oslo.csv", sales().replace("Lima", "Oslo").replace("Málaga", "Oslo"));
    let predicted = desk.succeed("predict fit oslo.csv").numbers("mean");
    assert!((pdp.numbers("mean")[2] - predicted.iter().sum::<f64>() / 60.0).abs() < 1e-9);
    let curves = ice.numbers("mean");
    assert!(curves.chunks(3).zip(predicted).all(|(curve, mean)| (curve[2] - mean).abs() < 1e-9));

    let chosen = desk.succeed("ice fit city --rows 60 --centred").numbers("mean");
    assert_eq!(chosen.len(), 3);
    assert!((chosen[2] - (curves[179] - curves[177])).abs() < 1e-9);
    let sampled = desk.succeed("ice fit day --at -5,70 --sample 4 --link");
    assert!(
        sampled.cells("value")[6..] == ["-5", "70"] && sampled.stderr.contains("4 of the rows")
    );
}

#[test]
fn each_command_ranks_or_varies_and_draws() {
    let desk = Desk::new();
    desk.fit(MODEL);
    let drawn = |line: &str, words: &str| {
        let outcome = desk.succeed(&format!("{line} --plot new/picture.svg"));
        assert!(
            fs::read_to_string(desk.path("new/picture.svg")).unwrap().contains(words),
            "{line}"
        );
        outcome
    };
    let importance = drawn("importance fit --method backward", "Variable importance");
    assert_eq!(header(&importance), "variable,r2,lower,upper,inclusion");
    assert_eq!(importance.cells("variable")[0], "day");
    assert!(desk.succeed("importance fit").numbers("inclusion").is_sorted_by(|a, b| a >= b));
    assert!(drawn("interactions fit", "×").numbers("strength").is_sorted_by(|a, b| a >= b));
    assert_eq!(drawn("pdp fit", "Málaga").cells("variable").len(), 11 + 3 + 30);
    assert_eq!(drawn("pdp fit city price --pair", "on a pair").cells("value2").len(), 3 * 11);
    drawn("ice fit", "one row");

    desk.succeed(&format!("fit sales.csv 'count ~ price' --family poisson {BRIEF} --out line"));
    assert!(
        drawn("compare line fit", "leave-one-out").stdout.contains("`fit` predicts best, by more")
    );
    desk.succeed("report fit/.");
    let page = fs::read_to_string(desk.path("fit/report.html")).unwrap();
    assert!(page.contains("<h1>fit</h1>") && page.contains("count ~ bart(price, city, day, m=10)"));
    // A report does not stand in the way of the next fit, and does not outlive its own.
    desk.fit(MODEL);
    assert!(!desk.path("fit/report.html").exists());
}

#[test]
fn outputs_are_named_and_values_keep_their_form() {
    let desk = Desk::new();
    let line = |row: usize| {
        format!("{},2021-03-0{},{}\n", row % 7, 1 + row % 2, ["=A1", "b", ""][row % 3])
    };
    desk.write("odd.csv", format!("y,date,kind\n{}", (0..30).map(line).collect::<String>()));
    desk.fit("odd.csv 'y ~ bart(date, m=5)' 'sigma ~ bart(kind, m=5)' --family normal");
    let pdp = desk.succeed("pdp fit");
    assert_eq!(pdp.cells("value"), ["2021-03-01", "2021-03-02", "'=A1", "b", ""]);
    assert_eq!(pdp.cells("output"), ["mu", "mu", "sigma", "sigma", "sigma"]);
    assert_eq!(desk.succeed("importance fit --variable sigma").cells("output"), ["sigma_bart"]);
    assert!(desk.succeed("interactions fit").stderr.contains("no two predictors"));
}

#[test]
fn bad_requests_are_refused() {
    let desk = Desk::new();
    desk.fit(MODEL);
    desk.refuse("pdp fit prise", "no column named `prise`; the model has: price, city, day");
    desk.refuse("pdp fit day --pair", "exactly two columns");
    desk.refuse("pdp fit --at 1,2", "exactly one");
    desk.refuse("pdp fit --plot a.pdf", ".svg or .png");
    desk.refuse("ice fit --rows 61", "no row 61");
    desk.refuse("compare fit", "2 values required");
    desk.refuse("report nowhere", "nowhere");

    desk.succeed(&format!("fit sales.csv 'price ~ day' --family normal {BRIEF} --out line"));
    desk.refuse("importance line", "no BART variable");
    desk.refuse("compare fit line", "`fit` and `line` differ in observation 1");
    desk.succeed(&format!("fit {MODEL} --chains 1 --tune 20 --draws 1 --out single"));
    for command in ["pdp", "ice", "importance", "interactions", "report"] {
        desk.refuse(&format!("{command} single"), "at least 2 draws");
    }
}

#[test]
fn ordered_classes_are_explained_compared_and_reported_in_their_order() {
    let desk = Desk::new();
    let grade = |day: usize| ["poor", "fair", "good"][(day + 9 * (day % 3)) / 27];
    let rows: String = (0..60).map(|day| format!("{},{day}\n", grade(day))).collect();
    desk.write("grades.csv", format!("grade,day\n{rows}"));
    desk.refuse("fit grades.csv 'grade ~ day' --family ordinal --out fit", "ordered(grade, ");
    let model = "grades.csv --family ordinal 'ordered(grade, poor, fair, good) ~";
    desk.fit(&format!("{model} bart(day, m=5)'"));
    desk.succeed(&format!("fit {model} 1' {BRIEF} --out flat"));

    let predicted = desk.succeed("predict fit grades.csv");
    assert_eq!(predicted.cells("class")[..3], ["poor", "fair", "good"]);
    let predicted = predicted.numbers("mean");
    assert!(predicted.chunks(3).all(|row| (row.iter().sum::<f64>() - 1.0).abs() < 1e-9));
    assert!(predicted[0] > 0.5 && predicted[179] > 0.5, "{predicted:?}");

    // With one predictor, its effect at a value is the prediction for the row that has it.
    for command in ["pdp fit day --at 59", "ice fit day --at 59 --rows 1"] {
        let effect = desk.succeed(command);
        assert_eq!(effect.cells("output"), ["grade[poor]", "grade[fair]", "grade[good]"]);
        let means = effect.numbers("mean");
        assert!(means.iter().zip(&predicted[177..]).all(|(a, b)| (a - b).abs() < 1e-9));
    }
    assert!(desk.succeed("pdp fit day --at 0,59 --link").numbers("mean").is_sorted());
    assert!(desk.succeed("compare flat fit").stdout.contains("`fit` predicts best"));
    desk.succeed("report fit");
    assert!(fs::read_to_string(desk.path("fit/report.html")).unwrap().contains("poor|fair"));
}
