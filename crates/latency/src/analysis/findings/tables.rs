//! The findings as tables of text, the same for a terminal and for a page.

use gridloom_core::units::{format_count, format_number};
use gridloom_stats::compare::{Anova, KruskalWallis};

use super::Findings;
use crate::JointOptimum;
use crate::analysis::{Borrowed, Classes, Context, Group, Method, Validity};

/// The part of the [`Findings`] that a [`Table`] shows.
#[derive(Debug, Clone, Copy, PartialEq, Eq, Hash)]
#[non_exhaustive]
pub enum Topic {
    /// The whole log and its optimum.
    Overall,
    /// The context with this index.
    Context(usize),
    /// The weeks, and the forward test.
    Validity,
    /// The classes of queues.
    Classes,
    /// Other strategies, and the size of jobs.
    Strategies,
    /// Fitted formulas.
    Fits,
}

/// Figures rounded for people to read. The wording may change; programs should use the fields
/// of the [`Findings`].
#[derive(Debug, Clone, PartialEq, Eq)]
#[non_exhaustive]
pub struct Table {
    /// What it is about.
    pub topic: Topic,
    /// Its title.
    pub title: String,
    /// The names of the columns; empty for a list of names and values.
    pub header: Vec<String>,
    /// The rows.
    pub rows: Vec<Vec<String>>,
    /// Sentences to show below it.
    pub notes: Vec<String>,
}

impl Table {
    fn new<const N: usize>(
        topic: Topic,
        title: impl Into<String>,
        header: [&str; N],
        rows: impl IntoIterator<Item = [String; N]>,
    ) -> Self {
        Self {
            topic,
            title: title.into(),
            header: header.map(str::to_owned).into(),
            rows: rows.into_iter().map(Vec::from).collect(),
            notes: Vec::new(),
        }
    }

    fn with_note(mut self, note: impl Into<Option<String>>) -> Self {
        self.notes.extend(note.into());
        self
    }
}

fn cell(value: impl Into<Option<f64>>, format: impl FnOnce(f64) -> String) -> String {
    value.into().map_or_else(|| "-".to_owned(), format)
}

fn number(value: impl Into<Option<f64>>) -> String {
    cell(value, |value| format_number(value, 3))
}

fn seconds(value: impl Into<Option<f64>>) -> String {
    cell(value, |value| format!("{} s", number(value)))
}

fn percent(value: impl Into<Option<f64>>) -> String {
    // Adding zero keeps a tiny negative value from printing as -0.0.
    cell(value, |value| {
        format!("{:.1}%", (value * 10.0).round() / 10.0 + 0.0)
    })
}

fn p_value(value: impl Into<Option<f64>>) -> String {
    cell(value, |p| match p {
        ..1e-300 => "<1e-300".to_owned(),
        1e-300..1e-3 => format!("{p:.1e}"),
        _ => format_number(p, 2),
    })
}

fn count(count: usize) -> String {
    format_count(count as u64)
}

/// The first few of `names`.
fn list(names: &[String], most: usize) -> String {
    let shown = names[..names.len().min(most)].join(", ");
    if names.len() > most {
        format!("{shown} and {} more", count(names.len() - most))
    } else {
        shown
    }
}

fn left_out(names: &[String]) -> Option<String> {
    (!names.is_empty()).then(|| format!("Left out, with too few probes: {}.", list(names, 5)))
}

fn tests(what: &str, anova: Option<Anova>, ranks: Option<KruskalWallis>) -> Option<String> {
    let (anova, ranks) = anova.zip(ranks)?;
    Some(format!(
        "{what}: Kruskal-Wallis p = {}; ANOVA F({}, {}) = {}, p = {}.",
        p_value(ranks.p_value),
        anova.df_between,
        anova.df_within,
        number(anova.f),
        p_value(anova.p_value)
    ))
}

fn joint(joint: Option<&JointOptimum>) -> Option<String> {
    joint.map(|joint| format!(
        "If each retry lands on any of them at random, their own timeouts give {}, and the joint ones {}.",
        seconds(joint.separate_latency_s), seconds(joint.expected_latency_s)
    ))
}

fn groups<'a>(
    topic: Topic,
    title: String,
    name: &str,
    groups: impl Iterator<Item = &'a Group>,
    together: Option<&JointOptimum>,
) -> Table {
    let header = [
        name,
        "probes",
        "outliers",
        "mean",
        "sd",
        "timeout",
        "shift",
        "latency",
        "at overall",
        "delta",
    ];
    let rows = groups.map(|group| {
        let (summary, overall) = (&group.summary, group.overall);
        [
            group.name.clone(),
            count(summary.probes),
            percent(summary.outlier_pct),
            seconds(summary.mean_s),
            seconds(summary.std_dev_s),
            seconds(summary.optimum.timeout_s),
            percent(group.shift_pct),
            seconds(summary.optimum.expected_latency_s),
            seconds(overall.map(|overall| overall.expected_latency_s)),
            percent(overall.and_then(|overall| overall.delta_pct)),
        ]
    });
    let mut table = Table::new(topic, title, header, rows).with_note(joint(together));
    if let Some(together) = together {
        table.header.push("joint".to_owned());
        table
            .rows
            .iter_mut()
            .zip(&together.timeouts_s)
            .for_each(|(row, &timeout)| row.push(seconds(timeout)));
    }
    table
}

