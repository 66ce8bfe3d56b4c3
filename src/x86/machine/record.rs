//! Records a run step by step, with what each part of the stack is for.
//!
//! The machine tells which bytes each step writes. Assembly does not say which of them are an
//! argument or a saved register, so that is inferred from how they are written and read. Nothing here
//! knows how a recording is shown.

use std::ops::Range;

use super::cells::{Cells, pieces};
use super::{
    Action, Content, EXIT_ADDRESS, Flags, Location, Machine, Number, Op, Pc, Stop, address_of,
};
use crate::Reg::{Rbp, Rsp};
use crate::{Reg, RegSet, Size};
use sic_core::framework::Symbol;

/// The most cells that a moment holds, so that a deep stack costs no more than a shallow one.
const MOST_CELLS: usize = 32;

/// One step, and the state after it.
#[derive(Clone, Debug)]
pub struct Moment {
    /// The instruction that ran.
    pub pc: Pc,
    /// The registers that it changed, with what is defined of their new values.
    pub changes: Vec<(Reg, Option<Number>)>,
    /// The flags, if it changed them.
    pub flags: Option<Flags>,
    /// The ranges of memory that it wrote.
    pub written: Vec<Range<u64>>,
    /// Those of them that do not show on the stack.
    pub stores: Vec<Store>,
    /// The innermost frames, the oldest first.
    pub frames: Vec<StackFrame>,
    /// How many frames lie above those.
    pub older_frames: usize,
}

/// A write to memory.
#[derive(Clone, Debug, PartialEq)]
pub enum Store {
    /// The address of one value, and what is defined of it.
    Value(u64, Option<Number>),
    /// More bytes than a register holds.
    Bytes(Range<u64>),
}

/// The part of the stack that belongs to one call.
#[derive(Clone, Debug, PartialEq)]
pub struct StackFrame {
    pub function: Symbol,
    /// The addresses above its cells that are left out for lack of room.
    pub left_out: Range<u64>,
    /// What has been written in it, from high addresses to low.
    pub cells: Vec<Cell>,
}

/// A value on the stack.
#[derive(Clone, Copy, Debug, PartialEq)]
pub struct Cell {
    pub address: u64,
    pub size: Size,
    /// As much of it as is defined.
    pub value: Option<Number>,
    pub content: Content,
}

/// Runs a machine, and watches.
pub struct Recorder<'a, 'h> {
    pub machine: Machine<'a, 'h>,
    calls: Vec<Call>,
    cells: Cells,
    /// The registers that anything has written.
    ever_written: RegSet,
    /// The flags as they were last reported.
    flags: Flags,
}

struct Call {
    function: Symbol,
    return_slot: u64,
    /// The registers that no longer hold what they held as it started.
    written: RegSet,
}

impl<'a, 'h> Recorder<'a, 'h> {
    /// Watches a machine that has not taken a step yet.
    pub fn new(machine: Machine<'a, 'h>) -> Recorder<'a, 'h> {
        let flags = machine.flags.among(Flags::ALL & !Flags::PARITY);
        let (calls, cells, ever_written) = Default::default();
        let mut recorder = Recorder { machine, calls, cells, ever_written, flags };
        recorder.note_call(EXIT_ADDRESS);
        recorder
    }

    /// Runs one instruction. The last step of a run comes with the reason why it is the last.
    pub fn step(&mut self) -> (Moment, Option<Stop>) {
        let before = Reg::ALL.map(|reg| self.machine.register_as_shown(reg));
        let (op, mut moment, stop) = self.follow_stack();
        let now = Reg::ALL.into_iter().map(|reg| (reg, self.machine.register_as_shown(reg)));
        moment.changes = now.filter(|&(reg, value)| value != before[reg as usize]).collect();
        self.note_registers(&op, &moment.changes);
        (moment.frames, moment.older_frames) = self.frames();
        (moment, stop)
    }

