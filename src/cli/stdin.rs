//! Standard input, for commands that run a program on it more than once.

use std::ffi::OsString;
use std::io::{self, IsTerminal, Read};
use std::sync::Mutex;

use sic_core::framework::{Invocation, Replay};

/// All that has been read so far.
static SEEN: Mutex<Vec<u8>> = Mutex::new(Vec::new());

/// How the user's own program is started: with `arguments`, and free to read files.
pub fn invocation(arguments: &[OsString]) -> Invocation {
    let arguments = arguments.iter().map(|it| it.as_encoded_bytes().to_vec()).collect();
    Invocation { arguments, reads_files: true }
}

/// All of it from its start, read only as far as a program asks.
pub fn whole() -> Replay {
    Replay::new(Cursor { offset: 0, may_wait: true }).with(invocation(&[]))
}

/// The same, but of a terminal only what has been typed already: nobody would know to type more.
pub fn without_asking() -> Replay {
    Replay::new(Cursor { offset: 0, may_wait: !io::stdin().is_terminal() }).with(invocation(&[]))
}

/// All of it from its start, if a run has read some, so that a process can no longer inherit it.
pub fn replayed() -> Option<impl Read + Send> {
    let seen = SEEN.lock().expect("nothing panics while it holds the input").clone();
    (!seen.is_empty()).then(|| io::Cursor::new(seen).chain(io::stdin()))
}

struct Cursor {
    offset: usize,
    may_wait: bool,
}

impl Read for Cursor {
    fn read(&mut self, buffer: &mut [u8]) -> io::Result<usize> {
        let mut seen = SEEN.lock().expect("nothing panics while it holds the input");
        if self.offset == seen.len() && self.may_wait {
            let count = io::stdin().read(buffer)?;
            seen.extend_from_slice(&buffer[..count]);
        }
        let count = (&seen[self.offset..]).read(buffer)?;
        self.offset += count;
        Ok(count)
    }
}
