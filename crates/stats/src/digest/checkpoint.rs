//! A digest as plain data.

use serde::de::Error;
use serde::{Deserialize, Deserializer, Serialize, Serializer};

use super::{Digest, key};

const VERSION: u32 = 1;

#[derive(Serialize, Deserialize)]
struct Checkpoint {
    version: u32,
    zeros: u64,
    sum: f64,
    min_positive: Option<f64>,
    max: f64,
    exact: Vec<f64>,
    /// Each bucket's key and count, with rising keys.
    buckets: Vec<(usize, u64)>,
}

impl Serialize for Digest {
    fn serialize<S: Serializer>(&self, serializer: S) -> Result<S::Ok, S::Error> {
        let checkpoint = Checkpoint {
            version: VERSION,
            zeros: self.zeros,
            sum: self.sum,
            min_positive: (self.positives > 0).then_some(self.min_positive),
            max: self.max,
            exact: self.exact.clone(),
            buckets: self.buckets.iter().collect(),
        };
        checkpoint.serialize(serializer)
    }
}

impl<'de> Deserialize<'de> for Digest {
    fn deserialize<D: Deserializer<'de>>(deserializer: D) -> Result<Self, D::Error> {
        let stored = Checkpoint::deserialize(deserializer)?;
        if stored.version != VERSION {
            return Err(Error::custom(format!(
                "the digest was saved in version {}, and this release reads version {VERSION}",
                stored.version
            )));
        }
        restore(stored)
            .ok_or_else(|| Error::custom("the digest's counts and extremes do not agree"))
    }
}

fn restore(stored: Checkpoint) -> Option<Digest> {
    let mut digest = Digest {
        zeros: stored.zeros,
        positives: stored.exact.len() as u64,
        sum: stored.sum,
        min_positive: stored.min_positive.unwrap_or(f64::INFINITY),
        max: stored.max,
        exact: stored.exact,
        ..Digest::new()
    };
    for &(bucket, count) in &stored.buckets {
        digest.positives = digest.positives.checked_add(count)?;
        (bucket <= key(f64::INFINITY)).then(|| digest.buckets.add(bucket, count))?;
    }
    digest.zeros.checked_add(digest.positives)?;
    let in_one_place = if digest.is_exact() {
        stored.buckets.is_empty()
    } else {
        digest.exact.is_empty()
    };
    let values = digest.min_positive..=digest.max;
    let in_range = digest.positives == 0
        || (digest.min_positive > 0.0
            && !values.is_empty()
            && digest.exact.iter().all(|value| values.contains(value)));
    (in_one_place && in_range).then_some(digest)
}
