//! Takes a vector of narrow elements apart into several with lanes of 32 bits, and back again.
//!
//! A lane of 32 bits covers two or four elements. The first part takes the first of those from
//! every lane, and so on. Nothing leaves its lane, so shifts and masks are enough.
//!
//! The values of an interleaved loop have several parts too, but those are whole vectors.

use super::writer::Writer;
use crate::lang::tac::LaneOp::{And, Or, Sar, Shl, Shr};
use crate::lang::tac::Operand::Const;
use crate::lang::tac::{Expr, LaneOp, MemoryType, Operand, Ty};

impl Writer<'_> {
    /// How many vectors a value of the old loop becomes.
    pub fn parts(&self) -> usize {
        self.old.interleave * self.lane_bytes / self.old.element_bytes
    }

    /// Which elements the current part holds, counted from the lowest address.
    pub fn elements(&self) -> impl Iterator<Item = i64> + use<> {
        let (part, parts) = (self.part as i64, self.parts() as i64);
        let lanes = self.old.width() / parts;
        let (first, step) = if self.old.interleave > 1 { (part * lanes, 1) } else { (part, parts) };
        (0..lanes).map(move |lane| first + lane * step)
    }

    /// How many bits of a lane lie below the current part's element, and how many above.
    fn margins(&self) -> [usize; 2] {
        [self.part, self.parts() - 1 - self.part].map(|others| 8 * others * self.old.element_bytes)
    }

    /// Shifts lanes of 32 bits.
    pub fn shifted(&mut self, op: LaneOp, left: Operand, bits: usize) -> Operand {
        let shift = Expr::Packed { op: op.on(MemoryType::I32), left, right: Const(bits as i64) };
        if bits == 0 { left } else { self.value(Ty::V128, shift) }
    }

    /// Clears all but the lowest element of each lane, unless no others lie above the current part.
    fn masked(&mut self, vector: Operand) -> Operand {
        if self.margins()[1] == 0 {
            return vector;
        }
        let mask = self.splat(Const((1 << (8 * self.old.element_bytes)) - 1), Ty::I32);
        self.on_halves(And, vector, mask)
    }

    /// The current part of what was loaded, extended as a load of `cell` is.
    pub fn take_part(&mut self, whole: Operand, cell: MemoryType) -> Operand {
        let [below, above] = self.margins();
        if matches!(cell, MemoryType::I8 | MemoryType::I16) {
            let at_top = self.shifted(Shl, whole, above);
            return self.shifted(Sar, at_top, below + above);
        }
        let at_bottom = self.shifted(Shr, whole, below);
        self.masked(at_bottom)
    }

    /// What is to be stored: the `earlier` parts, with the current one in its place.
    pub fn put_part(&mut self, earlier: Operand, part: Operand) -> Operand {
        let element = self.masked(part);
        let placed = self.shifted(Shl, element, self.margins()[0]);
        self.on_halves(Or, placed, earlier)
    }
}
