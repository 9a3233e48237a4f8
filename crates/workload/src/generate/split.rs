//! Sharing one load among several masters.

use gridloom_random::Stream;

/// How a load is shared among masters.
#[derive(Debug, Clone, Copy, PartialEq, Eq, Hash, Default)]
#[non_exhaustive]
pub enum Split {
    /// As iSPD does: equal blocks of consecutive ids, with the remainder added to the first.
    ///
    /// In a burst an id says nothing of the submit time, so all masters are busy at once. With
    /// renewal arrivals ids follow time, so the masters are busy one after the other.
    #[default]
    Blocks,
    /// Each arrival goes to the next master, cyclically.
    InTurn,
}

/// Gives each arrival its master's place in the list, and its number in the load.
#[derive(Debug, Clone)]
pub(super) struct Dealer {
    masters: u64,
    block: u64,
    remainder: u64,
    dealt: u64,
    method: Method,
}

#[derive(Debug, Clone)]
enum Method {
    InTurn,
    Consecutive,
    Shuffled(Urn),
}

impl Dealer {
    /// `shuffle` is given when a task's number must be independent of its submit time.
    pub(super) fn new(split: Split, count: u64, masters: usize, shuffle: Option<Stream>) -> Self {
        let masters = masters as u64;
        let (block, remainder) = (count / masters, count % masters);
        let method = match (split, shuffle) {
            (Split::Blocks, Some(stream)) if masters > 1 => {
                let sizes = (0..masters).map(|at| block + if at == 0 { remainder } else { 0 });
                Method::Shuffled(Urn::new(sizes, stream))
            }
            (Split::Blocks, _) => Method::Consecutive,
            (Split::InTurn, _) => Method::InTurn,
        };
        Self {
            masters,
            block,
            remainder,
            dealt: 0,
            method,
        }
    }

    /// Must be called at most `count` times.
    #[inline]
    pub(super) fn deal(&mut self) -> (usize, u64) {
        let number = self.dealt;
        self.dealt += 1;
        match &mut self.method {
            _ if self.masters == 1 => (0, number),
            Method::InTurn => ((number % self.masters) as usize, number),
            Method::Consecutive => {
                let past_remainder = number.saturating_sub(self.remainder);
                let place = past_remainder.checked_div(self.block).unwrap_or(0);
                (place as usize, number)
            }
            Method::Shuffled(urn) => {
                let (place, left) = urn.draw();
                let block_end = self.remainder + (place as u64 + 1) * self.block;
                (place, block_end - left)
            }
        }
    }
}

/// Draws balls without replacement, in a time that grows as the logarithm of their colours.
#[derive(Debug, Clone)]
struct Urn {
    /// A binary tree of sums, whose second half counts the balls of each colour.
    sums: Vec<u64>,
    stream: Stream,
}

impl Urn {
    fn new(counts: impl Iterator<Item = u64>, stream: Stream) -> Self {
        let leaves: Vec<_> = counts.collect();
        let mut sums = [vec![0; leaves.len()], leaves].concat();
        for node in (1..sums.len() / 2).rev() {
            sums[node] = sums[2 * node] + sums[2 * node + 1];
        }
        Self { sums, stream }
    }

    /// A colour, and how many balls it had before this draw.
    fn draw(&mut self) -> (usize, u64) {
        let colours = self.sums.len() / 2;
        let scaled = u128::from(self.stream.bits()) * u128::from(self.sums[1]);
        let (mut ball, mut node) = ((scaled >> 64) as u64, 1);
        while node < colours {
            self.sums[node] -= 1;
            node *= 2;
            if ball >= self.sums[node] {
                ball -= self.sums[node];
                node += 1;
            }
        }
        self.sums[node] -= 1;
        (node - colours, self.sums[node] + 1)
    }
}
