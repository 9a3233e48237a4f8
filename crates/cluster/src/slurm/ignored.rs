//! Which of the settings that an import does not read could change a schedule.

use gridloom_core::text::fold_name;

use super::Import;
use super::syntax::Record;
use super::value::Setting;

/// The settings of a cluster that affect scheduling, each with the value at which it does not.
/// Keys are folded, and `0`, `no` and Slurm's words for none never affect it.
const CLUSTER: &[(&str, &str)] = &[
    ("burstbuffertype", ""),
    ("clifilterplugins", ""),
    ("completewait", ""),
    ("dependencyparameters", ""),
    ("epilog", ""),
    ("epilogslurmctld", ""),
    ("federationparameters", ""),
    ("jobsubmitplugins", ""),
    ("licenses", ""),
    ("maxjobcount", "10000"),
    ("maxmempercpu", ""),
    ("maxmempernode", ""),
    ("mcsplugin", "mcs/none"),
    ("nodefeaturesplugins", ""),
    ("priorityparameters", ""),
    ("prioritysitefactorplugin", "site_factor/none"),
    ("priorityusageresetperiod", ""),
    ("prolog", ""),
    ("prologslurmctld", ""),
    ("requeueexit", ""),
    ("requeueexithold", ""),
    ("resvoverrun", ""),
    ("suspendtime", ""),
    ("topologyparam", ""),
    (
        "topologyplugin",
        "topology/none|topology/default|topology/flat",
    ),
];

/// How the keys of a cluster begin that do not affect scheduling, or whose effect a log shows.
const HARMLESS: &[&str] = &[
    "accounting",
    "acctgather",
    "allowspec",
    "auth",
    "backup",
    "batchstart",
    "bcast",
    "cache",
    "cert",
    "checkpoint",
    "communication",
    "control",
    "corespec",
    "cpufreq",
    "cred",
    "crypto",
    "dataparser",
    "debug",
    "defcpupergpu",
    "defaultstorage",
    "disableroot",
    "eio",
    "enforcepartlimits",
    "epilogmsg",
    "epilogtimeout",
    "extsensors",
    "fastschedule",
    "firstjobid",
    "getenv",
    "gpufreq",
    "grestypes",
    "groupupdate",
    "hash",
    "healthcheck",
    "inactivelimit",
    "interactivestep",
    "jobacct",
    "jobcheckpoint",
    "jobcomp",
    "jobcontainer",
    "jobcredential",
    "jobfile",
    "keepalive",
    "kill",
    "launch",
    "logtime",
    "mail",
    "maxarray",
    "maxbatchrequeue",
    "maxdbd",
    "maxjobid",
    "maxnodecount",
    "maxstep",
    "maxtasks",
    "mcsparameters",
    "memlimit",
    "messagetimeout",
    "minjobage",
    "mpi",
    "namespace",
    "plug",
    "power",
    "prep",
    "prioritysitefactorparameters",
    "privatedata",
    "proctrack",
    "prologepilog",
    "prologflags",
    "prologtimeout",
    "propagate",
    "reboot",
    "reconfig",
    "resume",
    "resvepilog",
    "resvprolog",
    "returntoservice",
    "route",
    "salloc",
    "sbcast",
    "schedulerport",
    "schedulerroot",
    "schedulertimeslice",
    "scron",
    "slurm",
    "srun",
    "statesave",
    "suspend",
    "switch",
    "task",
    "tcp",
    "tls",
    "tmpfs",
    "trackwckey",
    "tree",
    "unkillable",
    "usepam",
    "vsize",
    "waittime",
    "x11",
];

/// The same for the items of `SchedulerParameters`.
pub(super) const HARMLESS_PARAMETERS: &[&str] = &[
    "allowzerolic",
    "disablehetjob",
    "disablejobshrink",
    "enablehetjob",
    "enableusertop",
    "ignore",
    "killinvaliddepend",
    "maxarraytasks",
    "maxdependdepth",
    "maxscript",
    "maxsubmitline",
    "nobackup",
    "noenv",
    "nohold",
    "requeuesetup",
    "salloc",
    "sbatch",
    "speccores",
    "stepretry",
    "wholehet",
    "wholepack",
];

pub(super) const PARTITION: &[(&str, &str)] = &[
    ("allowaccounts", "all"),
    ("allowgroups", "all"),
    ("allowqos", "all"),
    ("alternate", ""),
    ("denyaccounts", ""),
    ("denyqos", ""),
    ("exclusivetopo", ""),
    ("exclusiveuser", ""),
    ("gracetime", ""),
    ("maxcpuspernode", ""),
    ("maxcpuspersocket", ""),
    ("maxmempercpu", ""),
    ("maxmempernode", ""),
    ("overtimelimit", ""),
    ("reqresv", ""),
    ("rootonly", ""),
    ("selecttypeparameters", ""),
    ("state", "up"),
    ("suspendtime", ""),
    ("topology", ""),
];

/// How the columns of QOS and associations begin that affect scheduling. Beginnings also catch a
/// later release's limits, and names that a narrow column has cut short.
const ACCOUNTING: &[&str] = &[
    "def", "grace", "grp", "limit", "max", "min", "preempt", "prio", "usage",
];

fn has_effect(setting: &Setting, neutral: &str) -> bool {
    let text = setting.text().to_ascii_lowercase();
    let is_zero = text
        .split(' ')
        .next()
        .is_some_and(|number| number.chars().all(|c| "0:.".contains(c)));
    !(setting.is_unset()
        || is_zero
        || text == "no"
        || neutral.split('|').any(|value| value == text))
}

pub(super) fn starts_with_any(key: &str, beginnings: &[&str]) -> bool {
    let key = fold_name(key);
    beginnings
        .iter()
        .any(|beginning| key.starts_with(beginning))
}

impl Import {
    /// Lists a setting of `owner`, which is empty for the cluster.
    pub(super) fn ignore(&mut self, owner: &str, setting: &Setting) {
        self.ignore_value(owner, setting.key().trim(), &setting.text());
    }

    pub(super) fn ignore_value(&mut self, owner: &str, key: &str, value: &str) {
        self.site.ignored.push(match owner {
            "" => format!("{key}={value}"),
            _ => format!("{key}={value} ({owner})"),
        });
    }

    /// Lists one item of a setting that is a list.
    pub(super) fn ignore_item(&mut self, owner: &str, list: &Setting, item: &Setting) {
        self.ignore_value(
            owner,
            list.key().trim(),
            &item.file.text[item.key.start..item.value.end],
        );
    }

    pub(super) fn ignore_rest(&mut self, owner: &str, rest: &Record, table: &[(&str, &str)]) {
        for (key, neutral) in table {
            if let Some(setting) = rest.get(key).filter(|setting| has_effect(setting, neutral)) {
                self.ignore(owner, setting);
            }
        }
    }

    pub(super) fn ignore_rest_of_row(&mut self, owner: &str, rest: &Record) {
        for (key, setting) in rest.iter() {
            if starts_with_any(key, ACCOUNTING) && has_effect(setting, "") {
                self.ignore(owner, setting);
            }
        }
    }

    /// A key that `slurm.conf` states and that is unknown here may be a later release's, and is listed.
    pub(super) fn ignore_rest_of_cluster(&mut self, rest: &Record, stated: &Record) {
        self.ignore_rest("", rest, CLUSTER);
        for (key, setting) in rest.iter() {
            let is_known =
                CLUSTER.iter().any(|(known, _)| *known == key) || starts_with_any(key, HARMLESS);
            if !is_known && stated.get(key).is_some() && has_effect(setting, "") {
                self.ignore("", setting);
            }
        }
    }
}
