//! Makes the [instructions that only compilers write](super::compiled) from their operands.

use super::super::assembler::Assembler;
use super::super::expression::Sum;
use super::super::forms::{Argument, Form, limit, require};
use super::super::mnemonic::Mnemonic;
use super::super::{Problem, Reading};
use crate::Size::{self, Byte, Double, Dword, Oword, Qword, Word};
use crate::machine::{Action, IntegerOp, Location, Op, SseOp};
use crate::{LaneOp, Reg};

/// The value of an operand that is a constant of one byte.
fn byte(argument: &Argument) -> Option<u8> {
    match argument.form {
        Form::Constant(Sum { number: number @ -128..=255, section: None, .. }) => {
            Some(number as u8)
        }
        _ => None,
    }
}

impl Assembler<'_> {
    /// `arguments` are in Intel's order.
    pub(super) fn integer_form(
        &self,
        mut op: IntegerOp,
        size: Option<Size>,
        arguments: &[Argument],
    ) -> Reading<Op> {
        let is_cl = |it: &Argument| matches!(it.form, Form::Register(Reg::Rcx));
        let (dest, source) = match (&mut op, arguments) {
            (IntegerOp::SwapBytes, [dest]) => (dest, dest),
            (IntegerOp::RotateRight, [dest, count]) if is_cl(count) || byte(count).is_some() => {
                let (size, count) = (self.common_size(size, &[dest])?, self.location(count, Byte)?);
                return Ok(Op::new(Action::Integer(op), size, self.destination(dest)?, count));
            }
            (IntegerOp::DoubleShift { count, .. }, [dest, source, last]) => {
                *count = byte(last);
                require(count.is_some() || is_cl(last), "a count is a constant, or is in cl")?;
                (dest, source)
            }
            (IntegerOp::SwapBytes | IntegerOp::RotateRight, _) | (_, [] | [_] | [_, _, _, ..]) => {
                return Err(Problem::wrong("this instruction cannot have these operands"));
            }
            (_, [dest, source]) => (dest, source),
        };
        let reaches_far =
            matches!(op, IntegerOp::TestBit(_)) && dest.is_memory() && source.is_register();
        limit(!reaches_far, "the machine tests a bit in memory only at a constant position")?;
        let size = self.common_size(size, &[dest, source])?;
        Ok(Op::new(
            Action::Integer(op),
            size,
            self.destination(dest)?,
            self.location(source, size)?,
        ))
    }

    /// The same, for an instruction that names a vector register.
    pub(super) fn sse_form(&self, mnemonic: Mnemonic, arguments: &mut [Argument]) -> Reading<Op> {
        match (mnemonic.action, &mut *arguments) {
            (Action::Sse(op, constant), _) => {
                return self.lane_form(op, constant, mnemonic.size.unwrap_or(Oword), arguments);
            }
            (Action::Packed(packed), [dest, count])
                if matches!(packed.op, LaneOp::Shl | LaneOp::Shr | LaneOp::Sar)
                    && dest.is_vector() =>
            {
                if let Some(count) = byte(count) {
                    let count = Location::Constant(count.into());
                    return Ok(Op::new(mnemonic.action, Double, self.destination(dest)?, count));
                }
            }
            (Action::Convert { from: Dword }, [_, source]) if source.is_memory() => {
                source.size = mnemonic.from.or(Some(Dword));
            }
            (Action::Mov, [dest, source]) if matches!(mnemonic.size, Some(Dword | Qword)) => {
                if dest.is_vector() && source.is_vector() {
                    let (dest, source) = (self.destination(dest)?, self.destination(source)?);
                    return Ok(Op::new(
                        Action::MoveClearing { from: Double },
                        Double,
                        dest,
                        source,
                    ));
                }
                // Older compilers write `movd` for 8 bytes too.
                if dest.size == Some(Qword) || source.size == Some(Qword) {
                    return self.vector_form(Mnemonic { size: Some(Qword), ..mnemonic }, arguments);
                }
            }
            _ => {}
        }
        self.vector_form(mnemonic, arguments)
    }

    fn lane_form(
        &self,
        op: SseOp,
        constant: u8,
        size: Size,
        arguments: &[Argument],
    ) -> Reading<Op> {
        let stated = arguments.last().and_then(byte);
        let needs_constant = matches!(
            op,
            SseOp::Shuffle { .. } | SseOp::ShuffleBoth(_) | SseOp::ExtractWord | SseOp::InsertWord
        );
        let may_have_constant = needs_constant || matches!(op, SseOp::Compare { .. });
        let (dest, source) = match (op, arguments, stated) {
            (SseOp::ShiftBytes { .. }, [dest, _], Some(_)) => (dest, dest),
            (_, [dest, source, _], Some(_)) if may_have_constant => (dest, source),
            (_, [dest, source], None) if !needs_constant => (dest, source),
            _ => return Err(Problem::wrong("this instruction cannot have these operands")),
        };
        let op = match op {
            SseOp::MoveHalf { to_high, .. } if dest.is_memory() => {
                SseOp::MoveHalf { from_high: to_high, to_high: false }
            }
            SseOp::ExtractWord | SseOp::Signs(_) => {
                require(dest.is_register() && !dest.is_vector(), "this writes a general register")?;
                op
            }
            _ => require(dest.is_vector(), "this writes a vector register").map(|()| op)?,
        };
        let is_read = source.is_vector() || source.is_memory() || op == SseOp::InsertWord;
        require(is_read, "this reads a vector register or memory")?;
        let action = Action::Sse(op, stated.unwrap_or(constant));
        Ok(Op::new(action, size, self.destination(dest)?, self.location(source, Word)?))
    }
}
