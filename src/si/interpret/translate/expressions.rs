//! Expressions, and their types.

use super::lvalues::{Purpose, element_of};
use super::{Translator, find};
use crate::any::{Expr, ExprKind, LogicalOp};
use crate::interpret::arithmetic::Integer;
use crate::interpret::code::{Check, Format, Lvalue, Op, Static, address_of};
use crate::print::excerpt;
use crate::{BinaryOp, Bytes, Type, UnaryOp};
use sic_core::framework::{Pos, Verdict, Violation};
use sic_core::{require, symbol};

type Typed = Result<Type, Violation>;

impl<'a> Translator<'a> {
    pub(super) fn expect(&mut self, expr: &'a Expr, wanted: Type) -> Verdict {
        let found = self.expression(expr)?;
        require!(found == wanted, "`{}` is {found}, not {wanted}", excerpt(expr));
        Ok(())
    }

    pub(super) fn value(&mut self, expr: &'a Expr) -> Typed {
        let found = self.expression(expr)?;
        require!(found != Type::Void, "`{}` has no value", excerpt(expr));
        Ok(found)
    }

    pub(super) fn reference(&mut self, expr: &'a Expr) -> Verdict {
        let found = self.expression(expr)?;
        require!(found.is_reference(), "`{}` is {found}, not a reference", excerpt(expr));
        Ok(())
    }

    /// Adds the operations that push the value of `expr`, unless it is void, and returns its type.
    pub(super) fn expression(&mut self, expr: &'a Expr) -> Typed {
        use ExprKind as E;
        let here = expr.span.start;
        match &expr.kind {
            E::Int { value } => {
                let ty = expr.ty.unwrap_or(Type::Int);
                let fits = ty.is_integer() && Integer::of(ty).wrap(*value) == *value;
                require!(fits, "{value} is not a value of {ty}");
                self.gives(Op::Push(*value), ty)
            }
            E::Bool { value } => self.gives(Op::Push((*value).into()), Type::Bool),
            E::Char { value } => self.gives(Op::Push((*value).into()), Type::Byte),
            E::Null => self.gives(Op::Push(0), stated(expr)?),
            E::Str { value } => self.gives_static(Static::Str(*value), Type::Str),
            E::Constant { name } => {
                let (position, ty) = find(&self.constants, *name, "constant")?;
                self.gives(Op::Constant(position), ty)
            }
            E::Var { .. }
            | E::Global { .. }
            | E::Field { .. }
            | E::RawField { .. }
            | E::Index { .. }
            | E::RawIndex { .. }
            | E::Unbox { .. }
            | E::Memory { .. } => {
                let (lvalue, ty) = self.lvalue(expr, Purpose::Read)?;
                self.gives(Op::Load(lvalue), ty)
            }
            E::Length { array } => self.length(array, Check::At(here)),
            E::RawLength { array } => self.length(array, Check::Raw),

            E::Unary { op, operand } => {
                let ty = self.value(operand)?;
                let fits = if *op == UnaryOp::Not { ty == Type::Bool } else { ty.is_integer() };
                require!(fits, "`{op}` does not take {ty}");
                self.gives(Op::Unary(*op, Integer::of(ty)), ty)
            }
            E::Binary { op, left, right, op_span } => {
                let left = self.value(left)?;
                self.operator(*op, left, right, op_span.start)
            }
            E::Cast { operand, to } => {
                let from = self.value(operand)?;
                let fits = to.is_integer() && (from.is_integer() || from == Type::Bool);
                require!(fits, "{from} does not convert to {to}");
                self.gives(Op::Cast(Integer::of(*to)), *to)
            }
            E::Logical { op, left, right } => {
                let right = |this: &mut Self| this.expression(right);
                let decided = |this: &mut Self| {
                    this.gives(Op::Push((*op == LogicalOp::Or).into()), Type::Bool)
                };
                match op {
                    LogicalOp::And => self.choose(left, right, decided),
                    LogicalOp::Or => self.choose(left, decided, right),
                }
            }
            E::Choose { cond, then, otherwise } => {
                self.choose(cond, |this| this.expression(then), |this| this.expression(otherwise))
            }

            E::Call { function, args } => {
                let args = self.arguments(args)?;
                self.call(*function, args, here)
            }
            // A program that runs without types has no variable that holds a function.
            E::Contested { call, .. } => self.expression(call),
            E::Method { receiver, function, args, op_span } => {
                self.method(receiver, *function, args, op_span.start)
            }
            E::Apply { callee, args, op_span } => {
                let callee = self.value(callee)?;
                self.apply(callee, args, Check::At(op_span.start))
            }
            E::RawApply { callee, args } => {
                let callee = self.value(callee)?;
                self.apply(callee, args, Check::Raw)
            }
            E::CallAddress { code, args } => {
                self.expect(code, Type::Long)?;
                let result = expr.ty.unwrap_or(Type::Void);
                let ty = Type::function(self.arguments(args)?, result);
                self.gives(Op::CallAddress(ty), result)
            }
            E::Lambda { params, result, body, end_span } => {
                self.lambda(expr, params, *result, body, *end_span)
            }
            E::Function { name } => self.function_value(*name, stated(expr)?, here),
            E::Closure { function, values } => self.closure(*function, values),
            E::Address { function } => {
                let routine = find(&self.named, *function, "function")?;
                self.gives(Op::Push(address_of(routine)), Type::Long)
            }
            E::StaticClosure { function } => {
                let routine = find(&self.named, *function, "function")?;
                self.gives_static(Static::Closure(routine), stated(expr)?)
            }

            E::New { name, fields } => {
                let object = self.allocate(Type::Struct { name: *name })?;
                for field in fields {
                    let (lvalue, ty) = self.field(object, field.name, Check::Raw)?;
                    self.emit(Op::Copy(1));
                    self.expect(&field.value, ty)?;
                    self.emit(Op::Store(lvalue));
                }
                Ok(object)
            }
            E::NewBox { value } => {
                let content = self.value(value)?;
                self.gives(Op::Enclose, Type::boxed(content))
            }
            E::Allocate => self.allocate(stated(expr)?),
            E::NewArray { element, length } => self.new_array(*element, length, Check::At(here)),
            E::RawNewArray { element, length } => self.new_array(*element, length, Check::Raw),
            E::Array { elements } => self.array(stated(expr)?, elements),
            E::AllocateArray { length } => {
                let ty = stated(expr)?;
                self.expect(length, Type::Int)?;
                self.gives(Op::AllocateArray(Format::of(element_of(ty)?), Check::Raw), ty)
            }
            E::Reserve { bytes, scanned } => {
                self.expect(bytes, Type::Long)?;
                self.gives(Op::Reserve { scanned: *scanned }, stated(expr)?)
            }
        }
    }

