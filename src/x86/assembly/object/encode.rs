//! Writes the bytes of an instruction whose encoding has been chosen.

use super::data::fits;
use super::operands::{Address, Form, Operand};
use super::{Base, File, FixupKind};
use crate::Reg::{Rbp, Rsp};
use crate::Size::{self, Byte, Dword};
use crate::assembly::assembler::Section;
use crate::assembly::expression::Sum;
use crate::assembly::{Problem, Reading};
use crate::machine::Action;
use crate::machine::opcodes::{ADDRESS_SIZE, ESCAPE, Encoding, Field};

const REX: u8 = 0x40;

/// The three fields of a ModRM byte, or of the byte with the scale, the index and the base.
fn packed(high: u8, middle: u8, low: u8) -> u8 {
    high << 6 | (middle & 7) << 3 | low & 7
}

impl File<'_> {
    /// `may_stretch` tells whether a short jump that does not reach can be made long.
    pub(super) fn encode(
        &mut self,
        encoding: &Encoding,
        operands: &[Operand],
        may_stretch: bool,
    ) -> Reading {
        let (mut opcode, mut reg, mut rm) = (encoding.opcode, encoding.digit.unwrap_or(0), None);
        let (mut base, mut index, mut memory, mut constant) = (0, 0, None, None);
        for (operand, &field) in operands.iter().zip(&encoding.fields) {
            match (&operand.form, field) {
                (_, Field::Implied(..) | Field::One) | (Form::Stacked(_), _) => {}
                (&Form::Register { number, .. }, Field::Register(_)) => reg = number,
                (&Form::Register { number, .. }, Field::InOpcode(_)) => {
                    (opcode, base) = (opcode + number % 8, number)
                }
                (&Form::Register { number, .. }, _) => (rm, base) = (Some(number), number),
                (Form::Memory(address) | Form::TenBytes(address), _) => {
                    base = address.base.map_or(0, |base| base.number());
                    index = address.index.map_or(0, |(index, _)| index.number());
                    memory = Some((address, operand.through));
                }
                (Form::Constant(sum), _) => constant = Some((sum, field, operand.through)),
            }
        }
        let rex = u8::from(encoding.is_wide) << 3 | (reg / 8) << 2 | (index / 8) << 1 | (base / 8);
        let has_rex = rex != 0 || operands.iter().any(Operand::needs_rex);
        if has_rex
            && operands.iter().any(|it| matches!(it.form, Form::Register { is_high: true, .. }))
        {
            return Err(Problem::wrong("ah, bh, ch and dh cannot go with these other operands"));
        }
        let start = [
            memory.is_some_and(|(address, _)| address.is_short).then_some(ADDRESS_SIZE),
            encoding.prefix,
            has_rex.then_some(REX | rex),
            encoding.has_escape.then_some(ESCAPE),
            Some(opcode),
            rm.map(|rm| packed(3, reg, rm)).or(encoding.modrm),
        ];
        start.into_iter().flatten().try_for_each(|byte| self.emit(&[byte], 1))?;
        if let Some((address, through)) = memory {
            let follows = match constant {
                Some((_, Field::Immediate { stored, .. }, _)) => stored.bytes(),
                _ => 0,
            };
            self.encode_address(reg, address, through, follows)?;
        }
        match constant {
            Some((target, Field::Distance(Byte), _)) => self.short_distance(target, may_stretch),
            Some((target, Field::Distance(_), through)) => self.distance(target, through, 0),
            Some((_, _, Some(_))) => {
                Err(Problem::wrong("`wrt ..plt` is only for a call or a jump"))
            }
            Some((Sum { number: ..-128, .. }, ..))
                if matches!(encoding.action, Action::Shift(_)) =>
            {
                Err(Problem::wrong("this count does not fit in a byte"))
            }
            Some((value, Field::Immediate { stored, used }, _)) => {
                self.extended(value, stored, used)
            }
            _ => Ok(()),
        }
    }

    /// Adds a field of the size `stored`, which the processor extends with its sign to `used`.
    fn extended(&mut self, value: &Sum, stored: Size, used: Size) -> Reading {
        let number = if stored < used && fits(value.number, used) {
            used.wrap(value.number)
        } else {
            value.number
        };
        self.value(Sum { number, ..value.clone() }, stored)?;
        if stored < used && !stored.holds(number) {
            let bits = stored.bits();
            let message = format!(
                "{number} does not fit in the {bits} signed bits that the instruction has for it"
            );
            return Err(Problem::wrong(message));
        }
        Ok(())
    }

    /// `follows` is how many bytes of the instruction come after the address.
    fn encode_address(
        &mut self,
        reg: u8,
        address: &Address,
        through: Option<FixupKind>,
        follows: u32,
    ) -> Reading {
        let Address { base, index, ref offset, is_relative, is_short } = *address;
        if is_relative {
            self.emit(&[packed(0, reg, Rbp.number())], 1)?;
            return self.distance(offset, through, follows);
        }
        // rbp with no offset would mean that there is no base, and rsp that a further byte follows.
        let (mode, size) = match base.map(|base| base.number() % 8) {
            None => (0, Some(Dword)),
            Some(base) if offset.is_number() && offset.number == 0 && base != Rbp.number() => {
                (0, None)
            }
            Some(_) if offset.is_number() && Byte.holds(offset.number) => (1, Some(Byte)),
            Some(_) => (2, Some(Dword)),
        };
        match (base, index) {
            (Some(base), None) if base.number() % 8 != Rsp.number() => {
                self.emit(&[packed(mode, reg, base.number())], 1)?
            }
            _ => {
                let (index, scale) = index.unwrap_or((Rsp, Byte));
                let sib = packed(
                    scale.bytes().ilog2() as u8,
                    index.number(),
                    base.unwrap_or(Rbp).number(),
                );
                self.emit(&[packed(mode, reg, Rsp.number()), sib], 1)?;
            }
        }
        size.map_or(Ok(()), |size| {
            self.extended(offset, size, if is_short { Dword } else { Size::Qword })
        })
    }

    /// Adds 4 bytes with the distance to `target` from the end of the instruction.
    fn distance(&mut self, target: &Sum, through: Option<FixupKind>, follows: u32) -> Reading {
        let (here, addend) = (self.here(), target.number.wrapping_sub(4 + i64::from(follows)));
        match target.section {
            _ if target.is_unknown => self.value(Sum::default(), Dword),
            Some(Section::Base(base))
                if through.is_some() && !matches!(self.bases[base], Base::Extern(..)) =>
            {
                self.value(Sum::default(), Dword)?;
                Err(Problem::doubtful("`wrt` is only for a symbol of another file"))
            }
            section if section == here.section => {
                self.value(Sum::of(addend.wrapping_sub(here.number)), Dword)
            }
            Some(Section::Base(base)) => {
                self.fixup(through.unwrap_or(FixupKind::Relative), base, addend)
            }
            _ => Err(Problem::doubtful("this needs a label, and not a number")),
        }
    }

    fn short_distance(&mut self, target: &Sum, may_stretch: bool) -> Reading {
        let here = self.here();
        let distance = target.number.wrapping_sub(here.number + 1);
        self.emit(&[distance as u8], 1)?;
        if target.section == here.section && Byte.holds(distance) {
            Ok(())
        } else if may_stretch {
            self.pass.stretched.push(self.pass.statement);
            Ok(())
        } else {
            Err(Problem::wrong("this short jump is out of range").help("write `near`"))
        }
    }
}
