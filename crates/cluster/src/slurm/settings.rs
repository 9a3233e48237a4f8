//! The settings of the cluster as a whole.

use gridloom_core::units::MINUTE;

use super::Import;
use super::ignored::{HARMLESS_PARAMETERS, starts_with_any};
use super::syntax::Record;
use super::value::Setting;
use crate::site::{Factor, FairShare, PreemptBy, PreemptMode, Tres};
use crate::state::Resource;
use crate::{Error, Memory, Simulator, tres_text};

pub(super) fn default_memory(record: &mut Record) -> Result<Option<Memory>, Error> {
    let mut found = None;
    let keys = ["DefMemPerCPU", "DefMemPerNode", "DefMemPerGPU"];
    for (key, memory) in keys
        .into_iter()
        .zip([Memory::PerCore, Memory::PerNode, Memory::PerGpu])
    {
        let size = record.read(key, |size| size.megabytes())?;
        found = found.or(size.filter(|&size| size > 0).map(memory));
    }
    Ok(found)
}

fn seconds(setting: &Setting) -> Result<f64, Error> {
    setting.count().map(f64::from)
}

fn positive_seconds(setting: &Setting) -> Result<f64, Error> {
    setting.positive().map(f64::from)
}

impl Setting {
    pub(super) fn megabytes(&self) -> Result<u64, Error> {
        let size = tres_text::amount("mem", &self.text())
            .filter(|size| (0.0..u32::MAX.into()).contains(size));
        size.map(|size| size as u64)
            .ok_or_else(|| self.expected("a number of megabytes"))
    }
}

impl Import {
    /// What `slurm.conf` states holds, and the running configuration gives its release's defaults.
    pub(super) fn settings(&mut self, stated: Record, running: Record) -> Result<(), Error> {
        let mut all = stated.clone();
        all.fill_from(&running);
        self.site.name = all
            .take("ClusterName")
            .map(|name| name.text())
            .unwrap_or_default();
        self.site.scheduler.started = all.read("BOOT_TIME", |time| time.moment(&self.dates))?;
        // `requeue_delay`, among the settings of the passes, takes the place of this.
        let mut credentials = Record::of(
            all.take("AuthInfo")
                .map(|list| list.items())
                .unwrap_or_default(),
        );
        credentials.set(
            "cred_expire",
            &mut self.site.scheduler.requeue_delay,
            seconds,
        )?;
        self.selection(&mut all)?;
        self.passes(&mut all)?;
        self.priority(&mut all)?;
        self.preemption(&mut all)?;

        let scheduler = &mut self.site.scheduler;
        let enforced = all
            .take("AccountingStorageEnforce")
            .map(|list| list.words())
            .unwrap_or_default();
        scheduler.enforce_limits = enforced
            .iter()
            .any(|word| matches!(&**word, "limits" | "safe" | "all" | "2"));
        all.set("JobRequeue", &mut scheduler.requeue, Setting::yes)?;
        if let Some(grace) = all.remove("OverTimeLimit") {
            scheduler.over_time_limit = match &*grace.text().to_ascii_lowercase() {
                "unlimited" | "infinite" => Simulator::MAX_TIME,
                _ if grace.is_unset() => 0.0,
                _ => grace.time()?,
            };
        }
        self.ignore_rest_of_cluster(&all, &stated);
        Ok(())
    }

    fn selection(&mut self, all: &mut Record) -> Result<(), Error> {
        let (kind, parameters) = (all.take("SelectType"), all.take("SelectTypeParameters"));
        let words = parameters.as_ref().map(Setting::words).unwrap_or_default();
        let unit = words.iter().find(|word| {
            matches!(
                word.trim_end_matches("_memory"),
                "cr" | "cr_core" | "cr_cpu" | "cr_socket" | "cr_board"
            )
        });
        let shares_nodes = unit.is_some_and(|unit| unit != "cr_memory");
        self.site.scheduler.whole_nodes = match &kind {
            Some(kind) if kind.is("select/linear") => true,
            Some(kind) if kind.is("select/cons_tres") || kind.is("select/cons_res") => false,
            Some(kind) if kind.text().to_ascii_lowercase().starts_with("select/") => {
                self.ignore("", kind);
                !shares_nodes
            }
            Some(kind) => return Err(kind.expected("select/cons_tres or select/linear")),
            None if shares_nodes => false,
            None => {
                self.assume("No SelectType is set, so jobs take whole nodes, as under Slurm 22.05. If yours share nodes, set `scheduler.whole_nodes = false`.");
                true
            }
        };
        let scheduler = &mut self.site.scheduler;
        scheduler.track_memory =
            unit.map_or(!scheduler.whole_nodes, |unit| unit.ends_with("_memory"));
        scheduler.least_loaded = words.iter().any(|word| word == "cr_lln" || word == "lln");
        scheduler.default_memory = default_memory(all)?;
        for (list, item) in parameters
            .iter()
            .flat_map(|list| list.items().into_iter().map(move |item| (list, item)))
        {
            let is_sharing =
                item.key().eq_ignore_ascii_case("CR_Memory") && !self.site.scheduler.whole_nodes;
            if is_sharing
                || starts_with_any(
                    item.key(),
                    &[
                        "crsocket",
                        "crboard",
                        "llsharedgres",
                        "multiplesharing",
                        "enforcebinding",
                    ],
                )
            {
                self.ignore_item("", list, &item);
            }
        }
        Ok(())
    }

