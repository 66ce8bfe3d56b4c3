//! Looks at a machine without disturbing it, as a debugger does.
//!
//! An undefined bit has some value inside the machine, but that value means nothing. So what is
//! shown of a register or of memory is an `Option<Number>`, which holds only defined bits.

use std::ops::Range;

use super::stack::Stack;
use super::value::{Value, Why};
use super::{Machine, Register, STACK_TOP};
use crate::{Reg, Size};

/// The low bytes of a value, as far as they are defined.
#[derive(Clone, Copy, Debug, PartialEq)]
pub struct Number {
    /// They are read as signed.
    pub bits: i64,
    pub size: Size,
}

impl Value {
    /// As many of the low `size` bytes as are defined, if any is.
    pub(super) fn number(self, size: Size) -> Option<Number> {
        let sizes = [Size::Qword, Size::Dword, Size::Word, Size::Byte].into_iter();
        let mut sizes = sizes.filter(|part| part.bytes() <= size.bytes());
        sizes.find_map(|size| Some(Number { bits: self.signed(size)?, size }))
    }
}

impl Machine<'_, '_> {
    /// The byte at an address, if there is one and it is defined.
    pub fn byte(&self, address: u64) -> Option<u8> {
        self.peek(address, Size::Byte).signed(Size::Byte).map(|byte| byte as u8)
    }

    /// What the running function may use of a register.
    pub fn defined_part(&self, reg: Reg) -> Option<Number> {
        self.registers[reg as usize].number(Size::Qword)
    }

    /// The addresses that the stack may come to use.
    pub(super) fn stack_range(&self) -> Range<u64> {
        self.program.small_stack.clone().unwrap_or(Stack::BOTTOM..STACK_TOP)
    }

    /// The `size` bytes at an address. Where there is no memory, they are undefined.
    pub(super) fn peek(&self, address: u64, size: Size) -> Value {
        let mut value = Value::known(0);
        for offset in 0..size.bytes().into() {
            let address = address.wrapping_add(offset);
            let byte = match self.undefined_data.get(&address) {
                _ if Stack::spans(address) => {
                    self.stack.peek(address).part(address % 8, Size::Byte)
                }
                Some(&byte) => byte,
                None => self.memory.load(address, 1).map_or(Value::UNWRITTEN, Value::known),
            };
            value.set_part(offset, Size::Byte, byte);
        }
        value
    }

    /// What a register holds, even if that is a caller's value.
    pub(super) fn register_as_shown(&self, reg: Reg) -> Option<Number> {
        self.as_inherited(self.registers[reg as usize], self.callers.len()).number(Size::Qword)
    }

    /// The same for the copy of a register that lies at an address of the stack.
    pub(super) fn copy_as_shown(&self, address: u64) -> Option<Number> {
        let calls = std::iter::once(&self.call).chain(self.callers.iter().rev());
        let deeper = calls.take_while(|call| call.return_slot < address).count();
        let depth = self.callers.len().saturating_sub(deeper);
        self.as_inherited(self.peek(address, Size::Qword), depth).number(Size::Qword)
    }

    /// The value of a callee-saved register is undefined in the callee, which may only save it. But
    /// a reader wants to see it saved and restored. So this walks up from the call at `depth`,
    /// which holds `value`, to the caller that wrote it.
    fn as_inherited(&self, mut value: Value, depth: usize) -> Value {
        let saved = self.callee_saved.len();
        for preserved in self.preserved.chunks(saved).take(depth).rev() {
            let Value { undefined: u64::MAX, origin, bits } = value else { break };
            let Why::Inherited(reg) = origin.why else { break };
            let word = (reg, Register::from(reg).index());
            match self.callee_saved.iter().position(|&saved| saved == word) {
                Some(position) if preserved[position].bits == bits => value = preserved[position],
                _ => break,
            }
        }
        value
    }

    /// A vector register as four integers, the lowest first, if all are defined.
    pub(super) fn lanes(&self, reg: Reg) -> Option<Vec<i64>> {
        let [low, high] = [reg.into(), Register::from(reg).upper()].map(Register::index);
        let words = self.with_upper_word(self.registers[low], self.registers[high]);
        let lanes = words.into_iter().flat_map(|word| [0, 4].map(|at| word.part(at, Size::Dword)));
        lanes.map(|lane| lane.signed(Size::Dword)).collect()
    }
}
