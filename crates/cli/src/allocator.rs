//! The command's allocator: free lists per thread, with no locks.
//!
//! A pass often grows a body on another thread than the one that read it. glibc then takes that thread's lock, which
//! leaves whole passes serial and costs `retype` about a fifth of its time. Here a block joins the list of whichever
//! thread frees it. Small blocks never go back to the system, which suits a command but not the library.

#![allow(unsafe_code, reason = "an allocator has no safe interface, and the mature ones are written in C")]

use std::alloc::{GlobalAlloc, Layout, System};
use std::cell::Cell;
use std::ptr::{self, null_mut};

/// The alignment of every block, and the step between the smallest sizes.
const GRAIN: usize = CHUNK.align();
/// Larger blocks come from the system.
const LARGEST: usize = 32 << 10;
const CLASSES: usize = Class::of(LARGEST).index + 1;
/// What blocks are cut from.
const CHUNK: Layout = Layout::new::<Chunk>();

#[repr(C, align(16))]
struct Chunk([u8; 2 << 20]);

/// The blocks of one size. Above 128 bytes there are four sizes between one power of two and the next.
#[derive(Clone, Copy, PartialEq, Eq)]
struct Class {
    index: usize,
    size: usize,
}

impl Class {
    #[inline]
    const fn of(size: usize) -> Self {
        let doublings = ((size - 1) | (4 * GRAIN)).ilog2() - (4 * GRAIN).ilog2();
        let steps = (size - 1) >> (doublings + GRAIN.ilog2());
        Self { index: 4 * doublings as usize + steps, size: (steps + 1) * (GRAIN << doublings) }
    }

    #[inline]
    fn fitting(layout: Layout) -> Option<Self> {
        (layout.size() <= LARGEST && layout.align() <= GRAIN).then(|| Self::of(layout.size()))
    }
}

struct Heap {
    /// The first free block of each class. A free block starts with the address of the next.
    free: [Cell<*mut u8>; CLASSES],
    /// The unused end of the newest chunk, and its size.
    rest: Cell<(*mut u8, usize)>,
}

thread_local! {
    // Constant and without a destructor, so it is there for the thread's whole life and never allocates.
    static HEAP: Heap = const { Heap { free: [const { Cell::new(null_mut()) }; CLASSES], rest: Cell::new((null_mut(), 0)) } };
}

impl Heap {
    #[inline]
    fn take(&self, class: Class) -> *mut u8 {
        let block = self.free[class.index].get();
        if block.is_null() {
            return self.cut(class.size);
        }
        // SAFETY: `give` wrote the link, and the block has had no other owner since.
        self.free[class.index].set(unsafe { block.cast::<*mut u8>().read() });
        block
    }

    /// # Safety
    ///
    /// Some thread took the block for this class, and nothing uses it any more.
    #[inline]
    unsafe fn give(&self, class: Class, block: *mut u8) {
        unsafe { block.cast::<*mut u8>().write(self.free[class.index].replace(block)) };
    }

    fn cut(&self, size: usize) -> *mut u8 {
        let (block, left) = match self.rest.get() {
            (start, left) if left >= size => (start, left),
            // SAFETY: the layout is not empty.
            _ => (unsafe { System.alloc(CHUNK) }, CHUNK.size()),
        };
        if !block.is_null() {
            self.rest.set((block.wrapping_add(size), left - size));
        }
        block
    }
}

pub struct Allocator;

// SAFETY: a layout alone decides between the system and a class, so a block is always returned to where it came from.
// Blocks are disjoint, no smaller than their layouts, and aligned to `GRAIN`, as chunks and all classes' sizes are.
unsafe impl GlobalAlloc for Allocator {
    #[inline]
    unsafe fn alloc(&self, layout: Layout) -> *mut u8 {
        match Class::fitting(layout) {
            Some(class) => HEAP.with(|heap| heap.take(class)),
            None => unsafe { System.alloc(layout) },
        }
    }

    #[inline]
    unsafe fn dealloc(&self, block: *mut u8, layout: Layout) {
        match Class::fitting(layout) {
            Some(class) => HEAP.with(|heap| unsafe { heap.give(class, block) }),
            None => unsafe { System.dealloc(block, layout) },
        }
    }

    /// The system's fresh pages are zero without being touched.
    unsafe fn alloc_zeroed(&self, layout: Layout) -> *mut u8 {
        if Class::fitting(layout).is_none() {
            return unsafe { System.alloc_zeroed(layout) };
        }
        let block = unsafe { self.alloc(layout) };
        if !block.is_null() {
            unsafe { block.write_bytes(0, layout.size()) };
        }
        block
    }

    unsafe fn realloc(&self, block: *mut u8, old: Layout, size: usize) -> *mut u8 {
        let new = unsafe { Layout::from_size_align_unchecked(size, old.align()) };
        match (Class::fitting(old), Class::fitting(new)) {
            (None, None) => unsafe { System.realloc(block, old, size) },
            (before, after) if before == after => block,
            _ => unsafe {
                let moved = self.alloc(new);
                if !moved.is_null() {
                    ptr::copy_nonoverlapping(block, moved, size.min(old.size()));
                    self.dealloc(block, old);
                }
                moved
            },
        }
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn classes_are_dense_aligned_and_tight() {
        let mut last = Class::of(1);
        assert_eq!((last.index, last.size), (0, GRAIN));
        for size in 1..=LARGEST {
            let class = Class::of(size);
            assert!(if size <= last.size { class == last } else { class.index == last.index + 1 });
            assert!(class.size.is_multiple_of(GRAIN) && (size..size + GRAIN.max(size / 4)).contains(&class.size));
            last = class;
        }
    }

    #[test]
    fn vectors_keep_their_content_as_they_grow_and_shrink_on_other_threads() {
        let mut vectors: Vec<Vec<u32>> = (0..200).map(|_| Vec::new()).collect();
        for round in [3, 400, 40, 7] {
            let resize = move || {
                for (number, vector) in (0..).zip(&mut vectors) {
                    vector.resize(round * number as usize, number);
                    vector.shrink_to_fit();
                }
                vectors
            };
            vectors = std::thread::spawn(resize).join().unwrap();
            assert!((0..).zip(&vectors).all(|(number, vector)| vector.iter().all(|&item| item == number)));
        }
        assert!(vec![0u32; 7 * 150].iter().all(|&item| item == 0));
    }
}
