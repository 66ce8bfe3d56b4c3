//! The instructions on integers that gcc and clang use, and sic does not.
//!
//! The rules are those of the Intel Software Developer's Manual, volume 2. Where that leaves a flag
//! undefined, it keeps its value here.

use super::execute::COMPUTING;
use super::value::{Value, mask};
use super::{Condition, Flags, Location, Machine, Op, Outcome, alu};
use crate::Reg::Rcx;
use crate::{BinaryOp, Cond};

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
    /// `bsf` and `bsr`: the position of a bit that is set.
    LowestBit,
    HighestBit,
    /// `tzcnt`, `lzcnt` and `popcnt`.
    TrailingZeros,
    LeadingZeros,
    CountOnes,
}

impl Machine<'_, '_> {
    #[inline(never)]
    pub(super) fn on_integers(&mut self, op: &Op, integer: IntegerOp) -> Outcome {
        let Op { size, first, second, .. } = op;
        let result = match integer {
            IntegerOp::WithCarry { adds } => Some(self.with_carry(op, adds)?),
            IntegerOp::TestBit(change) => self.test_bit(op, change)?,
            IntegerOp::RotateRight => {
                let (bits, count) =
                    (self.need(first, *size, COMPUTING)?, self.count(second, *size)?);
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
                Some(self.need(first, *size, COMPUTING)?.swap_bytes() >> (64 - size.bits()))
            }
            _ => self.count_bits(op, integer)?,
        };
        result.map_or(Ok(()), |bits| self.write(first, *size, Value::known(bits)))
    }

    fn with_carry(&mut self, Op { size, first, second, .. }: &Op, adds: bool) -> Outcome<u64> {
        let carry = self.holds(Condition::from(Cond::Below))?.into();
        // `sbb x, x` gives 0 or -1 whatever `x` held.
        let (left, right) = if first == second && !adds {
            (0, 0)
        } else {
            (self.need(first, *size, COMPUTING)?, self.need(second, *size, COMPUTING)?)
        };
        let binary = if adds { BinaryOp::Add } else { BinaryOp::Sub };
        let partial = alu::binary(binary, *size, left, right);
        let whole = alu::binary(binary, *size, partial.bits, carry);
        // At most one of the two steps carries. If both overflow, the second undoes the first.
        self.flags = whole.flags;
        self.flags.set ^= partial.flags.set & (Flags::CARRY | Flags::OVERFLOW);
        Ok(whole.bits)
    }

    fn test_bit(&mut self, op: &Op, change: Option<BinaryOp>) -> Outcome<Option<u64>> {
        let bits = self.need(&op.first, op.size, COMPUTING)?;
        let bit = 1 << (self.count(&op.second, op.size)? % op.size.bits());
        self.set_flag(Flags::CARRY, bits & bit != 0);
        Ok(change.map(|change| {
            let operand = if change == BinaryOp::And { !bit } else { bit };
            alu::binary(change, op.size, bits, operand & mask(op.size)).bits
        }))
    }

    fn double_shift(&mut self, op: &Op, left: bool, count: Option<u8>) -> Outcome<u64> {
        let (size, width) = (op.size, op.size.bits());
        let own = self.need(&op.first, size, COMPUTING)?;
        let other = self.need(&op.second, size, COMPUTING)?;
        let count = count.map_or(Rcx.into(), |count| Location::Constant(count.into()));
        let count = self.count(&count, size)?.min(width);
        if count == 0 {
            return Ok(own);
        }
        let (bits, last_out) = if left {
            (own << count | other >> (width - count), own >> (width - count))
        } else {
            (own >> count | other << (width - count), own >> (count - 1))
        };
        self.flags = alu::binary(BinaryOp::Or, size, bits & mask(size), 0).flags;
        self.set_flag(Flags::CARRY, last_out & 1 == 1);
        self.set_flag(Flags::OVERFLOW, (bits ^ own) >> (width - 1) & 1 == 1);
        Ok(bits & mask(size))
    }

    /// `bsf` and `bsr` find no bit in zero, and then write nothing.
    fn count_bits(&mut self, op: &Op, integer: IntegerOp) -> Outcome<Option<u64>> {
        let (bits, width) = (self.need(&op.second, op.size, COMPUTING)?, op.size.bits());
        self.flags = Flags::default();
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
        self.flags.set = (self.flags.set & !flag) | if is_set { flag } else { 0 };
        self.flags.undefined &= !flag;
    }
}
