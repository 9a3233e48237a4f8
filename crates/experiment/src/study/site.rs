//! Sweeps of sites, and of what-if changes to them.

use std::path::{Path, PathBuf};
use std::sync::OnceLock;

use gridloom_cluster::{Job, Overrun, Site, Width};
use gridloom_study::xml::Element;
use gridloom_text::units::{format_exact_duration, parse_duration};
use gridloom_text::xml::Writer;

use super::batch::measures;
use super::file::{file, open_file, positive};
use super::kind::{
    Kind, MetricTable, Simulate, check_intensities, path_text, scaling, sweep_setters,
    with_intensities,
};
use super::settings::Settings;
use super::values::{ValueLists, print_values};
use super::{
    Error, Input, Level, Measures, Run, RunError, Simulation, Sweep, TraceInput, parse_values,
};
use crate::batch::TraceFile;
use crate::site::{Change, Factory, Results, Scenario, Tariff, Variant, Workload};

/// The level of `what-if` that changes nothing.
const UNCHANGED: &str = "no change";
/// What a site gives beside the metrics of a pool.
const METRICS: MetricTable<Results> = MetricTable(&[
    ("gpu_utilisation_pct", |run| run.site.overall.gpus_pct),
    ("memory_utilisation_pct", |run| run.site.overall.memory_pct),
    ("energy_kwh", |run| run.energy.as_ref()?.total.energy_kwh),
    ("energy_cost", |run| run.energy.as_ref()?.total.energy_cost),
    ("hardware_cost", |run| {
        run.energy.as_ref()?.total.hardware_cost
    }),
]);

/// Replays for every combination of site, trace, intensity, what-if and policy.
///
/// The first replication replays each trace as it is, and the others jitter it, as
/// [`Scenario::replication`] describes. Differences are taken against the unchanged site if there
/// are what-ifs, else against the first of several policies, and else against the first site.
#[derive(Debug, Clone, PartialEq, Default)]
#[non_exhaustive]
pub struct SiteSweep {
    /// What results call it; by default, `cluster` and its place in the study.
    pub name: Option<String>,
    /// Site files, `slurm.conf` files or folders of Slurm's exports, relative to the study's
    /// folder; at least one.
    pub sites: Vec<PathBuf>,
    /// The traces; at least one.
    pub traces: Vec<TraceInput>,
    /// The factors on the arrival rate; with none, 1.
    pub intensities: Vec<f64>,
    /// The changes to try. The unchanged site is always run too.
    pub what_ifs: Vec<WhatIf>,
    /// The policies; with none, each site's own.
    pub policies: Vec<Factory>,
    /// Which of a job's processor counts it asks for.
    pub width: Width,
    /// What happens to a job at its time limit.
    pub overrun: Overrun,
    /// The price of a kilowatt-hour.
    pub energy_price: Option<f64>,
    /// The seconds over which a node's price is spread; by default, five years.
    pub lifetime: Option<f64>,
}

/// Changes that a [`SiteSweep`] makes together.
#[derive(Debug, Clone, PartialEq, Eq)]
#[non_exhaustive]
pub struct WhatIf {
    /// The changes as a [`Variant`] reads them, such as `add:gpu=1+grow:20%`.
    pub changes: String,
    /// What results call it; by default, that text.
    pub name: Option<String>,
}

impl WhatIf {
    /// These changes, under their own text as a name.
    pub fn new(changes: impl Into<String>) -> Self {
        Self {
            changes: changes.into(),
            name: None,
        }
    }

    fn level(&self) -> Level {
        let name = self.name.as_ref().unwrap_or(&self.changes);
        Level::new(name).with_input(Input::new(format!("settings of {name}"), &self.changes))
    }
}

impl SiteSweep {
    /// A sweep of one trace on one site. Its fields hold the rarer settings.
    pub fn new(site: impl Into<PathBuf>, trace: TraceInput) -> Self {
        Self::default().with_site(site).with_trace(trace)
    }

    sweep_setters!();

    /// Adds a site.
    #[must_use]
    pub fn with_site(mut self, site: impl Into<PathBuf>) -> Self {
        self.sites.push(site.into());
        self
    }

    /// Adds a trace.
    #[must_use]
    pub fn with_trace(mut self, trace: TraceInput) -> Self {
        self.traces.push(trace);
        self
    }

    /// Adds a what-if.
    #[must_use]
    pub fn with_what_if(mut self, what_if: WhatIf) -> Self {
        self.what_ifs.push(what_if);
        self
    }

