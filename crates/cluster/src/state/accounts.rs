//! The tree of accounts and users, with what each user has used.

use std::collections::HashMap;
use std::f64::consts::LN_2;

use gridloom_core::Label;

use crate::site::{Association, Site};

/// Usage that grows at a rate, and loses half its weight in a half-life.
#[derive(Debug, Clone, Copy, Default)]
pub(crate) struct Usage {
    value: f64,
    rate: f64,
    since: f64,
}

impl Usage {
    /// A half-life of 0 means no decay.
    pub(crate) fn at(&self, now: f64, half_life: f64) -> f64 {
        if self.value == 0.0 && self.rate == 0.0 {
            return 0.0;
        }
        if half_life == 0.0 {
            return self.value + self.rate * (now - self.since);
        }
        let lost = -(-(now - self.since) * LN_2 / half_life).exp_m1();
        self.value + (self.rate * half_life / LN_2 - self.value) * lost
    }

    pub(crate) fn change_rate(&mut self, by: f64, now: f64, half_life: f64) {
        (self.value, self.since) = (self.at(now, half_life), now);
        self.rate += by;
        // What rounding leaves of a rate would otherwise count for ever.
        if self.rate < 1e-9 * by.abs() {
            self.rate = 0.0;
        }
    }
}

/// An account, or a user in one.
#[derive(Debug, Clone)]
pub(crate) struct Member {
    /// It comes earlier in the list. Only the root, which is first, has none.
    pub(crate) parent: Option<usize>,
    /// Its place in the site's associations, unless only jobs have named it.
    pub(crate) entry: Option<usize>,
    pub(crate) account: Label,
    pub(crate) is_user: bool,
    /// Only users are charged.
    pub(crate) usage: Usage,
}

/// An account, a user and a partition.
type Name = (Label, Option<Label>, Option<Label>);

#[derive(Debug, Clone, Default)]
pub(crate) struct Accounts {
    pub(crate) members: Vec<Member>,
    by_name: HashMap<Name, usize>,
    /// The account of a job that names none: its user's first.
    default_accounts: HashMap<Label, Label>,
}

impl Accounts {
    pub(crate) fn new(site: &Site) -> Self {
        let label = |name: &Option<String>| name.as_deref().map(Label::from);
        let listed = site
            .associations
            .iter()
            .filter(|entry| entry.user.is_none());
        let parents: HashMap<&str, &str> = listed
            .filter_map(|entry| Some((&*entry.account, entry.parent.as_deref()?)))
            .collect();
        let mut accounts = Self::default();
        accounts.member((Association::ROOT.into(), None, None), None);
        for (index, entry) in site.associations.iter().enumerate() {
            let line =
                std::iter::successors(Some(&*entry.account), |name| parents.get(name).copied());
            let line: Vec<&str> = line.collect();
            let mut member = (line.into_iter().rev()).fold(0, |parent, name| {
                accounts.member((name.into(), None, None), Some(parent))
            });
            if let Some(user) = label(&entry.user) {
                let account = Label::from(&*entry.account);
                accounts
                    .default_accounts
                    .entry(user.clone())
                    .or_insert_with(|| account.clone());
                member =
                    accounts.member((account, Some(user), label(&entry.partition)), Some(member));
            }
            accounts.members[member].entry = Some(index);
        }
        accounts
    }

    fn member(&mut self, name: Name, parent: Option<usize>) -> usize {
        *self
            .by_name
            .entry(name)
            .or_insert_with_key(|(account, user, _)| {
                self.members.push(Member {
                    parent,
                    entry: None,
                    account: account.clone(),
                    is_user: user.is_some(),
                    usage: Usage::default(),
                });
                self.members.len() - 1
            })
    }

    /// The member that a job is charged to. One that the site lacks is added.
    pub(crate) fn charged(
        &mut self,
        account: Option<&Label>,
        user: &Label,
        partition: &Label,
    ) -> usize {
        let account = account.or(self.default_accounts.get(user)).cloned();
        let account = account.unwrap_or_else(|| self.members[0].account.clone());
        let mut name = (account.clone(), Some(user.clone()), Some(partition.clone()));
        if let Some(&member) = self.by_name.get(&name) {
            return member;
        }
        name.2 = None;
        let parent = self.member((account, None, None), Some(0));
        self.member(name, Some(parent))
    }

    /// A member and those above it, each with its association, where the site lists one.
    pub(crate) fn line<'a>(
        &'a self,
        member: usize,
        site: &'a Site,
    ) -> impl Iterator<Item = (usize, &'a Association)> {
        let line = std::iter::successors(Some(member), |&member| self.members[member].parent);
        line.filter_map(|member| Some((member, &site.associations[self.members[member].entry?])))
    }
}
