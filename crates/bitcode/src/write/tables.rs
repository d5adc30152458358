//! Tables that number things in the order in which they are added.

use std::hash::Hash;

use foldhash::HashMap;
use pointee_ir::{EntityRef, SecondaryMap};

/// Numbers for some of the ids of an arena.
pub struct Dense<T: EntityRef> {
    /// Each number plus one.
    numbers: SecondaryMap<T, u32>,
    order: Vec<T>,
}

impl<T: EntityRef> Default for Dense<T> {
    fn default() -> Self {
        Self { numbers: SecondaryMap::new(), order: Vec::new() }
    }
}

impl<T: EntityRef> Dense<T> {
    /// The number of an id that has been added.
    #[inline]
    pub fn number(&self, id: T) -> u64 {
        self.numbers[id].wrapping_sub(1).into()
    }

    pub fn order(&self) -> &[T] {
        &self.order
    }

    #[inline]
    pub fn contains(&self, id: T) -> bool {
        self.numbers[id] != 0
    }

    /// Gives an id the next number, unless it has one. Returns whether it is new.
    pub fn add(&mut self, id: T) -> bool {
        let new = !self.contains(id);
        if new {
            self.order.push(id);
            self.numbers[id] = self.order.len() as u32;
        }
        new
    }

    /// Gives an id the number of another.
    pub fn alias(&mut self, id: T, other: T) {
        self.numbers[id] = self.numbers[other];
    }
}

/// Numbers for things that have no dense id.
pub struct Sparse<T> {
    numbers: HashMap<T, u32>,
    order: Vec<T>,
}

impl<T> Default for Sparse<T> {
    fn default() -> Self {
        Self { numbers: HashMap::default(), order: Vec::new() }
    }
}

impl<T: Copy + Eq + Hash> Sparse<T> {
    /// The number of an item that has been added.
    pub fn number(&self, item: T) -> u64 {
        self.numbers.get(&item).map_or(0, |&number| number.into())
    }

    pub fn order(&self) -> &[T] {
        &self.order
    }

    /// The number of an item, which is the next one if the item is new.
    #[inline]
    pub fn add(&mut self, item: T) -> u32 {
        *self.numbers.entry(item).or_insert_with(|| {
            self.order.push(item);
            self.order.len() as u32 - 1
        })
    }

    pub fn clear(&mut self) {
        self.order.drain(..).for_each(|item| _ = self.numbers.remove(&item));
    }
}
