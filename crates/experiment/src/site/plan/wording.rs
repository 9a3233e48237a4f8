//! A plan in sentences, for the command line and the report alike.

use gridloom_cluster::Cause;
use gridloom_core::units::{
    format_count, format_counted, format_duration, format_number, format_percent,
};

use super::{Candidate, Difference, Headroom, Plan, Purchase, Standing};
use crate::capacity::Scope;

/// What no replay of a log can know.
const LIMITS: [&str; 2] = [
    "A replay cannot see the users who would submit more to a larger or faster machine. Where people hold work back because the queue is long, new nodes will fill up, and waits will fall by less than this says.",
    "Ranges and intervals show how much a schedule changes when its jobs are jittered slightly. They do not cover a future workload that differs from this log.",
];

fn money(amount: f64) -> String {
    format_number(amount, 12)
}

impl Plan {
    /// What was asked, in a sentence.
    pub fn question(&self) -> String {
        let level = self.level();
        match (&self.purchase, self.sla) {
            (
                Some(Purchase {
                    budget: Some(budget),
                    ..
                }),
                _,
            ) => format!(
                "Which nodes shorten waits most, for a budget of {}?",
                money(*budget)
            ),
            (Some(_), _) => format!("What is the cheapest addition of nodes that keeps {level}?"),
            (None, Some(_)) if self.what_ifs.is_empty() => format!("Does the site keep {level}?"),
            (None, Some(_)) => format!("Does the site keep {level}, as it is and with changes?"),
            (None, None) if self.what_ifs.is_empty() => {
                "How long do jobs wait on this site?".into()
            }
            (None, None) => "How would changes to the site change its waits?".into(),
        }
    }

    /// The answer, in a few sentences.
    pub fn describe(&self) -> String {
        let present = &self.present;
        let as_it_is = match present.meets_sla {
            Some(true) => format!(
                "The site as it is keeps {}: {}.",
                self.level(),
                self.wait_of(present)
            ),
            Some(false) => format!(
                "The site as it is does not keep {}: {}.",
                self.level(),
                self.wait_of(present)
            ),
            None => format!("On the site as it is, {}.", self.wait_of(present)),
        };
        let mut sentences: Vec<_> = self
            .purchase
            .iter()
            .map(|purchase| self.advice(purchase))
            .collect();
        sentences.push(as_it_is);
        if present.rejected > 0 {
            let [rejected, all] =
                [present.rejected, present.rejected + present.jobs].map(format_count);
            sentences.push(format!(
                "It cannot run {rejected} of the {all} jobs at all, and the waits leave those out."
            ));
        }
        sentences.extend(
            self.headroom
                .map(|headroom| headroom.describe("the site as it is")),
        );
        sentences.extend(
            self.headroom_after_purchase
                .map(|headroom| headroom.describe("the site with the new nodes")),
        );
        sentences.join(" ")
    }

    /// How firm the answer is under jitter, and how far the search went, in sentences.
    pub fn describe_certainty(&self) -> Vec<String> {
        let best = self
            .purchase
            .as_ref()
            .and_then(|purchase| purchase.best.as_ref());
        let (chosen, subject) = match best.filter(|best| best.price > 0.0) {
            Some(best) => (&best.after, "with the new nodes"),
            None => (&self.present, "on the site as it is"),
        };
        let (count, range) = (self.replications, chosen.describe_range());
        let kept = match chosen.kept_in {
            Some(kept) if kept == count => " The level was kept in all of them.".into(),
            Some(0) => " The level was kept in none of them.".into(),
            Some(kept) => format!(
                " The level was kept in only {kept} of them, so which side of it the site falls on is within chance."
            ),
            None => String::new(),
        };
        let mut sentences = vec![format!(
            "In {count} replays with slightly different timings, the {} ranged from {range} {subject}.{kept}",
            self.wait_name()
        )];
        if let Some(purchase) = self
            .purchase
            .as_ref()
            .filter(|purchase| purchase.best.is_some() && purchase.replays > 1)
        {
            let replays = format_count(purchase.replays as u64);
            sentences.push(match purchase.exhaustive {
                true => format!("The search took {replays} replays, and tried every combination that could be better."),
                false => format!("The search took {replays} replays. There were too many combinations to try them all, so a slightly better one may exist."),
            });
        }
        sentences
    }

