//! Values that know which of their bits are undefined, and why.
//!
//! As in Memcheck (Seward and Nethercote, 2005), copying an undefined value is harmless, so code may
//! save any register and restore it. The fault comes when something depends on the value.

use super::Pc;
use crate::{Reg, Size};

/// In an [`Origin`], no instruction.
pub(super) const NOWHERE: Pc = Pc::MAX;

/// What a register or a word of the stack holds.
#[derive(Clone, Copy)]
pub(super) struct Value {
    pub bits: u64,
    /// A 1 for each bit that could be anything.
    pub undefined: u64,
    /// Where the undefined bits come from, if there are any.
    pub origin: Origin,
}

#[derive(Clone, Copy)]
pub(super) struct Origin {
    pub why: Why,
    /// The instruction that left the bits undefined.
    pub at: Pc,
    /// The first instruction that read them.
    pub reader: Pc,
}

#[derive(Clone, Copy, PartialEq)]
pub(super) enum Why {
    /// Nothing has written this slot or virtual register.
    Unwritten,
    /// The call that started this function passed nothing in this register.
    NotPassed(Reg),
    /// This callee-saved register still holds the caller's value.
    Inherited(Reg),
    /// A call destroyed this register.
    Clobbered(Reg),
    /// A call destroyed its own arguments on the stack.
    ArgumentsClobbered,
    /// An instruction wrote, or a call passed, only this much.
    Narrow(Size),
    /// An instruction left flags undefined.
    Flags,
    /// Not a cause: it marks a word of the stack that nothing may write to.
    ReturnAddress,
}

/// A 1 for each bit of the low `size` bytes.
#[inline(always)]
pub(super) fn mask(size: Size) -> u64 {
    u64::MAX >> (64 - size.bits())
}

impl Origin {
    pub const UNWRITTEN: Origin = Origin::new(Why::Unwritten, NOWHERE);

    pub const fn new(why: Why, at: Pc) -> Origin {
        Origin { why, at, reader: NOWHERE }
    }
}

impl Value {
    pub const UNWRITTEN: Value = Value { undefined: u64::MAX, ..Value::known(0) };

    pub const fn known(bits: u64) -> Value {
        Value { bits, undefined: 0, origin: Origin::UNWRITTEN }
    }

    /// The `size` bytes that start `offset` bytes up.
    #[inline(always)]
    pub fn part(self, offset: u64, size: Size) -> Value {
        let cut = |word: u64| (word >> (8 * offset)) & mask(size);
        Value { bits: cut(self.bits), undefined: cut(self.undefined), ..self }
    }

    /// Replaces the `size` bytes that start `offset` bytes up.
    #[inline(always)]
    pub fn set_part(&mut self, offset: u64, size: Size, part: Value) {
        let hole = mask(size) << (8 * offset);
        let fill = |old: u64, new: u64| (old & !hole) | ((new << (8 * offset)) & hole);
        self.bits = fill(self.bits, part.bits);
        self.undefined = fill(self.undefined, part.undefined);
        if part.undefined != 0 {
            self.origin = part.origin;
        }
    }

    /// Makes every bit undefined.
    #[inline(always)]
    pub fn clobber(&mut self, why: Why, at: Pc) {
        self.undefined = u64::MAX;
        self.origin = Origin::new(why, at);
    }

    /// The value with all but its low `size` bytes undefined.
    #[inline(always)]
    pub fn narrowed(self, size: Size, at: Pc) -> Value {
        let is_whole = self.undefined & mask(size) == 0;
        let origin = if is_whole { Origin::new(Why::Narrow(size), at) } else { self.origin };
        Value { bits: self.bits, undefined: self.undefined | !mask(size), origin }
    }

    /// The value with arbitrary values in its undefined bits, which then count as defined.
    ///
    /// C copies padding, and computes on the neighbours of a bit-field. Whether a program depends
    /// on such bits is for the interpreter of `tac` to say.
    pub fn settled(self, size: Size) -> Value {
        const ARBITRARY_BITS: u64 = 0xa5a5_a5a5_a5a5_a5a5;
        if matches!(self.origin.why, Why::Inherited(_)) && self.undefined == u64::MAX {
            return self;
        }
        Value::known((self.bits & !self.undefined) | (ARBITRARY_BITS & self.undefined))
            .part(0, size)
    }

    /// The low `size` bytes as a signed number, if they are defined.
    pub fn signed(self, size: Size) -> Option<i64> {
        (self.undefined & mask(size) == 0).then(|| size.wrap(self.bits as i64))
    }
}
