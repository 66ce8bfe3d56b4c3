//! Records a run step by step, with what each part of the stack is for.
//!
//! Assembly does not say which word is an argument or a saved register, so that is inferred from
//! how it is written and read. Nothing here knows how a recording is shown.

use std::collections::BTreeMap;

use super::calls::HALT;
use super::stack::Stack;
use super::{Action, Flags, Location, Machine, Op, Pc, Stop, address_of};
use crate::framework::Symbol;
use crate::lang::x86::Reg::{Rbp, Rsp};
use crate::lang::x86::{Reg, RegSet, Size};

/// The most cells that a moment holds, so that a deep stack costs no more than a shallow one.
const MOST_CELLS: usize = 32;

/// One step, and the state after it.
#[derive(Clone, Debug)]
pub struct Moment {
    /// The instruction that ran.
    pub pc: Pc,
    /// The registers that it changed, with their new values.
    pub changes: Vec<(Reg, u64)>,
    /// The flags, if it changed them.
    pub flags: Option<Flags>,
    /// The address and value of what it wrote to memory, unless that shows on the stack.
    pub store: Option<(u64, i64)>,
    /// The innermost frames, the oldest first.
    pub frames: Vec<StackFrame>,
    /// How many frames lie above those.
    pub older_frames: usize,
}

/// The part of the stack that belongs to one call.
#[derive(Clone, Debug, PartialEq)]
pub struct StackFrame {
    pub function: Symbol,
    /// What has been written in it, from high addresses to low.
    pub cells: Vec<Cell>,
}

/// A value on the stack.
#[derive(Clone, Copy, Debug, PartialEq)]
pub struct Cell {
    pub address: u64,
    pub size: Size,
    pub value: i64,
    pub content: Content,
}

/// What a cell is for.
#[derive(Clone, Copy, Debug, PartialEq)]
pub enum Content {
    /// Where a call returns to. For the entry, that is the end of the run.
    ReturnAddress(Option<Pc>),
    /// The caller's value of a callee-saved register.
    Saved(Reg),
    /// An argument, counted from 1, with the register that it came in, if any.
    Argument(usize, Option<Reg>),
    /// A copy of a register.
    Copy(Reg),
    Other,
}

