//! Where each instruction takes its operands from, and where it puts its result.
//!
//! Each function is written for any [`Shape`]. It is inlined into handlers that pass it a constant
//! one, and the Rust compiler then removes all that the shape rules out.

use super::operands::{Kind, Shape};
use super::{Event, Outcome, State, Step};
use crate::Reg::{Rax, Rbp, Rcx, Rdi, Rdx, Rsi, Rsp};
use crate::Size::{self, Byte};
use crate::machine::alu::{self, Computed};
use crate::machine::integers::Integers;
use crate::machine::value::mask;
use crate::machine::x87::X87;
use crate::machine::{Action, Op, SseOp, floats, vectors};
use crate::{BinaryOp, FloatOp, PackedOp, ShiftOp, UnaryOp};

impl State {
    /// Sets the flags of a computation if they are wanted, and gives its result.
    #[inline(always)]
    fn conclude(&mut self, shape: Shape, Computed { bits, flags, kept }: Computed) -> u64 {
        if shape.sets_flags {
            self.flags.set = (self.flags.set & kept) | (flags.set & !kept);
        }
        bits
    }

    #[inline(always)]
    pub(super) fn mov(&mut self, step: &Step, shape: Shape) -> Outcome {
        let bits = self.second(step, shape)?;
        self.write(step, shape, bits)
    }

    #[inline(always)]
    pub(super) fn extend(
        &mut self,
        step: &Step,
        shape: Shape,
        signed: bool,
        from: Size,
    ) -> Outcome {
        let bits = self.second(step, Shape { size: from, ..shape })?;
        self.write(step, shape, if signed { from.wrap(bits as i64) as u64 } else { bits })
    }

    #[inline(always)]
    pub(super) fn lea(&mut self, step: &Step, shape: Shape) -> Outcome {
        self.write(step, shape, self.address(&step.pointer))
    }

    #[inline(always)]
    pub(super) fn unary(&mut self, step: &Step, shape: Shape, op: UnaryOp) -> Outcome {
        let computed = alu::unary(op, shape.size, self.first(step, shape)?);
        let bits = self.conclude(shape, computed);
        self.write(step, shape, bits)
    }

    #[inline(always)]
    fn compute(&mut self, step: &Step, shape: Shape, op: BinaryOp) -> Outcome<u64> {
        let (left, right) = (self.first(step, shape)?, self.second(step, shape)?);
        Ok(self.conclude(shape, alu::binary(op, shape.size, left, right)))
    }

    #[inline(always)]
    pub(super) fn binary(&mut self, step: &Step, shape: Shape, op: BinaryOp) -> Outcome {
        let bits = self.compute(step, shape, op)?;
        self.write(step, shape, bits)
    }

    /// `cmp` subtracts and `test` ands, only for the flags.
    #[inline(always)]
    pub(super) fn compare(&mut self, step: &Step, shape: Shape, op: BinaryOp) -> Outcome {
        self.compute(step, Shape { sets_flags: true, ..shape }, op).map(drop)
    }

    #[inline(always)]
    pub(super) fn shift(&mut self, step: &Step, shape: Shape, op: ShiftOp) -> Outcome {
        let mut bits = self.first(step, shape)?;
        let count = self.second(step, Shape { size: Byte, ..shape })? as u32;
        let count = count % shape.size.bits().max(32);
        if count > 0 {
            bits = self.conclude(shape, alu::shift(op, shape.size, bits, count));
        }
        self.write(step, shape, bits)
    }

    #[inline(always)]
    pub(super) fn multiply_by_constant(&mut self, step: &Step, shape: Shape) -> Outcome {
        let (product, _) =
            alu::multiply(shape.size, true, self.second(step, shape)?, step.constant);
        let bits = self.conclude(shape, product);
        self.write(step, shape, bits)
    }

    #[inline(always)]
    pub(super) fn multiply_wide(&mut self, step: &Step, shape: Shape, signed: bool) -> Outcome {
        let (low, high) =
            alu::multiply(shape.size, signed, self.get(Rax), self.first(step, shape)?);
        let low = self.conclude(shape, low);
        self.set_halves(shape.size, low, high);
        Ok(())
    }

    #[inline(always)]
    pub(super) fn divide(&mut self, step: &Step, shape: Shape, signed: bool) -> Outcome {
        let dividend = (self.upper_half(shape.size), self.get(Rax) & mask(shape.size));
        let result = alu::divide(shape.size, signed, dividend, self.first(step, shape)?);
        let (quotient, remainder) = result.ok_or(Event::BadDivision)?;
        self.set_halves(shape.size, quotient, remainder);
        Ok(())
    }