    /// The same, several times as fast, but the moment has neither `changes` nor `frames`.
    pub(super) fn skip(&mut self) -> (Moment, Option<Stop>) {
        let (op, moment, stop) = self.follow_stack();
        self.note_registers(&op, &[]);
        (moment, stop)
    }

    /// Runs one instruction, and notes what it does to the stack and the flags.
    fn follow_stack(&mut self) -> (Op, Moment, Option<Stop>) {
        let machine = &mut self.machine;
        let op = machine.program.ops[machine.next as usize];
        let (old_flags, old_rsp) = (machine.flags, machine.register(Rsp));
        let slot = [op.first, op.second].into_iter().find_map(|location| match location {
            Location::Memory(pointer) if op.action != Action::Lea => {
                [Rsp.into(), Rbp.into()].contains(&pointer.base).then(|| machine.address(&pointer))
            }
            _ => None,
        });
        machine.journal = Some(Vec::new());
        let stop = machine.step().err().map(|stop| machine.finish(*stop));
        let written = machine.journal.take().unwrap_or_default();

        let flags = self.note_flags(&op, old_flags);
        let stores = written.iter().filter_map(|bytes| self.note_store(&op, bytes.clone()));
        let stores = stores.collect();
        if matches!(op.action, Action::Call(_)) && stop.is_none() {
            self.note_call(address_of(self.machine.pc + 1));
        }
        if let Some(address) = slot {
            self.note_argument(address);
        }
        self.note_release(old_rsp);
        let (pc, (changes, frames, older_frames)) = (self.machine.pc, Default::default());
        (op, Moment { pc, changes, flags, written, stores, frames, older_frames }, stop)
    }

    /// The flags as they were last reported.
    pub(super) fn flags(&self) -> Flags {
        self.flags
    }

    /// The flags, if they read otherwise now. The parity matters only after floats are compared.
    fn note_flags(&mut self, op: &Op, before: Flags) -> Option<Flags> {
        let now = match self.machine.flags {
            flags if op.action == Action::CompareFloats => flags,
            flags if flags == before => return None,
            flags => flags.among(Flags::ALL & !Flags::PARITY),
        };
        (std::mem::replace(&mut self.flags, now) != now).then_some(now)
    }

    fn note_call(&mut self, return_address: u64) {
        let Machine { program, next, .. } = self.machine;
        let return_slot = self.machine.register(Rsp);
        if let Some(caller) = self.calls.last_mut() {
            caller.written |= program.convention.caller_saved();
        }
        let function = program.procedure_at(next).name;
        self.calls.push(Call { function, return_slot, written: RegSet::EMPTY });
        let content = Content::ReturnAddress(program.instruction_at(return_address));
        self.cells.write(return_slot..return_slot + 8, content);
    }

    /// Returns the store if the drawing of the stack does not show it.
    fn note_store(&mut self, op: &Op, bytes: Range<u64>) -> Option<Store> {
        let content = match (op.action, self.content_of(op.second)) {
            (Action::Push, _) => self.content_of(op.first),
            (Action::Mov, content) | (Action::MoveVector { .. }, content @ Content::Saved(_)) => {
                content
            }
            _ => Content::Other,
        };
        let stack = self.machine.stack_range();
        let on_stack = bytes.start.max(stack.start)..bytes.end.min(stack.end);
        if !on_stack.is_empty() {
            self.cells.write(on_stack, content);
            if bytes.start >= self.machine.register(Rsp) {
                return None;
            }
        }
        Some(match pieces(bytes.clone()).take(2).collect::<Vec<_>>()[..] {
            [(address, size)] => {
                Store::Value(address, self.machine.peek(address, size).number(size))
            }
            _ => Store::Bytes(bytes),
        })
    }