    fn passes(&mut self, all: &mut Record) -> Result<(), Error> {
        let (main, backfill) = (&mut self.site.scheduler, &mut self.site.backfill);
        backfill.enabled = match all.take("SchedulerType") {
            Some(kind) if kind.is("sched/builtin") => false,
            Some(kind) if !kind.is("sched/backfill") => {
                return Err(kind.expected("sched/backfill or sched/builtin"));
            }
            _ => true,
        };
        let Some(list) = all.take("SchedulerParameters") else {
            return Ok(());
        };
        let mut items = Record::of(list.items());
        main.main_pass = !items
            .get("sched_interval")
            .is_some_and(|interval| interval.is("-1"));
        backfill.enabled &= !items
            .get("bf_interval")
            .is_some_and(|interval| interval.is("-1"));
        items.set("sched_interval", &mut main.interval, |time| {
            Ok(seconds(time)?.max(1.0))
        })?;
        items.set("default_queue_depth", &mut main.depth, Setting::count)?;
        items.set(
            "partition_job_depth",
            &mut main.partition_depth,
            Setting::limit,
        )?;
        items.set("sched_max_job_start", &mut main.max_starts, Setting::limit)?;
        items.set("batch_sched_delay", &mut main.submit_delay, seconds)?;
        items.set("requeue_delay", &mut main.requeue_delay, seconds)?;
        items.set("bf_interval", &mut backfill.interval, positive_seconds)?;
        items.set("bf_window", &mut backfill.window, |time| {
            Ok(positive_seconds(time)? * MINUTE)
        })?;
        items.set("bf_resolution", &mut backfill.resolution, positive_seconds)?;
        items.set(
            "bf_max_job_test|max_job_bf",
            &mut backfill.max_jobs,
            Setting::positive,
        )?;
        items.set(
            "bf_max_job_user",
            &mut backfill.max_jobs_per_user,
            Setting::limit,
        )?;
        items.set(
            "bf_max_job_assoc",
            &mut backfill.max_jobs_per_association,
            Setting::limit,
        )?;
        items.set(
            "bf_max_job_part",
            &mut backfill.max_jobs_per_partition,
            Setting::limit,
        )?;
        items.set(
            "bf_max_job_user_part",
            &mut backfill.max_jobs_per_user_and_partition,
            Setting::limit,
        )?;
        items.set("bf_max_job_start", &mut backfill.max_starts, Setting::limit)?;
        items.set(
            "bf_max_job_array_resv",
            &mut backfill.max_bookings_per_array,
            Setting::count,
        )?;
        items.set(
            "bf_job_part_count_reserve",
            &mut backfill.max_bookings_per_partition,
            Setting::limit,
        )?;
        items.set(
            "bf_node_space_size",
            &mut backfill.max_slices,
            Setting::limit,
        )?;
        items.set("bf_min_age_reserve", &mut backfill.min_age, seconds)?;
        items.set(
            "bf_min_prio_reserve",
            &mut backfill.min_priority,
            Setting::limit,
        )?;
        self.site.preemption.youngest_first = items.remove("preempt_youngest_first").is_some();
        for (key, item) in items.iter() {
            if !starts_with_any(key, HARMLESS_PARAMETERS) {
                self.ignore_item("", &list, item);
            }
        }
        Ok(())
    }

