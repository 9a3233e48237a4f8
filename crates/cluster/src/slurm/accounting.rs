//! QOS and associations, from `sacctmgr`.

use super::Import;
use super::syntax::Record;
use super::value::Setting;
use crate::site::{Association, JobLimits, Limits, PreemptBy, Qos, Tres};
use crate::{Error, tres_text};

/// A spreadsheet's sums would become the highest priority, by which all others are divided.
fn ends_in_totals(qos: &[Qos]) -> bool {
    let [above @ .., last] = qos else {
        return false;
    };
    let sum = |of: fn(&Qos) -> f64| above.iter().map(of).sum::<f64>();
    above.len() > 1
        && f64::from(last.priority) == sum(|qos| qos.priority.into())
        && (last.usage_factor - sum(|qos| qos.usage_factor)).abs() < 1e-6
        && last.usage_factor > 1.0
}

fn indent(cell: &Setting) -> usize {
    let text = &cell.file.text[cell.value.clone()];
    text.len() - text.trim_start().len()
}

impl Import {
    pub(super) fn accounting(
        &mut self,
        qos: Vec<Record>,
        associations: Vec<Record>,
    ) -> Result<(), Error> {
        let (site, enforced) = (&self.site, self.site.scheduler.enforce_limits);
        let uses_qos =
            enforced || site.priority.qos > 0 || site.preemption.by == Some(PreemptBy::Qos);
        let uses_associations =
            enforced || site.priority.fair_share > 0 || site.priority.association > 0;
        if qos.is_empty() && uses_qos {
            self.assume(
                "qos.txt is missing or empty, so no QOS has a priority, a limit or a right to preempt.",
            );
        }
        if associations.is_empty() && uses_associations {
            self.assume("associations.txt is missing or empty, so accounts and users have equal shares and no limits.");
        }
        let last_name = qos.last().and_then(|record| record.get("Name")).cloned();
        for record in qos {
            self.qos(record)?;
        }
        if let Some(name) = last_name.filter(|_| ends_in_totals(&self.site.qos)) {
            return Err(name.error("a row of totals would count as one more QOS; remove it"));
        }
        let known: std::collections::HashSet<String> =
            self.site.qos.iter().map(|qos| qos.name.clone()).collect();
        for qos in &mut self.site.qos {
            qos.preempts.retain(|name| known.contains(name));
        }
        for index in 0..self.site.partitions.len() {
            let partition = &mut self.site.partitions[index];
            if let Some(name) = partition.qos.take_if(|name| !known.contains(name)) {
                let owner = format!("partition {}", partition.name);
                self.ignore_value(&owner, "QOS", &name);
            }
        }
        self.associations(associations, uses_associations)?;
        for index in 0..self.site.associations.len() {
            let default_qos = &mut self.site.associations[index].default_qos;
            if let Some(name) = default_qos.take_if(|name| !known.contains(name)) {
                self.ignore_value("an association", "DefaultQOS", &name);
            }
        }
        Ok(())
    }

    fn amounts(&mut self, owner: &str, record: &mut Record, keys: &str) -> Result<Tres, Error> {
        let read = |list: &Setting| {
            let amounts = self.tres(owner, list, tres_text::amount)?;
            match amounts
                .values()
                .all(|amount| amount.is_finite() && *amount >= 0.0)
            {
                true => Ok(amounts),
                false => Err(list.expected("amounts of 0 or more")),
            }
        };
        Ok(record.read(keys, read)?.unwrap_or_default())
    }

    fn total(&mut self, owner: &str, record: &mut Record) -> Result<Limits, Error> {
        Ok(Limits {
            jobs: record.read("GrpJobs", Setting::count)?,
            submitted_jobs: record.read("GrpSubmit|GrpSubmitJobs", Setting::count)?,
            tres: self.amounts(owner, record, "GrpTRES")?,
            // sacctmgr's aligned column is one letter too narrow for this name.
            running_minutes: self.amounts(owner, record, "GrpTRESRunMins|GrpTRESRunMin")?,
            minutes: self.amounts(owner, record, "GrpTRESMins")?,
            time: record.read("GrpWall", Setting::printed_time)?,
        })
    }

    /// The limits whose columns end in `short`, such as `PU`, or in `long`.
    fn each(
        &mut self,
        owner: &str,
        record: &mut Record,
        short: &str,
        long: &str,
    ) -> Result<Limits, Error> {
        Ok(Limits {
            jobs: record.read(&format!("MaxJobs{short}|MaxJobs{long}"), Setting::count)?,
            submitted_jobs: record.read(
                &format!("MaxSubmit{short}|MaxSubmitJobs{long}|MaxSubmitJobs{short}"),
                Setting::count,
            )?,
            tres: self.amounts(owner, record, &format!("MaxTRES{short}|MaxTRES{long}"))?,
            running_minutes: self.amounts(
                owner,
                record,
                &format!("MaxTRESRunMins{short}|MaxTRESRunMins{long}"),
            )?,
            ..Limits::default()
        })
    }

