//! Fair-share factors, from each user's shares and past usage.

use crate::site::FairShare;
use crate::state::{Cluster, Member};

/// The accounts and users, by member.
struct Tree<'a> {
    members: &'a [Member],
    /// `None` for a member that is treated as its parent.
    shares: Vec<Option<f64>>,
    /// With that of all the members below.
    usage: Vec<f64>,
    /// The members under an account without shares of its own count among its siblings.
    children: Vec<Vec<usize>>,
}

/// Each member's factor, from 0 to 1. Only those of users mean anything.
pub(super) fn factors(cluster: &Cluster) -> Vec<f64> {
    let (site, members) = (cluster.site(), &cluster.accounts.members);
    let shares =
        members.iter().map(
            |member| match member.entry.map(|entry| &site.associations[entry]) {
                Some(entry) if entry.shares_of_parent && member.parent.is_some() => None,
                entry => Some(entry.map_or(1.0, |entry| entry.shares.into())),
            },
        );
    let mut tree = Tree {
        members,
        shares: shares.collect(),
        usage: members
            .iter()
            .map(|member| member.usage.at(cluster.now, site.priority.half_life))
            .collect(),
        children: vec![Vec::new(); members.len()],
    };
    for (index, member) in members.iter().enumerate().rev() {
        let Some(parent) = member.parent else {
            continue;
        };
        tree.usage[parent] += tree.usage[index];
        if member.is_user || tree.shares[index].is_some() {
            let mut above = std::iter::successors(Some(parent), |&account| members[account].parent);
            let owner = above
                .find(|&account| tree.shares[account].is_some())
                .unwrap_or(0);
            tree.children[owner].push(index);
        }
    }
    match site.priority.algorithm {
        FairShare::FairTree => tree.ranked(),
        FairShare::Classic => tree.classic(site.priority.dampening.into()),
    }
}

impl Tree<'_> {
    /// Each child of an account, with its part of its siblings' shares.
    fn parts(&self, account: usize) -> impl Iterator<Item = (usize, Option<f64>)> {
        let children = &self.children[account];
        let total: f64 = children
            .iter()
            .filter_map(|&child| self.shares[child])
            .sum();
        children.iter().map(move |&child| {
            (
                child,
                self.shares[child].map(|shares| shares / total.max(1.0)),
            )
        })
    }

    fn classic(&self, dampening: f64) -> Vec<f64> {
        let size = self.members.len();
        let (mut shares, mut usage) = (vec![1.0; size], vec![1.0; size]);
        for account in 0..size {
            for (child, part) in self.parts(account) {
                let own = if self.usage[0] > 0.0 {
                    self.usage[child] / self.usage[0]
                } else {
                    0.0
                };
                shares[child] = shares[account] * part.unwrap_or(1.0);
                // A member answers for a part of what its siblings used, except under the root.
                usage[child] = match account {
                    0 => own,
                    _ => own + (usage[account] - own) * part.unwrap_or(1.0),
                };
            }
        }
        let factor = |(shares, usage): (f64, f64)| {
            if shares > 0.0 {
                (-usage / shares / dampening).exp2()
            } else {
                0.0
            }
        };
        shares.into_iter().zip(usage).map(factor).collect()
    }

    fn ranked(&self) -> Vec<f64> {
        let users = self.members.iter().filter(|member| member.is_user).count();
        let mut ranking = Ranking {
            factors: vec![0.0; self.members.len()],
            users: users as f64,
            left: users,
            rank: users,
        };
        self.rank(&[0], false, &mut ranking);
        ranking.factors
    }

    /// Ranks the users under accounts that are tied. The first of them shares the rank of the last
    /// user before, if `tied`.
    fn rank(&self, accounts: &[usize], mut tied: bool, ranking: &mut Ranking) {
        let level = |account: usize, (child, part): (usize, Option<f64>)| {
            let level = match part {
                Some(0.0) => 0.0,
                Some(part) if self.usage[child] > 0.0 => {
                    part * self.usage[account] / self.usage[child]
                }
                _ => f64::INFINITY,
            };
            (level, child)
        };
        let children = accounts
            .iter()
            .flat_map(|&account| self.parts(account).map(move |child| level(account, child)));
        let mut children: Vec<(f64, usize)> = children.collect();
        children.sort_unstable_by(|a, b| b.0.total_cmp(&a.0));
        for equals in children.chunk_by(|a, b| a.0 == b.0) {
            let (left, mut accounts) = (ranking.left, Vec::new());
            for &(_, child) in equals {
                if !self.members[child].is_user {
                    accounts.push(child);
                    continue;
                }
                if !std::mem::replace(&mut tied, true) {
                    ranking.rank = ranking.left;
                }
                ranking.factors[child] = ranking.rank as f64 / ranking.users;
                ranking.left -= 1;
            }
            if !accounts.is_empty() {
                self.rank(&accounts, tied, ranking);
            }
            tied &= ranking.left == left;
        }
    }
}

struct Ranking {
    factors: Vec<f64>,
    users: f64,
    /// The users that have no rank yet.
    left: usize,
    /// That of the last user.
    rank: usize,
}
