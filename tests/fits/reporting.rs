//! The HTML report.

use crate::{Result, SURVEY, brief, fit_of, noise, step, trial, uniform};
use arboleda::prelude::*;
use std::collections::BTreeSet;

#[track_caller]
fn assert_has(page: &str, phrases: &[&str]) {
    for phrase in phrases {
        assert!(page.contains(phrase), "the report lacks {phrase:?}");
    }
    assert_eq!(page.find("Not available").map(|at| &page[at..][..200]), None);
}

#[test]
fn a_report_has_the_model_the_advice_the_summary_and_every_picture() -> Result {
    let page = SURVEY.report("Weeds")?;
    assert_has(
        &page,
        &[
            "<h1>Weeds</h1>",
            "HalfNormal(sigma=1)",
            "too few draws",
            "What to do",
            "<td>effect</td>",
        ],
    );
    assert_has(
        &page,
        &["Convergence of the rows", "Traces and ranks", "square-root scale", "Pareto k is above"],
    );
    assert_has(
        &page,
        &[
            "Variable importance",
            "Variable inclusion",
            "change in log(expected",
            "dose × soil",
            "on a pair",
        ],
    );
    Ok(())
}

#[test]
fn a_report_has_the_parts_that_suit_the_fit() -> Result {
    let one_predictor = sample(&step(40)?, brief())?.report("")?;
    assert_has(&one_predictor, &["50% HDI", "density"]);

    let prior = SURVEY.prior()?.report("")?;
    assert_has(&prior, &["from the prior", "Partial dependence"]);
    assert!(!prior.contains("Pareto") && !prior.contains("Traces"));

    let model = Model::new();
    model.observe(
        "y",
        Normal::new(model.random("mu", Normal::new(0.0, 1.0))?, 1.0),
        noise(9, 1),
    )?;
    let no_trees = sample(&model, brief())?.report("")?;
    assert_has(&no_trees, &["Traces and ranks", "effective parameters"]);
    assert!(!no_trees.contains("Predictors"));

    let too_short_for_loo = sample(&model, brief().draws(2))?.report("")?;
    assert!(too_short_for_loo.contains("Not available: LOO needs at least"));
    Ok(())
}

#[test]
fn names_stay_text_and_the_page_needs_no_other_file() -> Result {
    let name = |end: &str| format!("<mark x=\"&\">{end}");
    let classes = || Categories::from_labels((0..60).map(|row| name(["é", "気", "я"][row % 3])));
    let x = Data::new().with(name("x"), uniform(60, 1)).with(name("kind"), classes());
    let model = Model::new();
    let f = model.bart(&name("f"), Bart::new(&x).trees(5).outputs(classes().levels))?;
    let scale = model.random(&name("scale"), HalfNormal::new(1.0))?;
    let p = model.deterministic(&name("p"), (scale * f).softmax())?;
    model.observe(&name("y"), Categorical::new(p), classes())?;
    let mut fit = sample(&model, brief().draws(100))?;
    fit.annotate("description", &name("formula"))?;

    let page = fit.report(&name("title"))?;
    assert_has(&page, &["&lt;mark x=&quot;&amp;&quot;&gt;formula", "&gt;気"]);
    let tags: BTreeSet<&str> =
        page.split('<').filter_map(|rest| rest.split([' ', '>']).next()).collect();
    let expected = "!DOCTYPE a body circle code div figcaption figure h1 h2 h3 head html li line meta nav p polygon \
                    polyline pre rect style svg table td text th title tr ul";
    for tag in tags {
        assert!(
            tag.is_empty() || expected.split(' ').any(|known| known == tag.trim_start_matches('/')),
            "{tag}"
        );
    }
    assert_eq!(page.matches("href=").count(), page.matches("href=\"#").count());
    assert!(!page.contains("src=") && !page.contains("url("));
    Ok(())
}

#[test]
fn a_report_names_only_the_groups_that_it_plots_and_no_hidden_variable() -> Result {
    for groups in [15, 40] {
        let label = |row: usize| format!("patient-{:02}", row % groups);
        let rows: String = noise(120, 1)
            .iter()
            .enumerate()
            .map(|(row, y)| format!("{},{y}\n", label(row)))
            .collect();
        let folder = tempfile::tempdir()?;
        std::fs::write(folder.path().join("table.csv"), format!("who,y\n{rows}"))?;
        let table = Table::read(folder.path().join("table.csv"))?;
        let built = Regression::new("y ~ (1 | who)", Likelihood::Normal)?.build(&table)?;
        let mut fit = sample(&built.model, brief().draws(100))?;
        fit.annotate("description", &built.description)?;

        let page = fit.report("")?;
        assert_has(
            &page,
            &[
                "labels and values from the data",
                "<td>effect of who</td>",
                "sd of the effect of who ~",
                "between groups",
            ],
        );
        assert!(!page.contains("__"));
        let pictures: String =
            page.split("<svg").skip(1).filter_map(|rest| rest.split("</svg>").next()).collect();
        let named = |text: &str| (0..groups).filter(|&group| text.contains(&label(group))).count();
        assert!(named(&page) == named(&pictures) && named(&page) <= 8);
        assert_eq!(named(&fit.summary().to_string()), groups);
    }
    Ok(())
}

#[test]
fn a_report_opens_with_what_was_found_and_has_no_internal_name() -> Result {
    let formula =
        "time | event(died) ~ bart(age, years, m=3) + bart(age, by=treated, m=2) + (age | ward)";
    let built = Regression::new(formula, Likelihood::Weibull)?.build(&trial(|_, _| ())?)?;
    let mut fit = sample(&built.model, brief().draws(100))?;
    fit.annotate("description", &built.description)?;
    let page = fit.report("")?;
    assert_has(
        &page,
        &[
            "24 events, 16 right-censored",
            "When treated goes from 0 to 1, the survival at ",
            "Kaplan-Meier",
            "slope of age by ward",
        ],
    );
    let sections = ["What was found", "Can it be trusted?", "Predictors", "Model", "Convergence"];
    assert!(sections.map(|title| page.find(&format!("{title}</h2>")).unwrap()).is_sorted());
    for internal in ["mu_", "`", "::", "__", "leaf_sd", "r_hat", "elpd"] {
        assert_eq!(page.find(internal).map(|at| &page[at - 40..at + 40]), None);
    }

    let series =
        fit_of("count ~ day + ward", Likelihood::Poisson, &trial(|_, _| ())?)?.report("")?;
    assert_has(&series, &["Over time", "Partial dependence", "When ward goes from north to west"]);
    assert!(!series.contains("mu_"));
    Ok(())
}
