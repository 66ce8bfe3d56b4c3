//! Runs another process to its end, within limits on time and output.

#[cfg(feature = "os")]
mod unix;

use std::process::ExitStatus;
use std::time::Duration;

#[cfg(feature = "os")]
pub use unix::{Group, run};

/// The most that a process may use.
#[derive(Clone, Copy, Debug)]
pub struct Bounds {
    /// Wall time.
    pub time: Duration,
    /// Bytes of standard output, and again of standard error.
    pub output: usize,
}

/// The bound that a process was stopped at.
#[derive(Clone, Copy, Debug, PartialEq)]
pub enum Stopped {
    /// See [`Bounds::time`].
    Time,
    /// See [`Bounds::output`].
    Output,
}

/// What a process did.
#[derive(Debug)]
pub struct Finished {
    /// How it ended.
    pub status: ExitStatus,
    /// Why it was killed, if it was.
    pub stopped: Option<Stopped>,
    /// Its standard output.
    pub stdout: Vec<u8>,
    /// Its standard error, without the middle if it is long.
    pub stderr: Vec<u8>,
}

/// Without an operating system there are no other processes.
#[cfg(not(feature = "os"))]
pub fn run(_: &mut std::process::Command, _: &[u8], _: Bounds) -> std::io::Result<Finished> {
    Err(std::io::ErrorKind::Unsupported.into())
}
