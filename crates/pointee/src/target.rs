//! What a module is retyped for.

use std::ops::RangeInclusive;

use pointee_ir::Version;
use pointee_transform::profile::{PROFILES, Profile};

use crate::{Error, Result};

/// An LLVM with typed pointers, or a consumer that is built on one. The default is LLVM 14.
#[derive(Clone, Copy, Debug)]
pub struct Target {
    pub(crate) version: Version,
    pub(crate) profile: Option<&'static Profile>,
}

impl Default for Target {
    fn default() -> Self {
        Self { version: Version::LAST_TYPED, profile: None }
    }
}

impl Target {
    /// A version of LLVM from 7 to 14.
    pub fn llvm(version: u8) -> Result<Self> {
        Self::new(Some(version), None)
    }

    /// One of the [`consumers`](Self::consumers), with the version that it reads.
    pub fn consumer(name: &str) -> Result<Self> {
        Self::new(None, Some(name))
    }

    /// A version, a consumer, both or neither. A consumer reads no version newer than its own.
    pub fn new(version: Option<u8>, consumer: Option<&str>) -> Result<Self> {
        let profile = consumer.map(find_profile).transpose()?;
        let newest = profile.map_or(Version::LAST_TYPED, |profile| profile.version);
        let job = profile.map_or("`retype` writes".into(), |profile| format!("{} reads", profile.name));
        let version = version.map(|version| version_in(Version::OLDEST_WRITTEN..=newest, version, &job)).transpose()?;
        Ok(Self { version: version.unwrap_or(newest), profile })
    }

    /// The names of the consumers that have a profile.
    pub fn consumers() -> impl Iterator<Item = &'static str> {
        PROFILES.iter().map(|profile| profile.name)
    }
}

fn find_profile(name: &str) -> Result<&'static Profile> {
    PROFILES.iter().copied().find(|profile| profile.name == name).ok_or_else(|| {
        let known = Target::consumers().collect::<Vec<_>>().join(", ");
        Error::Argument(format!("there is no consumer {name:?}; there are: {known}"))
    })
}

/// The version with a number, if it is one that the job takes.
pub(crate) fn version_in(range: RangeInclusive<Version>, number: u8, job: &str) -> Result<Version> {
    let (first, last) = (range.start(), range.end());
    let taken = if first == last { first.to_string() } else { format!("{first} to {}", last.0) };
    Some(Version(number))
        .filter(|version| range.contains(version))
        .ok_or_else(|| Error::Argument(format!("{job} {taken}, not LLVM {number}")))
}
