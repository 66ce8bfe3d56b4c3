//! The instructions on integers beyond plain arithmetic: carries, and work on single bits.
//!
//! The rules are those of the Intel Software Developer's Manual, volume 2. Where that leaves a flag
//! undefined, it keeps its value here.

use super::execute::COMPUTING;
use super::value::{Value, mask};
use super::{Condition, Flags, Location, Machine, Op, Outcome, Stop, alu};
use crate::Reg::{Rax, Rcx};
use crate::{BinaryOp, Cond, Size};

/// An operation on the first operand, and on the second if there is one.
#[derive(Clone, Copy, Debug, PartialEq)]
pub enum IntegerOp {
    /// `adc`, or else `sbb`: the carry flag takes part.
    WithCarry {
        adds: bool,
    },
    /// `bt` copies a bit to the carry flag. `bts`, `btr` and `btc` then set, clear or flip the bit.
    TestBit(Option<BinaryOp>),
    RotateRight,
    /// `shld`, or else `shrd`: the second operand's bits come in. With no count, that is in `cl`.
    DoubleShift {
        left: bool,
        count: Option<u8>,
    },
    SwapBytes,
    /// `xadd` and `cmpxchg`, as [`LockedOp`](crate::LockedOp) describes them.
    ExchangeAdd,
    CompareExchange,
    /// `bsf` and `bsr`: the position of a bit that is set.
    LowestBit,
    HighestBit,
    /// `tzcnt`, `lzcnt` and `popcnt`.
    TrailingZeros,
    LeadingZeros,
    CountOnes,
}

impl Integers for Machine<'_, '_> {
    type Stop = Box<Stop>;

    fn number(&mut self, location: &Location, size: Size) -> Outcome<u64> {
        self.need(location, size, COMPUTING)
    }

    fn set_number(&mut self, location: &Location, size: Size, bits: u64) -> Outcome {
        self.write(location, size, Value::known(bits))
    }

    fn shift_count(&mut self, location: &Location, size: Size) -> Outcome<u32> {
        self.count(location, size)
    }

    fn carry(&self) -> Outcome<bool> {
        self.holds(Condition::from(Cond::Below))
    }

    fn flags_mut(&mut self) -> &mut Flags {
        &mut self.flags
    }
}

/// These instructions, for any machine that has operands and flags.
pub(super) trait Integers {
    /// Why such a machine stops.
    type Stop;

    fn number(&mut self, location: &Location, size: Size) -> Result<u64, Self::Stop>;
    fn set_number(&mut self, to: &Location, size: Size, bits: u64) -> Result<(), Self::Stop>;
    fn shift_count(&mut self, location: &Location, size: Size) -> Result<u32, Self::Stop>;
    fn carry(&self) -> Result<bool, Self::Stop>;
    fn flags_mut(&mut self) -> &mut Flags;

    #[inline(never)]
    fn on_integers(&mut self, op: &Op, integer: IntegerOp) -> Result<(), Self::Stop> {
        let Op { size, first, second, .. } = op;
        let result = match integer {
            IntegerOp::WithCarry { adds } => Some(self.with_carry(op, adds)?),
            IntegerOp::TestBit(change) => self.test_bit(op, change)?,
            IntegerOp::RotateRight => {
                let (bits, count) = (self.number(first, *size)?, self.shift_count(second, *size)?);
                let turn = count % size.bits();
                let turned = (bits >> turn | bits.unbounded_shl(size.bits() - turn)) & mask(*size);
                if count > 0 {
                    let top = turned >> (size.bits() - 2);
                    self.set_flag(Flags::CARRY, top >= 2);
                    self.set_flag(Flags::OVERFLOW, matches!(top, 1 | 2));
                }
                Some(turned)
            }
            IntegerOp::DoubleShift { left, count } => Some(self.double_shift(op, left, count)?),
            IntegerOp::SwapBytes => {
                Some(self.number(first, *size)?.swap_bytes() >> (64 - size.bits()))
            }
            IntegerOp::ExchangeAdd | IntegerOp::CompareExchange => {
                return self.read_modify_write(op, integer == IntegerOp::ExchangeAdd);
            }
            _ => self.count_bits(op, integer)?,
        };
        result.map_or(Ok(()), |bits| self.set_number(first, *size, bits))
    }

