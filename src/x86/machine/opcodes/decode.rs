//! Reads one instruction of machine code.

use super::{ADDRESS_SIZE, ESCAPE, Encoding, Field, OPERAND_SIZE, encodings_with, register};
use crate::Size::{self, Byte, Dword, Qword};
use crate::machine::{Action, IntegerOp, Location, Op, Pointer, Register};
use crate::{Reg, RegSet};

/// An instruction that has been decoded.
pub(in crate::machine) struct Instruction {
    pub op: Op,
    /// The address of the one after it.
    pub end: u64,
    /// Whether the address of its operand is cut to 32 bits.
    pub has_short_address: bool,
}

/// The bits of a REX prefix. Three of them give a register's number its fourth bit.
const REX_W: u8 = 8;
const REX_REG: u8 = 4;
const REX_INDEX: u8 = 2;
const REX_BASE: u8 = 1;

struct Reader<'a> {
    rest: &'a [u8],
    rex: u8,
}

/// The instruction at the start of `bytes`, which lie at `address`, unless the table lacks it.
pub(in crate::machine) fn decode(bytes: &[u8], address: u64) -> Option<Instruction> {
    let mut reader = Reader { rest: bytes, rex: 0 };
    let (mut prefix, mut has_short_address) = (None, false);
    let mut opcode = loop {
        match reader.byte()? {
            byte @ (OPERAND_SIZE | 0xf2 | 0xf3) if prefix.is_none_or(|it| it == byte) => {
                prefix = Some(byte)
            }
            ADDRESS_SIZE => has_short_address = true,
            // Long no-ops have this prefix, which chooses a segment and does nothing.
            0x2e => {}
            // With one processor, every instruction is atomic.
            crate::LOCK_PREFIX => {}
            byte => break byte,
        }
    };
    if opcode & 0xf0 == 0x40 {
        (reader.rex, opcode) = (opcode, reader.byte()?);
    }
    let has_escape = opcode == ESCAPE;
    if has_escape {
        opcode = reader.byte()?;
    }
    // `66 90` is a no-op too, but with REX, 90 exchanges registers.
    if !has_escape && opcode == 0x90 {
        prefix = if reader.rex & REX_BASE == 0 { None } else { return None };
    }
    let encoding = encodings_with(has_escape, opcode).find(|it| reader.fits(it, prefix))?;

    let mut modrm = (0, Location::Constant(0), false);
    if let Some(&field) = encoding.fields.iter().find(|field| field.is_in_rm()) {
        modrm = reader.modrm(field)?;
    }
    if encoding.modrm.is_some() {
        reader.byte()?;
    }
    let (reg, rm, is_relative) = modrm;
    let mut operands = [Location::Constant(0); 3];
    for (operand, &field) in operands.iter_mut().zip(&encoding.fields) {
        *operand = match field {
            Field::Register(size) => reader.register(reg, REX_REG, size),
            Field::InOpcode(size) => reader.register(opcode, REX_BASE, size),
            Field::Implied(reg, _) => reg.into(),
            Field::One => Location::Constant(1),
            Field::Immediate { stored: size, .. } | Field::Distance(size) => {
                Location::Constant(reader.signed(size)?)
            }
            _ => rm,
        };
    }
    let end = address + (bytes.len() - reader.rest.len()) as u64;
    for (operand, field) in operands.iter_mut().zip(&encoding.fields) {
        match (operand, field) {
            (Location::Constant(distance), Field::Distance(_)) => *distance += end as i64,
            (Location::Memory(pointer), _) if is_relative => pointer.offset += end as i64,
            _ => {}
        }
    }
    let op = match (encoding.action, operands) {
        (Action::Extend { .. }, _) if encoding.fields.is_empty() => {
            Op::new(encoding.action, encoding.size, Reg::Rax.into(), Reg::Rax.into())
        }
        (Action::MulImm(_), [first, second, Location::Constant(factor)]) => {
            Op::new(Action::MulImm(factor as i32), encoding.size, first, second)
        }
        (Action::Sse(sse, _), [first, second, Location::Constant(constant)]) => {
            Op::new(Action::Sse(sse, constant as u8), encoding.size, first, second)
        }
        // This form can reach any bit of memory, and the machine lacks it.
        (
            Action::Integer(IntegerOp::TestBit(_)),
            [Location::Memory(_), Location::Register(_), _],
        ) => {
            return None;
        }
        (action, [first, second, _]) => Op::new(action, encoding.size, first, second),
    };
    Some(Instruction { op, end, has_short_address })
}

