//! Which version of LLVM a module belongs to. Nothing is decoded by this: it only sets `Module::dialect`.

use bstr::ByteSlice;
use pointee_bitstream::{Block, BlockInfo};
use pointee_ir::{BString, Dating, Feature, Flags, Op, Pointers, Version, Versions};

use super::record::{each_record, text};
use crate::codes::identification;
use crate::error::Result;
use crate::{Error, ErrorKind};

/// The first build of Apple's clang that is based on each version.
const APPLE_BUILDS: [(u32, u8); 15] = [
    (0, 3),
    (900, 4),
    (902, 5),
    (1000, 6),
    (1001, 7),
    (1100, 8),
    (1103, 9),
    (1200, 10),
    (1205, 11),
    (1300, 12),
    (1316, 13),
    (1400, 14),
    (1403, 15),
    (1500, 16),
    (1600, 17),
];

/// Zig 0.N goes with LLVM N plus this.
const ZIG_TO_LLVM: u32 = 5;

/// What the bitcode says wrote it.
#[derive(Default)]
pub struct Producer {
    name: BString,
    epoch: u64,
}

impl Producer {
    pub fn read(block: Block<'_>) -> Result<Self> {
        let mut producer = Self::default();
        each_record(block, &BlockInfo::default(), |record| {
            match (record.code, record.operands) {
                (identification::PRODUCER, name) => producer.name = text(name),
                (identification::EPOCH, &[epoch, ..]) => producer.epoch = epoch,
                _ => {}
            }
            Ok(())
        })?;
        if producer.epoch != 0 {
            return Err(producer.too_new(format!("its format is of epoch {}", producer.epoch)));
        }
        Ok(producer)
    }

    /// The version of LLVM that the name stands for.
    pub fn version(&self) -> Option<Version> {
        let number_after = |prefix: &str| {
            let rest = self.name.strip_prefix(prefix.as_bytes())?;
            rest.split(|byte| !byte.is_ascii_digit()).next()?.to_str().ok()?.parse::<u32>().ok()
        };
        let apple = |build| APPLE_BUILDS.iter().rfind(|&&(first, _)| first <= build).map(|&(_, major)| major.into());
        let major = (number_after("LLVM"))
            .or_else(|| apple(number_after("APPLE_1_")?))
            .or_else(|| number_after("zig 0.")?.checked_add(ZIG_TO_LLVM))?;
        Some(Version(u8::try_from(major).unwrap_or(u8::MAX)))
    }

    /// Whether the name is that of a release of this version. Apple's builds and Zig only follow LLVM roughly.
    pub fn is_release(&self, version: Version) -> bool {
        self.name.starts_with(b"LLVM") && self.version() == Some(version)
    }

    /// The version to assume, until the module's constructs say otherwise.
    pub fn likely_version(&self, pointers: Pointers) -> Version {
        // A snapshot is named after the coming release, and may have none of its changes yet.
        let is_snapshot = self.name.contains_str("git") || self.name.contains_str("svn");
        let named = self.version().unwrap_or(Version::OLDEST);
        let likely = Version(named.0.saturating_sub(is_snapshot.into())).clamp(Version::OLDEST, Version::NEWEST);
        match pointers {
            Pointers::Typed => likely.min(Versions::from(Feature::TypedPointers).last),
            // These could be asked for `ptr`.
            Pointers::Opaque if named.has(Feature::OpaquePointers) && named <= Version::LAST_TYPED => named,
            Pointers::Opaque => likely.max(Versions::from(Feature::OpaqueByDefault).first),
        }
    }

    /// Blames an error on the producer's age, if that may be its cause.
    pub fn explain(&self, error: Error) -> Error {
        match error.kind() {
            ErrorKind::Invalid(cause) if self.version() > Some(Version::NEWEST) => self.too_new(cause.clone()),
            _ => error,
        }
    }

    fn too_new(&self, cause: String) -> Error {
        ErrorKind::TooNew { producer: self.name.escape_bytes().to_string(), cause }.into()
    }
}

/// Notes the versions that have an operation with its flags.
#[inline]
pub fn note_operation(dating: &mut Dating, op: Op, flags: Flags) {
    dating.note(op.versions());
    if flags.is_empty() {
        return;
    }
    for &(group, versions) in op.flag_versions() {
        if flags.intersects(group) {
            dating.note(versions);
        }
    }
}