    /// What no replay of a log can know, in sentences.
    pub fn limits(&self) -> &'static [&'static str] {
        &LIMITS
    }

    /// The name of the wait that each [`Standing::wait_s`] gives, such as `worst p95 wait`.
    pub fn wait_name(&self) -> String {
        let worst = if self.present.limiting_class.is_some() {
            "worst "
        } else {
            ""
        };
        self.sla.map_or_else(
            || "mean wait".into(),
            |sla| format!("{worst}{} wait", sla.metric),
        )
    }

    fn level(&self) -> String {
        self.sla.map_or_else(String::new, |sla| {
            match sla.scope == Scope::EveryClass && self.present.limiting_class.is_some() {
                true => format!("{} in every class", sla.describe()),
                false => sla.describe(),
            }
        })
    }

    fn wait_of(&self, standing: &Standing) -> String {
        let metric = self
            .sla
            .map_or_else(|| "mean".into(), |sla| sla.metric.to_string());
        let class = standing
            .limiting_class
            .as_ref()
            .map(|class| format!(" in {class}, which waits longest"));
        format!(
            "the {metric} wait is {}{}",
            format_duration(standing.wait_s),
            class.unwrap_or_default()
        )
    }

    fn advice(&self, purchase: &Purchase) -> String {
        match (&purchase.best, &purchase.largest_tried) {
            (Some(best), _) if best.price > 0.0 => {
                let missed = if best.after.meets_sla == Some(false) {
                    ", and the level is still missed"
                } else {
                    ""
                };
                format!(
                    "Buy {} for {}. Then {}{missed}.",
                    best.describe(),
                    money(best.price),
                    self.wait_of(&best.after)
                )
            }
            (Some(_), _) if purchase.budget.is_some() => {
                "Buy nothing: no addition within the budget shortens the waits.".into()
            }
            (None, Some(largest)) => format!(
                "No purchase of these node types keeps the level. Even with {}, {}, mostly {}.",
                largest.describe(),
                self.wait_of(&largest.after),
                main_reason(&largest.after)
            ),
            _ => "Buy nothing.".into(),
        }
    }
}

/// Why jobs still wait when there are more nodes than they can use.
fn main_reason(standing: &Standing) -> &'static str {
    let main = standing.causes.iter().max_by(|a, b| a.1.total_cmp(&b.1));
    match main.map(|(cause, _)| cause) {
        Some(Cause::Limit) => "because of limits on users, accounts or arrays",
        Some(Cause::Dependency) => "because of dependencies on other jobs",
        Some(Cause::Hold) => "because jobs were not yet eligible, for holds or dependencies",
        Some(Cause::Reservation | Cause::Outage) => "because of reservations and outages",
        Some(Cause::Preemption) => "because jobs are preempted",
        Some(Cause::Priority) => {
            "because jobs wait for the scheduler's next pass, or behind other jobs"
        }
        _ => "because jobs need nodes of a type that is not on offer",
    }
}

impl Candidate {
    /// The nodes in words, such as `2 cpu nodes and 1 gpu node`.
    pub fn describe(&self) -> String {
        let bought = self.add.iter().filter(|(_, count)| **count > 0);
        let parts: Vec<_> = bought
            .map(|(name, &count)| format_counted(count.into(), &format!("{name} node")))
            .collect();
        match parts.split_last() {
            None => "nothing".into(),
            Some((only, [])) => only.clone(),
            Some((last, others)) => format!("{} and {last}", others.join(", ")),
        }
    }

    /// Its price, with grouped thousands.
    pub fn describe_price(&self) -> String {
        money(self.price)
    }
}

impl Standing {
    /// [`wait_range_s`](Self::wait_range_s) in words, such as `8.4 min to 9.9 min`.
    pub fn describe_range(&self) -> String {
        format!(
            "{} to {}",
            format_duration(self.wait_range_s.0),
            format_duration(self.wait_range_s.1)
        )
    }
}

impl Difference {
    /// The change and its interval in words, such as `-31% (-35% to -27%)`.
    pub fn describe(&self) -> String {
        let signed = |size: fn(f64) -> String, value: f64| {
            format!(
                "{}{}",
                if value < 0.0 { '-' } else { '+' },
                size(value.abs())
            )
        };
        let [change, low, high] = match self.mean_wait_pct.zip(self.interval_pct) {
            Some((change, (low, high))) => {
                [change, low, high].map(|value| signed(|size| format!("{size:.0}%"), value))
            }
            None => [self.mean_wait_s, self.interval_s.0, self.interval_s.1]
                .map(|value| signed(format_duration, value)),
        };
        match self.within_chance {
            true if self.interval_s == (0.0, 0.0) => "none".into(),
            true => format!("{change} ({low} to {high}), within chance"),
            false => format!("{change} ({low} to {high})"),
        }
    }
}

impl Headroom {
    fn describe(&self, site: &str) -> String {
        let [rate, spare] = [self.growth_pct, self.spare_pct].map(|value| format_percent(value, 2));
        let [years, earliest, latest] =
            [self.years, self.years_range.0, self.years_range.1].map(|years| format!("{years:.1}"));
        match (self.beyond_reach, self.spare_pct > 0.0) {
            (true, _) => format!(
                "At {rate} more jobs a year, {site} keeps the level for more than {years} years."
            ),
            (_, true) => format!(
                "At {rate} more jobs a year, {site} stops keeping the level after {years} years ({earliest} to {latest}), at {spare} more jobs."
            ),
            _ => format!("At {rate} more jobs a year, {site} has no room to grow."),
        }
    }
}
