//! Runs a compiled program on sic's own x86 machine, where the host cannot run it by itself.

use std::ffi::OsString;
use std::io::{self, BufRead, IsTerminal, Write};
use std::os::unix::process::ExitStatusExt;
use std::process::ExitStatus;

use sic_core::framework::process::{Bounds, Finished, Stopped};
use sic_core::framework::{Diagnostic, Error, Invocation, Program};
use sic_object::Executable;
use sic_x86::machine::process::{self, Budget, Console, Exit, Instructions, Start};

/// The signal that ends a process at one of its bounds.
const SIGKILL: i32 = 9;

/// Runs an executable on `input`, with this process's own output streams and environment. It also
/// tells how many instructions that took.
pub fn run(
    executable: &dyn Program,
    invocation: &Invocation,
    input: &mut dyn BufRead,
) -> Result<(ExitStatus, u64), Error> {
    let variables =
        std::env::vars_os().map(|(name, value)| OsString::from_iter([name, "=".into(), value]));
    let environment = Vec::from_iter(variables.map(OsString::into_encoded_bytes));
    let (mut output, mut errors) = (io::stdout(), io::stderr());
    let is_terminal = output.is_terminal();
    let mut console = Console::new(input, &mut output, &mut errors, is_terminal);
    let start = Start { name: b"program", invocation, environment: &environment, budget: None };
    let (exit, instructions) = start_on(executable, &start, &mut console);
    Ok((status(exit).map_err(|what| lacks(&what))?, instructions.all))
}

/// Does what [`native::run_bounded`](crate::native::run_bounded) does, but the time is not up
/// until the program has also run `steps` instructions outside the runtime. It tells how many of
/// those it ran. If the program needs what the machine lacks, this names that instead.
pub fn run_bounded(
    executable: &dyn Program,
    invocation: &Invocation,
    mut input: &[u8],
    bounds: Bounds,
    steps: u64,
) -> Result<(Finished, u64), String> {
    let [mut output, mut errors] =
        [(); 2].map(|()| Bounded { bytes: Vec::new(), most: bounds.output });
    let mut console = Console::new(&mut input, &mut output, &mut errors, false);
    let start = Start {
        name: &[],
        invocation,
        environment: &[],
        budget: Some(Budget { instructions: steps, time: bounds.time }),
    };
    let (exit, instructions) = start_on(executable, &start, &mut console);
    let is_too_long = [&output, &errors].iter().any(|stream| stream.bytes.len() > stream.most);
    let stopped = is_too_long
        .then_some(Stopped::Output)
        .or((exit == Exit::OutOfBudget).then_some(Stopped::Time));
    let (status, stdout, stderr) = (status(exit)?, output.bytes, errors.bytes);
    Ok((Finished { status, stopped, stdout, stderr }, instructions.own))
}

/// The error for a program that needs `what`.
pub fn lacks(what: &str) -> Error {
    let diagnostic =
        Diagnostic::error(format!("the program needs what sic's x86 machine lacks: {what}"));
    let container = "docker run --rm -i --platform linux/amd64 -v \"$PWD:/here\" debian /here/prog";
    Error::machine(
        diagnostic
            .note(
                "the machine has only part of the C library, which has the standard streams but no files",
            )
            .help(
                "a function that the program defines itself is used in the place of the library's",
            )
            .help(format!(
                "or build it with `-o prog` and without `run`, and run that on x86-64 Linux, or on \
                 any host with Docker: `{container}`"
            )),
    )
}

fn start_on(
    executable: &dyn Program,
    start: &Start,
    console: &mut Console,
) -> (Exit, Instructions) {
    match executable.downcast_ref().and_then(Executable::image) {
        Some(image) => process::run(&image, start, console),
        None => (
            Exit::Unsupported("a loader for what another linker has made".into()),
            Instructions::default(),
        ),
    }
}

/// The status that waiting for a real process would have given.
fn status(exit: Exit) -> Result<ExitStatus, String> {
    Ok(ExitStatus::from_raw(match exit {
        Exit::Status(status) => i32::from(status) << 8,
        Exit::Signal(signal) => signal as i32,
        Exit::OutOfBudget => SIGKILL,
        Exit::Unsupported(what) => return Err(what),
    }))
}

/// A stream whose reader goes away once it has more than `most` bytes.
struct Bounded {
    bytes: Vec<u8>,
    most: usize,
}

impl Write for Bounded {
    fn write(&mut self, bytes: &[u8]) -> io::Result<usize> {
        let room = self.most.saturating_add(1) - self.bytes.len();
        self.bytes.extend(bytes.iter().take(room));
        if bytes.len() >= room { Err(io::ErrorKind::BrokenPipe.into()) } else { Ok(bytes.len()) }
    }

    fn flush(&mut self) -> io::Result<()> {
        Ok(())
    }
}