fn context(topic: Topic, context: &Context) -> Table {
    let differing = context
        .pairs
        .iter()
        .filter(|pair| pair.p_value < 0.05)
        .map(|pair| {
            let [first, second] =
                [pair.first, pair.second].map(|index| &context.groups[index].name);
            format!("{first} and {second} (p = {})", p_value(pair.p_value))
        });
    let differing: Vec<String> = differing.collect();
    groups(
        topic,
        format!("By {}", context.factor),
        &context.factor,
        context.groups.iter(),
        context.joint.as_ref(),
    )
    .with_note(tests("Latencies", context.anova, context.kruskal_wallis))
    .with_note(
        (!differing.is_empty())
            .then(|| format!("Means differ, by Tukey-Kramer: {}.", list(&differing, 4))),
    )
    .with_note(tests(
        "Weekly timeouts",
        context.weekly_anova,
        context.weekly_kruskal_wallis,
    ))
    .with_note(left_out(&context.left_out))
    .with_note(
        (context.probes_left_out > 0)
            .then(|| format!("Probes in no row: {}.", count(context.probes_left_out))),
    )
}

fn validity(validity: &Validity) -> [Table; 3] {
    let (topic, weeks) = (Topic::Validity, &validity.weeks);
    let timeouts = || {
        weeks
            .iter()
            .filter_map(|week| week.group.summary.optimum.timeout_s)
    };
    let [reference, shortest, longest] = [
        ("reference", Some(validity.reference_timeout_s)),
        ("shortest", timeouts().reduce(f64::min)),
        ("longest", timeouts().reduce(f64::max)),
    ]
    .map(|(name, timeout)| format!("{name}, {}", seconds(timeout)));
    let cells = |borrowed: Option<Borrowed>| {
        [
            seconds(borrowed.map(|it| it.expected_latency_s)),
            percent(borrowed.and_then(|it| it.excess_pct)),
        ]
    };
    let borrowed = weeks.iter().map(|week| {
        let [[a, b], [c, d], [e, f]] = [week.reference, week.shortest, week.longest].map(cells);
        [week.group.name.clone(), a, b, c, d, e, f]
    });
    let forward = validity.forward.iter().map(|score| {
        [
            score.rule.to_string(),
            seconds(score.expected_latency_s),
            percent(score.excess_pct),
            count(score.unscored_weeks),
        ]
    });
    [
        groups(
            topic,
            "Week by week".to_owned(),
            "week",
            weeks.iter().map(|week| &week.group),
            None,
        )
        .with_note(left_out(&validity.left_out)),
        Table::new(
            topic,
            "Expected latency with a borrowed timeout",
            [
                "week", &reference, "excess", &shortest, "excess", &longest, "excess",
            ],
            borrowed,
        ),
        Table::new(
            topic,
            "Update rules, scored on later weeks",
            ["timeout from", "latency", "excess", "unscored weeks"],
            forward,
        ),
    ]
}

fn classes(found: &Classes) -> [Table; 2] {
    let paper = found.method == Method::Paper;
    let rows = found.trials.iter().map(|trial| {
        [
            count(trial.classes),
            number(trial.inertia),
            number(trial.anova.map(|test| test.f)),
            p_value(trial.anova.map(|test| test.p_value)),
            p_value(trial.kruskal_wallis.map(|test| test.p_value)),
            p_value(trial.p_value.filter(|_| !paper)),
        ]
    });
    let header = [
        "classes",
        "inertia",
        "timeouts: F",
        "ANOVA p",
        "Kruskal-Wallis p",
        "held-out latencies: p",
    ];
    let verdict = if found.significant {
        "they differ"
    } else {
        "no evidence of a difference"
    };
    let mut trials = Table::new(
        Topic::Classes,
        format!("How many classes of {}", found.factor),
        header,
        rows,
    )
    .with_note(format!(
        "Classes tested: {}; {verdict} (p = {}).",
        found.tested,
        p_value(found.p_value)
    ))
    .with_note(left_out(&found.left_out));
    trials.notes.extend(found.merges.iter().map(|merge| {
        let [first, second] = merge.queues;
        format!(
            "Two classes, of {first} and {second}, did not differ (p = {}) and were merged.",
            p_value(merge.p_value)
        )
    }));
    let each = found.classes.iter();
    let title = format!("Classes of {}", found.factor);
    let mut classes = groups(
        Topic::Classes,
        title,
        "class",
        each.clone().map(|class| &class.group),
        found.joint.as_ref(),
    );
    classes.notes.extend(
        each.map(|class| format!("In {}: {}.", class.group.name, list(&class.members, 60))),
    );
    [trials, classes]
}

