//! The best and the second best slave of many tasks at once, for sufferage.

use crate::dispatch::View;
use crate::dispatch::calendar::Calendar;

#[derive(Debug, Clone, Copy, Default, PartialEq)]
pub(super) struct Choice {
    pub(super) slave: usize,
    /// How much later the second best slave would finish.
    pub(super) sufferage: f64,
}

#[derive(Debug, Clone, Copy)]
struct Candidate {
    slave: usize,
    start: f64,
    speed: f64,
    /// Whether every core has a task.
    full: bool,
}

impl Candidate {
    fn end(&self, work: f64) -> f64 {
        self.start + work / self.speed
    }
}

/// The slaves that can be any task's best or second best, fastest first.
#[derive(Debug, Clone, Default)]
pub(super) struct Shortlist {
    /// While tasks are being chosen for, shorter lists for some of them follow the whole one.
    candidates: Vec<Candidate>,
}

impl Shortlist {
    /// Leaves out each slave that two others beat both in speed and in when they can start.
    pub(super) fn draw_up(&mut self, calendar: &Calendar, view: &View) {
        self.candidates.clear();
        let (mut earliest, mut second) = (f64::INFINITY, f64::INFINITY);
        calendar.slaves.for_each_before(second, |slave, ready| {
            if view.slaves()[slave].up {
                self.candidates.push(Candidate {
                    slave,
                    start: ready.max(view.now()),
                    speed: calendar.slaves.speed(slave),
                    full: !calendar.has_spare_core(slave),
                });
                (earliest, second) = (earliest.min(ready), earliest.max(ready));
            }
            second
        });
    }

    /// Fills `choices` with the choice for each of `works`.
    pub(super) fn choose(&mut self, works: impl Iterator<Item = f64>, choices: &mut Vec<Choice>) {
        let mut tasks: Vec<_> = works.zip(0..).collect();
        choices.clear();
        choices.resize(tasks.len(), Choice::default());
        self.choose_among(0, &mut tasks, choices);
    }

    /// Halves the tasks by their work, and gives each half the candidates from `from` on that can
    /// matter to it. An end is linear in the work, so a slave that two others beat for both the least
    /// and the most work is beaten for all between.
    fn choose_among(&mut self, from: usize, tasks: &mut [(f64, usize)], choices: &mut [Choice]) {
        let end = self.candidates.len();
        if tasks.len().min(end - from) <= 8 {
            for &(work, at) in &*tasks {
                choices[at] = choice(&self.candidates[from..], work);
            }
            return;
        }
        let middle = tasks.len() / 2;
        tasks.select_nth_unstable_by(middle, |a, b| a.0.total_cmp(&b.0));
        for half in <[_; 2]>::from(tasks.split_at_mut(middle)) {
            let works = || half.iter().map(|&(work, _)| work);
            let (least, most) = (
                works().fold(f64::MAX, f64::min),
                works().fold(0.0, f64::max),
            );
            let (best, second) = best_two(&self.candidates[from..], least.midpoint(most));
            // The margin is far above rounding.
            let limit = |work| {
                let end = best.end(work).max(second.end(work));
                end + 1e-12 * end.abs()
            };
            let (low, high) = (limit(least), limit(most));
            for at in from..end {
                let candidate = self.candidates[at];
                if !(candidate.end(least) > low && candidate.end(most) > high) {
                    self.candidates.push(candidate);
                }
            }
            self.choose_among(end, half, choices);
            self.candidates.truncate(end);
        }
    }
}

/// Of two or more candidates. Among equal ends a free core wins, and then the earlier candidate.
fn best_two(candidates: &[Candidate], work: f64) -> (Candidate, Candidate) {
    let offer = |at: usize| ((candidates[at].end(work), candidates[at].full), at);
    let (mut best, mut second) = (offer(0), ((f64::INFINITY, true), 1));
    for mut rival in (1..candidates.len()).map(offer) {
        if rival.0 < best.0 {
            std::mem::swap(&mut best, &mut rival);
        }
        if rival.0.0 <= second.0.0 {
            second = rival;
        }
    }
    (candidates[best.1], candidates[second.1])
}

fn choice(candidates: &[Candidate], work: f64) -> Choice {
    if let [only] = candidates {
        return Choice {
            slave: only.slave,
            sufferage: f64::INFINITY,
        };
    }
    let (best, second) = best_two(candidates, work);
    Choice {
        slave: best.slave,
        sufferage: second.end(work) - best.end(work),
    }
}

#[cfg(test)]
mod tests {
    use gridloom_random::Seed;

    use super::*;

    #[test]
    fn halving_equals_a_look_at_every_candidate() {
        for seed in 0..100 {
            let mut random = Seed::new(seed).stream("shortlist");
            let values = [3, 20, 100_000][random.index(3)];
            let mut draw = || 1.0 + random.index(values) as f64;
            let candidate = |slave| Candidate {
                slave,
                start: draw(),
                speed: draw(),
                full: draw() > 1.0,
            };
            let candidates: Vec<_> = (0..60).map(candidate).collect();
            let works: Vec<_> = (0..70).map(|_| draw() * draw()).collect();
            let expected = works.iter().map(|&work| {
                let mut offers: Vec<_> = (candidates
                    .iter()
                    .map(|it| (it.end(work), it.full, it.slave)))
                .collect();
                offers.sort_by(|a, b| a.partial_cmp(b).unwrap());
                Choice {
                    slave: offers[0].2,
                    sufferage: offers[1].0 - offers[0].0,
                }
            });
            let (expected, mut found): (Vec<_>, _) = (expected.collect(), Vec::new());
            Shortlist { candidates }.choose(works.into_iter(), &mut found);
            assert_eq!(found, expected, "seed {seed}");
        }
    }
}
