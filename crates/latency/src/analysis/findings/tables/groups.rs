//! Tables that compare groups of probes.

use gridloom_stats::compare::{Anova, KruskalWallis};

use super::cells::{count, list, number, p_clause, p_value, percent, seconds};
use super::{Table, Topic};
use crate::JointOptimum;
use crate::analysis::{Borrowed, Classes, Context, Group, Method, Validity};

fn left_out(names: &[String]) -> Option<String> {
    (!names.is_empty()).then(|| format!("Left out, with too few probes: {}.", list(names, 5)))
}

fn tests(what: &str, anova: Option<Anova>, ranks: Option<KruskalWallis>) -> Option<String> {
    let (anova, ranks) = anova.zip(ranks)?;
    Some(format!(
        "{what}: Kruskal-Wallis {}; ANOVA F({}, {}) = {}, {}.",
        p_clause(ranks.p_value),
        anova.df_between,
        anova.df_within,
        number(anova.f),
        p_clause(anova.p_value)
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

pub(super) fn context(topic: Topic, context: &Context) -> Table {
    let differing = context
        .pairs
        .iter()
        .filter(|pair| pair.p_value < 0.05)
        .map(|pair| {
            let [first, second] =
                [pair.first, pair.second].map(|index| &context.groups[index].name);
            format!("{first} and {second} ({})", p_clause(pair.p_value))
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

pub(super) fn validity(validity: &Validity) -> [Table; 3] {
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

pub(super) fn classes(found: &Classes) -> [Table; 2] {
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
        "Classes tested: {}; {verdict} ({}).",
        found.tested,
        p_clause(found.p_value)
    ))
    .with_note(left_out(&found.left_out));
    trials.notes.extend(found.merges.iter().map(|merge| {
        let [first, second] = merge.queues;
        format!(
            "Two classes, of {first} and {second}, did not differ ({}) and were merged.",
            p_clause(merge.p_value)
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
