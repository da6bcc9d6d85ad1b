//! `arboleda fit`: from a table and formulas to a fit folder.

use crate::output::{Interval, note};
use crate::running::{self, RunArguments};
use anyhow::Result;
use arboleda::{Destination, Fit, Likelihood, Link, Regression, Run, Sampling, Table};
use clap::builder::{PossibleValuesParser, TypedValueParser};
use std::path::PathBuf;

const HELP: &str = "\
Formulas (put each in single quotes):
  count ~ bart(hour, temperature, factor(weekday))          trees; text columns are categories
  count ~ bart(., m=50)                                     classic BART, with no smooth trees
  claims ~ bart(.) + offset(log(holders))                   . is every column not used elsewhere
  seizures ~ bart(age, base) + treated + (1 | patient)      a linear term and a group effect
  hits | trials(shots) ~ bart(`distance (m)`)               binomial; backquotes around any name
  y ~ bart(.) + bart(., by=treated)                         a causal forest
  days | event(died) + weights(w) ~ bart(.)                 censoring and weights; also cens(), trunc()
  price ~ log(area) * district + (age | seller)             without bart(), an ordinary GLM
  alpha ~ bart(hour)                                        a further formula: sigma, nu, alpha, phi or psi

Examples:
  arboleda fit bikes.csv 'count ~ bart(.)' --family negative-binomial --out bikes
  arboleda fit bikes.csv 'count ~ bart(.)' 'alpha ~ bart(hour)' --family negative-binomial --out both
  arboleda fit trial.csv 'y ~ bart(age) + dose' --family normal --prior 'mu_dose ~ normal(0, 2)' --out trial

Ctrl-C or SIGTERM stops the sampling and saves the draws made so far. They never replace a complete
fit, but go beside it in DIR.interrupted. A long run also saves checkpoints as it goes, and
`arboleda extend` resumes it from either.

The folder holds the training data: every value of the columns that the formulas use. Share it only
with those who may see them.";

/// Fit a regression to a table, print its summary and save it in a folder
#[derive(clap::Args)]
#[command(after_help = HELP)]
pub struct Arguments {
    /// A CSV, TSV, Parquet or Arrow file
    data: PathBuf,
    /// The formula of the response, then any of other parameters
    #[arg(required = true, value_name = "FORMULA")]
    formulas: Vec<String>,
    /// The distribution of the response
    #[arg(long, value_name = "NAME", value_parser = family_parser())]
    family: Likelihood,
    /// The link of a family whose mu sets a probability, such as bernoulli or ordinal [default: logit]
    #[arg(long, value_name = "NAME", value_parser = link_parser())]
    link: Option<Link>,
    /// The folder to save the fit in, with a copy of the training data
    #[arg(long, value_name = "DIR")]
    out: PathBuf,
    /// Replace a fit that is already in that folder
    #[arg(long)]
    force: bool,
    /// Replace a default prior, as in 'alpha ~ exponential(1)'; may be repeated
    #[arg(long = "prior", value_name = "PRIOR")]
    priors: Vec<String>,
    /// The quantile that asymmetric-laplace estimates, between 0 and 1 [default: 0.5]
    #[arg(long, value_name = "Q")]
    quantile: Option<f64>,
    /// Count each of several rows that are copies of each other, as if all were measured apart
    #[arg(long)]
    count_copies: bool,
    /// Draw from the prior instead of the posterior
    #[arg(long, conflicts_with_all = ["until_converged", "max_draws"])]
    prior_only: bool,
    /// Write the draws of every row for ArviZ, even above 5,000 rows
    #[arg(long)]
    keep_rows: bool,
    #[command(flatten)]
    interval: Interval,
    #[command(flatten)]
    sampling: SamplingArguments,
    #[command(flatten)]
    run: RunArguments,
}

