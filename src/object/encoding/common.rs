//! Writes the bytes of the commonest instructions: moves and arithmetic on 4 or 8 bytes.
//!
//! ```text
//!                           REX   opcode   ModR/M   SIB   displacement   immediate
//! add qword [r12+8], 1      49    83       44       24    08             01
//! ```
//!
//! These are most of any program, and the general encoder takes several times as long over them.
//! See the Intel Software Developer's Manual, volume 2, chapter 2.

use sic_x86::{Address, BinaryOp, Frame, InstKind, Operand, Place, Reg, Size};

/// The prefix that holds a bit for operands of 8 bytes, and the fourth bit of each register.
const REX: u8 = 0x40;
/// In the `rm` field this number means that a SIB byte follows, and as an index it means none.
const ESCAPE: u8 = Reg::Rsp as u8;
/// With no displacement, this number as a base means that there is no base.
const NO_BASE: u8 = Reg::Rbp as u8;

/// What the `rm` field of the ModR/M byte names. Registers are given by their numbers.
#[derive(Clone, Copy)]
enum Rm {
    Reg(u8),
    /// The scale is given by its logarithm.
    Memory {
        base: u8,
        index: u8,
        scale: u8,
        offset: i32,
    },
}

/// Appends the bytes of an instruction to `bytes`. If it is not a common one, or needs a fixup, it
/// appends nothing and gives `None`.
pub fn encode(kind: &InstKind, frame: &Frame, bytes: &mut Vec<u8>) -> Option<()> {
    use InstKind::{Binary, Cmp, Lea, Mov, MulImm};
    use Operand::{Imm, Reg};
    let (Mov { size, dest, src }
    | Lea { size, dest, src }
    | MulImm { size, dest, src, .. }
    | Binary { size, dest, src, .. }
    | Cmp { size, left: dest, right: src }) = kind
    else {
        return None;
    };
    let is_wide = matches!(size, Size::Dword | Size::Qword).then_some(*size == Size::Qword)?;
    let mut writer = Writer { frame, is_wide, bytes };
    match (kind, dest, src) {
        (Mov { .. }, _, Reg(src)) => writer.mod_rm(&[0x89], src.number(), dest),
        (Mov { .. }, Reg(_), Imm(_)) if is_wide => None,
        (Mov { .. }, Reg(dest), &Imm(value)) => {
            writer.rex(0, 0, dest.number());
            writer.bytes.push(0xb8 + dest.number() % 8);
            writer.immediate(value, Size::Dword)
        }
        (Mov { .. }, _, &Imm(value)) => {
            writer.mod_rm(&[0xc7], 0, dest)?;
            writer.immediate(value, Size::Dword)
        }
        (Mov { .. }, Reg(dest), _) => writer.mod_rm(&[0x8b], dest.number(), src),
        (Lea { .. }, Reg(dest), _) => writer.mod_rm(&[0x8d], dest.number(), src),
        (&MulImm { factor, .. }, &Reg(dest), _) => writer.multiply(dest, src, factor.into()),
        (Binary { op: BinaryOp::Imul, .. }, &Reg(reg), &Imm(factor)) => {
            writer.multiply(reg, dest, factor)
        }
        (Binary { op: BinaryOp::Imul, .. }, Reg(dest), _) => {
            writer.mod_rm(&[0x0f, 0xaf], dest.number(), src)
        }
        (Binary { op: BinaryOp::Add, .. }, ..) => writer.arithmetic(0, dest, src),
        (Binary { op: BinaryOp::Or, .. }, ..) => writer.arithmetic(1, dest, src),
        (Binary { op: BinaryOp::And, .. }, ..) => writer.arithmetic(4, dest, src),
        (Binary { op: BinaryOp::Sub, .. }, ..) => writer.arithmetic(5, dest, src),
        (Binary { op: BinaryOp::Xor, .. }, ..) => writer.arithmetic(6, dest, src),
        (Cmp { .. }, ..) => writer.arithmetic(7, dest, src),
        _ => None,
    }
}

struct Writer<'a> {
    frame: &'a Frame,
    /// Whether the operands have 8 bytes.
    is_wide: bool,
    bytes: &'a mut Vec<u8>,
}