impl Reader<'_> {
    fn byte(&mut self) -> Option<u8> {
        self.rest.split_off_first().copied()
    }

    fn signed(&mut self, size: Size) -> Option<i64> {
        let bytes = self.rest.split_off(..size.bytes() as usize)?;
        Some(size.wrap(bytes.iter().rfold(0, |number, &byte| number << 8 | i64::from(byte))))
    }

    /// Whether the instruction whose opcode has just been read has this encoding.
    fn fits(&self, encoding: &Encoding, prefix: Option<u8>) -> bool {
        let modrm = self.rest.first().copied().unwrap_or_default();
        let names_register = modrm >> 6 == 3;
        let allows = |field: &Field| match field {
            Field::OnlyRegister(_) => names_register,
            Field::OnlyMemory(_) | Field::TenBytes | Field::Address => !names_register,
            _ => true,
        };
        // These work on 64 bits with REX.W or without.
        let is_always_wide = [Action::Jump, Action::Call(RegSet::ALL), Action::Push, Action::Pop]
            .contains(&encoding.action);
        encoding.prefix == prefix
            && (is_always_wide || encoding.is_wide == (self.rex & REX_W != 0))
            && encoding.digit.is_none_or(|digit| digit == modrm >> 3 & 7)
            && encoding.modrm.is_none_or(|whole| whole == modrm)
            && encoding.fields.iter().all(allows)
    }

    /// The number in the low 3 bits of `bits`, with the fourth from the bit `extension` of REX.
    fn number(&self, bits: u8, extension: u8) -> u8 {
        bits & 7 | if self.rex & extension != 0 { 8 } else { 0 }
    }

    fn register(&self, bits: u8, extension: u8, size: Size) -> Location {
        match self.number(bits, extension) {
            // With no REX, these numbers mean ah, ch, dh and bh.
            number @ 4..8 if size == Byte && self.rex == 0 => {
                Location::HighByte(register(number - 4, size).into())
            }
            number => register(number, size).into(),
        }
    }

    /// Reads ModRM and what belongs to it. It gives the field `reg`, the other operand, and whether
    /// that is an address which counts from the end of the instruction.
    fn modrm(&mut self, field: Field) -> Option<(u8, Location, bool)> {
        let modrm = self.byte()?;
        let (mode, reg, mut base) = (modrm >> 6, modrm >> 3, modrm & 7);
        if let (3, Field::RegisterOrMemory(size) | Field::OnlyRegister(size)) = (mode, field) {
            return Some((reg, self.register(base, REX_BASE, size), false));
        }
        let mut pointer = Pointer::at(Register::ZERO, 0);
        // In the place of rsp stands a further byte, with a scale, an index and a base.
        let has_sib = base == Reg::Rsp as u8;
        if has_sib {
            let sib = self.byte()?;
            let index = register(self.number(sib >> 3, REX_INDEX), Qword);
            if index != Reg::Rsp {
                (pointer.index, pointer.scale) = (index.into(), 1 << (sib >> 6));
            }
            base = sib & 7;
        }
        // In the place of rbp with no offset stands an offset with no base.
        let has_base = mode != 0 || base != Reg::Rbp as u8;
        if has_base {
            pointer.base = register(self.number(base, REX_BASE), Qword).into();
        }
        pointer.offset = match mode {
            0 if has_base => 0,
            1 => self.signed(Byte)?,
            _ => self.signed(Dword)?,
        };
        Some((reg, Location::Memory(pointer), !has_base && !has_sib))
    }
}
