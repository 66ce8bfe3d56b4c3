//! Instructions.

use super::declaration::{memory_type, passed, shape, ty, var};
use super::scope::{Scope, Written, operand, written};
use super::token::{
    Cursor, Kind, NEWLINE, count, is_name, operator, quoted_text, rest_of_line, symbol,
};
use crate::{
    Alias, Arg, BinaryOp, Callee, Cond, Effect, Expr, InstKind, Intrinsic, Operand, PackedOp,
    Param, Shape, Test, Ty, UnaryOp, Var,
};
use sic_core::framework::{Combinators, Diagnostic, Parsed, Span, Stop, Symbol};

/// What stands before the `=` of a call.
enum Destination {
    None,
    /// A variable, and its type if that is known.
    Var(Var, Option<Ty>, Span),
    /// The address for an aggregate.
    Memory(Operand, Shape),
}

enum Infix {
    Binary(BinaryOp),
    Compare(Cond),
}

/// Whether an assignment is next. Its variable may be spelt like any instruction.
pub(super) fn at_assignment(cursor: &Cursor) -> bool {
    is_name(cursor, 0) && (cursor.is_ahead(1, ":") || cursor.is_ahead(1, "="))
}

fn at_call(cursor: &Cursor) -> bool {
    cursor.at("call") || (cursor.at("tail") && cursor.is_ahead(1, "call"))
}

/// `[p]`
fn address(cursor: &mut Cursor) -> Parsed<Operand> {
    cursor.delimited("[", "]", |cursor| operand(cursor, Ty::I64))
}

/// `16 bytes`
fn size(cursor: &mut Cursor) -> Parsed<u32> {
    let bytes = count(cursor)?;
    cursor.expect("bytes").map(|()| bytes)
}

fn alias(cursor: &mut Cursor) -> Parsed<Alias> {
    Ok(if cursor.eat("fixed") {
        Alias::Fixed {}
    } else if cursor.eat("volatile") {
        Alias::Volatile {}
    } else if !cursor.eat("in") {
        Alias::Any {}
    } else if cursor.at(NEWLINE) {
        return Err(cursor.unexpected("an alias class"));
    } else if cursor.peek(0) == Some(Kind::QuotedName) {
        Alias::Class { name: Symbol::new(&quoted_text(cursor, Kind::QuotedName)?) }
    } else {
        Alias::Class { name: Symbol::new(&rest_of_line(cursor)) }
    })
}

fn needs_type(cursor: &Cursor, dest: Var, span: Span) -> Stop {
    let mistake = Diagnostic::error(format!("nothing tells the type of `{dest}`")).label(span, "");
    cursor.fail(mistake.note(format!("state it, as in `{dest}: i64 = …`")))
}

