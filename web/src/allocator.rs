//! Large blocks in whole pages of their own. A page that was never used is known to be 0, and takes no memory until it is
//! touched. The standard allocator, which keeps the small blocks, would zero every one, inside a lock that threads spin on.

#![allow(unsafe_code)]

use std::alloc::{GlobalAlloc, Layout, System};
use std::arch::wasm32::{memory_grow, memory_size};
use std::ops::Range;
use std::ptr;
use std::sync::{Mutex, MutexGuard, PoisonError};

const PAGE: usize = 1 << 16;
/// In pages: the smallest large block, and the least growth, since each stops every thread.
const LARGE: usize = 2;
const GROWTH: usize = 2048;

#[derive(Clone, Copy, PartialEq)]
enum Page {
    /// In use, or not ours.
    Taken,
    Fresh,
    Freed,
}

/// Each one of the four gigabytes.
static PAGES: Mutex<[Page; 1 << 16]> = Mutex::new([Page::Taken; _]);

fn pages() -> MutexGuard<'static, [Page; 1 << 16]> {
    PAGES.lock().unwrap_or_else(PoisonError::into_inner)
}

fn is_large(layout: Layout) -> bool {
    layout.size() >= LARGE * PAGE && layout.align() <= PAGE
}

fn pages_of(block: *mut u8, size: usize) -> Range<usize> {
    block.addr() / PAGE..block.addr() / PAGE + size.div_ceil(PAGE)
}

/// The lowest run of free pages, so that those are used again that have been touched.
fn find(pages: &[Page], count: usize) -> Option<Range<usize>> {
    let mut first = 0;
    for (number, &page) in pages.iter().enumerate() {
        if page == Page::Taken {
            first = number + 1;
        } else if number + 1 - first == count {
            return Some(first..number + 1);
        }
    }
    None
}

/// A block, and how many of its first bytes may not be 0.
fn take(size: usize) -> Option<(*mut u8, usize)> {
    let (mut pages, count) = (pages(), size.div_ceil(PAGE));
    let run = find(&pages[..memory_size::<0>()], count).or_else(|| {
        let grow = |added: usize| {
            let first = memory_grow::<0>(added);
            (first != usize::MAX).then(|| first..first + added)
        };
        pages[grow(count.max(GROWTH)).or_else(|| grow(count))?].fill(Page::Fresh);
        // The end of a block must have an address.
        pages[(1 << 16) - 1] = Page::Taken;
        find(&*pages, count)
    })?;
    let last_used = pages[run.clone()]
        .iter()
        .rposition(|&page| page == Page::Freed);
    pages[run.clone()].fill(Page::Taken);
    let used = last_used.map_or(0, |last| size.min((last + 1) * PAGE));
    Some((ptr::with_exposed_provenance_mut(run.start * PAGE), used))
}

struct Allocator;

#[global_allocator]
static ALLOCATOR: Allocator = Allocator;

// SAFETY: a page is given out only while it is not `Taken`, and only if growing the memory here has made it. A block's
// layout tells whose it is.
unsafe impl GlobalAlloc for Allocator {
    unsafe fn alloc(&self, layout: Layout) -> *mut u8 {
        if is_large(layout) {
            return take(layout.size()).map_or(ptr::null_mut(), |(block, _)| block);
        }
        // SAFETY: the caller's promise.
        unsafe { System.alloc(layout) }
    }

    unsafe fn alloc_zeroed(&self, layout: Layout) -> *mut u8 {
        if !is_large(layout) {
            // SAFETY: the caller's promise.
            return unsafe { System.alloc_zeroed(layout) };
        }
        take(layout.size()).map_or(ptr::null_mut(), |(block, used)| {
            // SAFETY: those bytes lie in the block.
            unsafe { block.write_bytes(0, used) };
            block
        })
    }

    unsafe fn dealloc(&self, block: *mut u8, layout: Layout) {
        if is_large(layout) {
            return pages()[pages_of(block, layout.size())].fill(Page::Freed);
        }
        // SAFETY: the caller's promise.
        unsafe { System.dealloc(block, layout) }
    }

    unsafe fn realloc(&self, block: *mut u8, old: Layout, size: usize) -> *mut u8 {
        // SAFETY: the caller promises that the size suits the alignment.
        let new = unsafe { Layout::from_size_align_unchecked(size, old.align()) };
        if !is_large(old) && !is_large(new) {
            // SAFETY: the caller's promise.
            return unsafe { System.realloc(block, old, size) };
        }
        if is_large(old) && is_large(new) {
            let (mut pages, [own, wanted]) = (
                pages(),
                [old.size(), size].map(|size| pages_of(block, size)),
            );
            let added = pages.get(own.end..wanted.end.max(own.end));
            if added.is_some_and(|added| !added.contains(&Page::Taken)) {
                pages[own].fill(Page::Freed);
                pages[wanted].fill(Page::Taken);
                return block;
            }
        }
        // SAFETY: the caller's promise; and the new block is another than the old.
        unsafe {
            let moved = self.alloc(new);
            if !moved.is_null() {
                moved.copy_from_nonoverlapping(block, old.size().min(size));
                self.dealloc(block, old);
            }
            moved
        }
    }
}
