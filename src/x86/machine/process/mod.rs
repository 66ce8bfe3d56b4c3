//! Runs an executable for x86-64 Linux on any host, as a user-mode emulator does.
//!
//! The [processor](super::processor) runs all of its code, the runtime and its collector included.
//! This module plays the rest: the loader, the few system calls that the runtime makes, and the C
//! library. The program reaches nothing of the host but the three streams that it is given, and
//! the files that its [`Invocation`] lets it read.

mod allocator;
mod budget;
mod console;
mod library;
mod scan;
mod system;

pub use budget::Budget;
pub use console::Console;
pub use library::has_symbol;

use std::ops::Range;

use self::budget::Meter;
use self::library::Library;
use self::system::Kernel;
use super::processor::{AddressSpace, Event, Processor};
use crate::Reg::Rsp;
use sic_core::framework::Invocation;

/// Linux's usual limit on the stack.
const STACK_BYTES: u64 = 8 << 20;
const PAGE_BYTES: u64 = 4096;

/// What a loader needs of an executable.
pub struct Image<'a> {
    /// In the order of their addresses, with the writable ones last.
    pub segments: Vec<Segment<'a>>,
    pub entry: u64,
    pub imports: Vec<Import<'a>>,
    /// The addresses of each function of the runtime, in order.
    pub runtime: Vec<Range<u64>>,
}

/// A part of an executable's memory.
pub struct Segment<'a> {
    pub address: u64,
    /// What it starts with. The rest of its `size` is zeros.
    pub bytes: &'a [u8],
    pub size: u64,
    pub is_code: bool,
    pub is_writable: bool,
}

/// A word at `address` that is to hold the address of a symbol of the C library, plus `addend`.
pub struct Import<'a> {
    pub address: u64,
    pub name: &'a str,
    pub addend: i64,
}

/// What a process is started with.
pub struct Start<'a> {
    /// The program's name.
    pub name: &'a [u8],
    pub invocation: &'a Invocation,
    /// Each is `NAME=value`.
    pub environment: &'a [Vec<u8>],
    /// When it is to be stopped, if ever.
    pub budget: Option<Budget>,
}

/// How a process ended.
#[derive(Clone, Debug, PartialEq)]
pub enum Exit {
    Status(u8),
    Signal(Signal),
    /// It has used up its [`Budget`].
    OutOfBudget,
    /// It needs what the machine lacks, which the text names.
    Unsupported(String),
}

/// A signal that ends a process, with its number on Linux.
#[derive(Clone, Copy, Debug, PartialEq)]
pub enum Signal {
    IllegalInstruction = 4,
    Abort = 6,
    BadDivision = 8,
    BadAccess = 11,
    BrokenPipe = 13,
}

impl From<Event> for Exit {
    /// The end of a process whose library was given a bad address.
    fn from(_: Event) -> Exit {
        Exit::Signal(Signal::BadAccess)
    }
}

/// The result of a piece of work, or else how the process has ended during it.
type Outcome<T = ()> = Result<T, Exit>;

struct Process<'p, 'c> {
    processor: Processor,
    console: &'p mut Console<'c>,
    kernel: Kernel,
    library: Library,
    meter: Option<Meter>,
}

/// How many instructions a process ran.
#[derive(Clone, Copy, Debug, Default)]
pub struct Instructions {
    pub all: u64,
    /// Those outside the runtime. They are counted only if there is a [`Budget`].
    pub own: u64,
}

/// Runs an executable to its end. It also tells how many instructions that took.
pub fn run(image: &Image, start: &Start, console: &mut Console) -> (Exit, Instructions) {
    let mut process = match Process::load(image, start, console) {
        Ok(process) => process,
        Err(exit) => return (exit, Instructions::default()),
    };
    // No code lies at the address 0, so it cannot be returned to.
    let exit = process.run_until(0).err().unwrap_or(Exit::Signal(Signal::BadAccess));
    let own = process.meter.map_or(0, |meter| meter.own_instructions);
    (exit, Instructions { all: process.processor.instructions, own })
}

impl<'p, 'c> Process<'p, 'c> {
    fn load(image: &Image, start: &Start, console: &'p mut Console<'c>) -> Outcome<Self> {
        let unusual =
            || Exit::Unsupported("an executable whose memory is laid out like this".into());
        let (mut memory, mut code) = (AddressSpace::new(STACK_BYTES), 0..0);
        let first = image.segments.first().ok_or_else(unusual)?;
        let mut end = first.address / PAGE_BYTES * PAGE_BYTES;
        for segment in &image.segments {
            let offset = segment.address.checked_sub(end).ok_or_else(unusual)?;
            let count = offset.saturating_add(segment.size);
            let bytes = memory.map(end, count).ok_or_else(unusual)?;
            let place = bytes[offset as usize..].get_mut(..segment.bytes.len());
            place.ok_or_else(unusual)?.copy_from_slice(segment.bytes);
            end += count;
            if !segment.is_writable {
                memory.writable_from = end.next_multiple_of(PAGE_BYTES);
            }
            if segment.is_code {
                code = segment.address..end;
            }
        }
        memory.map(end, end.next_multiple_of(PAGE_BYTES) - end).ok_or_else(unusual)?;
        let library = Library::link(&image.imports, &mut memory)?;
        let processor = Processor::new(memory, code);
        let meter = start.budget.map(|budget| Meter::new(budget, image.runtime.clone()));
        let kernel = Kernel::new(start.invocation.clone());
        let mut process = Process { processor, console, kernel, library, meter };
        process.fill_stack(start)?;
        process.processor.state.rip = image.entry;
        Ok(process)
    }

    /// A process starts with the number of its arguments at `rsp`. Above that lie two lists of
    /// addresses, of the arguments and of the environment, and each ends with a zero.
    fn fill_stack(&mut self, start: &Start) -> Outcome {
        let state = &mut self.processor.state;
        let arguments = [&[start.name.to_vec()], &start.invocation.arguments[..]].concat();
        let (mut top, mut words) = (AddressSpace::STACK_TOP - 16, vec![arguments.len() as u64]);
        for list in [&arguments, start.environment] {
            for text in list {
                top -= text.len() as u64 + 1;
                state.memory.write(top, text)?;
                words.push(top);
            }
            words.push(0);
        }
        // The kernel's own list follows, and is empty here.
        words.extend([0, 0]);
        state.set(Rsp, top / 16 * 16 - words.len() as u64 % 2 * 8);
        Ok(words.into_iter().rev().try_for_each(|word| state.push(word))?)
    }

    /// Runs until control reaches `address`, which is outside the code.
    fn run_until(&mut self, address: u64) -> Outcome {
        loop {
            let event = match &mut self.meter {
                Some(meter) => meter.run(&mut self.processor)?,
                None => self.processor.run(u64::MAX),
            };
            let state = &self.processor.state;
            match event {
                Event::Jump => {}
                Event::OutsideCode if state.rip == address => return Ok(()),
                Event::OutsideCode => self.call_library()?,
                Event::SystemCall => self.system_call()?,
                Event::BadAccess => self.signal_bad_access()?,
                Event::BadDivision => return Err(Exit::Signal(Signal::BadDivision)),
                Event::Trap => return Err(Exit::Signal(Signal::IllegalInstruction)),
                Event::Unknown => {
                    let bytes = state.memory.bytes_from(state.rip).iter().take(4);
                    let bytes: String = bytes.map(|byte| format!(" {byte:02x}")).collect();
                    let what =
                        format!("the instruction at {:#x}, which starts with{bytes}", state.rip);
                    return Err(Exit::Unsupported(what));
                }
            }
        }
    }
}
