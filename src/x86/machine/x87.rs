//! Runs the instructions of the x87, on either kind of machine. Where the processor would quietly
//! give a NaN because its stack is full or empty, they stop.

use super::integers::Integers;
use super::value::mask;
use super::{Location, Machine, Op, Pointer, floats};
use crate::Size::{Qword, Word};
use crate::X87Op;
use sic_tac::runtime::Extended;
use sic_tac::{ExtendedOp, Ty};

const REGISTERS: usize = 8;

/// Where the sign and the exponent of an 80-bit float lie.
fn top(float: &Location) -> Location {
    let Location::Memory(start) = *float else { unreachable!("an 80-bit float is in memory") };
    Location::Memory(Pointer { offset: start.offset + 8, ..start })
}

impl X87 for Machine<'_, '_> {
    fn x87_stack(&mut self) -> &mut Vec<Extended> {
        &mut self.x87_stack
    }

    fn x87_fault(&self, message: &str) -> Self::Stop {
        self.fault(message)
    }
}

/// A machine that has an x87.
pub(super) trait X87: Integers {
    /// The registers that are in use, with `st0` last.
    fn x87_stack(&mut self) -> &mut Vec<Extended>;
    fn x87_fault(&self, message: &str) -> Self::Stop;

    #[inline(never)]
    fn x87(&mut self, Op { first: memory, .. }: &Op, op: X87Op) -> Result<(), Self::Stop> {
        let result = match op {
            X87Op::Load => Extended {
                significand: self.number(memory, Qword)?,
                top: self.number(&top(memory), Word)? as u16,
            },
            X87Op::LoadDouble => Extended::from_scalar(Ty::F64, self.number(memory, Qword)? as i64),
            X87Op::LoadQword => Extended::from_scalar(Ty::I64, self.number(memory, Qword)? as i64),
            X87Op::Store => {
                let number = self.pop_x87()?;
                self.set_number(memory, Qword, number.significand)?;
                return self.set_number(&top(memory), Word, number.top.into());
            }
            X87Op::StoreSingle => return self.store_x87(memory, Ty::F32),
            X87Op::StoreDouble => return self.store_x87(memory, Ty::F64),
            X87Op::StoreDword => return self.store_x87(memory, Ty::I32),
            X87Op::StoreQword => return self.store_x87(memory, Ty::I64),
            X87Op::Add => self.combine_x87(ExtendedOp::Add)?,
            X87Op::Sub => self.combine_x87(ExtendedOp::Sub)?,
            X87Op::Mul => self.combine_x87(ExtendedOp::Mul)?,
            X87Op::Div => self.combine_x87(ExtendedOp::Div)?,
            X87Op::Negate => self.pop_x87()?.negated(),
            X87Op::Abs => self.pop_x87()?.abs(),
            X87Op::Compare => {
                let (first, next) = (self.pop_x87()?, self.pop_x87()?);
                *self.flags_mut() = floats::flags_of(first.order(next));
                next
            }
            X87Op::Pop => return self.pop_x87().map(drop),
        };
        if self.x87_stack().len() == REGISTERS {
            return Err(self.x87_fault("the stack of the x87 is full: a float was never popped"));
        }
        self.x87_stack().push(result);
        Ok(())
    }

    fn pop_x87(&mut self) -> Result<Extended, Self::Stop> {
        self.x87_stack().pop().ok_or_else(|| self.x87_fault("the stack of the x87 is empty"))
    }

    fn combine_x87(&mut self, op: ExtendedOp) -> Result<Extended, Self::Stop> {
        let right = self.pop_x87()?;
        Ok(self.pop_x87()?.combined(op, right))
    }

    /// What does not fit an integer becomes the least one.
    fn store_x87(&mut self, memory: &Location, ty: Ty) -> Result<(), Self::Stop> {
        let (size, value) = (ty.into(), self.pop_x87()?.to_scalar(ty).unwrap_or(ty.min()));
        self.set_number(memory, size, value as u64 & mask(size))
    }
}