    #[inline(always)]
    pub(super) fn spread_sign(&mut self, _: &Step, Shape { size, .. }: Shape) -> Outcome {
        self.set_part(Rdx.into(), size, (size.wrap(self.get(Rax) as i64) >> 63) as u64);
        Ok(())
    }

    #[inline(always)]
    pub(super) fn set_if(&mut self, step: &Step, shape: Shape) -> Outcome {
        self.write(step, shape, step.condition.holds(self.flags).into())
    }

    #[inline(always)]
    pub(super) fn move_if(&mut self, step: &Step, shape: Shape) -> Outcome {
        let (old, new) = (self.first(step, shape)?, self.second(step, shape)?);
        let holds = step.condition.holds(self.flags);
        self.write(step, shape, std::hint::select_unpredictable(holds, new, old))
    }

    #[inline(always)]
    pub(super) fn push_operand(&mut self, step: &Step, shape: Shape) -> Outcome {
        self.first(step, shape).and_then(|bits| self.push(bits))
    }

    #[inline(always)]
    pub(super) fn pop_operand(&mut self, step: &Step, shape: Shape) -> Outcome {
        self.pop().and_then(|bits| self.write(step, shape, bits))
    }

    pub(super) fn leave(&mut self, _: &Step) -> Outcome {
        self.set(Rsp, self.get(Rbp));
        self.pop().map(|saved| self.set(Rbp, saved))
    }

    #[inline(always)]
    pub(super) fn go_to(&mut self, address: u64) -> Outcome {
        self.rip = address;
        Err(Event::Jump)
    }

    #[inline(always)]
    pub(super) fn jump(&mut self, step: &Step, shape: Shape) -> Outcome {
        self.first(step, shape).and_then(|target| self.go_to(target))
    }

    #[inline(always)]
    pub(super) fn jump_if(&mut self, step: &Step) -> Outcome {
        if step.condition.holds(self.flags) { self.go_to(step.target) } else { Ok(()) }
    }

    /// A comparison and the conditional jump after it, as one step.
    #[inline(always)]
    pub(super) fn compare_and_jump(&mut self, step: &Step, shape: Shape, op: BinaryOp) -> Outcome {
        self.compare(step, shape, op)?;
        self.jump_if(step)
    }

    #[inline(always)]
    pub(super) fn call(&mut self, step: &Step, shape: Shape) -> Outcome {
        let target = self.first(step, shape)?;
        self.push(step.end)?;
        self.go_to(target)
    }

    pub(super) fn ret(&mut self, _: &Step) -> Outcome {
        self.pop().and_then(|address| self.go_to(address))
    }

    #[inline(always)]
    pub(super) fn float(&mut self, step: &Step, shape: Shape, op: FloatOp) -> Outcome {
        let (left, right) = (self.first(step, shape)?, self.second(step, shape)?);
        self.write(step, shape, floats::binary(op, shape.size, left, right))
    }

    #[inline(always)]
    pub(super) fn square_root(&mut self, step: &Step, shape: Shape) -> Outcome {
        let bits = self.second(step, shape)?;
        self.write(step, shape, floats::square_root(shape.size, bits))
    }

    #[inline(always)]
    pub(super) fn convert(&mut self, step: &Step, shape: Shape, from: Size) -> Outcome {
        let bits = self.second(step, Shape { size: from, ..shape })?;
        self.write(step, shape, floats::convert(from, shape.size, bits))
    }

    #[inline(always)]
    pub(super) fn compare_floats(&mut self, step: &Step, shape: Shape) -> Outcome {
        self.flags =
            floats::compare(shape.size, self.first(step, shape)?, self.second(step, shape)?);
        Ok(())
    }

    #[inline(always)]
    pub(super) fn move_clearing(&mut self, step: &Step, shape: Shape) -> Outcome {
        self.second(step, shape).map(|bits| self.set_vector(step.first, bits.into()))
    }

    #[inline(always)]
    pub(super) fn move_vector(&mut self, step: &Step, shape: Shape, aligned: bool) -> Outcome {
        if aligned {
            self.check_aligned(step, shape)?;
        }
        let bits = self.vector(step, shape.second, step.second)?;
        if shape.first == Kind::Memory {
            return self.memory.store(self.address(&step.pointer), bits.to_le_bytes());
        }
        self.set_vector(step.first, bits);
        Ok(())
    }

    #[inline(always)]
    pub(super) fn packed(&mut self, step: &Step, shape: Shape, op: PackedOp) -> Outcome {
        self.check_aligned(step, shape)?;
        let left = self.vector(step, Kind::Register, step.first)?;
        let right = self.vector(step, shape.second, step.second)?;
        self.set_vector(step.first, vectors::apply(op, left, right));
        Ok(())
    }