    /// Adds a built-in policy, or your own. The store knows a policy by its name alone.
    #[must_use]
    pub fn with_policy(mut self, policy: impl Into<Factory>) -> Self {
        self.policies.push(policy.into());
        self
    }

    /// The metrics that its runs give.
    pub fn metrics() -> impl Iterator<Item = &'static str> {
        measures::names().chain(METRICS.names())
    }

    fn settings(&self) -> Settings {
        Settings::default()
            .with_changed("width", self.width)
            .with_changed("overrun", self.overrun)
            .with("energy-price", self.energy_price)
            .with("lifetime", self.lifetime.map(format_exact_duration))
    }

    /// A site's level, and the site as it reads in the time zone of each trace.
    fn open(&self, site: &Path, folder: &Path) -> Result<(Level, Vec<Site>), Error> {
        let (mut level, mut copies) = (Level::new(path_text(site)), Vec::new());
        for trace in &self.traces {
            let zone = trace.time_zone.as_deref().unwrap_or("UTC");
            let opened = Site::open_in(folder.join(site), zone).map_err(Error::invalid)?;
            for file in opened.files.iter().filter(|_| copies.is_empty()) {
                let name = path_text(file.strip_prefix(folder).unwrap_or(file));
                level = level.with_input(Input::file(name, file)?);
            }
            copies.push(opened.site);
        }
        Ok((level, copies))
    }
}

impl From<SiteSweep> for Simulation {
    fn from(sweep: SiteSweep) -> Self {
        Self::Site(sweep)
    }
}

impl Kind for SiteSweep {
    fn element(&self) -> &'static str {
        "cluster"
    }

    fn name(&self) -> Option<&str> {
        self.name.as_deref()
    }

    fn level_counts(&self) -> Vec<usize> {
        vec![
            self.sites.len(),
            self.traces.len(),
            self.intensities.len(),
            self.what_ifs.len() + 1,
            self.policies.len(),
        ]
    }

    fn metric_names(&self) -> Vec<&'static str> {
        Self::metrics().collect()
    }

    fn input_paths(&self, folder: &Path) -> Vec<PathBuf> {
        let files = |site: PathBuf| Site::open(&site).map_or(vec![site], |opened| opened.files);
        let sites = self
            .sites
            .iter()
            .map(|site| folder.join(site))
            .flat_map(files);
        self.traces
            .iter()
            .map(|trace| folder.join(&trace.file))
            .chain(sites)
            .collect()
    }

    fn filters(&self) -> Vec<String> {
        let traces = self.traces.iter().filter_map(TraceInput::describe_filters);
        traces
            .chain(scaling("intensity", &self.intensities))
            .collect()
    }

    fn validate(&self) -> Result<(), String> {
        if self.sites.is_empty() || self.traces.is_empty() {
            return Err("a cluster simulation needs a site and a trace".into());
        }
        check_intensities(&self.intensities)
    }

    fn prepare(&self, sweep: Sweep, folder: &Path) -> Result<(Sweep, Simulate), Error> {
        let sites = self.sites.iter().map(|site| self.open(site, folder));
        let (site_levels, sites): (Vec<_>, Vec<_>) = sites.collect::<Result<_, _>>()?;
        let trace_levels = self.traces.iter().map(|trace| trace.level(folder));
        let mut variants = vec![Variant::new([])];
        for what_if in &self.what_ifs {
            let variant = what_if.changes.parse().map_err(Error::invalid)?;
            for (file, copies) in self.sites.iter().zip(&sites) {
                try_on(&copies[0], &variant).map_err(|error| {
                    Error::Setting(format!(
                        "{} on {}: {error}",
                        what_if.changes,
                        path_text(file)
                    ))
                })?;
            }
            variants.push(variant);
        }
        let what_ifs = self.what_ifs.iter().map(WhatIf::level);
        let sweep = sweep
            .with_levels("site", site_levels)
            .with_levels("workload", trace_levels.collect::<Result<Vec<_>, _>>()?);
        let mut sweep = with_intensities(sweep, &self.intensities).with_levels(
            "what-if",
            [Level::new(UNCHANGED)].into_iter().chain(what_ifs),
        );
        if !self.policies.is_empty() {
            sweep = sweep.with_factor("policy", &self.policies);
        }
        if !self.what_ifs.is_empty() {
            sweep = sweep.with_baseline("what-if", UNCHANGED);
        } else if self.policies.len() < 2 {
            sweep = sweep.with_baseline("site", path_text(&self.sites[0]));
        }
        let prepared = Prepared {
            definition: self.clone(),
            sites,
            traces: self
                .traces
                .iter()
                .map(|trace| (trace.trace_file(folder), OnceLock::new()))
                .collect(),
            variants,
        };
        Ok((
            self.settings().bind(sweep),
            Box::new(move |run| prepared.simulate(run)),
        ))
    }

    fn print(&self, xml: &mut Writer) {
        self.settings().print(xml);
        self.sites
            .iter()
            .for_each(|site| open_file(xml, "site", site).close());
        self.traces.iter().for_each(|trace| trace.print(xml));
        print_values(xml, "intensity", &self.intensities);
        for WhatIf { changes, name } in &self.what_ifs {
            xml.open("what-if")
                .set("changes", changes)
                .set_optional("name", name.as_ref())
                .close();
        }
        for policy in &self.policies {
            xml.open("policy").set("name", policy).close();
        }
    }
}

