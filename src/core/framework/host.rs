//! The world of an interpreted program: its input, its output, and the limits on its run.
//!
//! Every interpreter works through a [`Host`], so runs at different stages can be compared.

use std::collections::BTreeMap;
use std::fmt;
use std::io::{Read, Write};

use super::threads::{STACK_FLOOR, stack_address};
use super::view::Window;
use super::{Extensions, Invocation, Pos, Sources, Symbol, Target, Trace, Violation};

/// Runs a program of the language `L`.
pub type Interpreter<L> = fn(&L, &mut Host) -> Ending;

/// The most that one run may use.
#[derive(Clone, Copy, Debug)]
pub struct Limits {
    /// Steps: nodes of a tree, or instructions.
    pub steps: u64,
    /// Calls that are under way at once.
    pub depth: usize,
    /// Bytes of the program's own data, and again of its frames.
    pub memory: usize,
    /// Bytes of output.
    pub output: usize,
}

impl Default for Limits {
    fn default() -> Limits {
        // No native stack of 8 MiB holds more frames than this.
        Limits { steps: 2_000_000_000, depth: 1 << 19, memory: 1 << 30, output: usize::MAX }
    }
}

/// Something that a run can use up.
#[derive(Clone, Copy, Debug, PartialEq)]
pub enum Resource {
    /// See [`Limits::steps`]. A native run has a time limit instead.
    Steps,
    /// See [`Limits::depth`].
    Stack,
    /// See [`Limits::memory`].
    Memory,
    /// See [`Limits::output`].
    Output,
}

/// How a run ended.
#[derive(Clone, Debug)]
pub enum Ending {
    /// With this exit status.
    Exit(u8),
    /// With an error that the language defines, such as `division by zero at a.si:3:14`.
    RuntimeError(String),
    /// By `abort`. Output that was still in a buffer may be lost.
    Aborted,
    /// At one of its [`Limits`].
    Exhausted(Resource),
    /// By doing something that has no meaning, such as reading an uninitialised register.
    Fault(Box<Violation>),
    /// By doing what its source language leaves undefined, such as using freed memory. The program
    /// is to blame, unless it did not do so before some pass.
    Undefined(Box<Violation>),
    /// At something that the interpreter cannot run, which the text names. If that is before the
    /// first step, the program is lowered by the reference passes and run from there instead.
    Unsupported(String),
}

impl From<Violation> for Ending {
    fn from(violation: Violation) -> Ending {
        Ending::Fault(Box::new(violation))
    }
}

impl fmt::Display for Ending {
    fn fmt(&self, f: &mut fmt::Formatter) -> fmt::Result {
        match self {
            Ending::Exit(status) => write!(f, "exits with status {status}"),
            Ending::RuntimeError(message) => write!(f, "stops with `runtime error: {message}`"),
            Ending::Aborted => write!(f, "aborts"),
            Ending::Exhausted(Resource::Steps) => write!(f, "runs out of steps"),
            Ending::Exhausted(Resource::Stack) => write!(f, "overflows its stack"),
            Ending::Exhausted(Resource::Memory) => write!(f, "runs out of memory"),
            Ending::Exhausted(Resource::Output) => write!(f, "prints too much"),
            Ending::Fault(violation) => write!(f, "goes wrong: {violation}"),
            Ending::Undefined(violation) => write!(f, "has undefined behaviour: {violation}"),
            Ending::Unsupported(what) => write!(f, "needs what the interpreter lacks: {what}"),
        }
    }
}

/// A program's input: standard input, arguments and files. Each is read only as far as a program
/// asks, and every run gets the same bytes.
#[derive(Default)]
pub struct Replay {
    source: Option<Box<dyn Read + Send>>,
    seen: Vec<u8>,
    invocation: Invocation,
    has_given_arguments: bool,
    /// What came of each path that a run has asked for.
    files: BTreeMap<Vec<u8>, Option<Vec<u8>>>,
}

