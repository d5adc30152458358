//! An append-only set that threads share: reading takes no lock, and adding locks one shard.

use std::hash::{BuildHasher, Hash};
use std::sync::{Mutex, MutexGuard, PoisonError};

use foldhash::fast::RandomState;
use hashbrown::HashTable;
use hashbrown::hash_table::Entry;

const SHARDS: usize = 16;

/// Holds each key once, beside facts derived from it.
pub(crate) struct Interner<K, Facts = ()> {
    entries: boxcar::Vec<(K, Facts)>,
    shards: Box<[Shard; SHARDS]>,
    hasher: RandomState,
}

/// Pairs of hash and index, so that growing the table never touches a key. Aligned to a cache line.
#[derive(Default)]
#[repr(align(64))]
struct Shard(Mutex<HashTable<(u32, u32)>>);

impl Shard {
    fn lock(&self) -> MutexGuard<'_, HashTable<(u32, u32)>> {
        self.0.lock().unwrap_or_else(PoisonError::into_inner)
    }
}

/// hashbrown takes its tag from the top bits and its bucket from the bottom ones.
fn widen(hash: u32) -> u64 {
    u64::from(hash) << 32 | u64::from(hash)
}

impl<K: Hash + Eq, Facts> Interner<K, Facts> {
    pub fn intern(&self, key: K, facts: impl FnOnce(&K) -> Facts) -> usize {
        let full_hash = self.hasher.hash_one(&key);
        let hash = full_hash as u32;
        let mut table = self.shards[(full_hash >> 32) as usize % SHARDS].lock();
        let same = |&(other, index): &(u32, u32)| other == hash && *self.key(index as usize) == key;
        match table.entry(widen(hash), same, |&(hash, _)| widen(hash)) {
            Entry::Occupied(entry) => entry.get().1 as usize,
            Entry::Vacant(entry) => {
                let facts = facts(&key);
                let index = self.entries.push((key, facts));
                entry.insert((hash, index as u32));
                index
            }
        }
    }
}

impl<K, Facts> Interner<K, Facts> {
    /// Adds an entry that equals no other.
    pub fn push_distinct(&self, key: K, facts: Facts) -> usize {
        self.entries.push((key, facts))
    }

    #[inline]
    pub fn key(&self, index: usize) -> &K {
        &self.entries[index].0
    }

    #[inline]
    pub fn facts(&self, index: usize) -> &Facts {
        &self.entries[index].1
    }

    pub fn len(&self) -> usize {
        self.entries.count()
    }
}

impl<K, Facts> Default for Interner<K, Facts> {
    fn default() -> Self {
        Self { entries: boxcar::Vec::new(), shards: Box::default(), hasher: RandomState::default() }
    }
}

impl<K: Clone, Facts: Clone> Clone for Interner<K, Facts> {
    fn clone(&self) -> Self {
        // With every shard locked, no table can name an entry that the copy lacks.
        let tables = self.shards.each_ref().map(Shard::lock);
        let shards = Box::new(tables.each_ref().map(|table| Shard(Mutex::new((**table).clone()))));
        Self { entries: self.entries.clone(), shards, hasher: self.hasher.clone() }
    }
}