impl Scope<'_> {
    pub(super) fn instruction(&mut self, cursor: &mut Cursor) -> Parsed<InstKind> {
        Ok(if at_assignment(cursor) {
            self.assignment(cursor)?
        } else if at_call(cursor) {
            self.call(cursor, Destination::None)?
        } else if cursor.at("[") {
            self.aggregate_assignment(cursor)?
        } else if cursor.eat("store") {
            let (cell, address) = (memory_type(cursor)?, address(cursor)?);
            cursor.expect(",")?;
            let value = operand(cursor, cell.ty())?;
            InstKind::Store { cell, address, value, alias: alias(cursor)? }
        } else if cursor.eat("copy") {
            let (bytes, dest) = (size(cursor)?, address(cursor)?);
            cursor.expect(",")?;
            InstKind::CopyBytes { dest, src: address(cursor)?, bytes }
        } else if cursor.eat("zero") {
            InstKind::ZeroBytes { bytes: size(cursor)?, dest: address(cursor)? }
        } else if cursor.eat("va-start") {
            InstKind::VaStart { list: address(cursor)? }
        } else if cursor.eat("check") {
            self.check(cursor)?
        } else {
            let words =
                ["call", "check", "copy", "goto", "if", "return", "store", "switch", "zero"];
            let found = cursor.token(0).map_or("", |token| token.text);
            return Err(cursor.fail(cursor.expected("an instruction").suggest(found, words)));
        })
    }

    /// `x: i32 = …`. The type may be left out if another line or the right side tells it.
    fn assignment(&mut self, cursor: &mut Cursor) -> Parsed<InstKind> {
        let (dest, span) = (var(cursor)?, cursor.last_span());
        let known = if cursor.eat(":") { Some(ty(cursor)?) } else { self.vars.get(&dest).copied() };
        cursor.expect("=")?;
        let (kind, ty) = if at_call(cursor) {
            return self.call(cursor, Destination::Var(dest, known, span));
        } else if cursor.eat("load") {
            let (cell, address) = (memory_type(cursor)?, address(cursor)?);
            if let Some(ty) = known.filter(|&ty| ty != cell.ty()) {
                let message = format!("`{dest}` is {ty}, but this load gives an {}", cell.ty());
                return Err(cursor.refuse(span, message));
            }
            (InstKind::Load { dest, cell, address, alias: alias(cursor)? }, cell.ty())
        } else if cursor.eat("va-arg") {
            let ty = known.ok_or_else(|| needs_type(cursor, dest, span))?;
            (InstKind::VaArg { dest, ty, list: address(cursor)? }, ty)
        } else if let Some(op) = operator(cursor, UnaryOp::from_text) {
            let operand = written(cursor)?;
            let ty = match known {
                Some(ty) => ty,
                None => only_result(op, self.type_of(operand, cursor)?)
                    .ok_or_else(|| needs_type(cursor, dest, span))?,
            };
            let Some(operand_ty) = op.operand_ty(ty) else {
                return Err(cursor.refuse(span, format!("`{op}` cannot give an {ty}")));
            };
            let value = Expr::Unary { op, operand: operand.typed(operand_ty, cursor)? };
            (InstKind::Assign { dest, ty, value }, ty)
        } else {
            let (value, ty) = self.expression(cursor, known)?;
            let ty = known.unwrap_or(ty);
            (InstKind::Assign { dest, ty, value }, ty)
        };
        self.vars.entry(dest).or_insert(ty);
        Ok(kind)
    }

    /// An expression that is not unary, and its type. That is `known` if the variable's is.
    fn expression(&self, cursor: &mut Cursor, known: Option<Ty>) -> Parsed<(Expr, Ty)> {
        if cursor.eat("&") {
            let value = if is_name(cursor, 1) && cursor.eat("object") {
                Expr::Object { name: var(cursor)? }
            } else if is_name(cursor, 1) && cursor.eat("outside") {
                Expr::Outside { symbol: symbol(cursor)? }
            } else {
                Expr::Address { symbol: symbol(cursor)? }
            };
            return Ok((value, Ty::I64));
        }
        if let Some(op) = cursor.token(0).and_then(|token| PackedOp::from_text(token.text)) {
            cursor.advance();
            let left = operand(cursor, Ty::V128)?;
            cursor.expect(",")?;
            return Ok((Expr::Packed { op, left, right: operand(cursor, Ty::V128)? }, Ty::V128));
        }
        let type_of = |left, right, cursor: &Cursor| match known {
            Some(ty) => Ok(ty),
            None => self.common_type(left, right, cursor),
        };
        let first = written(cursor)?;
        if cursor.eat("?") {
            let (condition, then) = (first.typed(Ty::I32, cursor)?, written(cursor)?);
            cursor.expect(":")?;
            let otherwise = written(cursor)?;
            let ty = type_of(then, otherwise, cursor)?;
            let (then, otherwise) = (then.typed(ty, cursor)?, otherwise.typed(ty, cursor)?);
            return Ok((Expr::Select { condition, then, otherwise }, ty));
        }
        let infix = |text: &str| {
            BinaryOp::from_text(text)
                .map(Infix::Binary)
                .or(Cond::from_text(text).map(Infix::Compare))
        };
        match operator(cursor, infix) {
            Some(Infix::Binary(op)) => {
                let right = written(cursor)?;
                let is_shift = op.right_ty(Ty::I64) == Ty::I32;
                let ty = type_of(first, if is_shift { first } else { right }, cursor)?;
                let (left, right) =
                    (first.typed(ty, cursor)?, right.typed(op.right_ty(ty), cursor)?);
                Ok((Expr::Binary { op, left, right }, ty))
            }
            Some(Infix::Compare(cond)) => {
                Ok((Expr::Compare { test: self.comparison(cursor, first, cond)? }, Ty::I32))
            }
            None if cursor.at(NEWLINE) => {
                let ty = type_of(first, first, cursor)?;
                Ok((Expr::Copy { operand: first.typed(ty, cursor)? }, ty))
            }
            None => Err(cursor.unexpected("an operator or the end of the line")),
        }
    }

    /// A test whose `left` operand has been read.
    pub(super) fn test(&self, cursor: &mut Cursor, left: Written) -> Parsed<Test> {
        let cond = operator(cursor, Cond::from_text);
        let cond = cond.ok_or_else(|| cursor.unexpected("a comparison, such as `<` or `!=`"))?;
        self.comparison(cursor, left, cond)
    }

    fn comparison(&self, cursor: &mut Cursor, left: Written, cond: Cond) -> Parsed<Test> {
        let (ty, left, right) = self.right_operand(cursor, left)?;
        Ok(Test { cond, ty, left, right })
    }

    /// Reads an operand of the same type as `left`. Returns that type and both operands.
    fn right_operand(&self, cursor: &mut Cursor, left: Written) -> Parsed<(Ty, Operand, Operand)> {
        let right = written(cursor)?;
        let ty = self.common_type(left, right, cursor)?;
        Ok((ty, left.typed(ty, cursor)?, right.typed(ty, cursor)?))
    }

    /// What follows `check`: `a / b`, or `i <u n else "message"`.
    fn check(&self, cursor: &mut Cursor) -> Parsed<InstKind> {
        let left = written(cursor)?;
        if cursor.eat("/") {
            let (ty, dividend, divisor) = self.right_operand(cursor, left)?;
            return Ok(InstKind::CheckDivision { ty, dividend, divisor });
        }
        let test = self.test(cursor, left)?;
        cursor.expect("else")?;
        Ok(InstKind::Check { test, error: Symbol::new(&quoted_text(cursor, Kind::Str)?) })
    }

    /// `[p]: {16 bytes} = …`
    fn aggregate_assignment(&mut self, cursor: &mut Cursor) -> Parsed<InstKind> {
        let dest = address(cursor)?;
        cursor.expect(":")?;
        let shape = shape(cursor)?;
        cursor.expect("=")?;
        if cursor.eat("va-arg") {
            return Ok(InstKind::VaArgBytes { dest, shape: shape.into(), list: address(cursor)? });
        }
        self.call(cursor, Destination::Memory(dest, shape))
    }

    fn call(&mut self, cursor: &mut Cursor, destination: Destination) -> Parsed<InstKind> {
        let tail = cursor.eat("tail");
        cursor.expect("call")?;
        let (callee, signature) = if cursor.eat("*") {
            (Callee::Indirect { address: operand(cursor, Ty::I64)? }, None)
        } else if cursor.eat("@") {
            let intrinsic =
                cursor.expect_map("an intrinsic", |it| Intrinsic::from_text(it.text))?;
            (Callee::Intrinsic { intrinsic }, None)
        } else {
            let symbol = symbol(cursor)?;
            (Callee::Direct { symbol }, Some(self.signature(symbol, cursor)?))
        };
        let (values, mut passing) = passed(cursor, written)?;
        let mut args = Vec::new();
        for (position, value) in values.into_iter().enumerate() {
            let ty = match (value, signature.and_then(|(params, _)| params.get(position))) {
                (Written::Literal(_), Some(&declared)) => declared,
                _ => self.type_of(value, cursor)?,
            };
            args.push(Arg { ty, value: value.typed(ty, cursor)? });
        }
        let mut result = None;
        match destination {
            Destination::None => {}
            Destination::Var(var, known, span) => {
                let ty = known.or(signature.and_then(|&(_, result)| result));
                let ty = ty.ok_or_else(|| needs_type(cursor, var, span))?;
                self.vars.entry(var).or_insert(ty);
                result = Some(Param { var, ty });
            }
            Destination::Memory(address, shape) => {
                args.push(Arg { ty: Ty::I64, value: address });
                passing.result = Some(shape);
            }
        }
        let effect = if cursor.eat("pure") {
            Effect::Pure
        } else if cursor.eat("read-only") {
            Effect::ReadOnly
        } else {
            Effect::Any
        };
        Ok(InstKind::Call { result, callee, args, passing: passing.boxed(), effect, tail })
    }
}

/// The type that `op` gives for an operand of type `operand`, if it can give just one.
fn only_result(op: UnaryOp, operand: Ty) -> Option<Ty> {
    let all = [Ty::I32, Ty::I64, Ty::F32, Ty::F64, Ty::V128];
    let mut results = all.into_iter().filter(|&ty| op.operand_ty(ty) == Some(operand));
    results.next().filter(|_| results.next().is_none())
}