/// Makes the changes that need no jobs, so that a misspelt name stops a study before its runs.
fn try_on(site: &Site, variant: &Variant) -> Result<Scenario, crate::site::Error> {
    let changes = variant.changes.iter();
    let to_site =
        changes.filter(|change| !matches!(change, Change::Maintenance(..) | Change::Grow(..)));
    Variant::new(to_site.cloned()).of(&Scenario::new(
        Workload::new(Vec::<Job>::new()),
        site.clone(),
    ))
}

struct Prepared {
    definition: SiteSweep,
    /// By site, then by trace.
    sites: Vec<Vec<Site>>,
    /// Each is read by the first run that needs it.
    traces: Vec<(TraceFile, OnceLock<Result<Workload, String>>)>,
    variants: Vec<Variant>,
}

impl Prepared {
    fn simulate(&self, run: &Run<'_>) -> Result<Measures, RunError> {
        let (definition, trace, what_if) = (
            &self.definition,
            run.index("workload")?,
            run.index("what-if")?,
        );
        let (file, loaded) = &self.traces[trace];
        let jobs = loaded.get_or_init(|| Workload::read(file).map_err(|error| error.to_string()));
        let tariff = Tariff::new().with_per_kwh(definition.energy_price);
        let scenario = Scenario::new(jobs.clone()?, self.sites[run.index("site")?][trace].clone())
            .with_policy(
                run.index("policy")
                    .ok()
                    .map(|index| definition.policies[index].clone()),
            )
            .with_width(definition.width)
            .with_overrun(definition.overrun)
            .with_intensity(run.parse("intensity")?)
            .with_tariff(
                definition
                    .lifetime
                    .into_iter()
                    .fold(tariff, Tariff::with_lifetime),
            )
            .with_seed(run.seed())
            .with_replication(u64::from(run.replication() - 1))
            .with_timeline_steps(2)
            // Only the plain replay of the unchanged site can be held against the log.
            .with_fidelity(run.replication() == 1 && what_if == 0);
        let results = self.variants[what_if].of(&scenario)?.run()?;
        let measures = METRICS.read(&results, None, measures::of(&results.pool));
        // The jittered replays would repeat the warnings with slightly different counts.
        let warnings = results
            .pool
            .warnings
            .iter()
            .filter(|_| run.replication() == 1);
        let fit = results.pool.fidelity.as_ref().and_then(measures::doubt);
        let (workload, site) = (run.level("workload")?, run.level("site")?);
        let notes = fit
            .iter()
            .chain(warnings)
            .map(|note| format!("{workload} on {site}: {note}"));
        Ok(notes.fold(measures, Measures::with_note))
    }
}

pub(super) fn parse(element: &mut Element<'_>, lists: &mut ValueLists) -> SiteSweep {
    let mut sweep = SiteSweep {
        name: element.text("name"),
        width: element.value("width").unwrap_or_default(),
        overrun: element.value("overrun").unwrap_or_default(),
        energy_price: positive(element, "energy-price"),
        lifetime: element.with("lifetime", parse_duration),
        ..SiteSweep::default()
    };
    for mut child in element.children(&["site", "trace", "intensity", "what-if", "policy"]) {
        match child.name() {
            "site" => sweep.sites.push(file(&mut child)),
            "trace" => sweep.traces.push(TraceInput::parse(child)),
            "intensity" => sweep
                .intensities
                .extend(lists.read(&mut child, parse_values)),
            "what-if" => {
                let checked = |text: &str| text.parse::<Variant>().map(|_| text.to_owned());
                let changes = child.require("changes").with("changes", checked);
                let name = child.text("name");
                sweep
                    .what_ifs
                    .extend(changes.map(|changes| WhatIf { changes, name }));
            }
            _ => sweep.policies.extend(child.require("name").value("name")),
        }
    }
    sweep
}