    #[inline(always)]
    pub(super) fn sse(&mut self, step: &Step, shape: Shape, op: SseOp) -> Outcome {
        let right = if shape.second == Kind::Memory && shape.size != Size::Oword {
            self.second(step, shape)?.into()
        } else {
            self.check_aligned(step, shape)?;
            self.vector(step, shape.second, step.second)?
        };
        if !shape.size.is_float() {
            return self.write(step, shape, op.apply(0, right, step.constant as u8) as u64);
        }
        let left = self.vector(step, Kind::Register, step.first)?;
        self.set_vector(step.first, op.apply(left, right, step.constant as u8));
        Ok(())
    }

    fn exchange(&mut self, Op { size, first, second, .. }: &Op) -> Outcome {
        // The decoder puts memory second. It is written first, since the register may be a part of
        // its address.
        let (left, right) = (self.number(first, *size)?, self.number(second, *size)?);
        self.set_number(second, *size, left)?;
        self.set_number(first, *size, right)
    }

    /// `movs`, or else `stos`.
    fn move_elements(&mut self, size: Size, copies: bool, repeats: bool) -> Outcome {
        let width = u64::from(size.bytes());
        let bytes = if repeats { self.get(Rcx).saturating_mul(width) } else { width };
        let (dest, source, element) = (self.get(Rdi), self.get(Rsi), self.get(Rax) & mask(size));
        if !copies {
            let (place, element) = (self.memory.bytes_mut(dest, bytes)?, element.to_le_bytes());
            match &element[..width as usize] {
                [byte, rest @ ..] if rest.iter().all(|it| it == byte) => place.fill(*byte),
                element => {
                    place.chunks_mut(element.len()).for_each(|it| it.copy_from_slice(element))
                }
            }
        } else if dest.wrapping_sub(source) >= bytes {
            self.memory.copy(dest, source, bytes)?;
        } else {
            // The copy goes upwards, and so reads what it has written.
            for offset in (0..bytes).step_by(width as usize) {
                self.memory.copy(dest.wrapping_add(offset), source.wrapping_add(offset), width)?;
            }
        }
        self.set(Rdi, dest.wrapping_add(bytes));
        self.set(Rsi, if copies { source.wrapping_add(bytes) } else { source });
        self.set(Rcx, if repeats { 0 } else { self.get(Rcx) });
        Ok(())
    }

    /// Runs any instruction. This is the handler of those that are too rare to have their own.
    pub(super) fn execute(&mut self, step: &Step) -> Outcome {
        let shape = step.shape();
        match step.op.action {
            Action::Mov => self.mov(step, shape),
            Action::Extend { signed, from } => self.extend(step, shape, signed, from),
            Action::Lea => self.lea(step, shape),
            Action::Exchange => self.exchange(&step.op),
            Action::Unary(op) => self.unary(step, shape, op),
            Action::Binary(op) => self.binary(step, shape, op),
            Action::Cmp => self.compare(step, shape, BinaryOp::Sub),
            Action::Test => self.compare(step, shape, BinaryOp::And),
            Action::Shift(op) => self.shift(step, shape, op),
            Action::MulImm(_) => self.multiply_by_constant(step, shape),
            Action::MulWide { signed } => self.multiply_wide(step, shape, signed),
            Action::Divide { signed } => self.divide(step, shape, signed),
            Action::SpreadSign => self.spread_sign(step, shape),
            Action::Integer(op) => self.on_integers(&step.op, op),
            Action::X87(op) => self.x87(&step.op, op),
            Action::Float(op) => self.float(step, shape, op),
            Action::Sqrt => self.square_root(step, shape),
            Action::Convert { from } => self.convert(step, shape, from),
            Action::CompareFloats => self.compare_floats(step, shape),
            Action::MoveClearing { .. } => self.move_clearing(step, shape),
            Action::MoveVector { aligned } => self.move_vector(step, shape, aligned),
            Action::Packed(op) => self.packed(step, shape, op),
            Action::Sse(op, _) => self.sse(step, shape, op),
            Action::Elements { copies, repeats } => self.move_elements(shape.size, copies, repeats),
            Action::Set(_) => self.set_if(step, shape),
            Action::Cmov(_) => self.move_if(step, shape),
            Action::Push => self.push_operand(step, shape),
            Action::Pop => self.pop_operand(step, shape),
            Action::Jump => self.jump(step, shape),
            Action::Call(_) => self.call(step, shape),
            Action::Syscall => {
                self.rip = step.end;
                Err(Event::SystemCall)
            }
            Action::Trap => Err(Event::Trap),
            _ => {
                self.rip = step.end;
                Err(Event::Unknown)
            }
        }
    }
}
