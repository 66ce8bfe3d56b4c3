//! The calls of <string.h> that measure a literal, or compare only a few bytes.
//!
//!     strlen("abc")       =>    3
//!     strcmp(s, "-")      =>    s[0] != '-' ? s[0] - '-' : s[1]
//!     memcmp(p, q, 4)     =>    x = load i32 [p]; y = load i32 [q]
//!                               x == y ? 0 : swap-bytes x <u swap-bytes y ? -1 : 1
//!
//! `memcmp` may read all its bytes, so it takes several at once. A string may end at any byte, so
//! the next is read only once this one has matched the literal. Each outcome has its own branch.
//! If the program only asks whether the result is 0, jump threading leaves just the tests for
//! equality.

use super::Lowering;
use super::library::parts;
use super::types::{fits_variable, lower_type};
use crate::lang::c::Type;
use crate::lang::c::low::{Expr, ExprKind};
use crate::lang::tac::{Alias, Arg, BinaryOp, Cond, MemoryType, Operand, Test, Ty, UnaryOp};

/// The most loads from each side. With more, the call is smaller and about as fast.
const MOST_PARTS: usize = 3;

impl Lowering<'_, '_> {
    /// The result of a call to the function `name` of the library, if it needs no call.
    pub fn string_call(
        &mut self,
        name: &str,
        given: &[Expr],
        args: &[Arg],
        result: Type,
    ) -> Option<Operand> {
        if !fits_variable(result) || args.iter().any(|arg| arg.ty != Ty::I64) {
            return None;
        }
        let bytes_of_literal = |limit: i64| {
            let length = given[..2].iter().filter_map(literal_length).min()?;
            let offsets = (0..=length).take(usize::try_from(limit).unwrap_or(usize::MAX));
            Some(offsets.map(|offset| (offset, MemoryType::U8)).collect())
        };
        let parts: Vec<_> = match (name, args, lower_type(result)) {
            ("strlen", [_], Ty::I64) => return literal_length(&given[0]).map(Operand::Const),
            ("strcmp", [_, _], Ty::I32) => bytes_of_literal(i64::MAX)?,
            ("strncmp", [_, _, limit], Ty::I32) => bytes_of_literal(limit.value.constant()?)?,
            ("memcmp", &[_, _, count], Ty::I32) => parts(count)?,
            _ => return None,
        };
        let sides = [0, 1].map(|side| (&given[side], args[side].value));
        (parts.len() <= MOST_PARTS).then(|| self.compare_parts(sides, &parts))
    }

    /// The order of the first of these parts in which the two sides differ, or else 0.
    fn compare_parts(
        &mut self,
        sides: [(&Expr, Operand); 2],
        parts: &[(i64, MemoryType)],
    ) -> Operand {
        let Some((&(offset, cell), rest)) = parts.split_first() else { return Operand::Const(0) };
        let [left, right] = sides.map(|(expr, address)| {
            literal_part(expr, offset, cell).unwrap_or_else(|| {
                let address = self.code.offset(address, offset);
                self.code.load(cell, address, Alias::Any {})
            })
        });
        let differs = Test { cond: Cond::Ne, ty: cell.ty(), left, right };
        let arm = |this: &mut Self, differs| match (differs, cell) {
            (false, _) => this.compare_parts(sides, rest),
            (true, MemoryType::U8) => this.binary(BinaryOp::Sub, Ty::I32, left, right),
            (true, _) => this.order_of_words(cell.ty(), [left, right]),
        };
        self.either(Some(Ty::I32), |this, yes, no| this.fork(differs, yes, no), arm)
    }

    /// -1 or 1, for two words that differ. The first byte in memory counts most, but a load makes
    /// it the lowest.
    fn order_of_words(&mut self, ty: Ty, words: [Operand; 2]) -> Operand {
        let [left, right] = words.map(|word| self.unary(UnaryOp::SwapBytes, ty, word));
        let is_less = Test { cond: Cond::Below, ty, left, right };
        let sign = |_: &mut Self, is_less| Operand::Const(if is_less { -1 } else { 1 });
        self.either(Some(Ty::I32), |this, yes, no| this.fork(is_less, yes, no), sign)
    }
}

/// The bytes of the string literal that `pointer` plainly points to.
fn literal(pointer: &Expr) -> Option<Vec<u8>> {
    match &pointer.kind {
        ExprKind::Str { value } => Some(value.to_vec()),
        ExprKind::Convert { operand: inner } | ExprKind::AddressOf { place: inner }
            if pointer.ty.is_pointer() =>
        {
            literal(inner)
        }
        _ => None,
    }
}

fn literal_length(pointer: &Expr) -> Option<i64> {
    Some(literal(pointer)?.iter().position(|&byte| byte == 0)? as i64)
}

/// What a load at `offset` from `pointer` gives, if that lies within a literal.
fn literal_part(pointer: &Expr, offset: i64, cell: MemoryType) -> Option<Operand> {
    let bytes = literal(pointer)?;
    let part = bytes.get(offset as usize..)?.get(..cell.bytes())?;
    let word = part.iter().rfold(0, |word, &byte| word << 8 | u64::from(byte));
    Some(Operand::Const(cell.extend(word)))
}
