//! Streams and samplers as text, which every format can hold.

use rand_pcg::Pcg64Mcg;
use serde::de::Error;
use serde::{Deserialize, Deserializer, Serialize, Serializer};

use crate::{Law, Sampler, Stream};

/// Names the generator, and so is the version of the stored form.
const GENERATOR: &str = "pcg64-mcg:";

impl Serialize for Stream {
    fn serialize<S: Serializer>(&self, serializer: S) -> Result<S::Ok, S::Error> {
        serializer.collect_str(&format_args!("{GENERATOR}{:032x}", self.0.state()))
    }
}

impl<'de> Deserialize<'de> for Stream {
    fn deserialize<D: Deserializer<'de>>(deserializer: D) -> Result<Self, D::Error> {
        let text = String::deserialize(deserializer)?;
        text.strip_prefix(GENERATOR)
            .filter(|digits| digits.len() == 32)
            .and_then(|digits| u128::from_str_radix(digits, 16).ok())
            .map(|state| Self(Pcg64Mcg::new(state)))
            .ok_or_else(|| {
                Error::custom(format!(
                    "expected `{GENERATOR}` and 32 hexadecimal digits, found `{text}`"
                ))
            })
    }
}

impl Serialize for Sampler {
    fn serialize<S: Serializer>(&self, serializer: S) -> Result<S::Ok, S::Error> {
        self.law().serialize(serializer)
    }
}

impl<'de> Deserialize<'de> for Sampler {
    fn deserialize<D: Deserializer<'de>>(deserializer: D) -> Result<Self, D::Error> {
        Self::new(&Law::deserialize(deserializer)?).map_err(Error::custom)
    }
}