impl Replay {
    /// Input that comes from `source`.
    pub fn new(source: impl Read + Send + 'static) -> Replay {
        Replay { source: Some(Box::new(source)), ..Replay::default() }
    }

    /// Input that is known from the start.
    pub fn of(bytes: &[u8]) -> Replay {
        Replay { seen: bytes.to_vec(), ..Replay::default() }
    }

    /// The same input, with the arguments and the files of `invocation`. Otherwise there are none.
    pub fn with(self, invocation: Invocation) -> Replay {
        Replay { invocation, ..self }
    }

    /// How to start a process so that it gets what the runs so far got, or else the path of a file
    /// for which it would not. It has arguments only if a run has asked for them.
    pub fn seen_invocation(&self) -> Result<Invocation, String> {
        if let Some(path) = self.files.keys().find(|path| !self.invocation.is_same_for_all(path)) {
            return Err(String::from_utf8_lossy(path).into_owned());
        }
        let mut invocation = self.invocation.clone();
        invocation.arguments.retain(|_| self.has_given_arguments);
        Ok(invocation)
    }

    /// What has been read so far.
    pub fn seen(&self) -> &[u8] {
        &self.seen
    }

    fn byte(&mut self, offset: usize) -> Option<u8> {
        if let Some(source) = self.source.as_mut().filter(|_| offset == self.seen.len()) {
            let mut buffer = [0; 4096];
            match source.read(&mut buffer) {
                Ok(count @ 1..) => self.seen.extend_from_slice(&buffer[..count]),
                _ => self.source = None,
            }
        }
        self.seen.get(offset).copied()
    }
}

/// What an interpreter runs a program in.
pub struct Host<'a> {
    /// The most that the run may use.
    pub limits: Limits,
    /// The steps taken so far.
    pub steps: u64,
    /// The most calls that were under way at once.
    pub deepest: usize,
    /// What the interpreter counted, for `--stats`.
    pub counts: Vec<(&'static str, u64)>,
    /// The run's events, if they are to be kept.
    pub trace: Option<Trace>,
    /// The part of the run that a recorder is to keep.
    pub window: Window<'a>,
    /// The step at which the program first printed.
    pub first_output: Option<u64>,
    /// Whether to give everything another address than usual. If that changes what a program does,
    /// no two stages need agree on it.
    pub varies_addresses: bool,
    /// Whether the program's standard error is shown.
    pub shows_errors: bool,
    /// Where it is kept instead, if anywhere.
    pub errors: Option<&'a mut Vec<u8>>,
    /// Whether it is part of the output instead, as on a terminal.
    pub merges_errors: bool,
    /// The machine that the program was compiled for.
    pub target: Target,
    /// What plugins have added to the compiler. Their code is not yet in a program's early stages.
    pub extensions: Extensions,
    sources: &'a Sources,
    input: &'a mut Replay,
    output: &'a mut dyn Write,
    bytes_read: usize,
    bytes_written: usize,
    depth: usize,
    stack_floor: usize,
}

