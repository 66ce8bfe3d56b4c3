//! The system calls of Linux that the runtime makes, and the one signal that it handles.
//!
//! Any other call fails with `ENOSYS`. Files exist only for `openat`, with which the runtime reads
//! those that a program asks for. It uses `open` to learn about its host, which is this machine.

use std::collections::BTreeMap;
use std::io::{Cursor, Read};

use super::{Exit, Outcome, PAGE_BYTES, Process, Signal};
use crate::Reg::{R10, Rax, Rcx, Rdi, Rdx, Rsi, Rsp};
use crate::Size::Qword;
use sic_core::framework::Invocation;

const READ: u64 = 0;
const WRITE: u64 = 1;
const OPEN: u64 = 2;
const CLOSE: u64 = 3;
const MMAP: u64 = 9;
const RT_SIGACTION: u64 = 13;
const IOCTL: u64 = 16;
const ACCESS: u64 = 21;
const GETPID: u64 = 39;
const EXIT: u64 = 60;
const KILL: u64 = 62;
const GETRLIMIT: u64 = 97;
const SYSINFO: u64 = 99;
const SIGALTSTACK: u64 = 131;
const SETRLIMIT: u64 = 160;
const GETTID: u64 = 186;
const EXIT_GROUP: u64 = 231;
const OPENAT: u64 = 257;

const ENOENT: i64 = 2;
const EIO: i64 = 5;
const EBADF: i64 = 9;
const ENOMEM: i64 = 12;
const ENOTTY: i64 = 25;
const ENOSYS: i64 = 38;

const RLIMIT_STACK: u64 = 3;
/// The bits of a file's flags that ask for writing.
const O_ACCMODE: u64 = 3;
const MAP_ANONYMOUS: u64 = 0x20;
const TCGETS: u64 = 0x5401;
const SIGSEGV: u64 = Signal::BadAccess as u64;
const SEGV_MAPERR: u64 = 1;

/// Offsets in `struct sysinfo`, and in the `siginfo_t` and the `ucontext_t` of a signal.
const SYSINFO_RAM: u64 = 32;
const SIGINFO_CODE: u64 = 8;
const SIGINFO_ADDRESS: u64 = 16;
const UCONTEXT_RSP: u64 = 160;
/// Room for either of the last two.
const SIGNAL_RECORD_BYTES: u64 = 1024;

/// The memory that the machine says it has. The runtime's heap takes at most three quarters.
pub(super) const MEMORY_BYTES: u64 = 4 << 30;

/// Where memory goes that is mapped with no address.
const MAPPINGS: u64 = 0x6000_0000_0000;
const PROCESS_ID: i64 = 1;

/// What Linux would remember of the process.
#[derive(Default)]
pub(super) struct Kernel {
    /// The handler of SIGSEGV, and the top of the stack that it runs on.
    handler: Option<u64>,
    signal_stack: u64,
    /// The bytes that are in use at [`MAPPINGS`].
    mapped: u64,
    invocation: Invocation,
    /// The contents of each open file, by its descriptor.
    files: BTreeMap<u64, Cursor<Vec<u8>>>,
}

impl Kernel {
    pub(super) fn new(invocation: Invocation) -> Kernel {
        Kernel { invocation, ..Kernel::default() }
    }

    /// The descriptor of the file whose path starts `text`, and ends at a zero.
    fn open(&mut self, text: &[u8]) -> Option<i64> {
        let contents = self.invocation.read_file(text.split(|&byte| byte == 0).next()?)?;
        let descriptor = (3..).find(|it| !self.files.contains_key(it))?;
        self.files.insert(descriptor, Cursor::new(contents));
        Some(descriptor as i64)
    }
}

