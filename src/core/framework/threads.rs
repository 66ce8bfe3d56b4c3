//! The threads that passes run on. Their stacks are large, so that passes on trees simply recurse.
//!
//! A stack takes memory only where it is touched, but all of it counts against `ulimit -v` and
//! `ulimit -d`. Under such a limit there are fewer threads, which never changes the output.

use std::cell::Cell;
use std::sync::mpsc::{self, RecvTimeoutError};
use std::time::Duration;
use std::{io, thread};

use rayon::{ThreadBuilder, ThreadPoolBuilder};

use super::{Diagnostic, Error};

/// Room for recursion over the deepest program or dump that is accepted.
const STACK_BYTES: usize = if cfg!(debug_assertions) { 1 << 30 } else { 256 << 20 };

/// The addresses that the C library sets aside for each thread's allocations.
const THREAD_HEAP_BYTES: usize = 64 << 20;

thread_local! {
    /// The address halfway down this thread's stack, or 0 if its size is not known.
    pub(super) static STACK_FLOOR: Cell<usize> = const { Cell::new(0) };
}

/// How far down the stack has grown.
#[inline]
pub(super) fn stack_address() -> usize {
    let marker = 0u8;
    std::ptr::from_ref(&marker).addr()
}

/// Runs `work` where trees can be walked by recursion, with at most `threads` threads for function
/// passes, or one for each core.
pub fn on_large_stacks<T: Send>(
    threads: Option<usize>,
    work: impl FnOnce() -> T + Send,
) -> Result<T, Error> {
    alone_at_first(Duration::ZERO, threads, work)
}

/// The same, but all threads except one start only if `work` outlasts `delay`. Sharing out a small
/// job costs more processor time than it saves waiting.
pub fn alone_at_first<T: Send>(
    delay: Duration,
    threads: Option<usize>,
    work: impl FnOnce() -> T + Send,
) -> Result<T, Error> {
    let (mut threads, mut stack_bytes) = (threads.unwrap_or(0), STACK_BYTES);
    if let Some(free) = free_addresses() {
        // The program being compiled needs room too, and gets about half.
        stack_bytes = stack_bytes.min(free / 5 * 3);
        let cores = || thread::available_parallelism().map_or(1, usize::from);
        let wanted = if threads == 0 { cores() } else { threads };
        threads = (free / 2 / (stack_bytes + THREAD_HEAP_BYTES)).clamp(1, wanted);
    }
    let start = |worker: ThreadBuilder| -> io::Result<()> {
        let run = move || {
            STACK_FLOOR.set(stack_address().saturating_sub(stack_bytes / 2));
            worker.run();
        };
        thread::Builder::new().stack_size(stack_bytes).spawn(run).map(drop)
    };
    let mut waiting = Vec::new();
    let start_or_keep = |worker: ThreadBuilder| {
        if worker.index() == 0 || delay.is_zero() {
            return start(worker);
        }
        waiting.push(worker);
        Ok(())
    };
    let pool = ThreadPoolBuilder::new().num_threads(threads).spawn_handler(start_or_keep).build();
    let pool = pool.map_err(|error| {
        let diagnostic = Diagnostic::error(format!("cannot start a thread: {error}"));
        Error::tool(diagnostic.help("raise `ulimit -u`, or ask for fewer with `-j`"))
    })?;
    let (sender, receiver) = mpsc::channel();
    let early = pool.in_place_scope(|scope| {
        scope.spawn(move |_| _ = sender.send(work()));
        let early = receiver.recv_timeout(delay);
        if matches!(early, Err(RecvTimeoutError::Timeout)) {
            // The work gets done even if these cannot be started.
            _ = waiting.into_iter().try_for_each(start);
        }
        early
    });
    Ok(early.or_else(|_| receiver.recv()).expect("the scope passes on a panic of the work"))
}

/// The most bytes that this process may map, if there is a limit.
pub fn address_limit() -> Option<usize> {
    #[cfg(feature = "os")]
    {
        use rustix::process::{Resource, getrlimit};
        let limits = [Resource::As, Resource::Data].map(|resource| getrlimit(resource).current);
        limits.into_iter().flatten().min().map(|bytes| bytes as usize)
    }
    #[cfg(not(feature = "os"))]
    None
}

/// What is left of that limit.
fn free_addresses() -> Option<usize> {
    #[cfg(feature = "os")]
    return Some(address_limit()?.saturating_sub(super::platform::mapped_bytes().unwrap_or(0)));
    #[cfg(not(feature = "os"))]
    None
}
