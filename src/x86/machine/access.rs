//! Reads and writes operands, and keeps each function within its frame.

use std::ops::Range;

use super::stack::Stack;
use super::value::{NOWHERE, Value, Why};
use super::{Location, Machine, Outcome, Pointer, Register, Rules};
use crate::Reg::{R10, R11, Rax, Rbp, Rsp};
use crate::Size;
use sic_core::framework::{Ending, Resource};

impl Machine<'_, '_> {
    /// The low `size` bytes of an operand, defined or not.
    #[inline(always)]
    pub(super) fn read(&mut self, location: &Location, size: Size) -> Outcome<Value> {
        let value = match location {
            Location::Register(register) => self.registers[register.index()],
            Location::HighByte(register) => self.registers[register.index()].part(1, Size::Byte),
            Location::Constant(constant) => Value::known(*constant as u64),
            Location::Virtual(index) => {
                self.reads += 1;
                self.virtuals[self.call.first_virtual + *index as usize]
            }
            Location::Memory(pointer) => {
                self.reads += 1;
                let address = self.locate(pointer, size)?;
                let value = self.load(address, size)?;
                // A saved register is not part of a C object, wherever it lies.
                if value.undefined != 0
                    && self.program.is_c
                    && !pointer.is_slot
                    && !matches!(value.origin.why, Why::Inherited(_))
                {
                    return Ok(value.settled(size));
                }
                value
            }
        };
        let mut value = value.part(0, size);
        if value.undefined != 0 && value.origin.reader == NOWHERE {
            value.origin.reader = self.pc;
        }
        Ok(value)
    }

    /// The same, for an instruction that needs every bit. `purpose` ends a message: "as a divisor".
    #[inline(always)]
    pub(super) fn need(&mut self, location: &Location, size: Size, purpose: &str) -> Outcome<u64> {
        match self.read(location, size)? {
            Value { bits, undefined: 0, .. } => Ok(bits),
            Value { origin, .. } => Err(self.undefined(origin, purpose)),
        }
    }

    /// Writes a value that has no bits beyond `size`.
    #[inline(always)]
    pub(super) fn write(&mut self, location: &Location, size: Size, value: Value) -> Outcome {
        match location {
            Location::Register(register) => {
                self.set_register(*register, size, value);
                if *register == Rsp.into() {
                    return self.check_stack_floor();
                }
            }
            Location::HighByte(register) => self.set_high_byte(*register, value),
            Location::Virtual(index) => {
                self.writes += 1;
                self.virtuals[self.call.first_virtual + *index as usize] =
                    value.narrowed(size, self.pc);
            }
            Location::Memory(pointer) => {
                self.writes += 1;
                let address = self.locate(pointer, size)?;
                self.store_noted(address, size, value)?;
            }
            Location::Constant(_) => unreachable!("no decoder lets a constant be written to"),
        }
        Ok(())
    }

    #[inline(always)]
    pub(super) fn set_register(&mut self, register: Register, size: Size, value: Value) {
        let held = &mut self.registers[register.index()];
        if self.rules >= Rules::Language && !(size == Size::Dword && self.program.zero_extends) {
            *held = value.narrowed(size, self.pc);
        } else if size >= Size::Dword && size != Size::Single {
            *held = value;
        } else {
            held.set_part(0, size, value);
        }
        if register == Rsp.into() && self.rules.are_strict() {
            self.stack.release_below(held.bits);
        }
    }

    #[cold]
    fn set_high_byte(&mut self, register: Register, value: Value) {
        self.registers[register.index()].set_part(1, Size::Byte, value);
    }

    /// Stops a small stack before it grows into the program's data.
    #[inline(always)]
    fn check_stack_floor(&self) -> Outcome {
        if self.register(Rsp) < self.stack_floor {
            return Err(Ending::Exhausted(Resource::Stack).into());
        }
        Ok(())
    }

    #[inline(always)]
    pub(super) fn push(&mut self, value: Value) -> Outcome {
        let rsp = self.need(&Rsp.into(), Size::Qword, "as an address")?.wrapping_sub(8);
        self.registers[Rsp as usize].bits = rsp;
        self.check_stack_floor()?;
        self.writes += 1;
        self.store_noted(rsp, Size::Qword, value)
    }

    #[inline(always)]
    pub(super) fn pop(&mut self) -> Outcome<Value> {
        let value = self.read(&Location::Memory(Pointer::slot(Rsp, 0)), Size::Qword)?;
        let rsp = self.register(Rsp).wrapping_add(8);
        self.set_register(Rsp.into(), Size::Qword, Value::known(rsp));
        Ok(value)
    }

    /// The address that a pointer stands for now.
    #[inline(always)]
    pub(super) fn address(&self, pointer: &Pointer) -> u64 {
        let base = self.registers[pointer.base.index()].bits;
        let index = self.registers[pointer.index.index()].bits;
        let scaled = index.wrapping_mul(pointer.scale.into());
        base.wrapping_add(scaled).wrapping_add_signed(pointer.offset)
    }

    /// The same, once it is sure that this function may use `size` bytes there.
    #[inline(always)]
    fn locate(&mut self, pointer: &Pointer, size: Size) -> Outcome<u64> {
        for register in [pointer.base, pointer.index] {
            let value = &self.registers[register.index()];
            if value.undefined != 0 {
                return Err(self.undefined(value.origin, "as an address"));
            }
        }
        let address = self.address(pointer);
        let end = address.saturating_add(size.bytes().into());
        if self.rules.are_strict() && (address < self.register(Rsp) || end > self.call.frame_end) {
            self.check_outside_frame(pointer.base, address, end)?;
        }
        Ok(address)
    }

