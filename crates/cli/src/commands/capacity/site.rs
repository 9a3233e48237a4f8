//! `gridloom capacity --site`.

use std::path::PathBuf;

use gridloom::cluster::Opened;
use gridloom::core::output;
use gridloom::experiment::site::{Change, Plan, Question, Variant};
use gridloom::report::site::{options, plan_page};

use super::{Args, STATISTICS};
use crate::flags::values::positive;
use crate::flags::{Given, SITE, open_site};
use crate::ui::{Table, Ui, paragraphs, usage_error, verdict};

#[derive(Debug, clap::Args)]
pub(super) struct QuestionArgs {
    /// Find the cheapest addition of these node types that keeps the limit, as in cpu=9000,gpu=45000
    /// [default: the prices in the site file]
    #[arg(long, value_name = "TYPE=PRICE", value_delimiter = ',', value_parser = type_and_price, requires = "site", help_heading = SITE)]
    buy: Vec<(String, f64)>,

    /// Instead, find the addition that shortens waits most for at most this much
    #[arg(long, value_name = "AMOUNT", value_parser = positive, requires = "site", help_heading = SITE)]
    budget: Option<f64>,

    /// Compare the site with a changed copy; may be repeated, and + joins changes that are made
    /// together. The changes are add:TYPE=N, retire:TYPE=N, merge:PARTITION,PARTITION, set:KEY=VALUE,
    /// maintenance:START=LENGTH, time-limits:FACTOR, grow:PERCENT, grow:account/NAME=PERCENT,
    /// policy:NAME and power-down:IDLE_TIME
    #[arg(long, value_name = "CHANGE", requires = "site", help_heading = SITE)]
    change: Vec<Variant>,

    /// Compare the site with this other one, on the same jobs; may be repeated
    #[arg(long, value_name = "SITE", requires = "site", help_heading = SITE)]
    compare: Vec<PathBuf>,

    /// Say for how long the limit holds if the jobs grow by this much a year, such as 20%
    #[arg(long, value_name = "PERCENT", value_parser = percentage, requires_all = ["site", "sla"], help_heading = SITE)]
    growth: Option<f64>,

    /// How many jittered replays of a site give each interval [default: 10]
    #[arg(long, value_name = "N", value_parser = clap::value_parser!(u16).range(2..=1000), requires = "site", help_heading = STATISTICS)]
    replications: Option<u16>,
}

fn type_and_price(text: &str) -> Result<(String, f64), &'static str> {
    let parts = text.split_once('=');
    let parts = parts
        .and_then(|(name, price)| Some((name.trim().to_owned(), positive(price.trim()).ok()?)));
    parts.ok_or("expected a node type and a price above 0, with no separator of thousands, such as gpu=45000")
}

/// A bare number could be a share or a percentage, and growth may well pass 100%.
fn percentage(text: &str) -> Result<f64, &'static str> {
    let percent = text
        .strip_suffix('%')
        .and_then(|number| positive(number).ok());
    percent
        .map(|percent| percent / 100.0)
        .ok_or("expected a percentage above 0, such as 20%")
}

impl QuestionArgs {
    fn question(&self, args: &Args, others: Vec<Opened>) -> anyhow::Result<Question> {
        let mut question = Question::new().with_confidence(args.confidence);
        for (index, (name, price)) in self.buy.iter().enumerate() {
            if self.buy[..index].iter().any(|(earlier, _)| earlier == name) {
                return Err(usage_error(format!("--buy gives two prices for {name}")));
            }
            question = question.with_price(name, *price);
        }
        let other = |(path, opened): (&PathBuf, Opened)| {
            Variant::new([Change::Site(opened.site.into())]).with_name(path.display().to_string())
        };
        let variants = self
            .change
            .iter()
            .cloned()
            .chain(self.compare.iter().zip(others).map(other));
        Ok(question
            .given(variants, Question::with_variant)
            .given(args.sla, Question::with_sla)
            .given(self.budget, Question::with_budget)
            .given(self.growth, Question::with_growth)
            .given(
                self.replications.map(usize::from),
                Question::with_replications,
            ))
    }
}

pub(super) fn run(args: &Args, opened: Opened, ui: &Ui) -> anyhow::Result<()> {
    let others = args
        .question
        .compare
        .iter()
        .map(|path| open_site(path, args.scenario.time_zone()));
    let others = others.collect::<anyhow::Result<Vec<_>>>()?;
    let site_files = others.iter().chain([&opened]).flat_map(|site| &site.files);
    let ui = &args
        .scenario
        .files()
        .reads(site_files)
        .writes(&args.report)
        .check(ui)?;
    let question = args.question.question(args, others)?;
    let scenario = args.scenario.on_site(opened.site)?;

    let progress = ui.progress("replays", None);
    let plan = question.answer_with_progress(&scenario, |done| progress.set(done, None))?;
    drop(progress);

    if let Some(path) = &args.report {
        output::write(path, crate::report::render(plan_page(&plan)))?;
    }
    ui.warn(&plan.warnings);
    ui.result(&plan, || describe(&plan))
}

fn describe(plan: &Plan) -> String {
    paragraphs(&[
        plan.describe(),
        verdict(&plan.fidelity, true),
        Table::from(&options(plan)).to_string(),
        plan.describe_certainty().join(" "),
        plan.limits().join("\n"),
    ])
}
