//! What each instruction does.

use super::alu::{self, Computed};
use super::integers::Integers;
use super::value::{Origin, Value, Why, mask};
use super::x87::X87;
use super::{Action, Condition, Flags, Location, Machine, Op, Outcome, Pc, Rules, floats};
use crate::Reg::{Rax, Rbp, Rdx, Rsp};
use crate::Size::{Byte, Qword};
use crate::{BinaryOp, FloatOp, ShiftOp, Size, UnaryOp};

pub(super) const COMPUTING: &str = "in a computation";

/// Where a product or a dividend has its upper half, whose lower one is in `rax`.
fn upper_half(size: Size) -> Location {
    if size == Byte { Location::HighByte(Rax.into()) } else { Rdx.into() }
}

impl Machine<'_, '_> {
    #[inline(always)]
    pub(super) fn execute(&mut self, op: &Op) -> Outcome {
        let (size, first, second) = (op.size, &op.first, &op.second);
        let result = match op.action {
            Action::Mov => self.read(second, size)?,
            Action::Extend { signed, from } => {
                let value = self.read(second, from)?;
                let extend = |bits: u64| if signed { from.wrap(bits as i64) as u64 } else { bits };
                let (bits, undefined) = (extend(value.bits), extend(value.undefined));
                Value { bits, undefined, ..value }.part(0, size)
            }
            Action::Lea => self.lea(second, size)?,
            Action::Exchange => return self.exchange(op),
            Action::Unary(unary) => self.unary(unary, op)?,
            Action::Binary(binary) => self.binary(binary, op)?,
            Action::Cmp => return self.binary(BinaryOp::Sub, op).map(drop),
            Action::Test => return self.binary(BinaryOp::And, op).map(drop),
            Action::Shift(shift) => self.shift(shift, op)?,
            Action::MulImm(factor) => {
                let value = self.read(second, size)?;
                let product = alu::multiply(size, true, value.bits, factor as u64).0;
                self.conclude(product, alu::carried(value.undefined) & mask(size), value.origin)?
            }
            Action::MulWide { signed } => return self.multiply(signed, op),
            Action::Divide { signed } => return self.divide(signed, op),
            Action::SpreadSign => {
                let sign = size.wrap(self.need(&Rax.into(), size, COMPUTING)? as i64) >> 63;
                return self.write(&Rdx.into(), size, Value::known(sign as u64 & mask(size)));
            }
            Action::Float(float) => self.float(float, op)?,
            Action::Sqrt => {
                Value::known(floats::square_root(size, self.need(second, size, COMPUTING)?))
            }
            Action::Convert { from } => {
                Value::known(floats::convert(from, size, self.need(second, from, COMPUTING)?))
            }
            Action::CompareFloats => {
                let left = self.need(first, size, COMPUTING)?;
                self.flags = floats::compare(size, left, self.need(second, size, COMPUTING)?);
                return Ok(());
            }
            Action::Packed(packed) => return self.packed(op, packed),
            Action::MoveVector { aligned } => return self.move_vector(op, aligned),
            Action::MoveClearing { from } => return self.move_clearing(op, from),
            Action::Sse(sse, constant) => return self.sse(op, sse, constant),
            Action::Integer(integer) => return self.on_integers(op, integer),
            Action::X87(x87) => return self.x87(op, x87),
            Action::CopyBytes => return self.repeat(true, Byte),
            Action::FillBytes => return self.repeat(false, Byte),
            Action::Elements { copies, repeats: true } => return self.repeat(copies, size),
            Action::Elements { copies, .. } => return self.move_elements(copies, size, 1),
            Action::MoveBytes(bytes) => return self.move_bytes(first, second, bytes),
            Action::VaArg(id) => {
                return self.next_argument(
                    first,
                    second,
                    &self.program.next_arguments[id as usize],
                );
            }
            Action::JumpTable(id) => return self.jump_through(first, id),
            Action::Set(condition) => Value::known(self.holds(condition)?.into()),
            Action::Cmov(condition) => {
                // The processor reads the source either way, so a bad address traps either way.
                let (old, new) = (self.read(first, size)?, self.read(second, size)?);
                if self.holds(condition)? { new } else { old }
            }
            Action::Push => return self.read(first, Qword).and_then(|value| self.push(value)),
            Action::Pop => self.pop()?,
            Action::Leave => return self.leave(),
            Action::Probe => return self.probe(),
            Action::Nop => return Ok(()),
            Action::JumpIf(condition) if !self.holds(condition)? => return Ok(()),
            Action::Jump | Action::JumpIf(_) => return self.jump(first),
            Action::Call(arguments) => return self.call(first, arguments),
            Action::TailJump(arguments) => return self.tail_jump(first, arguments),
            Action::Ret(results) => return self.ret(results),
            Action::Runtime => return self.serve(),
            Action::Syscall => return self.syscall(),
            Action::Trap => return Err(self.fault("control reaches a trap")),
            Action::End => return Err(self.fault("control runs off the end of the code")),
        };
        self.write(first, size, result)
    }

