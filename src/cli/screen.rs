//! Standard output, for a program that sic runs in an interpreter.

use std::cell::{Cell, RefCell};
use std::io::{self, ErrorKind, IsTerminal, Write};

use super::output;
use sic_core::framework::Error;

/// Standard output, which the interpreted program and sic both write to.
pub struct Screen {
    stdout: RefCell<io::BufWriter<io::Stdout>>,
    is_mid_line: Cell<bool>,
    /// Why a write failed. An interpreter only reports that one did.
    failure: Cell<Option<io::Error>>,
}

/// Whether all that was printed had a reader. One that leaves, as `head` does, is no error.
#[derive(PartialEq)]
pub enum Reader {
    Stayed,
    Left,
}

impl Screen {
    pub fn new() -> Screen {
        // Standard output writes each line at once, which only a terminal needs.
        let capacity = if io::stdout().is_terminal() { 0 } else { 1 << 16 };
        let stdout = RefCell::new(io::BufWriter::with_capacity(capacity, io::stdout()));
        Screen { stdout, is_mid_line: Cell::new(false), failure: Cell::new(None) }
    }

    /// Prints lines of sic's own, after ending any that the program has left open.
    pub fn lines(mut self: &Screen, text: &str) -> io::Result<()> {
        if self.is_mid_line.get() {
            self.write_all(b"\n")?;
        }
        self.write_all(text.as_bytes())
    }

    /// Sends what is left, and tells how the printing went.
    pub fn finish(&self) -> Result<Reader, Error> {
        let flushed = self.stdout.borrow_mut().flush();
        match self.failure.take().or(flushed.err()) {
            None => Ok(Reader::Stayed),
            Some(error) if error.kind() == ErrorKind::BrokenPipe => Ok(Reader::Left),
            Some(error) => Err(output::cannot_print(error)),
        }
    }

    fn remember(&self, error: io::Error) -> io::Error {
        let kind = error.kind();
        self.failure.set(Some(error));
        kind.into()
    }
}

impl Write for &Screen {
    fn write(&mut self, bytes: &[u8]) -> io::Result<usize> {
        bytes.last().inspect(|&&last| self.is_mid_line.set(last != b'\n'));
        let written = self.stdout.borrow_mut().write_all(bytes);
        written.map(|()| bytes.len()).map_err(|error| self.remember(error))
    }

    fn flush(&mut self) -> io::Result<()> {
        self.stdout.borrow_mut().flush().map_err(|error| self.remember(error))
    }
}
