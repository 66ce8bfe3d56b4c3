//! The memory allocator: segregated free lists in one small region, and mimalloc for the rest.
//!
//! Passes make and drop small nodes by the million, which mimalloc does two or three times as fast
//! as the C library. But it gives each size of block, on each thread, a stretch of addresses of its
//! own. A build of ten lines is thus spread over 12 MiB, and the system's clearing of those pages
//! took a third of its time.
//!
//! So the first blocks are cut one after another from a single region. A block that is freed joins
//! its thread's list for that size, and serves the next request. Such blocks are never merged or
//! given back, which wastes at most the region.

// An allocator hands out raw memory, so it cannot be written in safe Rust.
#![allow(unsafe_code)]

use std::alloc::{GlobalAlloc, Layout};
use std::cell::{Cell, UnsafeCell};
use std::mem::MaybeUninit;
use std::ptr::{self, null_mut};
use std::sync::atomic::{AtomicUsize, Ordering::Relaxed};

use mimalloc::MiMalloc;

/// The size of the region. Only the pages that are touched take memory.
const REGION_BYTES: usize = 32 << 20;
/// The largest block that comes from the region.
const MAX_BLOCK: usize = 256 << 10;
/// Every block's address and size are multiples of this.
const ALIGN: usize = 16;
/// Small blocks are cut in batches of about this many bytes, so that threads seldom meet.
const BATCH_BYTES: usize = 4096;
/// The size of a cache line. No two batches share one.
const LINE_BYTES: usize = 64;
/// The size of a huge page, which the system clears far sooner than as many bytes of small pages.
const HUGE_PAGE_BYTES: usize = 2 << 20;

const CLASSES: usize = size_class(MAX_BLOCK).0 + 1;

/// There is a spare huge page, so that the region can start where one does.
struct Memory(UnsafeCell<MaybeUninit<[u8; REGION_BYTES + HUGE_PAGE_BYTES]>>);

// SAFETY: `USED` gives each byte to one thread.
unsafe impl Sync for Memory {}

static MEMORY: Memory = Memory(UnsafeCell::new(MaybeUninit::uninit()));
/// How much of the region has been handed out.
static USED: AtomicUsize = AtomicUsize::new(0);

thread_local! {
    /// The first free block of each size class. Each free block holds the address of the next.
    static FREE: [Cell<*mut u8>; CLASSES] = const { [const { Cell::new(null_mut()) }; CLASSES] };
}

/// The number of the size class that serves `bytes`, and the size of its blocks. There are four
/// classes to each doubling: 16, 32, ... 128, 160, 192, 224, 256, 320, and so on.
#[inline(always)]
const fn size_class(bytes: usize) -> (usize, usize) {
    let units = (bytes - 1) / ALIGN;
    let shift = usize::BITS - 3 - (units | 4).leading_zeros();
    let leading = units >> shift;
    (4 * shift as usize + leading, ((leading + 1) * ALIGN) << shift)
}

#[inline(always)]
fn fits(layout: Layout) -> bool {
    layout.size() <= MAX_BLOCK && layout.align() <= ALIGN
}

#[inline(always)]
fn is_in_region(block: *mut u8) -> bool {
    block.addr().wrapping_sub(MEMORY.0.get().addr()) < size_of::<Memory>()
}

/// Takes `bytes` that nobody has had yet, unless the region is used up.
fn cut(bytes: usize) -> Option<*mut u8> {
    let grow =
        |used| Some(used + bytes.next_multiple_of(LINE_BYTES)).filter(|&it| it <= REGION_BYTES);
    let offset = USED.fetch_update(Relaxed, Relaxed, grow).ok()?;
    let start = MEMORY.0.get().cast::<u8>().map_addr(|it| it.next_multiple_of(HUGE_PAGE_BYTES));
    #[cfg(target_os = "linux")]
    if offset == 0 {
        // SAFETY: the range lies in `MEMORY`, and this advice changes none of its contents.
        unsafe { libc::madvise(start.cast(), REGION_BYTES, libc::MADV_HUGEPAGE) };
    }
    Some(start.wrapping_add(offset))
}

/// Puts a block at the front of a free list.
///
/// # Safety
/// The block must lie in the region, have the size of this class, and be used by nobody.
#[inline(always)]
unsafe fn release(block: *mut u8, class: usize) {
    // SAFETY: every block is large enough, and aligned enough, for an address.
    FREE.with(|lists| unsafe { block.cast::<*mut u8>().write(lists[class].replace(block)) });
}

/// Serves a request whose free list is empty.
///
/// # Safety
/// The layout must [fit](fits), and its size must not be zero.
#[inline(never)]
unsafe fn refill(layout: Layout) -> *mut u8 {
    let (class, bytes) = size_class(layout.size());
    let count = BATCH_BYTES.div_ceil(bytes);
    // SAFETY: the size is not zero.
    let Some(batch) = cut(count * bytes) else { return unsafe { MiMalloc.alloc(layout) } };
    for spare in (1..count).rev() {
        // SAFETY: the batch is new, and has room for `count` blocks.
        unsafe { release(batch.add(spare * bytes), class) };
    }
    batch
}

pub struct Allocator;

// SAFETY: a block of the region is either in one thread's free list or with one owner. An owner
// frees it with a layout of the size class that it was asked for with, so it rejoins that class.
// Any other block is mimalloc's, and goes back there.
unsafe impl GlobalAlloc for Allocator {
    #[inline]
    unsafe fn alloc(&self, layout: Layout) -> *mut u8 {
        if !fits(layout) {
            return unsafe { MiMalloc.alloc(layout) };
        }
        FREE.with(|lists| {
            let list = &lists[size_class(layout.size()).0];
            let block = list.get();
            if block.is_null() {
                return unsafe { refill(layout) };
            }
            list.set(unsafe { block.cast::<*mut u8>().read() });
            block
        })
    }

    #[inline]
    unsafe fn alloc_zeroed(&self, layout: Layout) -> *mut u8 {
        if !fits(layout) {
            return unsafe { MiMalloc.alloc_zeroed(layout) };
        }
        let block = unsafe { self.alloc(layout) };
        if !block.is_null() {
            unsafe { block.write_bytes(0, layout.size()) };
        }
        block
    }

    #[inline]
    unsafe fn dealloc(&self, block: *mut u8, layout: Layout) {
        if is_in_region(block) {
            unsafe { release(block, size_class(layout.size()).0) }
        } else {
            unsafe { MiMalloc.dealloc(block, layout) }
        }
    }

    #[inline]
    unsafe fn realloc(&self, block: *mut u8, layout: Layout, size: usize) -> *mut u8 {
        if !is_in_region(block) {
            return unsafe { MiMalloc.realloc(block, layout, size) };
        } else if size_class(size).0 == size_class(layout.size()).0 {
            return block;
        }
        let moved = unsafe { self.alloc(Layout::from_size_align_unchecked(size, layout.align())) };
        if !moved.is_null() {
            unsafe { ptr::copy_nonoverlapping(block, moved, size.min(layout.size())) };
            unsafe { self.dealloc(block, layout) };
        }
        moved
    }
}
