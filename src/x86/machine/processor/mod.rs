//! The machine without its checks: it runs machine code as a processor does, and fast.
//!
//! The checked machine and this one take what an instruction computes from the same functions, in
//! `alu`, `integers`, `floats` and `sse`. They differ in what they keep beside the values. Here
//! that is nothing, and three well-known techniques of interpreters do the rest:
//!
//! - Code is decoded once, when it is first reached, into a *trace*: the instructions from there up
//!   to the next unconditional jump.
//! - Each instruction holds a function that is specialised for its operation, its size and the kinds
//!   of its operands.
//! - Flags are not computed if the code overwrites them before it reads them.
//!
//! See Smith and Nair, Virtual Machines, chapter 2.

mod execute;
mod memory;
mod operands;
mod specialise;
mod translate;

pub(super) use memory::AddressSpace;

use std::ops::Range;

use self::translate::Traces;
use super::x87::X87;
use super::{Condition, Flags, Op, Pointer, Register};
use crate::Reg;
use sic_tac::runtime::Extended;

/// The registers and the memory.
pub(super) struct State {
    registers: [u64; Register::COUNT],
    flags: Flags,
    x87_stack: Vec<Extended>,
    /// Where to go on. It is set only when control leaves a trace.
    pub rip: u64,
    pub memory: AddressSpace,
}

/// Why control leaves a trace.
#[derive(Clone, Copy, Debug, PartialEq)]
pub(super) enum Event {
    /// It goes on at `rip`.
    Jump,
    SystemCall,
    /// An access to memory has failed, at [`AddressSpace::bad_address`].
    BadAccess,
    BadDivision,
    /// `ud2`, or another instruction that is there to stop a program.
    Trap,
    /// The bytes at `rip` are no instruction that the machine knows.
    Unknown,
    /// `rip` is not in the code.
    OutsideCode,
}

type Outcome<T = ()> = Result<T, Event>;

/// The function that runs an instruction.
type Handler = fn(&mut State, &Step) -> Outcome;

/// An instruction that is ready to run. A handler knows which of the operands' fields are in use.
struct Step {
    handler: Handler,
    first: Register,
    second: Register,
    pointer: Pointer,
    constant: u64,
    /// The test of an instruction that has one.
    condition: Condition,
    /// Where a conditional jump goes.
    target: u64,
    /// The address of the next instruction.
    end: u64,
    /// How many instructions the trace has up to this one, with it.
    count: u32,
    /// All of it, for the handlers that are not specialised.
    op: Box<Op>,
}

/// A processor, with the program that it runs.
pub(super) struct Processor {
    pub state: State,
    traces: Traces,
    /// How many instructions it has run.
    pub instructions: u64,
}

impl Processor {
    /// One that can run what lies at the addresses `code`, which nothing can write to.
    pub fn new(memory: AddressSpace, code: Range<u64>) -> Processor {
        let state = State {
            registers: [0; Register::COUNT],
            flags: Flags::default(),
            x87_stack: Vec::new(),
            rip: 0,
            memory,
        };
        Processor { state, traces: Traces::new(code), instructions: 0 }
    }

    /// Runs until something needs the system, or else until the first jump after `instructions`
    /// has reached `limit`.
    pub fn run(&mut self, limit: u64) -> Event {
        let Processor { state, traces, instructions } = self;
        while *instructions < limit {
            let Some(trace) = traces.at(state.rip, &state.memory) else {
                return Event::OutsideCode;
            };
            for step in trace {
                if let Err(event) = (step.handler)(state, step) {
                    *instructions += u64::from(step.count);
                    if event != Event::Jump {
                        return event;
                    }
                    break;
                }
            }
        }
        Event::Jump
    }
}

impl State {
    /// What a register holds, or the low 8 bytes of that.
    #[inline(always)]
    pub fn get(&self, reg: Reg) -> u64 {
        self.registers[reg as usize]
    }

    #[inline(always)]
    pub fn set(&mut self, reg: Reg, bits: u64) {
        self.registers[reg as usize] = bits;
    }

    #[inline(always)]
    pub fn push(&mut self, bits: u64) -> Outcome {
        let rsp = self.get(Reg::Rsp).wrapping_sub(8);
        self.memory.store(rsp, bits.to_le_bytes())?;
        self.set(Reg::Rsp, rsp);
        Ok(())
    }

    #[inline(always)]
    pub fn pop(&mut self) -> Outcome<u64> {
        let rsp = self.get(Reg::Rsp);
        let bits = u64::from_le_bytes(self.memory.load(rsp)?);
        self.set(Reg::Rsp, rsp.wrapping_add(8));
        Ok(bits)
    }
}

impl X87 for State {
    fn x87_stack(&mut self) -> &mut Vec<Extended> {
        &mut self.x87_stack
    }

    fn x87_fault(&self, _: &str) -> Event {
        Event::Trap
    }
}