    #[inline(always)]
    pub(super) fn holds(&self, condition: Condition) -> Outcome<bool> {
        if self.flags.undefined & condition.reads != 0 {
            return Err(self.undefined(self.flags_origin, "to decide a condition"));
        }
        Ok(condition.holds(self.flags))
    }

    #[inline(always)]
    fn lea(&mut self, source: &Location, size: Size) -> Outcome<Value> {
        let Location::Memory(pointer) = source else { unreachable!("`lea` takes an address") };
        let base = self.read(&Location::Register(pointer.base), size)?;
        let index = self.read(&Location::Register(pointer.index), size)?;
        let undefined = alu::carried(base.undefined | index.undefined);
        let origin = if base.undefined != 0 { base.origin } else { index.origin };
        self.computed(Value { bits: self.address(pointer), undefined, origin }.part(0, size))
    }

    fn exchange(&mut self, Op { size, first, second, .. }: &Op) -> Outcome {
        // Memory is written first, since the register may be a part of its address.
        let in_memory = matches!(second, Location::Memory(_));
        let (first, second) = if in_memory { (second, first) } else { (first, second) };
        let (left, right) = (self.read(first, *size)?, self.read(second, *size)?);
        self.write(first, *size, right)?;
        self.write(second, *size, left)
    }

    #[inline(always)]
    fn unary(&mut self, unary: UnaryOp, &Op { size, ref first, .. }: &Op) -> Outcome<Value> {
        let value = self.read(first, size)?;
        let mut computed = alu::unary(unary, size, value.bits);
        if unary == UnaryOp::Not {
            return self.computed(Value { bits: computed.bits, ..value });
        }
        // Passes treat `inc` and `dec` as clobbering all the flags.
        if unary != UnaryOp::Neg && self.rules >= Rules::Language {
            computed.flags.undefined = Flags::CARRY;
        }
        self.conclude(computed, alu::carried(value.undefined) & mask(size), value.origin)
    }

    #[inline(always)]
    fn binary(&mut self, binary: BinaryOp, op: &Op) -> Outcome<Value> {
        let (left, right) = (self.read(&op.first, op.size)?, self.read(&op.second, op.size)?);
        let computed = alu::binary(binary, op.size, left.bits, right.bits);
        // `xor x, x` and `sub x, x` give 0 whatever `x` held.
        let cancels = || matches!(binary, BinaryOp::Xor | BinaryOp::Sub) && op.first == op.second;
        if left.undefined | right.undefined == 0 || cancels() {
            return self.conclude(computed, 0, Origin::UNWRITTEN);
        }
        let undefined =
            alu::undefined_bits(binary, (left.bits, left.undefined), (right.bits, right.undefined));
        let origin = if left.undefined != 0 { left.origin } else { right.origin };
        self.conclude(computed, undefined & mask(op.size), origin)
    }

    fn float(&mut self, float: FloatOp, &Op { size, first, second, .. }: &Op) -> Outcome<Value> {
        if !matches!(float, FloatOp::And | FloatOp::Xor) {
            let left = self.need(&first, size, COMPUTING)?;
            let right = self.need(&second, size, COMPUTING)?;
            return Ok(Value::known(floats::binary(float, size, left, right)));
        }
        if float == FloatOp::Xor && first == second {
            return Ok(Value::known(0));
        }
        let (left, right) = (self.read(&first, size)?, self.read(&second, size)?);
        let bits = floats::binary(float, size, left.bits, right.bits);
        let origin = if left.undefined != 0 { left.origin } else { right.origin };
        self.computed(Value { bits, undefined: left.undefined | right.undefined, origin })
    }

