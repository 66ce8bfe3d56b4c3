//! Runs an executable, and describes the run as an interpreter would.

use std::io::Write;
use std::time::Duration;

use super::Behaviour;
use super::runner::{ABORT_STATUS, ERROR_PREFIX, RUNTIME_ERROR_STATUS};
use crate::{native, simulated};
use sic_core::framework::process::{Bounds, Stopped};
use sic_core::framework::{
    Ending, Error, HostMachine, Limits, Program, Replay, Resource, Target, Violation,
};

/// Runs `program` on this machine, or on the x86 machine if this is of another kind.
pub fn run(
    program: &dyn Program,
    replay: &Replay,
    target: Target,
    limits: Limits,
    output: &mut dyn Write,
) -> Result<Behaviour, Error> {
    // Far more than the steps can take, so that a busy machine raises no false alarm.
    let time = Duration::from_secs(10) + Duration::from_nanos(limits.steps.saturating_mul(10));
    let bounds = Bounds { time, output: limits.output.max(1 << 16) };
    let invocation = match replay.seen_invocation() {
        Ok(invocation) => invocation,
        Err(path) => {
            let what = format!("a way to give a native run the same `{path}`");
            return Ok(Behaviour::silent(Ending::Unsupported(what)));
        }
    };
    let input = replay.seen();
    let (run, simulated_steps) = match HostMachine::CURRENT.simulates(target) {
        false => (native::run_bounded(program, &invocation.arguments, input, bounds)?, 0),
        true => match simulated::run_bounded(program, &invocation, input, bounds, limits.steps) {
            Ok(run) => run,
            Err(what) => return Ok(Behaviour::silent(Ending::Unsupported(what))),
        },
    };
    let errors = String::from_utf8_lossy(&run.stderr);
    // The program may have written to standard error itself before it failed.
    let message = errors.rsplit_once(ERROR_PREFIX).and_then(|(_, rest)| rest.strip_suffix('\n'));
    let ending = match (run.stopped, run.status.code(), message) {
        (Some(Stopped::Time), ..) => Ending::Exhausted(Resource::Steps),
        (Some(Stopped::Output), ..) => Ending::Exhausted(Resource::Output),
        (None, None, _) if native::shell_status(run.status) == ABORT_STATUS => Ending::Aborted,
        (None, None, _) => {
            Violation::new(format!("the system ends it, with {}", run.status)).into()
        }
        (None, Some(status), Some(message)) if status == i32::from(RUNTIME_ERROR_STATUS) => {
            match message {
                "stack overflow" => Ending::Exhausted(Resource::Stack),
                "out of memory" => Ending::Exhausted(Resource::Memory),
                _ => Ending::RuntimeError(message.to_owned()),
            }
        }
        (None, Some(status), _) => Ending::Exit(status as u8),
    };
    output.write_all(&run.stdout).map_err(native::cannot_run)?;
    Ok(Behaviour { simulated_steps, ..Behaviour::silent(ending) })
}