    fn per_job(&mut self, owner: &str, record: &mut Record) -> Result<JobLimits, Error> {
        Ok(JobLimits {
            time: record.read("MaxWall|MaxWallDurationPerJob", Setting::printed_time)?,
            tres: self.amounts(owner, record, "MaxTRES|MaxTRESPerJob")?,
            tres_per_node: self.amounts(owner, record, "MaxTRESPerNode")?,
            minutes: self.amounts(owner, record, "MaxTRESMins|MaxTRESMinsPerJob")?,
            min_tres: self.amounts(owner, record, "MinTRES|MinTRESPerJob")?,
        })
    }

    fn qos(&mut self, mut record: Record) -> Result<(), Error> {
        let Some(name) = record.remove("Name") else {
            return Ok(());
        };
        let mut qos = Qos::new(name.text());
        let known = &self.site.qos;
        if qos.name.is_empty()
            || known.len() == crate::Site::MAX_TYPES
            || known.iter().any(|known| known.name == qos.name)
        {
            return Err(name.expected("a new name, of one of at most 4,096 QOS"));
        }
        let owner = &format!("QOS {}", qos.name);
        record.set("Priority", &mut qos.priority, Setting::count)?;
        record.set("UsageFactor", &mut qos.usage_factor, |factor| {
            let number = factor
                .text()
                .replace(',', ".")
                .parse()
                .ok()
                .filter(|number| (0.0..=1e9).contains(number));
            number.ok_or_else(|| factor.expected("a number from 0 to 1e9"))
        })?;
        qos.preempts = record
            .take("Preempt")
            .map(|list| list.words())
            .unwrap_or_default();
        qos.preempt_mode = self.preempt_mode(owner, &mut record)?;
        qos.preempt_exempt_time = record.read("PreemptExemptTime", Setting::printed_time)?;
        if let Some(list) = record.take("Flags") {
            for flag in list.items() {
                match &*flag.key().to_ascii_lowercase() {
                    "overpartqos" => qos.over_partition_qos = true,
                    "partitiontimelimit" => qos.over_partition_time = true,
                    "partitionmaxnodes" => qos.over_partition_nodes = true,
                    "partitionminnodes" => qos.under_partition_nodes = true,
                    "noreserve" => qos.no_bookings = true,
                    "denyonlimit" | "partqos" => {}
                    _ => self.ignore_item(owner, &list, &flag),
                }
            }
        }
        qos.total = self.total(owner, &mut record)?;
        qos.per_job = self.per_job(owner, &mut record)?;
        qos.per_account = self.each(owner, &mut record, "PA", "PerAccount")?;
        qos.per_user = self.each(owner, &mut record, "PU", "PerUser")?;
        self.ignore_rest_of_row(owner, &record);
        self.site.qos.push(qos);
        Ok(())
    }

    fn associations(&mut self, records: Vec<Record>, are_used: bool) -> Result<(), Error> {
        // The accounts above the present row, each with its indent, where the option `tree` was given.
        let mut above: Vec<(usize, String)> = Vec::new();
        let (mut has_parents, mut seen) = (false, std::collections::HashSet::new());
        // In a tree, only `root` has no indent. Elsewhere a space before a name is a stray one.
        let is_tree = (records.iter().filter_map(|record| record.get("Account")))
            .all(|account| account.is(Association::ROOT) || indent(account) > 0);
        for mut record in records {
            let Some(account) = record.remove("Account") else {
                continue;
            };
            let mut entry = Association::account(account.text());
            let name = |record: &mut Record, keys| record.take(keys).map(|name| name.text());
            entry.user = record
                .remove("User")
                .map(|user| user.text())
                .filter(|user| !user.is_empty());
            entry.partition = name(&mut record, "Partition").filter(|_| entry.user.is_some());
            if entry.account.is_empty()
                || !seen.insert((
                    entry.account.clone(),
                    entry.user.clone(),
                    entry.partition.clone(),
                ))
            {
                return Err(account.expected("an association that has not been listed yet"));
            }
            entry.default_qos = name(&mut record, "Def QOS|DefaultQOS");
            if entry.user.is_none() {
                let indent = if is_tree { indent(&account) } else { 0 };
                above.truncate(above.partition_point(|(depth, _)| *depth < indent));
                has_parents |= !above.is_empty()
                    || record
                        .get("Par Name")
                        .or(record.get("ParentName"))
                        .is_some();
                let parent = name(&mut record, "Par Name|ParentName")
                    .or(above.last().map(|(_, name)| name.clone()));
                entry.parent = parent.filter(|parent| parent != Association::ROOT);
                above.push((indent, entry.account.clone()));
            }
            match record.take("Share|Shares|FairShare") {
                Some(shares) if shares.is("parent") => entry.shares_of_parent = true,
                Some(shares) => entry.shares = shares.count()?,
                None => {}
            }
            entry.priority = record.read("Priority", Setting::count)?;
            let owner = "an association";
            entry.total = self.total(owner, &mut record)?;
            entry.per_job = self.per_job(owner, &mut record)?;
            entry.per_user = self.each(owner, &mut record, "", "")?;
            self.ignore_rest_of_row(owner, &record);
            self.site.associations.push(entry);
        }
        if are_used && !has_parents && !self.site.associations.is_empty() {
            self.assume("associations.txt does not show the accounts' parents, so all are taken to be under `root`.");
        }
        Ok(())
    }
}