#[derive(clap::Args)]
#[command(next_help_heading = "Sampling")]
struct SamplingArguments {
    /// Independent chains
    #[arg(long, value_name = "N", default_value_t = Sampling::default().chain_count())]
    chains: usize,
    /// The number of the first chain, so that runs with one seed can be merged
    #[arg(long, value_name = "K", default_value_t = 0)]
    first_chain: usize,
    /// Tuning steps of each chain, which are discarded
    #[arg(long, value_name = "N", default_value_t = Sampling::default().tune_count())]
    tune: usize,
    /// Draws kept from each chain
    #[arg(long, value_name = "N", default_value_t = Sampling::default().draw_count())]
    draws: usize,
    /// Fixes the draws, on like machines [default: random, and printed]
    #[arg(long, value_name = "N")]
    seed: Option<u64>,
    /// Threads, whose number never changes a draw [default: all cores]
    #[arg(long, value_name = "N")]
    threads: Option<usize>,
    /// Particles in a step of particle Gibbs
    #[arg(long, value_name = "N")]
    particles: Option<usize>,
    /// Moves per tree and draw; 0 is particle Gibbs alone [default: chosen in tuning]
    #[arg(long, value_name = "N")]
    moves: Option<usize>,
    /// The acceptance rate that NUTS aims for; raise it if draws diverge
    #[arg(long, value_name = "RATE")]
    target_accept: Option<f64>,
}

fn family_parser() -> impl TypedValueParser<Value = Likelihood> {
    PossibleValuesParser::new(Likelihood::ALL.map(Likelihood::name)).try_map(|name| name.parse())
}

fn link_parser() -> impl TypedValueParser<Value = Link> {
    PossibleValuesParser::new(["logit", "probit", "cloglog"]).map(|name| match name.as_str() {
        "probit" => Link::Probit,
        "cloglog" => Link::Cloglog,
        _ => Link::Logit,
    })
}

impl SamplingArguments {
    fn settings(&self) -> Sampling {
        let settings = Sampling::default().chains(self.chains).tune(self.tune).draws(self.draws);
        let settings = settings.first_chain(self.first_chain);
        let settings = self.seed.into_iter().fold(settings, Sampling::seed);
        let settings = self.threads.into_iter().fold(settings, Sampling::threads);
        let settings = self.particles.into_iter().fold(settings, Sampling::particles);
        let settings = self.moves.into_iter().fold(settings, Sampling::moves);
        self.target_accept.into_iter().fold(settings, Sampling::target_accept)
    }
}

impl Arguments {
    pub fn run(self) -> Result<()> {
        let (regression, settings) = (self.regression()?, self.sampling.settings());
        settings.check()?;
        // The table is dropped here, so that a large one is not held while sampling.
        let built = regression.build(&Table::read(&self.data)?)?;
        let destination = Destination::new(&self.out).replace(self.force).keep_rows(self.keep_rows);
        destination.check(&built.model, &settings).map_err(running::with_advice)?;

        built.notes.iter().for_each(|text| note(format_args!("note: {text}")));
        note(format_args!("{}\n", built.description));
        if self.prior_only {
            let mut fit = self.interval.apply(arboleda::sample_prior(&built.model, settings)?)?;
            fit.annotate(Fit::DESCRIPTION, &built.description)?;
            return running::show_saved(&fit, &fit.save(destination)?, &self.out);
        }
        let run =
            Run::new(&built.model, settings)?.annotate(Fit::DESCRIPTION, &built.description)?;
        self.run.carry_out(run.save_to(destination), &self.out, &self.interval)
    }

    fn regression(&self) -> Result<Regression> {
        let first =
            Regression::new(&self.formulas[0], self.family)?.count_copies(self.count_copies);
        let all = self.formulas[1..].iter().try_fold(first, |all, formula| all.formula(formula))?;
        let all = self.priors.iter().try_fold(all, |all, prior| all.prior(prior))?;
        let all = self.link.into_iter().try_fold(all, Regression::link)?;
        Ok(self.quantile.into_iter().try_fold(all, Regression::quantile)?)
    }
}