    fn priority(&mut self, all: &mut Record) -> Result<(), Error> {
        let tres = all.read("PriorityWeightTRES", |list| {
            self.tres("", list, tres_text::amount)
        })?;
        let priority = &mut self.site.priority;
        priority.tres = tres.unwrap_or_default();
        all.set("PriorityWeightAge", &mut priority.age, Setting::count)?;
        all.set(
            "PriorityWeightAssoc",
            &mut priority.association,
            Setting::count,
        )?;
        all.set(
            "PriorityWeightFairshare",
            &mut priority.fair_share,
            Setting::count,
        )?;
        all.set("PriorityWeightJobSize", &mut priority.size, Setting::count)?;
        all.set(
            "PriorityWeightPartition",
            &mut priority.partition,
            Setting::count,
        )?;
        all.set("PriorityWeightQOS", &mut priority.qos, Setting::count)?;
        all.set("PriorityMaxAge", &mut priority.max_age, Setting::time)?;
        all.set(
            "PriorityDecayHalfLife",
            &mut priority.half_life,
            Setting::time,
        )?;
        all.set("PriorityCalcPeriod", &mut priority.period, |period| {
            Ok(period.time()?.max(1.0))
        })?;
        all.set(
            "PriorityFavorSmall",
            &mut priority.favor_small,
            Setting::yes,
        )?;
        all.set(
            "FairShareDampeningFactor",
            &mut priority.dampening,
            Setting::positive,
        )?;
        if let Some(list) = all.take("PriorityFlags") {
            for flag in list.items() {
                self.priority_flag(&list, &flag);
            }
        }
        match all.take("PriorityType") {
            Some(kind) if kind.is("priority/basic") => self.site.priority = Default::default(),
            Some(kind) if !kind.is("priority/multifactor") => {
                return Err(kind.expected("priority/basic or priority/multifactor"));
            }
            None if self.site.priority != Default::default() => {
                self.assume("No PriorityType is set. The other priority settings are taken to mean priority/multifactor.");
            }
            _ => {}
        }
        Ok(())
    }

    fn priority_flag(&mut self, list: &Setting, flag: &Setting) {
        let priority = &mut self.site.priority;
        match &*flag.key().to_ascii_uppercase() {
            "ACCRUE_ALWAYS" => priority.accrue_always = true,
            "MAX_TRES" => priority.bill_largest = true,
            "NO_FAIR_TREE" => priority.algorithm = FairShare::Classic,
            "SMALL_RELATIVE_TO_TIME" => priority.size_per_minute = true,
            "NO_NORMAL_ALL" => {
                priority.unscaled = vec![
                    Factor::Association,
                    Factor::Partition,
                    Factor::Qos,
                    Factor::Tres,
                ]
            }
            "NO_NORMAL_ASSOC" => priority.unscaled.push(Factor::Association),
            "NO_NORMAL_PART" => priority.unscaled.push(Factor::Partition),
            "NO_NORMAL_QOS" => priority.unscaled.push(Factor::Qos),
            "NO_NORMAL_TRES" => priority.unscaled.push(Factor::Tres),
            "FAIR_TREE" | "CALCULATE_RUNNING" => {}
            other => {
                if other == "DEPTH_OBLIVIOUS" {
                    priority.algorithm = FairShare::Classic;
                }
                self.ignore_item("", list, flag);
            }
        }
    }

    fn preemption(&mut self, all: &mut Record) -> Result<(), Error> {
        let mode = self.preempt_mode("", all)?.unwrap_or(PreemptMode::Off);
        if let Some(list) = all.take("PreemptParameters") {
            for item in list.items() {
                if item.key().eq_ignore_ascii_case("youngest_first") {
                    self.site.preemption.youngest_first = true;
                } else {
                    self.ignore_item("", &list, &item);
                }
            }
        }
        let preemption = &mut self.site.preemption;
        all.set(
            "PreemptExemptTime",
            &mut preemption.exempt_time,
            Setting::time,
        )?;
        preemption.by = match all.take("PreemptType") {
            Some(kind) if kind.is("preempt/partition_prio") => Some(PreemptBy::Partition),
            Some(kind) if kind.is("preempt/qos") => Some(PreemptBy::Qos),
            Some(kind) if !kind.is("preempt/none") => {
                return Err(kind.expected("preempt/partition_prio, preempt/qos or preempt/none"));
            }
            _ => return Ok(()),
        };
        preemption.mode = mode;
        Ok(())
    }

    pub(super) fn preempt_mode(
        &mut self,
        owner: &str,
        record: &mut Record,
    ) -> Result<Option<PreemptMode>, Error> {
        let Some(setting) = record.take("PreemptMode") else {
            return Ok(None);
        };
        let (mode, is_modelled) = setting.preempt_mode()?;
        if !is_modelled {
            self.ignore(owner, &setting);
        }
        Ok(mode)
    }

    /// A list such as `cpu=8,mem=2G`. Resources that are not modelled are listed as ignored.
    pub(super) fn tres(
        &mut self,
        owner: &str,
        list: &Setting,
        amount: fn(&str, &str) -> Option<f64>,
    ) -> Result<Tres, Error> {
        let mut tres = Tres::new();
        for item in list.items().iter().filter(|item| !item.is("-1")) {
            let name = item.key().trim().to_ascii_lowercase();
            let amount = amount(&name, &item.text())
                .ok_or_else(|| list.expected("resources such as cpu=8,mem=2G"))?;
            match Resource::named(&name) {
                Some(_) => drop(tres.insert(name, amount)),
                None => self.ignore_item(owner, list, item),
            }
        }
        Ok(tres)
    }
}
