//! Times commands against each other.

use std::io::ErrorKind;
use std::process::{Command, Output};
use std::time::{Duration, Instant};

use crate::Result;

/// How often each command runs.
pub const ROUNDS: usize = 3;

/// A command that has taken this long in all is not run again.
pub const PATIENCE: Duration = Duration::from_secs(2);

/// The best time of each command, in milliseconds. Every run must succeed.
///
/// The commands take turns, so that a busy spell of the machine slows them all alike.
pub fn race(commands: &mut [Command]) -> Result<Vec<f64>> {
    let mut times: Vec<Vec<Duration>> = vec![Vec::new(); commands.len()];
    for _ in 0..ROUNDS {
        for (command, times) in commands.iter_mut().zip(&mut times) {
            if times.iter().sum::<Duration>() >= PATIENCE {
                continue;
            }
            let start = Instant::now();
            finish(command)?;
            times.push(start.elapsed());
        }
    }
    let best = times.iter().filter_map(|times| times.iter().min());
    Ok(best.map(|time| time.as_secs_f64() * 1000.0).collect())
}

/// What a command prints. It must succeed.
pub fn output_of(command: &mut Command) -> Result<Vec<u8>> {
    Ok(finish(command)?.stdout)
}

/// Runs a command, which must succeed.
pub fn finish(command: &mut Command) -> Result<Output> {
    let output = command.output().map_err(|error| {
        let program = command.get_program().display();
        match error.kind() {
            ErrorKind::NotFound => format!("cannot find {program}; `.ci/need {program}` gets it"),
            _ => format!("cannot run {program}: {error}"),
        }
    })?;
    if !output.status.success() {
        let message = String::from_utf8_lossy(&output.stderr);
        return Err(format!("{command:?} failed ({})\n{message}", output.status).into());
    }
    Ok(output)
}