impl Writer<'_> {
    /// One of the eight operations that share their forms, and differ only in this number.
    fn arithmetic(&mut self, operation: u8, dest: &Operand, src: &Operand) -> Option<()> {
        match (dest, src) {
            (_, &Operand::Imm(value @ -128..=127)) => {
                self.mod_rm(&[0x83], operation, dest)?;
                self.immediate(value, Size::Byte)
            }
            (Operand::Reg(Reg::Rax), &Operand::Imm(value)) => {
                self.rex(0, 0, 0);
                self.bytes.push(8 * operation + 5);
                self.immediate(value, Size::Dword)
            }
            (_, &Operand::Imm(value)) => {
                self.mod_rm(&[0x81], operation, dest)?;
                self.immediate(value, Size::Dword)
            }
            (_, Operand::Reg(src)) => self.mod_rm(&[8 * operation + 1], src.number(), dest),
            (Operand::Reg(dest), _) => self.mod_rm(&[8 * operation + 3], dest.number(), src),
            _ => None,
        }
    }

    fn multiply(&mut self, dest: Reg, src: &Operand, factor: i64) -> Option<()> {
        let (opcode, size) =
            if Size::Byte.holds(factor) { (0x6b, Size::Byte) } else { (0x69, Size::Dword) };
        self.mod_rm(&[opcode], dest.number(), src)?;
        self.immediate(factor, size)
    }

    /// Writes all of an instruction but its immediate. `reg` is a register's number, or else more
    /// bits of the opcode.
    #[inline]
    fn mod_rm(&mut self, opcode: &[u8], reg: u8, operand: &Operand) -> Option<()> {
        let rm = self.rm(operand)?;
        match rm {
            Rm::Reg(number) => self.rex(reg, 0, number),
            Rm::Memory { base, index, .. } => self.rex(reg, index, base),
        }
        opcode.iter().for_each(|&byte| self.bytes.push(byte));
        match rm {
            Rm::Reg(number) => self.fields(3, reg, number),
            Rm::Memory { base, index, scale, offset } => {
                let (mode, displacement) = match offset {
                    0 if base % 8 != NO_BASE => (0, None),
                    -128..=127 => (1, Some(Size::Byte)),
                    _ => (2, Some(Size::Dword)),
                };
                if index != ESCAPE || base % 8 == ESCAPE {
                    self.fields(mode, reg, ESCAPE);
                    self.fields(scale, index, base);
                } else {
                    self.fields(mode, reg, base);
                }
                if let Some(size) = displacement {
                    self.immediate(offset.into(), size);
                }
            }
        }
        Some(())
    }

    /// The operand, if it is a register or lies at an address that has a base.
    #[inline]
    fn rm(&self, operand: &Operand) -> Option<Rm> {
        let (base, index, scale, offset) = match *operand {
            Operand::Reg(reg) => return Some(Rm::Reg(reg.number())),
            Operand::Slot(slot) => {
                let (base, offset) = self.frame.locate(slot);
                (base, ESCAPE, 0, offset)
            }
            Operand::Mem(ref address) => match self.frame.resolve(**address) {
                Address {
                    symbol: None,
                    base: Some(Place::Reg(base)),
                    index,
                    scale,
                    offset,
                    ..
                } => match index {
                    Some(Place::Reg(index)) => {
                        (base, index.number(), scale.bytes().ilog2() as u8, offset)
                    }
                    _ => (base, ESCAPE, 0, offset),
                },
                _ => return None,
            },
            Operand::Imm(_) | Operand::Var(_) => return None,
        };
        Some(Rm::Memory { base: base.number(), index, scale, offset })
    }

    /// Writes the REX prefix, unless all its bits would be zero.
    fn rex(&mut self, reg: u8, index: u8, base: u8) {
        let bits =
            (u8::from(self.is_wide) << 3) | ((reg / 8) << 2) | ((index / 8) << 1) | (base / 8);
        if bits != 0 {
            self.bytes.push(REX | bits);
        }
    }

    /// Writes a ModR/M or SIB byte, whose fields have two, three and three bits.
    fn fields(&mut self, high: u8, middle: u8, low: u8) {
        self.bytes.push((high << 6) | ((middle % 8) << 3) | (low % 8));
    }

    /// Writes the last part of an instruction, of one byte or of four.
    fn immediate(&mut self, value: i64, size: Size) -> Option<()> {
        match size {
            Size::Byte => self.bytes.push(value as u8),
            _ => self.bytes.extend_from_slice(&(value as i32).to_le_bytes()),
        }
        Some(())
    }
}