    /// The count of a shift of `size` bytes. The processor uses only its low 5 or 6 bits.
    #[inline(always)]
    pub(super) fn count(&mut self, count: &Location, size: Size) -> Outcome<u32> {
        Ok(self.need(count, Byte, "as a count")? as u32 % size.bits().max(32))
    }

    #[inline(always)]
    fn shift(&mut self, shift: ShiftOp, op: &Op) -> Outcome<Value> {
        let value = self.read(&op.first, op.size)?;
        let count = self.count(&op.second, op.size)?;
        if count == 0 {
            return Ok(value);
        }
        let mut computed = alu::shift(shift, op.size, value.bits, count);
        let mut undefined = 0;
        if value.undefined != 0 {
            undefined = alu::shift(shift, op.size, value.undefined, count).bits;
            computed.flags.undefined |= Flags::CARRY | Flags::OVERFLOW;
        }
        self.conclude(computed, undefined, value.origin)
    }

    fn multiply(&mut self, signed: bool, &Op { size, ref first, .. }: &Op) -> Outcome {
        let left = self.need(&Rax.into(), size, COMPUTING)?;
        let (low, high) = alu::multiply(size, signed, left, self.need(first, size, COMPUTING)?);
        let low = self.conclude(low, 0, Origin::UNWRITTEN)?;
        self.set_register(Rax.into(), size, low);
        self.write(&upper_half(size), size, Value::known(high))
    }

    fn divide(&mut self, signed: bool, &Op { size, ref first, .. }: &Op) -> Outcome {
        let divisor = self.need(first, size, "as a divisor")?;
        let low = self.need(&Rax.into(), size, "as a dividend")?;
        let high = self.need(&upper_half(size), size, "as the upper half of a dividend")?;
        let Some((quotient, remainder)) = alu::divide(size, signed, (high, low), divisor) else {
            let (rax, rdx) = (Rax.name(size), if size == Byte { "ah" } else { Rdx.name(size) });
            return Err(self.fault(match divisor {
                0 => "the division traps: its divisor is zero".to_owned(),
                _ => {
                    format!("the division traps: the quotient of {rdx}:{rax} does not fit in {rax}")
                }
            }));
        };
        self.set_register(Rax.into(), size, Value::known(quotient));
        self.write(&upper_half(size), size, Value::known(remainder))?;
        self.clobber_flags(self.pc);
        Ok(())
    }

    fn leave(&mut self) -> Outcome {
        let frame = self.need(&Rbp.into(), Qword, "as an address")?;
        self.set_register(Rsp.into(), Qword, Value::known(frame));
        let saved = self.pop()?;
        self.write(&Rbp.into(), Qword, saved)
    }

    /// Sets the flags of a computation, and gives its result.
    #[inline(always)]
    fn conclude(&mut self, computed: Computed, undefined: u64, origin: Origin) -> Outcome<Value> {
        let Computed { bits, flags, kept } = computed;
        self.flags.set = (self.flags.set & kept) | (flags.set & !kept);
        self.flags.undefined &= kept;
        if undefined != 0 {
            self.flags.undefined |= flags.undefined | (Flags::ALL & !kept);
            self.flags_origin = origin;
        } else if flags.undefined != 0 && self.rules.are_strict() {
            self.flags.undefined |= flags.undefined;
            self.flags_origin = Origin::new(Why::Flags, self.pc);
        }
        self.computed(Value { bits, undefined, origin })
    }

    /// Code may compute on a wider register than it needs, as long as the low bits are defined.
    #[inline(always)]
    fn computed(&self, value: Value) -> Outcome<Value> {
        if value.undefined & 1 != 0 {
            return Err(self.undefined(value.origin, COMPUTING));
        }
        Ok(value)
    }

    pub(super) fn clobber_flags(&mut self, at: Pc) {
        if self.rules.are_strict() {
            self.flags.undefined = Flags::ALL;
            self.flags_origin = Origin::new(Why::Flags, at);
        }
    }
}
