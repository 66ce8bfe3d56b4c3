//! Conversions between `__int128` and the other scalar types.

use super::arithmetic::{is_signed, with};
use super::types::members;
use super::{Halves, Lowering, WORD};
use crate::framework::{Span, Symbol};
use crate::lang::c::supported::Expr;
use crate::lang::c::{BinaryOp, Type};

/// What libgcc's names call a floating type.
fn mode(floating: Type) -> &'static str {
    if floating.bare() == Type::FLOAT { "sf" } else { "df" }
}

impl Lowering {
    /// Converts a narrower scalar `to` a type of 128 bits.
    pub fn widen(&mut self, value: Expr, to: Type) -> Halves {
        let (from, span, value) = (value.ty.value(), value.span, self.lowered(value));
        if from.as_floating().is_some() {
            let name = format!("__fix{}{}ti", if is_signed(to) { "" } else { "uns" }, mode(from));
            return self.call_for_halves(&name, vec![value], span);
        }
        let low = self.keep(value.converted(WORD));
        if !is_signed(from) {
            return Halves { low, high: Expr::int(0, WORD, span) };
        }
        let sign = with(low.clone().converted(Type::LONG), BinaryOp::ShiftRight, 63);
        Halves { low, high: self.keep(sign.converted(WORD)) }
    }

    /// Converts a value of 128 bits `to` a narrower scalar type, or to `void`.
    pub fn narrow(&mut self, value: Expr, to: Type) -> Expr {
        let (from, span) = (value.ty, value.span);
        let Halves { low, high } = self.halves(value);
        if to.as_floating().is_some() {
            let name = format!("__float{}ti{}", if is_signed(from) { "" } else { "un" }, mode(to));
            return self.additions.call(Symbol::new(&name), vec![low, high], to, span);
        }
        let bits = if to == Type::BOOL { low.combined(BinaryOp::Or, high) } else { low };
        bits.converted(self.types.lower(to))
    }

    /// Calls a function of libgcc that gives 128 bits. It takes such an argument as two words.
    pub fn call_for_halves(&mut self, name: &str, args: Vec<Expr>, span: Span) -> Halves {
        let call = self.additions.call(Symbol::new(name), args, self.types.record, span);
        let Halves { low, high } = members(self.keep(call));
        self.keep_halves(low, high)
    }
}