impl Findings {
    /// The findings as tables, in reading order. Those with nothing to show are left out.
    pub fn tables(&self) -> Vec<Table> {
        let mut tables = vec![self.overall()];
        tables.extend(
            self.contexts
                .iter()
                .enumerate()
                .map(|(index, one)| context(Topic::Context(index), one)),
        );
        tables.extend(self.validity.iter().flat_map(validity));
        tables.extend(self.classes.iter().flat_map(classes));

        let strategies = self.strategies.iter().map(|row| {
            [
                row.strategy.to_string(),
                seconds(row.expected_latency_s),
                percent(row.time_saved_pct),
                number(row.copies),
                percent(row.extra_load_pct),
            ]
        });
        let header = ["strategy", "latency", "time saved", "copies", "extra load"];
        let caveat = "Copies are taken to be independent and not to slow the system, and failures to wait for the timeout.";
        tables.push(
            Table::new(Topic::Strategies, "Other strategies", header, strategies)
                .with_note((!self.strategies.is_empty()).then(|| caveat.to_owned())),
        );

        let splits = self.splits.iter().map(|split| {
            [
                format_count(split.pieces.into()),
                seconds(split.expected_time_s),
                percent(split.time_saved_pct),
                number(split.copies),
            ]
        });
        let best = self
            .splits
            .iter()
            .min_by(|a, b| a.expected_time_s.total_cmp(&b.expected_time_s));
        let header = ["pieces", "time to finish", "time saved", "submissions"];
        tables.push(
            Table::new(
                Topic::Strategies,
                "The work in parallel pieces",
                header,
                splits,
            )
            .with_note(best.map(|best| format!("The best number of pieces is {}.", best.pieces))),
        );

        let fits = self.fits.iter().map(|fit| {
            [
                fit.law.to_string(),
                format!("{:.3}", fit.distance),
                format!("{:.1}", fit.aic - self.fits[0].aic),
            ]
        });
        tables.push(Table::new(
            Topic::Fits,
            "Fitted laws",
            ["law", "KS distance", "AIC above best"],
            fits,
        ));
        tables.retain(|table| !(table.rows.is_empty() && table.notes.is_empty()));
        tables
    }

    fn overall(&self) -> Table {
        let (summary, best) = (&self.summary, self.summary.optimum);
        let interval = |ends: Option<[f64; 2]>| {
            ends.map_or(String::new(), |[low, high]| {
                format!(" (95% interval {} to {})", number(low), seconds(high))
            })
        };
        let near = match best.near_to_s {
            Some(to) => format!("{} to {}", number(best.near_from_s), seconds(to)),
            None => format!("{} or more", seconds(best.near_from_s)),
        };
        let cut_off = summary.cut_off_s.map_or(String::new(), |time| {
            format!(", cut off at {}", seconds(time))
        });
        let mut rows = vec![
            (
                "probes",
                format!(
                    "{} ({} outliers{cut_off})",
                    count(summary.probes),
                    percent(summary.outlier_pct)
                ),
            ),
            (
                "completed",
                format!(
                    "{} (mean {}, sd {}, median {})",
                    count(summary.completed),
                    seconds(summary.mean_s),
                    seconds(summary.std_dev_s),
                    seconds(summary.quartiles_s[2])
                ),
            ),
            (
                "best timeout",
                seconds(best.timeout_s) + &interval(self.bootstrap.map(|it| it.timeout_s)),
            ),
            ("within 1% of best", near),
            (
                "expected latency",
                seconds(best.expected_latency_s)
                    + &interval(self.bootstrap.map(|it| it.expected_latency_s)),
            ),
            (
                "spread of latency",
                format!(
                    "sd {}, median {}, p95 {}, p99 {}",
                    seconds(best.std_dev_s),
                    seconds(self.p50_latency_s),
                    seconds(self.p95_latency_s),
                    seconds(self.p99_latency_s)
                ),
            ),
            ("attempts per job", number(best.attempts)),
        ];
        if self.retry.cost() > 0.0 {
            rows.push(("each retry costs", seconds(self.retry.cost())));
        }
        if self.retry.is_immediate() {
            rows.push(("visible failures", "retried at once".to_owned()));
        }
        rows.extend(self.tried.map(|tried| {
            let (timeout, latency) = (
                seconds(tried.timeout_s),
                seconds(tried.evaluation.expected_latency_s),
            );
            (
                "your timeout",
                format!(
                    "{timeout} gives {latency}, {} above the best",
                    percent(tried.excess_pct)
                ),
            )
        }));
        let rows = rows
            .into_iter()
            .map(|(name, value)| [name.to_owned(), value]);
        Table {
            header: Vec::new(),
            ..Table::new(Topic::Overall, "All probes", ["", ""], rows)
        }
    }
}
