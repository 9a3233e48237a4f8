//! Rounds of polls: sent message by message, or taken at once while nothing else happens.

use gridloom_policy::dispatch::ReportsNeeded;

use super::channels::{Channel, route_down};
use super::control::Content;
use super::polls::PollGroup;
use super::reports::{Answer, Polled};
use super::{Run, Step};

impl Run<'_> {
    /// Makes the rounds of polls that are due. Nothing else is until `next_event`.
    #[inline(never)]
    pub(super) fn poll(&mut self, next_event: f64) -> Step {
        let now = self.polls.next();
        self.agenda.now = now;
        let empty_after =
            (!self.has_tasks() && self.attempts.is_empty()).then_some(self.totals.read);
        let mut groups = std::mem::take(&mut self.polls.groups);
        for index in 0..groups.len() {
            let others = groups
                .iter()
                .enumerate()
                .filter(|&(other, _)| other != index);
            let until = others.fold(next_event, |until, (_, other)| until.min(other.next()));
            let group = &mut groups[index];
            if group.next() > now {
                continue;
            }
            let repeats = group.repeats(next_event, empty_after)?;
            if repeats > 0 {
                self.count_rounds(group, repeats);
            } else if !self.take_quiet_rounds(group, until)? {
                group
                    .channels()
                    .for_each(|channel| self.post(channel, Content::Poll));
                group.pass(1);
            }
        }
        self.polls.groups = groups;
        self.polls.update();
        Ok(())
    }

    /// Lets rounds go by that count as traffic, but send no message.
    fn count_rounds(&mut self, group: &mut PollGroup, rounds: u64) {
        group.pass(rounds);
        for (master, _) in &group.masters {
            self.masters[*master as usize].unsent_rounds += rounds;
        }
    }

    /// Takes all the rounds that would be over before `until`, if the policies only take note of
    /// reports. Nothing changes meanwhile, so they hear only the last. Says whether it took any.
    fn take_quiet_rounds(&mut self, group: &mut PollGroup, until: f64) -> Step<bool> {
        let needs = (group.masters.iter())
            .map(|(master, _)| self.masters[*master as usize].dispatcher.reports_needed());
        let timed = match needs.max() {
            _ if !self.messages.is_empty() || group.rounds_before(until) == 0 => return Ok(false),
            Some(ReportsNeeded::LatestTasks) => false,
            Some(ReportsNeeded::Latest) => true,
            _ => return Ok(false),
        };
        // The first poll would end every forecast, and so bring its next step into the event list.
        let (now, mut until, mut polled) = (self.now(), until, Vec::new());
        for index in group.channels() {
            let channel = &self.channels[index];
            if let Some(forecast) = &channel.forecast {
                until = until.min(forecast.next_step(now));
            }
            if channel.forecast.is_some()
                || channel.answered_busy
                || self.sites.first(channel.site).is_some()
            {
                polled.push(index);
            }
        }
        // Where polls may delay each other anywhere, the last round is sent to learn their times.
        let heard = !timed || group.trip.queues_at_first_hop_only;
        let rounds = group.rounds_before(until).saturating_sub(u64::from(!heard));
        if rounds == 0 {
            return Ok(false);
        }
        polled
            .iter()
            .for_each(|&channel| self.end_forecast(channel));
        self.count_rounds(group, rounds);
        if heard {
            self.hear_round(group, &polled, timed)?;
        }
        Ok(true)
    }

    /// Gives the policies the answers of the `polled` channels to the round that has just gone by.
    fn hear_round(&mut self, group: &PollGroup, polled: &[u32], timed: bool) -> Step {
        let sent = group.previous();
        self.agenda.now = group.end_of_round(sent);
        let mut channels = group.channels();
        for &channel in polled {
            let mut time = sent;
            if timed {
                for earlier in channels.by_ref().take_while(|&earlier| earlier != channel) {
                    self.links
                        .forward_message(sent, &mut self.links.hops(route_down(earlier)));
                }
                let mut hops = self.links.hops(route_down(channel));
                while !hops.is_empty() {
                    time = self.links.forward_message(time, &mut hops);
                }
            }
            let answer = self.answer(time, channel);
            self.deliver(channel, &answer)?;
        }
        Ok(())
    }

    /// A poll reaches its slave at `time`.
    pub(super) fn answer(&mut self, time: f64, index: u32) -> Answer {
        let channel = &mut self.channels[index];
        channel.answered_busy = self.sites.first(channel.site).is_some();
        let grid = Polled {
            masters: &self.masters,
            channels: &self.channels,
            sites: &self.sites,
            attempts: &self.attempts,
        };
        self.reports.answer(time, index, grid)
    }

    /// An answer reaches its master.
    pub(super) fn deliver(&mut self, channel: u32, answer: &Answer) -> Step {
        let Channel { master, slave, .. } = self.channels[channel];
        let mut reports = std::mem::take(&mut self.reports);
        let report = reports.read(channel, slave, answer);
        self.ask(master, |dispatcher, at| dispatcher.report(at, &report))?;
        self.reports = reports;
        self.carry_out_each(master);
        Ok(())
    }
}