impl Process<'_, '_> {
    pub(super) fn system_call(&mut self) -> Outcome {
        let state = &mut self.processor.state;
        let [number, first, second, third, fourth] =
            [Rax, Rdi, Rsi, Rdx, R10].map(|it| state.get(it));
        let (memory, small) = (&mut state.memory, u64::from(first as u32));
        let result = match (number, small) {
            (READ, 0) => {
                self.console.read(memory.bytes_mut(second, third)?).map_or(-EIO, |it| it as i64)
            }
            (WRITE, 1 | 2) if self.console.write(small, memory.bytes(second, third)?)? => {
                third as i64
            }
            (WRITE, 1 | 2) => -EIO,
            (WRITE, _) => -EBADF,
            (READ, descriptor) => match self.kernel.files.get_mut(&descriptor) {
                Some(file) => {
                    file.read(memory.bytes_mut(second, third)?).map_or(-EIO, |it| it as i64)
                }
                None => -EBADF,
            },
            (OPENAT, _) if third & O_ACCMODE == 0 => {
                self.kernel.open(memory.bytes_from(second)).unwrap_or(-ENOENT)
            }
            (CLOSE, descriptor) => self.kernel.files.remove(&descriptor).map_or(-EBADF, |_| 0),
            (IOCTL, 1) if second == TCGETS && self.console.is_terminal => 0,
            (IOCTL, _) => -ENOTTY,
            (OPEN | ACCESS, _) => -ENOENT,
            (MMAP, _) if fourth & MAP_ANONYMOUS != 0 => self.map(first, second).unwrap_or(-ENOMEM),
            (SYSINFO, _) => memory
                .store_number(first.wrapping_add(SYSINFO_RAM), Qword, MEMORY_BYTES)
                .map(|()| 0)?,
            (GETRLIMIT, RLIMIT_STACK) => {
                let limits = [memory.stack_limit, MEMORY_BYTES].map(u64::to_le_bytes);
                memory.write(second, limits.as_flattened()).map(|()| 0)?
            }
            (SETRLIMIT, RLIMIT_STACK) => {
                memory.stack_limit = memory.load_number(second, Qword)?.min(MEMORY_BYTES);
                0
            }
            (SIGALTSTACK, _) => {
                let start = memory.load_number(first, Qword)?;
                self.kernel.signal_stack =
                    start.wrapping_add(memory.load_number(first + 16, Qword)?);
                0
            }
            (RT_SIGACTION, SIGSEGV) => {
                self.kernel.handler = Some(memory.load_number(second, Qword)?);
                0
            }
            (GETPID | GETTID, _) => PROCESS_ID,
            (KILL, _) if second == SIGSEGV => return Err(Exit::Signal(Signal::BadAccess)),
            (EXIT | EXIT_GROUP, status) => return Err(Exit::Status(status as u8)),
            _ => -ENOSYS,
        };
        let state = &mut self.processor.state;
        state.set(Rax, result as u64);
        state.set(Rcx, state.rip);
        Ok(())
    }

    fn map(&mut self, wanted: u64, bytes: u64) -> Option<i64> {
        let (memory, bytes) =
            (&mut self.processor.state.memory, bytes.checked_next_multiple_of(PAGE_BYTES)?);
        let address = if wanted == 0 { MAPPINGS + self.kernel.mapped } else { wanted };
        (bytes <= MEMORY_BYTES.saturating_sub(memory.size()))
            .then(|| memory.map(address, bytes))??;
        self.kernel.mapped += if wanted == 0 { bytes } else { 0 };
        Some(address as i64)
    }

    /// Starts the handler of SIGSEGV, with which the runtime reports a stack overflow. The handler
    /// runs once, and cannot return.
    pub(super) fn signal_bad_access(&mut self) -> Outcome {
        let handler = self.kernel.handler.take().ok_or(Exit::Signal(Signal::BadAccess))?;
        let state = &mut self.processor.state;
        let context = self.kernel.signal_stack.wrapping_sub(SIGNAL_RECORD_BYTES) / 16 * 16;
        let info = context.wrapping_sub(SIGNAL_RECORD_BYTES);
        for (record, offset, word) in [
            (info, SIGINFO_CODE, SEGV_MAPERR),
            (info, SIGINFO_ADDRESS, state.memory.bad_address),
            (context, UCONTEXT_RSP, state.get(Rsp)),
        ] {
            state.memory.store_number(record.wrapping_add(offset), Qword, word)?;
        }
        for (reg, word) in [(Rdi, SIGSEGV), (Rsi, info), (Rdx, context), (Rsp, info)] {
            state.set(reg, word);
        }
        state.rip = handler;
        Ok(state.push(0)?)
    }
}