    fn with_carry(
        &mut self,
        Op { size, first, second, .. }: &Op,
        adds: bool,
    ) -> Result<u64, Self::Stop> {
        let carry = self.carry()?.into();
        // `sbb x, x` gives 0 or -1 whatever `x` held.
        let (left, right) = if first == second && !adds {
            (0, 0)
        } else {
            (self.number(first, *size)?, self.number(second, *size)?)
        };
        let binary = if adds { BinaryOp::Add } else { BinaryOp::Sub };
        let partial = alu::binary(binary, *size, left, right);
        let whole = alu::binary(binary, *size, partial.bits, carry);
        // At most one of the two steps carries. If both overflow, the second undoes the first.
        *self.flags_mut() = whole.flags;
        self.flags_mut().set ^= partial.flags.set & (Flags::CARRY | Flags::OVERFLOW);
        Ok(whole.bits)
    }

    /// Memory is written before a register, which may be a part of its address.
    fn read_modify_write(&mut self, op: &Op, adds: bool) -> Result<(), Self::Stop> {
        let (size, rax) = (op.size, Rax.into());
        let (old, given) = (self.number(&op.first, size)?, self.number(&op.second, size)?);
        if adds {
            let sum = alu::binary(BinaryOp::Add, size, old, given);
            *self.flags_mut() = sum.flags;
            self.set_number(&op.first, size, sum.bits)?;
            return self.set_number(&op.second, size, old);
        }
        let difference = alu::binary(BinaryOp::Sub, size, self.number(&rax, size)?, old);
        *self.flags_mut() = difference.flags;
        match difference.bits {
            0 => self.set_number(&op.first, size, given),
            _ => self.set_number(&rax, size, old),
        }
    }

    fn test_bit(&mut self, op: &Op, change: Option<BinaryOp>) -> Result<Option<u64>, Self::Stop> {
        let bits = self.number(&op.first, op.size)?;
        let bit = 1 << (self.shift_count(&op.second, op.size)? % op.size.bits());
        self.set_flag(Flags::CARRY, bits & bit != 0);
        Ok(change.map(|change| {
            let operand = if change == BinaryOp::And { !bit } else { bit };
            alu::binary(change, op.size, bits, operand & mask(op.size)).bits
        }))
    }

    fn double_shift(&mut self, op: &Op, left: bool, count: Option<u8>) -> Result<u64, Self::Stop> {
        let (size, width) = (op.size, op.size.bits());
        let own = self.number(&op.first, size)?;
        let other = self.number(&op.second, size)?;
        let count = count.map_or(Rcx.into(), |count| Location::Constant(count.into()));
        let count = self.shift_count(&count, size)?.min(width);
        if count == 0 {
            return Ok(own);
        }
        let (bits, last_out) = if left {
            (own << count | other >> (width - count), own >> (width - count))
        } else {
            (own >> count | other << (width - count), own >> (count - 1))
        };
        *self.flags_mut() = alu::binary(BinaryOp::Or, size, bits & mask(size), 0).flags;
        self.set_flag(Flags::CARRY, last_out & 1 == 1);
        self.set_flag(Flags::OVERFLOW, (bits ^ own) >> (width - 1) & 1 == 1);
        Ok(bits & mask(size))
    }

    /// `bsf` and `bsr` find no bit in zero, and then write nothing.
    fn count_bits(&mut self, op: &Op, integer: IntegerOp) -> Result<Option<u64>, Self::Stop> {
        let (bits, width) = (self.number(&op.second, op.size)?, op.size.bits());
        *self.flags_mut() = Flags::default();
        self.set_flag(Flags::ZERO, bits == 0);
        let zeros = match integer {
            IntegerOp::LowestBit => return Ok((bits != 0).then(|| bits.trailing_zeros().into())),
            IntegerOp::HighestBit => return Ok(bits.checked_ilog2().map(u64::from)),
            IntegerOp::TrailingZeros => bits.trailing_zeros().min(width),
            IntegerOp::LeadingZeros => bits.leading_zeros() - (64 - width),
            _ => return Ok(Some(bits.count_ones().into())),
        };
        self.set_flag(Flags::CARRY, bits == 0);
        self.set_flag(Flags::ZERO, zeros == 0);
        Ok(Some(zeros.into()))
    }

    fn set_flag(&mut self, flag: u8, is_set: bool) {
        let flags = self.flags_mut();
        flags.set = (flags.set & !flag) | if is_set { flag } else { 0 };
        flags.undefined &= !flag;
    }
}
