//! The functions of C's library that are a few instructions, whose meaning the standard fixes.

use super::Lowering;
use super::types::{fits_variable, lower_type};
use crate::framework::Symbol;
use crate::lang::c::{Type, low};
use crate::lang::tac::{
    Alias, Arg, BinaryOp, Callee, Cond, Expr, ExtendedOp, InstKind, Intrinsic, Label, MemoryType,
    Operand, Passing, StackOp, Test, Ty, UnaryOp,
};

/// Beyond this the library's own loops are faster.
const MOST_BYTES: i64 = 256;
/// The most bytes that are moved or filled one integer at a time.
const MOST_BY_INTEGERS: u32 = 32;

/// What the macros of <ctype.h> call for each character. A thread always gets the same pointer.
const CONSTANT: [&str; 3] = ["__ctype_b_loc", "__ctype_tolower_loc", "__ctype_toupper_loc"];

impl Lowering<'_, '_> {
    /// The result of a call that is made once, as the function starts.
    fn early_call(&mut self, symbol: Symbol) -> Operand {
        if let Some(&(_, var)) = self.early_calls.iter().find(|call| call.0 == symbol) {
            return var.into();
        }
        let var = self.code.vars().temporary();
        self.early_calls.push((symbol, var));
        var.into()
    }

    /// The result of a call to an outside function, if it can be had without the call.
    pub fn library_call(
        &mut self,
        symbol: Symbol,
        given: &[low::Expr],
        args: &[Arg],
        result: Type,
    ) -> Option<Operand> {
        let is_reserved = symbol.as_str().starts_with("__") || symbol.as_str() == "alloca";
        if !self.knows_library && !is_reserved {
            return None;
        }
        let Some((&Arg { ty, value }, rest)) = args.split_first() else {
            let is_worth_it = self.loops > 0 && result.is_pointer();
            return (is_worth_it && CONSTANT.contains(&symbol.as_str()))
                .then(|| self.early_call(symbol));
        };
        // No library has this function: it must work on its caller's frame.
        if symbol.as_str() == "alloca" && given[0].ty.is_integer() && result.is_scalar() {
            let bytes = Arg::i64(self.convert(value, given[0].ty, Type::LONG));
            let callee =
                Callee::Intrinsic { intrinsic: Intrinsic::Stack { op: StackOp::Allocate } };
            let address = self.plain_call(callee, vec![bytes], Passing::default(), Type::LONG);
            return Some(self.convert(address, Type::LONG, result));
        }
        if symbol.as_str() == "fabsl"
            && rest.is_empty()
            && [given[0].ty.bare(), result] == [Type::LONG_DOUBLE; 2]
        {
            let abs = Callee::Intrinsic { intrinsic: Intrinsic::Extended { op: ExtendedOp::Abs } };
            return Some(self.plain_call(abs, args.to_vec(), Passing::default(), result));
        }
        if let Some(value) = self.string_call(symbol.as_str(), given, args, result) {
            return Some(value);
        }
        if !fits_variable(result) || lower_type(result) != ty {
            return None;
        }
        match (symbol.as_str(), ty, rest) {
            // No library has these. They let earlier passes ask for operators that C lacks.
            ("__operator.mul_high", Ty::I64, [other]) => {
                Some(self.binary(BinaryOp::MulHigh, ty, value, other.value))
            }
            ("__operator.umul_high", Ty::I64, [other]) => {
                Some(self.binary(BinaryOp::UMulHigh, ty, value, other.value))
            }
            ("__operator.swap_bytes", Ty::I32 | Ty::I64, []) => {
                Some(self.unary(UnaryOp::SwapBytes, ty, value))
            }
            ("__operator.trailing_zeros", Ty::I32 | Ty::I64, []) => {
                Some(self.unary(UnaryOp::TrailingZeros, ty, value))
            }
            ("__operator.highest_bit", Ty::I32 | Ty::I64, []) => {
                Some(self.unary(UnaryOp::HighestBit, ty, value))
            }
            ("fabs" | "__operator.fabs", Ty::F64, [])
            | ("fabsf" | "__operator.fabs", Ty::F32, []) => {
                Some(self.unary(UnaryOp::FAbs, ty, value))
            }
            ("sqrt", Ty::F64, []) | ("sqrtf", Ty::F32, []) => {
                // The library is still called for a negative number, to set `errno`.
                let is_negative =
                    Test { cond: Cond::FLt, ty, left: value, right: Operand::Const(0) };
                let root = |this: &mut Self, is_negative| match is_negative {
                    true => this.plain_call(
                        Callee::Direct { symbol },
                        args.to_vec(),
                        Passing::default(),
                        result,
                    ),
                    false => this.unary(UnaryOp::Sqrt, ty, value),
                };
                let choose = |this: &mut Self, yes, no| {
                    let hint = this.code.label(Label::unlikely());
                    this.fork(is_negative, hint, no);
                    this.code.start(hint);
                    this.code.jump(yes);
                };
                Some(self.either(Some(ty), choose, root))
            }
            ("abs", Ty::I32, []) | ("labs" | "llabs", Ty::I64, []) => {
                let condition =
                    self.truth(Test { cond: Cond::Lt, ty, left: value, right: Operand::Const(0) });
                let then = self.unary(UnaryOp::Neg, ty, value);
                Some(self.code.value(ty, Expr::Select { condition, then, otherwise: value }))
            }
            ("memcpy", Ty::I64, &[Arg { ty: Ty::I64, value: src }, count]) => {
                let (dest, bytes) = (value, small(count)?);
                if bytes < 8 || !self.provenance.may_retype_pointer(&given[0], &given[1]) {
                    self.code.push(InstKind::CopyBytes { dest, src, bytes });
                } else if bytes == 8 {
                    let (cell, alias) = (MemoryType::I64, Alias::Any {});
                    let word = self.code.load(cell, src, alias);
                    let value = self.hidden(word);
                    self.code.store(cell, dest, value, alias);
                } else if bytes == 16 {
                    // No pointer is followed through a vector.
                    let vector = self.code.load(MemoryType::V128, src, Alias::Any {});
                    self.code.store(MemoryType::V128, dest, vector, Alias::Any {});
                } else {
                    // Nothing that was stored is forwarded to a read through a hidden address.
                    let src = self.hidden(src);
                    self.code.push(InstKind::CopyBytes { dest, src, bytes });
                }
                Some(value)
            }
            ("memset", Ty::I64, &[Arg { value: Operand::Const(0), .. }, count]) => {
                self.code.push(InstKind::ZeroBytes { dest: value, bytes: small(count)? });
                Some(value)
            }
            ("memset", Ty::I64, &[Arg { value: Operand::Const(byte), .. }, count]) => {
                let pattern = i64::from_le_bytes([byte as u8; 8]);
                for (offset, cell) in parts(count)? {
                    let address = self.code.offset(value, offset);
                    let bits = Operand::Const(cell.ty().wrap(pattern));
                    self.code.store(cell, address, bits, Alias::Any {});
                }
                Some(value)
            }
            // The two may overlap, so all the bytes are read before any is written.
            ("memmove", Ty::I64, &[Arg { ty: Ty::I64, value: src }, count]) => {
                let mut loaded = Vec::new();
                for (offset, cell) in parts(count)? {
                    let address = self.code.offset(src, offset);
                    let bits = self.code.load(cell, address, Alias::Any {});
                    let bits = if cell == MemoryType::I64 { self.hidden(bits) } else { bits };
                    loaded.push((offset, cell, bits));
                }
                for (offset, cell, bits) in loaded {
                    let address = self.code.offset(value, offset);
                    self.code.store(cell, address, bits, Alias::Any {});
                }
                Some(value)
            }
            _ => None,
        }
    }
}

/// The offsets and memory types of the integers that make up `count` bytes, if they are few.
pub(super) fn parts(count: Arg) -> Option<Vec<(i64, MemoryType)>> {
    let bytes = i64::from(small(count).filter(|&bytes| bytes <= MOST_BY_INTEGERS)?);
    let (mut parts, mut offset) = (Vec::new(), 0);
    for cell in [MemoryType::I64, MemoryType::I32, MemoryType::U16, MemoryType::U8] {
        while offset + cell.bytes() as i64 <= bytes {
            parts.push((offset, cell));
            offset += cell.bytes() as i64;
        }
    }
    Some(parts)
}

fn small(count: Arg) -> Option<u32> {
    count
        .value
        .constant()
        .filter(|bytes| (1..=MOST_BYTES).contains(bytes))
        .map(|bytes| bytes as u32)
}