    /// What a copy of an operand is, to the function that is running.
    fn content_of(&self, source: Location) -> Content {
        let Some(reg) = Reg::ALL.into_iter().find(|&reg| source == reg.into()) else {
            return Content::Other;
        };
        let convention = self.machine.program.convention;
        let is_untouched = self.calls.last().is_some_and(|call| !call.written.contains(reg));
        match convention.arguments.iter().position(|&argument| argument == reg) {
            _ if is_untouched && convention.callee_saved.contains(reg) => Content::Saved(reg),
            Some(position) if is_untouched => Content::Argument(position + 1, Some(reg)),
            _ => Content::Copy(reg),
        }
    }

    /// What a function reaches above its own return address is an argument.
    fn note_argument(&mut self, address: u64) {
        let Some(offset) =
            self.calls.last().and_then(|call| address.checked_sub(call.return_slot + 8))
        else {
            return;
        };
        // Some courses pass every argument on the stack, and leave these registers alone.
        let registers = self.machine.program.convention.arguments;
        let are_filled = registers.iter().all(|&reg| self.ever_written.contains(reg));
        let has_shadow_space = self.machine.program.convention.has_shadow_space();
        let number = offset as usize / 8
            + 1
            + if are_filled && !has_shadow_space { registers.len() } else { 0 };
        for content in self.cells.contents(address..address.saturating_add(1)) {
            if !matches!(content, Content::ReturnAddress(_)) {
                *content = Content::Argument(number, None);
            }
        }
    }

    /// Follows `rsp` up from `old_rsp`. A strict machine forgets the words that it leaves behind,
    /// while a processor keeps them for the next frame to find.
    fn note_release(&mut self, old_rsp: u64) {
        let rsp = self.machine.register(Rsp);
        while self.calls.last().is_some_and(|call| call.return_slot < rsp) {
            self.calls.pop();
        }
        if self.machine.rules.are_strict() {
            self.cells.forget_below(rsp - rsp % 8);
        } else if old_rsp < rsp {
            self.cells.contents(old_rsp..rsp).for_each(|content| *content = Content::LeftOver);
        }
    }

    /// Follows which registers the running function has written.
    fn note_registers(&mut self, op: &Op, changes: &[(Reg, Option<Number>)]) {
        // A register that has become undefined was clobbered by a call, and not written.
        let changed = changes.iter().filter_map(|&(reg, value)| value.map(|_| reg));
        let written: RegSet = changed.chain(op.destination()).collect();
        self.ever_written |= written;
        let Some(call) = self.calls.last_mut() else { return };
        match op.action {
            Action::TailJump(_) if call.return_slot == self.machine.register(Rsp) => {
                call.function = self.machine.program.procedure_at(self.machine.next).name;
                call.written = RegSet::EMPTY;
            }
            _ => call.written |= written,
        }
    }

    /// The innermost frames, and the number of the others.
    pub(super) fn frames(&self) -> (Vec<StackFrame>, usize) {
        let cells = self.cells.from(self.machine.register(Rsp)).take(MOST_CELLS);
        let mut cells = cells.map(|cell| self.cell(cell)).peekable();
        let mut frames = Vec::new();
        for &Call { function, return_slot, .. } in self.calls.iter().rev() {
            let own = std::iter::from_fn(|| cells.next_if(|cell| cell.address < return_slot + 8));
            let mut cells: Vec<Cell> = own.collect();
            cells.reverse();
            let Some(top) = cells.first() else { break };
            let left_out = top.address + u64::from(top.size.bytes())..return_slot + 8;
            frames.push(StackFrame { function, left_out, cells });
        }
        frames.reverse();
        let older = self.calls.len() - frames.len();
        (frames, older)
    }

    fn cell(&self, (address, size, content): (u64, Size, Content)) -> Cell {
        let value = match (size, content) {
            (Size::Qword, Content::Saved(_) | Content::Copy(_)) => {
                self.machine.copy_as_shown(address)
            }
            _ => self.machine.peek(address, size).number(size),
        };
        Cell { address, size, value, content }
    }
}