    /// Applies an operator to the value of type `left` that is on the stack, and to `right`.
    pub(super) fn operator(
        &mut self,
        op: BinaryOp,
        left: Type,
        right: &'a Expr,
        pos: Pos,
    ) -> Typed {
        use BinaryOp::*;
        self.expect(right, if matches!(op, ShiftLeft | ShiftRight) { Type::Int } else { left })?;
        let result = match (op, left) {
            (Add, Type::Str) => return self.call(symbol!("sic.str_concat"), vec![left; 2], pos),
            (Equal, Type::Str) => return self.call(symbol!("sic.str_equal"), vec![left; 2], pos),
            (NotEqual, Type::Str) => {
                self.call(symbol!("sic.str_equal"), vec![left; 2], pos)?;
                return self.gives(Op::Unary(UnaryOp::Not, Integer::Byte), Type::Bool);
            }
            (Equal | NotEqual, _) => Type::Bool,
            _ if !left.is_integer() => {
                return Err(Violation::new(format!("`{op}` does not take {left}")));
            }
            (Less | LessEqual | Greater | GreaterEqual, _) => Type::Bool,
            _ => left,
        };
        self.gives(Op::Binary(op, Integer::of(left), pos), result)
    }

    fn choose(
        &mut self,
        cond: &'a Expr,
        then: impl FnOnce(&mut Self) -> Typed,
        otherwise: impl FnOnce(&mut Self) -> Typed,
    ) -> Typed {
        self.expect(cond, Type::Bool)?;
        let to_otherwise = self.jump_ahead(Op::JumpUnless);
        let one = then(self)?;
        let to_end = self.jump_ahead(Op::Jump);
        self.land([to_otherwise]);
        let other = otherwise(self)?;
        self.land([to_end]);
        require!(one == other, "it gives either {one} or {other}");
        Ok(one)
    }

    fn length(&mut self, array: &'a Expr, check: Check) -> Typed {
        element_of(self.value(array)?)?;
        self.gives(Op::Length(check), Type::Int)
    }

    fn allocate(&mut self, ty: Type) -> Typed {
        let words = match ty {
            Type::Struct { name } => self.structs.get(&name).map(|fields| fields.len()),
            Type::Box { .. } => Some(1),
            _ => None,
        };
        let words = words.ok_or_else(|| Violation::new(format!("{ty} is no struct or box")))?;
        self.gives(Op::Allocate(words), ty)
    }

    fn new_array(&mut self, element: Type, length: &'a Expr, check: Check) -> Typed {
        self.expect(length, Type::Int)?;
        self.emit(Op::AllocateArray(Format::of(element), check));
        if element == Type::Str {
            self.push_static(Static::Str(Bytes::new(b"")));
            self.emit(Op::Fill);
        }
        Ok(Type::array(element))
    }

    fn array(&mut self, ty: Type, elements: &'a [Expr]) -> Typed {
        let element = element_of(ty)?;
        let format = Format::of(element);
        self.emit(Op::Push(elements.len() as i64));
        self.emit(Op::AllocateArray(format, Check::Raw));
        for (index, value) in (0..).zip(elements) {
            self.code.ops.extend([Op::Copy(1), Op::Push(index)]);
            self.expect(value, element)?;
            self.emit(Op::Store(Lvalue::Element(format, Check::Raw)));
        }
        Ok(ty)
    }

    fn gives(&mut self, op: Op, ty: Type) -> Typed {
        self.emit(op);
        Ok(ty)
    }

    fn gives_static(&mut self, object: Static, ty: Type) -> Typed {
        self.push_static(object);
        Ok(ty)
    }
}

/// The type that an expression with a value says it has.
pub fn stated(expr: &Expr) -> Typed {
    let ty = expr.ty.filter(|ty| !matches!(ty, Type::Void | Type::Unknown));
    ty.ok_or_else(|| Violation::new(format!("`{}` has no type", excerpt(expr))))
}
