//! Runs a compiled program on this machine.

use std::ffi::OsStr;
use std::io;
use std::os::unix::ffi::OsStrExt;
use std::process::{Command, ExitStatus};
use std::time::Duration;

use sic_core::framework::cleanup;
use sic_core::framework::process::{Bounds, Finished, Group};
use sic_core::framework::{Diagnostic, Error, Program};

/// Starts an executable from a temporary file, which is gone once the program runs, so that
/// nothing is left however the program or sic ends. `start` sets its arguments and streams, and
/// spawns it; it may be called more than once.
pub fn spawn<T>(
    executable: &dyn Program,
    start: impl Fn(&mut Command) -> io::Result<T>,
) -> Result<T, Error> {
    let mut builder = tempfile::Builder::new();
    builder.permissions(std::os::unix::fs::PermissionsExt::from_mode(0o700));
    let create = || Ok(builder.prefix("sic-").tempfile()?.into_temp_path());
    let path = cleanup::temporary(create).map_err(cannot_run)?;
    std::fs::write(&*path, executable.file_bytes().unwrap_or_default()).map_err(cannot_run)?;

    for _ in 0..1000 {
        match start(&mut Command::new(&*path)) {
            // A child that another thread is starting holds the file open for a moment.
            Err(error) if error.kind() == io::ErrorKind::ExecutableFileBusy => {
                std::thread::sleep(Duration::from_millis(1));
            }
            result => return result.map_err(cannot_run),
        }
    }
    Err(cannot_run(io::ErrorKind::ExecutableFileBusy.into()))
}

/// Runs an executable on `input`, and keeps what it prints. As in the interpreters, it has an empty
/// name and no environment.
pub fn run_bounded(
    executable: &dyn Program,
    arguments: &[Vec<u8>],
    input: &[u8],
    bounds: Bounds,
) -> Result<Finished, Error> {
    let group = Group::new().map_err(cannot_run)?;
    let child = spawn(executable, |command| {
        std::os::unix::process::CommandExt::arg0(command, "").env_clear();
        command.args(arguments.iter().map(|it| OsStr::from_bytes(it)));
        group.enrol(command);
        cleanup::spawn(command)
    })?;
    child.finish(|child| group.supervise(child, input, bounds)).map_err(cannot_run)
}

/// The error for a program that cannot be started or waited for.
pub fn cannot_run(error: io::Error) -> Error {
    Error::machine(Diagnostic::error(format!("cannot run the program: {error}")))
}

/// The status that a shell reports: the exit code, or 128 and the number of the fatal signal.
pub fn shell_status(status: ExitStatus) -> u8 {
    if let Some(signal) = std::os::unix::process::ExitStatusExt::signal(&status) {
        return 128 + signal as u8;
    }
    status.code().unwrap_or(1) as u8
}
