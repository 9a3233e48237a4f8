//! From a sacct dump to one page that says what to buy, and how far to trust that.
//!
//! `cargo run --release --example director_page [DUMP LIMIT TYPE=PRICE...]`
//!
//! The default dump is a run of a real Slurm on synthetic jobs, which last seconds and not hours.
//! The site is drafted from the dump alone. If you have Slurm's settings, `Site::open` is better.

use anyhow::{Context, Result};
use gridloom::core::output;
use gridloom::experiment::batch::{self, TraceFile};
use gridloom::experiment::site::{Question, Scenario, Workload, draft};
use gridloom::report::site::plan_page;

const BUNDLED: &str = concat!(
    env!("CARGO_MANIFEST_DIR"),
    "/../fixtures/slurm/backfill/a/jobs.sacct.gz"
);

fn main() -> Result<()> {
    let mut arguments: Vec<String> = std::env::args().skip(1).collect();
    if arguments.is_empty() {
        arguments = [BUNDLED, "mean:30s", "cpu=9000", "big=25000", "gpu=45000"]
            .map(String::from)
            .into();
    }
    let [dump, limit, offers @ ..] = &arguments[..] else {
        anyhow::bail!("give a dump, a limit such as p95:2h, and prices such as cpu=9000");
    };
    let log = TraceFile::new(dump);

    // One pool of identical processors seldom resembles a cluster, and the verdict says so.
    println!(
        "{}\n",
        batch::Scenario::new(log.clone()).fidelity()?.describe()
    );

    let mut question = Question::new().with_sla(limit.parse()?).with_growth(0.2);
    for offer in offers {
        let (node_type, price) = offer.split_once('=').context("expected TYPE=PRICE")?;
        question = question.with_price(node_type, price.parse()?);
    }
    let plan = question.answer(&Scenario::new(Workload::read(&log)?, draft(&log)?))?;
    println!("{}\n\n{}", plan.fidelity.describe(), plan.describe());

    output::write("plan.html", plan_page(&plan).render())?;
    println!("\nThe page is plan.html.");
    Ok(())
}
