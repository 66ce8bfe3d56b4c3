//! Moves runs of bytes: for the `rep` instructions, for aggregates, and out of a `va_list`.

use super::value::Value;
use super::{Location, Machine, NextArgument, Outcome, Pointer, Register};
use crate::Reg::{Rax, Rcx, Rdi, Rsi};
use crate::Size::{self, Dword, Qword};
use crate::{Piece, Reg, Route, parts, va_list};

/// The memory at an address that is already worked out.
fn at(address: u64) -> Location {
    Location::Memory(Pointer::at(Register::ZERO, address as i64))
}

fn further(location: &Location, bytes: u32) -> Location {
    match *location {
        Location::Memory(pointer) => {
            Location::Memory(Pointer { offset: pointer.offset + i64::from(bytes), ..pointer })
        }
        other => other,
    }
}

impl Machine<'_, '_> {
    /// Moves bytes between memory and memory, or up to 8 between memory and a register.
    pub(super) fn move_bytes(&mut self, dest: &Location, src: &Location, bytes: u32) -> Outcome {
        let is_memory = |location: &Location| matches!(location, Location::Memory(_));
        let mut held = if is_memory(src) { Value::known(0) } else { self.read(src, Qword)? };
        for (offset, size) in parts(bytes) {
            let part = if is_memory(src) {
                self.read(&further(src, offset), size)?
            } else {
                held.part(offset.into(), size)
            };
            if is_memory(dest) {
                self.write(&further(dest, offset), size, part)?
            } else {
                held.set_part(offset.into(), size, part)
            }
        }
        if is_memory(dest) { Ok(()) } else { self.write(dest, Qword, held) }
    }

    /// `rep movs`, or else `rep stos`.
    pub(super) fn repeat(&mut self, copies: bool, size: Size) -> Outcome {
        let count = self.need(&Rcx.into(), Qword, "as a count")?;
        self.move_elements(copies, size, count)?;
        self.write(&Rcx.into(), Qword, Value::known(0))
    }

    /// Writes `count` elements where `rdi` points: copies of those at `rsi`, or else of `rax`.
    pub(super) fn move_elements(&mut self, copies: bool, size: Size, count: u64) -> Outcome {
        let bytes = count.saturating_mul(size.bytes().into());
        let dest = self.advance(Rdi, bytes)?;
        let src = if copies { Some(self.advance(Rsi, bytes)?) } else { None };
        for offset in (0..bytes).step_by(size.bytes() as usize) {
            let from = src.map_or(Rax.into(), |src| at(src.wrapping_add(offset)));
            let element = self.read(&from, size)?;
            self.write(&at(dest.wrapping_add(offset)), size, element)?;
            if (offset + u64::from(size.bytes())).is_multiple_of(8) {
                self.host.step()?;
            }
        }
        Ok(())
    }

    /// Advances the address in a register, and returns its old value.
    fn advance(&mut self, reg: Reg, bytes: u64) -> Outcome<u64> {
        let address = self.need(&reg.into(), Qword, "as an address")?;
        self.set_register(reg.into(), Qword, Value::known(address.wrapping_add(bytes)));
        Ok(address)
    }

    /// Takes an argument from the `va_list` whose address is in `list`.
    pub(super) fn next_argument(
        &mut self,
        dest: &Location,
        list: &Location,
        &NextArgument { route, bytes, align, is_copy }: &NextArgument,
    ) -> Outcome {
        const PURPOSE: &str = "to find an argument";
        let list = at(self.need(list, Qword, "as an address")?);
        if self.program.convention.has_shadow_space() {
            let next = self.need(&list, Qword, PURPOSE)?;
            self.write(&list, Qword, Value::known(next.wrapping_add(8)))?;
            let start = if is_copy { self.need(&at(next), Qword, PURPOSE)? } else { next };
            return self.move_bytes(dest, &at(start), bytes);
        }
        let mut has_room = matches!(route, Route::Registers(_));
        let mut offsets = [0; 2];
        for (position, piece) in route.pieces().enumerate() {
            let (class, row) = (piece.reg.class(), va_list::row(piece.reg.class()));
            let earlier = route.pieces().take(position).filter(|it| it.reg.class() == class);
            offsets[position] = self.need(&further(&list, row.field), Dword, PURPOSE)?
                + u64::from(row.step) * earlier.count() as u64;
            has_room &= offsets[position] < row.end.into();
        }
        if !has_room {
            let field = further(&list, va_list::OVERFLOW_ARG_AREA);
            let excess = u64::from(align) - 1;
            let start = self.need(&field, Qword, PURPOSE)?.wrapping_add(excess) & !excess;
            let end = start.wrapping_add(bytes.next_multiple_of(8).into());
            self.write(&field, Qword, Value::known(end))?;
            return self.move_bytes(dest, &at(start), bytes);
        }
        let saved = self.need(&further(&list, va_list::REG_SAVE_AREA), Qword, PURPOSE)?;
        for (Piece { reg, offset, bytes }, from) in route.pieces().zip(offsets) {
            let row = va_list::row(reg.class());
            self.write(
                &further(&list, row.field),
                Dword,
                Value::known(from + u64::from(row.step)),
            )?;
            self.move_bytes(&further(dest, offset), &at(saved.wrapping_add(from)), bytes)?;
        }
        Ok(())
    }
}