/// Runs a machine, and watches.
pub struct Recorder<'a, 'h> {
    pub machine: Machine<'a, 'h>,
    calls: Vec<Call>,
    cells: BTreeMap<u64, Cell>,
    /// The registers that anything has written.
    ever_written: RegSet,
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
        let mut recorder = Recorder {
            machine,
            calls: Vec::new(),
            cells: BTreeMap::new(),
            ever_written: RegSet::EMPTY,
        };
        recorder.note_call(HALT);
        recorder
    }

    /// Runs one instruction. The last step of a run comes with the reason why it is the last.
    pub fn step(&mut self) -> (Moment, Option<Stop>) {
        let machine = &mut self.machine;
        let op = machine.program.ops[machine.next as usize];
        let (registers, flags, writes) =
            (Reg::ALL.map(|reg| machine.register(reg)), machine.flags, machine.writes);
        let operand = [op.first, op.second].into_iter().find_map(|location| match location {
            Location::Memory(pointer) if op.action != Action::Lea => {
                Some((pointer.base, machine.address(&pointer)))
            }
            _ => None,
        });
        let stop = machine.step().err().map(|stop| machine.finish(*stop));

        let now = Reg::ALL.into_iter().map(|reg| (reg, machine.register(reg)));
        let changes: Vec<_> =
            now.filter(|&(reg, value)| value != registers[reg as usize]).collect();
        // The parity matters only after floats are compared.
        let shown =
            Flags::ALL & !(if op.action == Action::CompareFloats { 0 } else { Flags::PARITY });
        let show = |it: Flags| Flags { set: it.set & shown, undefined: it.undefined & shown };
        let flags = Some(show(machine.flags)).filter(|&now| now != show(flags));
        let (has_stored, rsp) = (machine.writes != writes && stop.is_none(), machine.register(Rsp));
        let mut store = None;
        match (op.action, op.first, operand) {
            _ if stop.is_some() => {}
            (Action::Call(_), ..) => self.note_call(address_of(self.machine.pc + 1)),
            (Action::Push, source, _) => {
                store = self.note_store(rsp, Size::Qword, self.content_of(source))
            }
            (Action::Mov, Location::Memory(_), Some((_, address))) => {
                store = self.note_store(address, op.size, self.content_of(op.second));
            }
            (Action::MoveVector { .. }, Location::Memory(_), Some((_, address))) => {
                self.note_store(address + 8, op.size, Content::Other);
                store = self.note_store(address, op.size, Content::Other);
            }
            (_, _, Some((_, address))) if has_stored => {
                store = self.note_store(address, op.size, Content::Other)
            }
            _ => {}
        }
        if let Some((_, address)) =
            operand.filter(|&(base, _)| base == Rsp.into() || base == Rbp.into())
        {
            self.note_argument(address);
        }
        self.note_registers(&op, &changes);
        let (frames, older_frames) = self.frames();
        (Moment { pc: self.machine.pc, changes, flags, store, frames, older_frames }, stop)
    }

    fn note_call(&mut self, return_address: u64) {
        let Machine { program, next, .. } = self.machine;
        let return_slot = self.machine.register(Rsp);
        if let Some(caller) = self.calls.last_mut() {
            caller.written |= program.convention.caller_saved();
        }
        let function = program.procedure_at(next).name;
        self.calls.push(Call { function, return_slot, written: RegSet::EMPTY });
        self.note_store(
            return_slot,
            Size::Qword,
            Content::ReturnAddress(program.instruction_at(return_address)),
        );
    }

    /// Returns the address and value of a store that the stack does not show.
    fn note_store(&mut self, address: u64, size: Size, content: Content) -> Option<(u64, i64)> {
        let value = size.wrap(self.machine.load(address, size).ok()?.bits as i64);
        if !Stack::spans(address) || address < self.machine.register(Rsp) {
            return Some((address, value));
        }
        let near =
            self.cells.range(address - 7..address + u64::from(size.bytes())).map(|(_, cell)| *cell);
        for cell in near
            .filter(|cell| cell.address + u64::from(cell.size.bytes()) > address)
            .collect::<Vec<_>>()
        {
            self.cells.remove(&cell.address);
        }
        self.cells.insert(address, Cell { address, size, value, content });
        None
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
        let has_homes = self.machine.program.convention.has_homes();
        let number =
            offset as usize / 8 + 1 + if are_filled && !has_homes { registers.len() } else { 0 };
        if let Some(cell) = self
            .cells
            .get_mut(&address)
            .filter(|cell| !matches!(cell.content, Content::ReturnAddress(_)))
        {
            cell.content = Content::Argument(number, None);
        }
    }

    /// Follows what a step did to the registers, and so to the calls and cells that `rsp` has left.
    fn note_registers(&mut self, op: &Op, changes: &[(Reg, u64)]) {
        let rsp = self.machine.register(Rsp);
        while self.calls.last().is_some_and(|call| call.return_slot < rsp) {
            self.calls.pop();
        }
        while let Some(cell) = self.cells.first_entry().filter(|cell| *cell.key() < rsp) {
            cell.remove();
        }
        let is_loaded = |reg: &Reg| op.action == Action::Mov && op.first == (*reg).into();
        let written =
            changes.iter().map(|change| change.0).chain(Reg::ALL.into_iter().filter(is_loaded));
        let written: RegSet = written.collect();
        self.ever_written |= written;
        let Some(call) = self.calls.last_mut() else { return };
        match op.action {
            Action::TailJump(_) if call.return_slot == rsp => {
                call.function = self.machine.program.procedure_at(self.machine.next).name;
                call.written = RegSet::EMPTY;
            }
            _ => call.written |= written,
        }
    }

    /// The innermost frames, and the number of the others.
    pub(super) fn frames(&self) -> (Vec<StackFrame>, usize) {
        let mut cells = self.cells.values().copied().take(MOST_CELLS).peekable();
        let mut frames = Vec::new();
        for call in self.calls.iter().rev() {
            let own = std::iter::from_fn(|| cells.next_if(|cell| cell.address <= call.return_slot));
            let mut frame = StackFrame { function: call.function, cells: own.collect() };
            if frame.cells.is_empty() {
                break;
            }
            frame.cells.reverse();
            frames.push(frame);
        }
        frames.reverse();
        let older = self.calls.len() - frames.len();
        (frames, older)
    }
}
