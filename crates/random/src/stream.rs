//! Seeds and the streams that they name.

use gridloom_core::{Law, LawError};
use rand::{Rng, RngExt};
use rand_distr::{Exp1, StandardNormal};
use rand_pcg::Pcg64Mcg;

/// The root of a family of independent random streams.
#[derive(Debug, Clone, Copy, PartialEq, Eq, Hash, Default)]
#[cfg_attr(feature = "serde", derive(serde::Serialize, serde::Deserialize))]
pub struct Seed(u64);

/// The SplitMix64 step: a bijection that spreads every input bit over the output.
fn mix(value: u64) -> u64 {
    let mut z = value.wrapping_add(0x9e37_79b9_7f4a_7c15);
    z = (z ^ (z >> 30)).wrapping_mul(0xbf58_476d_1ce4_e5b9);
    z = (z ^ (z >> 27)).wrapping_mul(0x94d0_49bb_1331_11eb);
    z ^ (z >> 31)
}

impl Seed {
    /// The seed `value`. Neighbouring values give unrelated streams.
    pub const fn new(value: u64) -> Self {
        Self(value)
    }

    /// The number that [`new`](Self::new) turns back into this seed.
    pub const fn value(self) -> u64 {
        self.0
    }

    /// The seed of the `index`th of many alike things, such as replications or hosts.
    #[must_use]
    pub fn child(self, index: u64) -> Self {
        Self(mix(mix(self.0) ^ index))
    }

    /// The seed of the part called `name`, which may name streams of its own.
    #[must_use]
    pub fn named(self, name: &str) -> Self {
        // The complement keeps names apart from the indices of `child`.
        let root = self.child(!(name.len() as u64));
        name.bytes()
            .fold(root, |seed, byte| seed.child(byte.into()))
    }

    /// The stream called `name`, from its start.
    pub fn stream(self, name: &str) -> Stream {
        let seed = self.named(name);
        let (high, low) = (seed.child(0).0, seed.child(1).0);
        Stream(Pcg64Mcg::new(u128::from(high) << 64 | u128::from(low)))
    }
}

impl From<u64> for Seed {
    fn from(value: u64) -> Self {
        Self(value)
    }
}

/// A repeatable sequence of random numbers. A clone goes on with the same sequence.
#[derive(Debug, Clone, PartialEq, Eq)]
pub struct Stream(pub(crate) Pcg64Mcg);

impl Stream {
    /// 64 random bits.
    #[inline]
    pub fn bits(&mut self) -> u64 {
        self.0.next_u64()
    }

    /// A uniform value from 0 up to, but not including, 1.
    #[inline]
    pub fn uniform(&mut self) -> f64 {
        self.0.random()
    }

    /// A uniform value between `min` and `max`.
    #[inline]
    pub fn between(&mut self, min: f64, max: f64) -> f64 {
        min + (max - min) * self.uniform()
    }

    /// `true` with the given probability: always from 1 up, and never from 0 down or for NaN.
    #[inline]
    pub fn chance(&mut self, probability: f64) -> bool {
        self.uniform() < probability
    }

    /// A uniform index below `len`.
    ///
    /// # Panics
    /// If `len` is 0. [`choose`](Self::choose) never panics.
    #[inline]
    pub fn index(&mut self, len: usize) -> usize {
        // Drawn as u64, so that 32-bit and 64-bit machines agree.
        self.0.random_range(0..len as u64) as usize
    }

    /// One of `items`, each as likely as any other, or `None` if there are none.
    pub fn choose<'a, T>(&mut self, items: &'a [T]) -> Option<&'a T> {
        (!items.is_empty()).then(|| &items[self.index(items.len())])
    }

    /// An exponential value with the given mean.
    ///
    /// No law has a negative mean, so that gives NaN, which the engine and the simulators refuse
    /// as a time. [`try_exponential`](Self::try_exponential) gives the error at once.
    #[inline]
    pub fn exponential(&mut self, mean: f64) -> f64 {
        let mean = if mean < 0.0 { f64::NAN } else { mean };
        mean * self.0.sample::<f64, _>(Exp1)
    }

    /// An exponential value with the given mean.
    ///
    /// # Errors
    /// If `mean` is negative or not finite. Nothing is drawn then.
    pub fn try_exponential(&mut self, mean: f64) -> Result<f64, LawError> {
        Law::Exponential { mean }.validate()?;
        Ok(self.exponential(mean))
    }

    /// A normal value with mean 0 and standard deviation 1.
    #[inline]
    pub fn standard_normal(&mut self) -> f64 {
        self.0.sample(StandardNormal)
    }

    /// Puts `items` in a uniformly random order.
    pub fn shuffle<T>(&mut self, items: &mut [T]) {
        for last in (1..items.len()).rev() {
            items.swap(last, self.index(last + 1));
        }
    }
}

/// Makes a stream a generator for the `rand` crate, version 0.10, and for its distributions.
#[cfg(feature = "rand")]
impl rand::TryRng for Stream {
    type Error = std::convert::Infallible;

    #[inline]
    fn try_next_u32(&mut self) -> Result<u32, Self::Error> {
        self.0.try_next_u32()
    }

    #[inline]
    fn try_next_u64(&mut self) -> Result<u64, Self::Error> {
        self.0.try_next_u64()
    }

    fn try_fill_bytes(&mut self, bytes: &mut [u8]) -> Result<(), Self::Error> {
        self.0.try_fill_bytes(bytes)
    }
}