impl<'a> Host<'a> {
    /// A host for one run.
    pub fn new(
        limits: Limits,
        sources: &'a Sources,
        input: &'a mut Replay,
        output: &'a mut dyn Write,
    ) -> Host<'a> {
        let (steps, deepest, counts, trace, bytes_read, bytes_written, depth) = Default::default();
        Host {
            limits,
            steps,
            deepest,
            counts,
            trace,
            window: Window::default(),
            first_output: None,
            varies_addresses: false,
            shows_errors: false,
            errors: None,
            merges_errors: false,
            target: Target::default(),
            extensions: Extensions::default(),
            sources,
            input,
            output,
            bytes_read,
            bytes_written,
            depth,
            stack_floor: STACK_FLOOR.get(),
        }
    }

    /// The files that the program was compiled from.
    pub fn sources(&self) -> &'a Sources {
        self.sources
    }

    /// How many bytes the program has printed.
    pub fn bytes_written(&self) -> usize {
        self.bytes_written
    }

    /// Counts one step. It also stops an interpreter that recurses before its own stack runs out.
    #[inline]
    pub fn step(&mut self) -> Result<(), Ending> {
        self.steps += 1;
        if self.steps > self.limits.steps {
            Err(Ending::Exhausted(Resource::Steps))
        } else if stack_address() < self.stack_floor {
            Err(Ending::Exhausted(Resource::Stack))
        } else {
            Ok(())
        }
    }

    /// Notes that a function starts, by its name in the source. `args` runs only for a trace.
    #[inline]
    pub fn enter(
        &mut self,
        function: Symbol,
        args: impl FnOnce() -> Vec<Option<i64>>,
    ) -> Result<(), Ending> {
        if let Some(trace) = &mut self.trace {
            trace.call(function, args(), false);
        }
        self.depth += 1;
        self.deepest = self.deepest.max(self.depth);
        if self.depth > self.limits.depth {
            Err(Ending::Exhausted(Resource::Stack))
        } else {
            Ok(())
        }
    }

    /// Notes that the function that started last has returned.
    #[inline]
    pub fn leave(&mut self, result: Option<i64>) {
        if let Some(trace) = &mut self.trace {
            trace.leave(result);
        }
        self.depth = self.depth.saturating_sub(1);
    }

    /// Notes a tail call: a function starts in the place of the one that started last.
    pub fn replace(&mut self, function: Symbol, args: impl FnOnce() -> Vec<Option<i64>>) {
        if let Some(trace) = &mut self.trace {
            trace.call(function, args(), true);
        }
    }

    /// Prints on the program's standard output.
    pub fn write(&mut self, bytes: &[u8]) -> Result<(), Ending> {
        if let Some(trace) = &mut self.trace {
            trace.write(bytes);
        }
        self.first_output.get_or_insert(self.steps);
        self.bytes_written += bytes.len();
        if self.output.write_all(bytes).is_err() || self.bytes_written > self.limits.output {
            return Err(Ending::Exhausted(Resource::Output));
        }
        Ok(())
    }

    /// Prints on the program's standard error, which checks do not compare.
    pub fn write_error(&mut self, bytes: &[u8]) {
        if self.merges_errors {
            // Nothing is kept past the limit, and the run's owner can see that it was reached.
            if self.bytes_written <= self.limits.output {
                let _ = self.write(bytes);
            }
        } else if let Some(errors) = &mut self.errors {
            errors.extend_from_slice(bytes);
        } else if self.shows_errors {
            // There is nowhere to report a failure.
            let _ = self.output.flush().and(std::io::stderr().write_all(bytes));
        }
    }

    /// The next byte of the program's standard input, unless that has ended.
    pub fn read_byte(&mut self) -> Option<u8> {
        self.peek_byte().inspect(|_| self.bytes_read += 1)
    }

    /// The same, but the byte stays unread.
    pub fn peek_byte(&mut self) -> Option<u8> {
        if self.bytes_read == self.input.seen.len() {
            // A prompt must show before the program waits. If it cannot, the next write says so.
            let _ = self.output.flush();
        }
        self.input.byte(self.bytes_read)
    }

    /// The words that follow the program's name.
    pub fn arguments(&mut self) -> &[Vec<u8>] {
        self.input.has_given_arguments = true;
        &self.input.invocation.arguments
    }

    /// The bytes of a file, if the program's [`Invocation`] lets it read that.
    pub fn read_file(&mut self, path: &[u8]) -> Option<&[u8]> {
        let Replay { files, invocation, .. } = &mut *self.input;
        files.entry(path.to_vec()).or_insert_with(|| invocation.read_file(path)).as_deref()
    }

    /// The runtime error `what`, at a place in the source.
    pub fn runtime_error(&self, what: &str, pos: Pos) -> Ending {
        Ending::RuntimeError(match self.sources.locate(pos) {
            Some(location) => format!("{what} at {location}"),
            None => what.to_owned(),
        })
    }
}