    fn check_outside_frame(&self, base: Register, address: u64, end: u64) -> Outcome {
        let rsp = self.register(Rsp);
        if Stack::spans(address) && address < rsp {
            return Err(self.fault(format!(
                "this reaches outside the frame, {} bytes below rsp, where a call would overwrite it",
                rsp - address
            )));
        }
        // Any other access to a caller's frame goes through a pointer that the caller passed.
        let is_frame_pointer = (rsp..=self.call.return_slot).contains(&self.register(Rbp));
        if end > self.call.frame_end
            && (base == Rsp.into() || (base == Rbp.into() && is_frame_pointer))
        {
            return Err(self.fault(format!(
                "this reaches outside the frame, {} bytes above the return address, where no \
                 argument of this function lies",
                address.saturating_sub(self.call.return_slot)
            )));
        }
        Ok(())
    }

    #[inline(always)]
    pub(super) fn load(&mut self, address: u64, size: Size) -> Outcome<Value> {
        if is_in_one_stack_word(address, size) {
            return Ok(self.stack_word(address)?.part(address % 8, size));
        }
        self.load_elsewhere(address, size)
    }

    fn load_elsewhere(&mut self, address: u64, size: Size) -> Outcome<Value> {
        let mut value = Value::known(0);
        if Stack::spans(address) {
            for offset in 0..size.bytes().into() {
                value.set_part(offset, Size::Byte, self.load(address + offset, Size::Byte)?);
            }
            return Ok(value);
        }
        value.bits =
            self.memory.load(address, size.bytes() as usize).map_err(|wild| self.fault(wild))?;
        if !self.undefined_data.is_empty() {
            for offset in 0..size.bytes().into() {
                if let Some(&byte) = self.undefined_data.get(&(address + offset)) {
                    value.set_part(offset, Size::Byte, byte);
                }
            }
        }
        Ok(value)
    }

    /// A store that the program makes, which is reported to the recorder.
    #[inline(always)]
    pub(super) fn store_noted(&mut self, address: u64, size: Size, value: Value) -> Outcome {
        self.store(address, size, value)?;
        if let Some(journal) = &mut self.journal {
            note(journal, address..address + u64::from(size.bytes()));
        }
        Ok(())
    }

    #[inline(always)]
    pub(super) fn store(&mut self, address: u64, size: Size, value: Value) -> Outcome {
        if !is_in_one_stack_word(address, size) {
            return self.store_elsewhere(address, size, value);
        }
        let word = self.stack_word(address)?;
        if word.origin.why == Why::ReturnAddress {
            return Err(self.fault("this overwrites a return address"));
        }
        word.set_part(address % 8, size, value);
        Ok(())
    }

    fn store_elsewhere(&mut self, address: u64, size: Size, value: Value) -> Outcome {
        let mut bytes = (0..size.bytes().into())
            .map(|offset| (address.wrapping_add(offset), value.part(offset, Size::Byte)));
        if Stack::spans(address) {
            return bytes.try_for_each(|(address, byte)| self.store(address, Size::Byte, byte));
        }
        self.memory
            .store(address, size.bytes() as usize, value.bits)
            .map_err(|wild| self.fault(wild))?;
        if value.undefined != 0 || !self.undefined_data.is_empty() {
            for (address, byte) in bytes {
                match byte.undefined {
                    0 => self.undefined_data.remove(&address),
                    _ => self.undefined_data.insert(address, byte),
                };
            }
        }
        Ok(())
    }

    #[inline(always)]
    pub(super) fn stack_word(&mut self, address: u64) -> Outcome<&mut Value> {
        if self.needs_probes && self.stack.is_past_guard(address) {
            return Err(self.fault(
                "this reaches more than a page below what has been touched, and may miss the guard \
                 page: a frame of 4096 bytes or more needs a stack probe",
            ));
        }
        self.stack.word(address).ok_or_else(|| Ending::Exhausted(Resource::Stack).into())
    }

    /// Simulates the stack probe of Windows, which may clobber r10, r11 and the flags.
    pub(super) fn probe(&mut self) -> Outcome {
        let bytes = self.need(&Rax.into(), Size::Dword, "as the size to probe")?;
        let lowest = self.register(Rsp).wrapping_sub(bytes);
        if !Stack::spans(lowest) || self.stack.word(lowest).is_none() {
            return Err(Ending::Exhausted(Resource::Stack).into());
        }
        if self.rules.are_strict() {
            for reg in [R10, R11] {
                self.registers[reg as usize].clobber(Why::Clobbered(reg), self.pc);
            }
            self.clobber_flags(self.pc);
        }
        Ok(())
    }
}

/// Adds some bytes to a log of writes. They extend its last range if they are next to it.
#[cold]
fn note(journal: &mut Vec<Range<u64>>, bytes: Range<u64>) {
    match journal.last_mut() {
        Some(last) if last.end == bytes.start => last.end = bytes.end,
        Some(last) if last.start == bytes.end => last.start = bytes.start,
        _ => journal.push(bytes),
    }
}

#[inline(always)]
fn is_in_one_stack_word(address: u64, size: Size) -> bool {
    Stack::spans(address) && address % 8 + u64::from(size.bytes()) <= 8
}
