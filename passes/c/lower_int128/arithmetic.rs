//! Each operator on 128 bits, made of operators on 64.

use super::{Halves, Lowering, WORD};
use crate::framework::{Span, Symbol};
use crate::lang::c::BinaryOp::{
    self, Add, And, Div, Eq, Gt, Le, Lt, Mul, Ne, Or, Rem, ShiftLeft, ShiftRight, Sub, Xor,
};
use crate::lang::c::supported::{Expr, ExprKind};
use crate::lang::c::{Type, UnaryOp};

pub fn is_signed(ty: Type) -> bool {
    ty.as_integer().is_some_and(|which| which.is_signed())
}

/// `left op right`, where `right` is a constant.
pub fn with(left: Expr, op: BinaryOp, right: i64) -> Expr {
    let right = Expr::int(right, left.ty, left.span);
    left.combined(op, right)
}

pub fn compare(op: BinaryOp, left: Expr, right: Expr) -> Expr {
    Expr { ty: Type::INT, ..left.combined(op, right) }
}

/// The upper half as the type `ty` reads it. Only that half has a sign.
fn upper(value: &Halves, ty: Type) -> Expr {
    value.high.clone().converted(if is_signed(ty) { Type::LONG } else { WORD })
}

fn choose(cond: &Expr, then: Expr, otherwise: Expr) -> Expr {
    let (cond, span) = (Box::new(cond.clone()), cond.span);
    let kind = ExprKind::Conditional { cond, then: then.into(), otherwise: otherwise.into() };
    Expr { kind, ty: WORD, span }
}

/// The upper halves decide a comparison, unless they are equal. It needs no branch.
pub fn compare_halves(op: BinaryOp, ty: Type, a: Halves, b: Halves) -> Expr {
    if matches!(op, Eq | Ne) {
        let difference = a.low.combined(Xor, b.low).combined(Or, a.high.combined(Xor, b.high));
        return Expr { ty: Type::INT, ..with(difference, op, 0) };
    }
    let strictly = if matches!(op, Lt | Le) { Lt } else { Gt };
    let by_upper = compare(strictly, upper(&a, ty), upper(&b, ty));
    let by_lower = compare(Eq, a.high, b.high).combined(And, compare(op, a.low, b.low));
    by_upper.combined(Or, by_lower)
}

impl Lowering {
    pub fn unary(&mut self, op: UnaryOp, value: Halves) -> Halves {
        match op {
            UnaryOp::Negate => self.subtract(Halves::constant(0, value.low.span), value),
            UnaryOp::Complement => {
                self.keep_halves(with(value.low, Xor, -1), with(value.high, Xor, -1))
            }
            _ => value,
        }
    }

    pub fn binary(&mut self, op: BinaryOp, ty: Type, a: Halves, b: Halves, span: Span) -> Halves {
        match op {
            Add => self.add(a, b),
            Sub => self.subtract(a, b),
            Mul => self.multiply(a, b),
            Div | Rem => {
                let sign = if is_signed(ty) { "" } else { "u" };
                let name = format!("__{sign}{}ti3", if op == Div { "div" } else { "mod" });
                self.call_for_halves(&name, vec![a.low, a.high, b.low, b.high], span)
            }
            ShiftLeft => self.shift_left(a, b.low),
            ShiftRight => self.shift_right(a, b.low, ty),
            _ => self.keep_halves(a.low.combined(op, b.low), a.high.combined(op, b.high)),
        }
    }

    /// A sum that has wrapped around is less than either operand, and then 1 is carried.
    fn add(&mut self, a: Halves, b: Halves) -> Halves {
        let low = self.keep(a.low.combined(Add, b.low.clone()));
        let carry = compare(Lt, low.clone(), b.low).converted(WORD);
        Halves { low, high: self.keep(a.high.combined(Add, b.high).combined(Add, carry)) }
    }

    fn subtract(&mut self, a: Halves, b: Halves) -> Halves {
        let borrow = compare(Lt, a.low.clone(), b.low.clone()).converted(WORD);
        let high = a.high.combined(Sub, b.high).combined(Sub, borrow);
        self.keep_halves(a.low.combined(Sub, b.low), high)
    }

    /// Long multiplication with two digits. The product of the upper halves is out of range.
    fn multiply(&mut self, a: Halves, b: Halves) -> Halves {
        let Halves { low, high } = self.product(a.low.clone(), b.low.clone(), false);
        let crosswise = a.low.combined(Mul, b.high).combined(Add, a.high.combined(Mul, b.low));
        Halves { low, high: self.keep(high.combined(Add, crosswise)) }
    }

    /// The whole product of two words. `lower-to-tac` makes one instruction of the call.
    pub fn product(&mut self, a: Expr, b: Expr, are_signed: bool) -> Halves {
        let operator = if are_signed { "__operator.mul_high" } else { "__operator.umul_high" };
        let args = vec![a.clone(), b.clone()];
        let high = self.additions.call(Symbol::new(operator), args, WORD, a.span);
        self.keep_halves(a.combined(Mul, b), high)
    }

    /// Splits the count of a shift into whether it moves a whole word, and how many bits more.
    fn split_count(&mut self, count: Expr) -> (Expr, Expr) {
        (self.keep(with(count.clone(), And, 64)), self.keep(with(count, And, 63)))
    }

    fn shift_left(&mut self, value: Halves, count: Expr) -> Halves {
        let (is_far, bits) = self.split_count(count);
        let crossing = crossing(value.low.clone(), ShiftRight, bits.clone());
        let high = value.high.combined(ShiftLeft, bits.clone()).combined(Or, crossing);
        let Halves { low, high } = self.keep_halves(value.low.combined(ShiftLeft, bits), high);
        let zero = Expr::int(0, WORD, low.span);
        self.keep_halves(choose(&is_far, zero, low.clone()), choose(&is_far, low, high))
    }

    fn shift_right(&mut self, value: Halves, count: Expr, ty: Type) -> Halves {
        let (is_far, bits) = self.split_count(count);
        let top = upper(&value, ty);
        let filling = match is_signed(ty) {
            true => with(top.clone(), ShiftRight, 63).converted(WORD),
            false => Expr::int(0, WORD, top.span),
        };
        let crossing = crossing(value.high, ShiftLeft, bits.clone());
        let low = value.low.combined(ShiftRight, bits.clone()).combined(Or, crossing);
        let bits = bits.converted(top.ty);
        let Halves { low, high } =
            self.keep_halves(low, top.combined(ShiftRight, bits).converted(WORD));
        self.keep_halves(choose(&is_far, high.clone(), low), choose(&is_far, filling, high))
    }
}

/// The bits of `word` that a shift by `bits` moves into the other half, which are those of `word`
/// shifted `back` by `64 - bits`. That takes two steps, since a word cannot be shifted by 64.
fn crossing(word: Expr, back: BinaryOp, bits: Expr) -> Expr {
    with(word, back, 1).combined(back, with(bits, Xor, 63))
}
