//! Files and folders, through the public API.

mod damage;
mod files;
mod folders;
#[cfg(unix)]
mod replacing;

use arboleda_trace::{Group, Header, Variable};

/// Two chains of three draws, with every kind of variable, label and attribute.
fn posterior() -> Group {
    let header = Header::sampled(2, 3)
        .coord("output", vec!["μ", "a \"b\""])
        .coord("row", vec![1851.5, 1855.0])
        .coord("year", vec![2020_i64])
        .attr("seed", u64::MAX)
        .attr("seconds", 2.0)
        .attr("library", "arboleda");
    let f: Vec<f64> = (0..24).map(f64::from).collect();
    Group::new(header)
        .with(Variable::scalar("alpha", vec![0.1, f64::INFINITY, -0.0, 1e-310, 5.0, 6.0]))
        .with(Variable::array("f", [("output", 2), ("row", 2)], f))
        .with(Variable::scalar("diverging", vec![true, false, false, true, true, false]))
        .with(Variable::array("nothing", [("empty", 0)], Vec::<f64>::new()))
        .with(Variable::array("splits", [("year", 1)], vec![1_i64, 2, 3, 4, 5, i64::MIN]))
}
