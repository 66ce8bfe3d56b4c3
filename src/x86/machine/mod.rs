//! The x86 simulator: a machine that is stricter than the processor.
//!
//! It runs every x86 language, and assembly text too, by first decoding them to a [`Program`]. For
//! every bit it tracks whether that bit is defined, and beside the stack it keeps an activation
//! record for each call in progress. So it stops at mistakes that usually go unnoticed on the
//! processor, such as reading a caller-saved register after a call.
//!
//! A finished executable needs none of that, and runs as a [`process`] on a plain, fast processor.

mod access;
mod aliases;
mod alu;
mod bytes;
mod calls;
mod cells;
mod decode;
mod describe;
mod execute;
mod fault;
mod flags;
mod floats;
mod inspect;
mod integers;
mod library;
pub(crate) mod opcodes;
pub mod process;
mod processor;
mod program;
mod record;
mod recording;
mod services;
mod sse;
mod stack;
mod tail_calls;
mod trace;
mod value;
mod vectors;
mod x87;

pub(super) use aliases::standard_function;
pub use cells::Content;
pub use decode::decode;
pub use describe::Describer;
pub use fault::{Fault, Stop};
pub use flags::{Condition, Flags};
pub use inspect::Number;
pub use integers::IntegerOp;
pub use program::{
    Action, CODE_START, DATA_START, EXIT_ADDRESS, Location, NextArgument, Op, Pc, Pointer,
    Procedure, Program, Register, Rules, Signature, Site, Text, X86LITE_END, address_of,
};
pub use record::{Cell, Moment, Recorder, StackFrame, Store};
pub(super) use recording::record_run;
pub use recording::record_text;
pub use sse::SseOp;
pub use stack::STACK_TOP;

use std::ops::Range;

use rustc_hash::FxHashMap;

use self::calls::Activation;
use self::stack::Stack;
use self::value::{Origin, Value};
use super::{Class, Function, Reg, RegSet};
use sic_core::framework::{Ending, Host};
use sic_tac::Globals;
use sic_tac::runtime::{Extended, Memory};

/// Runs a verified program of any x86 language.
pub(super) fn interpret(globals: &Globals, functions: &[&Function], host: &mut Host) -> Ending {
    match decode(globals, functions, host.limits.memory) {
        Ok((program, memory)) => program.run(memory, host),
        Err(ending) => ending,
    }
}

/// The result of a part of a step, or the reason why the run stops there. The box keeps the usual
/// case small.
type Outcome<T = ()> = Result<T, Box<Stop>>;

/// A run of a program.
pub struct Machine<'a, 'h> {
    program: &'a Program<'a>,
    host: &'a mut Host<'h>,
    rules: Rules,
    /// Whether the stack grows only a page at a time.
    needs_probes: bool,
    /// The instruction that is running, the one to run next, and the last that jumped or called.
    pc: Pc,
    next: Pc,
    came_from: Pc,
    registers: [Value; Register::COUNT],
    flags: Flags,
    flags_origin: Origin,
    /// The registers of the x87 that are in use, with `st0` last.
    x87_stack: Vec<Extended>,
    /// The virtual registers of every call in progress, one call after another.
    virtuals: Vec<Value>,
    stack: Stack,
    /// The least that `rsp` may be in a [small stack](Program::small_stack), and else 0.
    stack_floor: u64,
    memory: Memory,
    /// The bytes of `memory` that have undefined bits. There are hardly ever any.
    undefined_data: FxHashMap<u64, Value>,
    call: Activation,
    callers: Vec<Activation>,
    /// What the callee-saved registers held as each call started, one call after another.
    preserved: Vec<Value>,
    /// Each callee-saved register, with the position of one of its words in `registers`. A vector
    /// register has two entries.
    callee_saved: Vec<(Reg, usize)>,
    caller_saved: Vec<Reg>,
    reads: u64,
    writes: u64,
    /// The ranges of memory that have been written, while a recorder is watching.
    journal: Option<Vec<Range<u64>>>,
}

impl<'a, 'h> Machine<'a, 'h> {
    /// A machine that is about to run the first instruction of `program`.
    pub fn new(
        program: &'a Program<'a>,
        memory: Memory,
        host: &'a mut Host<'h>,
    ) -> Result<Machine<'a, 'h>, Box<Stop>> {
        let Program { rules, convention, entry, .. } = *program;
        let stack_words = match rules {
            Rules::ImpliedFrames => host.limits.memory / size_of::<Value>(),
            _ => convention.stack_bytes / 8,
        };
        let blank = if rules.are_strict() { Value::UNWRITTEN } else { Value::known(0) };
        // Calls are quicker if they need not clobber the vector registers.
        let in_use = if program.has_floats() { RegSet::ALL } else { Class::General.registers() };
        let words = |reg: Reg| {
            let upper = (reg.class() == Class::Vector).then(|| Register::from(reg).upper());
            [reg.into()].into_iter().chain(upper).map(move |word: Register| (reg, word.index()))
        };
        let mut machine = Machine {
            program,
            host,
            rules,
            needs_probes: convention.uses_seh && rules.have_real_frames(),
            pc: entry,
            next: entry,
            came_from: entry,
            registers: [Value::known(0); Register::COUNT],
            flags: Flags::default(),
            flags_origin: Origin::UNWRITTEN,
            x87_stack: Vec::new(),
            virtuals: Vec::new(),
            stack: Stack::new(stack_words, blank),
            stack_floor: program.small_stack.as_ref().map_or(0, |stack| stack.start),
            memory,
            undefined_data: FxHashMap::default(),
            call: Activation::default(),
            callers: Vec::new(),
            preserved: Vec::new(),
            callee_saved: convention.callee_saved.iter().flat_map(words).collect(),
            caller_saved: (convention.caller_saved() & in_use).iter().collect(),
            reads: 0,
            writes: 0,
            journal: None,
        };
        machine.start()?;
        Ok(machine)
    }

    /// Runs one instruction.
    #[inline(always)]
    fn step(&mut self) -> Outcome {
        self.pc = self.next;
        self.next += 1;
        self.host.step()?;
        self.execute(&self.program.ops[self.pc as usize])
    }

    /// Runs until the program stops.
    pub fn run(&mut self) -> Stop {
        loop {
            if let Err(stop) = self.step() {
                return self.finish(*stop);
            }
        }
    }

    fn finish(&mut self, stop: Stop) -> Stop {
        self.host.counts = vec![
            ("instructions", self.host.steps),
            ("memory reads", self.reads),
            ("memory writes", self.writes),
        ];
        stop
    }

    /// What a register holds.
    pub fn register(&self, reg: Reg) -> u64 {
        self.registers[reg as usize].bits
    }

    /// The flags.
    pub fn flags(&self) -> Flags {
        self.flags
    }

    /// The instruction that ran last. The runtime's work counts as that of the call to it.
    pub fn position(&self) -> Pc {
        match self.program.ops[self.pc as usize].action {
            Action::Runtime => self.came_from,
            _ => self.pc,
        }
    }
}

impl Program<'_> {
    /// Runs it as the runtime would: the result of its entry is the exit status.
    pub fn run(&self, memory: Memory, host: &mut Host) -> Ending {
        let mut machine = match Machine::new(self, memory, host) {
            Ok(machine) => machine,
            Err(stop) => return stop.into_ending(self, 0),
        };
        let stop = if machine.host.trace.is_some() { machine.run_traced() } else { machine.run() };
        stop.into_ending(self, machine.register(self.convention.result(Class::General)) as u8)
    }
}
