//! Conversions between `long double` and the other arithmetic types.
//!
//! A `long double` holds every `double` and every 64-bit integer exactly. The intrinsics know only
//! signed integers, so an `unsigned long` from 2^63 up takes a correction. For integers of 128
//! bits, libgcc has functions.

use super::{Lowerer, constant};
use crate::framework::Symbol;
use crate::lang::c::supported::{BinaryOp, Expr, ExprKind};
use crate::lang::c::{Floating, Integer, Kind, LongDouble, Type};
use crate::lang::tac::ExtendedOp;

const TWO_TO_63: f64 = (1_u64 << 63) as f64;

/// `cond ? then : otherwise`.
fn choice(cond: Expr, then: Expr, otherwise: Expr) -> Expr {
    let (ty, span) = (then.ty, then.span);
    let (cond, then, otherwise) = (cond.into(), then.into(), otherwise.into());
    Expr { kind: ExprKind::Conditional { cond, then, otherwise }, ty, span }
}

impl Lowerer {
    /// Converts `value` to the type `to`. One of the two types is `long double`.
    pub fn convert(&mut self, value: Expr, to: Type) -> Expr {
        match (value.ty.kind(), to.kind()) {
            _ if to.is_void() || value.ty.bare() == to => value.converted(to),
            (Kind::Integer(from), _) => self.widen_integer(value, from),
            (_, Kind::Integer(which)) => self.truncate(value, which).converted(to),
            (_, Kind::Floating(Floating::Float)) => {
                self.intrinsic(ExtendedOp::ToF32, vec![value], to)
            }
            (_, Kind::Floating(Floating::Double)) => {
                self.intrinsic(ExtendedOp::ToF64, vec![value], to)
            }
            _ => match value.kind {
                ExprKind::Float { bits } => constant(f64::from_bits(bits), value.span),
                _ => self.intrinsic(ExtendedOp::FromF64, vec![value.converted(Type::DOUBLE)], to),
            },
        }
    }

    fn widen_integer(&mut self, value: Expr, from: Integer) -> Expr {
        let span = value.span;
        match (from.width(), from.is_signed(), value.as_int()) {
            (65.., true, _) => self.libgcc("__floattixf", value, Type::LONG_DOUBLE),
            (65.., false, _) => self.libgcc("__floatuntixf", value, Type::LONG_DOUBLE),
            (_, _, Some(known)) => {
                Expr::long_double(LongDouble::from_integer(from.exact(known), from), span)
            }
            // Read as signed, a number from 2^63 up is too small by 2^64.
            (64, false, _) => {
                let (save, signed) = self.additions.save(value.converted(Type::LONG));
                let widened = self.widen_integer(signed.clone(), Integer::Long);
                let corrected =
                    self.binary(BinaryOp::Add, widened.clone(), constant(2.0 * TWO_TO_63, span));
                let is_negative = signed.combined(BinaryOp::Lt, Expr::int(0, Type::LONG, span));
                save.then(choice(Expr { ty: Type::INT, ..is_negative }, corrected, widened))
            }
            _ => {
                let args = vec![value.converted(Type::LONG)];
                self.intrinsic(ExtendedOp::FromI64, args, Type::LONG_DOUBLE)
            }
        }
    }

    /// The whole part of `value`, as an integer that can hold every value of `to`.
    fn truncate(&mut self, value: Expr, to: Integer) -> Expr {
        let span = value.span;
        match (to.width(), to.is_signed()) {
            _ if to == Integer::Bool => self.binary(BinaryOp::Ne, value, constant(0.0, span)),
            (65.., true) => self.libgcc("__fixxfti", value, Type::integer(to)),
            (65.., false) => self.libgcc("__fixunsxfti", value, Type::integer(to)),
            // From 2^63 up, that much is taken off first, and put back as the top bit.
            (64, false) => {
                let (save, value) = self.additions.save(value);
                let bound = constant(TWO_TO_63, span);
                let is_huge = self.binary(BinaryOp::Ge, value.clone(), bound.clone());
                let rest = self.binary(BinaryOp::Sub, value.clone(), bound);
                let top_bit = Expr::int(i64::MIN, Type::LONG, span);
                let huge = self.truncate(rest, Integer::Long).combined(BinaryOp::Xor, top_bit);
                save.then(choice(is_huge, huge, self.truncate(value, Integer::Long)))
            }
            (..32, _) | (32, true) => self.intrinsic(ExtendedOp::ToI32, vec![value], Type::INT),
            _ => self.intrinsic(ExtendedOp::ToI64, vec![value], Type::LONG),
        }
    }

    fn libgcc(&mut self, function: &str, value: Expr, result: Type) -> Expr {
        let span = value.span;
        self.additions.call(Symbol::new(function), vec![value], result, span)
    }
}
