//! `effect`, `shapley`, `score`, `cv` and the options of `predict`, which the library's tests check
//! by their numbers. These check what is written.

use crate::{Desk, Outcome};

#[track_caller]
fn assert_table(outcome: &Outcome, header: &str, lines: usize) {
    assert_eq!(
        (outcome.stdout.lines().next(), outcome.stdout.lines().count()),
        (Some(header), 1 + lines)
    );
}

#[test]
fn each_question_writes_its_columns_and_its_picture() {
    let desk = Desk::new();
    desk.fit(
        "sales.csv 'count ~ bart(day, price, m=4) + city + (1 | shop)' --family hurdle-poisson",
    );
    let effect = "variable,from,to,mean,lower,upper,probability_positive";
    let predicted = "mean,lower,upper,response_lower,response_upper";
    let cases = [
        ("effect fit city --plot a.svg", effect.into(), 2),
        (
            "effect fit day --from 5 --to 50 --ratio --by shop --plot b.svg",
            format!("shop,{effect}"),
            5,
        ),
        (
            "effect fit price --each-row --where city=Oslo --data sales.csv --plot c.svg",
            format!("row,{effect}"),
            20,
        ),
        (
            "shapley fit sales.csv --rows 3,14 --plot d.svg",
            "row,variable,mean,lower,upper".into(),
            8,
        ),
        (
            "predict fit sales.csv --keep shop,price --quantiles 0.1,0.9 --plot e.svg",
            format!("row,shop,price,{predicted},q0.1,q0.9"),
            60,
        ),
        ("predict fit sales.csv --total", predicted.into(), 1),
        ("predict fit sales.csv --total --by city", format!("city,{predicted}"), 3),
        (
            "ice fit city --rows 1,2 --interval 0.5 --plot f.svg",
            "variable,row,value,mean,lower,upper".into(),
            6,
        ),
        ("score fit sales.csv", "metric,value,se".into(), 4),
        ("cv fit --folds 2 --group shop", "metric,value,se".into(), 4),
    ];
    for (line, header, lines) in cases {
        assert_table(&desk.succeed(line), &header, lines);
    }
    assert!(
        ["a", "b", "c", "d", "e", "f"]
            .iter()
            .all(|name| desk.path(&format!("{name}.svg")).is_file())
    );
    assert_eq!(
        desk.succeed("predict fit sales.csv --keep price").cells("price")[..2],
        ["1.25", "1.75"]
    );
    assert!(desk.succeed("effect fit day --ratio").numbers("lower")[0] > 2.0);

    desk.refuse("effect fit city --where shop", "like treated=1");
    desk.refuse("predict fit sales.csv --keep id", "no column \"id\"");
    desk.refuse("predict fit sales.csv --quantiles 90", "above 0 and below 1");
    desk.refuse("cv fit --time city", "need dates or numbers");
}

#[test]
fn any_interval_is_printed_and_drawn() {
    let desk = Desk::new();
    let fitted = desk
        .fit("sales.csv 'count ~ bart(day, price, m=4)' --family negative-binomial --interval 0.5");
    assert!(
        fitted.stdout.contains("hdi50_lower")
            && desk.succeed("summary fit").stdout.contains("hdi94_lower")
    );
    for command in [
        "predict fit sales.csv",
        "effect fit day",
        "pdp fit",
        "importance fit",
        "shapley fit --rows 1",
    ] {
        let [narrow, wide] = ["0.5", "0.975"].map(|level| {
            let outcome = desk.succeed(&format!("{command} --interval {level} --plot {level}.svg"));
            outcome.numbers("upper")[0] - outcome.numbers("lower")[0]
        });
        let picture = std::fs::read_to_string(desk.path("0.975.svg")).unwrap();
        assert!(
            narrow < wide && picture.contains("97.5%") && !picture.contains("94%"),
            "{command}"
        );
    }
    desk.succeed("report fit --interval 0.9");
    assert!(!std::fs::read_to_string(desk.path("fit/report.html")).unwrap().contains("94% "));
    desk.refuse("summary fit --interval 95", "such as 0.95");
}

#[test]
fn survival_has_a_line_for_each_time_and_measure() {
    let desk = Desk::new();
    let line = |row: usize| {
        format!(
            "{},{},{}\n",
            5 + row % 17 * (1 + row % 2),
            usize::from(!row.is_multiple_of(4)),
            ["old", "new"][row % 2]
        )
    };
    desk.write("trial.csv", format!("days,died,arm\n{}", (0..40).map(line).collect::<String>()));
    let fitted =
        desk.fit("trial.csv 'days | event(died) ~ factor(arm, reference=old)' --family weibull");
    assert!(fitted.stderr.contains("Rows: 40 (30 events, 10 right-censored)"));
    let effects = desk.succeed("effect fit arm --times 10,20");
    assert_eq!(
        effects.cells("output"),
        ["survival at 10", "restricted mean to 10", "survival at 20", "restricted mean to 20"]
    );
    assert_eq!([effects.cells("from")[0], effects.cells("to")[0]], ["old", "new"]);
    desk.write("new.csv", "arm\nnew\n");
    assert_table(
        &desk.succeed("predict fit new.csv --times 10,20,30 --plot curves.svg"),
        "row,time,mean,lower,upper",
        3,
    );
    assert_eq!(desk.succeed("score fit trial.csv").cells("metric"), ["log_density", "concordance"]);
    assert_table(&desk.succeed("pdp fit --times 10"), "variable,value,mean,lower,upper", 2);
}
